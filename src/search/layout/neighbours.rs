//! A byte a cell that says which neighbours are open.
//!
//! Invariant: bit `m` is set only if `Move::ALL[m]` leads to an open cell inside the maze and
//! crosses no wall between cells. So searches need no border, and rows never wrap.

use crate::maze::{Maze, Move, OPEN};

/// Few enough cells that the passes over them stay in the first-level cache.
const CHUNK: usize = 8192;

const fn bit(step: Move) -> u8 {
    1 << step as u8
}

/// The masks for the first `directions` moves.
pub fn neighbour_masks(maze: &Maze, directions: usize) -> Vec<u8> {
    let (cells, width) = (maze.cells(), maze.width() as usize);
    let mut masks = vec![0; cells.len()];
    for (chunk, first) in masks.chunks_mut(CHUNK).zip((0..).step_by(CHUNK)) {
        for &step in &Move::ALL[..directions] {
            let (down, right) = step.delta();
            let source = first + down as isize * width as isize + right as isize;
            let masks = chunk
                .get_mut((-source).max(0) as usize..)
                .unwrap_or_default();
            let neighbours = cells.get(source.max(0) as usize..).unwrap_or_default();
            for (mask, &neighbour) in masks.iter_mut().zip(neighbours) {
                *mask |= if neighbour == OPEN { bit(step) } else { 0 };
            }
        }
    }
    for row in masks.chunks_exact_mut(width) {
        row[0] &= !(bit(Move::W) | bit(Move::NW) | bit(Move::SW));
        row[width - 1] &= !(bit(Move::E) | bit(Move::NE) | bit(Move::SE));
    }
    if let Some(walls) = maze.inner_walls() {
        bar(&mut masks, &walls.east, Move::E);
        bar(&mut masks[1..], &walls.east, Move::W);
        bar(&mut masks, &walls.south, Move::S);
        bar(&mut masks[width..], &walls.south, Move::N);
    }
    masks
}

fn bar(masks: &mut [u8], walls: &[u8], step: Move) {
    for (mask, &wall) in masks.iter_mut().zip(walls) {
        *mask &= !(wall << step as u8);
    }
}
