//! Finds a cheapest route on a maze with a few links, so that the grid searches and the indexes,
//! which know nothing of links, can do the work.
//!
//! Such a route is a chain of *legs* without links. Each leg leads from the start or from a link's
//! target, to a link's source or to the goals. At first every leg has only a lower bound on its cost.
//! The search picks the chain that looks cheapest, asks its caller to solve that chain's legs, and
//! repeats (Dellin and Srinivasa, "A unifying formalism for shortest path problems with expensive
//! edge evaluations via lazy best-first search over paths with edge selectors", 2016).
//!
//! Invariant: no leg's recorded cost exceeds its true cost. So once the cheapest chain has only solved
//! legs, it is a cheapest route.

use std::f64::consts::SQRT_2;

use crate::maze::{
    Algorithm, Cell, Diagonal, Grid, Link, RouteBuilder, SearchTask, Solution, link_text,
};

/// With more links or goals than this, the state-space search is used.
pub const MAX_CHAINED_LINKS: usize = 64;
const MAX_GOALS: usize = 64;
/// The search gives up after solving this many legs.
const MAX_LEGS: usize = MAX_CHAINED_LINKS + 32;
/// If a leg costs more than its bound times this, another chain is likely to be cheaper.
const SURPRISE: f64 = 1.1;

/// A lower bound on the cost of every leg of one task.
///
/// It has a row for each link's target and then one for the start, and a column for each link's source
/// and then one for the goals.
pub struct LegBounds(pub Vec<f64>);

impl LegBounds {
    /// The costs that the legs would have without walls, if every cell cost `min_cost`.
    pub fn on_open_ground(links: &[Link], task: &SearchTask, min_cost: f64) -> Self {
        let mut bounds = Vec::with_capacity((links.len() + 1).pow(2));
        for from in links.iter().map(|link| link.target).chain([task.start]) {
            let cost = |to: Cell| min_cost * open_length(from, to, task.diagonal);
            bounds.extend(links.iter().map(|link| cost(link.source)));
            bounds.push(
                task.goals
                    .iter()
                    .copied()
                    .map(cost)
                    .fold(f64::INFINITY, f64::min),
            );
        }
        Self(bounds)
    }
}

/// The length of a shortest route between two cells of an empty grid.
pub fn open_length(from: Cell, to: Cell, diagonal: Diagonal) -> f64 {
    let (rows, cols) = (from.row.abs_diff(to.row), from.col.abs_diff(to.col));
    let slant = if diagonal == Diagonal::Never {
        1.0
    } else {
        SQRT_2 - 1.0
    };
    f64::from(rows.max(cols)) + slant * f64::from(rows.min(cols))
}

/// What a [`LinkSearch`] needs next.
pub enum LinkStep {
    /// Solve this task without using any link, and pass the result to [`LinkSearch::accept`].
    Solve(SearchTask),
    Finished(Solution),
    /// The caller has to use the state-space search.
    GaveUp,
}

/// A row and a column of [`LegBounds`].
type Leg = (usize, usize);

/// The search for one task's chain of legs. Every call must be given the same maze and task.
pub struct LinkSearch {
    /// As in [`LegBounds`], but exact for the legs that are solved.
    costs: Vec<f64>,
    /// The legs of the cheapest chain, in order. It is empty if it has to be chosen again.
    chain: Vec<Leg>,
    chain_cost: f64,
    /// Each solved leg's start and end, with `None` for the goals.
    solved: Vec<((Cell, Option<Cell>), Solution)>,
}

impl LinkSearch {
    /// Whether it supports this task on this maze.
    pub fn suits(maze: &Grid, task: &SearchTask) -> bool {
        let SearchTask {
            goals,
            algorithm,
            // Each leg has these too.
            start: _,
            diagonal: _,
            blocked: _,
            // If there is no route, the search gives up.
            nearest: _,
        } = task;
        (1..=MAX_CHAINED_LINKS).contains(&maze.links().len())
            && goals.len() <= MAX_GOALS
            && *algorithm == Algorithm::Auto
    }

