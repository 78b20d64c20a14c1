//! Answers a query from a grid's indexes, which know nothing of links, one-way cells, turns or zones.
//!
//! A route through links is put together from legs without them. The other three rules only remove
//! steps or raise costs, so an index's route may still be a cheapest one, and otherwise its landmarks
//! guide a search that honours them. They also guide diagonal steps among walls between cells.

use std::mem;

use super::{Solve, Stage};
use crate::maze::{Algorithm, Cell, Outcome, SearchTask, Solution};
use crate::routing::index::{IndexKind, IndexSet, Landmarks, LookupLimit, Miss, QueryScratch};
use crate::routing::query::linked::LinkedRoute;
use crate::routing::search::grid::{PreparedGrid, SubstituteGoals};
use crate::routing::search::state_space::RouteSearch;
use crate::routing::space::Backend;

/// Settling one state takes about this many units of an index's work.
const WORK_PER_STATE: u64 = 10;

impl Solve {
    /// The grid whose indexes may help with this query, and the task.
    #[inline]
    pub fn indexable(&self) -> Option<(&PreparedGrid, &SearchTask)> {
        let (task, grid) = (
            &self.task,
            self.view.cached().indexed_grid(self.task.diagonal)?,
        );
        let is_supported = task.algorithm == Algorithm::Auto
            && (grid.maze().links().is_empty() || self.grid_for_legs(task).is_some());
        is_supported.then_some((grid, task))
    }

    /// Returns the solution if the indexes of [`Self::indexable`] give it. After a miss, the query
    /// keeps whatever part of the work they did.
    #[inline]
    pub fn look_up<G>(
        &mut self,
        indexes: &IndexSet<G>,
        limit: LookupLimit,
    ) -> Result<Solution, Miss> {
        if self.indexable().is_none()
            || !matches!(self.stage, Stage::Ready | Stage::ThroughLinks(_))
        {
            return Err(Miss::Declined);
        }
        // A route index does not mark blocked cells. It only checks its route against them.
        if matches!(self.stage, Stage::Ready) && !indexes.has(IndexKind::Routes) {
            (self.narrowing).narrow(self.view.positions(), &mut self.task);
        }
        let found = match self.substitute_goals() {
            Some(substitutes) => self.look_up_nearest(substitutes, indexes, limit)?,
            None => self.look_up_route(indexes, limit)?,
        };
        self.accept(found).ok_or(Miss::Declined)
    }

    #[inline]
    fn look_up_route<G>(
        &mut self,
        indexes: &IndexSet<G>,
        limit: LookupLimit,
    ) -> Result<Solution, Miss> {
        if self.view.positions().links().is_empty() {
            self.look_up_without_links(indexes, limit)
        } else {
            self.look_up_legs(indexes, limit)
        }
    }

    /// For `nearest`, if every goal is a wall or is blocked: the nearest cells that may be reachable.
    #[inline]
    fn substitute_goals(&self) -> Option<Vec<Cell>> {
        let (task, graph) = (&self.task, self.view.view().graph());
        (task.nearest && !task.has_free_goal(graph.maze()))
            .then(|| SubstituteGoals::find(graph.maze(), graph.links_by_target(), task))?
    }

    /// Looks for a route to the substitutes. If there is none, a search has to find the nearest cell.
    fn look_up_nearest<G>(
        &mut self,
        substitutes: Vec<Cell>,
        indexes: &IndexSet<G>,
        limit: LookupLimit,
    ) -> Result<Solution, Miss> {
        let goals = mem::replace(&mut self.task.goals, substitutes);
        self.task.nearest = false;
        let found = match self.indexable() {
            Some(_) => self.look_up_route(indexes, limit),
            None => Err(Miss::Declined),
        };
        (self.task.goals, self.task.nearest, self.stage) = (goals, true, Stage::Ready);
        let found = Some(found?)
            .filter(|it| it.end.is_some())
            .ok_or(Miss::Declined)?;
        Ok(Solution {
            outcome: Outcome::Nearest,
            ..found
        })
    }

