//! A query does no work on the parts of a maze that cannot affect it, and is still right.

use std::sync::Arc;

use labyrinth::internal::maze::{Grid, Move, OPEN, WALL};
use labyrinth::internal::routing::query::{Sweep, ValidatedBlock, Work};
use labyrinth::{Algorithm, Cell, Diagonal, Link, Outcome};

use crate::allocator::measure;
use crate::query::cases::{Case, any_cell, complete, for_seeds, pick};
use crate::query::judge::close;

fn floor_with_walls(side: u32, walls: impl IntoIterator<Item = Cell>) -> Grid {
    let mut cells = vec![OPEN; (side * side) as usize];
    for wall in walls {
        cells[(wall.row * side + wall.col) as usize] = WALL;
    }
    Grid::new(side, side, cells)
}

fn ring_around(cell: Cell) -> [Cell; 8] {
    Move::ALL.map(|step| step.from(cell))
}

fn link(source: Cell, target: Cell) -> Link {
    Link {
        source,
        target,
        cost: 1.0,
    }
}

#[test]
fn nearest_to_a_close_wall_visits_few_cells_under_any_rule() {
    let (start, wall) = (Cell::new(100, 100), Cell::new(100, 103));
    let maze = floor_with_walls(200, [wall]);
    let linked = (maze.clone()).with_links(vec![link(Cell::new(0, 0), Cell::new(0, 199))]);
    for (maze, turn_cost) in [(maze, 1.0), (linked, 0.0)] {
        let mut case = Case::plain(maze);
        case.rules.profile.turn_cost = turn_cost;
        let mut query = case.query(start, &[wall]);
        query.nearest = true;
        let solution = case.solve(&query).unwrap();
        assert_eq!(
            (solution.outcome, &*solution.route),
            (Outcome::Nearest, "EE")
        );
        assert!(solution.visited < 20, "{solution:?}");
    }
}

#[test]
fn nearest_uses_a_link_into_a_closed_room() {
    let (start, goal) = (Cell::new(5, 5), Cell::new(30, 30));
    let maze =
        floor_with_walls(40, ring_around(goal)).with_links(vec![link(Cell::new(5, 6), goal)]);
    let mut case = Case::plain(maze);
    case.rules.profile.turn_cost = 1.0;
    let mut query = case.query(start, &[goal]);
    query.nearest = true;
    assert_eq!(case.solve(&query).unwrap().route, "E[30,30]");
}

#[test]
fn nearest_ends_at_the_cheapest_of_the_nearest_cells_under_any_rule() {
    for_seeds(200, |rng| {
        let case = Case::any(rng);
        let goal = any_cell(rng, &case.maze);
        let mut query = case.query(pick(rng, &case.starts), &[goal]);
        query.nearest = true;
        let (judge, solution) = (case.judge(query.start), case.solve(&query).unwrap());
        judge.verify(&solution, None, &judge.nearest_cells(solution.start, goal));
    });
}

/// A leg that only looks short must not lead to a search of the whole maze.
#[test]
fn a_short_route_through_a_link_visits_few_cells_of_a_large_maze() {
    let (start, goal) = (Cell::new(200, 200), Cell::new(200, 204));
    let maze = floor_with_walls(400, ring_around(goal))
        .with_costs((0..400 * 400).map(|at| f64::from(1 + at % 3)).collect())
        .with_links(vec![link(Cell::new(200, 190), goal)]);
    let case = Case::plain(maze);
    let mut solve = case.prepare(&case.query(start, &[goal])).unwrap();
    let solution = (0..20)
        .find_map(|_| solve.advance(1000, &()).unwrap())
        .unwrap();
    assert!(solution.route.ends_with("[200,204]"), "{solution:?}");
}

#[test]
fn a_short_route_with_turns_takes_no_more_memory_on_a_larger_maze() {
    let peak = |side| {
        let mut case = Case::plain(floor_with_walls(side, []));
        (case.rules.profile.turn_cost, case.rules.diagonal) = (1.0, Diagonal::Always);
        let query = case.query(Cell::new(200, 9), &[Cell::new(203, 14)]);
        let mut solve = case.prepare(&query).unwrap();
        measure(|| complete(&mut solve).unwrap()).1
    };
    assert!(peak(2000) < 2 * peak(400));
}

#[test]
fn a_short_route_takes_no_memory_for_distant_blocked_cells() {
    let mut case = Case::plain(floor_with_walls(512, []));
    case.rules.profile.turn_cost = 1.0;
    let peak = |case: &Case| {
        let mut solve = (case.prepare(&case.query(Cell::new(9, 9), &[Cell::new(12, 14)]))).unwrap();
        measure(|| complete(&mut solve).unwrap()).1
    };
    let without = peak(&case);
    case.rules.blocked = (0..10_000)
        .map(|it| Cell::new(100 + it % 400, it / 20))
        .collect();
    assert!(peak(&case) < without + 1024);
}

