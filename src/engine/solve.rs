//! Answering one query, and refereeing a route.

use std::sync::Arc;
use std::time::{Duration, Instant};

use super::{Board, Engine, Lease, check_count, cpu::STEP};
use crate::error::{Error, Result};
use crate::maze::{Algorithm, Outcome, Query, Ruling, Solution, Task, referee};
use crate::search::{Observer, Search};

/// On mazes up to this size a search takes its first step on the async runtime. Most end there,
/// and save the hand-over to a thread, which costs more than they do.
const INLINE_CELLS: usize = 1 << 19;
/// While no large search is running, it may go on there for this long.
const INLINE_TIME: Duration = Duration::from_millis(1);

/// One search with all that it needs, so that it can move between threads from step to step.
pub(super) struct Run {
    engine: Arc<Engine>,
    board: Arc<Board>,
    open_margin: bool,
    /// The task until the first step, which sets the search up.
    task: Option<Task>,
    search: Option<Box<Search>>,
    lease: Lease,
}

impl Run {
    pub fn memory_bound(board: &Board, task: &Task) -> usize {
        Search::memory_bound(board.floor(false), task)
    }

    /// `lease` covers [`Self::memory_bound`].
    pub fn new(engine: &Arc<Engine>, board: &Arc<Board>, task: Task, lease: Lease) -> Self {
        Self {
            engine: engine.clone(),
            board: board.clone(),
            open_margin: task.uses_margin(board.maze()),
            task: Some(task),
            search: None,
            lease,
        }
    }

    pub fn step(
        &mut self,
        budget: usize,
        observer: &mut impl Observer,
    ) -> Result<Option<Solution>> {
        let floor = self.board.floor(self.open_margin);
        if let Some(task) = self.task.take() {
            let workspace = self.engine.workspaces.take(self.lease.bytes());
            self.search = Some(
                Search::new(floor, task, workspace)
                    .map_err(in_query)?
                    .into(),
            );
        }
        let advanced = self
            .search
            .as_mut()
            .and_then(|search| search.advance(floor, budget, observer));
        if let Some(search) = self.search.take_if(|_| advanced.is_some()) {
            self.engine.workspaces.give_back(search.into_workspace());
        }
        Ok(advanced)
    }

    pub fn step_unobserved(&mut self) -> Result<Option<Solution>> {
        let solution = self.step(STEP, &mut ())?;
        Ok(solution.inspect(|solution| self.engine.count_visits(solution.visited)))
    }
}

fn in_query(error: Error) -> Error {
    error.within("query")
}

impl Engine {
    /// Checks a query against the limits and the maze. Quick, unless [`Self::task`] thinks not.
    pub(super) fn check_query(&self, board: &Board, query: Query) -> Result<Task> {
        check_count(query.goals.len(), self.limits.max_goals, "--max-goals")
            .map_err(|error| error.within("query.goals"))?;
        check_count(
            query.blocked.len(),
            self.limits.max_blocked,
            "--max-blocked",
        )
        .map_err(|error| error.within("query.blocked"))?;
        Task::new(board.maze(), query).map_err(in_query)
    }

    /// [`Self::check_query`], on a thread if it has many cells to sort or a long border to scan.
    pub(super) async fn task(self: &Arc<Self>, board: &Arc<Board>, query: Query) -> Result<Task> {
        let scans = query.start.is_none() || query.goals.is_empty();
        let listed = query.goals.len() + query.blocked.len();
        let work = 16 * listed + if scans { board.cells() / 8 } else { 0 };
        let (engine, board) = (self.clone(), board.clone());
        self.run(work, move || engine.check_query(&board, query))
            .await?
    }

    pub async fn solve(self: &Arc<Self>, board: &Arc<Board>, query: Query) -> Result<Solution> {
        let task = self.task(board, query).await?;
        self.solve_task(board, task).await
    }

    /// The ruling on a route, and the cost of a cheapest one.
    pub async fn check_route(
        self: &Arc<Self>,
        board: &Arc<Board>,
        mut query: Query,
        route: String,
    ) -> Result<(Ruling, f64)> {
        query.algorithm = Algorithm::Auto;
        let task = self.task(board, query).await?;
        let work = 8 * route.len() + usize::from(task.uses_margin(board.maze())) * board.cells();
        let walked = board.clone();
        let walk = move || (referee(walked.floor_for(&task).maze(), &task, &route), task);
        let (ruling, task) = self.run(work, walk).await?;
        let best = self.solve_task(board, task).await?;
        let found = best.outcome == Outcome::Found;
        Ok((ruling, if found { best.cost } else { f64::INFINITY }))
    }

    async fn solve_task(self: &Arc<Self>, board: &Arc<Board>, task: Task) -> Result<Solution> {
        if let Some(solution) = self.look_up(board, &task) {
            return Ok(solution);
        }
        let bytes = Run::memory_bound(board, &task);
        self.make_room(board.bytes() + bytes)?;
        let lease = self.admission.memory(bytes).await?;
        let mut run = Run::new(self, board, task, lease);
        if board.cells() <= INLINE_CELLS {
            let began = Instant::now();
            loop {
                if let Some(solution) = run.step_unobserved()? {
                    return Ok(solution);
                }
                if began.elapsed() > INLINE_TIME || !self.cpu.is_idle() {
                    break;
                }
            }
        }
        Box::pin(async {
            let _place = self.admission.search().await?;
            Ok(self.cpu.until_done(run, Run::step_unobserved).await?.1)
        })
        .await
    }
}
