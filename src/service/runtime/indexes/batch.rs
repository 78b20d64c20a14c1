//! Lets a batch build indexes for itself, once its first searches show that they will pay off.
//!
//! This serves mazes that are sent inline, and stored mazes that are being edited. The indexes are
//! freed when the batch ends.

use std::sync::{Arc, OnceLock};

use crate::maze::{SearchTask, Solution};
use crate::routing::index::{
    Index, IndexKind, IndexSet, LookupLimit, Miss, SearchCounter, benefits_from_index,
    may_use_index,
};
use crate::routing::search::grid::PreparedGrid;
use crate::service::runtime::cpu::UNBOUNDED;
use crate::service::runtime::solve::PreparedQuery;
use crate::service::runtime::views::CachedView;
use crate::service::runtime::{Engine, Lease};

/// How far a batch has come through a group of queries that share a view and a diagonal rule.
#[derive(Clone, Copy, Default)]
pub struct GroupProgress {
    pub taken: u32,
    pub left: u32,
}

/// The indexes of one batch, which its workers share.
#[derive(Default)]
pub struct BatchIndexes {
    /// The first few pairs of a view and a diagonal rule that the queries use.
    candidates: [OnceLock<Box<IndexCandidate>>; 4],
}

/// A view and a diagonal rule for which the batch may build indexes.
struct IndexCandidate {
    view: Arc<CachedView>,
    set: IndexSet<Lease>,
    /// The searches that an index here could have replaced.
    searches: SearchCounter,
    /// Held by the worker that builds, while the others wait for the result.
    building: tokio::sync::Mutex<()>,
}

impl BatchIndexes {
    /// Counts a query whose search has finished.
    pub fn note_search(&self, query: &PreparedQuery, found_route: bool) {
        if let Some((candidate, prepared, task)) = self.candidate(query)
            && benefits_from_index(prepared, task)
        {
            (candidate.searches).record(query.solve.work_on_grid(), found_route);
        }
    }

    /// Returns the solution if one of the batch's indexes gives it.
    pub fn look_up(&self, query: &mut PreparedQuery, limit: LookupLimit) -> Result<Solution, Miss> {
        let (candidate, ..) = self.candidate(query).ok_or(Miss::Declined)?;
        query.solve.look_up(&candidate.set, limit)
    }

    /// Whether to call [`Self::build`] before a query that no index has answered is searched.
    pub fn should_build(&self, query: &PreparedQuery, progress: GroupProgress) -> bool {
        (self.candidate(query)).is_some_and(|(candidate, prepared, _)| {
            candidate.next_build(prepared, progress).is_some()
        })
    }

    /// Builds the index for this query, or waits for the worker that is building it. If the build
    /// fails or its memory is not free, the batch continues to search.
    pub async fn build(&self, engine: &Engine, query: &PreparedQuery, progress: GroupProgress) {
        let Some((candidate, prepared, _)) = self.candidate(query) else {
            return;
        };
        let _building = candidate.building.lock().await;
        if let Some(kind) = candidate.next_build(prepared, progress) {
            match candidate
                .build(engine, kind, prepared, progress.left.into())
                .await
            {
                Some((index, lease)) => candidate.set.insert(prepared, index, lease),
                None => candidate.set.rule_out(kind),
            }
        }
    }

    /// Finds or creates the candidate for a query, unless the batch's indexes cannot serve it.
    fn candidate<'a>(
        &self,
        query: &'a PreparedQuery,
    ) -> Option<(&IndexCandidate, &'a PreparedGrid, &'a SearchTask)> {
        let ((prepared, task), view) = (query.solve.indexable()?, &query.held);
        let is_served = (view.indexes.as_ref()).is_some_and(|it| it.will_serve(task.diagonal));
        if is_served || !may_use_index(prepared, task) {
            return None;
        }
        let new = || {
            Box::new(IndexCandidate {
                view: view.clone(),
                set: IndexSet::new(task.diagonal),
                searches: SearchCounter::default(),
                building: tokio::sync::Mutex::default(),
            })
        };
        let found = (self.candidates.iter().map(|it| it.get_or_init(new)))
            .find(|it| Arc::ptr_eq(&it.view, view) && it.set.diagonal() == task.diagonal)?;
        Some((found, prepared, task))
    }
}

impl IndexCandidate {
    /// Assumes that as large a share of the remaining queries will need a search as has so far.
    fn next_build(&self, prepared: &PreparedGrid, progress: GroupProgress) -> Option<IndexKind> {
        let GroupProgress { taken, left } = progress;
        let remaining =
            |searches: u64| u64::from(left) * searches.min(taken.into()) / u64::from(taken.max(1));
        self.set
            .next_build(prepared, self.searches.forecast(remaining))
    }

    /// Builds an index on a thread, if its memory is free at once.
    async fn build(
        &self,
        engine: &Engine,
        kind: IndexKind,
        prepared: &PreparedGrid,
        queries: u64,
    ) -> Option<(Index, Lease)> {
        let bytes = kind.memory_bound(prepared);
        (bytes <= engine.admission.capacity() / 4).then_some(())?;
        let mut lease = engine.admission.try_reserve(bytes)?;
        let (view, diagonal) = (self.view.view.clone(), self.set.diagonal());
        let (stop, _stop_on_drop) = engine.stop_signal();
        let build = engine.run(UNBOUNDED, move || {
            let prepared = view.indexed_grid(diagonal)?;
            let index = kind.build(prepared, diagonal, queries, &stop.start())?;
            lease.shrink_to(index.bytes(prepared));
            Some((index, lease))
        });
        build.await.ok()?
    }
}
