//! Read-only views of a maze, each shaped for the searches that read it.

mod bit_lines;
mod cost_range;
mod neighbours;

pub use bit_lines::BitLines;
pub use cost_range::CostRange;
pub use neighbours::neighbour_masks;
