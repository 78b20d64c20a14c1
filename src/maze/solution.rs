//! The answer to a query, and the ways to read its route.

use super::{Cell, Move};

/// How a search ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Outcome {
    /// The route reaches a goal. It is empty if the start is one.
    Found,
    /// No goal can be reached.
    NoRoute,
    /// No goal can be reached, and the route leads to the cell nearest one.
    Nearest,
}

/// The answer to a query. "No route" is an answer, not an error.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Solution {
    /// Whether a goal was reached.
    pub outcome: Outcome,
    /// A letter a step, N, S, E or W. A diagonal step is bracketed: `EE(SE)S`.
    pub route: String,
    /// The number of steps in the route.
    pub steps: usize,
    /// The sum of the steps' costs; 0 when there is no route.
    pub cost: f64,
    /// Where the route begins.
    pub start: Cell,
    /// Where the route ends; `None` when there is no route.
    pub end: Option<Cell>,
    /// True only when the route is guaranteed to be a cheapest one.
    pub optimal: bool,
    /// What ran, as free text that may change between releases.
    pub method: &'static str,
    /// The number of cells taken from the frontier.
    pub visited: usize,
}

impl Solution {
    pub(crate) fn no_route(start: Cell, method: &'static str, visited: usize) -> Self {
        Self {
            outcome: Outcome::NoRoute,
            route: String::new(),
            steps: 0,
            cost: 0.0,
            start,
            end: None,
            optimal: false,
            method,
            visited,
        }
    }

    /// Every cell from the start to the end; none when there is no route.
    pub fn path(&self) -> impl Iterator<Item = Cell> + '_ {
        path(self.start, &self.route).filter(|_| self.end.is_some())
    }

    /// The start, each cell where the route turns, and the end; none when there is no route.
    pub fn turning_points(&self) -> impl Iterator<Item = Cell> + '_ {
        let mut arrival = None;
        let departures = moves(&self.route).chain([None]);
        self.path().zip(departures).filter_map(move |(cell, next)| {
            let turns = next.is_none() || next != arrival;
            arrival = next;
            turns.then_some(cell)
        })
    }
}

/// The start, and the cell after each of a route's steps.
pub fn path(start: Cell, route: &str) -> impl Iterator<Item = Cell> + '_ {
    let mut steps = moves(route).flatten();
    std::iter::successors(Some(start), move |&at| Some(steps.next()?.from(at)))
}

/// Reads a route's steps. Text that is no move gives one `None` and ends the reading.
pub fn moves(route: &str) -> impl Iterator<Item = Option<Move>> + '_ {
    let mut rest = route.as_bytes();
    std::iter::from_fn(move || {
        let step = match rest {
            [] => return None,
            [b'S', ..] => Some(Move::S),
            [b'N', ..] => Some(Move::N),
            [b'E', ..] => Some(Move::E),
            [b'W', ..] => Some(Move::W),
            _ => (Move::ALL.into_iter()).find(|step| rest.starts_with(step.letters().as_bytes())),
        };
        rest = step.map_or(&[], |step| &rest[step.letters().len()..]);
        Some(step)
    })
}
