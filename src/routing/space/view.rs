//! A view: the positions where one kind of agent can stand, and the searches that may run on them.

use std::sync::Arc;

use super::positions::Patch;
use super::{Changes, MotionModel, ViewKey};
use crate::maze::{Diagonal, Grid, Rectangle};
use crate::routing::search::grid::PreparedGrid;
use crate::routing::search::state_space::StateGraph;

/// The number of views that a maze keeps besides its plain one. The least recently used is evicted.
pub const MAX_VIEWS: usize = 32;

/// A maze in which a cell is open if the agent can stand there, and costs what the agent pays.
#[derive(Debug)]
pub struct View {
    graph: StateGraph,
    /// It ignores any one-way cells and links.
    prepared: PreparedGrid,
}

/// The kind of search that honours all of a call's rules on a view.
#[derive(Clone, Copy)]
pub enum Backend<'a> {
    /// The grid loops and the indexes honour every rule that the view has not applied.
    Grid(&'a PreparedGrid),
    /// Only the state-space search honours the rule that the string names.
    StateSpace(&'a StateGraph, &'static str),
}

impl View {
    /// The view of a maze whose cells are already the agent's positions.
    pub fn new(positions: Grid) -> Self {
        let positions = Arc::new(positions);
        Self {
            prepared: PreparedGrid::relaxed(positions.clone()),
            graph: StateGraph::new(positions),
        }
    }

    /// Builds the view of a maze that a key describes.
    pub fn through(view_key: &ViewKey, maze: &Grid) -> Self {
        let (cells, costs) = Patch::new(view_key, maze, Rectangle::of(maze), &[]).into_layers();
        Self::new(maze.with_positions(cells, costs))
    }

    /// As [`Self::through`], given the same view of an earlier version of the maze. Only the
    /// positions that the changes can affect are computed again.
    #[must_use]
    pub fn patched(&self, view_key: &ViewKey, maze: &Grid, changes: &Changes) -> Self {
        let old = self.positions();
        let Some(parts) = changes.affected(view_key, maze) else {
            return Self::through(view_key, maze);
        };
        let (mut cells, mut costs) = (old.cells().to_vec(), old.costs().map(<[_]>::to_vec));
        for part in parts {
            let patch = Patch::new(view_key, maze, part, &[]);
            patch.write(part, Rectangle::of(maze), &mut cells, costs.as_deref_mut());
        }
        Self::new(maze.with_positions(cells, costs))
    }

    /// An upper bound on the memory that building or patching a view takes.
    pub fn bytes_to_make(view_key: &ViewKey, maze: &Grid) -> usize {
        let (cells, has_costs) = (maze.cells().len(), view_key.has_costs(maze));
        let result = maze.bytes() + cells * (1 + usize::from(has_costs) * size_of::<f64>());
        result + Patch::bytes_for(view_key, has_costs, cells, maze.height() as usize)
    }

    /// An upper bound on its memory, including every layout that a search may derive from it.
    pub fn memory_bound(&self) -> usize {
        size_of::<Self>() + self.prepared.memory_bound() + StateGraph::bytes_for(self.positions())
    }

    /// The cells where the agent can stand, with the cost of entering each.
    #[inline]
    pub fn positions(&self) -> &Grid {
        self.graph.maze()
    }

    /// What the state-space search runs on. It honours every rule, but is slower than the grid loops.
    pub fn graph(&self) -> &StateGraph {
        &self.graph
    }

    /// The grid without its links and one-way cells, or `None` if the grid searches cannot take
    /// diagonal steps there.
    ///
    /// One-way cells and turn costs make no route cheaper, so the grid's costs are lower bounds on a
    /// maze without links. Use [`Self::backend`] for a search that honours every rule.
    #[inline]
    pub fn relaxed_grid(&self, diagonal: Diagonal) -> Option<&PreparedGrid> {
        let is_supported = diagonal == Diagonal::Never || self.positions().inner_walls().is_none();
        is_supported.then_some(&self.prepared)
    }

    /// The grid that indexes are built for. It is the [relaxed one](Self::relaxed_grid), but indexes
    /// also support one diagonal rule among walls between cells.
    #[inline]
    pub fn indexed_grid(&self, diagonal: Diagonal) -> Option<&PreparedGrid> {
        (self.relaxed_grid(diagonal))
            .or((diagonal == Diagonal::BothSidesOpen).then_some(&self.prepared))
    }

    /// Chooses the search that honours every rule.
    #[inline]
    pub fn backend(&self, motion: MotionModel) -> Backend<'_> {
        // Every field is named, so that a new rule fails to compile until it is handled here.
        let MotionModel {
            diagonal,
            turn_cost,
            // The view and the diagonal rule already allow for this.
            has_radius: _,
        } = motion;
        let maze = self.positions();
        let rule = match self.relaxed_grid(diagonal) {
            _ if turn_cost > 0.0 => "turn costs",
            _ if !maze.links().is_empty() => "links",
            _ if !maze.moves_are_two_way() => "one-way cells",
            Some(prepared) => return Backend::Grid(prepared),
            None => "diagonal steps among walls between cells",
        };
        Backend::StateSpace(&self.graph, rule)
    }
}

impl<'a> Backend<'a> {
    pub fn prepared(self) -> Option<&'a PreparedGrid> {
        match self {
            Self::Grid(prepared) => Some(prepared),
            Self::StateSpace(..) => None,
        }
    }
}
