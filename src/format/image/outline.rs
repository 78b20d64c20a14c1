//! Where a drawn maze ends, whatever its shape, and the openings in that outline.
//!
//! The outside begins at the picture's edge and fills all space that is far wider than a corridor.
//! From there it flows only towards the walls, as in a watershed of the distance to them (Beucher
//! and Lantuéjoul, 1979), and so stops in the throat of each opening.

use std::cmp::Reverse;

use super::body::Masonry;
use super::clearance::{self, STEP};
use super::pieces::{Piece, Pieces, Touching};
use super::plane::{Plane, Rect, apart};
use crate::error::Result;
use crate::format::bounds::Bounds;
use crate::maze::{Cell, MARGIN, OPEN, WALL};

/// Kinds of pixel in the mask, besides `OPEN` and `WALL`.
const OUTSIDE: u8 = 2;
const WIDE: u8 = 3;
/// The large stretches of floor inside are numbered from this.
const FIRST_ROOM: u8 = 4;
const MOUTH: u8 = u8::MAX;

/// With more, it is no outline.
const MOST_OPENINGS: usize = 64;

#[derive(Clone, Copy)]
pub struct Opening {
    pub middle: Cell,
    pub width: u32,
    room: u8,
}

pub struct Outline {
    mask: Plane,
    pub bounds: Rect,
    pub corridor: u32,
    /// In reading order.
    pub openings: Vec<Opening>,
    /// The middle of a room at the centre that is wider than any other place.
    pub chamber: Option<Cell>,
    /// Whether the largest room has most of the floor.
    is_one_room: bool,
    /// The largest room, if it reaches across the maze.
    hall: Option<u8>,
}

impl Outline {
    /// `None` if the body encloses too little to be a maze's walls.
    pub fn find(body: Masonry, limits: Bounds) -> Result<Option<Self>> {
        let clearance = clearance::of(&body.mask);
        limits.poll()?;
        let mut outline = Self {
            mask: body.mask,
            bounds: body.bounds,
            corridor: body.widths.corridor,
            openings: Vec::new(),
            chamber: None,
            is_one_room: false,
            hall: None,
        };
        if outline.flood_wide_space(&clearance).is_none() {
            return Ok(None);
        }
        limits.poll()?;
        outline.flow_to_the_walls(&clearance);
        limits.poll()?;
        if outline.find_rooms().is_none() {
            return Ok(None);
        }
        limits.poll()?;
        if outline.find_openings(&clearance).is_none() {
            return Ok(None);
        }
        if let [only] = outline.openings[..] {
            outline.chamber = outline.find_chamber(&clearance, only);
        }
        Ok(Some(outline))
    }

    /// Whether it hangs together as a maze does. If not, something may have been taken for a wall.
    pub fn is_sound(&self) -> bool {
        match &self.openings[..] {
            [one, other] => [one, other].iter().all(|it| Some(it.room) == self.hall),
            _ => self.is_one_room,
        }
    }

    pub fn is_outside(&self, cell: Cell) -> bool {
        self.mask.get(cell) == OUTSIDE
    }

    pub fn is_body(&self, cell: Cell) -> bool {
        self.mask.get(cell) == WALL
    }

    /// Makes the floor outside a margin.
    pub fn mark_margin(&self, cells: &mut Plane) {
        for (cell, &kind) in cells.bytes.iter_mut().zip(&self.mask.bytes) {
            *cell = if kind == OUTSIDE && *cell == OPEN {
                MARGIN
            } else {
                *cell
            };
        }
    }

    pub fn outside_area(&self) -> usize {
        self.mask.count(OUTSIDE)
    }

    fn flood_wide_space(&mut self, clearance: &[u16]) -> Option<()> {
        let wide = (3 * (self.corridor + 1) * u32::from(STEP) / 2).min(u16::MAX.into()) as u16;
        for (kind, &clearance) in self.mask.bytes.iter_mut().zip(clearance) {
            *kind = if clearance > wide { WIDE } else { *kind };
        }
        let pieces = Pieces::find(&self.mask, WIDE, Touching::Corners)?;
        let is_at_edge: Vec<_> = pieces
            .all
            .iter()
            .map(|it| self.mask.is_at_edge(it.bounds))
            .collect();
        pieces.paint(&mut self.mask, |piece| {
            Some(if is_at_edge[piece] { OUTSIDE } else { OPEN })
        });
        for cell in self.mask.bounds().rim() {
            let at = self.mask.offset(cell);
            if self.mask.bytes[at] == OPEN {
                self.mask.bytes[at] = OUTSIDE;
            }
        }
        Some(())
    }

