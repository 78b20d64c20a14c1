//! Runs one resolved query, from its first visit to its finished solution.

mod lookup;
mod nearby;

use std::mem;

use super::geometry::RouteGeometry;
use super::linked::{LinkedProgress, LinkedRoute};
use super::shortcut::Shortcuts;
use super::{Work, WorkspacePool};
use crate::error::Result;
use crate::maze::{
    Algorithm, Cell, Move, Outcome, RouteCheck, SearchTask, Solution, Step, Turning, steps,
};
use crate::routing::search::grid::{Observer, PreparedGrid, Search, traced_algorithm};
use crate::routing::search::links::LinkSearch;
use crate::routing::search::state_space::RouteSearch;
use crate::routing::space::{Backend, CallView, MotionModel};
use nearby::BlockedNarrowing;

/// The work that answers one query. An index may supply the route instead of a search.
pub struct Solve {
    view: CallView,
    task: SearchTask,
    options: RouteOptions,
    stage: Stage,
    /// With `within` and `nearest`, the search that failed to come within range. It is kept while a
    /// second search heads for the goals themselves.
    out_of_range: Option<Box<Solution>>,
    narrowing: BlockedNarrowing,
    /// Whether a search by legs through the links has failed.
    has_given_up_on_legs: bool,
    work_on_grid: usize,
}

/// What a query asks for beyond its [`SearchTask`].
#[derive(Clone)]
pub(super) struct RouteOptions {
    pub motion: MotionModel,
    pub heading: Option<Move>,
    /// With `within`, the query's own goals. The task's goals are the positions that arrive.
    pub distant_goals: Option<Vec<Cell>>,
    /// With `within`, this applies to `distant_goals`, after the task has failed.
    pub nearest: bool,
    pub smooth: bool,
    /// Whether nothing but the task depends on the endpoints, so that [`Solve::restart`] works.
    pub is_reusable: bool,
}

enum Stage {
    Ready,
    OnGrid(Box<Search>),
    ThroughLinks(Box<LinkedRoute>),
    OnStateGraph(Box<RouteSearch>),
    Finishing(Box<RouteGeometry>),
}

impl Solve {
    #[inline]
    pub(super) fn new(mut view: CallView, task: SearchTask, options: RouteOptions) -> Self {
        view.forget_overlays();
        Self {
            view,
            task,
            options,
            stage: Stage::Ready,
            out_of_range: None,
            narrowing: BlockedNarrowing::Untried,
            has_given_up_on_legs: false,
            work_on_grid: 0,
        }
    }

    /// A second copy of a query whose search has not begun.
    #[must_use]
    pub fn unstarted_copy(&self) -> Self {
        Self::new(
            self.view.clone(),
            self.narrowing.widened(&self.task).into_owned(),
            self.options.clone(),
        )
    }

    /// Turns a finished query into one with the same rules and other endpoints, which is much faster
    /// than resolving a new one. `shared` is the view with the batch's overlay, if it has one.
    ///
    /// Returns false if the endpoints need more than that, such as snapping or an error.
    #[inline]
    pub fn restart(&mut self, [start, goal]: [Cell; 2], shared: Option<&CallView>) -> bool {
        let positions = self.view.positions();
        if !(self.options.is_reusable && positions.is_open(start) && positions.is_open(goal))
            || shared.is_some_and(|view| view.obstacle_under(start, start).is_some())
        {
            return false;
        }
        self.task.start = start;
        self.task.goals.clear();
        self.task.goals.push(goal);
        if let Some(view) = shared {
            self.task.blocked = view.blocked_from(Some(start));
        }
        (self.stage, self.narrowing) = (Stage::Ready, BlockedNarrowing::Untried);
        (self.has_given_up_on_legs, self.work_on_grid) = (false, 0);
        true
    }

    /// Whether its present memory bound also holds after any [`Self::restart`] without an overlay.
    pub fn bound_covers_restarts(&self) -> bool {
        matches!(self.stage, Stage::Ready) && self.view.positions().links().is_empty()
    }

    /// What will be searched for.
    pub fn task(&self) -> &SearchTask {
        &self.task
    }

    /// The query's goals after snapping.
    pub fn goals(&self) -> &[Cell] {
        (self.options.distant_goals.as_ref()).unwrap_or(&self.task.goals)
    }

