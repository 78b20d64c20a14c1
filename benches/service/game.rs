//! Measures the load of a game's back end: 500 queries and 10 edits a second on a stored 512x512 map.

use std::collections::HashMap;
use std::time::Duration;

use futures_util::future::try_join_all;
use labyrinth::internal::maze::{self, Algorithm, Cell, Change, Edit, Grid, Style};
use labyrinth::internal::pb::{self, Diagonal};
use tokio::time::{Instant, sleep_until};

use crate::maps::{Pair, islands, random_pairs, styled, with_random_costs};
use crate::peers::PeerGrid;
use crate::process::Server;
use crate::race::{self, agree};
use crate::table::{Table, duration};
use crate::wire::{self, Mazes, Solver, cpu_seconds, percentile};

const SECONDS: u32 = 8;
/// The first seconds are measured separately, because the index is built in them.
const FIRST_QUERIES: u32 = 3 * QUERIES_PER_SECOND;
const QUERIES_PER_SECOND: u32 = 500;
const QUERIES_PER_EDIT: u32 = 50;
/// Checking takes milliseconds a query, so only every so many answers are checked.
const CHECK_EVERY: usize = 97;

/// The results of one run: the server's share of one core in the first seconds and after them,
/// and the latencies and the usual method after them.
struct Measurement {
    shares: [f64; 2],
    waits: Vec<f64>,
    method: String,
}

impl Measurement {
    fn print(mut self, table: &mut Table, [map, moves, costs]: [&str; 3]) {
        let [first, later] = self.shares.map(|share| format!("{:.0}%", 100.0 * share));
        let [median, p99] = [50, 99].map(|percent| duration(percentile(&mut self.waits, percent)));
        table.row(
            &[
                map,
                moves,
                costs,
                &self.method,
                &first,
                &later,
                &median,
                &p99,
            ],
            &[],
        );
    }
}

pub async fn play() {
    let headings = [
        "Map",
        "Moves",
        "Costs",
        "Method",
        "First 3 s",
        "Share of a core",
        "Median",
        "p99",
    ];
    let mut table = Table::new("500 queries and 10 edits a second", &headings);
    // This row shows what the calls alone cost.
    let floor = Grid::new(512, 512, vec![maze::OPEN; 512 * 512]);
    let one_step = [(Cell::new(0, 0), Cell::new(0, 1))];
    let alone = play_on(floor, &one_step, Diagonal::Never).await;
    alone.print(&mut table, ["one-step routes", "four-way", "even"]);
    let maps = [
        ("islands", islands(512)),
        ("rooms", styled(Style::Rooms, 512)),
        ("scattered", styled(Style::Scattered, 512)),
    ];
    for (name, maze) in maps {
        for (costs, maze) in [("even", maze.clone()), ("1 to 9", with_random_costs(&maze))] {
            for (moves, diagonal) in [
                ("four-way", Diagonal::Never),
                ("eight-way", Diagonal::BothSidesOpen),
            ] {
                let measurement = play_on(maze.clone(), &random_pairs(&maze), diagonal).await;
                measurement.print(&mut table, [name, moves, costs]);
            }
        }
    }
}

