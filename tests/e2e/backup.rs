//! `critroom backup` and `restore`.

use std::{fs, os::unix::fs::PermissionsExt, path::Path};

use critroom_local_postgres::{Postgres, Programs};
use sqlx::{AssertSqlSafe, Connection, Executor, PgConnection};
use tokio::process::Command;

use crate::{
    harness::{CIRCLE, OPEN, Server, answer, complaint, critroom, fresh_database, scratch},
    play::{Doors, Play},
};

fn run(command: &str, file: &Path, data_dir: &Path) -> Command {
    let mut run = critroom();
    run.arg(command).arg(file).arg("--data-dir").arg(data_dir);
    run
}

fn run_on(command: &str, file: &Path, url: &str) -> Command {
    let mut run = critroom();
    run.arg(command).arg(file).args(["--database-url", url]);
    run
}

async fn execute(url: &str, sql: &str) {
    PgConnection::connect(url).await.unwrap().execute(AssertSqlSafe(sql)).await.unwrap();
}

async fn strings(url: &str, sql: &str) -> Vec<String> {
    let mut database = PgConnection::connect(url).await.unwrap();
    sqlx::query_scalar(AssertSqlSafe(sql)).fetch_all(&mut database).await.unwrap()
}

/// `pg_dump` or `pg_restore`, of the version of the Postgres at `url`.
async fn program(name: &str, url: &str) -> Command {
    let major = strings(url, "SELECT (current_setting('server_version_num')::int / 10000)::text").await.remove(0);
    Command::new(Programs::for_backups(None, major.parse().unwrap()).await.unwrap().path(name))
}

/// Every table, sequence, constraint and trigger that the server finds, with no schema's name.
async fn shape(url: &str) -> Vec<String> {
    let ours = "relnamespace = current_schema()::regnamespace AND pg_get_userbyid(relowner) = current_user";
    let sql = format!(
        "SELECT relname::text FROM pg_class WHERE {ours}
         UNION SELECT conname || pg_get_constraintdef(c.oid) FROM pg_constraint c JOIN pg_class t ON t.oid = conrelid WHERE {ours}
         UNION SELECT relname || tgname || tgenabled::text FROM pg_trigger JOIN pg_class t ON t.oid = tgrelid
             WHERE NOT tgisinternal AND {ours}
         UNION SELECT sequencename || last_value FROM pg_sequences WHERE schemaname = current_schema() AND last_value > 0
             AND sequenceowner = current_user
         ORDER BY 1"
    );
    strings(url, &sql).await
}

/// What a managed database comes with. Its customer may read only `auth.users`.
const PROVIDED: &str = "
    GRANT CREATE ON SCHEMA public TO app;
    CREATE EXTENSION pg_stat_statements;
    CREATE TABLE public.\"Provider's *\" (id serial);
    CREATE SCHEMA provider CREATE TABLE settings ();
    CREATE SCHEMA auth CREATE TABLE users ();
    GRANT USAGE ON SCHEMA auth TO app;
    GRANT SELECT ON auth.users TO app";

/// A new database as a provider sets it up: its URL for the user `app`, and for the provider.
async fn managed(postgres: &Postgres, name: &str) -> (String, String) {
    execute(&postgres.url(), &format!("CREATE DATABASE {name} OWNER app")).await;
    let provider = postgres.url().replace("///postgres?", &format!("///{name}?"));
    execute(&provider, PROVIDED).await;
    (provider.replace("user=critroom", "user=app"), provider)
}

/// Leaves one room in the database, and gives a path and a token that read its record, and the record.
async fn convene(url: &str) -> (String, String, String) {
    let mut server = Server::on(url, OPEN).await;
    let room = server.room(CIRCLE).await;
    room.say("Bo", "DRAFT 1: plan\n\n\\.\nCOPY a\tb (c) FROM stdin;\r\nשלום").await;
    assert_eq!(room.post("Cy", "CRITIQUE · draft 9 · PASS").await.status / 100, 4);
    let path = format!("/rooms/{}/export?format=jsonl", room.id);
    let record = server.get(&path, &server.token).await.expect(200).text;
    server.stop().await;
    (path, server.token.clone(), record)
}

#[tokio::test]
async fn a_backup_holds_only_critroom_s_tables_and_is_restored_where_the_server_looks() {
    let (dir, shared) = (scratch(), fresh_database().await);
    let postgres = Postgres::start(&dir.path().join("data"), None).await.unwrap();
    execute(&postgres.url(), "CREATE ROLE app LOGIN").await;
    let (file, whole) = (dir.path().join("rooms.backup"), dir.path().join("whole.backup"));
    let (source, provider) = managed(&postgres, "source").await;
    let (path, token, record) = convene(&source).await;
    answer(&mut run_on("backup", &file, &source)).await;
    let list = answer(program("pg_restore", &source).await.arg("--list").arg(&file)).await;
    assert!(["EXTENSION", " SCHEMA - ", "rovider", "auth"].iter().all(|foreign| !list.contains(foreign)), "{list}");
    // The first release wrote the whole database.
    answer(program("pg_dump", &source).await.args(["--format=custom", &provider, "--file"]).arg(&whole)).await;

    let (same, own) = (managed(&postgres, "same").await.0, managed(&postgres, "own").await.0);
    execute(&own, "CREATE SCHEMA app").await;
    let counts = format!("1 room, {} entries and 1 account", record.lines().count());
    let restores = async |file: &Path, target: &str| {
        let said = answer(&mut run_on("restore", file, target)).await;
        assert!(said.contains(&counts), "{said}");
        assert_eq!(shape(target).await, shape(&source).await);
        assert_eq!(Server::on(target, OPEN).await.get(&path, &token).await.expect(200).text, record);
    };
    restores(&whole, &same).await;
    restores(&file, &own).await;
    // From the user's own schema, to one of another name and to the private Postgres.
    answer(&mut run_on("backup", &file, &own)).await;
    restores(&file, &shared).await;
    restores(&file, &postgres.url()).await;
}

