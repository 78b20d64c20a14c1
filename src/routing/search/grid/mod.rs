//! The searches that are tuned for plain grids.
//!
//! [`Search`] finds one route, with a named algorithm or with the fastest method that suits the
//! maze. [`Distances`] computes a row of a cost matrix, and [`Field`] computes a flow field.
//!
//! Each search is a resumable value that owns its [`Workspace`] and borrows nothing. The same code
//! therefore serves a plain call, a call with a deadline and a trace. A search first gets the
//! layouts that it needs from the [`PreparedGrid`], which derives each once. After that, every call
//! to `advance` does a bounded amount of work.

mod best_first;
mod choice;
mod distances;
mod fast;
mod field;
mod frontier;
mod graph;
mod jump_cache;
mod jump_scan;
mod layout;
mod marks;
mod memory_bound;
mod method;
mod moves;
mod named;
mod nearest;
mod observer;
mod prepared;
mod pruning;
mod route;
mod solve;
mod workspace;

pub use choice::traced_algorithm;
pub use distances::Distances;
pub use field::Field;
pub use layout::{BitLines, CostRange, Texture};
pub use moves::{Moves, Strides, move_from_bits};
pub use nearest::SubstituteGoals;
pub use observer::{Event, Observer};
pub use prepared::PreparedGrid;
pub use solve::Search;
pub use workspace::Workspace;

/// The state of a search after one slice of work.
enum Progress<T> {
    /// The budget ran out.
    Paused,
    /// It reached a goal.
    Reached(T),
    /// There is nothing left to visit.
    Exhausted,
}

impl<T> Progress<T> {
    fn map<U>(self, change: impl FnOnce(T) -> U) -> Progress<U> {
        match self {
            Self::Paused => Progress::Paused,
            Self::Reached(found) => Progress::Reached(change(found)),
            Self::Exhausted => Progress::Exhausted,
        }
    }
}

/// Tracks the budget that is left in a slice, and the number of visits made.
#[derive(Clone, Copy)]
struct WorkMeter {
    budget: usize,
    visits: usize,
}

impl WorkMeter {
    fn new(budget: usize) -> Self {
        Self { budget, visits: 0 }
    }

    fn has_budget(self) -> bool {
        self.budget > 0
    }

    fn charge(&mut self, units: usize) {
        self.budget = self.budget.saturating_sub(units);
    }

    fn visit(&mut self) {
        self.visit_many(1);
    }

    fn visit_many(&mut self, visits: usize) {
        self.visits += visits;
        self.charge(visits);
    }
}
