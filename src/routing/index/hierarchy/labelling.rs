//! Builds the [`HubLabels`] of a hierarchy, from its top down.
//!
//! The core is labelled by one pruned search from each of its nodes (Akiba, Iwata and Yoshida, "Fast
//! exact shortest-path distance queries on large networks by pruned landmark labeling", 2013). Each
//! lower node then merges the labels of its upward neighbours. That second part may stop at any node.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::hub_labels::{FirstEdge, Hub, HubLabels};
use super::hub_order::SampleTrees;
use super::shortcuts::EdgePath;
use super::upward_graph::UpwardGraph;
use crate::routing::index::limits::BuildLimits;
use crate::routing::index::weights::{UNREACHED, Weight, add};

/// Stands for a hub that is not in a label. It exceeds every weight, and adding one cannot overflow.
const ABSENT: Weight = 1 << 31;
/// The sampled trees are topped up until they hold each remaining node this often, on average.
const SAMPLES_PER_NODE: usize = 12;

/// Labels the core. Returns `None` if that takes more than `max_bytes`, or if a limit is reached.
pub fn label_core(
    upward: &UpwardGraph,
    max_bytes: usize,
    limits: &mut BuildLimits,
) -> Option<HubLabels> {
    let count = upward.core().len();
    let mut search = PrunedSearch::new(upward, limits)?;
    let mut samples = SampleTrees::new(count, limits)?;
    // Each entry's `next` is a node of the core for now.
    let mut first_edges: Vec<Vec<FirstEdge>> = limits.filled(Vec::new(), count)?;
    // Multiples of a prime visit the nodes in a scattered order.
    let mut roots = (0..count as u64).map(|it| (it * 1_000_003 % count as u64) as u32);
    let mut total = 0;
    for number in 0..count {
        while samples.size() < SAMPLES_PER_NODE * (count - number)
            && let Some(root) = roots.next()
        {
            search.run(root, limits)?;
            samples.add(search.tree.iter().map(|it| (it.node, it.parent)), limits)?;
        }
        search.run(samples.choose(limits)?, limits)?;
        for reached in &search.tree {
            let (node, number, weight) = (reached.node as usize, number as u16, reached.weight);
            let (path, next) = (reached.path, search.tree[reached.parent as usize].node);
            limits.push(&mut search.labels[node], Hub { number, weight })?;
            limits.push(&mut first_edges[node], FirstEdge { path, next })?;
        }
        total += search.tree.len();
        (total * HubLabels::BYTES_PER_HUB <= max_bytes).then_some(())?;
    }
    samples.release(limits);

    let mut labels = HubLabels {
        nodes: upward.core().end,
        starts: limits.filled(0, count + 1)?,
        hubs: Vec::new(),
        first_edges: Vec::new(),
    };
    limits.reserve(&mut labels.hubs, total)?;
    limits.reserve(&mut labels.first_edges, total)?;
    for (label, end) in search.labels.into_iter().rev().zip(&mut labels.starts[1..]) {
        labels.hubs.extend_from_slice(&label);
        *end = labels.hubs.len() as u32;
        limits.release(label);
    }
    for edges in first_edges.into_iter().rev() {
        limits.spend(2 * edges.len())?;
        for &FirstEdge { path, next } in &edges {
            let number = labels.hubs[labels.first_edges.len()].number;
            let (label, first) = labels.of(upward.first_in_core + next);
            let next = first + label.partition_point(|hub| hub.number < number) as u32;
            labels.first_edges.push(FirstEdge { path, next });
        }
        limits.release(edges);
    }
    Some(labels)
}

/// Labels the nodes below the core, from the highest down, until the labels take `max_bytes` or
/// memory runs short. Returns `None` if the build is cancelled.
pub fn label_lower_nodes(
    labels: &mut HubLabels,
    upward: &UpwardGraph,
    max_bytes: usize,
    limits: &mut BuildLimits,
) -> Option<()> {
    let count = (labels.nodes as usize).min(HubLabels::MAX_NODES);
    let scratch_bytes = count * (2 * size_of::<u32>() + size_of::<FirstEdge>() + size_of::<u16>());
    if limits.charge(scratch_bytes).is_none() {
        return Some(());
    }
    // For each hub: its own node, and the lightest way to it from the node that is being labelled.
    let (mut nodes, mut weights) = (vec![0; count], vec![ABSENT; count]);
    let mut first_edges = vec![FirstEdge::default(); count];
    let mut candidates = Vec::with_capacity(count);
    for node in upward.core() {
        nodes[usize::from(labels.of(node).0.last()?.number)] = node;
    }
    for number in upward.core().len()..count {
        let node = labels.first_node() - 1;
        for edge in upward.edges(node) {
            let (label, first) = labels.of(edge.to);
            limits.spend(1 + label.len() / 4)?;
            for (hub, next) in label.iter().zip(first..) {
                let (index, weight) = (usize::from(hub.number), add(edge.weight, hub.weight));
                if weight < weights[index] {
                    candidates.extend((weights[index] == ABSENT).then_some(hub.number));
                    weights[index] = weight;
                    first_edges[index] = FirstEdge {
                        path: edge.path,
                        next,
                    };
                }
            }
        }
        let most = candidates.len() + 1;
        let fits = labels.bytes() + most * HubLabels::BYTES_PER_HUB + size_of::<u32>() <= max_bytes
            && limits.reserve(&mut labels.hubs, most).is_some()
            && limits.reserve(&mut labels.first_edges, most).is_some()
            && limits.reserve(&mut labels.starts, 1).is_some();
        if !fits {
            break;
        }
        candidates.sort_unstable();
        for &number in &candidates {
            let (index, weight) = (usize::from(number), weights[usize::from(number)]);
            // A hub is needless if a more important one lies on a path to it that is no longer.
            let (_, above) = labels.of(nodes[index]).0.split_last()?;
            limits.spend(2 + above.len() / 16)?;
            if !is_covered(above, &weights, weight) {
                labels.hubs.push(Hub { number, weight });
                labels.first_edges.push(first_edges[index]);
            }
        }
        for number in candidates.drain(..) {
            weights[usize::from(number)] = ABSENT;
        }
        let (path, next) = (EdgePath::default(), labels.hubs.len() as u32);
        labels.first_edges.push(FirstEdge { path, next });
        labels.hubs.push(Hub {
            number: number as u16,
            weight: 0,
        });
        labels.starts.push(next + 1);
        nodes[number] = node;
    }
    labels.hubs.shrink_to_fit();
    labels.first_edges.shrink_to_fit();
    labels.starts.shrink_to_fit();
    Some(())
}

