//! Proves from the goals' surroundings alone that no goal can be reached, and finds nearby cells to
//! search for instead. This avoids a failed search of the whole maze.
//!
//! A square window around each goal is flooded from its edges, wherever the maze continues outside
//! it, from the start, and from the far ends of links. One-way cells are ignored.
//!
//! Invariant: the flood covers every reachable cell of the window. If any of the nearest cells that
//! it covers is really reachable, then no reachable cell is nearer.

use super::for_flooding;
use crate::maze::{Cell, Diagonal, Grid, Link, Move, Rectangle, SearchTask};

/// The window radii. Each is tried only if the previous one found no cell.
const RADII: [u32; 5] = [1, 3, 6, 24, 96];
/// The attempt fails as soon as a flood reaches a goal. The window around a free goal must
/// therefore be large enough to contain a small room.
const MIN_RADIUS_FOR_FREE_GOAL: u32 = 6;
/// The limit on the total number of cells in all the goals' windows.
const MAX_CELLS: usize = 40_000;

/// The nearest cells found so far that may be reachable.
pub struct SubstituteGoals {
    /// Their squared distance from a goal.
    min_distance: u64,
    cells: Vec<Cell>,
}

impl SubstituteGoals {
    /// The memory that it needs, in addition to the cells that it returns.
    pub fn bytes_for(maze: &Grid) -> usize {
        maze.cells().len().min(MAX_CELLS) * (size_of::<bool>() + size_of::<Cell>())
    }

    /// Returns sorted cells to search for in place of the goals, if it can prove that no goal is
    /// reachable. `links` are the maze's, sorted by target.
    pub fn find(maze: &Grid, links: &[Link], task: &SearchTask) -> Option<Vec<Cell>> {
        let fits = |radius: &u32| task.goals.len() * (2 * *radius as usize + 1).pow(2) <= MAX_CELLS;
        let any_is_free = task.has_free_goal(maze);
        let is_too_small = |&radius: &u32| any_is_free && radius < MIN_RADIUS_FOR_FREE_GOAL;
        for radius in RADII.into_iter().skip_while(is_too_small).take_while(fits) {
            let mut nearest = Self {
                min_distance: u64::from(radius).pow(2),
                cells: Vec::new(),
            };
            for &goal in &task.goals {
                flood_window(maze, links, task, goal, radius, |cell| {
                    nearest.offer(cell, goal)
                })?;
            }
            if !nearest.cells.is_empty() {
                return Some(nearest.cells);
            }
        }
        None
    }

    /// Keeps a cell if it is among the nearest so far. Returns `None` if it is the goal itself.
    fn offer(&mut self, cell: Cell, goal: Cell) -> Option<()> {
        let distance = cell.squared_distance(goal);
        if distance < self.min_distance {
            self.min_distance = distance;
            self.cells.clear();
        }
        if distance == self.min_distance
            && let Err(index) = self.cells.binary_search(&cell)
        {
            self.cells.insert(index, cell);
        }
        (distance > 0).then_some(())
    }
}

/// Calls `offer` with each cell of a square window that may be reachable. It stops early if `offer`
/// returns `None`.
fn flood_window(
    maze: &Grid,
    links: &[Link],
    task: &SearchTask,
    centre: Cell,
    radius: u32,
    mut offer: impl FnMut(Cell) -> Option<()>,
) -> Option<()> {
    let SearchTask {
        start,
        diagonal,
        blocked,
        goals: _,
        algorithm: _,
        nearest: _,
    } = task;
    let span =
        |centre: u32, side: u32| centre.saturating_sub(radius)..side.min(centre + radius + 1);
    let (rows, cols) = (
        span(centre.row, maze.height()),
        span(centre.col, maze.width()),
    );
    let is_inside = |cell: Cell| rows.contains(&cell.row) && cols.contains(&cell.col);
    let index = |cell: Cell| {
        (cell.row - rows.start) as usize * cols.len() + (cell.col - cols.start) as usize
    };
    let mut seen = vec![false; rows.len() * cols.len()];
    let mut waiting = Vec::with_capacity(seen.len());
    let mut enter = |cell: Cell, waiting: &mut Vec<Cell>| {
        if is_inside(cell)
            && !std::mem::replace(&mut seen[index(cell)], true)
            && maze.is_open(cell)
            && !blocked.contains(cell)
        {
            waiting.push(cell);
        }
    };

    // Where the window is cut off by the edge of the maze, these lines fall outside it and are
    // ignored.
    let rim = |centre: u32| [centre.wrapping_sub(radius), centre + radius];
    for row in rim(centre.row) {
        (cols.clone()).for_each(|col| enter(Cell::new(row, col), &mut waiting));
    }
    for col in rim(centre.col) {
        (rows.clone()).for_each(|row| enter(Cell::new(row, col), &mut waiting));
    }
    enter(*start, &mut waiting);
    let window = Rectangle::at(centre).grown(radius, radius, maze);
    for link in window.select(links, |link| link.target) {
        enter(link.target, &mut waiting);
    }
    let is_stopped = |cell: Cell, step: Move| {
        if step.is_diagonal() {
            maze.ways_round(cell, step) == [None; 2]
        } else {
            maze.has_wall_between(cell, step)
        }
    };
    let moves = match for_flooding(*diagonal) {
        Diagonal::Never => &Move::ALL[..4],
        _ => &Move::ALL[..],
    };
    while let Some(cell) = waiting.pop() {
        offer(cell)?;
        for &step in moves {
            if is_inside(step.from(cell)) && !is_stopped(cell, step) {
                enter(step.from(cell), &mut waiting);
            }
        }
    }
    Some(())
}
