//! Writing out the route that a search has found, a slice at a time.

use std::f64::consts::SQRT_2;

use super::fast::TileFlood;
use super::marks::{ORIGIN, arrival};
use super::moves::{Strides, between};
use super::workspace::{Scratch, growth};
use super::{Floor, Meter};
use crate::maze::{Diagonal, Move, Outcome, Solution, Task};

/// Where a finished search left its route. Cells are given by offset.
#[derive(Clone, Copy)]
pub enum Trail {
    /// Arrivals lead from this cell back to the start.
    Arrivals(usize),
    /// As `Arrivals`; and past this move, arrivals lead back to a goal.
    Meeting(usize, Move),
    /// Parents lead from this cell back to the start, each by a leading move and then its arrival.
    Jumps(usize),
    /// The layers of a tile flood lead from this cell back to the start.
    Layers(usize),
}

/// Follows a trail to the start, writing letters backward; then turns them round and, if the trail
/// has a second half, follows that to the goal.
pub struct RouteWriter {
    trail: Trail,
    cell: usize,
    start: usize,
    end: usize,
    /// The move last written from a tile flood, which is the likeliest next.
    heading: Move,
    turned_round: bool,
    route: Route,
}

impl RouteWriter {
    /// A route enters no cell twice.
    pub fn bytes_for(cells: usize, diagonal: Diagonal) -> usize {
        cells
            * if diagonal == Diagonal::Never {
                1
            } else {
                "(SE)".len()
            }
    }

    pub fn new(floor: &Floor, diagonal: Diagonal, trail: Trail) -> Self {
        let (Trail::Arrivals(cell)
        | Trail::Meeting(cell, _)
        | Trail::Jumps(cell)
        | Trail::Layers(cell)) = trail;
        Self {
            trail,
            cell,
            start: cell,
            end: cell,
            heading: Move::S,
            turned_round: false,
            route: Route {
                letters: Vec::with_capacity(64),
                most: Self::bytes_for(floor.cells(), diagonal),
                ..Route::default()
            },
        }
    }

    /// Returns whether the route is complete.
    pub fn advance(
        &mut self,
        floor: &Floor,
        task: &Task,
        scratch: &Scratch,
        meter: &mut Meter,
    ) -> bool {
        if !self.turned_round {
            let at_start = match self.trail {
                Trail::Jumps(_) => self.follow_jumps(floor, task, scratch, meter),
                Trail::Layers(_) => self.follow_layers(floor, task, scratch, meter),
                _ => self.follow_arrivals::<true>(floor, scratch, meter),
            };
            if !at_start {
                return false;
            }
            self.route.letters.reverse();
            (self.start, self.turned_round) = (self.cell, true);
            let Trail::Meeting(near_side, step) = self.trail else {
                return true;
            };
            self.cell = Strides::new(floor.maze()).after(near_side, step);
            self.route.push::<false>(step);
            self.route.pay(floor.varied_costs(), self.cell, step);
        }
        let at_goal = self.follow_arrivals::<false>(floor, scratch, meter);
        self.end = self.cell;
        at_goal
    }

    fn follow_arrivals<const BACKWARD: bool>(
        &mut self,
        floor: &Floor,
        scratch: &Scratch,
        meter: &mut Meter,
    ) -> bool {
        let (strides, costs) = (Strides::new(floor.maze()), floor.varied_costs());
        let (marks, mut cell) = (scratch.marks.as_slice(), self.cell);
        let mut steps = 0;
        while marks[cell] & ORIGIN == 0 && steps < meter.budget {
            let step = arrival(marks[cell]);
            let parent = strides.before(cell, step);
            self.route
                .push::<BACKWARD>(if BACKWARD { step } else { step.opposite() });
            self.route
                .pay(costs, if BACKWARD { cell } else { parent }, step);
            (cell, steps) = (parent, steps + 1);
        }
        meter.charge(steps);
        self.cell = cell;
        marks[cell] & ORIGIN != 0
    }

