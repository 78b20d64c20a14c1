//! The indexes of one view of a stored maze, and the state that schedules their builds.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Mutex, Weak};
use std::time::Duration;

use tokio::time::Instant;
use tokio_util::sync::CancellationToken;

use crate::maze::Diagonal;
use crate::routing::index::{IndexKind, IndexSet, LandmarkCache};
use crate::service::runtime::views::CachedView;
use crate::service::runtime::{Lease, lock};

/// A route index or a link index is built only for a version that has gone this long without an edit.
const SETTLING_TIME: Duration = Duration::from_millis(300);

/// The indexes of one view of one version of a stored maze. Its arrays are indexed by diagonal rule.
pub struct Indexes {
    sets: [IndexSet<Lease>; 4],
    /// Whether the task that builds all but the landmarks has been started.
    pub(super) requested: [AtomicBool; 4],
    /// The earliest time at which a route index or a link index may be built.
    pub(super) settled_at: Instant,
    pub(super) shared: Arc<SharedState>,
    retired: AtomicBool,
}

/// The state that all versions of one view share.
#[derive(Default)]
pub(super) struct SharedState {
    /// For components, routes and links: the version that was last built for, and the time before
    /// which no other version may be.
    pub cooldowns: Mutex<[Option<(i64, Instant)>; 3]>,
    pub landmarks: [Arc<LandmarkCache<Lease>>; 4],
    pub landmark_builds: [Mutex<LandmarkBuild>; 4],
}

/// The progress of the next landmark build under one diagonal rule.
#[derive(Default)]
pub(super) struct LandmarkBuild {
    /// The latest version that asked for new landmarks. It is set from the request until the
    /// build ends.
    pub requested_by: Option<Weak<CachedView>>,
    /// Set during the build. The token is cancelled when the build ends.
    pub finished: Option<CancellationToken>,
    /// The end of the cooldown after the previous build.
    pub not_before: Option<Instant>,
}

impl Indexes {
    /// Creates the indexes for the version that follows `previous`.
    pub fn after(previous: Option<&CachedView>) -> Box<Self> {
        let now = Instant::now();
        let (settled_at, shared) = match previous.and_then(|view| view.indexes.as_ref()) {
            Some(previous) => (now + SETTLING_TIME, previous.shared.clone()),
            None => (now, Arc::<SharedState>::default()),
        };
        let diagonals = [
            Diagonal::Never,
            Diagonal::BothSidesOpen,
            Diagonal::OneSideOpen,
            Diagonal::Always,
        ];
        let set = |diagonal| {
            IndexSet::sharing_landmarks(diagonal, shared.landmarks[diagonal as usize].clone())
        };
        Box::new(Self {
            sets: diagonals.map(set),
            requested: Default::default(),
            settled_at,
            shared,
            retired: AtomicBool::new(false),
        })
    }

    /// Stops building this version's own indexes, because its view has left the cache.
    pub fn retire(&self) {
        self.retired.store(true, Relaxed);
    }

    pub fn bytes(&self) -> usize {
        self.sets.iter().map(IndexSet::bytes).sum()
    }

    pub(super) fn is_retired(&self) -> bool {
        self.retired.load(Relaxed)
    }

    pub(super) fn set(&self, diagonal: Diagonal) -> &IndexSet<Lease> {
        &self.sets[diagonal as usize]
    }

    /// Whether the maze has gone long enough without an edit to get a route index.
    pub(super) fn is_settled(&self) -> bool {
        self.settled_at <= Instant::now()
    }

    /// Whether these indexes serve queries or soon will, so that a batch needs none of its own.
    pub(super) fn will_serve(&self, diagonal: Diagonal) -> bool {
        self.is_settled() || self.set(diagonal).has(IndexKind::Landmarks)
    }

    /// The end of the running landmark build, if many queries are waiting for its result.
    pub(super) fn landmark_build_to_wait_for(
        &self,
        diagonal: Diagonal,
    ) -> Option<CancellationToken> {
        let build = lock(&self.shared.landmark_builds[diagonal as usize]);
        (build.finished.clone()).filter(|_| self.set(diagonal).has_landmark_backlog())
    }
}
