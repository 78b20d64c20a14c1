//! Cells, moves, mazes, queries and routes: the words that every other module speaks.

mod cell;
mod edit;
mod endpoints;
mod generate;
mod grid;
mod query;
mod referee;
mod solution;

pub use cell::{Cell, Diagonal, Move};
pub use edit::{Change, Edit};
pub use generate::{Recipe, Style, generate};
pub use grid::{
    DEFAULT_MAX_CELLS, HIGHEST_MAX_CELLS, InnerWalls, MARGIN, Markers, Maze, OPEN, WALL,
    check_size, entry_cost,
};
pub use query::{Algorithm, Query, Task};
pub use referee::{Ruling, Verdict, referee};
pub use solution::{Outcome, Solution, moves, path};
