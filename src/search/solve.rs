//! One query, from its first visit to its solution.

use super::buffer::Needs;
use super::choice::{candidates, fastest, method_for, named};
use super::fast::{nearest_in_sight, pocket};
use super::method::{Method, Running, Slice};
use super::named::Bfs;
use super::nearest::{Nearest, StandIns};
use super::observer::{Events, Watcher};
use super::route::{RouteWriter, Trail};
use super::workspace::Scratch;
use super::{Floor, Meter, Observer, Progress, Workspace};
use crate::error::Result;
use crate::maze::{Algorithm, Cell, Outcome, Solution, Task};

/// A search for one task's route. Give each call the floor that it was made for.
pub struct Search {
    task: Task,
    /// The method that the solution names, and the one that is running.
    chosen: &'static Method,
    method: &'static Method,
    stage: Stage,
    aim: Aim,
    visited: usize,
    work: usize,
    workspace: Workspace,
}

enum Stage {
    Ready,
    Searching(Box<dyn Running>),
    FindingNearest(Box<Nearest>),
    Writing(RouteWriter),
}

/// What the task's goals are by now.
enum Aim {
    Goals,
    /// The nearest cells that might be reached, in place of these goals, which plainly cannot.
    StandIns(Vec<Cell>),
    /// The nearest cells that can be reached, after a search has failed.
    Nearest,
}

impl Search {
    /// An upper bound on the memory of a search that is given a fresh workspace. It derives nothing.
    pub fn memory_bound(floor: &Floor, task: &Task) -> usize {
        let named = named(task.algorithm);
        let picked = candidates(floor, task.diagonal).filter(|_| named.is_none() || task.nearest);
        let needs = (picked.chain(named).flat_map(Method::with_fallbacks))
            .map(|method| (method.needs)(floor, task));
        let searching = if task.nearest {
            // The first search, a flood and a second search all leave their buffers behind.
            needs.fold(Bfs::needs(floor), Needs::and).bytes()
                + Nearest::bytes_for(floor, task)
                + StandIns::bytes_for(floor)
        } else {
            needs.map(Needs::bytes).fold(0, usize::max)
        };
        searching
            + RouteWriter::bytes_for(floor.cells(), task.diagonal)
            + Scratch::bytes_to_bar(floor.cells(), &task.blocked)
    }

    /// Fails if the task names an algorithm that cannot honour it.
    pub fn new(floor: &Floor, mut task: Task, workspace: Workspace) -> Result<Self> {
        let mut aim = Aim::Goals;
        // A named algorithm has to make its visits, even where they are sure to fail.
        if task.nearest
            && task.algorithm == Algorithm::Auto
            && let Some(stand_ins) = StandIns::find(floor.maze(), &task)
        {
            aim = Aim::StandIns(std::mem::replace(&mut task.goals, stand_ins));
            // The quickest methods take one goal.
            if let Some(goal) = nearest_in_sight(floor, &task) {
                task.goals = vec![goal];
            }
        }
        let method = method_for(floor, &task)?;
        Ok(Self {
            stage: Stage::Ready,
            task,
            chosen: method,
            method,
            aim,
            visited: 0,
            work: 0,
            workspace,
        })
    }

    /// Does about `budget` cells' worth of work, and returns the solution if that completes it.
    ///
    /// A named algorithm makes at most `budget` visits, and maybe none. How the work is sliced
    /// changes neither the visits nor the solution. A search that has answered is spent.
    pub fn advance<O: Observer>(
        &mut self,
        floor: &Floor,
        budget: usize,
        observer: &mut O,
    ) -> Option<Solution> {
        let mut meter = Meter::new(budget);
        let solution = self.run(floor, &mut meter, O::WATCHING.then_some(observer));
        self.work += budget - meter.budget;
        solution
    }

    /// The budget that it has used so far.
    pub fn work(&self) -> usize {
        self.work
    }

    fn run(
        &mut self,
        floor: &Floor,
        meter: &mut Meter,
        mut observer: Option<&mut dyn Events>,
    ) -> Option<Solution> {
        loop {
            let (task, scratch) = (&mut self.task, &mut *self.workspace.0);
            self.stage = match &mut self.stage {
                Stage::Ready => {
                    if observer.is_none()
                        && meter.budget >= pocket::BUDGET
                        && let Some(found) = pocket::solve(floor, task)
                    {
                        self.visited = found.visited;
                        return Some(self.describe(floor, found));
                    }
                    self.start(floor)
                }
                Stage::Searching(running) => {
                    let counts = !matches!(self.aim, Aim::Nearest);
                    let progress = running.resume(Slice {
                        floor,
                        task,
                        scratch,
                        meter,
                        watcher: (observer.as_mut().filter(|_| counts)).map(|it| Watcher(*it)),
                    });
                    self.visited += usize::from(counts) * std::mem::take(&mut meter.visits);
                    match progress {
                        None => {
                            *scratch = Scratch::default();
                            self.method = (self.method.fallback)
                                .expect("a method that can give up has a fallback");
                            self.start(floor)
                        }
                        Some(Progress::Paused) => return None,
                        Some(Progress::Reached(Trail::Written(route, end))) => {
                            let cost = floor.cost_range().least * route.length();
                            let found = Solution::found(task.start, route, end, cost);
                            return Some(self.describe(floor, found));
                        }
                        Some(Progress::Reached(Trail::Marked(trail))) => {
                            Stage::Writing(RouteWriter::new(floor, task.diagonal, trail))
                        }
                        Some(Progress::Exhausted) if task.nearest => {
                            if let Aim::StandIns(goals) = &mut self.aim {
                                task.goals = std::mem::take(goals);
                            }
                            Stage::FindingNearest(Box::new(Nearest::new(floor, task, scratch)))
                        }
                        Some(Progress::Exhausted) => {
                            let name = self.chosen.name;
                            return Some(Solution::no_route(task.start, name, self.visited));
                        }
                    }
                }
                Stage::FindingNearest(nearest) => {
                    task.goals = nearest.advance(floor, &task.goals, scratch, meter)?;
                    (task.nearest, self.aim) = (false, Aim::Nearest);
                    self.method = fastest(floor, task);
                    self.start(floor)
                }
                Stage::Writing(writer) => {
                    let found = writer.advance(floor, task, scratch, meter)?;
                    return Some(self.describe(floor, found));
                }
            };
        }
    }

    fn start(&mut self, floor: &Floor) -> Stage {
        // Whatever the last stage holds goes first, as the memory bound assumes.
        self.stage = Stage::Ready;
        let scratch = &mut *self.workspace.0;
        scratch.bar_blocked(floor.maze(), &self.task.blocked);
        Stage::Searching((self.method.start)(floor, &self.task, scratch))
    }

    /// Says how a route was found.
    fn describe(&self, floor: &Floor, found: Solution) -> Solution {
        let (outcome, optimal) = match self.aim {
            Aim::Goals => (
                Outcome::Found,
                (self.chosen.is_optimal)(floor, self.task.diagonal),
            ),
            Aim::StandIns(_) | Aim::Nearest => (Outcome::Nearest, true),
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
        self.workspace.wiped()
    }
}
