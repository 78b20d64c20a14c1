//! How long an index lookup may take, and the ways in which it can fail to answer.

use crate::routing::search::grid::PreparedGrid;

/// Limits on the work of one landmark lookup, in units of about ten nanoseconds.
const SHORT_WORK: u64 = 1 << 17;
const MAX_LONG_WORK: u64 = 1 << 20;

/// How long a lookup may take.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum LookupLimit {
    /// About a millisecond, without waiting for a repair. It is safe on an async runtime.
    Short,
    /// Up to about ten milliseconds. It may also wait for another thread's repair.
    Long,
}

/// The reason why a lookup gave no answer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Miss {
    /// A short lookup reached its limit. A long one may succeed.
    OutOfTime,
    /// No index has answered, and there are no landmarks yet.
    NoLandmarks,
    /// The query needs a search.
    Declined,
}

impl LookupLimit {
    pub(super) fn max_work(self, prepared: &PreparedGrid) -> u64 {
        // Beyond a few units of work for each cell, a plain search would have been faster.
        let search_work = 4 * prepared.maze().cells().len() as u64;
        match self {
            Self::Short => SHORT_WORK,
            Self::Long => search_work.clamp(SHORT_WORK, MAX_LONG_WORK),
        }
    }

    /// How many legs of a route through links may be looked up at a time.
    pub fn max_lookups(self) -> usize {
        match self {
            Self::Short => 4,
            Self::Long => 16,
        }
    }

    /// The result of a lookup that reaches this limit.
    pub fn exceeded(self) -> Miss {
        match self {
            Self::Short => Miss::OutOfTime,
            Self::Long => Miss::Declined,
        }
    }
}
