//! Runs the service's work within its limits.
//!
//! [`Engine`] admits each call by memory and by count (`admission`), finds its maze and view in
//! the cache, and answers from an index or by a search. Searches run in short time slices (`cpu`),
//! so that they share the threads and so that dropping a call's future stops them.

mod admission;
mod batch;
mod cache;
mod cpu;
mod distances;
pub mod fleet;
mod fleet_run;
mod indexes;
pub mod job;
mod limits;
pub mod memory;
mod shared_overlay;
mod snapshot;
mod solve;
mod stored;
#[cfg(test)]
mod tests;
pub mod tour;
mod trace;
mod trial;
pub mod views;
pub mod watch;

use std::sync::{
    Arc, Mutex, MutexGuard, PoisonError, Weak, atomic::AtomicU64, atomic::Ordering::Relaxed,
};

pub use admission::{Admission, CallContext, CallKind, Lease, in_current_call};
pub use batch::{Answer, Answers, BatchQueries};
pub use cpu::task_failure;
pub use limits::{Limits, check_count};
pub use snapshot::MazeSnapshot;
pub use trace::TraceEvent;

use crate::error::Result;
use crate::maze::{Grid, Recipe, generate};
use crate::routing::workspaces::Workspaces;
use crate::service::store::{Location, Quota, Store};

/// The state that all calls share: the limits, the threads, the database and the cache.
pub struct Engine {
    pub limits: Limits,
    pub admission: Admission,
    pub watches: watch::Watches,
    /// A permit for each continuous run that may be open.
    runs: Arc<tokio::sync::Semaphore>,
    cpu: cpu::Cpu,
    workspaces: Workspaces,
    store: Store,
    cache: cache::Cache,
    /// Indexes are built one at a time, which leaves the other cores to queries.
    index_turn: Arc<tokio::sync::Mutex<()>>,
    visits: AtomicU64,
}

/// A snapshot of the engine's counters, for the metrics.
pub struct Stats {
    pub visits: u64,
    pub admitted_bytes: usize,
    pub open_streams: usize,
    pub open_watches: usize,
    pub waiting_calls: usize,
    pub cache: cache::CacheStats,
}

impl Engine {
    /// Call this inside a tokio runtime: it starts the task that follows other servers' writes.
    pub fn start(limits: Limits, database: Location) -> Arc<Self> {
        let spare_workspaces = (limits.max_memory / 16).min(256 << 20);
        // An eighth of the memory is left for what no lease covers, such as the program itself,
        // the transport's buffers and the allocator's slack.
        let budget = limits.max_memory - limits.max_memory / 8 - spare_workspaces;
        let quota = Quota {
            mazes: limits.max_stored_mazes,
            bytes: limits.max_stored_size,
            // Loading a maze takes several times its size.
            one_maze: budget / 5,
        };
        let engine = Arc::new_cyclic(|engine: &Weak<Self>| {
            let engine = engine.clone();
            let evict = move || engine.upgrade().is_some_and(|it| it.cache.evict_one());
            let admission = Admission::new(budget, &limits, evict);
            let cache_bytes = limits.max_cache_size.min(budget / 2);
            Self {
                cache: cache::Cache::new(cache_bytes, admission.cached_bytes()),
                admission,
                watches: watch::Watches::new(&limits),
                runs: Arc::new(tokio::sync::Semaphore::new(limits.max_runs)),
                cpu: cpu::Cpu::new(
                    limits.threads(),
                    limits.max_search_time,
                    limits.max_call_time,
                ),
                workspaces: Workspaces::new(spare_workspaces, 4 * limits.threads()),
                store: Store::new(database, quota),
                index_turn: Arc::default(),
                visits: AtomicU64::new(0),
                limits,
            }
        });
        tokio::spawn(stored::follow_writes(Arc::downgrade(&engine)));
        engine
    }

    pub fn stats(&self) -> Stats {
        Stats {
            visits: self.visits.load(Relaxed),
            admitted_bytes: self.admission.admitted_bytes(),
            open_streams: self.admission.open_streams(),
            open_watches: self.watches.count(),
            waiting_calls: self.admission.waiting_calls(),
            cache: self.cache.stats(),
        }
    }

    /// Generates a maze, and returns it with the lease that covers it.
    pub async fn generate(&self, recipe: Recipe) -> Result<(Grid, Lease)> {
        let max_cells = self.limits.max_cells;
        let lease = self
            .admission
            .admit_job(recipe.memory_bound(max_cells)?)
            .await?;
        let (stop, _stop_on_drop) = self.stop_signal();
        let work = self.run(cpu::UNBOUNDED, move || {
            (generate(&recipe, max_cells, &stop.start()), lease)
        });
        let (maze, mut lease) = work.await?;
        let maze = maze?.ok_or_else(|| self.cpu.out_of_time())?;
        let lease = lease.split_off(maze.bytes());
        Ok((maze, lease))
    }

    fn count_visits(&self, visits: usize) {
        self.visits.fetch_add(visits as u64, Relaxed);
    }
}

/// Locks a mutex whose contents stay valid even if a holder panicked.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
