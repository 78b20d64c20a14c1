//! Finding where the jumps from a cell end, 55 cells of a line at a time (Harabor and Grastien,
//! "Improving Jump Point Search", ICAPS 2014). Goals play no part here.
//!
//! Whether a scan ends at a wall or at a turn is a coin toss, so every scan is written down, and
//! only those that found a turn are counted.

use crate::maze::{Diagonal, Move};
use crate::search::layout::Headings;
use crate::search::moves::{move_from_bits, open_neighbours, parts};

/// The cells that one word of a scan covers, and their bits.
const STRETCH: u32 = 55;
const ONWARD: u64 = ((1 << STRETCH) - 1) << 1;
/// A longer line stops here and goes on later, if the estimates still favour it.
pub const LONGEST_SCAN: u32 = 8 * STRETCH;
/// Likewise a longer leading move. It must stay well within a stretch.
pub const LONGEST_SWEEP: u32 = 20;
/// The most leaps from one cell.
pub const MOST_LEAPS: usize = 4 * (2 * LONGEST_SWEEP as usize + 2);

/// Some steps of a leading move, then some of a straight one.
#[derive(Clone, Copy, Default)]
pub struct Leap(u32);

impl Leap {
    fn new(lead: Move, lead_steps: u32, arrival: Move, steps: u32) -> Self {
        Self(steps << 16 | lead_steps << 8 | (lead as u32) << 4 | arrival as u32)
    }

    pub fn lead(self) -> (Move, u32) {
        (move_from_bits(self.0 as u8 >> 4), self.0 >> 8 & 0xff)
    }

    /// With no steps, the move is the leading one again.
    pub fn arrival(self) -> (Move, u32) {
        (move_from_bits(self.0 as u8), self.0 >> 16)
    }
}

/// The leaps from one cell, under a rule that does or does not let a move cut a corner.
pub struct Leaps<'a, const CUTS_CORNERS: bool> {
    headings: &'a Headings,
    bytes: &'a [u8],
    diagonal: Diagonal,
    /// The cell's, for each straight move.
    positions: [usize; 4],
    found: [Leap; 256],
    count: u8,
}

/// A scan that is repeated from line after line. It keeps its place along the lines as it moves
/// across them, so that each step reads one word instead of three.
struct Tooth {
    along: Move,
    /// The position on the next line, and what each step adds to it.
    position: usize,
    pitch: isize,
    /// The line just left, the current line, and the next.
    lines: [u64; 3],
}

impl<'a, const CUTS_CORNERS: bool> Leaps<'a, CUTS_CORNERS> {
    pub fn new(headings: &'a Headings, diagonal: Diagonal) -> Self {
        Self {
            headings,
            bytes: headings.as_bytes(),
            diagonal,
            positions: [0; 4],
            found: [Leap::default(); 256],
            count: 0,
        }
    }

    /// Forgets the leaps so far, and returns the new cell's open neighbours.
    #[inline]
    pub fn stand_at(&mut self, positions: [usize; 4]) -> u8 {
        (self.positions, self.count) = (positions, 0);
        open_neighbours(self.read_three(Move::E, positions[Move::E as usize] - 1))
    }

    pub fn found(&self) -> &[Leap] {
        &self.found[..self.count.into()]
    }

    #[inline]
    fn note(&mut self, leap: Leap, counts: bool) {
        self.found[usize::from(self.count)] = leap;
        self.count = self.count.wrapping_add(counts.into());
    }

    /// At least 57 cells from a position on, from the lowest bit.
    #[inline]
    fn read(&self, position: usize) -> u64 {
        word(&self.bytes[position / 8..][..8]) >> (position % 8)
    }

    #[inline]
    fn read_three(&self, along: Move, position: usize) -> [u64; 3] {
        // The narrow type shows the compiler that one bounds check covers all three.
        let stride = self.headings.stride(along) as u32 as usize;
        let window = &self.bytes[position / 8 - stride..][..2 * stride + 8];
        [0, stride, 2 * stride].map(|first| word(&window[first..]) >> (position % 8))
    }

    /// The cells of the middle line that are walls or force a turn.
    #[inline]
    fn stops([one, middle, other]: [u64; 3]) -> u64 {
        !middle
            | if CUTS_CORNERS {
                !one & one >> 1 | !other & other >> 1
            } else {
                one & !(one << 1) | other & !(other << 1)
            }
    }

