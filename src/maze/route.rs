//! Routes as text: the one way to write them, and the one way to read them.

use std::f64::consts::SQRT_2;

use super::{Cell, Move};

/// One step of a route.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Step {
    Move(Move),
    /// A link, by its target.
    Link(Cell),
    /// In a fleet, a tick spent in place.
    Wait,
}

impl Step {
    /// Where it leads.
    pub fn from(self, cell: Cell) -> Cell {
        match self {
            Self::Move(step) => step.from(cell),
            Self::Link(target) => target,
            Self::Wait => cell,
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Route {
    pub letters: String,
    pub steps: usize,
    /// How many of the steps are diagonal.
    pub diagonals: usize,
}

impl Route {
    /// The length of a route that has only moves.
    pub fn length(&self) -> f64 {
        (self.steps - self.diagonals) as f64 + self.diagonals as f64 * SQRT_2
    }
}

const BLOCK: usize = 64;

/// Each move's letters, repeated to fill a block.
static BLOCKS: [[u8; BLOCK]; 8] = {
    let mut blocks = [[0; BLOCK]; 8];
    let mut place = 0;
    while place < 8 * BLOCK {
        let letters = Move::ALL[place / BLOCK].letters().as_bytes();
        blocks[place / BLOCK][place % BLOCK] = letters[place % letters.len()];
        place += 1;
    }
    blocks
};

/// Writes a route. A search that follows its trail from the end writes `BACKWARD`, last step first,
/// then calls [`Self::turn_round`], after which it may go on forward.
#[derive(Debug, Default)]
pub struct RouteBuilder {
    letters: Vec<u8>,
    /// The buffer doubles, but not past this unless it must.
    most_bytes: usize,
    diagonals: usize,
    /// The letters of links, beyond one each.
    link_letters: usize,
}

impl RouteBuilder {
    /// The most letters that a link takes.
    pub const LINK_BYTES: usize = "[1073741823,1073741823]".len();

    /// A builder whose memory stays within `most_bytes`, if the route does.
    pub fn within(most_bytes: usize) -> Self {
        Self {
            most_bytes,
            ..Self::default()
        }
    }

    /// A builder that need not grow for a route of this many letters.
    pub fn with_capacity(bytes: usize) -> Self {
        Self {
            letters: Vec::with_capacity(bytes + BLOCK),
            ..Self::default()
        }
    }

    #[inline]
    pub fn push<const BACKWARD: bool>(&mut self, step: Move) {
        self.make_room(if step.is_diagonal() { 4 } else { 1 });
        if step.is_diagonal() {
            (self.letters).extend_from_slice(&diagonal_letters::<BACKWARD>(step));
            self.diagonals += 1;
        } else {
            self.letters.push(b"SNEW"[step as usize]);
        }
    }

    /// The same move, `count` times.
    #[inline]
    pub fn repeat<const BACKWARD: bool>(&mut self, step: Move, count: usize) {
        let written = self.letters.len();
        if step.is_diagonal() {
            self.make_room(4 * count);
            self.letters.resize(written + 4 * count, 0);
            (self.letters[written..].as_chunks_mut().0).fill(diagonal_letters::<BACKWARD>(step));
            self.diagonals += count;
        } else {
            self.make_room(count);
            self.letters.resize(written + count, b"SNEW"[step as usize]);
        }
    }

    /// As [`Self::repeat`] forward, but quicker, as it writes whole blocks and cuts the last one
    /// back. So it suits [`Self::with_capacity`], and not [`Self::within`].
    #[inline]
    pub fn run(&mut self, step: Move, count: usize) {
        let diagonals = usize::from(step.is_diagonal()) * count;
        let end = self.letters.len() + count + 3 * diagonals;
        loop {
            self.letters.extend_from_slice(&BLOCKS[step as usize]);
            if self.letters.len() >= end {
                break;
            }
        }
        self.letters.truncate(end);
        self.diagonals += diagonals;
    }

    /// Straight moves, already written as letters.
    pub fn append_straight(&mut self, letters: &[u8]) {
        self.make_room(letters.len());
        self.letters.extend_from_slice(letters);
    }

    pub fn link<const BACKWARD: bool>(&mut self, target: Cell) {
        let mut letters = format!("[{},{}]", target.row, target.col).into_bytes();
        if BACKWARD {
            letters.reverse();
        }
        self.make_room(letters.len());
        self.letters.extend_from_slice(&letters);
        self.link_letters += letters.len() - 1;
    }

    pub fn wait(&mut self) {
        self.make_room(1);
        self.letters.push(b'.');
    }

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
    fn make_room(&mut self, bytes: usize) {
        if self.letters.capacity() - self.letters.len() < bytes {
            self.grow(bytes);
        }
    }

    #[cold]
    fn grow(&mut self, bytes: usize) {
        let doubling = self.letters.len().max(64);
        let room = self.most_bytes.saturating_sub(self.letters.len());
        let more = if room >= bytes {
            doubling.min(room)
        } else {
            doubling
        };
        self.letters.reserve_exact(more.max(bytes));
    }
}

#[inline]
fn diagonal_letters<const BACKWARD: bool>(step: Move) -> [u8; 4] {
    let mut letters = [*b"(SE)", *b"(NW)", *b"(SW)", *b"(NE)"][step as usize - 4];
    if BACKWARD {
        letters.reverse();
    }
    letters
}

/// Reads a route's steps. Text that is no step gives one `None` and ends the reading.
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
