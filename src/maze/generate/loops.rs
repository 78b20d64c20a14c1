//! Loops, made by breaking through at dead ends.

use super::{Carving, Dice};
use crate::maze::{Cell, Move};

/// Gives this share of the dead ends a second passage.
pub fn open_dead_ends(carving: &mut Carving, share: f64, dice: &mut Dice) -> Option<()> {
    if share == 0.0 {
        return Some(());
    }
    for row in 0..carving.rows {
        for col in 0..carving.cols {
            dice.tick()?;
            let at = Cell::new(row, col);
            let passages = carving.passages(at);
            if passages.is_power_of_two() && dice.chance(share) {
                let walls = carving.neighbours(at, |_| true) & !passages;
                if walls != 0 {
                    carving.open(at, Move::ALL[dice.one_of(walls)]);
                }
            }
        }
    }
    Some(())
}
