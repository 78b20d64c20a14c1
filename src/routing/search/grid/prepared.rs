//! A maze together with the layouts and statistics that the searches and indexes derive from it.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, OnceLock};

use super::layout::{
    BitLines, CostRange, Lattice, ScanLines, Texture, Tiles, neighbour_masks, write_neighbour_masks,
};
use crate::maze::{Diagonal, Grid, OPEN};
use crate::routing::search::buffers::capacity_bytes;

/// A maze as the grid searches and the indexes see it: every step leads to a neighbour and can be
/// reversed. Threads can share it.
///
/// Each layout is derived when it is first needed. A query pays only for what its method reads, and
/// a batch pays only once.
#[derive(Debug)]
pub struct PreparedGrid {
    maze: Arc<Grid>,
    serial: OnceLock<u64>,
    four_neighbours: OnceLock<Vec<u8>>,
    eight_neighbours: OnceLock<Vec<u8>>,
    rows: OnceLock<BitLines>,
    columns: OnceLock<BitLines>,
    scan_lines: OnceLock<ScanLines>,
    tiles: OnceLock<Tiles>,
    lattice: OnceLock<Option<Box<Lattice>>>,
    byte_costs: OnceLock<Vec<u8>>,
    cost_range: OnceLock<CostRange>,
    texture: OnceLock<Texture>,
    has_open_square: OnceLock<bool>,
}

impl PreparedGrid {
    /// Returns `None` if the maze needs the state-space search.
    pub fn new(maze: impl Into<Arc<Grid>>) -> Option<Self> {
        let maze = maze.into();
        maze.moves_are_two_way().then(|| Self::relaxed(maze))
    }

    /// The maze as if it had no links and no one-way cells. The caller has to allow for those.
    pub fn relaxed(maze: Arc<Grid>) -> Self {
        Self {
            maze,
            serial: OnceLock::new(),
            four_neighbours: OnceLock::new(),
            eight_neighbours: OnceLock::new(),
            rows: OnceLock::new(),
            columns: OnceLock::new(),
            scan_lines: OnceLock::new(),
            tiles: OnceLock::new(),
            lattice: OnceLock::new(),
            byte_costs: OnceLock::new(),
            cost_range: OnceLock::new(),
            texture: OnceLock::new(),
            has_open_square: OnceLock::new(),
        }
    }

    pub fn maze(&self) -> &Grid {
        &self.maze
    }

    /// An upper bound on the memory of the maze and of every layout that may be derived from it.
    pub fn memory_bound(&self) -> usize {
        let (maze, lines) = (&*self.maze, self.bit_lines_bytes());
        let byte_layouts = 2 + usize::from(maze.costs().is_some());
        let wide_layouts = Tiles::count(maze) * size_of::<u64>() + ScanLines::bytes_for(lines);
        size_of::<Self>()
            + maze.bytes()
            + byte_layouts * self.cells()
            + lines
            + usize::from(!self.is_thin()) * wide_layouts
            + usize::from(self.may_have_a_lattice()) * Lattice::bytes_for(maze)
    }

    /// The memory of the maze and of the layouts derived so far.
    pub fn bytes(&self) -> usize {
        let masks = [
            &self.four_neighbours,
            &self.eight_neighbours,
            &self.byte_costs,
        ]
        .map(OnceLock::get);
        let lines = [&self.rows, &self.columns].map(OnceLock::get);
        let lattice = self.lattice.get().and_then(Option::as_ref);
        self.maze.bytes()
            + lattice.map_or(0, |it| it.bytes())
            + self.scan_lines.get().map_or(0, ScanLines::bytes)
            + self
                .tiles
                .get()
                .map_or(0, |tiles| capacity_bytes(&tiles.open))
            + masks
                .into_iter()
                .flatten()
                .map(capacity_bytes)
                .sum::<usize>()
            + lines
                .into_iter()
                .flatten()
                .map(BitLines::bytes)
                .sum::<usize>()
    }

    /// A number that no other prepared grid has had. It is never 0.
    pub(super) fn serial(&self) -> u64 {
        static NEXT: AtomicU64 = AtomicU64::new(1);
        *self.serial.get_or_init(|| NEXT.fetch_add(1, Relaxed))
    }

    pub(super) fn cells(&self) -> usize {
        self.maze.cells().len()
    }

    /// Whether the maze is so small that analysing it would cost more than it saves.
    pub fn is_tiny(&self) -> bool {
        self.cells() <= 400
    }

