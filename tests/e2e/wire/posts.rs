//! Posting over HTTP: keys, races, previews and bad requests.

use futures_util::future::join_all;
use reqwest::Method;
use serde_json::{Value, json};

use super::{PASS, count};
use crate::harness::{Answer, CIRCLE, Room, Server, assert_chain};

async fn keyed(room: &Room, name: &str, key: &str, text: &str) -> Answer {
    room.send(name, Method::POST, "/entries", json!({"key": key, "text": text})).await
}

#[tokio::test]
async fn a_retry_gets_the_first_ack_and_its_warnings_even_where_the_post_would_now_be_refused() {
    let mut server = Server::start().await;
    let room = server.room(CIRCLE).await;
    let mut first = keyed(&room, "Bo", "k", "Nearly ready.").await.expect(201).json();
    assert_eq!(first["warnings"][0]["code"], "read_as_chat");
    first["duplicate"] = true.into();
    assert_eq!(keyed(&room, "Bo", "k", "Nearly ready.").await.expect(200).json(), first);

    room.say("Bo", "DRAFT 1: plan").await;
    server.kill().await;
    server.restart().await;
    assert_eq!(room.post("Bo", "Nearly ready.").await.refusal(), "409 floor_closed");
    assert_eq!(keyed(&room, "Bo", "k", "Nearly ready.").await.expect(200).json(), first);
    assert_eq!(count(&room.entries("Ada").await, "chat"), 1);
}

#[tokio::test]
async fn a_key_is_one_members_in_one_room_and_a_refusal_does_not_use_it_up() {
    let server = Server::start().await;
    let (room, other) = (server.room(CIRCLE).await, server.room(CIRCLE).await);
    assert_eq!(keyed(&room, "Cy", "k", PASS).await.refusal(), "409 no_open_round");
    keyed(&room, "Bo", "k", "DRAFT 1: plan").await.expect(201);
    keyed(&other, "Bo", "k", "DRAFT 1: plan").await.expect(201);
    keyed(&room, "Cy", "k", PASS).await.expect(201);
    keyed(&room, "Ada", "k", "Thanks.").await.expect(201);
    for (name, text) in [("Ada", "Thanks again."), ("Cy", "ABSTAIN"), ("Cy", "CRITIQUE")] {
        assert_eq!(keyed(&room, name, "k", text).await.refusal(), "409 key_reused");
    }
}

