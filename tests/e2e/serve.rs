//! `critroom serve`: what it says, what it leaves, and how it keeps its private Postgres.

use std::{fs, os::unix::fs::PermissionsExt, path::Path, process::Stdio};

use critroom_local_postgres::Socket;
use nix::{
    sys::signal::{Signal, kill},
    unistd::Pid,
};
use serde_json::{Value, json};
use sqlx::{Connection, PgConnection};
use tokio::{net::TcpSocket, process::Command};

use crate::harness::{CIRCLE, PATIENCE, Server, complaint, critroom, fresh_database, scratch, until};

fn serve(data_dir: &Path) -> Command {
    let mut serve = critroom();
    serve.arg("serve").env("CRITROOM_LISTEN", "127.0.0.1:0").env("CRITROOM_DATA_DIR", data_dir);
    serve
}

fn postgres_of(server: &Server) -> Option<Pid> {
    let file = fs::read_to_string(server.data_dir().join("postgres/postmaster.pid")).ok()?;
    file.lines().next()?.parse().ok().map(Pid::from_raw)
}

#[tokio::test]
async fn it_prints_a_link_that_signs_in_once_and_leaves_a_private_credential() {
    let server = Server::start().await;
    let log = server.log();
    let code = log.split_once(&format!("{}/#signin=", server.url)).unwrap().1.lines().next().unwrap();
    let token = server.post("/login/link", "", json!({"code": code})).await.expect(200).string("token");
    assert_eq!(server.get("/me", &token).await.string("account"), "operator");
    assert_ne!(server.post("/login/link", "", json!({"code": code})).await.status, 200);

    assert!(log.contains("this machine only") && log.contains("--public-url") && !log.contains(&server.token), "{log}");
    let credential = fs::metadata(server.data_dir().join("credential.json")).unwrap();
    assert_eq!(credential.permissions().mode() & 0o777, 0o600);
}

#[tokio::test]
async fn variables_stand_for_flags_and_the_log_can_be_json() {
    let dir = scratch();
    let mut command = serve(dir.path());
    command.env("DATABASE_URL", fresh_database().await).env("CRITROOM_PUBLIC_URL", "https://crit.example.org");
    command.env("CRITROOM_LOG_FORMAT", "json").env("CRITROOM_TRUST_PROXY", "1").env("CRITROOM_SIGNUP", "open");
    let process = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    until("the server to start", async || dir.path().join("credential.json").exists()).await;
    kill(Pid::from_raw(process.id().unwrap().cast_signed()), Signal::SIGTERM).unwrap();

    let output = process.wait_with_output().await.unwrap();
    let (said, log) = (String::from_utf8(output.stdout).unwrap(), String::from_utf8(output.stderr).unwrap());
    assert_eq!(output.status.code(), Some(0));
    assert!(said.contains("https://crit.example.org/#signin=") && !said.contains("this machine only"), "{said}");
    let lines: Vec<Value> = log.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    assert!(lines.iter().any(|line| line["message"] == "listening") && !log.contains("signin"), "{log}");
    assert!(!dir.path().join("postgres").exists());
}

#[tokio::test]
async fn every_flag_is_also_a_variable() {
    let help = critroom().args(["serve", "--help"]).output().await.unwrap().stdout;
    let help = String::from_utf8(help).unwrap();
    let flags: Vec<_> = help.lines().filter_map(|line| line.strip_prefix("      --")?.split(' ').next()).collect();
    assert!(flags.contains(&"rate-limit"), "{help}");
    for flag in flags {
        assert!(help.contains(&format!("CRITROOM_{}", flag.to_uppercase().replace('-', "_"))), "--{flag}");
    }
}

#[tokio::test]
async fn whatever_keeps_it_from_starting_gets_one_line_that_says_what_to_do() {
    let dir = scratch();
    let taken = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let said = complaint(serve(dir.path()).args(["--listen", &taken.local_addr().unwrap().to_string()]), 2).await;
    assert!(said.contains("already in use") && said.contains("--listen"), "{said}");

    // Bound and not listening, so that the port is ours and refuses.
    let closed = TcpSocket::new_v4().unwrap();
    closed.bind("127.0.0.1:0".parse().unwrap()).unwrap();
    let url = format!("postgres://ada:hunter2@{}/crit", closed.local_addr().unwrap());
    let said = complaint(serve(dir.path()).args(["--database-url", &url]), 2).await;
    assert!(said.contains("cannot be reached") && !said.contains("hunter2"), "{said}");

    let said = complaint(serve(dir.path()).env("DATABASE_URL", "mysql://ada:hunter2@db/shop"), 2).await;
    assert!(said.contains("DATABASE_URL") && !said.contains("hunter2"), "{said}");

    let said = complaint(serve(dir.path()).arg("--postgres-bin").arg(dir.path()), 2).await;
    assert!(said.contains("no working `postgres`") && said.contains("--postgres-bin"), "{said}");

    let said = complaint(&mut serve(&dir.path().join("lock/data")), 2).await;
    assert!(said.contains("--data-dir"), "{said}");
}

