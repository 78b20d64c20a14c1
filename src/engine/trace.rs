//! A search that is watched: it advances only when its reader asks for more.

use std::sync::Arc;
use std::time::{Duration, Instant};

use super::{Board, Engine, Lease, solve::Run};
use crate::error::Result;
use crate::maze::{Algorithm, Query, Solution, Task};
use crate::search::{Event, Observer, traced_algorithm};

/// Up to this size a whole trace is quicker than one hand-over to a thread.
const INLINE_CELLS: usize = 1 << 10;
/// A visit adds at most this many cells to the frontier.
const NEIGHBOURS: usize = 8;
/// Chunks alive at once: one being made, one queued, one being sent, and its encoded form.
const CHUNKS_IN_FLIGHT: usize = 4;

/// A visit, or a cell joining the frontier.
pub struct Sighting {
    pub event: Event,
    pub joins_frontier: bool,
}

pub struct Trace {
    engine: Arc<Engine>,
    /// Absent while a thread has it, and once the search is over.
    run: Option<Run>,
    inline: bool,
    budget: usize,
    include_frontier: bool,
    spent: Duration,
}

struct Recorder {
    sightings: Vec<Sighting>,
    visits: usize,
    include_frontier: bool,
}

impl Observer for Recorder {
    fn visit(&mut self, event: Event) {
        self.visits += 1;
        self.sightings.push(Sighting {
            event,
            joins_frontier: false,
        });
    }

    fn join_frontier(&mut self, event: Event) {
        if self.include_frontier {
            self.sightings.push(Sighting {
                event,
                joins_frontier: true,
            });
        }
    }
}

impl Engine {
    /// Admits a trace that reports about `chunk` sightings at a time. Also returns the task as it
    /// will run, and the stream's lease, to be held until the last message is gone.
    pub async fn trace(
        self: &Arc<Self>,
        board: &Arc<Board>,
        query: Query,
        chunk: usize,
        include_frontier: bool,
    ) -> Result<(Trace, Task, Lease)> {
        let mut task = self.task(board, query).await?;
        if task.algorithm == Algorithm::Auto {
            let (board, asked) = (board.clone(), task.clone());
            let work = board.maze().costs().map_or(0, size_of_val);
            let choose = move || traced_algorithm(board.floor(false), &asked);
            task.algorithm = self.run(work, choose).await?;
        }
        let search_bytes = Run::memory_bound(board, &task);
        let sightings = chunk.min(NEIGHBOURS * board.cells());
        let buffers = CHUNKS_IN_FLIGHT * sightings * size_of::<Sighting>();
        self.make_room(board.bytes() + search_bytes + buffers)?;
        let pinned = search_bytes + board.bytes_if_inline();
        let stream_lease = self.admission.stream(buffers, pinned).await?;
        let lease = self.admission.unreserved_memory(search_bytes).await?;
        let trace = Trace {
            engine: self.clone(),
            run: Some(Run::new(self, board, task.clone(), lease)),
            inline: board.cells() <= INLINE_CELLS,
            budget: if include_frontier {
                chunk.div_ceil(2)
            } else {
                chunk
            },
            include_frontier,
            spent: Duration::ZERO,
        };
        Ok((trace, task, stream_lease))
    }
}

impl Trace {
    /// Runs the search a little further. The solution comes with the last sightings.
    pub async fn advance(&mut self) -> Result<(Vec<Sighting>, Option<Solution>)> {
        self.engine.cpu.check_time(self.spent)?;
        let mut run = self.run.take().expect("a finished trace is not advanced");
        let (budget, include_frontier) = (self.budget, self.include_frontier);
        let capacity = if self.inline { 0 } else { budget };
        let record = move |run: &mut Run| {
            let began = Instant::now();
            let mut recorder = Recorder {
                sightings: Vec::with_capacity(capacity),
                visits: 0,
                include_frontier,
            };
            (run.step(budget, &mut recorder), recorder, began.elapsed())
        };
        let recorded;
        if self.inline {
            recorded = record(&mut run);
        } else {
            (run, recorded) = self.engine.cpu.slice(run, record).await?;
        }
        let (solution, recorder, took) = recorded;
        let solution = solution?;
        self.spent += took;
        self.engine.count_visits(recorder.visits);
        self.run = solution.is_none().then_some(run);
        Ok((recorder.sightings, solution))
    }
}
