//! A view of a library maze, together with the indexes that have been built for it.

use std::sync::{Arc, OnceLock};

use crate::maze::Diagonal;
use crate::routing::index::{IndexKind, IndexSet, SearchCounter};
use crate::routing::search::grid::PreparedGrid;
use crate::routing::space::View;

/// A view, and its indexes under each diagonal rule that has been used.
pub struct IndexedView {
    pub view: Arc<View>,
    by_diagonal: [OnceLock<Box<Indexes>>; 4],
}

/// The indexes for one diagonal rule, and a tally of the searches that ran because no index could
/// answer.
pub struct Indexes {
    pub set: IndexSet,
    pub searches: SearchCounter,
}

impl IndexedView {
    pub fn new(view: View) -> Self {
        Self {
            view: Arc::new(view),
            by_diagonal: Default::default(),
        }
    }

    pub fn indexes(&self, diagonal: Diagonal) -> &Indexes {
        self.by_diagonal[diagonal as usize].get_or_init(|| {
            Box::new(Indexes {
                set: IndexSet::new(diagonal),
                searches: SearchCounter::default(),
            })
        })
    }

    pub fn index_bytes(&self) -> usize {
        let used = self.by_diagonal.iter().filter_map(OnceLock::get);
        used.map(|indexes| indexes.set.bytes()).sum()
    }
}

impl Indexes {
    /// Returns the index that is worth building, assuming that as many queries are still to come as
    /// have been searched so far.
    pub fn next_build(&self, prepared: &PreparedGrid) -> Option<IndexKind> {
        (self.set).next_build(prepared, self.searches.forecast(|so_far| so_far))
    }

    /// Builds an index on this thread, or rules it out if it may need more than `free_bytes`.
    pub fn build(&self, kind: IndexKind, prepared: &PreparedGrid, free_bytes: usize) {
        let fits = kind.memory_bound(prepared) <= free_bytes;
        // A maze that has paid for an index is likely to be kept, so it gets the fastest kind.
        let index = fits.then(|| kind.build(prepared, self.set.diagonal(), u64::MAX, &|| false));
        match index.flatten() {
            Some(index) => self.set.insert(prepared, index, ()),
            None => self.set.rule_out(kind),
        }
    }
}