async fn play_on(maze: Grid, pairs: &[Pair], diagonal: Diagonal) -> Measurement {
    // A server that falls behind shows it in the latency, not in refusals.
    let server = Server::start(&["--max-searches", "10000", "--max-memory", "64GiB"]);
    let (solver, mazes) = (Solver::new(server.channel()), Mazes::new(server.channel()));
    let mut random = fastrand::Rng::with_seed(1);
    let first_version = wire::put(&mazes, "map", &maze).await;

    let (mut queries, mut edits, mut marks) = (Vec::new(), Vec::new(), Vec::new());
    let began = Instant::now();
    for (tick, &pair) in (0..QUERIES_PER_SECOND * SECONDS).zip(pairs.iter().cycle()) {
        sleep_until(began + Duration::from_secs(tick.into()) / QUERIES_PER_SECOND).await;
        if [0, FIRST_QUERIES].contains(&tick) {
            marks.push((Instant::now(), cpu_seconds(&server)));
        }
        let (solver, query, asked) = (solver.clone(), wire::query(pair, diagonal), Instant::now());
        queries.push(tokio::spawn(async move {
            let solution = wire::solve(&solver, wire::stored("map"), Some(query)).await;
            (pair, solution.unwrap(), asked.elapsed().as_secs_f64())
        }));
        if tick % QUERIES_PER_EDIT == 0 {
            let cell = Cell::new(random.u32(..512), random.u32(..512));
            let is_endpoint = pairs.iter().any(|pair| pair.0 == cell || pair.1 == cell);
            let change = match (!is_endpoint && random.bool(), maze.costs()) {
                (false, Some(_)) => Change::Cost(random.u8(1..=9).into()),
                (is_wall, _) => Change::Wall(is_wall),
            };
            edits.push(tokio::spawn(edit(mazes.clone(), cell, change)));
        }
    }
    let mut answers = try_join_all(queries).await.unwrap();
    marks.push((Instant::now(), cpu_seconds(&server)));
    let share = |from: usize| {
        (marks[from + 1].1 - marks[from].1) / (marks[from + 1].0 - marks[from].0).as_secs_f64()
    };
    let later = &answers[FIRST_QUERIES as usize..];
    let mut methods: Vec<_> = later
        .iter()
        .map(|(_, solution, _)| &solution.method)
        .collect();
    methods.sort_unstable();
    let measurement = Measurement {
        shares: [0, 1].map(share),
        waits: later.iter().map(|&(_, _, wait)| wait).collect(),
        method: methods[methods.len() / 2].clone(),
    };

    let edits: HashMap<_, _> = try_join_all(edits).await.unwrap().into_iter().collect();
    answers.sort_by_key(|(_, solution, _)| solution.maze_version);
    let (mut maze, mut version) = (maze, first_version);
    for (pair, solution, _) in answers.iter().step_by(CHECK_EVERY) {
        while version < solution.maze_version {
            version += 1;
            maze.apply(std::slice::from_ref(&edits[&version]));
        }
        check(&maze, *pair, diagonal, solution);
    }
    measurement
}

/// Changes one cell, and returns the new version with the edit that made it.
async fn edit(mut mazes: Mazes, cell: Cell, change: Change) -> (i64, Edit) {
    let sent = pb::Edit {
        cell: Some(cell.into()),
        change: Some(match change {
            Change::Cost(cost) => pb::edit::Change::Cost(cost),
            _ => pb::edit::Change::Wall(change == Change::Wall(true)),
        }),
        ..pb::Edit::default()
    };
    let request = pb::EditMazeRequest {
        name: "map".to_owned(),
        edits: vec![sent],
        expected_version: None,
    };
    let reply = mazes.edit_maze(request).await.unwrap().into_inner();
    let edit = Edit {
        cell,
        height: 1,
        width: 1,
        change,
    };
    (reply.info.unwrap().version, edit)
}

fn check(maze: &Grid, pair: Pair, diagonal: Diagonal, solution: &pb::Solution) {
    let right = match (diagonal, maze.costs()) {
        (Diagonal::Never, _) => PeerGrid::new(maze).astar(pair),
        (_, None) => PeerGrid::new(maze).astar_eight_way(pair),
        // The peer's eight-way search knows no costs.
        (_, Some(_)) => {
            let rule = maze::Diagonal::BothSidesOpen;
            race::Solver::new(maze.clone(), Algorithm::Dijkstra, rule).cost(pair)
        }
    };
    let found = solution.end.map_or(f64::INFINITY, |_| solution.cost);
    assert!(agree(found, right), "{pair:?} costs {right}, not {found}");
}
