//! Costs in bulk: a matrix between sets of cells, and a field over the whole maze.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use futures_util::future::try_join_all;

use super::{Board, Engine, Lease, check_count, cpu::STEP};
use crate::error::{Error, Result};
use crate::maze::{Cell, Diagonal, Move};
use crate::search::{Distances, Field};

/// What the workers on a matrix share.
struct MatrixJob {
    engine: Arc<Engine>,
    board: Arc<Board>,
    sources: Vec<Cell>,
    targets: Vec<Cell>,
    diagonal: Diagonal,
    next_row: AtomicUsize,
}

/// One search from a source.
struct Sweep {
    job: Arc<MatrixJob>,
    source: Cell,
    targets: Vec<Cell>,
    open_margin: bool,
    search: Option<Distances>,
    lease: Lease,
}

impl Sweep {
    fn step(&mut self) -> Option<Vec<f64>> {
        let (job, workspaces) = (&*self.job, &self.job.engine.workspaces);
        let floor = job.board.floor(self.open_margin);
        let search = self.search.get_or_insert_with(|| {
            let workspace = workspaces.take(self.lease.bytes());
            Distances::new(floor, self.source, &self.targets, job.diagonal, workspace)
        });
        let costs = search.advance(floor, STEP)?;
        workspaces.give_back(self.search.take()?.into_workspace());
        Some(costs)
    }
}

impl MatrixJob {
    /// Computes rows until none is left, and returns each with its place.
    async fn work(self: Arc<Self>, bytes: usize) -> Result<Vec<(usize, Vec<f64>)>> {
        let mut lease = self.engine.admission.memory(bytes).await?;
        let (maze, mut rows) = (self.board.maze(), Vec::new());
        loop {
            let row = self.next_row.fetch_add(1, Relaxed);
            let Some(&source) = self.sources.get(row) else {
                return Ok(rows);
            };
            let mut costs = vec![0.0; self.targets.len()];
            // As in a query, the margin is open only to a pair that has an end in it.
            for open_margin in [false, true] {
                let belongs = |&target: &Cell| {
                    open_margin == (maze.in_margin(source) || maze.in_margin(target))
                };
                let sweep = Sweep {
                    job: self.clone(),
                    source,
                    targets: self.targets.iter().copied().filter(belongs).collect(),
                    open_margin,
                    search: None,
                    lease,
                };
                if sweep.targets.is_empty() {
                    lease = sweep.lease;
                    continue;
                }
                let (sweep, found) = self
                    .engine
                    .cpu
                    .until_done(sweep, |sweep| Ok(sweep.step()))
                    .await?;
                lease = sweep.lease;
                let entries = costs
                    .iter_mut()
                    .zip(&self.targets)
                    .filter(|(_, target)| belongs(target));
                entries
                    .zip(found)
                    .for_each(|((entry, _), cost)| *entry = cost);
            }
            rows.push((row, costs));
        }
    }
}

/// A field that has been admitted and, once [`Self::compute`] is done, can be read.
pub struct FieldJob {
    engine: Arc<Engine>,
    board: Arc<Board>,
    goals: Vec<Cell>,
    diagonal: Diagonal,
    max_cost: f64,
    open_margin: bool,
    field: Option<Field>,
    lease: Lease,
}

impl FieldJob {
    pub async fn compute(self) -> Result<Self> {
        let engine = self.engine.clone();
        let done = engine
            .cpu
            .until_done(self, |job| Ok(job.step().then_some(())));
        Ok(done.await?.0)
    }

    /// Each cell's cost and next move, row by row from `offset` on.
    pub fn cells_from(&self, offset: usize) -> impl Iterator<Item = (f64, Option<Move>)> {
        let floor = self.board.floor(self.open_margin);
        let field = self.field.as_ref().expect("computed before it is read");
        (offset..self.board.cells()).map(|offset| field.at(floor, floor.maze().cell_at(offset)))
    }

