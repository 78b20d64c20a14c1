//! The connection pool, and transactions that survive a vanished database.

use std::time::Duration;

use percent_encoding::{NON_ALPHANUMERIC, percent_encode};
use sqlx::{Any, AnyConnection, AnyPool, any::AnyPoolOptions, pool::PoolConnection};
use tokio::{
    sync::{Mutex, OnceCell, OwnedMutexGuard},
    time::timeout,
};

use super::{Location, schema, unavailable};
use crate::error::{Error, ErrorKind, Result};

const CONNECT_TIME: Duration = Duration::from_secs(4);
/// How long a connection may take to roll back or close before it is just dropped.
const PARTING_TIME: Duration = Duration::from_secs(2);

/// What differs between the two databases.
pub struct Dialect {
    pub begin_read: &'static str,
    pub begin_write: &'static str,
    pub begin_migration: &'static str,
    pub count_state_tables: &'static str,
    pub bytes_type: &'static str,
    /// Text that sorts by its bytes.
    pub name_type: &'static str,
    /// Run outside a transaction before the tables are made.
    pub set_up: Option<&'static str>,
}

const SQLITE: Dialect = Dialect {
    begin_read: "BEGIN",
    begin_write: "BEGIN IMMEDIATE",
    begin_migration: "BEGIN IMMEDIATE",
    count_state_tables: "SELECT COUNT(*) FROM sqlite_master WHERE name = 'labyrinth_state'",
    bytes_type: "BLOB",
    name_type: "TEXT",
    set_up: Some("PRAGMA journal_mode = WAL"),
};

const POSTGRES: Dialect = Dialect {
    begin_read: "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY",
    // A replica that freezes in mid-write must not lock the others out for good.
    begin_write: "BEGIN ISOLATION LEVEL READ COMMITTED; \
                  SET LOCAL idle_in_transaction_session_timeout = '10s'",
    begin_migration: "BEGIN ISOLATION LEVEL READ COMMITTED; \
                      SELECT 1 FROM pg_advisory_xact_lock(1818321529)",
    count_state_tables: "SELECT COUNT(*) FROM pg_class \
                         WHERE relname = 'labyrinth_state' AND pg_table_is_visible(oid)",
    bytes_type: "BYTEA",
    name_type: "TEXT COLLATE \"C\"",
    set_up: None,
};

pub struct Database {
    location: Location,
    dialect: &'static Dialect,
    /// Set once the tables are known to be in today's format.
    pool: OnceCell<AnyPool>,
    /// Writes take turns in the database anyway; waiting here leaves the connections to readers.
    write_turn: std::sync::Arc<Mutex<()>>,
}

impl Database {
    pub fn new(location: Location) -> Self {
        let is_postgres = matches!(location, Location::Postgres(_));
        Self {
            location,
            dialect: if is_postgres { &POSTGRES } else { &SQLITE },
            pool: OnceCell::new(),
            write_turn: std::sync::Arc::default(),
        }
    }

    pub async fn open(&self) -> Result<()> {
        if self.exists() {
            in_time(0, self.pool.get_or_try_init(|| self.connect())).await?;
        }
        Ok(())
    }

    pub async fn close(&self) {
        if let Some(pool) = self.pool.get() {
            timeout(PARTING_TIME, pool.close()).await.ok();
        }
    }

    /// A consistent view, or `None` if there is no database file yet.
    pub async fn read(&self) -> Result<Option<Transaction>> {
        if !self.exists() {
            return Ok(None);
        }
        let transaction = Transaction::begin(self.pool().await?, self.dialect.begin_read);
        Ok(Some(transaction.await?))
    }

    pub async fn write(&self) -> Result<Transaction> {
        let turn = self.write_turn.clone().lock_owned().await;
        let mut transaction =
            Transaction::begin(self.pool().await?, self.dialect.begin_write).await?;
        transaction.write_turn = Some(turn);
        Ok(transaction)
    }

    pub fn exists(&self) -> bool {
        self.pool.initialized()
            || matches!(self.location, Location::Postgres(_))
            || self.location.file().is_some_and(|path| path.exists())
    }

    async fn pool(&self) -> Result<&AnyPool> {
        // A database in a newer format is the server's trouble, not the caller's mistake.
        let pool = self.pool.get_or_try_init(|| self.connect()).await;
        pool.map_err(|error| Error::new(ErrorKind::Unavailable, error.message()))
    }

    async fn connect(&self) -> Result<AnyPool> {
        sqlx::any::install_default_drivers();
        let pool = AnyPoolOptions::new()
            .max_connections(6)
            .acquire_timeout(CONNECT_TIME)
            .connect_lazy(&self.prepare_url()?)?;
        schema::migrate(&pool, self.dialect).await?;
        Ok(pool)
    }

    /// The URL to connect to. For SQLite this makes the file's folder.
    fn prepare_url(&self) -> Result<String> {
        if let Location::Postgres(url) = &self.location {
            return Ok(url.clone());
        }
        let file = self.location.file();
        let file = file.ok_or_else(|| unavailable("this user has no data folder"))?;
        let file = std::path::absolute(file).map_err(unavailable)?;
        if let Some(folder) = file.parent() {
            std::fs::create_dir_all(folder)
                .map_err(|error| unavailable(format_args!("its folder cannot be made: {error}")))?;
        }
        let path = percent_encode(file.as_os_str().as_encoded_bytes(), NON_ALPHANUMERIC);
        Ok(format!("sqlite:{path}?mode=rwc"))
    }
}

/// Gives up on database work that takes longer than moving `bytes` should.
pub async fn in_time<T>(bytes: usize, work: impl Future<Output = Result<T>>) -> Result<T> {
    let limit = Duration::from_secs(8 + (bytes >> 22) as u64);
    let outcome = timeout(limit, work).await;
    outcome.unwrap_or_else(|_| Err(unavailable("it did not answer in time")))
}

/// Rolls back when dropped. Unlike sqlx's own, it closes a connection that then stays silent,
/// which would otherwise keep its place in the pool for as long as TCP keeps trying.
pub struct Transaction {
    connection: Option<PoolConnection<Any>>,
    write_turn: Option<OwnedMutexGuard<()>>,
}

impl Transaction {
    pub async fn begin(pool: &AnyPool, begin: &'static str) -> Result<Self> {
        let mut transaction = Self {
            connection: Some(pool.acquire().await?),
            write_turn: None,
        };
        sqlx::Executor::execute(transaction.sql(), begin).await?;
        Ok(transaction)
    }

    pub fn sql(&mut self) -> &mut AnyConnection {
        self.connection.as_mut().expect("held until the end")
    }

    pub async fn commit(mut self) -> Result<()> {
        sqlx::Executor::execute(self.sql(), "COMMIT").await?;
        self.connection = None;
        Ok(())
    }
}

impl Drop for Transaction {
    fn drop(&mut self) {
        let Some(mut connection) = self.connection.take() else {
            return;
        };
        let write_turn = self.write_turn.take();
        tokio::spawn(async move {
            let rollback = sqlx::Executor::execute(&mut *connection, "ROLLBACK");
            if !matches!(timeout(PARTING_TIME, rollback).await, Ok(Ok(_))) {
                drop(connection.detach());
            }
            drop(write_turn);
        });
    }
}
