//! Remembers the jumps from each jump point, from one search of a grid to the next.
//!
//! The jumps do not depend on the goals, and the queries of a batch pass the same corners again and
//! again. This is the table of JPS+ (Harabor and Grastien, "Improving Jump Point Search", ICAPS 2014),
//! except that it is filled only where searches go, so it needs no preparation.
//!
//! Invariant: every entry belongs to the grid and the diagonal rule in [`JumpCache::owner`].

use super::PreparedGrid;
use crate::maze::{Cell, Diagonal, Move};
use crate::routing::search::buffers::capacity_bytes;

/// The cache is used only after this many searches in a row on the same grid, so that a single query
/// pays nothing for it.
const SEARCHES_BEFORE_USE: u32 = 2;
const CELLS_PER_SLOT: usize = 16;
const MAX_SLOTS: usize = 1 << 17;
const WORDS_PER_SLOT: usize = 8;
/// A key holds a cell's offset and a move in 32 bits.
const MAX_CELLS: usize = 1 << 28;

/// A direct-mapped cache. An entry is a list of words, whose meaning is up to the caller.
#[derive(Debug, Default)]
pub struct JumpCache {
    /// The grid's serial number and the diagonal rule.
    owner: (u64, Diagonal),
    searches: u32,
    width: u32,
    /// Their count is a power of two.
    slots: Vec<Slot>,
    words: Vec<u32>,
}

#[derive(Clone, Copy, Debug, Default)]
struct Slot {
    /// 0 if the slot is empty.
    key: u32,
    /// The index of the entry's first word in the high 24 bits, and its length in the low 8.
    extent: u32,
}

/// Identifies a jump point, together with the move that arrived there.
#[derive(Clone, Copy)]
pub struct JumpKey(u32);

impl JumpCache {
    fn slots_for(cells: usize) -> usize {
        (cells / CELLS_PER_SLOT).next_power_of_two().min(MAX_SLOTS)
    }

    pub fn bytes_for(cells: usize) -> usize {
        Self::slots_for(cells) * (size_of::<Slot>() + WORDS_PER_SLOT * size_of::<u32>())
    }

    pub fn bytes(&self) -> usize {
        capacity_bytes(&self.slots) + capacity_bytes(&self.words)
    }

    /// Begins a search without blocked cells, and returns whether it should use the cache.
    pub fn begin(&mut self, prepared: &PreparedGrid, diagonal: Diagonal) -> bool {
        let owner = (prepared.serial(), diagonal);
        if self.owner != owner {
            (self.owner, self.searches) = (owner, 0);
        }
        if prepared.cells() > MAX_CELLS {
            return false;
        }
        if self.searches == SEARCHES_BEFORE_USE {
            let count = Self::slots_for(prepared.cells());
            self.width = prepared.maze().width();
            self.slots.clear();
            self.slots.reserve_exact(count);
            self.slots.resize(count, Slot::default());
            self.words.clear();
            self.words.reserve_exact(count * WORDS_PER_SLOT);
        }
        self.searches = self.searches.saturating_add(1);
        self.searches > SEARCHES_BEFORE_USE
    }

    #[inline]
    pub fn key(&self, cell: Cell, arrival: Move) -> JumpKey {
        JumpKey(1 + ((cell.row * self.width + cell.col) << 3 | arrival as u32))
    }

    #[inline]
    pub fn get(&self, key: JumpKey) -> Option<&[u32]> {
        let slot = self.slots[self.index(key)];
        (slot.key == key.0)
            .then(|| &self.words[slot.extent as usize >> 8..][..slot.extent as usize & 0xff])
    }

    /// Adds an entry, unless it is too long or the cache is full.
    #[inline]
    pub fn insert(&mut self, key: JumpKey, entry: &[u32]) {
        let (first, index) = (self.words.len(), self.index(key));
        if entry.len() <= 0xff && first + entry.len() <= self.slots.len() * WORDS_PER_SLOT {
            self.words.extend_from_slice(entry);
            self.slots[index] = Slot {
                key: key.0,
                extent: (first << 8 | entry.len()) as u32,
            };
        }
    }

    /// Fibonacci hashing, which takes the high bits of a product.
    #[inline]
    fn index(&self, key: JumpKey) -> usize {
        ((u64::from(key.0.wrapping_mul(0x9e37_79b9)) * self.slots.len() as u64) >> 32) as usize
    }
}