    /// The steps to where a scan ends, and whether that cell is open.
    #[inline]
    fn scan(&self, along: Move, position: usize) -> (u32, bool) {
        let mut covered = 0;
        loop {
            let lines = self.read_three(along, position + covered as usize);
            let stops = Self::stops(lines) & ONWARD;
            if stops != 0 {
                let stop = stops.trailing_zeros();
                return (covered + stop, lines[1] >> stop & 1 != 0);
            }
            covered += STRETCH;
            if covered == LONGEST_SCAN {
                return (covered, true);
            }
        }
    }

    /// Whether so many cells after a position are all open.
    pub fn is_clear(&self, position: usize, cells: u32) -> bool {
        (0..cells).step_by(STRETCH as usize).all(|covered| {
            let open = self.read(position + covered as usize + 1).trailing_ones();
            open >= STRETCH.min(cells - covered)
        })
    }

    #[inline]
    pub fn straight(&mut self, step: Move) {
        let (steps, is_open) = self.scan(step, self.positions[step as usize % 4]);
        self.note(Leap::new(step, 0, step, steps), is_open);
    }

    /// Follows a legal leading move, and scans along both its branches at each step. The move is
    /// diagonal if `SLANT` is 1, and vertical if it is 0. Returns the steps.
    #[inline]
    pub fn sweep<const SLANT: u32>(&mut self, lead: Move) -> u32 {
        let mut teeth = branches::<SLANT>(lead).map(|(along, across)| {
            let pitch = 8 * self.headings.stride(along) as isize;
            // South and east run with the lines' order, and the other two are mirrored.
            let pitch = if (along as u8 ^ across as u8) & 1 == 0 {
                pitch
            } else {
                -pitch
            };
            let own = self.positions[along as usize % 4];
            let position = own.wrapping_add_signed(pitch);
            Tooth {
                along,
                position,
                pitch,
                lines: [0, self.read(own), self.read(position)],
            }
        });
        let (mut here, mut beyond, mut steps) = (1_u64, ONWARD, 0);
        loop {
            steps += 1;
            here <<= SLANT;
            beyond &= !here;
            let [one, other] = &mut teeth;
            self.comb::<SLANT>(one, lead, steps, beyond);
            self.comb::<SLANT>(other, lead, steps, beyond);

            let ([left, _, next], [other_left, _, other_next]) = (one.lines, other.lines);
            let sides = if CUTS_CORNERS {
                let is_free = u64::from(self.diagonal == Diagonal::Always) * here;
                next | other_next | is_free
            } else {
                next & other_next
            };
            let goes_on = sides & next >> SLANT & here != 0;
            let has_cut_a_corner = (!left & left >> 1 | !other_left & other_left >> 1) & here != 0;
            let is_forced = CUTS_CORNERS && has_cut_a_corner;
            if !goes_on || is_forced || steps == LONGEST_SWEEP {
                self.note(Leap::new(lead, steps, lead, 0), goes_on || is_forced);
                return steps;
            }
        }
    }

    /// Moves a tooth to the next line, and scans the cells `beyond` the sweep's.
    #[expect(clippy::inline_always, reason = "the teeth have to stay in registers")]
    #[inline(always)]
    fn comb<const SLANT: u32>(&mut self, tooth: &mut Tooth, lead: Move, steps: u32, beyond: u64) {
        let position = tooth.position;
        tooth.position = position.wrapping_add_signed(tooth.pitch);
        tooth.lines = [tooth.lines[1], tooth.lines[2], self.read(tooth.position)];
        let stops = Self::stops(tooth.lines) & beyond;
        let (stop, is_open) = if stops == 0 {
            let (further, is_open) = self.scan(tooth.along, position + STRETCH as usize);
            (STRETCH + further, is_open)
        } else {
            let stop = stops.trailing_zeros();
            (stop, tooth.lines[1] >> stop & 1 != 0)
        };
        self.note(
            Leap::new(lead, steps, tooth.along, stop - SLANT * steps),
            is_open,
        );
    }
}

/// The two straight moves that may follow a leading move, each with the lead's part across it.
#[inline]
pub fn branches<const SLANT: u32>(lead: Move) -> [(Move, Move); 2] {
    if SLANT == 0 {
        return [(Move::E, lead), (Move::W, lead)];
    }
    const PARTS: [(Move, Move); 4] = [
        parts(Move::SE),
        parts(Move::NW),
        parts(Move::SW),
        parts(Move::NE),
    ];
    let (vertical, horizontal) = PARTS[lead as usize % 4];
    [(horizontal, vertical), (vertical, horizontal)]
}

#[inline]
fn word(bytes: &[u8]) -> u64 {
    bytes.first_chunk().map_or(0, |&it| u64::from_le_bytes(it))
}
