//! A rectangle of inks: the scene's background, which every renderer starts from.

use std::ops::Range;

use super::Scene;
use super::palette::{self, Ink};
use crate::maze::WALL;

pub struct Canvas {
    pub width: usize,
    pub inks: Vec<Ink>,
}

impl Canvas {
    /// An ink a cell: floor, wall, blocked, or the shade of its visit.
    pub fn background(scene: &Scene) -> Self {
        let maze = scene.maze;
        let ink = |&cell: &u8| match cell {
            WALL => palette::WALL,
            _ => palette::FLOOR,
        };
        let mut inks: Vec<_> = maze.cells().iter().map(ink).collect();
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
