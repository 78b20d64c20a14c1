//! Cells, queries and solutions, to and from the wire.

use super::pb;
use crate::error::{Error, Result};
use crate::maze::{
    Algorithm, Cell, Diagonal, Grid, Move, Outcome, Point, Query, Solution, Verdict,
};

impl From<Cell> for pb::Cell {
    fn from(cell: Cell) -> Self {
        Self {
            row: cell.row as i32,
            col: cell.col as i32,
            point: None,
        }
    }
}

impl TryFrom<pb::Cell> for Cell {
    type Error = Error;

    fn try_from(pb::Cell { row, col, .. }: pb::Cell) -> Result<Self> {
        match (row.try_into(), col.try_into()) {
            (Ok(row), Ok(col)) => Ok(Self::new(row, col)),
            _ => Err(Error::invalid(format!(
                "row {row}, column {col} is outside the maze; rows and columns count from 0"
            ))),
        }
    }
}

impl pb::Cell {
    /// The cell that it names on this maze, by its row and column or by its point.
    pub fn on(self, maze: &Grid) -> Result<Cell> {
        match self.point {
            None => self.try_into(),
            Some(_) if (self.row, self.col) != (0, 0) => {
                Err(Error::invalid("it has a point, and a row or column too")
                    .advise("give one or the other"))
            }
            Some(pb::Point { x, y }) => maze.cell_holding(Point { x, y }),
        }
    }
}

/// Converts each entry of a list, naming the one that fails.
pub fn each<W, T>(list: Vec<W>, field: &str, convert: impl Fn(W) -> Result<T>) -> Result<Vec<T>> {
    let convert = |(place, entry)| {
        convert(entry).map_err(|error| error.within(format_args!("{field}[{place}]")))
    };
    list.into_iter().enumerate().map(convert).collect()
}

pub fn optional_cell(cell: Option<pb::Cell>, field: &str) -> Result<Option<Cell>> {
    cell.map(Cell::try_from)
        .transpose()
        .map_err(|error| error.within(field))
}

pub fn wire_cells(cells: impl IntoIterator<Item = Cell>) -> Vec<pb::Cell> {
    cells.into_iter().map(Into::into).collect()
}

pub fn not_negative<T: Copy + Into<i64>>(number: T, field: &str) -> Result<u64> {
    let number = number.into();
    u64::try_from(number)
        .map_err(|_| Error::invalid(format!("{number} is negative; give 0 or more")).within(field))
}

/// The value that an enum's number stands for.
pub fn known<E: TryFrom<i32>>(number: i32, field: &str, name: fn(&E) -> &'static str) -> Result<E> {
    E::try_from(number).map_err(|_| {
        let names: Vec<_> = (1..)
            .map_while(|n| Some(name(&E::try_from(n).ok()?)))
            .collect();
        let message = format!(
            "{number} is unknown; leave it unset or give one of {}",
            names.join(", ")
        );
        Error::invalid(message).within(field)
    })
}

pub fn diagonal(number: i32) -> Result<Diagonal> {
    Ok(
        match known(number, "diagonal", pb::Diagonal::as_str_name)? {
            pb::Diagonal::Unspecified | pb::Diagonal::Never => Diagonal::Never,
            pb::Diagonal::BothSidesOpen => Diagonal::BothSidesOpen,
            pb::Diagonal::OneSideOpen => Diagonal::OneSideOpen,
            pb::Diagonal::Always => Diagonal::Always,
        },
    )
}

/// In the order of their numbers on the wire.
const ALGORITHMS: [Algorithm; 8] = [
    Algorithm::Auto,
    Algorithm::Bfs,
    Algorithm::Dfs,
    Algorithm::AStar,
    Algorithm::Dijkstra,
    Algorithm::Greedy,
    Algorithm::BidirectionalBfs,
    Algorithm::Jps,
];

pub fn wire_algorithm(algorithm: Algorithm) -> i32 {
    ALGORITHMS
        .iter()
        .position(|&listed| listed == algorithm)
        .unwrap_or_default() as i32
}

impl TryFrom<pb::Query> for Query {
    type Error = Error;

    fn try_from(query: pb::Query) -> Result<Self> {
        let algorithm = known(query.algorithm, "algorithm", pb::Algorithm::as_str_name)?;
        Ok(Self {
            start: optional_cell(query.start, "start")?,
            goals: each(query.goals, "goals", Cell::try_from)?,
            algorithm: ALGORITHMS[algorithm as usize],
            diagonal: diagonal(query.diagonal)?,
            blocked: each(query.blocked, "blocked", Cell::try_from)?,
            nearest: query.nearest,
        })
    }
}

/// A request's query, and the extra forms of the route that it asks for.
pub fn query(query: Option<pb::Query>) -> Result<(Query, Extras)> {
    let query = query.unwrap_or_default();
    let extras = Extras::of(&query);
    Ok((
        Query::try_from(query).map_err(|error| error.within("query"))?,
        extras,
    ))
}

#[derive(Clone, Copy)]
pub struct Extras {
    path: bool,
    turning_points: bool,
}

impl Extras {
    pub fn of(query: &pb::Query) -> Self {
        Self {
            path: query.include_path,
            turning_points: query.include_turning_points,
        }
    }

    /// An upper bound on the memory of the solution on the wire, decoded and encoded.
    pub fn memory_bound(self, solution: &Solution) -> usize {
        let lists = usize::from(self.path) + usize::from(self.turning_points);
        2 * solution.route.len() + 30 * lists * solution.steps
    }

    pub fn solution(self, solution: Solution, maze_version: i64) -> pb::Solution {
        let outcome = match solution.outcome {
            Outcome::Found => pb::Outcome::Found,
            Outcome::NoRoute => pb::Outcome::NoRoute,
            Outcome::Nearest => pb::Outcome::Nearest,
        };
        pb::Solution {
            path: if self.path {
                wire_cells(solution.path())
            } else {
                Vec::new()
            },
            turning_points: if self.turning_points {
                wire_cells(solution.turning_points())
            } else {
                Vec::new()
            },
            outcome: outcome.into(),
            route: solution.route,
            steps: solution.steps as i32,
            cost: solution.cost,
            start: Some(solution.start.into()),
            end: solution.end.map(Into::into),
            optimal: solution.optimal,
            method: solution.method.to_owned(),
            visited: solution.visited.try_into().unwrap_or(i32::MAX),
            maze_version,
            ..pb::Solution::default()
        }
    }
}

impl From<Verdict> for pb::Verdict {
    fn from(verdict: Verdict) -> Self {
        match verdict {
            Verdict::ReachesGoal => Self::ReachesGoal,
            Verdict::HitsWall => Self::HitsWall,
            Verdict::LeavesMaze => Self::LeavesMaze,
            Verdict::BadMove => Self::BadMove,
            Verdict::StopsShort => Self::StopsShort,
        }
    }
}

impl From<Option<Move>> for pb::Move {
    fn from(step: Option<Move>) -> Self {
        match step {
            None => Self::Unspecified,
            Some(Move::N) => Self::N,
            Some(Move::S) => Self::S,
            Some(Move::E) => Self::E,
            Some(Move::W) => Self::W,
            Some(Move::NE) => Self::Ne,
            Some(Move::NW) => Self::Nw,
            Some(Move::SE) => Self::Se,
            Some(Move::SW) => Self::Sw,
        }
    }
}
