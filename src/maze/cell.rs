//! Cells, and the moves between neighbouring cells.

use std::fmt;

/// A position in a maze, counted from 0 at the top left. Cells sort in reading order.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Cell {
    /// The row, which increases southward.
    pub row: u32,
    /// The column, which increases eastward.
    pub col: u32,
}

impl Cell {
    /// The cell in this row and column.
    #[inline]
    pub const fn new(row: u32, col: u32) -> Self {
        Self { row, col }
    }

    /// A number that sorts as the cell does, and is faster to compare.
    #[inline]
    pub(crate) fn sort_key(self) -> u64 {
        u64::from(self.row) << 32 | u64::from(self.col)
    }

    /// The cell that is reached by repeating a move `steps` times.
    #[inline]
    pub(crate) fn along(self, step: Move, steps: u32) -> Self {
        // A table avoids the branch that `delta` may compile to.
        const DELTAS: [(i32, i32); 8] = {
            let (mut deltas, mut step) = ([(0, 0); 8], 0);
            while step < 8 {
                deltas[step] = Move::ALL[step].delta();
                step += 1;
            }
            deltas
        };
        let (down, right) = DELTAS[step as usize];
        Self::new(
            self.row.wrapping_add_signed(down * steps as i32),
            self.col.wrapping_add_signed(right * steps as i32),
        )
    }

    pub(crate) fn squared_distance(self, other: Self) -> u64 {
        u64::from(self.row.abs_diff(other.row)).pow(2)
            + u64::from(self.col.abs_diff(other.col)).pow(2)
    }

    /// The straight-line distance between two centres, in cells.
    pub(crate) fn distance(self, other: Self) -> f64 {
        (self.squared_distance(other) as f64).sqrt()
    }
}

impl From<Cell> for (u32, u32) {
    fn from(cell: Cell) -> Self {
        (cell.row, cell.col)
    }
}

impl fmt::Display for Cell {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "row {}, column {}", self.row, self.col)
    }
}

/// When a diagonal step is allowed. This depends on the two side cells that it passes between.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Diagonal {
    /// North, south, east and west only.
    #[default]
    Never,
    /// Only if both are open: no corner is cut.
    BothSidesOpen,
    /// If at least one is open.
    OneSideOpen,
    /// Even between two walls.
    Always,
}

/// A step to a neighbouring cell, or the direction in which an agent faces. They are listed in the
/// order in which BFS tries them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(u8)]
pub enum Move {
    /// Down a row.
    S,
    /// Up a row.
    N,
    /// Right a column.
    E,
    /// Left a column.
    W,
    /// Down and right.
    SE,
    /// Up and left.
    NW,
    /// Down and left.
    SW,
    /// Up and right.
    NE,
}

#[doc(hidden)]
impl Move {
    /// Every move, indexed by its discriminant. Straight moves come first, and opposite moves
    /// differ only in the lowest bit.
    pub const ALL: [Self; 8] = {
        use Move::{E, N, NE, NW, S, SE, SW, W};
        [S, N, E, W, SE, NW, SW, NE]
    };

    /// The change in row and in column.
    #[inline]
    pub const fn delta(self) -> (i32, i32) {
        match self {
            Self::S => (1, 0),
            Self::N => (-1, 0),
            Self::E => (0, 1),
            Self::W => (0, -1),
            Self::SE => (1, 1),
            Self::NW => (-1, -1),
            Self::SW => (1, -1),
            Self::NE => (-1, 1),
        }
    }

    #[must_use]
    #[inline]
    pub const fn opposite(self) -> Self {
        Self::ALL[self as usize ^ 1]
    }

    #[inline]
    pub const fn is_diagonal(self) -> bool {
        self as u8 >= 4
    }

    /// The length of the step, by which the entered cell's cost is multiplied.
    #[inline]
    pub const fn length(self) -> f64 {
        if self.is_diagonal() {
            std::f64::consts::SQRT_2
        } else {
            1.0
        }
    }

    /// The vertical and the horizontal part of a diagonal move.
    pub const fn parts(self) -> (Self, Self) {
        let (down, right) = self.delta();
        (
            if down > 0 { Self::S } else { Self::N },
            if right > 0 { Self::E } else { Self::W },
        )
    }

    /// The diagonal move made of this straight move and another at a right angle to it.
    #[must_use]
    #[inline]
    pub const fn combined_with(self, other: Self) -> Self {
        match (self, other) {
            (Self::S, Self::E) | (Self::E, Self::S) => Self::SE,
            (Self::S, Self::W) | (Self::W, Self::S) => Self::SW,
            (Self::N, Self::E) | (Self::E, Self::N) => Self::NE,
            _ => Self::NW,
        }
    }

    /// The turn from this heading to another, in quarter turns.
    #[inline]
    pub const fn quarters_to(self, other: Self) -> f64 {
        const COMPASS: [u8; 8] = [4, 0, 2, 6, 3, 7, 5, 1];
        let eighths = COMPASS[self as usize].abs_diff(COMPASS[other as usize]);
        (if eighths > 4 { 8 - eighths } else { eighths }) as f64 / 2.0
    }

    /// How the move is written in a route.
    pub const fn letters(self) -> &'static str {
        ["S", "N", "E", "W", "(SE)", "(NW)", "(SW)", "(NE)"][self as usize]
    }

    /// The cell that the move leads to. Past the top or left edge, the index wraps around to a cell
    /// that is outside every maze.
    #[inline]
    pub const fn from(self, cell: Cell) -> Cell {
        let (down, right) = self.delta();
        Cell::new(
            cell.row.wrapping_add_signed(down),
            cell.col.wrapping_add_signed(right),
        )
    }
}
