//! A cached view with one call's blocked cells and zones applied to it.
//!
//! Zones that raise costs take one of two forms. For a single search they stay a short list of
//! positions and costs, which the state-space search reads, so its time and memory do not depend on
//! the maze's size. Where many searches share them, as in a batch or a matrix, they are written once
//! into a copy of the view, which every grid loop can then search.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::obstacles::Obstacles;
use super::positions::Patch;
use super::{Backend, Body, Footprint, MotionModel, Overlay, View, ViewKey};
use crate::maze::{BlockedCells, Cell, Grid, Rectangle, Turning};
use crate::routing::search::state_space::Walk;

/// The smallest side of the tiles in which a square agent's costs are recomputed.
const MIN_TILE_SIDE: u32 = 16;

/// The maze as one call finds it. A clone shares the view and every overlay applied so far, so a
/// batch applies its own overlay once and gives each query a clone.
#[derive(Clone)]
pub struct CallView {
    cached: Arc<View>,
    /// A copy of the cached view, with zones written into its costs.
    copy: Option<Arc<View>>,
    /// A batch's overlay comes first, and then the query's own.
    overlays: Vec<Arc<AppliedOverlay>>,
    /// The positions that cost more than [`Self::view`] says, with their costs, sorted.
    raised_costs: Vec<(Cell, f64)>,
}

struct AppliedOverlay {
    obstacles: Obstacles,
    /// The zones' factor on each of their cells, sorted.
    factors: Vec<(Cell, f64)>,
}

impl From<Arc<View>> for CallView {
    #[inline]
    fn from(cached: Arc<View>) -> Self {
        Self {
            cached,
            copy: None,
            overlays: Vec::new(),
            raised_costs: Vec::new(),
        }
    }
}

impl CallView {
    /// An upper bound on the memory of [`Self::with_overlay`].
    #[inline]
    pub fn bytes_to_overlay(maze: &Grid, view_key: &ViewKey, overlay: &Overlay) -> usize {
        if overlay.is_empty() {
            return 0;
        }
        let (body, cells) = (view_key.body, maze.cells().len());
        let obstacles = Obstacles::bytes_for(body, overlay.max_blocked_cells(), maze);
        let costly = overlay.max_costly_cells();
        let (raised, patch) = match body {
            Body::Square(_) if costly > 0 => {
                let side = 2 * tile_side(view_key) as usize;
                let rows = side.min(maze.height() as usize);
                let area = rows * side.min(maze.width() as usize);
                let raised = costly.saturating_mul(body.side().saturating_pow(2));
                (
                    raised.min(cells),
                    Patch::bytes_for(view_key, true, area, rows),
                )
            }
            _ => (costly, 0),
        };
        obstacles + patch + 2 * size_of::<(Cell, f64)>() * (costly + raised) + 1024
    }

    /// An upper bound on the memory of [`Self::flattened`], with all that searches may derive from it.
    pub fn bytes_to_flatten(view: &View, overlay: &Overlay) -> usize {
        // The copy may have costs, and a layout of them, where the original has none.
        let costs = (size_of::<f64>() + 1) * view.positions().cells().len();
        usize::from(overlay.raises_costs()) * (view.memory_bound() + costs)
    }

    /// Applies an overlay. `view_key` is the one that the view was made with.
    #[must_use]
    #[inline]
    pub fn with_overlay(mut self, maze: &Grid, view_key: &ViewKey, overlay: &Overlay) -> Self {
        if !overlay.is_empty() {
            self.apply(maze, view_key, overlay);
        }
        self
    }

