//! A maze whose memory has been admitted, together with the views and indexes derived from it.

use std::sync::Arc;

use super::views::{CachedView, Views};
use super::{Engine, Lease, indexes::Indexes};
use crate::error::Result;
use crate::maze::{Diagonal, Grid};
use crate::routing::space::{Changes, View};

/// One version of a maze. It is immutable, so a call sees the same maze from start to end.
pub struct MazeSnapshot {
    /// 0 unless the maze is stored.
    pub version: i64,
    /// The view with no profile applied.
    pub(super) plain: Arc<CachedView>,
    pub(super) views: Views,
}

impl MazeSnapshot {
    pub fn maze(&self) -> &Grid {
        self.plain.view.positions()
    }

    pub(super) fn cells(&self) -> usize {
        self.maze().cells().len()
    }

    pub(super) fn is_stored(&self) -> bool {
        self.plain.indexes.is_some()
    }

    /// The memory that is leased for the maze, and for the views and indexes built so far.
    pub(super) fn bytes(&self) -> usize {
        self.plain.bytes() + self.views.bytes()
    }

    /// Stops building indexes in the background. This is called when the snapshot leaves the cache.
    pub(super) fn retire(&self) {
        self.plain.retire();
        self.views.retire();
    }
}

impl Engine {
    /// Makes a snapshot of an inline maze. `lease` covers only the maze, and is extended as needed.
    pub async fn admit(&self, maze: Grid, lease: Lease) -> Result<Arc<MazeSnapshot>> {
        // The view goes on the heap before the `await`, which keeps the call's future small.
        let view = Arc::new(View::new(maze));
        let plain = self.hold(view, lease, 0, None).await?;
        Ok(Arc::new(MazeSnapshot {
            version: 0,
            plain,
            views: Views::default(),
        }))
    }

    /// Makes a snapshot of a stored maze. It inherits the landmarks and views of `previous`, which
    /// are updated when they are next used.
    pub(super) async fn admit_version(
        &self,
        maze: Grid,
        lease: Lease,
        version: i64,
        previous: Option<Arc<MazeSnapshot>>,
    ) -> Result<Arc<MazeSnapshot>> {
        let indexes = Indexes::after(previous.as_ref().map(|snapshot| &*snapshot.plain));
        let view = Arc::new(View::new(maze));
        let plain = self.hold(view, lease, version, Some(indexes)).await?;
        let mut views = Views::default();
        if let Some(previous) = previous.filter(|snapshot| !snapshot.views.is_empty()) {
            let new = plain.view.clone();
            // Comparing is far quicker, byte for byte, than reading.
            let inherit = self.run(new.positions().bytes() / 16, move || {
                previous
                    .views
                    .outdated_by(&Changes::between(previous.maze(), new.positions()))
            });
            views = inherit.await?;
        }
        Ok(Arc::new(MazeSnapshot {
            version,
            plain,
            views,
        }))
    }

    /// Starts the indexes that a newly stored maze most likely needs, unless another build is running.
    pub(super) fn anticipate(self: &Arc<Self>, snapshot: &Arc<MazeSnapshot>) {
        if self.index_turn.try_lock().is_ok() {
            self.want_indexes(&snapshot.plain, Diagonal::Never);
        }
    }
}
