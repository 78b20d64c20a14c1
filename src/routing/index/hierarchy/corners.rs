//! Finds the convex corners of a maze's walls, and the edges that join them.
//!
//! This is a subgoal graph (Uras, Koenig and Hernández, "Subgoal graphs for optimal pathfinding in
//! eight-neighbor grids", 2013), without the edges that no taut route uses.
//!
//! A *corner* is an open cell that has a wall as a diagonal neighbour, where both cells between the
//! two are open. A shortest route that is pulled taut bends only at corners that it *grazes*. A
//! route heading south-east or north-west grazes the corners whose wall is to the north-east or
//! south-west, and the other two headings graze the rest. These two cases are called *slants*.
//!
//! A taut route is therefore a chain of spans. Each span is either straight, or has no wall and no
//! other corner of its slant on any shortest way across it. Those spans are the edges of the corner
//! graph.

use super::span::Span;
use crate::maze::{Cell, Grid};
use crate::routing::index::limits::{Budget, BuildLimits};
use crate::routing::index::ranks::Ranks;
use crate::routing::index::weights::Connectivity;
use crate::routing::search::grid::{BitLines, PreparedGrid};

/// The corners of one grid. Arrays of two are indexed by slant: 0 for south-east and north-west,
/// and 1 for south-west and north-east.
pub struct Corners {
    pub connectivity: Connectivity,
    open: BitLines,
    /// A set bit at each corner. A corner's number is the rank of its bit.
    numbers: Ranks,
    /// The open cells, except for the corners that the slant grazes. A scan stops at any other
    /// cell.
    clear_by_row: [BitLines; 2],
    clear_by_column: [BitLines; 2],
}

/// A cell's bit position in the row-major lines and in the column-major lines.
#[derive(Clone, Copy)]
struct Positions {
    by_row: usize,
    by_column: usize,
}

/// The number of cells that one read of [`BitLines`] always returns, rounded down to whole bytes.
const WORD: usize = 56;
/// Scanning this many cells, a word at a time, counts as one unit of work.
const CELLS_PER_WORK: usize = 256;

/// Whether the grid's walls are mostly many isolated cells, and not lines or blocks.
pub fn has_scattered_walls(prepared: &PreparedGrid) -> bool {
    const MANY: usize = 4096;
    let open = prepared.rows();
    let count = |word: u64| (word << (64 - WORD)).count_ones() as usize;
    let (mut corners, mut walls) = (0, prepared.maze().cells().len());
    for at in open.positions().step_by(WORD) {
        corners += count(grazed(open, at, 0) | grazed(open, at, 1));
        walls -= count(open.read::<true>(at));
    }
    corners > MANY && 2 * corners > 3 * walls
}

/// A bit for each corner that a slant grazes, among the cells that start at position `at`.
#[inline]
fn grazed(open: &BitLines, at: usize, slant: usize) -> u64 {
    let west = open.read_three::<true>(at - 1);
    let [north, here, south] = open.read_three::<true>(at);
    let east = [north >> 1, here >> 1, south >> 1];
    let ([above, upper, _], [_, lower, below]) = [(east, west), (west, east)][slant];
    here & (north & upper & !above | south & lower & !below)
}

impl Corners {
    pub fn memory_bound(maze: &Grid) -> usize {
        let rows = BitLines::bytes_for(maze.height(), maze.width());
        3 * rows + Ranks::bytes_for(8 * rows) + 2 * BitLines::bytes_for(maze.width(), maze.height())
    }

