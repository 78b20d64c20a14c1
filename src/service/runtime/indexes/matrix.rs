//! Fills a cost matrix from a stored maze's indexes, one pair at a time, if that is faster than one
//! search for each row.
//!
//! A *sweep* is the search that would otherwise fill one row or one column of a block of the matrix.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex};
use std::time::Instant;

use futures_util::future::try_join_all;

use crate::error::Result;
use crate::maze::Cell;
use crate::routing::index::row_search_work;
use crate::routing::query::Block;
use crate::service::runtime::cpu::{SLICE, SLICE_BYTES, TimeLimit};
use crate::service::runtime::views::CachedView;
use crate::service::runtime::{Engine, lock};

/// The number of pairs that are looked up first, to estimate the work of the rest.
const SAMPLES: usize = 8;

/// The lookups for one block, which its workers share.
struct BlockLookup {
    engine: Arc<Engine>,
    view: Arc<CachedView>,
    block: Arc<Block>,
    next_sweep: AtomicUsize,
}

/// One worker's progress.
struct LookupWorker {
    lookup: Arc<BlockLookup>,
    /// The number of the sweep that it is replacing, and the costs found so far.
    current: Option<(usize, Vec<f64>)>,
    /// Each finished sweep with its costs, or with `None` if an index declined one of its pairs.
    finished: Vec<(usize, Option<Vec<f64>>)>,
}

impl BlockLookup {
    /// Returns a pair's cost and the work of the lookup, or `None` if the pair needs a search.
    fn cost(&self, (source, target): (Cell, Cell)) -> Option<(f64, u64)> {
        let (prepared, diagonal) = self.block.on_grid()?;
        let found = (self.view.indexes.as_ref()?.set(diagonal)).cost(prepared, source, target);
        self.engine.request_landmarks_if_due(&self.view, diagonal);
        found
    }

    /// Whether looking up a sweep's pairs takes less work than the sweep, judging from a sample.
    fn is_faster_than_sweeps(&self) -> Option<bool> {
        let (prepared, diagonal) = self.block.on_grid()?;
        let (sweeps, ends) = (self.block.sweeps(), self.block.ends());
        let (mut farthest, mut work) = (0.0, 0);
        for sample in 0..SAMPLES {
            // Sources and targets are often the same list, so the two positions must differ.
            let end = (3 * sample + 1) % SAMPLES * ends / SAMPLES;
            let (cost, more) = self.cost(self.block.pair(sample * sweeps / SAMPLES, end))?;
            // A sweep does not look for a cell in another component.
            let reached = if cost.is_finite() { cost } else { 0.0 };
            (farthest, work) = (reached.max(farthest), work + more);
        }
        let lookup_work = work as f64 / SAMPLES as f64 * ends as f64;
        Some(lookup_work < row_search_work(prepared, diagonal, ends, farthest))
    }
}

impl LookupWorker {
    /// Works for one time slice. Returns `Some` once no sweep is left.
    fn slice(&mut self) -> Option<()> {
        let (started, block) = (Instant::now(), &self.lookup.block);
        while started.elapsed() < SLICE {
            let (sweep, mut costs) = self.current.take().unwrap_or_else(|| {
                (
                    self.lookup.next_sweep.fetch_add(1, Relaxed),
                    Vec::with_capacity(block.ends()),
                )
            });
            if sweep >= block.sweeps() {
                return Some(());
            }
            let Some((cost, _)) = self.lookup.cost(block.pair(sweep, costs.len())) else {
                self.finished.push((sweep, None));
                continue;
            };
            costs.push(cost);
            if costs.len() == block.ends() {
                self.finished.push((sweep, Some(costs)));
            } else {
                self.current = Some((sweep, costs));
            }
        }
        None
    }
}

impl Engine {
    /// Writes the costs that the view's indexes give for a block into `rows`, and returns the
    /// numbers of the sweeps that still have to be searched.
    pub(in crate::service::runtime) async fn look_up_block(
        self: &Arc<Self>,
        view: &Arc<CachedView>,
        block: &Arc<Block>,
        rows: &Mutex<&mut [Vec<f64>]>,
    ) -> Result<Vec<usize>> {
        let all = || Ok((0..block.sweeps()).collect());
        if let (Some(indexes), Some((prepared, diagonal))) = (&view.indexes, block.without_links())
            && let Some(components) = indexes.set(diagonal).components()
        {
            block.separate(|cell| components.label(prepared, cell));
        }
        let Some((_, diagonal)) = block.on_grid().filter(|_| view.indexes.is_some()) else {
            return all();
        };
        self.want_indexes(view, diagonal);
        let lookup = Arc::new(BlockLookup {
            engine: self.clone(),
            view: view.clone(),
            block: block.clone(),
            next_sweep: AtomicUsize::new(0),
        });
        let sample = move || (lookup.is_faster_than_sweeps(), lookup);
        let (Some(true), lookup) = self.run(SLICE_BYTES, sample).await? else {
            return all();
        };
        let work = async |_| {
            let worker = LookupWorker {
                lookup: lookup.clone(),
                current: None,
                finished: Vec::new(),
            };
            let (worker, ()) = self
                .run_steps(TimeLimit::Call, worker, |it| Ok(it.slice()))
                .await?;
            Result::<_>::Ok(worker.finished)
        };
        let finished = try_join_all((0..self.worker_count(block.sweeps(), 1)).map(work)).await?;
        let mut remaining = Vec::new();
        for (sweep, costs) in finished.into_iter().flatten() {
            match costs {
                Some(costs) => block.enter(sweep, &costs, &mut lock(rows)),
                None => remaining.push(sweep),
            }
        }
        Ok(remaining)
    }
}
