//! Long corridors: a random depth-first walk that backs up when it is stuck.

use super::{Carving, Dice};
use crate::maze::{Cell, Move};

/// Joins every junction into one tree. Each arrow points back along the walk.
pub fn carve(carving: &mut Carving, dice: &mut Dice) -> Option<()> {
    let first = Cell::new(
        dice.below(carving.rows as usize) as u32,
        dice.below(carving.cols as usize) as u32,
    );
    let mut at = first;
    loop {
        dice.tick()?;
        let untouched = carving.neighbours(at, |next| carving.passages(next) == 0);
        if untouched != 0 {
            let step = Move::ALL[dice.one_of(untouched)];
            at = carving.open(at, step);
            carving.set_arrow(at, step.opposite());
        } else if at == first {
            return Some(());
        } else {
            at = carving.arrow(at).from(at);
        }
    }
}
