//! The tables, and the steps that bring an older database up to date.

use std::time::Duration;

use sqlx::{AnyPool, AssertSqlSafe, Executor};

use super::connection::{Dialect, Transaction};
use crate::error::{Error, Result};

/// Entry `n` turns format `n` into format `n + 1`. Released entries never change.
const MIGRATIONS: [&str; 1] = ["
    CREATE TABLE labyrinth_state (
        format BIGINT NOT NULL,
        last_write BIGINT NOT NULL,
        last_delete BIGINT NOT NULL
    );
    INSERT INTO labyrinth_state VALUES (0, 0, 0);
    CREATE TABLE labyrinth_mazes (
        name {name} PRIMARY KEY,
        version BIGINT NOT NULL,
        snapshot_version BIGINT NOT NULL,
        height BIGINT NOT NULL,
        width BIGINT NOT NULL,
        layers BIGINT NOT NULL,
        bytes BIGINT NOT NULL,
        log_weight BIGINT NOT NULL
    );
    CREATE TABLE labyrinth_snapshots (
        name {name} PRIMARY KEY,
        data {bytes} NOT NULL
    );
    CREATE TABLE labyrinth_edits (
        name {name} NOT NULL,
        version BIGINT NOT NULL,
        weight BIGINT NOT NULL,
        data {bytes} NOT NULL,
        PRIMARY KEY (name, version)
    );
"];

const FORMAT: i64 = MIGRATIONS.len() as i64;

/// Refuses a format that a later release wrote.
pub fn check_format(format: i64) -> Result<()> {
    if (0..=FORMAT).contains(&format) {
        return Ok(());
    }
    Err(Error::invalid(format!(
        "the database is in format {format}, and this release knows formats up to {FORMAT}; \
         upgrade labyrinth, or give another --database"
    )))
}

pub async fn migrate(pool: &AnyPool, dialect: &Dialect) -> Result<()> {
    let mut look = Transaction::begin(pool, dialect.begin_read).await?;
    let format = stored_format(&mut look, dialect).await?;
    look.commit().await?;
    if format == FORMAT {
        return Ok(());
    }
    if let Some(statement) = dialect.set_up {
        set_up(pool, statement).await?;
    }

    let mut transaction = Transaction::begin(pool, dialect.begin_migration).await?;
    // Another server may have migrated while this one waited for the lock.
    let format = stored_format(&mut transaction, dialect).await?;
    for migration in &MIGRATIONS[format as usize..] {
        let statements = migration
            .replace("{name}", dialect.name_type)
            .replace("{bytes}", dialect.bytes_type);
        transaction.sql().execute(AssertSqlSafe(statements)).await?;
    }
    sqlx::query("UPDATE labyrinth_state SET format = $1")
        .bind(FORMAT)
        .execute(transaction.sql())
        .await?;
    transaction.commit().await
}

/// SQLite does not wait for its lock when it changes journal mode, so this does.
async fn set_up(pool: &AnyPool, statement: &'static str) -> Result<()> {
    for _ in 0..50 {
        if pool.execute(statement).await.is_ok() {
            return Ok(());
        }
        tokio::time::sleep(Duration::from_millis(20)).await;
    }
    pool.execute(statement).await?;
    Ok(())
}

/// 0 for a database without the tables.
async fn stored_format(transaction: &mut Transaction, dialect: &Dialect) -> Result<i64> {
    let tables: i64 = sqlx::query_scalar(dialect.count_state_tables)
        .fetch_one(transaction.sql())
        .await?;
    if tables == 0 {
        return Ok(0);
    }
    let format = sqlx::query_scalar("SELECT format FROM labyrinth_state")
        .fetch_one(transaction.sql())
        .await?;
    check_format(format)?;
    Ok(format)
}
