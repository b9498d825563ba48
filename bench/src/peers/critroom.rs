//! critroom: the ordinary binary, with only its rate limits off.

use std::{fs, net::SocketAddr, path::Path, process::Command};

use anyhow::{Context, Result, bail, ensure};
use futures_util::{StreamExt, TryStreamExt, stream};
use reqwest::RequestBuilder;
use serde_json::{Value, json};
use tokio_tungstenite::tungstenite::protocol::frame::Frame;
use uuid::Uuid;

use super::{Dialect, Heard, Room, after, number, shown};
use crate::{
    database::Database,
    process::Process,
    script::{self, Turn},
    socket,
};

pub(super) async fn start(
    binary: &Path,
    address: SocketAddr,
    folder: &Path,
    database: &Database<'_>,
) -> Result<Process> {
    let mut command = Command::new(binary);
    command.args(["serve", "--rate-limit", "0", "--listen", &address.to_string(), "--database-url", &database.url]);
    command.arg("--data-dir").arg(folder.join("data"));
    let process = Process::start(command, address, folder).await?;
    client()?.get(format!("http://{address}/readyz")).send().await?.error_for_status()?;
    Ok(process)
}

pub(super) async fn make_rooms(address: SocketAddr, folder: &Path, count: usize, members: usize) -> Result<Vec<Room>> {
    let credential: Value = serde_json::from_slice(&fs::read(folder.join("data/credential.json"))?)?;
    let account = text(&credential["token"])?;
    let cast: Vec<_> =
        (0..members).map(|seat| json!({"name": script::name(seat), "roles": script::roles(seat)})).collect();
    let new_room = json!({"title": "Benchmark", "members": cast});
    let (client, url) = (client()?, format!("http://{address}/api/v1/rooms"));
    let make = async |_| {
        let made = answer(client.post(&url).bearer_auth(&account).json(&new_room)).await?;
        let id = text(&made["id"])?.parse()?;
        let token = |seat| text(&made["seats"][script::name(seat)]["token"]);
        let seats: Vec<_> = (0..members).map(token).collect::<Result<_>>()?;
        let view = answer(client.get(format!("{url}/{id}")).bearer_auth(&seats[0])).await?;
        Ok(Room { id, seats, head: view["head"].as_u64().context("a view with no head")? })
    };
    stream::iter(0..count).map(make).buffered(16).try_collect().await
}

fn client() -> Result<reqwest::Client> {
    // This fails only when the choice has been made already.
    #[allow(deprecated, reason = "aws-lc adds post-quantum key exchange, and two minutes to the build")]
    let _ = rustls::crypto::ring::default_provider().install_default();
    Ok(reqwest::Client::builder().no_proxy().build()?)
}

async fn answer(request: RequestBuilder) -> Result<Value> {
    let response = request.send().await?;
    ensure!(response.status().is_success(), "critroom answered {}", response.text().await?);
    Ok(response.json().await?)
}

fn text(value: &Value) -> Result<String> {
    Ok(value.as_str().with_context(|| format!("critroom gave {value} in place of a string"))?.to_owned())
}

pub(super) struct Client {
    pub(super) room: Uuid,
    pub(super) token: String,
    pub(super) after: u64,
}

impl Dialect for Client {
    fn path(&self) -> String {
        format!("/api/v1/rooms/{}/ws", self.room)
    }

    fn hello(&self) -> Option<Frame> {
        Some(socket::text(json!({"type": "hello", "token": self.token, "after": self.after}).to_string()))
    }

    fn post(&self, _: u64, key: Uuid, text: &str) -> Frame {
        socket::text(format!(r#"{{"type":"post","key":"{key}","text":"{text}"}}"#))
    }

    fn hear(&mut self, frame: &[u8], heard: &mut Vec<Heard>) -> Result<()> {
        match frame.strip_prefix(br#"{"type":""#).unwrap_or_default() {
            [b'e', b'n', ..] => heard.push(Heard::Entry(number(after(frame, r#""seq":"#)?)?)),
            [b'a', b'c', ..] => heard.push(Heard::Ack(number(after(frame, r#""seq":"#)?)?)),
            [b't', b'u', ..] => heard.push(Heard::Turn(turn(frame)?)),
            [b'w', b'e', ..] => heard.extend([Heard::Welcome, Heard::Turn(turn(frame)?)]),
            _ => bail!("critroom sent {}", shown(frame)),
        }
        Ok(())
    }
}

fn turn(frame: &[u8]) -> Result<Turn> {
    let action = after(frame, r#""action":""#)?;
    let draft = || number(after(action, r#""draft":"#)?);
    Ok(match action {
        [b'd', ..] => Turn::Draft(draft()?),
        [b'c', ..] => Turn::Critique(draft()?),
        [b'n', ..] => Turn::RunOver,
        _ => Turn::Wait,
    })
}
