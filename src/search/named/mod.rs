//! The algorithms that a query can name, apart from the best-first family. Each keeps its order
//! of visits, since traces show it.

mod bfs;
mod bidirectional;
mod dfs;
mod jps;
mod odometer;
mod scanner;

pub use bfs::Bfs;
pub use bidirectional::Bidirectional;
pub use dfs::Dfs;
pub use jps::Jps;
