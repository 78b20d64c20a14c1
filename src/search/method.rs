//! Choosing a method for a task, and running whichever was chosen.

use super::best_first::BestFirst;
use super::fast::{Corridors, TileFlood, TileScratch};
use super::frontier::Queue;
use super::layout::Tiles;
use super::named::{Bfs, Bidirectional, Dfs, Jps};
use super::route::Trail;
use super::workspace::Scratch;
use super::{Meter, Observer, Progress, Terrain};
use crate::error::{Error, Result};
use crate::maze::{Algorithm, Diagonal, Task};

/// What a trace runs: the task's algorithm or, for `Auto`, BFS if every step costs the same, else A*.
pub fn traced_algorithm(terrain: &Terrain, task: &Task) -> Algorithm {
    match task.algorithm {
        Algorithm::Auto if terrain.steps_cost_the_same(task.diagonal) => Algorithm::Bfs,
        Algorithm::Auto => Algorithm::AStar,
        named => named,
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Method {
    Bfs,
    Dfs,
    AStar,
    Dijkstra,
    Greedy,
    Bidirectional,
    Jps,
    BucketAStar,
    Corridors,
    TileFlood,
}

impl Method {
    pub fn for_task(terrain: &Terrain, task: &Task) -> Result<Self> {
        let refuse = |why: &str| {
            let message = format!("jump point search {why}; use A*, or leave the algorithm unset");
            Err(Error::invalid(message).within("algorithm"))
        };
        match Self::named(task.algorithm) {
            Some(Self::Jps) if !terrain.cost_range().is_uniform() => {
                refuse("needs every cell to cost the same")
            }
            Some(Self::Jps) if terrain.maze().inner_walls().is_some() => {
                refuse("cannot see walls between cells")
            }
            named => Ok(named.unwrap_or_else(|| Self::fastest(terrain, task))),
        }
    }

    pub fn named(algorithm: Algorithm) -> Option<Self> {
        Some(match algorithm {
            Algorithm::Auto => return None,
            Algorithm::Bfs => Self::Bfs,
            Algorithm::Dfs => Self::Dfs,
            Algorithm::AStar => Self::AStar,
            Algorithm::Dijkstra => Self::Dijkstra,
            Algorithm::Greedy => Self::Greedy,
            Algorithm::BidirectionalBfs => Self::Bidirectional,
            Algorithm::Jps => Self::Jps,
        })
    }

    pub fn fastest(terrain: &Terrain, task: &Task) -> Self {
        /// Up to this many cells, deriving anything more costs more than it saves.
        const TINY: usize = 400;
        let maze = terrain.maze();
        if !terrain.cost_range().is_uniform() {
            return Self::BucketAStar;
        }
        if terrain.cells() <= TINY {
            return if task.diagonal == Diagonal::Never {
                Self::Bfs
            } else {
                Self::BucketAStar
            };
        }
        let texture = terrain.texture();
        let is_narrow = texture.roominess < 0.05 || maze.inner_walls().is_some();
        let suits_jumps = !is_narrow && texture.corners < 0.3;
        let is_four_way = match task.diagonal {
            Diagonal::Never => true,
            Diagonal::BothSidesOpen => is_narrow && !terrain.has_open_square(),
            _ => false,
        };
        let has_one_goal = matches!(task.goals[..], [goal] if goal != task.start && maze.is_open(goal) && !task.is_blocked(goal));
        if is_four_way && has_one_goal && is_narrow {
            Self::Corridors
        } else if is_four_way && has_one_goal && Tiles::suit(maze) {
            Self::TileFlood
        } else if suits_jumps {
            Self::Jps
        } else if task.diagonal == Diagonal::Never {
            Self::Bidirectional
        } else {
            Self::BucketAStar
        }
    }

    /// The most that [`Self::fastest`] may need, found without looking at the cells.
    pub fn bytes_for_fastest(terrain: &Terrain, task: &Task) -> usize {
        let methods = [
            Self::Bidirectional,
            Self::Jps,
            Self::BucketAStar,
            Self::Corridors,
            Self::TileFlood,
        ];
        methods
            .map(|method| method.bytes_for(terrain, task))
            .into_iter()
            .fold(0, usize::max)
    }

    /// The most memory that the method needs besides the marks and the route.
    pub fn bytes_for(self, terrain: &Terrain, task: &Task) -> usize {
        let cells = terrain.cells();
        let odometer = usize::from(steps_may_differ(terrain, task)) * cells * size_of::<f64>();
        match self {
            Self::Bfs => odometer + Queue::bytes_for(cells),
            Self::Dfs => odometer,
            Self::Bidirectional => odometer + 2 * Queue::bytes_for(cells),
            Self::AStar | Self::Dijkstra | Self::Greedy => BestFirst::bytes_on_heap(cells),
            Self::BucketAStar => BestFirst::bytes_on_buckets(cells, task.diagonal),
            Self::Jps => Jps::bytes_for(terrain, task),
            Self::Corridors => Corridors::bytes_for(terrain) + Queue::bytes_for(cells),
            Self::TileFlood => TileScratch::bytes_for(terrain.maze()),
        }
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Bfs => "BFS",
            Self::Dfs => "DFS",
            Self::AStar => "A*",
            Self::Dijkstra => "Dijkstra",
            Self::Greedy => "greedy best-first",
            Self::Bidirectional => "bidirectional BFS",
            Self::Jps => "jump point search",
            Self::BucketAStar => "bucket A*",
            Self::Corridors => "corridor BFS",
            Self::TileFlood => "bit-parallel A*",
        }
    }

    /// Whether a route that it finds is sure to be a cheapest one.
    pub fn is_optimal(self, terrain: &Terrain, diagonal: Diagonal) -> bool {
        match self {
            Self::Dfs | Self::Greedy => false,
            Self::Bfs | Self::Bidirectional => terrain.steps_cost_the_same(diagonal),
            _ => true,
        }
    }

    pub fn start(self, terrain: &Terrain, task: &Task, scratch: &mut Scratch) -> Running {
        if self != Self::TileFlood {
            scratch.mark_goals(terrain.maze(), &task.goals);
        }
        let toward = |goals| BestFirst::new(terrain, goals, task.diagonal);
        let mut best_first =
            |search: BestFirst| Running::BestFirst(search.start(terrain, &[task.start], scratch));
        match self {
            Self::AStar => best_first(toward(&task.goals)),
            Self::Dijkstra => best_first(toward(&[])),
            Self::Greedy => best_first(toward(&task.goals).greedy()),
            Self::BucketAStar => best_first(toward(&task.goals).on_buckets(terrain)),
            Self::Bfs => Running::Bfs(Bfs::new(terrain, task.start, task.diagonal, scratch)),
            Self::Dfs => Running::Dfs(Dfs::new(terrain, task.start, task.diagonal, scratch)),
            Self::Bidirectional => {
                Running::Bidirectional(Bidirectional::new(terrain, task, scratch))
            }
            Self::Jps => Running::Jps(Jps::new(terrain, task, scratch)),
            Self::Corridors => Running::Corridors(Corridors::new(terrain, task, scratch)),
            Self::TileFlood => {
                Running::TileFlood(TileFlood::new(terrain, task, &mut scratch.tiles))
            }
        }
    }
}

fn steps_may_differ(terrain: &Terrain, task: &Task) -> bool {
    task.diagonal != Diagonal::Never || terrain.maze().costs().is_some()
}

/// A method under way.
pub enum Running {
    Bfs(Bfs),
    Dfs(Dfs),
    BestFirst(BestFirst),
    Bidirectional(Bidirectional),
    Jps(Jps),
    Corridors(Corridors),
    TileFlood(TileFlood),
}

impl Running {
    pub fn advance(
        &mut self,
        terrain: &Terrain,
        task: &Task,
        scratch: &mut Scratch,
        meter: &mut Meter,
        observer: &mut impl Observer,
    ) -> Progress<Trail> {
        match self {
            Self::Bfs(it) => (it.advance(terrain, scratch, meter, observer)).map(Trail::Arrivals),
            Self::Dfs(it) => (it.advance(terrain, scratch, meter, observer)).map(Trail::Arrivals),
            Self::BestFirst(it) => {
                (it.advance(terrain, scratch, meter, observer)).map(Trail::Arrivals)
            }
            Self::Bidirectional(it) => it.advance(terrain, task, scratch, meter, observer),
            Self::Jps(it) => it.advance(terrain, task, scratch, meter, observer),
            Self::TileFlood(it) => (it.advance(terrain, task.goals[0], &mut scratch.tiles, meter))
                .map(|()| Trail::Layers(terrain.maze().offset(task.goals[0]))),
            Self::Corridors(it) => it.advance(terrain, scratch, meter).unwrap_or_else(|| {
                scratch.mark_goals(terrain.maze(), &task.goals);
                *self = Self::Bfs(Bfs::new(terrain, task.start, Diagonal::Never, scratch));
                Progress::Paused
            }),
        }
    }
}
