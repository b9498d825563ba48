//! A backup file, which is `pg_dump`'s custom format, and the Postgres programs that write and read it.

use std::{
    fs::File,
    io::{self, Read},
    path::{Path, PathBuf},
    process::Stdio,
    time::Duration,
};

use anyhow::{Context, anyhow, bail, ensure};
use critroom_local_postgres::Programs;
use sqlx::{Connection, PgConnection};
use tokio::process::Command;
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
    tables: Vec<String>,
}

impl Archivist {
    pub(crate) async fn of(url: &str, bin: Option<PathBuf>) -> anyhow::Result<Self> {
        let survey = async {
            sqlx::query_as::<_, (i32, Vec<String>)>(
                "SELECT current_setting('server_version_num')::int / 10000,
                        ARRAY(SELECT tablename::text FROM pg_tables WHERE schemaname = ANY(current_schemas(false)))",
            )
            .fetch_one(&mut PgConnection::connect(url).await?)
            .await
        };
        let unreachable = |cause: &dyn std::fmt::Display| {
            anyhow!("Cannot reach the database: {cause}. Check that it is running, and its URL.")
        };
        let (major, tables) = tokio::time::timeout(CONNECT_PATIENCE, survey)
            .await
            .map_err(|_| unreachable(&"it does not answer"))?
            .map_err(|error| unreachable(&error))?;
        let programs = Programs::for_backups(bin.as_deref(), major.cast_unsigned()).await?;
        Ok(Self { url: url.parse()?, programs, tables })
    }

    /// Writes the whole database as it is at one moment, while posts go on.
    pub(crate) async fn dump(&self, into: File) -> anyhow::Result<()> {
        ensure!(
            self.tables.iter().any(|table| table == TELLTALE),
            "This database holds no critroom data. Give the --data-dir or --database-url that `serve` uses."
        );
        let mut dump = self.connected("pg_dump");
        finish(dump.arg("--format=custom").stdout(into)).await.context("No backup was made")?;
        Ok(())
    }

    /// Restores all of a backup or none of it, and never over anything.
    pub(crate) async fn restore(&self, file: &Path) -> anyhow::Result<()> {
        ensure!(
            self.tables.is_empty(),
            "This database is not empty, and a restore never overwrites. Give a new --data-dir, or the \
             --database-url of a new database."
        );
        let mut list = Command::new(self.programs.path("pg_restore"));
        let contents = finish(list.arg("--list").stdin(File::open(file)?).stdout(Stdio::piped())).await;
        let contents = contents.map_err(|cause| {
            anyhow!(
                "Nothing was restored ({cause:#}). If the file is whole, it comes from a later Postgres than this \
                 one: give a new --data-dir and that version's --postgres-bin."
            )
        })?;
        ensure!(
            contents.lines().any(|item| item.contains(" TABLE ") && item.contains(&format!(" {TELLTALE} "))),
            "{} is a backup of some other program's database.",
            file.display()
        );
        let mut restore = self.connected("pg_restore");
        restore
            .args(["--single-transaction", "--no-owner", "--no-privileges", "--no-comments"])
            .stdin(File::open(file)?);
        finish(&mut restore).await.context("Nothing was restored")?;
        Ok(())
    }

    /// The password goes in the environment, since other users can read a command's arguments.
    fn connected(&self, program: &str) -> Command {
        let mut command = Command::new(self.programs.path(program));
        let (url, password) = split_password(&self.url);
        command.args(["--no-password", "--dbname", url.as_str()]).envs(password.map(|word| ("PGPASSWORD", word)));
        command.stdin(Stdio::null()).stdout(Stdio::null());
        command
    }
}

fn split_password(url: &Url) -> (Url, Option<String>) {
    let decode = |text: &str| percent_encoding::percent_decode_str(text).decode_utf8_lossy().into_owned();
    let (secret, rest): (Vec<_>, Vec<_>) =
        url.query().into_iter().flat_map(|query| query.split('&')).partition(|pair| pair.starts_with("password="));
    let password = secret.last().and_then(|pair| pair.strip_prefix("password=")).or(url.password()).map(decode);
    let mut bare = url.clone();
    let _ = bare.set_password(None);
    bare.set_query(Some(rest.join("&").as_str()).filter(|query| !query.is_empty()));
    (bare, password)
}

/// Runs a program to its end, and gives what it printed or the first line of its complaint.
async fn finish(command: &mut Command) -> anyhow::Result<String> {
    let program = Path::new(command.as_std().get_program()).display().to_string();
    let running = command.stderr(Stdio::piped()).kill_on_drop(true).spawn();
    let output = running.with_context(|| format!("cannot run {program}"))?.wait_with_output().await?;
    if !output.status.success() {
        match String::from_utf8_lossy(&output.stderr).lines().next() {
            Some(complaint) => bail!("{complaint}"),
            None => bail!("{program} ended with {}", output.status),
        }
    }
    Ok(String::from_utf8_lossy(&output.stdout).into_owned())
}

#[cfg(test)]
mod tests {
    use super::split_password;

    #[test]
    fn a_password_leaves_the_url_wherever_it_stood() {
        for (given, bare, password) in [
            ("postgres://ada:a%40b+c@db/crit", "postgres://ada@db/crit", Some("a@b+c")),
            ("postgres://db/crit?password=x&sslmode=require", "postgres://db/crit?sslmode=require", Some("x")),
            ("postgres:///crit?host=/run/postgresql", "postgres:///crit?host=/run/postgresql", None),
        ] {
            let (url, found) = split_password(&given.parse().unwrap());
            assert_eq!((url.as_str(), found.as_deref()), (bare, password));
        }
    }
}
