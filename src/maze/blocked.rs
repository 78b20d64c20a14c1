//! The positions that one search has to treat as walls.

use std::sync::Arc;

use super::{Cell, Rectangle};

/// A set of blocked positions, which is cheap to clone.
///
/// The queries of a batch share one list, which none of them copies. Each records only how it
/// differs: the positions that are free for it because it stands there itself, and its own additions.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct BlockedCells(Option<Arc<Lists>>);

/// Each list is sorted and distinct.
#[derive(Debug, PartialEq, Eq)]
struct Lists {
    shared: Arc<CellSet>,
    /// The entries of `shared` that do not count.
    reopened: Vec<Cell>,
    /// The entries that count, beyond those of `shared` that do.
    added: Vec<Cell>,
}

/// A sorted list of distinct cells, which can usually rule out a cell without a binary search.
#[derive(Debug, PartialEq, Eq)]
pub struct CellSet {
    cells: Box<[Cell]>,
    /// A Bloom filter with one hash function: each cell sets one bit.
    filter: Box<[u16]>,
}

impl CellSet {
    pub const BYTES_PER_CELL: usize = size_of::<Cell>() + size_of::<u16>();

    /// The cells must be sorted and distinct.
    pub fn new(cells: Vec<Cell>) -> Self {
        let mut filter = vec![0; cells.len()].into_boxed_slice();
        for &cell in &cells {
            let (word, bit) = filter_position(cell, cells.len());
            filter[word] |= bit;
        }
        let cells = cells.into();
        Self { cells, filter }
    }

    pub fn cells(&self) -> &[Cell] {
        &self.cells
    }

    #[inline]
    fn contains(&self, cell: Cell) -> bool {
        let (word, bit) = filter_position(cell, self.filter.len());
        self.filter.get(word).is_some_and(|word| word & bit != 0) && holds(&self.cells, cell)
    }
}

/// A cell's word in a filter of so many words, and its bit in that word.
#[inline]
fn filter_position(cell: Cell, words: usize) -> (usize, u16) {
    let hash = cell.sort_key().wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 32;
    (((hash * words as u64) >> 32) as usize, 1 << (hash % 16))
}

impl BlockedCells {
    /// The cells that are in `shared` but not in `reopened`, and those in `added`. Each list must be
    /// sorted and distinct.
    pub fn new(shared: Arc<CellSet>, mut reopened: Vec<Cell>, mut added: Vec<Cell>) -> Self {
        reopened.retain(|&cell| shared.contains(cell));
        added.retain(|&cell| !shared.contains(cell) || holds(&reopened, cell));
        let is_empty = shared.cells.len() == reopened.len() && added.is_empty();
        let lists = Lists {
            shared,
            reopened,
            added,
        };
        Self((!is_empty).then(|| Arc::new(lists)))
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.0.is_none()
    }

    #[inline]
    pub fn len(&self) -> usize {
        let [shared, reopened, added] = self.lists();
        shared.len() - reopened.len() + added.len()
    }

    /// The memory that it keeps alive, including the shared list.
    #[inline]
    pub fn bytes(&self) -> usize {
        CellSet::BYTES_PER_CELL * self.lists().iter().map(|list| list.len()).sum::<usize>()
    }

    #[inline]
    pub fn contains(&self, cell: Cell) -> bool {
        self.0.as_ref().is_some_and(|lists| {
            holds(&lists.added, cell)
                || (lists.shared.contains(cell) && !holds(&lists.reopened, cell))
        })
    }

    /// Each cell once, in no particular order.
    #[inline]
    pub fn iter(&self) -> impl Iterator<Item = Cell> {
        combine(self.lists())
    }

    /// As [`Self::iter`], for the cells from `first` to `last` in reading order.
    #[inline]
    pub fn between(&self, first: Cell, last: Cell) -> impl Iterator<Item = Cell> {
        combine(self.lists().map(|list| {
            let rest = &list[list.partition_point(|&cell| cell < first)..];
            &rest[..rest.iter().take_while(|&&cell| cell <= last).count()]
        }))
    }

    /// The cells that lie in a rectangle, or `None` if there are more than `max_len`.
    pub fn within(&self, window: Rectangle, max_len: usize) -> Option<Self> {
        let [shared, reopened, added] = self.lists();
        let kept = (window.select(shared, |&cell| cell)).filter(|&&cell| !holds(reopened, cell));
        let inside = kept.chain(window.select(added, |&cell| cell));
        let mut cells: Vec<_> = inside.take(max_len + 1).copied().collect();
        cells.sort_unstable();
        match cells.len() {
            0 => Some(Self::default()),
            len => (len <= max_len).then(|| cells.into()),
        }
    }

    /// A sorted copy.
    pub fn to_vec(&self) -> Vec<Cell> {
        let mut cells = Vec::with_capacity(self.len());
        cells.extend(self.iter());
        cells.sort_unstable();
        cells
    }

    #[inline]
    fn lists(&self) -> [&[Cell]; 3] {
        match &self.0 {
            Some(lists) => [&lists.shared.cells, &lists.reopened, &lists.added],
            None => [&[]; 3],
        }
    }
}

/// The cells must be sorted and distinct.
impl From<Vec<Cell>> for BlockedCells {
    fn from(cells: Vec<Cell>) -> Self {
        Self::new(CellSet::new(cells).into(), Vec::new(), Vec::new())
    }
}

#[inline]
fn holds(sorted: &[Cell], cell: Cell) -> bool {
    (sorted.binary_search_by_key(&cell.sort_key(), |it| it.sort_key())).is_ok()
}

#[inline]
fn combine([shared, reopened, added]: [&[Cell]; 3]) -> impl Iterator<Item = Cell> {
    let kept = shared.iter().filter(move |&&cell| !holds(reopened, cell));
    kept.chain(added).copied()
}
