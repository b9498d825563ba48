//! The one Postgres that every server writes to: critroom's private one, with the settings that its users get.

use std::{
    collections::HashMap,
    fs::{self, Permissions},
    os::unix::fs::PermissionsExt,
    path::PathBuf,
    process::Command,
    time::Duration,
};

use anyhow::{Context, Result, ensure};
use tempfile::TempDir;
use url::Url;
use uuid::Uuid;

use crate::{
    peers::Room,
    process::{cpu_time_with_children, output_of},
};

pub(crate) struct Postgres {
    server: critroom_local_postgres::Postgres,
    pid: u32,
    programs: PathBuf,
    _folder: TempDir,
}

impl Postgres {
    pub(crate) async fn start() -> Result<Self> {
        let folder = TempDir::new()?;
        let on_tmpfs = nix::sys::statfs::statfs(folder.path())?.filesystem_type() == nix::sys::statfs::TMPFS_MAGIC;
        ensure!(!on_tmpfs, "{} is in memory, where fsync does nothing: set TMPDIR to a disk", folder.path().display());
        // Under root, Postgres runs as another user, who must be able to pass through.
        fs::set_permissions(folder.path(), Permissions::from_mode(0o711))?;
        let server = critroom_local_postgres::Postgres::start(&folder.path().join("data"), None).await?;
        let pid = server.pid().context("Postgres has exited")?.try_into()?;
        let programs = fs::read_link(format!("/proc/{pid}/exe"))?.with_file_name("");
        Ok(Self { server, pid, programs, _folder: folder })
    }

    /// Its version and the settings that matter here. Fails unless commits are durable.
    pub(crate) fn describe(&self) -> Result<String> {
        let show = |setting| anyhow::Ok(self.query(&self.server.url(), &format!("SHOW {setting}"))?.trim().to_owned());
        for setting in ["fsync", "synchronous_commit"] {
            ensure!(show(setting)? == "on", "Postgres runs with {setting} off");
        }
        let (version, buffers) = (show("server_version")?, show("shared_buffers")?);
        Ok(format!("{version}, fsync on, synchronous_commit on, shared_buffers {buffers}"))
    }

    pub(crate) fn new_database(&self) -> Result<Database<'_>> {
        let name = format!("bench_{}", Uuid::new_v4().simple());
        self.query(&self.server.url(), &format!("CREATE DATABASE {name}"))?;
        let mut url = Url::parse(&self.server.url())?;
        url.set_path(&name);
        Ok(Database { url: url.into(), name, postgres: self })
    }

    /// Writes out what earlier measurements left, so that the next does not pay for it.
    pub(crate) fn checkpoint(&self) -> Result<()> {
        self.query(&self.server.url(), "CHECKPOINT").map(drop)
    }

    pub(crate) fn cpu_time(&self) -> Result<Duration> {
        cpu_time_with_children(self.pid)
    }

    fn query(&self, url: &str, sql: &str) -> Result<String> {
        let plain = ["--no-psqlrc", "--tuples-only", "--no-align"];
        output_of(Command::new(self.programs.join("psql")).args(plain).args(["--command", sql, url]))
    }
}

/// One server's database, which goes when this is dropped.
pub(crate) struct Database<'a> {
    pub(crate) url: String,
    name: String,
    postgres: &'a Postgres,
}

impl Database<'_> {
    pub(crate) fn query(&self, sql: &str) -> Result<String> {
        self.postgres.query(&self.url, sql)
    }

    pub(crate) fn make_posts_table(&self) -> Result<()> {
        self.query(include_str!("../posts.sql")).map(drop)
    }

    pub(crate) fn rows_by_room(&self, table: &str, rooms: &[Room]) -> Result<HashMap<Uuid, u64>> {
        let ids = rooms.iter().map(|room| room.id.to_string()).collect::<Vec<_>>().join(",");
        let counts =
            self.query(&format!("SELECT room, count(*) FROM {table} WHERE room = ANY('{{{ids}}}') GROUP BY 1"))?;
        let rows = counts.lines().filter_map(|line| line.split_once('|'));
        rows.map(|(room, count)| Ok((room.parse()?, count.parse()?))).collect()
    }

    /// How fast pgbench inserts posts, with so many clients each committing so many rows at a time.
    pub(crate) fn rows_a_second(&self, clients: u32, rows: u32, time: Duration) -> Result<f64> {
        self.make_posts_table()?;
        let mut pgbench = Command::new(self.postgres.programs.join("pgbench"));
        pgbench.args(["--no-vacuum", "--protocol=prepared", "--define=seq=0"]);
        pgbench.args([
            format!("--define=rows={rows}"),
            format!("--client={clients}"),
            format!("--time={}", time.as_secs()),
        ]);
        let report =
            output_of(pgbench.args(["--file", concat!(env!("CARGO_MANIFEST_DIR"), "/pgbench.sql"), &self.url]))?;
        let commits = report.lines().find_map(|line| line.strip_prefix("tps = ")?.split(' ').next());
        Ok(commits.with_context(|| format!("no rate in pgbench's report:\n{report}"))?.parse::<f64>()?
            * f64::from(rows))
    }
}

impl Drop for Database<'_> {
    fn drop(&mut self) {
        let _ = self.postgres.query(&self.postgres.server.url(), &format!("DROP DATABASE {} WITH (FORCE)", self.name));
    }
}
