//! The kinds of index behind one interface, so that a caller can build any of them.

use super::{Components, CostEstimate, Landmarks, LinkTable, RouteIndex};
use crate::maze::Diagonal;
use crate::routing::search::grid::PreparedGrid;

/// A kind of index.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum IndexKind {
    Components,
    Routes,
    Links,
    Landmarks,
}

/// A newly built index, ready for [`IndexSet::insert`](super::IndexSet::insert).
pub enum Index {
    Components(Components),
    Routes(RouteIndex),
    Links(Box<LinkTable>),
    Landmarks(Box<Landmarks>),
}

impl IndexKind {
    /// Every kind, in the order in which they are built.
    pub const ALL: [Self; 4] = [Self::Components, Self::Routes, Self::Links, Self::Landmarks];

    /// An upper bound on the memory that [`Self::build`] holds at once.
    pub fn memory_bound(self, prepared: &PreparedGrid) -> usize {
        match self {
            Self::Components => Components::memory_bound(prepared),
            Self::Routes => RouteIndex::memory_bound(prepared),
            Self::Links => LinkTable::memory_bound(prepared),
            Self::Landmarks => Landmarks::memory_bound(prepared),
        }
    }

    /// Estimates the work of a build and of a query, or returns `None` if this kind does not suit
    /// the grid. It takes a few passes over the cells.
    pub fn estimate_cost(
        self,
        prepared: &PreparedGrid,
        diagonal: Diagonal,
    ) -> Option<CostEstimate> {
        let cells = prepared.maze().cells().len() as u64;
        match self {
            Self::Components => Some(CostEstimate {
                build: cells / 4,
                query: 0,
            }),
            Self::Routes => RouteIndex::estimate_cost(prepared, diagonal),
            Self::Links => LinkTable::estimate_cost(prepared, diagonal),
            Self::Landmarks => Landmarks::are_suitable(prepared, diagonal).then(|| CostEstimate {
                build: Landmarks::build_work(prepared, diagonal),
                query: cells / 12,
            }),
        }
    }

    /// Builds the index for about so many `queries`. Returns `None` if the grid turns out not to suit
    /// it, or if `cancelled`, which is polled about once a millisecond, returns true.
    pub fn build(
        self,
        prepared: &PreparedGrid,
        diagonal: Diagonal,
        queries: u64,
        cancelled: &dyn Fn() -> bool,
    ) -> Option<Index> {
        Some(match self {
            Self::Components => Index::Components(Components::build(prepared, diagonal)),
            Self::Routes => {
                Index::Routes(RouteIndex::build(prepared, diagonal, queries, cancelled)?)
            }
            Self::Links => Index::Links(LinkTable::build(prepared, diagonal, cancelled)?.into()),
            Self::Landmarks => {
                Index::Landmarks(Landmarks::build(prepared, diagonal, cancelled)?.into())
            }
        })
    }
}

impl Index {
    /// The memory that the index holds, given the grid that it was built for.
    pub fn bytes(&self, prepared: &PreparedGrid) -> usize {
        match self {
            Self::Components(components) => components.bytes(),
            Self::Routes(routes) => routes.bytes(),
            Self::Links(links) => links.bytes(),
            Self::Landmarks(_) => Landmarks::bytes_for(prepared),
        }
    }
}
