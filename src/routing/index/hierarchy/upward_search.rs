//! One half of a hierarchy query: a search from an endpoint, up the hierarchy as far as its top.
//!
//! It connects the endpoint to its entries, and then follows only upward edges. It prunes with
//! stall-on-demand (Schultes and Sanders, "Dynamic highway-node routing", 2007).

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::Hierarchy;
use super::entries::Entry;
use super::shortcuts::EdgePath;
use super::tables::TopMethod;
use super::upward_graph::UpwardGraph;
use crate::maze::Cell;
use crate::routing::index::limits::Budget;
use crate::routing::index::weights::{UNREACHED, Weight, add};

/// Set in a parent that is an index into [`UpwardSearch::entries`] and not a node.
const ENTRY: u32 = 1 << 31;

/// The state of the search from the start, or of the search from the goals.
#[derive(Default)]
pub struct UpwardSearch {
    /// Each node's weight, with its bits inverted, and its parent. Zeroed memory therefore means
    /// unreached.
    best: Vec<[u32; 2]>,
    /// The nodes that are reached in `best`.
    pub reached: Vec<u32>,
    pub entries: Vec<Entry>,
    /// The ways into the top. A node may have several.
    pub in_top: Vec<ReachedNode>,
    /// The reached nodes below the top that have not been expanded. Edges lead only to higher
    /// nodes, so the lowest pending node already has its final weight.
    pending: BinaryHeap<Reverse<u32>>,
}

/// A node, with the weight and the last step of one way to it from an endpoint.
#[derive(Clone, Copy)]
pub struct ReachedNode {
    pub node: u32,
    pub weight: Weight,
    parent: u32,
}

impl UpwardSearch {
    pub fn bytes(&self) -> usize {
        let numbers = 2 * self.best.capacity() + self.reached.capacity() + self.pending.capacity();
        numbers * size_of::<u32>()
            + self.entries.capacity() * size_of::<Entry>()
            + self.in_top.capacity() * size_of::<ReachedNode>()
    }

    /// Clears the previous query, and searches upward from the open cells among `endpoints` until
    /// only nodes of the top are left.
    pub fn run(
        &mut self,
        index: &Hierarchy,
        endpoints: &[Cell],
        budget: &mut Budget,
    ) -> Option<()> {
        let (upward, top) = (&index.upward, index.first_in_top());
        self.reset(upward.node_of_corner.len());
        for &endpoint in endpoints.iter().filter(|&&it| index.entries.is_open(it)) {
            index.entries.list(endpoint, &mut self.entries, budget)?;
        }
        let has_labels = matches!(index.top, TopMethod::HubLabels(_));
        for number in 0..self.entries.len() {
            let Entry { corner, span, .. } = self.entries[number];
            let way = ReachedNode {
                node: upward.node_of_corner[corner as usize],
                weight: span.weight(index.entries.connectivity),
                parent: ENTRY | number as u32,
            };
            // No search continues from a node that has a label.
            if has_labels && way.node >= top {
                self.in_top.push(way);
            } else {
                self.relax(top, way);
            }
        }
        while let Some(Reverse(parent)) = self.pending.pop() {
            let (so_far, edges) = (self.weight(parent), upward.edges(parent));
            budget.spend(8 + edges.len())?;
            let from_above = (edges.iter())
                .map(|edge| u64::from(self.weight(edge.to)) + u64::from(edge.weight))
                .fold(u64::MAX, u64::min);
            // Stall-on-demand: a node that is reached more cheaply from above is on no shortest
            // upward path.
            if from_above >= so_far.into() {
                for edge in edges {
                    let (node, weight) = (edge.to, add(so_far, edge.weight));
                    self.relax(
                        top,
                        ReachedNode {
                            node,
                            weight,
                            parent,
                        },
                    );
                }
            }
        }
        for &node in self.reached.iter().filter(|&&node| node >= top) {
            self.in_top.push(self.way_to(node));
        }
        Some(())
    }

    #[inline]
    pub fn weight(&self, node: u32) -> Weight {
        !self.best[node as usize][0]
    }

    /// The best way to a reached node.
    pub fn way_to(&self, node: u32) -> ReachedNode {
        let [inverted, parent] = self.best[node as usize];
        ReachedNode {
            node,
            weight: !inverted,
            parent,
        }
    }

    /// Records a lower weight for a node. Returns whether the node was unreached before.
    #[inline]
    pub fn improve(&mut self, node: u32, weight: Weight, parent: u32) -> bool {
        let is_new = self.weight(node) == UNREACHED;
        if is_new {
            self.reached.push(node);
        }
        self.best[node as usize] = [!weight, parent];
        is_new
    }

    /// Passes each edge of a way to `passed`, last edge first, and returns the entry that it began with.
    pub fn retrace(
        &self,
        upward: &UpwardGraph,
        mut way: ReachedNode,
        mut passed: impl FnMut(EdgePath),
    ) -> Entry {
        while way.parent & ENTRY == 0 {
            let edge = upward
                .edges(way.parent)
                .iter()
                .find(|edge| edge.to == way.node);
            passed(
                edge.expect("a node is reached by one of its parent's edges")
                    .path,
            );
            way = self.way_to(way.parent);
        }
        self.entries[(way.parent ^ ENTRY) as usize]
    }

    fn reset(&mut self, nodes: usize) {
        for node in self.reached.drain(..) {
            self.best[node as usize] = [0; 2];
        }
        if self.best.len() < nodes {
            self.best = vec![[0; 2]; nodes];
        }
        self.entries.clear();
        self.in_top.clear();
        self.pending.clear();
    }

    #[inline]
    fn relax(
        &mut self,
        first_in_top: u32,
        ReachedNode {
            node,
            weight,
            parent,
        }: ReachedNode,
    ) {
        let is_new = weight < self.weight(node) && self.improve(node, weight, parent);
        if is_new && node < first_in_top {
            self.pending.push(Reverse(node));
        }
    }
}
