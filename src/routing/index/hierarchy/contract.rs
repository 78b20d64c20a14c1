//! Builds a contraction hierarchy: it removes nodes from the corner graph, least important first,
//! until a small core is left (Geisberger, Sanders, Schultes and Delling, "Contraction
//! hierarchies", 2008).
//!
//! Invariant: removing a node adds the shortcuts that keep all distances among the other nodes
//! unchanged. It is therefore safe to stop at any point.
//!
//! Nodes are chosen in sweeps across the maze, which use the CPU cache better than a priority
//! queue. A sweep contracts each node that needs no more shortcuts than a threshold, unless it has
//! already contracted a neighbour. The threshold rises whenever a sweep contracts few nodes.

use super::contraction_graph::ContractionGraph;
use super::core_landmarks::CoreLandmarks;
use super::shortcuts::ShortcutTable;
use super::upward_graph::{CornerEdge, UpwardGraph};
use super::witness::WitnessSearch;
use crate::routing::index::limits::BuildLimits;
use crate::routing::index::weights::add;

const INITIAL_THRESHOLD: usize = 3;
const MAX_THRESHOLD: usize = 128;
/// With more nodes left than this, only the most promising ones are examined.
const MANY_NODES: usize = 20_000;

/// The conditions that end contraction.
#[derive(Clone, Copy)]
pub struct StopConditions {
    pub work: u64,
    /// The memory for the upward graph, the shortcut table and the core's landmarks.
    pub bytes: usize,
    /// A core of this size is not contracted further.
    pub min_core_size: usize,
}

/// Contracts `graph`. Returns `None` if the build is cancelled or runs out of memory.
pub fn contract(
    graph: ContractionGraph,
    paths: &mut ShortcutTable,
    stop: StopConditions,
    limits: &mut BuildLimits,
) -> Option<UpwardGraph> {
    let count = graph.nodes();
    let mut nodes = limits.filled(NodeState::default(), count)?;
    for (node, corner) in nodes.iter_mut().zip(0..) {
        node.corner = corner;
    }
    let mut contraction = Contraction {
        graph,
        nodes,
        witnesses: WitnessSearch::new(count, limits)?,
        upward: UpwardGraph::with_capacity(count, limits)?,
        paths,
        work_limit: limits.spent() + stop.work,
        limits,
    };
    let mut threshold = INITIAL_THRESHOLD;
    while threshold <= MAX_THRESHOLD
        && contraction.is_worth_a_sweep(stop.min_core_size)
        && contraction.has_memory(stop.bytes)
    {
        let before = contraction.nodes.len();
        contraction.sweep(threshold)?;
        if before - contraction.nodes.len() < before / 8 {
            threshold += 1 + threshold / 4;
        }
    }
    contraction.finish()
}

/// The state of a contraction in progress.
struct Contraction<'a, 'b> {
    graph: ContractionGraph,
    /// The remaining nodes, numbered as in `graph`.
    nodes: Vec<NodeState>,
    witnesses: WitnessSearch,
    upward: UpwardGraph,
    paths: &'a mut ShortcutTable,
    work_limit: u64,
    limits: &'a mut BuildLimits<'b>,
}

/// What is known about a node that has not been contracted yet.
#[derive(Clone, Copy, Default)]
struct NodeState {
    corner: u32,
    /// The number of shortcuts that it needed when last examined, reduced for each neighbour
    /// contracted since.
    likely_shortcuts: u16,
    /// Whether a neighbour was contracted in this sweep.
    has_contracted_neighbour: bool,
}

impl Contraction<'_, '_> {
    /// Whether to continue. Denser edges slow down the upward searches, and a larger core slows
    /// down crossing it. The formula that balances the two was found by measurement.
    fn is_worth_a_sweep(&self, min_core_size: usize) -> bool {
        let left = self.nodes.len();
        let max_mean_degree = 8 + left.isqrt() / 7;
        left > min_core_size
            && self.graph.edge_ends() < max_mean_degree * left
            && self.limits.spent() < self.work_limit
    }

    /// Whether another sweep is likely to fit in memory, both while it runs and in the finished
    /// index.
    fn has_memory(&self, max_bytes: usize) -> bool {
        let edges = self.graph.edge_ends() * size_of::<CornerEdge>();
        let landmarks = self.nodes.len() * CoreLandmarks::BYTES_PER_NODE;
        let if_finished = self.upward.bytes() + self.paths.bytes() + edges + landmarks;
        // If the index is already too large, contraction continues, because the core may still
        // shrink enough.
        let only_just_fits = (if_finished..if_finished + edges / 4).contains(&max_bytes);
        self.limits.free_bytes() > 2 * edges + landmarks && !only_just_fits
    }

