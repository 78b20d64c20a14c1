//! Settles states one at a time, by A* (Hart, Nilsson and Raphael, 1968) or by a simpler order.
//!
//! Invariant, in [`Order::Cheapest`]: a state's cost is final when it is settled. The first of a
//! cell's states to be settled therefore has that cell's least cost.

use std::collections::VecDeque;

use super::node::{MAX_STATES, Node, is_dominated, is_visited, siblings};
use super::states::{States, Successor};
use super::{StateGraph, Walk};
use crate::maze::{Cell, Grid, Move, Step};
use crate::routing::search::grid::{Event, Observer};
use crate::routing::search::heuristic::Heuristic;
use crate::routing::search::paged::{PAGE, Paged};
use crate::routing::search::queue::CalendarQueue;

/// Which state is settled next.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Order {
    /// The one with the least cost plus estimate.
    Cheapest,
    /// The one with the least estimate.
    Greedy,
    /// The one that was reached first.
    Breadth,
    /// The first unreached neighbour of the latest state, trying S, E, N, W.
    Depth,
}

/// A consistent lower bound on the cost from a cell to the goals, which an index may supply. The
/// search uses it wherever it exceeds the search's own estimate.
pub type Guide<'a> = Option<&'a dyn Fn(Cell) -> f64>;

/// What guides a search, and what limits it.
#[derive(Clone, Copy)]
pub struct Goal<'a> {
    /// The cells that the heuristic aims for. If there are none, every estimate is 0.
    pub toward: &'a [Cell],
    /// States that cost more are left out.
    pub max_cost: f64,
}

impl Goal<'_> {
    pub const EVERYWHERE: Self = Self::within(f64::INFINITY);

    /// Every state that costs at most this much.
    pub const fn within(max_cost: f64) -> Self {
        Self {
            toward: &[],
            max_cost,
        }
    }
}

/// A cell, with the first of its states that the search settled.
#[derive(Clone, Copy, Debug)]
pub struct Settled {
    pub cell: Cell,
    pub cost: f64,
    pub(super) state: usize,
}

/// A resumable search that yields each cell once. Every call must be given the same graph.
pub struct StateSpaceSearch {
    states: States,
    nodes: Paged<Node>,
    order: Order,
    estimate: Heuristic,
    max_cost: f64,
    queue: CalendarQueue,
    /// The frontier in [`Order::Breadth`]. In [`Order::Depth`] it holds only the latest state.
    fifo: VecDeque<u32>,
    /// The state that was settled last, whose successors have yet to be generated.
    unexpanded: Option<(usize, Cell)>,
    /// The next page to scan for open states that the queue dropped to stay within its memory.
    rescan: Option<usize>,
}

impl StateSpaceSearch {
    /// An upper bound on the memory of a search from so many origins that stays within `max_cost`.
    pub fn memory_bound(graph: &StateGraph, walk: Walk, origins: usize, max_cost: f64) -> usize {
        let maze = graph.maze();
        let states = walk.states(maze);
        let (squares, side) = graph.squares_within(origins, max_cost);
        let row_pages = side * f64::from(1 << walk.heading_bits()) / PAGE as f64 + 2.0;
        let pages = squares * side * row_pages;
        let pages = (pages as usize).min(states.div_ceil(PAGE));
        let steps = 8 * graph.max_cells_within(origins, max_cost) + maze.links().len();
        let pushes = (origins + steps) << walk.heading_bits();
        Paged::<Node>::bytes_for(states, pages)
            + CalendarQueue::bytes_for(states, pushes)
            + States::bytes_for(maze, walk)
            + Heuristic::BYTES
            + size_of::<Self>()
    }

    /// Starts a search from some open cells, which settles the cheapest states first.
    pub fn new(graph: &StateGraph, walk: Walk, origins: &[Cell], goal: Goal) -> Self {
        Self::in_order(graph, walk, origins, goal, Order::Cheapest)
    }

    pub(super) fn in_order(
        graph: &StateGraph,
        walk: Walk,
        origins: &[Cell],
        goal: Goal,
        order: Order,
    ) -> Self {
        let (maze, costs) = (graph.maze(), graph.cost_range());
        let count = walk.states(maze);
        assert!(count <= MAX_STATES);
        // Steps and turns that cost more than this are rare enough to go into the queue's overflow
        // heap.
        let step = costs.max.min(4.0 * costs.mean) + costs.min;
        let span = 1.5 * step + walk.turning.cost.min(4.0 * step);
        let mut this = Self {
            states: States::new(maze, walk),
            nodes: Paged::new(count, Node::UNREACHED),
            order,
            estimate: Heuristic::with_links(
                goal.toward,
                walk.diagonal,
                graph.cost_range().min,
                &graph.links().groups,
            ),
            max_cost: goal.max_cost,
            queue: CalendarQueue::new(count, span),
            fifo: VecDeque::new(),
            unexpanded: None,
            rescan: None,
        };
        // Starting in every heading at once makes the first turn free.
        let bits = walk.heading_bits();
        let headings = match walk.turning.heading.filter(|_| bits > 0) {
            Some(heading) => heading as usize..heading as usize + 1,
            None => 0..1 << bits,
        };
        for (&cell, heading) in origins
            .iter()
            .flat_map(|it| headings.clone().map(move |h| (it, h)))
        {
            let state = maze.offset(cell) << bits | heading;
            *this.nodes.get_mut(state) = Node::origin(state);
            this.enqueue(None, state, cell, 0.0);
        }
        this
    }

