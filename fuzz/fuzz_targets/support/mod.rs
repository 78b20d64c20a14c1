//! What every reader promises.

#[path = "../../../tests/common/allocator.rs"]
mod allocator;

use labyrinth::internal::format::{ReadOptions, memory_bound, read};
use labyrinth::internal::maze::Grid;

pub const MAX_CELLS: usize = 1 << 12;

/// Reads the input, and checks that this takes no more memory than it was admitted with.
pub fn admitted(input: &[u8], options: &ReadOptions) -> Option<Grid> {
    let bound = memory_bound(input, options, MAX_CELLS);
    let (reading, peak, _) = allocator::measure(|| read(input, options, MAX_CELLS));
    match bound {
        Ok(bound) => assert!(peak <= bound, "took {peak} bytes of {bound}"),
        Err(error) => assert!(reading.is_err(), "read, but not admitted: {error}"),
    }
    reading.ok().map(|reading| reading.maze)
}
