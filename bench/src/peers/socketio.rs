//! Socket.IO with `pg`: the server in `socketio/`, over its websocket transport.

use std::{net::SocketAddr, path::Path, process::Command};

use anyhow::{Result, bail};
use serde_json::json;
use tokio_tungstenite::tungstenite::protocol::frame::Frame;
use uuid::Uuid;

use super::{Dialect, Heard, after, number, shown};
use crate::{database::Database, process::Process, socket};

const SERVER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/socketio/server.js");

pub(super) async fn start(
    address: SocketAddr,
    folder: &Path,
    database: &Database<'_>,
    flags: &[&str],
) -> Result<Process> {
    database.make_posts_table()?;
    let mut command = Command::new("node");
    command.args([SERVER, "--port", &address.port().to_string(), "--database-url", &database.url]).args(flags);
    command.env("NODE_ENV", "production");
    Process::start(command, address, folder).await
}

pub(super) struct Client {
    pub(super) room: Uuid,
    pub(super) name: String,
}

impl Dialect for Client {
    fn path(&self) -> String {
        "/socket.io/?EIO=4&transport=websocket".to_owned()
    }

    fn hello(&self) -> Option<Frame> {
        None
    }

    fn post(&self, seq: u64, key: Uuid, text: &str) -> Frame {
        socket::text(format!(r#"42{seq}["post",{{"key":"{key}","text":"{text}"}}]"#))
    }

    /// The first digit is Engine.IO's packet type (open, ping, message), the second Socket.IO's (connect, event, ack).
    fn hear(&mut self, frame: &[u8], heard: &mut Vec<Heard>) -> Result<()> {
        heard.push(match frame {
            [b'0', ..] => Heard::Owed(socket::text(format!("40{}", json!({"room": self.room, "name": self.name})))),
            [b'2'] => Heard::Owed(socket::text("3".into())),
            [b'4', b'0', ..] => Heard::Welcome,
            [b'4', b'2', ..] => Heard::Entry(number(after(frame, r#""seq":"#)?)?),
            [b'4', b'3', ..] => Heard::Ack(number(after(frame, r#""seq":"#)?)?),
            _ => bail!("Socket.IO sent {}", shown(frame)),
        });
        Ok(())
    }
}