    fn follow_jumps(
        &mut self,
        floor: &Floor,
        task: &Task,
        scratch: &Scratch,
        meter: &mut Meter,
    ) -> bool {
        let (maze, marks) = (floor.maze(), scratch.marks.as_slice());
        while marks[self.cell] & ORIGIN == 0 && meter.has_budget() {
            let (last, parent) = (
                arrival(marks[self.cell]),
                scratch.parents[self.cell] as usize,
            );
            let (from, to) = (maze.cell_at(parent), maze.cell_at(self.cell));
            let (rows, cols) = (from.row.abs_diff(to.row), from.col.abs_diff(to.col));
            let vertical = if to.row > from.row { Move::S } else { Move::N };
            let horizontal = if to.col > from.col { Move::E } else { Move::W };
            let legs = match task.diagonal {
                Diagonal::Never => [(horizontal, cols), (vertical, rows)],
                _ => [
                    (last, rows.abs_diff(cols)),
                    (between(vertical, horizontal), rows.min(cols)),
                ],
            };
            for (step, steps) in legs {
                (0..steps).for_each(|_| self.route.push::<true>(step));
            }
            meter.charge(1 + (rows + cols) as usize / 4);
            self.cell = parent;
        }
        marks[self.cell] & ORIGIN != 0
    }

    fn follow_layers(
        &mut self,
        floor: &Floor,
        task: &Task,
        scratch: &Scratch,
        meter: &mut Meter,
    ) -> bool {
        let (layout, mut cell) = (floor.tiles(), floor.maze().cell_at(self.cell));
        let mut step = self.heading;
        while cell != task.start && meter.has_budget() {
            meter.charge(1);
            step = TileFlood::arrival(layout, task, &scratch.tiles, cell, step);
            self.route.push::<true>(step);
            cell = step.opposite().from(cell);
        }
        (self.cell, self.heading) = (floor.maze().offset(cell), step);
        cell == task.start
    }

    /// The complete route, as a solution that says nothing yet of how it was found.
    pub fn finish(&mut self, floor: &Floor) -> Solution {
        let Route {
            letters,
            diagonals,
            cost,
            lost,
            ..
        } = std::mem::take(&mut self.route);
        let (range, steps) = (floor.cost_range(), letters.len() - 3 * diagonals);
        let length = (steps - diagonals) as f64 + diagonals as f64 * SQRT_2;
        Solution {
            outcome: Outcome::Found,
            route: String::from_utf8(letters).expect("moves are written in ASCII"),
            steps,
            cost: if range.is_uniform() {
                range.least * length
            } else {
                cost + lost
            },
            end: Some(floor.maze().cell_at(self.end)),
            ..Solution::no_route(floor.maze().cell_at(self.start), "", 0)
        }
    }
}

#[derive(Default)]
struct Route {
    letters: Vec<u8>,
    most: usize,
    diagonals: usize,
    cost: f64,
    /// What rounding took from `cost`. Adding it back makes the order of the sum immaterial.
    lost: f64,
}

impl Route {
    #[inline]
    fn push<const BACKWARD: bool>(&mut self, step: Move) {
        if self.letters.capacity() - self.letters.len() < 4 {
            self.grow();
        }
        if step.is_diagonal() {
            let mut letters = [*b"(SE)", *b"(NW)", *b"(SW)", *b"(NE)"][step as usize - 4];
            if BACKWARD {
                letters.reverse();
            }
            self.letters.extend_from_slice(&letters);
            self.diagonals += 1;
        } else {
            self.letters.push(b"SNEW"[step as usize]);
        }
    }

    #[cold]
    fn grow(&mut self) {
        self.letters
            .reserve_exact(growth(self.letters.len(), self.most));
    }

    /// Adds the cost of entering a cell, if costs vary.
    #[inline]
    fn pay(&mut self, costs: &[f64], entered: usize, step: Move) {
        if let Some(entry_cost) = costs.get(entered) {
            let cost = entry_cost * step.length();
            let sum = self.cost + cost;
            self.lost += self.cost.max(cost) - sum + self.cost.min(cost);
            self.cost = sum;
        }
    }
}
