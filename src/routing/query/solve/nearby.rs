//! Lets a short search ignore the blocked cells that are far away, which it would otherwise have to
//! mark one by one.
//!
//! Blocked cells make no route cheaper. So a cheapest route among some of them is a cheapest one among
//! all of them, provided that it is still legal. If it is not, the search runs again with all of them.

use std::borrow::Cow;
use std::mem;

use super::{Solve, Stage};
use crate::maze::{Algorithm, BlockedCells, Rectangle, SearchTask, Solution, Verdict, check_route};

/// Marking this many blocked cells takes less time than selecting among them.
const FEW_BLOCKED: usize = 32;
/// The window reaches at least this far beyond the endpoints.
const MIN_MARGIN: u32 = 6;
/// The window may hold at most one in this many of the maze's cells, and of the blocked cells.
const MAX_SHARE: usize = 4;

/// Whether a task has been narrowed to the blocked cells in a window around its endpoints.
pub enum Narrowing {
    Untried,
    /// This holds all the blocked cells.
    Applied(BlockedCells),
    /// It was not worthwhile, or it has been undone.
    Over,
}

impl Solve {
    /// Narrows the task, if that has not been tried and leaves out most of the blocked cells.
    #[inline]
    pub(super) fn narrow(&mut self) {
        let (task, maze) = (&mut self.task, self.view.positions());
        // A named algorithm must make its documented visits.
        if task.blocked.len() <= FEW_BLOCKED
            || task.algorithm != Algorithm::Auto
            || !matches!(self.narrowing, Narrowing::Untried)
        {
            return;
        }
        let ends =
            (task.goals.iter().copied()).fold(Rectangle::at(task.start), Rectangle::including);
        let margin = MIN_MARGIN + ends.height().max(ends.width()) as u32 / 2;
        let window = Some(ends.grown(margin, margin, maze))
            .filter(|window| MAX_SHARE * window.area() <= maze.cells().len());
        let nearby = window.and_then(|it| task.blocked.within(it, task.blocked.len() / MAX_SHARE));
        self.narrowing = nearby.map_or(Narrowing::Over, |nearby| {
            Narrowing::Applied(mem::replace(&mut task.blocked, nearby))
        });
    }

    /// Undoes any narrowing. Returns `None` if the route is then illegal, so that the search has to
    /// run again.
    #[inline]
    pub(super) fn widen_for(&mut self, found: &Solution) -> Option<()> {
        let Narrowing::Applied(all) = mem::replace(&mut self.narrowing, Narrowing::Over) else {
            return Some(());
        };
        (self.task.blocked, self.stage) = (all, Stage::Ready);
        let Some(end) = found.end else {
            return Some(());
        };
        // A route that has no link and fewer steps than the margin cannot leave the window.
        if found.steps < MIN_MARGIN as usize && self.view.positions().links().is_empty() {
            return Some(());
        }
        let task = SearchTask {
            goals: vec![end],
            blocked: self.task.blocked.clone(),
            ..self.task
        };
        let check = check_route(self.view.positions(), &task, &found.route);
        (check.verdict == Verdict::ReachesGoal && check.step == found.steps).then_some(())
    }

    /// The task with all of its blocked cells.
    pub(super) fn widest_task(&self) -> Cow<'_, SearchTask> {
        let mut task = Cow::Borrowed(&self.task);
        if let Narrowing::Applied(all) = &self.narrowing {
            task.to_mut().blocked = all.clone();
        }
        task
    }
}
