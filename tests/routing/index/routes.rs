//! Walks every route that a route index returns, and compares its cost with the reference solver's.

use fastrand::Rng;
use labyrinth::internal::maze::{
    BlockedCells, Diagonal, Grid, InnerWalls, OPEN, Outcome, SearchTask, Style, Verdict, WALL,
    check_route,
};
use labyrinth::internal::routing::index::{QueryScratch, RouteIndex};
use labyrinth::internal::routing::search::grid::PreparedGrid;

use crate::search::cases::{
    any_maze, any_task, blocks, for_seeds, generated, large_maze, open_cells, scattered,
};
use crate::search::judge::{Answer, Rules, is_close};
use crate::search::support::{ask, cells_of};

pub const INDEXED_RULES: [Diagonal; 2] = [Diagonal::Never, Diagonal::BothSidesOpen];

pub fn prepared_grid_of(maze: &Grid) -> PreparedGrid {
    PreparedGrid::new(maze.clone()).unwrap()
}

pub fn index(prepared: &PreparedGrid, diagonal: Diagonal) -> Option<RouteIndex> {
    RouteIndex::build(prepared, diagonal, u64::MAX, &|| false)
}

/// Checks that an index exists and answers every query from a few starts to many goals. Returns the
/// name of its method.
fn check(
    rng: &mut Rng,
    maze: &Grid,
    diagonal: Diagonal,
    scratch: &mut QueryScratch,
) -> &'static str {
    let prepared = prepared_grid_of(maze);
    // An index for one query has no hub labels.
    let indexes =
        [1, u64::MAX].map(|queries| RouteIndex::build(&prepared, diagonal, queries, &|| false));
    let rules = Rules {
        maze,
        diagonal,
        blocked: BlockedCells::default(),
    };
    let mut method = "";
    for start in open_cells(rng, maze, 2) {
        let costs = rules.costs_from(start);
        for (goal, index) in open_cells(rng, maze, 60)
            .into_iter()
            .zip(indexes.iter().cycle())
        {
            let index = index.as_ref().unwrap();
            let task = ask(maze, |query| {
                (query.start, query.goals, query.diagonal) = (Some(start), vec![goal], diagonal);
            });
            let solution = index.solve(&prepared, &task, scratch).unwrap();
            method = solution.method;
            let cost = index.cost(&prepared, start, goal, scratch).unwrap();
            assert!(is_close(cost, *costs.get(&goal).unwrap_or(&f64::INFINITY)));
            let Some(&cheapest) = costs.get(&goal) else {
                assert_eq!(solution.outcome, Outcome::NoRoute, "{task:?}");
                continue;
            };
            let check = check_route(maze, &task, &solution.route);
            assert_eq!(
                (check.verdict, check.step, Some(check.cell)),
                (Verdict::ReachesGoal, solution.steps, solution.end),
                "{solution:?}"
            );
            assert!(
                is_close(check.cost, cheapest),
                "{cheapest} is enough: {solution:?}"
            );
            assert!(
                is_close(solution.cost, cheapest),
                "it costs {cheapest}: {solution:?}"
            );
        }
    }
    method
}

/// Checks both indexed diagonal rules on each seed's maze. As in the server, all queries share one
/// scratch memory.
fn check_family(seeds: u64, mut family: impl FnMut(&mut Rng) -> Grid) {
    let mut scratch = QueryScratch::default();
    for_seeds(seeds, |rng| {
        let maze = family(rng);
        for diagonal in INDEXED_RULES {
            check(rng, &maze, diagonal, &mut scratch);
        }
    });
}

#[test]
fn tiny_mazes() {
    check_family(200, |rng| {
        let (height, width) = (rng.u32(1..=8), rng.u32(1..=8));
        scattered(rng, height, width)
    });
}

#[test]
fn every_family_with_sides_around_word_edges() {
    check_family(16, large_maze);
}

#[test]
fn single_rows_and_columns_and_other_thin_mazes() {
    check_family(40, |rng| {
        let mut sides = [rng.u32(1..=3), rng.choice([62, 63, 64, 126, 300]).unwrap()];
        rng.shuffle(&mut sides);
        scattered(rng, sides[0], sides[1])
    });
}

#[test]
fn mazes_with_enough_corners_to_contract_deeply() {
    check_family(4, |rng| scattered(rng, 62, 90));
}

