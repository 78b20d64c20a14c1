//! Drawings whose walls are lines between rooms: `+--+`, or micromouse's `o---o`.

use super::builder::Builder;
use super::heading::{self, Prose, Size};
use super::legend::{Legend, Meaning};
use super::source::{Source, lines, offset_in};
use crate::error::{Error, Result, quoted};
use crate::maze::{Cell, Grid, InnerWalls, Markers, check_size};

/// The most lines from one line of posts to the next.
const TALLEST_PITCH: usize = 5;

/// The text from the drawing's top line on, if it has one.
pub fn find<'t>(body: &'t str, legend: &Legend) -> Option<&'t str> {
    let is_top = |line: &&str| {
        let line = line.trim_ascii_start();
        let is_drawn = |post| {
            let is_part = |byte: u8| byte == post || b"- ".contains(&byte);
            let letters = line.bytes().filter(|&byte| !is_part(byte));
            line.len() > 2 && line.ends_with(char::from(post)) && letters.take(3).count() < 3
        };
        match line.as_bytes() {
            [b'+', ..] => is_drawn(b'+'),
            // Both `o` and `-` are also floor in art.
            [b'o', ..] => is_drawn(b'o') && memchr::memchr(b'|', body.as_bytes()).is_some(),
            _ => false,
        }
    };
    let top = lines(body).take(heading::MOST_LINES).find(is_top)?;
    let is_art = legend.names("+") || legend.names("|");
    (!is_art).then(|| &body[offset_in(body, top)..])
}

pub fn read(
    source: Source,
    body: &str,
    drawing: &str,
    legend: Legend,
    max_cells: usize,
) -> Result<Grid> {
    let is_heading = |line: &&str| {
        let is_rule = line.bytes().all(|byte| b"=-*_~` ".contains(&byte));
        is_rule || Size::parse(line).is_some() || Prose::of(line, &legend).is_some()
    };
    if let Some(line) = lines(&body[..offset_in(body, drawing)]).find(|line| !is_heading(line)) {
        return Err(outside(source, line.trim_ascii_start()));
    }
    let plan = Plan::of(source, drawing)?;
    let count = check_size(plan.height as u64, plan.width as u64, max_cells)?;
    let mut reader = Reader {
        source,
        builder: Builder::new(legend, count, max_cells),
        walls: InnerWalls {
            east: vec![0; count],
            south: vec![0; count],
        },
        openings: Vec::new(),
        doors: Vec::new(),
        plan,
    };
    let mut lines = lines(drawing).map(|line| &line[plan.indent.min(line.len())..]);
    let mut rooms = Vec::new();
    for row in 0..=plan.height {
        reader.post_line(row, lines.next().unwrap_or_default())?;
        rooms.clear();
        rooms.extend(lines.by_ref().take(plan.down - 1));
        if row < plan.height {
            reader.room_lines(row, &rooms)?;
        }
    }
    reader.finish()
}

fn outside(source: Source, part: &str) -> Error {
    let message = "lies outside the drawing's outer wall; remove it, or put a marker in its room";
    source.refuse(part, format!("{} {message}", quoted(part)))
}

/// Where a drawing's posts stand.
#[derive(Clone, Copy)]
struct Plan {
    post: u8,
    indent: usize,
    /// The columns, and the lines, from one post to the next.
    across: usize,
    down: usize,
    /// In rooms.
    height: usize,
    width: usize,
}

