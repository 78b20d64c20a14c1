//! The edges of a finished hierarchy, stored as an adjacency array.

use super::shortcuts::EdgePath;
use crate::routing::index::limits::BuildLimits;
use crate::routing::index::weights::Weight;

/// A directed edge between two corners, which may be a shortcut.
#[derive(Clone, Copy, Default)]
pub struct CornerEdge {
    pub to: u32,
    pub weight: Weight,
    pub path: EdgePath,
}

impl CornerEdge {
    /// The same edge in the opposite direction, given the node that it leaves.
    pub fn back_to(self, from: u32) -> Self {
        Self {
            to: from,
            weight: self.weight,
            path: self.path.reversed(),
        }
    }
}

/// The graph that queries search. Nodes are numbered in the order of their contraction, with the
/// core last.
///
/// Invariant: a contracted node has edges only to higher nodes, and a core node has edges only to
/// other core nodes.
pub struct UpwardGraph {
    pub first_in_core: u32,
    pub node_of_corner: Vec<u32>,
    /// The index in `edges` of each node's first edge, followed by the total number of edges.
    pub first_edges: Vec<u32>,
    pub edges: Vec<CornerEdge>,
}

impl UpwardGraph {
    /// An empty graph with capacity for this many nodes.
    pub fn with_capacity(nodes: usize, limits: &mut BuildLimits) -> Option<Self> {
        let mut first_edges = Vec::new();
        limits.reserve(&mut first_edges, nodes + 1)?;
        first_edges.push(0);
        Some(Self {
            first_in_core: 0,
            node_of_corner: limits.filled(0, nodes)?,
            first_edges,
            edges: Vec::new(),
        })
    }

    pub fn edges(&self, node: u32) -> &[CornerEdge] {
        let node = node as usize;
        &self.edges[self.first_edges[node] as usize..self.first_edges[node + 1] as usize]
    }

    pub fn core(&self) -> std::ops::Range<u32> {
        self.first_in_core..self.node_of_corner.len() as u32
    }

    /// An upper bound on the pushes of Dijkstra's search over the core. Each edge causes at most one,
    /// from its nearer end.
    pub fn max_pushes_in_core(&self) -> usize {
        1 + (self.edges.len() - self.first_edges[self.first_in_core as usize] as usize) / 2
    }

    pub fn bytes(&self) -> usize {
        let numbers = self.node_of_corner.capacity() + self.first_edges.capacity();
        numbers * size_of::<u32>() + self.edges.capacity() * size_of::<CornerEdge>()
    }
}
