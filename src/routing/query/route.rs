//! Validates a query for one route, and resolves it into a [`Solve`].

use std::sync::Arc;

use super::arrival::Arrival;
use super::endpoints::{EndpointResolver, check_cells};
use super::solve::{RouteOptions, Solve};
use super::{Request, Validated};
use crate::error::{Error, Result, Setting};
use crate::maze::{Algorithm, Cell, Diagonal, Grid, Move, Query, Rules, SearchTask};
use crate::routing::space::{CallView, Circle, ResolvedRules, View, distance_in_cells};

pub type ValidatedQuery = Validated<RouteRequest>;

/// A query's endpoints and options.
pub struct RouteRequest {
    start: Cell,
    goals: Vec<Cell>,
    given: GivenEndpoints,
    algorithm: Algorithm,
    nearest: bool,
    heading: Option<Move>,
    arrival: Option<Arrival>,
    snap: Circle,
    smooth: bool,
    bytes: usize,
}

/// Which endpoints the query gave. The others are the maze's defaults.
#[derive(Clone, Copy)]
struct GivenEndpoints {
    start: bool,
    goals: bool,
}

impl ValidatedQuery {
    /// Fills in the endpoints that the query leaves out, and validates it against the maze.
    pub fn new(maze: &Grid, query: Query) -> Result<Self> {
        // Every field is named, so that a new one fails to compile until it is honoured.
        let Query {
            start,
            goals,
            algorithm,
            diagonal,
            blocked,
            zones,
            nearest,
            profile,
            heading,
            within,
            through_walls,
            snap,
            smooth,
        } = query;
        let given = GivenEndpoints {
            start: start.is_some(),
            goals: !goals.is_empty(),
        };
        let (start, goals) = maze.endpoints(start, goals)?;
        maze.check_inside(start).map_err(|e| e.within("start"))?;
        check_cells(maze, &goals, "goals")?;
        let rules = Rules {
            diagonal,
            profile,
            blocked,
            zones,
        };
        let mut rules = ResolvedRules::new(maze, rules)?;
        rules.view_key.open_margin =
            maze.in_margin(start) || goals.iter().any(|&it| maze.in_margin(it));

        let circle = |distance, field| {
            (distance_in_cells(maze, distance).map(Circle::new)).map_err(|e| e.within(field))
        };
        let range = circle(within, "within")?;
        let arrival = (within > 0.0).then_some(Arrival {
            range,
            through_walls,
        });
        let bytes = arrival.map_or(Ok(0), |it| it.memory_bound(maze, goals.len()));
        let request = RouteRequest {
            bytes: bytes.map_err(|e| e.within("within"))?,
            snap: circle(snap, "snap")?,
            start,
            goals,
            given,
            algorithm,
            nearest,
            heading,
            arrival,
            smooth,
        };
        Ok(Self { rules, request })
    }
}

impl Request for RouteRequest {
    type Resolved = Solve;
    const SEARCHES_WIDELY: bool = false;

    fn memory_bound(&self) -> usize {
        self.bytes
    }

    #[inline]
    fn work(&self, maze: &Grid) -> usize {
        let arrival = (self.arrival).map_or(0, |it| it.work(maze, self.goals.len()));
        arrival + EndpointResolver::work_for(maze, self.snap, 1 + self.goals.len())
    }

    fn resolve(mut self, maze: &Grid, view: CallView, rules: &ResolvedRules) -> Result<Solve> {
        let mut resolver = EndpointResolver::new(maze, &view, rules.view_key.body, Some(self.snap));
        let advise = |error: Error| error.advise_using("give another start", &[Setting::Start]);
        let start = resolver.start(self.start, advise);
        let start = start.map_err(|e| self.explain(maze, e, self.given.start).within("start"))?;
        if self.arrival.is_none() {
            self.snap_goals(maze, &mut resolver)?;
        }
        let mut goals = self.goals;
        goals.sort_unstable();
        goals.dedup();

        // If no position arrives, the goals stay, and no route reaches them.
        let arrivals = (self.arrival)
            .map(|it| it.positions(maze, view.positions(), start.position, &goals))
            .filter(|arrivals| !arrivals.is_empty());
        let distant_goals = arrivals.map(|arrivals| std::mem::replace(&mut goals, arrivals));
        let task = SearchTask {
            start: start.position,
            goals,
            algorithm: self.algorithm,
            diagonal: rules.motion.diagonal,
            blocked: view.blocked_from(Some(start.own_cell)),
            nearest: self.nearest && distant_goals.is_none(),
        };
        let options = RouteOptions {
            motion: rules.motion,
            heading: self.heading,
            distant_goals,
            nearest: self.nearest,
            smooth: self.smooth,
            is_reusable: self.arrival.is_none()
                && rules.overlay.is_empty()
                && !rules.view_key.open_margin,
        };
        Ok(Solve::new(view, task, options))
    }
}

impl RouteRequest {
    fn snap_goals(&mut self, maze: &Grid, resolver: &mut EndpointResolver) -> Result<()> {
        let advise = |error: Error| {
            let error = error.advise_using("give another goal", &[Setting::Goals]);
            error.advise_setting("go as near as can be", &[(Setting::Nearest, "true")])
        };
        // The goals are changed last, because an error's advice depends on them as they were given.
        let mut moved = Vec::new();
        for (index, &goal) in self.goals.iter().enumerate() {
            let position = if self.nearest {
                resolver.try_goal(goal).map(|it| it.unwrap_or(goal))
            } else {
                resolver.goal(goal, advise)
            };
            let position = position.map_err(|error| {
                (self.explain(maze, error, self.given.goals)).within(format_args!("goals[{index}]"))
            })?;
            if position != goal {
                moved.push((index, position));
            }
        }
        for (index, position) in moved {
            self.goals[index] = position;
        }
        Ok(())
    }

    /// Adds to an endpoint's error whether it was a default, and how else the maze could be read.
    fn explain(&self, maze: &Grid, error: Error, was_given: bool) -> Error {
        let start = self.given.start.then_some(self.start);
        let error = maze.advise_rereading(error, start, self.given.goals.then_some(&self.goals));
        if was_given {
            error
        } else {
            error.with_prefix("by default, ")
        }
    }
}

impl SearchTask {
    /// The task of a query that needs no view beyond an open margin, for tests that drive a
    /// `PreparedGrid` themselves. It copies the maze.
    pub fn new(maze: &Grid, query: Query) -> Result<Self> {
        let validated = ValidatedQuery::new(maze, query)?;
        let ResolvedRules {
            view_key,
            motion,
            overlay,
        } = &validated.rules;
        let passes_inner_walls = motion.diagonal != Diagonal::Never && maze.inner_walls().is_some();
        if view_key.changes_more_than_the_margin()
            || overlay.raises_costs()
            || motion.turn_cost > 0.0
            || passes_inner_walls
        {
            return Err(Error::invalid(
                "this query needs a view or the state-space search",
            ));
        }
        let view = Arc::new(View::through(view_key, maze));
        Ok(validated.resolve(maze, view)?.task().clone())
    }
}
