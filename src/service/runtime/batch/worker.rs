//! Answers a batch's queries, one after another.
//!
//! A worker is a state machine. It answers queries on its thread for as long as it can, and returns
//! to the async runtime only to wait for memory, a view, an index or its reader.
//!
//! Waking a thread costs as much as a hundred indexed queries, and each further worker has to fill its
//! own caches. So the first worker begins on the async runtime, and the others join it only if the
//! batch turns out to be long.

use std::mem;
use std::sync::Arc;
use std::time::{Duration, Instant};

use tokio::{sync::mpsc, time::timeout};
use tokio_util::sync::CancellationToken;

use super::memory::SearchMemory;
use super::queries::{BatchQueries, QuerySchedule, Ticket};
use crate::error::{ErrorKind, Result};
use crate::maze::{Query, Solution};
use crate::routing::index::{LookupLimit, Miss};
use crate::routing::query::{ValidatedQuery, Work};
use crate::routing::space::{CallView, ViewKey};
use crate::service::runtime::cpu::{INLINE_BYTES, SLICE, SLICE_BYTES, STEP, TimeLimit};
use crate::service::runtime::indexes::BatchIndexes;
use crate::service::runtime::job::{INLINE_CELLS, INLINE_TIME};
use crate::service::runtime::shared_overlay::{OverlaidView, SharedOverlay};
use crate::service::runtime::solve::{PreparedQuery, in_query};
use crate::service::runtime::views::CachedView;
use crate::service::runtime::{Engine, Lease, MazeSnapshot};

/// A worker sends its answers once their routes have this many steps in total.
pub const CHUNK_STEPS: usize = 1 << 17;
/// A chunk starts with space for this many answers, which spares copying them as it grows.
const RESERVED_ANSWERS: usize = 512;
/// How long a worker keeps its search memory while it waits for the reader.
const SPARE_LEASE_TIME: Duration = Duration::from_millis(100);
/// A batch that takes one worker less time than this is left to one. Two would finish it a few
/// milliseconds sooner, but would use a quarter more CPU time.
const LONG_BATCH: Duration = Duration::from_millis(16);
const RESOLVED: &str = "a query is resolved before it is ready";

/// A query's index in the batch, and its result.
pub type Answer = (usize, Result<Solution>);

/// One worker's answers, in chunks of about one time slice's work.
pub type Answers = mpsc::Receiver<Vec<Answer>>;

/// What the workers of one batch share.
struct Batch {
    engine: Arc<Engine>,
    snapshot: Arc<MazeSnapshot>,
    queries: BatchQueries,
    schedule: QuerySchedule,
    overlay: Arc<SharedOverlay>,
    indexes: BatchIndexes,
    /// Cancelled when the other workers should join the first.
    join_in: CancellationToken,
    began: Instant,
}

impl Batch {
    /// Whether no single step can hold up the async runtime for long.
    fn may_begin_on_the_runtime(&self) -> bool {
        let is_short = |query: &Query| self.snapshot.query_validation_work(query) <= INLINE_BYTES;
        self.snapshot.cells() <= INLINE_CELLS
            && self.engine.cpu.is_idle()
            && self.queries.all(is_short)
    }
}

/// One of the workers that share a batch's queries.
pub struct Worker {
    batch: Arc<Batch>,
    is_first: bool,
    state: State,
    /// The query that it is working on, or has just answered.
    ticket: Ticket,
    /// That query, once it has been resolved. The next one reuses it if it has the same rules.
    current: Option<Box<PreparedQuery>>,
    /// The overlaid view of that query. Holding it keeps that view's memory leased.
    overlaid: Option<Arc<OverlaidView>>,
    memory: SearchMemory,
    /// Whether `memory` is known to cover any reuse of `current`.
    is_covered: bool,
    answers: Vec<Answer>,
    /// The size of `answers`, in steps.
    unsent_steps: usize,
    sender: mpsc::Sender<Vec<Answer>>,
}

/// What a worker's current query needs next.
enum State {
    Idle,
    NeedsResolving(Box<ValidatedQuery>),
    NeedsIndex,
    Ready,
    NeedsMemory,
    /// The duration is the search's computing time so far.
    Searching(Duration),
    Finished,
}

impl Worker {
    /// Creates `count` workers for one batch, each with the receiver of its answers.
    pub(super) fn for_batch(
        engine: &Arc<Engine>,
        snapshot: &Arc<MazeSnapshot>,
        queries: BatchQueries,
        overlay: Arc<SharedOverlay>,
        count: usize,
    ) -> Vec<(Self, Answers)> {
        let batch = Arc::new(Batch {
            engine: engine.clone(),
            snapshot: snapshot.clone(),
            schedule: QuerySchedule::new(&queries),
            queries,
            overlay,
            indexes: BatchIndexes::default(),
            join_in: CancellationToken::new(),
            began: Instant::now(),
        });
        let worker = |number| {
            let (sender, answers) = mpsc::channel(1);
            let worker = Self {
                batch: batch.clone(),
                is_first: number == 0,
                state: State::Idle,
                ticket: Ticket::default(),
                current: None,
                overlaid: None,
                memory: SearchMemory::new(engine.clone()),
                is_covered: false,
                answers: Vec::new(),
                unsent_steps: 0,
                sender,
            };
            (worker, answers)
        };
        (0..count).map(worker).collect()
    }

