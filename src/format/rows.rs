//! Text that holds a row a line: tells a table from art, and a size line from a row.

use super::heading::{self, Size};
use super::legend::Legend;
use super::source::{Source, split_line};
use super::table::{self, Dialect};
use super::{Format, Reading, art};
use crate::error::{Result, quoted};

/// Reads a `body` that [`heading::trim`] has trimmed.
pub fn read(source: Source, body: &str, legend: &Legend, max_cells: usize) -> Result<Reading> {
    let sample = heading::sample_row(body, legend);
    let rows = Rows {
        source,
        legend,
        max_cells,
        sample,
        dialect: Dialect::of(sample, legend),
    };
    let body = heading::skip_titles(body, legend, |line| rows.is_title(line));
    let (line, below) = split_line(body);
    match Size::parse(line) {
        Some(size) if !below.is_empty() => rows.read_below_size(body, size),
        _ => rows.read(body),
    }
}

struct Rows<'a> {
    source: Source<'a>,
    legend: &'a Legend<'a>,
    max_cells: usize,
    /// A row that the lines above the maze are compared with.
    sample: &'a str,
    /// `None` for a character a cell.
    dialect: Option<Dialect>,
}

impl Rows<'_> {
    fn read(&self, body: &str) -> Result<Reading> {
        let (source, legend) = (self.source, self.legend.clone());
        let maze = match self.dialect {
            Some(dialect) => table::read(source, body, dialect, legend, self.max_cells)?,
            None => art::read(source, body, legend, self.max_cells)?,
        };
        let is_digits = || self.sample.trim_ascii().bytes().all(|b| b.is_ascii_digit());
        let format = if self.dialect.is_some() || (is_digits() && body.contains('0')) {
            Format::Table
        } else {
            Format::TextArt
        };
        Ok(Reading { maze, format })
    }

    fn is_title(&self, line: &str) -> bool {
        match self.dialect {
            Some(dialect) => dialect.is_title(line, self.sample, self.legend),
            None => heading::is_art_title(line, self.sample, self.legend),
        }
    }

    /// Whether a line of numbers has the length and the look of the maze's rows.
    fn fits(&self, line: &str) -> bool {
        match self.dialect {
            Some(dialect) => dialect.fields(line).count() == dialect.fields(self.sample).count(),
            None => self.has_digits() && heading::width(line) == heading::width(self.sample),
        }
    }

    fn has_digits(&self) -> bool {
        self.legend.options.costs || self.sample.contains(|c: char| c.is_ascii_digit())
    }

    /// Reads a body whose first line is either its size or its first row.
    fn read_below_size(&self, body: &str, mut size: Size) -> Result<Reading> {
        let (line, mut below) = split_line(body);
        let (next, below_next) = split_line(below);
        if let (None, Some(Size(second, None))) = (size.1, Size::parse(next))
            && !self.fits(next)
        {
            (size.1, below) = (Some(second), below_next);
        }
        let stands_apart = heading::skip_blank_lines(below, self.legend).len() < below.len();
        let below = heading::skip_blank_lines(below, self.legend);
        let below = heading::skip_titles(below, self.legend, |line| self.is_title(line));
        let fits = self.fits(line) && !stands_apart;
        // In art drawn with 1 and spaces, a stripped row may look like a size.
        let is_stripped = self.dialect.is_none() && self.has_digits() && !below.contains('0');
        let complaint = match self.read(below) {
            Ok(reading) if !fits && size.describes(&reading.maze) => return Ok(reading),
            Ok(reading) if size.is_exactly(&reading.maze) => {
                drop(reading);
                if self.read(body).is_err() {
                    return self.read(below);
                }
                "may be the maze's size or its first row; put a blank line below a size, \
                 or write the maze as a list of lists"
                    .to_owned()
            }
            other if fits || is_stripped || self.fits(line) => {
                drop(other);
                return self.read(body);
            }
            Ok(Reading { maze, .. }) => format!(
                "is neither a row nor the size of the maze below it, which has {} rows and {} \
                 columns; correct or remove it",
                maze.height(),
                maze.width()
            ),
            Err(error) => return Err(error),
        };
        let message = format!("{} {complaint}", quoted(line));
        Err(self.source.refuse(line, message))
    }
}
