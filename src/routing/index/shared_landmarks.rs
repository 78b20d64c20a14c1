//! Shares one set of landmarks among the successive versions of an edited maze.
//!
//! Invariant: landmarks answer a query only after they have covered that query's version of the
//! grid and have been repaired. Their bounds are therefore never stale.

use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex, RwLock};

use super::{Coverage, Landmarks, LookupLimit, Miss, QueryScratch};
use crate::maze::Diagonal;
use crate::routing::lock;
use crate::routing::search::grid::PreparedGrid;

/// Covering a larger grid takes too long for a [`LookupLimit::Short`] lookup.
const MAX_CELLS_FOR_SHORT_COVER: usize = 1 << 19;
/// On an edited maze, new landmarks are assumed to save one part in this many of a query's work.
const WORK_PER_AVOIDABLE_WORK: u64 = 32;

/// Identifies one version of a grid. Later versions have greater identifiers.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct GridId(u64);

/// Returns a number that is never 0 and is greater than all that it returned before.
fn next_serial() -> u64 {
    static NEXT: AtomicU64 = AtomicU64::new(1);
    NEXT.fetch_add(1, Relaxed)
}

/// Holds the landmarks that all versions of one grid share under one diagonal rule.
///
/// `G` is the guard of their memory, as in [`IndexSet`](super::IndexSet).
pub struct LandmarkCache<G> {
    current: Mutex<Option<Arc<SharedLandmarks<G>>>>,
    newest_grid: AtomicU64,
    /// The work, since the last build, that new landmarks might have saved.
    avoidable_work: AtomicU64,
    /// The estimated work of a build.
    build_work: AtomicU64,
    /// Whether the landmarks guide searches through zones, one-way cells or turns. For that they suit
    /// even a grid without costs.
    guides_searches: AtomicBool,
}

/// The result of one build.
struct SharedLandmarks<G> {
    landmarks: RwLock<Landmarks>,
    serial: u64,
    built_for: GridId,
    bytes: usize,
    _guard: G,
}

impl<G> Default for LandmarkCache<G> {
    fn default() -> Self {
        Self {
            current: Mutex::default(),
            newest_grid: AtomicU64::new(0),
            avoidable_work: AtomicU64::new(0),
            build_work: AtomicU64::new(u64::MAX),
            guides_searches: AtomicBool::new(false),
        }
    }
}

impl<G> LandmarkCache<G> {
    pub fn bytes(&self) -> usize {
        lock(&self.current).as_ref().map_or(0, |it| it.bytes)
    }

    pub fn is_empty(&self) -> bool {
        lock(&self.current).is_none()
    }

    /// Replaces the landmarks with those just built for `prepared`, which is version `built_for`.
    pub fn insert(
        &self,
        landmarks: Landmarks,
        prepared: &PreparedGrid,
        built_for: GridId,
        guard: G,
    ) {
        let new = Arc::new(SharedLandmarks {
            landmarks: landmarks.into(),
            serial: next_serial(),
            built_for,
            bytes: Landmarks::bytes_for(prepared),
            _guard: guard,
        });
        // The old landmarks are freed after the lock is released.
        let _old = lock(&self.current).replace(new);
    }

    /// Starts counting the avoidable work again. Call it after each build, successful or not.
    pub fn reset_demand(&self) {
        self.avoidable_work.store(0, Relaxed);
    }

    /// The number of builds that the avoidable work would have paid for.
    pub(super) fn demand(&self) -> u64 {
        self.avoidable_work.load(Relaxed) / self.build_work.load(Relaxed).max(1)
    }
}

/// One version's access to the shared landmarks.
pub(super) struct LandmarkHandle<G> {
    pub cache: Arc<LandmarkCache<G>>,
    pub grid: GridId,
    /// The serial number of the landmarks that have covered this version, or 0.
    covered_by: AtomicU64,
    /// The serial number of the landmarks that cannot cover this version, or 0.
    refused_by: AtomicU64,
    /// Whether this version has added avoidable work, which shows that landmarks suit it.
    has_added_work: AtomicBool,
}

impl<G> LandmarkHandle<G> {
    /// Registers a new version, which becomes the newest.
    pub fn new(cache: Arc<LandmarkCache<G>>) -> Self {
        let id = next_serial();
        cache.newest_grid.fetch_max(id, Relaxed);
        Self {
            cache,
            grid: GridId(id),
            covered_by: AtomicU64::new(0),
            refused_by: AtomicU64::new(0),
            has_added_work: AtomicBool::new(false),
        }
    }

    /// Counts work that new landmarks might have saved. Only the newest version's work counts.
    pub fn add_avoidable_work(&self, prepared: &PreparedGrid, diagonal: Diagonal, work: u64) {
        if self.is_newest() {
            let build_work = Landmarks::build_work(prepared, diagonal);
            self.cache.build_work.store(build_work, Relaxed);
            self.cache.avoidable_work.fetch_add(work, Relaxed);
            self.has_added_work.store(true, Relaxed);
        }
    }

