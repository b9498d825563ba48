//! The embedded migrations: running them, and naming what they make, which is what a backup holds.

use sqlx::{
    PgConnection, SqlSafeStr,
    migrate::{MigrateError, Migration, MigrationType, Migrator},
};

use super::StartError;

/// The version, description and SQL of each file in `migrations/`, as the build script lists them.
const MIGRATIONS: &[(i64, &str, &str)] = include!(concat!(env!("OUT_DIR"), "/migrations.rs"));
/// The table that says which migrations a database has had.
pub const HISTORY: &str = "_sqlx_migrations";

pub fn versions() -> Vec<i64> {
    MIGRATIONS.iter().map(|&(version, ..)| version).collect()
}

/// Runs those of these migrations that the database has not had, and checks that it has had no others.
pub async fn run(connection: &mut PgConnection, versions: &[i64]) -> Result<(), StartError> {
    let migration = |wanted: &i64| {
        let known = MIGRATIONS.iter().find(|(version, ..)| version == wanted);
        let &(version, description, sql) = known.ok_or(StartError::NewerSchema(*wanted))?;
        Ok(Migration::new(version, description.into(), MigrationType::Simple, sql.into_sql_str(), false))
    };
    let migrator = Migrator::with_migrations(versions.iter().map(migration).collect::<Result<_, _>>()?);
    // The migrator holds an advisory lock, so nodes that start together take turns.
    migrator.run_direct(None, connection, false).await.map_err(|error| match error {
        MigrateError::VersionMissing(version) => StartError::NewerSchema(version),
        error => StartError::Setup(error.to_string()),
    })
}

/// Every table, view and named sequence that critroom has had in any version.
pub fn relations() -> Vec<&'static str> {
    MIGRATIONS.iter().flat_map(|(_, _, sql)| relations_of(sql)).chain([HISTORY]).collect()
}

fn relations_of(sql: &str) -> Vec<&str> {
    let code = sql.lines().flat_map(|line| line.split("--").next());
    let words = code.flat_map(|line| line.split(|c: char| !c.is_alphanumeric() && c != '_'));
    let is_filler =
        |word: &str| ["", "IF", "NOT", "EXISTS", "OR", "REPLACE", "UNLOGGED", "MATERIALIZED"].contains(&word);
    let words: Vec<&str> = words.filter(|word| !is_filler(word)).collect();
    let made = |words: &[_]| match *words {
        ["CREATE", "TABLE" | "VIEW" | "SEQUENCE", name] | ["RENAME", "TO", name] => Some(name),
        _ => None,
    };
    words.windows(3).filter_map(made).collect()
}
