//! `ComputeField`: a finished field as runs of cells.

use std::sync::Arc;

use super::stream::{Deadline, Outbox, Replies};
use super::{pb, query, source};
use crate::engine::{Engine, Lease};
use crate::error::Result;

const CELLS_A_MESSAGE: usize = 1 << 14;
/// A cell's share of the messages that are being made, queued, sent and encoded.
const BUFFER_BYTES_A_CELL: usize = 48;

type Reply = pb::ComputeFieldResponse;

pub async fn open(
    engine: &Arc<Engine>,
    request: pb::ComputeFieldRequest,
    deadline: Deadline,
) -> Result<(Replies<Reply>, Lease)> {
    let goals = query::each(request.goals, "goals", TryFrom::try_from)?;
    let diagonal = query::diagonal(request.diagonal)?;
    let max_cost = request.max_cost.unwrap_or(f64::INFINITY);
    let board = source::board(engine, request.maze).await?;
    let cells = board.maze().cells().len();
    let buffers = BUFFER_BYTES_A_CELL * cells.min(CELLS_A_MESSAGE);
    let (job, lease) = engine
        .field(&board, goals, diagonal, max_cost, buffers)
        .await?;

    let produce = move |outbox: Outbox<Reply>| async move {
        let field = job.compute().await?;
        for offset in (0..cells).step_by(CELLS_A_MESSAGE) {
            let run = field.cells_from(offset).take(CELLS_A_MESSAGE);
            let (costs, moves) = run
                .map(|(cost, step)| (cost, pb::Move::from(step) as i32))
                .unzip();
            let reply = Reply {
                height: board.maze().height() as i32,
                width: board.maze().width() as i32,
                offset: offset as i32,
                costs,
                moves,
                maze_version: board.version,
                links: Vec::new(),
            };
            outbox.send([reply]).await;
        }
        field.finish();
        Ok(())
    };
    Ok((Replies::spawn(deadline, produce), lease))
}
