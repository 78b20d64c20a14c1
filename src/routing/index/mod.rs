//! Indexes: data that is precomputed for a grid, so that a query needs little or no search.
//!
//! | Index | Stores | Answers |
//! |---|---|---|
//! | [`Components`] | which cells are connected | queries that have no route |
//! | [`RouteIndex`] | a tree or a contraction hierarchy | shortest routes, with almost no search |
//! | [`Landmarks`] | distances to and from a few cells | cheapest routes, with a guided search |
//! | [`LinkTable`] | costs to and from the ends of links | which links a cheapest route takes |
//!
//! An [`IndexSet`] holds the indexes of one grid and answers queries from them. `policy.rs` decides
//! when an index is worth building. The library and the server share both, and differ only in where
//! they run a build and how they account for its memory.
//!
//! An index declines any query that it cannot answer exactly, and the caller then searches. Each
//! index destructures the whole `SearchTask`, so a new rule fails to compile until it is handled.

mod components;
mod hierarchy;
mod kind;
mod landmarks;
mod limits;
mod link_table;
mod lookup;
mod policy;
mod ranks;
mod results;
mod routes;
mod scratch;
mod set;
mod shared_landmarks;
mod tree;
mod weights;

pub use components::Components;
pub use kind::{Index, IndexKind};
pub use landmarks::{Coverage, Landmarks};
pub use link_table::LinkTable;
pub use lookup::{LookupLimit, Miss};
pub use policy::{SearchCounter, Workload, benefits_from_index, may_use_index, row_search_work};
pub use results::CostEstimate;
pub use routes::RouteIndex;
pub use scratch::QueryScratch;
pub use set::IndexSet;
pub use shared_landmarks::{GridId, LandmarkCache};
