//! Tells ink from paper by a picture's own greys, which are first split in two by Otsu's method
//! ("A Threshold Selection Method from Gray-Level Histograms", 1979).

use std::ops::RangeInclusive;

use super::pieces::{Pieces, Touching};
use super::plane::Plane;
use crate::maze::{OPEN, WALL};

/// How far from paper to ink a wall begins, in hundredths.
#[derive(Clone, Copy)]
pub struct Cut(u16);

impl Cut {
    pub const FAINT: Self = Self(12);
    /// Lines that were shrunk or scanned hold at this, and leak at half.
    pub const PALE: Self = Self(30);
    pub const HALF: Self = Self(50);
}

pub struct Tones {
    counts: [usize; 256],
    /// The lightest grey of the darker class.
    split: u8,
    paper: u8,
    ink: u8,
}

impl Tones {
    pub fn of(levels: &Plane) -> Self {
        let mut counts = [0; 256];
        for &level in &levels.bytes {
            counts[usize::from(level)] += 1;
        }
        let split = otsu(&counts);
        Self {
            split,
            paper: quartile(&counts, split.saturating_add(1)..=255, 3).unwrap_or(split),
            ink: quartile(&counts, 0..=split, 1).unwrap_or(split),
            counts,
        }
    }

    /// The lightest grey that a thick wall or a marker is likely to have.
    pub fn lightest_solid(&self) -> u8 {
        self.split.max(self.paper / 8 * 5)
    }

    /// Whether it has only a few greys, as a picture that was never scaled or compressed has.
    pub fn is_crisp(&self) -> bool {
        self.counts.iter().filter(|&&count| count > 0).count() <= 8
    }

    /// Whether nearly every pixel is like the paper or like the ink.
    pub fn has_two_tones(&self) -> bool {
        8 * self.count(self.level(Cut(80))..=self.level(Cut(20))) <= self.count(0..=255)
    }

    /// Whether much is drawn in one grey that is too faint for [`Cut::PALE`].
    pub fn has_faint_ink(&self) -> bool {
        let [faint, pale] = [Cut::FAINT, Cut::PALE].map(|cut| self.level(cut));
        let band = &self.counts[usize::from(pale)..=usize::from(faint)][1..];
        let peak = band.iter().copied().max().unwrap_or(0);
        4 * peak > band.iter().sum() && 20 * peak > self.count(0..=pale)
    }

    /// A cut that makes floor of what surrounds the picture, if that is a shade between the paper
    /// and the ink: a lawn, a table or a tinted page.
    pub fn past_surround(&self, levels: &Plane) -> Option<Cut> {
        let mut counts = [0; 256];
        for cell in levels.bounds().rim() {
            counts[usize::from(levels.get(cell))] += 1;
        }
        let (dark, light) = (
            quartile(&counts, 0..=255, 1)?,
            quartile(&counts, 0..=255, 3)?,
        );
        let is_between = dark > self.level(Cut(75)) && light <= self.level(Cut::FAINT);
        let depth = || 100 * u16::from(self.paper - dark) / u16::from(self.paper - self.ink);
        (is_between && light - dark < 16 && self.paper > self.ink).then(|| Cut(depth() + 15))
    }

    /// Adds the thin lines that shrinking left too faint for [`Cut::PALE`]: valleys in the greys,
    /// at least `length` long. `None` if there are none.
    pub fn with_faint_lines(&self, levels: &Plane, cells: &Plane, length: u32) -> Option<Plane> {
        let (faint, width) = (self.level(Cut::FAINT), levels.width);
        let depth = (self.paper - self.level(Cut(8))).max(8);
        let mut valleys = cells.map(|_| OPEN);
        for row in 2..cells.height().saturating_sub(2) {
            for at in row * width + 2..(row + 1) * width - 2 {
                let level = levels.bytes[at];
                let is_lighter = |at: usize| levels.bytes[at].saturating_sub(level) >= depth;
                let is_valley =
                    |step: usize| is_lighter(at - 2 * step) && is_lighter(at + 2 * step);
                if level <= faint && cells.bytes[at] == OPEN {
                    valleys.bytes[at] =
                        u8::from([1, width, width - 1, width + 1].into_iter().any(is_valley));
                }
            }
        }
        let lines = Pieces::find(&valleys, WALL, Touching::Corners)?;
        let is_long = |piece: usize| lines.all[piece].bounds.extent() >= length;
        (0..lines.all.len()).any(is_long).then(|| {
            valleys.bytes.copy_from_slice(&cells.bytes);
            lines.paint(&mut valleys, |piece| is_long(piece).then_some(WALL));
            valleys
        })
    }

