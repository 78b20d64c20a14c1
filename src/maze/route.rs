//! Writes and reads routes as text.

use std::f64::consts::SQRT_2;

use super::{Cell, Move};

/// One step of a route.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Step {
    Move(Move),
    /// Taking a link to this target.
    Link(Cell),
    /// In a fleet, a tick spent in place.
    Wait,
}

impl Step {
    /// The cell that the step leads to.
    pub fn from(self, cell: Cell) -> Cell {
        match self {
            Self::Move(step) => step.from(cell),
            Self::Link(target) => target,
            Self::Wait => cell,
        }
    }
}

/// A route as text, with its counts of steps.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Route {
    pub letters: String,
    pub steps: usize,
    /// How many of the steps are diagonal.
    pub diagonals: usize,
}

impl Route {
    /// The geometric length of a route that has no links or waits.
    pub fn length(&self) -> f64 {
        (self.steps - self.diagonals) as f64 + self.diagonals as f64 * SQRT_2
    }
}

const BLOCK: usize = 32;

/// Each move's letters, repeated to fill a block. They are written forward, and then backward.
static BLOCKS: [[[u8; BLOCK]; 8]; 2] = {
    let mut blocks = [[[0; BLOCK]; 8]; 2];
    let mut index = 0;
    while index < 8 * BLOCK {
        let (step, at) = (index / BLOCK, index % BLOCK);
        let letters = Move::ALL[step].letters().as_bytes();
        blocks[0][step][at] = letters[at % letters.len()];
        blocks[1][step][BLOCK - 1 - at] = letters[at % letters.len()];
        index += 1;
    }
    blocks
};

/// Builds a route's text. A search that follows parents back from the goal writes with `BACKWARD`,
/// last step first. It then calls [`Self::turn_round`], after which it may append more steps
/// forward.
#[derive(Debug, Default)]
pub struct RouteBuilder {
    letters: Vec<u8>,
    /// The buffer's capacity doubles as it grows, but passes this only if the route needs it to.
    max_bytes: usize,
    diagonals: usize,
    /// The bytes that links take beyond one each, which is needed to count the steps.
    link_letters: usize,
}

impl RouteBuilder {
    /// The maximum length of a link's text.
    pub const LINK_BYTES: usize = "[1073741823,1073741823]".len();

    /// A builder that takes at most `max_bytes` of memory, provided that the route fits in that.
    pub fn within(max_bytes: usize) -> Self {
        Self {
            max_bytes,
            ..Self::default()
        }
    }

    /// A builder that does not reallocate for a route of this many bytes.
    pub fn with_capacity(bytes: usize) -> Self {
        Self {
            letters: Vec::with_capacity(bytes + BLOCK),
            ..Self::default()
        }
    }

    #[inline]
    pub fn push<const BACKWARD: bool>(&mut self, step: Move) {
        self.reserve(if step.is_diagonal() { 4 } else { 1 });
        if step.is_diagonal() {
            (self.letters).extend_from_slice(&diagonal_letters::<BACKWARD>(step));
            self.diagonals += 1;
        } else {
            self.letters.push(b"SNEW"[step as usize]);
        }
    }

    /// Makes space for about so many more bytes at once, as far as the memory limit allows.
    pub fn reserve_about(&mut self, bytes: usize) {
        let available = self.max_bytes.saturating_sub(self.letters.len());
        self.letters.reserve_exact(available.min(bytes + BLOCK));
    }

    /// Appends the same move `count` times.
    #[inline]
    pub fn repeat<const BACKWARD: bool>(&mut self, step: Move, count: usize) {
        let diagonals = usize::from(step.is_diagonal()) * count;
        let (bytes, block) = (
            count + 3 * diagonals,
            &BLOCKS[usize::from(BACKWARD)][step as usize],
        );
        let end = self.letters.len() + bytes;
        self.diagonals += diagonals;
        if self.letters.capacity() - self.letters.len() < bytes + BLOCK {
            return self.repeat_exactly(block, bytes);
        }
        // Copying whole blocks and truncating the last is much faster than copying an exact length.
        loop {
            self.letters.extend_from_slice(block);
            if self.letters.len() >= end {
                break;
            }
        }
        self.letters.truncate(end);
    }

