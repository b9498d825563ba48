//! The generator's end of a websocket.
//!
//! Every socket reads into one buffer, which so stays in the cache. With a `WebSocketStream` for each, the generator
//! took a third of the machine away from the servers that it measures.

use std::{
    cell::RefCell,
    future::poll_fn,
    io::Cursor,
    net::SocketAddr,
    pin::Pin,
    task::{Poll, ready},
};

use anyhow::{Result, bail, ensure};
use memchr::memmem;
use tokio::{
    io::{AsyncRead, AsyncReadExt, AsyncWriteExt, ReadBuf},
    net::TcpStream,
};
use tokio_tungstenite::tungstenite::{
    handshake::client::generate_key,
    protocol::frame::{
        Frame, FrameHeader,
        coding::{Control, Data, OpCode},
    },
};

thread_local! {
    static BUFFER: RefCell<Vec<u8>> = RefCell::new(vec![0; 64 * 1024]);
}

pub(crate) struct Socket {
    tcp: TcpStream,
    /// The start of a frame whose end has not come.
    unread: Vec<u8>,
}

pub(crate) fn text(text: String) -> Frame {
    Frame::message(text, OpCode::Data(Data::Text), true)
}

pub(crate) fn binary(text: String) -> Frame {
    Frame::message(text, OpCode::Data(Data::Binary), true)
}

impl Socket {
    pub(crate) async fn connect(address: SocketAddr, path: &str) -> Result<Self> {
        let mut tcp = TcpStream::connect(address).await?;
        tcp.set_nodelay(true)?;
        let upgrade = "Connection: Upgrade\r\nUpgrade: websocket\r\nSec-WebSocket-Version: 13\r\nSec-WebSocket-Key";
        tcp.write_all(
            format!("GET {path} HTTP/1.1\r\nHost: {address}\r\n{upgrade}: {}\r\n\r\n", generate_key()).as_bytes(),
        )
        .await?;
        let mut answer = Vec::with_capacity(512);
        loop {
            ensure!(tcp.read_buf(&mut answer).await? > 0, "the server hung up");
            if let Some(end) = memmem::find(&answer, b"\r\n\r\n") {
                ensure!(answer.starts_with(b"HTTP/1.1 101"), "no upgrade: {}", String::from_utf8_lossy(&answer));
                return Ok(Self { tcp, unread: answer.split_off(end + 4) });
            }
        }
    }

    pub(crate) async fn send(&mut self, mut frame: Frame) -> Result<()> {
        frame.header_mut().mask = Some(rand::random());
        let mut bytes = Vec::with_capacity(frame.len());
        frame.format(&mut bytes)?;
        Ok(self.tcp.write_all(&bytes).await?)
    }

    /// Reads once, and gives `take` every message that is whole by then.
    pub(crate) async fn receive(&mut self, mut take: impl FnMut(&[u8]) -> Result<()>) -> Result<()> {
        let mut pong = None;
        let mut take_frames = |bytes: &[u8]| whole_frames(bytes, &mut take, &mut pong);
        // A server that speaks first may have done so along with the upgrade.
        let early = take_frames(&self.unread)?;
        if self.unread.drain(..early).len() == 0 {
            poll_fn(|context| {
                BUFFER.with_borrow_mut(|buffer| {
                    let mut read = ReadBuf::new(buffer);
                    ready!(Pin::new(&mut self.tcp).poll_read(context, &mut read))?;
                    Poll::Ready(take_in(read.filled(), &mut self.unread, &mut take_frames))
                })
            })
            .await?;
        }
        match pong {
            Some(pong) => self.send(pong).await,
            None => Ok(()),
        }
    }
}

fn take_in(read: &[u8], unread: &mut Vec<u8>, mut take_frames: impl FnMut(&[u8]) -> Result<usize>) -> Result<()> {
    ensure!(!read.is_empty(), "the server hung up");
    if unread.is_empty() {
        unread.extend(&read[take_frames(read)?..]);
    } else {
        unread.extend(read);
        unread.drain(..take_frames(unread)?);
    }
    Ok(())
}

/// Goes through the whole frames that `bytes` begin with, and gives their length.
fn whole_frames(bytes: &[u8], mut take: impl FnMut(&[u8]) -> Result<()>, pong: &mut Option<Frame>) -> Result<usize> {
    let mut taken = 0;
    loop {
        let mut rest = Cursor::new(&bytes[taken..]);
        let Some((header, length)) = FrameHeader::parse(&mut rest)? else { return Ok(taken) };
        let start = taken + usize::try_from(rest.position())?;
        let Some(payload) = bytes[start..].get(..usize::try_from(length)?) else { return Ok(taken) };
        match header.opcode {
            OpCode::Data(Data::Text | Data::Binary) if header.is_final => take(payload)?,
            OpCode::Control(Control::Ping) => *pong = Some(Frame::pong(payload.to_vec())),
            other => bail!("the server sent a {other} frame: {}", String::from_utf8_lossy(payload)),
        }
        taken = start + payload.len();
    }
}