    /// Answers queries until none is left or the receiver is dropped.
    pub async fn run(mut self) -> Result<()> {
        let batch = self.batch.clone();
        if !self.is_first {
            batch.join_in.cancelled().await;
            if batch.schedule.share_taken() >= 1.0 {
                return Ok(());
            }
        } else if batch.may_begin_on_the_runtime() {
            self.work(LookupLimit::Short);
        }
        let _releases_the_others = batch.join_in.clone().drop_guard();
        loop {
            if matches!(self.state, State::Idle | State::Ready | State::Searching(_)) {
                let slice = |worker: &mut Self| Ok(worker.slice());
                (self, ()) = batch.engine.run_steps(TimeLimit::Call, self, slice).await?;
            }
            if !self.answers.is_empty() && !self.send_answers().await {
                return Ok(());
            }
            let next = match (mem::replace(&mut self.state, State::Idle), &self.current) {
                (State::Finished, _) => return Ok(()),
                (State::NeedsResolving(query), _) => {
                    self.resolve(*query).await.map(|()| State::Ready)
                }
                (State::NeedsIndex, Some(current)) => {
                    (batch
                        .indexes
                        .build(&batch.engine, current, self.ticket.progress))
                    .await;
                    Ok(State::Ready)
                }
                (State::NeedsMemory, Some(current)) => {
                    let bytes = current.solve.memory_bound();
                    self.wait_for_memory(bytes).await
                }
                (other, _) => Ok(other),
            };
            match next {
                Ok(state) => self.state = state,
                Err(error) if error.kind() == ErrorKind::Busy => return Err(error),
                Err(error) => self.answer(Err(error)),
            }
        }
    }

    /// Waits until its answers are in the channel. Returns false if the receiver has been dropped.
    async fn send_answers(&mut self) -> bool {
        if self.sender.capacity() == 0
            && timeout(SPARE_LEASE_TIME, self.sender.reserve())
                .await
                .is_err()
        {
            self.memory.release();
            self.is_covered = false;
        }
        self.unsent_steps = 0;
        self.sender.send(mem::take(&mut self.answers)).await.is_ok()
    }

    async fn wait_for_memory(&mut self, bytes: usize) -> Result<State> {
        self.is_covered = false;
        self.batch
            .engine
            .ensure_fits_beside(&self.batch.snapshot, bytes)?;
        self.memory.wait_for(bytes).await?;
        Ok(State::Searching(Duration::ZERO))
    }

    /// Works for one time slice, and sends its answers if the channel has space. Returns `Some` if
    /// it must now wait for something, or has finished.
    fn slice(&mut self) -> Option<()> {
        self.work(LookupLimit::Long);
        let Batch {
            began,
            schedule,
            join_in,
            ..
        } = &*self.batch;
        let elapsed = began.elapsed();
        if elapsed >= SLICE && elapsed > LONG_BATCH.mul_f64(schedule.share_taken()) {
            join_in.cancel();
        }
        if !self.answers.is_empty() {
            // If the reader is behind, the chunk counts as full, so that no further query is begun.
            self.unsent_steps = CHUNK_STEPS;
            if let Ok(permit) = self.sender.try_reserve() {
                permit.send(mem::take(&mut self.answers));
                self.unsent_steps = 0;
            }
        }
        match self.state {
            // A search is finished before waiting, so that a stalled reader pins no search memory.
            State::Searching(_) => None,
            State::Idle if self.answers.is_empty() => None,
            _ => Some(()),
        }
    }

    /// Answers queries until its time is over, the chunk is full, or it must wait. With the short
    /// limit it does only what is safe on the async runtime.
    fn work(&mut self, limit: LookupLimit) {
        let time = match limit {
            LookupLimit::Short => INLINE_TIME,
            LookupLimit::Long => SLICE,
        };
        let mut now = Instant::now();
        let end = now + time;
        (self.answers).reserve(
            self.batch
                .queries
                .len()
                .min(RESERVED_ANSWERS)
                .saturating_sub(self.answers.len()),
        );
        while now < end {
            if matches!(self.state, State::Idle) && self.unsent_steps < CHUNK_STEPS {
                self.take_query(limit);
            }
            if matches!(self.state, State::Ready) {
                self.begin(limit);
            }
            if let State::Searching(spent) = self.state {
                self.search(spent);
            }
            let before = mem::replace(&mut now, Instant::now());
            match &mut self.state {
                State::Searching(spent) => *spent += now - before,
                State::Idle if self.unsent_steps < CHUNK_STEPS => {}
                _ => return,
            }
        }
    }

    /// Ends the current query.
    #[inline]
    fn answer(&mut self, result: Result<Solution>) {
        self.unsent_steps += 16 + result.as_ref().map_or(0, |solution| solution.steps);
        if result.is_err() {
            self.current = None;
        }
        self.answers.push((self.ticket.index as usize, result));
        self.state = State::Idle;
    }

