//! Breadth-first search.
//!
//! Invariant: the queue holds the rest of the cells at `depth`, then some at `depth + 1`.

use super::odometer::describe;
use crate::maze::{Cell, Diagonal};
use crate::search::graph::Graph;
use crate::search::marks::{GOAL, ORIGIN, REACHED, entered};
use crate::search::workspace::Scratch;
use crate::search::{Meter, Observer, Progress, Terrain};

pub struct Bfs {
    diagonal: Diagonal,
    depth: usize,
    left_at_depth: usize,
}

impl Bfs {
    pub fn new(terrain: &Terrain, start: Cell, diagonal: Diagonal, scratch: &mut Scratch) -> Self {
        let start = terrain.maze().offset(start);
        scratch.marks.edit().add(start, ORIGIN | REACHED);
        scratch.queues[0].reset(terrain.cells());
        scratch.queues[0].push(start);
        Self {
            diagonal,
            depth: 0,
            left_at_depth: 1,
        }
    }

    /// The steps to the cell last visited.
    pub fn depth(&self) -> usize {
        self.depth
    }

    /// Stops at each goal. Advancing again goes on to the next.
    pub fn advance<O: Observer>(
        &mut self,
        terrain: &Terrain,
        scratch: &mut Scratch,
        meter: &mut Meter,
        observer: &mut O,
    ) -> Progress<usize> {
        let graph = Graph::new(terrain, self.diagonal, &scratch.barred);
        let (mut marks, costs) = (scratch.marks.edit(), &mut scratch.costs);
        let queue = &mut scratch.queues[0];
        while meter.has_budget() {
            if self.left_at_depth == 0 {
                if queue.len() == 0 {
                    return Progress::Exhausted;
                }
                (self.depth, self.left_at_depth) = (self.depth + 1, queue.len());
            }
            let cell = queue.front();
            let mark = marks.get(cell);
            meter.visit();
            if O::WATCHING {
                observer.visit(describe(&graph, costs, cell, mark, self.depth));
            }
            if mark & GOAL != 0 {
                marks.set(cell, mark & !GOAL);
                return Progress::Reached(cell);
            }
            queue.drop_front();
            self.left_at_depth -= 1;

            for step in graph.exits(cell) {
                let next = graph.strides.after(cell, step);
                if marks.get(next) & REACHED == 0 {
                    let mark = entered(marks.get(next), step);
                    marks.set(next, mark);
                    queue.push(next);
                    if O::WATCHING {
                        observer.join_frontier(describe(&graph, costs, next, mark, self.depth + 1));
                    }
                }
            }
        }
        Progress::Paused
    }
}
