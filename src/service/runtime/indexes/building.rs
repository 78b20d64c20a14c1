//! Builds the components, the route index and the link index of a stored maze in the background.
//!
//! The server builds one index at a time. Each build is followed by a cooldown, so that a maze that
//! is edited constantly cannot keep a core busy.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Weak};
use std::time::Duration;

use tokio::task::spawn_blocking;
use tokio::time::{Instant, sleep_until};

use crate::maze::Diagonal;
use crate::routing::index::{IndexKind, Workload};
use crate::service::runtime::views::CachedView;
use crate::service::runtime::{Engine, Lease, lock};

/// After a build, the maze's later versions wait this many times its duration before theirs.
pub(super) const COOLDOWN_FACTOR: u32 = 5;
/// How long a build waits before it asks again for memory that was not free.
pub(super) const RETRY_DELAY: Duration = Duration::from_secs(1);

/// Moves an index's memory to the cache. Returns `None` if it exceeds `free_bytes`, because it
/// would then evict its own maze.
pub(super) fn move_to_cache(mut lease: Lease, bytes: usize, free_bytes: usize) -> Option<Lease> {
    (bytes <= free_bytes).then(|| {
        lease.shrink_to(bytes);
        lease.move_to_cache();
        lease
    })
}

impl CachedView {
    /// Builds an index on this thread. Returns `None` if the build was preempted, which
    /// happens when a call needs its memory, and should be tried again.
    fn build_index(
        &self,
        kind: IndexKind,
        diagonal: Diagonal,
        lease: Lease,
        free_bytes: usize,
        is_preempted: &dyn Fn() -> bool,
    ) -> Option<()> {
        let (indexes, prepared) = (self.indexes.as_ref()?, self.view.indexed_grid(diagonal)?);
        let (set, started) = (indexes.set(diagonal), Instant::now());
        let built = kind.build(prepared, diagonal, u64::MAX, &|| {
            indexes.is_retired() || is_preempted()
        });
        if built.is_none() && is_preempted() {
            return None;
        }
        if let Some(index) = built
            && let Some(lease) = move_to_cache(lease, index.bytes(prepared), free_bytes)
        {
            set.insert(prepared, index, lease);
        }
        set.expect_route_index(
            prepared,
            kind == IndexKind::Components && indexes.is_settled(),
        );
        let cooldown_end = Instant::now() + started.elapsed() * COOLDOWN_FACTOR;
        lock(&indexes.shared.cooldowns)[kind as usize] = Some((self.version, cooldown_end));
        Some(())
    }
}

impl Engine {
    /// Starts building all of a stored view's indexes but its landmarks, unless that has been started.
    pub(in crate::service::runtime) fn want_indexes(
        self: &Arc<Self>,
        view: &Arc<CachedView>,
        diagonal: Diagonal,
    ) {
        let Some(indexes) = &view.indexes else {
            return;
        };
        let requested = &indexes.requested[diagonal as usize];
        if requested.load(Relaxed) || requested.swap(true, Relaxed) {
            return;
        }
        let (engine, view) = (self.clone(), Arc::downgrade(view));
        tokio::spawn(async move {
            engine.build(&view, IndexKind::Components, diagonal).await?;
            engine.build(&view, IndexKind::Routes, diagonal).await;
            engine.build(&view, IndexKind::Links, diagonal).await
        });
    }

    /// Builds one index once it is due and no other build is running. Returns `None` if the view is
    /// gone by then, or the index is not worth building or too large.
    async fn build(
        self: &Arc<Self>,
        weak_view: &Weak<CachedView>,
        kind: IndexKind,
        diagonal: Diagonal,
    ) -> Option<()> {
        let view = loop {
            let turn = self.index_turn.clone().lock_owned().await;
            let view = weak_view.upgrade()?;
            let (indexes, prepared) = (view.indexes.as_ref()?, view.view.indexed_grid(diagonal)?);
            let bytes = kind.memory_bound(prepared);
            if indexes.is_retired()
                || !(indexes.set(diagonal)).should_build(kind, prepared, Workload::Stored)
                || bytes > self.admission.capacity() / 2
            {
                return None;
            }
            let mut due = match kind {
                IndexKind::Routes | IndexKind::Links => indexes.settled_at,
                _ => Instant::now(),
            };
            if let Some((built_for, cooldown_end)) = lock(&indexes.shared.cooldowns)[kind as usize]
                && built_for != view.version
            {
                due = due.max(cooldown_end);
            }
            if due <= Instant::now() {
                if let Some((lease, preempt)) = self.admission.reserve_background(bytes).await {
                    let free_bytes = self.cache.max_bytes.saturating_sub(view.bytes());
                    let target = view.clone();
                    let build = spawn_blocking(move || {
                        let is_preempted = || preempt.is_cancelled();
                        target.build_index(kind, diagonal, lease, free_bytes, &is_preempted)
                    });
                    if build.await.ok()?.is_some() {
                        break view;
                    }
                }
                due = Instant::now() + RETRY_DELAY;
            }
            drop((view, turn));
            sleep_until(due).await;
        };
        self.cache.trim();
        self.request_landmarks_if_due(&view, diagonal);
        Some(())
    }
}
