//! The reachable cells that lie nearest a goal in a straight line.

mod envelope;
mod stand_ins;

pub use envelope::Nearest;
pub use stand_ins::StandIns;

use crate::maze::{Cell, Diagonal};

fn squared_distance(a: Cell, b: Cell) -> i64 {
    i64::from(a.row.abs_diff(b.row)).pow(2) + i64::from(a.col.abs_diff(b.col)).pow(2)
}

/// The simplest rule that reaches the same cells. Under most, two straight steps can replace any
/// diagonal one.
fn for_flooding(diagonal: Diagonal) -> Diagonal {
    match diagonal {
        Diagonal::Always => Diagonal::Always,
        _ => Diagonal::Never,
    }
}