    fn apply(&mut self, maze: &Grid, view_key: &ViewKey, overlay: &Overlay) {
        assert!(self.raised_costs.is_empty(), "flatten an earlier overlay");
        let positions = self.copy.as_ref().unwrap_or(&self.cached).positions();
        let applied = Arc::new(AppliedOverlay {
            obstacles: Obstacles::new(view_key.body, overlay.blocked_cells(), positions),
            factors: overlay.cost_factors(),
        });
        self.overlays.push(applied.clone());
        self.raised_costs = match view_key.body {
            Body::Square(side) => self.raised_for_square(maze, view_key, side, &applied.factors),
            // These pay for the cell at their centre.
            Body::Cell | Body::Disc(_) => (applied.factors.iter())
                .filter(|&&(cell, _)| positions.is_open(cell))
                .map(|&(cell, factor)| (cell, positions.cost(cell) * factor))
                .collect(),
        };
    }

    /// A square pays for the most expensive cell under it, so its costs are recomputed from the maze
    /// in each tile where it can cover one of the `changed` cells.
    fn raised_for_square(
        &self,
        maze: &Grid,
        view_key: &ViewKey,
        side: u32,
        changed: &[(Cell, f64)],
    ) -> Vec<(Cell, f64)> {
        let (positions, tile_side) = (self.view().positions(), tile_side(view_key));
        let corner = |index: u32| index - index % tile_side;
        let mut tiles = BTreeSet::new();
        for &(cell, _) in changed {
            for row in [cell.row.saturating_sub(side - 1), cell.row] {
                let cols = [cell.col.saturating_sub(side - 1), cell.col];
                tiles.extend(cols.map(|col| Cell::new(corner(row), corner(col))));
            }
        }
        let factors: Vec<_> = self.overlays.iter().map(|it| &it.factors[..]).collect();
        let mut raised = Vec::new();
        for first in tiles {
            let tile = Rectangle::at(first).grown(0, tile_side - 1, maze);
            let patch = Patch::new(view_key, maze, tile, &factors);
            let open = tile.cells().filter(|&cell| positions.is_open(cell));
            let costs = open.map(|cell| (cell, patch.cost(cell)));
            raised.extend(costs.filter(|&(cell, cost)| cost > positions.cost(cell)));
        }
        raised.sort_unstable_by_key(|&(cell, _)| cell);
        raised
    }

    /// Writes the raised costs into a copy of the view, if there are any.
    #[must_use]
    pub fn flattened(mut self) -> Self {
        if self.raised_costs.is_empty() {
            return self;
        }
        let raised_costs = std::mem::take(&mut self.raised_costs);
        let positions = self.positions();
        let uniform = || vec![1.0; positions.cells().len()];
        let mut costs = positions.costs().map_or_else(uniform, <[_]>::to_vec);
        for (cell, cost) in raised_costs {
            costs[positions.offset(cell)] = cost;
        }
        let copy = positions.with_positions(positions.cells().to_vec(), Some(costs));
        self.copy = Some(Arc::new(View::new(copy)));
        self
    }

    /// The memory that it holds beyond the cached view, or may come to hold.
    pub fn memory_bound(&self) -> usize {
        let overlay = |it: &Arc<AppliedOverlay>| {
            it.obstacles.bytes() + it.factors.capacity() * size_of::<(Cell, f64)>()
        };
        self.copy.as_ref().map_or(0, |copy| copy.memory_bound())
            + self.overlays.iter().map(overlay).sum::<usize>()
            + self.raised_costs.capacity() * size_of::<(Cell, f64)>()
    }

    /// Frees what only the resolving of endpoints needs. No blocked cells are known after this.
    pub fn forget_overlays(&mut self) {
        self.overlays = Vec::new();
    }

    /// The view that searches run on.
    #[inline]
    pub fn view(&self) -> &View {
        self.copy.as_ref().unwrap_or(&self.cached)
    }

    /// The view without any zones, which is the one that indexes are built for.
    #[inline]
    pub fn cached(&self) -> &View {
        &self.cached
    }

    /// The cells where the agent can stand, blocked cells aside. Read costs with [`Self::cost`].
    #[inline]
    pub fn positions(&self) -> &Grid {
        self.view().positions()
    }

    /// Whether zones make some position more expensive than it is in the cached view.
    #[inline]
    pub fn has_raised_costs(&self) -> bool {
        self.copy.is_some() || !self.raised_costs.is_empty()
    }

