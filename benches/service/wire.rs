//! Helpers that build requests, make calls, and read a server's CPU time.

use std::time::Duration;

use labyrinth::internal::maze::{Cell, Grid, OPEN};
use labyrinth::internal::pb::maze_service_client::MazeServiceClient;
use labyrinth::internal::pb::solver_service_client::SolverServiceClient;
use labyrinth::internal::pb::{self, batch_result, maze::Source};
use prost::Message;
use prost_reflect::prost_types::{ListValue, Value};
use tonic::transport::Channel;

use crate::maps::{self, Pair};
use crate::process::Server;

pub type Solver = SolverServiceClient<Channel>;
pub type Mazes = MazeServiceClient<Channel>;

/// The kernel counts CPU time in hundredths of a second, so each measurement lasts at least this.
pub const MIN_CPU_SECONDS: f64 = 0.8;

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
pub async fn set_wall(mazes: &Mazes, name: &str, cell: Cell, is_wall: bool) -> tonic::Result<i64> {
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

/// Stores the open 512x512 maze that [`edit_then_solve`] uses.
pub async fn put_floor(mazes: &Mazes) {
    put(mazes, "floor", &Grid::new(512, 512, vec![OPEN; 512 * 512])).await;
}

/// Changes a wall in the top half of the floor, and then finds the route along its bottom row,
/// which no such wall affects.
pub async fn edit_then_solve(mazes: &Mazes, solver: &Solver) -> tonic::Result<()> {
    let cell = Cell::new(fastrand::u32(..256), fastrand::u32(..512));
    let version = set_wall(mazes, "floor", cell, fastrand::bool()).await?;
    let query = query(
        (Cell::new(511, 0), Cell::new(511, 511)),
        pb::Diagonal::Never,
    );
    let solution = solve(solver, stored("floor"), Some(query)).await?;
    assert!(
        solution.steps == 511 && solution.maze_version >= version,
        "{solution:?}"
    );
    Ok(())
}

/// Solves a batch, and returns the costs in the order of the queries. No route costs infinity.
pub async fn batch_costs(solver: &Solver, request: pb::SolveBatchRequest) -> Vec<f64> {
    let mut costs = vec![f64::NAN; request.queries.len() + request.pairs.len() / 4];
    let mut replies = solver
        .clone()
        .solve_batch(request)
        .await
        .unwrap()
        .into_inner();
    while let Some(reply) = replies.message().await.unwrap() {
        for (&index, &cost) in reply.indexes.iter().zip(&reply.costs) {
            costs[index as usize] = cost;
        }
        for result in reply.results {
            let Some(batch_result::Result::Solution(solution)) = result.result else {
                panic!("{result:?}");
            };
            costs[result.index as usize] = solution.end.map_or(f64::INFINITY, |_| solution.cost);
        }
    }
    costs
}

/// The user and system CPU time of all the server's threads so far, to a hundredth of a second.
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

/// The server's CPU seconds for one run of `call`, once any indexes that it asks for are built.
pub async fn cpu_per_call(server: &Server, call: impl AsyncFn()) -> f64 {
    // Some indexes are asked for only once the others exist.
    for _ in 0..3 {
        call().await;
        let mut before = -1.0;
        while before < cpu_seconds(server) {
            before = cpu_seconds(server);
            tokio::time::sleep(Duration::from_millis(400)).await;
        }
    }
    let began = cpu_seconds(server);
    let mut calls = 0.0;
    while cpu_seconds(server) - began < MIN_CPU_SECONDS {
        call().await;
        calls += 1.0;
    }
    (cpu_seconds(server) - began) / calls
}

pub fn percentile(seconds: &mut [f64], percent: usize) -> f64 {
    seconds.sort_by(f64::total_cmp);
    seconds[(seconds.len() - 1) * percent / 100]
}
