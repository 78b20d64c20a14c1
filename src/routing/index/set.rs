//! Holds the indexes of one grid, and answers each query from the first index that can.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, OnceLock};

use super::policy::{PolicyState, Workload, is_backlog, work_without_guidance};
use super::shared_landmarks::LandmarkHandle;
use super::{
    Components, GridId, Index, IndexKind, LandmarkCache, Landmarks, LinkTable, LookupLimit, Miss,
    QueryScratch, RouteIndex,
};
use crate::maze::{Cell, Diagonal, SearchTask, Solution};
use crate::routing::search::grid::PreparedGrid;

/// The indexes of one version of a grid under one diagonal rule. Threads can share it.
///
/// The set starts empty and never builds anything itself. Its owner asks [`Self::next_build`] what
/// is worth building, builds that wherever it likes, and calls [`Self::insert`] or
/// [`Self::rule_out`]. Every method must be given the same grid.
///
/// `G` is a guard that is dropped together with its index, such as the server's memory lease.
pub struct IndexSet<G = ()> {
    diagonal: Diagonal,
    components: OnceLock<(Components, G)>,
    routes: OnceLock<(RouteIndex, G)>,
    links: OnceLock<(Box<LinkTable>, G)>,
    landmarks: LandmarkHandle<G>,
    /// For each [`IndexKind`], whether it has been found impossible to build or to keep.
    ruled_out: [AtomicBool; IndexKind::ALL.len()],
    policy: PolicyState,
}

impl<G> IndexSet<G> {
    /// An empty set for a grid that is never edited.
    pub fn new(diagonal: Diagonal) -> Self {
        Self::sharing_landmarks(diagonal, Arc::default())
    }

    /// A set for the newest version of an edited grid, which shares `landmarks` with the others.
    pub fn sharing_landmarks(diagonal: Diagonal, landmarks: Arc<LandmarkCache<G>>) -> Self {
        Self {
            diagonal,
            components: OnceLock::new(),
            routes: OnceLock::new(),
            links: OnceLock::new(),
            landmarks: LandmarkHandle::new(landmarks),
            ruled_out: Default::default(),
            policy: PolicyState::default(),
        }
    }

    pub fn diagonal(&self) -> Diagonal {
        self.diagonal
    }

    /// Identifies this version to [`LandmarkCache::insert`].
    pub fn grid_id(&self) -> GridId {
        self.landmarks.grid
    }

    /// The memory of the indexes, including the shared landmarks.
    pub fn bytes(&self) -> usize {
        self.components.get().map_or(0, |(index, _)| index.bytes())
            + self.routes.get().map_or(0, |(index, _)| index.bytes())
            + self.link_table().map_or(0, LinkTable::bytes)
            + self.landmarks.cache.bytes()
    }

    pub fn has(&self, kind: IndexKind) -> bool {
        match kind {
            IndexKind::Components => self.components.get().is_some(),
            IndexKind::Routes => self.routes.get().is_some(),
            IndexKind::Links => self.links.get().is_some(),
            IndexKind::Landmarks => !self.landmarks.cache.is_empty(),
        }
    }

    pub fn components(&self) -> Option<&Components> {
        self.components.get().map(|(components, _)| components)
    }

    pub fn link_table(&self) -> Option<&LinkTable> {
        self.links.get().map(|(table, _)| &**table)
    }

    /// Adds an index that was built for this grid and diagonal rule.
    pub fn insert(&self, prepared: &PreparedGrid, index: Index, guard: G) {
        match index {
            Index::Components(index) => drop(self.components.set((index, guard))),
            Index::Routes(index) => drop(self.routes.set((index, guard))),
            Index::Links(index) => drop(self.links.set((index, guard))),
            Index::Landmarks(index) => {
                (self.landmarks.cache).insert(*index, prepared, self.grid_id(), guard);
            }
        }
    }

    /// Records that an index could not be built or kept, so that it is not proposed again.
    pub fn rule_out(&self, kind: IndexKind) {
        self.ruled_out[kind as usize].store(true, Relaxed);
    }

    /// Answers a task from the indexes that exist.
    pub fn solve(
        &self,
        prepared: &PreparedGrid,
        task: &SearchTask,
        limit: LookupLimit,
    ) -> Result<Solution, Miss> {
        if let Some(found) = self.rule_out_route(prepared, task) {
            return found;
        }
        if let Some(found) = self.solve_by_routes(prepared, task) {
            return Ok(found);
        }
        if self
            .landmarks
            .are_only_for_guidance(prepared, self.diagonal)
        {
            return Err(Miss::Declined);
        }
        let found =
            (self.landmarks).look_up(prepared, self.diagonal, limit, |it, work, scratch| {
                it.solve(prepared, task, work, scratch)
            });
        Ok(self.count_miss(prepared, found)?.0)
    }

