//! Finds routes through grid mazes.

mod error;
mod index;
mod maze;
mod search;

/// What this package's tests, benchmarks and fuzz targets need. It may change in any release.
#[doc(hidden)]
pub mod internal {
    pub mod error {
        pub use crate::error::*;
    }
    pub mod index {
        pub use crate::index::*;
    }
    pub mod maze {
        pub use crate::maze::*;
    }
    pub mod search {
        pub use crate::search::*;
    }
}
