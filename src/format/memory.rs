//! How much memory reading will take, known before it starts.

use super::art::most_padded_cells;
use super::legend::ReadOptions;
use crate::error::Result;

/// An upper bound on the peak memory of [`super::read`], its result included.
pub fn memory_bound(bytes: &[u8], options: &ReadOptions, max_cells: usize) -> Result<usize> {
    let cells = most_padded_cells(bytes.len()).min(max_cells);
    Ok(bytes.len() * 4 + cells * if options.costs { 9 } else { 1 })
}