#[tokio::test]
async fn a_structured_retry_may_order_its_fields_as_it_likes() {
    let server = Server::start().await;
    let room = server.room(CIRCLE).await;
    let post = async |body: &'static str| Answer::to(room.request("Bo", Method::POST, "/entries").body(body)).await;
    post(r#"{"key": "k", "kind": "draft", "data": {"draft": 1, "label": "a"}}"#).await.expect(201);
    post(r#"{"data": {"label": "a", "draft": 1}, "kind": "draft", "key": "k"}"#).await.expect(200);
    post(r#"{"key": "k", "kind": "draft", "data": {"draft": 1, "label": "a"}, "body": "x"}"#).await.expect(409);
}

#[tokio::test]
async fn a_late_done_that_is_retried_does_not_end_the_next_run() {
    let server = Server::start().await;
    let room = server.room(CIRCLE).await;
    let done = "DONE\noutcome: abandoned";
    room.say("Ada", "STOP").await;
    let first = keyed(&room, "Bo", "k", done).await.expect(200).json();
    room.say("Ada", "CONVENED").await;
    assert_eq!(keyed(&room, "Bo", "k", done).await.expect(200).json()["seq"], first["seq"]);
    assert_eq!(room.view("Bo").await["phase"], "gathering");
}

#[tokio::test]
async fn a_late_done_under_a_used_key_is_refused() {
    let server = Server::start().await;
    let room = server.room(CIRCLE).await;
    keyed(&room, "Ada", "k", "STOP").await.expect(201);
    assert_eq!(keyed(&room, "Ada", "k", "DONE\noutcome: completed").await.refusal(), "409 key_reused");
}

#[tokio::test]
async fn retries_in_one_room_fail_nothing_in_the_rooms_that_share_their_batch() {
    let server = Server::start().await;
    let rooms = join_all((0..12).map(|_| server.room(CIRCLE))).await;
    join_all(rooms.iter().enumerate().map(async |(number, room)| {
        let mut socket = room.socket("Ada").await;
        for post in 0..20 {
            // Every other room sends one post over and over.
            let key = if number % 2 == 0 { 0 } else { post };
            socket.send(json!({"type": "post", "key": key.to_string(), "text": format!("note {key}")})).await;
            let answer = socket.next("ack|refused").await;
            assert_eq!((&answer["seq"], &answer["duplicate"]), (&json!(2 + key), &json!(key != post)), "{answer}");
        }
        assert_chain(&room.entries("Ada").await);
    }))
    .await;
}

#[tokio::test]
async fn a_room_that_is_kept_locked_holds_up_no_other() {
    let server = Server::start().await;
    let (locked, free) = (server.room(CIRCLE).await, server.room(CIRCLE).await);
    let mut database = server.database().await;
    sqlx::raw_sql("BEGIN").execute(&mut database).await.unwrap();
    let taking = sqlx::query("INSERT INTO entries VALUES ($1::uuid, 2, NULL, NULL, false, false, '')").bind(&locked.id);
    taking.execute(&mut database).await.unwrap();
    let mut waiting = locked.socket("Ada").await;
    waiting.send(json!({"type": "post", "key": "k", "text": "Hello."})).await;
    for _ in 0..10 {
        free.say("Ada", "Hello.").await;
    }
    sqlx::raw_sql("ROLLBACK").execute(&mut database).await.unwrap();
    waiting.next("ack|refused").await;
    assert_eq!(keyed(&locked, "Ada", "k", "Hello.").await.json()["seq"], 2);
}

#[tokio::test]
async fn racing_critiques_close_the_round_once() {
    let server = Server::start().await;
    let room = server.room("Ada=convener, Bo=creator, Cy=critic, Di=critic, Ev=critic, Flo=critic").await;
    room.say("Bo", "DRAFT 1: plan").await;
    let answers = join_all(["Cy", "Di", "Ev", "Flo"].repeat(3).into_iter().map(|name| room.post(name, PASS))).await;
    assert_eq!(answers.iter().filter(|answer| answer.status == 201).count(), 4);
    let entries = room.entries("Ada").await;
    assert_eq!(["critique", "round_closed", "done"].map(|kind| count(&entries, kind)), [4, 1, 1]);
}

#[tokio::test]
async fn plain_text_can_carry_a_key_and_the_wait_that_it_answers() {
    let server = Server::start().await;
    let room = server.room(CIRCLE).await;
    let about = room.say("Bo", "DRAFT 1: plan").await;
    let post = async |query: String| {
        let request = room.request("Cy", Method::POST, &format!("/entries?{query}"));
        Answer::to(request.header("content-type", "text/plain; charset=UTF-8").body(format!("\u{feff}{PASS}\r\n")))
            .await
    };
    assert_eq!(post("about=1".into()).await.refusal(), "409 stale_draft");
    post(format!("about={about}&key=k")).await.expect(201);
    post(format!("about={about}&key=k")).await.expect(200);
}

#[tokio::test]
async fn a_preview_judges_as_a_post_would_and_records_nothing() {
    let mut server = Server::start().await;
    let room = server.room(CIRCLE).await;
    let head = room.say("Bo", "DRAFT 1\nDeploy to all regions.").await;
    // The quote is then checked against a body that has to be read back.
    server.kill().await;
    server.restart().await;
    let preview = async |at: &str| {
        let text = format!("critique - draft 1\nmust fix: Too wide.\nat: \"{at}\"\ngood: Short.");
        room.send("Cy", Method::POST, "/preview", json!({"text": text})).await
    };
    assert!(preview("all regions").await.expect(200).string("text").starts_with("CRITIQUE · draft 1 · Cy\nMUST-FIX:"));
    assert_eq!(preview("one region").await.refusal(), "422 quote_not_found");
    assert_eq!(room.view("Cy").await["head"], head);
    assert_eq!(room.get("Cy", "/refusals").await.json()["refusals"], json!([]));
}

#[tokio::test]
async fn the_largest_draft_is_kept_byte_for_byte_however_it_is_escaped() {
    let mut server = Server::start().await;
    let room = server.room(CIRCLE).await;
    let body = format!("é{}", "\u{1}".repeat(2 * 1024 * 1024 - 2));
    let draft = |body: &str| json!({"kind": "draft", "data": {"draft": 1}, "body": body});
    assert_eq!(room.send("Bo", Method::POST, "/entries", draft(&format!("{body}x"))).await.refusal(), "413 too_large");
    room.send("Bo", Method::POST, "/entries", draft(&body)).await.expect(201);
    server.kill().await;
    server.restart().await;
    assert!(room.entries("Cy").await[1]["body"] == body);
}

#[tokio::test]
async fn every_bad_request_is_refused_in_the_common_shape() {
    let server = Server::start().await;
    let room = server.room(CIRCLE).await;
    let far_too_much = vec![b' '; 14 * 1024 * 1024];
    let cases: [(&str, &str, &[u8], &str); 14] = [
        ("POST /entries", "application/json", b"{", "400 bad_request"),
        ("POST /entries", "application/json", b"", "400 bad_request"),
        ("POST /entries", "application/json", b"{}", "400 bad_request"),
        ("POST /entries", "application/json", br#"{"text": 5}"#, "400 bad_request"),
        ("POST /entries", "application/json", br#"{"text": "\ud83e"}"#, "422 bad_text"),
        ("POST /entries", "application/json", br#"{"text": "a\u0000"}"#, "422 bad_text"),
        ("POST /entries", "text/plain", b"caf\xe9", "422 bad_text"),
        ("POST /entries", "text/plain", &far_too_much, "413 too_large"),
        ("GET /entries?after=-1", "", b"", "400 bad_request"),
        ("GET /entries?wait=NaN", "", b"", "400 bad_request"),
        ("GET /export?format=docx", "", b"", "400 bad_request"),
        ("GET /drafts/one", "", b"", "404 not_found"),
        ("GET /nothing", "", b"", "404 not_found"),
        ("PUT /entries", "", b"", "405 bad_request"),
    ];
    for (route, kind, body, refusal) in cases {
        let (method, path) = route.split_once(' ').unwrap();
        let request = room.request("Bo", method.parse().unwrap(), path).header("content-type", kind);
        let answer = Answer::to(request.body(body.to_vec())).await;
        assert_eq!(answer.refusal(), refusal, "{route}");
        assert!(matches!(answer.json()["error"]["message"], Value::String(_)));
    }
    assert_eq!(room.view("Bo").await["head"], 1);
}