    /// Answers a task under rules that only remove steps from the grid or raise their costs.
    ///
    /// A cheapest route on the grid itself still is one if it `is_unaffected`. Without that test, no
    /// such route is looked up. Otherwise `search` gets the landmarks, whose distances remain lower
    /// bounds, and the work that it may do.
    pub fn solve_restricted(
        &self,
        prepared: &PreparedGrid,
        task: &SearchTask,
        limit: LookupLimit,
        is_unaffected: Option<&dyn Fn(&Solution) -> bool>,
        search: impl FnOnce(&Landmarks, u64, &mut QueryScratch) -> Option<Solution>,
    ) -> Result<Solution, Miss> {
        if let Some(found) = self.rule_out_route(prepared, task) {
            return found;
        }
        if let Some(is_unaffected) = is_unaffected
            && let Some(found) = self.solve_by_routes(prepared, task).filter(is_unaffected)
        {
            return Ok(found);
        }
        self.landmarks.keep_for_guidance();
        let found = (self.landmarks).look_up(prepared, self.diagonal, limit, search);
        if matches!(found, Err(Miss::NoLandmarks))
            && let Some(work) = work_without_guidance(prepared, task)
        {
            (self.landmarks).add_avoidable_work(prepared, self.diagonal, work);
        }
        Ok(found?.0)
    }

    /// The result from the components, or `None` if a route may exist.
    #[inline]
    fn rule_out_route(
        &self,
        prepared: &PreparedGrid,
        task: &SearchTask,
    ) -> Option<Result<Solution, Miss>> {
        let components = self.components()?;
        (!components.reaches_any(prepared, task.start, &task.goals))
            .then(|| components.solve(prepared, task).ok_or(Miss::Declined))
    }

    #[inline]
    fn solve_by_routes(&self, prepared: &PreparedGrid, task: &SearchTask) -> Option<Solution> {
        let (routes, _) = self.routes.get()?;
        QueryScratch::with_thread_local(|scratch| routes.solve(prepared, task, scratch)).0
    }

    /// Returns the cost between two open cells, which is infinite if there is no route, and the
    /// work that the lookup took. Returns `None` if the caller has to search.
    pub fn cost(&self, prepared: &PreparedGrid, from: Cell, to: Cell) -> Option<(f64, u64)> {
        if let Some((components, _)) = self.components.get()
            && !components.reaches_any(prepared, from, &[to])
        {
            return Some((f64::INFINITY, 1));
        }
        if let Some((routes, _)) = self.routes.get() {
            let (cost, work) =
                QueryScratch::with_thread_local(|scratch| routes.cost(prepared, from, to, scratch));
            return Some((cost?, work));
        }
        let limit = LookupLimit::Long;
        let found =
            (self.landmarks).look_up(prepared, self.diagonal, limit, |it, work, scratch| {
                it.cost(prepared, from, to, work, scratch)
            });
        self.count_miss(prepared, found).ok()
    }

    /// The index that is most worth building now, if any is.
    pub fn next_build(&self, prepared: &PreparedGrid, workload: Workload) -> Option<IndexKind> {
        (IndexKind::ALL.into_iter()).find(|&kind| self.should_build(kind, prepared, workload))
    }

    /// Whether an index is worth building now. For a stored maze this takes constant time.
    pub fn should_build(
        &self,
        kind: IndexKind,
        prepared: &PreparedGrid,
        workload: Workload,
    ) -> bool {
        let is_ruled_out = |kind: IndexKind| self.ruled_out[kind as usize].load(Relaxed);
        let estimate = |kind| self.policy.estimate(kind, prepared, self.diagonal);
        match workload {
            _ if is_ruled_out(kind) => false,
            // Landmarks may exist already, but edits weaken them until new ones are worth building.
            Workload::Stored if kind == IndexKind::Landmarks => self.landmarks.is_build_due(),
            _ if self.has(kind) => false,
            _ => workload.justifies(kind, prepared, || match kind {
                // Landmarks are the fallback for a grid that cannot have a route index.
                IndexKind::Landmarks
                    if !is_ruled_out(IndexKind::Routes)
                        && estimate(IndexKind::Routes).is_some() =>
                {
                    None
                }
                _ => estimate(kind),
            }),
        }
    }

    /// For a stored maze: whether so many queries want landmarks that waiting beats searching.
    pub fn has_landmark_backlog(&self) -> bool {
        is_backlog(self.landmarks.cache.demand())
    }

    /// For a stored maze: says whether a route index is about to be built. If there is none and
    /// none is coming, queries that miss the indexes start to count toward building landmarks.
    /// It may take a pass over the cells.
    pub fn expect_route_index(&self, prepared: &PreparedGrid, is_coming: bool) {
        let lacks_routes = !is_coming && !self.has(IndexKind::Routes);
        let work = (self.policy).review_landmarks(prepared, self.diagonal, lacks_routes);
        if let Some(work) = work.filter(|_| !self.has(IndexKind::Landmarks)) {
            (self.landmarks).add_avoidable_work(prepared, self.diagonal, work);
        }
    }

    /// Passes a landmark lookup's result through, and counts it if it found no landmarks.
    fn count_miss<T>(&self, prepared: &PreparedGrid, found: Result<T, Miss>) -> Result<T, Miss> {
        if matches!(found, Err(Miss::NoLandmarks))
            && let Some(work) = self.policy.record_miss(prepared, self.diagonal)
        {
            (self.landmarks).add_avoidable_work(prepared, self.diagonal, work);
        }
        found
    }
}
