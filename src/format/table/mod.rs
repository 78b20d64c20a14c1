//! Tables split by commas, semicolons, tabs or blanks.

mod dialect;
mod labels;

pub use dialect::Dialect;

use super::builder::Builder;
use super::legend::Legend;
use super::source::{Source, split_line};
use crate::error::Result;
use crate::maze::Maze;

pub fn read(
    source: Source,
    body: &str,
    dialect: Dialect,
    legend: Legend,
    max_cells: usize,
) -> Result<Maze> {
    let (mut rest, has_index) = labels::strip(source, body, dialect, &legend)?;
    let expected = rest.len() / if legend.names("") { 1 } else { 2 } + 1;
    let mut builder = Builder::new(legend, expected, max_cells);
    // Python's csv module, on Windows, may leave a blank line after every row.
    let mut is_double_spaced = None;
    while !rest.is_empty() {
        let line;
        (line, rest) = split_line(rest);
        let mut fields = dialect.fields(line);
        if has_index {
            fields.next();
        }
        read_row(source, fields, dialect, &mut builder)?;
        (builder.end_row()).map_err(|error| source.blame(line, error))?;

        let (next, below) = split_line(rest);
        let is_gap = dialect.fields(next).rest.is_none();
        if !rest.is_empty() && is_gap != *is_double_spaced.get_or_insert(is_gap) {
            let message = "a blank line splits the table; remove it, or give one maze at a time";
            let second_line = split_line(body).1;
            return Err(source.refuse(if is_gap { next } else { second_line }, message));
        }
        if is_gap {
            rest = below;
        }
    }
    builder.finish()
}

fn read_row(
    source: Source,
    mut fields: dialect::Fields,
    dialect: Dialect,
    builder: &mut Builder,
) -> Result<()> {
    let separator = dialect.separator;
    while let Some(rest) = &mut fields.rest {
        let length = match rest.as_bytes() {
            bytes @ [_, _, b' ', ..] => builder.separated_digits(bytes, [separator, b' ']),
            bytes @ [_, b'.', b'0', ..] => builder.separated_digits(bytes, [b'.', b'0', separator]),
            bytes => builder.separated_digits(bytes, [separator]),
        };
        *rest = &rest[length..];
        let Some(field) = fields.next() else { break };
        let added = match with_decimal_point(field, dialect, &builder.legend) {
            Some(number) => builder.symbol(&number),
            None => builder.symbol(field),
        };
        added.map_err(|error| source.blame_cell(field, builder.cursor(), error))?;
    }
    Ok(())
}

/// `2.5` for `2,5`, where commas do not split the table.
fn with_decimal_point(field: &str, dialect: Dialect, legend: &Legend) -> Option<String> {
    let is_short = field.len() < 64;
    let number = (dialect.has_decimal_commas() && is_short && field.contains(','))
        .then(|| field.replacen(',', ".", 1))?;
    (legend.knows(&number) && !legend.names(field)).then_some(number)
}