    fn flow_to_the_walls(&mut self, clearance: &[u16]) {
        let (height, width) = (self.mask.height(), self.mask.width);
        let mask = &mut self.mask.bytes[..];
        let down = (1..height).map(|row| (row - 1, row));
        for (from, to) in down.clone().chain(down.rev().map(|(to, from)| (from, to))) {
            let rows = [from, to].map(|row| row * width..(row + 1) * width);
            let [before, kinds] = mask.get_disjoint_mut(rows.clone()).expect("two rows");
            let [above, levels] = rows.map(|row| &clearance[row]);
            for col in 0..width {
                let flows =
                    before[col] == OUTSIDE && kinds[col] == OPEN && levels[col] < above[col];
                kinds[col] = if flows { OUTSIDE } else { kinds[col] };
            }
            let mut flow = |from: usize, to: usize| {
                // Along a slanting ridge, only the diagonal step leads down.
                let slants =
                    || before[from] == OUTSIDE && before[to] == OUTSIDE && levels[to] < above[from];
                if kinds[from] == OUTSIDE
                    && kinds[to] == OPEN
                    && (levels[to] < levels[from] || slants())
                {
                    kinds[to] = OUTSIDE;
                }
            };
            (1..width).for_each(|col| flow(col - 1, col));
            (1..width).rev().for_each(|col| flow(col, col - 1));
        }
    }

    /// Numbers the large stretches of floor, and gives the outside the nooks that it passed by.
    fn find_rooms(&mut self) -> Option<()> {
        let pieces = Pieces::find(&self.mask, OPEN, Touching::Sides)?;
        let areas = || pieces.all.iter().map(|piece| piece.area as usize);
        let (largest, floor) = (areas().max()?, areas().sum::<usize>());
        let inside = self.mask.bytes.len() - self.outside_area();
        if 3 * inside < self.bounds.area() || 12 * largest < inside {
            return None;
        }
        self.is_one_room = 4 * largest >= 3 * floor;
        let mut kinds = vec![OPEN; pieces.all.len()];
        let rooms = (areas().enumerate()).filter(|&(_, area)| 8 * area >= largest);
        let nook = (4 * (self.corridor as usize).pow(2)).min(largest / 16);
        for run in &pieces.runs {
            let is_by_outside = |at| self.touches_outside(at);
            if pieces.all[run.piece()].area as usize <= nook
                && run.offsets(self.mask.width).any(is_by_outside)
            {
                kinds[run.piece()] = OUTSIDE;
            }
        }
        for ((piece, _), room) in rooms.zip(FIRST_ROOM..MOUTH) {
            kinds[piece] = room;
            let Piece { area, bounds, .. } = pieces.all[piece];
            if area as usize == largest && 5 * bounds.area() >= 2 * self.bounds.area() {
                self.hall = Some(room);
            }
        }
        pieces.paint(&mut self.mask, |piece| Some(kinds[piece]));
        Some(())
    }

    /// For floor inside the outline, which is never on the picture's edge.
    fn touches_outside(&self, at: usize) -> bool {
        let near = [at - 1, at + 1, at - self.mask.width, at + self.mask.width];
        near.iter().any(|&at| self.mask.bytes[at] == OUTSIDE)
    }

