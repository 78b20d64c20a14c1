//! Gives each request its class, its priority and its headroom.

use std::sync::atomic::Ordering::Relaxed;

use super::call::{CallContext, CallKind};
use super::scheduler::{CALL_CLASSES, Priority, Request};

/// Requests up to this size need no headroom. Each larger size class is four times the last.
pub const SMALL_BYTES: usize = 256 << 10;
/// Trials over a distance below this are in the first class. Each later class is four times the last.
const NEAR_CELLS: usize = 8;
const SIZE_CLASSES: usize = CALL_CLASSES / (Usage::Trial as usize + 1);

/// What memory is wanted for. Each usage has its own size classes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Usage {
    /// One search or one write.
    Short,
    /// Many searches.
    Long,
    /// A request body that is large or still arriving.
    Body,
    /// A stream, which goes at its reader's pace.
    Stream,
    /// The first few milliseconds of a search.
    Trial,
}

impl Usage {
    /// The usage for a call's computing. A new call that already holds much counts as long, because
    /// it will ask for still more and will hold all of it while it waits.
    pub fn of(call: &CallContext) -> Self {
        let is_growing = !call.is_admitted() && call.held.load(Relaxed) > SMALL_BYTES;
        if call.kind == CallKind::Short && !is_growing {
            Self::Short
        } else {
            Self::Long
        }
    }

    /// How many times its own size a request must leave free.
    fn headroom_factor(self) -> usize {
        match self {
            Self::Trial => 0,
            Self::Short => 3,
            Self::Long | Self::Body | Self::Stream => 16,
        }
    }

    fn class(self, bytes: usize) -> usize {
        let doublings = (bytes / SMALL_BYTES).checked_ilog2().map_or(0, |it| it + 2);
        self as usize * SIZE_CLASSES + (doublings as usize / 2).min(SIZE_CLASSES - 1)
    }
}

/// A call's request for `bytes` out of `budget`.
pub fn memory_request(call: &CallContext, usage: Usage, bytes: usize, budget: usize) -> Request {
    // The scheduler adds sizes together, so they must be far from overflowing.
    let (bytes, holds) = (bytes.min(usize::MAX / 4), call.held.load(Relaxed));
    // An admitted call may use half of what new calls leave free, so that they cannot halt it.
    let (priority, size, max_headroom) = match usage {
        _ if call.is_admitted() => (Priority::Admitted, bytes, budget / 8),
        Usage::Trial => (Priority::Momentary, bytes, budget / 4),
        _ => (Priority::New, holds + bytes, budget / 4),
    };
    let is_held_for_client =
        matches!(usage, Usage::Body | Usage::Stream) || call.kind == CallKind::Endless;
    let headroom = if usage == Usage::Trial || (size <= SMALL_BYTES && !is_held_for_client) {
        0
    } else {
        (size.saturating_mul(usage.headroom_factor())).clamp(budget / 16, max_headroom)
    };
    Request {
        amount: bytes,
        class: usage.class(holds + bytes),
        headroom,
        holds,
        priority,
        arrival: call.arrival,
        may_evict: true,
    }
}

/// The request for a search's trial. Trials are classed by the `distance` in cells between the
/// search's ends, and not by size, so that a short search passes a flood of long ones' trials.
pub fn trial_request(call: &CallContext, bytes: usize, distance: usize, budget: usize) -> Request {
    Request {
        class: Usage::Trial.class(distance.saturating_mul(SMALL_BYTES / NEAR_CELLS)),
        ..memory_request(call, Usage::Trial, bytes, budget)
    }
}

/// The request for the part of a quota that `memory` counts for. That includes what the call holds
/// already, since a stream keeps its maze alive. However large, it leaves some quota to others.
pub fn quota_request(memory: &Request, quota: usize) -> Request {
    let amount = (memory.holds + memory.amount).min(quota / 8 * 5);
    Request {
        amount,
        headroom: amount.min(quota / 8),
        holds: 0,
        ..*memory
    }
}

/// A request for one slot, from a call that is about to reserve `bytes` more.
pub fn slot_request(call: &CallContext, bytes: usize) -> Request {
    Request {
        amount: 1,
        class: Usage::of(call).class(call.held.load(Relaxed).saturating_add(bytes)),
        headroom: 0,
        holds: 0,
        priority: if call.is_admitted() {
            Priority::Admitted
        } else {
            Priority::New
        },
        arrival: call.arrival,
        may_evict: false,
    }
}

/// A request for one of the job slots. Long and large jobs leave a quarter of them to other jobs,
/// except that the first of each class may take any slot.
pub fn job_request(call: &CallContext, bytes: usize, budget: usize, slots: usize) -> Request {
    let is_large = call.held.load(Relaxed).saturating_add(bytes) > budget / 16;
    let is_heavy = is_large || call.kind != CallKind::Short;
    Request {
        headroom: if is_heavy { slots / 4 } else { 0 },
        ..slot_request(call, bytes)
    }
}
