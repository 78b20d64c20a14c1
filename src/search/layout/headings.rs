//! A maze's bits four times over, turned so that each straight move runs up a line. One loop then
//! scans any way, with no branch on the direction.
//!
//! Invariant: the rows and the columns are followed by their own mirror image, bit for bit. So they
//! keep the clear border of [`BitLines`], and opposite moves have mirrored positions.

use super::BitLines;
use crate::maze::{Cell, Move};

#[derive(Clone, Debug)]
pub struct Headings {
    bytes: Vec<u8>,
    /// For the columns and for the rows: the first cell's position, and the bytes a line.
    origins: [usize; 2],
    strides: [usize; 2],
}

impl Headings {
    pub fn new(rows: &BitLines, columns: &BitLines) -> Self {
        let half = (columns.bytes() + rows.bytes()).next_multiple_of(8);
        let mut bytes = vec![0; 2 * half];
        let (forward, mirrored) = bytes.split_at_mut(half);
        forward[..columns.bytes()].copy_from_slice(columns.as_bytes());
        forward[columns.bytes()..][..rows.bytes()].copy_from_slice(rows.as_bytes());
        let words = forward.as_chunks().0.iter().rev();
        for (mirror, &word) in mirrored.as_chunks_mut().0.iter_mut().zip(words) {
            *mirror = u64::from_le_bytes(word).reverse_bits().to_le_bytes();
        }
        Self {
            bytes,
            origins: [
                columns.position(0, 0),
                8 * columns.bytes() + rows.position(0, 0),
            ],
            strides: [columns.pitch() / 8, rows.pitch() / 8],
        }
    }

    /// Given the size of the rows and the columns together.
    pub fn bytes_for(bit_lines: usize) -> usize {
        2 * bit_lines.next_multiple_of(8)
    }

    pub fn as_bytes(&self) -> &[u8] {
        &self.bytes
    }

    /// The position of a cell's bit for each straight move.
    #[inline]
    pub fn positions(&self, cell: Cell) -> [usize; 4] {
        let (row, col) = (cell.row as usize, cell.col as usize);
        let south = self.origins[0] + 8 * self.strides[0] * col + row;
        let east = self.origins[1] + 8 * self.strides[1] * row + col;
        let last = 8 * self.bytes.len() - 1;
        [south, last - south, east, last - east]
    }

    /// The bytes between neighbouring lines that run along a straight move.
    #[inline]
    pub fn stride(&self, along: Move) -> usize {
        self.strides[along as usize / 2 % 2]
    }

    pub fn close(&mut self, cell: Cell) {
        for position in self.positions(cell) {
            self.bytes[position / 8] &= !(1 << (position % 8));
        }
    }
}
