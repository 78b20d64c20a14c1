//! Every way to search, behind one interface.

use super::best_first::BestFirst;
use super::fast::{Canonical, Corridors, Dial, TileFlood};
use super::layout::Lattice;
use super::named::{Bfs, Bidirectional, Dfs, Jps};
use super::route::Trail;
use super::workspace::Scratch;
use super::{Floor, Meter, Observer, Progress};
use crate::maze::{Algorithm, Diagonal, Task};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Method {
    Bfs,
    Dfs,
    AStar,
    Dijkstra,
    Greedy,
    Bidirectional,
    Jps,
    BentJps,
    BucketAStar,
    Canonical,
    Corridors,
    Dial,
    Junctions,
    TileFlood,
}

impl Method {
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

    pub fn name(self) -> &'static str {
        match self {
            Self::Bfs => "BFS",
            Self::Dfs => "DFS",
            Self::AStar => "A*",
            Self::Dijkstra => "Dijkstra",
            Self::Greedy => "greedy best-first",
            Self::Bidirectional => "bidirectional BFS",
            Self::Jps | Self::BentJps => "jump point search",
            Self::BucketAStar => "bucket A*",
            Self::Canonical => "canonical A*",
            Self::Corridors => "corridor BFS",
            Self::Junctions => "junction BFS",
            Self::Dial => "bucket Dijkstra",
            Self::TileFlood => "bit-parallel A*",
        }
    }

    /// Whether a route that it finds is sure to be a cheapest one.
    pub fn is_optimal(self, floor: &Floor, diagonal: Diagonal) -> bool {
        match self {
            Self::Dfs | Self::Greedy => false,
            Self::Bfs | Self::Bidirectional => floor.steps_cost_the_same(diagonal),
            _ => true,
        }
    }

    /// The smaller maze that it searches instead, if any.
    pub fn lattice(self, floor: &Floor) -> Option<&Lattice> {
        (self == Self::Junctions).then(|| floor.lattice()).flatten()
    }

    /// What takes over if it gives up.
    pub fn fallback(self) -> Self {
        if self == Self::Canonical {
            Self::BentJps
        } else {
            Self::Bfs
        }
    }

    pub fn start(self, floor: &Floor, task: &Task, scratch: &mut Scratch) -> Running {
        if !matches!(self, Self::Corridors | Self::Junctions | Self::TileFlood) {
            scratch.mark_goals(floor.maze(), task.goals.iter().copied());
        }
        let toward = |goals| BestFirst::new(floor, goals, task.diagonal);
        let mut best_first =
            |search: BestFirst| Running::BestFirst(search.start(floor, &[task.start], scratch));
        match self {
            Self::AStar => best_first(toward(&task.goals)),
            Self::Dijkstra => best_first(toward(&[])),
            Self::Greedy => best_first(toward(&task.goals).greedy()),
            Self::BucketAStar => best_first(toward(&task.goals).in_any_order(floor)),
            Self::Bfs => Running::Bfs(Bfs::new(floor, task.start, task.diagonal, scratch)),
            Self::Dfs => Running::Dfs(Dfs::new(floor, task.start, task.diagonal, scratch)),
            Self::Bidirectional => Running::Bidirectional(Bidirectional::new(floor, task, scratch)),
            Self::Jps => Running::Jps(Jps::new(floor, task, false, scratch)),
            Self::BentJps => Running::Jps(Jps::new(floor, task, true, scratch)),
            Self::Canonical => Running::Canonical(Canonical::new(floor, task, scratch)),
            Self::Corridors | Self::Junctions => {
                let ends = [task.start, task.goals[0]];
                Running::Corridors(match self.lattice(floor) {
                    Some(lattice) => Corridors::new(
                        &lattice.junctions,
                        ends.map(|end| lattice.junctions_at(floor.maze(), end)),
                        scratch,
                    ),
                    None => Corridors::new(floor, ends.map(std::iter::once), scratch),
                })
            }
            Self::Dial => Running::Dial(Dial::new(floor, task.start, scratch)),
            Self::TileFlood => {
                Running::TileFlood(TileFlood::toward_goal(floor, task, &mut scratch.tiles))
            }
        }
    }
}

/// A method under way.
pub enum Running {
    Bfs(Bfs),
    Dfs(Dfs),
    BestFirst(BestFirst),
    Bidirectional(Bidirectional),
    Jps(Jps),
    Canonical(Canonical),
    Corridors(Corridors),
    Dial(Dial),
    TileFlood(TileFlood),
}

impl Running {
    /// `None` if the method gives up, because the maze is too open for its frontier to fit.
    pub fn advance(
        &mut self,
        floor: &Floor,
        task: &Task,
        scratch: &mut Scratch,
        meter: &mut Meter,
        observer: &mut impl Observer,
    ) -> Option<Progress<Trail>> {
        let arrivals = |progress: Progress<usize>| progress.map(Trail::Arrivals);
        Some(match self {
            Self::Bfs(it) => arrivals(it.advance(floor, scratch, meter, observer)),
            Self::Dfs(it) => arrivals(it.advance(floor, scratch, meter, observer)),
            Self::BestFirst(it) => arrivals(it.advance(floor, scratch, meter, observer)),
            Self::Canonical(it) => arrivals(it.advance(floor, task, scratch, meter)?),
            Self::Dial(it) => arrivals(it.advance(floor, scratch, meter)),
            Self::Bidirectional(it) => it.advance(floor, task, scratch, meter, observer),
            Self::Corridors(it) => it.advance(floor, scratch, meter)?,
            Self::Jps(it) => it.advance(floor, task, scratch, meter, observer),
            Self::TileFlood(it) => {
                let progress = it.advance(floor, &mut scratch.tiles, meter);
                progress.map(|_| Trail::Layers(floor.maze().offset(task.goals[0])))
            }
        })
    }
}
