//! The landmark index, which supports cell costs and survives edits.
//!
//! It stores each cell's distances to and from a few distant cells, the *landmarks*. The triangle
//! inequality turns these into lower bounds that guide A* (Goldberg and Harrelson, "Computing the
//! shortest path: A* search meets graph theory", 2005). The bounds are kept valid as the maze
//! changes (Delling and Wagner, "Landmark-based routing in dynamic graphs", 2007).
//!
//! Invariant: the distances are measured in a [`LowerBoundGraph`], which contains every step of
//! every version that it has *covered*, at no higher cost. They are therefore valid bounds for all
//! of those versions, old and new. A new wall or a higher cost needs no repair. An opened wall or a
//! lower cost does, and the repair spreads outward from the edit. Routes come from a search of the
//! actual grid, so they are exact however weak the bounds are.

#[cfg(target_arch = "x86_64")]
mod blocks;
mod cell_search;
mod distances;
mod lower_bound_graph;
mod placement;
mod potential;
mod successors;

mod dijkstra;
mod scratch;
mod tables;

use std::collections::VecDeque;

use super::QueryScratch;
use super::limits::BuildLimits;
use crate::maze::{
    Algorithm, BlockedCells, Cell, Diagonal, Grid, Move, Route, SearchTask, Solution,
};
use crate::routing::search::grid::PreparedGrid;
use cell_search::CellSearch;
use distances::{COUNT, DistanceVector};
pub use lower_bound_graph::Coverage;
use lower_bound_graph::{LowerBoundGraph, diagonal_weight};
pub(super) use placement::remoteness;
use potential::{Potential, Request};
pub use scratch::LandmarkScratch;
pub use tables::Landmarks;

/// On a larger grid, the distances would take more than 256 MiB.
const MAX_CELLS: usize = 1 << 22;
/// The limit on goals plus blocked cells, each of which is processed before the search begins.
const MAX_LISTED: usize = 1 << 14;

/// The output of a landmark search.
struct SearchResult {
    /// Infinite if there is no route.
    cost: f64,
    /// The route and its end, if there is one and it was requested.
    route: Option<(Route, Cell)>,
    visited: usize,
}

impl Landmarks {
    /// The method that their solutions name.
    pub const METHOD: &str = "landmark index";

    /// Whether a lookup may begin by processing this many goals, blocked cells and raised costs.
    pub fn accept_lists(listed: usize) -> bool {
        listed <= MAX_LISTED
    }

    /// Whether landmarks would beat the plain search, on a grid that has no route index.
    pub fn are_suitable(prepared: &PreparedGrid, diagonal: Diagonal) -> bool {
        // With fewer corners for each open cell than this, jump point search is faster. The
        // threshold is lower where the block search can run.
        let many_corners = match (diagonal, prepared.maze().cells().len()) {
            (Diagonal::BothSidesOpen, 100_000..) => 0.08,
            _ => 0.25,
        };
        let is_cluttered = || !prepared.is_narrow() && prepared.texture().corners > many_corners;
        Self::fit(prepared)
            && (!prepared.cost_range().is_uniform()
                || diagonal != Diagonal::Never && is_cluttered())
    }

    /// Whether the grid is small enough to have landmarks.
    pub fn fit(prepared: &PreparedGrid) -> bool {
        prepared.maze().cells().len() <= MAX_CELLS
    }

    /// An upper bound on the memory that [`Self::build`] holds at once.
    pub fn memory_bound(prepared: &PreparedGrid) -> usize {
        Self::bytes_for(prepared) + placement::memory_bound(prepared)
    }

    /// An estimate of the work of [`Self::build`].
    pub fn build_work(prepared: &PreparedGrid, diagonal: Diagonal) -> u64 {
        let each = match diagonal {
            Diagonal::Never => 40,
            _ if prepared.cost_range().is_uniform() => 50,
            _ => 80,
        };
        each * prepared.maze().cells().len() as u64
    }

