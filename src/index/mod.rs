//! What is worked out in advance for a stored maze. Each index serves one version of it.

mod bits;
mod components;
mod hierarchy;
mod meter;
mod tree;

use std::f64::consts::SQRT_2;

use crate::maze::{Cell, Diagonal, Grid, OPEN, Solution, Task, Verdict, referee};
pub use components::Components;
use hierarchy::Hierarchy;
pub use hierarchy::Scratch;
use meter::Meter;
use tree::Tree;

/// Finds cheapest routes with little or no search, in the maze and under the diagonal rule that
/// it was built for.
pub struct RouteIndex {
    diagonal: Diagonal,
    /// What every open cell costs, if that is the same for all.
    even_cost: Option<f64>,
    method: Method,
}

enum Method {
    Tree(Tree),
    Hierarchy(Box<Hierarchy>),
}

/// What a method finds, knowing nothing of blocked cells or entry costs.
struct Answer {
    /// `None` if no goal can be reached.
    route: Option<Route>,
    visited: usize,
}

struct Route {
    letters: String,
    straight_steps: usize,
    diagonal_steps: usize,
    end: Cell,
}

impl RouteIndex {
    /// The most memory that [`Self::build`] holds at once.
    pub fn memory_bound(maze: &Grid) -> usize {
        Tree::memory_bound(maze).max(Hierarchy::memory_bound(maze))
    }

    /// `None` if `cancelled`, which is asked every few milliseconds, said to stop, or if no index
    /// suits the maze.
    pub fn build(maze: &Grid, diagonal: Diagonal, cancelled: &dyn Fn() -> bool) -> Option<Self> {
        if !matches!(diagonal, Diagonal::Never | Diagonal::BothSidesOpen) {
            return None;
        }
        let mut meter = Meter::new(cancelled, Hierarchy::allowance(maze));
        let even_cost = even_cost(maze, &mut meter);
        // A diagonal step with both sides open crosses a loop of four cells, so a tree has none.
        let method = if let Some(tree) = Tree::build(maze, &mut meter) {
            Method::Tree(tree)
        } else if even_cost.is_some() && maze.inner_walls().is_none() {
            Method::Hierarchy(Box::new(Hierarchy::build(maze, diagonal, &mut meter)?))
        } else {
            return None;
        };
        Some(Self {
            diagonal,
            even_cost,
            method,
        })
    }

    pub fn bytes(&self) -> usize {
        match &self.method {
            Method::Tree(tree) => tree.bytes(),
            Method::Hierarchy(hierarchy) => hierarchy.bytes(),
        }
    }

    /// A cheapest route, or `None` if the caller has to search instead. It takes about a
    /// millisecond at worst, besides writing the route.
    pub fn solve(&self, maze: &Grid, task: &Task, scratch: &mut Scratch) -> Option<Solution> {
        let nearest_goal_is_cheapest = self.even_cost.is_some() || task.goals.len() == 1;
        if task.diagonal != self.diagonal || !nearest_goal_is_cheapest || task.uses_margin(maze) {
            return None;
        }
        let (method, Answer { route, visited }) = match &self.method {
            Method::Tree(tree) => ("tree index", tree.solve(maze, task)?),
            Method::Hierarchy(hierarchy) => {
                ("hierarchy index", hierarchy.solve(maze, task, scratch)?)
            }
        };
        let Some(route) = route else {
            return (!task.nearest).then(|| Solution::no_route(task.start, method, visited));
        };
        let cost = if let (Some(each), []) = (self.even_cost, &*task.blocked) {
            each * (route.straight_steps as f64 + route.diagonal_steps as f64 * SQRT_2)
        } else {
            // Blocking cells makes no route cheaper, so one that misses them is still a cheapest.
            let ruling = referee(maze, task, &route.letters);
            (ruling.verdict == Verdict::ReachesGoal).then_some(ruling.cost)?
        };
        let written = crate::maze::Route {
            letters: route.letters,
            steps: route.straight_steps + route.diagonal_steps,
            diagonals: route.diagonal_steps,
        };
        Some(Solution {
            method,
            visited,
            ..Solution::found(task.start, written, route.end, cost)
        })
    }
}

/// What every open cell costs. `None` if they differ, or the meter says to stop.
fn even_cost(maze: &Grid, meter: &mut Meter) -> Option<f64> {
    let mut first = None;
    for (&cell, &cost) in maze.cells().iter().zip(maze.costs().unwrap_or_default()) {
        meter.spend(1)?;
        if cell == OPEN && first.get_or_insert(cost).to_bits() != cost.to_bits() {
            return None;
        }
    }
    Some(first.unwrap_or(1.0))
}
