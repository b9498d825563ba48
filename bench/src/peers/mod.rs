//! The servers under test: how each is started, spoken to, and asked what it has stored.

mod critroom;
mod nats;
mod socketio;

use std::{collections::HashMap, net::SocketAddr};

use anyhow::{Context, Result, ensure};
use memchr::memmem;
use tempfile::TempDir;
use tokio_tungstenite::tungstenite::protocol::frame::Frame;
use uuid::Uuid;

use crate::{
    Bench,
    database::Database,
    process::{Process, free_address},
    script::Turn,
};

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub(crate) enum Peer {
    Critroom,
    Socketio,
    SocketioBatching,
    Nats,
}

impl Peer {
    pub(crate) const fn name(self) -> &'static str {
        match self {
            Self::Critroom => "critroom",
            Self::Socketio => "Socket.IO",
            Self::SocketioBatching => "Socket.IO, batching",
            Self::Nats => "NATS (no fsync)",
        }
    }
}

pub(crate) struct Room {
    pub(crate) id: Uuid,
    /// What each member shows to get in: a token for critroom, only a name for the others.
    pub(crate) seats: Vec<String>,
    /// The number of the last entry.
    pub(crate) head: u64,
}

/// What a frame from any of the servers comes to.
pub(crate) enum Heard {
    Welcome,
    Entry(u64),
    Ack(u64),
    Turn(Turn),
    /// The protocol wants this sent back.
    Owed(Frame),
}

/// One socket's protocol. Frames are scanned, not parsed, as the generator shares its cores with what it measures.
pub(crate) trait Dialect {
    fn path(&self) -> String;
    /// The first frame, where the client speaks first.
    fn hello(&self) -> Option<Frame>;
    /// A post of `text`, which is already escaped for JSON. `seq` is the number that it is expected to get.
    fn post(&self, seq: u64, key: Uuid, text: &str) -> Frame;
    fn hear(&mut self, frame: &[u8], heard: &mut Vec<Heard>) -> Result<()>;
}

/// A running server with a store of its own, which goes when it is dropped.
pub(crate) struct Server<'a> {
    pub(crate) process: Process,
    pub(crate) address: SocketAddr,
    pub(crate) bench: &'a Bench,
    peer: Peer,
    database: Database<'a>,
    folder: TempDir,
}

impl<'a> Server<'a> {
    pub(crate) async fn start(bench: &'a Bench, peer: Peer) -> Result<Self> {
        let (database, folder, address) = (bench.postgres.new_database()?, TempDir::new()?, free_address()?);
        let process = match peer {
            Peer::Critroom => critroom::start(&bench.critroom, address, folder.path(), &database).await?,
            Peer::Socketio => socketio::start(address, folder.path(), &database, &[]).await?,
            Peer::SocketioBatching => socketio::start(address, folder.path(), &database, &["--batch"]).await?,
            Peer::Nats => nats::start(address, folder.path()).await?,
        };
        Ok(Self { process, address, bench, peer, database, folder })
    }

    /// Stops critroom and starts it again, so that it holds no room in memory. The other servers are left running.
    pub(crate) async fn restart(&mut self) -> Result<()> {
        if self.peer == Peer::Critroom {
            self.process.terminate()?;
            self.process =
                critroom::start(&self.bench.critroom, self.address, self.folder.path(), &self.database).await?;
        }
        Ok(())
    }

    pub(crate) async fn make_rooms(&self, count: usize, members: usize) -> Result<Vec<Room>> {
        if self.peer == Peer::Critroom {
            return critroom::make_rooms(self.address, self.folder.path(), count, members).await;
        }
        let seats: Vec<_> = (0..members).map(crate::script::name).collect();
        Ok((0..count).map(|_| Room { id: Uuid::new_v4(), seats: seats.clone(), head: 0 }).collect())
    }

    /// The protocol for a member who has the room's entries up to `after`.
    pub(crate) fn dialect(&self, room: &Room, seat: usize, after: u64) -> Box<dyn Dialect> {
        let (id, seat) = (room.id, room.seats[seat].clone());
        match self.peer {
            Peer::Critroom => Box::new(critroom::Client { room: id, token: seat, after }),
            Peer::Socketio | Peer::SocketioBatching => Box::new(socketio::Client { room: id, name: seat }),
            Peer::Nats => Box::new(nats::Client::new(id)),
        }
    }

    pub(crate) fn vacuum(&self) -> Result<()> {
        self.database.query("VACUUM ANALYZE").map(drop)
    }

    /// Fails unless the store itself holds exactly as many entries of each room as its members heard.
    pub(crate) async fn require_stored(&self, rooms: &[Room]) -> Result<()> {
        let stored: HashMap<Uuid, u64> = match self.peer {
            Peer::Critroom => self.database.rows_by_room("entries", rooms)?,
            Peer::Socketio | Peer::SocketioBatching => self.database.rows_by_room("posts", rooms)?,
            Peer::Nats => nats::stored(self.address).await?,
        };
        for Room { id, head, .. } in rooms {
            let stored = stored.get(id).copied().unwrap_or(0);
            ensure!(stored == *head, "{} stored {stored} of the {head} entries of room {id}", self.peer.name());
        }
        Ok(())
    }
}

/// What follows the first `label` in a frame.
fn after<'f>(frame: &'f [u8], label: &str) -> Result<&'f [u8]> {
    let start = memmem::find(frame, label.as_bytes()).with_context(|| format!("no {label} in {}", shown(frame)))?;
    Ok(&frame[start + label.len()..])
}

/// The number that `bytes` begin with.
fn number(bytes: &[u8]) -> Result<u64> {
    let digits = bytes.iter().take_while(|byte| byte.is_ascii_digit()).count();
    str::from_utf8(&bytes[..digits])?.parse().with_context(|| format!("no number at {}", shown(bytes)))
}

fn shown(frame: &[u8]) -> String {
    format!("{:.400}", String::from_utf8_lossy(frame))
}
