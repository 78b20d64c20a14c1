//! The answer to a query, and the ways to read its route.

use super::{Cell, Point, Route, Step, path, steps};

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
    /// A link is its target's row and column: `EE[7,12]S`.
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
    /// With `smooth`: cells of the route, from the start to the end, joined by straight lines that
    /// the agent fits along. Both ends of a link are among them.
    pub waypoints: Vec<Cell>,
    /// With `smooth` or a frame: the length of the lines between the waypoints or, unsmoothed, of
    /// the route. A link adds nothing.
    pub length: f64,
    /// With a frame: the centres of the waypoints or, unsmoothed, of the turning points.
    pub points: Vec<Point>,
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
            waypoints: Vec::new(),
            length: 0.0,
            points: Vec::new(),
        }
    }

    /// A cheapest route to a goal, which says nothing yet of how it was found.
    pub(crate) fn found(start: Cell, route: Route, end: Cell, cost: f64) -> Self {
        Self {
            outcome: Outcome::Found,
            route: route.letters,
            steps: route.steps,
            cost,
            end: Some(end),
            optimal: true,
            ..Self::no_route(start, "", 0)
        }
    }

    /// The memory that it holds.
    #[doc(hidden)]
    pub fn bytes(&self) -> usize {
        size_of::<Self>()
            + self.route.capacity()
            + size_of_val(&*self.waypoints)
            + size_of_val(&*self.points)
    }

    /// Every cell from the start to the end; none when there is no route.
    pub fn path(&self) -> impl Iterator<Item = Cell> + '_ {
        path(self.start, &self.route).filter(|_| self.end.is_some())
    }

    /// The start, each cell where the route turns or takes or leaves a link, and the end;
    /// none when there is no route.
    pub fn turning_points(&self) -> impl Iterator<Item = Cell> + '_ {
        let mut arrival = None;
        let departures = steps(&self.route).chain([None]);
        self.path().zip(departures).filter_map(move |(cell, next)| {
            let turns = !matches!(next, Some(Step::Move(_))) || next != arrival;
            arrival = next;
            turns.then_some(cell)
        })
    }
}
