//! Best-first search: Dijkstra, A* and greedy are one loop with different keys.
//!
//! Invariant, for all but greedy: a cell's cost is final when it is visited. On a heap that holds
//! because a step never lowers the key. On buckets, a step raises the key by a whole bucket or, with
//! whole numbers, not at all; so the order within a bucket cannot matter.

use std::f64::consts::SQRT_2;

use super::frontier::{Buckets, Heap, Ranked};
use super::graph::Graph;
use super::heuristic::Heuristic;
use super::marks::{GOAL, Marks, ORIGIN, REACHED, SETTLED, entered};
use super::workspace::{Scratch, lengthen};
use super::{Meter, Observer, Progress, Terrain};
use crate::maze::{Cell, Diagonal};

pub struct BestFirst {
    diagonal: Diagonal,
    heuristic: Heuristic,
    /// Turns the heuristic's distance into an estimate of cost.
    weight: f64,
    greedy: bool,
    /// If set, the frontier is buckets of this width instead of a heap.
    bucket_width: Option<f64>,
    /// If set, moves are followed backward from the origins, up to this cost.
    backward_limit: Option<f64>,
}

impl BestFirst {
    /// A* toward the goals, or Dijkstra if there are none.
    pub fn new(terrain: &Terrain, goals: &[Cell], diagonal: Diagonal) -> Self {
        Self {
            diagonal,
            heuristic: Heuristic::new(goals, diagonal),
            weight: terrain.cost_range().least,
            greedy: false,
            bucket_width: None,
            backward_limit: None,
        }
    }

    /// Ranks cells by their estimate alone.
    pub fn greedy(mut self) -> Self {
        self.greedy = true;
        self
    }

    /// Finds each cell's cost to the origins, instead of from them.
    pub fn backward(mut self, limit: f64) -> Self {
        self.backward_limit = Some(limit);
        self
    }

    /// Trades the heap for buckets, unless the costs span too many of them.
    pub fn on_buckets(mut self, terrain: &Terrain) -> Self {
        /// The share of the estimate that is given up, so that every step raises the key.
        const SACRIFICE: f64 = 1.0 / 32.0;
        let range = terrain.cost_range();
        let narrowest = Self::steepest_rise(terrain) / (Buckets::MOST_BUCKETS - 8) as f64;
        if narrowest > range.least {
            return self;
        }
        if self.heuristic.is_blind() {
            self.bucket_width = Some(range.least);
        } else if range.whole && self.diagonal == Diagonal::Never && narrowest <= 1.0 {
            self.bucket_width = Some(1.0);
        } else {
            let width = narrowest.max(range.least * SACRIFICE);
            (self.bucket_width, self.weight) = (Some(width), range.least - width);
        }
        self
    }

    /// The most that one step adds to a key.
    fn steepest_rise(terrain: &Terrain) -> f64 {
        let range = terrain.cost_range();
        SQRT_2 * (range.most + range.least)
    }

    /// Each origin joins the frontier once, and any other cell at most once from each neighbour.
    fn most_entries(cells: usize, diagonal: Diagonal) -> usize {
        cells * if diagonal == Diagonal::Never { 3 } else { 5 }
    }

    pub fn bytes_on_heap(cells: usize) -> usize {
        cells * size_of::<f64>() + Heap::bytes_for(cells)
    }

    /// An upper bound after [`Self::on_buckets`], whichever frontier that chooses.
    pub fn bytes_on_buckets(cells: usize, diagonal: Diagonal) -> usize {
        let buckets = Buckets::bytes_for(Self::most_entries(cells, diagonal));
        Self::bytes_on_heap(cells).max(cells * size_of::<f64>() + buckets)
    }

    /// Sets out from the origins. Only a search without goals may have several.
    pub fn start(self, terrain: &Terrain, origins: &[Cell], scratch: &mut Scratch) -> Self {
        let cells = terrain.cells();
        lengthen(&mut scratch.costs, cells);
        let estimate = origins.first().map_or(0.0, |&cell| self.estimate(cell));
        let frontier: &mut dyn Ranked = if let Some(width) = self.bucket_width {
            let entries = Self::most_entries(cells, self.diagonal);
            (scratch.buckets).reset(entries, width, estimate, Self::steepest_rise(terrain));
            &mut scratch.buckets
        } else {
            scratch.heap.reset(cells, terrain.cost_range().is_uniform());
            &mut scratch.heap
        };
        let mut marks = scratch.marks.edit();
        for origin in origins.iter().map(|&cell| terrain.maze().offset(cell)) {
            if marks.get(origin) & ORIGIN == 0 {
                marks.add(origin, ORIGIN | REACHED);
                scratch.costs[origin] = 0.0;
                frontier.push(estimate, estimate, origin);
            }
        }
        self
    }

    fn estimate(&self, cell: Cell) -> f64 {
        self.weight * self.heuristic.distance(cell)
    }

    /// Stops at each goal. Advancing again goes on to the next.
    pub fn advance(
        &self,
        terrain: &Terrain,
        scratch: &mut Scratch,
        meter: &mut Meter,
        observer: &mut impl Observer,
    ) -> Progress<usize> {
        let graph = Graph::new(terrain, self.diagonal, &scratch.barred);
        let labels = (&mut scratch.marks, &mut scratch.costs[..]);
        if self.bucket_width.is_some() {
            self.run(&graph, labels, &mut scratch.buckets, meter, observer)
        } else {
            self.run(&graph, labels, &mut scratch.heap, meter, observer)
        }
    }

    fn run<O: Observer>(
        &self,
        graph: &Graph,
        (marks, costs): (&mut Marks, &mut [f64]),
        frontier: &mut impl Ranked,
        meter: &mut Meter,
        observer: &mut O,
    ) -> Progress<usize> {
        let mut marks = marks.edit();
        let closed = if self.greedy { REACHED } else { SETTLED };
        let limit = self.backward_limit.unwrap_or(f64::INFINITY);
        while meter.has_budget() {
            let Some(cell) = frontier.pop() else {
                return Progress::Exhausted;
            };
            let mark = marks.get(cell);
            if mark & SETTLED != 0 {
                meter.charge(1);
                continue;
            }
            meter.visit();
            meter.charge(self.heuristic.surcharge());
            let (place, cost) = (graph.maze.cell_at(cell), costs[cell]);
            if O::WATCHING {
                observer.visit(graph.event(cell, mark, cost, self.estimate(place)));
            }
            if mark & GOAL != 0 {
                marks.set(cell, mark & !GOAL);
                frontier.push(cost, 0.0, cell);
                return Progress::Reached(cell);
            }
            marks.set(cell, mark | SETTLED);

            for step in graph.exits(cell) {
                let next = graph.strides.after(cell, step);
                let mark = marks.get(next);
                if mark & closed != 0 {
                    continue;
                }
                let paid_for = if self.backward_limit.is_some() {
                    cell
                } else {
                    next
                };
                let cost = cost + graph.cost(paid_for, step);
                if (mark & REACHED != 0 && cost >= costs[next]) || cost > limit {
                    continue;
                }
                marks.set(next, entered(mark, step));
                costs[next] = cost;
                let estimate = self.estimate(step.from(place));
                let key = if self.greedy {
                    estimate
                } else {
                    cost + estimate
                };
                frontier.push(key, estimate, next);
                if O::WATCHING {
                    observer.join_frontier(graph.event(next, marks.get(next), cost, estimate));
                }
            }
        }
        Progress::Paused
    }
}
