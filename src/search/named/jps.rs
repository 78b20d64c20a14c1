//! Jump point search: A* over only the cells where a cheapest route may have to turn.
//!
//! Invariant: a cell's parent lies straight behind it, along its arrival, with only free cells
//! between them. Costs are counted in steps, as all cells cost the same.

use super::jump::{Scanner, branches, forced, successors};
use crate::maze::{Cell, Move, Task};
use crate::search::frontier::{Heap, Ranked};
use crate::search::graph::Moves;
use crate::search::heuristic::Heuristic;
use crate::search::layout::BitLines;
use crate::search::marks::{GOAL, ORIGIN, REACHED, SETTLED, arrival, entered};
use crate::search::route::Trail;
use crate::search::workspace::{Scratch, lengthen};
use crate::search::{Event, Meter, Observer, Progress, Terrain};

/// A longer leading move stops here and goes on later, if the estimates still favour it.
const LONGEST_SWEEP: u32 = 32;

pub struct Jps {
    heuristic: Heuristic,
    transposed_goals: Vec<Cell>,
    /// The terrain's rows and columns with the blocked cells closed, if there are any.
    patched: Option<Box<(BitLines, BitLines)>>,
}

impl Jps {
    pub fn bytes_for(terrain: &Terrain, task: &Task) -> usize {
        let patched = if task.blocked.is_empty() {
            0
        } else {
            terrain.bit_lines_bytes()
        };
        let labels = terrain.cells() * (size_of::<f64>() + size_of::<u32>());
        labels + Heap::bytes_for(terrain.cells()) + patched + size_of_val(&*task.goals)
    }

    pub fn new(terrain: &Terrain, task: &Task, scratch: &mut Scratch) -> Self {
        let start = terrain.maze().offset(task.start);
        lengthen(&mut scratch.costs, terrain.cells());
        lengthen(&mut scratch.parents, terrain.cells());
        scratch.marks.edit().add(start, ORIGIN | REACHED);
        (scratch.costs[start], scratch.parents[start]) = (0.0, start as u32);
        scratch.heap.reset(terrain.cells(), true);
        scratch.heap.push(0.0, 0.0, start);

        let transpose = |goal: &Cell| Cell::new(goal.col, goal.row);
        let mut transposed_goals: Vec<_> = task.goals.iter().map(transpose).collect();
        transposed_goals.sort_unstable();
        let patched = (!task.blocked.is_empty()).then(|| {
            let (mut rows, mut columns) = (terrain.rows().clone(), terrain.columns().clone());
            for cell in &task.blocked {
                rows.close(cell.row, cell.col);
                columns.close(cell.col, cell.row);
            }
            Box::new((rows, columns))
        });
        Self {
            heuristic: Heuristic::new(&task.goals, task.diagonal),
            transposed_goals,
            patched,
        }
    }

    pub fn advance<O: Observer>(
        &self,
        terrain: &Terrain,
        task: &Task,
        scratch: &mut Scratch,
        meter: &mut Meter,
        observer: &mut O,
    ) -> Progress<Trail> {
        let (maze, unit) = (terrain.maze(), terrain.cost_range().least);
        let (rows, columns) = match self.patched.as_deref() {
            Some((rows, columns)) => (rows, columns),
            None => (terrain.rows(), terrain.columns()),
        };
        let scanner = Scanner {
            rows,
            columns,
            diagonal: task.diagonal,
            goals: &task.goals,
            transposed_goals: &self.transposed_goals,
        };
        let event = |cell, parent, length: f64| Event {
            cell,
            parent,
            cost: unit * length,
            estimate: unit * self.heuristic.distance(cell),
        };
        let mut marks = scratch.marks.edit();
        while meter.has_budget() {
            let Some(offset) = scratch.heap.pop() else {
                return Progress::Exhausted;
            };
            meter.charge(1);
            let mark = marks.get(offset);
            if mark & SETTLED != 0 {
                continue;
            }
            marks.set(offset, mark | SETTLED);
            meter.visit();
            let (cell, length) = (maze.cell_at(offset), scratch.costs[offset]);
            if O::WATCHING {
                let parent = maze.cell_at(scratch.parents[offset] as usize);
                observer.visit(event(cell, parent, length));
            }
            if mark & GOAL != 0 {
                return Progress::Reached(Trail::Jumps(offset));
            }

            let open = scanner.open_neighbours(cell);
            let moves = match mark & ORIGIN {
                0 => successors(task.diagonal, arrival(mark), open),
                _ => Moves::legal(task.diagonal, open.0),
            };
            for step in moves {
                let Some(steps) = jump(&scanner, task, cell, step, meter) else {
                    continue;
                };
                let landing = along(cell, step, steps);
                let (next, length) = (
                    maze.offset(landing),
                    length + f64::from(steps) * step.length(),
                );
                let mark = marks.get(next);
                if mark & SETTLED != 0 || (mark & REACHED != 0 && length >= scratch.costs[next]) {
                    continue;
                }
                marks.set(next, entered(mark, step));
                (scratch.costs[next], scratch.parents[next]) = (length, offset as u32);
                let estimate = self.heuristic.distance(landing);
                scratch.heap.push(length + estimate, estimate, next);
                if O::WATCHING {
                    observer.join_frontier(event(landing, cell, length));
                }
            }
        }
        Progress::Paused
    }
}

fn along(cell: Cell, step: Move, steps: u32) -> Cell {
    let (down, right) = step.delta();
    Cell::new(
        cell.row.wrapping_add_signed(down * steps as i32),
        cell.col.wrapping_add_signed(right * steps as i32),
    )
}

/// The steps along a legal move to the next cell worth a visit.
fn jump(scanner: &Scanner, task: &Task, from: Cell, step: Move, meter: &mut Meter) -> Option<u32> {
    meter.charge(1);
    let Some((one, other)) = branches(task.diagonal, step) else {
        return scanner.scan(from, step);
    };
    let mut cell = from;
    for steps in 1..LONGEST_SWEEP {
        meter.charge(2);
        cell = step.from(cell);
        let open = scanner.open_neighbours(cell);
        if task.is_goal(cell)
            || forced(task.diagonal, step, open) != 0
            || scanner.scan(cell, one).is_some()
            || scanner.scan(cell, other).is_some()
        {
            return Some(steps);
        }
        if !Moves::legal(task.diagonal, open.0).contains(step) {
            return None;
        }
    }
    Some(LONGEST_SWEEP)
}