    /// Validates a route under the query's rules. Call it before the search begins.
    pub fn check_route(&self, route: &str) -> RouteCheck {
        let cost = |position| self.view.cost(position);
        (self.turning()).check_route(self.view.positions(), &self.task, cost, route)
    }

    /// The work that its finished grid searches have done, which an index might have saved.
    pub fn work_on_grid(&self) -> usize {
        self.work_on_grid
    }

    /// Replaces `Auto` by the algorithm that a trace runs. This may take a pass over the costs.
    pub fn name_algorithm(&mut self) {
        self.task.algorithm = match (self.backend(), self.task.algorithm) {
            (Backend::Grid(prepared), _) => traced_algorithm(prepared, &self.task),
            (Backend::StateSpace(..), Algorithm::Auto) => Algorithm::AStar,
            (Backend::StateSpace(..), named) => named,
        };
    }

    /// Accepts a cheapest route for the task. Returns it if nothing is left to do.
    #[inline]
    fn accept(&mut self, mut found: Solution) -> Option<Solution> {
        if !(self.narrowing).widen(self.view.positions(), &mut self.task, &found) {
            return None;
        }
        if let Some(first) = self.out_of_range.take() {
            (found.method, found.visited) = (first.method, first.visited);
        }
        if found.outcome == Outcome::NoRoute
            && self.options.nearest
            && let Some(goals) = self.options.distant_goals.take()
        {
            let task = &mut self.task;
            (task.goals, task.nearest, task.algorithm) = (goals, true, Algorithm::Auto);
            (self.stage, self.out_of_range) = (Stage::Ready, Some(Box::new(found)));
            return None;
        }
        if found.end.is_none() || !self.needs_geometry() {
            return Some(found);
        }
        self.stage = Stage::Finishing(Box::new(RouteGeometry::new(found, self.options.smooth)));
        None
    }

    /// As [`Work::advance`]. A named algorithm reports at most `budget` visits to the observer.
    pub fn advance_watched(
        &mut self,
        budget: usize,
        pool: &dyn WorkspacePool,
        observer: &mut impl Observer,
    ) -> Result<Option<Solution>> {
        let found = match &mut self.stage {
            Stage::Finishing(geometry) => {
                let mut shortcuts = Shortcuts::new(&self.view, &self.task, self.options.motion);
                return Ok(geometry.advance(self.view.positions(), &mut shortcuts, budget));
            }
            _ if self.out_of_range.is_some() => self.search(budget, pool, &mut ())?,
            _ => self.search(budget, pool, observer)?,
        };
        Ok(found.and_then(|found| self.accept(found)))
    }

    fn search(
        &mut self,
        mut budget: usize,
        pool: &dyn WorkspacePool,
        observer: &mut impl Observer,
    ) -> Result<Option<Solution>> {
        if matches!(self.stage, Stage::Ready) {
            (self.narrowing).narrow(self.view.positions(), &mut self.task);
            self.stage = self.first_stage(pool)?;
        }
        let (view, diagonal) = (self.view.view(), self.task.diagonal);
        let found = match (&mut self.stage, view.relaxed_grid(diagonal)) {
            (Stage::OnGrid(search), Some(grid)) => search.advance(grid, budget, observer),
            (Stage::ThroughLinks(route), Some(grid)) => {
                let progress = route.advance(grid, &self.task, budget, pool);
                let found = match progress {
                    LinkedProgress::Paused => return Ok(None),
                    LinkedProgress::Finished(found) => Some(found),
                    LinkedProgress::GaveUp => None,
                };
                self.work_on_grid += route.work;
                return Ok(self.leave_legs(found));
            }
            (Stage::OnStateGraph(search), _) => {
                search.advance(view.graph(), None, &mut budget, observer)
            }
            _ => unreachable!("a grid search starts only where there is a grid"),
        };
        if found.is_some()
            && let Stage::OnGrid(search) = mem::replace(&mut self.stage, Stage::Ready)
        {
            self.work_on_grid += search.work();
            pool.give_back(search.into_workspace());
        }
        Ok(found)
    }

