//! The geometry of jump point search: which moves are worth making, and how far a line runs.
//!
//! Of all the equally cheap routes, only those are followed that make their leading moves first:
//! diagonal before straight, or with four moves, vertical before horizontal. Such a route leaves a
//! straight line only beside the end of a wall, where the turn is said to be forced.

use crate::maze::{Cell, Diagonal, Move};
use crate::search::graph::{Moves, parts};
use crate::search::layout::BitLines;

/// The cells that one word of a scan covers.
const STRETCH: u32 = 55;
/// A longer line stops here and goes on later, so that one visit's work is bounded.
const LONGEST_SCAN: u32 = 8 * STRETCH;

const fn bit(step: Move) -> u8 {
    1 << step as u8
}

/// The diagonal made of two straight moves at right angles.
fn between(one: Move, other: Move) -> Move {
    use Move::{E, N, NE, NW, S, SE, SW, W};
    match (one, other) {
        (S, E) | (E, S) => SE,
        (S, W) | (W, S) => SW,
        (N, E) | (E, N) => NE,
        _ => NW,
    }
}

/// The two moves to scan along at each step of a leading move; `None` for any other move.
pub fn branches(diagonal: Diagonal, step: Move) -> Option<(Move, Move)> {
    match step {
        Move::S | Move::N if diagonal == Diagonal::Never => Some((Move::E, Move::W)),
        _ => step.is_diagonal().then(|| parts(step)),
    }
}

fn cuts_corners(diagonal: Diagonal) -> bool {
    matches!(diagonal, Diagonal::OneSideOpen | Diagonal::Always)
}

/// The turns that walls force on a route that has arrived among these open neighbours.
pub fn forced(diagonal: Diagonal, arrival: Move, open: Moves) -> u8 {
    let mut turns = 0;
    if arrival.is_diagonal() {
        let (vertical, horizontal) = parts(arrival);
        for (behind, ahead) in [
            (vertical.opposite(), horizontal),
            (horizontal.opposite(), vertical),
        ] {
            if cuts_corners(diagonal) && !open.contains(behind) {
                turns |= bit(between(behind, ahead));
            }
        }
    } else if branches(diagonal, arrival).is_none() {
        let side = Move::ALL[arrival as usize ^ 2];
        for side in [side, side.opposite()] {
            if cuts_corners(diagonal) {
                if !open.contains(side) {
                    turns |= bit(between(side, arrival));
                }
            } else if !open.contains(between(side, arrival.opposite())) {
                turns |= bit(side) | bit(between(side, arrival));
            }
        }
    }
    turns & Moves::legal(diagonal, open.0).0
}

/// The moves worth making after this arrival.
pub fn successors(diagonal: Diagonal, arrival: Move, open: Moves) -> Moves {
    let aside = branches(diagonal, arrival).map_or(0, |(one, other)| bit(one) | bit(other));
    let natural = (bit(arrival) | aside) & Moves::legal(diagonal, open.0).0;
    Moves(natural | forced(diagonal, arrival, open))
}

/// The cells of a maze by rows and by columns, so that any straight line is a run of bits.
pub struct Scanner<'a> {
    pub rows: &'a BitLines,
    pub columns: &'a BitLines,
    pub diagonal: Diagonal,
    /// Sorted.
    pub goals: &'a [Cell],
    /// The goals with row and column swapped, sorted.
    pub transposed_goals: &'a [Cell],
}

impl Scanner<'_> {
    pub fn open_neighbours(&self, cell: Cell) -> Moves {
        let west = self.rows.position(cell.row, cell.col) - 1;
        let three = |position| self.rows.starting_at(position) as u8;
        let above = three(west - self.rows.pitch());
        let (level, below) = (three(west), three(west + self.rows.pitch()));
        let open = |line: u8, place: u8, step: Move| (line >> place & 1) << step as u8;
        Moves(
            open(above, 0, Move::NW)
                | open(above, 1, Move::N)
                | open(above, 2, Move::NE)
                | open(level, 0, Move::W)
                | open(level, 2, Move::E)
                | open(below, 0, Move::SW)
                | open(below, 1, Move::S)
                | open(below, 2, Move::SE),
        )
    }

    /// The steps along a straight move to the next goal or forced turn, unless a wall comes first.
    pub fn scan(&self, from: Cell, step: Move) -> Option<u32> {
        let transposed = Cell::new(from.col, from.row);
        match step {
            Move::E => self.scan_line::<true>(self.rows, self.goals, from),
            Move::W => self.scan_line::<false>(self.rows, self.goals, from),
            Move::S => self.scan_line::<true>(self.columns, self.transposed_goals, transposed),
            _ => self.scan_line::<false>(self.columns, self.transposed_goals, transposed),
        }
    }

    /// Scans along the line `from.row`, toward higher places if `UP`.
    fn scan_line<const UP: bool>(
        &self,
        lines: &BitLines,
        goals: &[Cell],
        from: Cell,
    ) -> Option<u32> {
        let read = |at| {
            if UP {
                lines.starting_at(at)
            } else {
                lines.ending_at(at)
            }
        };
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

        let mut position = lines.position(from.row, from.col);
        let mut covered = 0;
        let (length, turns) = loop {
            let (one, other) = (
                read(position - lines.pitch()),
                read(position + lines.pitch()),
            );
            let turns = if cuts_corners(self.diagonal) {
                !one & backward(one) | !other & backward(other)
            } else {
                one & !onward(one) | other & !onward(other)
            };
            let walls = !read(position) & stretch;
            let stops = turns & stretch | walls;
            if stops != 0 {
                let at_wall = first(stops) == first(walls);
                break (covered + first(stops) - u32::from(at_wall), !at_wall);
            }
            covered += STRETCH;
            if covered == LONGEST_SCAN {
                break (covered, true);
            }
            position = if UP {
                position + STRETCH as usize
            } else {
                position - STRETCH as usize
            };
        };

        let goal = if UP {
            goals.get(goals.partition_point(|&goal| goal <= from))
        } else {
            goals[..goals.partition_point(|&goal| goal < from)].last()
        };
        (goal.filter(|goal| goal.row == from.row))
            .map(|goal| goal.col.abs_diff(from.col))
            .filter(|&steps| steps <= length)
            .or(turns.then_some(length))
    }
}
