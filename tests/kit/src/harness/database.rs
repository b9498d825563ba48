//! One Postgres for all the tests, in which each gets a schema of its own.

use std::process::{Child, Command, Stdio};

use critroom_local_postgres::Postgres;
use sqlx::{AssertSqlSafe, Connection, PgConnection};
use tokio::sync::OnceCell;

static SHARED: OnceCell<(Postgres, Child)> = OnceCell::const_new();

/// A static is never dropped, so this waits for the tests' process to end and for Postgres to follow it, and then
/// removes the folder.
const SWEEPER: &str = r#"
    trap '' INT
    cat
    for _ in $(seq 100); do
        kill -0 "$2" || break
        sleep 0.1
    done
    rm -rf "$1""#;

async fn start() -> (Postgres, Child) {
    let dir = super::scratch();
    let postgres = Postgres::start(&dir.path().join("data"), None).await.unwrap();
    let mut sweeper = Command::new("sh");
    sweeper.args(["-c", SWEEPER, "sweeper"]).arg(dir.keep()).arg(postgres.pid().unwrap().to_string());
    (postgres, sweeper.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap())
}

/// The URL of what looks to a server like an empty database.
pub async fn fresh_database() -> String {
    let url = SHARED.get_or_init(start).await.0.url();
    let schema = format!("test_{}", uuid::Uuid::new_v4().simple());
    let mut connection = PgConnection::connect(&url).await.unwrap();
    sqlx::query(AssertSqlSafe(format!("CREATE SCHEMA {schema}"))).execute(&mut connection).await.unwrap();
    connection.close().await.unwrap();
    format!("{url}&options=-csearch_path%3D{schema}")
}
