//! Runs the calls that answer for many cells at once: a matrix, a field, a reach and sight.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex};

use futures_util::future::try_join_all;

use super::{Engine, Lease, MazeSnapshot, check_count, job::Job, lock};
use crate::error::Result;
use crate::maze::{Cell, Grid, Rules};
use crate::routing::query::{
    FlowField, Reach, Request, Sight, Sweep, Validated, ValidatedBlock, ValidatedField,
    ValidatedReach, Work,
};

/// The rows of a matrix. Their memory is reserved together with the first search's, because calls
/// that held it while they queued would use up the headroom that is left for short calls.
struct MatrixReply {
    sources: usize,
    targets: usize,
    allocated: Option<(Vec<Vec<f64>>, Lease)>,
}

impl MatrixReply {
    /// The memory that has yet to be reserved for the rows and their encoded form.
    fn lacking_bytes(&self) -> usize {
        match self.allocated {
            Some(_) => 0,
            None => 24 * self.sources * self.targets + 96 * self.sources,
        }
    }
}

impl Engine {
    /// The cost from each source to each target, and a lease that covers the reply.
    pub async fn matrix(
        self: &Arc<Self>,
        snapshot: &Arc<MazeSnapshot>,
        [sources, targets]: [Vec<Cell>; 2],
        rules: Rules,
        snap: f64,
    ) -> Result<(Vec<Vec<f64>>, Lease)> {
        let entries = sources.len().saturating_mul(targets.len());
        check_count(entries, self.limits.max_matrix, "--max-matrix")
            .map_err(|error| error.within("sources times targets"))?;
        let lists = [(sources, "sources"), (targets, "targets")];
        self.costs_between(snapshot, lists, rules, snap).await
    }

