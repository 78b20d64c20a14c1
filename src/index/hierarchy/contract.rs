//! Takes nodes out of the corner graph, the least important first, until a small core is left.
//!
//! Each node leaves behind the shortcuts that keep every distance among the rest unchanged, so it
//! is safe to stop at any point. The order comes from sweeps across the maze, which are kinder to
//! the cache than a priority queue: a sweep takes each node that needs no more shortcuts than a
//! bar, unless it has just taken a neighbour. The bar rises whenever a sweep takes few.

use super::graph::{Graph, Link};
use super::landmarks::Landmarks;
use super::legs::Legs;
use super::network::Network;
use super::span::add;
use super::witness::Witnesses;
use crate::index::meter::Meter;

/// Crossing a core this small costs less than climbing through it.
const SMALLEST_CORE: usize = 192;
const FIRST_BAR: usize = 3;
const HIGHEST_BAR: usize = 128;
/// With more nodes left than this, it pays to examine only the likeliest.
const CROWD: usize = 20_000;

/// What contraction stops short of.
#[derive(Clone, Copy)]
pub struct Limits {
    pub work: u64,
    /// For the graph, its legs and its core's landmarks.
    pub bytes: usize,
}

pub fn contract(
    network: Network,
    legs: &mut Legs,
    limits: Limits,
    meter: &mut Meter,
) -> Option<Graph> {
    let count = network.nodes();
    let mut nodes = meter.filled(Node::default(), count)?;
    for (node, corner) in nodes.iter_mut().zip(0..) {
        node.corner = corner;
    }
    let mut contraction = Contraction {
        network,
        nodes,
        witnesses: Witnesses::new(count, meter)?,
        graph: Graph::with_room(count, meter)?,
        legs,
        work_limit: meter.spent() + limits.work,
        meter,
    };
    let mut bar = FIRST_BAR;
    while bar <= HIGHEST_BAR && contraction.is_worth_a_sweep() && contraction.has_room(limits.bytes)
    {
        let before = contraction.nodes.len();
        contraction.sweep(bar)?;
        if before - contraction.nodes.len() < before / 8 {
            bar += 1 + bar / 4;
        }
    }
    contraction.finish()
}

struct Contraction<'a, 'b> {
    network: Network,
    /// Numbered as in the network.
    nodes: Vec<Node>,
    witnesses: Witnesses,
    graph: Graph,
    legs: &'a mut Legs,
    work_limit: u64,
    meter: &'a mut Meter<'b>,
}

#[derive(Clone, Copy, Default)]
struct Node {
    corner: u32,
    /// The shortcuts that it needed when last examined, less some for each neighbour taken since.
    likely_shortcuts: u16,
    /// A neighbour was taken in this sweep.
    is_resting: bool,
}

impl Contraction<'_, '_> {
    /// Climbing slows as the links get denser, and crossing as the core gets larger. The balance
    /// between them was found by measuring.
    fn is_worth_a_sweep(&self) -> bool {
        let left = self.nodes.len();
        let most_links_each = 8 + left.isqrt() / 7;
        left > SMALLEST_CORE
            && self.network.link_ends() < most_links_each * left
            && self.meter.spent() < self.work_limit
    }

    /// Whether another sweep is likely to fit, both while it runs and in the finished index.
    fn has_room(&self, most_bytes: usize) -> bool {
        let links = self.network.link_ends() * size_of::<Link>();
        let landmarks = self.nodes.len() * Landmarks::BYTES_PER_NODE;
        let if_finished = self.graph.bytes() + self.legs.bytes() + links + landmarks;
        // An index that is too large already has nothing to lose: its core may yet shrink enough.
        let only_just_fits = (if_finished..if_finished + links / 4).contains(&most_bytes);
        self.meter.spare_bytes() > 2 * links + landmarks && !only_just_fits
    }

    fn sweep(&mut self, bar: usize) -> Option<()> {
        let mut kept = Vec::new();
        self.meter.reserve(&mut kept, self.nodes.len())?;
        for node in 0..self.nodes.len() as u32 {
            self.meter.spend(1)?;
            if self.is_promising(node, bar) && self.count_shortcuts(node)? <= bar {
                self.take(node)?;
            } else {
                kept.push(node);
            }
        }
        self.network.keep(&kept, self.meter)?;
        for (number, &node) in kept.iter().enumerate() {
            self.nodes[number] = Node {
                is_resting: false,
                ..self.nodes[node as usize]
            };
        }
        self.nodes.truncate(kept.len());
        self.meter.release(kept);
        Some(())
    }

    /// Examining a node is most of the work, so a guess picks those that are examined.
    fn is_promising(&self, node: u32, bar: usize) -> bool {
        let Node {
            likely_shortcuts,
            is_resting,
            ..
        } = self.nodes[node as usize];
        let links = self.network.links(node).len();
        let pairs = links * links.saturating_sub(1) / 2;
        let sixteenths_needed = if self.nodes.len() > CROWD { 6 } else { 3 };
        let guess = (pairs * sixteenths_needed / 16).max(likely_shortcuts.into());
        !is_resting && guess.min(pairs) <= bar && self.meter.spent() < self.work_limit
    }

    fn count_shortcuts(&mut self, node: u32) -> Option<usize> {
        self.witnesses.examine(&self.network, node, self.meter)?;
        for &(one, other) in &self.witnesses.detours {
            self.network.disconnect(one, other);
        }
        let count = self.witnesses.shortcuts.len();
        self.nodes[node as usize].likely_shortcuts = count as u16;
        Some(count)
    }

    /// Replaces the node that was last examined with its shortcuts.
    fn take(&mut self, node: u32) -> Option<()> {
        for link in self.network.links(node) {
            let neighbour = &mut self.nodes[link.to as usize];
            neighbour.is_resting = true;
            neighbour.likely_shortcuts = neighbour.likely_shortcuts * 3 / 4;
        }
        self.record(node)?;
        self.network.isolate(node);
        for &(one, other) in &self.witnesses.shortcuts {
            let link = Link {
                to: other.to,
                weight: add(one.weight, other.weight),
                leg: self.legs.join(one.leg.reversed(), other.leg, self.meter)?,
            };
            self.network.connect(one.to, link, self.meter)?;
        }
        Some(())
    }

    /// Makes a node the graph's next. Until the end, its links lead to corners instead of nodes.
    fn record(&mut self, node: u32) -> Option<()> {
        let (graph, links) = (&mut self.graph, self.network.links(node));
        let corner = |node: u32| self.nodes[node as usize].corner;
        self.meter.spend(1 + 8 * links.len())?;
        self.meter.reserve(&mut graph.links, links.len())?;
        graph.node_of_corner[corner(node) as usize] = graph.firsts.len() as u32 - 1;
        graph.links.extend(links.iter().map(|&link| Link {
            to: corner(link.to),
            ..link
        }));
        graph.firsts.push(graph.links.len() as u32);
        Some(())
    }

    fn finish(mut self) -> Option<Graph> {
        self.graph.first_in_core = self.graph.firsts.len() as u32 - 1;
        self.meter
            .reserve(&mut self.graph.links, self.network.link_ends())?;
        for node in 0..self.nodes.len() as u32 {
            self.record(node)?;
        }
        for link in &mut self.graph.links {
            self.meter.spend(1)?;
            link.to = self.graph.node_of_corner[link.to as usize];
        }
        self.graph.links.shrink_to_fit();
        self.network.release(self.meter);
        Some(self.graph)
    }
}
