//! The route index for a maze with loops: a contraction hierarchy over the corners of its walls
//! (Uras and Koenig, "Understanding subgoal graphs by augmenting contraction hierarchies", 2018).
//!
//! [`corners`] reduces the maze to a much smaller graph. [`contract`] then removes nodes and adds
//! shortcuts until only a *core* is left. It stops early because the top of a hierarchy is the most
//! expensive part to build.
//!
//! Between any two corners there is then a shortest route that climbs through ever higher nodes,
//! crosses the core, and descends again. A [`query`] first connects its endpoints to their
//! [`entries`]. If many queries are expected, the upper nodes get [`hub_labels`], which replace the
//! climbing as well as the crossing. Otherwise the query crosses a small core with a [`transit`]
//! table, which is quick to build, and a large one with A* guided by [`core_landmarks`].

mod contract;
mod contraction_graph;
mod core_landmarks;
mod corners;
mod entries;
mod hub_labels;
mod hub_order;
mod labelling;
mod query;
mod shortcuts;
mod span;
mod tables;
mod transit;
mod upward_graph;
mod upward_search;
mod witness;

use super::QueryScratch;
use super::limits::{Budget, BuildLimits};
use super::results::{CostEstimate, ShortestRoute};
use crate::maze::{Cell, Diagonal, Grid};
use crate::routing::index::weights::Connectivity;
use crate::routing::search::grid::PreparedGrid;
use contract::{StopConditions, contract};
use contraction_graph::ContractionGraph;
use core_landmarks::CoreLandmarks;
use corners::{Corners, has_scattered_walls};
use entries::Entries;
use labelling::{label_core, label_lower_nodes};
pub use query::HierarchySearch;
use shortcuts::ShortcutTable;
pub use tables::Hierarchy;
use tables::TopMethod;
use transit::TransitTable;

/// A query gives up after examining about this many edges, which takes about a millisecond.
const MAX_QUERY_WORK: u64 = 64_000;
const MAX_GOALS: usize = 64;

/// A smaller maze gets the same work limits as a maze of this many cells.
const MIN_CELLS_FOR_WORK: usize = 1 << 20;
const CORNER_GRAPH_WORK_PER_CELL: u64 = 32;
const CONTRACTING_WORK_PER_CELL: u64 = 64;

const KEPT_BYTES_PER_CELL: usize = 48;
const BUILDING_BYTES_PER_CELL: usize = 96;
/// A graph that needs more memory than this would be too slow to query anyway.
const MAX_BUILDING_BYTES: usize = 320 << 20;
/// Added to both memory limits, so that they are not too tight for small mazes.
const EXTRA_BYTES: usize = 64 << 10;

/// Contraction continues at least until a distance table of the core would take no more than this.
/// Hub labels gain from such a core too, because its hubs are chosen with more care.
const TRANSIT_BYTES_PER_CELL: usize = 2;
/// By measurement, hub labels pay for themselves after about this many queries for each corner.
const QUERIES_PER_CORNER_FOR_LABELS: u64 = 4;
/// Labelling a larger core would take many seconds.
const MAX_LABELLED_CORE: usize = 8192;

impl Hierarchy {
    /// The memory limit for the build's [`BuildLimits`].
    pub fn building_bytes(maze: &Grid) -> usize {
        (maze.cells().len() * BUILDING_BYTES_PER_CELL + EXTRA_BYTES).min(MAX_BUILDING_BYTES)
    }

    pub fn memory_bound(maze: &Grid) -> usize {
        Self::building_bytes(maze)
            + Corners::memory_bound(maze)
            + Entries::memory_bound(maze)
            + witness::MEMORY_BOUND
    }

    /// Estimates the work of a build and of a query, without hub labels. Returns `None` if the grid
    /// does not suit a hierarchy.
    pub fn estimate_cost(prepared: &PreparedGrid, diagonal: Diagonal) -> Option<CostEstimate> {
        let connectivity = suitable_connectivity(prepared, diagonal)?;
        let corners = Corners::find(prepared, connectivity, &mut BuildLimits::new(&|| false, 0))?;
        let (count, edges_per_corner) =
            (corners.count() as f64, corners.estimate_edges_per_corner());
        // The constants were fitted to Moving AI maps of every family. A tree, which has one edge
        // for each node, is almost free to contract.
        let build = 280.0 * count * (edges_per_corner - 1.0).max(0.25);
        Some(CostEstimate {
            build: prepared.maze().cells().len() as u64 / 2 + build as u64,
            query: (12.0 * edges_per_corner * count.sqrt()) as u64,
        })
    }

