//! Excel workbooks. A sheet is read as the CSV that Excel would save of it, so that titles,
//! labels and symbols follow the rules of any table.

mod archive;

pub use archive::is_workbook;

use calamine::{DataRef, Reader, SheetType, SheetVisible, Xlsx};

use super::bounds::Bounds;
use super::builder::format_number;
use super::legend::Legend;
use super::options::{listed, offer_each};
use super::source::{Source, malformed, sheet_cell_name};
use super::{ReadOptions, encoding, memory, notes, rows};
use crate::error::{Error, Result, Setting, quoted};
use crate::maze::{Cell, Grid, WALL};
use archive::{Archive, Polled, damaged};

/// Longer text is a title or a note, and only its beginning is looked at.
const LONGEST_TEXT: usize = 130;

pub fn memory_bound(bytes: &[u8], options: &ReadOptions, max_cells: usize) -> Result<usize> {
    let archive = Archive::open(bytes)?;
    let (text, cells) = most_text_and_cells(&archive);
    // The values, and the table made of them with its cleaned copy.
    let table = 4 * text + 2 * (text + cells);
    let goals = memory::GOAL_BYTES * (archive.unpacked / 15).min(max_cells);
    Ok(archive.memory_bound() + table + goals + memory::for_cells(options) * cells.min(max_cells))
}

/// How far a sheet may grow by its shared strings, and by the blanks between its cells.
fn most_text_and_cells(archive: &Archive) -> (usize, usize) {
    (archive.unpacked + (64 << 10), archive.unpacked + (1 << 20))
}

pub fn read(bytes: &[u8], legend: &Legend, bounds: Bounds) -> Result<Grid> {
    let mut archive = Archive::open(bytes)?;
    archive.verify(bounds)?;
    let (most_text, most_cells) = most_text_and_cells(&archive);
    let values = Xlsx::new(Polled::new(bytes, bounds))
        .map_err(damaged)
        .and_then(|mut book| {
            let name = choose_sheet(&mut book, legend.options.sheet.as_deref())?;
            Values::of(&mut book, &name, most_text)
        });
    // A read that was refused because the caller left looks like damage.
    bounds.poll()?;
    let values = values?;
    let (corner, table) = values.to_csv(most_cells)?;
    let table = encoding::without_look_alikes(table.into());
    let source = Source {
        text: &table,
        sheet_corner: Some(corner),
    };
    let (body, notes) = notes::split(&table, legend);
    let reading = rows::read(source, body, legend, bounds)?;
    if legend.options.format.is_none() {
        notes::refuse_endpoints(source, notes, &reading.maze, super::Format::Xlsx)?;
    }
    let maze = reading.maze;
    let is_bare =
        !maze.cells().contains(&WALL) && maze.costs().is_none() && maze.terrain().is_none();
    if is_bare && values.has_formatted_blanks && legend.names("") {
        return Err(only_colours(
            "has no walls, but it has blank cells that are formatted",
        ));
    }
    Ok(maze)
}

fn only_colours(finding: &str) -> Error {
    let cause = format!("the sheet {finding}, and colours and borders are not read");
    malformed(cause, "type 1 in each wall's cell")
}

type Book<'a> = Xlsx<Polled<'a>>;

/// The named sheet, or the only visible one that has any values.
fn choose_sheet(book: &mut Book, named: Option<&str>) -> Result<String> {
    let mut sheets = book.sheets_metadata().to_vec();
    sheets.retain(|sheet| sheet.typ == SheetType::WorkSheet);
    let cause = if let Some(named) = named {
        // Excel allows no two names that differ only in case.
        let is_named = |name: &str| name.to_lowercase() == named.to_lowercase();
        if let Some(sheet) = sheets.iter().find(|sheet| is_named(&sheet.name)) {
            return Ok(sheet.name.clone());
        }
        format!("the workbook has no sheet {}", quoted(named))
    } else {
        let mut filled = Vec::new();
        for sheet in sheets
            .into_iter()
            .filter(|it| it.visible == SheetVisible::Visible)
        {
            if has_values(book, &sheet.name)? {
                filled.push(sheet);
            }
        }
        sheets = filled;
        match &sheets[..] {
            [] => return Err(only_colours("has no values")),
            [only] => return Ok(only.name.clone()),
            _ => "the workbook has several sheets".to_owned(),
        }
    };
    let names = sheets.iter().map(|sheet| sheet.name.as_str());
    let error = Error::invalid(format!("{cause} ({})", listed(names.clone())));
    let choices = names.map(|name| (format!("read {}", quoted(name)), name));
    Err(offer_each(
        error.because("WHICH_SHEET"),
        Setting::Sheet,
        choices,
    ))
}