impl Plan {
    fn of(source: Source, drawing: &str) -> Result<Self> {
        if let Some(at) = drawing.bytes().position(|byte| !byte.is_ascii()) {
            let part = drawing[at..].split_inclusive(|_| true).next();
            return Err(misplaced(source, part.unwrap_or_default(), "plain ASCII"));
        }
        let top = lines(drawing).next().unwrap_or_default();
        let indent = top.len() - top.trim_ascii_start().len();
        let post = top.as_bytes()[indent];
        let has_posts = |line: &str| line.as_bytes().get(indent) == Some(&post);
        let mut below_top = lines(drawing).skip(1).take(TALLEST_PITCH);
        let down = below_top.position(|line| has_posts(line) || line.contains("--"));
        let down = down.map_or(2, |between| between.max(1) + 1);

        let (mut across, mut last) = (0, (0, top));
        for (number, line) in lines(drawing).enumerate() {
            let (left, right) = (indent.min(line.len()), top.len().min(line.len()));
            if let Some(stray) = [&line[..left], &line[right..]]
                .map(str::trim_ascii)
                .into_iter()
                .find(|part| !part.is_empty())
            {
                return Err(outside(source, stray));
            }
            if number % down == 0 {
                if line.len() < top.len() {
                    let message = "this line of posts is shorter than the top one; complete it";
                    return Err(source.refuse(line, message));
                }
                across = memchr::memchr_iter(post, &line.as_bytes()[indent..]).fold(across, gcd);
            }
            last = (number, line);
        }
        if last.0 % down != 0 || last.0 == 0 {
            let message = "the drawing ends without its bottom wall; end it with a line of posts";
            return Err(source.refuse(last.1, message));
        }
        if across < 2 {
            let message = "the posts are not evenly spaced; make every room the same width";
            return Err(source.refuse(top, message));
        }
        Ok(Self {
            post,
            indent,
            across,
            down,
            height: last.0 / down,
            width: (top.len() - indent) / across,
        })
    }

    /// The text between two posts' columns. A stripped line may end before it.
    fn between(self, line: &str, col: usize) -> &str {
        clip(line, col * self.across + 1, self.across - 1)
    }
}

fn gcd(a: usize, b: usize) -> usize {
    if b == 0 { a } else { gcd(b, a % b) }
}

fn clip(line: &str, from: usize, length: usize) -> &str {
    &line[from.min(line.len())..(from + length).min(line.len())]
}

fn misplaced(source: Source, part: &str, wanted: &str) -> Error {
    let message = format!(
        "found {} where a wall drawing has {wanted}; correct it, or to read a character a cell, \
         name \"+\", \"-\" and \"|\" in read.walls (--wall)",
        quoted(part)
    );
    source.refuse(part, message)
}

/// Neighbouring gaps in one side of the outer wall, by the rooms behind them.
#[derive(Clone, Copy)]
struct Opening {
    side: Side,
    first: Cell,
    last: Cell,
}

#[derive(Clone, Copy, PartialEq)]
enum Side {
    North,
    South,
    West,
    East,
}

impl Opening {
    fn rooms(self) -> Vec<Cell> {
        let Self { first, last, .. } = self;
        let row_of = |row| (first.col..=last.col).map(move |col| Cell::new(row, col));
        (first.row..=last.row).flat_map(row_of).collect()
    }

    fn holds(self, room: Cell) -> bool {
        (self.first.row..=self.last.row).contains(&room.row)
            && (self.first.col..=self.last.col).contains(&room.col)
    }
}

struct Reader<'a> {
    source: Source<'a>,
    plan: Plan,
    builder: Builder<'a>,
    walls: InnerWalls,
    /// Up to three: more than two settle nothing.
    openings: Vec<Opening>,
    /// The markers written in gaps of the outer wall, each with the room behind it.
    doors: Vec<(&'a str, Cell)>,
}

impl<'a> Reader<'a> {
    /// Reads the line above this row of rooms.
    fn post_line(&mut self, row: usize, line: &'a str) -> Result<()> {
        let Plan { height, width, .. } = self.plan;
        for col in 0..width {
            let post = clip(line, col * self.plan.across, 1);
            if !(post.as_bytes() == [self.plan.post] || matches!(post, "-" | "|" | " ")) {
                return Err(misplaced(self.source, post, "a post"));
            }
            let side = self.plan.between(line, col);
            let is_wall = side.bytes().all(|byte| byte == b'-') || side == " - ";
            match row {
                _ if is_wall && row > 0 => self.walls.south[(row - 1) * width + col] = 1,
                _ if is_wall => {}
                0 => self.gap(Side::North, 0, col, side)?,
                _ if row == height => self.gap(Side::South, row - 1, col, side)?,
                _ if side.trim_ascii().is_empty() => {}
                _ => return Err(misplaced(self.source, side, "all dashes or all blanks")),
            }
        }
        Ok(())
    }

