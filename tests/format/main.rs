//! Reading, writing and drawing mazes.

#[path = "../common/allocator.rs"]
mod allocator;
mod art;
mod docs;
mod endpoints;
mod headings;
mod images;
mod legends;
mod lists;
mod memory;
mod moving_ai;
mod pictures;
mod round_trips;
mod support;
mod tables;
mod wall_drawings;
