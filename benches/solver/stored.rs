//! Benchmarks queries on a stored maze, which has an index.

use std::hint::black_box;

use labyrinth::internal::maze::{Algorithm, Diagonal, Solution, Style, Verdict, check_route};
use labyrinth::internal::routing::index::{Landmarks, QueryScratch, RouteIndex};

use crate::maps::{Map, Pair, random_pairs, styled, with_random_costs};
use crate::peers::PeerGrid;
use crate::prepared_peer::{MAX_PREPARATION_TIME, PreparedPeer};
use crate::race::{Solver, agree, race, task, timed};
use crate::table::{Table, duration, three_figures};

/// The work that the server allows one landmark query.
const MAX_WORK: u64 = 1 << 20;

/// Our solver as the server runs it on a stored maze: it tries the index, and searches if that
/// declines.
struct Stored {
    index: Option<RouteIndex>,
    landmarks: Option<Landmarks>,
    seconds_to_prepare: f64,
    scratch: QueryScratch,
    search: Solver,
    method: &'static str,
}

impl Stored {
    /// Builds the index, and validates each route.
    fn new(map: &Map, diagonal: Diagonal) -> Self {
        let maze = &map.maze;
        let search = Solver::new(maze.clone(), Algorithm::Auto, diagonal);
        let ((index, landmarks), seconds_to_prepare) = timed(|| {
            let index = RouteIndex::build(&search.prepared, diagonal, u64::MAX, &|| false);
            let wants_landmarks =
                index.is_none() && Landmarks::are_suitable(&search.prepared, diagonal);
            let landmarks =
                wants_landmarks.then(|| Landmarks::build(&search.prepared, diagonal, &|| false));
            (index, landmarks.flatten())
        });
        let mut stored = Self {
            index,
            landmarks,
            seconds_to_prepare,
            scratch: QueryScratch::default(),
            search,
            method: "",
        };
        let mut methods = Vec::new();
        for &pair in &map.pairs {
            let solution = stored.solve(pair);
            let check = check_route(
                maze,
                &task(pair, Algorithm::Auto, diagonal),
                &solution.route,
            );
            assert_eq!(
                (check.verdict, check.step),
                (Verdict::ReachesGoal, solution.steps)
            );
            assert!(agree(check.cost, solution.cost), "{pair:?}");
            methods.push(solution.method);
        }
        methods.sort_unstable();
        stored.method = methods[methods.len() / 2];
        stored
    }

    fn solve(&mut self, pair: Pair) -> Solution {
        let task = task(pair, Algorithm::Auto, self.search.diagonal);
        let (prepared, scratch) = (&self.search.prepared, &mut self.scratch);
        (self.index.as_ref())
            .and_then(|index| index.solve(prepared, &task, scratch))
            .or_else(|| {
                self.landmarks
                    .as_ref()?
                    .solve(prepared, &task, MAX_WORK, scratch)
            })
            .unwrap_or_else(|| self.search.solve(pair))
    }

    fn cost(&mut self, pair: Pair) -> f64 {
        let solution = black_box(self.solve(pair));
        solution.end.map_or(f64::INFINITY, |_| solution.cost)
    }

    fn is_perfect(&self) -> bool {
        self.method == "tree index"
    }
}

/// Pairs each start with the goals of the following queries too. Queries of a few microseconds need
/// more samples than a map has, and repeating the same ones would make the caches unrealistically
/// warm.
fn crossed(pairs: &[Pair]) -> Vec<Pair> {
    const GOALS_EACH: usize = 50;
    let shifted = |shift| {
        let later = pairs.iter().cycle().skip(shift);
        pairs.iter().zip(later).map(|(one, other)| (one.0, other.1))
    };
    (0..GOALS_EACH.min(pairs.len())).flat_map(shifted).collect()
}