/// Whether a path through one of the label's hubs weighs at most `weight`. `weights` gives the other
/// part of such a path, by hub.
#[inline]
fn is_covered(label: &[Hub], weights: &[Weight], weight: Weight) -> bool {
    // The less important hubs are nearer, and so are more likely to lie on the path.
    (label.iter().rev()).any(|hub| weights[usize::from(hub.number)] + hub.weight <= weight)
}

/// Dijkstra's search over the core, which stops wherever the labels so far already give the distance.
/// It numbers the core's nodes from 0.
struct PrunedSearch<'a> {
    upward: &'a UpwardGraph,
    labels: Vec<Vec<Hub>>,
    /// The weights of the root's label, by hub.
    root_weights: Vec<Weight>,
    /// The best way to each node so far.
    best: Vec<TreeNode>,
    touched: Vec<u32>,
    frontier: BinaryHeap<Reverse<u64>>,
    /// The result, in order of distance.
    tree: Vec<TreeNode>,
}

/// A node of a shortest-path tree.
#[derive(Clone, Copy)]
struct TreeNode {
    node: u32,
    weight: Weight,
    /// The index of its parent in the tree, and the path there. The root is its own parent.
    parent: u32,
    path: EdgePath,
}

impl<'a> PrunedSearch<'a> {
    fn new(upward: &'a UpwardGraph, limits: &mut BuildLimits) -> Option<Self> {
        let count = upward.core().len();
        let unreached = TreeNode {
            node: 0,
            weight: UNREACHED,
            parent: 0,
            path: EdgePath::default(),
        };
        let (mut touched, mut frontier, mut tree) = (Vec::new(), Vec::new(), Vec::new());
        limits.reserve(&mut touched, count)?;
        limits.reserve(&mut frontier, upward.max_pushes_in_core())?;
        limits.reserve(&mut tree, count)?;
        Some(Self {
            upward,
            labels: limits.filled(Vec::new(), count)?,
            root_weights: limits.filled(ABSENT, count)?,
            best: limits.filled(unreached, count)?,
            touched,
            frontier: frontier.into(),
            tree,
        })
    }

    fn run(&mut self, root: u32, limits: &mut BuildLimits) -> Option<()> {
        for hub in &self.labels[root as usize] {
            self.root_weights[usize::from(hub.number)] = hub.weight;
        }
        self.tree.clear();
        self.relax(TreeNode {
            node: root,
            weight: 0,
            parent: 0,
            path: EdgePath::default(),
        });
        let first = self.upward.first_in_core;
        while let Some(Reverse(entry)) = self.frontier.pop() {
            let (weight, node) = ((entry >> 32) as Weight, entry as u32);
            let label = &self.labels[node as usize];
            if weight > self.best[node as usize].weight {
                continue;
            }
            limits.spend(6 + label.len() / 16)?;
            if is_covered(label, &self.root_weights, weight) {
                continue;
            }
            let (parent, edges) = (self.tree.len() as u32, self.upward.edges(first + node));
            self.tree.push(self.best[node as usize]);
            limits.spend(edges.len() / 2)?;
            for edge in edges {
                self.relax(TreeNode {
                    node: edge.to - first,
                    weight: add(weight, edge.weight),
                    parent,
                    path: edge.path.reversed(),
                });
            }
        }
        for node in self.touched.drain(..) {
            self.best[node as usize].weight = UNREACHED;
        }
        for hub in &self.labels[root as usize] {
            self.root_weights[usize::from(hub.number)] = ABSENT;
        }
        Some(())
    }

    #[inline]
    fn relax(&mut self, way: TreeNode) {
        let best = &mut self.best[way.node as usize];
        if way.weight < best.weight {
            self.touched
                .extend((best.weight == UNREACHED).then_some(way.node));
            *best = way;
            (self.frontier).push(Reverse(u64::from(way.weight) << 32 | u64::from(way.node)));
        }
    }
}
