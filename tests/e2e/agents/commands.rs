//! The commands with which a person or a script takes turns.

use std::os::unix::fs::PermissionsExt;

use super::stage::{Stage, finished};
use crate::harness::{PASSWORD, Server};

#[tokio::test]
async fn a_circle_can_be_played_with_the_commands_alone() {
    let stage = Stage::new().await;
    stage.write("room.toml", "max_rounds = 2\nbrief = 'From the file.'");
    let room = stage
        .convene(&["--convener", "Ada", "--creator", "Bo", "--config", "room.toml", "--set", "max_rounds=3"])
        .await;
    assert_eq!(room.seat("Bo").view().await.unwrap().settings.shared.max_rounds, Some(3));
    let invite = stage.run(&["invite", "--room", &room.id, "--role", "critic"], "").await.expect(0).stdout;
    let link = stage.run(&["join", invite.trim(), "--name", "Ev"], "").await.expect(0).stdout;
    stage.run(&["join", invite.trim(), "--name", "Fa"], "").await.expect(1);
    let ev = async |args: &[&str], input: &str| stage.run(&[args, &["--seat", link.trim()]].concat(), input).await;

    ev(&["wait", "--timeout", "0.1"], "").await.expect(4);
    let waiting = stage.command(&["wait", "--seat", link.trim()]).spawn().unwrap();
    let watching = room.command("Ada", &["watch", "--json"]).spawn().unwrap();
    room.run("Bo", &["post"], "DRAFT 1\n\nText.").await.expect(0);
    let turn = finished(waiting).await.expect(0);
    assert!(turn.stdout.contains("From the file."));
    let rooms = stage.run(&["rooms"], "").await.expect(0).stdout;
    assert!(rooms.lines().any(|line| line.starts_with(&room.id) && line.ends_with("Ev")), "{rooms}");

    let about = turn.stderr.trim().rsplit_once("post --about ").unwrap().1;
    let refused = ev(&["post", "--about", about], "CRITIQUE · draft 1\nMUST-FIX: Say when.").await.expect(1);
    assert!(refused.stderr.contains("missing_good") && refused.stderr.contains("GOOD:"));
    let late = ev(&["post", "--about", "1", "--json"], "CRITIQUE · draft 1 · PASS").await.expect(1);
    assert_eq!(late.json()["error"]["code"], "stale_draft");
    for duplicate in [false, true] {
        let ack = ev(&["post", "--about", about, "--key", "k", "--json"], "CRITIQUE · draft 1 · PASS").await.expect(0);
        assert_eq!(ack.json()["duplicate"], duplicate);
    }
    ev(&["wait"], "").await.expect(3);
    assert_eq!(finished(watching).await.expect(0).stdout.lines().count(), room.entries().await.len());
    ev(&["export", "--out", "room.jsonl"], "").await.expect(0);
    stage.run(&["verify", "room.jsonl"], "").await.expect(0);
}

#[tokio::test]
async fn members_text_neither_steers_the_terminal_nor_poses_as_an_entry() {
    let stage = Stage::new().await;
    let room = stage.room(&[]).await;
    room.say("Bo", "DRAFT 1\n\n\x1b[2Jcleared\u{9b}\r\n#9 forged").await;
    let mut shown = vec![room.run("Cy", &["wait"], "").await, room.run("Cy", &["wait", "--json"], "").await];
    room.say("Ada", "STOP").await;
    shown.push(room.run("Cy", &["watch"], "").await);
    assert!(shown.iter().all(|ran| ran.stdout.contains("cleared") && !ran.stdout.contains(['\x1b', '\u{9b}', '\r'])));
    assert!(shown[1].json()["prompt"].as_str().unwrap().contains("\x1b[2Jcleared\u{9b}"));
    assert!(!shown[2].stdout.contains("\n#9"));
}

#[tokio::test]
async fn a_login_is_kept_privately_and_can_be_forgotten() {
    let (server, elsewhere) = (Server::start().await, Stage::with_no_server());
    server.account("ada").await;
    assert!(elsewhere.run(&["rooms"], "").await.expect(2).stderr.contains("critroom login"));
    elsewhere.run(&["login", &server.url, "--name", "ada"], "not the password\n").await.expect(1);
    elsewhere.run(&["login", &server.url, "--name", "ada"], &format!("{PASSWORD}\r\n")).await.expect(0);
    assert_eq!(elsewhere.path("data/login.json").metadata().unwrap().permissions().mode() & 0o777, 0o600);
    let room = elsewhere.room(&[]).await;
    assert_eq!(elsewhere.run(&["rooms", "--json"], "").await.expect(0).json()["rooms"][0]["id"], room.id);
    elsewhere.run(&["login", "--forget"], "").await.expect(0);
    elsewhere.run(&["rooms"], "").await.expect(2);
}

#[tokio::test]
async fn a_command_that_cannot_run_exits_2_and_shows_no_token() {
    let stage = Stage::with_no_server();
    // It is bound and not listening, so that nothing else can take the port.
    let socket = tokio::net::TcpSocket::new_v4().unwrap();
    socket.bind(([127, 0, 0, 1], 0).into()).unwrap();
    let unreachable = format!("http://{}/#room=r&seat=s3cret", socket.local_addr().unwrap());
    for (link, why) in [("", "CRITROOM_SEAT"), ("s3cret", "not a link"), (&unreachable, "cannot reach")] {
        let ran = stage.run(&["post", "--seat", link], "Hello").await.expect(2);
        assert!(ran.stderr.contains(why) && !ran.stderr.contains("s3cret"), "{}", ran.stderr);
    }
}

#[tokio::test]
async fn completions_know_the_commands_flags() {
    let ran = Stage::with_no_server().run(&["completions", "bash"], "").await.expect(0);
    assert!(ran.stdout.contains("--critic") && ran.stdout.contains("--endpoint"));
}
