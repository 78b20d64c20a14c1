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

    /// The whole of a maze.
    pub fn of(maze: &Grid) -> Self {
        Self::default().including(Cell::new(maze.height() - 1, maze.width() - 1))
    }

    /// The smallest rectangle that holds all the cells, or `None` if there are none.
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

    /// Extends it by `before` cells up and left, and by `after` cells down and right, but not past
    /// the maze's edge.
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

    #[inline]
    pub fn contains(self, cell: Cell) -> bool {
        (self.first.row..=self.last.row).contains(&cell.row)
            && (self.first.col..=self.last.col).contains(&cell.col)
    }

    /// The index of one of its cells, in an array that holds it row by row.
    #[inline]
    pub fn offset(self, cell: Cell) -> usize {
        (cell.row - self.first.row) as usize * self.width() + (cell.col - self.first.col) as usize
    }

    /// The inverse of [`Self::offset`].
    pub fn cell_at(self, offset: usize) -> Cell {
        let (row, col) = (offset / self.width(), offset % self.width());
        Cell::new(self.first.row + row as u32, self.first.col + col as u32)
    }

    /// Its cells, in reading order.
    pub fn cells(self) -> impl Iterator<Item = Cell> {
        let row = move |row| (self.first.col..=self.last.col).map(move |col| Cell::new(row, col));
        (self.first.row..=self.last.row).flat_map(row)
    }

    /// The entries that lie inside it, from a list that is sorted by cell. Entries outside it are
    /// skipped by binary search.
    pub fn select<T>(
        self,
        mut sorted: &[T],
        cell_of: impl Fn(&T) -> Cell,
    ) -> impl Iterator<Item = &T> {
        std::iter::from_fn(move || {
            loop {
                let (entry, rest) = sorted.split_first()?;
                let cell = Some(cell_of(entry)).filter(|it| it.row <= self.last.row)?;
                if self.contains(cell) {
                    sorted = rest;
                    return Some(entry);
                }
                let row = cell.row + u32::from(cell.col > self.last.col);
                let next = Cell::new(row, self.first.col).max(self.first);
                sorted = &sorted
                    [sorted.partition_point(|it| cell_of(it).sort_key() < next.sort_key())..];
            }
        })
    }

    /// The number of rows, and of columns, between its nearest cell and the other's.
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

    /// The index range of each of its rows, in an array that holds `whole` row by row.
    pub fn spans_in(self, whole: Self) -> impl Iterator<Item = Range<usize>> {
        (self.first.row..=self.last.row).map(move |row| {
            let first = whole.offset(Cell::new(row, self.first.col));
            first..first + self.width()
        })
    }
}
