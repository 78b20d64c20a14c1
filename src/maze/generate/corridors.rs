//! Long corridors: a random depth-first walk that backs up when it is stuck.

use super::{Dice, Lattice};
use crate::maze::{Cell, Move};

/// Joins every junction into one tree. Each arrow points back along the walk.
pub fn carve(lattice: &mut Lattice, dice: &mut Dice) -> Option<()> {
    let first = Cell::new(
        dice.below(lattice.rows as usize) as u32,
        dice.below(lattice.cols as usize) as u32,
    );
    let mut at = first;
    loop {
        dice.tick()?;
        let untouched = lattice.neighbours(at, |next| lattice.passages(next) == 0);
        if untouched != 0 {
            let step = Move::ALL[dice.one_of(untouched)];
            at = lattice.open(at, step);
            lattice.set_arrow(at, step.opposite());
        } else if at == first {
            return Some(());
        } else {
            at = lattice.arrow(at).from(at);
        }
    }
}
