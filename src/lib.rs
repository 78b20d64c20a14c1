//! Finds routes through grid mazes: the solver behind the `labyrinth` service and command.
//!
//! ```
//! use labyrinth::{Algorithm, Maze, Query};
//!
//! let maze = Maze::from_rows([
//!     [1, 1, 1, 1, 1],
//!     [1, 0, 1, 0, 1],
//!     [1, 0, 0, 0, 1],
//!     [1, 1, 1, 1, 1],
//! ])?;
//! let mut query = Query::default();
//! query.algorithm = Algorithm::Bfs;
//!
//! let solution = maze.solve(&query)?;
//! assert_eq!((solution.route.as_str(), solution.cost), ("SEE", 3.0));
//! # Ok::<(), labyrinth::Error>(())
//! ```

#[cfg(feature = "service")]
mod api;
#[cfg(feature = "service")]
mod cli;
#[cfg(feature = "service")]
mod engine;
mod error;
mod format;
mod general;
mod index;
mod library;
mod maze;
mod planner;
mod render;
mod search;
#[cfg(feature = "service")]
mod server;
mod solver;
#[cfg(feature = "service")]
mod store;
mod tour;
mod view;

pub use error::{Error, ErrorKind};
pub use format::{Format, ReadOptions};
pub use library::{Maze, fleet};
pub use maze::{Algorithm, Cell, Diagonal, Link, Move, Outcome, Point, Profile, Query, Solution};

/// What this package's binary, tests, benchmarks and fuzz targets need. It may change in any release.
#[doc(hidden)]
pub mod internal {
    #[cfg(feature = "service")]
    pub use crate::api::{SCHEMA, pb};

    #[cfg(feature = "service")]
    pub mod cli {
        pub use crate::cli::main;
    }
    pub mod error {
        pub use crate::error::*;
    }
    pub mod format {
        pub use crate::format::*;
    }
    pub mod index {
        pub use crate::index::*;
    }
    pub mod maze {
        pub use crate::maze::*;
    }
    pub mod planner {
        pub use crate::planner::*;
    }
    pub mod render {
        pub use crate::render::*;
    }
    pub mod search {
        pub use crate::search::*;
    }
    pub mod solver {
        pub use crate::solver::*;
    }
    pub mod tour {
        pub use crate::tour::*;
    }
    pub mod view {
        pub use crate::view::*;
    }
}
