//! A game's back end: 500 queries and 10 edits a second on a stored 512x512 map.

use std::collections::HashMap;
use std::time::Duration;

use labyrinth::internal::maze::{Cell, Change, Edit, Grid, Style};
use labyrinth::internal::pb::{self, Diagonal};
use tokio::time::{Instant, sleep_until};

use crate::maps::{Pair, islands, random_pairs, styled};
use crate::peers::PeerGrid;
use crate::process::Server;
use crate::race::agree;
use crate::table::{Table, duration};
use crate::wire::{self, Mazes, Solver, cpu_seconds, percentile};

const SECONDS: u32 = 15;
const QUERY_GAP: Duration = Duration::from_millis(2);
const QUERIES_AN_EDIT: u32 = 50;
/// The peer takes milliseconds a query, so it checks only every so many answers.
const CHECK_EVERY: usize = 37;

pub async fn play() {
    let headings = ["Map", "Moves", "Share of a core", "Median", "p99"];
    let mut table = Table::new("500 queries and 10 edits a second", &headings);
    let maps = [
        ("islands", islands(512)),
        ("rooms", styled(Style::Rooms, 512)),
        ("scattered", styled(Style::Scattered, 512)),
    ];
    for (name, maze) in maps {
        for (moves, diagonal) in [
            ("four-way", Diagonal::Never),
            ("eight-way", Diagonal::BothSidesOpen),
        ] {
            let (share, mut waits) = play_on(maze.clone(), diagonal).await;
            let [median, p99] = [50, 99].map(|percent| duration(percentile(&mut waits, percent)));
            table.row(
                &[
                    name,
                    moves,
                    &format!("{:.0}%", 100.0 * share),
                    &median,
                    &p99,
                ],
                &[],
            );
        }
    }
}

/// The server's share of one core, and each query's seconds.
async fn play_on(mut maze: Grid, diagonal: Diagonal) -> (f64, Vec<f64>) {
    // A server that falls behind shows it in the latency, not in refusals.
    let server = Server::start(&["--max-searches", "10000", "--max-memory", "64GiB"]);
    let (solver, mazes) = (Solver::new(server.channel()), Mazes::new(server.channel()));
    let pairs = random_pairs(&maze);
    let mut random = fastrand::Rng::with_seed(1);
    let first_version = wire::put(&mazes, "map", &maze).await;

    let (mut queries, mut edits) = (Vec::new(), Vec::new());
    let (began, cpu) = (Instant::now(), cpu_seconds(&server));
    for (tick, &pair) in (0..500 * SECONDS).zip(pairs.iter().cycle()) {
        sleep_until(began + QUERY_GAP * tick).await;
        let (solver, asked) = (solver.clone(), Instant::now());
        queries.push(tokio::spawn(async move {
            let solution = wire::solve(
                &solver,
                wire::stored("map"),
                Some(wire::query(pair, diagonal)),
            )
            .await;
            (pair, solution.unwrap(), asked.elapsed().as_secs_f64())
        }));
        if tick % QUERIES_AN_EDIT == 0 {
            let cell = Cell::new(random.u32(..512), random.u32(..512));
            let is_endpoint = pairs.iter().any(|pair| pair.0 == cell || pair.1 == cell);
            let (mazes, is_wall) = (mazes.clone(), !is_endpoint && random.bool());
            edits.push(tokio::spawn(async move {
                (
                    wire::set_wall(&mazes, "map", cell, is_wall).await.unwrap(),
                    (cell, is_wall),
                )
            }));
        }
    }
    let mut answers = futures_util::future::try_join_all(queries).await.unwrap();
    let share = (cpu_seconds(&server) - cpu) / began.elapsed().as_secs_f64();

    let edits: HashMap<_, _> = futures_util::future::try_join_all(edits)
        .await
        .unwrap()
        .into_iter()
        .collect();
    answers.sort_by_key(|(_, solution, _)| solution.maze_version);
    let mut version = first_version;
    for (pair, solution, _) in answers.iter().step_by(CHECK_EVERY) {
        while version < solution.maze_version {
            version += 1;
            let (cell, is_wall) = edits[&version];
            maze.apply(&[Edit {
                cell,
                height: 1,
                width: 1,
                change: Change::Wall(is_wall),
            }]);
        }
        check(&maze, *pair, diagonal, solution);
    }
    (
        share,
        answers.into_iter().map(|(_, _, wait)| wait).collect(),
    )
}

fn check(maze: &Grid, pair: Pair, diagonal: Diagonal, solution: &pb::Solution) {
    let grid = PeerGrid::new(maze);
    let right = if diagonal == Diagonal::Never {
        grid.astar(pair)
    } else {
        grid.astar_eight_way(pair)
    };
    let found = solution.end.map_or(f64::INFINITY, |_| solution.cost);
    assert!(agree(found, right), "{pair:?} costs {right}, not {found}");
}
