//! The fast jump point search that `Auto` uses. Unlike the named one, it does not stop where a
//! diagonal jump turns into a straight one (Harabor and Grastien, "Improving Jump Point Search",
//! ICAPS 2014), and it uses integer lengths and a bucket queue.
//!
//! A bucket is not sorted, so a jump point may be visited before its shortest path is known. It is
//! then visited again. Goals are never queued. Instead, the search remembers the nearest goal that
//! it has seen.
//!
//! Invariant: every route that is shorter than the one to that goal passes through a queued jump
//! point with a lower key.

use super::direct::{length_between, nearest_direct_goal, open_length};
use super::jump_scanner::{
    Expansion, Jump, JumpScanner, MAX_SWEEP_LENGTH, branches, leading_moves,
};
use crate::maze::{Cell, Diagonal, Move, RouteBuilder, SearchTask};
use crate::routing::search::grid::frontier::{
    DIAGONAL, JumpPoint, JumpPoints, MAX_KEY_INCREASE, STRAIGHT,
};
use crate::routing::search::grid::jump_cache::JumpCache;
use crate::routing::search::grid::jump_scan::MAX_SCAN_LENGTH;
use crate::routing::search::grid::layout::ScanLines;
use crate::routing::search::grid::memory_bound::{Buffer, BufferSizes};
use crate::routing::search::grid::method::{Method, RunningSearch, Slice};
use crate::routing::search::grid::moves::transposed;
use crate::routing::search::grid::named::JPS;
use crate::routing::search::grid::pruning::{Pruning, cuts_corners};
use crate::routing::search::grid::route::{FoundRoute, RouteWriter, write_jump_backward};
use crate::routing::search::grid::workspace::Scratch;
use crate::routing::search::grid::{PreparedGrid, Progress, WorkMeter};
use crate::routing::search::heuristic::Heuristic;

pub const FAST_JPS: Method = Method {
    is_candidate: |prepared, diagonal| {
        (JPS.is_candidate)(prepared, diagonal) && !prepared.is_thin()
    },
    is_suitable,
    buffer_sizes,
    start: |prepared, task, scratch| Box::new(FastJps::new(prepared, task, scratch)),
    fallback: Some(&JPS),
    ..JPS
};

/// With fewer corners for each open cell than this, four-way jumps are long enough to beat the tile
/// search.
const FEW_CORNERS: f32 = 0.06;

fn is_suitable(prepared: &PreparedGrid, task: &SearchTask) -> bool {
    let SearchTask {
        goals,
        diagonal,
        // Blocked cells become walls in a copy of the scan lines.
        blocked: _,
        start: _,
        algorithm: _,
        nearest: _,
    } = task;
    (JPS.is_suitable)(prepared, task)
        && (*diagonal != Diagonal::Never
            || goals.len() > 1
            || prepared.texture().corners < FEW_CORNERS)
}

fn buffer_sizes(prepared: &PreparedGrid, task: &SearchTask) -> BufferSizes {
    let copy =
        usize::from(!task.blocked.is_empty()) * ScanLines::bytes_for(prepared.bit_lines_bytes());
    BufferSizes::default()
        .with(
            Buffer::Parents,
            JumpPoints::slots_for(prepared.maze()) * size_of::<u32>(),
        )
        .with(Buffer::JumpPoints, JumpPoints::bytes_for(prepared.maze()))
        .with(Buffer::JumpCache, JumpCache::bytes_for(prepared.cells()))
        .with(Buffer::Own, copy + size_of_val(&*task.goals))
}

// One jump adds at most twice its length to a key, which must fit in the ring of buckets.
const _: () = assert!(
    2 * (MAX_SWEEP_LENGTH as u64 * DIAGONAL + MAX_SCAN_LENGTH as u64 * STRAIGHT) < MAX_KEY_INCREASE
);

/// The state of a fast jump point search, apart from its jump points.
struct FastJps {
    heuristic: Heuristic,
    /// The goals with their rows and columns swapped, sorted.
    transposed_goals: Vec<Cell>,
    /// If there are blocked cells, a copy of the grid's scan lines in which they are walls.
    patched: Option<ScanLines>,
    uses_cache: bool,
    /// The nearest goal seen so far. Its length is `u64::MAX` until there is one.
    best: JumpPoint,
    /// After the search has ended: the part of the route that has been written, backward, and the
    /// jump point that it has reached.
    writing: Option<(RouteBuilder, JumpPoint)>,
}