#[tokio::test]
async fn the_private_postgres_is_started_again_and_never_outlives_its_server() {
    let mut server = Server::with_private_postgres().await;
    let said = complaint(&mut serve(&server.data_dir()), 2).await;
    assert!(said.contains("in use by another critroom") && said.contains("--data-dir"), "{said}");

    let room = server.room(CIRCLE).await;
    let mut socket = room.socket("Cy").await;
    room.say("Bo", "DRAFT 1: plan").await;
    let first = postgres_of(&server);
    kill(first.unwrap(), Signal::SIGKILL).unwrap();
    until("Postgres to be back", async || postgres_of(&server) != first && server.page("/readyz").await.status == 200)
        .await;
    until("a post to be taken", async || room.post("Ada", "Still here.").await.status == 201).await;
    let record = room.entries("Cy").await;
    assert_eq!(socket.entries_up_to(record.len() as u64).await, record);

    server.kill().await;
    until("Postgres to follow its server", async || postgres_of(&server).is_none()).await;
    server.restart().await;
    assert_eq!(room.entries("Cy").await, record);

    assert_eq!(server.stop().await.code(), Some(0));
    assert!(postgres_of(&server).is_none() && Socket::of_running(&server.data_dir()).is_none());
}

#[tokio::test]
async fn nobody_is_refused_for_a_connection_that_the_database_has_closed() {
    let server = Server::with_private_postgres().await;
    let room = server.room(CIRCLE).await;
    let postgres = Socket::of_running(&server.data_dir()).unwrap();
    let mut database = PgConnection::connect(&postgres.url()).await.unwrap();
    let mut close_all = async || {
        let ending = "SELECT pid, pg_terminate_backend(pid) FROM pg_stat_activity WHERE application_name = 'critroom'";
        let ended: Vec<i32> = sqlx::query_scalar(ending).fetch_all(&mut database).await.unwrap();
        assert!(!ended.is_empty());
        until("the connections to close", async || {
            let left = sqlx::query("SELECT FROM pg_stat_activity WHERE pid = ANY ($1)").bind(&ended);
            left.fetch_optional(&mut database).await.unwrap().is_none()
        })
        .await;
    };
    // Each request is made before as well, so that it finds a connection which worked a moment ago.
    for round in 0..3 {
        for path in [format!("/rooms/{}/entries", room.id), "/me".into(), "/rooms".into()] {
            server.get(&path, &server.token).await.expect(200);
            close_all().await;
            server.get(&path, &server.token).await.expect(200);
        }
        server.page("/readyz").await.expect(200);
        close_all().await;
        server.page("/readyz").await.expect(200);

        room.say("Ada", "First writer.").await;
        let before = room.say("Ada", "Second writer.").await;
        close_all().await;
        assert_eq!(room.say("Ada", &format!("Round {round}.")).await, before + 1);
    }
}

#[tokio::test]
async fn a_review_takes_over_the_private_postgres_from_one_that_ends_first() {
    let dir = scratch();
    fs::write(dir.path().join("plan.md"), "Ship it on Monday.").unwrap();
    let begin = async |name: &str| {
        let critic = format!(
            "touch '{0}/{name}-asked'; until [ -e '{0}/{name}-go' ]; do sleep 0.1; done; echo 'CRITIQUE · draft 1 · PASS'",
            dir.path().display()
        );
        let mut review = critroom();
        review.args(["review", "plan.md", "--data-dir", "data", "--critic", &critic]).current_dir(&dir);
        let review = review.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        until("the critic to be asked", async || dir.path().join(format!("{name}-asked")).exists()).await;
        review
    };
    for (name, review) in [("first", begin("first").await), ("second", begin("second").await)] {
        fs::write(dir.path().join(format!("{name}-go")), "").unwrap();
        let output = tokio::time::timeout(PATIENCE, review.wait_with_output()).await.unwrap().unwrap();
        assert!(output.status.success(), "{output:?}");
    }
    assert!(Socket::of_running(&dir.path().join("data")).is_none());
}
