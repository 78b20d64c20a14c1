//! Queries on a stored maze, which has an index.

use std::hint::black_box;

use labyrinth::internal::index::{RouteIndex, Scratch};
use labyrinth::internal::maze::{Algorithm, Diagonal, Grid, Solution, Style, Verdict, referee};

use crate::maps::{Map, Pair, random_pairs, styled};
use crate::peers::PeerGrid;
use crate::prepared_peer::{PATIENCE, PreparedPeer};
use crate::race::{Solver, agree, race, task, timed};
use crate::table::{Table, duration, three_figures};

/// The solver as a server runs it on a stored maze: the index, and a search for what that declines.
struct Stored<'a> {
    maze: &'a Grid,
    index: Option<RouteIndex>,
    seconds_to_prepare: f64,
    scratch: Scratch,
    search: Solver,
    method: &'static str,
}

impl<'a> Stored<'a> {
    /// Prepares the index, and has the referee walk each route.
    fn new(map: &'a Map, diagonal: Diagonal) -> Self {
        let maze = &map.maze;
        let (index, seconds_to_prepare) = timed(|| RouteIndex::build(maze, diagonal, &|| false));
        let mut stored = Self {
            maze,
            index,
            seconds_to_prepare,
            scratch: Scratch::default(),
            search: Solver::new(maze.clone(), Algorithm::Auto, diagonal),
            method: "",
        };
        let mut methods = Vec::new();
        for &pair in &map.pairs {
            let solution = stored.solve(pair);
            let ruling = referee(
                maze,
                &task(maze, pair, Algorithm::Auto, diagonal),
                &solution.route,
            );
            assert_eq!(
                (ruling.verdict, ruling.step),
                (Verdict::ReachesGoal, solution.steps)
            );
            assert!(agree(ruling.cost, solution.cost), "{pair:?}");
            methods.push(solution.method);
        }
        methods.sort_unstable();
        stored.method = methods[methods.len() / 2];
        stored
    }

    fn solve(&mut self, pair: Pair) -> Solution {
        let task = task(self.maze, pair, Algorithm::Auto, self.search.diagonal);
        (self.index.as_ref())
            .and_then(|index| index.solve(self.maze, &task, &mut self.scratch))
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

/// Each start with the goals of the next queries too. A few microseconds a query need more queries
/// to time than a map has, and repeating the same ones would flatter the caches.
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
                "\nSkipped, because fast_paths was not prepared within {PATIENCE:?}: {names}."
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

/// What each index costs and what it saves, on the maps and on a million cells of each style.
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
