//! A* on 64 cells at a time, for four-way mazes where every step costs the same: Hadlock's
//! minimum detour algorithm (Networks 7, 1977), on bitboards.
//!
//! A step toward the goal leaves cost plus estimate as it is, and a step away adds 2. So the cells
//! fall into layers, by the number of detours (steps away) that it takes to reach them. A layer is
//! flooded with shifts and masks, without detours; one step in any direction then seeds the next.
//! To measure distances to many cells, the flood runs outward, and a detour is a step back in.
//!
//! Invariant: a cell is seen in its own layer. Neighbours' layers differ by at most one, so a
//! layer's parity is enough to find the way back, and no directions are recorded.

use std::hint::select_unpredictable;

use crate::maze::{Cell, Diagonal, Move, RouteBuilder, Task};
use crate::search::buffer::{Buffer, Needs};
use crate::search::frontier::{Place, Stack, Tile, TileLayers};
use crate::search::layout::{EAST_EDGE, Tiles, WEST_EDGE};
use crate::search::method::{Method, Running, Slice};
use crate::search::moves::move_from_bits;
use crate::search::route::{RouteWriter, Trail};
use crate::search::{Floor, Meter, Progress};

pub const TILE_FLOOD: Method = Method {
    name: "bit-parallel A*",
    may_suit: |floor, diagonal| !floor.is_tiny() && !floor.is_thin() && diagonal == Diagonal::Never,
    suits,
    is_optimal: |_, _| true,
    needs: |floor, _| TileFlood::needs(floor),
    start: |floor, task, scratch| {
        Box::new(Flooding {
            flood: TileFlood::toward_goal(floor, task, &mut scratch.tiles),
            writing: None,
        })
    },
    fallback: None,
};

fn suits(floor: &Floor, task: &Task) -> bool {
    let Task {
        start,
        goals,
        diagonal,
        blocked,
        algorithm: _,
        nearest: _,
    } = task;
    let is_apart_and_free = |goal: &Cell| {
        goal != start && floor.maze().is_open(*goal) && blocked.binary_search(goal).is_err()
    };
    matches!(&goals[..], [goal] if is_apart_and_free(goal))
        && floor.steps_cost_the_same(*diagonal)
        && !floor.is_narrow()
}

/// A flood toward a goal, and then the way back.
struct Flooding {
    flood: TileFlood,
    /// The route so far, the cell that it has been written back to, and the move last written.
    writing: Option<(RouteBuilder, Cell, Move)>,
}

impl Running for Flooding {
    fn resume(&mut self, slice: Slice) -> Option<Progress<Trail>> {
        let Slice {
            floor,
            task,
            scratch,
            meter,
            ..
        } = slice;
        let (mut route, mut cell, mut step) = match self.writing.take() {
            Some(writing) => writing,
            None => match self.flood.advance(floor, &mut scratch.tiles, meter) {
                Progress::Paused => return Some(Progress::Paused),
                Progress::Exhausted => return Some(Progress::Exhausted),
                Progress::Reached(_) => (
                    RouteWriter::builder(floor, task.diagonal),
                    task.goals[0],
                    Move::S,
                ),
            },
        };
        let layout = floor.tiles();
        while cell != task.start {
            if !meter.has_budget() {
                self.writing = Some((route, cell, step));
                return Some(Progress::Paused);
            }
            meter.charge(8);
            let before = cell;
            (cell, step) = retrace_in_tile(layout, task, &scratch.tiles, (cell, step), &mut route);
            if cell != before {
                continue;
            }
            step = TileFlood::arrival(layout, task, &scratch.tiles, cell, step);
            route.push::<true>(step);
            cell = step.opposite().from(cell);
        }
        route.turn_round();
        Some(Progress::Reached(Trail::Written(
            route.finish(),
            task.goals[0],
        )))
    }
}

