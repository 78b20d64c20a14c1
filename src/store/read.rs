//! Reading stored mazes, and learning which have changed.

use super::connection::{Transaction, in_time};
use super::{Info, Store, codec, not_found, schema, unavailable};
use crate::error::Result;
use crate::maze::Grid;

/// The versions of the latest write of any kind, and of the latest delete.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Clock {
    pub last_write: i64,
    pub last_delete: i64,
}

/// A stored maze's row.
pub struct Head {
    pub version: i64,
    pub(super) snapshot_version: i64,
    pub(super) height: u32,
    pub(super) width: u32,
    pub(super) layers: i64,
    /// Its size, stored or in memory, with every edit applied.
    pub bytes: usize,
    pub(super) log_weight: i64,
}

/// What it takes to bring a maze up to `version`.
pub struct Record {
    pub version: i64,
    /// Absent if the reader's own copy will do as the base.
    snapshot: Option<Vec<u8>>,
    edits: Vec<u8>,
}

impl Record {
    /// The maze at this version, given the copy whose version was passed to [`Store::read`].
    pub fn into_maze(self, held: Option<&Grid>) -> Result<Grid> {
        let base = match self.snapshot {
            Some(data) => codec::decode_maze(&data),
            None => held.cloned(),
        };
        let mut maze = codec::or_damaged(base)?;
        maze.apply(&codec::or_damaged(codec::decode_edits(&self.edits, &maze))?);
        Ok(maze)
    }
}

impl Store {
    pub async fn head(&self, name: &str) -> Result<Head> {
        in_time(0, async {
            let (mut view, head) = self.view_of(name).await?;
            clock(&mut view).await?;
            view.commit().await?;
            Ok(head)
        })
        .await
    }

    /// Reads what a copy at version `held` lacks; 0 reads all. `bytes` is as in [`Head`].
    pub async fn read(&self, name: &str, held: i64, bytes: usize) -> Result<Record> {
        in_time(bytes, async {
            let (mut view, head) = self.view_of(name).await?;
            let mut snapshot = None;
            if held < head.snapshot_version {
                snapshot = sqlx::query_scalar("SELECT data FROM labyrinth_snapshots WHERE name = $1")
                    .bind(name)
                    .fetch_optional(view.sql())
                    .await?;
            }
            let edits: Vec<Vec<u8>> = sqlx::query_scalar(
                "SELECT data FROM labyrinth_edits WHERE name = $1 AND version > $2 ORDER BY version",
            )
            .bind(name)
            .bind(held)
            .fetch_all(view.sql())
            .await?;
            view.commit().await?;
            Ok(Record {
                version: head.version,
                snapshot,
                edits: edits.concat(),
            })
        })
        .await
    }

    /// Up to `count` mazes whose names sort after `after`.
    pub async fn list(&self, after: &str, count: usize) -> Result<Vec<Info>> {
        in_time(0, async {
            let Some(mut view) = self.database.read().await? else {
                return Ok(Vec::new());
            };
            clock(&mut view).await?;
            let rows: Vec<(String, i64, i64, i64)> = sqlx::query_as(
                "SELECT name, version, height, width FROM labyrinth_mazes \
                 WHERE name > $1 ORDER BY name LIMIT $2",
            )
            .bind(after)
            .bind(count as i64)
            .fetch_all(view.sql())
            .await?;
            view.commit().await?;
            let info = |(name, version, height, width)| Info {
                name,
                version,
                height: height as u32,
                width: width as u32,
            };
            Ok(rows.into_iter().map(info).collect())
        })
        .await
    }

    /// The clock now, and the name and version of each maze written since `seen`.
    /// If the two clocks differ in `last_delete`, every maze is listed.
    pub async fn changes(&self, seen: Clock) -> Result<(Clock, Vec<(String, i64)>)> {
        in_time(0, async {
            let Some(mut view) = self.database.read().await? else {
                return Ok((seen, Vec::new()));
            };
            let now = clock(&mut view).await?;
            let mut versions = Vec::new();
            if now != seen {
                let none_deleted = now.last_delete == seen.last_delete;
                versions =
                    sqlx::query_as("SELECT name, version FROM labyrinth_mazes WHERE version > $1")
                        .bind(if none_deleted { seen.last_write } else { 0 })
                        .fetch_all(view.sql())
                        .await?;
            }
            view.commit().await?;
            Ok((now, versions))
        })
        .await
    }

    async fn view_of(&self, name: &str) -> Result<(Transaction, Head)> {
        let mut view = self.database.read().await?.ok_or_else(|| not_found(name))?;
        let head = head(&mut view, name)
            .await?
            .ok_or_else(|| not_found(name))?;
        Ok((view, head))
    }
}

/// Also notices a later release migrating the database under a running server.
async fn clock(view: &mut Transaction) -> Result<Clock> {
    let (format, last_write, last_delete) =
        sqlx::query_as("SELECT format, last_write, last_delete FROM labyrinth_state")
            .fetch_one(view.sql())
            .await?;
    schema::check_format(format).map_err(unavailable)?;
    Ok(Clock {
        last_write,
        last_delete,
    })
}

pub(super) async fn head(transaction: &mut Transaction, name: &str) -> Result<Option<Head>> {
    let row: Option<(i64, i64, i64, i64, i64, i64, i64)> = sqlx::query_as(
        "SELECT version, snapshot_version, height, width, layers, bytes, log_weight \
         FROM labyrinth_mazes WHERE name = $1",
    )
    .bind(name)
    .fetch_optional(transaction.sql())
    .await?;
    Ok(row.map(
        |(version, snapshot_version, height, width, layers, bytes, log_weight)| Head {
            version,
            snapshot_version,
            height: height as u32,
            width: width as u32,
            layers,
            bytes: bytes as usize,
            log_weight,
        },
    ))
}
