//! Collects symbols, row by row, into a maze. Its errors leave the place to the caller.

use super::legend::{Legend, Meaning, SPECIAL, boolean, number};
use crate::error::{Error, Result, quoted};
use crate::maze::{Cell, HIGHEST_MAX_CELLS, Markers, Maze, OPEN, WALL, check_size};

pub struct Builder<'a> {
    pub legend: Legend<'a>,
    max_cells: usize,
    cells: Vec<u8>,
    /// Reaches as far as the last cell whose cost is not 1.
    costs: Vec<f64>,
    markers: Markers,
    /// The first goal's symbol, and whether a later goal had another.
    goal_symbols: Option<(u8, bool)>,
    has_bits: bool,
    rows: usize,
    /// The length of the first row; 0 until it ends.
    width: usize,
}

impl<'a> Builder<'a> {
    /// A builder with room for `expected` cells.
    pub fn new(legend: Legend<'a>, expected: usize, max_cells: usize) -> Self {
        let max_cells = max_cells.min(HIGHEST_MAX_CELLS);
        Self {
            legend,
            max_cells,
            cells: Vec::with_capacity(expected.min(max_cells)),
            costs: Vec::new(),
            markers: Markers::default(),
            goal_symbols: None,
            has_bits: false,
            rows: 0,
            width: 0,
        }
    }

    /// Where the next symbol goes.
    pub fn cursor(&self) -> Cell {
        let col = self.cells.len() - self.rows * self.width;
        Cell::new(self.rows as u32, col as u32)
    }

    pub fn symbol(&mut self, text: &str) -> Result<()> {
        let meaning = self.legend.meaning(text)?;
        match meaning {
            Meaning::Start => self.check_first_start(text)?,
            Meaning::Goal => self.check_goal_symbol(text)?,
            _ if self.has_bits || self.legend.options.costs => {}
            _ => self.has_bits = number(text).is_some() || boolean(text).is_some(),
        }
        self.push(meaning)
    }

    /// Puts a start or goal marker on a cell that was added as floor.
    pub fn mark(&mut self, symbol: &str, cell: Cell) -> Result<()> {
        if self.legend.meaning(symbol)? == Meaning::Start {
            self.check_first_start(symbol)?;
            self.markers.start = Some(cell);
        } else {
            self.markers.goals.push(cell);
        }
        Ok(())
    }

    #[inline]
    pub fn number(&mut self, value: f64) -> Result<()> {
        let [is_zero, is_one] = [0.0, 1.0].map(|bit: f64| value.to_bits() == bit.to_bits());
        let cell = self.legend.cell_bytes()[usize::from(b'0' + u8::from(is_one))];
        if (is_zero | is_one) && cell != SPECIAL && self.cells.len() < self.max_cells {
            self.has_bits = true;
            self.cells.push(cell);
            return Ok(());
        }
        self.other_number(value)
    }

    fn other_number(&mut self, value: f64) -> Result<()> {
        match self.legend.lookup_number(value) {
            None | Some(Meaning::Start) => self.symbol(&format_number(value)),
            Some(meaning) => self.push(meaning),
        }
    }

    pub fn push(&mut self, meaning: Meaning) -> Result<()> {
        if self.cells.len() >= self.max_cells {
            let width = self.width.max(self.cursor().col as usize + 1);
            check_size(self.rows as u64 + 1, width as u64, self.max_cells)?;
        }
        match meaning {
            Meaning::Open | Meaning::Wall => {}
            Meaning::Start => self.markers.start = Some(self.cursor()),
            Meaning::Goal => self.markers.goals.push(self.cursor()),
            Meaning::Cost(cost) => {
                (self.costs).reserve_exact(self.cells.capacity() - self.costs.len());
                self.costs.resize(self.cells.len(), 1.0);
                self.costs.push(cost);
            }
        }
        let is_wall = meaning == Meaning::Wall;
        self.cells.push(if is_wall { WALL } else { OPEN });
        Ok(())
    }

