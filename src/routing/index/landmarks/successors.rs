//! Prunes the moves that a landmark search tries from a cell, given the move that entered it.
//!
//! The previous cell, and any neighbour that is one straight step from it, can be reached more
//! cheaply without passing through this cell, whatever the costs are. That leaves five moves out of
//! eight, or three out of four. A wall between cells may be in that straight step's way, so diagonal
//! searches among such walls try all eight.

use std::hint::select_unpredictable;

use crate::maze::Move::{self, E, N, NE, NW, S, SE, SW, W};
use crate::routing::search::grid::{Moves, Strides, move_from_bits};

/// A search starts from a cell as if it had entered by both of these moves, which together allow
/// every move.
pub const START_ARRIVALS: [Move; 2] = [S, N];

/// The moves to try after each arrival. After a straight move, the straight moves come first.
const SUCCESSORS: [[Move; 5]; 8] = [
    [S, E, W, SE, SW],
    [N, E, W, NE, NW],
    [E, S, N, SE, NE],
    [W, S, N, SW, NW],
    [S, E, SE, SW, NE],
    [N, W, NW, SW, NE],
    [S, W, SW, SE, NW],
    [N, E, NE, SE, NW],
];

/// The first `MOVES` moves to try, each with the cell that it leads to. A move that is not among
/// `exits` leads back to `cell` itself. It cannot improve that cell, so the caller needs no branch.
#[inline]
pub fn successors<const MOVES: usize>(
    strides: &Strides,
    cell: usize,
    arrival: Move,
    exits: Moves,
) -> [(Move, usize); MOVES] {
    std::array::from_fn(|index| {
        let step = match MOVES {
            8 => Move::ALL[index],
            _ => SUCCESSORS[arrival as usize][index],
        };
        let next = strides.after(cell, step);
        (step, select_unpredictable(exits.contains(step), next, cell))
    })
}

/// Whether the move at this index in the result of [`successors`] is diagonal. Of five moves,
/// only the third depends on the arrival.
#[inline]
pub fn is_diagonal<const MOVES: usize>(index: usize, step: Move) -> bool {
    match MOVES {
        3 => false,
        5 => index > 2 || index == 2 && step.is_diagonal(),
        _ => step.is_diagonal(),
    }
}

/// A cell's offset and the move that entered it, packed into one word.
#[derive(Clone, Copy, Default)]
pub struct Entered(u32);

impl Entered {
    #[inline]
    pub fn new(cell: usize, arrival: Move) -> Self {
        Self((cell as u32) << 3 | arrival as u32)
    }

    #[inline]
    pub fn cell(self) -> usize {
        self.0 as usize >> 3
    }

    #[inline]
    pub fn arrival(self) -> Move {
        move_from_bits(self.0 as u8)
    }
}
