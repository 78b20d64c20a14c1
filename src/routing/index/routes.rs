//! The route index, which answers queries with almost no search. It is a [`Tree`] for a maze
//! without loops, and otherwise a [`Hierarchy`].

use super::QueryScratch;
use super::hierarchy::Hierarchy;
use super::limits::BuildLimits;
use super::results::{CostEstimate, ShortestRoute};
use super::tree::Tree;
use crate::maze::{Algorithm, Cell, Diagonal, SearchTask, Solution, Verdict, check_route, path};
use crate::routing::search::grid::PreparedGrid;

/// A route index. It is valid only for the grid and the diagonal rule that it was built for.
pub struct RouteIndex {
    diagonal: Diagonal,
    /// The cost of every open cell, if they all cost the same.
    uniform_cost: Option<f64>,
    technique: Technique,
}

/// The data structure behind a [`RouteIndex`].
enum Technique {
    Tree(Tree),
    Hierarchy(Box<Hierarchy>),
}

impl RouteIndex {
    /// An upper bound on the memory that [`Self::build`] holds at once.
    pub fn memory_bound(prepared: &PreparedGrid) -> usize {
        Tree::memory_bound(prepared.maze()).max(Hierarchy::memory_bound(prepared.maze()))
    }

    /// Estimates the work in a few quick passes over the grid. Returns `None` if a build is
    /// unlikely to succeed.
    pub fn estimate_cost(prepared: &PreparedGrid, diagonal: Diagonal) -> Option<CostEstimate> {
        if !supports(diagonal) {
            None
        } else if Tree::may_be_forest(prepared) {
            Some(CostEstimate {
                build: Tree::build_work(prepared),
                query: Tree::QUERY_WORK,
            })
        } else {
            Hierarchy::estimate_cost(prepared, diagonal)
        }
    }

    /// Builds an index for about so many `queries`. Returns `None` if no route index suits the grid,
    /// or if `cancelled`, which is polled about once a millisecond, returns true.
    pub fn build(
        prepared: &PreparedGrid,
        diagonal: Diagonal,
        queries: u64,
        cancelled: &dyn Fn() -> bool,
    ) -> Option<Self> {
        if !supports(diagonal) {
            return None;
        }
        let mut limits = BuildLimits::new(cancelled, Hierarchy::building_bytes(prepared.maze()));
        // A diagonal step with both sides open needs a loop of four open cells, so a tree never has
        // one.
        let technique = match Tree::build(prepared, &mut limits) {
            Some(tree) => Technique::Tree(tree),
            None => Technique::Hierarchy(
                Hierarchy::build(prepared, diagonal, queries, &mut limits)?.into(),
            ),
        };
        let costs = prepared.cost_range();
        Some(Self {
            diagonal,
            uniform_cost: costs.is_uniform().then_some(costs.min),
            technique,
        })
    }

    pub fn bytes(&self) -> usize {
        match &self.technique {
            Technique::Tree(tree) => tree.bytes(),
            Technique::Hierarchy(hierarchy) => hierarchy.bytes(),
        }
    }

    /// Finds a cheapest route, or returns `None` if the caller has to search. Apart from writing
    /// the route, it takes about a millisecond at worst.
    pub fn solve(
        &self,
        prepared: &PreparedGrid,
        task: &SearchTask,
        scratch: &mut QueryScratch,
    ) -> Option<Solution> {
        let SearchTask {
            start,
            goals,
            algorithm,
            diagonal,
            blocked,
            nearest,
        } = task;
        let nearest_is_cheapest = self.uniform_cost.is_some() || goals.len() == 1;
        if *algorithm != Algorithm::Auto || *diagonal != self.diagonal || !nearest_is_cheapest {
            return None;
        }
        let maze = prepared.maze();
        let (method, ShortestRoute { route, visited }) = match &self.technique {
            Technique::Tree(tree) => ("tree index", tree.solve(maze, *start, goals)?),
            Technique::Hierarchy(hierarchy) => {
                ("hierarchy index", hierarchy.solve(*start, goals, scratch)?)
            }
        };
        let Some((route, end)) = route else {
            return (!nearest).then(|| Solution::no_route(*start, method, visited));
        };
        let cost = if let Some(each) = self.uniform_cost.filter(|_| blocked.is_empty()) {
            each * route.length()
        } else {
            // Blocked cells make no route cheaper, so a cheapest route that avoids them is still a
            // cheapest one.
            let check = check_route(maze, task, &route.letters);
            (check.verdict == Verdict::ReachesGoal).then_some(check.cost)?
        };
        Some(Solution {
            method,
            visited,
            ..Solution::found(*start, route, end, cost)
        })
    }

    /// The cost between two open cells, which is infinite if there is no route. Returns `None` if
    /// the caller has to search.
    pub fn cost(
        &self,
        prepared: &PreparedGrid,
        from: Cell,
        to: Cell,
        scratch: &mut QueryScratch,
    ) -> Option<f64> {
        let maze = prepared.maze();
        match (&self.technique, self.uniform_cost) {
            (Technique::Hierarchy(hierarchy), each) => {
                Some(each? * hierarchy.length(from, to, scratch)?)
            }
            (Technique::Tree(tree), Some(each)) => {
                scratch.work += Tree::QUERY_WORK;
                let steps = tree.steps(maze, from, to);
                Some(steps.map_or(f64::INFINITY, |steps| each * steps as f64))
            }
            (Technique::Tree(tree), None) => {
                let Some((route, _)) = tree.solve(maze, from, &[to])?.route else {
                    return Some(f64::INFINITY);
                };
                scratch.work += Tree::QUERY_WORK + route.steps as u64;
                let entered = path(from, &route.letters).skip(1);
                Some(entered.fold(0.0, |cost, cell| cost + maze.cost(cell)))
            }
        }
    }
}

fn supports(diagonal: Diagonal) -> bool {
    matches!(diagonal, Diagonal::Never | Diagonal::BothSidesOpen)
}
