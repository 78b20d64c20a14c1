//! When a stored maze's indexes are built: one at a time, and with rests in between.

use std::sync::atomic::Ordering::{Relaxed, SeqCst};
use std::sync::{Arc, Weak};
use std::time::Duration;

use tokio::sync::OwnedMutexGuard;
use tokio::time::{Instant, sleep_until};

use super::{Indexes, floor_of};
use crate::engine::views::HeldView;
use crate::engine::{Engine, Lease, lock};
use crate::index::{Components, Landmarks, RouteIndex};
use crate::maze::Diagonal;
use crate::search::Floor;

/// After a build, the maze's later versions wait this many times as long before theirs.
pub(super) const REST_FACTOR: u32 = 5;
/// How long a build waits before it asks again for memory that was not free.
pub(super) const RETRY_TIME: Duration = Duration::from_secs(1);
/// Below this size a search is as quick as a look-up.
pub(super) const FEWEST_CELLS: usize = 1 << 10;

/// The indexes that each version has for itself.
#[derive(Clone, Copy)]
enum OwnIndex {
    Components,
    Routes,
}

impl Indexes {
    /// Keeps the index if it fits in `room`: a larger one would push its own maze out of the cache.
    fn build(
        &self,
        kind: OwnIndex,
        floor: &Floor,
        diagonal: Diagonal,
        mut lease: Lease,
        room: usize,
        cancelled: &dyn Fn() -> bool,
    ) {
        let rule = self.rule(diagonal);
        let suits_landmarks =
            || floor.maze().cells().len() >= FEWEST_CELLS && Landmarks::suit(floor, diagonal);
        match kind {
            OwnIndex::Components => {
                let components = Components::build(floor, diagonal);
                lease.shrink_to(components.bytes());
                if lease.bytes() <= room {
                    rule.components.get_or_init(|| (components, lease));
                }
                rule.suits_landmarks
                    .store(!self.is_settled() && suits_landmarks(), SeqCst);
            }
            OwnIndex::Routes => {
                let cancelled = || self.retired.load(Relaxed) || cancelled();
                if let Some(routes) = RouteIndex::build(floor, diagonal, &cancelled) {
                    lease.shrink_to(routes.bytes());
                    if lease.bytes() <= room {
                        rule.routes.get_or_init(|| (routes, lease));
                    }
                }
                rule.suits_landmarks
                    .store(rule.routes.get().is_none() && suits_landmarks(), SeqCst);
            }
        }
    }
}

impl Engine {
    pub(in crate::engine) fn want_indexes(
        self: &Arc<Self>,
        held: &Arc<HeldView>,
        diagonal: Diagonal,
    ) {
        let Some(indexes) = &held.indexes else {
            return;
        };
        let wanted = &indexes.rule(diagonal).wanted;
        if wanted.load(Relaxed) || wanted.swap(true, Relaxed) {
            return;
        }
        let is_large = held.view.positions().cells().len() >= FEWEST_CELLS;
        let (engine, held) = (self.clone(), Arc::downgrade(held));
        tokio::spawn(async move {
            engine.build(&held, OwnIndex::Components, diagonal).await?;
            is_large.then_some(())?;
            engine.build(&held, OwnIndex::Routes, diagonal).await
        });
    }

    /// Builds one index when its time and turn come, unless the view is gone by then.
    async fn build(
        self: &Arc<Self>,
        weak: &Weak<HeldView>,
        kind: OwnIndex,
        diagonal: Diagonal,
    ) -> Option<()> {
        let (held, turn, lease) = loop {
            let turn = self.index_turn.clone().lock_owned().await;
            let held = weak.upgrade()?;
            let (indexes, floor) = (held.indexes.as_ref()?, floor_of(&held.view, diagonal)?);
            let (mut due, bytes) = match kind {
                OwnIndex::Components => (Instant::now(), Components::memory_bound(floor)),
                OwnIndex::Routes => (indexes.settled_at, RouteIndex::memory_bound(floor)),
            };
            if indexes.retired.load(Relaxed) || bytes > self.admission.capacity() / 2 {
                return None;
            }
            if let Some((built_for, rested_at)) = lock(&indexes.lineage.rests)[kind as usize]
                && built_for != held.version
            {
                due = due.max(rested_at);
            }
            if due <= Instant::now() {
                match self.admission.try_memory(bytes) {
                    Some(lease) => break (held, turn, lease),
                    None => due = Instant::now() + RETRY_TIME,
                }
            }
            drop((held, turn));
            sleep_until(due).await;
        };
        let room = self.cache.max_bytes.saturating_sub(held.bytes());
        let build = self.in_background(turn, move |cancelled| {
            let (indexes, began) = (held.indexes.as_ref()?, Instant::now());
            indexes.build(
                kind,
                floor_of(&held.view, diagonal)?,
                diagonal,
                lease,
                room,
                cancelled,
            );
            let rested_at = Instant::now() + began.elapsed() * REST_FACTOR;
            lock(&indexes.lineage.rests)[kind as usize] = Some((held.version, rested_at));
            Some(held)
        });
        let held = build.await?;
        self.cache.trim();
        // The query that asked for this need not be followed by another to get it landmarks.
        if held.indexes.as_ref()?.rule(diagonal).missed.load(SeqCst) {
            self.note_search(&held, diagonal);
        }
        Some(())
    }

    /// Runs a build, which polls its argument to learn that it should give up.
    pub(super) async fn in_background<T: Send + 'static>(
        &self,
        _turn: OwnedMutexGuard<()>,
        build: impl FnOnce(&dyn Fn() -> bool) -> Option<T> + Send + 'static,
    ) -> Option<T> {
        tokio::task::spawn_blocking(move || build(&|| false))
            .await
            .ok()?
    }
}
