//! Measures how `SolveBatch` scales to two cores and what it spends on each query, and compares it
//! with the `pathfinding` crate.

use std::process::Command;
use std::time::Instant;

use labyrinth::internal::maze::{Cell, Style};
use labyrinth::internal::pb::{self, Diagonal};

use crate::maps::{Map, Pair, islands, random_pairs, styled};
use crate::peers::PeerGrid;
use crate::process::Server;
use crate::race::{agree, race};
use crate::table::{Table, duration};
use crate::wire::{self, MIN_CPU_SECONDS, Mazes, Solver, cpu_per_call, cpu_seconds};

pub async fn two_cores_against_one() {
    let maze = styled(Style::Loops, 511);
    let pairs = random_pairs(&maze).repeat(20);
    let request = request(&maze, &pairs, Diagonal::Never);
    let servers = ["1", "2"].map(|threads| Server::start(&["--threads", threads]));
    // The one-thread server is pinned to a core, or its transport would still use the other one.
    let pin = [
        "--all-tasks",
        "--pid",
        "1",
        &servers[0].process.id().to_string(),
    ];
    assert!(
        Command::new("taskset")
            .args(pin)
            .output()
            .unwrap()
            .status
            .success()
    );
    let mut seconds = [0.0; 2];
    let mut answers = Vec::new();
    for _ in 0..5 {
        for (server, total) in servers.iter().zip(&mut seconds) {
            let began = Instant::now();
            answers.push(wire::batch_costs(&Solver::new(server.channel()), request.clone()).await);
            *total += began.elapsed().as_secs_f64();
        }
    }
    assert!(answers.iter().all(|costs| *costs == answers[0]));
    let mut table = Table::new(
        "SolveBatch on two cores",
        &["Cores", "A query", "Against one"],
    );
    for (threads, total) in ["1", "2"].into_iter().zip(seconds) {
        table.row(
            &[threads, &duration(total / (5 * pairs.len()) as f64)],
            &[seconds[0] / total],
        );
    }
}

/// Times queries of one step on a stored maze, whose index answers them at once.
pub async fn overhead() {
    let (maze, server) = (islands(512), Server::start(&[]));
    wire::put(&Mazes::new(server.channel()), "map", &maze).await;
    let steps = (0..maze.cells().len())
        .step_by(37)
        .map(|offset| maze.cell_at(offset));
    let steps = steps.map(|start| (start, Cell::new(start.row, start.col + 1)));
    let steps: Vec<_> = steps
        .filter(|it| maze.is_open(it.0) && maze.is_open(it.1))
        .collect();
    let headings = ["Form", "Queries", "A call", "A query"];
    let mut table = Table::new("The server's CPU for trivial indexed queries", &headings);
    for count in [1, 400, 4000] {
        let listed = pb::SolveBatchRequest {
            maze: Some(wire::stored("map")),
            ..request(&maze, &steps[..count], Diagonal::Never)
        };
        let numbers = steps[..count]
            .iter()
            .flat_map(|(a, b)| [a.row, a.col, b.row, b.col]);
        let packed = pb::SolveBatchRequest {
            maze: Some(wire::stored("map")),
            pairs: numbers.map(|number| number as i32).collect(),
            ..Default::default()
        };
        for (form, request) in [("pairs", packed), ("queries", listed)] {
            let solver = Solver::new(server.channel());
            let call = async || {
                assert_eq!(
                    wire::batch_costs(&solver, request.clone()).await,
                    vec![1.0; count]
                );
            };
            let seconds = cpu_per_call(&server, call).await;
            let times = [seconds, seconds / count as f64].map(duration);
            table.row(&[form, &count.to_string(), &times[0], &times[1]], &[]);
        }
    }
}

pub async fn inline_against_peers(maps: &[Map]) {
    let server = Server::start(&[]);
    for (title, diagonal) in [
        ("four-way", Diagonal::Never),
        ("eight-way", Diagonal::BothSidesOpen),
    ] {
        let title = format!("A batch of 100 on an inline maze, {title}");
        let mut table = Table::new(
            &title,
            &["Map", "Server CPU a query", "pathfinding", "Speed-up"],
        );
        for map in maps {
            let (peer_seconds, peer_costs) = peer(map, diagonal);
            let (solver, request) = (
                Solver::new(server.channel()),
                request(&map.maze, &map.pairs, diagonal),
            );
            let (before, mut queries) = (cpu_seconds(&server), 0);
            while cpu_seconds(&server) - before < MIN_CPU_SECONDS {
                let found = wire::batch_costs(&solver, request.clone()).await;
                assert!(
                    found
                        .iter()
                        .zip(&peer_costs)
                        .all(|(&ours, &theirs)| agree(ours, theirs))
                );
                queries += found.len();
            }
            let seconds = (cpu_seconds(&server) - before) / queries as f64;
            table.row(
                &[&map.name, &duration(seconds), &duration(peer_seconds)],
                &[peer_seconds / seconds],
            );
        }
        table.sum_up();
    }
}

/// The best peer's seconds a query, and each query's cost.
fn peer(map: &Map, diagonal: Diagonal) -> (f64, Vec<f64>) {
    let (grid, mut costs) = (PeerGrid::new(&map.maze), Vec::new());
    let mut kept = |cost| {
        costs.push(cost);
        cost
    };
    let seconds = if diagonal == Diagonal::Never {
        let (mut bfs, mut both_ways) = (|pair| grid.bfs(pair), |pair| grid.bfs_bidirectional(pair));
        let times = race(
            &map.pairs,
            [&mut bfs, &mut both_ways, &mut |pair| kept(grid.astar(pair))],
        );
        times.into_iter().fold(f64::INFINITY, f64::min)
    } else {
        race(&map.pairs, [&mut |pair| kept(grid.astar_eight_way(pair))])[0]
    };
    (seconds, costs)
}

fn request(
    maze: &labyrinth::internal::maze::Grid,
    pairs: &[Pair],
    diagonal: Diagonal,
) -> pb::SolveBatchRequest {
    pb::SolveBatchRequest {
        maze: Some(wire::inline(maze)),
        queries: pairs
            .iter()
            .map(|&pair| wire::query(pair, diagonal))
            .collect(),
        ..Default::default()
    }
}