    /// As [`Self::matrix`], for lists that are within their limits. Each comes with its field's name.
    pub(super) async fn costs_between(
        self: &Arc<Self>,
        snapshot: &Arc<MazeSnapshot>,
        lists: [(Vec<Cell>, &'static str); 2],
        rules: Rules,
        snap: f64,
    ) -> Result<(Vec<Vec<f64>>, Lease)> {
        self.check_blocked(rules.blocked.len())?;
        let (sources, targets) = (lists[0].0.len(), lists[1].0.len());
        let work =
            snapshot.validation_work(sources + targets + rules.blocked.len(), &rules.zones, false);
        let split = self.validate(snapshot, work, move |maze| {
            let lists = lists.each_ref().map(|(cells, field)| (&cells[..], *field));
            ValidatedBlock::split(maze, lists, rules, snap)
        });
        let blocks = split.await?;
        let mut reply = MatrixReply {
            sources,
            targets,
            allocated: None,
        };
        for block in blocks {
            self.fill_block(snapshot, block, &mut reply).await?;
        }
        if let Some(filled) = reply.allocated {
            return Ok(filled);
        }
        let lease = self.admission.reserve(reply.lacking_bytes()).await?;
        Ok((vec![vec![0.0; targets]; sources], lease))
    }

    async fn fill_block(
        self: &Arc<Self>,
        snapshot: &Arc<MazeSnapshot>,
        block: ValidatedBlock,
        reply: &mut MatrixReply,
    ) -> Result<()> {
        let held = self.view(snapshot, block.view_key()).await?;
        let (block, _lease) = self
            .resolve(snapshot, held.view.clone().into(), block)
            .await?;
        let block = Arc::new(block);

        let sweep = |number| Sweep::new(block.clone(), number);
        let bytes = sweep(0).memory_bound();
        let reply_bytes = reply.lacking_bytes();
        self.ensure_fits_beside(snapshot, bytes + reply_bytes)?;
        let mut permit = self.admission.admit_job(bytes + reply_bytes).await?;
        let (rows, _) = reply.allocated.get_or_insert_with(|| {
            let rows = vec![vec![0.0; reply.targets]; reply.sources];
            (rows, permit.split_off(reply_bytes))
        });
        let (next, rows) = (AtomicUsize::new(0), Mutex::new(&mut rows[..]));
        let remaining = self.look_up_block(&held, &block, &rows).await?;
        // One worker is enough to finish. Others join it only if their memory is free at once.
        let others = (1..self.worker_count(remaining.len(), bytes))
            .map_while(|_| self.admission.try_reserve(bytes));
        let leases: Vec<_> = others.chain([permit.split_off(bytes)]).collect();
        let work = async |lease| {
            let mut job = Job::new(self, held.clone(), sweep(0), lease);
            while let Some(&number) = remaining.get(next.fetch_add(1, Relaxed)) {
                job.work = sweep(number);
                let costs;
                (job, costs) = job.complete().await?;
                block.enter(number, &costs, &mut lock(&rows));
            }
            Result::<()>::Ok(())
        };
        try_join_all(leases.into_iter().map(work)).await?;
        Ok(())
    }

    /// Admits a field whose stream holds `buffers` bytes. The lease belongs to the stream.
    pub async fn field(
        self: &Arc<Self>,
        snapshot: &Arc<MazeSnapshot>,
        goals: Vec<Cell>,
        rules: Rules,
        max_cost: f64,
        buffers: usize,
    ) -> Result<(Job<FlowField>, Lease)> {
        self.check_goals(goals.len())?;
        self.check_blocked(rules.blocked.len())?;
        let work = snapshot.validation_work(rules.blocked.len(), &rules.zones, goals.is_empty());
        let validate = move |maze: &Grid| ValidatedField::new(maze, goals, rules, max_cost);
        let field = self.validate(snapshot, work, validate).await?;
        self.stream(snapshot, field, |_| buffers).await
    }

    /// Admits a reach. `buffers` gives its stream's memory from an upper bound on the cells reached.
    pub async fn reach(
        self: &Arc<Self>,
        snapshot: &Arc<MazeSnapshot>,
        start: Option<Cell>,
        rules: Rules,
        max_cost: f64,
        buffers: fn(usize) -> usize,
    ) -> Result<(Job<Reach>, Lease)> {
        self.check_blocked(rules.blocked.len())?;
        let work = snapshot.validation_work(rules.blocked.len(), &rules.zones, start.is_none());
        let validate = move |maze: &Grid| ValidatedReach::new(maze, start, rules, max_cost);
        let reach = self.validate(snapshot, work, validate).await?;
        (self.stream(snapshot, reach, |reach| buffers(reach.max_cells()))).await
    }

    /// Admits a sight call. `buffers` gives its stream's memory from an upper bound on the sightings.
    pub async fn sight(
        self: &Arc<Self>,
        snapshot: &Arc<MazeSnapshot>,
        origins: Vec<Cell>,
        range: f64,
        targets: Vec<Cell>,
        buffers: fn(usize) -> usize,
    ) -> Result<(Job<Sight>, Lease)> {
        let (plain, view) = (snapshot.plain.clone(), snapshot.plain.view.clone());
        let work = snapshot.validation_work(origins.len() + targets.len(), &[], false);
        let sight = self.run(work, move || Sight::new(view, origins, range, targets));
        let sight = sight.await??;
        let buffers = buffers(sight.max_sightings());
        self.streamed_job(snapshot, plain, sight, buffers).await
    }

    /// Resolves a request, and admits its work as a stream with so many bytes of `buffers`.
    async fn stream<R: Request<Resolved: Work>>(
        self: &Arc<Self>,
        snapshot: &Arc<MazeSnapshot>,
        request: Validated<R>,
        buffers: impl FnOnce(&R::Resolved) -> usize,
    ) -> Result<(Job<R::Resolved>, Lease)> {
        let held = self.view(snapshot, request.view_key()).await?;
        let (work, _lease) = self
            .resolve(snapshot, held.view.clone().into(), request)
            .await?;
        let buffers = buffers(&work);
        self.streamed_job(snapshot, held, work, buffers).await
    }
}
