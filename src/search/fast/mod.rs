//! Methods that cannot be asked for by name. They promise a cheapest route, and nothing about
//! their visits.

mod canonical;
mod corridors;
mod dial;
pub mod pocket;
mod tile_flood;
mod tile_scratch;

pub use canonical::Canonical;
pub use corridors::Corridors;
pub use dial::{Dial, DialBuckets};
pub use tile_flood::TileFlood;
pub use tile_scratch::TileScratch;
