//! Solves the puzzle, follows its trace and handles an error: `cargo run -- [HOST:PORT]`.

use pb::solve_trace_response::Event;
use pb::solver_service_client::SolverServiceClient;
use pb::{Algorithm, Cell, Maze, Query, SolveRequest, SolveTraceRequest, maze::Source};
use tonic::Code;

#[allow(clippy::large_enum_variant, reason = "generated code")]
pub mod pb {
    tonic::include_proto!("labyrinth.v1");
}

const PUZZLE: &str = "\
############
#..........#
#.######.###
#.#........#
#.#.######.#
#.#.#......#
#...##.###.#
#.#....#.###
#.##.#.....#
#.#..#####.#
#...##.....#
############";

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<(), Box<dyn std::error::Error>> {
    let address = std::env::args().nth(1);
    let url = format!("http://{}", address.as_deref().unwrap_or("127.0.0.1:50051"));
    // A large maze's route can pass the 4 MiB that a client accepts by default.
    let mut solver = SolverServiceClient::connect(url)
        .await?
        .max_decoding_message_size(256 << 20);
    let maze = Some(Maze {
        source: Some(Source::Text(PUZZLE.into())),
        ..Maze::default()
    });
    let query = Some(Query {
        algorithm: Algorithm::Bfs.into(),
        ..Query::default()
    });

    let request = SolveRequest {
        maze: maze.clone(),
        query: query.clone(),
    };
    let reply = solver.solve(request).await?.into_inner();
    let solution = reply.solution.ok_or("no solution")?;
    println!("route: {} ({} steps)", solution.route, solution.steps);

    let request = SolveTraceRequest {
        maze: maze.clone(),
        query,
        ..SolveTraceRequest::default()
    };
    let mut trace = solver.solve_trace(request).await?.into_inner();
    let mut visits = Vec::new();
    while let Some(message) = trace.message().await? {
        if let Some(Event::Visit(visit)) = message.event {
            visits.extend(visit.cell.map(|cell| (cell.row, cell.col)));
        }
    }
    let (first, last) = visits.first().zip(visits.last()).ok_or("no visits")?;
    println!("trace: {} visits, from {first:?} to {last:?}", visits.len());

    let query = Some(Query {
        start: Some(Cell {
            row: 20,
            col: 1,
            point: None,
        }),
        ..Query::default()
    });
    match solver.solve(SolveRequest { maze, query }).await {
        Err(status) if status.code() == Code::InvalidArgument => {
            println!("refused: {}", status.message());
        }
        other => println!("accepted: {:?}", other?.into_inner()),
    }
    Ok(())
}
