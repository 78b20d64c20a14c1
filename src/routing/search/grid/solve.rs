//! Runs one query on a grid from start to finish. It chooses a method, handles fallbacks and the
//! `nearest` option, and writes the route.

use super::choice::{candidates, fastest, method_for, named};
use super::fast::{nearest_direct_goal, tiny_bfs};
use super::memory_bound::BufferSizes;
use super::method::{Method, RunningSearch, Slice};
use super::named::Bfs;
use super::nearest::{Nearest, SubstituteGoals};
use super::observer::{DynObserver, EventSink};
use super::route::{FoundRoute, RouteWriter};
use super::workspace::Scratch;
use super::{Observer, PreparedGrid, Progress, WorkMeter, Workspace};
use crate::error::Result;
use crate::maze::{Algorithm, Cell, Outcome, SearchTask, Solution};

/// A resumable search for one task's route. Every call must be given the same grid.
pub struct Search {
    task: SearchTask,
    /// The method that was chosen first, which the solution names.
    chosen: &'static Method,
    /// The method that is running, which differs after a fallback.
    method: &'static Method,
    stage: Stage,
    goal_kind: GoalKind,
    visited: usize,
    work: usize,
    workspace: Workspace,
}

/// The stage that a [`Search`] has reached.
enum Stage {
    Ready,
    Searching(Box<dyn RunningSearch>),
    FindingNearest(Box<Nearest>),
    Writing(RouteWriter),
}

/// What the task's goals currently stand for.
enum GoalKind {
    /// They are the goals that were asked for.
    Goals,
    /// They are nearby cells that may be reachable. The original goals, which are kept here, are
    /// known to be unreachable.
    SubstituteGoals(Vec<Cell>),
    /// They are the nearest reachable cells, which were found after a search failed.
    Nearest,
}

impl Search {
    /// An upper bound on the memory of a search whose workspace starts empty. It derives no layout.
    pub fn memory_bound(prepared: &PreparedGrid, task: &SearchTask) -> usize {
        let named = named(task.algorithm);
        let picked =
            candidates(prepared, task.diagonal).filter(|_| named.is_none() || task.nearest);
        let buffer_sizes = (picked.chain(named).flat_map(Method::with_fallbacks))
            .map(|method| (method.buffer_sizes)(prepared, task));
        let searching = if task.nearest {
            // The first search, a flood and a second search each leave their buffers in the
            // workspace.
            buffer_sizes
                .fold(Bfs::buffer_sizes(prepared), BufferSizes::and)
                .bytes()
                + Nearest::bytes_for(prepared, task)
                + SubstituteGoals::bytes_for(prepared.maze())
        } else {
            buffer_sizes.map(BufferSizes::bytes).fold(0, usize::max)
        };
        searching
            + RouteWriter::bytes_for(prepared.cells(), task.diagonal)
            + Scratch::bytes_for_blocked(prepared.cells(), task.blocked.len())
    }

    /// Fails if the task names an algorithm that cannot honour it.
    pub fn new(
        prepared: &PreparedGrid,
        mut task: SearchTask,
        workspace: Workspace,
    ) -> Result<Self> {
        let mut goal_kind = GoalKind::Goals;
        // A named algorithm must make its documented visits, even if they are certain to fail.
        if task.nearest
            && task.algorithm == Algorithm::Auto
            && let Some(substitutes) = SubstituteGoals::find(prepared.maze(), &[], &task)
        {
            goal_kind = GoalKind::SubstituteGoals(std::mem::replace(&mut task.goals, substitutes));
            // The fastest methods support only one goal.
            if let Some(goal) = nearest_direct_goal(prepared, &task) {
                task.goals = vec![goal];
            }
        }
        let method = method_for(prepared, &task)?;
        Ok(Self {
            stage: Stage::Ready,
            task,
            chosen: method,
            method,
            goal_kind,
            visited: 0,
            work: 0,
            workspace,
        })
    }

