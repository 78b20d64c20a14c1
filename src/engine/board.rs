//! A maze that has been admitted for searching.

use std::sync::{Arc, OnceLock};

use super::{Engine, Lease, indexes::Indexes};
use crate::error::Result;
use crate::maze::{MARGIN, Maze, Task};
use crate::search::Terrain;

/// One version of a maze, which never changes: a call that holds it sees it throughout.
pub struct Board {
    terrain: Terrain,
    /// Made when a query first has an endpoint in the margin.
    open_margin: OnceLock<Terrain>,
    /// 0 unless the maze is stored.
    pub version: i64,
    /// Present if the maze is stored.
    pub(super) indexes: Option<Box<Indexes>>,
    lease: Lease,
}

impl Board {
    pub fn maze(&self) -> &Maze {
        self.terrain.maze()
    }

    pub(super) fn cells(&self) -> usize {
        self.maze().cells().len()
    }

    /// The terrain to search. An open margin is as large, and takes a pass over the cells at first.
    pub(super) fn terrain(&self, open_margin: bool) -> &Terrain {
        if !open_margin {
            return &self.terrain;
        }
        (self.open_margin).get_or_init(|| Terrain::new(self.maze().with_open_margin()))
    }

    pub(super) fn terrain_for(&self, task: &Task) -> &Terrain {
        self.terrain(task.uses_margin(self.maze()))
    }

    /// The memory that it may come to hold, with the indexes built so far.
    pub(super) fn bytes(&self) -> usize {
        self.lease.bytes() + self.indexes.as_ref().map_or(0, |indexes| indexes.bytes())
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
    pub async fn admit(&self, maze: Maze, lease: Lease) -> Result<Arc<Board>> {
        self.board(maze, lease, 0, None).await
    }

    pub(super) async fn board(
        &self,
        maze: Maze,
        mut lease: Lease,
        version: i64,
        indexes: Option<Box<Indexes>>,
    ) -> Result<Arc<Board>> {
        let terrains = 1 + usize::from(memchr::memchr(MARGIN, maze.cells()).is_some());
        let terrain = Terrain::new(maze);
        let bytes = terrains * terrain.memory_bound();
        if indexes.is_some() || lease.bytes() < bytes {
            lease.shrink_to(terrain.maze().bytes());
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
            terrain,
            open_margin: OnceLock::new(),
            version,
            indexes,
            lease,
        }))
    }
}
