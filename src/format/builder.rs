//! Collects symbols, row by row, into a maze. Its errors leave the place to the caller.

use std::ops::BitOr;

use super::legend::{Legend, Meaning, SPECIAL, boolean, number};
use crate::error::{Error, Result, quoted};
use crate::maze::{Cell, Grid, HIGHEST_MAX_CELLS, Markers, OPEN, WALL, check_size};

pub struct Builder<'a> {
    pub legend: Legend<'a>,
    max_cells: usize,
    cells: Vec<u8>,
    /// Reaches as far as the last cell whose cost is not 1.
    costs: Vec<f64>,
    markers: Markers,
    /// The first goal's symbol, and whether a later goal had another.
    goal_symbols: Option<(u8, bool)>,
    /// What 0 and 1 become: `OPEN`, `WALL` or `SPECIAL`.
    bit_cells: [u8; 2],
    has_bits: bool,
    /// A wall symbol and a floor symbol seen lately.
    pair: Option<[u8; 2]>,
    rows: usize,
    /// The length of the first row; 0 until it ends.
    width: usize,
}

impl<'a> Builder<'a> {
    /// A builder with room for `expected` cells.
    pub fn new(legend: Legend<'a>, expected: usize, max_cells: usize) -> Self {
        let max_cells = max_cells.min(HIGHEST_MAX_CELLS);
        Self {
            bit_cells: b"01".map(|digit| legend.cell_bytes()[usize::from(digit)]),
            pair: None,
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

    #[inline]
    pub fn symbol(&mut self, text: &str) -> Result<()> {
        if let &[byte] = text.as_bytes()
            && let cell @ (OPEN | WALL) = self.legend.cell_bytes()[usize::from(byte)]
            && self.cells.len() < self.max_cells
        {
            self.has_bits |= byte.is_ascii_digit();
            self.cells.push(cell);
            return Ok(());
        }
        self.other_symbol(text)
    }

    fn other_symbol(&mut self, text: &str) -> Result<()> {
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
        let cell = self.bit_cells[usize::from(is_one)];
        if (is_zero | is_one) && cell != SPECIAL && self.cells.len() < self.max_cells {
            self.has_bits = true;
            self.cells.push(cell);
            return Ok(());
        }
        self.other_number(value)
    }

    #[inline(never)]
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
        // Most mazes use just two symbols, and comparing takes many bytes at a time.
        if let Some([wall, floor]) = self.pair {
            let is_other = |&byte: &u8| u8::from(byte != wall) & u8::from(byte != floor);
            if block.iter().map(is_other).fold(0, BitOr::bitor) == 0 {
                (self.cells).extend(block.iter().map(|&byte| u8::from(byte == wall)));
                return true;
            }
        }
        (self.cells).extend(block.iter().map(|&byte| table[usize::from(byte)]));
        let added = &self.cells[begin..];
        if added.iter().fold(0, BitOr::bitor) >= SPECIAL {
            self.cells.truncate(begin);
            return false;
        }
        if let [Some(wall), Some(floor)] = [WALL, OPEN].map(|cell| memchr::memchr(cell, added)) {
            self.pair = Some([block[wall], block[floor]]);
        }
        true
    }

    fn mixed_block<'t>(&mut self, block: &'t str) -> Result<(), (&'t str, Error)> {
        // Spares a look-up for each `█`.
        let mut last_wall = None;
        for (at, c) in block.char_indices() {
            if last_wall == Some(c) {
                self.push(Meaning::Wall).map_err(|error| (block, error))?;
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

    /// Adds the leading fields that are `one` or the same with a 0 first, and counts their bytes.
    #[inline]
    pub fn bit_fields<const N: usize>(&mut self, bytes: &[u8], one: [u8; N]) -> usize {
        let [of_zero, of_one] = self.bit_cells;
        if of_zero == SPECIAL || of_one == SPECIAL {
            return 0;
        }
        let is_bit = |&&(mut field): &&[u8; N]| {
            field[0] |= 1;
            field == one
        };
        let (fields, room) = (bytes.as_chunks().0, self.max_cells - self.cells.len());
        let count = fields.iter().take(room).take_while(is_bit).count();
        let cell = |field: &[u8; N]| of_zero ^ (field[0] & (of_zero ^ of_one));
        self.cells.extend(fields[..count].iter().map(cell));
        self.has_bits |= count > 0;
        count * N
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

    /// Different letters may mark a few goals. Among many, one letter is likelier to be
    /// terrain: `F` for floor, `E` for empty, `B` for a block.
    fn check_goal_symbol(&mut self, text: &str) -> Result<()> {
        const MOST_MIXED_GOALS: usize = 6;
        if self.legend.options.goal.is_some() {
            return Ok(());
        }
        let symbol = text.as_bytes()[0].to_ascii_uppercase();
        let (first, is_mixed) = self.goal_symbols.get_or_insert((symbol, false));
        *is_mixed |= symbol != *first;
        if !*is_mixed || self.markers.goals.len() < MOST_MIXED_GOALS {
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
    pub fn finish(mut self) -> Result<Grid> {
        let count = check_size(self.rows as u64, self.width as u64, self.max_cells)?;
        if self.cells.capacity() > count + 1024 {
            self.cells.shrink_to_fit();
        }
        // `mark` may add a goal out of turn, or a second time.
        self.markers.goals.sort_unstable();
        self.markers.goals.dedup();
        self.markers.goals.shrink_to_fit();
        let mut maze = Grid::new(self.rows as u32, self.width as u32, self.cells);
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
