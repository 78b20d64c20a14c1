//! Collision-free routes for many agents.
//!
//! Each stage is a value that does a bounded amount of work in each `advance`:
//!
//! 1. [`Mapping`] turns the maze into a graph.
//! 2. [`Flooding`]s, one a core, measure each agent's distances, which makes a [`Problem`].
//! 3. [`FirstSearch`] finds a plan, which becomes the [`Best`].
//! 4. [`Improver`]s, one a core, make that cheaper.

mod arrangements;
mod best;
mod distances;
mod exact;
mod first;
mod improver;
mod joint;
mod lacam;
mod lns;
mod neighbourhood;
mod pibt;
mod plan;
mod prioritised;
mod problem;
mod referee;
mod roads;
mod roster;
mod sipp;
mod timetable;

use std::time::Duration;

pub use best::Best;
pub use distances::{Flooding, Floods};
pub use first::{FirstSearch, Found};
pub use improver::Improver;
pub use plan::Plan;
pub use problem::Problem;
pub use referee::{Fault, FaultKind, Referee, Score};
pub use roads::{Extent, Mapping};
pub use roster::Roster;

/// The least time between two plans that are shown.
pub const PACE: Duration = Duration::from_millis(100);
/// The memory that searches which could use any amount are given, where there is plenty.
pub const SPARE_BYTES: usize = 256 << 20;