    fn room_lines(&mut self, row: usize, lines: &[&'a str]) -> Result<()> {
        let Plan { across, width, .. } = self.plan;
        for col in 0..=width {
            let sides = lines.iter().map(|line| clip(line, col * across, 1));
            let side = self.drawn(sides)?;
            match (side, col) {
                ("|", 0) => {}
                ("|", _) => self.walls.east[row * width + col - 1] = 1,
                (_, 0) => self.gap(Side::West, row, 0, side)?,
                _ if col == width => self.gap(Side::East, row, col - 1, side)?,
                ("", _) => {}
                _ => return Err(misplaced(self.source, side, "\"|\" or a blank")),
            }
            if col < width {
                let plan = self.plan;
                self.room(self.drawn(lines.iter().map(|line| plan.between(line, col)))?)?;
            }
        }
        self.builder.end_row()
    }

    /// What the lines of one room show in one place, where they are not blank.
    fn drawn(&self, parts: impl Iterator<Item = &'a str>) -> Result<&'a str> {
        let mut parts = parts.map(str::trim_ascii).filter(|part| !part.is_empty());
        let first = parts.next().unwrap_or_default();
        match parts.find(|&part| part != first) {
            Some(other) => Err(misplaced(self.source, other, "one symbol a room")),
            None => Ok(first),
        }
    }

    fn room(&mut self, content: &str) -> Result<()> {
        let Some(&first) = content.as_bytes().first() else {
            return self.builder.push(Meaning::Open);
        };
        let is_filled = !first.is_ascii_digit() && content.bytes().all(|byte| byte == first);
        let added = (self.builder).symbol(if is_filled { &content[..1] } else { content });
        added.map_err(|error| (self.source).blame_cell(content, self.builder.cursor(), error))
    }

    /// Notes a gap in the outer wall, and any marker written in it.
    fn gap(&mut self, side: Side, row: usize, col: usize, content: &'a str) -> Result<()> {
        let (room, content) = (Cell::new(row as u32, col as u32), content.trim_ascii());
        match self.builder.legend.lookup(content) {
            _ if content.is_empty() => {}
            Some(Meaning::Start | Meaning::Goal) => self.doors.push((content, room)),
            _ => return Err(misplaced(self.source, content, "a wall, a gap or a marker")),
        }
        let adjoins = |opening: &Opening| {
            opening.side == side && opening.last.row + opening.last.col + 1 == room.row + room.col
        };
        if let Some(at) = self.openings.iter().position(adjoins) {
            self.openings[at].last = room;
        } else if self.openings.len() < 3 {
            let (first, last) = (room, room);
            self.openings.push(Opening { side, first, last });
        }
        Ok(())
    }

    fn finish(mut self) -> Result<Grid> {
        for &(symbol, room) in &self.doors {
            (self.builder.mark(symbol, room)).map_err(|error| self.source.blame(symbol, error))?;
        }
        let maze = self.builder.finish()?.with_inner_walls(self.walls);
        let Markers { start, goals } = maze.markers();
        if self.openings.len() > 2 || (start.is_some() && !goals.is_empty()) {
            return Ok(maze);
        }
        // An opening with a marker behind it is that marker's, so the other endpoint is elsewhere.
        let is_taken = |opening: &Opening| start.iter().chain(goals).any(|&at| opening.holds(at));
        self.openings.retain(|opening| !is_taken(opening));
        self.openings.sort_by_key(|opening| opening.first);
        let mut markers = maze.markers().clone();
        let wanted = usize::from(start.is_none()) + usize::from(goals.is_empty());
        if self.openings.len() >= wanted {
            let entrance = self.openings[0].rooms();
            markers.start.get_or_insert(entrance[entrance.len() / 2]);
            if goals.is_empty() {
                markers.goals = self.openings[self.openings.len() - 1].rooms();
            }
        }
        Ok(maze.with_markers(markers))
    }
}
