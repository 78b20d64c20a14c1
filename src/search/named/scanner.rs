//! Finding how far a straight line runs, 55 cells at a time.

use crate::maze::{Cell, Move};
use crate::search::layout::BitLines;

/// The cells that one word of a scan covers.
const STRETCH: u32 = 55;
/// A longer line stops here and goes on later, so that one visit's work is bounded.
const LONGEST_SCAN: u32 = 8 * STRETCH;

/// A maze's rows, or its columns. For columns, cells have their row and column swapped.
pub struct Axis<'a> {
    lines: &'a BitLines,
    /// Sorted, and not empty.
    goals: &'a [Cell],
    first_goal_line: u32,
    last_goal_line: u32,
}

impl<'a> Axis<'a> {
    pub fn new(lines: &'a BitLines, goals: &'a [Cell]) -> Self {
        Self {
            lines,
            goals,
            first_goal_line: goals[0].row,
            last_goal_line: goals[goals.len() - 1].row,
        }
    }

    #[inline]
    fn may_have_goal(&self, line: u32) -> bool {
        line.wrapping_sub(self.first_goal_line) <= self.last_goal_line - self.first_goal_line
    }

    /// Scans along the line `from.row`, toward higher places if `UP`.
    #[inline]
    fn scan<const UP: bool, const CUTS_CORNERS: bool>(&self, from: Cell) -> Option<u32> {
        let onward = |bits: u64| if UP { bits << 1 } else { bits >> 1 };
        let backward = |bits: u64| if UP { bits >> 1 } else { bits << 1 };
        let first = |bits: u64| {
            if UP {
                bits.trailing_zeros()
            } else {
                bits.leading_zeros()
            }
        };
        let stretch = ((1 << STRETCH) - 1) << if UP { 1 } else { 63 - STRETCH };

        let (start, mut covered) = (self.lines.position(from.row, from.col), 0);
        let (length, turns) = loop {
            let [one, here, other] = if UP {
                self.lines.starting_at(start + covered as usize)
            } else {
                self.lines.ending_at(start - covered as usize)
            };
            let turns = if CUTS_CORNERS {
                !one & backward(one) | !other & backward(other)
            } else {
                one & !onward(one) | other & !onward(other)
            };
            let stops = (turns | !here) & stretch;
            if stops != 0 {
                let stop = first(stops);
                let is_open = if UP {
                    here >> stop & 1
                } else {
                    here << stop >> 63
                };
                break (covered + stop + is_open as u32 - 1, is_open != 0);
            }
            covered += STRETCH;
            if covered == LONGEST_SCAN {
                break (covered, true);
            }
        };
        if self.may_have_goal(from.row)
            && let Some(steps) = self.steps_to_goal(from, UP)
            && steps <= length
        {
            return Some(steps);
        }
        turns.then_some(length)
    }

    #[cold]
    fn steps_to_goal(&self, from: Cell, up: bool) -> Option<u32> {
        let goal = if up {
            self.goals
                .get(self.goals.partition_point(|&goal| goal <= from))
        } else {
            self.goals[..self.goals.partition_point(|&goal| goal < from)].last()
        }?;
        (goal.row == from.row).then(|| goal.col.abs_diff(from.col))
    }
}

pub struct Scanner<'a> {
    pub rows: Axis<'a>,
    pub columns: Axis<'a>,
}

impl Scanner<'_> {
    /// A bit for each move that leads to an open cell.
    #[inline]
    pub fn open_neighbours(&self, cell: Cell) -> u8 {
        const FROM_SQUARE: [u8; 512] = {
            let (mut table, mut entry) = ([0; 512], 0);
            while entry < 512 * 8 {
                let (square, step) = (entry / 8, entry % 8);
                let (down, right) = Move::ALL[step].delta();
                table[square] |= (square >> (3 * down + right + 4) & 1) as u8 * (1 << step);
                entry += 1;
            }
            table
        };
        let lines = self.rows.lines;
        let [above, level, below] = lines.starting_at(lines.position(cell.row, cell.col) - 1);
        FROM_SQUARE[(above & 7 | (level & 7) << 3 | (below & 7) << 6) as usize]
    }

    #[inline]
    pub fn is_goal(&self, cell: Cell) -> bool {
        self.rows.may_have_goal(cell.row) && self.rows.goals.binary_search(&cell).is_ok()
    }

    /// The steps along a straight move to the next goal or forced turn, unless a wall comes first.
    #[inline]
    pub fn scan<const CUTS_CORNERS: bool>(&self, from: Cell, step: Move) -> Option<u32> {
        let (axis, from) = match step {
            Move::E | Move::W => (&self.rows, from),
            _ => (&self.columns, Cell::new(from.col, from.row)),
        };
        match step {
            Move::E | Move::S => axis.scan::<true, CUTS_CORNERS>(from),
            _ => axis.scan::<false, CUTS_CORNERS>(from),
        }
    }
}
