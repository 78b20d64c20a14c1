//! The maze argument, and reading the files that a command is given.

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use clap::Args;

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
            ..pb::ReadOptions::default()
        };
        Ok(Some(pb::Maze {
            source: Some(source),
            read: Some(read),
            ..pb::Maze::default()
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
