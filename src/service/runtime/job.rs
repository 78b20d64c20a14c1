//! A job is resumable work together with its view and its lease. It owns all that it needs, so it
//! can move to another thread between two steps.

use std::sync::Arc;
use std::time::{Duration, Instant};

use super::views::CachedView;
use super::{Engine, Lease, MazeSnapshot, cpu::STEP, cpu::TimeLimit};
use crate::error::Result;
use crate::routing::query::{Work, WorkspacePool};
use crate::routing::search::grid::Workspace;

/// On mazes up to this size, a job takes its first step on the async runtime. Most jobs finish
/// in that step, which takes less time than handing them to a thread would.
pub(super) const INLINE_CELLS: usize = 1 << 19;
/// While the threads are idle, such a job may continue on the async runtime for this long.
pub(super) const INLINE_TIME: Duration = Duration::from_millis(1);

/// Admitted work, with the resources that it holds until it is dropped.
pub struct Job<W> {
    pub work: W,
    resources: Resources,
}

/// What a job holds. This is also the pool from which the job borrows workspaces.
struct Resources {
    engine: Arc<Engine>,
    _view: Arc<CachedView>,
    lease: Lease,
}

impl WorkspacePool for Resources {
    fn take(&self) -> Workspace {
        self.engine.workspaces.take(self.lease.bytes())
    }

    fn give_back(&self, workspace: Workspace) {
        self.engine.workspaces.give_back(workspace);
    }
}

impl<W: Work> Job<W> {
    /// `view` is the view that the work runs on, and `lease` covers the work's memory bound.
    pub(super) fn new(engine: &Arc<Engine>, view: Arc<CachedView>, work: W, lease: Lease) -> Self {
        Self {
            work,
            resources: Resources {
                engine: engine.clone(),
                _view: view,
                lease,
            },
        }
    }

    /// Calls `act` with the work and its workspace pool.
    pub fn with<T>(&mut self, act: impl FnOnce(&mut W, &dyn WorkspacePool) -> T) -> T {
        act(&mut self.work, &self.resources)
    }

    pub(super) fn step(&mut self) -> Result<Option<W::Output>> {
        self.work.advance(STEP, &self.resources)
    }

    /// Runs the work to its end, in time slices on the threads.
    pub async fn complete(self) -> Result<(Self, W::Output)> {
        let engine = self.resources.engine.clone();
        engine.run_steps(TimeLimit::Search, self, Self::step).await
    }

    /// Runs the work on the async runtime for a moment, which is all that most searches need.
    fn run_briefly(&mut self) -> Result<Option<W::Output>> {
        let began = Instant::now();
        loop {
            let output = self.step()?;
            if output.is_some()
                || began.elapsed() > INLINE_TIME
                || !self.resources.engine.cpu.is_idle()
            {
                return Ok(output);
            }
        }
    }
}

impl Engine {
    /// Admits work on one of a snapshot's views, and runs it to its end. Work on a small maze takes
    /// a job slot only if it does not finish at once.
    pub(super) async fn search<W: Work>(
        self: &Arc<Self>,
        snapshot: &MazeSnapshot,
        view: Arc<CachedView>,
        work: W,
    ) -> Result<W::Output> {
        let bytes = work.memory_bound();
        self.ensure_fits_beside(snapshot, bytes)?;
        let is_small = snapshot.cells() <= INLINE_CELLS;
        let defers_slot = is_small && !self.admission.job_would_wait(bytes);
        let lease = if defers_slot {
            self.admission.reserve(bytes).await?
        } else {
            Box::pin(self.admission.admit_job(bytes)).await?
        };
        let mut job = Job::new(self, view, work, lease);
        if is_small && let Some(output) = job.run_briefly()? {
            return Ok(output);
        }
        Box::pin(async {
            let _slot = if defers_slot {
                Some(self.admission.admit_job(0).await?)
            } else {
                None
            };
            Ok(job.complete().await?.1)
        })
        .await
    }

    /// Admits work that feeds a stream whose buffers take `buffers` bytes. The returned lease is
    /// the stream's, and covers those buffers.
    pub(super) async fn streamed_job<W: Work>(
        self: &Arc<Self>,
        snapshot: &MazeSnapshot,
        view: Arc<CachedView>,
        work: W,
        buffers: usize,
    ) -> Result<(Job<W>, Lease)> {
        let bytes = work.memory_bound();
        self.ensure_fits_beside(snapshot, bytes + buffers)?;
        let mut stream = self.admission.admit_stream(bytes + buffers).await?;
        Ok((Job::new(self, view, work, stream.split_off(bytes)), stream))
    }

    /// Refuses a need for `bytes` that can never fit beside the snapshot. The cache cannot evict a
    /// snapshot that is in use, so this also drops as many of its views as the need requires.
    pub(super) fn ensure_fits_beside(&self, snapshot: &MazeSnapshot, bytes: usize) -> Result<()> {
        let (needed, capacity) = (snapshot.plain.bytes() + bytes, self.admission.capacity());
        self.admission.check_fits(needed)?;
        if needed > capacity / 2 {
            snapshot.views.shrink_to(capacity - needed);
        }
        Ok(())
    }
}
