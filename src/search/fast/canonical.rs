//! A* over only the moves that jump point search would make, but a step at a time. It is for
//! eight-way mazes so cluttered that a jump would cover a cell or two, with one cost and one goal.
//!
//! Invariant: a bucket is 1/32 of a step wide, and the estimate is scaled by 31/32. So every step
//! leads to a later bucket, and a cell's length is final by the time that its bucket comes up.

use std::f64::consts::SQRT_2;

use crate::maze::{Cell, Move, Task};
use crate::search::graph::Graph;
use crate::search::marks::{GOAL, ORIGIN, REACHED, SETTLED, entered};
use crate::search::pruning::Pruning;
use crate::search::workspace::{Scratch, lengthen};
use crate::search::{Floor, Meter, Progress};

/// More than one step can span: 63 times √2.
const BUCKETS: usize = 128;

pub struct Canonical {
    goal: Cell,
    /// The cells in each bucket. The buckets lie side by side in the workspace's `ring`.
    counts: Box<[usize; BUCKETS]>,
    current: usize,
}

impl Canonical {
    fn bucket_room(cells: usize) -> usize {
        cells / 512 + 16
    }

    pub fn bytes_for(cells: usize) -> usize {
        BUCKETS * (Self::bucket_room(cells) * size_of::<Cell>() + size_of::<usize>())
    }

    pub fn new(floor: &Floor, task: &Task, scratch: &mut Scratch) -> Self {
        let (start, room) = (
            floor.maze().offset(task.start),
            Self::bucket_room(floor.cells()),
        );
        lengthen(&mut scratch.costs, floor.cells());
        lengthen(&mut scratch.ring, BUCKETS * room);
        scratch.marks.edit().add(start, ORIGIN | REACHED);
        scratch.costs[start] = 0.0;
        let (goal, mut counts) = (task.goals[0], Box::new([0; BUCKETS]));
        let current = bucket(task.start, 0.0, goal);
        (scratch.ring[current * room], counts[current]) = (task.start, 1);
        Self {
            goal,
            counts,
            current,
        }
    }

    /// `None` if a bucket overflows, as it does when the maze is open after all.
    #[inline(never)]
    pub fn advance(
        &mut self,
        floor: &Floor,
        task: &Task,
        scratch: &mut Scratch,
        meter: &mut Meter,
    ) -> Option<Progress<usize>> {
        let graph = Graph::new(floor, task.diagonal, &scratch.barred);
        let (pruning, room) = (
            Pruning::new(task.diagonal),
            Self::bucket_room(graph.cells()),
        );
        let (mut marks, lengths) = (scratch.marks.edit(), &mut scratch.costs[..graph.cells()]);
        let (ring, counts) = (&mut scratch.ring[..], &mut *self.counts);
        let (width, goal) = (graph.maze.width() as usize, self.goal);
        let moves = Move::ALL.map(|step| (step.delta(), step.length()));
        while meter.has_budget() {
            let mut onward = (self.current..self.current + BUCKETS).map(|it| it % BUCKETS);
            let Some(current) = onward.find(|&it| counts[it] > 0) else {
                return Some(Progress::Exhausted);
            };
            let burst = counts[current].min(meter.budget);
            self.current = current;
            for done in 0..burst {
                counts[current] -= 1;
                let place = ring[current * room + counts[current]];
                let cell = place.row as usize * width + place.col as usize;
                let mark = marks.get(cell);
                if mark & (SETTLED | GOAL) != 0 {
                    if mark & GOAL == 0 {
                        continue;
                    }
                    meter.visit_many(done + 1);
                    return Some(Progress::Reached(cell));
                }
                marks.amend(cell, mark | SETTLED);

                let length = lengths[cell];
                for step in pruning.successors(mark, graph.open_neighbours(cell)) {
                    let ((down, right), step_length) = moves[step as usize];
                    let (next, length) = (graph.strides.after(cell, step), length + step_length);
                    let mark = marks.get(next);
                    if mark & REACHED != 0 && (mark & SETTLED != 0 || length >= lengths[next]) {
                        continue;
                    }
                    marks.set(next, entered(mark, step));
                    lengths[next] = length;
                    let place = Cell::new(
                        place.row.wrapping_add_signed(down),
                        place.col.wrapping_add_signed(right),
                    );
                    let bucket = bucket(place, length, goal);
                    if counts[bucket] == room {
                        meter.visit_many(done + 1);
                        return None;
                    }
                    ring[bucket * room + counts[bucket]] = place;
                    counts[bucket] += 1;
                }
            }
            meter.visit_many(burst);
        }
        Some(Progress::Paused)
    }
}

#[inline]
fn bucket(cell: Cell, length: f64, goal: Cell) -> usize {
    /// Adding this leaves a number's whole part, rounded, in the low bits.
    const ROUNDER: f64 = (1_u64 << 52) as f64;
    let (rows, cols) = (cell.row.abs_diff(goal.row), cell.col.abs_diff(goal.col));
    let estimate =
        31.0 * f64::from(rows.max(cols)) + 31.0 * (SQRT_2 - 1.0) * f64::from(rows.min(cols));
    (32.0 * length + estimate + ROUNDER).to_bits() as usize % BUCKETS
}