fn has_values(book: &mut Book, name: &str) -> Result<bool> {
    let mut reader = book.worksheet_cells_reader(name).map_err(damaged)?;
    while let Some(cell) = reader.next_cell().map_err(damaged)? {
        if *cell.get_value() != DataRef::Empty {
            return Ok(true);
        }
    }
    Ok(false)
}

/// A sheet's filled cells, as fields of CSV.
#[derive(Default)]
struct Values {
    text: String,
    /// In reading order, each with where its field ends in `text`.
    cells: Vec<(Cell, u32)>,
    has_formatted_blanks: bool,
}

impl Values {
    fn of(book: &mut Book, name: &str, most_text: usize) -> Result<Self> {
        let mut values = Self::default();
        let mut reader = book.worksheet_cells_reader(name).map_err(damaged)?;
        while let Some(found) = reader.next_cell().map_err(damaged)? {
            let (row, col) = found.get_position();
            let (cell, begin) = (Cell::new(row, col), values.text.len());
            values.add(found.get_value()).map_err(|cause| {
                let cause = format!("{}: this is {cause}", sheet_cell_name(cell));
                malformed(cause, "put a number or a symbol there")
            })?;
            if values.text.len() == begin {
                continue;
            }
            if values.cells.last().is_some_and(|&(last, _)| last >= cell) {
                return Err(damaged("its cells are out of order"));
            }
            if values.text.len() > most_text {
                let error = Error::too_large("the sheet repeats too much text to be a maze");
                return Err(error.advise("use short symbols"));
            }
            values.cells.push((cell, values.text.len() as u32));
        }
        Ok(values)
    }

    fn add(&mut self, value: &DataRef) -> Result<(), &'static str> {
        let text = match value {
            DataRef::String(text) => text.as_str(),
            DataRef::SharedString(text) => text,
            // No number, so that a cost which Excel took for a date is refused as a symbol.
            DataRef::DateTime(_) | DataRef::DateTimeIso(_) | DataRef::DurationIso(_) => "a date",
            DataRef::Error(_) => return Err("a formula's error"),
            DataRef::Empty => {
                self.has_formatted_blanks = true;
                ""
            }
            DataRef::Bool(value) => &value.to_string(),
            DataRef::Int(value) => &value.to_string(),
            DataRef::Float(value) => {
                self.text.push_str(&format_number(*value));
                return Ok(());
            }
        };
        if !text.is_empty() {
            let plain = |c: char| match c {
                '"' | '“' | '”' => '\'',
                '\0'..' ' | '\u{2028}' | '\u{2029}' => ' ',
                c => c,
            };
            self.text.push('"');
            (self.text).extend(
                text[..text.floor_char_boundary(LONGEST_TEXT)]
                    .chars()
                    .map(plain),
            );
            self.text.push('"');
        }
        Ok(())
    }

    /// The smallest rectangle around the filled cells, and its top-left cell.
    fn to_csv(&self, most_cells: usize) -> Result<(Cell, String)> {
        let Some((&(first, _), &(last, _))) = self.cells.first().zip(self.cells.last()) else {
            return Err(only_colours("has no values"));
        };
        let cols = self.cells.iter().map(|(cell, _)| cell.col);
        let (left, right) = (cols.clone().min().unwrap_or(0), cols.max().unwrap_or(0));
        let [height, width] = [last.row - first.row, right - left].map(|span| span as usize + 1);
        if height.saturating_mul(width) > most_cells {
            let cause = format!(
                "the sheet's {} values are spread over {height} rows by {width} columns",
                self.cells.len()
            );
            return Err(Error::too_large(cause)
                .advise("clear what lies outside the maze")
                .advise("fill in the blank cells"));
        }
        let mut table = String::with_capacity(self.text.len() + height * width);
        let (mut fields, mut begin) = (self.cells.iter().peekable(), 0);
        for row in first.row..=last.row {
            for col in left..=right {
                if let Some(&(_, end)) = fields.next_if(|(cell, _)| *cell == Cell::new(row, col)) {
                    table.push_str(
                        &self.text[std::mem::replace(&mut begin, end as usize)..end as usize],
                    );
                }
                table.push(if col == right { '\n' } else { ',' });
            }
        }
        Ok((Cell::new(first.row, left), table))
    }
}