    fn first_stage(&self, pool: &dyn WorkspacePool) -> Result<Stage> {
        let task = &self.task;
        // Legs ignore one-way cells. That is worth a lookup, but a search for them is often wasted.
        if let Some(grid) = self
            .grid_for_legs(task)
            .filter(|it| task.has_free_goal(it.maze()) && self.view.positions().no_exit().is_none())
        {
            return Ok(Stage::ThroughLinks(
                LinkedRoute::new(grid, task, None).into(),
            ));
        }
        Ok(match self.backend() {
            Backend::Grid(prepared) => {
                Stage::OnGrid(Search::new(prepared, task.clone(), pool.take())?.into())
            }
            Backend::StateSpace(graph, rule) => {
                let raised = self.view.raised_costs();
                let search = RouteSearch::new(graph, task.clone(), self.turning(), raised, rule)?;
                Stage::OnStateGraph(search.into())
            }
        })
    }

    /// The grid on which to solve the legs between the maze's links, if that suits the task.
    fn grid_for_legs(&self, task: &SearchTask) -> Option<&PreparedGrid> {
        let grid = self.view.view().relaxed_grid(task.diagonal)?;
        let is_suitable = !self.has_given_up_on_legs
            && self.options.motion.turn_cost == 0.0
            && !grid.is_tiny()
            && LinkSearch::suits(grid.maze(), task);
        is_suitable.then_some(grid)
    }

    /// Ends a search by legs. Returns its result, unless the state-space search has to take over.
    fn leave_legs(&mut self, found: Option<Solution>) -> Option<Solution> {
        let is_costlier = |cell| self.view.cost(cell) > self.view.positions().cost(cell);
        let enters_zone = |found: &Solution| {
            !self.view.raised_costs().is_empty() && found.path().skip(1).any(is_costlier)
        };
        let found = found.filter(|it| self.obeys_one_way_cells(it) && !enters_zone(it));
        (self.stage, self.has_given_up_on_legs) = (Stage::Ready, found.is_none());
        found
    }

    fn obeys_one_way_cells(&self, found: &Solution) -> bool {
        let maze = self.view.positions();
        let is_barred =
            |(cell, step)| matches!(step, Step::Move(step) if maze.bars_exit(cell, step));
        maze.no_exit().is_none()
            || !found
                .path()
                .zip(steps(&found.route).flatten())
                .any(is_barred)
    }

    /// The goals of the second search that runs if the first cannot come within range.
    fn fallback_goals(&self) -> Option<&Vec<Cell>> {
        (self.options.distant_goals.as_ref()).filter(|_| self.options.nearest)
    }

    fn needs_geometry(&self) -> bool {
        self.options.smooth || self.view.positions().frame().is_some()
    }

    fn turning(&self) -> Turning {
        Turning {
            cost: self.options.motion.turn_cost,
            heading: self.options.heading,
        }
    }

    #[inline]
    fn backend(&self) -> Backend<'_> {
        self.view.backend(self.options.motion)
    }

    fn search_bound(&self, task: &SearchTask) -> usize {
        match self.backend() {
            Backend::Grid(prepared) => Search::memory_bound(prepared, task),
            Backend::StateSpace(graph, _) => {
                let by_legs =
                    (self.grid_for_legs(task)).map(|it| LinkedRoute::memory_bound(it, task));
                RouteSearch::memory_bound(graph, task, self.turning(), self.view.raised_costs())
                    .max(by_legs.unwrap_or(0))
            }
        }
    }
}

impl Work for Solve {
    type Output = Solution;

    fn memory_bound(&self) -> usize {
        let positions = self.view.positions();
        let task = &*self.narrowing.widened(&self.task);
        let lists = 2 * size_of_val(&*task.goals)
            + 2 * task.blocked.bytes()
            + 2 * size_of_val(self.view.raised_costs());
        if let Stage::Finishing(geometry) = &self.stage {
            return lists + RouteGeometry::bytes_for(geometry.steps());
        }
        let mut bytes = self.search_bound(task);
        if let Some(goals) = self.fallback_goals() {
            bytes += self.search_bound(&SearchTask {
                goals: goals.clone(),
                nearest: true,
                algorithm: Algorithm::Auto,
                ..task.clone()
            });
        }
        if self.needs_geometry() {
            let max_steps = positions.cells().len() + positions.links().len();
            bytes = bytes.max(RouteGeometry::bytes_for(max_steps));
        }
        lists + bytes
    }

    fn advance(&mut self, budget: usize, pool: &dyn WorkspacePool) -> Result<Option<Solution>> {
        self.advance_watched(budget, pool, &mut ())
    }
}
