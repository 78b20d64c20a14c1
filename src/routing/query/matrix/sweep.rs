//! Computes one row or one column of a block of a matrix.
//!
//! A search for an end that it cannot reach floods all that it can. So that the other sweeps do not
//! repeat that, a second search then finds which of their origins it reaches. The ends that it missed
//! cannot be reached from those either.

use std::sync::Arc;

use super::Block;
use crate::error::Result;
use crate::maze::{BlockedCells, Cell};
use crate::routing::query::{Work, WorkspacePool};
use crate::routing::search::grid::Distances;
use crate::routing::search::state_space::{Goal, StateSpaceSearch};
use crate::routing::space::Backend;

/// The work that gives one row or one column of a block.
pub struct Sweep {
    block: Arc<Block>,
    number: usize,
    /// The ends that it leaves out, as they were known when it began.
    unreachable: Option<Arc<[bool]>>,
    search: Option<CostSearch>,
    /// The result, while the second search runs.
    costs: Option<Vec<f64>>,
}

impl Sweep {
    pub fn new(block: Arc<Block>, number: usize) -> Self {
        Self {
            block,
            number,
            unreachable: None,
            search: None,
            costs: None,
        }
    }

    fn origin(&self) -> Cell {
        self.block.origins_and_ends().0[self.number].1
    }

    fn is_wanted(&self, end: usize) -> bool {
        self.unreachable
            .as_ref()
            .is_none_or(|unreachable| !unreachable[end])
    }

    /// Starts the search for the ends. Returns `None` if the origin is blocked.
    fn search_for_ends(&self, pool: &dyn WorkspacePool) -> Option<CostSearch> {
        let (block, view) = (&*self.block, &self.block.view);
        let own_blocked = (!block.backward)
            .then(|| block.own_cells[self.number])
            .filter(|&cell| view.ignores_obstacles_from(cell))
            .map(|cell| view.blocked_from(Some(cell)));
        let own_list = own_blocked.as_ref().map(BlockedCells::to_vec);
        let blocked = own_blocked.as_ref().unwrap_or(&block.blocked);
        let list = own_list.as_ref().unwrap_or(&block.blocked_list);
        let ends = block.origins_and_ends().1.iter().enumerate();
        let ends = ends.filter(|it| self.is_wanted(it.0)).map(|it| it.1.1);
        (!blocked.contains(self.origin()))
            .then(|| CostSearch::new(block, self.origin(), ends.collect(), (blocked, list), pool))
    }

    /// Starts the second search, which is for all origins.
    ///
    /// If the sweeps differ in what is blocked, only a search without any blocked cells holds for all
    /// of them. That one has to look for the ends again, too.
    fn search_for_origins(&self, pool: &dyn WorkspacePool) -> CostSearch {
        let (block, (origins, ends)) = (&*self.block, self.block.origins_and_ends());
        let (blocked, ends) = if block.sources_differ {
            ((&BlockedCells::default(), &[][..]), &ends[..])
        } else {
            ((&block.blocked, &block.blocked_list[..]), &[][..])
        };
        let cells = origins.iter().chain(ends).map(|it| it.1).collect();
        CostSearch::new(block, self.origin(), cells, blocked, pool)
    }

    /// Whether the first search missed an end, and later sweeps may miss it too.
    fn has_news(&self, costs: &[f64]) -> bool {
        let later = &self.block.unreachable[self.number + 1..];
        self.unreachable.is_none()
            && costs.iter().any(|cost| cost.is_infinite())
            && later
                .iter()
                .filter(|it| it.get().is_none())
                .nth(1)
                .is_some()
    }

    /// Tells the sweeps whose origins the second search reached which ends to leave out.
    fn share(&self, costs: &[f64], second: &[f64]) {
        let (to_origins, to_ends) = second.split_at(self.block.sweeps());
        let to_ends = if self.block.sources_differ {
            to_ends
        } else {
            costs
        };
        let missed: Arc<[bool]> = to_ends.iter().map(|cost| cost.is_infinite()).collect();
        for (cost, unreachable) in to_origins.iter().zip(&self.block.unreachable) {
            if cost.is_finite() {
                unreachable.get_or_init(|| missed.clone());
            }
        }
    }
}

impl Work for Sweep {
    /// A cost for each end, which is infinite if it cannot be reached.
    type Output = Vec<f64>;

