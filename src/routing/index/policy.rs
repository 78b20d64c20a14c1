//! Decides when an index is worth building, for the library, for batches and for stored mazes.
//!
//! The rule is to build an index once the search work that it is expected to save exceeds the work
//! of building it. Callers differ only in the [`Workload`] that they expect:
//!
//! | Caller | Expected queries | Result |
//! |---|---|---|
//! | a batch | those that are left | It builds if the rest of the batch will finish sooner. |
//! | the library | as many again as so far | A build costs no more than the searches before it. |
//! | a stored maze | unlimited | All but landmarks are built at once. |
//!
//! Landmarks are large, and edits weaken them. A stored maze therefore builds them, and later
//! rebuilds them, only after its queries have done a build's worth of avoidable work.
//!
//! Work is counted and not timed, so the same queries lead to the same decision on any machine.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed, Ordering::SeqCst};

use super::{CostEstimate, IndexKind, Landmarks};
use crate::maze::{Algorithm, Diagonal, SearchTask};
use crate::routing::search::grid::PreparedGrid;

/// On a smaller grid, a search is as fast as a lookup.
const MIN_CELLS: usize = 1 << 10;
/// The mean work of fewer searches than this is too unreliable to decide on.
const MIN_SEARCHES: u64 = 8;
/// The searches so far must have cost at least the build divided by this. An expensive build is
/// therefore decided on a larger sample.
const BUILD_WORK_PER_SAMPLE_WORK: u64 = 12;
/// One unit of a search's budget takes about as long as this many units of an index's work.
const WORK_PER_SEARCH_UNIT: u64 = 2;
/// Queries have a backlog once their avoidable work would pay for this many landmark builds.
const BACKLOG_BUILDS: u64 = 4;

/// Whether a tree, a hierarchy or landmarks are allowed to answer this task.
pub fn may_use_index(prepared: &PreparedGrid, task: &SearchTask) -> bool {
    task.algorithm == Algorithm::Auto && is_large_enough(prepared)
}

/// Whether a task that may use an index is a reason to build one. A grid without costs gets a
/// hierarchy, which cannot route around blocked cells.
pub fn benefits_from_index(prepared: &PreparedGrid, task: &SearchTask) -> bool {
    task.blocked.is_empty() || prepared.maze().costs().is_some()
}

fn is_large_enough(prepared: &PreparedGrid) -> bool {
    prepared.maze().cells().len() >= MIN_CELLS
}

/// The queries that the owner of a grid expects.
#[derive(Clone, Copy)]
pub enum Workload {
    /// The grid is a stored maze, so there is no limit to its queries.
    Stored,
    /// There will be `remaining` more queries, like those that were searched so far.
    Counted {
        so_far: SearchTotals,
        remaining: u64,
    },
}

/// A snapshot of a [`SearchCounter`].
#[derive(Clone, Copy)]
pub struct SearchTotals {
    searches: u64,
    work: u64,
    no_route_work: u64,
}

/// Counts the searches that ran because no index answered. Threads can share it.
#[derive(Default)]
pub struct SearchCounter {
    searches: AtomicU64,
    work: AtomicU64,
    /// The part of `work` that was done by searches that found no route.
    no_route_work: AtomicU64,
}

impl SearchCounter {
    /// Counts a finished search, given the budget that it used.
    pub fn record(&self, budget: usize, found_route: bool) {
        let work = WORK_PER_SEARCH_UNIT * budget as u64;
        self.work.fetch_add(work, Relaxed);
        if !found_route {
            self.no_route_work.fetch_add(work, Relaxed);
        }
        self.searches.fetch_add(1, Relaxed);
    }

    /// The workload if `remaining` says how many queries are left, given how many were searched.
    pub fn forecast(&self, remaining: impl FnOnce(u64) -> u64) -> Workload {
        let so_far = SearchTotals {
            searches: self.searches.load(Relaxed),
            work: self.work.load(Relaxed),
            no_route_work: self.no_route_work.load(Relaxed),
        };
        Workload::Counted {
            so_far,
            remaining: remaining(so_far.searches),
        }
    }
}

