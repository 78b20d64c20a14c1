//! Clears the way into a drawing's openings.

use super::outline::{Opening, Outline};
use super::pieces::{Pieces, Touching};
use super::plane::{Plane, Rect, apart};
use crate::maze::{Cell, MARGIN, OPEN, WALL};

impl Outline {
    /// Clears what stands loose in an opening or in the chamber, such as an arrow or a letter.
    pub fn clear_signs(&self, cells: &mut Plane) {
        let mouths = self.openings.iter().map(|it| (it.middle, it.width / 3));
        let places = mouths.chain(self.chamber.map(|middle| (middle, self.corridor / 3)));
        for (middle, reach) in places {
            self.clear_loose(cells, cells.around(Rect::at(middle), reach));
        }
    }

    /// Clears the small pieces of wall that reach into a rectangle and are no part of the body.
    pub fn clear_loose(&self, cells: &mut Plane, rect: Rect) {
        let is_loose = |cell| cells.get(cell) == WALL && !self.is_body(cell);
        let window = cells.around(rect, 4 * self.corridor);
        let loose =
            (rect.cells().any(is_loose)).then(|| Plane::of(window, |cell| is_loose(cell).into()));
        let Some(pieces) = loose.and_then(|it| Pieces::find(&it, WALL, Touching::Corners)) else {
            return;
        };
        let placed = |bounds: Rect| bounds.moved(window.top, window.left);
        let mut is_sign = vec![false; pieces.all.len()];
        for run in &pieces.runs {
            let is_small = pieces.all[run.piece()].bounds.extent() < 4 * self.corridor;
            is_sign[run.piece()] |= is_small && placed(run.bounds()).meets(rect);
        }
        let runs = pieces.runs.iter().filter(|run| is_sign[run.piece()]);
        for cell in runs.flat_map(|run| placed(run.bounds()).cells()) {
            let at = cells.offset(cell);
            cells.bytes[at] = OPEN;
        }
    }

    /// How far from an opening its porch reaches.
    pub fn porch(&self) -> u32 {
        (3 * self.corridor).max(self.bounds.extent() / 8)
    }

    /// Opens the margin before each opening. No two porches touch, so an endpoint in one leads
    /// in, and not round.
    pub fn open_porches(&self, cells: &mut Plane) {
        // Many porches are small ones, which keeps the work in proportion to the picture.
        let reach = self
            .porch()
            .min(2 * self.bounds.extent() / self.openings.len().max(1) as u32);
        let mut porches = cells.map(|_| WALL);
        for Opening { middle, .. } in &self.openings {
            let others = self.openings.iter().map(|other| other.middle);
            let is_near = |other: &Cell| {
                other != middle && apart(*other, *middle) <= f64::from(2 * reach + 4)
            };
            let others: Vec<_> = others.filter(is_near).collect();
            for cell in cells.around(Rect::at(*middle), reach).cells() {
                let (at, distance) = (cells.offset(cell), apart(cell, *middle));
                if cells.bytes[at] == MARGIN
                    && distance <= f64::from(reach)
                    && others
                        .iter()
                        .all(|&other| apart(cell, other) > distance + 2.0)
                {
                    porches.bytes[at] = OPEN;
                }
            }
        }
        // What lies near an opening but behind a wall is no part of its porch.
        if let Some(pieces) = Pieces::find(&porches, OPEN, Touching::Sides) {
            let mut is_porch = vec![false; pieces.all.len()];
            for run in &pieces.runs {
                let leads_in = |it: &Opening| run.bounds().grown(1).meets(Rect::at(it.middle));
                is_porch[run.piece()] |= self.openings.iter().any(leads_in);
            }
            pieces.paint(cells, |piece| is_porch[piece].then_some(OPEN));
        }
    }
}
