//! The queries of a batch, in either of the two forms that a request can give them, and the order in
//! which its workers take them.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use crate::error::Result;
use crate::maze::{Cell, KeepAway, Profile, Query};
use crate::service::runtime::indexes::GroupProgress;

/// The number of queries that are moved to the front of a group as a sample.
const SAMPLES: usize = 64;

/// A batch's queries. An entry is an error if it could not be read.
pub enum BatchQueries {
    /// Each query has its own rules.
    Listed(Vec<Result<Query>>),
    /// Each query is a start and a goal, and all have the rules of `shared`.
    Pairs {
        pairs: Vec<Result<[Cell; 2]>>,
        shared: Box<Query>,
    },
}

impl BatchQueries {
    pub(super) fn len(&self) -> usize {
        match self {
            Self::Listed(queries) => queries.len(),
            Self::Pairs { pairs, .. } => pairs.len(),
        }
    }

    /// The memory that the queries and their [`QuerySchedule`] hold.
    pub(super) fn bytes(&self) -> usize {
        let lists = |query: &Query| {
            size_of::<Cell>() * (query.goals.len() + query.blocked.len())
                + size_of_val(&*query.zones)
        };
        let queries = match self {
            Self::Listed(queries) => {
                size_of_val(&**queries) + queries.iter().flatten().map(lists).sum::<usize>()
            }
            Self::Pairs { pairs, .. } => size_of_val(&**pairs),
        };
        queries + 2 * self.len() * size_of::<Ticket>()
    }

    /// Whether a test holds for every query. For pairs, it is given only their shared rules.
    pub(super) fn all(&self, test: impl Fn(&Query) -> bool) -> bool {
        match self {
            Self::Listed(queries) => queries.iter().flatten().all(test),
            Self::Pairs { shared, .. } => test(shared),
        }
    }

    /// A copy of one whole query.
    pub(super) fn query(&self, index: usize) -> Result<Query> {
        match self {
            Self::Listed(queries) => queries[index].clone(),
            Self::Pairs { pairs, shared } => pairs[index].clone().map(|[start, goal]| Query {
                start: Some(start),
                goals: vec![goal],
                ..Query::clone(shared)
            }),
        }
    }

    /// A query's start and its only goal, if it differs in nothing else from an earlier one.
    #[inline]
    pub(super) fn endpoints_if_like(&self, index: usize, earlier: usize) -> Option<[Cell; 2]> {
        match self {
            Self::Listed(queries) => {
                let (query, earlier) = (
                    queries[index].as_ref().ok()?,
                    queries[earlier].as_ref().ok()?,
                );
                let [goal] = query.goals[..] else {
                    return None;
                };
                have_the_same_rules(query, earlier).then_some([query.start?, goal])
            }
            Self::Pairs { pairs, .. } => pairs[index].as_ref().ok().copied(),
        }
    }
}

fn have_the_same_rules(one: &Query, other: &Query) -> bool {
    // Every field is named, so that a new one fails to compile until it is compared.
    let Query {
        start: _,
        goals: _,
        algorithm,
        diagonal,
        blocked,
        zones,
        nearest,
        profile,
        heading,
        within,
        through_walls,
        snap,
        smooth,
    } = one;
    (*algorithm, *diagonal, *nearest, *heading)
        == (
            other.algorithm,
            other.diagonal,
            other.nearest,
            other.heading,
        )
        && (*within, *through_walls, *snap, *smooth)
            == (other.within, other.through_walls, other.snap, other.smooth)
        && (blocked, zones, profile) == (&other.blocked, &other.zones, &other.profile)
}

/// One query's place in a batch.
#[derive(Clone, Copy, Default)]
pub struct Ticket {
    /// Its index in the request.
    pub index: u32,
    pub progress: GroupProgress,
}

/// The order in which a batch's queries are answered. The workers share it.
///
/// Queries that need the same view and the same indexes form a group and come together, so that each
/// view is built once however many there are. Each group begins with an evenly spaced sample. Its
/// first searches are then typical of all of it, even if the request is sorted by route length.
pub struct QuerySchedule {
    tickets: Vec<Ticket>,
    next: AtomicUsize,
}

impl QuerySchedule {
    pub fn new(queries: &BatchQueries) -> Self {
        let mut keyed: Vec<_> = (0..queries.len() as u32).map(|index| (0, index)).collect();
        if let BatchQueries::Listed(queries) = queries {
            let mut latest: Option<(&Query, u64)> = None;
            for (query, (key, _)) in queries.iter().zip(&mut keyed) {
                let Ok(query) = query else { continue };
                let is_alike = |it: &(&Query, _)| {
                    (it.0.diagonal, &it.0.profile) == (query.diagonal, &query.profile)
                };
                *key = latest
                    .filter(is_alike)
                    .map_or_else(|| group_key(query), |it| it.1);
                latest = Some((query, *key));
            }
            keyed.sort_unstable();
        }
        let mut tickets = Vec::with_capacity(keyed.len());
        for group in keyed.chunk_by_mut(|one, other| one.0 == other.0) {
            move_sample_to_front(group);
            let count = group.len() as u32;
            tickets.extend(group.iter().zip(0..).map(|(&(_, index), taken)| Ticket {
                index,
                progress: GroupProgress {
                    taken,
                    left: count - taken,
                },
            }));
        }
        Self {
            tickets,
            next: AtomicUsize::new(0),
        }
    }

    /// The share of the queries that workers have taken, from 0 to 1.
    pub fn share_taken(&self) -> f64 {
        (self.next.load(Relaxed) as f64 / self.tickets.len().max(1) as f64).min(1.0)
    }

    /// The next query that no worker has taken yet.
    #[inline]
    pub fn take(&self) -> Option<Ticket> {
        self.tickets.get(self.next.fetch_add(1, Relaxed)).copied()
    }
}

/// A hash of the rules that choose a query's view and indexes. A collision only mixes two groups.
fn group_key(query: &Query) -> u64 {
    let Profile {
        terrain_costs,
        size,
        radius,
        keep_away: KeepAway { distance, factor },
        turn_cost: _,
    } = &query.profile;
    let mut hasher = DefaultHasher::new();
    (
        query.diagonal,
        size,
        [radius, distance, factor].map(|it| it.to_bits()),
    )
        .hash(&mut hasher);
    for (name, factor) in terrain_costs {
        (name, factor.to_bits()).hash(&mut hasher);
    }
    hasher.finish()
}

fn move_sample_to_front<T>(group: &mut [T]) {
    let count = group.len();
    if count >= 2 * SAMPLES {
        for sample in 1..SAMPLES {
            // Counting in bit-reversed order makes every prefix of the sample evenly spaced too.
            let part = sample.reverse_bits() >> (usize::BITS - SAMPLES.ilog2());
            group.swap(sample, SAMPLES + part * (count - SAMPLES) / SAMPLES);
        }
    }
}