impl RunningSearch for FastJps {
    fn resume(&mut self, mut slice: Slice) -> Option<Progress<FoundRoute>> {
        if self.writing.is_none() {
            let is_over = match slice.task.diagonal {
                Diagonal::Never => self.search::<false, 0>(&mut slice)?,
                diagonal if cuts_corners(diagonal) => self.search::<true, 1>(&mut slice)?,
                _ => self.search::<false, 1>(&mut slice)?,
            };
            if !is_over {
                return Some(Progress::Paused);
            } else if self.best.length == u64::MAX {
                return Some(Progress::Exhausted);
            }
        }
        let Slice {
            prepared,
            task,
            scratch,
            meter,
            ..
        } = slice;
        let (mut route, mut point) = self.writing.take().unwrap_or_else(|| {
            let mut route = RouteWriter::builder(prepared, task.diagonal);
            // A diagonal step takes four letters, which is under three for each unit of length.
            let letters = if task.diagonal == Diagonal::Never {
                1
            } else {
                3
            };
            route.reserve_about(letters * (self.best.length / STRAIGHT) as usize);
            (route, self.best)
        });
        while point.length > 0 {
            if !meter.has_budget() {
                self.writing = Some((route, point));
                return Some(Progress::Paused);
            }
            let parent = scratch.jump_points.get(point.parent());
            write_jump_backward(&mut route, [parent.cell, point.cell], task.diagonal, meter);
            point = parent;
        }
        route.turn_round();
        Some(Progress::Reached(FoundRoute::Written(
            route.finish(),
            self.best.cell,
        )))
    }
}

impl FastJps {
    fn new(prepared: &PreparedGrid, task: &SearchTask, scratch: &mut Scratch) -> Self {
        let heuristic = Heuristic::new(&task.goals, task.diagonal);
        let measure = match task.diagonal {
            Diagonal::Never => open_length::<0>,
            _ => open_length::<1>,
        };
        let key = heuristic.integer_at(task.start, measure);
        (scratch.jump_points).reset(prepared.maze(), &mut scratch.parents, task.start, key);
        let mut transposed_goals: Vec<_> = task.goals.iter().copied().map(transposed).collect();
        transposed_goals.sort_unstable();
        let patched =
            (!task.blocked.is_empty()).then(|| prepared.scan_lines().with_walls(&task.blocked));
        let direct = task.is_goal(task.start).then_some(task.start);
        let (goal, length) = match direct.or_else(|| nearest_direct_goal(prepared, task)) {
            Some(goal) => (goal, length_between(task.start, goal, task.diagonal)),
            None => (task.start, u64::MAX),
        };
        Self {
            heuristic,
            transposed_goals,
            uses_cache: patched.is_none() && scratch.jump_cache.begin(prepared, task.diagonal),
            patched,
            best: JumpPoint::new(goal, length, 0, Move::S),
            writing: None,
        }
    }

    /// Returns whether the search has ended, or `None` if the jump points would exceed their memory
    /// bound. `SLANT` is 1 if diagonal steps are allowed, and 0 if not.
    #[inline(never)]
    fn search<const CUTS_CORNERS: bool, const SLANT: u32>(
        &mut self,
        slice: &mut Slice,
    ) -> Option<bool> {
        let diagonal = slice.task.diagonal;
        let scan_lines = (self.patched.as_ref()).unwrap_or_else(|| slice.prepared.scan_lines());
        let (points, cache, slots) = (
            &mut slice.scratch.jump_points,
            &mut slice.scratch.jump_cache,
            &mut slice.scratch.parents[..],
        );
        let (pruning, heuristic) = (Pruning::new(diagonal), &self.heuristic);
        let mut scanner = JumpScanner::<CUTS_CORNERS>::new(scan_lines, diagonal);
        let goals = Goals::new([&self.transposed_goals, &slice.task.goals], scan_lines);
        let (best, meter) = (&mut self.best, &mut *slice.meter);
        while meter.has_budget() {
            let Some(index) = points.take(best.length) else {
                return Some(true);
            };
            let from = points.get(index);
            let is_too_long = || {
                from.length + heuristic.integer_at(from.cell, open_length::<SLANT>) >= best.length
            };
            meter.charge(1);
            if from.is_superseded() {
                continue;
            }
            meter.visit();
            if best.length != u64::MAX && is_too_long() {
                continue;
            }

            let arrival = (index > 0).then(|| from.arrival());
            let key = (arrival.filter(|_| self.uses_cache)).map(|step| cache.key(from.cell, step));
            let found = if let Some(words) = key.and_then(|key| cache.get(key)) {
                Expansion(words)
            } else {
                meter.charge(4 + scanner.expand::<SLANT>(from.cell, arrival, pruning) / 8);
                if let Some(key) = key {
                    cache.insert(key, scanner.found().0);
                }
                scanner.found()
            };
            if goals.may_lie_along::<SLANT>(from.cell, found) {
                goals.check::<CUTS_CORNERS, SLANT>(&scanner, (from, index), found, best, meter);
            }
            meter.charge(found.jumps().len());
            if !points.reserve(found.jumps().len()) {
                return None;
            }
            let jump_point = |jump: Jump| {
                let ((lead, lead_steps), (arrival, steps)) = (jump.lead(), jump.arrival());
                let cell = from.cell.along(lead, lead_steps).along(arrival, steps);
                let length =
                    from.length + lead_length::<SLANT>(lead_steps) + u64::from(steps) * STRAIGHT;
                let key = length + heuristic.integer_at(cell, open_length::<SLANT>);
                (JumpPoint::new(cell, length, index, arrival), key)
            };
            points.insert(slots, found.jumps().map(jump_point));
        }
        Some(false)
    }
}

