//! Breadth-first search from both ends, for four-way mazes of narrow corridors and one goal.
//!
//! In a corridor the way on is a coin toss to the processor, so nothing here branches on it: a
//! visit queues every exit but the way back, unchecked, and the rare cell that comes up twice is
//! dropped then. Until a cell is reached its mark holds its exits, so that a visit waits for
//! memory once, and only the parts of the maze that the search comes to are prepared.
//!
//! Invariant: a side gives up its turn only at the end of a depth. So the first cell that both
//! sides reach lies on a shortest route.

use std::hint::select_unpredictable;

use crate::maze::Cell;
use crate::search::frontier::Queue;
use crate::search::marks::{BACKWARD, ORIGIN, REACHED};
use crate::search::moves::{Moves, Strides, move_from_bits};
use crate::search::route::Trail;
use crate::search::workspace::Scratch;
use crate::search::{Floor, Meter, Progress};

/// The mark of each side's cells.
const SIDES: [u8; 2] = [REACHED, REACHED | BACKWARD];

/// Where a mark without `REACHED` keeps its cell's exits.
const EXITS_SHIFT: u8 = 4;

/// The fewest visits that a side makes before the smaller frontier is chosen again.
const TURN: usize = 128;

/// For each arrival, the straight moves other than its opposite.
const NOT_BACK: [u8; 4] = [0b1101, 0b1110, 0b0111, 0b1011];

/// A queue entry is a cell's offset, then two bits for the move into it. For each set of exits,
/// this holds what to add to a cell's shifted offset to make their entries, and how many they are.
struct Offspring {
    entries: [[u32; 4]; 16],
    counts: [u8; 16],
}

impl Offspring {
    fn new(strides: &Strides) -> Self {
        let (mut entries, mut counts) = ([[0; 4]; 16], [0; 16]);
        for exits in 0..16 {
            for (entry, step) in entries[exits].iter_mut().zip(Moves(exits as u8)) {
                *entry = (strides.after(0, step) << 2) as u32 | step as u32;
                counts[exits] += 1;
            }
        }
        Self { entries, counts }
    }

    /// Fills all four slots, and returns how many of them count.
    fn write(&self, cell: usize, exits: u8, slots: &mut [u32]) -> usize {
        let exits = usize::from(exits & 15);
        slots[..4]
            .copy_from_slice(&self.entries[exits].map(|to| to.wrapping_add((cell << 2) as u32)));
        self.counts[exits].into()
    }
}

/// Writes the exits of the cells from offset `first` on into their blank marks.
#[inline(never)]
fn write_exits(floor: &Floor, barred: &[u8], first: usize, marks: &mut [u8]) {
    let cells = marks.len().min(floor.cells() - first);
    let marks = &mut marks[..cells];
    floor.write_four_neighbours(first, marks);
    for (mark, barred) in marks
        .iter_mut()
        .zip(barred.get(first..).unwrap_or_default())
    {
        *mark &= !barred;
    }
    for mark in marks {
        *mark <<= EXITS_SHIFT;
    }
}

pub struct Corridors {
    side: usize,
    left_in_turn: usize,
    left_at_depth: usize,
}

impl Corridors {
    /// Sets out from the starts and from the goals, which are all free and distinct.
    pub fn new(
        floor: &Floor,
        ends: [impl Iterator<Item = Cell>; 2],
        scratch: &mut Scratch,
    ) -> Self {
        scratch.mark_goals(floor.maze(), []);
        let (strides, barred) = (Strides::new(floor.maze()), scratch.barred.as_slice());
        let fill = |first, marks: &mut [u8]| write_exits(floor, barred, first, marks);
        let mut marks = scratch.marks.edit();
        for ((origins, side), queue) in ends.into_iter().zip(SIDES).zip(&mut scratch.queues) {
            queue.reset(Self::most_entries(floor));
            for origin in origins.map(|cell| floor.maze().offset(cell)) {
                let exits = Moves(marks.get_or_fill(origin, fill) >> EXITS_SHIFT);
                marks.amend(origin, side | ORIGIN);
                for step in exits {
                    queue.push(strides.after(origin, step) << 2 | step as usize);
                }
            }
        }
        Self {
            side: 0,
            left_in_turn: 0,
            left_at_depth: 0,
        }
    }

    fn widest_frontier(floor: &Floor) -> usize {
        floor.cells() / 16 + 32
    }

    fn most_entries(floor: &Floor) -> usize {
        Self::widest_frontier(floor) + 6 * TURN
    }

    pub fn bytes_for(floor: &Floor) -> usize {
        2 * Queue::bytes_for(Self::most_entries(floor))
    }

    /// `None` if the maze is too open after all, and the queues would outgrow their bound.
    pub fn advance(
        &mut self,
        floor: &Floor,
        scratch: &mut Scratch,
        meter: &mut Meter,
    ) -> Option<Progress<Trail>> {
        let (strides, barred) = (Strides::new(floor.maze()), scratch.barred.as_slice());
        let fill = |first, marks: &mut [u8]| write_exits(floor, barred, first, marks);
        let (offspring, mut marks) = (Offspring::new(&strides), scratch.marks.edit());
        while meter.has_budget() {
            if self.left_in_turn == 0 {
                let lengths = scratch.queues.each_ref().map(Queue::len);
                if self.left_at_depth == 0 {
                    (self.side, self.left_in_turn) = (usize::from(lengths[1] < lengths[0]), TURN);
                } else {
                    self.left_in_turn = self.left_at_depth.min(TURN);
                }
                if lengths[self.side] > Self::widest_frontier(floor) {
                    return None;
                }
            }
            let (side, burst) = (SIDES[self.side], self.left_in_turn.min(meter.budget));
            self.left_in_turn -= burst;
            meter.charge(burst);

            let (slots, waiting) = scratch.queues[self.side].with_room(3 * burst + 1);
            let (mut head, mut tail) = (waiting.start, waiting.end);
            let mut depth_end = head + self.left_at_depth;
            for done in 0..burst {
                depth_end = select_unpredictable(head == depth_end, tail, depth_end);
                if head == tail {
                    meter.visits += done;
                    return Some(Progress::Exhausted);
                }
                let (cell, step) = (
                    slots[head] as usize >> 2,
                    move_from_bits(slots[head] as u8 & 3),
                );
                head += 1;
                let mark = marks.get_or_fill(cell, fill);
                if mark & REACHED == 0 {
                    marks.amend(cell, side | step as u8);
                    let onward = (mark >> EXITS_SHIFT) & NOT_BACK[step as usize];
                    tail += offspring.write(cell, onward, &mut slots[tail..]);
                } else if (mark ^ side) & BACKWARD != 0 {
                    meter.visits += done;
                    return Some(Progress::Reached(match self.side {
                        0 => Trail::Meeting(strides.before(cell, step), step),
                        _ => Trail::Meeting(cell, step.opposite()),
                    }));
                }
            }
            (*waiting, self.left_at_depth) = (head..tail, depth_end - head);
            meter.visits += burst;
        }
        Some(Progress::Paused)
    }
}
