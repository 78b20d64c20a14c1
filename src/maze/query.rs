//! What a caller asks for, and the same question once checked against a maze.

use super::{Cell, Diagonal, Grid, WALL};
use crate::error::{Error, Result};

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

/// What to look for in a maze. The default suits the puzzle.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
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
    /// If no goal can be reached, go to the reachable cell nearest one in a straight line.
    pub nearest: bool,
}

/// A query that fits its maze. Every cell lies inside it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Task {
    /// An open cell.
    pub start: Cell,
    /// Sorted, distinct and not empty. A goal may be blocked and, with `nearest`, a wall.
    pub goals: Vec<Cell>,
    pub algorithm: Algorithm,
    /// `Never` in a maze with walls between cells.
    pub diagonal: Diagonal,
    /// Sorted and distinct open cells, the start never among them.
    pub blocked: Vec<Cell>,
    pub nearest: bool,
}

impl Task {
    /// Fills in the endpoints that the query leaves out, and checks it against the maze.
    ///
    /// A margin cell passes as open: solve such a task on [`Grid::with_open_margin`].
    pub fn new(maze: &Grid, query: Query) -> Result<Self> {
        maze.check_diagonal(query.diagonal)?;
        let given = (query.start, !query.goals.is_empty());
        let (start, mut goals) = maze.endpoints(query.start, query.goals)?;
        let explain = |error: Error, was_given: bool| {
            let hint = maze.swap_hint(given.0, given.1.then_some(&goals));
            let origin = if was_given { "" } else { "by default, " };
            Error::invalid(format!("{origin}{}{hint}", error.message()))
        };

        maze.check_inside(start).map_err(|e| e.within("start"))?;
        maze.check_open(start, "another start (--start)")
            .map_err(|e| explain(e, given.0.is_some()).within("start"))?;
        for (place, &goal) in goals.iter().enumerate() {
            let at_fault = |error: Error| error.within(format_args!("goals[{place}]"));
            maze.check_inside(goal).map_err(at_fault)?;
            if !query.nearest {
                maze.check_open(goal, "another goal (--goal), or set nearest (--nearest)")
                    .map_err(|e| at_fault(explain(e, given.1)))?;
            }
        }

        let mut blocked = query.blocked;
        for (place, &cell) in blocked.iter().enumerate() {
            maze.check_inside(cell)
                .map_err(|e| e.within(format_args!("blocked[{place}]")))?;
        }
        blocked.retain(|&cell| cell != start && maze.cells[maze.offset(cell)] != WALL);
        for cells in [&mut goals, &mut blocked] {
            cells.sort_unstable();
            cells.dedup();
        }
        let mut task = Self {
            start,
            goals,
            algorithm: query.algorithm,
            diagonal: query.diagonal,
            blocked,
            nearest: query.nearest,
        };
        if !task.blocked.is_empty() && !task.uses_margin(maze) {
            task.blocked.retain(|&cell| maze.is_open(cell));
        }
        Ok(task)
    }

    /// Whether an endpoint lies in the maze's margin, which opens it.
    pub fn uses_margin(&self, maze: &Grid) -> bool {
        maze.in_margin(self.start) || self.goals.iter().any(|&goal| maze.in_margin(goal))
    }

    pub fn is_goal(&self, cell: Cell) -> bool {
        self.goals.binary_search(&cell).is_ok()
    }

    pub fn is_blocked(&self, cell: Cell) -> bool {
        self.blocked.binary_search(&cell).is_ok()
    }
}

impl Grid {
    pub fn check_inside(&self, cell: Cell) -> Result<()> {
        if self.contains(cell) {
            return Ok(());
        }
        Err(Error::invalid(format!(
            "{cell} is outside the maze; rows run from 0 to {} and columns from 0 to {}",
            self.height - 1,
            self.width - 1
        )))
    }

    /// Refuses a wall or a cell outside, telling the caller to give `instead`.
    pub fn check_open(&self, cell: Cell, instead: &str) -> Result<()> {
        self.check_inside(cell)?;
        if self.cells[self.offset(cell)] == WALL {
            return Err(Error::invalid(format!("{cell} is a wall; give {instead}")));
        }
        Ok(())
    }

    pub fn check_diagonal(&self, diagonal: Diagonal) -> Result<()> {
        if diagonal == Diagonal::Never || self.inner_walls.is_none() {
            return Ok(());
        }
        let message = "a maze with walls between cells is four-way only; leave diagonal unset";
        Err(Error::invalid(message).within("diagonal"))
    }
}
