//! One task on a network, from its first visit to its solution.

use super::explorer::{MOST_STATES, Order};
use super::{Explorer, Goal, Network, Settled, Walk};
use crate::error::{Error, Result, Setting};
use crate::maze::{Algorithm, Cell, Outcome, RouteBuilder, Solution, Step, Task, Turning};
use crate::search::Observer;

/// A search for one task's route. Give each call the network that it was made for.
pub struct Routing {
    task: Task,
    turning: Turning,
    order: Order,
    method: &'static str,
    explorer: Explorer,
    stage: Stage,
    /// For `nearest`: the cheapest of the nearest cells so far, and its squared distance.
    nearest: Option<(Settled, u64)>,
    visited: usize,
}

enum Stage {
    Searching,
    /// No goal can be reached, and the order was not by cost: it all runs again, unwatched.
    Settling,
    Writing {
        end: Settled,
        at: Settled,
        route: RouteBuilder,
    },
}

impl Walk<'_> {
    /// Refuses a search whose states cannot be numbered.
    pub fn check_size(&self, network: &Network) -> Result<()> {
        if self.states(network.maze()) <= MOST_STATES {
            return Ok(());
        }
        let cause = format!(
            "turn costs work on up to {} cells",
            MOST_STATES >> self.heading_bits()
        );
        Err(Error::too_large(cause).advise_using("do without them", &[Setting::TurnCost]))
    }
}

fn walk(task: &Task, turning: Turning) -> Walk<'_> {
    // No `..`, so that a new field has to be honoured here.
    let Task {
        diagonal,
        blocked,
        start: _,
        goals: _,
        algorithm: _,
        nearest: _,
    } = task;
    Walk {
        diagonal: *diagonal,
        turning,
        blocked,
        backward: false,
    }
}

impl Routing {
    pub fn memory_bound(network: &Network, task: &Task, turning: Turning) -> usize {
        let maze = network.maze();
        let line = usize::from(task.algorithm == Algorithm::Bfs) * 8 * maze.cells().len();
        Explorer::memory_bound(network, walk(task, turning), 1, f64::INFINITY)
            + line
            + Self::route_bytes(network, task, turning)
    }

    /// A route is in no state twice.
    fn route_bytes(network: &Network, task: &Task, turning: Turning) -> usize {
        let (maze, walk) = (network.maze(), walk(task, turning));
        let per_cell = 1 << walk.heading_bits();
        let letters = if task.diagonal == crate::maze::Diagonal::Never {
            1
        } else {
            "(SE)".len()
        };
        letters * maze.cells().len() + per_cell * RouteBuilder::LINK_BYTES * maze.links().len()
    }

    /// Fails if the task names an algorithm that cannot honour it. `rule` is why it is here.
    pub fn new(network: &Network, task: Task, turning: Turning, rule: &str) -> Result<Self> {
        let refuse = |method: &str| {
            Error::invalid(format!("{method} cannot honour {rule}"))
                .because("UNSUITABLE_ALGORITHM")
                .advise_setting("use A*", &[(Setting::Algorithm, "astar")])
                .advise("leave the algorithm unset")
                .within("algorithm")
        };
        let (order, method, is_guided) = match task.algorithm {
            Algorithm::Auto | Algorithm::AStar => (Order::Cheapest, "A*", true),
            Algorithm::Dijkstra => (Order::Cheapest, "Dijkstra", false),
            Algorithm::Greedy => (Order::Greedy, "greedy best-first", true),
            Algorithm::Bfs => (Order::Breadth, "BFS", false),
            Algorithm::Dfs => (Order::Depth, "DFS", false),
            Algorithm::BidirectionalBfs => return Err(refuse("bidirectional BFS")),
            Algorithm::Jps => return Err(refuse("jump point search")),
        };
        if order != Order::Cheapest && turning.cost > 0.0 {
            return Err(refuse(method));
        }
        let walk = walk(&task, turning);
        walk.check_size(network)?;
        let goal = Goal {
            toward: if is_guided { &task.goals } else { &[] },
            ..Goal::EVERYWHERE
        };
        Ok(Self {
            explorer: Explorer::in_order(network, walk, &[task.start], goal, order),
            task,
            turning,
            order,
            method,
            stage: Stage::Searching,
            nearest: None,
            visited: 0,
        })
    }

