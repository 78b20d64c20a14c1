//! A bitmap of a maze's open cells, stored by rows or by columns. A *line* is one such row or
//! column.
//!
//! Invariant: every line starts on a byte boundary and ends with at least one zero bit, and there
//! is a line of zeros before the first line and after the last. A scan therefore stops at the edge
//! as it would at a wall, and a whole word can be read around any cell.

use std::ops::Range;

use crate::maze::{Cell, Grid, OPEN};

/// Zero bytes at both ends of the buffer, so that a word can be read at a corner of the maze.
const SLACK: usize = 16;

/// A bitmap with one bit for each cell. A *position* is the index of a bit in the whole buffer.
#[derive(Clone, Debug, Default)]
pub struct BitLines {
    bytes: Vec<u8>,
    /// The number of bytes from one line to the next.
    stride: usize,
    lines: usize,
    length: usize,
}

impl BitLines {
    pub fn bytes_for(lines: u32, length: u32) -> usize {
        (lines as usize + 2) * (length as usize / 8 + 1) + 2 * SLACK
    }

    pub fn bytes(&self) -> usize {
        self.bytes.len()
    }

    pub fn as_bytes(&self) -> &[u8] {
        &self.bytes
    }

    fn walls(lines: usize, length: usize) -> Self {
        Self {
            bytes: vec![0; Self::bytes_for(lines as u32, length as u32)],
            stride: length / 8 + 1,
            lines,
            length,
        }
    }

    pub fn rows_of(maze: &Grid) -> Self {
        Self::where_zero(maze.cells(), maze.width())
    }

    /// Builds rows from a plane with one byte for each cell. A bit is set where the byte is 0.
    pub fn where_zero(plane: &[u8], width: u32) -> Self {
        let mut rows = Self::walls(plane.len() / width as usize, width as usize);
        let first = rows.line_start(0);
        let lines = rows.bytes[first..].chunks_exact_mut(rows.stride);
        for (line, cells) in lines.zip(plane.chunks_exact(rows.length)) {
            let (eights, rest) = cells.as_chunks();
            for (byte, &eight) in line.iter_mut().zip(eights) {
                *byte = open_bits(eight);
            }
            let last = rest.iter().rev();
            line[eights.len()] = last.fold(0, |bits, &cell| bits << 1 | u8::from(cell == OPEN));
        }
        rows
    }

    /// Builds a bitmap of the same shape. `cells` returns the 56 bits that start at a position, and
    /// must set only bits that are set in `self`.
    #[must_use]
    pub fn derived(&self, mut cells: impl FnMut(usize) -> u64) -> Self {
        let mut lines = Self::walls(self.lines, self.length);
        for position in self.positions().step_by(56) {
            lines.bytes[position / 8..][..7].copy_from_slice(&cells(position).to_le_bytes()[..7]);
        }
        lines
    }

    #[must_use]
    pub fn transposed(&self) -> Self {
        let mut turned = Self::walls(self.length, self.lines);
        for first_line in (0..self.lines).step_by(64) {
            for first_index in (0..self.length).step_by(64) {
                // Bits that are read past the end of a line end up on lines that are never written.
                let mut square = [0; 64];
                for (word, line) in square.iter_mut().zip(first_line..self.lines) {
                    *word = self.read::<true>(self.position(line as u32, first_index as u32));
                }
                transpose(&mut square);
                for (word, line) in square.into_iter().zip(first_index..turned.lines) {
                    let at = turned.position(line as u32, first_line as u32);
                    let joined = turned.read::<true>(at) | word;
                    turned.bytes[at / 8..][..8].copy_from_slice(&joined.to_le_bytes());
                }
            }
        }
        turned
    }

    /// Rearranges the bits so that two whose positions differ by `stride` become neighbours on a
    /// line. The bit at position `p` moves to line `p % stride` and index `p / stride`.
    ///
    /// With a stride of one more or one less than the pitch, the lines run along diagonals.
    #[must_use]
    pub fn along_stride(&self, stride: usize) -> Self {
        let end = self.positions().end;
        let mut wrapped = Self::walls(end.div_ceil(stride), stride);
        for (line, first) in (0..end).step_by(stride).enumerate() {
            let (start, length) = (wrapped.line_start(line), stride.min(end - first));
            for index in (0..length).step_by(56) {
                let word = self.read::<true>(first + index) & ((1 << (length - index).min(56)) - 1);
                wrapped.bytes[start + index / 8..][..8].copy_from_slice(&word.to_le_bytes());
            }
        }
        wrapped.transposed()
    }

    /// Sets the bit of each cell from which a straight walk across the lines meets a marked cell
    /// before a wall. `marked` returns the 56 bits that start at a position. The walk leads toward
    /// later lines if `onward`, and otherwise toward earlier ones.
    #[must_use]
    pub fn leading_to(&self, onward: bool, marked: impl Fn(usize) -> u64) -> Self {
        let mut leading = Self::walls(self.lines, self.length);
        for count in 1..self.lines {
            let (line, next) = if onward {
                (self.lines - 1 - count, self.lines - count)
            } else {
                (count, count - 1)
            };
            let (start, next) = (self.line_start(line), self.line_start(next));
            for byte in (0..self.stride).step_by(7) {
                let (at, width) = (8 * (next + byte), (self.stride - byte).min(7));
                let word = self.read::<true>(at) & (marked(at) | leading.read::<true>(at));
                let joined =
                    leading.read::<true>(8 * (start + byte)) | word & ((1 << (8 * width)) - 1);
                leading.bytes[start + byte..][..8].copy_from_slice(&joined.to_le_bytes());
            }
        }
        leading
    }

