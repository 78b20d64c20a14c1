//! What is worked out in advance for a stored maze. Each index serves one version of it.

mod bits;
mod components;
mod meter;
mod tree;

use std::f64::consts::SQRT_2;

use crate::maze::{Cell, Diagonal, Maze, Outcome, Solution, Task, Verdict, referee};
pub use components::Components;
use meter::Meter;
use tree::Tree;

/// Finds cheapest routes with little or no search, in the maze and under the diagonal rule that
/// it was built for.
pub struct RouteIndex {
    diagonal: Diagonal,
    method: Method,
}

enum Method {
    Tree(Tree),
}

/// A query's working memory. One serves any number of queries, on any index.
#[derive(Default)]
pub struct Scratch {
    nodes: Vec<u32>,
}

impl Scratch {
    pub fn bytes(&self) -> usize {
        self.nodes.capacity() * size_of::<u32>()
    }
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
    pub fn memory_bound(maze: &Maze) -> usize {
        Tree::memory_bound(maze)
    }

    /// `None` if `cancelled`, which is asked every millisecond or so, said to stop, or if no index
    /// suits the maze.
    pub fn build(maze: &Maze, diagonal: Diagonal, cancelled: &dyn Fn() -> bool) -> Option<Self> {
        if !matches!(diagonal, Diagonal::Never | Diagonal::BothSidesOpen) {
            return None;
        }
        // A diagonal step with both sides open crosses a loop of four cells, so a tree has none.
        let method = Method::Tree(Tree::build(maze, &mut Meter::new(cancelled))?);
        Some(Self { diagonal, method })
    }

    pub fn bytes(&self) -> usize {
        match &self.method {
            Method::Tree(tree) => tree.bytes(),
        }
    }

    /// A cheapest route, or `None` if the caller has to search instead. It takes about a
    /// millisecond at worst, besides writing the route.
    pub fn solve(&self, maze: &Maze, task: &Task, _scratch: &mut Scratch) -> Option<Solution> {
        if task.diagonal != self.diagonal || task.uses_margin(maze) {
            return None;
        }
        let (method, Answer { route, visited }) = match &self.method {
            Method::Tree(tree) => ("tree index", tree.solve(maze, task)?),
        };
        let Some(route) = route else {
            return (!task.nearest).then(|| Solution::no_route(task.start, method, visited));
        };
        let cost = if task.blocked.is_empty() && maze.costs().is_none() {
            route.straight_steps as f64 + route.diagonal_steps as f64 * SQRT_2
        } else {
            // Blocking cells makes no route cheaper, so one that misses them is still a cheapest.
            let ruling = referee(maze, task, &route.letters);
            (ruling.verdict == Verdict::ReachesGoal).then_some(ruling.cost)?
        };
        Some(Solution {
            outcome: Outcome::Found,
            route: route.letters,
            steps: route.straight_steps + route.diagonal_steps,
            cost,
            start: task.start,
            end: Some(route.end),
            optimal: true,
            method,
            visited,
        })
    }
}