    /// Does about `budget` states' worth of work, and returns the solution if that completes it.
    pub fn advance(
        &mut self,
        network: &Network,
        mut budget: usize,
        observer: &mut impl Observer,
    ) -> Option<Solution> {
        loop {
            let found = match &mut self.stage {
                Stage::Searching => self.explorer.next(network, &mut budget, observer)?,
                Stage::Settling => self.explorer.next(network, &mut budget, &mut ())?,
                Stage::Writing { .. } => return self.write(network, budget),
            };
            let end = match found {
                Some(settled) => {
                    self.visited += usize::from(matches!(self.stage, Stage::Searching));
                    if !self.task.is_goal(settled.cell) {
                        if self.task.nearest && self.order == Order::Cheapest {
                            budget = budget.saturating_sub(self.measure(settled));
                        }
                        continue;
                    }
                    settled
                }
                None if self.task.nearest && self.order != Order::Cheapest => {
                    self.settle_for_less(network);
                    continue;
                }
                None => match self.nearest {
                    Some((settled, _)) => settled,
                    None => {
                        return Some(Solution::no_route(
                            self.task.start,
                            self.method,
                            self.visited,
                        ));
                    }
                },
            };
            let route = RouteBuilder::within(Self::route_bytes(network, &self.task, self.turning));
            self.stage = Stage::Writing {
                end,
                at: end,
                route,
            };
        }
    }

    fn settle_for_less(&mut self, network: &Network) {
        let (walk, origins) = (walk(&self.task, self.turning), [self.task.start]);
        self.explorer = Explorer::new(network, walk, &origins, Goal::EVERYWHERE);
        (self.order, self.stage) = (Order::Cheapest, Stage::Settling);
    }

    /// Keeps the cell if it is the nearest yet, and returns the work that it took.
    fn measure(&mut self, settled: Settled) -> usize {
        let least = self.nearest.map_or(u64::MAX, |(_, distance)| distance);
        // Goals in rows further off than the best so far cannot beat it.
        let rows = least.isqrt().min(u32::MAX.into()) as u32;
        let before = |row: u32| self.task.goals.partition_point(|goal| goal.row < row);
        let row = settled.cell.row;
        let goals: &[Cell] = &self.task.goals
            [before(row.saturating_sub(rows))..before(row.saturating_add(rows).saturating_add(1))];
        let distance = goals
            .iter()
            .map(|goal| goal.squared_distance(settled.cell))
            .min();
        let is_better = |&distance: &u64| {
            self.nearest
                .is_none_or(|(best, least)| (distance, settled.cost) < (least, best.cost))
        };
        if let Some(distance) = distance.filter(is_better) {
            self.nearest = Some((settled, distance));
        }
        goals.len() / 16
    }

    fn write(&mut self, network: &Network, budget: usize) -> Option<Solution> {
        let Stage::Writing { end, at, route } = &mut self.stage else {
            return None;
        };
        for _ in 0..budget.max(1) {
            let Some((before, step)) = self.explorer.back_from(network.maze(), *at) else {
                route.turn_round();
                let route = std::mem::take(route).finish();
                return Some(Solution {
                    outcome: if self.task.is_goal(end.cell) {
                        Outcome::Found
                    } else {
                        Outcome::Nearest
                    },
                    optimal: self.order == Order::Cheapest,
                    method: self.method,
                    visited: self.visited,
                    ..Solution::found(self.task.start, route, end.cell, end.cost)
                });
            };
            match step {
                Step::Move(back) => route.push::<true>(back.opposite()),
                Step::Link(_) | Step::Wait => route.link::<true>(at.cell),
            }
            *at = before;
        }
        None
    }
}
