//! Restores a backup: critroom's own migrations make the tables where the server will look, and the file fills them.

use std::{fmt, path::Path};

use anyhow::{Context, bail, ensure};
use critroom_server::{StartError, migrations};
use sqlx::{AssertSqlSafe, Connection, Executor, PgConnection};

use super::{Archivist, connect, contents::Contents, quoted};

const CHUNK_BYTES: usize = 256 * 1024;

/// A restore takes as long as it needs, and its success means that the rows are on disk.
const SESSION: &str = "
    SELECT set_config('synchronous_commit', 'on', false) WHERE current_setting('synchronous_commit') = 'off';
    SET statement_timeout = 0;
    SET idle_in_transaction_session_timeout = 0";

/// The schema that new tables go into, and a table in the way: one with a name among `$1`, or any that this user made.
/// Those of a provider or an extension are in every new database.
const PLACE: &str = "
    SELECT current_schema()::text, min(relname::text) FROM pg_class JOIN pg_namespace ON pg_namespace.oid = relnamespace
    WHERE nspname = ANY (current_schemas(false)) AND (
        relname = ANY ($1) OR relkind IN ('r', 'p') AND pg_get_userbyid(relowner) = current_user AND NOT EXISTS (
            SELECT FROM pg_depend WHERE classid = pg_class.tableoid AND objid = pg_class.oid AND deptype = 'e'))";

/// The tables among `$1` in the schema that new tables go into, and whether each is unlogged.
const TABLES: &str = "
    SELECT relname::text, relpersistence = 'u' FROM pg_class JOIN pg_namespace ON pg_namespace.oid = relnamespace
    WHERE nspname = current_schema() AND relkind = 'r' AND relname = ANY ($1)";

/// The sequences among `$1`, and those that belong to a table among them.
const SEQUENCES: &str = "
    SELECT relname::text FROM pg_class AS it JOIN pg_namespace ON pg_namespace.oid = relnamespace
    WHERE nspname = current_schema() AND relkind = 'S' AND (relname = ANY ($1) OR EXISTS (
        SELECT FROM pg_depend JOIN pg_class AS owner ON owner.oid = refobjid
        WHERE classid = it.tableoid AND objid = it.oid AND refclassid = it.tableoid AND owner.relname = ANY ($1)))";

/// Statements that lift the foreign keys and triggers of the tables `$1`, each with the one that brings it back.
const GUARDS: &str = "
    WITH ours AS (SELECT quote_ident(name)::regclass AS name FROM unnest($1::text[]) AS name)
    SELECT format('ALTER TABLE %s DISABLE TRIGGER USER', name), format('ALTER TABLE %s ENABLE TRIGGER USER', name) FROM ours
    UNION ALL
    SELECT format('ALTER TABLE %s DROP CONSTRAINT %I', name, conname),
           format('ALTER TABLE %s ADD CONSTRAINT %I %s', name, conname, pg_get_constraintdef(oid))
    FROM ours JOIN pg_constraint ON conrelid = name AND contype = 'f'";

/// What the server will find.
pub(crate) struct Arrived {
    rooms: i64,
    entries: i64,
    accounts: i64,
}

impl fmt::Display for Arrived {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let some = |count, one, many| format!("{count} {}", if count == 1 { one } else { many });
        let (rooms, entries) = (some(self.rooms, "room", "rooms"), some(self.entries, "entry", "entries"));
        write!(f, "{rooms}, {entries} and {}", some(self.accounts, "account", "accounts"))
    }
}