    pub fn find(
        prepared: &PreparedGrid,
        connectivity: Connectivity,
        limits: &mut BuildLimits,
    ) -> Option<Self> {
        let open = prepared.rows();
        let mut lines_of = |slant| {
            limits.spend(open.bytes())?;
            let by_row = open.derived(|at| open.read::<true>(at) & !grazed(open, at, slant));
            Some((by_row.transposed(), by_row))
        };
        let (one, other) = (lines_of(0)?, lines_of(1)?);
        let numbers = Ranks::from_words(open.positions().end, |at| {
            open.read::<true>(at) & !(one.1.read::<true>(at) & other.1.read::<true>(at))
        });
        Some(Self {
            connectivity,
            open: open.clone(),
            numbers,
            clear_by_row: [one.1, other.1],
            clear_by_column: [one.0, other.0],
        })
    }

    pub fn count(&self) -> usize {
        self.numbers.count()
    }

    /// Returns the open cells by row, those that are not corners by row and by column, and the
    /// corners' numbers.
    pub fn into_bitmaps(self) -> (BitLines, [BitLines; 2], Ranks) {
        let clear_for_both = |[one, other]: [BitLines; 2]| {
            one.derived(|at| one.read::<true>(at) & other.read::<true>(at))
        };
        let between_corners = [self.clear_by_row, self.clear_by_column].map(clear_for_both);
        (self.open, between_corners, self.numbers)
    }

    /// Every corner's cell, in the order of their numbers.
    pub fn cells(&self) -> impl Iterator<Item = Cell> {
        self.numbers.positions().map(|at| self.open.cell_at(at))
    }

    /// Estimates the mean number of edges for each corner, from a sample.
    pub fn estimate_edges_per_corner(&self) -> f64 {
        const SAMPLES: usize = 64;
        let (mut sampled, mut edges, mut budget) = (0, 0, Budget(1 << 16));
        for at in self.numbers.positions().step_by(1 + self.count() / SAMPLES) {
            let looked = self.forward_edges(self.open.cell_at(at), &mut budget, |_, _| edges += 1);
            sampled += u32::from(looked.is_some());
        }
        f64::from(edges) / f64::from(sampled.max(1))
    }

    /// Reports a corner's edges to the corners with higher numbers.
    pub fn forward_edges(
        &self,
        corner: Cell,
        budget: &mut Budget,
        mut found: impl FnMut(u32, Span),
    ) -> Option<()> {
        let (from, found) = (self.positions(corner), &mut found);
        let south = self.scan_straight::<1, 0>(from, budget, found)?;
        let east = self.scan_straight::<0, 1>(from, budget, found)?;
        if !self.clear_by_row[0].get(from.by_row) {
            self.sweep::<1, 1>(from, south[0], east[0], budget, found)?;
        }
        if !self.clear_by_row[1].get(from.by_row) {
            let west = self.clear_cells::<0, -1>(from, 1, usize::MAX);
            budget.spend(west / CELLS_PER_WORK)?;
            self.sweep::<1, -1>(from, south[1], west, budget, found)?;
        }
        Some(())
    }

    /// Reports the first corner along a straight line. Returns the number of clear cells for each
    /// slant.
    #[inline]
    fn scan_straight<const DOWN: i32, const RIGHT: i32>(
        &self,
        from: Positions,
        budget: &mut Budget,
        found: &mut impl FnMut(u32, Span),
    ) -> Option<[usize; 2]> {
        let clear = [0, 1].map(|slant| self.clear_cells::<DOWN, RIGHT>(from, slant, usize::MAX));
        let steps = clear[0].min(clear[1]) as i32 + 1;
        let stride = DOWN as isize * self.open.pitch() as isize + RIGHT as isize;
        let stop = from.by_row.wrapping_add_signed(stride * steps as isize);
        if self.open.get(stop) {
            self.report(stop, Span::new(DOWN * steps, RIGHT * steps), found);
        }
        budget.spend(2 + (clear[0] + clear[1]) / CELLS_PER_WORK)?;
        Some(clear)
    }

