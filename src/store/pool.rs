//! Connections to either database, behind one small interface.

use std::time::Duration;

use percent_encoding::{NON_ALPHANUMERIC, percent_encode};
use sqlx::any::{AnyPoolOptions, AnyRow};
use sqlx::{Any, AnyPool, AssertSqlSafe, Executor, Row as _, pool::PoolConnection};

use super::{Location, unavailable};
use crate::error::{Error, Result};

const CONNECT_TIME: Duration = Duration::from_secs(4);
/// How long a connection may take to roll back or close before it is just dropped.
pub const PARTING_TIME: Duration = Duration::from_secs(2);

/// A statement's argument.
#[derive(Clone, Copy)]
pub enum Value<'a> {
    Number(i64),
    Text(&'a str),
    Bytes(&'a [u8]),
}

pub struct Pool(AnyPool);

pub struct Connection(PoolConnection<Any>);

pub struct Row(AnyRow);

impl Pool {
    pub fn new(location: &Location) -> Result<Self> {
        sqlx::any::install_default_drivers();
        let options = AnyPoolOptions::new()
            .max_connections(6)
            .acquire_timeout(CONNECT_TIME);
        Ok(Self(options.connect_lazy(&prepare_url(location)?)?))
    }

    pub async fn take(&self) -> Result<Connection> {
        Ok(Connection(self.0.acquire().await?))
    }

    pub async fn close(&self) {
        tokio::time::timeout(PARTING_TIME, self.0.close())
            .await
            .ok();
    }
}

fn prepare_url(location: &Location) -> Result<String> {
    if let Location::Postgres(url) = location {
        return Ok(url.clone());
    }
    let file = location.file();
    let file = file.ok_or_else(|| unavailable("this user has no data folder"))?;
    let file = std::path::absolute(file).map_err(unavailable)?;
    if let Some(folder) = file.parent() {
        std::fs::create_dir_all(folder)
            .map_err(|error| unavailable(format_args!("its folder cannot be made: {error}")))?;
    }
    let path = percent_encode(file.as_os_str().as_encoded_bytes(), NON_ALPHANUMERIC);
    Ok(format!("sqlite:{path}?mode=rwc"))
}

impl Connection {
    /// Runs statements that take no arguments.
    pub async fn script(&mut self, statements: &str) -> Result<()> {
        self.0.execute(AssertSqlSafe(statements)).await?;
        Ok(())
    }

    pub async fn query(&mut self, sql: &'static str, values: &[Value<'_>]) -> Result<Vec<Row>> {
        let query = (values.iter()).fold(sqlx::query(sql), |query, value| match *value {
            Value::Number(number) => query.bind(number),
            Value::Text(text) => query.bind(text),
            Value::Bytes(bytes) => query.bind(bytes),
        });
        let rows = query.fetch_all(&mut *self.0).await?;
        Ok(rows.into_iter().map(Row).collect())
    }

    /// Closes it, instead of giving it back.
    pub fn discard(self) {
        drop(self.0.detach());
    }
}

impl Row {
    pub fn number(&self, column: usize) -> Result<i64> {
        Ok(self.0.try_get(column)?)
    }

    pub fn text(&self, column: usize) -> Result<&str> {
        Ok(self.0.try_get(column)?)
    }

    pub fn bytes(&self, column: usize) -> Result<&[u8]> {
        Ok(self.0.try_get(column)?)
    }
}

impl From<sqlx::Error> for Error {
    fn from(error: sqlx::Error) -> Self {
        match error {
            sqlx::Error::PoolTimedOut => unavailable("no connection could be made in time"),
            other => unavailable(other),
        }
    }
}
