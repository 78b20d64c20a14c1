//! Loops, made by breaking through at dead ends.

use super::{Dice, Lattice};
use crate::maze::{Cell, Move};

/// Gives this share of the dead ends a second passage.
pub fn open_dead_ends(lattice: &mut Lattice, share: f64, dice: &mut Dice) -> Option<()> {
    if share == 0.0 {
        return Some(());
    }
    for row in 0..lattice.rows {
        for col in 0..lattice.cols {
            dice.tick()?;
            let at = Cell::new(row, col);
            let passages = lattice.passages(at);
            if passages.is_power_of_two() && dice.chance(share) {
                let walls = lattice.neighbours(at, |_| true) & !passages;
                if walls != 0 {
                    lattice.open(at, Move::ALL[dice.one_of(walls)]);
                }
            }
        }
    }
    Some(())
}