    /// An upper bound on its memory, beyond that of the search for one leg.
    pub fn memory_bound(maze: &Grid) -> usize {
        let links = maze.links().len();
        let tables = (links + 1).pow(2) * size_of::<f64>() + MAX_GOALS * size_of::<Cell>();
        let per_leg = 2 * (size_of::<Solution>() + 64) + RouteBuilder::LINK_BYTES;
        tables + MAX_LEGS.min((links + 1).pow(2) + 4) * per_leg + 2 * Self::max_text_bytes(maze)
    }

    /// The search gives up if the routes of its legs take more memory than this.
    fn max_text_bytes(maze: &Grid) -> usize {
        2 * maze.cells().len() + 4096
    }

    pub fn new(maze: &Grid, task: &SearchTask, LegBounds(mut costs): LegBounds) -> Self {
        let side = maze.links().len() + 1;
        for (column, link) in maze.links().iter().enumerate() {
            if !task.is_free(maze, link.source) || !task.is_free(maze, link.target) {
                (costs[column..].iter_mut().step_by(side)).for_each(|cost| *cost = f64::INFINITY);
            }
        }
        Self {
            costs,
            chain: Vec::new(),
            chain_cost: 0.0,
            solved: Vec::new(),
        }
    }

    /// The cost of the chain that was last chosen, which is a lower bound on the route's.
    pub fn lower_bound(&self) -> f64 {
        self.chain_cost
    }

    /// Says what is needed next. Until [`Self::accept`] is called, it gives the same answer again.
    pub fn step(&mut self, maze: &Grid, task: &SearchTask) -> LinkStep {
        if self.chain.is_empty() {
            self.choose_chain(maze.links());
        }
        let text_bytes: usize = self.solved.iter().map(|it| it.1.route.capacity()).sum();
        if text_bytes > Self::max_text_bytes(maze) || self.solved.len() == MAX_LEGS {
            return LinkStep::GaveUp;
        }
        if let Some(leg) = self.next_leg(maze.links(), task) {
            let (start, end) = ends_of(leg, maze.links(), task);
            return LinkStep::Solve(SearchTask {
                start,
                goals: end.map_or_else(|| task.goals.clone(), |end| vec![end]),
                blocked: task.blocked.clone(),
                nearest: false,
                ..*task
            });
        }
        match self.join_legs(maze.links(), task) {
            Some(solution) => LinkStep::Finished(solution),
            None if task.nearest => LinkStep::GaveUp,
            None => {
                let method = self.solved.last().map_or("link index", |it| it.1.method);
                LinkStep::Finished(Solution::no_route(task.start, method, self.visited()))
            }
        }
    }

    /// Takes the solution to the task that [`Self::step`] last gave.
    pub fn accept(&mut self, maze: &Grid, task: &SearchTask, found: Solution) {
        let (links, side) = (maze.links(), maze.links().len() + 1);
        let leg = self.next_leg(links, task).expect("a leg was asked for");
        let (ends, bound) = (ends_of(leg, links, task), self.costs[leg.0 * side + leg.1]);
        let cost = found.end.map_or(f64::INFINITY, |_| found.cost);
        // Several links may share a source or a target.
        for row in (0..side).filter(|&row| ends_of((row, leg.1), links, task) == ends) {
            for column in (0..side).filter(|&column| ends_of((row, column), links, task) == ends) {
                let recorded = &mut self.costs[row * side + column];
                *recorded = recorded.max(cost);
            }
        }
        self.solved.push((ends, found));
        if cost > SURPRISE * bound || self.next_leg(links, task).is_none() {
            self.chain.clear();
        }
    }

