//! The costs from one source to many targets, by one search.

use super::best_first::BestFirst;
use super::fast::{Dial, TileFlood};
use super::layout::Tiles;
use super::memory::workspace_bound;
use super::method::Method;
use super::named::Bfs;
use super::workspace::Scratch;
use super::{Floor, Meter, Progress, Workspace};
use crate::maze::{Cell, Diagonal};

/// One row of a cost matrix. The search stops once every target is settled.
pub struct Distances {
    flood: Flood,
    row: Row,
    workspace: Workspace,
}

impl Distances {
    /// An upper bound on the memory of a fresh workspace. Each target takes 16 bytes more.
    pub fn memory_bound(floor: &Floor, diagonal: Diagonal) -> usize {
        let methods: &[_] = match (diagonal, floor.maze().costs()) {
            (Diagonal::Never, None) => &[Method::Bfs, Method::TileFlood],
            (Diagonal::Never, _) => &[
                Method::Bfs,
                Method::TileFlood,
                Method::Dial,
                Method::BucketAStar,
            ],
            _ => &[Method::BucketAStar],
        };
        let bounds = methods
            .iter()
            .map(|&method| workspace_bound(floor, diagonal, &[method]));
        bounds.fold(0, usize::max)
    }

    /// The source and the targets are open cells. Targets may repeat.
    pub fn new(
        floor: &Floor,
        source: Cell,
        targets: &[Cell],
        diagonal: Diagonal,
        mut workspace: Workspace,
    ) -> Self {
        let offsets = targets.iter().map(|&cell| floor.maze().offset(cell) as u32);
        let mut places: Vec<_> = offsets.zip(0..).collect();
        places.sort_unstable();
        Self {
            flood: Flood::new(floor, source, targets, diagonal, &mut workspace.0),
            row: Row {
                places,
                costs: vec![f64::INFINITY; targets.len()],
                unsettled: targets.len(),
            },
            workspace,
        }
    }

    /// Once done, returns each target's cost, infinite if it cannot be reached.
    pub fn advance(&mut self, floor: &Floor, budget: usize) -> Option<Vec<f64>> {
        let (scratch, meter) = (&mut *self.workspace.0, &mut Meter::new(budget));
        while self.row.unsettled > 0 {
            match self.flood.advance(floor, scratch, meter, &mut self.row) {
                Progress::Paused => return None,
                Progress::Reached(()) => meter.charge(4),
                Progress::Exhausted => break,
            }
        }
        Some(std::mem::take(&mut self.row.costs))
    }

    pub fn into_workspace(self) -> Workspace {
        self.workspace.wiped()
    }
}

struct Row {
    /// Each target's offset, and its place among the costs; sorted.
    places: Vec<(u32, u32)>,
    costs: Vec<f64>,
    unsettled: usize,
}

impl Row {
    fn settle(&mut self, cell: usize, cost: f64) {
        let first = self.places.partition_point(|it| it.0 < cell as u32);
        for &(_, place) in self.places[first..]
            .iter()
            .take_while(|it| it.0 == cell as u32)
        {
            self.costs[place as usize] = cost;
            self.unsettled -= 1;
        }
    }
}

enum Flood {
    Tiles(TileFlood),
    Bfs(Bfs),
    Dial(Dial),
    Dijkstra(BestFirst),
}

impl Flood {
    fn new(
        floor: &Floor,
        source: Cell,
        targets: &[Cell],
        diagonal: Diagonal,
        scratch: &mut Scratch,
    ) -> Self {
        let counts_steps = floor.steps_cost_the_same(diagonal);
        // Tiles are not flooded in order of distance, so they pay only if a target lies far off.
        let is_far = |target: &Cell| {
            let steps = source.row.abs_diff(target.row) + source.col.abs_diff(target.col);
            u64::from(steps).pow(2) > floor.cells() as u64 / 16
        };
        if counts_steps
            && Tiles::suit(floor.maze())
            && targets.iter().any(is_far)
            && !floor.is_narrow()
        {
            return Self::Tiles(TileFlood::outward(
                floor,
                source,
                targets,
                &mut scratch.tiles,
            ));
        }
        scratch.mark_goals(floor.maze(), targets);
        if counts_steps {
            Self::Bfs(Bfs::new(floor, source, diagonal, scratch))
        } else if Dial::suits(floor, diagonal) {
            Self::Dial(Dial::new(floor, source, scratch))
        } else {
            let dijkstra = BestFirst::new(floor, &[], diagonal).in_any_order(floor);
            Self::Dijkstra(dijkstra.start(floor, &[source], scratch))
        }
    }

    /// Stops whenever it has settled some targets.
    fn advance(
        &mut self,
        floor: &Floor,
        scratch: &mut Scratch,
        meter: &mut Meter,
        row: &mut Row,
    ) -> Progress<()> {
        let unit = floor.cost_range().least;
        match self {
            Self::Tiles(flood) => (flood.advance(floor, &mut scratch.tiles, meter)).map(|cells| {
                for cell in cells {
                    meter.charge(4);
                    row.settle(
                        floor.maze().offset(cell),
                        unit * flood.steps_to(cell) as f64,
                    );
                }
            }),
            Self::Bfs(bfs) => (bfs.advance(floor, scratch, meter, &mut ()))
                .map(|cell| row.settle(cell, unit * bfs.depth() as f64)),
            Self::Dial(dial) => (dial.advance(floor, scratch, meter))
                .map(|cell| row.settle(cell, dial.cost() as f64)),
            Self::Dijkstra(dijkstra) => (dijkstra.advance(floor, scratch, meter, &mut ()))
                .map(|cell| row.settle(cell, scratch.costs[cell])),
        }
    }
}
