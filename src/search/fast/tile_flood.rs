//! A* on 64 cells at a time, for four-way mazes where every step costs the same, and one goal.
//!
//! A step toward the goal leaves cost plus estimate as it is, and a step away adds 2. So the cells
//! fall into layers, by the number of steps away that it takes to reach them. A layer is flooded
//! with shifts and masks, by goalward steps alone; one step in any direction then seeds the next.
//!
//! Invariant: a cell is seen in its own layer. Neighbours' layers differ by at most one, so a
//! layer's parity is enough to find the way back, and no directions are recorded.

use crate::maze::{Cell, Maze, Move, Task};
use crate::search::layout::{EAST_EDGE, Tiles, WEST_EDGE};
use crate::search::workspace::{held, lengthen};
use crate::search::{Meter, Progress, Terrain};

/// What the search knows of one tile's cells.
#[derive(Clone, Copy, Debug, Default)]
struct Tile {
    /// Reached, or blocked.
    seen: u64,
    /// Reached in an odd layer.
    odd: u64,
    /// Where the next even and the next odd layer set out from.
    seeds: [u64; 2],
}

#[derive(Clone, Copy, Debug, Default)]
struct Place {
    tile: u32,
    /// The column of the tile's first cell.
    col: u32,
}

#[derive(Debug, Default)]
pub struct TileScratch {
    /// All zero between searches.
    tiles: Vec<Tile>,
    /// The tiles with seeds of each parity, each at most once.
    stacks: [Vec<Place>; 2],
    heights: [usize; 2],
    /// The tiles with seen cells.
    touched: Vec<u32>,
}

impl TileScratch {
    pub fn bytes_for(maze: &Maze) -> usize {
        Tiles::count(maze) * (size_of::<Tile>() + 2 * size_of::<Place>() + size_of::<u32>())
    }

    pub fn bytes(&self) -> usize {
        held(&self.tiles) + self.stacks.iter().map(held).sum::<usize>() + held(&self.touched)
    }

    pub fn wipe(&mut self) {
        for (stack, height) in self.stacks.iter().zip(std::mem::take(&mut self.heights)) {
            for place in &stack[..height] {
                self.tiles[place.tile as usize].seeds = [0; 2];
            }
        }
        for tile in self.touched.drain(..) {
            self.tiles[tile as usize] = Tile::default();
        }
    }

    fn see(&mut self, tile: usize, cells: u64) {
        if self.tiles[tile].seen == 0 {
            self.touched.push(tile as u32);
        }
        self.tiles[tile].seen |= cells;
    }

    /// Without a branch, since whether there are any cells is unpredictable.
    #[inline]
    fn seed(&mut self, open: &[u64], parity: usize, tile: usize, col: u32, cells: u64) {
        let state = &mut self.tiles[tile];
        let (cells, before) = (cells & open[tile] & !state.seen, state.seeds[parity]);
        state.seeds[parity] |= cells;
        self.stacks[parity][self.heights[parity]] = Place {
            tile: tile as u32,
            col,
        };
        self.heights[parity] += usize::from((before == 0) & (cells != 0));
    }
}

pub struct TileFlood {
    parity: usize,
}

impl TileFlood {
    pub fn new(terrain: &Terrain, task: &Task, scratch: &mut TileScratch) -> Self {
        let layout = terrain.tiles();
        scratch.wipe();
        lengthen(&mut scratch.tiles, layout.open.len());
        for stack in &mut scratch.stacks {
            lengthen(stack, layout.open.len());
        }
        scratch.touched.reserve_exact(layout.open.len());
        for &cell in &task.blocked {
            let (tile, bit) = layout.locate(cell);
            scratch.see(tile, bit);
        }
        let (tile, bit) = layout.locate(task.start);
        scratch.seed(&layout.open, 0, tile, task.start.col & !7, bit);
        Self { parity: 0 }
    }

