//! The mutable graph that contraction works on, which supports adding and removing edges.

use super::corners::Corners;
use super::shortcuts::ShortcutTable;
use super::upward_graph::CornerEdge;
use crate::routing::index::limits::{Budget, BuildLimits};

/// An undirected graph. Each edge is listed at both of its ends, and two nodes share at most one
/// edge.
pub struct ContractionGraph {
    lists: Vec<EdgeList>,
    /// All nodes' edge lists, in one allocation. A list that outgrows its capacity moves to the
    /// end.
    edges: Vec<CornerEdge>,
    edge_ends: usize,
}

/// The position of one node's edges in [`ContractionGraph::edges`].
#[derive(Clone, Copy, Default)]
struct EdgeList {
    first: u32,
    len: u32,
    capacity: u32,
}

impl EdgeList {
    fn range(self) -> std::ops::Range<usize> {
        self.first as usize..(self.first + self.len) as usize
    }
}

impl ContractionGraph {
    /// Builds the corner graph. Each node's number is that of its corner.
    pub fn of_corners(
        corners: &Corners,
        paths: &mut ShortcutTable,
        mut budget: Budget,
        limits: &mut BuildLimits,
    ) -> Option<Self> {
        let mut lists = limits.filled(EdgeList::default(), corners.count())?;
        let (mut onward, mut found) = (Vec::new(), Vec::new());
        for (cell, from) in corners.cells().zip(0..) {
            let (before, mut fits) = (budget.0, true);
            corners.forward_edges(cell, &mut budget, |to, span| {
                fits &= limits.push(&mut found, (to, span)).is_some();
            })?;
            fits.then_some(())?;
            limits.spend((before - budget.0) as usize)?;
            for (to, span) in found.drain(..) {
                let (weight, path) = (
                    span.weight(corners.connectivity),
                    paths.across(span, corners.connectivity, limits)?,
                );
                limits.push(&mut onward, (from, CornerEdge { to, weight, path }))?;
                lists[from as usize].capacity += 1;
                lists[to as usize].capacity += 1;
            }
        }
        let mut first = 0;
        for list in &mut lists {
            list.first = first;
            first += list.capacity;
        }
        let edges = limits.filled(CornerEdge::default(), first as usize)?;
        let mut graph = Self {
            lists,
            edges,
            edge_ends: 0,
        };
        for &(from, edge) in &onward {
            limits.spend(2)?;
            graph.append(from, edge, limits)?;
            graph.append(edge.to, edge.back_to(from), limits)?;
        }
        limits.release(onward);
        Some(graph)
    }

    pub fn nodes(&self) -> usize {
        self.lists.len()
    }

    /// Twice the number of edges.
    pub fn edge_ends(&self) -> usize {
        self.edge_ends
    }

    pub fn release(self, limits: &mut BuildLimits) {
        limits.release(self.lists);
        limits.release(self.edges);
    }

    pub fn edges(&self, node: u32) -> &[CornerEdge] {
        &self.edges[self.lists[node as usize].range()]
    }

    /// Adds an edge, which replaces any existing edge between the same nodes.
    pub fn connect(&mut self, from: u32, edge: CornerEdge, limits: &mut BuildLimits) -> Option<()> {
        self.disconnect(from, edge.to);
        self.append(from, edge, limits)?;
        self.append(edge.to, edge.back_to(from), limits)
    }

    pub fn disconnect(&mut self, one: u32, other: u32) {
        if self.remove(one, other) {
            self.remove(other, one);
        }
    }

    /// Removes all of a node's edges.
    pub fn isolate(&mut self, node: u32) {
        for index in self.lists[node as usize].range() {
            self.remove(self.edges[index].to, node);
        }
        self.edge_ends -= std::mem::take(&mut self.lists[node as usize].len) as usize;
    }

    /// Keeps only the nodes in `kept`, and renumbers them by their index there. All other nodes
    /// must be isolated. Compacting the graph after each sweep keeps it in the CPU cache.
    pub fn compact(&mut self, kept: &[u32], limits: &mut BuildLimits) -> Option<()> {
        let mut numbers = limits.filled(0, self.lists.len())?;
        for (&node, number) in kept.iter().zip(0..) {
            limits.spend(1)?;
            numbers[node as usize] = number;
        }
        let mut edges = Vec::new();
        limits.reserve(&mut edges, self.edge_ends)?;
        for (number, &node) in kept.iter().enumerate() {
            let (first, old) = (edges.len() as u32, self.edges(node));
            limits.spend(1 + old.len() / 2)?;
            edges.extend(old.iter().map(|edge| CornerEdge {
                to: numbers[edge.to as usize],
                ..*edge
            }));
            let len = old.len() as u32;
            self.lists[number] = EdgeList {
                first,
                len,
                capacity: len,
            };
        }
        self.lists.truncate(kept.len());
        limits.release(std::mem::replace(&mut self.edges, edges));
        limits.release(numbers);
        Some(())
    }

    fn append(&mut self, from: u32, edge: CornerEdge, limits: &mut BuildLimits) -> Option<()> {
        let list = &mut self.lists[from as usize];
        if list.len == list.capacity {
            let first = self.edges.len();
            list.capacity += 2 + list.capacity / 2;
            limits.reserve(&mut self.edges, list.capacity as usize)?;
            self.edges.extend_from_within(list.range());
            self.edges
                .resize(first + list.capacity as usize, CornerEdge::default());
            list.first = first as u32;
        }
        self.edges[list.range().end] = edge;
        list.len += 1;
        self.edge_ends += 1;
        Some(())
    }

    fn remove(&mut self, from: u32, to: u32) -> bool {
        let list = &mut self.lists[from as usize];
        let edges = &mut self.edges[list.range()];
        let Some(index) = edges.iter().position(|edge| edge.to == to) else {
            return false;
        };
        edges[index] = edges[edges.len() - 1];
        list.len -= 1;
        self.edge_ends -= 1;
        true
    }
}
