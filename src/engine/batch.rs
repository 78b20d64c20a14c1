//! Many queries on one maze, shared out among the cores.

use std::iter::Enumerate;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};
use std::{mem, vec};

use super::{Board, Engine, Lease, cpu::SLICE, lock, solve::Run};
use crate::error::{ErrorKind, Result};
use crate::maze::{Query, Solution, Task};

/// A worker hands its answers over once their routes have this many steps in all.
const HANDOVER_STEPS: usize = 1 << 18;
/// What a worker's answers may hold, their routes aside, while they wait for the reader.
const BUFFER_BYTES: usize = 16 * HANDOVER_STEPS;
/// A generous guess at a search's memory, to decide how many can run side by side.
const SEARCH_BYTES_A_CELL: usize = 32;

/// A query's place in the batch, and what came of it.
pub type Answer = (usize, Result<Solution>);

/// One of the workers that draw on a batch's queries.
pub struct Worker {
    engine: Arc<Engine>,
    board: Arc<Board>,
    queries: Arc<Mutex<Enumerate<vec::IntoIter<Result<Query>>>>>,
    state: State,
}

enum State {
    Idle,
    NeedsMemory(usize, Task),
    Searching(usize, Box<Run>, Duration),
    Finished,
}

impl Engine {
    /// Admits a batch. The lease is to be held until the last message is gone.
    pub async fn batch(
        self: &Arc<Self>,
        board: &Arc<Board>,
        queries: Vec<Result<Query>>,
    ) -> Result<(Vec<Worker>, Lease)> {
        let search_bytes = SEARCH_BYTES_A_CELL * board.cells();
        let count = self.workers_for(queries.len(), search_bytes);
        let listed = queries
            .iter()
            .flatten()
            .map(|query| query.goals.len() + query.blocked.len());
        let held = size_of_val(&*queries) + 8 * listed.sum::<usize>();
        let answers =
            (count * BUFFER_BYTES).min(queries.len().saturating_mul(16 * board.cells() + 512));
        let pinned = count * search_bytes + board.bytes_if_inline();
        let lease = self.admission.stream(held + answers, pinned).await?;

        let queries = Arc::new(Mutex::new(queries.into_iter().enumerate()));
        let worker = |_| Worker {
            engine: self.clone(),
            board: board.clone(),
            queries: queries.clone(),
            state: State::Idle,
        };
        Ok(((0..count).map(worker).collect(), lease))
    }

    /// How many of `jobs`, each taking `bytes`, one call should run side by side.
    pub(super) fn workers_for(&self, jobs: usize, bytes: usize) -> usize {
        let fit = self.admission.capacity() / 2 / bytes.max(1);
        self.limits.threads().min(fit.max(1)).min(jobs)
    }
}

impl Worker {
    /// Works for one slice, and returns its answers. It comes back unless the queries have run out.
    pub async fn advance(mut self) -> Result<(Option<Self>, Vec<Answer>)> {
        let engine = self.engine.clone();
        let mut answers = Vec::new();
        self.state = match mem::replace(&mut self.state, State::Idle) {
            State::NeedsMemory(index, task) => {
                match engine
                    .admission
                    .memory(Run::memory_bound(&self.board, &task))
                    .await
                {
                    Ok(lease) => self.searching(index, task, lease),
                    Err(error) if error.kind() == ErrorKind::Busy => return Err(error),
                    Err(error) => {
                        answers.push((index, Err(error)));
                        State::Idle
                    }
                }
            }
            other => other,
        };
        let work = move |worker: &mut Self| {
            worker.work(&mut answers);
            answers
        };
        let (worker, answers) = engine.cpu.slice(self, work).await?;
        let goes_on = !matches!(worker.state, State::Finished);
        Ok((goes_on.then_some(worker), answers))
    }

    fn work(&mut self, answers: &mut Vec<Answer>) {
        let (began, mut steps) = (Instant::now(), 0);
        let mut now = began;
        while now - began < SLICE && steps < HANDOVER_STEPS {
            let answer = match &mut self.state {
                State::NeedsMemory(..) | State::Finished => return,
                State::Idle => self.take_query(),
                State::Searching(index, run, spent) => {
                    let in_time = self.engine.cpu.check_time(*spent);
                    let result = in_time.and_then(|()| run.step_unobserved());
                    *spent += now.elapsed();
                    result.transpose().map(|result| (*index, result))
                }
            };
            if let Some((index, result)) = answer {
                steps += 16 + result.as_ref().map_or(0, |solution| solution.steps);
                answers.push((index, result));
                self.state = State::Idle;
            }
            now = Instant::now();
        }
    }

    /// Takes on the next query, and answers it if that needs no search.
    fn take_query(&mut self) -> Option<Answer> {
        let Some((index, query)) = lock(&self.queries).next() else {
            self.state = State::Finished;
            return None;
        };
        let task = match query.and_then(|query| self.engine.check_query(&self.board, query)) {
            Ok(task) => task,
            Err(error) => return Some((index, Err(error))),
        };
        if let Some(solution) = self.engine.look_up(&self.board, &task) {
            return Some((index, Ok(solution)));
        }
        self.state = match self
            .engine
            .admission
            .try_memory(Run::memory_bound(&self.board, &task))
        {
            Some(lease) => self.searching(index, task, lease),
            None => State::NeedsMemory(index, task),
        };
        None
    }

    fn searching(&self, index: usize, task: Task, lease: Lease) -> State {
        let run = Run::new(&self.engine, &self.board, task, lease);
        State::Searching(index, Box::new(run), Duration::ZERO)
    }
}
