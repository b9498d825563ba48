//! A backup file, which is `pg_dump`'s custom format, and the database that it is made from or restored to.

mod contents;
mod dump;
mod program;
mod restore;

use std::{
    fs::File,
    io::{self, Read},
    path::{Path, PathBuf},
    time::Duration,
};

use anyhow::anyhow;
use critroom_local_postgres::Programs;
use sqlx::{Connection, PgConnection};
use url::Url;

const MAGIC: &[u8; 5] = b"PGDMP";
const CONNECT_PATIENCE: Duration = Duration::from_secs(10);
/// The table that every critroom database has, whatever its version.
const TELLTALE: &str = "entries";

pub(crate) fn is_backup(path: &Path) -> io::Result<bool> {
    let mut start = Vec::new();
    File::open(path)?.take(MAGIC.len() as u64).read_to_end(&mut start)?;
    Ok(start == MAGIC)
}

/// A database, with the programs of its version.
pub(crate) struct Archivist {
    url: Url,
    programs: Programs,
}

impl Archivist {
    pub(crate) async fn of(url: &str, bin: Option<PathBuf>) -> anyhow::Result<Self> {
        let major = sqlx::query_scalar("SELECT current_setting('server_version_num')::int / 10000");
        let major: i32 = major.fetch_one(&mut connect(url).await?).await?;
        let programs = Programs::for_backups(bin.as_deref(), major.cast_unsigned()).await?;
        Ok(Self { url: url.parse()?, programs })
    }
}

/// The connection has the server's own search path, and so finds tables where the server does.
async fn connect(url: &str) -> anyhow::Result<PgConnection> {
    let unreachable = |cause: &dyn std::fmt::Display| {
        anyhow!("Cannot reach the database: {cause}. Check that it is running, and its URL.")
    };
    let connected = tokio::time::timeout(CONNECT_PATIENCE, PgConnection::connect(url)).await;
    connected.map_err(|_| unreachable(&"it does not answer"))?.map_err(|error| unreachable(&error))
}

/// A name as SQL and `pg_dump`'s patterns take it literally.
fn quoted(name: &str) -> String {
    format!("\"{}\"", name.replace('"', "\"\""))
}
