//! A flow field: the way to the nearest goal from every cell.

use super::best_first::BestFirst;
use super::marks::{ORIGIN, SETTLED, arrival};
use super::memory::workspace_bound;
use super::method::Method;
use super::{Meter, Progress, Terrain, Workspace};
use crate::maze::{Cell, Diagonal, Move};

/// Dijkstra's search, run backward from all the goals at once.
pub struct Field {
    dijkstra: BestFirst,
    workspace: Workspace,
}

impl Field {
    /// An upper bound on the memory of a field that is given a fresh workspace.
    pub fn memory_bound(terrain: &Terrain, diagonal: Diagonal) -> usize {
        workspace_bound(terrain, diagonal, &[Method::BucketAStar])
    }

    /// The goals are open cells. Cells that cost more than `max_cost` count as unreachable.
    pub fn new(
        terrain: &Terrain,
        goals: &[Cell],
        diagonal: Diagonal,
        max_cost: f64,
        mut workspace: Workspace,
    ) -> Self {
        workspace.0.mark_goals(terrain.maze(), &[]);
        let dijkstra = BestFirst::new(terrain, &[], diagonal)
            .in_any_order(terrain)
            .backward(max_cost)
            .start(terrain, goals, &mut workspace.0);
        Self {
            dijkstra,
            workspace,
        }
    }

    /// Returns whether the field is complete.
    pub fn advance(&mut self, terrain: &Terrain, budget: usize) -> bool {
        let (scratch, meter) = (&mut *self.workspace.0, &mut Meter::new(budget));
        let progress = self.dijkstra.advance(terrain, scratch, meter, &mut ());
        matches!(progress, Progress::Exhausted)
    }

    /// A cell's cost to the nearest goal, infinite if it has none, and its first move there.
    pub fn at(&self, terrain: &Terrain, cell: Cell) -> (f64, Option<Move>) {
        let (scratch, offset) = (&*self.workspace.0, terrain.maze().offset(cell));
        let mark = scratch.marks.as_slice()[offset];
        if mark & SETTLED == 0 {
            return (f64::INFINITY, None);
        }
        let next_move = (mark & ORIGIN == 0).then(|| arrival(mark).opposite());
        (scratch.costs[offset], next_move)
    }

    pub fn into_workspace(self) -> Workspace {
        self.workspace.wiped()
    }
}
