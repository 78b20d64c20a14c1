//! A table of the distances between all pairs of nodes in a small core, as in transit node routing
//! (Arz, Luxen and Sanders, "Transit node routing reconsidered", 2013).
//!
//! The table is filled without a search (Planken, de Weerdt and van der Krogt, "Computing all-pairs
//! shortest paths by leveraging low treewidth", 2012). First the nodes are eliminated one by one,
//! and each elimination connects all of that node's neighbours. Then they are added back in reverse
//! order, and each node's row is the minimum over its neighbours of the edge's weight plus the
//! neighbour's row.

use super::shortcuts::EdgePath;
use super::upward_graph::UpwardGraph;
use crate::routing::index::limits::BuildLimits;
use crate::routing::index::ranks::ones;
use crate::routing::index::weights::{MAX_WEIGHT, UNREACHED, Weight};

/// A larger table takes too long to fill, and misses the CPU cache too often to beat a search.
const MAX_NODES: usize = 768;
type NodeSet = [u64; MAX_NODES / 64];

const FAR: i32 = MAX_WEIGHT as i32;

/// The all-pairs distance table of a core.
pub struct TransitTable {
    first_in_core: u32,
    /// Each node's row and column in the table. The node that was eliminated last has the first
    /// row.
    rows: Vec<u16>,
    /// The table, row by row. An entry is at most [`MAX_WEIGHT`] for connected nodes, and
    /// [`UNREACHED`] for others.
    weights: Vec<i32>,
}

/// An elimination order for the core's nodes, which are numbered from 0.
struct Elimination {
    order: Vec<u16>,
    /// Each node's neighbours at the time of its elimination.
    neighbours: Vec<NodeSet>,
}

impl TransitTable {
    /// The largest number of nodes whose table fits in `bytes`.
    pub fn max_nodes_for(bytes: usize) -> usize {
        (bytes / size_of::<Weight>())
            .isqrt()
            .saturating_sub(1)
            .min(MAX_NODES)
    }

