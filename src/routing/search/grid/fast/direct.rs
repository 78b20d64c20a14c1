//! Finds a goal that can be reached by a direct, unobstructed route. On open ground this often
//! makes a search unnecessary.

use crate::maze::{Cell, Diagonal, Grid, OPEN, SearchTask};
use crate::routing::search::grid::PreparedGrid;
use crate::routing::search::grid::frontier::{DIAGONAL, STRAIGHT};

/// Returns the goal that would be nearest on an empty grid, if the direct route to it is clear.
pub fn nearest_direct_goal(prepared: &PreparedGrid, task: &SearchTask) -> Option<Cell> {
    let SearchTask {
        start,
        goals,
        diagonal,
        blocked,
        algorithm: _,
        nearest: _,
    } = task;
    let is_bare = blocked.is_empty()
        && prepared.maze().inner_walls().is_none()
        && prepared.cost_range().is_uniform();
    let lengths = goals
        .iter()
        .map(|&goal| (length_between(*start, goal, *diagonal), goal));
    let (_, goal) = is_bare.then(|| lengths.min())??;
    has_direct_route(prepared.maze(), task, goal).then_some(goal)
}

/// Whether the direct route to the goal is clear, including both sides of each diagonal step. It
/// makes its diagonal steps first or, with four-way moves, its vertical steps.
fn has_direct_route(maze: &Grid, task: &SearchTask, goal: Cell) -> bool {
    let (start, width) = (task.start, maze.width() as isize);
    let (rows, cols) = (start.row.abs_diff(goal.row), start.col.abs_diff(goal.col));
    let down = if goal.row > start.row { width } else { -width };
    let right = if goal.col > start.col { 1 } else { -1 };
    let diagonals = if task.diagonal == Diagonal::Never {
        0
    } else {
        rows.min(cols)
    };
    let (cells, mut at) = (maze.cells(), maze.offset(start));
    let mut is_clear = |steps: u32, down: isize, right: isize| {
        (0..steps).all(|_| {
            let passed = [down, right, down + right].map(|to| cells[at.wrapping_add_signed(to)]);
            at = at.wrapping_add_signed(down + right);
            passed == [OPEN; 3]
        })
    };
    is_clear(diagonals, down, right)
        && is_clear(rows - diagonals, down, 0)
        && is_clear(cols - diagonals, 0, right)
}

/// The length of a shortest route between two cells of an empty grid, in the units of [`STRAIGHT`].
pub fn length_between(from: Cell, to: Cell, diagonal: Diagonal) -> u64 {
    let (rows, cols) = (from.row.abs_diff(to.row), from.col.abs_diff(to.col));
    match diagonal {
        Diagonal::Never => open_length::<0>(rows, cols),
        _ => open_length::<1>(rows, cols),
    }
}

/// The length of a shortest route across `rows` and `cols` of an empty grid. `SLANT` is 1 if
/// diagonal steps are allowed, and 0 if not.
#[inline]
pub fn open_length<const SLANT: u32>(rows: u32, cols: u32) -> u64 {
    let turn = if SLANT == 0 {
        STRAIGHT
    } else {
        DIAGONAL - STRAIGHT
    };
    u64::from(rows.max(cols)) * STRAIGHT + u64::from(rows.min(cols)) * turn
}
