//! Where the database is.

use std::{fmt, path::PathBuf, str::FromStr};

use crate::error::{Error, Result};

/// Neither `Display` nor any error shows a PostgreSQL URL, since it may hold a password.
#[derive(Clone, Default)]
pub enum Location {
    /// `labyrinth/mazes.db` in the user's data folder.
    #[default]
    DataFolder,
    Sqlite(PathBuf),
    Postgres(String),
}

impl Location {
    /// The SQLite file, or `None` for PostgreSQL or a user without a data folder.
    pub(super) fn file(&self) -> Option<PathBuf> {
        match self {
            Self::DataFolder => Some(dirs::data_dir()?.join("labyrinth").join("mazes.db")),
            Self::Sqlite(path) => Some(path.clone()),
            Self::Postgres(_) => None,
        }
    }
}

impl FromStr for Location {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let refuse = |cause: &str| Err(Error::invalid(cause).within("--database"));
        match text.split_once(':') {
            Some(("sqlite", path)) => match path.strip_prefix("//").unwrap_or(path) {
                "" | ":memory:" => refuse("give the path of a file, as in sqlite:mazes.db"),
                path => Ok(Self::Sqlite(path.into())),
            },
            Some(("postgres" | "postgresql", _)) => {
                match text.parse::<sqlx::postgres::PgConnectOptions>() {
                    Ok(_) => Ok(Self::Postgres(text.to_owned())),
                    Err(_) => refuse(
                        "the URL is malformed; write postgres://USER:PASSWORD@HOST:PORT/DATABASE, \
                         with special characters percent-encoded",
                    ),
                }
            }
            _ => refuse("give sqlite:PATH or postgres://USER:PASSWORD@HOST:PORT/DATABASE"),
        }
    }
}

impl fmt::Display for Location {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self, self.file()) {
            (Self::Postgres(_), _) => f.write_str("PostgreSQL"),
            (_, Some(path)) => write!(f, "sqlite:{}", path.display()),
            (_, None) => f.write_str("none"),
        }
    }
}
