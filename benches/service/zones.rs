//! Measures the server's CPU time for a batch with moving zones, and for line of sight.

use labyrinth::internal::maze::{Cell, Grid, OPEN, WALL};
use labyrinth::internal::pb::{self, Diagonal};

use crate::maps::islands;
use crate::process::Server;
use crate::table::{Table, duration};
use crate::wire::{self, Mazes, Solver, cpu_per_call};

const SIDE: u32 = 512;
const AGENTS: usize = 300;
/// The zones cycle through this many places. Each is compared with a stored maze of its own.
const TICKS: usize = 3;
const ZONES: usize = 20;
const ZONE_RADIUS: u32 = 8;
const ZONE_FACTOR: f64 = 5.0;

fn open_cells(maze: &Grid, count: usize, rng: &mut fastrand::Rng) -> Vec<Cell> {
    let cells = std::iter::repeat_with(|| Cell::new(rng.u32(..SIDE), rng.u32(..SIDE)));
    cells.filter(|&it| maze.is_open(it)).take(count).collect()
}

/// The maze with a disc of higher costs around each centre.
fn with_zones(maze: &Grid, centres: &[Cell]) -> Grid {
    let cost = |offset| {
        let cell = maze.cell_at(offset);
        let holds = |it: &&Cell| {
            it.row.abs_diff(cell.row).pow(2) + it.col.abs_diff(cell.col).pow(2)
                <= ZONE_RADIUS.pow(2)
        };
        maze.cost(cell) * ZONE_FACTOR.powi(centres.iter().filter(holds).count() as i32)
    };
    (maze.clone()).with_costs((0..maze.cells().len()).map(cost).collect())
}

pub async fn against_stored_costs() {
    let headings = ["Maze", "Steps", "A tick", "Over stored costs"];
    let mut table = Table::new(
        "300 queries with 20 moving zones, on a stored maze",
        &headings,
    );
    let mud = islands(SIDE)
        .cells()
        .iter()
        .rev()
        .map(|&it| 1.0 + 2.0 * f64::from(it))
        .collect();
    for (name, maze) in [
        ("islands", islands(SIDE)),
        ("islands and mud", islands(SIDE).with_costs(mud)),
    ] {
        for (steps, diagonal) in [
            ("four-way", Diagonal::Never),
            ("eight-way", Diagonal::BothSidesOpen),
        ] {
            let (zoned, stored) = measure_ticks(&maze, diagonal).await;
            table.row(&[name, steps, &duration(zoned)], &[zoned / stored]);
        }
    }
}

/// The CPU seconds for a tick with zones, and for one on a maze that was stored with their costs.
async fn measure_ticks(maze: &Grid, diagonal: Diagonal) -> (f64, f64) {
    let (server, mut rng) = (Server::start(&[]), fastrand::Rng::with_seed(1));
    let (solver, mazes) = (Solver::new(server.channel()), Mazes::new(server.channel()));
    wire::put(&mazes, "map", maze).await;
    let ends = open_cells(maze, 2 * AGENTS, &mut rng);
    let queries = ends
        .chunks(2)
        .map(|it| wire::query((it[0], it[1]), diagonal));
    let request = |name: &str, centres: &[Cell]| pb::SolveBatchRequest {
        maze: Some(wire::stored(name)),
        queries: queries.clone().collect(),
        zones: centres
            .iter()
            .map(|&centre| pb::Zone {
                cell: Some(centre.into()),
                radius: ZONE_RADIUS.into(),
                factor: ZONE_FACTOR,
                ..pb::Zone::default()
            })
            .collect(),
        ..pb::SolveBatchRequest::default()
    };
    let mut ticks = Vec::new();
    for tick in 0..TICKS {
        let (name, centres) = (format!("tick{tick}"), open_cells(maze, ZONES, &mut rng));
        wire::put(&mazes, &name, &with_zones(maze, &centres)).await;
        let expected = wire::batch_costs(&solver, request(&name, &[])).await;
        ticks.push(([request("map", &centres), request(&name, &[])], expected));
    }
    let play = async |variant: usize| {
        for (requests, expected) in &ticks {
            let costs = wire::batch_costs(&solver, requests[variant].clone()).await;
            let is_same =
                |(a, b): (&f64, &f64)| a.min(*b).is_infinite() || (a - b).abs() <= 1e-6 * b;
            assert!(costs.iter().zip(expected).all(is_same));
        }
    };
    let zoned = cpu_per_call(&server, async || play(0).await).await;
    let stored = cpu_per_call(&server, async || play(1).await).await;
    (zoned / TICKS as f64, stored / TICKS as f64)
}

/// The same origins on a maze, and on a maze a hundred times as large that has it in one corner.
pub async fn sight() {
    let headings = ["Maze", "A call", "Over the smallest"];
    let mut table = Table::new("Sight from 300 origins at range 12", &headings);
    let (small, server) = (islands(SIDE), Server::start(&[]));
    let (solver, mazes) = (Solver::new(server.channel()), Mazes::new(server.channel()));
    let origins = open_cells(&small, AGENTS, &mut fastrand::Rng::with_seed(1));
    let request = pb::ComputeSightRequest {
        maze: Some(wire::stored("map")),
        origins: origins.into_iter().map(Into::into).collect(),
        range: Some(12.0),
        targets: Vec::new(),
    };
    let open_cells_seen = async || {
        let replies = solver.clone().compute_sight(request.clone()).await;
        let (mut replies, mut count) = (replies.unwrap().into_inner(), 0);
        while let Some(reply) = replies.message().await.unwrap() {
            let cells = reply.rows.iter().zip(&reply.cols);
            count += cells
                .filter(|it| small.is_open(Cell::new(*it.0 as u32, *it.1 as u32)))
                .count();
        }
        count
    };
    let (mut expected, mut smallest) = (None, None);
    for side in [SIDE, 10 * SIDE] {
        let is_open = |offset: u32| small.is_open(Cell::new(offset / side, offset % side));
        let cells = (0..side * side).map(|it| if is_open(it) { OPEN } else { WALL });
        wire::put(&mazes, "map", &Grid::new(side, side, cells.collect())).await;
        let expected = *expected.get_or_insert(open_cells_seen().await);
        let check = async || assert_eq!(open_cells_seen().await, expected);
        let seconds = cpu_per_call(&server, check).await;
        let ratio = seconds / *smallest.get_or_insert(seconds);
        table.row(&[&format!("{side}x{side}"), &duration(seconds)], &[ratio]);
    }
}
