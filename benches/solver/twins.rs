//! Benchmarks queries that could be far slower than they need to be. Each is compared with a
//! *twin*: a similar query that is known to be cheap.

use labyrinth::internal::maze::{Algorithm, Cell, Diagonal, Grid, OPEN, SearchTask, WALL};
use labyrinth::internal::routing::search::grid::{Distances, PreparedGrid, Workspace};

use crate::maps::{Map, islands, random_pairs, with_random_costs};
use crate::race::{SLICE, Solver, race, task};
use crate::table::{Table, duration};

pub fn twins(_: &[Map]) {
    let headings = ["Query", "Twin", "Time", "Twin's", "Ratio"];
    let mut table = Table::new("Queries against their cheap twins", &headings);
    let mut report = |query, twin, [own, twins]: [f64; 2]| {
        table.row(
            &[query, twin, &duration(own), &duration(twins)],
            &[own / twins],
        );
    };

    let mut cells = vec![OPEN; 5000 * 5000];
    cells[2500 * 5000 + 2503] = WALL;
    let maze = Grid::new(5000, 5000, cells);
    let from_the_middle = |(row, col), algorithm, diagonal| {
        task(
            (Cell::new(2500, 2500), Cell::new(row, col)),
            algorithm,
            diagonal,
        )
    };
    let round_a_cell = [Algorithm::Auto, Algorithm::AStar].map(|algorithm| SearchTask {
        blocked: vec![Cell::new(2501, 2499)].into(),
        ..from_the_middle((2503, 2497), algorithm, Diagonal::BothSidesOpen)
    });
    report(
        "three diagonal steps, one cell blocked",
        "named A*",
        race_tasks(&maze, &round_a_cell),
    );
    let beside = from_the_middle((2500, 2502), Algorithm::Auto, Diagonal::Never);
    let nearest = SearchTask {
        goals: vec![Cell::new(2500, 2503)],
        nearest: true,
        ..beside.clone()
    };
    report(
        "nearest, to a wall three cells away",
        "a goal beside it",
        race_tasks(&maze, &[nearest, beside]),
    );

    let prepared = PreparedGrid::new(islands(512)).unwrap();
    report(
        "300 sources, one target",
        "one source, 300 targets",
        race_column_and_row(&prepared),
    );
    let prepared = PreparedGrid::new(with_random_costs(prepared.maze())).unwrap();
    report(
        "the same, with costs",
        "likewise",
        race_column_and_row(&prepared),
    );
}

fn race_tasks(maze: &Grid, [own, twin]: &[SearchTask; 2]) -> [f64; 2] {
    let warmed = |task: &SearchTask| {
        let mut solver = Solver::new(maze.clone(), task.algorithm, task.diagonal);
        solver.answer(task.clone());
        solver
    };
    let (mut one, mut other) = (warmed(own), warmed(twin));
    race(
        &[(); 500],
        [&mut |()| one.answer(own.clone()).cost, &mut |()| {
            other.answer(twin.clone()).cost
        }],
    )
}

fn race_column_and_row(prepared: &PreparedGrid) -> [f64; 2] {
    type Begin = fn(&PreparedGrid, Cell, &[Cell], Diagonal, &[Cell], Workspace) -> Distances;
    let pairs = random_pairs(prepared.maze());
    let many: Vec<_> = pairs
        .iter()
        .flat_map(|pair| [pair.0, pair.1])
        .cycle()
        .take(300)
        .collect();
    let run = |begin: Begin, one: Cell| {
        let mut distances = begin(
            prepared,
            one,
            &many,
            Diagonal::Never,
            &[],
            Workspace::default(),
        );
        std::iter::repeat_with(|| distances.advance(prepared, SLICE))
            .flatten()
            .next()
            .unwrap()
    };
    run(Distances::avoiding, many[0]);
    // A reversed route pays for its start and not for its end.
    let exchange = |one: Cell| -> f64 {
        many.iter()
            .map(|&it| prepared.maze().cost(it) - prepared.maze().cost(one))
            .sum()
    };
    race(
        &many[..20],
        [
            &mut |one| run(Distances::backward, one).iter().sum::<f64>() + exchange(one),
            &mut |one| run(Distances::avoiding, one).iter().sum(),
        ],
    )
}