/// Writes the way back from a cell for as long as it makes no detour and stays in the cell's tile,
/// keeping to the move last written where it can. Returns the cell and the move that it ends with.
#[inline]
fn retrace_in_tile(
    layout: &Tiles,
    task: &Task,
    layers: &TileLayers,
    (cell, step): (Cell, Move),
    route: &mut RouteBuilder,
) -> (Cell, Move) {
    let ((tile, mut bit), goal) = (layout.locate(cell), task.goals[0]);
    if !task.blocked.is_empty() {
        return (cell, step);
    }
    let parity = if layers.tiles[tile].odd & bit == 0 {
        !0
    } else {
        0
    };
    let layer = |tile: usize| layers.tiles[tile].seen & (layers.tiles[tile].odd ^ parity);
    // Level with the goal, a step from either side is no detour. The start's is the likelier.
    let is_before = |own: u32, start: u32, goal: u32| (own, start) < (goal, goal);
    let own = layer(tile);
    // Each is the move, the cells that it enters within the layer, the rotation back, and the edge.
    let vertical = if is_before(cell.row, task.start.row, goal.row) {
        (
            Move::S,
            own << 8 | layer(tile - layout.stride) >> 56,
            56,
            0xff,
        )
    } else {
        (
            Move::N,
            own >> 8 | layer(tile + layout.stride) << 56,
            8,
            0xff << 56,
        )
    };
    let horizontal = if is_before(cell.col, task.start.col, goal.col) {
        (
            Move::E,
            (own & !EAST_EDGE) << 1 | (layer(tile - 1) & EAST_EDGE) >> 7,
            63,
            WEST_EDGE,
        )
    } else {
        (
            Move::W,
            (own & !WEST_EDGE) >> 1 | (layer(tile + 1) & WEST_EDGE) << 7,
            1,
            EAST_EDGE,
        )
    };
    let (mut is_vertical, mut rows, mut cols) = (matches!(step, Move::S | Move::N), 0, 0);
    while (vertical.1 | horizontal.1) & bit != 0 {
        is_vertical = (vertical.1 & bit != 0) & (is_vertical | (horizontal.1 & bit == 0));
        let (step, _, back, edge) = select_unpredictable(is_vertical, vertical, horizontal);
        route.push::<true>(move_from_bits(step as u8 & 3));
        (rows, cols) = (
            rows + i32::from(is_vertical),
            cols + i32::from(!is_vertical),
        );
        bit = (bit & !edge).rotate_left(back);
    }
    let cell = Cell::new(
        (cell.row).wrapping_add_signed(-rows * vertical.0.delta().0),
        (cell.col).wrapping_add_signed(-cols * horizontal.0.delta().1),
    );
    (
        cell,
        if is_vertical {
            vertical.0
        } else {
            horizontal.0
        },
    )
}

pub struct TileFlood {
    /// The goal, or the source of an outward flood.
    focus: Cell,
    outward: bool,
    detours: usize,
}

impl TileFlood {
    pub fn needs(floor: &Floor) -> Needs {
        Needs::default().with(Buffer::TileLayers, TileLayers::bytes_for(floor.maze()))
    }

    /// For a task with one goal.
    fn toward_goal(floor: &Floor, task: &Task, scratch: &mut TileLayers) -> Self {
        scratch.reset(
            floor.tiles(),
            task.start,
            task.goals.iter().copied(),
            &task.blocked,
        );
        Self {
            focus: task.goals[0],
            outward: false,
            detours: 0,
        }
    }

    pub fn outward(
        floor: &Floor,
        source: Cell,
        targets: impl Iterator<Item = Cell>,
        blocked: &[Cell],
        scratch: &mut TileLayers,
    ) -> Self {
        scratch.reset(floor.tiles(), source, targets, blocked);
        Self {
            focus: source,
            outward: true,
            detours: 0,
        }
    }

    /// The steps from an outward flood's source to a target that it has just reached.
    pub fn steps_to(&self, cell: Cell) -> usize {
        let straight = self.focus.row.abs_diff(cell.row) + self.focus.col.abs_diff(cell.col);
        straight as usize + 2 * self.detours
    }

    /// Stops at each tile in which it reaches goals, and yields those. A visit is a tile.
    pub fn advance(
        &mut self,
        floor: &Floor,
        scratch: &mut TileLayers,
        meter: &mut Meter,
    ) -> Progress<impl Iterator<Item = Cell> + use<>> {
        let layout = floor.tiles();
        let mut progress = Progress::Paused;
        while meter.has_budget() && matches!(progress, Progress::Paused) {
            if scratch.heights[self.detours % 2] == 0 {
                if scratch.heights == [0; 2] {
                    return Progress::Exhausted;
                }
                self.detours += 1;
            }
            progress = match self.detours % 2 {
                0 => self.flood_layer::<0>(layout, scratch, meter),
                _ => self.flood_layer::<1>(layout, scratch, meter),
            };
        }
        progress.map(|(tile, cells)| layout.cells(tile, cells))
    }

