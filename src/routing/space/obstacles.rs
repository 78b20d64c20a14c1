//! The positions that a call's blocked cells close to one kind of agent.

use std::sync::Arc;

use super::{Body, Cover, Footprint};
use crate::maze::{Cell, CellSet, Grid, Rectangle};

/// Blocked cells, grown by an agent's body.
///
/// An agent is not blocked by itself. A point or a square ignores every blocked cell under it at its
/// start. A disc ignores only its start cell, since anything else that it overlaps is a collision.
pub struct Obstacles {
    body: Body,
    /// The blocked cells, sorted and distinct.
    cells: Vec<Cell>,
    /// The open positions at which the body covers one of them, sorted.
    pub positions: Arc<CellSet>,
}

impl Obstacles {
    /// An upper bound on the memory that so many blocked cells take, while and after they are grown.
    pub fn bytes_for(body: Body, cells: usize, maze: &Grid) -> usize {
        let positions =
            (cells.saturating_mul(body.side().saturating_pow(2))).min(maze.cells().len());
        let cover = match body {
            Body::Cell => 0,
            _ => Cover::bytes_for(body, cells, maze),
        };
        cover + size_of::<Cell>() * (cells + 4 * positions)
    }

    /// `cells` are sorted and distinct, and `view` is the maze as this body finds it.
    pub fn new(body: Body, cells: Vec<Cell>, view: &Grid) -> Self {
        let is_open = |&cell: &Cell| view.is_open(cell);
        let positions = match body {
            Body::Cell => cells.iter().copied().filter(is_open).collect(),
            _ => (Cover::new(body, &cells, view).cells().filter(is_open)).collect(),
        };
        Self {
            body,
            cells,
            positions: CellSet::new(positions).into(),
        }
    }

    pub fn bytes(&self) -> usize {
        size_of::<Cell>() * self.cells.capacity()
            + CellSet::BYTES_PER_CELL * self.positions.cells().len()
    }

    /// An upper bound on the memory of [`Self::reopened_from`].
    pub fn bytes_per_start(&self, view: &Grid) -> usize {
        let nearby = (self.cells.len()).min(self.body.side().saturating_pow(2).saturating_mul(16));
        Self::bytes_for(self.body, nearby, view)
    }

    /// The blocked cells that the body covers at a position.
    pub fn under(&self, position: Cell, view: &Grid) -> impl Iterator<Item = Cell> {
        let nearby = (self.body.bounds(position, view)).select(&self.cells, |&cell| cell);
        (nearby.copied()).filter(move |&cell| self.body.covers(position, cell))
    }

    /// The blocked cells that an agent ignores because it starts at `start`, sorted.
    pub fn ignored_from(&self, start: Cell, view: &Grid) -> impl Iterator<Item = Cell> {
        let is_disc = matches!(self.body, Body::Disc(_));
        (self.under(start, view)).filter(move |&cell| !is_disc || cell == start)
    }

    /// The positions that are closed only by those ignored cells, sorted. The time that this takes
    /// depends on the blocked cells near the start, and not on the others.
    pub fn reopened_from(&self, start: Cell, view: &Grid) -> Vec<Cell> {
        let ignored: Vec<_> = self.ignored_from(start, view).collect();
        if ignored.is_empty() || self.body == Body::Cell {
            return ignored;
        }
        let reach = self.body.reach().0.saturating_mul(2);
        let nearby = (Rectangle::at(start).grown(reach, reach, view)).select(&self.cells, |&it| it);
        let others: Vec<_> = nearby
            .filter(|cell| ignored.binary_search(cell).is_err())
            .copied()
            .collect();
        let still_closed = Cover::new(self.body, &others, view);
        (Cover::new(self.body, &ignored, view).cells_outside(&still_closed)).collect()
    }
}
