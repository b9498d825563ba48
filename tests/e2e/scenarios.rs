//! Plays the runs of `tests/cases/*.txt` against a server, over each transport.

use std::collections::BTreeMap;

use critroom_engine::{Entry, Timestamp};
use futures_util::{StreamExt, stream};
use reqwest::Method;
use serde_json::{Value, json};

use crate::{
    harness::{Room, Server, Socket, assert_chain, until},
    notation::{Scenario, Step, matches, scenarios},
};

#[derive(Clone, Copy, PartialEq)]
enum Transport {
    Http,
    Websocket,
}

#[tokio::test]
async fn every_run_plays_over_http() {
    play_all(Transport::Http).await;
}

#[tokio::test]
async fn every_run_plays_over_the_websocket() {
    play_all(Transport::Websocket).await;
}

async fn play_all(transport: Transport) {
    let cases = std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/../../tests/cases")).unwrap();
    let files = cases.map(|file| file.unwrap().path()).filter(|path| path.extension().is_some_and(|end| end == "txt"));
    let runs: Vec<_> = files.flat_map(|path| scenarios(&std::fs::read_to_string(path).unwrap())).collect();
    // A run that waits for a deadline has two seconds or so for each step, so those get the server to themselves.
    let (timed, untimed): (Vec<_>, Vec<_>) =
        runs.into_iter().partition(|run| run.room.settings.keys().any(|key| key.ends_with("timeout_s")));
    assert!(!timed.is_empty() && untimed.len() > 30);
    let server = Server::start().await;
    stream::iter(untimed).for_each_concurrent(4, |run| play(&server, run, transport)).await;
    stream::iter(timed).for_each_concurrent(None, |run| play(&server, run, transport)).await;
}

async fn play(server: &Server, Scenario { title, room, steps }: Scenario, transport: Transport) {
    let mut room = server.convene(&server.token, json!(room)).await;
    let mut sockets = BTreeMap::new();
    for name in room.tokens.keys() {
        sockets.insert(name.clone(), room.socket(name).await);
    }
    for step in &steps {
        let at = format!("{title}: {step:?}");
        match step {
            Step::Add(new) => {
                let seat = room.send(&room.convener, Method::POST, "/members", json!(new)).await.expect(201);
                room.tokens.insert(new.name.clone(), seat.string("token"));
                sockets.insert(new.name.clone(), room.socket(&new.name).await);
            }
            Step::Post { who, text, refused } => {
                let answer = match transport {
                    Transport::Http => room.post(who, text).await.json(),
                    Transport::Websocket => sockets.get_mut(who).unwrap().post(text).await,
                };
                assert_eq!(answer["error"]["code"].as_str(), refused.as_deref(), "{at}\n{answer}");
                if let Some(heir) = text.strip_prefix("CAST · convener · ").filter(|_| refused.is_none()) {
                    room.convener = heir.into();
                }
            }
            Step::Expect { who, view } => {
                let actual = room.view(who).await;
                assert!(matches(&actual, view), "{at}\n{actual}");
            }
            Step::Await { who, view } => until(&at, async || matches(&room.view(who).await, view)).await,
            Step::Sees { who, text } => {
                let stored = room.entries(who).await;
                let live = sockets.get_mut(who).unwrap().entries_up_to(stored.len() as u64).await;
                assert!([stored, live].iter().all(|entries| json!(entries).to_string().contains(text)), "{at}");
            }
            Step::Lacks { who, text } => {
                let read = format!("{}{}", json!(room.entries(who).await), room.view(who).await);
                assert!(!read.contains(text), "{at}");
                let socket = sockets.get_mut(who).unwrap();
                socket.entries_up_to(room.view(who).await["head"].as_u64().unwrap()).await;
                // Someone who has lost a role cannot be made to forget what they were sent while they had it.
                let lost_a_role =
                    socket.entries().iter().any(|entry| entry["kind"] == "leaving" && entry["author"] == **who);
                assert!(lost_a_role || !json!(socket.frames).to_string().contains(text), "{at}");
            }
        }
    }
    let whole = whole_record(server, &room).await;
    for member in whole.members() {
        let name = member.name.as_str();
        assert_socket_told_the_record(&title, &room, name, sockets.get_mut(name).unwrap()).await;
        let mut live = room.view(name).await;
        live["members"].as_array_mut().unwrap().iter_mut().for_each(|member| member["online"] = false.into());
        let mut folded = json!(whole.view(&member.name, Timestamp::default()));
        // A deadline allows for the server's start, and one may fire between the two reads.
        folded["turn"]["deadline"] = live["turn"]["deadline"].clone();
        assert!(
            live == folded || live["head"] != folded["head"] && !live["turn"]["deadline"].is_null(),
            "{title}: the fold of the stored entries is not the live state"
        );
    }
}

/// The fold of what Postgres holds.
async fn whole_record(server: &Server, room: &Room) -> critroom_engine::Room {
    let stored = sqlx::query_scalar("SELECT entry FROM entries WHERE room = $1::uuid ORDER BY seq").bind(&room.id);
    let stored: Vec<String> = stored.fetch_all(&mut server.database().await).await.unwrap();
    let mut whole = critroom_engine::Room::new(&room.id);
    stored.iter().for_each(|json| whole.apply(&serde_json::from_str::<Entry>(json).unwrap()).unwrap());
    whole
}

/// What a socket was sent, with its seals lifted, holds all that the member can read now.
async fn assert_socket_told_the_record(title: &str, room: &Room, name: &str, socket: &mut Socket) {
    let stored = room.entries(name).await;
    let live = socket.entries_up_to(stored.len() as u64).await;
    assert_chain(&stored);
    assert_chain(&live);
    let revealed = live.iter().flat_map(|entry| entry["reveals"].as_array().into_iter().flatten());
    let texts: BTreeMap<_, &Value> =
        live.iter().chain(revealed).map(|entry| (entry["seq"].as_u64(), &entry["text"])).collect();
    for (entry, sent) in stored.iter().zip(&live) {
        assert_eq!(entry["hash"], sent["hash"], "{title}");
        assert!(
            entry["sealed"] == true || *texts[&entry["seq"].as_u64()] == entry["text"],
            "{title}: {name} lacks {entry}"
        );
    }
}
