//! Runs work off the async runtime, on a bounded number of threads.

use std::sync::Arc;
use std::time::{Duration, Instant};

use tokio::{sync::Semaphore, task::JoinError};
use tokio_util::sync::CancellationToken;

use crate::error::{Error, ErrorKind, Result};

/// Up to this size, work is done sooner than a thread could be woken for it.
pub const INLINE_BYTES: usize = 128 << 10;
/// Up to this size, work takes about as long as a slice.
pub const SLICE_BYTES: usize = 4 << 20;
/// The search budget between two looks at the clock.
pub const STEP: usize = 1 << 14;
/// How long a search keeps its thread before others get a turn, or its cancellation is noticed.
pub const SLICE: Duration = Duration::from_millis(4);

pub struct Cpu {
    threads: usize,
    slice_turns: Arc<Semaphore>,
    /// Work that cannot pause has turns of its own, so that it never holds up the slices.
    whole_turns: Arc<Semaphore>,
    /// So has work that may run for the whole search time.
    long_turns: Arc<Semaphore>,
    max_search_time: Duration,
}

impl Cpu {
    pub fn new(threads: usize, max_search_time: Duration) -> Self {
        Self {
            threads,
            slice_turns: Arc::new(Semaphore::new(threads)),
            whole_turns: Arc::new(Semaphore::new(threads)),
            long_turns: Arc::new(Semaphore::new(threads)),
            max_search_time,
        }
    }

    pub fn is_idle(&self) -> bool {
        self.slice_turns.available_permits() == self.threads
    }

    /// Lends `state` to one short piece of work. Turns are taken in order of arrival.
    pub async fn slice<S: Send + 'static, T: Send + 'static>(
        &self,
        mut state: S,
        work: impl FnOnce(&mut S) -> T + Send + 'static,
    ) -> Result<(S, T)> {
        on_thread(&self.slice_turns, move || {
            let output = work(&mut state);
            (state, output)
        })
        .await
    }

    /// Calls `step` in slices until it gives a result or uses up the search time.
    pub async fn until_done<S: Send + 'static, T: Send + 'static>(
        &self,
        mut state: S,
        step: fn(&mut S) -> Result<Option<T>>,
    ) -> Result<(S, T)> {
        let mut spent = Duration::ZERO;
        loop {
            let slice = self.slice(state, move |state| {
                let began = Instant::now();
                let mut output = step(state);
                while matches!(output, Ok(None)) && began.elapsed() < SLICE {
                    output = step(state);
                }
                (output, began.elapsed())
            });
            let (output, took);
            (state, (output, took)) = slice.await?;
            if let Some(output) = output? {
                return Ok((state, output));
            }
            spent += took;
            self.check_time(spent)?;
        }
    }

    /// Runs work that cannot pause.
    pub async fn whole<T: Send + 'static>(
        &self,
        work: impl FnOnce() -> T + Send + 'static,
    ) -> Result<T> {
        on_thread(&self.whole_turns, work).await
    }

    /// Runs long work that cannot pause, but polls its argument to learn that it should give up.
    pub async fn abandonable<T: Send + 'static>(
        &self,
        work: impl FnOnce(&dyn Fn() -> bool) -> T + Send + 'static,
    ) -> Result<T> {
        let (abandoned, limit) = (CancellationToken::new(), self.max_search_time);
        let _abandon_on_drop = abandoned.clone().drop_guard();
        on_thread(&self.long_turns, move || {
            let began = Instant::now();
            work(&|| abandoned.is_cancelled() || began.elapsed() > limit)
        })
        .await
    }

    pub fn check_time(&self, spent: Duration) -> Result<()> {
        if spent > self.max_search_time {
            return Err(self.out_of_time());
        }
        Ok(())
    }

    pub fn out_of_time(&self) -> Error {
        let message = format!(
            "the work passed the limit of {}; ask for less or raise --max-search-time",
            humantime::format_duration(self.max_search_time)
        );
        Error::new(ErrorKind::TimedOut, message)
    }
}

async fn on_thread<T: Send + 'static>(
    turns: &Arc<Semaphore>,
    work: impl FnOnce() -> T + Send + 'static,
) -> Result<T> {
    let turn = turns.clone().acquire_owned().await;
    let task = tokio::task::spawn_blocking(move || (work(), turn).0);
    task.await.map_err(task_failure)
}

/// The error for a task that panicked. The panic's own text goes to the log, not to the caller.
#[expect(clippy::needless_pass_by_value, reason = "made for map_err")]
pub fn task_failure(error: JoinError) -> Error {
    if error.is_cancelled() {
        return Error::new(ErrorKind::Unavailable, "the server is stopping; try again");
    }
    Error::panicked()
}