    fn find_openings(&mut self, clearance: &[u16]) -> Option<()> {
        let mut mouths = self.mask.clone();
        for (at, kind) in mouths.bytes.iter_mut().enumerate() {
            if *kind >= FIRST_ROOM && self.touches_outside(at) {
                *kind = MOUTH;
            }
        }
        let pieces = Pieces::find(&mouths, MOUTH, Touching::Corners)?;
        drop(mouths);
        let gaps: usize = pieces
            .all
            .iter()
            .map(|it| it.bounds.extent() as usize)
            .sum();
        let girth = 2 * (self.bounds.height() + self.bounds.width()) as usize;
        if 10 * gaps > 3 * girth || pieces.all.len() > 16 * MOST_OPENINGS {
            return None;
        }
        // Each mouth's widest place, and of those the nearest to its middle.
        let mut best = vec![None; pieces.all.len()];
        for run in &pieces.runs {
            let middle = pieces.all[run.piece()].bounds.middle();
            for at in run.offsets(self.mask.width) {
                let nearness = u32::MAX - (4.0 * apart(self.mask.cell_at(at), middle)) as u32;
                best[run.piece()] = best[run.piece()].max(Some((clearance[at], nearness, at)));
            }
        }
        let opening = |(clearance, _, at): (u16, u32, usize)| Opening {
            middle: self.mask.cell_at(at),
            width: 2 * u32::from(clearance) / u32::from(STEP) - 1,
            room: self.mask.bytes[at],
        };
        // A crack is no opening.
        let is_wide = |opening: &Opening| 3 * opening.width >= self.corridor;
        self.openings = best
            .into_iter()
            .flatten()
            .map(opening)
            .filter(is_wide)
            .collect();
        if self.openings.len() > MOST_OPENINGS {
            return None;
        }
        // An arrow or a word that touches the outline splits an opening. The widest part stays.
        self.openings.sort_by_key(|opening| Reverse(opening.width));
        for opening in std::mem::take(&mut self.openings) {
            if !self
                .openings
                .iter()
                .any(|&wider| self.are_one(wider, opening))
            {
                self.openings.push(opening);
            }
        }
        self.openings.sort_unstable_by_key(|opening| opening.middle);
        Some(())
    }

    /// Whether two mouths are joined by the floor just behind them.
    fn are_one(&self, one: Opening, other: Opening) -> bool {
        let near = self.bounds.extent() / 8;
        if one.room != other.room || apart(one.middle, other.middle) > near.into() {
            return false;
        }
        let both = Rect::at(one.middle).union(Rect::at(other.middle));
        let window = self.mask.around(both, near / 3);
        let floor = Plane::of(window, |cell| self.mask.get(cell));
        Pieces::find(&floor, one.room, Touching::Sides).is_some_and(|pieces| {
            let piece =
                |Cell { row, col }| pieces.at(Cell::new(row - window.top, col - window.left));
            piece(one.middle) == piece(other.middle)
        })
    }

    fn find_chamber(&self, clearance: &[u16], entrance: Opening) -> Option<Cell> {
        let mask = &self.mask;
        let floor = || memchr::memchr_iter(entrance.room, &mask.bytes);
        let (mut count, mut sums) = (0, [0, 0]);
        for Cell { row, col } in floor().map(|at| mask.cell_at(at)) {
            (count, sums) = (
                count + 1,
                [sums[0] + u64::from(row), sums[1] + u64::from(col)],
            );
        }
        let [row, col] = sums.map(|sum| (sum / count) as u32);
        let centre = Cell::new(row, col);
        let side = self.bounds.height().min(self.bounds.width());
        let central = mask.around(Rect::at(centre), side / 8).cells();
        let rank = |&cell: &Cell| {
            (
                clearance[mask.offset(cell)],
                Reverse(apart(cell, centre) as u32),
            )
        };
        let middle = central
            .filter(|&cell| mask.get(cell) == entrance.room)
            .max_by_key(rank)?;
        let most = u32::from(clearance[mask.offset(middle)]);
        let radius = f64::from(most) / f64::from(STEP);
        // Where corridors cross is 1.4 corridors wide. A wider place at the very centre need not
        // stand out as much.
        let is_the_hub =
            2.0 * apart(middle, centre) < radius && radius > 0.75 * f64::from(self.corridor);
        let percent = if is_the_hub { 105 } else { 85 };
        let is_rival = |at: usize| {
            let (clearance, off) = (u32::from(clearance[at]), || apart(mask.cell_at(at), middle));
            100 * clearance > percent * most && (clearance > most || off() > 2.0 * radius)
        };
        (!floor().any(is_rival)).then_some(middle)
    }
}
