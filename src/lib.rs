//! Finds routes through grid mazes.

mod error;
mod format;
mod index;
mod maze;
mod render;
mod search;

/// What this package's tests, benchmarks and fuzz targets need. It may change in any release.
#[doc(hidden)]
pub mod internal {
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
    pub mod render {
        pub use crate::render::*;
    }
    pub mod search {
        pub use crate::search::*;
    }
}
