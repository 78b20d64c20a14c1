//! Changes to a maze's cells.

use std::ops::Range;

use super::{Cell, Grid, InnerWalls, OPEN, WALL};
use crate::error::{Error, Result};

/// One change to a rectangle of cells.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Edit {
    /// The top left.
    pub cell: Cell,
    pub height: u32,
    pub width: u32,
    pub change: Change,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Change {
    Wall(bool),
    /// Opens the cell, at a cost that has passed [`super::entry_cost`].
    Cost(f64),
    EastWall(bool),
    SouthWall(bool),
}

impl Edit {
    /// The number of cells changed.
    pub fn area(&self) -> u64 {
        u64::from(self.height) * u64::from(self.width)
    }

    /// Refuses a rectangle that does not lie wholly inside a maze of this size.
    pub fn check_inside(&self, height: u32, width: u32) -> Result<()> {
        let fits = |first: u32, count: u32, all: u32| first < all && count <= all - first;
        if fits(self.cell.row, self.height, height) && fits(self.cell.col, self.width, width) {
            return Ok(());
        }
        Err(Error::invalid(format!(
            "the {}x{} rectangle at {} reaches outside the maze; \
             rows run from 0 to {} and columns from 0 to {}",
            self.height,
            self.width,
            self.cell,
            height - 1,
            width - 1
        )))
    }

    /// The offsets of each of the rectangle's rows.
    fn spans(self, maze_width: u32) -> impl Iterator<Item = Range<usize>> {
        (self.cell.row..self.cell.row + self.height).map(move |row| {
            let first = row as usize * maze_width as usize + self.cell.col as usize;
            first..first + self.width as usize
        })
    }
}

impl Grid {
    /// Applies edits that have passed [`Edit::check_inside`], in order.
    pub fn apply(&mut self, edits: &[Edit]) {
        let count = self.cells.len();
        let no_walls = || InnerWalls {
            east: vec![0; count],
            south: vec![0; count],
        };
        for edit in edits {
            for span in edit.spans(self.width) {
                match edit.change {
                    Change::Wall(wall) => self.cells[span].fill(if wall { WALL } else { OPEN }),
                    Change::Cost(cost) => {
                        self.cells[span.clone()].fill(OPEN);
                        self.costs.get_or_insert_with(|| vec![1.0; count])[span].fill(cost);
                    }
                    Change::EastWall(wall) => {
                        self.inner_walls.get_or_insert_with(no_walls).east[span].fill(wall.into());
                    }
                    Change::SouthWall(wall) => {
                        self.inner_walls.get_or_insert_with(no_walls).south[span].fill(wall.into());
                    }
                }
            }
        }
        self.tidy_inner_walls();
    }
}
