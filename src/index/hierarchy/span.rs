//! Stretches of route with nothing in the way, and their weights.

use crate::index::Route;
use crate::maze::{Cell, Move};

/// A length in whole numbers, so that equal routes tie exactly.
pub type Weight = u32;

/// Sums stop growing here, so none overflows. A route this heavy is left to the plain search.
pub const HEAVIEST: Weight = (1 << 30) - 1;
pub const UNREACHED: Weight = Weight::MAX;

pub fn add(one: Weight, other: Weight) -> Weight {
    (one + other).min(HEAVIEST)
}

/// Which steps a route may take.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Ways {
    Four,
    /// Diagonal steps too, with both sides open.
    Eight,
}

impl Ways {
    /// The weights of a straight and a diagonal step. Their ratio is a convergent of √2, so it
    /// orders routes exactly unless one has 33,461 diagonal steps, which is past [`HEAVIEST`].
    const fn weights(self) -> (u64, u64) {
        match self {
            Self::Four => (1, 2),
            Self::Eight => (33_461, 47_321),
        }
    }
}

/// How far one cell lies from another.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Span {
    pub down: i32,
    pub right: i32,
}

impl Span {
    pub const fn new(down: i32, right: i32) -> Self {
        Self { down, right }
    }

    pub fn between(from: Cell, to: Cell) -> Self {
        Self::new(
            to.row as i32 - from.row as i32,
            to.col as i32 - from.col as i32,
        )
    }

    pub fn reversed(self) -> Self {
        Self::new(-self.down, -self.right)
    }

    pub fn times(self, count: usize) -> Self {
        Self::new(self.down * count as i32, self.right * count as i32)
    }

    pub fn plus(self, other: Self) -> Self {
        Self::new(self.down + other.down, self.right + other.right)
    }

    pub fn weight(self, ways: Ways) -> Weight {
        let (rows, cols) = (self.down.unsigned_abs(), self.right.unsigned_abs());
        let (straight, diagonal) = ways.weights();
        let weight =
            u64::from(rows.abs_diff(cols)) * straight + u64::from(rows.min(cols)) * diagonal;
        weight.min(HEAVIEST.into()) as Weight
    }

    /// A cheapest way across an empty floor: so many of one move, then so many of another.
    pub fn moves(self, ways: Ways) -> [(Move, usize); 2] {
        let (rows, cols) = (self.down.unsigned_abs(), self.right.unsigned_abs());
        let (north, west) = (usize::from(self.down < 0), usize::from(self.right < 0));
        let (vertical, horizontal) = ([Move::S, Move::N][north], [Move::E, Move::W][west]);
        match ways {
            Ways::Four => [(vertical, rows as usize), (horizontal, cols as usize)],
            Ways::Eight => {
                let diagonal = [[Move::SE, Move::SW], [Move::NE, Move::NW]][north][west];
                let straight = if rows > cols { vertical } else { horizontal };
                [
                    (diagonal, rows.min(cols) as usize),
                    (straight, rows.abs_diff(cols) as usize),
                ]
            }
        }
    }
}

/// Writes a route, span by span.
pub struct Speller {
    ways: Ways,
    letters: Vec<u8>,
    steps: [usize; 2],
}

/// Most runs are short, and copying a fixed block and cutting it back is quicker than a loop.
const BLOCK: usize = 32;

/// Each move's letters, repeated to fill a block.
static BLOCKS: [[u8; BLOCK]; 8] = {
    let mut blocks = [[0; BLOCK]; 8];
    let mut place = 0;
    while place < 8 * BLOCK {
        let letters = Move::ALL[place / BLOCK].letters().as_bytes();
        blocks[place / BLOCK][place % BLOCK] = letters[place % letters.len()];
        place += 1;
    }
    blocks
};

impl Speller {
    /// Makes room for a route of this weight.
    pub fn new(ways: Ways, weight: Weight) -> Self {
        let most_letters = match ways {
            Ways::Four => u64::from(weight),
            Ways::Eight => 4 * u64::from(weight) / ways.weights().1,
        };
        Self {
            ways,
            letters: Vec::with_capacity(most_letters as usize + BLOCK),
            steps: [0; 2],
        }
    }

    pub fn push(&mut self, span: Span) {
        for (step, count) in span.moves(self.ways) {
            self.steps[usize::from(step.is_diagonal())] += count;
            let end = self.letters.len() + count * step.letters().len();
            loop {
                self.letters.extend_from_slice(&BLOCKS[step as usize]);
                if self.letters.len() >= end {
                    break;
                }
            }
            self.letters.truncate(end);
        }
    }

    pub fn finish(self, end: Cell) -> Route {
        Route {
            letters: String::from_utf8(self.letters).expect("moves are spelt in ASCII"),
            straight_steps: self.steps[0],
            diagonal_steps: self.steps[1],
            end,
        }
    }
}
