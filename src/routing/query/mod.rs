//! Answers each kind of request on a view: a route, a matrix, a field, a reach, a tour or sight.
//!
//! A request is [`Validated`] and then resolved into resumable [`Work`], which both the library and
//! the server drive. That work uses the grid loops where it can, and the state-space search otherwise.

mod arrival;
mod cost_limit;
mod endpoints;
mod field;
mod geometry;
mod linked;
mod matrix;
mod reach;
mod route;
mod shortcut;
mod sight;
mod solve;
pub mod tour;
mod validated;

pub use field::{FieldRequest, FlowField, ValidatedField};
pub use matrix::{Block, BlockRequest, Sweep, ValidatedBlock};
pub use reach::{Reach, ReachRequest, Reached, ValidatedReach};
pub use route::{RouteRequest, ValidatedQuery};
pub use sight::{MAX_SIGHT_CELLS, Sight, Sighting};
pub use solve::Solve;
pub use validated::{Request, Validated};

use crate::error::Result;
use crate::routing::search::grid::Workspace;

/// A computation that owns its inputs and runs a bounded amount at a time, so it can be paused.
pub trait Work: Send + 'static {
    type Output: Send + 'static;

    /// An upper bound on the memory that it will take. This makes no pass over the cells.
    fn memory_bound(&self) -> usize;

    /// Processes about `budget` cells, and returns the output if that completes it.
    fn advance(&mut self, budget: usize, pool: &dyn WorkspacePool) -> Result<Option<Self::Output>>;
}

/// A pool from which the grid loops borrow their scratch memory.
pub trait WorkspacePool {
    fn take(&self) -> Workspace;
    fn give_back(&self, workspace: Workspace);
}

/// A pool that keeps nothing.
impl WorkspacePool for () {
    fn take(&self) -> Workspace {
        Workspace::default()
    }

    fn give_back(&self, _: Workspace) {}
}
