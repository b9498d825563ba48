//! Writes a backup of critroom's own tables, in a database that may hold others.

use std::{fs::File, process::Stdio};

use anyhow::Context;
use critroom_server::migrations::{self, HISTORY};
use sqlx::{AssertSqlSafe, PgConnection};
use tokio::process::Command;

use super::{Archivist, TELLTALE, connect, program, quoted};

/// The schema in which the server finds the table `$1`, if the table `$2` is there too.
const HOME: &str = "
    SELECT nspname::text FROM pg_class JOIN pg_namespace ON pg_namespace.oid = relnamespace
    WHERE pg_class.oid = to_regclass($1) AND EXISTS (SELECT FROM pg_tables WHERE schemaname = nspname AND tablename = $2)";

/// The tables, views and sequences in the schema `$1` that are not among `$2` and belong to none of those.
const STRANGERS: &str = "
    SELECT relname::text FROM pg_class AS it JOIN pg_namespace ON pg_namespace.oid = relnamespace
    WHERE nspname = $1 AND relkind IN ('r', 'p', 'f', 'v', 'm', 'S') AND relname <> ALL ($2) AND NOT EXISTS (
        SELECT FROM pg_depend JOIN pg_class AS owner ON owner.oid = refobjid
        WHERE classid = it.tableoid AND objid = it.oid AND refclassid = it.tableoid
            AND deptype IN ('a', 'i') AND owner.relname = ANY ($2))";

impl Archivist {
    /// Writes the tables as they are at one moment, while posts go on.
    pub(crate) async fn dump(&self, into: File) -> anyhow::Result<()> {
        let choice = choice(&mut connect(self.url.as_str()).await?).await?;
        let mut dump = Command::new(self.programs.path("pg_dump"));
        program::connect(&mut dump, &self.url);
        dump.args(["--format=custom", "--encoding=UTF8"]).args(choice).stdin(Stdio::null()).stdout(into);
        program::finish(program::start(&mut dump)?).await.context("No backup was made")?;
        Ok(())
    }
}

/// The arguments with which `pg_dump` leaves out what is not critroom's.
async fn choice(database: &mut PgConnection) -> anyhow::Result<Vec<String>> {
    let home: String =
        sqlx::query_scalar(HOME).bind(TELLTALE).bind(HISTORY).fetch_optional(&mut *database).await?.context(
            "This database holds no critroom data. Give the --data-dir or --database-url that `serve` uses.",
        )?;
    let schema = quoted(&home);
    let mut choice = only(&home, database).await?;

    let history = AssertSqlSafe(format!("SELECT version FROM {schema}.{HISTORY}"));
    let (had, known): (Vec<i64>, _) =
        (sqlx::query_scalar(history).fetch_all(&mut *database).await?, migrations::versions());
    // A later critroom has tables that this one does not know, so then the whole schema is kept.
    if had.iter().all(|version| known.contains(version)) {
        let strangers = sqlx::query_scalar(STRANGERS).bind(&home).bind(migrations::relations());
        let strangers: Vec<String> = strangers.fetch_all(database).await?;
        choice.extend(strangers.iter().map(|name| format!("--exclude-table={schema}.{}", quoted(name))));
    }
    Ok(choice)
}

async fn only(schema: &str, database: &mut PgConnection) -> sqlx::Result<Vec<String>> {
    if schema != "public" {
        return Ok(vec![format!("--schema={}", quoted(schema))]);
    }
    // Naming `public` would make the file create it, which fails when `pg_restore` is run by hand.
    let others = sqlx::query_scalar("SELECT nspname::text FROM pg_namespace WHERE nspname !~ '^(public$|pg_)'");
    let others: Vec<String> = others.fetch_all(database).await?;
    let unschemed = ["--extension=plpgsql", "--no-blobs", "--no-publications", "--no-subscriptions"].map(String::from);
    Ok(others.iter().map(|name| format!("--exclude-schema={}", quoted(name))).chain(unschemed).collect())
}
