//! The stored mazes that are in memory, the least recently used leaving first.

use std::collections::HashMap;
use std::sync::atomic::{AtomicBool, AtomicI64, AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex};
use std::time::Instant;

use super::{Board, lock};
use crate::error::Error;

pub struct Cache {
    slots: Mutex<HashMap<String, Arc<Slot>>>,
    pub max_bytes: usize,
    uses: AtomicU64,
    hits: AtomicU64,
    misses: AtomicU64,
}

pub struct CacheStats {
    pub mazes: usize,
    pub bytes: usize,
    pub hits: u64,
    pub misses: u64,
}

/// One name's place in the cache. It exists from before the maze is first read, so that a write
/// which overtakes the read can leave word in `floor`.
#[derive(Default)]
pub struct Slot {
    board: Mutex<Option<Arc<Board>>>,
    /// The database is known to hold at least this version.
    floor: AtomicI64,
    last_used: AtomicU64,
    /// Held while a new version is made. It keeps the last failure, for those who waited behind it.
    pub updating: Arc<tokio::sync::Mutex<Option<(Instant, Error)>>>,
    pub compacting: AtomicBool,
}

impl Slot {
    /// The board, even if it is known to be out of date.
    pub fn held(&self) -> Option<Arc<Board>> {
        lock(&self.board).clone()
    }

    /// The board, if it has reached `min_version` and no later one is known of.
    pub fn current(&self, min_version: i64) -> Option<Arc<Board>> {
        let needed = min_version.max(self.floor.load(Relaxed));
        self.held().filter(|board| board.version >= needed)
    }

    pub fn raise_floor(&self, version: i64) {
        self.floor.fetch_max(version, Relaxed);
    }

    /// Keeps the later of `board` and the one held.
    pub fn install(&self, board: &Arc<Board>) {
        let mut held = lock(&self.board);
        if held
            .as_ref()
            .is_none_or(|held| held.version < board.version)
        {
            retire(held.replace(board.clone()).as_deref());
        }
    }

    fn bytes(&self) -> usize {
        lock(&self.board).as_ref().map_or(0, |board| board.bytes())
    }
}

impl Drop for Slot {
    fn drop(&mut self) {
        retire(lock(&self.board).as_deref());
    }
}

fn retire(board: Option<&Board>) {
    board.inspect(|board| board.retire());
}

impl Cache {
    pub fn new(max_bytes: usize) -> Self {
        Self {
            slots: Mutex::default(),
            max_bytes,
            uses: AtomicU64::new(0),
            hits: AtomicU64::new(0),
            misses: AtomicU64::new(0),
        }
    }

    pub fn find(&self, name: &str) -> Option<Arc<Slot>> {
        lock(&self.slots).get(name).cloned()
    }

    /// The slot for `name`, made if need be. Unless it is filled, the next trim takes it away.
    pub fn slot(&self, name: &str) -> Arc<Slot> {
        let slot = lock(&self.slots)
            .entry(name.to_owned())
            .or_default()
            .clone();
        self.touch(&slot);
        slot
    }

    /// A board that can be served without asking the database.
    pub fn get(&self, name: &str, min_version: i64) -> Option<Arc<Board>> {
        let board = self.find(name).and_then(|slot| {
            self.touch(&slot);
            slot.current(min_version)
        });
        let counter = if board.is_some() {
            &self.hits
        } else {
            &self.misses
        };
        counter.fetch_add(1, Relaxed);
        board
    }

    pub fn remove(&self, name: &str) {
        lock(&self.slots).remove(name);
    }

    pub fn retain(&self, mut keep: impl FnMut(&str, &Slot) -> bool) {
        lock(&self.slots).retain(|name, slot| keep(name, slot));
    }

    pub fn is_empty(&self) -> bool {
        lock(&self.slots).is_empty()
    }

    /// Drops unused empty slots, then the least recently used mazes until the rest fit.
    pub fn trim(&self) {
        self.shrink_to(self.max_bytes);
    }

    pub fn shrink_to(&self, target: usize) {
        let mut slots = lock(&self.slots);
        let mut total = 0;
        slots.retain(|_, slot| {
            let bytes = slot.bytes();
            let fits = bytes <= self.max_bytes;
            total += if fits { bytes } else { 0 };
            fits && (bytes > 0 || Arc::strong_count(slot) > 1)
        });
        while total > target {
            let oldest = slots
                .iter()
                .min_by_key(|(_, slot)| slot.last_used.load(Relaxed));
            let Some((name, bytes)) = oldest.map(|(name, slot)| (name.clone(), slot.bytes()))
            else {
                break;
            };
            total = total.saturating_sub(bytes);
            slots.remove(&name);
        }
    }

    pub fn stats(&self) -> CacheStats {
        let sizes: Vec<_> = lock(&self.slots)
            .values()
            .map(|slot| slot.bytes())
            .collect();
        CacheStats {
            mazes: sizes.iter().filter(|&&bytes| bytes > 0).count(),
            bytes: sizes.iter().sum(),
            hits: self.hits.load(Relaxed),
            misses: self.misses.load(Relaxed),
        }
    }

    fn touch(&self, slot: &Slot) {
        slot.last_used
            .store(self.uses.fetch_add(1, Relaxed), Relaxed);
    }
}
