//! The connected components of a grid, which show without a search that no route exists.
//!
//! It uses run-based labelling (He, Chao and Suzuki, "A run-based two-scan labeling algorithm",
//! 2008). A *run* is a maximal stretch of one row that can be walked from end to end. Runs that
//! touch are merged with a union-find.
//!
//! Invariant: a route joins two open cells if and only if their runs have the same label.

use super::ranks::{Ranks, ones};
use crate::maze::{Algorithm, Cell, Diagonal, SearchTask, Solution};
use crate::routing::search::grid::{BitLines, PreparedGrid};
use crate::union_find::UnionFind;

/// The number of cells that one read of [`BitLines`] always returns, rounded down to whole bytes.
const WORD: usize = 56;

/// The connected components of one grid, under one diagonal rule.
pub struct Components {
    diagonal: Diagonal,
    /// A set bit at the first cell of each run. A run's number is the rank of that bit.
    runs: Ranks,
    /// For each run, the number of the first run in its component.
    labels: Vec<u32>,
}

impl Components {
    /// An upper bound on the memory that [`Self::build`] holds at once.
    pub fn memory_bound(prepared: &PreparedGrid) -> usize {
        let maze = prepared.maze();
        let max_runs = match maze.inner_walls() {
            Some(_) => maze.cells().len(),
            None => maze.height() as usize * maze.width().div_ceil(2) as usize,
        };
        let lines = BitLines::bytes_for(maze.height(), maze.width());
        max_runs * size_of::<u32>() + 3 * lines + Ranks::bytes_for(8 * lines)
    }

    pub fn build(prepared: &PreparedGrid, diagonal: Diagonal) -> Self {
        let (maze, open) = (prepared.maze(), prepared.rows());
        let gaps = (maze.inner_walls()).map(|walls| {
            [&walls.east, &walls.south].map(|walls| BitLines::where_zero(walls, maze.width()))
        });
        let (cells, pitch) = (|at| open.read::<true>(at), open.pitch());
        let starts = open.derived(|at| {
            let gap = (gaps.as_ref()).map_or(!0, |[east, _]| east.read::<true>(at - 1));
            cells(at) & !(cells(at - 1) & gap)
        });
        let runs = Ranks::from_words(open.positions().end, |at| starts.read::<true>(at));
        let mut sets = UnionFind::new(runs.count());
        let mut unite = |one: usize, other: usize| sets.union(runs.rank(one), runs.rank(other));
        for at in open.positions().step_by(WORD) {
            let each = |word: u64| ones(at, word & ((1 << WORD) - 1));
            let (here, below) = (cells(at), cells(at + pitch));
            let candidates = match &gaps {
                Some([_, south]) => south.read::<true>(at),
                // Two runs first touch at the start of one of them.
                None => starts.read::<true>(at) | starts.read::<true>(at + pitch),
            };
            for upper in each(here & below & candidates) {
                unite(upper, upper + pitch);
            }
            // A diagonal step adds a connection only where it passes between two walls.
            if diagonal == Diagonal::Always && gaps.is_none() {
                let (beside, across) = (cells(at + 1), cells(at + pitch + 1));
                for left in each((here ^ beside) & (here ^ below) & !(here ^ across)) {
                    if open.get(left) {
                        unite(left, left + pitch + 1);
                    } else {
                        unite(left + 1, left + pitch);
                    }
                }
            }
        }
        Self {
            diagonal,
            runs,
            labels: sets.into_labels(),
        }
    }

    pub fn bytes(&self) -> usize {
        self.runs.bytes() + size_of_val(&*self.labels)
    }

    /// Returns a "no route" solution if no goal can be reached, and otherwise `None`.
    pub fn solve(&self, prepared: &PreparedGrid, task: &SearchTask) -> Option<Solution> {
        let SearchTask {
            start,
            goals,
            algorithm,
            diagonal,
            // Blocked cells cannot connect two components.
            blocked: _,
            nearest,
        } = task;
        let may_answer = *algorithm == Algorithm::Auto && *diagonal == self.diagonal && !nearest;
        (may_answer && !self.reaches_any(prepared, *start, goals))
            .then(|| Solution::no_route(*start, "connected components", 0))
    }

    /// Whether a route joins the start to any of the goals. All cells must be inside the maze.
    pub fn reaches_any(&self, prepared: &PreparedGrid, start: Cell, goals: &[Cell]) -> bool {
        let label = self.label(prepared, start);
        label.is_some()
            && goals
                .iter()
                .any(|&goal| self.label(prepared, goal) == label)
    }

    /// The label of a cell's component, or `None` for a wall.
    pub fn label(&self, prepared: &PreparedGrid, cell: Cell) -> Option<u32> {
        let at = prepared.rows().position(cell.row, cell.col);
        (prepared.rows().get(at)).then(|| self.labels[self.runs.rank(at) as usize])
    }
}
