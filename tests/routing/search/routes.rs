//! Checks every algorithm, under every diagonal rule, against the reference solver.

use std::collections::BTreeSet;

use labyrinth::internal::maze::{
    Algorithm, Cell, Grid, InnerWalls, Move, OPEN, Outcome, SearchTask, Style,
};
use labyrinth::internal::routing::search::grid::{PreparedGrid, Workspace};
use pathfinding::prelude::bfs;

use crate::search::cases::{
    any_maze, any_task, blocks, for_seeds, generated, large_maze, open_cells, scattered,
    with_any_features,
};
use crate::search::judge::{Answer, Rules};
use crate::search::support::{ALGORITHMS, DIAGONALS, ask, cells_of, solve, solve_in_slices};

/// Checks each algorithm's solution, and returns the methods that ran.
fn check_all(
    prepared: &PreparedGrid,
    mut task: SearchTask,
    algorithms: &[Algorithm],
    workspace: &mut Workspace,
) -> Vec<&'static str> {
    let maze = prepared.maze();
    let answer = Answer::to(maze, &task);
    let open = cells_of(maze).filter(|&cell| maze.is_open(cell));
    let costs_differ = open
        .into_iter()
        .any(|cell| maze.cost(cell) != maze.cost(task.start));
    let mut methods = Vec::new();
    for &algorithm in algorithms {
        task.algorithm = algorithm;
        let solution = solve_in_slices(prepared, &task, 1000, workspace, &mut ());
        let beyond_it =
            algorithm == Algorithm::Jps && (costs_differ || maze.inner_walls().is_some());
        assert_eq!(solution.is_none(), beyond_it, "{task:?}");
        if let Some(solution) = solution {
            answer.check(maze, &task, &solution);
            methods.push(solution.method);
        }
    }
    methods
}

// Each of these tests uses one workspace for all its mazes, which exposes any state that a search
// leaves behind.

#[test]
fn every_algorithm_agrees_with_the_judge() {
    let mut workspace = Workspace::default();
    for_seeds(600, |rng| {
        let prepared = PreparedGrid::new(any_maze(rng)).unwrap();
        check_all(
            &prepared,
            any_task(rng, prepared.maze()),
            &ALGORITHMS,
            &mut workspace,
        );
    });
}

#[test]
fn every_fast_path_agrees_with_the_judge_around_tile_and_word_edges() {
    let (mut workspace, mut methods) = (Workspace::default(), BTreeSet::new());
    for_seeds(200, |rng| {
        let maze = large_maze(rng);
        let prepared = PreparedGrid::new(if rng.u8(..4) == 0 {
            with_any_features(rng, maze)
        } else {
            maze
        })
        .unwrap();
        let task = any_task(rng, prepared.maze());
        let ran = check_all(
            &prepared,
            task,
            &[Algorithm::Auto, Algorithm::Jps],
            &mut workspace,
        );
        methods.insert(ran[0]);
    });
    assert_eq!(
        Vec::from_iter(methods),
        [
            "BFS",
            "bidirectional BFS",
            "bit-parallel A*",
            "bucket A*",
            "bucket Dijkstra",
            "corridor BFS",
            "jump point search",
            "junction BFS"
        ]
    );
}

#[test]
fn long_thin_mazes_agree_with_the_judge() {
    let mut workspace = Workspace::default();
    for_seeds(20, |rng| {
        let mut sides = [rng.u32(1..4), rng.u32(430..1000)];
        rng.shuffle(&mut sides);
        let draw = rng.choice([scattered, blocks]).unwrap();
        let prepared = PreparedGrid::new(draw(rng, sides[0], sides[1])).unwrap();
        check_all(
            &prepared,
            any_task(rng, prepared.maze()),
            &ALGORITHMS,
            &mut workspace,
        );
    });
}

#[test]
fn damaged_and_cropped_lattices_agree_with_the_judge() {
    let mut workspace = Workspace::default();
    for_seeds(150, |rng| {
        let whole = generated(Style::Loops, 31, 31, rng.u64(..));
        let (top, left, height, width) =
            (rng.u32(..2), rng.u32(..2), rng.u32(24..30), rng.u32(24..30));
        let is_wall = |at: u32| {
            !whole.is_open(Cell::new(top + at / width, left + at % width)) || rng.u8(..40) == 0
        };
        let cells = (0..height * width).map(is_wall).map(u8::from).collect();
        let prepared = PreparedGrid::new(Grid::new(height, width, cells)).unwrap();
        let ends = open_cells(rng, prepared.maze(), 2);
        let task = ask(prepared.maze(), |query| {
            (query.start, query.goals) = (Some(ends[0]), vec![ends[1]]);
        });
        check_all(&prepared, task, &[Algorithm::Auto], &mut workspace);
    });
}