    #[inline]
    fn look_up_without_links<G>(
        &self,
        indexes: &IndexSet<G>,
        limit: LookupLimit,
    ) -> Result<Solution, Miss> {
        let (grid, task) = self.indexable().ok_or(Miss::Declined)?;
        let backend = self.backend();
        if matches!(backend, Backend::Grid(_)) && !self.view.has_raised_costs() {
            return indexes.solve(grid, task, limit);
        }
        let is_unaffected = |found: &_| self.avoids_zones(found) && self.obeys_one_way_cells(found);
        let has_turn_cost = self.options.motion.turn_cost > 0.0;
        let is_unaffected: Option<&dyn Fn(&_) -> _> = (!has_turn_cost).then_some(&is_unaffected);
        indexes.solve_restricted(
            grid,
            task,
            limit,
            is_unaffected,
            |landmarks, max_work, scratch| match backend {
                Backend::Grid(zoned) => landmarks.solve(zoned, task, max_work, scratch),
                Backend::StateSpace(..) => {
                    // The landmarks' own search is far faster, so it is worth a try.
                    let may_suffice = !indexes.has(IndexKind::Routes)
                        && self.view.cached().relaxed_grid(task.diagonal).is_some();
                    (is_unaffected.filter(|_| may_suffice))
                        .and_then(|test| {
                            landmarks.solve(grid, task, max_work, scratch).filter(test)
                        })
                        .or_else(|| self.search_guided(landmarks, max_work, scratch))
                }
            },
        )
    }

    /// Runs the state-space search with the landmarks as its guide, for at most `max_work`.
    fn search_guided(
        &self,
        landmarks: &Landmarks,
        max_work: u64,
        scratch: &mut QueryScratch,
    ) -> Option<Solution> {
        let (task, Backend::StateSpace(graph, rule)) = (&self.task, self.backend()) else {
            return None;
        };
        let raised = self.view.raised_costs();
        // Setting up the search takes time and memory for each of these, beyond the limit on its work.
        Landmarks::accept_lists(task.goals.len() + task.blocked.len() + raised.len())
            .then_some(())?;
        let mut goals = (task.goals.iter().copied())
            .filter(|&it| graph.maze().is_open(it))
            .peekable();
        goals.peek()?;
        let guide = landmarks.lower_bound_to(goals)?;
        let mut search =
            RouteSearch::new(graph, task.clone(), self.turning(), raised, rule).ok()?;
        let max_states = max_work.div_ceil(WORK_PER_STATE);
        let mut budget = max_states as usize;
        let found = search.advance(graph, Some(&guide), &mut budget, &mut ());
        scratch.add_work(WORK_PER_STATE * (max_states - budget as u64));
        found.map(|found| Solution {
            method: Landmarks::METHOD,
            ..found
        })
    }

    fn look_up_legs<G>(
        &mut self,
        indexes: &IndexSet<G>,
        limit: LookupLimit,
    ) -> Result<Solution, Miss> {
        let stage = mem::replace(&mut self.stage, Stage::Ready);
        let (task, diagonal) = (&self.task, self.task.diagonal);
        let grids = [self.view.cached(), self.view.view()].map(|view| view.relaxed_grid(diagonal));
        let [Some(indexed), Some(zoned)] = grids else {
            return Err(Miss::Declined);
        };
        if ![IndexKind::Routes, IndexKind::Links, IndexKind::Landmarks]
            .into_iter()
            .any(|kind| indexes.has(kind))
        {
            // No leg can be answered yet. This lookup only counts toward building landmarks.
            return indexes.solve(indexed, task, limit).and(Err(Miss::Declined));
        }
        let mut route = match stage {
            Stage::ThroughLinks(route) => route,
            _ => LinkedRoute::new(zoned, task, indexes.link_table()).into(),
        };
        let avoids_zones = |found: &_| self.avoids_zones(found);
        let found = route.look_up(zoned, task, limit, |leg| {
            if std::ptr::eq(indexed, zoned) {
                return indexes.solve(indexed, leg, limit);
            }
            indexes.solve_restricted(
                indexed,
                leg,
                limit,
                Some(&avoids_zones),
                |it, work, scratch| it.solve(zoned, leg, work, scratch),
            )
        });
        self.stage = Stage::ThroughLinks(route);
        self.leave_legs(Some(found?)).ok_or(Miss::Declined)
    }

    /// Whether a route enters no cell that zones make more expensive than it is in the cached view.
    fn avoids_zones(&self, found: &Solution) -> bool {
        !(self.view.has_raised_costs() && found.path().skip(1).any(|it| self.view.is_raised(it)))
    }
}
