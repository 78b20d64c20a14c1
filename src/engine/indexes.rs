//! A stored maze's indexes: asked for by queries, built in the background, used once ready.
//!
//! Indexes belong to one view of one version, and an edit makes a new version, so none is ever stale.

use std::cell::RefCell;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Mutex, OnceLock, Weak};
use std::time::Duration;

use tokio::time::{Instant, sleep_until};

use super::views::HeldView;
use super::{Engine, Lease, lock};
use crate::index::{Components, RouteIndex, Scratch};
use crate::maze::{Algorithm, Diagonal, Grid, Solution, Task};
use crate::search::Floor;

/// A route index is begun only for a version that has gone this long without an edit.
const SETTLING_TIME: Duration = Duration::from_millis(300);
/// After a build, the maze's later versions wait this many times as long before theirs.
const REST_FACTOR: u32 = 5;
/// Below this size a search is as quick as a look-up.
const FEWEST_CELLS: usize = 1 << 10;

thread_local! {
    static SCRATCH: RefCell<Scratch> = RefCell::default();
}

pub struct Indexes {
    by_rule: [RuleIndexes; 4],
    /// When the route indexes may be begun.
    settled_at: Instant,
    /// For components and for routes: the version last built for, and when its rest ends.
    /// All versions of a maze share it.
    rests: Arc<Mutex<[(i64, Instant); 2]>>,
    retired: AtomicBool,
}

#[derive(Default)]
struct RuleIndexes {
    wanted: AtomicBool,
    components: OnceLock<(Components, Lease)>,
    routes: OnceLock<(RouteIndex, Lease)>,
}

#[derive(Clone, Copy)]
enum Kind {
    Components,
    Routes,
}

impl Indexes {
    /// Empty indexes for the version that follows `previous`.
    pub fn after(previous: Option<&HeldView>) -> Box<Self> {
        let now = Instant::now();
        let (settled_at, rests) = match previous.and_then(|board| board.indexes.as_ref()) {
            Some(previous) => (now + SETTLING_TIME, previous.rests.clone()),
            None => (now, Arc::new(Mutex::new([(0, now); 2]))),
        };
        Box::new(Self {
            by_rule: Default::default(),
            settled_at,
            rests,
            retired: AtomicBool::new(false),
        })
    }

    /// Stops all building, for a board that has left the cache.
    pub fn retire(&self) {
        self.retired.store(true, Relaxed);
    }

    pub fn bytes(&self) -> usize {
        let bytes = |rule: &RuleIndexes| {
            rule.components.get().map_or(0, |(_, lease)| lease.bytes())
                + rule.routes.get().map_or(0, |(_, lease)| lease.bytes())
        };
        self.by_rule.iter().map(bytes).sum()
    }

    /// Keeps the index if it fits in `room`: a larger one would push its own maze out of the cache.
    fn build(&self, kind: Kind, maze: &Grid, diagonal: Diagonal, mut lease: Lease, room: usize) {
        let rule = &self.by_rule[diagonal as usize];
        match kind {
            Kind::Components => {
                let components = Components::build(maze, diagonal);
                lease.shrink_to(components.bytes());
                if lease.bytes() <= room {
                    rule.components.get_or_init(|| (components, lease));
                }
            }
            Kind::Routes => {
                let retired = || self.retired.load(Relaxed);
                if let Some(routes) = RouteIndex::build(maze, diagonal, &retired) {
                    lease.shrink_to(routes.bytes());
                    if lease.bytes() <= room {
                        rule.routes.get_or_init(|| (routes, lease));
                    }
                }
            }
        }
    }
}

impl Engine {
    /// The answer, if an index that is ready gives it. Those that are missing are asked for.
    pub(super) fn look_up(
        self: &Arc<Self>,
        board: &Arc<HeldView>,
        floor: &Floor,
        task: &Task,
    ) -> Option<Solution> {
        let (indexes, maze) = (board.indexes.as_ref()?, floor.maze());
        if task.algorithm != Algorithm::Auto {
            return None;
        }
        self.want_indexes(board, task.diagonal);
        let rule = &indexes.by_rule[task.diagonal as usize];
        let (components, _) = rule.components.get()?;
        let mut goals = task.goals.iter();
        if !goals.any(|&goal| components.connects(maze, task.start, goal)) {
            let no_route = Solution::no_route(task.start, "connected components", 0);
            return (!task.nearest).then_some(no_route);
        }
        let (routes, _) = rule.routes.get()?;
        // Taken out, so that a panic cannot leave half-used scratch behind for the next query.
        let mut scratch = SCRATCH.take();
        let solution = routes.solve(maze, task, &mut scratch);
        SCRATCH.set(scratch);
        solution
    }

    pub(super) fn want_indexes(self: &Arc<Self>, board: &Arc<HeldView>, diagonal: Diagonal) {
        let Some(indexes) = &board.indexes else {
            return;
        };
        let wanted = &indexes.by_rule[diagonal as usize].wanted;
        if wanted.load(Relaxed) || wanted.swap(true, Relaxed) {
            return;
        }
        let (engine, cells, board) = (
            self.clone(),
            board.view.positions().cells().len(),
            Arc::downgrade(board),
        );
        tokio::spawn(async move {
            let built = engine.build(&board, Kind::Components, diagonal).await;
            if built.is_some() && cells >= FEWEST_CELLS {
                engine.build(&board, Kind::Routes, diagonal).await;
            }
        });
    }

    /// Builds one index when its time and turn come, unless the board is gone by then.
    async fn build(&self, weak: &Weak<HeldView>, kind: Kind, diagonal: Diagonal) -> Option<()> {
        let (board, _turn, lease) = loop {
            let turn = self.index_turn.clone().lock_owned().await;
            let board = weak.upgrade()?;
            let indexes = board.indexes.as_ref()?;
            let (mut due, bytes) = match kind {
                Kind::Components => (
                    Instant::now(),
                    Components::memory_bound(board.view.positions()),
                ),
                Kind::Routes => (
                    indexes.settled_at,
                    RouteIndex::memory_bound(board.view.positions()),
                ),
            };
            if indexes.retired.load(Relaxed) || bytes > self.admission.capacity() / 2 {
                return None;
            }
            let (built_for, rested_at) = lock(&indexes.rests)[kind as usize];
            if built_for != board.version {
                due = due.max(rested_at);
            }
            if due <= Instant::now() {
                match self.admission.try_memory(bytes) {
                    Some(lease) => break (board, turn, lease),
                    None => due = Instant::now() + Duration::from_secs(1),
                }
            }
            drop((board, turn));
            sleep_until(due).await;
        };
        let room = self.cache.max_bytes.saturating_sub(board.bytes());
        let build = tokio::task::spawn_blocking(move || {
            let (indexes, began) = (board.indexes.as_ref()?, Instant::now());
            indexes.build(kind, board.view.positions(), diagonal, lease, room);
            let rested_at = Instant::now() + began.elapsed() * REST_FACTOR;
            lock(&indexes.rests)[kind as usize] = (board.version, rested_at);
            Some(())
        });
        build.await.ok()??;
        self.cache.trim();
        Some(())
    }
}
