//! Methods that only `Auto` runs. They promise a cheapest route, and nothing about their visits.

mod corridors;
mod tile_flood;

pub use corridors::Corridors;
pub use tile_flood::{TileFlood, TileScratch};
