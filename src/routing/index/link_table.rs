//! The link index: the cost from every cell to each link's source, and from each link's target to
//! every cell, without taking any link.
//!
//! It gives a [`LinkSearch`](crate::routing::search::links::LinkSearch) nearly exact bounds, so that
//! only the legs of the cheapest route have to be solved. Costs are rounded down to 16 bits. If there
//! are many links, a square tile of cells shares one entry, which is the lowest of their costs.

use super::CostEstimate;
use crate::maze::{Cell, Diagonal, SearchTask};
use crate::routing::search::grid::{Field, PreparedGrid, Workspace};
use crate::routing::search::links::{LegBounds, MAX_CHAINED_LINKS, open_length};

const MAX_BYTES_PER_CELL: usize = 32;
const MAX_BYTES: usize = 64 << 20;
/// The limit on the cells times the searches of a build, which then takes several seconds.
const MAX_BUILD_CELLS: usize = 1 << 28;
const WORK_PER_BUILD_CELL: u64 = 3;
/// A build polls for cancellation after this many cells.
const CELLS_PER_POLL: usize = 1 << 15;
/// The entry for a tile that has no route.
const NO_ROUTE: u16 = u16::MAX;

/// The link index of one grid under one diagonal rule.
pub struct LinkTable {
    shape: Shape,
    /// For each tile, an entry for each of [`Shape::searches`].
    entries: Vec<u16>,
    /// For each search, the cost that 1 stands for in its entries.
    units: Vec<f64>,
    /// The exact cost from each link's target to each link's source.
    between_links: Vec<f64>,
    min_cost: f64,
}

/// The size and the columns of a table.
struct Shape {
    /// Each search's cell, and whether it finds the costs from that cell instead of those to it.
    searches: Vec<(Cell, bool)>,
    /// For each link, the index of the search for its source and of that for its target.
    of_link: Vec<[usize; 2]>,
    /// A tile's side is 2 to the power of this.
    shift: u32,
    tiles_per_row: usize,
    tiles: usize,
}

impl Shape {
    fn of(prepared: &PreparedGrid) -> Self {
        let maze = prepared.maze();
        // Without cell costs, the cost from a cell equals the cost to it, so one search gives both.
        let is_symmetric = maze.costs().is_none();
        let mut searches = Vec::new();
        let mut index_of = |search| {
            (searches.iter().position(|&it| it == search)).unwrap_or_else(|| {
                searches.push(search);
                searches.len() - 1
            })
        };
        let of_link = (maze.links().iter().take(MAX_CHAINED_LINKS))
            .map(|link| [(link.source, false), (link.target, !is_symmetric)].map(&mut index_of))
            .collect();
        let max_bytes = (MAX_BYTES_PER_CELL * maze.cells().len()).clamp(256, MAX_BYTES);
        let across = |side: u32, shift: u32| ((side - 1) >> shift) as usize + 1;
        let tiles = |shift| across(maze.height(), shift) * across(maze.width(), shift);
        let shift = (0..31)
            .take_while(|&shift| tiles(shift) * searches.len() * size_of::<u16>() > max_bytes)
            .count() as u32;
        Self {
            searches,
            of_link,
            shift,
            tiles_per_row: across(maze.width(), shift),
            tiles: tiles(shift),
        }
    }

    #[inline]
    fn tile_of(&self, cell: Cell) -> usize {
        (cell.row >> self.shift) as usize * self.tiles_per_row + (cell.col >> self.shift) as usize
    }

    fn bytes(&self) -> usize {
        let links = self.of_link.len();
        self.tiles * self.searches.len() * size_of::<u16>()
            + links * (links * size_of::<f64>() + 128)
    }
}

impl LinkTable {
    /// Returns `None` if the grid has no links, too many, or too many cells for them. It makes no
    /// pass over the cells.
    pub fn estimate_cost(prepared: &PreparedGrid, diagonal: Diagonal) -> Option<CostEstimate> {
        let maze = prepared.maze();
        // The searches that fill the table cannot take diagonal steps among walls between cells.
        (diagonal == Diagonal::Never || maze.inner_walls().is_none()).then_some(())?;
        (1..=MAX_CHAINED_LINKS)
            .contains(&maze.links().len())
            .then_some(())?;
        let cells = maze.cells().len() * Shape::of(prepared).searches.len();
        (cells <= MAX_BUILD_CELLS).then_some(CostEstimate {
            build: WORK_PER_BUILD_CELL * cells as u64,
            query: 0,
        })
    }

    /// An upper bound on the memory that [`Self::build`] holds at once.
    pub fn memory_bound(prepared: &PreparedGrid) -> usize {
        let shape = Shape::of(prepared);
        shape.bytes()
            + shape.tiles * size_of::<f64>()
            + Field::memory_bound(prepared, Diagonal::Always)
    }

