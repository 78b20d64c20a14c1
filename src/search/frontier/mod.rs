//! The cells that wait to be visited. Each frontier's memory has a bound that follows from the maze.

mod buckets;
mod heap;
mod queue;

pub use buckets::Buckets;
pub use heap::Heap;
pub use queue::Queue;

/// A frontier that gives up the cell with the least key first. It may hold a cell more than once.
pub trait Ranked {
    /// Keys and estimates are never negative. The estimate may be used to break ties.
    fn push(&mut self, key: f64, estimate: f64, cell: usize);

    fn pop(&mut self) -> Option<usize>;
}
