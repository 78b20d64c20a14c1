//! A maze, with the layouts and statistics that searches derive from it.

use std::sync::OnceLock;

use super::layout::{BitLines, CostRange, neighbour_masks};
use crate::maze::{Diagonal, Maze};

/// A maze ready to be searched, from any number of threads.
///
/// Each layout is derived when first needed, so a query pays only for what its method reads, and
/// a batch pays once.
#[derive(Debug)]
pub struct Terrain {
    maze: Maze,
    four_neighbours: OnceLock<Vec<u8>>,
    eight_neighbours: OnceLock<Vec<u8>>,
    rows: OnceLock<BitLines>,
    columns: OnceLock<BitLines>,
    cost_range: OnceLock<CostRange>,
}

impl Terrain {
    pub fn new(maze: Maze) -> Self {
        Self {
            maze,
            four_neighbours: OnceLock::new(),
            eight_neighbours: OnceLock::new(),
            rows: OnceLock::new(),
            columns: OnceLock::new(),
            cost_range: OnceLock::new(),
        }
    }

    pub fn maze(&self) -> &Maze {
        &self.maze
    }

    /// An upper bound on the memory of the maze and of every layout that it may ever derive.
    pub fn memory_bound(&self) -> usize {
        size_of::<Self>() + self.maze.bytes() + 2 * self.cells() + self.bit_lines_bytes()
    }

    pub(super) fn cells(&self) -> usize {
        self.maze.cells().len()
    }

    /// The size of [`Self::rows`] and [`Self::columns`] together.
    pub(super) fn bit_lines_bytes(&self) -> usize {
        let (height, width) = (self.maze.height(), self.maze.width());
        BitLines::bytes_for(height, width) + BitLines::bytes_for(width, height)
    }

    /// Each cell's open neighbours, among those that the rule may step to.
    pub(super) fn neighbours(&self, diagonal: Diagonal) -> &[u8] {
        let (layout, directions) = match diagonal {
            Diagonal::Never => (&self.four_neighbours, 4),
            _ => (&self.eight_neighbours, 8),
        };
        layout.get_or_init(|| neighbour_masks(&self.maze, directions))
    }

    pub(super) fn rows(&self) -> &BitLines {
        self.rows.get_or_init(|| BitLines::rows_of(&self.maze))
    }

    pub(super) fn columns(&self) -> &BitLines {
        self.columns.get_or_init(|| self.rows().transposed())
    }

    pub(super) fn cost_range(&self) -> CostRange {
        match self.maze.costs() {
            None => CostRange::UNIT,
            Some(costs) => {
                *(self.cost_range).get_or_init(|| CostRange::of(self.maze.cells(), costs))
            }
        }
    }

    /// Whether the fewest steps are always the cheapest.
    pub(super) fn steps_cost_the_same(&self, diagonal: Diagonal) -> bool {
        diagonal == Diagonal::Never && self.cost_range().is_uniform()
    }
}
