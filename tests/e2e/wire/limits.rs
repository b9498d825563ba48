//! Rate limits and bounds.

use reqwest::Method;
use serde_json::json;

use crate::harness::{Answer, CIRCLE, PASSWORD, Server};

/// Repeats a request until it is rate limited, and says how often it was not.
async fn allowed(mut request: impl AsyncFnMut(usize) -> Answer) -> usize {
    for tries in 0..500 {
        let answer = request(tries).await;
        if answer.status == 429 {
            assert_eq!(answer.refusal(), "429 rate_limited");
            assert!(answer.headers["retry-after"].to_str().unwrap().parse::<u32>().unwrap() > 0);
            return tries;
        }
    }
    panic!("never rate limited");
}

#[tokio::test]
async fn a_flood_is_slowed_but_its_retries_and_other_members_are_not() {
    let server = Server::with(&["--rate-limit", "1"]).await;
    let room = server.room(CIRCLE).await;
    let post = async |number: usize| {
        room.send("Cy", Method::POST, "/entries", json!({"key": number.to_string(), "text": "Hello."})).await
    };
    assert!(allowed(post).await >= 5);
    post(0).await.expect(200);
    room.say("Di", "Hello.").await;
}

#[tokio::test]
async fn a_member_has_a_mebibyte_of_chat_an_hour_and_can_still_take_their_turn() {
    let server = Server::with(&[]).await;
    let room = server.room(CIRCLE).await;
    assert_eq!(allowed(async |_| room.post("Bo", &"x".repeat(60_000)).await).await, 17);
    room.say("Bo", &format!("DRAFT 1\n{}", "x".repeat(1_500_000))).await;
}

#[tokio::test]
async fn wrong_passwords_from_one_address_do_not_lock_out_another() {
    let server = Server::with(&["--signup", "open", "--trust-proxy"]).await;
    server.account("Ada").await;
    let log_in = async |forwarded: &str, password| {
        let request = server.request(Method::POST, "/login", "").header("x-forwarded-for", forwarded);
        Answer::to(request.json(&json!({"name": "Ada", "password": password}))).await
    };
    // Only the last address is the proxy's word.
    assert!(allowed(async |tries| log_in(&format!("10.0.0.{tries}, 192.0.2.1"), "a wrong guess").await).await >= 10);
    log_in("192.0.2.2", PASSWORD).await.expect(200);
}

#[tokio::test]
async fn guessing_at_invites_is_barred_and_an_untrusted_header_does_not_help() {
    let server = Server::with(&[]).await;
    let room = server.room(CIRCLE).await;
    let code = room.send("Ada", Method::POST, "/invites", json!({"role": "critic"})).await.string("code");
    let inspect = async |code: &str, host: usize| {
        let request = server.request(Method::POST, "/invites/inspect", "").json(&json!({"code": code}));
        Answer::to(request.header("x-forwarded-for", format!("192.0.2.{host}"))).await
    };
    for _ in 0..40 {
        inspect(&code, 0).await.expect(200);
    }
    assert!(allowed(async |tries| inspect("a guess", tries).await).await >= 30);
    inspect(&code, 255).await.expect(429);
}

#[tokio::test]
async fn a_crowd_of_logins_is_turned_away_before_it_queues_without_end() {
    let server = Server::start().await;
    let log_in = |_| server.post("/login", "", json!({"name": "Nobody", "password": PASSWORD}));
    let mut answers: futures_util::stream::FuturesUnordered<_> = (0..300).map(log_in).collect();
    while futures_util::StreamExt::next(&mut answers).await.expect("none was turned away").status != 429 {}
    server.page("/healthz").await.expect(200);
}

#[tokio::test]
async fn a_member_has_only_so_many_sockets() {
    let server = Server::start().await;
    let room = server.room(CIRCLE).await;
    let mut sockets = futures_util::future::join_all((0..32).map(|_| room.socket("Cy"))).await;
    assert_eq!(room.hello(json!({"token": room.tokens["Cy"]})).await.close_code().await, 1013);
    room.socket("Di").await;
    assert_eq!(sockets[0].post("Still here.").await["type"], "ack");
}
