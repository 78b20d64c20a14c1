//! Computes the costs between two sets of cells, by one search for each row or for each column.

mod sweep;

use std::sync::{Arc, OnceLock};

use super::endpoints::{EndpointResolver, check_cells};
use super::{Request, Validated};
use crate::error::{Error, Result};
use crate::maze::{BlockedCells, Cell, Diagonal, Grid, Rules};
use crate::routing::search::grid::PreparedGrid;
use crate::routing::space::{CallView, Circle, MotionModel, ResolvedRules, distance_in_cells};
pub use sweep::Sweep;

pub type ValidatedBlock = Validated<BlockRequest>;

/// Cells, each with its index in the request's list.
type Endpoints = Vec<(usize, Cell)>;

/// The sources and targets of one [`Block`].
pub struct BlockRequest {
    sources: Endpoints,
    targets: Endpoints,
    /// The request's names for the two lists.
    fields: [&'static str; 2],
    snap: Circle,
}

/// A part of a matrix whose pairs share a view, with every endpoint resolved to a position.
///
/// As in a query, a picture's margin is open only to a pair that has an endpoint in it. A matrix
/// therefore has up to three blocks.
pub struct Block {
    view: CallView,
    motion: MotionModel,
    /// The blocked positions, for a source that ignores none of the blocked cells.
    blocked: BlockedCells,
    /// The same cells as a sorted list, which the grid loops take.
    blocked_list: Vec<Cell>,
    sources: Endpoints,
    /// For each source, the position that decides which blocked cells it ignores.
    own_cells: Vec<Cell>,
    targets: Endpoints,
    /// Whether each search starts from a target, instead of from a source.
    backward: bool,
    /// Whether some source ignores a blocked cell, so that the searches differ in what is blocked.
    sources_differ: bool,
    /// For each search, once it is known: for each end, whether it certainly cannot be reached.
    unreachable: Vec<OnceLock<Arc<[bool]>>>,
}

impl ValidatedBlock {
    /// Validates a matrix and splits it into blocks. `lists` are the sources and the targets, each
    /// with its name in the request.
    pub fn split(
        maze: &Grid,
        lists: [(&[Cell], &'static str); 2],
        rules: Rules,
        snap: f64,
    ) -> Result<Vec<Self>> {
        let rules = ResolvedRules::new(maze, rules)?;
        let snap = Circle::new(distance_in_cells(maze, snap).map_err(|e| e.within("snap"))?);
        for (cells, field) in lists {
            check_cells(maze, cells, field)?;
        }
        let by_margin = |(cells, _): (&[Cell], _)| -> (Endpoints, Endpoints) {
            (cells.iter().copied().enumerate()).partition(|it| maze.in_margin(it.1))
        };
        let (outer_sources, inner_sources) = by_margin(lists[0]);
        let (outer_targets, inner_targets) = by_margin(lists[1]);
        let all_targets = [&inner_targets[..], &outer_targets].concat();
        let blocks = [
            (false, inner_sources.clone(), inner_targets),
            (true, inner_sources, outer_targets),
            (true, outer_sources, all_targets),
        ];
        let has_pairs =
            |block: &(_, Endpoints, Endpoints)| !(block.1.is_empty() || block.2.is_empty());
        let validated = |(open_margin, sources, targets)| {
            let mut rules = rules.clone();
            rules.view_key.open_margin = open_margin;
            let request = BlockRequest {
                sources,
                targets,
                fields: lists.map(|(_, field)| field),
                snap,
            };
            Self { rules, request }
        };
        Ok(blocks
            .into_iter()
            .filter(has_pairs)
            .map(validated)
            .collect())
    }
}

impl Request for BlockRequest {
    type Resolved = Block;
    const SEARCHES_WIDELY: bool = true;

    fn memory_bound(&self) -> usize {
        let (sources, targets) = (self.sources.len(), self.targets.len());
        let unreachable = sources * (targets + 64);
        2 * size_of_val(&*self.sources) + size_of_val(&*self.targets) + unreachable
    }

    fn work(&self, maze: &Grid) -> usize {
        EndpointResolver::work_for(maze, self.snap, self.sources.len() + self.targets.len())
    }

    fn resolve(mut self, maze: &Grid, view: CallView, rules: &ResolvedRules) -> Result<Block> {
        let mut resolver = EndpointResolver::new(maze, &view, rules.view_key.body, Some(self.snap));
        let advise = |error: Error| error.advise("give an open cell");
        let [source_field, target_field] = self.fields;
        let mut own_cells = Vec::with_capacity(self.sources.len());
        for (index, cell) in &mut self.sources {
            let start = (resolver.start(*cell, advise))
                .map_err(|e| e.within(format_args!("{source_field}[{index}]")))?;
            *cell = start.position;
            own_cells.push(start.own_cell);
        }
        for (index, cell) in &mut self.targets {
            *cell = (resolver.goal(*cell, advise))
                .map_err(|e| e.within(format_args!("{target_field}[{index}]")))?;
        }
        let blocked = view.blocked_from(None);
        view.walk(rules.motion, &blocked)
            .check_size(view.view().graph())?;
        let sources_differ = own_cells.iter().any(|&it| view.ignores_obstacles_from(it));
        // A backward search serves all sources at once, so they must agree on what is blocked.
        let backward = self.targets.len() < self.sources.len() && !sources_differ;
        let sweeps = if backward {
            &self.targets
        } else {
            &self.sources
        }
        .len();
        Ok(Block {
            backward,
            sources_differ,
            unreachable: vec![OnceLock::new(); sweeps],
            blocked_list: blocked.to_vec(),
            blocked,
            view,
            motion: rules.motion,
            sources: self.sources,
            own_cells,
            targets: self.targets,
        })
    }
}

impl Block {
    /// The grid and the diagonal rule, if an index of the cached view may answer instead.
    pub fn on_grid(&self) -> Option<(&PreparedGrid, Diagonal)> {
        let prepared = self.view.backend(self.motion).prepared()?;
        let is_unchanged = self.blocked.is_empty() && !self.view.has_raised_costs();
        is_unchanged.then_some((prepared, self.motion.diagonal))
    }

    /// The grid whose components show which pairs have no route, and the diagonal rule. There is none
    /// if links may join the components.
    pub fn without_links(&self) -> Option<(&PreparedGrid, Diagonal)> {
        let (grid, diagonal) = (self.view.cached(), self.motion.diagonal);
        Some((grid.indexed_grid(diagonal)?, diagonal)).filter(|it| it.0.maze().links().is_empty())
    }

    /// Stops the searches from looking for ends that lie in another component than their origin.
    pub fn separate(&self, component_of: impl Fn(Cell) -> Option<u32>) {
        let (origins, ends) = self.origins_and_ends();
        let of_ends: Vec<_> = ends.iter().map(|it| component_of(it.1)).collect();
        for (&(_, origin), unreachable) in origins.iter().zip(&self.unreachable) {
            let own = component_of(origin);
            if of_ends.iter().any(|&other| other != own) {
                unreachable.get_or_init(|| of_ends.iter().map(|&other| other != own).collect());
            }
        }
    }

    /// The number of searches that it takes.
    pub fn sweeps(&self) -> usize {
        self.origins_and_ends().0.len()
    }

    /// The number of costs that each search finds.
    pub fn ends(&self) -> usize {
        self.origins_and_ends().1.len()
    }

    /// The source and the target of one of those costs.
    pub fn pair(&self, sweep: usize, end: usize) -> (Cell, Cell) {
        let (origins, ends) = self.origins_and_ends();
        self.source_first(origins[sweep].1, ends[end].1)
    }

    /// Writes the costs that one search found into the whole matrix.
    pub fn enter(&self, sweep: usize, costs: &[f64], rows: &mut [Vec<f64>]) {
        let (origins, ends) = self.origins_and_ends();
        for (&(end, _), &cost) in ends.iter().zip(costs) {
            let (row, col) = self.source_first(origins[sweep].0, end);
            rows[row][col] = cost;
        }
    }

    /// Where the searches start, and what each of them looks for.
    fn origins_and_ends(&self) -> (&Endpoints, &Endpoints) {
        self.source_first(&self.sources, &self.targets)
    }

    /// Swaps a pair if the searches run backward.
    fn source_first<T>(&self, origin: T, end: T) -> (T, T) {
        if self.backward {
            (end, origin)
        } else {
            (origin, end)
        }
    }
}
