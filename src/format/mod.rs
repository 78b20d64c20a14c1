//! Reads a maze in whichever format it comes, and writes one as text.

mod art;
mod builder;
mod legend;
mod list;
mod matrix;
mod memory;
mod moving_ai;
mod scenario;
mod source;
mod write;

pub use legend::ReadOptions;
pub use matrix::MatrixReader;
pub use memory::memory_bound;
pub use scenario::{ScenarioQuery, read_scenario};
pub use source::decode as decode_text;
pub use write::{Layout, write};

use crate::error::Result;
use crate::maze::Maze;
use legend::Legend;
use source::Source;

/// The kinds of input, told apart by content alone.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    List,
    Table,
    TextArt,
    WallDrawing,
    MovingAi,
    Image,
}

/// A maze, and the format that it was found in.
#[derive(Clone, Debug, PartialEq)]
pub struct Reading {
    pub maze: Maze,
    pub format: Format,
}

/// Recognises the format and reads the maze. What could be read in two ways is refused.
pub fn read(bytes: &[u8], options: &ReadOptions, max_cells: usize) -> Result<Reading> {
    let legend = Legend::new(options)?;
    let text = source::decode(bytes)?;
    let source = Source(&text);
    let (maze, format) = if let Some(header) = moving_ai::header(source)? {
        let maze = moving_ai::read(source, &header, legend, max_cells)?;
        (maze, Format::MovingAi)
    } else if let Some(list) = list::find(&text, &legend) {
        (list::read(source, list, legend, max_cells)?, Format::List)
    } else {
        let body = text.trim_start_matches(['\r', '\n']).trim_ascii_end();
        (art::read(source, body, legend, max_cells)?, Format::TextArt)
    };
    Ok(Reading { maze, format })
}
