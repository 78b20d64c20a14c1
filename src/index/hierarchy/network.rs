//! The graph while it is being contracted: links come and go.

use super::corners::Corners;
use super::graph::Link;
use super::legs::Legs;
use crate::index::meter::{Budget, Meter};

/// An undirected graph, with each link listed at both ends and at most one link between two nodes.
pub struct Network {
    lists: Vec<List>,
    /// Every list, in one block. One that outgrows its room moves to the end.
    links: Vec<Link>,
    link_ends: usize,
}

#[derive(Clone, Copy, Default)]
struct List {
    first: u32,
    len: u32,
    room: u32,
}

impl List {
    fn places(self) -> std::ops::Range<usize> {
        self.first as usize..(self.first + self.len) as usize
    }
}

impl Network {
    /// The corner graph, whose nodes are the corners' numbers.
    pub fn of_corners(
        corners: &Corners,
        legs: &mut Legs,
        mut budget: Budget,
        meter: &mut Meter,
    ) -> Option<Self> {
        let mut lists = meter.filled(List::default(), corners.count())?;
        let (mut onward, mut found) = (Vec::new(), Vec::new());
        for (cell, from) in corners.cells().zip(0..) {
            let (before, mut fits) = (budget.0, true);
            corners.links_onward(cell, &mut budget, |to, span| {
                fits &= meter.push(&mut found, (to, span)).is_some();
            })?;
            fits.then_some(())?;
            meter.spend((before - budget.0) as usize)?;
            for (to, span) in found.drain(..) {
                let (weight, leg) = (span.weight(corners.ways), legs.across(span, meter)?);
                meter.push(&mut onward, (from, Link { to, weight, leg }))?;
                lists[from as usize].room += 1;
                lists[to as usize].room += 1;
            }
        }
        let mut first = 0;
        for list in &mut lists {
            list.first = first;
            first += list.room;
        }
        let links = meter.filled(Link::default(), first as usize)?;
        let mut network = Self {
            lists,
            links,
            link_ends: 0,
        };
        for &(from, link) in &onward {
            meter.spend(2)?;
            network.append(from, link, meter)?;
            network.append(link.to, link.back_to(from), meter)?;
        }
        meter.release(onward);
        Some(network)
    }

    pub fn nodes(&self) -> usize {
        self.lists.len()
    }

    /// Twice the number of links.
    pub fn link_ends(&self) -> usize {
        self.link_ends
    }

    pub fn release(self, meter: &mut Meter) {
        meter.release(self.lists);
        meter.release(self.links);
    }

    pub fn links(&self, node: u32) -> &[Link] {
        &self.links[self.lists[node as usize].places()]
    }

    /// Adds a link, in place of any between the same nodes.
    pub fn connect(&mut self, from: u32, link: Link, meter: &mut Meter) -> Option<()> {
        self.disconnect(from, link.to);
        self.append(from, link, meter)?;
        self.append(link.to, link.back_to(from), meter)
    }

    pub fn disconnect(&mut self, one: u32, other: u32) {
        if self.remove(one, other) {
            self.remove(other, one);
        }
    }

    pub fn isolate(&mut self, node: u32) {
        for place in self.lists[node as usize].places() {
            self.remove(self.links[place].to, node);
        }
        self.link_ends -= std::mem::take(&mut self.lists[node as usize].len) as usize;
    }

    /// Keeps only these nodes, numbered by their place in `kept`; the rest must be isolated.
    /// Packing what is left is what keeps a contraction in the cache.
    pub fn keep(&mut self, kept: &[u32], meter: &mut Meter) -> Option<()> {
        let mut numbers = meter.filled(0, self.lists.len())?;
        for (&node, number) in kept.iter().zip(0..) {
            meter.spend(1)?;
            numbers[node as usize] = number;
        }
        let mut links = Vec::new();
        meter.reserve(&mut links, self.link_ends)?;
        for (number, &node) in kept.iter().enumerate() {
            let (first, old) = (links.len() as u32, self.links(node));
            meter.spend(1 + old.len() / 2)?;
            links.extend(old.iter().map(|link| Link {
                to: numbers[link.to as usize],
                ..*link
            }));
            let len = old.len() as u32;
            self.lists[number] = List {
                first,
                len,
                room: len,
            };
        }
        self.lists.truncate(kept.len());
        meter.release(std::mem::replace(&mut self.links, links));
        meter.release(numbers);
        Some(())
    }

    fn append(&mut self, from: u32, link: Link, meter: &mut Meter) -> Option<()> {
        let list = &mut self.lists[from as usize];
        if list.len == list.room {
            let first = self.links.len();
            list.room += 2 + list.room / 2;
            meter.reserve(&mut self.links, list.room as usize)?;
            self.links.extend_from_within(list.places());
            self.links
                .resize(first + list.room as usize, Link::default());
            list.first = first as u32;
        }
        self.links[list.places().end] = link;
        list.len += 1;
        self.link_ends += 1;
        Some(())
    }

    fn remove(&mut self, from: u32, to: u32) -> bool {
        let list = &mut self.lists[from as usize];
        let links = &mut self.links[list.places()];
        let Some(place) = links.iter().position(|link| link.to == to) else {
            return false;
        };
        links[place] = links[links.len() - 1];
        list.len -= 1;
        self.link_ends -= 1;
        true
    }
}
