//! Solves the legs of a route through links, from an index or with the grid searches.

use super::WorkspacePool;
use crate::maze::{SearchTask, Solution};
use crate::routing::index::{LinkTable, LookupLimit, Miss};
use crate::routing::search::grid::{PreparedGrid, Search};
use crate::routing::search::links::{LegBounds, LinkSearch, LinkStep};

/// The work that the legs' searches may do, however short the route seems to be.
const MIN_WORK: f64 = 2000.0;

/// A resumable search for a route through links. Every call must be given the same grid and task.
pub struct LinkedRoute {
    links: LinkSearch,
    /// The search for the current leg.
    leg: Option<Search>,
    /// The work that the legs' searches have done.
    pub work: usize,
}

/// The result of one slice of work.
pub enum LinkedProgress {
    Paused,
    Finished(Solution),
    /// The caller has to use the state-space search.
    GaveUp,
}

impl LinkedRoute {
    /// `table` is the link index of this grid, or of one on which nothing costs more.
    pub fn new(grid: &PreparedGrid, task: &SearchTask, table: Option<&LinkTable>) -> Self {
        let bounds = match table {
            Some(table) => table.bounds(task),
            None => LegBounds::on_open_ground(grid.maze().links(), task, grid.cost_range().min),
        };
        Self {
            links: LinkSearch::new(grid.maze(), task, bounds),
            leg: None,
            work: 0,
        }
    }

    pub fn memory_bound(grid: &PreparedGrid, task: &SearchTask) -> usize {
        size_of::<Self>() + LinkSearch::memory_bound(grid.maze()) + Search::memory_bound(grid, task)
    }

    /// Solves as many legs as it can with `look_up`. After a miss, it can be called again, or
    /// [`Self::advance`] can search for the rest.
    pub fn look_up(
        &mut self,
        grid: &PreparedGrid,
        task: &SearchTask,
        limit: LookupLimit,
        look_up: impl Fn(&SearchTask) -> Result<Solution, Miss>,
    ) -> Result<Solution, Miss> {
        let mut lookups_left = limit.max_lookups();
        loop {
            match self.links.step(grid.maze(), task) {
                LinkStep::Finished(found) => return Ok(found),
                LinkStep::GaveUp => return Err(Miss::Declined),
                LinkStep::Solve(_) if lookups_left == 0 => return Err(limit.exceeded()),
                LinkStep::Solve(leg) => self.links.accept(grid.maze(), task, look_up(&leg)?),
            }
            lookups_left -= 1;
        }
    }

    /// Does about `budget` cells' worth of work.
    pub fn advance(
        &mut self,
        grid: &PreparedGrid,
        task: &SearchTask,
        budget: usize,
        pool: &dyn WorkspacePool,
    ) -> LinkedProgress {
        let slice_end = self.work.saturating_add(budget);
        while self.work < slice_end {
            let mut search = match self.leg.take() {
                Some(search) => search,
                None => match self.links.step(grid.maze(), task) {
                    LinkStep::Finished(found) => return LinkedProgress::Finished(found),
                    LinkStep::GaveUp => return LinkedProgress::GaveUp,
                    LinkStep::Solve(leg) => match Search::new(grid, leg, pool.take()) {
                        Ok(search) => search,
                        Err(_) => return LinkedProgress::GaveUp,
                    },
                },
            };
            let (max_work, before) = (self.max_work(grid), search.work());
            let budget = slice_end.min(max_work).saturating_sub(self.work);
            let found = search.advance(grid, budget, &mut ());
            self.work += 1 + search.work() - before;
            if found.is_none() && self.work < max_work {
                self.leg = Some(search);
                continue;
            }
            pool.give_back(search.into_workspace());
            match found {
                Some(found) => self.links.accept(grid.maze(), task, found),
                None => return LinkedProgress::GaveUp,
            }
        }
        LinkedProgress::Paused
    }

    /// A leg that looks short may turn out to need a search of the whole maze, although a link makes
    /// it needless. So the legs get about as much work as A* would do on a route of this length.
    fn max_work(&self, grid: &PreparedGrid) -> usize {
        let steps = self.links.lower_bound() / grid.cost_range().min;
        (MIN_WORK + steps * steps).min(4.0 * grid.maze().cells().len() as f64 + MIN_WORK) as usize
    }
}