    /// The 8x8 cells that start at line `8 * down` and index `8 * across`, with one byte for each
    /// line.
    pub fn square(&self, down: usize, across: usize) -> u64 {
        let lines = 8 * down..self.lines.min(8 * down + 8);
        let bytes = lines.map(|line| self.bytes[self.line_start(line) + across]);
        bytes.rfold(0, |square, byte| square << 8 | u64::from(byte))
    }

    /// Whether any 2x2 square is entirely open.
    pub fn has_open_square(&self) -> bool {
        (0..self.lines as u32).any(|line| {
            (0..self.length as u32).step_by(56).any(|index| {
                let [_, one, next] = self.read_three::<true>(self.position(line, index));
                let pairs = one & next;
                pairs & pairs >> 1 != 0
            })
        })
    }

    fn line_start(&self, line: usize) -> usize {
        SLACK + (line + 1) * self.stride
    }

    /// The position of a cell's bit.
    pub fn position(&self, line: u32, index: u32) -> usize {
        8 * self.line_start(line as usize) + index as usize
    }

    /// The line and the index within it of a position, returned as a row and a column.
    pub fn cell_at(&self, position: usize) -> Cell {
        let from_first = position - self.position(0, 0);
        let (line, index) = (from_first / self.pitch(), from_first % self.pitch());
        Cell::new(line as u32, index as u32)
    }

    /// The positions from the start of the first line to the end of the last.
    pub fn positions(&self) -> Range<usize> {
        self.position(0, 0)..self.position(self.lines as u32, 0)
    }

    #[inline]
    pub fn get(&self, position: usize) -> bool {
        self.bytes[position / 8] >> (position % 8) & 1 != 0
    }

    /// The difference in position between adjacent lines.
    pub fn pitch(&self) -> usize {
        8 * self.stride
    }

    /// Reads at least 57 cells, starting at `position`. If `UP`, they run toward higher positions
    /// and start at the lowest bit. Otherwise they run toward lower positions and start at the
    /// highest bit.
    #[inline]
    pub fn read<const UP: bool>(&self, position: usize) -> u64 {
        cells::<UP>(&self.bytes[first_byte::<UP>(position)..], position)
    }

    /// The number of consecutive set bits, starting at `position` and in the direction of
    /// [`Self::read`]. It may stop counting once it reaches `limit`.
    #[inline]
    pub fn run<const UP: bool>(&self, position: usize, limit: usize) -> usize {
        const WORD: usize = 56;
        let mut count = 0;
        loop {
            let more = if UP {
                (!self.read::<true>(position + count) | 1 << WORD).trailing_zeros()
            } else {
                (!self.read::<false>(position - count) | 1 << (63 - WORD)).leading_zeros()
            } as usize;
            count += more;
            if more < WORD || count >= limit {
                return count;
            }
        }
    }

    /// As [`Self::read`], for the previous line, this line and the next line.
    #[inline]
    pub fn read_three<const UP: bool>(&self, position: usize) -> [u64; 3] {
        // The narrow type lets the compiler prove that one bounds check covers all three reads.
        let stride = self.stride as u32 as usize;
        let window = &self.bytes[first_byte::<UP>(position) - stride..][..2 * stride + 8];
        [0, stride, 2 * stride].map(|first| cells::<UP>(&window[first..], position))
    }

    pub fn close(&mut self, line: u32, index: u32) {
        let position = self.position(line, index);
        self.bytes[position / 8] &= !(1 << (position % 8));
    }
}

fn first_byte<const UP: bool>(position: usize) -> usize {
    if UP { position / 8 } else { position / 8 - 7 }
}

/// The first word of `bytes`, shifted so that it starts at `position`.
#[inline]
fn cells<const UP: bool>(bytes: &[u8], position: usize) -> u64 {
    let word = bytes
        .first_chunk()
        .map_or(0, |&word| u64::from_le_bytes(word));
    if UP {
        word >> (position % 8)
    } else {
        word << (7 - position % 8)
    }
}

/// A bit for each of eight cells, set if its byte is zero.
fn open_bits(cells: [u8; 8]) -> u8 {
    const LOW_SEVEN: u64 = 0x7f7f_7f7f_7f7f_7f7f;
    const GATHER: u64 = 0x0002_0408_1020_4081;
    const { assert!(OPEN == 0) };
    let word = u64::from_le_bytes(cells);
    let top_bit_if_zero = !(((word & LOW_SEVEN) + LOW_SEVEN) | word | LOW_SEVEN);
    (top_bit_if_zero.wrapping_mul(GATHER) >> 56) as u8
}

/// Transposes a 64x64 bit matrix, by swapping ever smaller blocks.
fn transpose(square: &mut [u64; 64]) {
    fn swap_blocks<const SIDE: usize>(square: &mut [u64; 64]) {
        let low_blocks = u64::MAX / ((1 << SIDE) + 1);
        for band in square.chunks_exact_mut(2 * SIDE) {
            let (upper, lower) = band.split_at_mut(SIDE);
            for (upper, lower) in upper.iter_mut().zip(lower) {
                let difference = (*upper >> SIDE ^ *lower) & low_blocks;
                *upper ^= difference << SIDE;
                *lower ^= difference;
            }
        }
    }
    swap_blocks::<32>(square);
    swap_blocks::<16>(square);
    swap_blocks::<8>(square);
    swap_blocks::<4>(square);
    swap_blocks::<2>(square);
    swap_blocks::<1>(square);
}
