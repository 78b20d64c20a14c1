//! An empty database of either kind, and a way to look inside it.

use sqlx::{AnyConnection, AssertSqlSafe, Connection, Executor};
use tempfile::TempDir;

use super::Server;

pub struct Database {
    pub url: String,
    _folder: Option<TempDir>,
}

impl Database {
    pub fn sqlite() -> Self {
        let folder = tempfile::tempdir().unwrap();
        Self {
            url: format!("sqlite:{}", folder.path().join("mazes.db").display()),
            _folder: Some(folder),
        }
    }

    /// A new database in the scratch cluster that `LABYRINTH_TEST_POSTGRES` names.
    pub async fn postgres() -> Self {
        let cluster = std::env::var("LABYRINTH_TEST_POSTGRES")
            .expect("set LABYRINTH_TEST_POSTGRES to postgres://USER:PASSWORD@HOST:PORT");
        let named = |name: &str| Self {
            url: format!("{cluster}/{name}"),
            _folder: None,
        };
        let name = format!("labyrinth_test_{}", fastrand::u64(..));
        named("postgres")
            .execute(&format!("CREATE DATABASE {name}"))
            .await;
        named(&name)
    }

    pub fn is_postgres(&self) -> bool {
        self.url.starts_with("postgres")
    }

    pub fn serve(&self, flags: &[&str]) -> Server {
        Server::start(&[&["--database", &self.url], flags].concat())
    }

    pub async fn execute(&self, statements: &str) {
        let mut connection = self.connect().await;
        connection.execute(AssertSqlSafe(statements)).await.unwrap();
        connection.close().await.unwrap();
    }

    pub async fn number(&self, query: &'static str) -> i64 {
        sqlx::query_scalar(query)
            .fetch_one(&mut self.connect().await)
            .await
            .unwrap()
    }

    async fn connect(&self) -> AnyConnection {
        sqlx::any::install_default_drivers();
        let options = if self.is_postgres() { "" } else { "?mode=rwc" };
        AnyConnection::connect(&format!("{}{options}", self.url))
            .await
            .unwrap()
    }
}

/// Runs each `async fn(Database)` as a test on SQLite, and as an ignored one on PostgreSQL.
#[macro_export]
macro_rules! on_both_databases {
    ($($test:ident),* $(,)?) => {
        mod sqlite {
            $(#[tokio::test]
            async fn $test() {
                super::$test(super::Database::sqlite()).await;
            })*
        }
        mod postgres {
            $(#[tokio::test]
            #[ignore = "needs PostgreSQL"]
            async fn $test() {
                super::$test(super::Database::postgres().await).await;
            })*
        }
    };
}
