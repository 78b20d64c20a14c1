//! A binary heap: any keys, in an order that depends on nothing but the entries.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::Ranked;
use crate::search::workspace::growth;

/// From the top: the key's bits, the estimate's as an `f32`, and the cell. Floats that are not
/// negative sort as their bits do.
type Entry = Reverse<u128>;

#[derive(Debug, Default)]
pub struct Heap {
    entries: BinaryHeap<Entry>,
    most: usize,
    key_mask: u64,
}

impl Heap {
    fn most_entries(cells: usize) -> usize {
        cells + cells / 8 + 1
    }

    pub fn bytes_for(cells: usize) -> usize {
        Self::most_entries(cells) * size_of::<Entry>()
    }

    pub fn bytes(&self) -> usize {
        self.entries.capacity() * size_of::<Entry>()
    }

    /// Where all cells cost the same, keys that differ only in their last bits are equal sums,
    /// rounded differently. They count as ties, so that the search heads straight for the goal.
    pub fn reset(&mut self, cells: usize, uniform_costs: bool) {
        self.entries.clear();
        self.most = Self::most_entries(cells);
        self.key_mask = if uniform_costs { !0 << 12 } else { !0 };
    }

    /// Keeps only each cell's best entry.
    #[cold]
    fn drop_repeats(&mut self) {
        let mut entries = std::mem::take(&mut self.entries).into_vec();
        entries.sort_unstable_by_key(|entry| (entry.0 as u32, entry.0));
        entries.dedup_by_key(|entry| entry.0 as u32);
        self.entries = entries.into();
    }
}

impl Ranked for Heap {
    fn push(&mut self, key: f64, estimate: f64, cell: usize) {
        let length = self.entries.len();
        if length == self.most {
            self.drop_repeats();
        } else if length == self.entries.capacity() {
            self.entries.reserve_exact(growth(length, self.most));
        }
        let key = (key.to_bits() + !self.key_mask / 2) & self.key_mask;
        let tie = u64::from((estimate as f32).to_bits()) << 32 | cell as u64;
        (self.entries).push(Reverse(u128::from(key) << 64 | u128::from(tie)));
    }

    fn pop(&mut self) -> Option<usize> {
        self.entries.pop().map(|entry| entry.0 as u32 as usize)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_full_heap_keeps_each_cells_best_entry() {
        let mut heap = Heap::default();
        heap.reset(3, false);
        for key in (1..100).rev() {
            heap.push(f64::from(key), 0.0, key as usize % 3);
        }
        assert!(heap.bytes() <= Heap::bytes_for(3));
        assert_eq!([(); 3].map(|()| heap.pop()), [Some(1), Some(2), Some(0)]);
    }
}
