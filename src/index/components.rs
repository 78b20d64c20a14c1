//! Which cells can reach which.
//!
//! A run is a stretch of one row that can be walked from end to end. Runs that touch are united,
//! so two open cells are joined by a route exactly when their runs have the same label.

use super::bits::{Bits, RankedBits, ones};
use crate::maze::{Cell, Diagonal, Grid};

/// The connected parts of one version of a maze, under one diagonal rule.
pub struct Components {
    /// Set at the first cell of each run.
    runs: RankedBits,
    /// For each run, the first run of its component.
    labels: Vec<u32>,
}

impl Components {
    /// The most memory that [`Self::build`] holds at once.
    pub fn memory_bound(maze: &Grid) -> usize {
        let cells = maze.cells().len();
        let most_runs = match maze.inner_walls() {
            Some(_) => cells,
            None => maze.height() as usize * maze.width().div_ceil(2) as usize,
        };
        // A byte a cell covers the few bit sets.
        most_runs * size_of::<u32>() + cells + 64
    }

    pub fn build(maze: &Grid, diagonal: Diagonal) -> Self {
        let (count, width) = (maze.cells().len(), maze.width() as usize);
        let open = Bits::where_zero(maze.cells());
        let mut first_column = Bits::zeros(count);
        (0..count)
            .step_by(width)
            .for_each(|at| first_column.set(at));
        let gaps = (maze.inner_walls()).map(|walls| {
            (
                Bits::where_zero(&walls.east),
                Bits::where_zero(&walls.south),
            )
        });

        let runs = RankedBits::new(Bits::from_words(count, |at| {
            let gap = gaps.as_ref().map_or(!0, |(east, _)| east.behind(at, 1));
            open.from(at) & !(open.behind(at, 1) & gap & !first_column.from(at))
        }));
        let mut this = Self {
            labels: (0..runs.count() as u32).collect(),
            runs,
        };
        for at in (0..count).step_by(64) {
            let (here, below) = (open.from(at), open.from(at + width));
            let worth_uniting = match &gaps {
                Some((_, south)) => south.from(at),
                // Two runs first touch where one of them begins.
                None => this.runs.bits.from(at) | this.runs.bits.from(at + width),
            };
            for upper in ones(at, here & below & worth_uniting) {
                this.unite(upper, upper + width);
            }
            // Only a step between two walls joins what straight steps do not.
            if diagonal == Diagonal::Always && gaps.is_none() {
                let (beside, across) = (open.from(at + 1), open.from(at + width + 1));
                let crossed = (here ^ beside) & (here ^ below) & !(here ^ across);
                for left in ones(at, crossed & !first_column.from(at + 1)) {
                    if open.get(left) {
                        this.unite(left, left + width + 1);
                    } else {
                        this.unite(left + 1, left + width);
                    }
                }
            }
        }
        // A parent comes before its children, so one pass flattens every chain.
        for run in 0..this.labels.len() {
            this.labels[run] = this.labels[this.labels[run] as usize];
        }
        this
    }

    pub fn bytes(&self) -> usize {
        self.runs.bytes() + size_of_val(&*self.labels)
    }

    /// False if no route joins them, or either is a wall. Both lie inside the maze.
    pub fn connects(&self, maze: &Grid, one: Cell, other: Cell) -> bool {
        let label = |cell| self.labels[self.runs.rank(maze.offset(cell)) as usize];
        maze.is_open(one) && maze.is_open(other) && label(one) == label(other)
    }

    fn unite(&mut self, one: usize, other: usize) {
        let one = self.root(self.runs.rank(one));
        let other = self.root(self.runs.rank(other));
        self.labels[one.max(other) as usize] = one.min(other);
    }

    fn root(&mut self, mut run: u32) -> u32 {
        while self.labels[run as usize] != run {
            let grandparent = self.labels[self.labels[run as usize] as usize];
            self.labels[run as usize] = grandparent;
            run = grandparent;
        }
        run
    }
}
