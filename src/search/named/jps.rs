//! Jump point search: A* over only the cells where a cheapest route may have to turn.
//!
//! Invariant: from a cell's parent, some number of one leading move and then some number of its
//! arrival lead to it through free cells. Costs are counted in steps, as all cells cost the same.

use super::scanner::{Axis, Comb, Scanner, transposed};
use crate::maze::{Cell, Diagonal, Grid, Move, Task};
use crate::search::frontier::{Heap, Rank, Ranked};
use crate::search::heuristic::Heuristic;
use crate::search::layout::BitLines;
use crate::search::marks::{GOAL, MarksMut, ORIGIN, REACHED, SETTLED, entered, is_waiting};
use crate::search::moves::between;
use crate::search::pruning::{Pruning, cuts_corners};
use crate::search::route::Trail;
use crate::search::workspace::{Scratch, lengthen};
use crate::search::{Event, Floor, Meter, Observer, Progress};

/// A longer leading move stops here and goes on later, if the estimates still favour it.
/// It must stay well within the stretch that a [`Comb`] holds.
const LONGEST_SWEEP: u32 = 20;

pub struct Jps {
    /// Whether a jump may bend from a leading move into a branch, without a visit at the bend.
    /// That is faster, but a trace could not draw it as one line.
    bends: bool,
    heuristic: Heuristic,
    transposed_goals: Vec<Cell>,
    /// The floor's rows and columns with the blocked cells closed, if there are any.
    patched: Option<Box<(BitLines, BitLines)>>,
}

impl Jps {
    /// The memory that it needs outside the workspace.
    pub fn bytes_for(floor: &Floor, task: &Task) -> usize {
        let patched = usize::from(!task.blocked.is_empty()) * floor.bit_lines_bytes();
        patched + size_of_val(&*task.goals)
    }

    pub fn new(floor: &Floor, task: &Task, bends: bool, scratch: &mut Scratch) -> Self {
        let start = floor.maze().offset(task.start);
        lengthen(&mut scratch.costs, floor.cells());
        lengthen(&mut scratch.parents, floor.cells());
        scratch.marks.edit().add(start, ORIGIN | REACHED);
        (scratch.costs[start], scratch.parents[start]) = (0.0, start as u32);
        let heuristic = Heuristic::new(&task.goals, task.diagonal);
        scratch.heap.reset(floor.cells(), true);
        scratch.heap.push(rank(&heuristic, task.start, 0.0), start);

        let mut transposed_goals: Vec<_> = task.goals.iter().copied().map(transposed).collect();
        transposed_goals.sort_unstable();
        let (rows, columns) = (floor.rows(), floor.columns());
        let patched = (!task.blocked.is_empty()).then(|| {
            let (mut rows, mut columns) = (rows.clone(), columns.clone());
            for cell in &task.blocked {
                rows.close(cell.row, cell.col);
                columns.close(cell.col, cell.row);
            }
            Box::new((rows, columns))
        });
        Self {
            bends,
            heuristic,
            transposed_goals,
            patched,
        }
    }

    pub fn advance(
        &self,
        floor: &Floor,
        task: &Task,
        scratch: &mut Scratch,
        meter: &mut Meter,
        observer: &mut impl Observer,
    ) -> Progress<Trail> {
        let (rows, columns) = match self.patched.as_deref() {
            Some((rows, columns)) => (rows, columns),
            None => (floor.rows(), floor.columns()),
        };
        let mut slice = Slice {
            jps: self,
            maze: floor.maze(),
            unit: floor.cost_range().least,
            diagonal: task.diagonal,
            pruning: Pruning::new(task.diagonal),
            scanner: &Scanner {
                rows: Axis::new(rows, &task.goals),
                columns: Axis::new(columns, &self.transposed_goals),
            },
            marks: scratch.marks.edit(),
            lengths: &mut scratch.costs,
            parents: &mut scratch.parents,
            heap: &mut scratch.heap,
            observer,
        };
        if cuts_corners(task.diagonal) {
            slice.run::<true>(meter)
        } else {
            slice.run::<false>(meter)
        }
    }
}

