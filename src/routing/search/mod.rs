//! The search algorithms.
//!
//! The searches in [`grid`] are tuned for plain grids. The one in `state_space` is slower, and
//! also honours turn costs, one-way cells and links. `links` splits a route through a few links into
//! legs that the grid searches can solve. The other modules hold the data structures that they
//! share with each other and with the indexes.

mod buffers;
pub mod grid;
mod heuristic;
pub(crate) mod links;
pub(crate) mod paged;
pub(crate) mod queue;
pub(crate) mod state_space;
