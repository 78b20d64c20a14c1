//! Shows a maze with its route and visits: as text, as a PNG and as an SVG.

mod canvas;
mod palette;
mod png;
mod svg;
mod text;

pub use png::png;
pub use svg::svg;
pub use text::text;

use crate::maze::{Cell, Grid};

/// What to show. Cells outside the maze are left out.
#[derive(Clone, Copy, Debug)]
pub struct Scene<'a> {
    pub maze: &'a Grid,
    pub start: Cell,
    pub goals: &'a [Cell],
    pub blocked: &'a [Cell],
    /// The route's cells from the start to the end, or none.
    pub path: &'a [Cell],
    /// In the order of the search, which sets their shade; or none.
    pub visits: &'a [Cell],
}

/// Up to this many goals are drawn larger than a cell where cells are tiny. More would hide the maze.
const FEW_GOALS: usize = 64;

impl Scene<'_> {
    /// Each step of the route, as the cells that it leaves and enters.
    fn steps(&self) -> impl Iterator<Item = (Cell, Cell)> {
        let pairs = self.path.windows(2).map(|pair| (pair[0], pair[1]));
        pairs.filter(|&(from, to)| self.maze.contains(from) && self.maze.contains(to))
    }
}

/// A step's change in row and in column.
fn heading((from, to): (Cell, Cell)) -> (i64, i64) {
    let change = |from, to| i64::from(to) - i64::from(from);
    (change(from.row, to.row), change(from.col, to.col))
}
