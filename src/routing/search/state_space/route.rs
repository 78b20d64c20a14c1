//! Searches a state graph for one task's route, from the first visit to the solution.

use super::node::MAX_STATES;
use super::search::{Guide, Order};
use super::{Goal, Settled, StateGraph, StateSpaceSearch, Walk};
use crate::error::{Error, Result, Setting};
use crate::maze::{Algorithm, Cell, Outcome, RouteBuilder, SearchTask, Solution, Step, Turning};
use crate::routing::search::grid::{Observer, SubstituteGoals};

/// A resumable search for one task's route. Every call must be given the graph that it was created
/// for.
pub struct RouteSearch {
    task: SearchTask,
    turning: Turning,
    raised_costs: Vec<(Cell, f64)>,
    order: Order,
    method: &'static str,
    search: StateSpaceSearch,
    stage: Stage,
    /// For `nearest`, if no goal can be reached: the nearest cells that may be reachable, sorted.
    substitutes: Vec<Cell>,
    /// For `nearest`, the cheapest of the cells so far that are nearest a goal, and its squared
    /// distance.
    nearest: Option<(Settled, u64)>,
    visited: usize,
}

enum Stage {
    Searching,
    /// No goal can be reached, and the first search did not settle cells in order of cost. A
    /// second, unobserved search does, to find the nearest cell.
    FindingNearest,
    /// The route is being written, by following parents from `end`.
    Writing {
        end: Settled,
        at: Settled,
        route: RouteBuilder,
    },
}

impl Walk<'_> {
    /// Refuses a search that has more states than can be numbered.
    pub fn check_size(&self, graph: &StateGraph) -> Result<()> {
        if self.states(graph.maze()) <= MAX_STATES {
            return Ok(());
        }
        let cause = format!(
            "turn costs work on up to {} cells",
            MAX_STATES >> self.heading_bits()
        );
        Err(Error::too_large(cause).advise_using("do without them", &[Setting::TurnCost]))
    }
}

fn walk<'a>(task: &'a SearchTask, turning: Turning, raised_costs: &'a [(Cell, f64)]) -> Walk<'a> {
    // Every field is named, so that a new one fails to compile until it is honoured.
    let SearchTask {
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
        raised_costs,
        backward: false,
    }
}

impl RouteSearch {
    pub fn memory_bound(
        graph: &StateGraph,
        task: &SearchTask,
        turning: Turning,
        raised_costs: &[(Cell, f64)],
    ) -> usize {
        let maze = graph.maze();
        let fifo = usize::from(task.algorithm == Algorithm::Bfs) * 8 * maze.cells().len();
        StateSpaceSearch::memory_bound(graph, walk(task, turning, raised_costs), 1, f64::INFINITY)
            + size_of_val(raised_costs)
            + fifo
            + usize::from(task.nearest) * 2 * SubstituteGoals::bytes_for(maze)
            + Self::route_bytes(graph, task, turning)
    }

    /// An upper bound on a route's text, given that a route never repeats a state.
    fn route_bytes(graph: &StateGraph, task: &SearchTask, turning: Turning) -> usize {
        let (maze, walk) = (graph.maze(), walk(task, turning, &[]));
        let per_cell = 1 << walk.heading_bits();
        let letters = if task.diagonal == crate::maze::Diagonal::Never {
            1
        } else {
            "(SE)".len()
        };
        letters * maze.cells().len() + per_cell * RouteBuilder::LINK_BYTES * maze.links().len()
    }

    /// Fails if the task names an algorithm that cannot honour it. `rule` names the rule that needs
    /// this search.
    pub fn new(
        graph: &StateGraph,
        task: SearchTask,
        turning: Turning,
        raised_costs: &[(Cell, f64)],
        rule: &str,
    ) -> Result<Self> {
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
        let walk = walk(&task, turning, raised_costs);
        walk.check_size(graph)?;
        // A named algorithm must make its documented visits, even if they are certain to fail.
        let substitutes = (task.nearest && task.algorithm == Algorithm::Auto)
            .then(|| SubstituteGoals::find(graph.maze(), graph.links_by_target(), &task))
            .flatten();
        let goal = Goal {
            toward: if is_guided {
                substitutes.as_ref().unwrap_or(&task.goals)
            } else {
                &[]
            },
            ..Goal::EVERYWHERE
        };
        Ok(Self {
            search: StateSpaceSearch::in_order(graph, walk, &[task.start], goal, order),
            task,
            turning,
            raised_costs: raised_costs.to_vec(),
            order,
            method,
            stage: Stage::Searching,
            substitutes: substitutes.unwrap_or_default(),
            nearest: None,
            visited: 0,
        })
    }

    /// Works until `budget` is spent, one unit for each state. Returns the solution if it is complete.
    ///
    /// Every call must be given the same `guide`.
    pub fn advance(
        &mut self,
        graph: &StateGraph,
        guide: Guide,
        budget: &mut usize,
        observer: &mut impl Observer,
    ) -> Option<Solution> {
        // The guide leads to the goals, and not to their substitutes.
        let guide = guide.filter(|_| self.substitutes.is_empty());
        loop {
            let found = match &mut self.stage {
                Stage::Searching => self.search.next_guided(graph, guide, budget, observer)?,
                Stage::FindingNearest => self.search.next(graph, budget, &mut ())?,
                Stage::Writing { .. } => return self.write(graph, budget),
            };
            let end = match found {
                Some(settled) => {
                    self.visited += usize::from(matches!(self.stage, Stage::Searching));
                    if !self.task.is_goal(settled.cell)
                        && self.substitutes.binary_search(&settled.cell).is_err()
                    {
                        if self.task.nearest && self.order == Order::Cheapest {
                            *budget = budget.saturating_sub(self.update_nearest(settled));
                        }
                        continue;
                    }
                    settled
                }
                None if self.task.nearest && self.order != Order::Cheapest => {
                    self.restart_by_cost(graph);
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
            let route = RouteBuilder::within(Self::route_bytes(graph, &self.task, self.turning));
            self.stage = Stage::Writing {
                end,
                at: end,
                route,
            };
        }
    }

    fn restart_by_cost(&mut self, graph: &StateGraph) {
        let (walk, origins) = (
            walk(&self.task, self.turning, &self.raised_costs),
            [self.task.start],
        );
        self.search = StateSpaceSearch::new(graph, walk, &origins, Goal::EVERYWHERE);
        (self.order, self.stage) = (Order::Cheapest, Stage::FindingNearest);
    }

    /// Records the cell if it is the nearest so far, and returns the work done.
    fn update_nearest(&mut self, settled: Settled) -> usize {
        let least = self.nearest.map_or(u64::MAX, |(_, distance)| distance);
        // A goal whose row is further away than the best distance so far cannot improve on it.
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

    fn write(&mut self, graph: &StateGraph, budget: &mut usize) -> Option<Solution> {
        let Stage::Writing { end, at, route } = &mut self.stage else {
            return None;
        };
        for _ in 0..(*budget).max(1) {
            *budget = budget.saturating_sub(1);
            let Some((before, step)) = self.search.back_from(graph.maze(), *at) else {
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