impl Workload {
    /// Whether the workload pays for an index that the grid does not have yet. `estimate` takes a
    /// few passes over the cells, so it is called only if much more work than that is at stake.
    pub(super) fn justifies(
        self,
        kind: IndexKind,
        prepared: &PreparedGrid,
        estimate: impl FnOnce() -> Option<CostEstimate>,
    ) -> bool {
        let Self::Counted { so_far, remaining } = self else {
            return match kind {
                IndexKind::Components => true,
                IndexKind::Links => is_large_enough(prepared) && estimate().is_some(),
                IndexKind::Routes | IndexKind::Landmarks => is_large_enough(prepared),
            };
        };
        if so_far.searches < MIN_SEARCHES {
            return false;
        }
        let avoidable_work = match kind {
            IndexKind::Components => so_far.no_route_work,
            IndexKind::Routes | IndexKind::Links | IndexKind::Landmarks => so_far.work,
        };
        let mean_work = avoidable_work / so_far.searches;
        mean_work.saturating_mul(remaining) > 2 * prepared.maze().cells().len() as u64
            && estimate().is_some_and(|CostEstimate { build, query }| {
                let saving = mean_work.saturating_sub(query).saturating_mul(remaining);
                saving > build && avoidable_work > build / BUILD_WORK_PER_SAMPLE_WORK
            })
    }
}

/// What the policy remembers about one grid under one diagonal rule.
#[derive(Default)]
pub(super) struct PolicyState {
    /// The cost estimate for each [`IndexKind`], which is computed once.
    estimates: [OnceLock<Option<CostEstimate>>; IndexKind::ALL.len()],
    /// Stored mazes only: no route index will serve this version soon, and landmarks would.
    wants_landmarks: AtomicBool,
    /// Stored mazes only: a query has found no landmarks.
    has_missed: AtomicBool,
}

impl PolicyState {
    pub fn estimate(
        &self,
        kind: IndexKind,
        prepared: &PreparedGrid,
        diagonal: Diagonal,
    ) -> Option<CostEstimate> {
        *self.estimates[kind as usize].get_or_init(|| kind.estimate_cost(prepared, diagonal))
    }

    /// Decides whether a stored maze wants landmarks. If it does and a query has already missed
    /// them, returns that query's avoidable work, so that no second query is needed to start a build.
    pub fn review_landmarks(
        &self,
        prepared: &PreparedGrid,
        diagonal: Diagonal,
        lacks_routes: bool,
    ) -> Option<u64> {
        let wants = lacks_routes
            && is_large_enough(prepared)
            && Landmarks::are_suitable(prepared, diagonal);
        // With `SeqCst` here and in `record_miss`, at least one of the two sees the other's write.
        self.wants_landmarks.store(wants, SeqCst);
        (wants && self.has_missed.load(SeqCst)).then(|| work_of_a_miss(prepared, diagonal))
    }

    /// Records a query that found no landmarks. Returns its avoidable work if landmarks are wanted.
    pub fn record_miss(&self, prepared: &PreparedGrid, diagonal: Diagonal) -> Option<u64> {
        self.has_missed.store(true, SeqCst);
        (self.wants_landmarks.load(SeqCst)).then(|| work_of_a_miss(prepared, diagonal))
    }
}

/// The avoidable work that is charged for a search that landmarks could have guided through zones,
/// one-way cells or turns. It grows with the square of the distance, so short queries lead to no
/// build. `None` if the grid gets no landmarks.
pub(super) fn work_without_guidance(prepared: &PreparedGrid, task: &SearchTask) -> Option<u64> {
    const WORK_PER_CELL: u64 = 10;
    let distance = (task
        .goals
        .iter()
        .map(|goal| goal.squared_distance(task.start)))
    .min()?;
    (is_large_enough(prepared) && Landmarks::fit(prepared)).then_some(WORK_PER_CELL * distance)
}

/// The avoidable work that is charged for one search of a stored maze without landmarks. If costs
/// vary, one search pays for the whole build. Otherwise it takes about a hundred.
fn work_of_a_miss(prepared: &PreparedGrid, diagonal: Diagonal) -> u64 {
    if prepared.cost_range().is_uniform() {
        prepared.maze().cells().len() as u64 / 2
    } else {
        Landmarks::build_work(prepared, diagonal)
    }
}

/// Whether a demand for landmarks, measured in builds, is a backlog.
pub(super) fn is_backlog(demand: u64) -> bool {
    demand >= BACKLOG_BUILDS
}

/// Estimates the work of one search for a whole row of a cost matrix, to compare with looking up
/// each of its `targets` in an index. The search stops at the target that costs `farthest`.
pub fn row_search_work(
    prepared: &PreparedGrid,
    diagonal: Diagonal,
    targets: usize,
    farthest: f64,
) -> f64 {
    let (costs, cells) = (prepared.cost_range(), prepared.maze().cells().len());
    let radius = farthest / f64::midpoint(costs.min, costs.mean);
    let is_bit_parallel = diagonal == Diagonal::Never && costs.is_uniform();
    let work_per_cell = if is_bit_parallel { 0.3 } else { 2.0 };
    work_per_cell * (2.0 * radius * radius).min(cells as f64) + (targets + cells / 512) as f64
}
