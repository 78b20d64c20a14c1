//! Rectangles of cells.

use std::ops::Range;

use super::{Cell, Grid};

/// A rectangle, by its top-left and bottom-right cells.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Rectangle {
    pub first: Cell,
    pub last: Cell,
}

impl Rectangle {
    pub fn at(cell: Cell) -> Self {
        Self {
            first: cell,
            last: cell,
        }
    }

    pub fn of(maze: &Grid) -> Self {
        Self::default().including(Cell::new(maze.height() - 1, maze.width() - 1))
    }

    /// The smallest that holds them all. `None` if there are none.
    pub fn around(cells: impl IntoIterator<Item = Cell>) -> Option<Self> {
        let mut cells = cells.into_iter();
        let first = Self::at(cells.next()?);
        Some(cells.fold(first, Self::including))
    }

    #[must_use]
    pub fn including(self, cell: Cell) -> Self {
        Self {
            first: Cell::new(self.first.row.min(cell.row), self.first.col.min(cell.col)),
            last: Cell::new(self.last.row.max(cell.row), self.last.col.max(cell.col)),
        }
    }

    /// Reaches `before` cells further up and left, and `after` down and right, inside the maze.
    #[must_use]
    pub fn grown(self, before: u32, after: u32, maze: &Grid) -> Self {
        let Self { first, last } = self;
        Self {
            first: Cell::new(
                first.row.saturating_sub(before),
                first.col.saturating_sub(before),
            ),
            last: Cell::new(
                last.row.saturating_add(after).min(maze.height() - 1),
                last.col.saturating_add(after).min(maze.width() - 1),
            ),
        }
    }

    pub fn height(self) -> usize {
        (self.last.row - self.first.row) as usize + 1
    }

    pub fn width(self) -> usize {
        (self.last.col - self.first.col) as usize + 1
    }

    pub fn area(self) -> usize {
        self.height() * self.width()
    }

    /// The rows and the columns from its nearest cell to the other's.
    #[inline]
    pub fn gap(self, other: Self) -> (u32, u32) {
        let gap = |first: u32, last: u32| first.saturating_sub(last);
        (
            gap(
                self.first.row.max(other.first.row),
                self.last.row.min(other.last.row),
            ),
            gap(
                self.first.col.max(other.first.col),
                self.last.col.min(other.last.col),
            ),
        )
    }

    /// The offsets of each of its rows, in an array that holds `whole` row by row.
    pub fn spans_in(self, whole: Self) -> impl Iterator<Item = Range<usize>> {
        (self.first.row..=self.last.row).map(move |row| {
            let first = (row - whole.first.row) as usize * whole.width()
                + (self.first.col - whole.first.col) as usize;
            first..first + self.width()
        })
    }
}
