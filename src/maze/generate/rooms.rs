//! Rooms, made by dividing the floor again and again with walls that have doors.
//!
//! Walls stand on even rows and columns and doors on odd ones, so no later wall blocks a door.

use std::ops::Range;

use super::{Dice, marked};
use crate::maze::{Cell, Grid, OPEN, WALL};

/// A floor with a longer side than this is divided.
const LONGEST_ROOM: usize = 11;
/// A wall has one door in each stretch of this length, which is even.
const DOOR_SPACING: usize = 12;

pub fn draw(height: u32, width: u32, dice: &mut Dice) -> Option<Grid> {
    let stride = width as usize;
    let mut cells = vec![WALL; height as usize * stride];
    let mut floors = vec![(1..height as usize - 1, 1..stride - 1)];
    while let Some((rows, cols)) = floors.pop() {
        dice.tick()?;
        if rows.len().max(cols.len()) <= LONGEST_ROOM {
            for row in rows {
                cells[row * stride..][cols.clone()].fill(OPEN);
            }
        } else if rows.len() > cols.len() {
            let wall = place_wall(&rows, dice);
            doors(&cols, dice).for_each(|col| cells[wall * stride + col] = OPEN);
            floors.extend([(rows.start..wall, cols.clone()), (wall + 1..rows.end, cols)]);
        } else {
            let wall = place_wall(&cols, dice);
            doors(&rows, dice).for_each(|row| cells[row * stride + wall] = OPEN);
            floors.extend([(rows.clone(), cols.start..wall), (rows, wall + 1..cols.end)]);
        }
    }
    let goal = Cell::new(height - 2, width - 2);
    Some(marked(
        Grid::new(height, width, cells),
        Cell::new(1, 1),
        goal,
    ))
}

/// An even place in the middle half of a side, which keeps the stack of floors shallow.
fn place_wall(side: &Range<usize>, dice: &mut Dice) -> usize {
    (side.start + side.len() / 4 + dice.below(side.len() / 2)).next_multiple_of(2)
}

fn doors(wall: &Range<usize>, dice: &mut Dice) -> impl Iterator<Item = usize> {
    wall.clone().step_by(DOOR_SPACING).map(move |first| {
        let stretch = DOOR_SPACING.min(wall.end - first);
        first + 2 * dice.below(stretch.div_ceil(2))
    })
}
