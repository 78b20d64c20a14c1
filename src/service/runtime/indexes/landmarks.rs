//! Builds and rebuilds the landmarks of a stored maze in the background.
//!
//! Unlike the other builds, this one continues when the maze is edited, because landmarks can be
//! repaired for a later version.

use std::sync::{Arc, Weak};
use std::time::Duration;

use tokio::task::spawn_blocking;
use tokio::time::{Instant, sleep_until};
use tokio_util::sync::CancellationToken;

use super::building::{COOLDOWN_FACTOR, RETRY_DELAY, move_to_cache};
use super::state::{LandmarkBuild, SharedState};
use crate::maze::Diagonal;
use crate::routing::index::{IndexKind, Landmarks, Workload};
use crate::service::runtime::views::CachedView;
use crate::service::runtime::{Engine, lock};

impl LandmarkBuild {
    /// The version to build for. If it is gone, the request is cleared so that another can be made.
    fn requester(&mut self) -> Option<Arc<CachedView>> {
        let view = self.requested_by.take()?.upgrade()?;
        self.requested_by = Some(Arc::downgrade(&view));
        Some(view)
    }
}

impl Engine {
    /// Schedules a build if new landmarks are worth it and none is scheduled. It takes constant time.
    pub(super) fn request_landmarks_if_due(
        self: &Arc<Self>,
        view: &Arc<CachedView>,
        diagonal: Diagonal,
    ) {
        let (Some(indexes), Some(prepared)) = (&view.indexes, view.view.indexed_grid(diagonal))
        else {
            return;
        };
        let set = indexes.set(diagonal);
        let is_due = || set.should_build(IndexKind::Landmarks, prepared, Workload::Stored);
        if indexes.is_retired() || !is_due() {
            return;
        }
        let mut build = lock(&indexes.shared.landmark_builds[diagonal as usize]);
        // The second check notices a build that ended before the lock was taken.
        if is_due() && build.requested_by.replace(Arc::downgrade(view)).is_none() {
            let (engine, shared) = (self.clone(), Arc::downgrade(&indexes.shared));
            let due = build.not_before.unwrap_or_else(Instant::now);
            tokio::spawn(async move { engine.renew_landmarks(shared, diagonal, due).await });
        }
    }

    /// Builds new landmarks once they are due and no other build is running. If that fails, the old
    /// ones stay.
    async fn renew_landmarks(
        &self,
        shared: Weak<SharedState>,
        diagonal: Diagonal,
        due: Instant,
    ) -> Option<()> {
        sleep_until(due).await;
        let _turn = self.index_turn.lock().await;
        let (rule, started, finished) =
            (diagonal as usize, Instant::now(), CancellationToken::new());
        let _wakes_waiters = finished.clone().drop_guard();
        let view = lock(&shared.upgrade()?.landmark_builds[rule]).requester()?;
        lock(&shared.upgrade()?.landmark_builds[rule]).finished = Some(finished);
        let min_cooldown = match self.build_landmarks(view, diagonal).await {
            Some(()) => Duration::ZERO,
            None => RETRY_DELAY,
        };
        let cooldown = min_cooldown.max(started.elapsed() * COOLDOWN_FACTOR);
        {
            let shared = shared.upgrade()?;
            let mut build = lock(&shared.landmark_builds[rule]);
            shared.landmarks[rule].reset_demand();
            *build = LandmarkBuild {
                not_before: Some(Instant::now() + cooldown),
                ..LandmarkBuild::default()
            };
        }
        self.cache.trim();
        Some(())
    }

    /// Builds and installs landmarks. It gives up if the maze leaves the cache, or if a call needs
    /// the memory.
    async fn build_landmarks(&self, cached: Arc<CachedView>, diagonal: Diagonal) -> Option<()> {
        let (indexes, view) = (cached.indexes.as_ref()?, cached.view.clone());
        let (shared, built_for) = (
            Arc::downgrade(&indexes.shared),
            indexes.set(diagonal).grid_id(),
        );
        let prepared = view.indexed_grid(diagonal)?;
        // The build keeps the view alive after an edit has released the view's own lease.
        let bytes = Landmarks::memory_bound(prepared) + view.memory_bound();
        let replaced_bytes = indexes.shared.landmarks[diagonal as usize].bytes();
        let free_bytes = (self.cache.max_bytes + replaced_bytes).saturating_sub(cached.bytes());
        if bytes > self.admission.capacity() / 2 || Landmarks::bytes_for(prepared) > free_bytes {
            return None;
        }
        let (lease, preempt) = self.admission.reserve_background(bytes).await?;
        drop(cached);
        let build = spawn_blocking(move || {
            let prepared = view.indexed_grid(diagonal)?;
            let cancelled = || shared.strong_count() == 0 || preempt.is_cancelled();
            let landmarks = Landmarks::build(prepared, diagonal, &cancelled)?;
            let lease = move_to_cache(lease, Landmarks::bytes_for(prepared), free_bytes)?;
            shared.upgrade()?.landmarks[diagonal as usize]
                .insert(landmarks, prepared, built_for, lease);
            Some(())
        });
        build.await.ok()?
    }
}