impl Archivist {
    /// Restores all of a backup or none of it, and never over anything.
    pub(crate) async fn restore(&self, file: &Path) -> anyhow::Result<Arrived> {
        let mut database = connect(self.url.as_str()).await?;
        let (schema, in_the_way): (Option<String>, Option<String>) =
            sqlx::query_as(PLACE).bind(migrations::relations()).fetch_one(&mut database).await?;
        if let Some(table) = in_the_way {
            bail!(
                "This database is not empty (it has the table {table}), and a restore never overwrites. Give a new \
                 --data-dir, or the --database-url of a new database."
            );
        }
        let schema = schema.context("This database has no schema on its user's search path. Create one.")?;
        database.execute(SESSION).await?;
        let mut transaction = database.begin().await?;
        let filling = async {
            let contents = Contents::of(file, self.programs.path("pg_restore"), &schema).await?;
            fill(&mut transaction, &contents).await
        };
        let arrived = filling.await.map_err(in_one_line).context("Nothing was restored")?;
        transaction.commit().await?;
        Ok(arrived)
    }
}

/// sqlx gives Postgres's message twice, as its own and as its cause.
fn in_one_line(error: anyhow::Error) -> anyhow::Error {
    match error.downcast_ref::<sqlx::Error>().and_then(sqlx::Error::as_database_error) {
        Some(said) => anyhow::anyhow!("{}", said.message()),
        None => error,
    }
}

async fn fill(database: &mut PgConnection, contents: &Contents<'_>) -> anyhow::Result<Arrived> {
    // The tables are made as they were, and the server migrates them, so that an earlier release can serve them too.
    let versions = contents.versions().await?;
    match migrations::run(database, &versions).await {
        Err(StartError::NewerSchema(_)) => bail!("the backup is from a later critroom. Restore it with that release."),
        migrated => migrated?,
    }
    let tables: Vec<(String, bool)> =
        sqlx::query_as(TABLES).bind(migrations::relations()).fetch_all(&mut *database).await?;
    let names: Vec<&str> = tables.iter().map(|(name, _)| name.as_str()).collect();
    let guards: Vec<(String, String)> = sqlx::query_as(GUARDS).bind(&names).fetch_all(&mut *database).await?;
    let (lift, bring_back): (Vec<_>, Vec<_>) = guards.into_iter().unzip();

    database.execute(AssertSqlSafe(lift.join(";"))).await?;
    for (table, is_unlogged) in &tables {
        // Postgres itself empties an unlogged table after a crash, so the server can do without its rows.
        ensure!(copy(database, contents, table).await? || *is_unlogged, "the backup lacks the rows of {table}");
    }
    database.execute(AssertSqlSafe(bring_back.join(";"))).await?;

    let sequences = sqlx::query_scalar::<_, String>(SEQUENCES).bind(migrations::relations());
    for sequence in sequences.fetch_all(&mut *database).await? {
        let (last, is_called) = contents.position(&sequence).await?;
        let set = sqlx::query("SELECT setval($1::regclass, $2, $3)").bind(quoted(&sequence)).bind(last).bind(is_called);
        set.execute(&mut *database).await?;
    }
    // The history is the backup's by now, so this checks that the same migrations made its tables.
    migrations::run(database, &versions).await?;
    let count = "SELECT (SELECT count(*) FROM rooms), (SELECT count(*) FROM entries), (SELECT count(*) FROM accounts)";
    let (rooms, entries, accounts) = sqlx::query_as(count).fetch_one(database).await?;
    Ok(Arrived { rooms, entries, accounts })
}

/// Replaces a new table's rows by the backup's, and says whether the backup has that table.
async fn copy(database: &mut PgConnection, contents: &Contents<'_>, table: &str) -> anyhow::Result<bool> {
    let Some(mut rows) = contents.rows(table).await? else { return Ok(false) };
    let name = quoted(table);
    database.execute(AssertSqlSafe(format!("TRUNCATE {name}"))).await?;
    let mut copying = database.copy_in_raw(&format!("COPY {name} ({}) FROM STDIN", rows.columns)).await?;
    let mut chunk = Vec::new();
    while rows.read_into(&mut chunk).await? {
        if chunk.len() >= CHUNK_BYTES {
            copying.send(std::mem::take(&mut chunk)).await?;
        }
    }
    let saved = rows.finish().await?;
    copying.send(chunk).await?;
    let arrived = copying.finish().await?;
    ensure!(arrived == saved, "{arrived} of the {saved} rows of {table} arrived");
    Ok(true)
}
