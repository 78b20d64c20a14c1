//! Stores the path behind each edge of a hierarchy, so that shortcuts can be unpacked into moves.

use super::span::Span;
use crate::maze::RouteBuilder;
use crate::routing::index::limits::BuildLimits;
use crate::routing::index::weights::Connectivity;
use crate::routing::search::grid::move_from_bits;

/// The path behind one edge, in four bytes. Bit 0 is set if it is walked backward. If bit 1 is set,
/// the other bits are an index into the [`ShortcutTable`]. Otherwise they hold the two runs of a short
/// [`Span`], each of which is a move in its low three bits and a count above them.
#[derive(Clone, Copy, Default)]
pub struct EdgePath(u32);

const BACKWARD: u32 = 1;
const JOINED: u32 = 2;
const RUN_BITS: u32 = 15;
const MAX_COUNT: u32 = (1 << (RUN_BITS - 3)) - 1;

impl EdgePath {
    pub fn reversed(self) -> Self {
        Self(self.0 ^ BACKWARD)
    }
}

/// The two halves of each path that is made of two other paths.
#[derive(Default)]
pub struct ShortcutTable {
    pairs: Vec<[EdgePath; 2]>,
}

impl ShortcutTable {
    /// The path across a span in which every shortest way is clear. A long span is split in two.
    pub fn across(
        &mut self,
        span: Span,
        connectivity: Connectivity,
        limits: &mut BuildLimits,
    ) -> Option<EdgePath> {
        let Span { down, right } = span;
        if down.unsigned_abs().max(right.unsigned_abs()) <= MAX_COUNT {
            let [first, second] = span
                .moves(connectivity)
                .map(|(step, count)| (count as u32) << 3 | step as u32);
            return Some(EdgePath((second << RUN_BITS | first) << 2));
        }
        let first = self.across(Span::new(down / 2, right / 2), connectivity, limits)?;
        let second = self.across(
            Span::new(down - down / 2, right - right / 2),
            connectivity,
            limits,
        )?;
        self.join(first, second, limits)
    }

    pub fn join(
        &mut self,
        first: EdgePath,
        second: EdgePath,
        limits: &mut BuildLimits,
    ) -> Option<EdgePath> {
        limits.push(&mut self.pairs, [first, second])?;
        Some(EdgePath((self.pairs.len() as u32 - 1) << 2 | JOINED))
    }

    /// Unpacks the paths on `stack`, from the top down, and appends their moves to `route`.
    pub fn write_route(&self, stack: &mut Vec<EdgePath>, route: &mut RouteBuilder) {
        while let Some(EdgePath(mut path)) = stack.pop() {
            while path & JOINED != 0 {
                let pair = self.pairs[path as usize >> 2];
                let backward = path & BACKWARD;
                stack.push(EdgePath(pair[1 - backward as usize].0 ^ backward));
                path = pair[backward as usize].0 ^ backward;
            }
            // Opposite moves differ in their lowest bit. The order of the two runs does not matter.
            for run in [path >> 2 & ((1 << RUN_BITS) - 1), path >> (2 + RUN_BITS)] {
                route.repeat::<false>(
                    move_from_bits((run ^ path & BACKWARD) as u8),
                    run as usize >> 3,
                );
            }
        }
    }

    pub fn shrink_to_fit(&mut self) {
        self.pairs.shrink_to_fit();
    }

    pub fn bytes(&self) -> usize {
        self.pairs.capacity() * size_of::<[EdgePath; 2]>()
    }
}
