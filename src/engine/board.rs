//! A maze that has been admitted for searching.

use std::sync::Arc;

use super::views::{HeldView, Views};
use super::{Engine, Lease, indexes::Indexes};
use crate::error::Result;
use crate::maze::{Diagonal, Grid};
use crate::view::{Changes, View};

/// One version of a maze, which never changes: a call that holds it sees it throughout.
pub struct Board {
    /// 0 unless the maze is stored.
    pub version: i64,
    /// The maze as it is.
    pub(super) plain: Arc<HeldView>,
    pub(super) views: Views,
}

impl Board {
    pub fn maze(&self) -> &Grid {
        self.plain.view.positions()
    }

    pub(super) fn cells(&self) -> usize {
        self.maze().cells().len()
    }

    pub(super) fn is_stored(&self) -> bool {
        self.plain.indexes.is_some()
    }

    /// The memory that it may come to hold, with the views and indexes made so far.
    pub(super) fn bytes(&self) -> usize {
        self.plain.bytes() + self.views.bytes()
    }

    /// Stops all work in the background, for a board that has left the cache.
    pub(super) fn retire(&self) {
        self.plain.retire();
        self.views.retire();
    }
}

impl Engine {
    /// Admits a maze that came with a call. `lease` covers the maze alone.
    pub async fn admit(&self, maze: Grid, lease: Lease) -> Result<Arc<Board>> {
        // A view is large, and small calls pay for the size of their futures.
        let view = Arc::new(View::new(maze));
        let plain = self.hold(view, lease, 0, None).await?;
        Ok(Arc::new(Board {
            version: 0,
            plain,
            views: Views::default(),
        }))
    }

    /// Admits a version of a stored maze, which takes over what still holds of the previous one.
    pub(super) async fn admit_version(
        &self,
        maze: Grid,
        lease: Lease,
        version: i64,
        previous: Option<Arc<Board>>,
    ) -> Result<Arc<Board>> {
        let indexes = Indexes::after(previous.as_ref().map(|board| &*board.plain));
        let view = Arc::new(View::new(maze));
        let plain = self.hold(view, lease, version, Some(indexes)).await?;
        let mut views = Views::default();
        if let Some(previous) = previous.filter(|board| !board.views.is_empty()) {
            let new = plain.view.clone();
            // Comparing is far quicker, byte for byte, than reading.
            let inherit = self.run(new.positions().bytes() / 16, move || {
                previous
                    .views
                    .outdated_by(&Changes::between(previous.maze(), new.positions()))
            });
            views = inherit.await?;
        }
        Ok(Arc::new(Board {
            version,
            plain,
            views,
        }))
    }

    /// Begins on the indexes that a newly stored maze is likeliest to need, unless others wait.
    pub(super) fn anticipate(self: &Arc<Self>, board: &Arc<Board>) {
        let has_floor = board
            .plain
            .view
            .ground(crate::view::Gait::default())
            .floor()
            .is_some();
        if has_floor && self.index_turn.try_lock().is_ok() {
            self.want_indexes(&board.plain, Diagonal::Never);
        }
    }
}
