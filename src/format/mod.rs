//! Reads a maze in whichever format it comes, and writes one as text.

mod art;
mod bounds;
mod builder;
mod heading;
mod image;
mod legend;
mod list;
mod matrix;
mod memory;
mod moving_ai;
mod options;
mod rows;
mod scenario;
mod source;
mod table;
mod wall_drawing;
mod write;

pub use matrix::MatrixReader;
pub use memory::memory_bound;
pub use options::ReadOptions;
pub use scenario::{ScenarioQuery, read_scenario};
pub use source::decode as decode_text;
pub use write::{Layout, write};

use crate::error::Result;
use crate::maze::Grid;
use bounds::Bounds;
use legend::Legend;
use source::Source;

/// The kinds of input, told apart by content alone.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Format {
    List,
    Table,
    TextArt,
    WallDrawing,
    MovingAi,
    Image,
    Ros,
    Tiled,
    Npy,
    Xlsx,
}

/// A maze, and the format that it was found in.
#[derive(Clone, Debug, PartialEq)]
pub struct Reading {
    pub maze: Grid,
    pub format: Format,
}

/// Recognises the format and reads the maze. What could be read in two ways is refused.
pub fn read(bytes: &[u8], options: &ReadOptions, max_cells: usize) -> Result<Reading> {
    read_until(bytes, options, max_cells, &|| false)
}

/// As [`read`], but gives up with `TimedOut` soon after `stop` says so.
pub fn read_until(
    bytes: &[u8],
    options: &ReadOptions,
    max_cells: usize,
    stop: &dyn Fn() -> bool,
) -> Result<Reading> {
    let bounds = Bounds { max_cells, stop };
    bounds.poll()?;
    let max_cells = bounds.max_cells;
    let legend = Legend::new(options)?;
    let found = |format| move |maze| Reading { maze, format };
    if let Some(format) = image::find(bytes) {
        let image = image::Image::open(bytes, format, max_cells)?;
        return image.read(&legend).map(found(Format::Image));
    }
    let text = source::decode(bytes)?;
    let source = Source(&text);
    if let Some(header) = moving_ai::header(source)? {
        return moving_ai::read(source, &header, legend, max_cells).map(found(Format::MovingAi));
    }
    if let Some(list) = list::find(&text, &legend) {
        return list::read(source, list, legend, max_cells).map(found(Format::List));
    }
    let body = heading::trim(&text, &legend);
    if let Some(drawing) = wall_drawing::find(body, &legend) {
        let maze = wall_drawing::read(source, body, drawing, legend, max_cells);
        return maze.map(found(Format::WallDrawing));
    }
    rows::read(source, body, &legend, max_cells)
}
