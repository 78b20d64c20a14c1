//! A matrix of costs from 100 cells to 100 others.

use labyrinth::internal::maze::{Cell, Diagonal, Maze};
use labyrinth::internal::search::{Distances, Terrain, Workspace};

use crate::maps::{Map, with_random_costs};
use crate::peers::PeerGrid;
use crate::race::{SLICE, race};
use crate::table::{Table, duration};

pub fn matrix(maps: &[Map]) {
    on_mazes(
        "A 100x100 matrix, against dijkstra_all from each source",
        maps,
        Maze::clone,
    );
    on_mazes("The same matrix with costs 1 to 9", maps, with_random_costs);
}

fn on_mazes(title: &str, maps: &[Map], prepare: fn(&Maze) -> Maze) {
    let mut table = Table::new(title, &["Map", "Labyrinth", "Peer", "Ratio"]);
    for map in maps {
        let terrain = Terrain::new(prepare(&map.maze));
        let grid = PeerGrid::new(terrain.maze());
        let (sources, targets): (Vec<_>, Vec<_>) = map.pairs.iter().copied().unzip();
        let mut workspace = Workspace::default();
        let (mut our_costs, mut peer_costs) = (Vec::new(), Vec::new());
        let keep = |row: Vec<f64>, matrix: &mut Vec<f64>| {
            matrix.extend(&row);
            row.iter().sum()
        };
        let [ours, peer] = race(
            &sources,
            [
                &mut |source| {
                    keep(
                        row(&terrain, source, &targets, &mut workspace),
                        &mut our_costs,
                    )
                },
                &mut |source| keep(grid.dijkstra_all(source, &targets), &mut peer_costs),
            ],
        );
        assert_eq!(our_costs, peer_costs);
        let whole = |seconds| duration(seconds * sources.len() as f64);
        table.row(&[&map.name, &whole(ours), &whole(peer)], &[peer / ours]);
    }
    table.sum_up();
}

fn row(terrain: &Terrain, source: Cell, targets: &[Cell], workspace: &mut Workspace) -> Vec<f64> {
    let used = std::mem::take(workspace);
    let mut distances = Distances::new(terrain, source, targets, Diagonal::Never, used);
    loop {
        if let Some(row) = distances.advance(terrain, SLICE) {
            *workspace = distances.into_workspace();
            return row;
        }
    }
}
