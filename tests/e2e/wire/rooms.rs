//! An account's rooms: making one twice, the list, archiving and deleting.

use futures_util::future::join_all;
use reqwest::Method;
use serde_json::{Value, json};
use sqlx::AssertSqlSafe;

use super::{PASS, each};
use crate::harness::{CIRCLE, Server};

#[tokio::test]
async fn the_list_puts_first_the_rooms_that_wait_on_the_account_and_is_never_stale() {
    let server = Server::start().await;
    let titled = |title| server.room_with("Ada=convener+critic, Bo=creator", json!({"title": title}));
    let (first, second, third) = (titled("First").await, titled("Second").await, titled("Third").await);
    let list = async |query: &str| {
        server.get(&format!("/rooms{query}"), &server.token).await.expect(200).json()["rooms"].clone()
    };
    assert_eq!(each(&list("").await, "title"), json!(["Third", "Second", "First"]));

    first.say("Bo", "DRAFT 1: plan").await;
    second.say("Bo", "Soon.").await;
    let rooms = list("").await;
    assert_eq!(each(&rooms, "title"), json!(["First", "Second", "Third"]));
    assert_eq!((&rooms[0]["your_turn"], &rooms[0]["waiting_on"]), (&json!(true), &json!(["Ada"])));

    third.send("Ada", Method::PUT, "/archived", json!({"archived": true})).await.expect(204);
    assert_eq!(each(&list("").await, "title"), json!(["First", "Second"]));
    assert_eq!(each(&list("?archived=true").await, "archived"), json!([true]));
    assert_eq!(server.get("/rooms", &server.account("Stranger").await).await.json()["rooms"], json!([]));
}

#[tokio::test]
async fn a_retry_under_its_key_gets_the_same_room_and_seats_from_any_node() {
    let server = Server::start().await;
    let nodes = [&server, &server.another().await];
    let members = json!([{"name": "Ada", "roles": ["convener"]}, {"name": "Bo", "roles": ["creator"]}]);
    let asked = |key: &str, title: &str| json!({"key": key, "title": title, "members": members});
    let tries = nodes.iter().cycle().take(4).map(|node| node.post("/rooms", &server.token, asked("k", "Plan")));
    let made: Vec<_> = join_all(tries).await.into_iter().map(|answer| answer.expect(201).json()).collect();
    let token = |made: &Value| made["seats"]["Bo"]["token"].as_str().unwrap().to_owned();
    assert!(made.iter().all(|each| each["id"] == made[0]["id"] && token(each) == token(&made[0])));
    assert_eq!(server.get("/me", &token(&made[0])).await.json()["room"], made[0]["id"]);

    assert_eq!(server.post("/rooms", &server.token, asked("k", "Other")).await.refusal(), "409 key_reused");
    assert_eq!(server.post("/rooms", &server.token, asked("", "Other")).await.refusal(), "400 bad_request");
    assert_eq!(each(&server.get("/rooms", &server.token).await.json()["rooms"], "title"), json!(["Plan"]));
    let another_account_s = server.post("/rooms", &server.account("Stranger").await, asked("k", "Plan")).await;
    assert_ne!(another_account_s.expect(201).json()["id"], made[0]["id"]);
}

#[tokio::test]
async fn whoever_made_a_room_can_restore_it_after_a_hand_over() {
    let server = Server::start().await;
    let room = server.room(CIRCLE).await;
    room.say("Ada", "CAST · convener · Cy").await;
    for (name, archived) in [("Cy", true), ("Ada", false)] {
        room.send(name, Method::PUT, "/archived", json!({"archived": archived})).await.expect(204);
        assert_eq!(room.get("Ada", "/archived").await.json(), json!({"archived": archived}));
    }
}

#[tokio::test]
async fn a_finished_room_is_deleted_whole_and_its_neighbour_is_left_alone() {
    let server = Server::start().await;
    let settings = json!({"settings": {"turn_timeout_s": 600}});
    let (room, neighbour) = (server.room_with(CIRCLE, settings).await, server.room(CIRCLE).await);
    room.say("Bo", "draft 1\nThe plan.").await;
    room.post("Bo", PASS).await.expect(403);
    let code = room.send("Ada", Method::POST, "/invites", json!({"role": "critic", "uses": 2})).await.string("code");
    server.post("/invites/redeem", "", json!({"code": code, "name": "Ev", "key": "k"})).await.expect(201);
    server.get("/search?q=plan", &server.token).await.expect(200);
    assert_eq!(room.send("Ada", Method::DELETE, "", Value::Null).await.refusal(), "409 run_open");

    room.say("Ada", "STOP").await;
    room.send("Ada", Method::DELETE, "", Value::Null).await.expect(204);
    assert_eq!(room.get("Ada", "").await.refusal(), "404 not_found");
    assert_eq!(
        server.post("/invites/redeem", "", json!({"code": code, "name": "Flo"})).await.refusal(),
        "404 not_found"
    );
    assert_eq!(neighbour.entries("Ada").await.len(), 1);

    let mut database = server.database().await;
    let tables =
        sqlx::query_scalar::<_, String>("SELECT tablename::text FROM pg_tables WHERE schemaname = current_schema");
    for table in tables.fetch_all(&mut database).await.unwrap() {
        let holding =
            sqlx::query(AssertSqlSafe(format!("SELECT FROM {table} AS line WHERE strpos(line::text, $1) > 0")));
        let left = holding.bind(&room.id).fetch_all(&mut database).await.unwrap().len();
        assert_eq!(left, usize::from(table == "deleted_rooms"), "{table}");
    }
}
