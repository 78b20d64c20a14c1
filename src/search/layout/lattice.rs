//! A maze that is drawn on a lattice, as a maze of half its height and width.
//!
//! Most generated mazes have a junction on every other row and column, a passage or a wall between
//! neighbouring junctions, and a wall at every remaining cell: the posts.
//!
//! Invariant: every post is a wall. So a passage touches nothing but its two junctions, and a route
//! is a walk between junctions, with at most one more step at either end.

use crate::maze::{Cell, Grid, Move, OPEN, Solution, Task};
use crate::search::Floor;

const STRAIGHT: [Move; 4] = [Move::S, Move::N, Move::E, Move::W];

#[derive(Debug)]
pub struct Lattice {
    /// A cell for each junction. Only its size and its neighbour masks mean anything.
    pub junctions: Floor,
    /// The first junction.
    corner: Cell,
}

impl Lattice {
    pub fn bytes_for(maze: &Grid) -> usize {
        // Six half rows are needed while it is built.
        let (height, width) = (
            maze.height().div_ceil(2) as usize,
            maze.width().div_ceil(2) as usize,
        );
        usize::from(Self::suits(maze)) * (size_of::<Self>() + (2 * height + 6) * width)
    }

    fn suits(maze: &Grid) -> bool {
        maze.height().min(maze.width()) >= 16 && maze.inner_walls().is_none()
    }

    pub fn find(maze: &Grid) -> Option<Self> {
        if !Self::suits(maze) {
            return None;
        }
        let rows = || maze.cells().chunks_exact(maze.width() as usize);
        let has_solid_posts = |corner: &Cell| {
            rows().skip(1 - corner.row as usize).step_by(2).all(|row| {
                let (pairs, last) = row[1 - corner.col as usize..].as_chunks::<2>();
                let is_open = |pair: &[u8; 2]| u16::from_le_bytes(*pair) as u8 == OPEN;
                !pairs
                    .iter()
                    .fold(last == [OPEN], |any, pair| any | is_open(pair))
            })
        };
        let corners = [(1, 1), (0, 0), (0, 1), (1, 0)].map(|(row, col)| Cell::new(row, col));
        let corner = corners.into_iter().find(has_solid_posts)?;

        let (height, width) = (
            (maze.height() - corner.row).div_ceil(2),
            (maze.width() - corner.col).div_ceil(2),
        );
        let masks = neighbour_masks(maze, corner, height as usize, width as usize);
        let junctions = Grid::new(height, width, vec![OPEN; masks.len()]);
        Some(Self {
            junctions: Floor::with_four_neighbours(junctions, masks),
            corner,
        })
    }

    /// The junction that an open cell is, or else the open ones at the ends of its passage.
    pub fn junctions_at<'a>(
        &'a self,
        maze: &'a Grid,
        cell: Cell,
    ) -> impl Iterator<Item = Cell> + 'a {
        let around = STRAIGHT.into_iter().map(move |step| step.from(cell));
        let is_junction =
            |it: &Cell| it.row % 2 == self.corner.row && it.col % 2 == self.corner.col;
        (around
            .chain([cell])
            .filter(|&it| maze.is_open(it))
            .filter(is_junction))
        .map(|junction| Cell::new(junction.row / 2, junction.col / 2))
    }

    /// Turns a route between junctions at the task's start and at its goal into the task's route.
    pub fn refine(&self, task: &Task, coarse: &Solution, cost_a_step: f64) -> Solution {
        let place =
            |it: Cell| Cell::new(2 * it.row + self.corner.row, 2 * it.col + self.corner.col);
        let link = |from: Cell, to: Cell| {
            let step = STRAIGHT.into_iter().find(|step| step.from(from) == to);
            step.map_or("", Move::letters).as_bytes()
        };
        let (goal, mut letters) = (task.goals[0], Vec::with_capacity(2 * coarse.steps + 2));
        letters.extend(link(task.start, place(coarse.start)));
        letters.extend(coarse.route.bytes().flat_map(|letter| [letter; 2]));
        letters.extend(link(coarse.end.map_or(goal, place), goal));
        Solution {
            steps: letters.len(),
            cost: cost_a_step * letters.len() as f64,
            route: String::from_utf8(letters).expect("moves are written in ASCII"),
            start: task.start,
            end: Some(goal),
            ..*coarse
        }
    }
}

/// For each junction, a bit for each open junction that an open passage leads to.
fn neighbour_masks(maze: &Grid, corner: Cell, height: usize, width: usize) -> Vec<u8> {
    // Splits a row, from the corner's column on, into its even and its odd cells: 1 where open.
    let split = |row: usize, [even, odd]: &mut [Vec<u8>; 2]| {
        let mut rows = maze.cells().chunks_exact(maze.width() as usize);
        let cells = rows
            .nth(corner.row as usize + row)
            .map_or(&[][..], |it| &it[corner.col as usize..]);
        let (pairs, last) = cells.as_chunks::<2>();
        for ((even, odd), &pair) in even.iter_mut().zip(odd.iter_mut()).zip(pairs) {
            let pair = u16::from_le_bytes(pair);
            (*even, *odd) = (
                u8::from(pair as u8 == OPEN),
                u8::from((pair >> 8) as u8 == OPEN),
            );
        }
        if let [last] = last {
            even[pairs.len()] = u8::from(*last == OPEN);
        }
    };
    let mut masks = vec![0; height * width];
    let [mut above, mut between, mut level] = [(); 3].map(|()| [vec![0; width], vec![0; width]]);
    for row in 0..height {
        split(2 * row, &mut level);
        let [junctions, passages] = &level;
        let (earlier, later) = masks.split_at_mut(row * width);
        join(later, Move::E, [junctions, passages, &junctions[1..]]);
        join(
            &mut later[1..],
            Move::W,
            [junctions, passages, &junctions[1..]],
        );
        if row > 0 {
            split(2 * row - 1, &mut between);
            join(
                &mut earlier[(row - 1) * width..],
                Move::S,
                [&above[0], &between[0], junctions],
            );
            join(later, Move::N, [&above[0], &between[0], junctions]);
        }
        std::mem::swap(&mut above, &mut level);
    }
    masks
}

/// Sets the move's bit wherever a junction, a passage and the next junction are all open.
fn join(masks: &mut [u8], step: Move, [one, passages, other]: [&[u8]; 3]) {
    for (((mask, one), passage), other) in masks.iter_mut().zip(one).zip(passages).zip(other) {
        *mask |= (one & passage & other) << step as u8;
    }
}
