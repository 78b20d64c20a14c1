//! Answers a query on a hierarchy. It searches upward from both ends, finds the best way across the
//! top, and unpacks the result into moves.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::core_landmarks::CoreLandmarks;
use super::entries::{Entries, Entry};
use super::hub_labels::{Connection, HubSlots};
use super::shortcuts::EdgePath;
use super::span::Span;
use super::tables::{Hierarchy, TopMethod};
use super::transit::TransitTable;
use super::upward_graph::UpwardGraph;
use super::upward_search::{ReachedNode, UpwardSearch};
use crate::maze::{Cell, Route};
use crate::routing::index::limits::Budget;
use crate::routing::index::weights::{MAX_WEIGHT, UNREACHED, Weight, add};

/// The working memory of a hierarchy query.
#[derive(Default)]
pub struct HierarchySearch {
    from_start: UpwardSearch,
    from_goals: UpwardSearch,
    /// The open list of A* in the core. It is ordered by lowest estimated total weight, and then by
    /// highest weight so far.
    frontier: BinaryHeap<Reverse<(u64, u32)>>,
    hub_slots: HubSlots,
    /// The transit table's row for each node at which a route may leave the core, with the weight from
    /// there to a goal.
    exits: Vec<(u32, Weight)>,
    paths: Vec<EdgePath>,
    pub(super) visited: usize,
}

/// The shortest route found so far.
#[derive(Clone, Copy)]
pub(super) struct BestRoute {
    weight: Weight,
    via: Option<Via>,
}

/// The way that a route takes through the hierarchy.
#[derive(Clone, Copy)]
enum Via {
    /// It takes the span from the start. The rest, which may be empty, is direct from this goal.
    Direct(Span, Cell),
    /// The search from the start reaches the first node, and the search from the goals reaches the
    /// second. If they differ, the transit table connects them.
    Through(u32, u32),
    /// The search from the start and the search from the goals reach nodes that share a hub.
    Hub(Connection),
}

impl BestRoute {
    pub fn weight(self) -> Option<Weight> {
        self.via.map(|_| self.weight)
    }

    fn consider(&mut self, weight: Weight, via: Via) {
        if weight < self.weight {
            (self.weight, self.via) = (weight, Some(via));
        }
    }
}

impl HierarchySearch {
    pub fn bytes(&self) -> usize {
        let lists = self.frontier.capacity() * size_of::<(u64, u32)>()
            + self.hub_slots.bytes()
            + self.exits.capacity() * size_of::<(u32, Weight)>()
            + self.paths.capacity() * size_of::<EdgePath>();
        self.from_start.bytes() + self.from_goals.bytes() + lists
    }

    /// Finds the shortest route. Returns `None` if the budget runs out, or if the route is too long
    /// for its weight to be exact.
    pub(super) fn search(
        &mut self,
        index: &Hierarchy,
        start: Cell,
        goals: &[Cell],
        budget: &mut Budget,
    ) -> Option<BestRoute> {
        let (entries, upward) = (&index.entries, &index.upward);
        let open_goals = goals.iter().copied().filter(|&goal| entries.is_open(goal));
        let mut best = BestRoute {
            weight: UNREACHED,
            via: None,
        };
        let mut lower_bound = UNREACHED;
        for goal in open_goals.clone() {
            let span = Span::between(start, goal);
            let weight = span.weight(entries.connectivity);
            lower_bound = lower_bound.min(weight);
            if weight < best.weight && entries.is_direct(start, span, budget)? {
                best.consider(weight, Via::Direct(span, goal));
            }
        }
        self.visited = 0;
        if best.weight > lower_bound {
            self.from_start.run(index, &[start], budget)?;
            self.from_goals.run(index, goals, budget)?;
            let visits = |search: &UpwardSearch| search.reached.len().max(search.in_top.len());
            self.visited = visits(&self.from_start) + visits(&self.from_goals);
            for &node in &self.from_start.reached {
                best.consider(self.weight_through(node), Via::Through(node, node));
            }
            match &index.top {
                _ if self.from_goals.in_top.is_empty() => {}
                TopMethod::HubLabels(labels) => {
                    let ends = [&self.from_start, &self.from_goals].map(weights_in_top);
                    let (connection, work) = labels.connect(ends, &mut self.hub_slots);
                    budget.spend(work)?;
                    if let Some(connection) = connection {
                        best.consider(connection.weight, Via::Hub(connection));
                    }
                }
                TopMethod::TransitTable(transit) => {
                    self.cross_by_table(transit, &mut best, budget)?;
                }
                TopMethod::CoreLandmarks(landmarks) => {
                    self.cross_by_search(upward, landmarks, &mut best, budget)?;
                }
            }
            for goal in open_goals {
                self.try_single_corners(entries, goal, &mut best, budget)?;
            }
        }
        (best.via.is_none() || best.weight < MAX_WEIGHT).then_some(best)
    }

    /// Considers each route that passes an entry of the start which is direct from the goal.
    fn try_single_corners(
        &self,
        entries: &Entries,
        goal: Cell,
        best: &mut BestRoute,
        budget: &mut Budget,
    ) -> Option<()> {
        budget.spend(self.from_start.entries.len() / 2)?;
        for &Entry {
            endpoint,
            span: first,
            ..
        } in &self.from_start.entries
        {
            let last = Span::between(goal, first.end_from(endpoint));
            let weight = add(
                first.weight(entries.connectivity),
                last.weight(entries.connectivity),
            );
            if weight < best.weight && entries.is_direct(goal, last, budget)? {
                best.consider(weight, Via::Direct(first, goal));
            }
        }
        Some(())
    }

