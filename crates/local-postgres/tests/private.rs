//! The private Postgres, run for real.

use std::fs::{self, Permissions};
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::os::unix::process::CommandExt;
use std::process::{Command, Stdio};
use std::time::Duration;

use critroom_local_postgres::{Error, Postgres, Socket};
use nix::sys::signal::{Signal, kill};
use nix::unistd::Pid;
use sqlx::{Connection, PgConnection};

async fn ask(url: &str, sql: &'static str) -> sqlx::Result<String> {
    sqlx::query_scalar(sql).fetch_one(&mut PgConnection::connect(url).await?).await
}

async fn until(mut holds: impl AsyncFnMut() -> bool) {
    let poll = async {
        while !holds().await {
            tokio::time::sleep(Duration::from_millis(20)).await;
        }
    };
    tokio::time::timeout(Duration::from_secs(60), poll).await.expect("the condition never came to hold");
}

#[tokio::test]
async fn it_is_durable_private_and_has_its_data_directory_to_itself() {
    let dir = tempfile::tempdir().unwrap();
    let postgres = Postgres::start(dir.path(), None).await.unwrap();
    let url = postgres.url();
    assert_eq!(ask(&url, "SHOW fsync").await.unwrap(), "on");
    assert_eq!(ask(&url, "SHOW synchronous_commit").await.unwrap(), "on");
    assert_eq!(ask(&url, "SHOW listen_addresses").await.unwrap(), "");
    assert_eq!(fs::metadata(postgres.socket_path().parent().unwrap()).unwrap().permissions().mode() & 0o777, 0o700);
    assert!(matches!(Postgres::start(dir.path(), None).await, Err(Error::InUse(_))));

    assert!(ask(&url, "SELECT 'a secret remark' FROM nowhere").await.is_err());
    let log = fs::read_to_string(dir.path().join("postgres.log")).unwrap();
    assert!(log.contains("nowhere") && !log.contains("secret"), "{log}");

    assert!(Socket::of_running(dir.path()).is_some());
    postgres.stop().await;
    assert!(Socket::of_running(dir.path()).is_none());
}

#[tokio::test]
async fn a_commit_outlives_kill_9_even_deep_in_a_closed_folder() {
    let dir = tempfile::tempdir().unwrap();
    fs::set_permissions(dir.path(), Permissions::from_mode(0o700)).unwrap();
    let deep = dir.path().join("a long, odd & déep name ".repeat(6));
    let postgres = Postgres::start(&deep, None).await.unwrap();
    let url = postgres.url();
    let mut connection = PgConnection::connect(&url).await.unwrap();
    sqlx::raw_sql("CREATE TABLE kept AS SELECT 'still here' AS note").execute(&mut connection).await.unwrap();

    let first = postgres.pid().unwrap();
    kill(Pid::from_raw(first), Signal::SIGKILL).unwrap();
    until(async || postgres.pid() != Some(first) && ask(&url, "SELECT note FROM kept").await.is_ok()).await;
    let beside = Socket::of_running(&deep).unwrap();
    assert_eq!(ask(&beside.url(), "SELECT note FROM kept").await.unwrap(), "still here");
}

#[tokio::test]
async fn a_stranger_who_got_the_old_process_id_is_neither_signalled_nor_in_the_way() {
    let dir = tempfile::tempdir().unwrap();
    let postgres = Postgres::start(dir.path(), None).await.unwrap();
    let pid_file = dir.path().join("postgres/postmaster.pid");
    let (old, record) = (postgres.pid().unwrap().to_string(), fs::read_to_string(&pid_file).unwrap());
    postgres.stop().await;

    let owner = fs::metadata(dir.path().join("postgres")).unwrap().uid();
    let mut stranger = Command::new("cat").uid(owner).stdin(Stdio::piped()).spawn().unwrap();
    fs::write(&pid_file, record.replacen(&old, &stranger.id().to_string(), 1)).unwrap();
    fs::write(dir.path().join("postgres.lock"), stranger.id().to_string()).unwrap();

    let postgres = Postgres::start(dir.path(), None).await.unwrap();
    assert_eq!(ask(&postgres.url(), "SELECT 'up'").await.unwrap(), "up");
    assert!(stranger.wait().unwrap().success());
}

#[tokio::test]
async fn the_wrong_programs_are_refused_with_the_version_needed() {
    let dir = tempfile::tempdir().unwrap();
    let (bin, data) = (dir.path().join("bin"), dir.path().join("data"));
    fs::create_dir_all(&bin).unwrap();
    assert!(matches!(Postgres::start(&data, Some(&bin)).await, Err(Error::NotThere(..))));

    fs::create_dir(data.join("postgres")).unwrap();
    assert!(matches!(Postgres::start(&data, Some(&bin)).await, Err(Error::Damaged(_))));

    // Written by another process: a file that this one has open while it forks cannot be run.
    let script = "printf '#!/bin/sh\\necho \"postgres (PostgreSQL) 17.2\"' > postgres && chmod +x postgres";
    assert!(Command::new("sh").args(["-c", script]).current_dir(&bin).status().unwrap().success());
    fs::write(data.join("postgres/PG_VERSION"), "16\n").unwrap();
    let refusal = Postgres::start(&data, Some(&bin)).await.unwrap_err().to_string();
    assert!(refusal.contains("needs Postgres 16") && refusal.contains("holds 17"), "{refusal}");
}

#[tokio::test]
async fn an_orphan_is_stopped_before_a_new_postgres_starts() {
    let dir = tempfile::Builder::new().permissions(Permissions::from_mode(0o755)).tempdir().unwrap();
    let first = Postgres::start(dir.path(), None).await.unwrap();
    let program = ask(&first.url(), "SELECT setting FROM pg_config WHERE name = 'BINDIR'").await.unwrap() + "/postgres";
    first.stop().await;

    // As a server leaves it that is killed together with the shell that would have stopped it.
    let pgdata = dir.path().join("postgres");
    let lock = fs::File::open(dir.path().join("postgres.lock")).unwrap();
    lock.lock().unwrap();
    let mut orphan = Command::new(program)
        .args(["-h", "", "-k", ".", "-p", "5432", "-D"])
        .arg(&pgdata)
        .uid(fs::metadata(&pgdata).unwrap().uid())
        .current_dir("/")
        .stdin(lock)
        .stderr(Stdio::null())
        .spawn()
        .unwrap();
    until(async || Socket::of_running(dir.path()).is_some()).await;

    let second = Postgres::start(dir.path(), None).await.unwrap();
    assert!(orphan.wait().unwrap().success());
    assert_eq!(ask(&second.url(), "SELECT 'up'").await.unwrap(), "up");
}
