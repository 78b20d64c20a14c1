//! The most memory that a search can take, worked out without looking at the cells.

use super::Floor;
use super::fast::{Canonical, Corridors, DialBuckets, TileScratch};
use super::frontier::{Buckets, Heap};
use super::marks::Marks;
use super::method::Method;
use super::named::Bfs;
use super::workspace::Scratch;
use crate::maze::Diagonal;

/// Covers the few small allocations whose size does not depend on the maze.
const OVERHEAD: usize = 1024;

/// An upper bound on a fresh workspace that any or all of these methods go on to use.
pub fn workspace_bound(floor: &Floor, diagonal: Diagonal, methods: &[Method]) -> usize {
    let uses = |users: &[Method]| methods.iter().any(|method| users.contains(method));
    // Canonical A* may hand over to jumps, and corridor BFS to plain BFS.
    let jumps = uses(&[Method::Jps, Method::BentJps, Method::Canonical]);
    let corridors = uses(&[Method::Corridors, Method::Junctions]);
    let ranks = jumps
        || uses(&[
            Method::AStar,
            Method::Dijkstra,
            Method::Greedy,
            Method::BucketAStar,
        ]);
    // An observer is told costs, which have to be kept unless they follow from the depth.
    let steps_may_differ = diagonal != Diagonal::Never || floor.maze().costs().is_some();
    let cells = floor.cells();
    let buffers = [
        (ranks || steps_may_differ, cells * size_of::<f64>()),
        (ranks, Heap::bytes_for(cells)),
        (jumps, cells * size_of::<u32>()),
        (uses(&[Method::BucketAStar]), Buckets::bytes_for(cells)),
        (
            corridors || uses(&[Method::Bfs, Method::Bidirectional]),
            Bfs::bytes_for(cells),
        ),
        (uses(&[Method::Bidirectional]), Bfs::bytes_for(cells)),
        (corridors, Corridors::bytes_for(floor)),
        // The route between junctions, which is then written out in full.
        (uses(&[Method::Junctions]), 2 * cells),
        (
            uses(&[Method::TileFlood]),
            TileScratch::bytes_for(floor.maze()),
        ),
        (uses(&[Method::Canonical]), Canonical::bytes_for(cells)),
        (uses(&[Method::Dial]), DialBuckets::bytes_for(cells)),
    ];
    let sizes = buffers.map(|(is_used, bytes)| usize::from(is_used) * bytes);
    OVERHEAD + size_of::<Scratch>() + Marks::bytes_for(cells) + sizes.iter().sum::<usize>()
}
