//! Mazes and edits as the bytes that are stored. Numbers are little-endian.
//!
//! A snapshot: `u32` height, width, layers, start count and goal count; each marker's `u32` row
//! and column; a byte a cell; with [`COSTS`], an `f64` a cell; with [`INNER_WALLS`], a byte a cell
//! for east walls, then for south walls.
//!
//! An edit: `u32` row, column, height and width; a byte for the kind of change; an `f64` value.

use bytes::{Buf, BufMut};

use crate::error::{Error, ErrorKind, Result};
use crate::maze::{Cell, Change, Edit, Grid, InnerWalls, Markers};

const COSTS: i64 = 1;
const INNER_WALLS: i64 = 2;

/// A maze ready to be stored. Encoding a large one takes a while, so the caller picks the thread.
pub struct Encoded {
    pub(super) height: u32,
    pub(super) width: u32,
    pub(super) layers: i64,
    pub(super) data: Vec<u8>,
}

/// The bytes that each cell takes for these optional layers.
pub(super) fn layer_bytes(layers: i64) -> i64 {
    8 * i64::from(layers & COSTS != 0) + 2 * i64::from(layers & INNER_WALLS != 0)
}

/// The optional layers that these edits may add to a maze.
pub(super) fn layers_needed(edits: &[Edit]) -> i64 {
    edits.iter().fold(0, |layers, edit| match edit.change {
        Change::Cost(_) => layers | COSTS,
        Change::EastWall(true) | Change::SouthWall(true) => layers | INNER_WALLS,
        _ => layers,
    })
}

impl Encoded {
    pub fn new(maze: &Grid) -> Self {
        let Markers { start, goals } = maze.markers();
        let layers =
            maze.costs().map_or(0, |_| COSTS) | maze.inner_walls().map_or(0, |_| INNER_WALLS);
        let mut data = Vec::with_capacity(maze.bytes() + 32);
        let counts = [u32::from(start.is_some()), goals.len() as u32];
        let markers = start
            .iter()
            .chain(goals)
            .flat_map(|cell| [cell.row, cell.col]);
        let header = [maze.height(), maze.width(), layers as u32];
        for number in header.into_iter().chain(counts).chain(markers) {
            data.put_u32_le(number);
        }
        data.put_slice(maze.cells());
        for &cost in maze.costs().unwrap_or_default() {
            data.put_f64_le(cost);
        }
        if let Some(walls) = maze.inner_walls() {
            data.put_slice(&walls.east);
            data.put_slice(&walls.south);
        }
        Self {
            height: maze.height(),
            width: maze.width(),
            layers,
            data,
        }
    }
}

pub(super) fn decode_maze(mut data: &[u8]) -> Option<Grid> {
    let mut number = || data.try_get_u32_le().ok();
    let (height, width, layers) = (number()?, number()?, i64::from(number()?));
    let (starts, goals) = (number()?, number()?);
    let mut marker = |_| {
        let cell = Cell::new(number()?, number()?);
        (cell.row < height && cell.col < width).then_some(cell)
    };
    let markers = Markers {
        start: (0..starts)
            .map(&mut marker)
            .collect::<Option<Vec<_>>>()?
            .pop(),
        goals: (0..goals).map(marker).collect::<Option<_>>()?,
    };

    let count = (height as usize)
        .checked_mul(width as usize)
        .filter(|&count| count > 0)?;
    let mut take = |bytes_a_cell: usize| data.split_off(..count.checked_mul(bytes_a_cell)?);
    let mut maze = Grid::new(height, width, take(1)?.to_vec()).with_markers(markers);
    if layers & COSTS != 0 {
        let costs = take(8)?.as_chunks().0.iter();
        maze = maze.with_costs(costs.map(|&bytes| f64::from_le_bytes(bytes)).collect());
    }
    if layers & INNER_WALLS != 0 {
        let (east, south) = (take(1)?.to_vec(), take(1)?.to_vec());
        maze = maze.with_inner_walls(InnerWalls { east, south });
    }
    data.is_empty().then_some(maze)
}

pub(super) fn encode_edits(edits: &[Edit]) -> Vec<u8> {
    let mut data = Vec::new();
    for edit in edits {
        for number in [edit.cell.row, edit.cell.col, edit.height, edit.width] {
            data.put_u32_le(number);
        }
        let (kind, value) = match edit.change {
            Change::Wall(wall) => (0, wall.into()),
            Change::Cost(cost) => (1, cost),
            Change::EastWall(wall) => (2, wall.into()),
            Change::SouthWall(wall) => (3, wall.into()),
        };
        data.put_u8(kind);
        data.put_f64_le(value);
    }
    data
}

pub(super) fn decode_edits(mut data: &[u8], maze: &Grid) -> Option<Vec<Edit>> {
    let mut edits = Vec::new();
    while data.has_remaining() {
        let mut number = || data.try_get_u32_le().ok();
        let (cell, height, width) = (Cell::new(number()?, number()?), number()?, number()?);
        let change = match (data.try_get_u8().ok()?, data.try_get_f64_le().ok()?) {
            (0, wall) => Change::Wall(wall > 0.0),
            (1, cost) => Change::Cost(cost),
            (2, wall) => Change::EastWall(wall > 0.0),
            (3, wall) => Change::SouthWall(wall > 0.0),
            _ => return None,
        };
        let edit = Edit {
            cell,
            height,
            width,
            change,
        };
        edit.check_inside(maze.height(), maze.width()).ok()?;
        edits.push(edit);
    }
    Some(edits)
}

pub(super) fn or_damaged<T>(decoded: Option<T>) -> Result<T> {
    let message = "the stored maze is damaged; restore the database or store the maze again";
    decoded.ok_or_else(|| Error::new(ErrorKind::Internal, message))
}
