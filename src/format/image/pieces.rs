//! The connected pieces of one kind of pixel: run-based labelling with union-find
//! (He, Chao and Suzuki, "A Run-Based Two-Scan Labeling Algorithm", 2008).

use std::ops::Range;

use super::plane::{Plane, Rect};
use crate::maze::Cell;

/// A stretch of one row.
pub struct Run {
    row: u32,
    left: u32,
    /// The column after its last.
    end: u32,
    /// Its place in [`Pieces::all`]. Until that is known, an earlier run of the same piece.
    piece: u32,
}

impl Run {
    pub fn piece(&self) -> usize {
        self.piece as usize
    }

    pub fn bounds(&self) -> Rect {
        Rect {
            right: self.end - 1,
            ..Rect::at(Cell::new(self.row, self.left))
        }
    }

    pub fn offsets(&self, width: usize) -> Range<usize> {
        let row = self.row as usize * width;
        row + self.left as usize..row + self.end as usize
    }
}

pub struct Piece {
    pub bounds: Rect,
    pub area: u32,
    pub runs: u32,
}

pub struct Pieces {
    /// In reading order.
    pub runs: Vec<Run>,
    pub all: Vec<Piece>,
}

#[derive(Clone, Copy)]
pub enum Touching {
    Sides = 0,
    Corners = 1,
}

fn most_runs(pixels: usize) -> usize {
    (pixels / 3 + 1024).min(3 << 20)
}

/// The runs, and the pieces with a few bytes of notes on each.
pub fn memory_bound(pixels: usize) -> usize {
    most_runs(pixels) * (size_of::<Run>() + size_of::<Piece>() + 2)
}

impl Pieces {
    /// `None` if the picture is too intricate to hold them.
    pub fn find(plane: &Plane, kind: u8, touching: Touching) -> Option<Self> {
        let begins = |row: &[u8]| {
            let pairs = row.iter().zip(&row[1..]);
            let later = pairs.map(|(&before, &here)| u32::from(before != kind && here == kind));
            usize::from(row[0] == kind) + later.sum::<u32>() as usize
        };
        let count = plane.rows().map(begins).sum();
        if count > most_runs(plane.bytes.len()) {
            return None;
        }
        let mut runs: Vec<Run> = Vec::with_capacity(count);
        let (mut above, reach) = (0..0, touching as u32);
        for (pixels, row) in plane.rows().zip(0..) {
            let (first, mut col) = (runs.len(), 0);
            while let Some(skipped) = memchr::memchr(kind, &pixels[col..]) {
                let left = col + skipped;
                col = left + pixels[left..].iter().take_while(|&&it| it == kind).count();
                let (left, end, here) = (left as u32, col as u32, runs.len());
                runs.push(Run {
                    row,
                    left,
                    end,
                    piece: here as u32,
                });
                while !above.is_empty() && runs[above.start].end + reach <= left {
                    above.start += 1;
                }
                for other in above.clone() {
                    if runs[other].left >= end + reach {
                        break;
                    }
                    let [one, other] = [here, other].map(|run| root(&mut runs, run));
                    runs[one.max(other)].piece = one.min(other) as u32;
                }
            }
            above = first..runs.len();
        }
        Some(Self::number(runs))
    }

    fn number(mut runs: Vec<Run>) -> Self {
        let roots = runs.iter().enumerate().filter(|(at, it)| it.piece() == *at);
        let mut all: Vec<Piece> = Vec::with_capacity(roots.count());
        for at in 0..runs.len() {
            let (parent, bounds) = (runs[at].piece(), runs[at].bounds());
            runs[at].piece = if parent == at {
                all.push(Piece {
                    bounds,
                    area: 0,
                    runs: 0,
                });
                all.len() as u32 - 1
            } else {
                runs[parent].piece
            };
            let piece = &mut all[runs[at].piece()];
            piece.bounds = piece.bounds.union(bounds);
            piece.area += bounds.width();
            piece.runs += 1;
        }
        Self { runs, all }
    }

    /// The piece that holds a pixel of this kind.
    pub fn at(&self, cell: Cell) -> usize {
        let after = (self.runs).partition_point(|run| Cell::new(run.row, run.left) <= cell);
        self.runs[after - 1].piece()
    }

    /// Gives every pixel of a piece the byte that `kind_of` says, if it says any.
    pub fn paint(&self, plane: &mut Plane, kind_of: impl Fn(usize) -> Option<u8>) {
        for run in &self.runs {
            if let Some(kind) = kind_of(run.piece()) {
                plane.bytes[run.offsets(plane.width)].fill(kind);
            }
        }
    }
}

fn root(runs: &mut [Run], mut at: usize) -> usize {
    while runs[at].piece() != at {
        runs[at].piece = runs[runs[at].piece()].piece;
        at = runs[at].piece();
    }
    at
}