    fn step(&mut self) -> bool {
        let floor = self.board.floor(self.open_margin);
        let field = self.field.get_or_insert_with(|| {
            let workspace = self.engine.workspaces.take(self.lease.bytes());
            Field::new(floor, &self.goals, self.diagonal, self.max_cost, workspace)
        });
        field.advance(floor, STEP)
    }

    /// Lets later searches reuse its memory.
    pub fn finish(self) {
        if let Some(field) = self.field {
            self.engine.workspaces.give_back(field.into_workspace());
        }
    }
}

impl Engine {
    /// The cost from each source to each target, and a lease that covers the reply.
    pub async fn matrix(
        self: &Arc<Self>,
        board: &Arc<Board>,
        sources: Vec<Cell>,
        targets: Vec<Cell>,
        diagonal: Diagonal,
    ) -> Result<(Vec<Vec<f64>>, Lease)> {
        let entries = sources.len().saturating_mul(targets.len());
        check_count(entries, self.limits.max_matrix, "--max-matrix")
            .map_err(|error| error.within("sources times targets"))?;
        board.maze().check_diagonal(diagonal)?;
        check_cells(board, &sources, "sources")?;
        check_cells(board, &targets, "targets")?;
        let reply_lease = self
            .admission
            .memory(24 * entries + 96 * sources.len())
            .await?;
        let _place = self.admission.search().await?;

        let bytes = Distances::memory_bound(board.floor(false), diagonal) + 32 * targets.len();
        self.make_room(board.bytes() + bytes)?;
        let workers = self.workers_for(sources.len(), bytes);
        let job = Arc::new(MatrixJob {
            engine: self.clone(),
            board: board.clone(),

            sources,
            targets,
            diagonal,
            next_row: AtomicUsize::new(0),
        });
        let parts = try_join_all((0..workers).map(|_| job.clone().work(bytes))).await?;
        let mut rows: Vec<_> = parts.into_iter().flatten().collect();
        rows.sort_unstable_by_key(|&(row, _)| row);
        Ok((
            rows.into_iter().map(|(_, costs)| costs).collect(),
            reply_lease,
        ))
    }

    /// Admits a field whose stream holds `buffers` bytes. The lease is the stream's.
    pub async fn field(
        self: &Arc<Self>,
        board: &Arc<Board>,
        mut goals: Vec<Cell>,
        diagonal: Diagonal,
        max_cost: f64,
        buffers: usize,
    ) -> Result<(FieldJob, Lease)> {
        if max_cost.is_nan() || max_cost < 0.0 {
            let message = format!("{max_cost} is no cost limit; give 0 or more, or leave it out");
            return Err(Error::invalid(message).within("maxCost"));
        }
        check_count(goals.len(), self.limits.max_goals, "--max-goals")
            .map_err(|error| error.within("goals"))?;
        if goals.is_empty() {
            let scanned = board.clone();
            let find = move || scanned.maze().default_endpoints().goals;
            goals = self.run(board.cells() / 8, find).await?;
        }
        board.maze().check_diagonal(diagonal)?;
        check_cells(board, &goals, "goals")?;

        let bytes = Field::memory_bound(board.floor(false), diagonal) + size_of_val(&*goals);
        self.make_room(board.bytes() + bytes + buffers)?;
        let stream_lease = self
            .admission
            .stream(buffers, bytes + board.bytes_if_inline())
            .await?;
        let job = FieldJob {
            engine: self.clone(),
            board: board.clone(),
            open_margin: goals.iter().any(|&goal| board.maze().in_margin(goal)),
            goals,
            diagonal,
            max_cost,
            field: None,
            lease: self.admission.unreserved_memory(bytes).await?,
        };
        Ok((job, stream_lease))
    }
}

fn check_cells(board: &Board, cells: &[Cell], field: &str) -> Result<()> {
    if cells.is_empty() {
        return Err(Error::invalid("there are none; give at least one cell").within(field));
    }
    cells.iter().enumerate().try_for_each(|(place, &cell)| {
        (board.maze().check_open(cell, "an open cell"))
            .map_err(|error| error.within(format_args!("{field}[{place}]")))
    })
}
