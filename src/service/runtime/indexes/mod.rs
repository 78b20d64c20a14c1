//! Runs the indexes of [`crate::routing::index`] in the server.
//!
//! That module decides what is worth building and answers the queries. This one schedules the
//! builds, leases their memory, and decides on which thread a lookup runs.
//!
//! A stored maze's components and route index belong to one view of one version, and an edit makes
//! a new version. Its landmarks pass from version to version. No index is ever stale.

mod batch;
mod building;
mod landmarks;
mod matrix;
mod state;

use std::sync::Arc;
use std::time::Duration;

use tokio::time::timeout;
use tokio_util::sync::CancellationToken;

use super::Engine;
use super::cpu::SLICE_BYTES;
use super::solve::PreparedQuery;
use crate::error::Result;
use crate::maze::Solution;
use crate::routing::index::{LookupLimit, Miss};
pub(super) use batch::{BatchIndexes, GroupProgress};
pub use state::Indexes;

/// While all threads are busy, a query waits for landmarks that are being built instead of
/// searching. It checks again at this interval, up to this many times.
const WAIT_INTERVAL: Duration = Duration::from_millis(100);
const MAX_WAITS: usize = 20;

impl Engine {
    /// Returns the solution if a stored maze's index gives it, and requests any missing indexes.
    /// An index may also do part of the work and leave the rest in the query.
    ///
    /// Call this on the async runtime. A lookup that takes long moves to a thread.
    pub(super) async fn consult_indexes(
        self: &Arc<Self>,
        mut query: PreparedQuery,
    ) -> Result<(PreparedQuery, Option<Solution>)> {
        match self.look_up(&mut query, LookupLimit::Short) {
            Ok(solution) => return Ok((query, Some(solution))),
            Err(Miss::OutOfTime) => {}
            // One more search would only queue behind the others and delay the build.
            Err(Miss::NoLandmarks) if !self.cpu.is_idle() => match landmark_build(&query) {
                Some(finished) => self.wait_while_busy(&finished).await,
                None => return Ok((query, None)),
            },
            Err(_) => return Ok((query, None)),
        }
        let engine = self.clone();
        let look_up = move || (engine.look_up(&mut query, LookupLimit::Long).ok(), query);
        let (solution, query) = self.run(SLICE_BYTES, look_up).await?;
        Ok((query, solution))
    }

    /// As [`Self::consult_indexes`], on this thread and within a limit.
    pub(super) fn look_up(
        self: &Arc<Self>,
        query: &mut PreparedQuery,
        limit: LookupLimit,
    ) -> Result<Solution, Miss> {
        let indexes = query.held.indexes.as_ref().ok_or(Miss::Declined)?;
        let diagonal = query.solve.indexable().ok_or(Miss::Declined)?.1.diagonal;
        self.want_indexes(&query.held, diagonal);
        let found = query.solve.look_up(indexes.set(diagonal), limit);
        self.request_landmarks_if_due(&query.held, diagonal);
        found
    }

    /// Waits until a build has finished or the threads are idle, for a limited time.
    async fn wait_while_busy(&self, finished: &CancellationToken) {
        for _ in 0..MAX_WAITS {
            if timeout(WAIT_INTERVAL, finished.cancelled()).await.is_ok() || self.cpu.is_idle() {
                break;
            }
        }
    }
}

/// The end of a running landmark build that this query should wait for, if there is one.
fn landmark_build(query: &PreparedQuery) -> Option<CancellationToken> {
    let (_, task) = query.solve.indexable()?;
    (query.held.indexes.as_ref()?).landmark_build_to_wait_for(task.diagonal)
}