    /// Returns `None` if `cancelled`, which is polled about once a millisecond, returns true.
    pub fn build(
        prepared: &PreparedGrid,
        diagonal: Diagonal,
        cancelled: &dyn Fn() -> bool,
    ) -> Option<Self> {
        let mut limits = BuildLimits::new(cancelled, Self::memory_bound(prepared));
        let (graph, table) = placement::build(prepared, diagonal, &mut limits)?;
        Some(Self {
            graph,
            unsettled: VecDeque::with_capacity(table.len()),
            is_unsettled: vec![false; table.len()],
            table,
        })
    }

    /// The memory that built landmarks hold, which never grows.
    pub fn bytes_for(prepared: &PreparedGrid) -> usize {
        let cells = prepared.maze().cells().len();
        cells
            * (size_of::<DistanceVector>()
                + LowerBoundGraph::BYTES_PER_CELL
                + size_of::<u32>()
                + size_of::<bool>())
    }

    /// Makes the landmarks valid for another version of the maze. They stay valid for the earlier
    /// ones.
    pub fn cover(&mut self, prepared: &PreparedGrid) -> Coverage {
        let (unsettled, is_unsettled) = (&mut self.unsettled, &mut self.is_unsettled);
        self.graph.cover(prepared, |cell| {
            if !std::mem::replace(&mut is_unsettled[cell], true) {
                unsettled.push_back(cell as u32);
            }
        })
    }

    /// Whether the repair is complete. Until it is, every query is declined.
    pub fn are_repaired(&self) -> bool {
        self.unsettled.is_empty()
    }

    /// Propagates the changes that [`Self::cover`] found, for about `max_work` at most. Returns the
    /// work done.
    pub fn repair(&mut self, max_work: u64) -> u64 {
        const WORK_PER_CELL: u64 = 5;
        let (graph, mut work) = (&self.graph, 0);
        while work < max_work
            && let Some(cell) = self.unsettled.pop_front()
        {
            let cell = cell as usize;
            let here = self.table[cell];
            self.is_unsettled[cell] = false;
            for step in graph.exits(cell) {
                let next = graph.strides.after(cell, step);
                let weights = [cell, next].map(|entered| graph.weight(entered));
                let [back, onward] = if step.is_diagonal() {
                    weights.map(diagonal_weight)
                } else {
                    weights
                };
                let lower = |old: [u16; COUNT], via: [u16; COUNT], weight| {
                    std::array::from_fn(|lane| old[lane].min(via[lane].saturating_add(weight)))
                };
                let old = self.table[next];
                let new = DistanceVector {
                    to: lower(old.to, here.to, back),
                    from: lower(old.from, here.from, onward),
                };
                if new != old {
                    self.table[next] = new;
                    if !std::mem::replace(&mut self.is_unsettled[next], true) {
                        self.unsettled.push_back(next as u32);
                    }
                }
            }
            work += WORK_PER_CELL;
        }
        work
    }

    /// Finds a cheapest route on a grid that the landmarks were built for or have covered. Returns
    /// `None` if the caller has to search instead, which includes reaching `max_work`.
    pub fn solve(
        &self,
        prepared: &PreparedGrid,
        task: &SearchTask,
        max_work: u64,
        scratch: &mut QueryScratch,
    ) -> Option<Solution> {
        let SearchTask {
            start,
            goals,
            algorithm,
            diagonal,
            blocked,
            nearest,
        } = task;
        if *algorithm != Algorithm::Auto
            || *diagonal != self.graph.diagonal
            || !Self::accept_lists(goals.len() + blocked.len())
            || self.is_open_ground_between(prepared.maze(), *start, goals)
        {
            return None;
        }
        let is_free = |&goal: &Cell| task.is_free(prepared.maze(), goal);
        let request = Request {
            start: *start,
            goals: goals.iter().copied().filter(is_free).collect(),
            blocked,
            diagonal: *diagonal,
            needs_route: true,
        };
        let SearchResult {
            cost,
            route,
            visited,
        } = self.search(prepared, &request, max_work, scratch)?;
        let Some((route, end)) = route else {
            return (!nearest).then(|| Solution::no_route(*start, Self::METHOD, visited));
        };
        Some(Solution {
            method: Self::METHOD,
            visited,
            ..Solution::found(*start, route, end, cost)
        })
    }

