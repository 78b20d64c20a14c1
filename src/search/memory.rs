//! The most memory that a search can take, worked out without looking at the cells.

use super::Terrain;
use super::fast::{Corridors, DialBuckets, TileScratch};
use super::frontier::{Buckets, Heap};
use super::marks::Marks;
use super::method::Method;
use super::named::Bfs;
use super::workspace::Scratch;
use crate::maze::Diagonal;

/// Covers the few small allocations whose size does not depend on the maze.
const OVERHEAD: usize = 1024;

/// An upper bound on a fresh workspace that any or all of these methods go on to use.
pub fn workspace_bound(
    terrain: &Terrain,
    diagonal: Diagonal,
    methods: impl IntoIterator<Item = Method>,
) -> usize {
    let bit = |method: Method| 1_u32 << method as u32;
    let methods = methods.into_iter().fold(0, |all, method| all | bit(method));
    let uses = |users: &[Method]| users.iter().any(|&user| methods & bit(user) != 0);

    let jumps = uses(&[Method::Jps, Method::BentJps]);
    let ranks = jumps
        || uses(&[
            Method::AStar,
            Method::Dijkstra,
            Method::Greedy,
            Method::BucketAStar,
        ]);
    // An observer is told costs, which have to be kept unless they follow from the depth.
    let steps_may_differ = diagonal != Diagonal::Never || terrain.maze().costs().is_some();
    let cells = terrain.cells();
    let buffers = [
        (ranks || steps_may_differ, cells * size_of::<f64>()),
        (ranks, Heap::bytes_for(cells)),
        (jumps, cells * size_of::<u32>()),
        (uses(&[Method::BucketAStar]), Buckets::bytes_for(cells)),
        (
            uses(&[Method::Bfs, Method::Bidirectional, Method::Corridors]),
            Bfs::bytes_for(cells),
        ),
        (uses(&[Method::Bidirectional]), Bfs::bytes_for(cells)),
        (uses(&[Method::Corridors]), Corridors::bytes_for(terrain)),
        (
            uses(&[Method::TileFlood]),
            TileScratch::bytes_for(terrain.maze()),
        ),
        (uses(&[Method::Dial]), DialBuckets::bytes_for(cells)),
    ];
    let used = buffers.map(|(is_used, bytes)| usize::from(is_used) * bytes);
    OVERHEAD + size_of::<Scratch>() + Marks::bytes_for(cells) + used.iter().sum::<usize>()
}
