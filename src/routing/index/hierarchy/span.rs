//! A span is a stretch of route with no obstacle in it. This file gives its weight and its moves.

use crate::maze::{Cell, Move, RouteBuilder};
use crate::routing::index::weights::{Connectivity, MAX_WEIGHT, Weight};

/// The displacement from one cell to another, in rows and columns.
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

    /// The cell to which it leads from `start`.
    pub fn end_from(self, start: Cell) -> Cell {
        Cell::new(
            start.row.wrapping_add_signed(self.down),
            start.col.wrapping_add_signed(self.right),
        )
    }

    #[inline]
    pub fn weight(self, connectivity: Connectivity) -> Weight {
        let (rows, cols) = (self.down.unsigned_abs(), self.right.unsigned_abs());
        let (straight, diagonal) = connectivity.weights();
        let weight =
            u64::from(rows.abs_diff(cols)) * straight + u64::from(rows.min(cols)) * diagonal;
        weight.min(MAX_WEIGHT.into()) as Weight
    }

    /// A shortest way across an empty grid, as two moves with the number of times to repeat each.
    #[inline]
    pub fn moves(self, connectivity: Connectivity) -> [(Move, usize); 2] {
        let (rows, cols) = (self.down.unsigned_abs(), self.right.unsigned_abs());
        let (north, west) = (usize::from(self.down < 0), usize::from(self.right < 0));
        let (vertical, horizontal) = ([Move::S, Move::N][north], [Move::E, Move::W][west]);
        match connectivity {
            Connectivity::Four => [(vertical, rows as usize), (horizontal, cols as usize)],
            Connectivity::Eight => {
                let diagonal = [[Move::SE, Move::SW], [Move::NE, Move::NW]][north][west];
                let straight = if rows > cols { vertical } else { horizontal };
                [
                    (diagonal, rows.min(cols) as usize),
                    (straight, rows.abs_diff(cols) as usize),
                ]
            }
        }
    }

    /// Writes the same cells as [`Self::write_route`] does, from the last to the first.
    pub fn write_route_back(self, connectivity: Connectivity, route: &mut RouteBuilder) {
        for (step, count) in self.moves(connectivity).into_iter().rev() {
            route.repeat::<false>(step.opposite(), count);
        }
    }

    #[inline]
    pub fn write_route(self, connectivity: Connectivity, route: &mut RouteBuilder) {
        for (step, count) in self.moves(connectivity) {
            route.repeat::<false>(step, count);
        }
    }
}
