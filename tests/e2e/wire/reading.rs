//! Reading over HTTP: pages, long polls, drafts, prompts, exports, and what is kept beside the record.

use futures_util::future::join_all;
use reqwest::Method;
use serde_json::{Value, json};

use super::{PASS, each, must_fix};
use crate::harness::{Answer, CIRCLE, Server, assert_chain};

#[tokio::test]
async fn a_long_record_reads_the_same_in_pages_on_a_socket_and_as_an_export() {
    let mut server = Server::start().await;
    let room = server.room(CIRCLE).await;
    let mut socket = room.socket("Ada").await;
    for _ in 0..11 {
        for number in 0..100 {
            socket.send(json!({"type": "post", "text": format!("note {number}")})).await;
        }
        for _ in 0..100 {
            socket.next("ack").await;
        }
    }
    let head = room.say("Bo", &format!("DRAFT 1\n{}", "é\n".repeat(100_000))).await;
    let live = socket.entries_up_to(head).await;
    server.kill().await;
    server.restart().await;

    assert_chain(&live);
    assert!(room.entries("Cy").await == live);
    assert!(room.socket("Cy").await.entries_up_to(head).await == live);
    let export = room.get("Cy", "/export?format=jsonl").await.expect(200);
    assert!(export.text.lines().map(|line| serde_json::from_str::<Value>(line).unwrap()).eq(live));
    assert!(export.headers["content-disposition"].to_str().unwrap().ends_with(".jsonl\""));
    assert_eq!(room.get("Cy", "/audit").await.json()["head"], head);

    let seqs = async |query| each(&room.get("Cy", query).await.expect(200).json()["entries"], "seq");
    assert_eq!(seqs("/entries?after=5&limit=2").await, json!([6, 7]));
    assert_eq!(seqs("/entries?limit=99999").await.as_array().unwrap().len(), 1000);
    assert_eq!(seqs("/entries?after=18446744073709551615&wait=100").await, json!([]));
}

#[tokio::test]
async fn a_page_of_large_drafts_is_short_but_never_empty() {
    let server = Server::start().await;
    let room = server.room(CIRCLE).await;
    for _ in 0..4 {
        room.say("Bo", &format!("DRAFT 1\n{}", "x".repeat(2_000_000))).await;
        room.say("Ada", "STOP").await;
        room.say("Ada", "CONVENED").await;
    }
    let other = server.another().await;
    for page in join_all([room.via(&server), room.via(&other)].iter().map(|room| room.get("Cy", "/entries"))).await {
        assert!((4_000_000..7_000_000).contains(&page.text.len()));
    }
}

#[tokio::test]
async fn a_long_poll_ends_with_the_next_entry_a_removal_or_its_time() {
    let server = Server::start().await;
    let room = server.room(CIRCLE).await;
    assert_eq!(room.get("Cy", "/entries?after=1&wait=0.05").await.json()["entries"], json!([]));
    let (page, _) = tokio::join!(room.get("Cy", "/entries?after=1&wait=300"), room.say("Bo", "DRAFT 1: plan"));
    assert_eq!(
        (&page.json()["entries"][0]["kind"], &page.json()["turn"]["action"]),
        (&json!("draft"), &json!("critique"))
    );
    let (page, _) = tokio::join!(room.get("Di", "/entries?after=2&wait=300"), room.say("Ada", "REMOVE · Di"));
    assert_eq!(page.refusal(), "401 unauthorized");
}

#[tokio::test]
async fn a_prompt_waits_for_the_members_turn() {
    let server = Server::start().await;
    let room = server.room(CIRCLE).await;
    assert_eq!(room.get("Cy", "/prompt").await.json()["prompt"], Value::Null);
    let waiting = Answer::to(room.request("Cy", Method::GET, "/prompt?wait=300").header("accept", "text/plain"));
    let (prompt, _) = tokio::join!(waiting, async {
        room.say("Ada", "Soon.").await;
        room.say("Bo", "DRAFT 1\nDeploy on Friday.").await
    });
    assert!(prompt.text.contains("Deploy on Friday.") && prompt.text.contains("CRITIQUE · draft 1 · Cy"));
    assert_eq!(
        ["critroom-action", "critroom-about"].map(|name| prompt.headers[name].to_str().unwrap()),
        ["critique", "3"]
    );
    room.say("Ada", "STOP").await;
    assert_eq!(room.get("Cy", "/prompt?wait=300").await.json()["turn"]["action"], "none");
}