    fn count(&self, levels: RangeInclusive<u8>) -> usize {
        levels.map(|level| self.counts[usize::from(level)]).sum()
    }

    fn level(&self, Cut(hundredths): Cut) -> u8 {
        self.paper - (u16::from(self.paper - self.ink) * hundredths).div_ceil(100) as u8
    }

    /// `OPEN` or `WALL` for each pixel.
    pub fn walls(&self, levels: &Plane, cut: Cut) -> Plane {
        // A blank sheet has no walls, but a mask of 0 and 1 has.
        if self.paper == self.ink || (self.ink >= 128 && self.paper - self.ink < 24) {
            return levels.map(|level| u8::from(level < 128));
        }
        let lightest = self.level(cut);
        let mut cells = levels.map(|level| u8::from(level <= lightest));
        if !self.is_crisp() {
            shave(&mut cells, levels, self.level(Cut::HALF));
        }
        cells
    }

    /// Whether a pixel is nearer the paper than the ink.
    pub fn is_light(&self, level: u8) -> bool {
        level > self.level(Cut::HALF)
    }
}

fn otsu(counts: &[usize; 256]) -> u8 {
    let weighed = || (0..=255).zip(counts.map(|count| count as f64));
    let total: f64 = weighed().map(|(_, count)| count).sum();
    let sum: f64 = weighed()
        .map(|(level, count)| f64::from(level) * count)
        .sum();
    let (mut dark, mut dark_sum, mut best) = (0.0, 0.0, (-1.0, 0));
    for (level, count) in weighed().filter(|&(_, count)| count > 0.0) {
        dark += count;
        dark_sum += f64::from(level) * count;
        let light = total - dark;
        let spread = dark * light * ((sum - dark_sum) / light.max(1.0) - dark_sum / dark).powi(2);
        if spread > best.0 {
            best = (spread, level);
        }
    }
    best.1
}

fn quartile(counts: &[usize; 256], mut levels: RangeInclusive<u8>, which: usize) -> Option<u8> {
    let count = |level: u8| counts[usize::from(level)];
    let (total, mut seen) = (levels.clone().map(count).sum::<usize>(), 0);
    levels.find(|&level| {
        seen += count(level);
        seen > 0 && 4 * seen >= which * total
    })
}

/// Gives the pale fringe of a dark line back to the floor, wherever that joins no two floors:
/// at simple points (Rosenfeld, "Connectivity in Digital Pictures", 1970).
fn shave(cells: &mut Plane, levels: &Plane, half: u8) {
    let (width, step) = (cells.width, cells.width as isize);
    let ring = [-step, 1 - step, 1, step + 1, step, step - 1, -1, -step - 1];
    for row in 1..cells.height().saturating_sub(1) {
        for at in row * width + 1..(row + 1) * width - 1 {
            if cells.bytes[at] != WALL || levels.bytes[at] <= half {
                continue;
            }
            let near = |place: usize| at.wrapping_add_signed(ring[place % 8]);
            let is_open = |place| cells.bytes[near(place)] == OPEN;
            let is_fringe = |side: usize| is_open(side) && levels.bytes[near(side + 4)] <= half;
            let ends_a_floor =
                |&side: &usize| is_open(side) && !(is_open(side + 1) && is_open(side + 2));
            let sides = || [0, 2, 4, 6].into_iter();
            if sides().any(is_fringe) && sides().filter(ends_a_floor).count() == 1 {
                cells.bytes[at] = OPEN;
            }
        }
    }
}
