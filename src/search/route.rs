//! Writing out the route that a search has found, a slice at a time.

use std::f64::consts::SQRT_2;

use super::graph::Strides;
use super::marks::{ORIGIN, arrival};
use super::workspace::{Scratch, growth};
use super::{Meter, Terrain};
use crate::maze::{Cell, Diagonal, Move, Outcome, Solution};

/// Where a finished search left its route. Cells are given by offset.
#[derive(Clone, Copy)]
pub enum Trail {
    /// Arrivals lead from this cell back to the start.
    Arrivals(usize),
    /// As `Arrivals`; and past this move, arrivals lead back to a goal.
    Meeting(usize, Move),
    /// Parents lead from this cell back to the start, each along its arrival.
    Jumps(usize),
}

/// Follows a trail to the start, writing letters backward; then turns them round and, if the trail
/// has a second half, follows that to the goal.
pub struct RouteWriter {
    trail: Trail,
    cell: usize,
    end: usize,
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

    pub fn new(terrain: &Terrain, diagonal: Diagonal, trail: Trail) -> Self {
        let (Trail::Arrivals(cell) | Trail::Meeting(cell, _) | Trail::Jumps(cell)) = trail;
        Self {
            trail,
            cell,
            end: cell,
            turned_round: false,
            route: Route {
                most: Self::bytes_for(terrain.cells(), diagonal),
                ..Route::default()
            },
        }
    }

    /// Returns whether the route is complete.
    pub fn advance(&mut self, terrain: &Terrain, scratch: &Scratch, meter: &mut Meter) -> bool {
        let (strides, marks) = (Strides::new(terrain.maze()), scratch.marks.as_slice());
        let costs = terrain.maze().costs().unwrap_or_default();
        while meter.has_budget() {
            meter.charge(1);
            let (cell, mark) = (self.cell, marks[self.cell]);
            let step = arrival(mark);
            if mark & ORIGIN != 0 {
                if self.turned_round {
                    self.end = cell;
                    return true;
                }
                self.route.letters.reverse();
                self.turned_round = true;
                let Trail::Meeting(near_side, step) = self.trail else {
                    return true;
                };
                self.cell = strides.after(near_side, step);
                self.route.push::<false>(step, costs.get(self.cell));
            } else if self.turned_round {
                self.cell = strides.before(cell, step);
                self.route
                    .push::<false>(step.opposite(), costs.get(self.cell));
            } else if let Trail::Jumps(_) = self.trail {
                while self.cell != scratch.parents[cell] as usize {
                    meter.charge(1);
                    self.route.push::<true>(step, None);
                    self.cell = strides.before(self.cell, step);
                }
            } else {
                self.route.push::<true>(step, costs.get(cell));
                self.cell = strides.before(cell, step);
            }
        }
        false
    }

    /// The complete route, as a solution that says nothing yet of how it was found.
    pub fn finish(&mut self, terrain: &Terrain, start: Cell) -> Solution {
        let Route {
            letters,
            diagonals,
            cost,
            lost,
            ..
        } = std::mem::take(&mut self.route);
        let (range, steps) = (terrain.cost_range(), letters.len() - 3 * diagonals);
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
            end: Some(terrain.maze().cell_at(self.end)),
            ..Solution::no_route(start, "", 0)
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
    fn push<const BACKWARD: bool>(&mut self, step: Move, entry_cost: Option<&f64>) {
        let length = self.letters.len();
        if self.letters.capacity() - length < 4 && self.letters.capacity() < self.most {
            self.letters.reserve_exact(growth(length, self.most));
        }
        if !step.is_diagonal() {
            self.letters.push(b"SNEW"[step as usize]);
        } else if BACKWARD {
            self.letters.extend(step.letters().bytes().rev());
        } else {
            self.letters.extend(step.letters().bytes());
        }
        self.diagonals += usize::from(step.is_diagonal());
        if let Some(entry_cost) = entry_cost {
            let cost = entry_cost * step.length();
            let sum = self.cost + cost;
            self.lost += self.cost.max(cost) - sum + self.cost.min(cost);
            self.cost = sum;
        }
    }
}
