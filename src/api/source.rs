//! A request's `maze`, in whichever form it came.

use std::sync::Arc;

use bytes::Bytes;

use super::pb::{self, maze::Source};
use super::query::not_negative;
use crate::engine::{Board, Engine, Lease};
use crate::error::{Error, Result};
use crate::format::{self, Format, ReadOptions};
use crate::maze::Grid;

/// The maze to search.
pub async fn board(engine: &Arc<Engine>, maze: Option<pb::Maze>) -> Result<Arc<Board>> {
    match load(engine, maze).await? {
        Loaded::Stored(board) => Ok(board),
        Loaded::Inline(maze, _, lease) => engine.admit(maze, lease).await,
    }
}

/// A maze of the caller's own, with its format and the lease that covers it.
pub async fn owned(
    engine: &Arc<Engine>,
    maze: Option<pb::Maze>,
) -> Result<(Grid, pb::Format, Lease)> {
    match load(engine, maze).await? {
        Loaded::Inline(maze, format, lease) => Ok((maze, format, lease)),
        Loaded::Stored(board) => {
            let bytes = board.maze().bytes();
            let (maze, lease) = engine
                .compute(bytes, move || Ok(board.maze().clone()))
                .await?;
            Ok((maze, pb::Format::Grid, lease))
        }
    }
}

enum Loaded {
    Inline(Grid, pb::Format, Lease),
    Stored(Arc<Board>),
}

async fn load(engine: &Arc<Engine>, maze: Option<pb::Maze>) -> Result<Loaded> {
    let pb::Maze { source, read, .. } = maze.unwrap_or_default();
    let options = ReadOptions::from(read.unwrap_or_default());
    let max_cells = engine.limits.max_cells;
    let Some(source) = source else {
        let message = "there is none; give one of matrix, text, file, grid and stored";
        return Err(Error::invalid(message).within("maze"));
    };
    match source {
        Source::Grid(_) | Source::Stored(_) if has_legend(&options) => {
            let message = "a grid or a stored maze has no symbols to read; leave read out";
            Err(Error::invalid(message).within("maze.read"))
        }
        Source::Grid(grid) if options.costs && grid.costs.is_empty() => {
            let message = "a grid's cells are never costs; put the costs in grid.costs";
            Err(Error::invalid(message).within("maze.read.costs"))
        }
        Source::Matrix(matrix) => {
            let bytes = matrix.memory_bound(&options);
            let read = move || matrix.read(&options, max_cells).map_err(at("maze.matrix"));
            let (maze, lease) = engine.compute(bytes, read).await?;
            Ok(Loaded::Inline(maze, pb::Format::List, lease))
        }
        Source::Grid(grid) => {
            let bytes = grid.memory_bound();
            let lease = engine.admission.memory(bytes).await?;
            // Checking a grid is far quicker, byte for byte, than reading text.
            let read = engine.run(bytes / 8, move || (grid.into_maze(max_cells), lease));
            let (maze, lease) = read.await?;
            Ok(Loaded::Inline(
                maze.map_err(at("maze.grid"))?,
                pb::Format::Grid,
                lease,
            ))
        }
        Source::Text(text) => Box::pin(read_file(engine, text.into(), options, "maze.text")).await,
        Source::File(bytes) => Box::pin(read_file(engine, bytes, options, "maze.file")).await,
        Source::Stored(stored) => {
            let min_version = not_negative(stored.min_version, "maze.stored.minVersion")?;
            let board = engine.stored(&stored.name, min_version as i64).await;
            let in_stored = |error: Error| match error.field() {
                "" => error,
                _ => error.within("maze.stored"),
            };
            board.map(Loaded::Stored).map_err(in_stored)
        }
    }
}

async fn read_file(
    engine: &Engine,
    bytes: Bytes,
    options: ReadOptions,
    field: &'static str,
) -> Result<Loaded> {
    let max_cells = engine.limits.max_cells;
    let scan = engine.run(bytes.len() / 4, move || {
        (
            format::memory_bound(&bytes, &options, max_cells),
            bytes,
            options,
        )
    });
    let (bound, bytes, options) = scan.await?;
    let read = move || format::read(&bytes, &options, max_cells).map_err(at(field));
    let (reading, lease) = engine.compute(bound.map_err(at(field))?, read).await?;
    Ok(Loaded::Inline(reading.maze, reading.format.into(), lease))
}

fn has_legend(options: &ReadOptions) -> bool {
    !(options.walls.is_empty() && options.open.is_empty())
        || options.start.is_some()
        || options.goal.is_some()
}

/// Blames `field`, unless the error is the legend's.
fn at(field: &'static str) -> impl Fn(Error) -> Error {
    move |error| {
        let is_the_legends = error.field().starts_with("read");
        error.within(if is_the_legends { "maze" } else { field })
    }
}

impl From<pb::ReadOptions> for ReadOptions {
    fn from(read: pb::ReadOptions) -> Self {
        let given = |symbol: String| Some(symbol).filter(|symbol| !symbol.is_empty());
        Self {
            walls: read.walls,
            open: read.open,
            start: given(read.start),
            goal: given(read.goal),
            costs: read.costs,
        }
    }
}

impl From<Format> for pb::Format {
    fn from(format: Format) -> Self {
        match format {
            Format::List => Self::List,
            Format::Table => Self::Table,
            Format::TextArt => Self::TextArt,
            Format::WallDrawing => Self::WallDrawing,
            Format::MovingAi => Self::MovingAi,
            Format::Image => Self::Image,
        }
    }
}
