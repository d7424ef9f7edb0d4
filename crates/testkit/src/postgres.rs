//! Scratch PostgreSQL databases, on the server that `SUFLER_TEST_DATABASE_URL` names.

use std::sync::atomic::{AtomicUsize, Ordering};

use postgres::{Client, NoTls};

/// Dropped with its data.
pub struct ScratchDatabase {
    pub url: String,
    name: String,
}

impl ScratchDatabase {
    pub fn create() -> Self {
        static MADE: AtomicUsize = AtomicUsize::new(0);
        let name = format!(
            "sufler_test_{}_{}",
            std::process::id(),
            MADE.fetch_add(1, Ordering::Relaxed)
        );
        let server = server();
        run(&server, &format!("CREATE DATABASE {name}"));
        let (host, _) = server.rsplit_once('/').expect("the URL ends in a database's name");
        Self {
            url: format!("{host}/{name}"),
            name,
        }
    }

    /// Returns the first column of each row.
    pub fn run(&self, sql: &str) -> Vec<String> {
        run(&self.url, sql)
    }

    /// As a restart of the server would.
    pub fn cut_connections(&self) {
        let name = &self.name;
        run(
            &server(),
            &format!("SELECT pg_terminate_backend(pid, 60000) FROM pg_stat_activity WHERE datname = '{name}'"),
        );
    }
}

impl Drop for ScratchDatabase {
    fn drop(&mut self) {
        run(&server(), &format!("DROP DATABASE {} WITH (FORCE)", self.name));
    }
}

fn server() -> String {
    std::env::var("SUFLER_TEST_DATABASE_URL").expect("SUFLER_TEST_DATABASE_URL names a server: see docs/postgres.md")
}

/// On a thread of its own, because the client blocks.
fn run(url: &str, sql: &str) -> Vec<String> {
    let first_column = |message: &postgres::SimpleQueryMessage| match message {
        postgres::SimpleQueryMessage::Row(row) => row.get(0).map(String::from),
        _ => None,
    };
    let query = || Client::connect(url, NoTls).and_then(|mut client| client.simple_query(sql));
    let messages = std::thread::scope(|scope| scope.spawn(query).join()).expect("the client doesn't panic");
    messages
        .expect("the server runs it")
        .iter()
        .filter_map(first_column)
        .collect()
}

/// Makes two tests of each `async fn(Option<ScratchDatabase>)`: one on SQLite, and an ignored one on PostgreSQL.
#[macro_export]
macro_rules! on_both_databases {
    ($($test:ident),+ $(,)?) => {
        mod on_sqlite {$(
            #[tokio::test]
            async fn $test() {
                super::$test(None).await
            }
        )+}

        mod on_postgres {$(
            #[tokio::test]
            #[ignore = "needs PostgreSQL with pgvector: see docs/postgres.md"]
            async fn $test() {
                super::$test(Some($crate::ScratchDatabase::create())).await
            }
        )+}
    };
}