    fn weight_through(&self, node: u32) -> Weight {
        (self.from_start.weight(node)).saturating_add(self.from_goals.weight(node))
    }

    /// Crosses the core with the transit table, by trying every entry node with every exit node.
    fn cross_by_table(
        &mut self,
        transit: &TransitTable,
        best: &mut BestRoute,
        budget: &mut Budget,
    ) -> Option<()> {
        self.exits.clear();
        (self.exits).extend(
            weights_in_top(&self.from_goals).map(|(exit, left)| (transit.row_of(exit), left)),
        );
        let remainders = |entry| {
            let across = transit.weights_from(entry);
            (self.exits.iter()).map(move |&(exit, left)| u64::from(across(exit)) + u64::from(left))
        };
        let mut lowest = (u64::from(best.weight), 0);
        for (entry, so_far) in weights_in_top(&self.from_start) {
            budget.spend(1 + self.exits.len() / 4)?;
            lowest = lowest.min((u64::from(so_far) + remainders(entry).min()?, entry));
        }
        if let (weight, entry) = lowest
            && weight < best.weight.into()
        {
            let (_, (exit, _)) = remainders(entry)
                .zip(weights_in_top(&self.from_goals))
                .min()?;
            best.consider(weight as Weight, Via::Through(entry, exit));
        }
        Some(())
    }

    /// Continues the search from the start through the core with A*, until no route can beat the
    /// best one.
    fn cross_by_search(
        &mut self,
        upward: &UpwardGraph,
        landmarks: &CoreLandmarks,
        best: &mut BestRoute,
        budget: &mut Budget,
    ) -> Option<()> {
        let goals = landmarks.goal_bounds(weights_in_top(&self.from_goals));
        let entry = |(node, weight): (u32, Weight)| {
            let total = weight + landmarks.estimate(node, &goals);
            Reverse((u64::from(total) << 32 | u64::from(!weight), node))
        };
        self.frontier.clear();
        self.frontier
            .extend(weights_in_top(&self.from_start).map(entry));
        while let Some(Reverse((key, node))) = self.frontier.pop() {
            let (total, weight) = ((key >> 32) as Weight, !(key as Weight));
            if total >= best.weight {
                break;
            }
            if weight > self.from_start.weight(node) {
                continue;
            }
            best.consider(self.weight_through(node), Via::Through(node, node));
            self.visited += 1;
            budget.spend(16 + upward.edges(node).len())?;
            for edge in upward.edges(node) {
                let further = add(weight, edge.weight);
                if further < self.from_start.weight(edge.to) {
                    self.from_start.improve(edge.to, further, node);
                    self.frontier.push(entry((edge.to, further)));
                }
            }
        }
        Some(())
    }

    /// Unpacks the route that the last search found. Returns it with its end, or `None` if there
    /// was no route.
    pub(super) fn write_route(
        &mut self,
        index: &Hierarchy,
        start: Cell,
        best: BestRoute,
    ) -> Option<(Route, Cell)> {
        let (via, connectivity) = (best.via?, index.entries.connectivity);
        let mut route = connectivity.builder(best.weight);
        let (from_start, from_goals) = (&self.from_start, &self.from_goals);
        let (entry, exit) = match via {
            Via::Through(entry, exit) => (from_start.way_to(entry), from_goals.way_to(exit)),
            Via::Hub(Connection { ends, .. }) => {
                (from_start.in_top[ends[0]], from_goals.in_top[ends[1]])
            }
            Via::Direct(first, goal) => {
                first.write_route(connectivity, &mut route);
                Span::between(goal, first.end_from(start))
                    .write_route_back(connectivity, &mut route);
                return Some((route.finish(), goal));
            }
        };
        // The paths go on a stack, with the end of the route at the bottom.
        let (upward, paths) = (&index.upward, &mut self.paths);
        let last = from_goals.retrace(upward, exit, |path| paths.push(path.reversed()));
        paths.reverse();
        match (&index.top, via) {
            (TopMethod::HubLabels(labels), Via::Hub(Connection { hubs, .. })) => {
                labels.walk(hubs[1], |path| paths.push(path.reversed()));
                let at_hub = paths.len();
                labels.walk(hubs[0], |path| paths.push(path));
                paths[at_hub..].reverse();
            }
            (TopMethod::TransitTable(transit), Via::Through(entry, exit)) => {
                transit.walk(upward, exit, entry, |path| paths.push(path.reversed()));
            }
            _ => {}
        }
        let first = from_start.retrace(upward, entry, |path| paths.push(path));
        first.span.write_route(connectivity, &mut route);
        index.paths.write_route(paths, &mut route);
        last.span.write_route_back(connectivity, &mut route);
        Some((route.finish(), last.endpoint))
    }
}

/// The nodes of the top that a search has reached, with their weights.
fn weights_in_top(search: &UpwardSearch) -> impl Iterator<Item = (u32, Weight)> {
    (search.in_top.iter()).map(|&ReachedNode { node, weight, .. }| (node, weight))
}