/// Sparse scattered walls leave a core that is too large for a table. Each of its two components
/// has its own landmarks.
#[test]
fn a_core_that_has_to_be_searched() {
    let mut scratch = QueryScratch::default();
    for_seeds(2, |rng| {
        let mut cells: Vec<_> = (0..120 * 120)
            .map(|_| u8::from(rng.u8(..14) == 0))
            .collect();
        cells[90 * 120..91 * 120].fill(WALL);
        check(
            rng,
            &Grid::new(120, 120, cells),
            Diagonal::BothSidesOpen,
            &mut scratch,
        );
    });
}

#[test]
fn open_floors_with_long_sight_lines() {
    check_family(2, |rng| blocks(rng, 70, 140));
}

/// A round obstacle has staircases of corners, and a route touches only some of them.
#[test]
fn slanted_walls() {
    check_family(4, |rng| {
        let mut cells = vec![OPEN; 70 * 70];
        for _ in 0..30 {
            let (row, col, radius) = (rng.usize(..70), rng.usize(..70), rng.usize(2..8));
            for (offset, cell) in cells.iter_mut().enumerate() {
                let (down, right) = (row.abs_diff(offset / 70), col.abs_diff(offset % 70));
                if down * down + right * right < radius * radius {
                    *cell = WALL;
                }
            }
        }
        Grid::new(70, 70, cells)
    });
}

#[test]
fn a_maze_in_separate_parts() {
    check_family(4, |rng| {
        let mut cells = generated(Style::Scattered, 60, 60, rng.u64(..))
            .cells()
            .to_vec();
        cells[30 * 60..31 * 60].fill(WALL);
        Grid::new(60, 60, cells)
    });
}

#[test]
fn forests_get_the_tree_even_with_costs_or_walls_between_cells() {
    let mut scratch = QueryScratch::default();
    for_seeds(30, |rng| {
        let style = rng.choice([Style::Corridors, Style::Uniform]).unwrap();
        let tree = generated(style, rng.u32(5..40), rng.u32(5..70), rng.u64(..));
        let count = tree.cells().len();
        let mut walls = || (0..count).map(|_| u8::from(rng.u8(..50) == 0)).collect();
        let inner_walls = InnerWalls {
            east: walls(),
            south: walls(),
        };
        let forest = tree.clone().with_inner_walls(inner_walls);
        let costly = (tree.clone()).with_costs((0..count).map(|_| 0.1 + rng.f64()).collect());
        for (maze, diagonal) in [
            (&tree, Diagonal::BothSidesOpen),
            (&forest, Diagonal::Never),
            (&costly, Diagonal::Never),
        ] {
            assert_eq!(check(rng, maze, diagonal, &mut scratch), "tree index");
        }
    });
}

#[test]
fn one_opened_wall_is_noticed_as_a_loop() {
    let mut scratch = QueryScratch::default();
    for_seeds(10, |rng| {
        let tree = generated(Style::Corridors, 61, 61, rng.u64(..));
        let inner = cells_of(&tree).filter(|cell| cell.row % 60 != 0 && cell.col % 60 != 0);
        let dividers = inner.filter(|&cell| (cell.row + cell.col) % 2 == 1 && !tree.is_open(cell));
        let mut cells = tree.cells().to_vec();
        cells[tree.offset(rng.choice(dividers.collect::<Vec<_>>()).unwrap())] = OPEN;
        let maze = Grid::new(61, 61, cells);
        assert_eq!(
            check(rng, &maze, Diagonal::Never, &mut scratch),
            "hierarchy index"
        );
    });
}

/// The tasks include costs, several goals, blocked cells, `nearest` and every diagonal rule. An
/// index may decline one, but must never answer wrongly.
#[test]
fn any_task_is_answered_correctly_or_declined() {
    let mut scratch = QueryScratch::default();
    let mut answered: Vec<SearchTask> = Vec::new();
    for_seeds(400, |rng| {
        let maze = if rng.u8(..25) == 0 {
            large_maze(rng)
        } else {
            any_maze(rng)
        };
        let prepared = prepared_grid_of(&maze);
        let indexes = INDEXED_RULES.map(|diagonal| index(&prepared, diagonal));
        for _ in 0..5 {
            let task = any_task(rng, &maze);
            for index in indexes.iter().flatten() {
                if let Some(solution) = index.solve(&prepared, &task, &mut scratch) {
                    Answer::to(&maze, &task).check(&maze, &task, &solution);
                    answered.push(task.clone());
                }
            }
        }
    });
    let count = |has: fn(&SearchTask) -> bool| answered.iter().filter(|task| has(task)).count();
    assert!(count(|task| task.goals.len() > 1) > 100);
    assert!(count(|task| !task.blocked.is_empty()) > 50);
    assert!(count(|task| task.nearest) > 50);
}