fn rank(heuristic: &Heuristic, cell: Cell, length: f64) -> Rank {
    let estimate = heuristic.distance(cell);
    Rank {
        key: length + estimate,
        estimate,
    }
}

/// A place that a jump has got to.
#[derive(Clone, Copy)]
struct Spot {
    cell: Cell,
    /// From the start.
    length: f64,
    /// The offset of the cell that is being visited.
    parent: usize,
}

impl Spot {
    fn along(self, step: Move, steps: u32) -> Self {
        let (down, right) = step.delta();
        let row = self.cell.row.wrapping_add_signed(down * steps as i32);
        let col = self.cell.col.wrapping_add_signed(right * steps as i32);
        Self {
            cell: Cell::new(row, col),
            length: self.length + f64::from(steps) * step.length(),
            ..self
        }
    }
}

/// All that one slice of the search borrows.
struct Slice<'a, O> {
    jps: &'a Jps,
    maze: &'a Grid,
    unit: f64,
    diagonal: Diagonal,
    pruning: Pruning,
    scanner: &'a Scanner<'a>,
    marks: MarksMut<'a>,
    lengths: &'a mut [f64],
    parents: &'a mut [u32],
    heap: &'a mut Heap,
    observer: &'a mut O,
}

impl<O: Observer> Slice<'_, O> {
    fn run<const CUTS_CORNERS: bool>(&mut self, meter: &mut Meter) -> Progress<Trail> {
        while meter.has_budget() {
            let waiting = |cell| {
                let ranked = || {
                    rank(
                        &self.jps.heuristic,
                        self.maze.cell_at(cell),
                        self.lengths[cell],
                    )
                };
                is_waiting(self.marks.get(cell)).then(ranked)
            };
            let Some(offset) = self.heap.pop(waiting) else {
                return Progress::Exhausted;
            };
            meter.charge(4);
            let mark = self.marks.get(offset);
            if mark & SETTLED != 0 {
                continue;
            }
            self.marks.set(offset, mark | SETTLED);
            meter.visit();
            if O::WATCHING {
                let event = self.event(offset);
                self.observer.visit(event);
            }
            if mark & GOAL != 0 {
                return Progress::Reached(Trail::Jumps(offset));
            }

            let from = Spot {
                cell: self.maze.cell_at(offset),
                length: self.lengths[offset],
                parent: offset,
            };
            let open = self.scanner.open_neighbours(from.cell);
            for step in self.pruning.successors(mark, open) {
                let work = match step {
                    Move::SE => self.sweep::<CUTS_CORNERS, true, true>(from),
                    Move::SW => self.sweep::<CUTS_CORNERS, true, false>(from),
                    Move::NE => self.sweep::<CUTS_CORNERS, false, true>(from),
                    Move::NW => self.sweep::<CUTS_CORNERS, false, false>(from),
                    Move::S | Move::N if self.diagonal == Diagonal::Never => {
                        self.sweep_vertically(from, step)
                    }
                    _ => {
                        let steps = self.scanner.scan::<CUTS_CORNERS>(from.cell, step);
                        if let Some(steps) = steps {
                            self.land(from.along(step, steps), step);
                        }
                        // A far landing is slow, as it touches fresh memory.
                        1 + steps.unwrap_or(0) / 8
                    }
                };
                meter.charge(2 * work as usize);
            }
        }
        Progress::Paused
    }

    /// Follows a legal diagonal move, scanning along its two parts at each step. Returns the steps.
    #[inline(never)]
    fn sweep<const CUTS_CORNERS: bool, const SOUTH: bool, const EAST: bool>(
        &mut self,
        from: Spot,
    ) -> u32 {
        let vertical = if SOUTH { Move::S } else { Move::N };
        let horizontal = if EAST { Move::E } else { Move::W };
        let (step, scanner) = (between(vertical, horizontal), self.scanner);
        let mut rows = Comb::<EAST>::new(&scanner.rows, from.cell, step.delta().0);
        let mut columns =
            Comb::<SOUTH>::new(&scanner.columns, transposed(from.cell), step.delta().1);
        let mut cell = from.cell;
        for steps in 1..LONGEST_SWEEP {
            cell = step.from(cell);
            rows.step(true);
            columns.step(true);
            let turns = [
                (horizontal, rows.scan::<CUTS_CORNERS>(cell)),
                (vertical, columns.scan::<CUTS_CORNERS>(transposed(cell))),
            ];
            let is_forced = CUTS_CORNERS && (rows.has_cut_a_corner() || columns.has_cut_a_corner());
            if !self.branch(
                from,
                (step, steps),
                is_forced || scanner.is_goal(cell),
                turns,
            ) {
                return steps;
            }
            let ([one_side, corner], [other_side, _]) = (rows.ahead(), columns.ahead());
            if !(corner
                && (one_side && other_side
                    || CUTS_CORNERS && self.diagonal.allows(one_side, other_side)))
            {
                return steps;
            }
        }
        self.land(from.along(step, LONGEST_SWEEP), step);
        LONGEST_SWEEP
    }

    /// The same where there are four moves, and the vertical ones lead.
    #[inline(never)]
    fn sweep_vertically(&mut self, from: Spot, step: Move) -> u32 {
        let (scanner, mut cell) = (self.scanner, from.cell);
        let mut east = Comb::<true>::new(&scanner.rows, cell, step.delta().0);
        let mut west = Comb::<false>::new(&scanner.rows, cell, step.delta().0);
        for steps in 1..LONGEST_SWEEP {
            cell = step.from(cell);
            east.step(false);
            west.step(false);
            let turns = [
                (Move::E, east.scan::<false>(cell)),
                (Move::W, west.scan::<false>(cell)),
            ];
            if !(self.branch(from, (step, steps), scanner.is_goal(cell), turns) && east.ahead()[0])
            {
                return steps;
            }
        }
        self.land(from.along(step, LONGEST_SWEEP), step);
        LONGEST_SWEEP
    }

    /// Acts on what the scans found after some steps of a sweep. Returns whether the sweep goes on.
    #[expect(clippy::inline_always, reason = "nearly always, it does nothing")]
    #[inline(always)]
    fn branch(
        &mut self,
        from: Spot,
        (step, steps): (Move, u32),
        must_visit: bool,
        turns: [(Move, Option<u32>); 2],
    ) -> bool {
        if !must_visit && turns[0].1.is_none() && turns[1].1.is_none() {
            return true;
        }
        let bend = from.along(step, steps);
        if must_visit || !self.jps.bends {
            self.land(bend, step);
            return false;
        }
        for (turn, further) in turns {
            if let Some(further) = further {
                self.land(bend.along(turn, further), turn);
            }
        }
        true
    }

    fn land(&mut self, spot: Spot, arrival: Move) {
        let offset = self.maze.offset(spot.cell);
        let mark = self.marks.get(offset);
        if mark & SETTLED != 0 || (mark & REACHED != 0 && spot.length >= self.lengths[offset]) {
            return;
        }
        self.marks.set(offset, entered(mark, arrival));
        (self.lengths[offset], self.parents[offset]) = (spot.length, spot.parent as u32);
        self.heap
            .push(rank(&self.jps.heuristic, spot.cell, spot.length), offset);
        if O::WATCHING {
            let event = self.event(offset);
            self.observer.join_frontier(event);
        }
    }

    fn event(&self, offset: usize) -> Event {
        let cell = self.maze.cell_at(offset);
        Event {
            cell,
            parent: self.maze.cell_at(self.parents[offset] as usize),
            cost: self.unit * self.lengths[offset],
            estimate: self.unit * self.jps.heuristic.distance(cell),
        }
    }
}
