//! Finds all the jumps from one cell for the fast jump point search, ignoring goals (Harabor and
//! Grastien, "Improving Jump Point Search", ICAPS 2014).
//!
//! A *scan* follows a straight line until it meets a wall or a forced turn. A *sweep* repeats a
//! *leading move*, which is diagonal or, with four-way moves, vertical, and scans sideways after
//! each step.
//!
//! Whether a scan ends at a wall or at a turn is unpredictable. To avoid a branch, every scan's
//! result is written, and the count advances only if it found a turn.

use crate::maze::{Cell, Diagonal, Move};
use crate::routing::search::grid::jump_scan::{Band, MAX_SCAN_LENGTH, STRETCH};
use crate::routing::search::grid::layout::ScanLines;
use crate::routing::search::grid::moves::{Moves, move_from_bits, open_neighbours};
use crate::routing::search::grid::pruning::Pruning;

/// A sweep stops after this many steps, and continues later if its key is still low enough. Four
/// sweeps therefore make fewer than 256 jumps.
pub const MAX_SWEEP_LENGTH: u32 = 28;

/// A jump, packed into one word: some steps of a leading move, followed by some steps of a straight
/// move.
#[derive(Clone, Copy)]
pub struct Jump(u32);

impl Jump {
    fn new(lead: Move, lead_steps: u32, arrival: Move, steps: u32) -> Self {
        Self(steps << 16 | lead_steps << 8 | (lead as u32) << 4 | arrival as u32)
    }

    /// The leading move and its number of steps.
    pub fn lead(self) -> (Move, u32) {
        (move_from_bits(self.0 as u8 >> 4), self.0 >> 8 & 0xff)
    }

    /// The final straight move and its number of steps. If there are none, the move is the leading
    /// one.
    pub fn arrival(self) -> (Move, u32) {
        (move_from_bits(self.0 as u8), self.0 >> 16)
    }
}

/// All that was found from one cell, as words that a cache can hold. The first word has the length
/// of each sweep in a byte, the second has the straight moves that were tried, and the rest are jumps.
#[derive(Clone, Copy)]
pub struct Expansion<'a>(pub &'a [u32]);

const HEADER_WORDS: u8 = 2;

impl Expansion<'_> {
    /// The length of the sweep along each leading move, in the order of [`leading_moves`].
    #[inline]
    pub fn sweeps(self) -> [u8; 4] {
        self.0[0].to_le_bytes()
    }

    pub fn straight_moves(self) -> Moves {
        Moves(self.0[1] as u8)
    }

    #[inline]
    pub fn jumps(self) -> impl ExactSizeIterator<Item = Jump> {
        self.0[HEADER_WORDS.into()..].iter().map(|&word| Jump(word))
    }
}

/// The leading moves, which are diagonal if `SLANT` is 1, and vertical if it is 0.
pub const fn leading_moves<const SLANT: u32>() -> Moves {
    Moves(if SLANT == 0 { 0b11 } else { 0xf0 })
}

/// Collects the jumps from one cell. `CUTS_CORNERS` says whether a diagonal step may pass a wall's
/// corner.
pub struct JumpScanner<'a, const CUTS_CORNERS: bool> {
    scan_lines: &'a ScanLines,
    bytes: &'a [u8],
    diagonal: Diagonal,
    /// The current cell's bit position for each straight move.
    positions: [usize; 4],
    /// The words of an [`Expansion`].
    found: [u32; 256],
    count: u8,
}

impl<'a, const CUTS_CORNERS: bool> JumpScanner<'a, CUTS_CORNERS> {
    pub fn new(scan_lines: &'a ScanLines, diagonal: Diagonal) -> Self {
        Self {
            scan_lines,
            bytes: &scan_lines.open,
            diagonal,
            positions: [0; 4],
            found: [0; 256],
            count: 0,
        }
    }

