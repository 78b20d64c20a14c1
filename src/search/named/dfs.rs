//! Depth-first search, which gives the recursive search's route without a stack (Trémaux's rule, in
//! Lucas, "Récréations mathématiques", 1882).
//!
//! Invariant: the arrivals lead from the current cell back to the start, along the cells that the
//! recursion would hold. No cell is ever unmarked, so a sealed goal costs linear time.

use super::odometer::{self, describe};
use crate::maze::{Cell, Diagonal, Move};
use crate::search::graph::Graph;
use crate::search::marks::{GOAL, ORIGIN, REACHED, entered};
use crate::search::method::{Method, Running, Slice};
use crate::search::route::Trail;
use crate::search::workspace::Scratch;
use crate::search::{Floor, Meter, Observer, Progress};

pub const DFS: Method = Method {
    name: "DFS",
    may_suit: |_, _| false,
    suits: |_, _| false,
    is_optimal: |_, _| false,
    needs: |floor, task| odometer::needs(floor, task.diagonal),
    start: |floor, task, scratch| {
        scratch.mark_goals(floor.maze(), task.goals.iter().copied());
        Box::new(Dfs::new(floor, task.start, task.diagonal, scratch))
    },
    fallback: None,
};

const ORDER: [Move; 8] = {
    use Move::{E, N, NE, NW, S, SE, SW, W};
    [S, E, N, W, SE, NE, NW, SW]
};

struct Dfs {
    diagonal: Diagonal,
    cell: usize,
    depth: usize,
    /// False on coming back to the cell.
    first_time: bool,
}

impl Running for Dfs {
    fn resume(&mut self, slice: Slice) -> Option<Progress<Trail>> {
        let (floor, scratch, meter) = (slice.floor, slice.scratch, slice.meter);
        let progress = match slice.watcher {
            Some(mut watcher) => self.advance(floor, scratch, meter, &mut watcher),
            None => self.advance(floor, scratch, meter, &mut ()),
        };
        Some(progress.map(Trail::arrivals))
    }
}

impl Dfs {
    fn new(floor: &Floor, start: Cell, diagonal: Diagonal, scratch: &mut Scratch) -> Self {
        let cell = floor.maze().offset(start);
        scratch.marks.edit().add(cell, ORIGIN | REACHED);
        Self {
            diagonal,
            cell,
            depth: 0,
            first_time: true,
        }
    }

    fn advance<O: Observer>(
        &mut self,
        floor: &Floor,
        scratch: &mut Scratch,
        meter: &mut Meter,
        observer: &mut O,
    ) -> Progress<usize> {
        let graph = Graph::new(floor, self.diagonal, &scratch.barred);
        let (mut marks, costs) = (scratch.marks.edit(), &mut scratch.costs);
        while meter.has_budget() {
            let (cell, mark) = (self.cell, marks.get(self.cell));
            meter.charge(1);
            if self.first_time {
                meter.visits += 1;
                if O::WATCHING {
                    observer.visit(describe(&graph, costs, cell, mark, self.depth));
                }
                if mark & GOAL != 0 {
                    return Progress::Reached(cell);
                }
            }

            let exits = graph.exits(cell);
            let onward = ORDER.into_iter().find(|&step| {
                exits.contains(step) && marks.get(graph.strides.after(cell, step)) & REACHED == 0
            });
            self.first_time = onward.is_some();
            if let Some(step) = onward {
                (self.cell, self.depth) = (graph.strides.after(cell, step), self.depth + 1);
                let mark = entered(marks.get(self.cell), step);
                marks.set(self.cell, mark);
                if O::WATCHING {
                    observer.join_frontier(describe(&graph, costs, self.cell, mark, self.depth));
                }
            } else if mark & ORIGIN == 0 {
                (self.cell, self.depth) = (graph.parent(cell, mark), self.depth - 1);
            } else {
                return Progress::Exhausted;
            }
        }
        Progress::Paused
    }
}
