//! Computes a byte for each cell that says which of its neighbours are open.
//!
//! Invariant: bit `m` is set only if `Move::ALL[m]` leads to an open cell inside the maze, without
//! crossing a wall between cells. Searches therefore need no border, and never wrap from one row to
//! the next. A diagonal move counts as crossing such a wall if either way round it does.

use crate::maze::{Grid, Move, OPEN};
use crate::routing::search::grid::Moves;

/// The number of cells that are processed together, so that all passes over them stay in the
/// first-level cache.
const CHUNK: usize = 8192;

const fn bit(step: Move) -> u8 {
    1 << step as u8
}

/// The mask of every cell, for the first `directions` moves.
pub fn neighbour_masks(maze: &Grid, directions: usize) -> Vec<u8> {
    let mut masks = vec![0; maze.cells().len()];
    for (chunk, first) in masks.chunks_mut(CHUNK).zip((0..).step_by(CHUNK)) {
        write_neighbour_masks(maze, directions, first, chunk);
    }
    masks
}

/// Writes the masks of the cells from offset `first` on into `masks`, which must be zeroed.
#[inline]
pub fn write_neighbour_masks(maze: &Grid, directions: usize, first: usize, masks: &mut [u8]) {
    let width = maze.width() as usize;
    let beyond = |step: Move| {
        let (down, right) = step.delta();
        first as isize + down as isize * width as isize + right as isize
    };
    for &step in &Move::ALL[..directions] {
        for (mask, &neighbour) in paired(masks, maze.cells(), beyond(step)) {
            *mask |= if neighbour == OPEN { bit(step) } else { 0 };
        }
    }

    let to_last_column = width - 1 - first % width;
    let to_first_column = (to_last_column + 1) % width;
    for (skipped, outward) in [
        (to_first_column, [Move::W, Move::NW, Move::SW]),
        (to_last_column, [Move::E, Move::NE, Move::SE]),
    ] {
        for mask in masks.iter_mut().skip(skipped).step_by(width) {
            *mask &= !outward.map(bit).iter().sum::<u8>();
        }
    }

    if let Some(walls) = maze.inner_walls() {
        for (step, walls, from) in [
            (Move::E, &walls.east, first as isize),
            (Move::W, &walls.east, beyond(Move::W)),
            (Move::S, &walls.south, first as isize),
            (Move::N, &walls.south, beyond(Move::N)),
        ] {
            for (mask, &wall) in paired(masks, walls, from) {
                *mask &= !(wall << step as u8);
            }
        }
        if directions == 4 {
            return;
        }
        for (mask, offset) in masks.iter_mut().zip(first..) {
            let cell = maze.cell_at(offset);
            for step in Moves(*mask & 0xf0) {
                if maze.ways_round(cell, step).contains(&None) {
                    *mask &= !bit(step);
                }
            }
        }
    }
}

/// Pairs each mask with the byte of `plane` at the same index plus `from`, skipping those that fall
/// outside the plane.
fn paired<'a>(
    masks: &'a mut [u8],
    plane: &'a [u8],
    from: isize,
) -> impl Iterator<Item = (&'a mut u8, &'a u8)> {
    let masks = masks.get_mut((-from).max(0) as usize..).unwrap_or_default();
    let plane = plane.get(from.max(0) as usize..).unwrap_or_default();
    masks.iter_mut().zip(plane)
}
