//! Landmark lower bounds that guide A* through a hierarchy's core, when the core is too large for a
//! distance table and has no hub labels.
//!
//! See Bauer and others, "Combining hierarchical and goal-directed speed-up techniques for
//! Dijkstra's algorithm", 2010.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::upward_graph::UpwardGraph;
use crate::routing::index::landmarks::remoteness;
use crate::routing::index::limits::BuildLimits;
use crate::routing::index::weights::{MAX_WEIGHT, UNREACHED, Weight, add};

const COUNT: usize = 16;

/// A node's distance to each landmark of its connected component. It fills one cache line.
#[derive(Clone, Copy)]
#[repr(align(64))]
struct NodeDistances([i32; COUNT]);

/// The landmark distances of every core node.
pub struct CoreLandmarks {
    first_in_core: u32,
    of_node: Vec<NodeDistances>,
}

/// A summary of the goals: for each landmark, the two values that the triangle inequality needs.
pub struct GoalBounds {
    nearest: [i32; COUNT],
    farthest: [i32; COUNT],
}

impl CoreLandmarks {
    pub const BYTES_PER_NODE: usize = size_of::<NodeDistances>();

    /// Chooses the landmarks of each connected component of the core, each far from the earlier
    /// ones.
    pub fn choose(upward: &UpwardGraph, limits: &mut BuildLimits) -> Option<Self> {
        const UNSET: NodeDistances = NodeDistances([i32::MAX; COUNT]);
        let mut of_node = limits.filled(UNSET, upward.core().len())?;
        let mut search = CoreSearch::new(upward, limits)?;
        for first in 0..of_node.len() {
            if of_node[first].0 != UNSET.0 {
                continue;
            }
            search.run(upward, first as u32, limits)?;
            let mut landmark = search.reached[search.reached.len() - 1];
            for lane in 0..COUNT {
                search.run(upward, landmark, limits)?;
                let mut best = 0.0;
                for &node in &search.reached {
                    limits.spend(4)?;
                    let distances = &mut of_node[node as usize].0[..=lane];
                    distances[lane] = search.weights[node as usize] as i32;
                    let min_distance = distances.iter().copied().fold(i32::MAX, i32::min);
                    let total: i64 = distances.iter().copied().map(i64::from).sum();
                    let score = remoteness(min_distance.into(), total as f64);
                    if score > best {
                        (best, landmark) = (score, node);
                    }
                }
            }
        }
        Some(Self {
            first_in_core: upward.first_in_core,
            of_node,
        })
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&*self.of_node)
    }

    /// Summarises the goals, given each node where a route may leave the core and the weight that
    /// remains from there.
    pub fn goal_bounds(&self, exits: impl Iterator<Item = (u32, Weight)>) -> GoalBounds {
        let mut nearest = [MAX_WEIGHT as i32; COUNT];
        let mut farthest = [-(MAX_WEIGHT as i32); COUNT];
        for (node, remaining) in exits {
            for (lane, distance) in self.of_node[(node - self.first_in_core) as usize]
                .0
                .into_iter()
                .enumerate()
            {
                nearest[lane] = nearest[lane].min(distance + remaining as i32);
                farthest[lane] = farthest[lane].max(distance - remaining as i32);
            }
        }
        GoalBounds { nearest, farthest }
    }

    /// A lower bound on the weight from `node` to any goal, by the triangle inequality.
    pub fn estimate(&self, node: u32, goals: &GoalBounds) -> Weight {
        let distances = &self.of_node[(node - self.first_in_core) as usize].0;
        let bounds = (0..COUNT).map(|lane| {
            (goals.nearest[lane] - distances[lane]).max(distances[lane] - goals.farthest[lane])
        });
        bounds.fold(0, i32::max) as Weight
    }
}

/// Dijkstra's search over one connected component of the core. It numbers the core's nodes from 0.
struct CoreSearch {
    weights: Vec<Weight>,
    /// The settled nodes, in order of distance.
    reached: Vec<u32>,
    frontier: BinaryHeap<Reverse<u64>>,
}

impl CoreSearch {
    fn new(upward: &UpwardGraph, limits: &mut BuildLimits) -> Option<Self> {
        let (mut reached, mut frontier) = (Vec::new(), Vec::new());
        limits.reserve(&mut reached, upward.core().len())?;
        limits.reserve(&mut frontier, upward.max_pushes_in_core())?;
        Some(Self {
            weights: limits.filled(UNREACHED, upward.core().len())?,
            reached,
            frontier: frontier.into(),
        })
    }

    fn run(&mut self, upward: &UpwardGraph, source: u32, limits: &mut BuildLimits) -> Option<()> {
        for node in self.reached.drain(..) {
            self.weights[node as usize] = UNREACHED;
        }
        self.weights[source as usize] = 0;
        self.frontier.push(Reverse(source.into()));
        while let Some(Reverse(entry)) = self.frontier.pop() {
            let (weight, node) = ((entry >> 32) as Weight, entry as u32);
            if weight > self.weights[node as usize] {
                continue;
            }
            self.reached.push(node);
            let edges = upward.edges(upward.first_in_core + node);
            limits.spend(16 + edges.len())?;
            for edge in edges {
                let to = edge.to - upward.first_in_core;
                let further = add(weight, edge.weight);
                if further < self.weights[to as usize] {
                    self.weights[to as usize] = further;
                    (self.frontier).push(Reverse(u64::from(further) << 32 | u64::from(to)));
                }
            }
        }
        Some(())
    }
}
