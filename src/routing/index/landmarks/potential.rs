//! The potential function of bidirectional A* with landmarks. Both directions use the average of
//! the forward and the backward lower bound (Ikeda and others, "A fast algorithm for finding better
//! routes by AI search techniques", 1994).
//!
//! A cell's key is twice its scaled cost so far, plus its lower bound to the far end, minus its
//! lower bound from the near end. Keys never decrease along a route, and the weight of a route
//! through a cell is half the sum of the cell's two keys. The search can therefore stop once the
//! two lowest keys add up to twice the weight of the best route.

use super::distances::{DistanceTable, DistanceVector};
use super::tables::Landmarks;
use crate::maze::{BlockedCells, Cell, Diagonal};

pub const FORWARD: usize = 0;
pub const BACKWARD: usize = 1;

/// The potential function for one query.
pub struct Potential<'a> {
    pub table: &'a DistanceTable,
    pub start: DistanceVector,
    /// For each landmark, the distances of the goal that gives the weakest bound.
    pub goals: DistanceVector,
    pub twice_scale: f64,
}

impl<'a> Potential<'a> {
    pub(super) fn new(index: &'a Landmarks, request: &Request) -> Self {
        let table = &index.table;
        Self {
            table,
            start: *table.of(request.start),
            goals: table.weakest(request.goals.iter().copied()),
            twice_scale: 2.0 * index.graph.scale,
        }
    }

    /// A lower bound on the cost of any route from the start to a goal.
    pub fn min_cost(&self) -> f64 {
        2.0 * f64::from(self.start.bound_to(&self.goals)) / self.twice_scale
    }

    /// The potential of a cell, which its key adds to its cost so far. `end` is [`FORWARD`] or
    /// [`BACKWARD`].
    #[inline]
    pub fn value(&self, end: usize, cell: Cell) -> i32 {
        self.for_vector(end, self.table.of(cell))
    }

    /// As [`Self::value`], given the cell's distances. When this is inlined into the search loop, the
    /// compiler may fail to vectorise it, which doubles the instructions of the whole search.
    #[inline(never)]
    pub fn for_vector(&self, end: usize, vector: &DistanceVector) -> i32 {
        let value =
            i32::from(vector.bound_to(&self.goals)) - i32::from(self.start.bound_to(vector));
        if end == FORWARD { value } else { -value }
    }
}

/// The input of a landmark search.
pub struct Request<'a> {
    pub(super) start: Cell,
    /// The goals that are open and not blocked.
    pub(super) goals: Vec<Cell>,
    pub(super) blocked: &'a BlockedCells,
    pub(super) diagonal: Diagonal,
    pub(super) needs_route: bool,
}

impl Request<'_> {
    /// Each cell that a search starts from, paired with the direction of that search.
    pub(super) fn ends(&self) -> impl Iterator<Item = (usize, Cell)> {
        let goals = self.goals.iter().map(|&goal| (BACKWARD, goal));
        goals.chain([(FORWARD, self.start)])
    }
}
