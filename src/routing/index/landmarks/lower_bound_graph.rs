//! The graph in which landmark distances are measured, which is a lower bound on every version of
//! the maze.
//!
//! It has every step that is legal in any version covered so far, at the lowest cost that the step
//! has had. Costs are scaled and rounded down to 16-bit weights.

use crate::maze::{Diagonal, OPEN};
use crate::routing::index::limits::BuildLimits;
use crate::routing::search::grid::{Moves, PreparedGrid, Strides};

/// Cells are compared in chunks of this size, without branches, so that the loop is vectorised.
const CHUNK: usize = 256;
/// A grid is too different to cover if more than one cell in this many has become more open or
/// cheaper.
const CELLS_PER_IMPROVEMENT: usize = 8;

/// The lower-bound graph for one diagonal rule. Cells are identified by their offsets.
pub struct LowerBoundGraph {
    pub diagonal: Diagonal,
    pub strides: Strides,
    /// Whether the grid that it was built for has walls between cells.
    pub has_inner_walls: bool,
    /// A cost is multiplied by this and rounded down to make a weight.
    pub scale: f64,
    /// The weight of a cell with about the lowest cost.
    pub unit: u16,
    /// The weight of the most expensive step, when the weights were first set.
    pub max_weight: u16,
    width: u32,
    /// A bit for each of a cell's open neighbours. A wall has none.
    neighbours: Vec<u8>,
    /// The weight of entering each cell by a straight step.
    weights: Vec<u16>,
}

/// Converts the weight of a straight step to that of a diagonal step, rounded down.
pub fn diagonal_weight(weight: u16) -> u16 {
    const ROOT_TWO_LESS_ONE: u32 = 27_145;
    weight.saturating_add(((u32::from(weight) * ROOT_TWO_LESS_ONE) >> 16) as u16)
}

/// Scales a cost. The small margin keeps a product that should be a whole number from rounding down
/// to the one below.
pub fn scaled(cost: f64, scale: f64) -> f64 {
    cost * (scale * (1.0 + 4.0 * f64::EPSILON))
}

impl LowerBoundGraph {
    pub const BYTES_PER_CELL: usize = size_of::<u8>() + size_of::<u16>();

    /// The graph of one grid. Its weights are 0 until [`Self::set_weights`] is called.
    pub fn of(
        prepared: &PreparedGrid,
        diagonal: Diagonal,
        limits: &mut BuildLimits,
    ) -> Option<Self> {
        let maze = prepared.maze();
        let mut neighbours = limits.filled(0, maze.cells().len())?;
        let cells = maze.cells().iter().zip(prepared.neighbours(diagonal));
        for (ours, (&cell, &open)) in neighbours.iter_mut().zip(cells) {
            *ours = if cell == OPEN { open } else { 0 };
        }
        Some(Self {
            diagonal,
            strides: Strides::new(maze),
            has_inner_walls: maze.inner_walls().is_some(),
            scale: 0.0,
            unit: 0,
            max_weight: 0,
            width: maze.width(),
            weights: limits.filled(0, neighbours.len())?,
            neighbours,
        })
    }

    /// Sets the weights, scaled so that a cost of `min_cost` has the weight `unit`.
    pub fn set_weights(&mut self, prepared: &PreparedGrid, min_cost: f64, unit: u16) {
        let scale = f64::from(unit) / min_cost;
        (self.scale, self.unit) = (scale, unit);
        (self.weights).fill(scaled(prepared.cost_range().min, scale) as u16);
        for (weight, &cost) in self.weights.iter_mut().zip(prepared.varied_costs()) {
            *weight = scaled(cost, scale) as u16;
        }
        self.max_weight = diagonal_weight(scaled(prepared.cost_range().max, scale) as u16);
    }

    #[inline]
    pub fn exits(&self, cell: usize) -> Moves {
        Moves::legal(self.diagonal, self.neighbours[cell])
    }

    #[inline]
    pub fn weight(&self, entered: usize) -> u16 {
        self.weights[entered]
    }

    /// Adds the grid's steps and lowers the weights to its costs. Calls `changed` with both ends of
    /// every step that is new or cheaper.
    pub fn cover(&mut self, prepared: &PreparedGrid, mut changed: impl FnMut(usize)) -> Coverage {
        let (maze, count) = (prepared.maze(), self.weights.len());
        if (maze.width(), maze.cells().len()) != (self.width, count) {
            return Coverage::TooDifferent;
        }
        let chunks = (0..count)
            .step_by(CHUNK)
            .map(|first| first..count.min(first + CHUNK));
        let improvements = chunks.map(|cells| (self.improvements(prepared, cells.clone()), cells));
        let improved: Vec<_> = improvements
            .filter(|&(improvements, _)| improvements > 0)
            .collect();
        if improved
            .iter()
            .map(|(improvements, _)| improvements)
            .sum::<usize>()
            > CHUNK + count / CELLS_PER_IMPROVEMENT
        {
            return Coverage::TooDifferent;
        }
        for cell in improved.into_iter().flat_map(|(_, cells)| cells) {
            if self.improvements(prepared, cell..cell + 1) > 0 {
                let weight = scaled(maze.costs().map_or(1.0, |costs| costs[cell]), self.scale);
                self.weights[cell] = self.weights[cell].min(weight as u16);
                self.neighbours[cell] |= prepared.neighbours(self.diagonal)[cell];
                changed(cell);
                (self.exits(cell)).for_each(|step| changed(self.strides.after(cell, step)));
            }
        }
        Coverage::Covered
    }

    /// The number of these cells that are more open in the grid, plus the number that are cheaper.
    #[expect(
        clippy::needless_bitwise_bool,
        reason = "a branch would stop vectorising"
    )]
    fn improvements(&self, prepared: &PreparedGrid, cells: std::ops::Range<usize>) -> usize {
        let maze = prepared.maze();
        let is_open = maze.cells()[cells.clone()].iter().map(|&cell| cell == OPEN);
        let theirs = &prepared.neighbours(self.diagonal)[cells.clone()];
        let gains = theirs.iter().zip(&self.neighbours[cells.clone()]);
        let opened = (is_open.clone().zip(gains))
            .map(|(is_open, (theirs, ours))| u16::from(is_open & (theirs & !ours != 0)));
        let weights = is_open.zip(&self.weights[cells.clone()]);
        let cheaper: u16 = if let Some(costs) = maze.costs() {
            let is_cheaper = |((is_open, &ours), &cost): ((bool, &u16), &f64)| {
                u16::from(is_open & (scaled(cost, self.scale) < f64::from(ours)))
            };
            weights.zip(&costs[cells]).map(is_cheaper).sum()
        } else {
            let theirs = scaled(1.0, self.scale) as u16;
            weights
                .map(|(is_open, &ours)| u16::from(is_open & (theirs < ours)))
                .sum()
        };
        usize::from(opened.sum::<u16>() + cheaper)
    }
}

/// The result of [`super::Landmarks::cover`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Coverage {
    /// The landmarks are valid for the grid once they have been [repaired](super::Landmarks::repair).
    Covered,
    /// The grid differs so much that building new landmarks is cheaper. These are unchanged.
    TooDifferent,
}