    /// Whether the maze is so thin that tiles, scan lines and a lattice would be mostly padding.
    pub(super) fn is_thin(&self) -> bool {
        self.maze.height().min(self.maze.width()) < 16
    }

    pub(super) fn may_have_a_lattice(&self) -> bool {
        !self.is_thin() && self.maze.inner_walls().is_none()
    }

    /// The combined size of [`Self::rows`] and [`Self::columns`].
    pub(super) fn bit_lines_bytes(&self) -> usize {
        let (height, width) = (self.maze.height(), self.maze.width());
        BitLines::bytes_for(height, width) + BitLines::bytes_for(width, height)
    }

    /// For each cell, a bit for each open neighbour in the four or eight directions that the rule
    /// uses.
    pub fn neighbours(&self, diagonal: Diagonal) -> &[u8] {
        let (layout, directions) = match diagonal {
            Diagonal::Never => (&self.four_neighbours, 4),
            _ => (&self.eight_neighbours, 8),
        };
        layout.get_or_init(|| neighbour_masks(&self.maze, directions))
    }

    /// Writes part of the four-way [`Self::neighbours`] into a zeroed slice, without deriving the
    /// rest.
    pub(super) fn write_four_neighbours(&self, first: usize, masks: &mut [u8]) {
        match self.four_neighbours.get() {
            Some(all) => masks.copy_from_slice(&all[first..][..masks.len()]),
            None => write_neighbour_masks(&self.maze, 4, first, masks),
        }
    }

    pub fn rows(&self) -> &BitLines {
        self.rows.get_or_init(|| BitLines::rows_of(&self.maze))
    }

    pub(super) fn columns(&self) -> &BitLines {
        self.columns.get_or_init(|| self.rows().transposed())
    }

    pub(super) fn scan_lines(&self) -> &ScanLines {
        (self.scan_lines).get_or_init(|| ScanLines::new(self.rows(), self.columns()))
    }

    pub(super) fn tiles(&self) -> &Tiles {
        self.tiles
            .get_or_init(|| Tiles::new(&self.maze, self.rows()))
    }

    pub(super) fn lattice(&self) -> Option<&Lattice> {
        self.lattice
            .get_or_init(|| Lattice::find(&self.maze).map(Box::new))
            .as_deref()
    }

    pub fn texture(&self) -> Texture {
        *self.texture.get_or_init(|| Texture::of(&self.maze))
    }

    /// Whether the maze consists almost entirely of corridors one cell wide, or has walls between
    /// cells.
    pub fn is_narrow(&self) -> bool {
        self.maze.inner_walls().is_some() || self.texture().open_squares < 0.05
    }

    /// Each cell's cost as a multiple of [`CostRange::byte_unit`], or 0 for a wall. It is
    /// meaningful only if the costs vary and have such a unit.
    pub fn byte_costs(&self) -> &[u8] {
        /// Adding this leaves a small integer in the low bits, which is much faster than a cast.
        const SHIFTER: f64 = (1_u64 << 52) as f64;
        self.byte_costs.get_or_init(|| {
            let units = self.cost_range().byte_unit().map_or(0.0, f64::recip);
            let narrow = |(cost, &cell): (&f64, &u8)| {
                (cost * units + SHIFTER).to_bits() as u8 * u8::from(cell == OPEN)
            };
            self.varied_costs()
                .iter()
                .zip(self.maze.cells())
                .map(narrow)
                .collect()
        })
    }

    /// Whether any 2x2 square is entirely open. If none is, no diagonal step has both sides open.
    pub fn has_open_square(&self) -> bool {
        *self
            .has_open_square
            .get_or_init(|| self.rows().has_open_square())
    }

    /// The range of the open cells' costs.
    pub fn cost_range(&self) -> CostRange {
        match self.maze.costs() {
            None => CostRange::UNIT,
            Some(costs) => {
                *(self.cost_range).get_or_init(|| CostRange::of(self.maze.cells(), costs))
            }
        }
    }

    /// Each cell's cost, or an empty slice if all open cells cost the same.
    pub fn varied_costs(&self) -> &[f64] {
        let costs = self
            .maze
            .costs()
            .filter(|_| !self.cost_range().is_uniform());
        costs.unwrap_or_default()
    }

    /// Whether a route with the fewest steps is always a cheapest one.
    pub(super) fn steps_cost_the_same(&self, diagonal: Diagonal) -> bool {
        diagonal == Diagonal::Never && self.cost_range().is_uniform()
    }
}
