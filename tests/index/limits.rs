//! Builds stay within their memory bounds, and stop when told to.

use std::cell::Cell as Counter;

use labyrinth::internal::index::{Components, RouteIndex, Scratch};
use labyrinth::internal::maze::{Cell, Diagonal, Grid, InnerWalls, Style};

use crate::allocator::measure;
use crate::cases::{any_maze, for_seeds, generated, large_maze};
use crate::routes::{INDEXED_RULES, index};
use crate::support::{ask, cells_of, open_floor};

fn walled_where(side: u32, is_wall: impl Fn(u32, u32) -> bool) -> Grid {
    let cells = (0..side * side).map(|at| u8::from(is_wall(at / side, at % side)));
    Grid::new(side, side, cells.collect())
}

/// Two slanted rows of posts. Each post of one is in plain sight of every post of the other.
fn facing_posts(side: u32) -> Grid {
    walled_where(side, |row, col| {
        row % 2 == 1 && [side / 2, side / 2 * 3].contains(&(row + col))
    })
}

/// The worst cases for the number of runs, paths, corners and links.
fn hostile_mazes() -> Vec<Grid> {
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

fn check_memory(maze: &Grid) {
    let (components, peak, held) = measure(|| Components::build(maze, Diagonal::Always));
    assert!(
        peak <= Components::memory_bound(maze),
        "it took {peak} bytes"
    );
    assert_eq!(components.bytes(), held);

    for diagonal in INDEXED_RULES {
        let (index, peak, held) = measure(|| index(maze, diagonal));
        assert!(
            peak <= RouteIndex::memory_bound(maze),
            "it took {peak} bytes"
        );
        let bytes = index.map_or(0, |index| index.bytes());
        assert!(
            (bytes..bytes + 1024).contains(&held),
            "it holds {held} bytes, not {bytes}"
        );
        assert!(bytes <= 48 * maze.cells().len() + (64 << 10));
    }
}

#[test]
fn ordinary_mazes_stay_within_the_bounds() {
    for_seeds(20, |rng| {
        check_memory(&any_maze(rng));
        check_memory(&large_maze(rng));
    });
}

#[test]
fn hostile_mazes_stay_within_the_bounds() {
    hostile_mazes().iter().for_each(check_memory);
}

#[test]
fn a_scratch_knows_its_size() {
    let maze = generated(Style::Rooms, 80, 80, 1);
    let (index, task) = (index(&maze, Diagonal::Never).unwrap(), ask(&maze, |_| {}));
    let (scratch, _, held) = measure(|| {
        let mut scratch = Scratch::default();
        index.solve(&maze, &task, &mut scratch).unwrap();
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
        let index = index(&maze, Diagonal::Never).unwrap();
        assert_eq!(index.solve(&maze, &task, &mut Scratch::default()), None);
    }
}

#[test]
fn a_build_stops_at_whichever_poll_cancels_it() {
    for maze in [
        generated(Style::Uniform, 301, 301, 1),
        generated(Style::Scattered, 64, 64, 1),
    ] {
        let polls = Counter::new(0);
        let build = |cancel_at| {
            polls.set(0);
            let cancelled = || polls.replace(polls.get() + 1) == cancel_at;
            RouteIndex::build(&maze, Diagonal::Never, &cancelled)
        };
        assert!(build(usize::MAX).is_some());
        let all_polls = polls.get();
        assert!(all_polls > 4);
        for cancel_at in 0..all_polls {
            assert!(build(cancel_at).is_none());
            assert_eq!(polls.get(), cancel_at + 1);
        }
    }
}
