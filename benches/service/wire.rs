//! Requests, clients, and what the kernel says of a server.

use labyrinth::internal::maze::Grid;
use labyrinth::internal::pb::maze_service_client::MazeServiceClient;
use labyrinth::internal::pb::solver_service_client::SolverServiceClient;
use labyrinth::internal::pb::{self, maze::Source};
use prost::Message;
use prost_reflect::prost_types::{ListValue, Value};
use tonic::transport::Channel;

use crate::maps::{self, Pair};
use crate::process::Server;

pub type Solver = SolverServiceClient<Channel>;
pub type Mazes = MazeServiceClient<Channel>;

pub const PUZZLE_ROUTE: &str = "SSSSSEESEEESEEEESS";

pub fn maze(source: Source) -> pb::Maze {
    pb::Maze {
        source: Some(source),
        read: None,
        ..Default::default()
    }
}

/// The puzzle as its list of lists.
pub fn puzzle() -> pb::Maze {
    let row = |row: &[u8]| Value::from(row.iter().copied().map(Value::from).collect::<Vec<_>>());
    let rows = ListValue {
        values: maps::puzzle().cells().chunks(12).map(row).collect(),
    };
    maze(Source::Matrix(
        Message::decode(&*rows.encode_to_vec()).unwrap(),
    ))
}

pub fn inline(cells: &Grid) -> pb::Maze {
    maze(Source::Grid(Box::new(cells.into())))
}

pub fn stored(name: &str) -> pb::Maze {
    maze(Source::Stored(pb::StoredMaze {
        name: name.to_owned(),
        min_version: 0,
    }))
}

pub fn query((start, goal): Pair, diagonal: pb::Diagonal) -> pb::Query {
    pb::Query {
        start: Some(start.into()),
        goals: vec![goal.into()],
        diagonal: diagonal.into(),
        ..pb::Query::default()
    }
}

pub async fn solve(
    solver: &Solver,
    maze: pb::Maze,
    query: Option<pb::Query>,
) -> tonic::Result<pb::Solution> {
    let maze = Some(maze);
    let reply = solver
        .clone()
        .solve(pb::SolveRequest { maze, query })
        .await?;
    Ok(reply.into_inner().solution.unwrap())
}

pub async fn put(mazes: &Mazes, name: &str, maze: &Grid) -> i64 {
    let request = pb::PutMazeRequest {
        name: name.to_owned(),
        maze: Some(inline(maze)),
        expected_version: None,
    };
    mazes
        .clone()
        .put_maze(request)
        .await
        .unwrap()
        .into_inner()
        .info
        .unwrap()
        .version
}

/// Raises or removes one wall, and returns the new version.
pub async fn set_wall(
    mazes: &Mazes,
    name: &str,
    cell: labyrinth::Cell,
    is_wall: bool,
) -> tonic::Result<i64> {
    let edit = pb::Edit {
        cell: Some(cell.into()),
        change: Some(pb::edit::Change::Wall(is_wall)),
        ..pb::Edit::default()
    };
    let request = pb::EditMazeRequest {
        name: name.to_owned(),
        edits: vec![edit],
        expected_version: None,
    };
    Ok(mazes
        .clone()
        .edit_maze(request)
        .await?
        .into_inner()
        .info
        .unwrap()
        .version)
}

/// The CPU time of all the server's threads so far, in the kernel and out, to a hundredth.
pub fn cpu_seconds(server: &Server) -> f64 {
    let stat = std::fs::read_to_string(format!("/proc/{}/stat", server.process.id())).unwrap();
    let ticks = stat
        .rsplit_once(')')
        .unwrap()
        .1
        .split_whitespace()
        .skip(11)
        .take(2);
    ticks
        .map(|ticks| ticks.parse::<f64>().unwrap())
        .sum::<f64>()
        / 100.0
}

pub fn percentile(seconds: &mut [f64], percent: usize) -> f64 {
    seconds.sort_by(f64::total_cmp);
    seconds[(seconds.len() - 1) * percent / 100]
}