    #[cold]
    fn repeat_exactly(&mut self, block: &[u8; BLOCK], bytes: usize) {
        self.reserve(bytes);
        for first in (0..bytes).step_by(BLOCK) {
            self.letters
                .extend_from_slice(&block[..BLOCK.min(bytes - first)]);
        }
    }

    /// Appends straight moves that are already written as letters.
    pub fn append_straight(&mut self, letters: &[u8]) {
        self.reserve(letters.len());
        self.letters.extend_from_slice(letters);
    }

    pub fn link<const BACKWARD: bool>(&mut self, target: Cell) {
        let mut letters = link_text(target).into_bytes();
        if BACKWARD {
            letters.reverse();
        }
        self.reserve(letters.len());
        self.letters.extend_from_slice(&letters);
        self.link_letters += letters.len() - 1;
    }

    pub fn wait(&mut self) {
        self.reserve(1);
        self.letters.push(b'.');
    }

    /// Reverses what has been written, which turns steps that were written `BACKWARD` into a route.
    pub fn turn_round(&mut self) {
        self.letters.reverse();
    }

    pub fn finish(self) -> Route {
        Route {
            steps: self.letters.len() - 3 * self.diagonals - self.link_letters,
            diagonals: self.diagonals,
            letters: String::from_utf8(self.letters).expect("steps are written in ASCII"),
        }
    }

    #[inline]
    fn reserve(&mut self, bytes: usize) {
        if self.letters.capacity() - self.letters.len() < bytes {
            self.grow(bytes);
        }
    }

    #[cold]
    fn grow(&mut self, bytes: usize) {
        let doubling = self.letters.len().max(64);
        let available = self.max_bytes.saturating_sub(self.letters.len());
        let more = if available >= bytes {
            doubling.min(available)
        } else {
            doubling
        };
        self.letters.reserve_exact(more.max(bytes));
    }
}

/// The text of a step that takes a link to this target.
pub fn link_text(target: Cell) -> String {
    format!("[{},{}]", target.row, target.col)
}

#[inline]
fn diagonal_letters<const BACKWARD: bool>(step: Move) -> [u8; 4] {
    let mut letters = [*b"(SE)", *b"(NW)", *b"(SW)", *b"(NE)"][step as usize - 4];
    if BACKWARD {
        letters.reverse();
    }
    letters
}

/// Parses a route's steps. Text that is not a step yields one `None` and ends the iteration.
pub fn steps(mut route: &str) -> impl Iterator<Item = Option<Step>> + '_ {
    std::iter::from_fn(move || {
        let (step, rest) = split_step(Some(route).filter(|it| !it.is_empty())?).unzip();
        route = rest.unwrap_or_default();
        Some(step)
    })
}

#[inline]
fn split_step(route: &str) -> Option<(Step, &str)> {
    let step = match route.as_bytes()[0] {
        b'S' => Step::Move(Move::S),
        b'N' => Step::Move(Move::N),
        b'E' => Step::Move(Move::E),
        b'W' => Step::Move(Move::W),
        b'.' => Step::Wait,
        b'[' => {
            let (target, rest) = route[1..].split_once(']')?;
            let (row, col) = target.split_once(',')?;
            let target = Cell::new(row.parse().ok()?, col.parse().ok()?);
            return Some((Step::Link(target), rest));
        }
        _ => {
            let split = |step: Move| Some((Step::Move(step), route.strip_prefix(step.letters())?));
            return Move::ALL[4..].iter().copied().find_map(split);
        }
    };
    Some((step, &route[1..]))
}

/// The start, and the cell after each of a route's steps.
pub fn path(start: Cell, route: &str) -> impl Iterator<Item = Cell> + '_ {
    let mut steps = steps(route).flatten();
    std::iter::successors(Some(start), move |&at| Some(steps.next()?.from(at)))
}
