//! Stretches of route with nothing in the way, and their weights.

use std::f64::consts::SQRT_2;

use crate::maze::{Cell, Move, RouteBuilder};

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

    /// The straight and the diagonal steps of any route of this weight, which is below [`HEAVIEST`].
    fn steps(self, weight: Weight) -> (u64, u64) {
        /// Times the weight of a diagonal step, this is 1 modulo that of a straight one.
        const INVERSE: u64 = 19_601;
        const WEIGHTS: (u64, u64) = Ways::Eight.weights();
        let weight = u64::from(weight);
        if self == Self::Four {
            return (weight, 0);
        }
        let diagonal = weight * INVERSE % WEIGHTS.0;
        ((weight - diagonal * WEIGHTS.1) / WEIGHTS.0, diagonal)
    }

    pub fn length(self, weight: Weight) -> f64 {
        let (straight, diagonal) = self.steps(weight);
        straight as f64 + diagonal as f64 * SQRT_2
    }

    /// A builder with room for a route of this weight.
    pub fn builder(self, weight: Weight) -> RouteBuilder {
        let (straight, diagonal) = self.steps(weight);
        RouteBuilder::with_capacity(
            straight as usize + diagonal as usize * Move::SE.letters().len(),
        )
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

    #[inline]
    pub fn spell(self, ways: Ways, route: &mut RouteBuilder) {
        for (step, count) in self.moves(ways) {
            route.run(step, count);
        }
    }
}