    /// Settles the next cell, and subtracts the work from `budget`. Returns `Some(None)` if no
    /// cells are left, and `None` if the budget ran out first.
    #[expect(clippy::option_option, reason = "paused, exhausted or found")]
    #[inline]
    pub fn next<O: Observer>(
        &mut self,
        graph: &StateGraph,
        budget: &mut usize,
        observer: &mut O,
    ) -> Option<Option<Settled>> {
        self.next_guided(graph, None, budget, observer)
    }

    /// As [`Self::next`]. Every call must be given the same guide.
    #[expect(clippy::option_option, reason = "as for `next`")]
    #[inline]
    pub(super) fn next_guided<O: Observer>(
        &mut self,
        graph: &StateGraph,
        guide: Guide,
        budget: &mut usize,
        observer: &mut O,
    ) -> Option<Option<Settled>> {
        match self.states.heading_bits {
            0 => self.next_among::<0, O>(graph, guide, budget, observer),
            2 => self.next_among::<2, O>(graph, guide, budget, observer),
            _ => self.next_among::<3, O>(graph, guide, budget, observer),
        }
    }

    /// [`Self::next`], compiled for each number of heading `BITS`.
    #[expect(clippy::option_option, reason = "as for `next`")]
    #[inline]
    fn next_among<const BITS: u32, O: Observer>(
        &mut self,
        graph: &StateGraph,
        guide: Guide,
        budget: &mut usize,
        observer: &mut O,
    ) -> Option<Option<Settled>> {
        let maze = graph.maze();
        loop {
            if *budget == 0 {
                return None;
            }
            *budget -= 1;
            if let Some(from) = self.unexpanded.take() {
                self.expand::<BITS, O>(graph, guide, from, observer);
            }
            let popped = match self.order {
                Order::Cheapest | Order::Greedy if self.rescan.is_some() => {
                    self.requeue_page(maze, guide);
                    continue;
                }
                Order::Cheapest | Order::Greedy => self.queue.pop(),
                Order::Breadth | Order::Depth => self.fifo.pop_front(),
            };
            let Some(state) = popped.map(|state| state as usize) else {
                if !self.queue.reset_horizon() {
                    return Some(None);
                }
                self.rescan = Some(0);
                continue;
            };
            let (node, is_new) = (
                self.nodes.get(state),
                !is_visited::<BITS>(&self.nodes, state),
            );
            let cell = maze.cell_at(state >> BITS);
            if node.is_settled() {
                // Only depth-first search returns to a settled state, when it backtracks.
                self.unexpanded = Some((state, cell)).filter(|_| self.order == Order::Depth);
                continue;
            }
            self.nodes.get_mut(state).settle();
            if is_new || !is_dominated::<BITS>(&self.states, &self.nodes, state, node.cost, f64::lt)
            {
                self.unexpanded = Some((state, cell));
            }
            if is_new {
                if O::WATCHING {
                    observer.visit(self.event(maze, state));
                }
                return Some(Some(Settled {
                    cell,
                    cost: node.cost,
                    state,
                }));
            }
        }
    }

    #[inline]
    fn expand<const BITS: u32, O: Observer>(
        &mut self,
        graph: &StateGraph,
        guide: Guide,
        from: (usize, Cell),
        observer: &mut O,
    ) {
        if self.order == Order::Depth {
            return self.descend(graph, from, observer);
        }
        let Self {
            states,
            nodes,
            queue,
            fifo,
            estimate,
            order,
            max_cost,
            ..
        } = self;
        let cost_so_far = nodes.get(from.0).cost;
        states.successors::<BITS>(
            graph,
            from,
            #[inline(always)]
            |next| {
                let cost = cost_so_far + next.cost;
                let is_no_better = match order {
                    Order::Cheapest => {
                        is_dominated::<BITS>(states, nodes, next.state, cost, f64::le)
                    }
                    _ => nodes.get(next.state).cost < f64::INFINITY,
                };
                if is_no_better || cost > *max_cost {
                    return;
                }
                let node = nodes.get_mut(next.state);
                if node.is_settled() {
                    return;
                }
                *node = Node::reached(from.0, &next, cost);
                let left = remaining(estimate, guide, next.cell);
                match order {
                    Order::Cheapest => push(queue, nodes, cost + left, next.state),
                    Order::Greedy => push(queue, nodes, left, next.state),
                    Order::Breadth | Order::Depth => fifo.push_back(next.state as u32),
                }
                if O::WATCHING && !is_visited::<BITS>(nodes, next.state) {
                    observer.join_frontier(Event {
                        cell: next.cell,
                        parent: from.1,
                        cost,
                        estimate: left,
                    });
                }
            },
        );
    }