/// Corridor BFS computes exits a few thousand cells at a time, or copies them if plain BFS has
/// already derived them.
#[test]
fn large_narrow_mazes_agree_with_the_judge_before_and_after_set_up() {
    let (mut workspace, mut in_corridors) = (Workspace::default(), 0);
    for_seeds(40, |rng| {
        let mut sides = rng
            .choice([[4, 2048], [6, 2100], [64, 128], [90, 94]])
            .unwrap();
        rng.shuffle(&mut sides);
        let [height, width] = sides;
        let maze = if rng.bool() {
            generated(Style::Loops, height, width, rng.u64(..))
        } else {
            let cells = (height * width) as usize;
            let mut side = || (0..cells).map(|_| u8::from(rng.u8(..8) == 0)).collect();
            let (east, south) = (side(), side());
            Grid::new(height, width, vec![OPEN; cells]).with_inner_walls(InnerWalls { east, south })
        };
        let (ends, blocked) = (open_cells(rng, &maze, 2), open_cells(rng, &maze, 8));
        let task = ask(&maze, |query| {
            (query.start, query.goals) = (Some(ends[0]), vec![ends[1]]);
            query.blocked = blocked;
        });
        let algorithms = [Algorithm::Auto, Algorithm::Bfs, Algorithm::Auto];
        let ran = check_all(
            &PreparedGrid::new(maze).unwrap(),
            task,
            &algorithms,
            &mut workspace,
        );
        in_corridors += usize::from(ran[0] == "corridor BFS");
    });
    assert!(in_corridors > 30, "{in_corridors}");
}

#[test]
fn jumps_across_wide_floors_agree_with_the_judge() {
    let mut workspace = Workspace::default();
    for_seeds(6, |rng| {
        let prepared = PreparedGrid::new(blocks(rng, 120, 130)).unwrap();
        check_all(
            &prepared,
            any_task(rng, prepared.maze()),
            &[Algorithm::Auto, Algorithm::Jps],
            &mut workspace,
        );
    });
}

/// A workspace remembers the jumps of one grid under one diagonal rule.
#[test]
fn jumps_that_earlier_searches_found_are_used_only_where_they_hold() {
    let mut workspace = Workspace::default();
    for_seeds(6, |rng| {
        let prepared = PreparedGrid::new(blocks(rng, 60, 70)).unwrap();
        for diagonal in DIAGONALS {
            for round in 0..10 {
                let cells = open_cells(rng, prepared.maze(), 40);
                let task = ask(prepared.maze(), |query| {
                    (query.start, query.diagonal) = (Some(cells[0]), diagonal);
                    query.goals = cells[1..rng.usize(2..4)].to_vec();
                    query.blocked = cells[4..if round == 6 { 40 } else { 4 }].to_vec();
                });
                check_all(&prepared, task, &[Algorithm::Auto], &mut workspace);
            }
        }
    });
}

#[test]
fn breadth_first_searches_take_the_fewest_steps_whatever_they_cost() {
    for_seeds(400, |rng| {
        let prepared = PreparedGrid::new(any_maze(rng)).unwrap();
        let mut task = any_task(rng, prepared.maze());
        let rules = &Rules::of(prepared.maze(), &task);
        let successors = |&cell: &Cell| {
            let is_legal = move |&step: &Move| rules.step_cost(cell, step).is_some();
            Move::ALL
                .into_iter()
                .filter(is_legal)
                .map(move |step| step.from(cell))
        };
        let path = bfs(&task.start, successors, |&cell| task.is_goal(cell));
        for algorithm in [Algorithm::Bfs, Algorithm::BidirectionalBfs] {
            task.algorithm = algorithm;
            let solution = solve(&prepared, &task).unwrap();
            let cells = (solution.outcome == Outcome::Found).then_some(solution.steps + 1);
            assert_eq!(cells, path.as_ref().map(Vec::len), "{task:?}");
        }
    });
}

#[test]
fn slices_and_used_workspaces_change_no_automatic_solution() {
    let mut workspace = Workspace::default();
    for_seeds(80, |rng| {
        let prepared = PreparedGrid::new(large_maze(rng)).unwrap();
        let task = any_task(rng, prepared.maze());
        let whole = solve(&prepared, &task);
        for budget in [1, 7] {
            assert_eq!(
                solve_in_slices(&prepared, &task, budget, &mut workspace, &mut ()),
                whole
            );
        }
    });
}
