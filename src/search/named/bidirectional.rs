//! Breadth-first search from the start and from the goals at once.
//!
//! Invariant: a side finishes a whole depth before the other moves. So a side can only touch the
//! other's newest cells, and the first touch lies on a route of the fewest steps.

use super::odometer::describe;
use crate::maze::Task;
use crate::search::graph::Graph;
use crate::search::marks::{BACKWARD, GOAL, ORIGIN, REACHED, entered};
use crate::search::route::Trail;
use crate::search::workspace::Scratch;
use crate::search::{Floor, Meter, Observer, Progress};

/// The mark of each side's cells.
const SIDES: [u8; 2] = [0, BACKWARD];

pub struct Bidirectional {
    side: usize,
    depths: [usize; 2],
    left_at_depth: usize,
}

impl Bidirectional {
    pub fn new(floor: &Floor, task: &Task, scratch: &mut Scratch) -> Self {
        let (maze, mut marks) = (floor.maze(), scratch.marks.edit());
        let [forward, backward] = &mut scratch.queues;
        forward.reset(floor.cells());
        backward.reset(floor.cells());
        marks.add(maze.offset(task.start), ORIGIN | REACHED);
        forward.push(maze.offset(task.start));
        for &goal in &task.goals {
            if goal != task.start && maze.is_open(goal) && !task.is_blocked(goal) {
                marks.set(maze.offset(goal), ORIGIN | REACHED | BACKWARD);
                backward.push(maze.offset(goal));
            }
        }
        Self {
            side: 0,
            depths: [0; 2],
            left_at_depth: 1,
        }
    }

    pub fn advance<O: Observer>(
        &mut self,
        floor: &Floor,
        task: &Task,
        scratch: &mut Scratch,
        meter: &mut Meter,
        observer: &mut O,
    ) -> Progress<Trail> {
        let graph = Graph::new(floor, task.diagonal, &scratch.barred);
        let (mut marks, costs) = (scratch.marks.edit(), &mut scratch.costs);
        let queues = &mut scratch.queues;
        while meter.has_budget() {
            if self.left_at_depth == 0 {
                self.depths[self.side] += 1;
                // The smaller frontier goes next; equals take turns.
                if queues[1 - self.side].len() <= queues[self.side].len() {
                    self.side = 1 - self.side;
                }
                self.left_at_depth = queues[self.side].len();
                if self.left_at_depth == 0 {
                    return Progress::Exhausted;
                }
            }
            let (queue, depth) = (&mut queues[self.side], self.depths[self.side]);
            let cell = queue.front();
            queue.drop_front();
            self.left_at_depth -= 1;
            meter.visit();
            if O::WATCHING {
                observer.visit(describe(&graph, costs, cell, marks.get(cell), depth));
            }
            if marks.get(cell) & GOAL != 0 {
                return Progress::Reached(Trail::Arrivals(cell));
            }

            for step in graph.exits(cell) {
                let next = graph.strides.after(cell, step);
                if marks.get(next) & REACHED == 0 {
                    let mark = entered(SIDES[self.side], step);
                    marks.set(next, mark);
                    queue.push(next);
                    if O::WATCHING {
                        observer.join_frontier(describe(&graph, costs, next, mark, depth + 1));
                    }
                } else if marks.get(next) & BACKWARD != SIDES[self.side] {
                    return Progress::Reached(match self.side {
                        0 => Trail::Meeting(cell, step),
                        _ => Trail::Meeting(next, step.opposite()),
                    });
                }
            }
        }
        Progress::Paused
    }
}