    /// Reports the corners in one quadrant, whose two edges are clear for `along` rows and `across`
    /// columns. It repeats a vertical or diagonal step and scans sideways after each. A scan never
    /// goes as far as one before it was stopped.
    fn sweep<const DOWN: i32, const RIGHT: i32>(
        &self,
        from: Positions,
        mut along: usize,
        mut across: usize,
        budget: &mut Budget,
        found: &mut impl FnMut(u32, Span),
    ) -> Option<()> {
        let (slant, mut at) = (usize::from(DOWN != RIGHT), from);
        // Reports the cell that lies `rows` and `cols` beyond `at`, unless it is a wall.
        let mut report = |at: Positions, taken: [usize; 2], rows: usize, cols: usize| {
            let shift = (DOWN as isize * (rows * self.open.pitch()) as isize)
                + RIGHT as isize * cols as isize;
            let stop = at.by_row.wrapping_add_signed(shift);
            if self.open.get(stop) {
                let span = Span::new(
                    DOWN * (taken[0] + rows) as i32,
                    RIGHT * (taken[1] + cols) as i32,
                );
                self.report(stop, span, found);
            }
        };
        if self.connectivity == Connectivity::Four {
            for rows in 1..=along {
                if across == 0 {
                    break;
                }
                at = self.after::<DOWN, 0>(at);
                let clear = self.clear_cells::<0, RIGHT>(at, slant, across);
                if clear < across {
                    report(at, [rows, 0], 0, clear + 1);
                    across = clear;
                }
                budget.spend(1 + across / CELLS_PER_WORK)?;
            }
            return Some(());
        }
        let mut steps = 0;
        while (across > 0 || self.open.get(self.after::<0, RIGHT>(at).by_row))
            && (along > 0 || self.open.get(self.after::<DOWN, 0>(at).by_row))
        {
            (at, steps) = (self.after::<DOWN, RIGHT>(at), steps + 1);
            if !self.clear_by_row[slant].get(at.by_row) {
                report(at, [steps; 2], 0, 0);
                break;
            }
            let clear = self.clear_cells::<0, RIGHT>(at, slant, across);
            if clear < across {
                report(at, [steps; 2], 0, clear + 1);
                across = clear;
            }
            let clear = self.clear_cells::<DOWN, 0>(at, slant, along);
            if clear < along {
                report(at, [steps; 2], clear + 1, 0);
                along = clear;
            }
            budget.spend(1 + (across + along) / CELLS_PER_WORK)?;
        }
        Some(())
    }

    /// Not inlined, which keeps the loops in [`Self::sweep`] small.
    #[inline(never)]
    fn report(&self, corner: usize, span: Span, found: &mut impl FnMut(u32, Span)) {
        found(self.numbers.rank(corner), span);
    }

    /// The number of clear cells in a straight line. It may stop counting once it reaches `limit`.
    #[inline]
    fn clear_cells<const DOWN: i32, const RIGHT: i32>(
        &self,
        from: Positions,
        slant: usize,
        limit: usize,
    ) -> usize {
        let (lines, at) = match DOWN {
            0 => (&self.clear_by_row[slant], from.by_row),
            _ => (&self.clear_by_column[slant], from.by_column),
        };
        if DOWN + RIGHT > 0 {
            lines.run::<true>(at + 1, limit)
        } else {
            lines.run::<false>(at - 1, limit)
        }
    }

    fn positions(&self, cell: Cell) -> Positions {
        Positions {
            by_row: self.open.position(cell.row, cell.col),
            by_column: self.clear_by_column[0].position(cell.col, cell.row),
        }
    }

    #[inline]
    fn after<const DOWN: i32, const RIGHT: i32>(&self, from: Positions) -> Positions {
        let shift = |lines: &BitLines, across: i32, along: i32| {
            across as isize * lines.pitch() as isize + along as isize
        };
        let columns = &self.clear_by_column[0];
        Positions {
            by_row: (from.by_row).wrapping_add_signed(shift(&self.open, DOWN, RIGHT)),
            by_column: (from.by_column).wrapping_add_signed(shift(columns, RIGHT, DOWN)),
        }
    }
}