    /// The chain's first leg that still has to be solved. One that ends where it starts never does.
    fn next_leg(&self, links: &[Link], task: &SearchTask) -> Option<Leg> {
        self.chain.iter().copied().find(|&leg| {
            let ends = ends_of(leg, links, task);
            ends.1 != Some(ends.0) && self.solution_of(ends).is_none()
        })
    }

    fn solution_of(&self, ends: (Cell, Option<Cell>)) -> Option<&Solution> {
        (self.solved.iter().find(|it| it.0 == ends)).map(|it| &it.1)
    }

    fn visited(&self) -> usize {
        self.solved.iter().map(|it| it.1.visited).sum()
    }

    /// Dijkstra's search over the links. It leaves the chain empty if none has a finite cost.
    fn choose_chain(&mut self, links: &[Link]) {
        let (last, side) = (links.len(), links.len() + 1);
        // For each column: the lowest cost of arriving there, and the row of the last leg.
        let (mut arrivals, mut rows) = (
            [f64::INFINITY; MAX_CHAINED_LINKS + 1],
            [last; MAX_CHAINED_LINKS + 1],
        );
        // For each link: its cost, which becomes infinite once the link has been taken.
        let mut link_costs = [0.0; MAX_CHAINED_LINKS];
        (link_costs.iter_mut().zip(links)).for_each(|(link_cost, link)| *link_cost = link.cost);
        let mut next = Some((last, 0.0));
        while let Some((row, so_far)) = next.take() {
            for (column, cost) in self.costs[row * side..][..side].iter().enumerate() {
                let is_cheaper = so_far + cost < arrivals[column];
                rows[column] = if is_cheaper { row } else { rows[column] };
                arrivals[column] = if is_cheaper {
                    so_far + cost
                } else {
                    arrivals[column]
                };
            }
            let mut lowest = arrivals[last];
            for (link, (arrival, link_cost)) in arrivals.iter().zip(&link_costs[..last]).enumerate()
            {
                if arrival + link_cost < lowest {
                    lowest = arrival + link_cost;
                    next = Some((link, lowest));
                }
            }
            if let Some((link, _)) = next {
                link_costs[link] = f64::INFINITY;
            }
        }
        self.chain_cost = arrivals[last];
        if self.chain_cost.is_finite() {
            let earlier = |&(row, _): &Leg| (row != last).then(|| (rows[row], row));
            (self.chain).extend(std::iter::successors(Some((rows[last], last)), earlier));
            self.chain.reverse();
        }
    }

    /// The route along the chain, whose legs are all solved. `None` if there is no chain.
    fn join_legs(&self, links: &[Link], task: &SearchTask) -> Option<Solution> {
        let legs = (self.chain.iter()).map(|&leg| {
            (
                self.solution_of(ends_of(leg, links, task)),
                links.get(leg.1),
            )
        });
        let last = legs.clone().next_back()?.0?;
        let bytes = legs.clone().filter_map(|it| it.0).map(|it| it.route.len());
        let mut route = String::with_capacity(
            bytes.sum::<usize>() + (self.chain.len() - 1) * RouteBuilder::LINK_BYTES,
        );
        let (mut steps, mut cost) = (0, 0.0);
        for (found, link) in legs {
            if let Some(found) = found {
                route += &found.route;
                (steps, cost) = (steps + found.steps, cost + found.cost);
            }
            if let Some(link) = link {
                route += &link_text(link.target);
                (steps, cost) = (steps + 1, cost + link.cost);
            }
        }
        Some(Solution {
            outcome: last.outcome,
            route,
            steps,
            cost,
            end: last.end,
            optimal: true,
            ..Solution::no_route(task.start, last.method, self.visited())
        })
    }
}

/// Where a leg starts, and where it ends unless that is at the goals.
fn ends_of((row, column): Leg, links: &[Link], task: &SearchTask) -> (Cell, Option<Cell>) {
    (
        links.get(row).map_or(task.start, |link| link.target),
        links.get(column).map(|link| link.source),
    )
}
