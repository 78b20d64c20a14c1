//! Answers many queries on one maze. One worker for each thread takes queries from a shared schedule.

mod memory;
mod queries;
mod worker;

use std::sync::Arc;

use super::shared_overlay::SharedOverlay;
use super::{Engine, Lease, MazeSnapshot};
use crate::error::Result;
use crate::maze::{Cell, Grid, Zone};
use crate::routing::space::Overlay;
pub use queries::BatchQueries;
pub use worker::{Answer, Answers};
use worker::{CHUNK_STEPS, Worker};

/// The memory for a worker's answers while they wait for the reader. It covers three chunks: one in
/// the worker, one in its channel and one being sent.
const BUFFER_BYTES: usize = 32 * CHUNK_STEPS;
/// A generous estimate of a search's memory, used to decide how many workers to start.
const SEARCH_BYTES_PER_CELL: usize = 32;

impl Engine {
    /// Admits a batch. The caller must hold the lease until the last message has been sent.
    pub async fn batch(
        self: &Arc<Self>,
        snapshot: &Arc<MazeSnapshot>,
        queries: BatchQueries,
        blocked: Vec<Cell>,
        zones: Vec<Zone>,
    ) -> Result<(Vec<(Worker, Answers)>, Lease)> {
        self.check_blocked(blocked.len())?;
        let shared_bytes = size_of_val(&*blocked) + 2 * size_of_val(&*zones);
        let work = snapshot.validation_work(blocked.len(), &zones, false);
        let validate = move |maze: &Grid| Overlay::new(maze, blocked, &zones);
        let overlay = Arc::new(SharedOverlay::new(
            self.validate(snapshot, work, validate).await?,
        ));
        let search_bytes = SEARCH_BYTES_PER_CELL * snapshot.cells();
        let count = self.worker_count(queries.len(), search_bytes);
        let held = queries.bytes() + shared_bytes;
        let answers =
            (count * BUFFER_BYTES).min(queries.len().saturating_mul(16 * snapshot.cells() + 512));
        let lease = self.admission.admit_stream(held + answers).await?;

        let workers = Worker::for_batch(self, snapshot, queries, overlay, count);
        Ok((workers, lease))
    }

    /// How many of `jobs`, each of which needs `bytes`, one call should run in parallel.
    pub(super) fn worker_count(&self, jobs: usize, bytes: usize) -> usize {
        let fit = self.admission.capacity() / 2 / bytes.max(1);
        self.limits.threads().min(fit.max(1)).min(jobs)
    }
}
