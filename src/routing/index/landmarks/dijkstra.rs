//! Dijkstra's search over a whole [`LowerBoundGraph`], which measures the distances of one
//! landmark. Its open list is a ring of buckets (Dial, "Algorithm 360", 1969).

use std::hint::select_unpredictable;

use super::distances::FAR;
use super::lower_bound_graph::{LowerBoundGraph, diagonal_weight};
use super::successors::{Entered, START_ARRIVALS, is_diagonal, successors};
use crate::maze::Diagonal;
use crate::routing::index::limits::BuildLimits;
use crate::routing::search::queue::DialBuckets;

/// The maximum number of cells that are visited before their successors are queued.
const BURST: usize = 32;

/// The working memory of the search, which is reused for each landmark.
#[derive(Default)]
pub struct FullSearch {
    buckets: DialBuckets<Entered>,
}

impl FullSearch {
    /// A bound on the ring and on the cells that wait in it. On any realistic grid those cells form
    /// a thin front. If they exceed this bound, the build is abandoned.
    pub fn memory_bound(cells: usize) -> usize {
        (usize::from(FAR) + 1) * size_of::<Vec<Entered>>() + 8 * cells + (64 << 10)
    }

    /// Computes each cell's distance from the nearest source if `OUTWARD`, and otherwise to it. An
    /// outward distance includes the source's own weight.
    pub fn compute<const OUTWARD: bool>(
        &mut self,
        graph: &LowerBoundGraph,
        sources: &[u32],
        distances: &mut [u16],
        limits: &mut BuildLimits,
    ) -> Option<()> {
        let shift = graph.unit.ilog2();
        let (max_rise, bytes) = (
            usize::from(graph.max_weight >> shift) + 1,
            self.buckets.bytes(),
        );
        self.buckets.reset(max_rise.min(FAR.into()));
        limits.charge(self.buckets.bytes() - bytes)?;
        let ring = self.buckets.ring();
        distances.fill(FAR);
        for &source in sources {
            let weight = u16::from(OUTWARD) * graph.weight(source as usize);
            distances[source as usize] = weight;
            for arrival in START_ARRIVALS {
                let entered = Entered::new(source as usize, arrival);
                limits.push(&mut ring[usize::from(weight >> shift)], entered)?;
            }
        }
        match graph.diagonal {
            Diagonal::Never => run::<OUTWARD, 3>(ring, graph, distances, limits),
            _ if graph.has_inner_walls => run::<OUTWARD, 8>(ring, graph, distances, limits),
            _ => run::<OUTWARD, 5>(ring, graph, distances, limits),
        }
    }
}

/// Empties the ring. A bucket is no wider than the weight of a cheap cell, so its cells can be
/// visited in any order. An even cheaper cell may add a successor to the current bucket.
fn run<const OUTWARD: bool, const MOVES: usize>(
    ring: &mut [Vec<Entered>],
    graph: &LowerBoundGraph,
    distances: &mut [u16],
    limits: &mut BuildLimits,
) -> Option<()> {
    let (shift, last) = (graph.unit.ilog2(), ring.len() - 1);
    // Whether an entry is stale, or a successor is nearer, is unpredictable. To avoid branches,
    // each one is written to the list, and the count advances only if it is wanted.
    let (mut burst, mut reached) = (
        [Entered::default(); BURST],
        [(Entered::default(), 0); 8 * BURST],
    );
    for number in 0..=usize::from(FAR >> shift) {
        while !ring[number & last].is_empty() {
            let (bucket, mut visits, mut count) = (&mut ring[number & last], 0, 0);
            let left = bucket.len().saturating_sub(BURST);
            for &entered in &bucket[left..] {
                burst[visits % BURST] = entered;
                visits += usize::from(usize::from(distances[entered.cell()] >> shift) == number);
            }
            bucket.truncate(left);
            for &entered in &burst[..visits] {
                let (cell, arrival) = (entered.cell(), entered.arrival());
                let moves = successors::<MOVES>(&graph.strides, cell, arrival, graph.exits(cell));
                for (index, (step, next)) in moves.into_iter().enumerate() {
                    let mut weight = graph.weight(if OUTWARD { next } else { cell });
                    weight = select_unpredictable(
                        is_diagonal::<MOVES>(index, step),
                        diagonal_weight(weight),
                        weight,
                    );
                    let further = u32::from(distances[cell]) + u32::from(weight);
                    reached[count % (8 * BURST)] = (Entered::new(next, step), further as u16);
                    count += usize::from(further < distances[next].into());
                }
            }
            for &(entered, further) in &reached[..count] {
                let distance = &mut distances[entered.cell()];
                if further < *distance {
                    *distance = further;
                    limits.push(&mut ring[usize::from(further >> shift) & last], entered)?;
                }
            }
            limits.spend(1 + 2 * visits)?;
        }
    }
    Some(())
}