    pub fn build(upward: &UpwardGraph, limits: &mut BuildLimits) -> Option<Self> {
        let (first_in_core, count) = (upward.first_in_core, upward.core().len());
        let Elimination { order, neighbours } = Elimination::plan(upward, limits)?;
        let mut rows = limits.filled(0, count)?;
        for (&node, row_index) in order.iter().rev().zip(0..) {
            rows[usize::from(node)] = row_index;
        }
        let mut weights = limits.filled(FAR, count * count)?;
        for (node, &row_index) in upward.core().zip(&rows) {
            let row = &mut weights[usize::from(row_index) * count..];
            for edge in upward.edges(node) {
                row[usize::from(rows[(edge.to - first_in_core) as usize])] = edge.weight as i32;
            }
        }
        // Lists a node's neighbours, each as its distance from the node and its row in the table.
        let list = |around: &mut Vec<(i32, usize)>, node: u16, row: &[i32]| {
            let rows = members(&neighbours[usize::from(node)]).map(|to| usize::from(rows[to]));
            around.clear();
            around.extend(rows.map(|row_index| (row[row_index], row_index)));
        };
        let mut around = limits.filled((0, 0), count)?;
        for (&node, row_index) in order.iter().zip((0..count).rev()) {
            list(&mut around, node, &weights[row_index * count..]);
            limits.spend(1 + around.len().pow(2) / 16)?;
            around.sort_unstable_by_key(|&(_, row_index)| row_index);
            for (earlier, &(to_one, one)) in around.iter().enumerate() {
                let row = &mut weights[one * count..][..count];
                for &(to_other, other) in &around[..earlier] {
                    row[other] = row[other].min(to_one + to_other);
                }
            }
        }
        // For each row, the first row of the same connected component.
        let mut components = limits.filled(0, count)?;
        for (row_index, &node) in order.iter().rev().enumerate() {
            let (above, row) = weights.split_at_mut(row_index * count);
            list(&mut around, node, row);
            components[row_index] = around
                .first()
                .map_or(row_index, |&(_, other)| components[other]);
            around.sort_unstable();
            let row = &mut row[..=row_index];
            row.fill(FAR);
            // A neighbour that is reached as cheaply through a nearer one cannot improve the row.
            for &(weight, other) in &around {
                if weight < row[other] {
                    limits.spend(1 + row_index / 32)?;
                    for (entry, &rest) in row.iter_mut().zip(&above[other * count..][..row_index]) {
                        *entry = (*entry).min(weight + rest);
                    }
                }
            }
            row[row_index] = 0;
            for (other, &weight) in above.chunks_exact_mut(count).zip(&*row) {
                other[row_index] = weight;
            }
        }
        if components.iter().any(|&component| component != 0) {
            for (row, component) in weights.chunks_exact_mut(count).zip(&components) {
                for (weight, other) in row.iter_mut().zip(&components) {
                    *weight = if other == component {
                        *weight
                    } else {
                        UNREACHED as i32
                    };
                }
            }
        }
        Some(Self {
            first_in_core,
            rows,
            weights,
        })
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&*self.rows) + size_of_val(&*self.weights)
    }

    /// Returns a function from any core node's [row](Self::row_of) to its distance from `from`.
    pub fn weights_from(&self, from: u32) -> impl Fn(u32) -> Weight {
        let row = &self.weights[self.row_of(from) as usize * self.rows.len()..];
        move |to| row[to as usize] as Weight
    }

    pub fn row_of(&self, node: u32) -> u32 {
        self.rows[(node - self.first_in_core) as usize].into()
    }

    /// Passes each edge of a shortest route between two nodes to `passed`. The route must weigh
    /// less than [`MAX_WEIGHT`].
    pub fn walk(
        &self,
        upward: &UpwardGraph,
        mut from: u32,
        to: u32,
        mut passed: impl FnMut(EdgePath),
    ) {
        if from == to {
            return;
        }
        let row = self.weights_from(to);
        let left_from = |node| row(self.row_of(node));
        while from != to {
            let (left, mut edges) = (left_from(from), upward.edges(from).iter());
            let edge = (edges.find(|edge| edge.weight + left_from(edge.to) == left))
                .expect("a lightest route begins with some edge");
            passed(edge.path);
            from = edge.to;
        }
    }
}

impl Elimination {
    /// Uses the minimum-degree order: it always eliminates the node with the fewest neighbours.
    fn plan(upward: &UpwardGraph, limits: &mut BuildLimits) -> Option<Self> {
        const GONE: i16 = i16::MAX;
        let count = upward.core().len();
        let mut neighbours: Vec<NodeSet> = limits.filled(NodeSet::default(), count)?;
        let mut degrees = limits.filled(0, count)?;
        for (number, node) in upward.core().enumerate() {
            for edge in upward.edges(node) {
                let to = (edge.to - upward.first_in_core) as usize;
                neighbours[number][to / 64] |= 1 << (to % 64);
            }
            degrees[number] = upward.edges(node).len() as i16;
        }
        let mut order = limits.filled(0, count)?;
        for turn in &mut order {
            let fewest = degrees.iter().copied().fold(GONE, i16::min);
            let node = degrees.iter().position(|&degree| degree == fewest)?;
            limits.spend(count / 32 + 2 * fewest as usize)?;
            (*turn, degrees[node]) = (node as u16, GONE);
            let around = neighbours[node];
            for other in members(&around) {
                let theirs = &mut neighbours[other][..count.div_ceil(64)];
                for (theirs, &word) in theirs.iter_mut().zip(&around) {
                    *theirs |= word;
                }
                for gone in [node, other] {
                    theirs[gone / 64] &= !(1 << (gone % 64));
                }
                degrees[other] = theirs.iter().map(|word| word.count_ones() as i16).sum();
            }
        }
        Some(Self { order, neighbours })
    }
}

fn members(set: &NodeSet) -> impl Iterator<Item = usize> {
    (set.iter().enumerate()).flat_map(|(index, &word)| ones(64 * index, word))
}
