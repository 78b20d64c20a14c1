//! The table of every cell's distances to and from the landmarks.

use std::ops::{Index, IndexMut};

use crate::maze::{Cell, Grid};
use crate::routing::index::limits::BuildLimits;

/// The number of landmarks in each connected component.
pub const COUNT: usize = 16;
/// The largest distance that can be stored. It also stands for all greater distances, and for
/// unreachable cells.
pub const FAR: u16 = u16::MAX;
/// The number of rows in one band of the [`DistanceTable`].
const BAND: u32 = 8;

/// One cell's distances to and from each landmark of its connected component. It fills one cache
/// line.
#[derive(Clone, Copy, PartialEq, Eq)]
#[repr(align(64))]
pub struct DistanceVector {
    pub to: [u16; COUNT],
    pub from: [u16; COUNT],
}

impl DistanceVector {
    /// A lower bound on the weight of any route from this cell to `there`, by the triangle
    /// inequality.
    #[inline(always)]
    #[expect(
        clippy::inline_always,
        reason = "a call here measurably slows a search"
    )]
    pub fn bound_to(&self, there: &Self) -> u16 {
        let mut bound = 0;
        for lane in 0..COUNT {
            let ahead = self.to[lane].saturating_sub(there.to[lane]);
            bound = bound.max(ahead.max(there.from[lane].saturating_sub(self.from[lane])));
        }
        bound
    }
}

/// A [`DistanceVector`] for each cell, indexed by the cell's offset.
///
/// In memory the cells are grouped into bands of a few rows, and each band is stored column by
/// column. A memory page then holds a square of the maze, so a search touches far fewer pages.
pub struct DistanceTable {
    all: Vec<DistanceVector>,
    width: u32,
    /// The rows from this one on are too few for a band, and are stored row by row.
    banded_rows: u32,
}

impl DistanceTable {
    pub fn unreached(maze: &Grid, limits: &mut BuildLimits) -> Option<Self> {
        let unreached = DistanceVector {
            to: [FAR; COUNT],
            from: [FAR; COUNT],
        };
        Some(Self {
            all: limits.filled(unreached, maze.cells().len())?,
            width: maze.width(),
            banded_rows: maze.height() / BAND * BAND,
        })
    }

    pub fn len(&self) -> usize {
        self.all.len()
    }

    /// Calls `change` with each cell's offset and its distances.
    pub fn update_all(&mut self, mut change: impl FnMut(usize, &mut DistanceVector)) {
        let (width, band) = (self.width as usize, BAND as usize);
        let (bands, rest) = self.all.split_at_mut(self.banded_rows as usize * width);
        for (vectors, first) in (bands.chunks_mut(band * width)).zip((0..).step_by(band * width)) {
            for (column, top) in vectors.chunks_exact_mut(band).zip(first..) {
                for (row, vector) in column.iter_mut().enumerate() {
                    change(top + row * width, vector);
                }
            }
        }
        for (vector, cell) in rest.iter_mut().zip(bands.len()..) {
            change(cell, vector);
        }
    }

    /// For each landmark, the distances of the goal that gives the weakest bound.
    pub fn weakest(&self, goals: impl Iterator<Item = Cell>) -> DistanceVector {
        let none = DistanceVector {
            to: [0; COUNT],
            from: [FAR; COUNT],
        };
        goals
            .map(|goal| self.of(goal))
            .fold(none, |all, goal| DistanceVector {
                to: std::array::from_fn(|lane| all.to[lane].max(goal.to[lane])),
                from: std::array::from_fn(|lane| all.from[lane].min(goal.from[lane])),
            })
    }

    /// The position in memory of the cell with this offset, for [`Self::at`].
    #[inline]
    pub fn position(&self, cell: u32) -> u32 {
        self.position_of(Cell::new(cell / self.width, cell % self.width))
    }

    #[inline]
    pub fn of(&self, cell: Cell) -> &DistanceVector {
        self.at(self.position_of(cell))
    }

    #[inline]
    fn position_of(&self, Cell { row, col }: Cell) -> u32 {
        if row < self.banded_rows {
            (row / BAND * self.width + col) * BAND + row % BAND
        } else {
            row * self.width + col
        }
    }

    #[inline]
    pub fn at(&self, position: u32) -> &DistanceVector {
        &self.all[position as usize]
    }
}

impl Index<usize> for DistanceTable {
    type Output = DistanceVector;

    fn index(&self, cell: usize) -> &DistanceVector {
        self.at(self.position(cell as u32))
    }
}

impl IndexMut<usize> for DistanceTable {
    fn index_mut(&mut self, cell: usize) -> &mut DistanceVector {
        let position = self.position(cell as u32);
        &mut self.all[position as usize]
    }
}
