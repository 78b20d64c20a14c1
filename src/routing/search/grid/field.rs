//! Computes a flow field: for every cell, the cost to the nearest goal and the first move toward it
//! (Emerson, "Crowd Pathfinding and Steering Using Flow Field Tiles", Game AI Pro, 2013).

use super::best_first::BestFirst;
use super::marks::{ORIGIN, SETTLED, arrival};
use super::workspace::Scratch;
use super::{PreparedGrid, Progress, WorkMeter, Workspace};
use crate::maze::{Cell, Diagonal, Move};

/// A resumable Dijkstra search that runs backward from all the goals at once.
pub struct Field {
    dijkstra: BestFirst,
    workspace: Workspace,
}

impl Field {
    /// An upper bound on the memory of a workspace that starts empty.
    pub fn memory_bound(prepared: &PreparedGrid, _: Diagonal) -> usize {
        BestFirst::buffer_sizes_in_any_order(prepared).bytes()
    }

    /// The memory, in addition to [`Self::memory_bound`], for these goals and blocked cells.
    pub fn bytes_for(prepared: &PreparedGrid, goals: &[Cell], blocked: &[Cell]) -> usize {
        size_of_val(goals) + Scratch::bytes_for_blocked(prepared.cells(), blocked.len())
    }

    /// Starts the search. The goals must be open cells. The blocked cells must be sorted, and count
    /// as walls. A cell whose cost exceeds `max_cost` counts as unreachable.
    pub fn avoiding(
        prepared: &PreparedGrid,
        goals: &[Cell],
        diagonal: Diagonal,
        blocked: &[Cell],
        max_cost: f64,
        mut workspace: Workspace,
    ) -> Self {
        let mut goals = std::borrow::Cow::from(goals);
        if !blocked.is_empty() {
            (goals.to_mut()).retain(|goal| blocked.binary_search(goal).is_err());
        }
        workspace
            .0
            .mark_blocked(prepared.maze(), blocked.iter().copied());
        workspace.0.mark_goals(prepared.maze(), []);
        let dijkstra = BestFirst::new(prepared, &[], diagonal)
            .in_any_order(prepared)
            .backward(max_cost)
            .start(prepared, &goals, &mut workspace.0);
        Self {
            dijkstra,
            workspace,
        }
    }

    /// Starts a search in the other direction, which gives each cell's cost from an open cell.
    pub fn outward(
        prepared: &PreparedGrid,
        origin: Cell,
        diagonal: Diagonal,
        mut workspace: Workspace,
    ) -> Self {
        workspace.0.mark_goals(prepared.maze(), []);
        let dijkstra = BestFirst::new(prepared, &[], diagonal).in_any_order(prepared);
        Self {
            dijkstra: dijkstra.start(prepared, &[origin], &mut workspace.0),
            workspace,
        }
    }

    /// Does about `budget` units of work, and returns whether the field is complete.
    pub fn advance(&mut self, prepared: &PreparedGrid, budget: usize) -> bool {
        let (scratch, meter) = (&mut *self.workspace.0, &mut WorkMeter::new(budget));
        let progress = self.dijkstra.advance(prepared, scratch, meter, &mut ());
        matches!(progress, Progress::Exhausted)
    }

    /// A cell's cost to the nearest goal, which is infinite if it cannot reach one, and its first
    /// move.
    pub fn at(&self, prepared: &PreparedGrid, cell: Cell) -> (f64, Option<Move>) {
        let (scratch, offset) = (&*self.workspace.0, prepared.maze().offset(cell));
        let mark = scratch.marks.as_slice()[offset];
        if mark & SETTLED == 0 {
            return (f64::INFINITY, None);
        }
        let next_move = (mark & ORIGIN == 0).then(|| arrival(mark).opposite());
        (scratch.costs[offset], next_move)
    }

    pub fn into_workspace(self) -> Workspace {
        self.workspace.cleared()
    }
}