    /// For depth-first search: takes the first step to an unreached state, or else backtracks.
    fn descend<O: Observer>(&mut self, graph: &StateGraph, from: (usize, Cell), observer: &mut O) {
        use Move::{E, N, NE, NW, S, SE, SW, W};
        let rank = |next: &Successor| {
            let is_it = |step: &Move| !next.by_link && step.from(from.1) == next.cell;
            [S, E, N, W, SE, NE, NW, SW]
                .iter()
                .position(is_it)
                .unwrap_or(8)
        };
        let (node, mut first) = (self.nodes.get(from.0), None);
        self.states.successors::<0>(graph, from, |next| {
            let is_new = self.nodes.get(next.state).cost == f64::INFINITY;
            if is_new && first.as_ref().is_none_or(|first| rank(&next) < rank(first)) {
                first = Some(next);
            }
        });
        if let Some(next) = first {
            *self.nodes.get_mut(next.state) = Node::reached(from.0, &next, node.cost + next.cost);
            self.fifo.push_back(next.state as u32);
            if O::WATCHING {
                observer.join_frontier(self.event(graph.maze(), next.state));
            }
        } else if node.parent() != from.0 {
            self.fifo.push_back(node.parent() as u32);
        }
    }

    fn enqueue(&mut self, guide: Guide, state: usize, cell: Cell, cost: f64) {
        let left = remaining(&self.estimate, guide, cell);
        match self.order {
            Order::Cheapest => push(&mut self.queue, &self.nodes, cost + left, state),
            Order::Greedy => push(&mut self.queue, &self.nodes, left, state),
            Order::Breadth | Order::Depth => self.fifo.push_back(state as u32),
        }
    }

    /// Puts one page's open states back into the queue.
    #[cold]
    fn requeue_page(&mut self, maze: &Grid, guide: Guide) {
        let page = self.rescan.unwrap_or_default();
        self.rescan = Some(page + 1).filter(|&next| next < self.nodes.page_count());
        let waiting: Vec<_> = self
            .nodes
            .entries_of(page)
            .filter(|(_, node)| node.is_open())
            .collect();
        for (state, node) in waiting {
            self.enqueue(
                guide,
                state,
                maze.cell_at(self.states.offset(state)),
                node.cost,
            );
        }
    }

    fn event(&self, maze: &Grid, state: usize) -> Event {
        let (node, cell_of) = (self.nodes.get(state), |state| {
            maze.cell_at(self.states.offset(state))
        });
        Event {
            cell: cell_of(state),
            parent: cell_of(node.parent()),
            cost: node.cost,
            estimate: self.estimate.at(cell_of(state)),
        }
    }

    /// The cheapest settled state of a cell, if it has one.
    pub fn settled_at(&self, maze: &Grid, cell: Cell) -> Option<Settled> {
        let first = maze.offset(cell) << self.states.heading_bits;
        let nodes = (first..).zip(siblings(&self.nodes, first, self.states.heading_bits));
        let settled = nodes.filter(|(_, node)| node.is_settled());
        let settled = settled.map(|(state, node)| Settled {
            cell,
            cost: node.cost,
            state,
        });
        settled.min_by(|a, b| a.cost.total_cmp(&b.cost))
    }

    /// The state that this one was reached from, and the step that leads back to it. `None` at an
    /// origin.
    pub fn back_from(&self, maze: &Grid, from: Settled) -> Option<(Settled, Step)> {
        let node = self.nodes.get(from.state);
        let state = Some(node.parent()).filter(|&parent| parent != from.state)?;
        let cell = maze.cell_at(self.states.offset(state));
        let leads_back = |step: &Move| !node.came_by_link() && step.from(from.cell) == cell;
        let step = Move::ALL
            .into_iter()
            .find(leads_back)
            .map_or(Step::Link(cell), Step::Move);
        Some((
            Settled {
                cell,
                cost: self.nodes.get(state).cost,
                state,
            },
            step,
        ))
    }
}

#[inline]
fn remaining(estimate: &Heuristic, guide: Guide, cell: Cell) -> f64 {
    let own = estimate.at(cell);
    guide.map_or(own, |guide| own.max(guide(cell)))
}

#[inline]
fn push(queue: &mut CalendarQueue, nodes: &Paged<Node>, key: f64, state: usize) {
    if queue.is_full() {
        queue.shrink(|state| nodes.get(state as usize).is_open());
    }
    queue.push(key, state as u32);
}