    /// Does about `budget` cells' worth of work, and returns the solution if that finishes the
    /// search.
    ///
    /// A named algorithm makes at most `budget` visits, and may make none. The size of the slices
    /// affects neither the visits nor the solution. Do not call this again after it has returned a
    /// solution.
    pub fn advance<O: Observer>(
        &mut self,
        prepared: &PreparedGrid,
        budget: usize,
        observer: &mut O,
    ) -> Option<Solution> {
        let mut meter = WorkMeter::new(budget);
        let solution = self.run(prepared, &mut meter, O::WATCHING.then_some(observer));
        self.work += budget - meter.budget;
        solution
    }

    /// The total budget that the search has used.
    pub fn work(&self) -> usize {
        self.work
    }

    fn run(
        &mut self,
        prepared: &PreparedGrid,
        meter: &mut WorkMeter,
        mut observer: Option<&mut dyn EventSink>,
    ) -> Option<Solution> {
        loop {
            let (task, scratch) = (&mut self.task, &mut *self.workspace.0);
            self.stage = match &mut self.stage {
                Stage::Ready => {
                    if observer.is_none()
                        && meter.budget >= tiny_bfs::BUDGET
                        && let Some(found) = tiny_bfs::solve(prepared, task)
                    {
                        self.visited = found.visited;
                        return Some(self.describe(prepared, found));
                    }
                    self.start(prepared)
                }
                Stage::Searching(running) => {
                    let counts = !matches!(self.goal_kind, GoalKind::Nearest);
                    let progress = running.resume(Slice {
                        prepared,
                        task,
                        scratch,
                        meter,
                        observer: (observer.as_mut().filter(|_| counts)).map(|it| DynObserver(*it)),
                    });
                    self.visited += usize::from(counts) * std::mem::take(&mut meter.visits);
                    match progress {
                        None => {
                            *scratch = Scratch::default();
                            self.method = (self.method.fallback)
                                .expect("a method that can give up has a fallback");
                            self.start(prepared)
                        }
                        Some(Progress::Paused) => return None,
                        Some(Progress::Reached(FoundRoute::Written(route, end))) => {
                            let cost = prepared.cost_range().min * route.length();
                            let found = Solution::found(task.start, route, end, cost);
                            return Some(self.describe(prepared, found));
                        }
                        Some(Progress::Reached(FoundRoute::Marked(route_marks))) => {
                            Stage::Writing(RouteWriter::new(prepared, task.diagonal, route_marks))
                        }
                        Some(Progress::Exhausted) if task.nearest => {
                            if let GoalKind::SubstituteGoals(goals) = &mut self.goal_kind {
                                task.goals = std::mem::take(goals);
                            }
                            Stage::FindingNearest(Box::new(Nearest::new(prepared, task, scratch)))
                        }
                        Some(Progress::Exhausted) => {
                            let name = self.chosen.name;
                            return Some(Solution::no_route(task.start, name, self.visited));
                        }
                    }
                }
                Stage::FindingNearest(nearest) => {
                    task.goals = nearest.advance(prepared, &task.goals, scratch, meter)?;
                    (task.nearest, self.goal_kind) = (false, GoalKind::Nearest);
                    self.method = fastest(prepared, task);
                    self.start(prepared)
                }
                Stage::Writing(writer) => {
                    let found = writer.advance(prepared, task, scratch, meter)?;
                    return Some(self.describe(prepared, found));
                }
            };
        }
    }

    fn start(&mut self, prepared: &PreparedGrid) -> Stage {
        // The previous stage is dropped first, because the memory bound assumes that.
        self.stage = Stage::Ready;
        let scratch = &mut *self.workspace.0;
        scratch.mark_blocked(prepared.maze(), self.task.blocked.iter());
        Stage::Searching((self.method.start)(prepared, &self.task, scratch))
    }

    /// Completes a solution with its outcome and with how it was found.
    fn describe(&self, prepared: &PreparedGrid, found: Solution) -> Solution {
        let (outcome, optimal) = match self.goal_kind {
            GoalKind::Goals => (
                Outcome::Found,
                (self.chosen.is_optimal)(prepared, self.task.diagonal),
            ),
            GoalKind::SubstituteGoals(_) | GoalKind::Nearest => (Outcome::Nearest, true),
        };
        Solution {
            outcome,
            optimal,
            method: self.chosen.name,
            visited: self.visited,
            ..found
        }
    }

    pub fn into_workspace(self) -> Workspace {
        self.workspace.cleared()
    }
}