    /// Builds a hierarchy for about so many `queries`. Returns `None` if the grid does not suit one,
    /// or if the build reaches a limit.
    pub fn build(
        prepared: &PreparedGrid,
        diagonal: Diagonal,
        queries: u64,
        limits: &mut BuildLimits,
    ) -> Option<Self> {
        let cells = prepared.maze().cells().len();
        let corners = Corners::find(prepared, suitable_connectivity(prepared, diagonal)?, limits)?;
        let work_for = |each: u64| each * cells.max(MIN_CELLS_FOR_WORK) as u64;

        let mut paths = ShortcutTable::default();
        let budget = Budget(work_for(CORNER_GRAPH_WORK_PER_CELL));
        let graph = ContractionGraph::of_corners(&corners, &mut paths, budget, limits)?;
        let wants_labels = queries >= QUERIES_PER_CORNER_FOR_LABELS * corners.count() as u64;
        let entries = Entries::new(corners, limits)?;
        let stop = StopConditions {
            work: work_for(CONTRACTING_WORK_PER_CELL),
            bytes: (cells * KEPT_BYTES_PER_CELL + EXTRA_BYTES).checked_sub(entries.bytes())?,
            min_core_size: TransitTable::max_nodes_for(
                cells * TRANSIT_BYTES_PER_CELL + EXTRA_BYTES,
            ),
        };
        let upward = contract(graph, &mut paths, stop, limits)?;
        paths.shrink_to_fit();
        let (core, used_bytes) = (upward.core().len(), upward.bytes() + paths.bytes());
        let free_bytes = stop.bytes.checked_sub(used_bytes)?;
        let top = if wants_labels
            && core <= MAX_LABELLED_CORE
            && let Some(mut labels) =
                limits.attempt(|limits| label_core(&upward, free_bytes, limits))
        {
            label_lower_nodes(&mut labels, &upward, free_bytes, limits)?;
            TopMethod::HubLabels(labels)
        } else if core <= TransitTable::max_nodes_for(free_bytes.min(limits.free_bytes() / 2)) {
            TopMethod::TransitTable(TransitTable::build(&upward, limits)?)
        } else if core * CoreLandmarks::BYTES_PER_NODE <= free_bytes {
            TopMethod::CoreLandmarks(CoreLandmarks::choose(&upward, limits)?)
        } else {
            return None;
        };
        Some(Self {
            entries,
            upward,
            paths,
            top,
        })
    }

    pub fn bytes(&self) -> usize {
        let top = match &self.top {
            TopMethod::HubLabels(labels) => labels.bytes(),
            TopMethod::TransitTable(transit) => transit.bytes(),
            TopMethod::CoreLandmarks(landmarks) => landmarks.bytes(),
        };
        self.entries.bytes() + self.upward.bytes() + self.paths.bytes() + top
    }

    /// Finds a shortest route to the nearest goal. Returns `None` if the caller has to search.
    pub fn solve(
        &self,
        start: Cell,
        goals: &[Cell],
        scratch: &mut QueryScratch,
    ) -> Option<ShortestRoute> {
        if goals.len() > MAX_GOALS {
            return None;
        }
        scratch.with_budget(MAX_QUERY_WORK, |QueryScratch { hierarchy, .. }, budget| {
            let best = hierarchy.search(self, start, goals, budget)?;
            Some(ShortestRoute {
                route: hierarchy.write_route(self, start, best),
                visited: hierarchy.visited,
            })
        })
    }

    /// The length of a shortest route, which is infinite if there is none. Returns `None` if the
    /// caller has to search.
    pub fn length(&self, start: Cell, goal: Cell, scratch: &mut QueryScratch) -> Option<f64> {
        let best = scratch.with_budget(MAX_QUERY_WORK, |scratch, budget| {
            scratch.hierarchy.search(self, start, &[goal], budget)
        })?;
        Some((best.weight()).map_or(f64::INFINITY, |weight| {
            self.entries.connectivity.length(weight)
        }))
    }
}

/// The connectivity to build a hierarchy with, or `None` if the grid does not suit one.
fn suitable_connectivity(prepared: &PreparedGrid, diagonal: Diagonal) -> Option<Connectivity> {
    if prepared.maze().inner_walls().is_some() || !prepared.cost_range().is_uniform() {
        return None;
    }
    if diagonal != Diagonal::Never && prepared.has_open_square() {
        return Some(Connectivity::Eight);
    }
    // Four-way routes pass between scattered walls with hardly a detour. That is the best case for
    // the plain search, and the worst case for a hierarchy.
    (!has_scattered_walls(prepared)).then_some(Connectivity::Four)
}
