//! One query, from its first visit to its solution.

use super::choice::{candidates, fastest, method_for};
use super::fast::pocket;
use super::marks::Marks;
use super::memory::workspace_bound;
use super::method::{Method, Running};
use super::named::Jps;
use super::nearest::Nearest;
use super::route::RouteWriter;
use super::{Floor, Meter, Observer, Progress, Workspace};
use crate::error::Result;
use crate::maze::{Outcome, Solution, Task};

/// A search for one task's route. Give each call the floor that it was made for.
pub struct Search {
    task: Task,
    /// The method that the solution names, and the one that is running.
    chosen: Method,
    method: Method,
    stage: Stage,
    /// No goal can be reached, and the nearest cells now stand in for the task's goals.
    settling: bool,
    visited: usize,
    workspace: Workspace,
}

enum Stage {
    Ready,
    Searching(Running),
    FindingNearest(Box<Nearest>),
    Writing(RouteWriter),
}

impl Search {
    /// An upper bound on the memory of a search that is given a fresh workspace. It derives nothing.
    pub fn memory_bound(floor: &Floor, task: &Task) -> usize {
        let named = Method::named(task.algorithm);
        let bound = |methods: &[Method]| workspace_bound(floor, task.diagonal, methods);
        let workspace = match named {
            // The first search, a flood and a second search all leave their buffers behind.
            _ if task.nearest => {
                let all = candidates(floor, task).chain(named).chain([Method::Bfs]);
                bound(&all.collect::<Vec<_>>())
            }
            Some(method) => bound(&[method]),
            None => candidates(floor, task)
                .map(|method| bound(&[method]))
                .fold(0, usize::max),
        };
        workspace
            + RouteWriter::bytes_for(floor.cells(), task.diagonal)
            + Jps::bytes_for(floor, task)
            + usize::from(!task.blocked.is_empty()) * Marks::bytes_for(floor.cells())
            + usize::from(task.nearest) * Nearest::bytes_for(floor, task)
    }

    /// Fails if the task names an algorithm that cannot honour it.
    pub fn new(floor: &Floor, task: Task, workspace: Workspace) -> Result<Self> {
        let method = method_for(floor, &task)?;

        Ok(Self {
            stage: Stage::Ready,
            task,
            chosen: method,
            method,
            settling: false,
            visited: 0,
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
        loop {
            let (task, scratch) = (&mut self.task, &mut *self.workspace.0);
            let lattice = self.method.lattice(floor);
            let searched = lattice.map_or(floor, |lattice| &lattice.junctions);
            self.stage = match &mut self.stage {
                Stage::Ready => {
                    if self.method == Method::Bfs
                        && !O::WATCHING
                        && budget >= pocket::BUDGET
                        && let Some(solution) = pocket::solve(floor, task)
                    {
                        return Some(solution);
                    }
                    scratch.bar_blocked(floor.maze(), &task.blocked);
                    Stage::Searching(self.method.start(floor, task, scratch))
                }
                Stage::Searching(running) => {
                    let progress = if self.settling {
                        running.advance(searched, task, scratch, &mut meter, &mut ())
                    } else {
                        let progress =
                            running.advance(searched, task, scratch, &mut meter, observer);
                        self.visited += std::mem::take(&mut meter.visits);
                        progress
                    };
                    match progress {
                        None => {
                            self.method = self.method.fallback();
                            Stage::Searching(self.method.start(floor, task, scratch))
                        }
                        Some(Progress::Paused) => return None,
                        Some(Progress::Reached(trail)) => {
                            Stage::Writing(RouteWriter::new(searched, task.diagonal, trail))
                        }
                        Some(Progress::Exhausted) if task.nearest => {
                            Stage::FindingNearest(Box::new(Nearest::new(floor, task, scratch)))
                        }
                        Some(Progress::Exhausted) => {
                            return Some(Solution::no_route(
                                task.start,
                                self.chosen.name(),
                                self.visited,
                            ));
                        }
                    }
                }
                Stage::FindingNearest(nearest) => {
                    task.goals = nearest.advance(floor, &task.goals, scratch, &mut meter)?;
                    (task.nearest, self.settling) = (false, true);
                    self.method = fastest(floor, task);
                    Stage::Searching(self.method.start(floor, task, scratch))
                }
                Stage::Writing(writer) => {
                    if !writer.advance(searched, task, scratch, &mut meter) {
                        return None;
                    }
                    let mut found = writer.finish(searched);
                    if let Some(lattice) = lattice {
                        found = lattice.refine(task, &found, floor.cost_range().least);
                    }
                    return Some(Solution {
                        outcome: if self.settling {
                            Outcome::Nearest
                        } else {
                            Outcome::Found
                        },
                        optimal: self.settling || self.chosen.is_optimal(floor, task.diagonal),
                        method: self.chosen.name(),
                        visited: self.visited,
                        ..found
                    });
                }
            };
        }
    }

    pub fn into_workspace(self) -> Workspace {
        self.workspace.wiped()
    }
}