    fn memory_bound(&self) -> usize {
        let (block, cells) = (&*self.block, self.block.ends() + self.block.sweeps());
        let search = match block.view.backend(block.motion) {
            Backend::Grid(prepared) => {
                Distances::memory_bound(prepared, block.motion.diagonal)
                    + Distances::bytes_for(prepared, cells, &block.blocked_list)
            }
            Backend::StateSpace(graph, _) => {
                let walk = block.view.walk(block.motion, &block.blocked);
                StateSpaceSearch::memory_bound(graph, walk, 1, f64::INFINITY)
            }
        };
        search
            + block.view.bytes_per_start()
            + block.blocked.bytes()
            + 3 * (size_of::<Cell>() + size_of::<f64>()) * cells
    }

    fn advance(&mut self, budget: usize, pool: &dyn WorkspacePool) -> Result<Option<Vec<f64>>> {
        if self.search.is_none() {
            self.unreachable = self.block.unreachable[self.number].get().cloned();
            self.search = self.search_for_ends(pool);
        }
        let Some(search) = &mut self.search else {
            return Ok(Some(vec![f64::INFINITY; self.block.ends()]));
        };
        let Some(found) = search.advance(&self.block, budget) else {
            return Ok(None);
        };
        if let Some(CostSearch::OnGrid(search)) = self.search.take() {
            pool.give_back(search.into_workspace());
        }
        if let Some(costs) = self.costs.take() {
            self.share(&costs, &found);
            return Ok(Some(costs));
        }
        let mut found = found.into_iter();
        let cost = |end| {
            self.is_wanted(end)
                .then(|| found.next())
                .flatten()
                .unwrap_or(f64::INFINITY)
        };
        let costs: Vec<_> = (0..self.block.ends()).map(cost).collect();
        if !self.has_news(&costs) {
            return Ok(Some(costs));
        }
        (self.search, self.costs) = (Some(self.search_for_origins(pool)), Some(costs));
        Ok(None)
    }
}

/// A search for the costs between one origin and some cells. It stops once it has them all.
enum CostSearch {
    OnGrid(Box<Distances>),
    OnStateGraph {
        search: Box<StateSpaceSearch>,
        cells: Vec<Cell>,
        /// Those that are not blocked, sorted and distinct, and how many have yet to be reached.
        wanted: Vec<Cell>,
        remaining: usize,
    },
}

impl CostSearch {
    /// The blocked cells come both as a set and as a sorted list.
    fn new(
        block: &Block,
        origin: Cell,
        cells: Vec<Cell>,
        (blocked, list): (&BlockedCells, &[Cell]),
        pool: &dyn WorkspacePool,
    ) -> Self {
        match block.view.backend(block.motion) {
            Backend::Grid(prepared) => {
                let new = if block.backward {
                    Distances::backward
                } else {
                    Distances::avoiding
                };
                Self::OnGrid(
                    new(
                        prepared,
                        origin,
                        &cells,
                        block.motion.diagonal,
                        list,
                        pool.take(),
                    )
                    .into(),
                )
            }
            Backend::StateSpace(graph, _) => {
                let mut walk = block.view.walk(block.motion, blocked);
                walk.backward = block.backward;
                let mut wanted = cells.clone();
                wanted.retain(|&cell| !blocked.contains(cell));
                wanted.sort_unstable();
                wanted.dedup();
                Self::OnStateGraph {
                    search: StateSpaceSearch::new(graph, walk, &[origin], Goal::EVERYWHERE).into(),
                    cells,
                    remaining: wanted.len(),
                    wanted,
                }
            }
        }
    }

    /// Does about `budget` cells' worth of work. Once finished, returns a cost for each cell.
    fn advance(&mut self, block: &Block, mut budget: usize) -> Option<Vec<f64>> {
        match (self, block.view.backend(block.motion)) {
            (Self::OnGrid(search), Backend::Grid(prepared)) => search.advance(prepared, budget),
            (
                Self::OnStateGraph {
                    search,
                    cells,
                    wanted,
                    remaining,
                },
                Backend::StateSpace(graph, _),
            ) => {
                while *remaining > 0
                    && let Some(settled) = search.next(graph, &mut budget, &mut ())?
                {
                    *remaining -= usize::from(wanted.binary_search(&settled.cell).is_ok());
                }
                let cost = |&cell| {
                    search
                        .settled_at(graph.maze(), cell)
                        .map_or(f64::INFINITY, |it| it.cost)
                };
                Some(cells.iter().map(cost).collect())
            }
            _ => unreachable!("a view's backend never changes"),
        }
    }
}
