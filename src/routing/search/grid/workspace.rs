//! The working memory of the grid searches, which is reused from one search to the next.

use super::frontier::{BucketFrontier, Heap, JumpPoints, Queue, TileLayers};
use super::jump_cache::JumpCache;
use super::marks::{GOAL, Marks};
use crate::maze::{Cell, Grid, Move};
use crate::routing::search::buffers::capacity_bytes;
use crate::routing::search::queue::DialBuckets;

/// Reusable memory for any grid search, on a maze of any size.
#[derive(Debug, Default)]
pub struct Workspace(pub(super) Box<Scratch>);

impl Workspace {
    /// The memory that it holds.
    pub fn bytes(&self) -> usize {
        let Scratch {
            marks,
            blocked_moves,
            costs,
            parents,
            queues,
            heap,
            buckets,
            tiles,
            dial,
            jump_points,
            jump_cache,
        } = &*self.0;
        size_of::<Scratch>()
            + marks.bytes()
            + blocked_moves.bytes()
            + capacity_bytes(costs)
            + capacity_bytes(parents)
            + queues.iter().map(Queue::bytes).sum::<usize>()
            + heap.bytes()
            + buckets.as_deref().map_or(0, BucketFrontier::bytes)
            + tiles.bytes()
            + dial.bytes()
            + jump_points.bytes()
            + jump_cache.bytes()
    }

    /// Clears what a search has written, so that the next search does not have to.
    pub(super) fn cleared(mut self) -> Self {
        self.0.marks.clear();
        self.0.blocked_moves.clear();
        self.0.tiles.clear();
        self
    }
}

/// The buffers inside a [`Workspace`]. Each method uses only some of them.
#[derive(Debug, Default)]
pub struct Scratch {
    pub marks: Marks,
    /// For each cell, a bit for each move that leads to a blocked cell.
    pub blocked_moves: Marks,
    /// Each cell's cost so far. It is never cleared, so an entry is valid only if its cell is
    /// marked as reached.
    pub costs: Vec<f64>,
    /// Each cell's parent, which is valid under the same condition. The fast jump point search
    /// keeps its slot table here instead.
    pub parents: Vec<u32>,
    pub queues: [Queue; 2],
    pub heap: Heap,
    /// Allocated by the first search that needs it.
    pub buckets: Option<Box<BucketFrontier>>,
    pub tiles: TileLayers,
    pub dial: DialBuckets<u32>,
    pub jump_points: JumpPoints,
    pub jump_cache: JumpCache,
}

impl Scratch {
    /// Clears the marks, and then marks the goals.
    pub fn mark_goals(&mut self, maze: &Grid, goals: impl IntoIterator<Item = Cell>) {
        self.marks.reset(maze.cells().len());
        let mut marks = self.marks.edit();
        for goal in goals {
            marks.set(maze.offset(goal), GOAL);
        }
    }

    pub fn bytes_for_blocked(cells: usize, blocked: usize) -> usize {
        usize::from(blocked > 0) * Marks::bytes_for(cells)
    }

    /// Records every move that leads into a blocked cell.
    pub fn mark_blocked(&mut self, maze: &Grid, blocked: impl Iterator<Item = Cell>) {
        let mut blocked = blocked.peekable();
        if blocked.peek().is_none() {
            return;
        }
        self.blocked_moves.reset(maze.cells().len());
        let mut blocked_moves = self.blocked_moves.edit();
        for blocked in blocked {
            for step in Move::ALL {
                let neighbour = step.from(blocked);
                if maze.contains(neighbour) {
                    blocked_moves.add(maze.offset(neighbour), 1 << step.opposite() as u8);
                }
            }
        }
    }
}
