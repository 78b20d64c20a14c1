//! Lets a short search ignore the blocked cells that are far away, which it would otherwise have to
//! mark one by one.
//!
//! Blocked cells make no route cheaper. So a cheapest route among some of them is a cheapest one among
//! all of them, provided that it is still legal. If it is not, the search runs again with all of them.

use std::borrow::Cow;
use std::mem;

use crate::maze::{
    Algorithm, BlockedCells, Grid, Rectangle, SearchTask, Solution, Verdict, check_route,
};

/// Marking this many blocked cells takes less time than selecting among them.
const FEW_BLOCKED: usize = 32;
/// The window reaches at least this far beyond the endpoints.
const MIN_MARGIN: u32 = 6;
/// The window may hold at most one in this many of the maze's cells, and of the blocked cells.
const MAX_SHARE: usize = 4;

/// Whether a task has been narrowed to the blocked cells in a window around its endpoints.
pub enum BlockedNarrowing {
    Untried,
    /// This holds all the blocked cells.
    Applied(BlockedCells),
    /// It was not worthwhile, or it has been undone.
    Over,
}

impl BlockedNarrowing {
    /// Narrows the task, if that has not been tried and leaves out most of the blocked cells.
    #[inline]
    pub fn narrow(&mut self, maze: &Grid, task: &mut SearchTask) {
        // A named algorithm must make its documented visits.
        if task.blocked.len() <= FEW_BLOCKED
            || task.algorithm != Algorithm::Auto
            || !matches!(self, Self::Untried)
        {
            return;
        }
        let ends =
            (task.goals.iter().copied()).fold(Rectangle::at(task.start), Rectangle::including);
        let margin = MIN_MARGIN + ends.height().max(ends.width()) as u32 / 2;
        let window = Some(ends.grown(margin, margin, maze))
            .filter(|window| MAX_SHARE * window.area() <= maze.cells().len());
        let nearby = window.and_then(|it| task.blocked.within(it, task.blocked.len() / MAX_SHARE));
        *self = nearby.map_or(Self::Over, |nearby| {
            Self::Applied(mem::replace(&mut task.blocked, nearby))
        });
    }

    /// Undoes any narrowing, and returns whether the solution to the narrowed task still holds.
    #[inline]
    pub fn widen(&mut self, maze: &Grid, task: &mut SearchTask, found: &Solution) -> bool {
        let Self::Applied(all) = mem::replace(self, Self::Over) else {
            return true;
        };
        task.blocked = all;
        let Some(end) = found.end else {
            return true;
        };
        // A route that has no link and fewer steps than the margin cannot leave the window.
        if found.steps < MIN_MARGIN as usize && maze.links().is_empty() {
            return true;
        }
        let to_the_end = SearchTask {
            goals: vec![end],
            blocked: task.blocked.clone(),
            ..*task
        };
        let check = check_route(maze, &to_the_end, &found.route);
        check.verdict == Verdict::ReachesGoal && check.step == found.steps
    }

    /// The task with all of its blocked cells.
    pub fn widened<'a>(&self, task: &'a SearchTask) -> Cow<'a, SearchTask> {
        let mut task = Cow::Borrowed(task);
        if let Self::Applied(all) = self {
            task.to_mut().blocked = all.clone();
        }
        task
    }
}
