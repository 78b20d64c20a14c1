//! Junctions and the passages between them: a maze before it has walls of any thickness.

use super::{Dice, marked};
use crate::maze::{Cell, Grid, Move, OPEN, WALL};

/// A rectangle of junctions, each addressed as a [`Cell`].
pub struct Carving {
    pub rows: u32,
    pub cols: u32,
    /// Bits 0 to 3: a passage leaves by that [`Move`]. Bits 4 and 5: the junction's arrow.
    junctions: Vec<u8>,
}

const PASSAGES: u8 = 0b1111;

impl Carving {
    /// As many junctions as fit a maze of this size, with no passages yet.
    pub fn filling(height: u32, width: u32) -> Self {
        let (rows, cols) = ((height - 1) / 2, (width - 1) / 2);
        Self {
            rows,
            cols,
            junctions: vec![0; rows as usize * cols as usize],
        }
    }

    pub fn contains(&self, at: Cell) -> bool {
        at.row < self.rows && at.col < self.cols
    }

    /// A bit for each move that leaves by a passage.
    pub fn passages(&self, at: Cell) -> u8 {
        self.junctions[self.offset(at)] & PASSAGES
    }

    /// A bit for each move that leads to a junction that `fits`.
    pub fn neighbours(&self, at: Cell, fits: impl Fn(Cell) -> bool) -> u8 {
        Move::ALL[..4].iter().fold(0, |bits, &step| {
            let to = step.from(at);
            bits | u8::from(self.contains(to) && fits(to)) << step as u8
        })
    }

    /// Opens a passage, and returns its far end.
    pub fn open(&mut self, from: Cell, step: Move) -> Cell {
        let to = step.from(from);
        for (end, way) in [(from, step), (to, step.opposite())] {
            let offset = self.offset(end);
            self.junctions[offset] |= 1 << way as u8;
        }
        to
    }

    /// The move last noted here. With arrows, a walk retraces itself without a stack.
    pub fn arrow(&self, at: Cell) -> Move {
        Move::ALL[usize::from(self.junctions[self.offset(at)] >> 4)]
    }

    pub fn set_arrow(&mut self, at: Cell, step: Move) {
        let offset = self.offset(at);
        self.junctions[offset] = self.junctions[offset] & PASSAGES | (step as u8) << 4;
    }

    /// Draws junctions and passages one cell wide, from the top left to the bottom right.
    pub fn draw(&self, height: u32, width: u32, dice: &mut Dice) -> Option<Grid> {
        let row_of = spacing(self.rows, height, dice);
        let col_of = spacing(self.cols, width, dice);
        let mut cells = vec![WALL; height as usize * width as usize];
        let mut open = |row, col| cells[row as usize * width as usize + col as usize] = OPEN;
        for row in 0..self.rows {
            for col in 0..self.cols {
                dice.tick()?;
                let passages = self.passages(Cell::new(row, col));
                let (top, left) = (row_of(row), col_of(col));
                open(top, left);
                if passages & 1 << Move::S as u8 != 0 {
                    (top + 1..row_of(row + 1)).for_each(|below| open(below, left));
                }
                if passages & 1 << Move::E as u8 != 0 {
                    (left + 1..col_of(col + 1)).for_each(|beside| open(top, beside));
                }
            }
        }
        let goal = Cell::new(row_of(self.rows - 1), col_of(self.cols - 1));
        let maze = Grid::new(height, width, cells);
        Some(marked(maze, Cell::new(1, 1), goal))
    }

    fn offset(&self, at: Cell) -> usize {
        at.row as usize * self.cols as usize + at.col as usize
    }
}

/// Places `count` junctions along a side. An even side has a cell to spare, which thickens one
/// inner wall, so that the last junction still lies next to the border.
fn spacing(count: u32, side: u32, dice: &mut Dice) -> impl Fn(u32) -> u32 + use<> {
    let thick_after = if side.is_multiple_of(2) {
        dice.below(count as usize - 1) as u32
    } else {
        count
    };
    move |junction| 1 + 2 * junction + u32::from(junction > thick_after)
}