/// The fences reach far beyond the endpoints, so the first route found often crosses one.
#[test]
fn blocked_cells_far_from_the_endpoints_still_count() {
    for_seeds(150, |rng| {
        let mut case = Case::plain(floor_with_walls(80, []));
        let fence = (rng.u32(..30)..rng.u32(40..=80)).map(|row| Cell::new(row, 40));
        let scattered: Vec<_> = (0..500).map(|_| any_cell(rng, &case.maze)).collect();
        case.rules.blocked = fence.chain(scattered).collect();
        case.rules.diagonal = pick(
            rng,
            &[Diagonal::Never, Diagonal::BothSidesOpen, Diagonal::Always],
        );
        case.rules.profile.turn_cost = pick(rng, &[0.0, 0.0, 0.5]);
        let [start, goal] = [(); 2].map(|()| Cell::new(rng.u32(33..38), rng.u32(37..44)));
        let mut query = case.query(start, &[goal]);
        query.nearest = rng.bool();
        let found = case.solve(&query).unwrap();
        assert!(found.path().skip(1).all(|it| !query.blocked.contains(&it)));
        query.algorithm = Algorithm::Dijkstra;
        let expected = case.solve(&query).unwrap();
        assert!(
            found.outcome == expected.outcome && close(found.cost, expected.cost),
            "{found:?}"
        );
    });
}

/// Computes a matrix, and returns it with the number of slices that it took.
fn matrix(case: &Case, sources: &[Cell], targets: &[Cell]) -> (Vec<Vec<f64>>, usize) {
    let lists = [(sources, "sources"), (targets, "targets")];
    let (mut rows, mut slices) = (vec![vec![-1.0; targets.len()]; sources.len()], 0);
    for validated in ValidatedBlock::split(&case.maze, lists, case.rules.clone(), 0.0).unwrap() {
        let block = Arc::new(case.resolve(validated).unwrap());
        for number in 0..block.sweeps() {
            let mut sweep = Sweep::new(block.clone(), number);
            let steps = std::iter::repeat_with(|| sweep.advance(200, &()).unwrap());
            let costs = steps.inspect(|_| slices += 1).flatten().next().unwrap();
            block.enter(number, &costs, &mut rows);
        }
    }
    (rows, slices)
}

#[test]
fn a_matrix_floods_the_maze_once_or_twice_for_a_walled_in_target() {
    let pocket = Cell::new(150, 150);
    let cells: Vec<_> = (0..20)
        .map(|it| Cell::new(10 + it % 4, 10 + it / 4))
        .collect();
    let all = [&cells[..], &[pocket]].concat();
    for (turn_cost, blocked) in [
        (0.0, vec![]),
        (1.0, vec![]),
        (0.0, vec![cells[0], cells[7]]),
    ] {
        let mut case = Case::plain(floor_with_walls(160, ring_around(pocket)));
        (case.rules.diagonal, case.rules.blocked) = (Diagonal::BothSidesOpen, blocked);
        case.rules.profile.turn_cost = turn_cost;
        let (expected, without) = matrix(&case, &cells, &cells);
        let (_, flood) = matrix(&case, &cells[..1], &[pocket]);
        let (rows, slices) = matrix(&case, &cells, &all);
        assert!(
            slices <= 2 * (without + flood),
            "{slices} for {without} and {flood}"
        );
        for (row, expected) in rows.iter().zip(expected) {
            assert!(row[20].is_infinite() && row.iter().zip(expected).all(|(&a, b)| close(a, b)));
        }
    }
}

/// With one-way cells or blocked sources, one origin may reach what another does not.
#[test]
fn a_matrix_of_a_divided_maze_leaves_out_only_what_cannot_be_reached() {
    for_seeds(60, |rng| {
        let mut case = Case::with(rng, |_, maze, rules| {
            maze.cells().len() < 150 && rules.profile.radius == 0.0
        });
        let mut list = || {
            (0..rng.u8(5..9))
                .map(|_| pick(rng, &case.starts))
                .collect::<Vec<_>>()
        };
        let (sources, targets) = (list(), list());
        case.rules.blocked.extend(&sources[..rng.usize(..3)]);
        case.rules
            .blocked
            .extend((0..8).map(|_| any_cell(rng, &case.maze)));
        for (&source, row) in sources.iter().zip(matrix(&case, &sources, &targets).0) {
            let costs = case.judge(Some(source)).costs_from(source, None);
            for (target, cost) in targets.iter().zip(row) {
                assert!(close(cost, *costs.get(target).unwrap_or(&f64::INFINITY)));
            }
        }
    });
}