    fn sweep(&mut self, threshold: usize) -> Option<()> {
        let mut kept = Vec::new();
        self.limits.reserve(&mut kept, self.nodes.len())?;
        for node in 0..self.nodes.len() as u32 {
            self.limits.spend(1)?;
            if self.is_promising(node, threshold) && self.count_shortcuts(node)? <= threshold {
                self.contract_node(node)?;
            } else {
                kept.push(node);
            }
        }
        self.graph.compact(&kept, self.limits)?;
        for (number, &node) in kept.iter().enumerate() {
            self.nodes[number] = NodeState {
                has_contracted_neighbour: false,
                ..self.nodes[node as usize]
            };
        }
        self.nodes.truncate(kept.len());
        self.limits.release(kept);
        Some(())
    }

    /// Whether a node is worth a witness search. Those searches are most of the work, so a cheap
    /// guess filters them.
    fn is_promising(&self, node: u32, threshold: usize) -> bool {
        let NodeState {
            likely_shortcuts,
            has_contracted_neighbour,
            ..
        } = self.nodes[node as usize];
        let edges = self.graph.edges(node).len();
        let pairs = edges * edges.saturating_sub(1) / 2;
        let sixteenths_needed = if self.nodes.len() > MANY_NODES { 6 } else { 3 };
        let guess = (pairs * sixteenths_needed / 16).max(likely_shortcuts.into());
        !has_contracted_neighbour
            && guess.min(pairs) <= threshold
            && self.limits.spent() < self.work_limit
    }

    fn count_shortcuts(&mut self, node: u32) -> Option<usize> {
        self.witnesses.examine(&self.graph, node, self.limits)?;
        for &(one, other) in &self.witnesses.redundant_edges {
            self.graph.disconnect(one, other);
        }
        let count = self.witnesses.shortcuts.len();
        self.nodes[node as usize].likely_shortcuts = count as u16;
        Some(count)
    }

    /// Replaces a node with its shortcuts. It must be the node that was last examined.
    fn contract_node(&mut self, node: u32) -> Option<()> {
        for edge in self.graph.edges(node) {
            let neighbour = &mut self.nodes[edge.to as usize];
            neighbour.has_contracted_neighbour = true;
            neighbour.likely_shortcuts = neighbour.likely_shortcuts * 3 / 4;
        }
        self.record(node)?;
        self.graph.isolate(node);
        for &(one, other) in &self.witnesses.shortcuts {
            let edge = CornerEdge {
                to: other.to,
                weight: add(one.weight, other.weight),
                path: self
                    .paths
                    .join(one.path.reversed(), other.path, self.limits)?,
            };
            self.graph.connect(one.to, edge, self.limits)?;
        }
        Some(())
    }

    /// Appends a node to the upward graph. Its edges hold corner numbers until [`Self::finish`]
    /// turns them into node numbers.
    fn record(&mut self, node: u32) -> Option<()> {
        let (upward, edges) = (&mut self.upward, self.graph.edges(node));
        let corner = |node: u32| self.nodes[node as usize].corner;
        self.limits.spend(1 + 8 * edges.len())?;
        self.limits.reserve(&mut upward.edges, edges.len())?;
        upward.node_of_corner[corner(node) as usize] = upward.first_edges.len() as u32 - 1;
        upward.edges.extend(edges.iter().map(|&edge| CornerEdge {
            to: corner(edge.to),
            ..edge
        }));
        upward.first_edges.push(upward.edges.len() as u32);
        Some(())
    }

    fn finish(mut self) -> Option<UpwardGraph> {
        self.upward.first_in_core = self.upward.first_edges.len() as u32 - 1;
        self.limits
            .reserve(&mut self.upward.edges, self.graph.edge_ends())?;
        for node in 0..self.nodes.len() as u32 {
            self.record(node)?;
        }
        for edge in &mut self.upward.edges {
            self.limits.spend(1)?;
            edge.to = self.upward.node_of_corner[edge.to as usize];
        }
        self.upward.edges.shrink_to_fit();
        self.graph.release(self.limits);
        Some(self.upward)
    }
}
