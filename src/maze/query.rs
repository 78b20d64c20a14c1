//! A query as the caller gives it, and the task that a search receives.

use super::{BlockedCells, Cell, Diagonal, Grid, Move, Profile, Zone};

/// A search algorithm. A named one gives the same route every time.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Algorithm {
    /// The fastest method that gives a cheapest route, which may be any of the cheapest.
    #[default]
    Auto,
    /// Breadth-first: the fewest steps. Tries S, N, E, W.
    Bfs,
    /// Depth-first: some route. Tries S, E, N, W.
    Dfs,
    /// A*: a cheapest route, guided by the distance left.
    AStar,
    /// Dijkstra: a cheapest route, unguided.
    Dijkstra,
    /// Greedy best-first: some route, guided by the distance left alone.
    Greedy,
    /// Breadth-first from both ends: the fewest steps.
    BidirectionalBfs,
    /// Jump point search: a cheapest route where all cells cost the same.
    Jps,
}

/// What to look for in a maze. The default asks for a cheapest four-way route between the maze's
/// own endpoints.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Query {
    /// Where the route begins. If `None`, the maze's markers or border decide.
    pub start: Option<Cell>,
    /// Where the route may end; the cheapest goal wins. If empty, the markers or border decide.
    pub goals: Vec<Cell>,
    /// The search to run.
    pub algorithm: Algorithm,
    /// When a diagonal step is allowed. It costs √2 times the entered cell.
    pub diagonal: Diagonal,
    /// Cells that are walls for this query alone. The start is never blocked.
    pub blocked: Vec<Cell>,
    /// Areas that cost more, or are blocked, for this query alone.
    pub zones: Vec<Zone>,
    /// If no goal can be reached, go to the reachable cell nearest one in a straight line.
    pub nearest: bool,
    /// How the agent moves.
    pub profile: Profile,
    /// How the agent faces at the start, for the turn cost. If `None`, the first step is free.
    pub heading: Option<Move>,
    /// A goal is reached from any position that is within this straight-line distance and sees it.
    /// The goal may then be a wall.
    pub within: f64,
    /// With `within`, a position in range counts even if a wall hides the goal.
    pub through_walls: bool,
    /// An endpoint where the agent cannot stand moves to the nearest position where it can, within
    /// this distance. One on an open cell never moves through a wall. With `within`, goals stay.
    pub snap: f64,
    /// Also give the route as straight lines, in [`Solution::waypoints`](super::Solution::waypoints).
    pub smooth: bool,
}

/// The part of a query that a search has to honour, once a view has applied the rest. Every cell is
/// a position inside that view.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SearchTask {
    /// An open cell.
    pub start: Cell,
    /// Sorted, distinct and not empty. A goal may be blocked, or a wall.
    pub goals: Vec<Cell>,
    pub algorithm: Algorithm,
    /// On a `PreparedGrid` with walls between cells, this is `Never`.
    pub diagonal: Diagonal,
    /// Open cells that count as walls. They never include the start.
    pub blocked: BlockedCells,
    pub nearest: bool,
}

impl SearchTask {
    /// Whether an endpoint lies in the maze's margin, which opens it.
    pub fn uses_margin(&self, maze: &Grid) -> bool {
        maze.in_margin(self.start) || self.goals.iter().any(|&goal| maze.in_margin(goal))
    }

    pub fn is_goal(&self, cell: Cell) -> bool {
        self.goals.binary_search(&cell).is_ok()
    }

    /// Whether the agent can stand on a cell. It is false outside the maze.
    pub fn is_free(&self, maze: &Grid, cell: Cell) -> bool {
        maze.is_open(cell) && !self.is_blocked(cell)
    }

    pub fn has_free_goal(&self, maze: &Grid) -> bool {
        self.goals.iter().any(|&goal| self.is_free(maze, goal))
    }

    pub fn is_blocked(&self, cell: Cell) -> bool {
        self.blocked.contains(cell)
    }
}