    /// Finds the jumps from a cell, given the move that arrived there, and returns the steps swept.
    #[inline]
    pub fn expand<const SLANT: u32>(
        &mut self,
        cell: Cell,
        arrival: Option<Move>,
        pruning: Pruning,
    ) -> usize {
        (self.positions, self.count) = (self.scan_lines.positions(cell), HEADER_WORDS);
        let open = open_neighbours(self.read_three(Move::E, self.positions[Move::E as usize] - 1));
        let (moves, leading) = (pruning.after(arrival, open).0, leading_moves::<SLANT>().0);
        for step in Moves(moves & !leading) {
            self.straight(step);
        }
        let (mut sweeps, mut total) = (0, 0);
        for lead in Moves(moves & leading) {
            let steps = self.sweep::<SLANT>(lead);
            sweeps |= steps << (8 * (lead as u32 % 4));
            total += steps as usize;
        }
        (self.found[0], self.found[1]) = (sweeps, (moves & !leading).into());
        total
    }

    /// The result of the last [`Self::expand`].
    #[inline]
    pub fn found(&self) -> Expansion<'_> {
        Expansion(&self.found[..self.count.into()])
    }

    #[inline]
    fn record(&mut self, jump: Jump, counts: bool) {
        self.found[usize::from(self.count)] = jump.0;
        self.count = self.count.wrapping_add(counts.into());
    }

    /// Reads at least 57 cells, starting at `position`, into the low bits.
    #[inline]
    fn read(&self, position: usize) -> u64 {
        word(&self.bytes[position / 8..][..8]) >> (position % 8)
    }

    #[inline]
    fn read_three(&self, along: Move, position: usize) -> [u64; 3] {
        // The narrow type lets the compiler prove that one bounds check covers all three reads.
        let stride = self.scan_lines.stride(along) as u32 as usize;
        let window = &self.bytes[position / 8 - stride..][..2 * stride + 8];
        [0, stride, 2 * stride].map(|first| word(&window[first..]) >> (position % 8))
    }

    /// Returns the number of steps to the end of a scan, and whether a route may continue from
    /// there.
    #[inline]
    fn scan(&self, along: Move, position: usize) -> (u32, bool) {
        let mut covered = 0;
        loop {
            let band = Band::<true>(self.read_three(along, position + covered as usize));
            if let Some((stop, is_open)) = band.first_stop::<CUTS_CORNERS>(Band::<true>::REST) {
                return (covered + stop, is_open);
            }
            covered += STRETCH;
            let mirrored = 8 * self.bytes.len() - 1 - (position + covered as usize);
            let has_turn_ahead =
                self.scan_lines.turn_ahead[mirrored / 8] >> (mirrored % 8) & 1 != 0;
            if !has_turn_ahead || covered >= MAX_SCAN_LENGTH {
                return (covered, has_turn_ahead);
            }
        }
    }

    /// Whether the `cells` cells after `position` are all open.
    pub fn is_clear(&self, position: usize, cells: u32) -> bool {
        (0..cells).step_by(STRETCH as usize).all(|covered| {
            let open = self.read(position + covered as usize + 1).trailing_ones();
            open >= STRETCH.min(cells - covered)
        })
    }

    /// Scans along one straight move.
    #[inline]
    fn straight(&mut self, step: Move) {
        let (steps, is_open) = self.scan(step, self.positions[step as usize % 4]);
        self.record(Jump::new(step, 0, step, steps), is_open);
    }

    /// Sweeps along a legal leading move, and scans each branch that may have a turn ahead. The
    /// move is diagonal if `SLANT` is 1, and vertical if it is 0. Returns the number of steps.
    #[inline]
    fn sweep<const SLANT: u32>(&mut self, lead: Move) -> u32 {
        let [one, other] = branches::<SLANT>(lead);
        let branches = [self.branch(one), self.branch(other)];
        let (steps, mut promising, is_jump_point) = self.walk::<SLANT>(&branches);
        while promising != 0 {
            let bit = promising.trailing_zeros();
            promising &= promising - 1;
            let (branch, lead_steps) = (&branches[bit as usize / 32], bit % 32);
            let shift = (8 * branch.stride + SLANT as isize) * lead_steps as isize;
            let (steps, is_open) =
                self.scan(branch.along, branch.position.wrapping_add_signed(shift));
            self.record(Jump::new(lead, lead_steps, branch.along, steps), is_open);
        }
        self.record(Jump::new(lead, steps, lead, 0), is_jump_point);
        steps
    }

    #[inline]
    fn branch(&self, (along, across): (Move, Move)) -> Branch {
        // South and east run in the stored order of the lines. North and west use the mirrored
        // copy.
        let sign = 1 - 2 * isize::from((along as u8 ^ across as u8) & 1);
        Branch {
            along,
            position: self.positions[along as usize % 4],
            stride: sign * self.scan_lines.stride(along) as isize,
        }
    }

    /// Follows the leading move of a sweep. Returns the number of steps, a bit for each step at
    /// which a branch may have a turn ahead (32 bits for each branch), and whether the last cell is
    /// a jump point.
    ///
    /// Each step reads the same stretch of the next line, and shifts the bit of the current cell
    /// along it.
    #[inline(never)]
    fn walk<const SLANT: u32>(&self, [one, other]: &[Branch; 2]) -> (u32, u64, bool) {
        let (open, turn_ahead) = (self.bytes, &self.scan_lines.turn_ahead[..self.bytes.len()]);
        let (first, mut one_byte, mut other_byte) =
            (one.position % 8, one.position / 8, other.position / 8);
        // The turn-ahead bits are mirrored relative to the open bits, so their masks shift the
        // other way.
        let mirrored = |byte: usize| word(&turn_ahead[open.len() - 8 - byte..][..8]);
        let (mut here, mut one_bit, mut other_bit) = (
            1_u64 << first,
            1_u64 << (63 - first),
            1_u64 << (63 - other.position % 8),
        );
        let mut left = word(&open[one_byte..][..8]);
        one_byte = one_byte.wrapping_add_signed(one.stride);
        let mut line = word(&open[one_byte..][..8]);
        let (mut found, mut steps) = ([0_u64; 2], 0);
        let is_jump_point = loop {
            steps += 1;
            (here, one_bit, other_bit) = (here << SLANT, one_bit >> SLANT, other_bit >> SLANT);
            other_byte = other_byte.wrapping_add_signed(other.stride);
            found[0] |= u64::from(mirrored(one_byte) & one_bit != 0) << steps;
            found[1] |= u64::from(mirrored(other_byte) & other_bit != 0) << steps;
            one_byte = one_byte.wrapping_add_signed(one.stride);
            let next = word(&open[one_byte..][..8]);

            let has_cut_a_corner = (!left & left >> 1 | (!line & next) << 1) & here != 0;
            if CUTS_CORNERS && has_cut_a_corner {
                break true;
            }
            let sides = match self.diagonal {
                _ if !CUTS_CORNERS => next & line >> SLANT,
                Diagonal::Always => !0,
                _ => next | line >> 1,
            };
            if sides & next >> SLANT & here == 0 {
                break false;
            } else if steps == MAX_SWEEP_LENGTH {
                break true;
            }
            (left, line) = (line, next);
        };
        (steps, found[1] << 32 | found[0], is_jump_point)
    }
}

/// One of the two straight moves that are scanned after each step of a sweep.
struct Branch {
    along: Move,
    /// The bit position at which the sweep starts.
    position: usize,
    /// The number of bytes from each line of the sweep to the next.
    stride: isize,
}

/// The two straight moves that may follow a leading move. Each is paired with the component of the
/// leading move that is perpendicular to it.
#[inline]
pub fn branches<const SLANT: u32>(lead: Move) -> [(Move, Move); 2] {
    const PARTS: [(Move, Move); 4] = [
        Move::SE.parts(),
        Move::NW.parts(),
        Move::SW.parts(),
        Move::NE.parts(),
    ];
    if SLANT == 0 {
        return [(Move::E, lead), (Move::W, lead)];
    }
    let (vertical, horizontal) = PARTS[lead as usize % 4];
    [(horizontal, vertical), (vertical, horizontal)]
}

#[inline]
fn word(bytes: &[u8]) -> u64 {
    bytes.first_chunk().map_or(0, |&it| u64::from_le_bytes(it))
}
