//! First in, first out.

use crate::search::workspace::{growth, held};

/// The most entries that one visit adds.
const ROOM: usize = 8;

/// A queue that slides down its buffer instead of wrapping, so that it stays in the cache.
#[derive(Debug, Default)]
pub struct Queue {
    slots: Vec<u32>,
    head: usize,
    tail: usize,
    most: usize,
}

impl Queue {
    pub fn bytes_for(entries: usize) -> usize {
        (entries + ROOM) * size_of::<u32>()
    }

    pub fn bytes(&self) -> usize {
        held(&self.slots)
    }

    /// Empties the queue for a search that adds at most `entries` in all.
    pub fn reset(&mut self, entries: usize) {
        (self.head, self.tail, self.most) = (0, 0, entries + ROOM);
    }

    pub fn len(&self) -> usize {
        self.tail - self.head
    }

    pub fn push(&mut self, entry: usize) {
        if self.tail >= self.slots.len() {
            self.make_room();
        }
        self.slots[self.tail] = entry as u32;
        self.tail += 1;
    }

    /// The queue must not be empty.
    pub fn front(&self) -> usize {
        self.slots[self.head] as usize
    }

    pub fn drop_front(&mut self) {
        self.head += 1;
    }

    #[cold]
    fn make_room(&mut self) {
        let length = self.slots.len();
        if self.head > length / 2 {
            self.slots.copy_within(self.head..self.tail, 0);
            (self.head, self.tail) = (0, self.len());
        } else {
            let more = growth(length, self.most);
            self.slots.reserve_exact(more);
            self.slots.resize(length + more, 0);
        }
    }
}