/// Finds the goals that lie on a jump. They are indexed both by column and by row.
struct Goals<'a> {
    /// The sorted goals, first transposed for searching columns, and then as they are for searching
    /// rows.
    by_line: [&'a [Cell]; 2],
    /// The first and last column that contain a goal, and the first and last row.
    spans: [(u32, u32); 2],
    scan_lines: &'a ScanLines,
}

impl<'a> Goals<'a> {
    fn new(by_line: [&'a [Cell]; 2], scan_lines: &'a ScanLines) -> Self {
        Self {
            by_line,
            spans: by_line.map(|goals| (goals[0].row, goals[goals.len() - 1].row)),
            scan_lines,
        }
    }

    /// Whether a goal may share a row or a column with the rectangle that has these two corners.
    #[inline]
    fn may_lie_within(&self, one: Cell, other: Cell) -> bool {
        let meets = |(first, last), a: u32, b: u32| (a.min(b) <= last) & (a.max(b) >= first);
        meets(self.spans[0], one.col, other.col) | meets(self.spans[1], one.row, other.row)
    }

    /// Whether a goal may share a row or a column with a cell or with any of its sweeps.
    #[inline]
    fn may_lie_along<const SLANT: u32>(&self, cell: Cell, found: Expansion) -> bool {
        let [north, south, west, east] = match found.sweeps().map(u32::from) {
            [south, north, ..] if SLANT == 0 => [north, south, 0, 0],
            [se, nw, sw, ne] => [nw.max(ne), se.max(sw), nw.max(sw), se.max(ne)],
        };
        self.may_lie_within(
            Cell::new(cell.row - north, cell.col - west),
            Cell::new(cell.row + south, cell.col + east),
        )
    }

    /// Looks for goals along the straight moves from a jump point, and along both straight branches
    /// from each cell of its sweeps.
    #[inline(never)]
    fn check<const CUTS_CORNERS: bool, const SLANT: u32>(
        &self,
        scanner: &JumpScanner<CUTS_CORNERS>,
        (from, index): (JumpPoint, usize),
        found: Expansion,
        best: &mut JumpPoint,
        meter: &mut WorkMeter,
    ) {
        if self.may_lie_within(from.cell, from.cell) {
            let own = JumpPoint::new(from.cell, from.length, index, Move::S);
            for step in found.straight_moves() {
                self.check_line(scanner, own, step, best, meter);
            }
        }
        for (lead, length) in leading_moves::<SLANT>().zip(found.sweeps()) {
            for steps in 1..=length.into() {
                let cell = from.cell.along(lead, steps);
                if self.may_lie_within(cell, cell) {
                    let length = from.length + lead_length::<SLANT>(steps);
                    for (step, _) in branches::<SLANT>(lead) {
                        self.check_line(
                            scanner,
                            JumpPoint::new(cell, length, index, lead),
                            step,
                            best,
                            meter,
                        );
                    }
                }
            }
        }
    }

    /// Finds the first goal at or beyond a cell in one straight direction. It replaces `best` if
    /// the way to it is clear and shorter.
    #[inline(never)]
    fn check_line<const CUTS_CORNERS: bool>(
        &self,
        scanner: &JumpScanner<CUTS_CORNERS>,
        from: JumpPoint,
        step: Move,
        best: &mut JumpPoint,
        meter: &mut WorkMeter,
    ) {
        let (goals, own) = match step {
            Move::S | Move::N => (self.by_line[0], transposed(from.cell)),
            _ => (self.by_line[1], from.cell),
        };
        let goal = match step {
            Move::S | Move::E => goals.get(goals.partition_point(|&goal| goal < own)),
            _ => goals[..goals.partition_point(|&goal| goal <= own)].last(),
        };
        let Some(goal) = goal.filter(|goal| goal.row == own.row) else {
            return;
        };
        let steps = goal.col.abs_diff(own.col);
        let length = from.length + u64::from(steps) * STRAIGHT;
        meter.charge(1 + steps as usize / 512);
        if length < best.length
            && scanner.is_clear(self.scan_lines.positions(from.cell)[step as usize], steps)
        {
            *best = JumpPoint::new(from.cell.along(step, steps), length, from.parent(), step);
        }
    }
}

#[inline]
fn lead_length<const SLANT: u32>(steps: u32) -> u64 {
    u64::from(steps) * if SLANT == 0 { STRAIGHT } else { DIAGONAL }
}
