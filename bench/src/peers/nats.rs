//! NATS JetStream with file storage, over its websocket.
//!
//! One stream stores every room's subject and acknowledges each post, with the key as its message id. Members use
//! plain subscriptions, the quickest way that NATS has: they do not wait for the store and cannot resume.

use std::{collections::HashMap, fs, io::Write, net::SocketAddr, path::Path, process::Command};

use anyhow::{Result, bail, ensure};
use memchr::memchr;
use serde_json::{Value, json};
use tokio_tungstenite::tungstenite::protocol::frame::Frame;
use uuid::Uuid;

use super::{Dialect, Heard, after, number, shown};
use crate::{
    process::{Process, free_address},
    socket::{Socket, binary},
};

const CONNECT: &str = "CONNECT {\"verbose\":false,\"headers\":true}\r\n";

pub(super) async fn start(address: SocketAddr, folder: &Path) -> Result<Process> {
    let settings = json!({
        "listen": free_address()?,
        "websocket": {"listen": address, "no_tls": true},
        "jetstream": {"store_dir": folder},
    });
    let file = folder.join("nats.conf");
    fs::write(&file, serde_json::to_string_pretty(&settings)?)?;
    let mut command = Command::new("nats-server");
    command.arg("--config").arg(file);
    let process = Process::start(command, address, folder).await?;
    ask(address, "STREAM.CREATE.rooms", json!({"name": "rooms", "subjects": ["room.*"], "storage": "file"})).await?;
    Ok(process)
}

/// How many messages the stream holds for each room.
pub(super) async fn stored(address: SocketAddr) -> Result<HashMap<Uuid, u64>> {
    let info = ask(address, "STREAM.INFO.rooms", json!({"subjects_filter": "room.*"})).await?;
    let subjects = info["state"]["subjects"].as_object().into_iter().flatten();
    subjects.map(|(subject, count)| Ok((subject["room.".len()..].parse()?, count.as_u64().unwrap_or(0)))).collect()
}

/// One request to JetStream's API.
async fn ask(address: SocketAddr, subject: &str, request: Value) -> Result<Value> {
    let mut socket = Socket::connect(address, "/").await?;
    let request = request.to_string();
    let publish = format!("PUB $JS.API.{subject} answer {}\r\n{request}\r\n", request.len());
    socket.send(binary(format!("{CONNECT}SUB answer 1\r\n{publish}"))).await?;
    let mut unread = Vec::new();
    loop {
        socket.receive(|frame| Ok(unread.write_all(frame)?)).await?;
        while let Some(Operation { line, payload, length }) = Operation::first_in(&unread)? {
            if line.starts_with(b"MSG") {
                let answer: Value = serde_json::from_slice(payload)?;
                ensure!(answer.get("error").is_none(), "NATS answered {answer}");
                return Ok(answer);
            }
            unread.drain(..length);
        }
    }
}

/// A line of the protocol, and the payload that it announces.
struct Operation<'a> {
    line: &'a [u8],
    payload: &'a [u8],
    length: usize,
}

impl<'a> Operation<'a> {
    /// None until all of it has arrived: NATS may split an operation over frames.
    fn first_in(bytes: &'a [u8]) -> Result<Option<Self>> {
        let Some(end) = memchr(b'\n', bytes) else { return Ok(None) };
        let (line, rest) = bytes.split_at(end + 1);
        if !line.starts_with(b"MSG ") && !line.starts_with(b"HMSG ") {
            return Ok(Some(Self { line, payload: &[], length: line.len() }));
        }
        let size: usize = number(line.rsplit(|&byte| byte == b' ').next().unwrap_or_default())?.try_into()?;
        Ok(rest.get(..size + 2).map(|payload| Self { line, payload, length: line.len() + payload.len() }))
    }
}

/// NATS does not number a subject's messages, so a post carries its number at the end of its reply subject.
pub(super) struct Client {
    room: Uuid,
    inbox: Uuid,
    unread: Vec<u8>,
}

impl Client {
    pub(super) fn new(room: Uuid) -> Self {
        Self { room, inbox: Uuid::new_v4(), unread: Vec::new() }
    }
}

impl Dialect for Client {
    fn path(&self) -> String {
        "/".to_owned()
    }

    fn hello(&self) -> Option<Frame> {
        let Self { room, inbox, .. } = self;
        Some(binary(format!("{CONNECT}SUB room.{room} 1\r\nSUB ack.{inbox}.* 2\r\nPING\r\n")))
    }

    fn post(&self, seq: u64, key: Uuid, text: &str) -> Frame {
        let Self { room, inbox, .. } = self;
        let headers = format!("NATS/1.0\r\nNats-Msg-Id: {key}\r\n\r\n");
        let sizes = format_args!("{} {}", headers.len(), headers.len() + text.len());
        binary(format!("HPUB room.{room} ack.{inbox}.n{seq} {sizes}\r\n{headers}{text}\r\n"))
    }

    fn hear(&mut self, frame: &[u8], heard: &mut Vec<Heard>) -> Result<()> {
        self.unread.extend(frame);
        let mut read = 0;
        while let Some(Operation { line, payload, length }) = Operation::first_in(&self.unread[read..])? {
            read += length;
            match line {
                [b'H', b'M', ..] => heard.push(Heard::Entry(number(after(line, ".n")?)?)),
                [b'M', ..] if payload.starts_with(br#"{"stream""#) => {
                    heard.push(Heard::Ack(number(after(line, ".n")?)?))
                }
                b"PONG\r\n" => heard.push(Heard::Welcome),
                b"PING\r\n" => heard.push(Heard::Owed(binary("PONG\r\n".into()))),
                [b'I', b'N', ..] => {}
                _ => bail!("NATS sent {}{}", shown(line), shown(payload)),
            }
        }
        self.unread.drain(..read);
        Ok(())
    }
}
