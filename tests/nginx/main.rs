//! Two nodes behind real nginx, set up as `examples/nginx.conf` shows, with its default timeouts.

use std::{fs, time::Duration};

use critroom_testkit::{
    harness::{CIRCLE, Server, scratch, until},
    play::{Doors, Play},
};
use futures_util::StreamExt;
use serde_json::json;
use tempfile::TempDir;
use tokio::process::{Child, Command};
use tokio_tungstenite::tungstenite::Message;

/// Past nginx's `proxy_read_timeout` of 60 seconds.
const QUIET: Duration = Duration::from_secs(70);

struct Site {
    nodes: [Server; 2],
    url: String,
    _nginx: Child,
    _dir: TempDir,
}

async fn site() -> Site {
    let first = Server::with(&["--rate-limit", "0", "--trust-proxy"]).await;
    let nodes = [first.another().await, first];
    let address = std::net::TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().to_string();
    let example = include_str!("../../examples/nginx.conf")
        .replace("127.0.0.1:7420", &address)
        .replace("127.0.0.1:7421", nodes[0].url.trim_start_matches("http://"))
        .replace("127.0.0.1:7422", nodes[1].url.trim_start_matches("http://"));
    let own_files =
        ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"].map(|kind| format!("{kind}_temp_path {kind};")).concat();
    let one_process = "daemon off; master_process off; pid nginx.pid; error_log error.log; events {}";
    let dir = scratch();
    fs::write(
        dir.path().join("nginx.conf"),
        format!("{one_process} http {{ access_log off; {own_files}\n{example} }}"),
    )
    .unwrap();
    let mut nginx = Command::new("nginx");
    nginx.args(["-e", "error.log", "-c", "nginx.conf", "-p"]).arg(dir.path()).kill_on_drop(true);
    let mut nginx = nginx.spawn().expect("nginx should be on PATH");
    until("nginx to listen", async || {
        assert!(nginx.try_wait().unwrap().is_none(), "nginx exited");
        tokio::net::TcpStream::connect(&address).await.is_ok()
    })
    .await;
    Site { nodes, url: format!("http://{address}"), _nginx: nginx, _dir: dir }
}

#[tokio::test]
async fn a_quiet_socket_outlasts_the_proxy_s_timeout() {
    let site = site().await;
    let mut room = site.nodes[0].room(CIRCLE).await;
    room.url.clone_from(&site.url);
    let mut socket = room.socket("Cy").await;
    socket.entries_up_to(room.view("Cy").await["head"].as_u64().unwrap()).await;
    let listen = async { while let Some(Ok(Message::Ping(_))) = socket.stream.next().await {} };
    assert!(tokio::time::timeout(QUIET, listen).await.is_err(), "something other than a ping came");

    let largest = "\"".repeat(2 << 20);
    let seq = room.say("Bo", &format!("DRAFT 1: plan\n\n{largest}")).await;
    assert!(socket.entries_up_to(seq).await.last().unwrap()["body"] == json!(largest));
}

#[tokio::test(flavor = "multi_thread")]
async fn a_rolling_restart_loses_nothing() {
    let mut site = site().await;
    let mut play = Play::begin(&Doors::new([site.url.clone()]), &site.nodes[0].token).await;
    for side in [0, 1, 0, 1] {
        play.goes_on("a node came up").await;
        assert!(site.nodes[side].stop().await.success());
        play.goes_on("a node stopped").await;
        site.nodes[side].restart().await;
    }
    play.end().await;
}
