//! Work with all that it needs, so that it can move between threads from step to step.

use std::sync::Arc;
use std::time::{Duration, Instant};

use super::views::HeldView;
use super::{Board, Engine, Lease, cpu::STEP};
use crate::error::Result;
use crate::search::Workspace;
use crate::solver::{Spares, Work};

/// On mazes up to this size a job takes its first step on the async runtime. Most end there,
/// and save the hand-over to a thread, which costs more than they do.
const INLINE_CELLS: usize = 1 << 19;
/// While no large job is running, it may go on there for this long.
const INLINE_TIME: Duration = Duration::from_millis(1);

pub struct Job<W> {
    pub work: W,
    memory: Memory,
}

/// What a job holds, which also lends it workspaces.
struct Memory {
    engine: Arc<Engine>,
    held: Arc<HeldView>,
    lease: Lease,
}

impl Spares for Memory {
    fn take(&self) -> Workspace {
        self.engine.workspaces.take(self.lease.bytes())
    }

    fn give_back(&self, workspace: Workspace) {
        self.engine.workspaces.give_back(workspace);
    }
}

impl<W: Work> Job<W> {
    /// `held` is the view that it works on, and `lease` covers its memory bound.
    pub(super) fn new(engine: &Arc<Engine>, held: Arc<HeldView>, work: W, lease: Lease) -> Self {
        Self {
            work,
            memory: Memory {
                engine: engine.clone(),
                held,
                lease,
            },
        }
    }

    /// Lends out the work, and the spare workspaces.
    pub fn with<T>(&mut self, act: impl FnOnce(&mut W, &dyn Spares) -> T) -> T {
        act(&mut self.work, &self.memory)
    }

    pub(super) fn step(&mut self) -> Result<Option<W::Output>> {
        self.work.advance(STEP, &self.memory)
    }

    /// Steps until there is an output, in slices on the threads.
    pub async fn run_in_slices(self) -> Result<(Self, W::Output)> {
        let engine = self.memory.engine.clone();
        engine.cpu.until_done(self, Self::step).await
    }

    /// As [`Self::run_in_slices`], for a job that has no place yet among the large ones. A short one
    /// needs none.
    pub(super) async fn run(mut self) -> Result<W::Output> {
        if self.memory.held.view.positions().cells().len() <= INLINE_CELLS {
            let began = Instant::now();
            loop {
                if let Some(output) = self.step()? {
                    return Ok(output);
                }
                if began.elapsed() > INLINE_TIME || !self.memory.engine.cpu.is_idle() {
                    break;
                }
            }
        }
        Box::pin(async {
            let _place = self.memory.engine.admission.search().await?;
            Ok(self.run_in_slices().await?.1)
        })
        .await
    }
}

impl Engine {
    /// Admits work on one of a board's views.
    pub(super) async fn job<W: Work>(
        self: &Arc<Self>,
        board: &Board,
        held: Arc<HeldView>,
        work: W,
    ) -> Result<Job<W>> {
        let bytes = work.memory_bound();
        self.make_room(board.plain.bytes() + bytes)?;
        let lease = self.admission.memory(bytes).await?;
        Ok(Job::new(self, held, work, lease))
    }

    /// As [`Self::job`], for work that feeds a stream of `buffers` bytes. The lease is the stream's.
    pub(super) async fn streamed_job<W: Work>(
        self: &Arc<Self>,
        board: &Board,
        held: Arc<HeldView>,
        work: W,
        buffers: usize,
    ) -> Result<(Job<W>, Lease)> {
        let bytes = work.memory_bound();
        self.make_room(board.plain.bytes() + bytes + buffers)?;
        let pinned = bytes + board.bytes_if_inline();
        let stream_lease = self.admission.stream(buffers, pinned).await?;
        let lease = self.admission.unreserved_memory(bytes).await?;
        Ok((Job::new(self, held, work, lease), stream_lease))
    }
}
