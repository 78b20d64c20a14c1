//! The arguments that several subcommands share: a maze, and a query.

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use clap::{Args, ValueEnum};

use super::{Client, Failure, Result};
use crate::api::pb::{self, maze::Source};

/// No format spends more than this on a cell, short of deep indentation.
const FILE_BYTES_A_CELL: usize = 24;

#[derive(Args)]
pub struct MazeArguments {
    /// A maze file in any format; - for standard input; or stored:NAME[@MIN_VERSION]
    #[arg(value_name = "MAZE")]
    pub file: PathBuf,

    /// A symbol that is a wall. Repeatable
    #[arg(
        long,
        value_name = "SYMBOL",
        allow_hyphen_values = true,
        help_heading = "Reading"
    )]
    wall: Vec<String>,

    /// A symbol that is an open cell. Repeatable
    #[arg(
        long,
        value_name = "SYMBOL",
        allow_hyphen_values = true,
        help_heading = "Reading"
    )]
    open: Vec<String>,

    /// The symbol that marks the start
    #[arg(
        long,
        value_name = "SYMBOL",
        allow_hyphen_values = true,
        help_heading = "Reading"
    )]
    start_symbol: Option<String>,

    /// The symbol that marks a goal
    #[arg(
        long,
        value_name = "SYMBOL",
        allow_hyphen_values = true,
        help_heading = "Reading"
    )]
    goal_symbol: Option<String>,

    /// Read numbers as the cost of entering a cell; zero or less is a wall
    #[arg(long, help_heading = "Reading")]
    costs: bool,
}

impl MazeArguments {
    pub fn load(&self, client: &Client) -> Result<Option<pb::Maze>> {
        let source = match self
            .file
            .to_str()
            .and_then(|text| text.strip_prefix("stored:"))
        {
            Some(reference) => Source::Stored(stored(reference)?),
            None => Source::File(read_input(&self.file, client)?.into()),
        };
        let read = pb::ReadOptions {
            walls: self.wall.clone(),
            open: self.open.clone(),
            start: self.start_symbol.clone().unwrap_or_default(),
            goal: self.goal_symbol.clone().unwrap_or_default(),
            costs: self.costs,
        };
        Ok(Some(pb::Maze {
            source: Some(source),
            read: Some(read),
        }))
    }

    /// Refuses to read both the maze and `other` from standard input.
    pub fn check_beside(&self, other: &Path) -> Result<()> {
        if self.file == Path::new("-") && other == Path::new("-") {
            return Err(Failure::BadInput(
                "only one argument can be -; put the other in a file".into(),
            ));
        }
        Ok(())
    }
}

fn stored(reference: &str) -> Result<pb::StoredMaze> {
    let (name, version) = reference.split_once('@').unwrap_or((reference, "0"));
    let malformed =
        |_| Failure::BadInput(format!("{version:?} is no version; write stored:NAME@12"));
    Ok(pb::StoredMaze {
        name: name.to_owned(),
        min_version: version.parse().map_err(malformed)?,
    })
}

/// A file or standard input, of up to the size that a maze at the cell limit may have.
pub fn read_input(path: &Path, client: &Client) -> Result<Vec<u8>> {
    // A gRPC message holds less than 4 GiB.
    read_file(
        path,
        client
            .max_cells
            .saturating_mul(FILE_BYTES_A_CELL)
            .clamp(32 << 20, 4_000_000_000),
    )
}

pub fn read_file(path: &Path, max_bytes: usize) -> Result<Vec<u8>> {
    let read = |source: &mut dyn Read, expected: u64| {
        let mut bytes = Vec::with_capacity(expected.min(max_bytes as u64) as usize);
        source
            .take(max_bytes as u64 + 1)
            .read_to_end(&mut bytes)
            .map(|_| bytes)
    };
    let bytes = if path == Path::new("-") {
        read(&mut io::stdin(), 0)
    } else {
        File::open(path).and_then(|file| read(&mut &file, file.metadata()?.len()))
    };
    let path = path.display();
    match bytes {
        Ok(bytes) if bytes.len() <= max_bytes => Ok(bytes),
        Ok(_) => Err(Failure::BadInput(format!(
            "{path} is past the limit of {max_bytes} bytes; check the file, or raise --max-cells"
        ))),
        Err(error) => Err(Failure::BadInput(format!("cannot read {path}: {error}"))),
    }
}

pub fn cell(text: &str) -> Result<pb::Cell, &'static str> {
    let parse = |(row, col): (&str, &str)| {
        Some(pb::Cell {
            row: row.trim().parse().ok()?,
            col: col.trim().parse().ok()?,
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
