//! Keeps search memory between queries, because touching fresh pages often costs more than a search.

use std::sync::Mutex;

use super::lock;
use super::query::WorkspacePool;
use super::search::grid::Workspace;

/// A search may be given a workspace that is this much larger than twice its memory bound.
const SLACK_BYTES: usize = 64 << 10;

/// A pool of idle workspaces, which the library and the server both use. Threads can share it.
pub struct Workspaces {
    /// Each workspace with its size, from the least to the most recently used.
    idle: Mutex<Vec<(usize, Workspace)>>,
    max_bytes: usize,
    max_count: usize,
}

impl Workspaces {
    /// An empty pool that keeps at most `max_count` workspaces, of `max_bytes` in total.
    pub fn new(max_bytes: usize, max_count: usize) -> Self {
        Self {
            idle: Mutex::default(),
            max_bytes,
            max_count,
        }
    }

    /// The largest workspace that a search with this memory bound may be given.
    pub fn largest_for(bytes: usize) -> usize {
        bytes.saturating_mul(2).saturating_add(SLACK_BYTES)
    }

    /// Takes the largest idle workspace that is not much larger than `bytes`, or makes a new one.
    pub fn take(&self, bytes: usize) -> Workspace {
        let max_bytes = Self::largest_for(bytes);
        let mut idle = lock(&self.idle);
        let fitting = (0..idle.len()).filter(|&index| idle[index].0 <= max_bytes);
        match fitting.max_by_key(|&index| idle[index].0) {
            Some(index) => idle.remove(index).1,
            None => Workspace::default(),
        }
    }

    /// Returns a workspace to the pool, which evicts the least recently used ones if it is full.
    pub fn give_back(&self, workspace: Workspace) {
        let bytes = workspace.bytes();
        if bytes > self.max_bytes {
            return;
        }
        let mut evicted = Vec::new();
        let mut idle = lock(&self.idle);
        idle.push((bytes, workspace));
        while idle.len() > self.max_count
            || idle.iter().map(|(bytes, _)| bytes).sum::<usize>() > self.max_bytes
        {
            evicted.push(idle.remove(0));
        }
        // Freeing large blocks is slow, so the lock is released first.
        drop(idle);
    }
}

/// Lends workspaces of any size, for a caller that has no memory budget.
impl WorkspacePool for Workspaces {
    fn take(&self) -> Workspace {
        Self::take(self, usize::MAX)
    }

    fn give_back(&self, workspace: Workspace) {
        Self::give_back(self, workspace);
    }
}