#[tokio::test]
async fn drafts_of_any_run_can_be_read_rendered_and_compared() {
    let server = Server::start().await;
    let room = server.room("Ada=convener, Bo=creator, Cy=critic").await;
    room.say("Bo", "DRAFT 1\n# Plan <b>\n\nShip on Friday.").await;
    room.say("Cy", &must_fix(1, "Not Friday.")).await;
    room.say("Bo", "DRAFT 2\nTook Cy: moved.\n\n# Plan <b>\n\nShip on Monday.").await;
    room.say("Ada", "STOP").await;
    room.say("Ada", "CONVENED").await;
    assert_eq!(room.get("Cy", "/drafts/1").await.refusal(), "404 not_found");
    let draft = room.get("Cy", "/drafts/1?run=1&html=true").await.expect(200).json();
    assert_eq!(draft["text"], "# Plan <b>\n\nShip on Friday.");
    assert!(draft["html"].to_string().contains("Plan &lt;b&gt;</h1>"));
    let spans = room.get("Cy", "/diff?from=1&to=2&run=1").await.expect(200).json()["spans"].clone();
    let side = |left_out| {
        spans
            .as_array()
            .unwrap()
            .iter()
            .filter(move |span| span["op"] != left_out)
            .map(|span| span["text"].as_str().unwrap())
    };
    assert_eq!(side("added").collect::<String>(), "# Plan <b>\n\nShip on Friday.");
    assert_eq!(side("removed").collect::<String>(), "# Plan <b>\n\nShip on Monday.");
}

#[tokio::test]
async fn a_post_is_kept_as_it_was_sent_for_its_author_and_the_convener() {
    let server = Server::start().await;
    let room = server.room(CIRCLE).await;
    let (draft, critique) = ("draft 1: plan\n\nThe text.", "critique - draft 1 - pass");
    let seqs = [room.say("Bo", draft).await, room.say("Cy", critique).await];
    room.say("Di", "CRITIQUE · draft 1 · Di · PASS").await;
    let sent =
        async |name, query: &str| room.get(name, &format!("/sent{query}")).await.expect(200).json()["sent"].clone();
    assert_eq!(sent("Ada", "").await, json!([{"seq": seqs[0], "text": draft}, {"seq": seqs[1], "text": critique}]));
    assert_eq!(each(&sent("Ada", "?after=2").await, "text"), json!([critique]));
    assert_eq!(each(&sent("Cy", "").await, "text"), json!([critique]));
    assert_eq!(sent("Di", "").await, json!([]));
}

#[tokio::test]
async fn the_log_of_refused_posts_keeps_each_members_latest() {
    let server = Server::start().await;
    let room = server.room(CIRCLE).await;
    room.post("Di", &format!("\0{}", "é".repeat(10_000))).await.expect(422);
    for number in 0..25 {
        room.post("Cy", &format!("DRAFT 1: try {number}")).await.expect(403);
    }
    room.post("Bo", PASS).await.expect(403);
    let log = async |name| room.get(name, "/refusals").await.expect(200).json()["refusals"].clone();
    let kept: Vec<_> = (5..25).map(|number| format!("DRAFT 1: try {number}")).collect();
    assert_eq!(each(&log("Cy").await, "text"), json!(kept));
    assert_eq!(log("Di").await[0]["text"], format!("\u{fffd}{}", "é".repeat(4095)));
    assert_eq!(log("Di").await[0]["error"]["code"], "bad_text");
    assert_eq!(log("Ada").await.as_array().unwrap().len(), 22);
    let stored = sqlx::query("SELECT FROM refusals").fetch_all(&mut server.database().await).await.unwrap();
    assert_eq!((stored.len(), &room.view("Ada").await["head"]), (22, &json!(1)));
}