    /// Returns `None` if the grid does not suit a table, or if `cancelled` returns true.
    pub fn build(
        prepared: &PreparedGrid,
        diagonal: Diagonal,
        cancelled: &dyn Fn() -> bool,
    ) -> Option<Self> {
        Self::estimate_cost(prepared, diagonal)?;
        let (maze, links, shape) = (
            prepared.maze(),
            prepared.maze().links(),
            Shape::of(prepared),
        );
        let mut table = Self {
            entries: vec![NO_ROUTE; shape.tiles * shape.searches.len()],
            units: vec![0.0; shape.searches.len()],
            between_links: vec![f64::INFINITY; links.len().pow(2)],
            min_cost: prepared.cost_range().min,
            shape,
        };
        let (mut workspace, mut lowest) = (Workspace::default(), vec![0.0; table.shape.tiles]);
        for search in 0..table.units.len() {
            let (cell, is_outward) = table.shape.searches[search];
            if !maze.is_open(cell) {
                continue;
            }
            let mut field = if is_outward {
                Field::outward(prepared, cell, diagonal, workspace)
            } else {
                Field::avoiding(prepared, &[cell], diagonal, &[], f64::INFINITY, workspace)
            };
            while !field.advance(prepared, CELLS_PER_POLL) {
                (!cancelled()).then_some(())?;
            }
            lowest.fill(f64::INFINITY);
            for row in 0..maze.height() {
                (row % 32 != 0 || !cancelled()).then_some(())?;
                for cell in (0..maze.width()).map(|col| Cell::new(row, col)) {
                    let tile = &mut lowest[table.shape.tile_of(cell)];
                    *tile = tile.min(field.at(prepared, cell).0);
                }
            }
            table.enter(search, &lowest);
            for column in (0..links.len()).filter(|&it| table.shape.of_link[it][0] == search) {
                for (row, link) in links.iter().enumerate() {
                    table.between_links[row * links.len() + column] =
                        field.at(prepared, link.target).0;
                }
            }
            workspace = field.into_workspace();
        }
        Some(table)
    }

    /// Rounds the tiles' costs down, and writes them as one search's entries.
    fn enter(&mut self, search: usize, costs: &[f64]) {
        let highest =
            (costs.iter().copied().filter(|it| it.is_finite())).fold(self.min_cost, f64::max);
        // A power of two divides whole costs exactly, so equal routes are seen to be equal.
        let unit = (highest / f64::from(NO_ROUTE - 2)).log2().ceil().exp2();
        self.units[search] = unit;
        let entries = self.entries[search..].iter_mut().step_by(self.units.len());
        for (entry, cost) in entries.zip(costs) {
            // The conversion rounds down, and turns infinity into `NO_ROUTE`.
            *entry = (cost / unit) as u16;
        }
    }

    pub fn bytes(&self) -> usize {
        self.shape.bytes()
    }

    /// Lower bounds on the legs of a task on the grid that the table was built for.
    pub fn bounds(&self, task: &SearchTask) -> LegBounds {
        let of_link = &self.shape.of_link;
        let cost = |cell: Cell, search: usize| match self.entries
            [self.shape.tile_of(cell) * self.units.len() + search]
        {
            NO_ROUTE => f64::INFINITY,
            entry => f64::from(entry) * self.units[search],
        };
        let to_goals = |bound: &dyn Fn(Cell) -> f64| {
            (task.goals.iter().map(|&goal| bound(goal))).fold(f64::INFINITY, f64::min)
        };
        let mut bounds = Vec::with_capacity((of_link.len() + 1).pow(2));
        for (row, &[_, target]) in self.between_links.chunks(of_link.len()).zip(of_link) {
            bounds.extend_from_slice(row);
            bounds.push(to_goals(&|goal| cost(goal, target)));
        }
        bounds.extend(of_link.iter().map(|&[source, _]| cost(task.start, source)));
        bounds.push(to_goals(&|goal| {
            let open_ground = self.min_cost * open_length(task.start, goal, task.diagonal);
            // By the triangle inequality, the start is no further from a source than the direct leg
            // plus the goal's way there. That needs the goal's own cost, which a larger tile hides.
            let sources = of_link
                .iter()
                .filter(|_| self.shape.shift == 0)
                .map(|it| it[0]);
            let bounds = sources.map(|it| cost(task.start, it) - cost(goal, it) - self.units[it]);
            // If neither cell reaches a source, the difference is NaN, which `max` ignores.
            bounds.fold(open_ground, f64::max)
        }));
        LegBounds(bounds)
    }
}
