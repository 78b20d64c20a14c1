//! The working memory of index queries, which is reused from one query to the next.

use std::cell::Cell;

use super::hierarchy::HierarchySearch;
use super::landmarks::LandmarkScratch;
use super::limits::Budget;

/// A thread frees its scratch memory if an unusual query has made it larger than this.
const MAX_RETAINED_BYTES: usize = 8 << 20;

thread_local! {
    static THREAD_SCRATCH: Cell<Option<Box<QueryScratch>>> = const { Cell::new(None) };
}

/// The working memory of a query. One value can serve any number of queries, on any index.
#[derive(Default)]
pub struct QueryScratch {
    pub(super) hierarchy: HierarchySearch,
    pub(super) landmarks: LandmarkScratch,
    pub(super) work: u64,
}

impl QueryScratch {
    /// Scratch memory whose queries do not use vector instructions. For tests and benchmarks.
    pub fn portable() -> Self {
        let mut scratch = Self::default();
        scratch.landmarks.is_portable = true;
        scratch
    }

    pub fn bytes(&self) -> usize {
        self.hierarchy.bytes() + self.landmarks.bytes()
    }

    /// Runs `query` with this thread's scratch memory. Returns its result and the work that it did.
    pub(super) fn with_thread_local<T>(query: impl FnOnce(&mut Self) -> T) -> (T, u64) {
        // The value is taken out, so that a panic cannot leave it half-used for the next query.
        let mut scratch = THREAD_SCRATCH.take().unwrap_or_default();
        scratch.work = 0;
        let result = (query(&mut scratch), scratch.work);
        THREAD_SCRATCH.set(Some(scratch).filter(|it| it.bytes() <= MAX_RETAINED_BYTES));
        result
    }

    /// Counts work that a query did outside the indexes' own searches.
    pub fn add_work(&mut self, work: u64) {
        self.work += work;
    }

    /// Runs `query` with a budget of `max_work`, and adds what it spends to the total.
    pub(super) fn with_budget<T>(
        &mut self,
        max_work: u64,
        query: impl FnOnce(&mut Self, &mut Budget) -> T,
    ) -> T {
        let mut budget = Budget(max_work);
        let result = query(self, &mut budget);
        self.work += max_work - budget.0;
        result
    }
}
