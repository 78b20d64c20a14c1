//! The index for a maze with loops: a contraction hierarchy over the corners of its walls.
//!
//! [`corners`] turns the maze into a much smaller graph, and [`contract`] shrinks that to a core,
//! adding shortcuts. Some cheapest route between any two cells then climbs from the start through
//! ever later nodes, crosses the core, and descends to the goal. The top of a hierarchy is the dear
//! part to build, so contraction stops early and [`landmarks`] guide the [`query`] across the core.

mod contract;
mod corners;
mod graph;
mod landmarks;
mod legs;
mod network;
mod query;
mod side;
mod span;
mod witness;

use super::Answer;
use super::meter::{Budget, Meter};
use crate::maze::{Diagonal, Grid, Task};
use contract::contract;
use corners::Corners;
use graph::Graph;
use landmarks::Landmarks;
use legs::Legs;
use network::Network;
pub use query::Scratch;
use span::Ways;

const MOST_GOALS: usize = 64;

/// A smaller maze may take as much work as one of this many cells.
const FEWEST_CELLS_FOR_WORK: usize = 1 << 20;
const LINKING_WORK_PER_CELL: u64 = 32;
const CONTRACTING_WORK_PER_CELL: u64 = 64;

const KEPT_BYTES_PER_CELL: usize = 48;
const BUILDING_BYTES_PER_CELL: usize = 96;
/// A graph that needs more than this would be too slow to query anyway.
const MOST_BUILDING_BYTES: usize = 320 << 20;
/// Added to both limits for the sake of small mazes.
const GRACE_BYTES: usize = 64 << 10;

pub struct Hierarchy {
    corners: Corners,
    graph: Graph,
    legs: Legs,
    landmarks: Landmarks,
}

impl Hierarchy {
    /// The memory that the build's [`Meter`] may hand out.
    pub fn allowance(maze: &Grid) -> usize {
        (maze.cells().len() * BUILDING_BYTES_PER_CELL + GRACE_BYTES).min(MOST_BUILDING_BYTES)
    }

    pub fn memory_bound(maze: &Grid) -> usize {
        Self::allowance(maze) + Corners::memory_bound(maze) + witness::MEMORY_BOUND
    }

    /// For a maze whose cells all cost the same, with no walls between them. `None` if it takes
    /// too much work or memory, or would not beat a search.
    pub fn build(maze: &Grid, diagonal: Diagonal, meter: &mut Meter) -> Option<Self> {
        let ways = match diagonal {
            Diagonal::Never => Ways::Four,
            _ => Ways::Eight,
        };
        let cells = maze.cells().len().max(FEWEST_CELLS_FOR_WORK) as u64;
        let corners = Corners::find(maze, ways, meter)?;
        // Four-way routes slip between specks with hardly a detour, which is the plain search's best
        // case and a hierarchy's worst.
        if corners.ways == Ways::Four && corners.are_of_specks() {
            return None;
        }
        let most_bytes = maze.cells().len() * KEPT_BYTES_PER_CELL + GRACE_BYTES;

        let mut legs = Legs::default();
        let network = Network::of_corners(
            &corners,
            &mut legs,
            Budget(cells * LINKING_WORK_PER_CELL),
            meter,
        )?;
        let limits = contract::Limits {
            work: cells * CONTRACTING_WORK_PER_CELL,
            bytes: most_bytes - corners.bytes(),
        };
        let graph = contract(network, &mut legs, limits, meter)?;
        legs.shrink_to_fit();
        let landmark_bytes = graph.core().len() * Landmarks::BYTES_PER_NODE;
        if graph.bytes() + legs.bytes() + landmark_bytes > limits.bytes {
            return None;
        }
        let landmarks = Landmarks::choose(&graph, meter)?;
        Some(Self {
            corners,
            graph,
            legs,
            landmarks,
        })
    }

    pub fn bytes(&self) -> usize {
        self.corners.bytes() + self.graph.bytes() + self.legs.bytes() + self.landmarks.bytes()
    }

    /// The route to the goal that is the shortest way off.
    pub fn solve(&self, maze: &Grid, task: &Task, scratch: &mut Scratch) -> Option<Answer> {
        if task.goals.len() > MOST_GOALS {
            return None;
        }
        let goals = task
            .goals
            .iter()
            .copied()
            .filter(|&goal| maze.is_open(goal));
        scratch.search(self, task.start, goals)
    }
}
