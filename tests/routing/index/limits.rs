//! Checks that index builds stay within their memory bounds, and stop when they are cancelled.

use std::cell::Cell as Counter;

use fastrand::Rng;
use labyrinth::internal::maze::{Cell, Diagonal, Grid, InnerWalls, Style};
use labyrinth::internal::routing::index::{Components, Landmarks, QueryScratch, RouteIndex};
use labyrinth::internal::routing::search::grid::PreparedGrid;

use crate::allocator::measure;
use crate::index::landmarks::{AMPLE, landmarks, with_whole_costs};
use crate::index::routes::{INDEXED_RULES, index, prepared_grid_of};
use crate::search::cases::{any_maze, for_seeds, generated, large_maze};
use crate::search::support::{ask, cells_of, open_floor};

fn walled_where(side: u32, is_wall: impl Fn(u32, u32) -> bool) -> Grid {
    let cells = (0..side * side).map(|at| u8::from(is_wall(at / side, at % side)));
    Grid::new(side, side, cells.collect())
}

/// Two diagonal rows of single walls. Each wall in one row can see every wall in the other.
fn facing_posts(side: u32) -> Grid {
    walled_where(side, |row, col| {
        row % 2 == 1 && [side / 2, side / 2 * 3].contains(&(row + col))
    })
}

/// The worst cases for the numbers of runs, heavy paths, corners and edges.
fn worst_case_mazes() -> Vec<Grid> {
    let boxed_in = InnerWalls {
        east: vec![1; 10_000],
        south: vec![1; 10_000],
    };
    vec![
        open_floor(1, 10_000),
        open_floor(10_000, 1),
        open_floor(2, 5000),
        open_floor(100, 100).with_inner_walls(boxed_in),
        walled_where(101, |row, col| (row + col) % 2 == 1),
        walled_where(101, |row, col| row % 2 == 1 && col % 2 == 1),
        walled_where(101, |row, col| (row + 2 * col) % 5 == 0),
        walled_where(101, |row, col| (row + 5 * col) % 13 == 0),
        facing_posts(200),
    ]
}

/// A prepared grid that has already derived the layouts that indexes read. Those count toward its
/// own memory bound.
fn with_layouts(maze: &Grid) -> PreparedGrid {
    let prepared = prepared_grid_of(maze);
    prepared.rows();
    prepared.byte_costs();
    for diagonal in INDEXED_RULES {
        prepared.neighbours(diagonal);
    }
    prepared
}

fn check_memory(maze: &Grid) {
    let prepared = &with_layouts(maze);
    let (components, peak, held) = measure(|| Components::build(prepared, Diagonal::Always));
    assert!(
        peak <= Components::memory_bound(prepared),
        "it took {peak} bytes"
    );
    assert_eq!(components.bytes(), held);

    for diagonal in INDEXED_RULES {
        let (index, peak, held) = measure(|| index(prepared, diagonal));
        assert!(
            peak <= RouteIndex::memory_bound(prepared),
            "it took {peak} bytes"
        );
        let bytes = index.map_or(0, |index| index.bytes());
        assert!(
            (bytes..bytes + 1024).contains(&held),
            "it holds {held} bytes, not {bytes}"
        );
        assert!(bytes <= 48 * maze.cells().len() + (64 << 10));
    }

    let diagonal = INDEXED_RULES[usize::from(maze.inner_walls().is_none())];
    let (_index, peak, held) = measure(|| landmarks(prepared, diagonal));
    assert!(
        peak <= Landmarks::memory_bound(prepared),
        "it took {peak} bytes"
    );
    assert_eq!(Landmarks::bytes_for(prepared), held);
}

#[test]
fn ordinary_mazes_stay_within_the_bounds() {
    for_seeds(20, |rng| {
        check_memory(&any_maze(rng));
        check_memory(&large_maze(rng));
    });
}

#[test]
fn worst_case_mazes_stay_within_the_bounds() {
    worst_case_mazes().iter().for_each(check_memory);
}

#[test]
fn scratch_memory_reports_its_size() {
    let maze = generated(Style::Rooms, 80, 80, 1);
    let (prepared, task) = (&with_layouts(&maze), ask(&maze, |_| {}));
    let (routes, landmarks) = (
        index(prepared, task.diagonal).unwrap(),
        landmarks(prepared, task.diagonal),
    );
    let (scratch, _, held) = measure(|| {
        let mut scratch = QueryScratch::default();
        routes.solve(prepared, &task, &mut scratch).unwrap();
        landmarks
            .solve(prepared, &task, AMPLE, &mut scratch)
            .unwrap();
        scratch
    });
    assert_eq!(scratch.bytes(), held);
}

#[test]
fn very_many_goals_are_left_to_a_search() {
    for style in [Style::Corridors, Style::Rooms] {
        let maze = generated(style, 61, 61, 1);
        let open: Vec<Cell> = cells_of(&maze).filter(|&cell| maze.is_open(cell)).collect();
        let task = ask(&maze, |query| query.goals = open);
        let prepared = prepared_grid_of(&maze);
        let index = index(&prepared, Diagonal::Never).unwrap();
        assert_eq!(
            index.solve(&prepared, &task, &mut QueryScratch::default()),
            None
        );
    }
}

/// Cancels a build at each of its polls in turn. `build` returns whether it produced an index.
fn check_cancelling(maze: &Grid, build: fn(&PreparedGrid, &dyn Fn() -> bool) -> bool) {
    let (prepared, polls) = (prepared_grid_of(maze), Counter::new(0));
    let build = |cancel_at| {
        polls.set(0);
        build(&prepared, &|| polls.replace(polls.get() + 1) == cancel_at)
    };
    assert!(build(usize::MAX));
    let all_polls = polls.get();
    assert!(all_polls > 2);
    for cancel_at in 0..all_polls {
        assert!(!build(cancel_at));
        assert_eq!(polls.get(), cancel_at + 1);
    }
}

#[test]
fn a_build_stops_at_whichever_poll_cancels_it() {
    let scattered = generated(Style::Scattered, 64, 64, 1);
    for maze in [&generated(Style::Uniform, 301, 301, 1), &scattered] {
        check_cancelling(maze, |prepared, cancelled| {
            RouteIndex::build(prepared, Diagonal::Never, u64::MAX, cancelled).is_some()
        });
    }
    check_cancelling(
        &with_whole_costs(&mut Rng::with_seed(1), scattered),
        |prepared, cancelled| Landmarks::build(prepared, Diagonal::Always, cancelled).is_some(),
    );
}
