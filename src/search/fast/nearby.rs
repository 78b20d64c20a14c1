//! Bucket A* for a short way among blocked cells on a large maze, which takes less time than the
//! copy of the maze that jumps would close those cells in.

use super::JUMPS;
use crate::maze::{Cell, Task};
use crate::search::best_first::{BUCKET_A_STAR, BestFirst};
use crate::search::method::{Method, Running, Slice};
use crate::search::route::Trail;
use crate::search::{Floor, Meter, Progress};

pub const NEARBY: Method = Method {
    may_suit: JUMPS.may_suit,
    suits,
    start: |floor, task, scratch| {
        Box::new(Nearby {
            search: BestFirst::bucket_a_star(floor, task, scratch),
            visits_left: allowance(floor),
        })
    },
    fallback: Some(&JUMPS),
    ..BUCKET_A_STAR
};

/// The visits that take about as long as the copy.
fn allowance(floor: &Floor) -> usize {
    floor.cells() / 1024
}

fn suits(floor: &Floor, task: &Task) -> bool {
    let Task {
        start,
        goals,
        blocked,
        // Bucket A* honours every diagonal rule.
        diagonal: _,
        algorithm: _,
        nearest: _,
    } = task;
    let is_close = |goal: &Cell| {
        let gap = u64::from(goal.row.abs_diff(start.row) + goal.col.abs_diff(start.col));
        gap * gap < allowance(floor) as u64
    };
    !blocked.is_empty() && goals.iter().any(is_close) && (JUMPS.suits)(floor, task)
}

struct Nearby {
    search: BestFirst,
    visits_left: usize,
}

impl Running for Nearby {
    fn resume(&mut self, slice: Slice) -> Option<Progress<Trail>> {
        while slice.meter.has_budget() {
            let budget = slice.meter.budget.min(self.visits_left);
            let mut meter = Some(Meter::new(budget)).filter(|meter| meter.has_budget())?;
            let progress = (self.search).advance(slice.floor, slice.scratch, &mut meter, &mut ());
            self.visits_left -= meter.visits;
            slice.meter.visits += meter.visits;
            slice.meter.charge(budget - meter.budget);
            if !matches!(progress, Progress::Paused) {
                return Some(progress.map(Trail::arrivals));
            }
        }
        Some(Progress::Paused)
    }
}