    /// As [`Self::solve`], but returns only the cost, which is infinite if there is no route.
    pub fn cost(
        &self,
        prepared: &PreparedGrid,
        from: Cell,
        to: Cell,
        max_work: u64,
        scratch: &mut QueryScratch,
    ) -> Option<f64> {
        let request = Request {
            start: from,
            goals: Vec::from_iter(prepared.maze().is_open(to).then_some(to)),
            blocked: &BlockedCells::default(),
            diagonal: self.graph.diagonal,
            needs_route: false,
        };
        Some(self.search(prepared, &request, max_work, scratch)?.cost)
    }

    /// A consistent lower bound on the cost from any cell to the nearest of some open cells. Returns
    /// `None` while a repair is incomplete.
    pub fn lower_bound_to(
        &self,
        goals: impl Iterator<Item = Cell>,
    ) -> Option<impl Fn(Cell) -> f64> {
        let (goals, unit) = (self.table.weakest(goals), self.graph.scale.recip());
        let bound = move |cell| f64::from(self.table.of(cell).bound_to(&goals)) * unit;
        self.are_repaired().then_some(bound)
    }

    /// Whether the nearest goal is far away, and the landmarks show no wall or expensive cell on
    /// the way.
    ///
    /// Many routes then have the same cost. Rounding makes diagonal bounds slightly too low, so a
    /// landmark search would visit all of those routes. The plain search has an exact estimate
    /// there, and follows just one.
    fn is_open_ground_between(&self, maze: &Grid, start: Cell, goals: &[Cell]) -> bool {
        const LONG: f64 = 32.0;
        let length = |goal: &Cell| {
            let (rows, cols) = (goal.row.abs_diff(start.row), goal.col.abs_diff(start.col));
            f64::from(rows.abs_diff(cols)) + f64::from(rows.min(cols)) * Move::SE.length()
        };
        let is_open_ground = |goal: &Cell| {
            let bound = self.table[maze.offset(start)].bound_to(&self.table[maze.offset(*goal)]);
            length(goal) > LONG && f64::from(bound) <= length(goal) * f64::from(self.graph.unit)
        };
        self.graph.diagonal != Diagonal::Never
            && (goals.iter().min_by(|a, b| length(a).total_cmp(&length(b))))
                .is_some_and(is_open_ground)
    }

    fn search(
        &self,
        prepared: &PreparedGrid,
        request: &Request,
        max_work: u64,
        scratch: &mut QueryScratch,
    ) -> Option<SearchResult> {
        self.are_repaired().then_some(())?;
        let potential = Potential::new(self, request);
        scratch.with_budget(max_work, |QueryScratch { landmarks, .. }, budget| {
            #[cfg(target_arch = "x86_64")]
            if !landmarks.is_portable
                && let Some(search) = blocks::BlockSearch::run(
                    prepared,
                    request,
                    &potential,
                    &mut landmarks.blocks,
                    budget,
                )
            {
                return Some(SearchResult {
                    cost: search.cost(),
                    route: if request.needs_route {
                        Some(search.retrace()?)
                    } else {
                        None
                    },
                    visited: search.visited,
                });
            }
            let mut search =
                CellSearch::new(self, prepared, request, &potential, &mut landmarks.cells);
            match request.diagonal {
                Diagonal::Never => search.search::<3>(budget)?,
                _ => search.search::<5>(budget)?,
            }
            let has_route = request.needs_route && search.cost.is_finite();
            Some(SearchResult {
                cost: search.cost,
                route: if has_route {
                    Some(search.retrace()?)
                } else {
                    None
                },
                visited: search.visited,
            })
        })
    }
}