    /// The positions that cost more than [`Self::positions`] says, with their costs, sorted.
    pub fn raised_costs(&self) -> &[(Cell, f64)] {
        &self.raised_costs
    }

    /// The cost of entering a position by a straight step.
    #[inline]
    pub fn cost(&self, position: Cell) -> f64 {
        match (self.raised_costs).binary_search_by_key(&position, |&(cell, _)| cell) {
            Ok(index) => self.raised_costs[index].1,
            Err(_) => self.positions().cost(position),
        }
    }

    /// Whether zones make a position more expensive than it is in the cached view.
    pub fn is_raised(&self, position: Cell) -> bool {
        self.cost(position) > self.cached.positions().cost(position)
    }

    /// The kind of search that honours every rule here.
    #[inline]
    pub fn backend(&self, motion: MotionModel) -> Backend<'_> {
        match self.view().backend(motion) {
            Backend::Grid(_) if !self.raised_costs.is_empty() => {
                Backend::StateSpace(self.view().graph(), "zones that raise costs")
            }
            backend => backend,
        }
    }

    /// The rules for a state-space search that runs forward and may start in any heading.
    pub fn walk<'a>(&'a self, motion: MotionModel, blocked: &'a BlockedCells) -> Walk<'a> {
        // Every field is named, so that a new rule fails to compile until it is honoured.
        let MotionModel {
            diagonal,
            turn_cost,
            has_radius: _,
        } = motion;
        Walk {
            diagonal,
            turning: Turning {
                cost: turn_cost,
                heading: None,
            },
            blocked,
            raised_costs: &self.raised_costs,
            backward: false,
        }
    }

    /// An upper bound on the memory of [`Self::blocked_from`], and so on its work in bytes.
    #[inline]
    pub fn bytes_per_start(&self) -> usize {
        let bytes = |obstacles: &Obstacles| obstacles.bytes_per_start(self.positions());
        self.obstacles().map(bytes).sum()
    }

    fn obstacles(&self) -> impl Iterator<Item = &Obstacles> {
        self.overlays.iter().map(|overlay| &overlay.obstacles)
    }

    /// A blocked cell other than `own_cell` that the agent's body covers at a position.
    #[inline]
    pub fn obstacle_under(&self, position: Cell, own_cell: Cell) -> Option<Cell> {
        self.obstacles()
            .flat_map(|obstacles| obstacles.under(position, self.positions()))
            .find(|&cell| cell != own_cell)
    }

    /// Whether an agent that starts at `start` ignores any blocked cell.
    pub fn ignores_obstacles_from(&self, start: Cell) -> bool {
        self.obstacles()
            .any(|it| it.ignored_from(start, self.positions()).next().is_some())
    }

    /// The positions that are blocked for an agent that starts at `start`. The first overlay's list
    /// is shared and not copied, so a batch's blocked cells that are far away cost nothing here.
    #[inline]
    pub fn blocked_from(&self, start: Option<Cell>) -> BlockedCells {
        let reopened = |obstacles: &Obstacles| {
            start.map_or_else(Vec::new, |it| obstacles.reopened_from(it, self.positions()))
        };
        let (shared, added) = match &self.overlays[..] {
            [] => return BlockedCells::default(),
            [only] => (&only.obstacles, Vec::new()),
            [batch, query] => {
                let (mut added, free) = (
                    query.obstacles.positions.cells().to_vec(),
                    reopened(&query.obstacles),
                );
                added.retain(|cell| free.binary_search(cell).is_err());
                (&batch.obstacles, added)
            }
            _ => unreachable!("only a batch and its query have overlays"),
        };
        BlockedCells::new(shared.positions.clone(), reopened(shared), added)
    }
}

/// A tile is at least as wide as the border around its patch, which bounds the wasted work.
fn tile_side(view_key: &ViewKey) -> u32 {
    let (before, after) = view_key.reach();
    before.saturating_add(after).max(MIN_TILE_SIDE)
}
