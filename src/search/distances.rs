//! The costs from one source to many targets, by one search.

use super::best_first::BestFirst;
use super::frontier::Queue;
use super::marks::Marks;
use super::named::Bfs;
use super::workspace::Scratch;
use super::{Meter, Progress, Terrain, Workspace};
use crate::maze::{Cell, Diagonal};

/// One row of a cost matrix. The search stops once every target is settled.
pub struct Distances {
    flood: Flood,
    /// Each target's offset, and its place in the row; sorted.
    targets: Vec<(u32, u32)>,
    unsettled: usize,
    row: Vec<f64>,
    workspace: Workspace,
}

enum Flood {
    Bfs(Bfs),
    Dijkstra(BestFirst),
}

impl Distances {
    /// An upper bound on the memory of a fresh workspace. Each target takes 16 bytes more.
    pub fn memory_bound(terrain: &Terrain, diagonal: Diagonal) -> usize {
        let cells = terrain.cells();
        let flood = if diagonal == Diagonal::Never && terrain.maze().costs().is_none() {
            Queue::bytes_for(cells)
        } else {
            BestFirst::bytes_on_buckets(cells, diagonal)
        };
        size_of::<Scratch>() + Marks::bytes_for(cells) + flood
    }

    /// The source and the targets are open cells. Targets may repeat.
    pub fn new(
        terrain: &Terrain,
        source: Cell,
        targets: &[Cell],
        diagonal: Diagonal,
        mut workspace: Workspace,
    ) -> Self {
        let (maze, scratch) = (terrain.maze(), &mut *workspace.0);
        scratch.mark_goals(maze, targets);
        let flood = if terrain.steps_cost_the_same(diagonal) {
            Flood::Bfs(Bfs::new(terrain, source, diagonal, scratch))
        } else {
            let dijkstra = BestFirst::new(terrain, &[], diagonal).on_buckets(terrain);
            Flood::Dijkstra(dijkstra.start(terrain, &[source], scratch))
        };
        let offsets = targets.iter().map(|&cell| maze.offset(cell) as u32);
        let mut targets: Vec<_> = offsets.zip(0..).collect();
        targets.sort_unstable();
        Self {
            flood,
            unsettled: targets.len(),
            row: vec![f64::INFINITY; targets.len()],
            targets,
            workspace,
        }
    }

    /// Once done, returns each target's cost, infinite if it cannot be reached.
    pub fn advance(&mut self, terrain: &Terrain, budget: usize) -> Option<Vec<f64>> {
        let (scratch, meter) = (&mut *self.workspace.0, &mut Meter::new(budget));
        while self.unsettled > 0 {
            let progress = match &mut self.flood {
                Flood::Bfs(bfs) => (bfs.advance(terrain, scratch, meter, &mut ()))
                    .map(|cell| (cell, bfs.depth() as f64 * terrain.cost_range().least)),
                Flood::Dijkstra(dijkstra) => (dijkstra.advance(terrain, scratch, meter, &mut ()))
                    .map(|cell| (cell, scratch.costs[cell])),
            };
            let (cell, cost) = match progress {
                Progress::Paused => return None,
                Progress::Reached((cell, cost)) => (cell as u32, cost),
                Progress::Exhausted => break,
            };
            let first = self.targets.partition_point(|target| target.0 < cell);
            for &(_, place) in self.targets[first..].iter().take_while(|it| it.0 == cell) {
                self.row[place as usize] = cost;
                self.unsettled -= 1;
            }
        }
        Some(std::mem::take(&mut self.row))
    }

    pub fn into_workspace(self) -> Workspace {
        self.workspace.wiped()
    }
}