    /// Counts a visit for each tile that it floods.
    pub fn advance(
        &mut self,
        terrain: &Terrain,
        goal: Cell,
        scratch: &mut TileScratch,
        meter: &mut Meter,
    ) -> Progress<()> {
        let layout = terrain.tiles();
        let (open, stride) = (&layout.open[..], layout.stride);
        let (goal_tile, goal_bit) = layout.locate(goal);
        let goal_band = goal_tile - goal.col as usize / 8;
        let (rows, cols) = (Goalward::rows(goal.row % 8), Goalward::cols(goal.col % 8));
        while meter.has_budget() {
            if scratch.heights[self.parity] == 0 {
                self.parity ^= 1;
                if scratch.heights[self.parity] == 0 {
                    return Progress::Exhausted;
                }
            }
            let parity = self.parity & 1;
            scratch.heights[parity] -= 1;
            let Place { tile, col } = scratch.stacks[parity][scratch.heights[parity]];
            let tile = tile as usize;
            meter.charge(1);
            let free = open[tile] & !scratch.tiles[tile].seen;
            let seeds = std::mem::take(&mut scratch.tiles[tile].seeds[parity]) & free;
            if seeds == 0 {
                continue;
            }
            meter.visit();

            let (above, below) = (tile < goal_band, tile >= goal_band + stride);
            let (left, right) = (col + 8 <= goal.col, col > goal.col);
            let (south, north) = rows.for_tile(above, below);
            let (east, west) = cols.for_tile(left, right);
            let reached = flood(
                seeds,
                [south, north, east & !WEST_EDGE, west & !EAST_EDGE].map(|it| it & free),
            );
            scratch.see(tile, reached);
            scratch.tiles[tile].odd |= reached * parity as u64;
            if tile == goal_tile && reached & goal_bit != 0 {
                return Progress::Reached(());
            }

            let around = reached << 8
                | reached >> 8
                | (reached & !EAST_EDGE) << 1
                | (reached & !WEST_EDGE) >> 1;
            let layer = |goalward: bool| parity ^ usize::from(!goalward);
            scratch.seed(open, layer(false), tile, col, around);
            scratch.seed(open, layer(above), tile + stride, col, reached >> 56);
            scratch.seed(open, layer(below), tile - stride, col, reached << 56);
            scratch.seed(
                open,
                layer(left),
                tile + 1,
                col + 8,
                (reached & EAST_EDGE) >> 7,
            );
            scratch.seed(
                open,
                layer(right),
                tile - 1,
                col.wrapping_sub(8),
                (reached & WEST_EDGE) << 7,
            );
        }
        Progress::Paused
    }

    /// The last move of a shortest route to a reached cell other than the start. If several will
    /// do, it is `likely`.
    #[inline]
    pub fn arrival(
        layout: &Tiles,
        task: &Task,
        scratch: &TileScratch,
        cell: Cell,
        likely: Move,
    ) -> Move {
        let state = |cell| {
            let (tile, bit) = layout.locate(cell);
            let Tile { seen, odd, .. } = scratch.tiles[tile];
            (seen & bit != 0, odd & bit != 0)
        };
        let (goal, (_, odd)) = (task.goals[0], state(cell));
        let leads_here = |step: Move| {
            let from = step.opposite().from(cell);
            let away = match step {
                Move::S => cell.row > goal.row,
                Move::N => cell.row < goal.row,
                Move::E => cell.col > goal.col,
                _ => cell.col < goal.col,
            };
            from.row != u32::MAX
                && from.col != u32::MAX
                && state(from) == (true, odd ^ away)
                && !task.is_blocked(from)
        };
        let turned = |by: usize| Move::ALL[likely as usize ^ by];
        let found = [likely, turned(2), turned(3)]
            .into_iter()
            .find(|&step| leads_here(step));
        found.unwrap_or(likely.opposite())
    }
}

/// Along one axis of the goal's tile, the cells that a goalward step can enter: moving up the
/// axis, and moving down it.
#[derive(Clone, Copy)]
struct Goalward(u64, u64);

impl Goalward {
    fn rows(goal: u32) -> Self {
        Self(!0 >> (56 - 8 * goal), !0 << (8 * goal))
    }

    fn cols(goal: u32) -> Self {
        Self(
            WEST_EDGE * (0xff >> (7 - goal)),
            WEST_EDGE * (0xff << goal & 0xff),
        )
    }

    /// The same for a tile that lies before the goal's, after it, or level with it.
    fn for_tile(self, before: bool, after: bool) -> (u64, u64) {
        let [before, after] = [before, after].map(|it| u64::from(it).wrapping_neg());
        ((self.0 | before) & !after, (self.1 | after) & !before)
    }
}

/// Spreads within a tile, given the cells that each straight move may enter.
fn flood(mut reached: u64, [south, north, east, west]: [u64; 4]) -> u64 {
    loop {
        let before = reached;
        for _ in 0..2 {
            reached |= reached << 8 & south | reached >> 8 & north;
            reached |= reached << 1 & east | reached >> 1 & west;
        }
        if reached == before {
            return reached;
        }
    }
}
