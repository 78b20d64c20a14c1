//! A maze as one kind of agent finds it.
//!
//! Size, radius, terrain costs and a picture's margin are functions from a maze to a maze. They are
//! applied once, and every search and index then serves the result without knowing of them.

mod body;
mod changes;
mod cover;
mod positions;
mod resolve;

use std::sync::Arc;

pub use body::Body;
pub use changes::Changes;
pub use cover::Cover;
pub use resolve::{Gait, Lens, Obstacles, Resolved, distance_in_cells};

use crate::general::Network;
use crate::maze::{Diagonal, Grid, Rectangle};
use crate::search::Floor;

/// A maze keeps this many views besides its plain one, the least recently used leaving first.
pub const MOST_VIEWS: usize = 32;

#[derive(Debug)]
pub struct View {
    network: Network,
    floor: Option<Floor>,
}

/// What may search a view.
#[derive(Clone, Copy)]
pub enum Ground<'a> {
    /// The grid loops and the indexes honour every rule that is left.
    Floor(&'a Floor),
    /// Only the general search honours the rule that is named.
    Network(&'a Network, &'static str),
}

impl View {
    /// A maze whose cells are the agent's positions as they stand.
    pub fn new(positions: Grid) -> Self {
        let positions = Arc::new(positions);
        Self {
            floor: Floor::new(positions.clone()),
            network: Network::new(positions),
        }
    }

    pub fn through(lens: &Lens, maze: &Grid) -> Self {
        let count = maze.cells().len();
        let (mut cells, mut costs) = (
            vec![0; count],
            lens.has_costs(maze).then(|| vec![0.0; count]),
        );
        positions::write(
            lens,
            maze,
            Rectangle::of(maze),
            &mut cells,
            costs.as_deref_mut(),
        );
        Self::new(maze.with_positions(cells, costs))
    }

    /// As [`Self::through`], from this same view of an earlier version: only what the changes
    /// reach is worked out again.
    #[must_use]
    pub fn patched(&self, lens: &Lens, maze: &Grid, changes: &Changes) -> Self {
        let Some(parts) = changes.reaching(lens.body, maze) else {
            return Self::through(lens, maze);
        };
        let old = self.positions();
        let (mut cells, mut costs) = (old.cells().to_vec(), old.costs().map(<[_]>::to_vec));
        for part in parts {
            positions::write(lens, maze, part, &mut cells, costs.as_deref_mut());
        }
        Self::new(maze.with_positions(cells, costs))
    }

    /// An upper bound on the memory that making a view takes.
    pub fn bytes_to_make(lens: &Lens, maze: &Grid) -> usize {
        let costs = usize::from(lens.has_costs(maze)) * size_of::<f64>();
        // A disc also takes a few numbers for each row that it reaches.
        let (cells, rows) = (maze.cells().len(), maze.height() as usize);
        maze.bytes() + cells * (2 * costs + 2 + size_of::<u32>()) + 4 * rows + 1024
    }

    /// An upper bound on its memory, with every layout that it may ever derive.
    pub fn memory_bound(&self) -> usize {
        let maze = self.positions();
        let floor = self
            .floor
            .as_ref()
            .map_or(maze.bytes(), Floor::memory_bound);
        size_of::<Self>() + floor + Network::bytes_for(maze)
    }

    /// Open where the agent can stand, at what it pays to get there.
    pub fn positions(&self) -> &Grid {
        self.network.maze()
    }

    /// It honours every rule, at some cost in speed.
    pub fn network(&self) -> &Network {
        &self.network
    }

    /// The only way to a view's [`Floor`], and so to every fast path and index.
    pub fn ground(&self, gait: Gait) -> Ground<'_> {
        // No `..`, so that a new rule has to be judged here.
        let Gait {
            diagonal,
            turn_cost,
        } = gait;
        let rule = match &self.floor {
            _ if turn_cost > 0.0 => "turn costs",
            None if self.positions().links().is_empty() => "one-way cells",
            None => "links",
            Some(floor) if diagonal == Diagonal::Never || floor.maze().inner_walls().is_none() => {
                return Ground::Floor(floor);
            }
            Some(_) => "diagonal steps among walls between cells",
        };
        Ground::Network(&self.network, rule)
    }
}

impl<'a> Ground<'a> {
    pub fn floor(self) -> Option<&'a Floor> {
        match self {
            Self::Floor(floor) => Some(floor),
            Self::Network(..) => None,
        }
    }
}