    #[inline]
    fn take_query(&mut self, limit: LookupLimit) {
        let Some(ticket) = self.batch.schedule.take() else {
            self.state = State::Finished;
            return;
        };
        let earlier = mem::replace(&mut self.ticket, ticket);
        let shared = self.overlaid.as_ref().map(|overlaid| &overlaid.view);
        if let Some(current) = &mut self.current
            && let Some(endpoints) = (self.batch.queries)
                .endpoints_if_like(ticket.index as usize, earlier.index as usize)
            && current.solve.restart(endpoints, shared)
        {
            self.state = State::Ready;
            return;
        }
        (self.current, self.is_covered) = (None, false);
        match self.prepare(limit) {
            Ok(state) => self.state = state,
            Err(error) => self.answer(Err(error)),
        }
    }

    /// Validates the query, and resolves it at once if that is quick and its view is ready.
    fn prepare(&mut self, limit: LookupLimit) -> Result<State> {
        let query = self.batch.queries.query(self.ticket.index as usize)?;
        self.batch.engine.check_lists(&query)?;
        let query = ValidatedQuery::new(self.batch.snapshot.maze(), query).map_err(in_query)?;
        let max_work = match limit {
            LookupLimit::Short => INLINE_BYTES,
            LookupLimit::Long => SLICE_BYTES,
        };
        if let Some((held, view)) = self.ready_view(query.view_key())
            && let maze = self.batch.snapshot.maze()
            && query.work(maze, &view) <= max_work
        {
            let solve = query.resolve(maze, view).map_err(in_query)?;
            self.current = Some(PreparedQuery::new(held, solve, Lease::default()).into());
            return Ok(State::Ready);
        }
        Ok(State::NeedsResolving(query.into()))
    }

    /// A view with the batch's overlay, if it needs no work.
    fn ready_view(&mut self, view_key: &ViewKey) -> Option<(Arc<CachedView>, CallView)> {
        if self.batch.overlay.is_empty() {
            let held = self.batch.snapshot.ready_view(view_key)?;
            let view = held.view.clone().into();
            return Some((held, view));
        }
        if (self.overlaid.as_ref()).is_none_or(|it| it.view_key != *view_key) {
            self.overlaid = self.batch.overlay.ready(view_key);
        }
        (self.overlaid.as_ref()).map(|it| (it.cached.clone(), it.view.clone()))
    }

    /// Resolves a query whose view has to be built, or whose lists are long.
    async fn resolve(&mut self, query: ValidatedQuery) -> Result<()> {
        let Batch {
            engine,
            snapshot,
            overlay,
            ..
        } = &*self.batch;
        let (held, view) = if overlay.is_empty() {
            let held = engine.view(snapshot, query.view_key()).await?;
            (held.clone(), held.view.clone().into())
        } else {
            let overlaid = overlay.view(engine, snapshot, query.view_key()).await?;
            let overlaid = self.overlaid.insert(overlaid);
            (overlaid.cached.clone(), overlaid.view.clone())
        };
        let (solve, lease) = engine
            .resolve(snapshot, view, query)
            .await
            .map_err(in_query)?;
        self.current = Some(PreparedQuery::new(held, solve, lease).into());
        Ok(())
    }

    /// Answers the query from an index, or else moves to the state that its search needs next. If a
    /// short lookup runs out of time, the query stays ready.
    #[inline]
    fn begin(&mut self, limit: LookupLimit) {
        let (batch, current) = (&*self.batch, self.current.as_mut().expect(RESOLVED));
        let found = match batch.engine.look_up(current, limit) {
            Err(Miss::Declined | Miss::NoLandmarks) => batch.indexes.look_up(current, limit),
            found => found,
        };
        self.state = match found {
            Ok(solution) => return self.answer(Ok(solution)),
            Err(Miss::OutOfTime) if limit == LookupLimit::Short => State::Ready,
            Err(_) if batch.indexes.should_build(current, self.ticket.progress) => {
                State::NeedsIndex
            }
            Err(_) if self.is_covered || self.memory.try_extend(current.solve.memory_bound()) => {
                self.is_covered = current.solve.bound_covers_restarts() && batch.overlay.is_empty();
                State::Searching(Duration::ZERO)
            }
            Err(_) => State::NeedsMemory,
        };
    }

    /// Takes one step of a search that has computed for `spent` so far.
    #[inline]
    fn search(&mut self, spent: Duration) {
        let (batch, current) = (&*self.batch, self.current.as_mut().expect(RESOLVED));
        let in_time = batch.engine.cpu.check_time(spent);
        let result =
            in_time.and_then(|()| current.solve.advance(STEP, &self.memory).map_err(in_query));
        if let Ok(Some(solution)) = &result {
            batch.engine.count_visits(solution.visited);
            batch.indexes.note_search(current, solution.end.is_some());
        }
        if let Some(result) = result.transpose() {
            self.answer(result);
        }
    }
}
