//! A query: climb from both ends to the core, then cross it with A*.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::Hierarchy;
use super::legs::Leg;
use super::side::Side;
use super::span::{HEAVIEST, Span, Speller, UNREACHED, Weight, add};
use crate::index::meter::Budget;
use crate::index::{Answer, Route};
use crate::maze::Cell;

/// A query gives up after looking at about this many links, which takes a millisecond or so.
const MOST_WORK: u64 = 64_000;

/// A query's working memory. One serves any number of queries, on any index.
#[derive(Default)]
pub struct Scratch {
    from_start: Side,
    from_goals: Side,
    /// The least estimate of the whole weight comes first, and then the greatest weight so far.
    frontier: BinaryHeap<Reverse<(u64, u32)>>,
    legs: Vec<Leg>,
    visited: usize,
}

/// The lightest route found so far.
struct Best {
    weight: Weight,
    way: Option<Way>,
}

#[derive(Clone, Copy)]
enum Way {
    /// Past no corner, to this goal.
    Direct(Cell),
    /// Both sides reach this node.
    Through(u32),
}

impl Best {
    fn consider(&mut self, weight: Weight, way: Way) {
        if weight < self.weight {
            (self.weight, self.way) = (weight, Some(way));
        }
    }
}

impl Scratch {
    pub fn bytes(&self) -> usize {
        let frontier = self.frontier.capacity() * size_of::<(u64, u32)>();
        let legs = self.legs.capacity() * size_of::<Leg>();
        self.from_start.bytes() + self.from_goals.bytes() + frontier + legs
    }

    /// `None` if the query is too much work, or its route too heavy to be sure of.
    pub(super) fn search(
        &mut self,
        index: &Hierarchy,
        start: Cell,
        goals: impl Iterator<Item = Cell> + Clone,
    ) -> Option<Answer> {
        let budget = &mut Budget(MOST_WORK);
        let mut best = Best {
            weight: UNREACHED,
            way: None,
        };
        let mut least_possible = UNREACHED;
        for goal in goals.clone() {
            let span = Span::between(start, goal);
            let weight = span.weight(index.corners.ways);
            least_possible = least_possible.min(weight);
            if weight < best.weight && index.corners.is_clear(start, span, budget)? {
                best.consider(weight, Way::Direct(goal));
            }
        }
        self.visited = 0;
        if best.weight > least_possible {
            self.from_start.climb(index, [start].into_iter(), budget)?;
            self.from_goals.climb(index, goals, budget)?;
            self.visited = self.from_start.reached.len() + self.from_goals.reached.len();
            for &node in &self.from_start.reached {
                best.consider(self.weight_through(node), Way::Through(node));
            }
            self.cross_core(index, &mut best, budget)?;
        }
        let route = match best.way {
            Some(_) if best.weight >= HEAVIEST => return None,
            way => way.map(|way| self.spell(index, start, way, best.weight)),
        };
        Some(Answer {
            route,
            visited: self.visited,
        })
    }

    fn weight_through(&self, node: u32) -> Weight {
        (self.from_start.weight(node)).saturating_add(self.from_goals.weight(node))
    }

    /// Carries the start's side on through the core, until nothing there can beat the best route.
    fn cross_core(
        &mut self,
        index: &Hierarchy,
        best: &mut Best,
        budget: &mut Budget,
    ) -> Option<()> {
        let (graph, landmarks) = (&index.graph, &index.landmarks);
        if self.from_goals.in_core(graph).next().is_none() {
            return Some(());
        }
        let goals = landmarks.bearings(self.from_goals.in_core(graph));
        let entry = |(node, weight): (u32, Weight)| {
            let whole = weight + landmarks.estimate(node, &goals);
            Reverse((u64::from(whole) << 32 | u64::from(!weight), node))
        };
        self.frontier.clear();
        self.frontier
            .extend(self.from_start.in_core(graph).map(entry));
        while let Some(Reverse((key, node))) = self.frontier.pop() {
            let (whole, weight) = ((key >> 32) as Weight, !(key as Weight));
            if whole >= best.weight {
                break;
            }
            if weight > self.from_start.weight(node) {
                continue;
            }
            best.consider(self.weight_through(node), Way::Through(node));
            self.visited += 1;
            budget.spend(16 + graph.links(node).len())?;
            for link in graph.links(node) {
                let further = add(weight, link.weight);
                if further < self.from_start.weight(link.to) {
                    self.from_start.label(link.to, further, node);
                    self.frontier.push(entry((link.to, further)));
                }
            }
        }
        Some(())
    }

    fn spell(&mut self, index: &Hierarchy, start: Cell, way: Way, weight: Weight) -> Route {
        let mut speller = Speller::new(index.corners.ways, weight);
        let meeting = match way {
            Way::Through(node) => node,
            Way::Direct(goal) => {
                speller.push(Span::between(start, goal));
                return speller.finish(goal);
            }
        };
        // The legs are stacked with the route's last at the bottom.
        let (graph, legs) = (&index.graph, &mut self.legs);
        let (goal, last) =
            (self.from_goals).retrace(graph, meeting, |leg| legs.push(leg.reversed()));
        legs.reverse();
        let (_, first) = self
            .from_start
            .retrace(graph, meeting, |leg| legs.push(leg));
        speller.push(first);
        index.legs.spell(legs, &mut speller);
        speller.push(last.reversed());
        speller.finish(goal)
    }
}
