//! Deadlines: they fire once, for rooms that nobody has open too, and leave time after an outage.

use std::time::SystemTime;

use critroom_engine::Timestamp;
use critroom_local_postgres::Postgres;
use reqwest::Method;
use serde_json::{Value, json};

use super::count;
use crate::harness::{CIRCLE, OPEN, Server, scratch, until};

fn millis(time: &Value) -> i64 {
    serde_json::from_value::<Timestamp>(time.clone()).unwrap().millis()
}

fn now() -> i64 {
    Timestamp::from(SystemTime::now()).millis()
}

/// Asks Postgres, since asking a node would make it load the room.
async fn until_stored(server: &Server, kind: &str) {
    let mut database = server.database().await;
    until(kind, async || {
        let stored = sqlx::query("SELECT FROM entries WHERE entry::jsonb->>'kind' = $1").bind(kind);
        stored.fetch_optional(&mut database).await.unwrap().is_some()
    })
    .await;
}

#[tokio::test]
async fn a_deadline_fires_once_in_a_room_that_no_node_has_loaded() {
    let mut first = Server::start().await;
    let room = first.room(CIRCLE).await;
    room.say("Bo", "DRAFT 1: plan").await;
    room.send("Ada", Method::PATCH, "", json!({"settings": {"turn_timeout_s": 2}})).await.expect(200);
    first.kill().await;
    let (second, _third) = tokio::join!(first.another(), first.another());
    until_stored(&second, "round_closed").await;
    let entries = room.via(&second).entries("Ada").await;
    assert_eq!((count(&entries, "nudge"), count(&entries, "round_closed")), (1, 1));
}

#[tokio::test]
async fn a_deadline_that_passed_while_the_server_was_down_leaves_half_its_time() {
    let mut server = Server::start().await;
    let room = server.room_with(CIRCLE, json!({"settings": {"turn_timeout_s": 3}})).await;
    room.say("Bo", "DRAFT 1: plan").await;
    let deadline = millis(&room.view("Cy").await["turn"]["deadline"]);
    server.kill().await;
    until("the deadline to pass", async || now() > deadline).await;
    let back = now();
    server.restart().await;
    until_stored(&server, "round_closed").await;
    assert!(millis(&room.entries("Ada").await.last().unwrap()["at"]) >= back + 1500);
}

#[tokio::test]
async fn an_outage_is_a_clear_refusal_keeps_sockets_open_and_costs_nobody_their_turn() {
    let dir = scratch();
    let postgres = Postgres::start(&dir.path().join("data"), None).await.unwrap();
    let server = Server::on(&postgres.url(), OPEN).await;
    let room = server.room_with(CIRCLE, json!({"settings": {"turn_timeout_s": 6}})).await;
    let mut socket = room.socket("Ada").await;
    room.say("Bo", "DRAFT 1: plan").await;
    let deadline = millis(&room.view("Cy").await["turn"]["deadline"]);

    postgres.stop().await;
    let refused = room.post("Ada", "Anyone there?").await;
    assert_eq!((refused.refusal().as_str(), refused.headers.contains_key("retry-after")), ("503 unavailable", true));
    assert_eq!(socket.post("Anyone there?").await["error"]["code"], "unavailable");
    assert_eq!((server.page("/readyz").await.status, server.page("/healthz").await.status), (503, 200));
    assert_eq!(room.hello(json!({"token": room.tokens["Cy"]})).await.close_code().await, 1013);
    until("the deadline to pass", async || now() > deadline).await;

    let back = now();
    let _postgres = Postgres::start(&dir.path().join("data"), None).await.unwrap();
    while socket.next("entry").await["entry"]["kind"] != "round_closed" {}
    assert!(millis(&socket.entries().last().unwrap()["at"]) >= back + 3000);
    assert_eq!(socket.post("Back again.").await["type"], "ack");
    server.page("/readyz").await.expect(200);
}
