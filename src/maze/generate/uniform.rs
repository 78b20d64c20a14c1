//! Wilson's algorithm: random walks, with their loops erased, join the tree one by one.
//!
//! Unchecked, the walks take quadratic time in a long, thin maze. So the tree grows along the
//! longer side, and a walk turns back [`REACH`] times the shorter side ahead of where it began.
//! That changes nothing in a maze whose sides differ by less than that factor. In a longer one the
//! bias falls exponentially with the reach, since a walk that strays so far is almost always erased.

use super::{Carving, Dice};
use crate::maze::{Cell, Move};

const REACH: u32 = 5;

/// Joins every junction into one tree.
pub fn carve(carving: &mut Carving, dice: &mut Dice) -> Option<()> {
    let is_tall = carving.rows >= carving.cols;
    let long = carving.rows.max(carving.cols);
    let short = carving.rows.min(carving.cols);
    let junction = |along, across| {
        if is_tall {
            Cell::new(along, across)
        } else {
            Cell::new(across, along)
        }
    };
    // Any root gives the same distribution; walks find one far from the edges soonest.
    let root = junction(short / 2, short / 2);
    for along in 0..long {
        let fence = junction(long.min(along + REACH * short), short);
        for across in 0..short {
            dice.tick()?;
            join(carving, junction(along, across), root, fence, dice)?;
        }
    }
    Some(())
}

/// Walks from `first` to the tree, staying above and to the left of `fence`.
fn join(
    carving: &mut Carving,
    first: Cell,
    root: Cell,
    fence: Cell,
    dice: &mut Dice,
) -> Option<()> {
    let mut end = first;
    while end != root && carving.passages(end) == 0 {
        dice.tick()?;
        let step = Move::ALL[dice.below(4)];
        let next = step.from(end);
        if next.row < fence.row && next.col < fence.col {
            // Overwriting an arrow erases the loop that came back to it.
            carving.set_arrow(end, step);
            end = next;
        }
    }
    let mut at = first;
    while at != end {
        at = carving.open(at, carving.arrow(at));
    }
    Some(())
}
