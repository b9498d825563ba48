//! What the server says about itself: its page, its documents, its metrics and its log.

use reqwest::Method;
use serde_json::{Value, json};

use super::PASS;
use crate::harness::{CIRCLE, OPEN, PASSWORD, Server};

#[tokio::test]
async fn the_web_client_comes_with_a_strict_policy_and_nothing_else_is_served() {
    let server = Server::start().await;
    let page = server.page("/").await.expect(200);
    let policy = page.headers["content-security-policy"].to_str().unwrap();
    assert!(policy.starts_with("default-src 'none'; script-src 'self';") && !policy.contains("unsafe"));
    assert_eq!(page.headers["content-type"], "text/html; charset=utf-8");
    for path in ["/nothing.js", "/..%2fCargo.toml", "//etc/hostname", "/api/v2/rooms"] {
        assert_eq!(server.page(path).await.refusal(), "404 not_found");
    }
    assert!(server.page("/llms.txt").await.expect(200).text.contains("curl"));
}

fn references(value: &Value) -> Vec<&str> {
    match value {
        Value::Object(fields) => {
            fields.get("$ref").and_then(Value::as_str).into_iter().chain(fields.values().flat_map(references)).collect()
        }
        Value::Array(items) => items.iter().flat_map(references).collect(),
        _ => Vec::new(),
    }
}

#[tokio::test]
async fn the_documents_define_all_that_they_refer_to() {
    let server = Server::start().await;
    for path in ["/openapi.json", "/frames.schema.json"] {
        let document = server.get(path, "").await.expect(200).json();
        assert!(references(&document).len() > 50);
        assert!(!document.to_string().contains(r#"settings."},{"type":"null"}"#), "{path} has no room for a circle");
        for reference in references(&document) {
            assert!(document.pointer(&reference[1..]).is_some(), "{path} lacks {reference}");
        }
    }
}

#[tokio::test]
async fn every_operation_has_a_summary_and_describes_each_of_its_answers() {
    let document = Server::start().await.get("/openapi.json", "").await.json();
    let values = |object: &Value| object.as_object().unwrap().values().cloned().collect::<Vec<_>>();
    for operation in values(&document["paths"]).iter().flat_map(values) {
        let mut answers = values(&operation["responses"]).into_iter();
        assert!(
            operation["summary"].is_string() && answers.all(|answer| answer["description"].is_string()),
            "{operation}"
        );
    }
}

#[tokio::test]
async fn metrics_count_and_neither_they_nor_the_log_hold_a_secret_or_a_members_words() {
    let server = Server::with(&[OPEN, &["--log-level", "debug"]].concat()).await;
    let account = server.account("Ada").await;
    let room = server.room_with(CIRCLE, json!({"title": "Narwhal"})).await;
    let mut socket = room.socket("Cy").await;
    socket.post(PASS).await;
    socket.post("A zeppelin.").await;
    room.post("Bo", "DRAFT 7\nA walrus.").await;
    server.get("/search?q=aardvark", &account).await.expect(200);
    let code = room.send("Ada", Method::POST, "/invites", json!({"role": "critic"})).await.string("code");

    let metrics = server.page("/metrics").await.expect(200).text;
    for line in [
        "critroom_entries_total 2",
        "critroom_sockets 1",
        "critroom_database_up 1",
        r#"critroom_refusals_total{code="no_open_round"} 1"#,
        r#"critroom_requests_total{route="/api/v1/rooms/{id}/entries",status="409"} 1"#,
    ] {
        assert!(metrics.lines().any(|shown| shown == line), "{line} is not in {metrics}");
    }
    let told = server.log() + &metrics;
    assert!(told.contains("answered") && !metrics.contains(&room.id));
    for secret in
        [&account, &server.token, &room.tokens["Cy"], &code, PASSWORD, "Narwhal", "zeppelin", "walrus", "aardvark"]
    {
        assert!(!told.contains(secret), "{secret}");
    }
}