    /// Adds a cell for each character. A failure comes with the text from the faulty one on.
    pub fn characters<'t>(&mut self, mut text: &'t str) -> Result<(), (&'t str, Error)> {
        /// Cells are translated a block at a time, so that no branch depends on one cell.
        const BLOCK: usize = 256;
        while !text.is_empty() {
            let block;
            (block, text) = text.split_at(text.floor_char_boundary(BLOCK));
            self.has_bits |= block.as_bytes()[0].is_ascii_digit();
            if !self.plain_block(block.as_bytes()) {
                self.mixed_block(block)?;
            }
        }
        Ok(())
    }

    /// Adds the bytes if all are plain walls or floor.
    fn plain_block(&mut self, block: &[u8]) -> bool {
        let (table, begin) = (self.legend.cell_bytes(), self.cells.len());
        if block.len() > self.cells.capacity().min(self.max_cells) - begin {
            return false;
        }
        (self.cells).extend(block.iter().map(|&byte| table[usize::from(byte)]));
        let is_plain = self.cells[begin..].iter().fold(0, |all, cell| all | cell) < SPECIAL;
        if !is_plain {
            self.cells.truncate(begin);
        }
        is_plain
    }

    fn mixed_block<'t>(&mut self, block: &'t str) -> Result<(), (&'t str, Error)> {
        // Spares a look-up for each `█`.
        let mut last_wall = None;
        for (at, c) in block.char_indices() {
            let cell = match self.legend.cell_bytes().get(c as usize) {
                _ if last_wall == Some(c) => WALL,
                cell => cell.copied().unwrap_or(SPECIAL),
            };
            if cell != SPECIAL && self.cells.len() < self.max_cells {
                self.has_bits |= c.is_ascii_digit();
                self.cells.push(cell);
                continue;
            }
            let symbol = &block[at..at + c.len_utf8()];
            self.symbol(symbol).map_err(|error| (&block[at..], error))?;
            if self.cells.last() == Some(&WALL) {
                last_wall = Some(c);
            }
        }
        Ok(())
    }

    /// Adds leading one-digit walls and floor, each followed by `separator`, and counts the bytes.
    #[inline]
    pub fn separated_digits<const N: usize>(&mut self, bytes: &[u8], separator: [u8; N]) -> usize {
        let table = self.legend.cell_bytes();
        let cell = |field: &[u8]| table[usize::from(field[0])];
        let fields = (bytes.chunks_exact(N + 1)).take(self.max_cells - self.cells.len());
        let is_plain = |field: &&[u8]| {
            field[0].is_ascii_digit() && cell(field) != SPECIAL && field[1..] == separator
        };
        let length = fields.take_while(is_plain).count() * (N + 1);
        (self.cells).extend(bytes[..length].chunks_exact(N + 1).map(cell));
        self.has_bits |= length > 0;
        length
    }

    #[inline]
    pub fn end_row(&mut self) -> Result<()> {
        let length = self.cursor().col as usize;
        if self.rows == 0 {
            self.width = length;
        }
        if length == 0 || length != self.width {
            return Err(self.ragged(length));
        }
        self.rows += 1;
        Ok(())
    }

    #[cold]
    fn ragged(&self, length: usize) -> Error {
        let (row, width) = (self.rows, self.width);
        Error::invalid(match length {
            0 => format!("row {row} is empty; give each row at least one cell"),
            _ => format!(
                "row {row} has {length} cell{} but row 0 has {width}; \
                 give every row the same length",
                if length == 1 { "" } else { "s" }
            ),
        })
    }

    fn check_first_start(&self, text: &str) -> Result<()> {
        let Some(first) = self.markers.start else {
            return Ok(());
        };
        Err(Error::invalid(format!(
            "{} is a second start, after the one at {first}; keep one, name the real start's \
             symbol in read.start (--start-symbol), or name this symbol in read.open (--open)",
            quoted(text)
        )))
    }

    /// Two goal letters may mark two goals. Among more goals, one letter is likelier to be
    /// terrain: `F` for floor, `E` for empty, `B` for a block.
    fn check_goal_symbol(&mut self, text: &str) -> Result<()> {
        if self.legend.options.goal.is_some() {
            return Ok(());
        }
        let symbol = text.as_bytes()[0].to_ascii_uppercase();
        let (first, is_mixed) = self.goal_symbols.get_or_insert((symbol, false));
        *is_mixed |= symbol != *first;
        if !*is_mixed || self.markers.goals.len() < 2 {
            return Ok(());
        }
        Err(Error::invalid(format!(
            "{} and another symbol both mark goals, so one may be terrain; name the real goal's \
             symbol in read.goal (--goal-symbol), or the other in read.open (--open) or \
             read.walls (--wall)",
            quoted(text)
        )))
    }

    /// The maze of the rows that were ended.
    pub fn finish(mut self) -> Result<Maze> {
        let count = check_size(self.rows as u64, self.width as u64, self.max_cells)?;
        if self.cells.capacity() > count + 1024 {
            self.cells.shrink_to_fit();
        }
        self.markers.goals.shrink_to_fit();
        let mut maze = Maze::new(self.rows as u32, self.width as u32, self.cells);
        if !self.costs.is_empty() {
            self.costs.resize(count, 1.0);
            self.costs.shrink_to_fit();
            maze = maze.with_costs(self.costs);
        }
        if self.has_bits && self.legend.has_usual_bits() {
            maze = maze.read_from_zeros_and_ones();
        }
        Ok(maze.with_markers(self.markers))
    }
}

/// The shortest text that reads back as this number.
pub fn format_number(value: f64) -> String {
    if value == 0.0 || (1e-6..1e16).contains(&value.abs()) {
        value.to_string()
    } else {
        format!("{value:e}")
    }
}
