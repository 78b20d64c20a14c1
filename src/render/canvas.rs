//! A rectangle of inks: the scene's background, which every renderer starts from.

use std::ops::Range;

use super::palette::{self, Ink};
use super::{Agent, Scene};
use crate::maze::{Cell, Grid, MARGIN, WALL};

pub struct Canvas {
    pub width: usize,
    pub inks: Vec<Ink>,
}

impl Canvas {
    /// An ink a cell: floor or one of its layers, wall, agent, blocked, or the shade of its visit.
    pub fn background(scene: &Scene) -> Self {
        let maze = scene.maze;
        let ink = |&cell: &u8| match cell {
            WALL => palette::WALL,
            MARGIN if scene.original.is_some() => palette::OUTSIDE,
            _ => palette::FLOOR,
        };
        let mut inks: Vec<_> = maze.cells().iter().map(ink).collect();
        let layers = layers(maze).chain(scene.stances().flat_map(|at| covered(scene, at)));
        for (offset, ink) in layers.filter(|&(offset, _)| maze.cells()[offset] != WALL) {
            inks[offset] = ink;
        }
        let shade = |order| order * usize::from(palette::SHADES) / scene.visits.len();
        let visits = (scene.visits.iter().enumerate())
            .map(|(order, &cell)| (cell, palette::FIRST_SHADE + shade(order) as Ink));
        let blocked = scene.blocked.iter().map(|&cell| (cell, palette::BLOCKED));
        for (cell, ink) in visits.chain(blocked) {
            if maze.contains(cell) {
                inks[maze.offset(cell)] = ink;
            }
        }
        let width = maze.width() as usize;
        Self { width, inks }
    }

    pub fn height(&self) -> usize {
        self.inks.len() / self.width
    }

    pub fn rows(&self) -> impl Iterator<Item = &[Ink]> {
        self.inks.chunks_exact(self.width)
    }

    /// Each ink as a square of `scale` by `scale`.
    pub fn enlarged(self, scale: usize) -> Self {
        if scale == 1 {
            return self;
        }
        let width = self.width * scale;
        let mut inks = Vec::with_capacity(self.inks.len() * scale * scale);
        for row in self.rows() {
            inks.extend(row.iter().flat_map(|&ink| std::iter::repeat_n(ink, scale)));
            for _ in 1..scale {
                inks.extend_from_within(inks.len() - width..);
            }
        }
        Self { width, inks }
    }

    /// Recolours the part of a rectangle that lies on the canvas.
    pub fn paint(&mut self, rows: Range<usize>, cols: Range<usize>, recolour: impl Fn(Ink) -> Ink) {
        let cols = cols.start.min(self.width)..cols.end.min(self.width);
        for row in rows.start..rows.end.min(self.height()) {
            for ink in &mut self.inks[row * self.width..][cols.clone()] {
                *ink = recolour(*ink);
            }
        }
    }
}

/// The offsets of the cells that have a layer, with its ink. Later ones cover earlier ones.
fn layers(maze: &Grid) -> impl Iterator<Item = (usize, Ink)> {
    let terrain = maze.terrain().into_iter().flat_map(|terrain| {
        let unnamed = terrain.find("");
        let named = terrain
            .cells
            .iter()
            .enumerate()
            .filter(move |&(_, &kind)| Some(kind) != unnamed);
        named.map(move |(offset, &kind)| {
            let rank = kind - u8::from(unnamed.is_some_and(|unnamed| unnamed < kind));
            (
                offset,
                palette::FIRST_TERRAIN + rank % palette::TERRAINS.len() as Ink,
            )
        })
    });
    let exits = maze.no_exit().unwrap_or_default().iter().enumerate();
    let exits = exits
        .filter(|&(_, &barred)| barred != 0)
        .map(|(offset, _)| (offset, palette::EXIT_CELL));
    let ends = maze
        .links()
        .iter()
        .flat_map(|link| [link.source, link.target]);
    terrain
        .chain(exits)
        .chain(ends.map(|cell| (maze.offset(cell), palette::LINK_CELL)))
}

/// The same for the cells under the agent.
fn covered(scene: &Scene, at: Cell) -> impl Iterator<Item = (usize, Ink)> {
    let (before, after, radius) = match scene.agent {
        Agent::Point => (0, 0, 0.0),
        Agent::Square(size) => (0, size, f64::INFINITY),
        Agent::Disc(radius) => (radius as u32, (radius + 1.0) as u32, radius),
    };
    let span =
        move |at: u32, side: u32| at.saturating_sub(before)..at.saturating_add(after).min(side);
    let row = move |row| span(at.col, scene.maze.width()).map(move |col| Cell::new(row, col));
    let is_covered = move |cell: &Cell| {
        let (down, right) = super::heading((at, *cell));
        (down as f64).hypot(right as f64) <= radius
    };
    let cells = span(at.row, scene.maze.height())
        .flat_map(row)
        .filter(is_covered);
    cells.map(|cell| (scene.maze.offset(cell), palette::AGENT))
}
