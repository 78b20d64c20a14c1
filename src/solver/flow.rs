//! A flow field: every position's cost to the nearest goal, and its first step there.

use std::sync::Arc;

use super::ends::{Placer, check_cells};
use super::matrix::walk;
use super::{Spares, Work};
use crate::error::{Error, Result, Setting};
use crate::general::{Explorer, Goal};
use crate::maze::{Cell, Grid, Rules, Step};
use crate::search::Field;
use crate::view::{Gait, Ground, Lens, Resolved, View};

/// A field's request, checked against the maze.
pub struct FlowQuestion {
    rules: Resolved,
    goals: Vec<Cell>,
    max_cost: f64,
}

pub struct Flow {
    view: Arc<View>,
    gait: Gait,
    goals: Vec<Cell>,
    blocked: Vec<Cell>,
    max_cost: f64,
    search: Option<Flowing>,
}

enum Flowing {
    OnFloor(Box<Field>),
    OnNetwork(Box<Explorer>),
}

/// Resolves the rules of a call that gives one cost a cell, up to `max_cost`.
pub(super) fn resolve_without_turns(maze: &Grid, rules: Rules, max_cost: f64) -> Result<Resolved> {
    if max_cost.is_nan() || max_cost < 0.0 {
        return Err(Error::invalid(format!("{max_cost} is no cost limit"))
            .because("BAD_NUMBER")
            .advise("give 0 or more")
            .advise("leave it out")
            .within("maxCost"));
    }
    let rules = Resolved::new(maze, rules)?;
    if rules.gait.turn_cost > 0.0 {
        return Err(Error::invalid(
            "a field or a reach has one step a cell, so it cannot honour turn costs",
        )
        .because("RULES_CONFLICT")
        .advise_setting("do without them", &[(Setting::TurnCost, "0")])
        .advise("ask for routes or a matrix")
        .within("profile.turnCost"));
    }
    Ok(rules)
}

impl FlowQuestion {
    /// With no goals, it takes those that a query would.
    pub fn new(maze: &Grid, goals: Vec<Cell>, rules: Rules, max_cost: f64) -> Result<Self> {
        let mut rules = resolve_without_turns(maze, rules, max_cost)?;
        let goals = if goals.is_empty() {
            maze.default_goals()?
        } else {
            goals
        };
        check_cells(maze, &goals, "goals")?;
        rules.lens.open_margin = goals.iter().any(|&goal| maze.in_margin(goal));
        Ok(Self {
            rules,
            goals,
            max_cost,
        })
    }

    pub fn lens(&self) -> &Lens {
        &self.rules.lens
    }

    /// An upper bound on the memory that [`Self::place`] takes.
    pub fn memory_bound(&self) -> usize {
        self.rules.obstacles.memory_bound() + 3 * size_of_val(&*self.goals)
    }

    /// `view` is the maze's view through [`Self::lens`].
    pub fn place(self, maze: &Grid, view: Arc<View>) -> Result<Flow> {
        let mut goals: Vec<_> = self.goals.into_iter().enumerate().collect();
        Placer::new(maze, view.positions(), None).place_all(&mut goals, "goals")?;
        let blocked = self.rules.obstacles.positions(view.positions(), None);
        let goals = goals.into_iter().map(|it| it.1);
        Ok(Flow {
            goals: goals
                .filter(|goal| blocked.binary_search(goal).is_err())
                .collect(),
            view,
            gait: self.rules.gait,
            blocked,
            max_cost: self.max_cost,
            search: None,
        })
    }
}

impl Flow {
    /// Once it is complete: a cell's cost, infinite if it has none, and its first step.
    pub fn at(&self, cell: Cell) -> (f64, Option<Step>) {
        match (&self.search, self.view.ground(self.gait)) {
            (Some(Flowing::OnFloor(field)), Ground::Floor(floor)) => {
                let (cost, step) = field.at(floor, cell);
                (cost, step.map(Step::Move))
            }
            (Some(Flowing::OnNetwork(explorer)), Ground::Network(network, _)) => {
                let maze = network.maze();
                (explorer.settled_at(maze, cell)).map_or((f64::INFINITY, None), |it| {
                    (it.cost, explorer.back_from(maze, it).map(|it| it.1))
                })
            }
            _ => unreachable!("a field is computed before it is read"),
        }
    }

    /// Lets later searches reuse its memory.
    pub fn finish(&mut self, spares: &dyn Spares) {
        if let Some(Flowing::OnFloor(field)) = self.search.take() {
            spares.give_back(field.into_workspace());
        }
    }
}

impl Work for Flow {
    type Output = ();

    fn memory_bound(&self) -> usize {
        let search = match self.view.ground(self.gait) {
            Ground::Floor(floor) => {
                Field::memory_bound(floor, self.gait.diagonal)
                    + Field::bytes_for(floor, &self.goals, &self.blocked)
            }
            Ground::Network(network, _) => Explorer::memory_bound(
                network,
                walk(self.gait, &self.blocked, true),
                self.goals.len(),
                self.max_cost,
            ),
        };
        search + size_of_val(&*self.goals) + size_of_val(&*self.blocked)
    }

    fn advance(&mut self, mut budget: usize, spares: &dyn Spares) -> Result<Option<()>> {
        let Self {
            view,
            gait,
            goals,
            blocked,
            max_cost,
            search,
        } = self;
        let ground = view.ground(*gait);
        let search = search.get_or_insert_with(|| match ground {
            Ground::Floor(floor) => Flowing::OnFloor(
                Field::avoiding(
                    floor,
                    goals,
                    gait.diagonal,
                    blocked,
                    *max_cost,
                    spares.take(),
                )
                .into(),
            ),
            Ground::Network(network, _) => {
                let goal = Goal {
                    toward: &[],
                    max_cost: *max_cost,
                };
                Flowing::OnNetwork(
                    Explorer::new(network, walk(*gait, blocked, true), goals, goal).into(),
                )
            }
        });
        Ok(match (search, ground) {
            (Flowing::OnFloor(field), Ground::Floor(floor)) => {
                field.advance(floor, budget).then_some(())
            }
            (Flowing::OnNetwork(explorer), Ground::Network(network, _)) => loop {
                match explorer.next(network, &mut budget, &mut ()) {
                    Some(Some(_)) => {}
                    end => break end.map(|_| ()),
                }
            },
            _ => unreachable!("a view's ground never changes"),
        })
    }
}