pub fn four_way(maps: &[Map]) {
    let headings = [
        "Map", "Method", "Query", "Peer", "Prepared", "Peer", "Faster", "Sooner",
    ];
    let all = maps
        .iter()
        .map(|map| (map, Stored::new(map, Diagonal::Never)));
    let (perfect, others): (Vec<_>, _) = all.partition(|(_, ours)| ours.is_perfect());
    for (kind, group) in [("perfect", perfect), ("other four-way", others)] {
        if group.is_empty() {
            continue;
        }
        let mut table = Table::new(
            &format!("Stored {kind} mazes, against fast_paths"),
            &headings,
        );
        let mut skipped = Vec::new();
        for (map, mut ours) in group {
            let Some((mut peer, peer_prepared)) = PreparedPeer::new(&map.maze) else {
                skipped.push(&*map.name);
                continue;
            };
            let [query, peer_query] = race(
                &crossed(&map.pairs),
                [&mut |pair| ours.cost(pair), &mut |pair| peer.cost(pair)],
            );
            let prepared = ours.seconds_to_prepare;
            let times = [query, peer_query, prepared, peer_prepared].map(duration);
            table.row(
                &[
                    &map.name,
                    ours.method,
                    &times[0],
                    &times[1],
                    &times[2],
                    &times[3],
                ],
                &[peer_query / query, peer_prepared / prepared],
            );
        }
        table.sum_up();
        if !skipped.is_empty() {
            let names = skipped.join(", ");
            println!(
                "\nSkipped, because fast_paths was not prepared within {MAX_PREPARATION_TIME:?}: {names}."
            );
        }
    }
}

pub fn eight_way(maps: &[Map]) {
    let title = "Stored, eight-way with both sides open, against astar";
    let mut table = Table::new(title, &["Map", "Method", "Query", "Peer", "Faster"]);
    for map in maps {
        let (mut ours, grid) = (
            Stored::new(map, Diagonal::BothSidesOpen),
            PeerGrid::new(&map.maze),
        );
        let [query, peer] = race(
            &map.pairs,
            [&mut |pair| ours.cost(pair), &mut |pair| {
                grid.astar_eight_way(pair)
            }],
        );
        table.row(
            &[&map.name, ours.method, &duration(query), &duration(peer)],
            &[peer / query],
        );
    }
    table.sum_up();
}

pub fn costs(maps: &[Map]) {
    let title = "Stored, with a random cost from 1 to 9 on each cell, against astar";
    let mut table = Table::new(
        title,
        &[
            "Map",
            "Method",
            "Prepared",
            "Query",
            "Peer",
            "Faster",
            "Without AVX2",
        ],
    );
    for map in maps {
        let map = Map {
            name: map.name.clone(),
            maze: with_random_costs(&map.maze),
            pairs: map.pairs.clone(),
        };
        let (mut ours, grid) = (Stored::new(&map, Diagonal::Never), PeerGrid::new(&map.maze));
        let mut portable = Stored::new(&map, Diagonal::Never);
        portable.scratch = QueryScratch::portable();
        let [query, portable, peer] = race(
            &map.pairs,
            [
                &mut |pair| ours.cost(pair),
                &mut |pair| portable.cost(pair),
                &mut |pair| grid.astar(pair),
            ],
        );
        let times = [ours.seconds_to_prepare, query, peer].map(duration);
        table.row(
            &[&map.name, ours.method, &times[0], &times[1], &times[2]],
            &[peer / query, peer / portable],
        );
    }
    table.sum_up();
}

/// Measures the cost and the benefit of each index, on the maps and on a million-cell maze of each
/// style.
pub fn indexes(maps: &[Map]) {
    let large = [
        Style::Corridors,
        Style::Loops,
        Style::Rooms,
        Style::Scattered,
    ]
    .map(|style| {
        let maze = styled(style, 1024);
        Map {
            name: format!("{style:?} 1024").to_lowercase(),
            pairs: random_pairs(&maze),
            maze,
        }
    });
    let headings = [
        "Map",
        "Method",
        "Prepared",
        "Bytes a cell",
        "Query",
        "No index",
        "Faster",
    ];
    for (rule, diagonal) in [
        ("Four", Diagonal::Never),
        ("Eight", Diagonal::BothSidesOpen),
    ] {
        let mut table = Table::new(
            &format!("{rule}-way indexes, against the search"),
            &headings,
        );
        for map in maps.iter().chain(&large) {
            let mut ours = Stored::new(map, diagonal);
            let mut search = Solver::new(map.maze.clone(), Algorithm::Auto, diagonal);
            search.check(&map.pairs);
            let [query, unindexed] = race(
                &map.pairs,
                [&mut |pair| ours.cost(pair), &mut |pair| search.cost(pair)],
            );
            let bytes = ours.index.as_ref().map_or(0, RouteIndex::bytes);
            let size = three_figures(bytes as f64 / map.maze.cells().len() as f64);
            let times = [ours.seconds_to_prepare, query, unindexed].map(duration);
            table.row(
                &[
                    &map.name,
                    ours.method,
                    &times[0],
                    &size,
                    &times[1],
                    &times[2],
                ],
                &[unindexed / query],
            );
        }
        table.sum_up();
    }
}
