//! The corners of a maze's walls, and which of them a cell can reach directly.
//!
//! A corner is an open cell with a wall diagonally beside it, and both cells between them open.
//! A cheapest route, pulled taut, bends only at corners, and only at those that it grazes: one
//! heading south-east or north-west grazes those whose wall is to the north-east or south-west.
//! So it is a chain of spans, each of which is either straight, or holds no wall and no other
//! corner of its slant on any cheapest way across. Those spans are the links of the corner graph.

use super::span::{Span, Ways};
use crate::index::bits::{Bits, RankedBits, ones, zero_bytes};
use crate::index::meter::{Budget, Meter};
use crate::maze::{Cell, Grid};

/// Bit sets over the maze and a wall around it. Those that come in twos are by slant: 0 for
/// south-east and north-west, 1 for the other two.
pub struct Corners {
    pub ways: Ways,
    /// The length of a row and of a column, with the added wall.
    width: usize,
    height: usize,
    walls: usize,
    open: Bits,
    /// Set at each corner, whose rank is its number.
    numbers: RankedBits,
    /// Walls, and the corners that a slant grazes.
    stops_by_row: [Bits; 2],
    stops_by_column: [Bits; 2],
}

/// A cell's place in the bit sets that run by row and by column.
#[derive(Clone, Copy)]
struct Place {
    by_row: usize,
    by_column: usize,
}

/// Scanning this many cells, 64 at a time, counts as a unit of work.
const CELLS_PER_WORK: usize = 256;

const SOUTH: Span = Span::new(1, 0);
const EAST: Span = Span::new(0, 1);

impl Corners {
    pub fn memory_bound(maze: &Grid) -> usize {
        // Eight bit sets, and the ranks of one.
        (maze.width() as usize + 2) * (maze.height() as usize + 2) * 9 / 8 + 128
    }

    /// Takes `Ways::Four` where no diagonal step is legal.
    pub fn find(maze: &Grid, ways: Ways, meter: &mut Meter) -> Option<Self> {
        let (width, height) = (maze.width() as usize + 2, maze.height() as usize + 2);
        let count = width * height;
        let (mut open, mut walls) = (Bits::zeros(count), 0);
        for (row, cells) in maze.cells().chunks(width - 2).enumerate() {
            for (first, cells) in (0..).step_by(64).zip(cells.chunks(64)) {
                meter.spend(8)?;
                let word = zero_bytes(cells);
                open.insert((row + 1) * width + 1 + first, word);
                walls += cells.len() - word.count_ones() as usize;
            }
        }

        let mut grazed = [Bits::zeros(count), Bits::zeros(count)];
        let mut stops_by_row = grazed.clone();
        let mut stops_by_column = grazed.clone();
        let mut any_square = 0;
        for at in (0..count).step_by(64) {
            meter.spend(64)?;
            let [west, here, east] = [open.behind(at, 1), open.from(at), open.from(at + 1)];
            let [nw, north, ne] = [width + 1, width, width - 1].map(|back| open.behind(at, back));
            let [sw, south, se] = [width - 1, width, width + 1].map(|on| open.from(at + on));
            any_square |= here & east & south & se;
            let corners = [
                here & (north & east & !ne | south & west & !sw),
                here & (north & west & !nw | south & east & !se),
            ];
            for slant in 0..2 {
                let stops = (corners[slant] | !here) & u64::MAX >> (at + 64).saturating_sub(count);
                grazed[slant].insert(at, corners[slant]);
                stops_by_row[slant].insert(at, stops);
                for place in ones(at, stops) {
                    let (row, col) = (place as u32 / width as u32, place as u32 % width as u32);
                    stops_by_column[slant].set(col as usize * height + row as usize);
                }
            }
        }
        let corners = Bits::from_words(count, |at| grazed[0].from(at) | grazed[1].from(at));
        Some(Self {
            ways: if any_square == 0 { Ways::Four } else { ways },
            width,
            height,
            walls,
            open,
            numbers: RankedBits::new(corners),
            stops_by_row,
            stops_by_column,
        })
    }

    pub fn count(&self) -> usize {
        self.numbers.count()
    }

    /// Whether the maze is an open floor with many specks of wall, rather than with lines or blocks.
    pub fn are_of_specks(&self) -> bool {
        const MANY: usize = 4096;
        self.count() > MANY && 2 * self.count() > 3 * self.walls
    }

    pub fn bytes(&self) -> usize {
        5 * self.open.bytes() + self.numbers.bytes()
    }

    /// Every corner, in the order of their numbers.
    pub fn cells(&self) -> impl Iterator<Item = Cell> {
        let words = (0..self.width * self.height).step_by(64);
        (words.flat_map(|at| ones(at, self.numbers.bits.from(at))))
            .map(|at| Cell::new((at / self.width) as u32 - 1, (at % self.width) as u32 - 1))
    }

    /// Reports a corner's links to later corners.
    pub fn links_onward(
        &self,
        corner: Cell,
        budget: &mut Budget,
        mut found: impl FnMut(u32, Span),
    ) -> Option<()> {
        let (from, found) = (self.place(corner), &mut found);
        for heading in [SOUTH, EAST] {
            self.look_straight(from, heading, budget, found)?;
        }
        if self.stops_by_row[0].get(from.by_row) {
            self.sweep::<1, 1>(from, budget, found)?;
        }
        if self.stops_by_row[1].get(from.by_row) {
            self.sweep::<1, -1>(from, budget, found)?;
        }
        Some(())
    }

