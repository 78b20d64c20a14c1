//! Putting, editing, compacting and deleting. Each is one transaction.

use super::connection::{Transaction, in_time};
use super::read::{Head, head};
use super::{Encoded, Info, Store, codec, not_found, schema, unavailable};
use crate::error::{Error, ErrorKind, Result};
use crate::maze::Edit;

/// What a row of the edit log weighs before its contents, in snapshot bytes.
const ROW_WEIGHT: i64 = 256;

/// What came of an edit.
pub struct Edited {
    pub info: Info,
    /// The version that the edits were applied to.
    pub previous_version: i64,
    /// The maze's size now.
    pub bytes: usize,
    /// Replaying the log now costs about as much as reading the snapshot: call [`Store::compact`].
    pub log_is_long: bool,
}

impl Store {
    pub async fn put(&self, name: &str, maze: Encoded, expected: Option<i64>) -> Result<Info> {
        let bytes = maze.data.len();
        in_time(bytes, async {
            let (mut write, version) = self.next_write().await?;
            let old = head(&mut write, name).await?;
            check_version(name, old.as_ref(), expected)?;
            self.check_quota(&mut write, old.as_ref(), bytes).await?;
            remove(&mut write, name).await?;
            sqlx::query("INSERT INTO labyrinth_mazes VALUES ($1, $2, $2, $3, $4, $5, $6, 0)")
                .bind(name)
                .bind(version)
                .bind(i64::from(maze.height))
                .bind(i64::from(maze.width))
                .bind(maze.layers)
                .bind(bytes as i64)
                .execute(write.sql())
                .await?;
            sqlx::query("INSERT INTO labyrinth_snapshots VALUES ($1, $2)")
                .bind(name)
                .bind(maze.data)
                .execute(write.sql())
                .await?;
            write.commit().await?;
            Ok(Info {
                name: name.to_owned(),
                version,
                height: maze.height,
                width: maze.width,
            })
        })
        .await
    }

    pub async fn edit(&self, name: &str, edits: &[Edit], expected: Option<i64>) -> Result<Edited> {
        in_time(0, async {
            let (mut write, version, old) = self.change(name, expected).await?;
            for (place, edit) in edits.iter().enumerate() {
                edit.check_inside(old.height, old.width)
                    .map_err(|error| error.within(format_args!("edits[{place}]")))?;
            }
            let new_layers = codec::layers_needed(edits) & !old.layers;
            let cells = i64::from(old.height) * i64::from(old.width);
            let bytes = old.bytes + (cells * codec::layer_bytes(new_layers)) as usize;
            self.check_quota(&mut write, Some(&old), bytes).await?;

            let data = codec::encode_edits(edits);
            let area: u64 = edits.iter().map(Edit::area).sum();
            let weight = ROW_WEIGHT + data.len() as i64 + (area / 16) as i64;
            sqlx::query("INSERT INTO labyrinth_edits VALUES ($1, $2, $3, $4)")
                .bind(name)
                .bind(version)
                .bind(weight)
                .bind(data)
                .execute(write.sql())
                .await?;
            sqlx::query(
                "UPDATE labyrinth_mazes SET version = $2, layers = $3, bytes = $4, log_weight = $5 \
                 WHERE name = $1",
            )
            .bind(name)
            .bind(version)
            .bind(old.layers | new_layers)
            .bind(bytes as i64)
            .bind(old.log_weight + weight)
            .execute(write.sql())
            .await?;
            write.commit().await?;
            Ok(Edited {
                info: Info {
                    name: name.to_owned(),
                    version,
                    height: old.height,
                    width: old.width,
                },
                previous_version: old.version,
                bytes,
                log_is_long: old.log_weight + weight > (bytes as i64 / 2).clamp(1 << 15, 1 << 22),
            })
        })
        .await
    }

    /// Makes `maze`, as it stood at `version`, the snapshot, and forgets the edits up to there.
    pub async fn compact(&self, name: &str, version: i64, maze: Encoded) -> Result<()> {
        in_time(maze.data.len(), async {
            let mut write = self.database.write().await?;
            advance_clock(&mut write, 0).await?;
            let current = head(&mut write, name).await?;
            if current.is_none_or(|current| current.snapshot_version >= version) {
                return Ok(());
            }
            sqlx::query("UPDATE labyrinth_snapshots SET data = $2 WHERE name = $1")
                .bind(name)
                .bind(maze.data)
                .execute(write.sql())
                .await?;
            for statement in [
                "DELETE FROM labyrinth_edits WHERE name = $1 AND version <= $2",
                "UPDATE labyrinth_mazes SET snapshot_version = $2, log_weight = \
                 (SELECT COALESCE(SUM(weight), 0) FROM labyrinth_edits WHERE name = $1) \
                 WHERE name = $1",
            ] {
                let query = sqlx::query(statement).bind(name).bind(version);
                query.execute(write.sql()).await?;
            }
            write.commit().await
        })
        .await
    }