    /// Records that the landmarks guide searches through zones, one-way cells or turns.
    pub fn keep_for_guidance(&self) {
        self.cache.guides_searches.store(true, Relaxed);
    }

    /// Whether the landmarks are kept for such searches, while plain queries are faster without them.
    pub fn are_only_for_guidance(&self, prepared: &PreparedGrid, diagonal: Diagonal) -> bool {
        self.cache.guides_searches.load(Relaxed) && !Landmarks::are_suitable(prepared, diagonal)
    }

    /// Whether landmarks suit this version, and the avoidable work would pay for a build.
    pub fn is_build_due(&self) -> bool {
        self.has_added_work.load(Relaxed) && self.cache.demand() > 0
    }

    /// Runs `query`, which is given the maximum work that it may do. Returns its answer and work.
    pub fn look_up<T>(
        &self,
        prepared: &PreparedGrid,
        diagonal: Diagonal,
        limit: LookupLimit,
        query: impl FnOnce(&Landmarks, u64, &mut QueryScratch) -> Option<T>,
    ) -> Result<(T, u64), Miss> {
        let shared = lock(&self.cache.current).clone().ok_or(Miss::NoLandmarks)?;
        let read = || match limit {
            LookupLimit::Short => shared.landmarks.try_read().map_err(|_| Miss::OutOfTime),
            LookupLimit::Long => shared.landmarks.read().map_err(|_| self.refuse(&shared)),
        };
        if self.refused_by.load(Relaxed) == shared.serial {
            return Err(self.refuse(&shared));
        }
        let (mut landmarks, mut repair_work) = (read()?, 0);
        if !self.is_covered_by(&shared) || !landmarks.are_repaired() {
            drop(landmarks);
            repair_work = self.cover_and_repair(&shared, prepared, diagonal, limit)?;
            landmarks = read()?;
        }
        let max_work = limit.max_work(prepared);
        let (answer, query_work) =
            QueryScratch::with_thread_local(|scratch| query(&landmarks, max_work, scratch));
        let work = repair_work + query_work;
        let hit_limit = answer.is_none() && work >= max_work;
        if shared.built_for < self.grid {
            let was_wasted = hit_limit && limit == LookupLimit::Long;
            let share = if was_wasted {
                1
            } else {
                WORK_PER_AVOIDABLE_WORK
            };
            self.add_avoidable_work(prepared, diagonal, work / share);
        }
        match answer {
            Some(answer) => Ok((answer, query_work)),
            None if hit_limit => Err(limit.exceeded()),
            None => Err(Miss::Declined),
        }
    }

    fn is_newest(&self) -> bool {
        self.cache.newest_grid.load(Relaxed) == self.grid.0
    }

    fn is_covered_by(&self, shared: &SharedLandmarks<G>) -> bool {
        shared.built_for == self.grid || self.covered_by.load(Relaxed) == shared.serial
    }

    /// Covers this version if necessary, repairs within the limit, and returns the work done.
    fn cover_and_repair(
        &self,
        shared: &SharedLandmarks<G>,
        prepared: &PreparedGrid,
        diagonal: Diagonal,
        limit: LookupLimit,
    ) -> Result<u64, Miss> {
        let is_large = prepared.maze().cells().len() > MAX_CELLS_FOR_SHORT_COVER;
        let mut landmarks = match limit {
            LookupLimit::Short if is_large => return Err(Miss::OutOfTime),
            LookupLimit::Short => shared.landmarks.try_write().map_err(|_| Miss::OutOfTime)?,
            // A repair that panicked may have lost track of a cell, so a poisoned lock is final.
            LookupLimit::Long => shared.landmarks.write().map_err(|_| self.refuse(shared))?,
        };
        if !self.is_covered_by(shared) {
            if !(self.cache.guides_searches.load(Relaxed)
                || Landmarks::are_suitable(prepared, diagonal))
                || landmarks.cover(prepared) != Coverage::Covered
            {
                return Err(self.refuse(shared));
            }
            self.covered_by.store(shared.serial, Relaxed);
        }
        Ok(landmarks.repair(limit.max_work(prepared)))
    }

    /// Records that these landmarks cannot serve this version. If it is the newest version, they
    /// are of no further use and are dropped.
    fn refuse(&self, shared: &SharedLandmarks<G>) -> Miss {
        self.refused_by.store(shared.serial, Relaxed);
        if !self.is_newest() {
            return Miss::Declined;
        }
        lock(&self.cache.current).take_if(|current| current.serial == shared.serial);
        Miss::NoLandmarks
    }
}