    /// Reports the corners at which a route from any open cell may first bend.
    pub fn links_around(
        &self,
        cell: Cell,
        budget: &mut Budget,
        mut found: impl FnMut(u32, Span),
    ) -> Option<()> {
        let (from, found) = (self.place(cell), &mut found);
        for heading in [SOUTH, EAST, SOUTH.reversed(), EAST.reversed()] {
            self.look_straight(from, heading, budget, found)?;
        }
        self.sweep::<1, 1>(from, budget, found)?;
        self.sweep::<1, -1>(from, budget, found)?;
        self.sweep::<-1, 1>(from, budget, found)?;
        self.sweep::<-1, -1>(from, budget, found)
    }

    /// Whether the way that [`Span::moves`] gives is clear.
    pub fn is_clear(&self, from: Cell, span: Span, budget: &mut Budget) -> Option<bool> {
        let mut at = self.place(from);
        for (step, count) in span.moves(self.ways) {
            let (down, right) = step.delta();
            let steps = 0..count;
            let taken = steps
                .take_while(|_| self.step(&mut at, Span::new(down, right)))
                .count();
            budget.spend(taken / 4)?;
            if taken < count {
                return Some(false);
            }
        }
        Some(true)
    }

    fn look_straight(
        &self,
        from: Place,
        heading: Span,
        budget: &mut Budget,
        found: &mut impl FnMut(u32, Span),
    ) -> Option<()> {
        let clear = self.run(from, heading, 0, usize::MAX);
        let clear = self.run(from, heading, 1, clear);
        self.report(from, heading.times(clear + 1), found);
        budget.spend(1 + clear / CELLS_PER_WORK)
    }

    /// Covers a quarter of the compass. It takes one vertical or diagonal step after another and
    /// looks sideways after each, but never as far as a stop that it has already seen.
    fn sweep<const DOWN: i32, const RIGHT: i32>(
        &self,
        from: Place,
        budget: &mut Budget,
        found: &mut impl FnMut(u32, Span),
    ) -> Option<()> {
        let (vertical, horizontal) = (Span::new(DOWN, 0), Span::new(0, RIGHT));
        let slant = usize::from(DOWN != RIGHT);
        let mut across = self.run(from, horizontal, slant, usize::MAX);
        let mut along = self.run(from, vertical, slant, usize::MAX);
        budget.spend(1 + (across + along) / CELLS_PER_WORK)?;
        let mut look = |at: Place, so_far: Span, side: Span, reach: &mut usize| {
            let clear = self.run(at, side, slant, *reach);
            if clear < *reach {
                self.report(from, so_far.plus(side.times(clear + 1)), found);
                *reach = clear;
            }
        };
        if self.ways == Ways::Four {
            for so_far in (1..=along).map(|count| vertical.times(count)) {
                if across == 0 {
                    break;
                }
                look(self.shifted(from, so_far), so_far, horizontal, &mut across);
                budget.spend(1 + across / CELLS_PER_WORK)?;
            }
            return Some(());
        }
        let diagonal = Span::new(DOWN, RIGHT);
        let (mut at, mut so_far) = (from, diagonal);
        while self.step(&mut at, diagonal) {
            if self.stops_by_row[slant].get(at.by_row) {
                self.report(from, so_far, found);
                break;
            }
            if across > 0 {
                look(at, so_far, horizontal, &mut across);
            }
            if along > 0 {
                look(at, so_far, vertical, &mut along);
            }
            budget.spend(2 + (across + along) / CELLS_PER_WORK)?;
            so_far = so_far.plus(diagonal);
        }
        Some(())
    }

    /// Reports the stop at the end of a span, unless it is a wall.
    fn report(&self, from: Place, span: Span, found: &mut impl FnMut(u32, Span)) {
        let stop = self.shifted(from, span).by_row;
        if self.open.get(stop) {
            found(self.numbers.rank(stop), span);
        }
    }

    /// The number of cells before the next stop in a straight line, up to `limit`.
    fn run(&self, from: Place, heading: Span, slant: usize, limit: usize) -> usize {
        let (stops, place) = match heading.down {
            0 => (&self.stops_by_row[slant], from.by_row),
            _ => (&self.stops_by_column[slant], from.by_column),
        };
        if heading.down + heading.right > 0 {
            stops.zeros_after(place, limit)
        } else {
            stops.zeros_before(place, limit)
        }
    }

    /// Takes a step, and says whether it was legal.
    fn step(&self, at: &mut Place, step: Span) -> bool {
        let is_open = |span| self.open.get(self.shifted(*at, span).by_row);
        let is_legal =
            is_open(step) && is_open(Span::new(step.down, 0)) && is_open(Span::new(0, step.right));
        *at = self.shifted(*at, step);
        is_legal
    }

    fn place(&self, cell: Cell) -> Place {
        let (row, col) = (cell.row as usize + 1, cell.col as usize + 1);
        Place {
            by_row: row * self.width + col,
            by_column: col * self.height + row,
        }
    }

    fn shifted(&self, from: Place, span: Span) -> Place {
        let (down, right) = (span.down as isize, span.right as isize);
        Place {
            by_row: (from.by_row).wrapping_add_signed(down * self.width as isize + right),
            by_column: (from.by_column).wrapping_add_signed(right * self.height as isize + down),
        }
    }
}
