//! Hub labels, which join two of a hierarchy's upper nodes without a search (Abraham, Delling,
//! Goldberg and Werneck, "Hierarchical hub labelings for shortest paths", 2012).
//!
//! A node's *label* lists some more important nodes, its *hubs*, with the distance to each.
//!
//! Invariant: if two labelled nodes are connected, the most important node on any shortest path
//! between them is a hub of both.

use std::hint::select_unpredictable;
use std::ops::Range;

use super::shortcuts::EdgePath;
use crate::routing::index::weights::{UNREACHED, Weight};

/// One hub of one label.
#[derive(Clone, Copy)]
#[repr(C, packed(2))]
pub struct Hub {
    /// The hubs are numbered from 0, most important first.
    pub number: u16,
    pub weight: Weight,
}

/// The first edge on the way from a node to one of its hubs.
#[derive(Clone, Copy, Default)]
pub struct FirstEdge {
    pub path: EdgePath,
    /// The index of the same hub in the label at the edge's far end. At the hub itself, this is its
    /// own index.
    pub next: u32,
}

/// The labels of a hierarchy's highest nodes, in one array.
pub struct HubLabels {
    /// The number of nodes in the hierarchy.
    pub nodes: u32,
    /// From the highest node down, the index of each label's first hub, and then the total.
    pub starts: Vec<u32>,
    /// Each label is sorted by number.
    pub hubs: Vec<Hub>,
    /// One for each entry of `hubs`.
    pub first_edges: Vec<FirstEdge>,
}

/// The lightest route between two lists of labelled nodes. Each pair has the start's side first.
#[derive(Clone, Copy)]
pub struct Connection {
    pub weight: Weight,
    /// The positions in those lists of the nodes that it joins.
    pub ends: [usize; 2],
    /// Where in their labels its hub is, for [`HubLabels::walk`].
    pub hubs: [u32; 2],
}

/// The working memory of [`HubLabels::connect`].
///
/// It has a slot for each hub. From the highest bits down, a slot holds the query's stamp, the weight
/// from the start, and which of the start's nodes gave that weight. Stamps count down, so a slot from
/// an earlier query loses every comparison and does not have to be cleared.
#[derive(Default)]
pub struct HubSlots {
    slots: Vec<u64>,
    stamp: u64,
    /// The labels of the current query, each with its shifted weight.
    labels: Vec<(Range<usize>, u64)>,
}

const WEIGHT_SHIFT: u32 = 16;
const STAMP_SHIFT: u32 = 48;
const FIRST_STAMP: u64 = 0x7fff;

impl HubSlots {
    pub fn bytes(&self) -> usize {
        size_of_val(&*self.slots) + self.labels.capacity() * size_of::<(Range<usize>, u64)>()
    }

    /// Begins a query, with a new stamp and enough slots. Their count is a power of two.
    fn begin(&mut self, hubs: usize) -> &mut Self {
        let count = hubs.next_power_of_two();
        if self.stamp == 0 || self.slots.len() < count {
            self.slots = vec![FIRST_STAMP << STAMP_SHIFT; count];
            self.stamp = FIRST_STAMP;
        }
        self.stamp -= 1;
        self.labels.clear();
        self
    }
}

impl HubLabels {
    /// The number of hubs that can be numbered.
    pub const MAX_NODES: usize = 1 << 16;
    pub const BYTES_PER_HUB: usize = size_of::<Hub>() + size_of::<FirstEdge>();

    /// The lowest node that has a label.
    pub fn first_node(&self) -> u32 {
        self.nodes + 1 - self.starts.len() as u32
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&*self.starts) + self.hubs.len() * Self::BYTES_PER_HUB
    }

    /// A node's label, and the index of its first hub.
    #[inline]
    pub fn of(&self, node: u32) -> (&[Hub], u32) {
        let index = (self.nodes - 1 - node) as usize;
        let (first, end) = (self.starts[index], self.starts[index + 1]);
        (&self.hubs[first as usize..end as usize], first)
    }

    /// Finds the lightest route from one of the first nodes to one of the second. Each comes with the
    /// weight between it and its endpoint. There may be up to 65,536 of the first.
    ///
    /// Returns the route, if there is one, and the work done.
    #[inline]
    pub fn connect(
        &self,
        [entries, exits]: [impl Iterator<Item = (u32, Weight)>; 2],
        slots: &mut HubSlots,
    ) -> (Option<Connection>, usize) {
        let HubSlots {
            slots,
            labels,
            stamp,
        } = slots.begin(self.starts.len() - 1);
        // Masking an index with this spares a bounds check.
        let mask = slots.len().checked_sub(1).expect("there is a slot");
        let slots = &mut slots[..=mask];
        // Reading each label's first hub here lets the processor fetch all the labels at once.
        let (mut touched, mut hubs) = (0, 0);
        let mut note = |(node, weight): (u32, Weight)| {
            let (label, first) = self.of(node);
            (touched, hubs) = (touched | label[0].number, hubs + label.len());
            (
                first as usize..first as usize + label.len(),
                u64::from(weight) << WEIGHT_SHIFT,
            )
        };
        labels.extend(entries.map(&mut note));
        let entry_count = labels.len();
        labels.extend(exits.map(&mut note));
        std::hint::black_box(touched);
        let (entries, exits) = labels.split_at(entry_count);

        let stamp = *stamp << STAMP_SHIFT;
        for ((label, weight), index) in entries.iter().zip(0..) {
            let base = stamp | weight | index;
            for hub in &self.hubs[label.clone()] {
                let slot = &mut slots[usize::from(hub.number) & mask];
                *slot = (*slot).min(base + (u64::from(hub.weight) << WEIGHT_SHIFT));
            }
        }
        let through = |hub: &Hub| {
            slots[usize::from(hub.number) & mask] + (u64::from(hub.weight) << WEIGHT_SHIFT)
        };
        let (mut total, mut exit) = (stamp | u64::from(UNREACHED) << WEIGHT_SHIFT, usize::MAX);
        for (index, (label, weight)) in exits.iter().enumerate() {
            let lowest = self.hubs[label.clone()]
                .iter()
                .map(through)
                .fold(u64::MAX, u64::min);
            (total, exit) = select_unpredictable(
                lowest + weight < total,
                (lowest + weight, index),
                (total, exit),
            );
        }
        let connection = exits.get(exit).and_then(|(exit_label, weight)| {
            let entry = usize::from(total as u16);
            let in_exit =
                (exit_label.clone()).find(|&it| through(&self.hubs[it]) + weight == total)?;
            let (number, entry_label) = (self.hubs[in_exit].number, entries[entry].0.clone());
            let in_entry = entry_label.start
                + self.hubs[entry_label].partition_point(|hub| hub.number < number);
            Some(Connection {
                weight: (total >> WEIGHT_SHIFT) as Weight,
                ends: [entry, exit],
                hubs: [in_entry as u32, in_exit as u32],
            })
        });
        (connection, 2 * labels.len() + hubs / 4)
    }

    /// Passes each edge on the way from a node to one of its hubs to `passed`, first edge first.
    pub fn walk(&self, mut hub: u32, mut passed: impl FnMut(EdgePath)) {
        loop {
            let FirstEdge { path, next } = self.first_edges[hub as usize];
            if next == hub {
                return;
            }
            passed(path);
            hub = next;
        }
    }
}