    /// Pauses at the end of the layer, too.
    #[inline(never)]
    fn flood_layer<const PARITY: usize>(
        &self,
        layout: &Tiles,
        scratch: &mut TileLayers,
        meter: &mut Meter,
    ) -> Progress<(usize, u64)> {
        let (open, stride, focus) = (&layout.open[..], layout.stride, self.focus);
        let (tiles, [even, odd]) = (&mut scratch.tiles[..open.len()], &mut scratch.stacks);
        let (this, next) = if PARITY == 0 {
            (even, odd)
        } else {
            (odd, even)
        };
        let mut this = Stack::new(this, PARITY, scratch.heights);
        let mut next = Stack::new(next, 1 - PARITY, scratch.heights);
        let band = layout.locate(focus).0 - focus.col as usize / 8;
        let masks = Masks::new(focus, self.outward);
        // The order within a layer matters only in the last, which is likely to be an early one.
        let aims = !self.outward && self.detours < 4;

        let mut progress = Progress::Paused;
        while meter.has_budget()
            && let Some(Place { tile, col }) = this.pop()
        {
            let (tile, free) = (
                tile as usize,
                open[tile as usize] & !tiles[tile as usize].seen,
            );
            let state = &mut tiles[tile];
            let seeds = std::mem::take(&mut state.seeds[PARITY]) & free;
            meter.charge(1);
            if seeds == 0 {
                continue;
            }
            meter.visit();

            let (above, below) = (tile < band, tile >= band + stride);
            let (left, right) = (col + 8 <= focus.col, col > focus.col);
            let [south, north] = masks.vertical[usize::from(above) + 2 * usize::from(below)];
            let [east, west] = masks.horizontal[usize::from(left) + 2 * usize::from(right)];
            let reached = spread(seeds, [south, north, east, west].map(|it| it & free));
            let goals = reached & state.goals;
            if state.is_blank() {
                scratch.touched.push(tile as u32);
            }
            state.seen |= reached;
            state.odd |= reached * PARITY as u64;

            let sideways = (reached & !EAST_EDGE) << 1 | (reached & !WEST_EDGE) >> 1;
            next.seed(
                open,
                tiles,
                tile,
                col,
                reached << 8 | reached >> 8 | sideways,
            );
            let height = this.height;
            let mut cross = |goalward: bool, tile, col, cells| {
                if goalward == self.outward {
                    next.seed(open, tiles, tile, col, cells);
                } else {
                    this.seed(open, tiles, tile, col, cells);
                }
            };
            cross(above, tile + stride, col, reached >> 56);
            cross(below, tile - stride, col, reached << 56);
            cross(left, tile + 1, col + 8, (reached & EAST_EDGE) >> 7);
            cross(
                right,
                tile - 1,
                col.wrapping_sub(8),
                (reached & WEST_EDGE) << 7,
            );
            // Along the goal's own row or column there is no way round a wall, so the flood goes on
            // first along the axis on which it has further to go.
            if aims {
                let rows_left = (tile - col as usize / 8).abs_diff(band);
                let is_steep = rows_left > (col.abs_diff(focus.col) / 8) as usize * stride;
                this.swap_newest(is_steep & (this.height == height + 2));
            }
            if goals != 0 {
                progress = Progress::Reached((tile, goals));
                break;
            }
        }
        (scratch.heights[PARITY], scratch.heights[1 - PARITY]) = (this.height, next.height);
        progress
    }

    /// The last move of a shortest route to a reached cell other than the start. If several will
    /// do, it is `likely`.
    #[inline]
    fn arrival(
        layout: &Tiles,
        task: &Task,
        scratch: &TileLayers,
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
            let is_detour = match step {
                Move::S => cell.row > goal.row,
                Move::N => cell.row < goal.row,
                Move::E => cell.col > goal.col,
                _ => cell.col < goal.col,
            };
            from.row != u32::MAX
                && from.col != u32::MAX
                && state(from) == (true, odd ^ is_detour)
                && !task.is_blocked(from)
        };
        let turned = |by: usize| Move::ALL[likely as usize ^ by];
        let found = [likely, turned(2), turned(3)]
            .into_iter()
            .find(|&step| leads_here(step));
        found.unwrap_or(likely.opposite())
    }
}

/// The cells of a tile that can be entered without a detour, moving up an axis and moving down it:
/// for a tile level with the focus, one before it, and one after it.
struct Masks {
    vertical: [[u64; 2]; 3],
    horizontal: [[u64; 2]; 3],
}

impl Masks {
    fn new(focus: Cell, outward: bool) -> Self {
        let (row, col) = (focus.row % 8, focus.col % 8);
        let rows = [!0 >> (56 - 8 * row), !0 << (8 * row)];
        let cols = [0xff >> (7 - col), 0xff << col & 0xff].map(|bits| WEST_EDGE * bits);
        let flip = if outward { !0 } else { 0 };
        let cases = |level| [level, [!0, 0], [0, !0]].map(|pair| pair.map(|mask: u64| mask ^ flip));
        Self {
            vertical: cases(rows),
            horizontal: cases(cols).map(|[east, west]| [east & !WEST_EDGE, west & !EAST_EDGE]),
        }
    }
}

/// Spreads within a tile, given the cells that each straight move may enter.
fn spread(mut reached: u64, [south, north, east, west]: [u64; 4]) -> u64 {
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
