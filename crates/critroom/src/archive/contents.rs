//! Reads critroom's rows out of a backup with `pg_restore`, whichever schema they were in and whatever else it holds.

use std::{
    fs::File,
    path::{Path, PathBuf},
    process::Stdio,
};

use anyhow::{Context, anyhow, bail};
use critroom_server::migrations::HISTORY;
use tokio::{
    io::{AsyncBufReadExt, BufReader},
    process::{Child, ChildStdout, Command},
};

use super::{TELLTALE, program};

/// The line that follows a table's last row.
const END: &[u8] = b"\\.\n";

pub(super) struct Contents<'a> {
    pg_restore: PathBuf,
    file: &'a Path,
    schema: String,
}

impl<'a> Contents<'a> {
    /// A dump of a whole database may hold several servers' tables, and then those in the schema `target` are meant.
    pub(super) async fn of(file: &'a Path, pg_restore: PathBuf, target: &str) -> anyhow::Result<Self> {
        let mut list = Command::new(&pg_restore);
        let list = program::start(list.arg("--list").stdin(File::open(file)?).stdout(Stdio::piped()))?;
        let list = program::finish(list).await.map_err(|cause| {
            anyhow!(
                "{cause:#}. If the file is whole, it comes from a later Postgres than this one: give a new --data-dir \
                 and that version's --postgres-bin."
            )
        })?;
        let mut schemas = schemas_with(TELLTALE, &list);
        schemas.retain(|schema| schemas_with(HISTORY, &list).contains(schema));
        let schema = match schemas[..] {
            [] => bail!("{} is a backup of some other program's database.", file.display()),
            [only] => only,
            _ if schemas.contains(&target) => target,
            _ => bail!(
                "{} holds several servers' rooms, in the schemas {}. Restore into a schema with one of those names, by \
                 ending the --database-url with ?options=-csearch_path%3DNAME.",
                file.display(),
                schemas.join(", ")
            ),
        };
        Ok(Self { pg_restore, file, schema: schema.into() })
    }

    /// The migrations that the database had had.
    pub(super) async fn versions(&self) -> anyhow::Result<Vec<i64>> {
        let mut rows = self.rows(HISTORY).await?.context("the backup does not say its version")?;
        let (mut versions, mut row) = (Vec::new(), Vec::new());
        while rows.read_into(&mut row).await? {
            versions.push(String::from_utf8_lossy(&row).split('\t').next().unwrap_or_default().parse()?);
            row.clear();
        }
        rows.finish().await?;
        Ok(versions)
    }

    /// A table's rows, unless the backup has left them out.
    pub(super) async fn rows(&self, table: &str) -> anyhow::Result<Option<Rows>> {
        let mut reading = self.read(table)?;
        let mut script = BufReader::new(reading.stdout.take().expect("its output is piped"));
        let mut line = String::new();
        while script.read_line(&mut line).await? > 0 {
            let copy = line.strip_prefix("COPY ").and_then(|rest| rest.strip_suffix(") FROM stdin;\n"));
            if let Some((_, columns)) = copy.and_then(|copy| copy.rsplit_once(" (")) {
                return Ok(Some(Rows { columns: columns.into(), script, reading, count: 0 }));
            }
            line.clear();
        }
        program::finish(reading).await.map(|_| None)
    }

    /// A sequence's last value, and whether that has been given out.
    pub(super) async fn position(&self, sequence: &str) -> anyhow::Result<(i64, bool)> {
        let script = program::finish(self.read(sequence)?).await?;
        let position = script.lines().find_map(|line| {
            let mut arguments = line.strip_prefix("SELECT pg_catalog.setval(")?.strip_suffix(");")?.rsplit(", ");
            let is_called = arguments.next()?.parse().ok()?;
            Some((arguments.next()?.parse().ok()?, is_called))
        });
        position.with_context(|| format!("the backup lacks the sequence {sequence}"))
    }

    fn read(&self, relation: &str) -> anyhow::Result<Child> {
        let mut read = Command::new(&self.pg_restore);
        read.args(["--data-only", "--file=-", "--schema", &self.schema, "--table", relation]);
        program::start(read.stdin(File::open(self.file)?).stdout(Stdio::piped()))
    }
}

/// Reads the lines of `pg_restore --list`, such as `3475; 0 16392 TABLE DATA public entries critroom`.
fn schemas_with<'a>(table: &str, list: &'a str) -> Vec<&'a str> {
    let schema = |item: &'a str| Some(item.split_once(" TABLE DATA ")?.1.split_once(&format!(" {table} "))?.0);
    list.lines().filter_map(schema).collect()
}

/// One table's rows, each a line in the text format of `COPY`.
pub(super) struct Rows {
    /// The names of the columns, as SQL.
    pub(super) columns: String,
    script: BufReader<ChildStdout>,
    reading: Child,
    count: u64,
}

impl Rows {
    /// Adds the next row to `buffer`, or says that there is none.
    pub(super) async fn read_into(&mut self, buffer: &mut Vec<u8>) -> anyhow::Result<bool> {
        let start = buffer.len();
        self.script.read_until(b'\n', buffer).await?;
        let is_row = buffer[start..].ends_with(b"\n") && buffer[start..] != *END;
        if is_row {
            self.count += 1;
        } else {
            buffer.truncate(start);
        }
        Ok(is_row)
    }

    /// How many rows were read. It fails if they ended early, as in a damaged file.
    pub(super) async fn finish(mut self) -> anyhow::Result<u64> {
        tokio::io::copy(&mut self.script, &mut tokio::io::sink()).await?;
        program::finish(self.reading).await.map(|_| self.count)
    }
}
