//! A maze that has been admitted for searching.

use std::sync::{Arc, OnceLock};

use super::{Engine, Lease, indexes::Indexes};
use crate::error::Result;
use crate::maze::{Grid, MARGIN, Task};
use crate::search::Floor;

/// One version of a maze, which never changes: a call that holds it sees it throughout.
pub struct Board {
    floor: Floor,
    /// Made when a query first has an endpoint in the margin.
    open_margin: OnceLock<Floor>,
    /// 0 unless the maze is stored.
    pub version: i64,
    /// Present if the maze is stored.
    pub(super) indexes: Option<Box<Indexes>>,
    lease: Lease,
}

impl Board {
    pub fn maze(&self) -> &Grid {
        self.floor.maze()
    }

    pub(super) fn cells(&self) -> usize {
        self.maze().cells().len()
    }

    /// The floor to search. An open margin is as large, and takes a pass over the cells at first.
    pub(super) fn floor(&self, open_margin: bool) -> &Floor {
        if !open_margin {
            return &self.floor;
        }
        (self.open_margin).get_or_init(|| Floor::new(self.maze().with_open_margin()).unwrap())
    }

    pub(super) fn floor_for(&self, task: &Task) -> &Floor {
        self.floor(task.uses_margin(self.maze()))
    }

    /// The memory that it may come to hold, with the indexes built so far.
    pub(super) fn bytes(&self) -> usize {
        self.lease.bytes() + self.indexes.as_ref().map_or(0, |indexes| indexes.bytes())
    }

    /// Stops all work in the background, for a board that has left the cache.
    pub(super) fn retire(&self) {
        self.indexes.iter().for_each(|indexes| indexes.retire());
    }

    /// The memory that would be freed if its one call ended.
    pub(super) fn bytes_if_inline(&self) -> usize {
        if self.indexes.is_some() {
            0
        } else {
            self.bytes()
        }
    }
}

impl Engine {
    /// Admits a maze that came with a call. `lease` covers the maze alone.
    pub async fn admit(&self, maze: Grid, lease: Lease) -> Result<Arc<Board>> {
        self.board(maze, lease, 0, None).await
    }

    /// Admits a version of a stored maze, which takes over what still holds of the previous one.
    pub(super) async fn admit_version(
        &self,
        maze: Grid,
        lease: Lease,
        version: i64,
        previous: Option<Arc<Board>>,
    ) -> Result<Arc<Board>> {
        let indexes = Indexes::after(previous.as_deref());
        self.board(maze, lease, version, Some(indexes)).await
    }

    /// Begins on the indexes that a newly stored maze is likeliest to need, unless others wait.
    pub(super) fn anticipate(self: &Arc<Self>, board: &Arc<Board>) {
        if self.index_turn.try_lock().is_ok() {
            self.want_indexes(board, crate::maze::Diagonal::Never);
        }
    }

    pub(super) async fn board(
        &self,
        maze: Grid,
        mut lease: Lease,
        version: i64,
        indexes: Option<Box<Indexes>>,
    ) -> Result<Arc<Board>> {
        let floors = 1 + usize::from(memchr::memchr(MARGIN, maze.cells()).is_some());
        let floor = Floor::new(maze).unwrap();
        let bytes = floors * floor.memory_bound();
        if indexes.is_some() || lease.bytes() < bytes {
            lease.shrink_to(floor.maze().bytes());
            lease = match indexes {
                Some(_) => {
                    self.admission
                        .unreserved_memory(bytes + size_of::<Indexes>())
                        .await?
                }
                None => self.admission.memory(bytes).await?,
            };
        } else {
            lease.shrink_to(bytes);
        }
        Ok(Arc::new(Board {
            floor,
            open_margin: OnceLock::new(),
            version,
            indexes,
            lease,
        }))
    }
}