    pub async fn delete(&self, name: &str, expected: Option<i64>) -> Result<()> {
        in_time(0, async {
            let (mut write, ..) = self.change(name, expected).await?;
            remove(&mut write, name).await?;
            sqlx::query("UPDATE labyrinth_state SET last_delete = last_write")
                .execute(write.sql())
                .await?;
            write.commit().await
        })
        .await
    }

    /// Begins a write, and gives its version.
    async fn next_write(&self) -> Result<(Transaction, i64)> {
        let mut write = self.database.write().await?;
        let version = advance_clock(&mut write, 1).await?;
        Ok((write, version))
    }

    /// Begins a write to a maze that must exist, and gives its version and the maze's row.
    async fn change(&self, name: &str, expected: Option<i64>) -> Result<(Transaction, i64, Head)> {
        if !self.database.exists() {
            return Err(not_found(name));
        }
        let (mut write, version) = self.next_write().await?;
        let old = head(&mut write, name)
            .await?
            .ok_or_else(|| not_found(name))?;
        check_version(name, Some(&old), expected)?;
        Ok((write, version, old))
    }

    /// Refuses to let `old` (or a new maze) grow to `bytes` if the store would then hold too much.
    async fn check_quota(
        &self,
        write: &mut Transaction,
        old: Option<&Head>,
        bytes: usize,
    ) -> Result<()> {
        let growth = bytes.saturating_sub(old.map_or(0, |old| old.bytes));
        if growth == 0 {
            return Ok(());
        }
        let (count, total): (i64, i64) = sqlx::query_as(
            "SELECT COUNT(*), CAST(COALESCE(SUM(bytes), 0) AS BIGINT) FROM labyrinth_mazes",
        )
        .fetch_one(write.sql())
        .await?;
        let (limit, unit, flag) = if old.is_none() && count as usize >= self.quota.mazes {
            (self.quota.mazes, "mazes", "--max-stored-mazes")
        } else if total as usize + growth > self.quota.bytes {
            (self.quota.bytes, "bytes", "--max-stored-size")
        } else if bytes > self.quota.one_maze {
            (self.quota.one_maze, "bytes a maze", "--max-memory")
        } else {
            return Ok(());
        };
        Err(Error::too_large(format!(
            "the store would pass its limit of {limit} {unit}; store less or raise {flag}"
        )))
    }
}

/// Takes the lock that orders all writes, and moves the version counter on.
async fn advance_clock(write: &mut Transaction, by: i64) -> Result<i64> {
    let rows: Vec<(i64, i64)> = sqlx::query_as(
        "UPDATE labyrinth_state SET last_write = last_write + $1 RETURNING format, last_write",
    )
    .bind(by)
    .fetch_all(write.sql())
    .await?;
    let &(format, version) = rows.first().ok_or(sqlx::Error::RowNotFound)?;
    schema::check_format(format).map_err(unavailable)?;
    Ok(version)
}

fn check_version(name: &str, current: Option<&Head>, expected: Option<i64>) -> Result<()> {
    let found = match (current.map_or(0, |head| head.version), expected) {
        (_, None) => return Ok(()),
        (version, Some(expected)) if version == expected => return Ok(()),
        (0, _) => "does not exist".to_owned(),
        (version, _) => format!("is at version {version}"),
    };
    let message = format!("the maze {name:?} {found}; read it again, then retry");
    Err(Error::new(ErrorKind::Stale, message).within("expectedVersion"))
}

async fn remove(write: &mut Transaction, name: &str) -> Result<()> {
    for statement in [
        "DELETE FROM labyrinth_edits WHERE name = $1",
        "DELETE FROM labyrinth_snapshots WHERE name = $1",
        "DELETE FROM labyrinth_mazes WHERE name = $1",
    ] {
        sqlx::query(statement)
            .bind(name)
            .execute(write.sql())
            .await?;
    }
    Ok(())
}
