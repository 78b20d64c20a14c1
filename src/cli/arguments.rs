//! The arguments that several subcommands share: cells, rules and a query.

use clap::{Args, ValueEnum};

use crate::api::pb;

pub fn cell(text: &str) -> Result<pb::Cell, &'static str> {
    let parse = |(row, col): (&str, &str)| {
        Some(pb::Cell {
            row: row.trim().parse().ok()?,
            col: col.trim().parse().ok()?,
            point: None,
        })
    };
    text.split_once(',')
        .and_then(parse)
        .ok_or("write a cell as ROW,COL, counted from 0, as in 1,10")
}

/// Where a route may go.
#[derive(Args)]
#[command(next_help_heading = "Query")]
pub struct Rules {
    /// When a diagonal step is allowed
    #[arg(long, value_name = "RULE", default_value = "never")]
    diagonal: Diagonal,
}

impl Rules {
    pub fn diagonal(&self) -> i32 {
        self.diagonal as i32
    }
}

/// Where a route must go.
#[derive(Args)]
#[command(next_help_heading = "Query")]
pub struct Course {
    /// The start [default: from the maze's markers or border]
    #[arg(long, value_name = "ROW,COL", value_parser = cell, allow_hyphen_values = true)]
    start: Option<pb::Cell>,

    /// A goal; the cheapest wins. Repeatable [default: from the maze's markers or border]
    #[arg(long, value_name = "ROW,COL", value_parser = cell, allow_hyphen_values = true)]
    goal: Vec<pb::Cell>,

    /// A cell that is a wall for this query alone. Repeatable
    #[arg(long, value_name = "ROW,COL", value_parser = cell, allow_hyphen_values = true)]
    blocked: Vec<pb::Cell>,

    #[command(flatten)]
    rules: Rules,
}

impl Course {
    pub fn query(&self) -> pb::Query {
        pb::Query {
            start: self.start,
            goals: self.goal.clone(),
            blocked: self.blocked.clone(),
            diagonal: self.rules.diagonal(),
            ..pb::Query::default()
        }
    }
}

#[derive(Args)]
#[command(next_help_heading = "Query")]
pub struct QueryArguments {
    #[command(flatten)]
    course: Course,

    /// The search to run
    #[arg(long, value_name = "NAME", default_value = "auto", ignore_case = true)]
    algorithm: Algorithm,

    /// If no goal can be reached, go to the reachable cell nearest one
    #[arg(long)]
    nearest: bool,

    /// With --json: also give every cell of the route
    #[arg(long, requires = "json")]
    include_path: bool,

    /// With --json: also give the cells where the route turns
    #[arg(long, requires = "json")]
    include_turning_points: bool,
}

impl QueryArguments {
    pub fn query(&self) -> pb::Query {
        pb::Query {
            algorithm: self.algorithm as i32,
            nearest: self.nearest,
            include_path: self.include_path,
            include_turning_points: self.include_turning_points,
            ..self.course.query()
        }
    }
}

#[derive(Clone, Copy, ValueEnum)]
pub enum Algorithm {
    Auto = pb::Algorithm::Unspecified as isize,
    Bfs = pb::Algorithm::Bfs as isize,
    Dfs = pb::Algorithm::Dfs as isize,
    Astar = pb::Algorithm::Astar as isize,
    Dijkstra = pb::Algorithm::Dijkstra as isize,
    Greedy = pb::Algorithm::Greedy as isize,
    BidirectionalBfs = pb::Algorithm::BidirectionalBfs as isize,
    Jps = pb::Algorithm::Jps as isize,
}

#[derive(Clone, Copy, ValueEnum)]
enum Diagonal {
    Never = pb::Diagonal::Never as isize,
    BothSidesOpen = pb::Diagonal::BothSidesOpen as isize,
    OneSideOpen = pb::Diagonal::OneSideOpen as isize,
    Always = pb::Diagonal::Always as isize,
}
