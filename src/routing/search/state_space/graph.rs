//! A maze as the state-space search sees it, with the little that is derived from it.

use std::sync::{Arc, OnceLock};

use crate::maze::{Cell, Grid, Link, Rectangle};
use crate::routing::search::grid::CostRange;
use crate::routing::search::heuristic::LinkGroup;

/// Links are put into at most this many groups, so that a heuristic is set up in constant time.
const MAX_GROUPS: usize = 64;

/// A maze with its range of costs and its index of links. Each is computed when it is first needed.
#[derive(Debug)]
pub struct StateGraph {
    maze: Arc<Grid>,
    cost_range: OnceLock<CostRange>,
    links: OnceLock<Links>,
}

/// An index of the links that can be taken.
#[derive(Debug, Default)]
pub struct Links {
    /// A bit for each cell that is an end of a link. Empty if there are none.
    ends: Vec<u64>,
    /// The links whose ends are both open, sorted by target.
    by_target: Vec<Link>,
    pub groups: Vec<LinkGroup>,
}

impl StateGraph {
    pub fn new(maze: Arc<Grid>) -> Self {
        Self {
            maze,
            cost_range: OnceLock::new(),
            links: OnceLock::new(),
        }
    }

    /// An upper bound on the memory that it derives from this maze.
    pub fn bytes_for(maze: &Grid) -> usize {
        if maze.links().is_empty() {
            return 0;
        }
        maze.cells().len() / 8 + 8 + size_of_val(maze.links()) + MAX_GROUPS * size_of::<LinkGroup>()
    }

    #[inline]
    pub fn maze(&self) -> &Grid {
        &self.maze
    }

    pub(super) fn cost_range(&self) -> CostRange {
        let of_costs = |costs| {
            *self
                .cost_range
                .get_or_init(|| CostRange::of(self.maze.cells(), costs))
        };
        self.maze.costs().map_or(CostRange::UNIT, of_costs)
    }

    /// An upper bound on the number of cells that so many origins reach within a cost.
    pub fn max_cells_within(&self, origins: usize, max_cost: f64) -> usize {
        let (squares, side) = self.squares_within(origins, max_cost);
        ((squares * side * side) as usize).min(self.maze.cells().len())
    }

    /// Those cells lie in a square around each origin and each link's far end. Returns the number
    /// of squares and their side. The side is infinite until the range of costs has been computed.
    pub(super) fn squares_within(&self, origins: usize, max_cost: f64) -> (f64, f64) {
        let known = self.cost_range.get().map(|range| range.min);
        let least_cost = self.maze.costs().map_or(Some(1.0), |_| known);
        let steps = least_cost.map_or(f64::INFINITY, |least| max_cost / least);
        (
            (origins.max(1) + self.maze.links().len()) as f64,
            2.0 * steps + 3.0,
        )
    }

    /// The links whose ends are both open, sorted by target.
    pub fn links_by_target(&self) -> &[Link] {
        &self.links().by_target
    }

    #[inline]
    pub(super) fn links(&self) -> &Links {
        self.links.get_or_init(|| Links::of(&self.maze))
    }
}

impl Links {
    fn of(maze: &Grid) -> Self {
        if maze.links().is_empty() {
            return Self::default();
        }
        let mut links = maze.links().to_vec();
        links.retain(|link| maze.is_open(link.source) && maze.is_open(link.target));
        let mut ends = vec![0; maze.cells().len().div_ceil(64)];
        for end in links.iter().flat_map(|link| [link.source, link.target]) {
            ends[maze.offset(end) / 64] |= 1 << (maze.offset(end) % 64);
        }
        let group = |links: &[Link]| {
            Some(LinkGroup {
                sources: Rectangle::around(links.iter().map(|link| link.source))?,
                targets: Rectangle::around(links.iter().map(|link| link.target))?,
                cost: links.iter().map(|link| link.cost).reduce(f64::min)?,
            })
        };
        let groups = links.chunks(links.len().div_ceil(MAX_GROUPS).max(1));
        let groups = groups.filter_map(group).collect();
        links.sort_unstable_by_key(|link| (link.target, link.source));
        Self {
            ends,
            by_target: links,
            groups,
        }
    }

    #[inline]
    pub fn has_end_at(&self, offset: usize) -> bool {
        (self.ends.get(offset / 64)).is_some_and(|word| word >> (offset % 64) & 1 != 0)
    }

    /// The links that lead to a cell.
    pub fn to(&self, target: Cell) -> &[Link] {
        let rest = &self.by_target[self.by_target.partition_point(|it| it.target < target)..];
        &rest[..rest.partition_point(|it| it.target == target)]
    }
}
