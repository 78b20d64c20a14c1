//! One errand, from its first visit to its finished solution.

use std::mem;
use std::sync::Arc;

use super::finish::Finish;
use super::{Errand, Spares, Work};
use crate::error::Result;
use crate::general::Routing;
use crate::maze::{Algorithm, Outcome, Solution, Task};
use crate::search::{Floor, Observer, Search, traced_algorithm};
use crate::view::{Ground, View};

pub struct Solve {
    view: Arc<View>,
    errand: Errand,
    stage: Stage,
    /// With `within` and `nearest`: the failed search, while a second one heads for the goals themselves.
    out_of_range: Option<Box<Solution>>,
    work_on_floor: usize,
}

enum Stage {
    Ready,
    OnFloor(Box<Search>),
    OnNetwork(Box<Routing>),
    Finishing(Box<Finish>),
}

impl Solve {
    /// The errand was placed in this view.
    pub fn new(view: Arc<View>, errand: Errand) -> Self {
        Self {
            view,
            errand,
            stage: Stage::Ready,
            out_of_range: None,
            work_on_floor: 0,
        }
    }

    /// Until the first step, after which the search has its lists.
    pub fn errand(&self) -> &Errand {
        &self.errand
    }

    /// What an index may answer instead, if no rule forbids it.
    pub fn on_floor(&self) -> Option<(&Floor, &Task)> {
        Some((self.ground().floor()?, &self.errand.task))
    }

    /// The budget that its finished searches of a floor have used, which an index might have spared.
    pub fn work_on_floor(&self) -> usize {
        self.work_on_floor
    }

    /// Replaces `Auto` by what a trace runs, which may take a pass over the costs.
    pub fn name_algorithm(&mut self) {
        self.errand.task.algorithm = match (self.ground(), self.errand.task.algorithm) {
            (Ground::Floor(floor), _) => traced_algorithm(floor, &self.errand.task),
            (Ground::Network(..), Algorithm::Auto) => Algorithm::AStar,
            (Ground::Network(..), named) => named,
        };
    }

    /// Takes the task's solution from a search or an index. Returns it if nothing is left to do.
    pub fn take_answer(&mut self, mut found: Solution) -> Option<Solution> {
        if let Some(first) = self.out_of_range.take() {
            (found.method, found.visited) = (first.method, first.visited);
        }
        if found.outcome == Outcome::NoRoute
            && self.errand.nearest
            && let Some(centres) = self.errand.centres.take()
        {
            let task = &mut self.errand.task;
            (task.goals, task.nearest, task.algorithm) = (centres, true, Algorithm::Auto);
            (self.stage, self.out_of_range) = (Stage::Ready, Some(Box::new(found)));
            return None;
        }
        if found.end.is_none() || !self.needs_finishing() {
            return Some(found);
        }
        self.stage = Stage::Finishing(Box::new(Finish::new(found, self.errand.smooth)));
        None
    }

    /// As [`Work::advance`]. A named algorithm tells the observer of at most `budget` visits.
    pub fn advance_watched(
        &mut self,
        budget: usize,
        spares: &dyn Spares,
        observer: &mut impl Observer,
    ) -> Result<Option<Solution>> {
        let found = match &mut self.stage {
            Stage::Finishing(finish) => {
                return Ok(finish.advance(self.view.positions(), &self.errand.task, budget));
            }
            _ if self.out_of_range.is_some() => self.search(budget, spares, &mut ())?,
            _ => self.search(budget, spares, observer)?,
        };
        Ok(found.and_then(|found| self.take_answer(found)))
    }

    fn search(
        &mut self,
        budget: usize,
        spares: &dyn Spares,
        observer: &mut impl Observer,
    ) -> Result<Option<Solution>> {
        if matches!(self.stage, Stage::Ready) {
            let task = self.task_for_search();
            self.stage = match self.ground() {
                Ground::Floor(floor) => {
                    Stage::OnFloor(Search::new(floor, task, spares.take())?.into())
                }
                Ground::Network(network, rule) => {
                    Stage::OnNetwork(Routing::new(network, task, self.errand.turning, rule)?.into())
                }
            };
        }
        let found = match (&mut self.stage, self.view.ground(self.errand.gait())) {
            (Stage::OnFloor(search), Ground::Floor(floor)) => {
                search.advance(floor, budget, observer)
            }
            (Stage::OnNetwork(search), Ground::Network(network, _)) => {
                search.advance(network, budget, observer)
            }
            _ => unreachable!("a view's ground never changes"),
        };
        if found.is_some()
            && let Stage::OnFloor(search) = mem::replace(&mut self.stage, Stage::Ready)
        {
            self.work_on_floor += search.work();
            spares.give_back(search.into_workspace());
        }
        Ok(found)
    }

    /// Hands the goals over, and the blocked cells too unless a later stage reads them.
    fn task_for_search(&mut self) -> Task {
        let Errand {
            task,
            smooth,
            nearest,
            centres,
            ..
        } = &mut self.errand;
        let is_read_later = *smooth || (*nearest && centres.is_some());
        Task {
            goals: mem::take(&mut task.goals),
            blocked: if is_read_later {
                task.blocked.clone()
            } else {
                mem::take(&mut task.blocked)
            },
            ..*task
        }
    }

    fn needs_finishing(&self) -> bool {
        self.errand.smooth || self.view.positions().frame().is_some()
    }

    fn ground(&self) -> Ground<'_> {
        self.view.ground(self.errand.gait())
    }

    fn search_bound(&self, task: &Task) -> usize {
        match self.ground() {
            Ground::Floor(floor) => Search::memory_bound(floor, task),
            Ground::Network(network, _) => {
                Routing::memory_bound(network, task, self.errand.turning)
            }
        }
    }
}

impl Work for Solve {
    type Output = Solution;

    fn memory_bound(&self) -> usize {
        let (
            Errand {
                task,
                centres,
                nearest,
                ..
            },
            positions,
        ) = (&self.errand, self.view.positions());
        let lists = size_of_val(&*task.goals) + 2 * size_of_val(&*task.blocked);
        if let Stage::Finishing(finish) = &self.stage {
            return lists + Finish::bytes_for(finish.steps());
        }
        let mut bytes = self.search_bound(task);
        if let Some(centres) = centres.clone().filter(|_| *nearest) {
            let second = Task {
                goals: centres,
                nearest: true,
                algorithm: Algorithm::Auto,
                ..task.clone()
            };
            bytes += self.search_bound(&second);
        }
        if self.needs_finishing() {
            bytes = bytes.max(Finish::bytes_for(
                positions.cells().len() + positions.links().len(),
            ));
        }
        lists + bytes
    }

    fn advance(&mut self, budget: usize, spares: &dyn Spares) -> Result<Option<Solution>> {
        self.advance_watched(budget, spares, &mut ())
    }
}
