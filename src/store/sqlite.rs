//! A SQLite file, and connections to it.

use std::path::{Path, PathBuf};

use sqlx::sqlite::{SqliteConnectOptions, SqlitePoolOptions};
use sqlx::{AssertSqlSafe, Executor, Sqlite};

use super::pool::{CONNECT_TIME, CONNECTIONS, Row, Value};
use super::unavailable;
use crate::error::{Error, Result, quoted};

pub type Pool = sqlx::Pool<Sqlite>;
pub type Connection = sqlx::pool::PoolConnection<Sqlite>;

#[derive(Clone)]
pub struct File {
    /// `None` for a user without a data folder.
    pub path: Option<PathBuf>,
    mode: Mode,
}

#[derive(Clone, Copy, PartialEq)]
enum Mode {
    ReadOnly,
    ReadWrite,
    Create,
}

impl Default for File {
    fn default() -> Self {
        Self {
            path: dirs::data_dir().map(|folder| folder.join("labyrinth").join("mazes.db")),
            mode: Mode::Create,
        }
    }
}

impl File {
    /// Reads what follows `sqlite:`.
    pub fn parse(text: &str) -> Result<Self> {
        let text = text.strip_prefix("//").unwrap_or(text);
        // Version 0.1 took the options for a part of the name, and such a file still opens.
        let has_options = |(_, query): &(_, &str)| query.contains('=') && !Path::new(text).exists();
        let (path, query) = (text.split_once('?').filter(has_options)).unwrap_or((text, ""));
        if matches!(path, "" | ":memory:") {
            let error = Error::invalid("it names no file");
            return Err(error.advise("give a path, as in sqlite:mazes.db"));
        }
        let mut mode = Mode::Create;
        for option in query.split('&') {
            match option {
                "mode=ro" => mode = Mode::ReadOnly,
                "mode=rw" => mode = Mode::ReadWrite,
                "mode=rwc" => mode = Mode::Create,
                // Whether connections share their pages changes no result.
                "" | "cache=shared" | "cache=private" => {}
                _ => {
                    let cause = format!("the option {} cannot be honoured", quoted(option));
                    let advice = "leave it out: only mode=ro, mode=rw and mode=rwc apply";
                    return Err(Error::invalid(cause).advise(advice));
                }
            }
        }
        let path = Some(path.into());
        Ok(Self { path, mode })
    }

    /// Whether it is yet to be made, by the first write.
    pub fn is_unmade(&self) -> bool {
        self.mode == Mode::Create && !self.path.as_deref().is_some_and(Path::exists)
    }

    /// This makes the file's folder.
    pub fn pool(&self) -> Result<Pool> {
        let path = self.path.as_ref();
        let path = path.ok_or_else(|| unavailable("this user has no data folder"))?;
        let path = std::path::absolute(path).map_err(unavailable)?;
        if let Some(folder) = path.parent().filter(|_| self.mode == Mode::Create) {
            std::fs::create_dir_all(folder)
                .map_err(|error| unavailable(format_args!("its folder cannot be made: {error}")))?;
        }
        let options = SqliteConnectOptions::new()
            .filename(path)
            .read_only(self.mode == Mode::ReadOnly)
            .create_if_missing(self.mode == Mode::Create);
        Ok(SqlitePoolOptions::new()
            .max_connections(CONNECTIONS as u32)
            .acquire_timeout(CONNECT_TIME)
            .connect_lazy_with(options))
    }
}

pub async fn script(connection: &mut Connection, statements: &str) -> Result<()> {
    connection.execute(AssertSqlSafe(statements)).await?;
    Ok(())
}

pub async fn query(
    connection: &mut Connection,
    sql: &'static str,
    values: &[Value<'_>],
) -> Result<Vec<Row>> {
    let query = (values.iter()).fold(sqlx::query(sql), |query, value| match *value {
        Value::Number(number) => query.bind(number),
        Value::Text(text) => query.bind(text),
        Value::Bytes(bytes) => query.bind(bytes),
    });
    let rows = query.fetch_all(&mut **connection).await?;
    Ok(rows.into_iter().map(Row::Sqlite).collect())
}

impl From<sqlx::Error> for Error {
    fn from(error: sqlx::Error) -> Self {
        match error {
            sqlx::Error::PoolTimedOut => unavailable("no connection could be made in time"),
            other => unavailable(other),
        }
    }
}