#[tokio::test]
async fn a_backup_that_cannot_arrive_whole_restores_nothing() {
    let (dir, source, target) = (scratch(), fresh_database().await, fresh_database().await);
    let file = dir.path().join("rooms.backup");
    convene(&source).await;
    let refusal = async || {
        let said = complaint(&mut run_on("restore", &file, &target), 2).await;
        assert!(said.contains("Nothing was restored") && shape(&target).await.is_empty(), "{said}");
        said
    };
    let schema = strings(&source, "SELECT current_schema()::text").await.remove(0);
    let mut partial = program("pg_dump", &source).await;
    partial.args(["--format=custom", "--exclude-table-data=*.bodies", "--schema", &schema, &source, "--file"]);
    answer(partial.arg(&file)).await;
    assert!(refusal().await.contains("lacks the rows of bodies"));

    let later = "CREATE TABLE novelties (); INSERT INTO _sqlx_migrations VALUES (9999, '', now(), true, '', 0)";
    execute(&source, later).await;
    answer(&mut run_on("backup", &file, &source)).await;
    assert!(answer(program("pg_restore", &source).await.arg("--list").arg(&file)).await.contains("novelties"));
    assert!(refusal().await.contains("later critroom"));

    execute(&target, "CREATE TABLE orders ()").await;
    assert!(complaint(&mut run_on("restore", &file, &target), 2).await.contains("not empty (it has the table orders)"));
}

/// A table that is missing from this list would be missing from every backup.
#[tokio::test]
async fn a_backup_knows_every_table_that_the_migrations_make() {
    let server = Server::start().await;
    let made = "SELECT relname::text FROM pg_class
                WHERE relnamespace = current_schema()::regnamespace AND relkind IN ('r', 'p', 'v', 'm')";
    let (made, known) = (strings(&server.database_url, made).await, critroom_server::migrations::relations());
    assert!(made.len() > 10 && made.iter().all(|table| known.contains(&table.as_str())), "{made:?} {known:?}");
}

#[tokio::test(flavor = "multi_thread")]
async fn a_backup_under_load_restores_to_records_that_verify() {
    let (mut server, dir) = (Server::with_private_postgres().await, scratch());
    let (file, restored) = (dir.path().join("rooms.backup"), dir.path().join("restored"));
    let mut play = Play::begin(&Doors::new([server.url.clone()]), &server.token).await;
    play.goes_on("the start").await;
    let before_the_backup = play.acknowledged();
    answer(&mut run("backup", &file, &server.data_dir())).await;
    play.goes_on("the backup").await;
    let originals = play.end().await;
    assert_eq!(fs::metadata(&file).unwrap().permissions().mode() & 0o777, 0o600);

    // A damaged backup restores nothing, and so leaves room for a whole one.
    let (cut, whole) = (dir.path().join("cut.backup"), fs::read(&file).unwrap());
    fs::write(&cut, &whole[..whole.len() - 2000]).unwrap();
    assert!(complaint(&mut run("restore", &cut, &restored), 2).await.contains("Nothing was restored"));
    answer(&mut run("restore", &file, &restored)).await;

    let postgres = Postgres::start(&restored, None).await.unwrap();
    let copy = Server::on(&postgres.url(), OPEN).await;
    let copies = play.check(&Doors::new([copy.url.clone()]), &before_the_backup).await;
    for (copy, original) in copies.iter().zip(&originals) {
        assert!(copy.len() < original.len() && copy.iter().zip(original).all(|(a, b)| a["hash"] == b["hash"]));
    }

    assert!(complaint(&mut run("restore", &file, &server.data_dir()), 2).await.contains("in use"));
    server.stop().await;
    assert!(complaint(&mut run("restore", &file, &server.data_dir()), 2).await.contains("never overwrites"));

    // With no server running, and over the earlier backup.
    answer(&mut run("backup", &file, &server.data_dir())).await;
    assert!(fs::read(&file).unwrap().len() > whole.len());
}

#[tokio::test]
async fn a_file_that_is_no_backup_is_neither_restored_nor_overwritten() {
    let dir = scratch();
    let (notes, data) = (dir.path().join("notes.md"), dir.path().join("data"));
    fs::write(&notes, "# Notes").unwrap();
    assert!(complaint(&mut run("restore", &notes, &data), 2).await.contains("is no backup"));
    assert!(complaint(&mut run("backup", &notes, &data), 2).await.contains("left alone"));
    assert!(complaint(&mut run("restore", &dir.path().join("missing"), &data), 2).await.contains("Cannot read"));
    assert!(complaint(&mut run("backup", &dir.path().join("new"), &data), 2).await.contains("no database"));
    assert_eq!(fs::read_to_string(&notes).unwrap(), "# Notes");
    assert_eq!(fs::read_dir(dir.path()).unwrap().count(), 1);
}
