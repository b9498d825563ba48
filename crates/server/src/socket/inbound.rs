//! Reading a websocket through tungstenite, with a small buffer that is given back after a large frame.

use std::{
    future::poll_fn,
    io::{self, Cursor},
    pin::Pin,
    task::{Context, Poll, ready},
};

use critroom_engine::wire::close;
use futures_util::{FutureExt, SinkExt, StreamExt};
use tokio::{
    io::{AsyncRead, AsyncWrite, AsyncWriteExt, ReadBuf},
    net::TcpStream,
};
use tokio_tungstenite::{
    WebSocketStream,
    tungstenite::{
        Error, Message, Utf8Bytes,
        protocol::{
            Role, WebSocketConfig,
            frame::{FrameHeader, coding::OpCode},
        },
    },
};

use super::{End, UNAUTHORIZED, outbound::Outbound};
use crate::limits;

const READ_BYTES: usize = 4096;
/// Pongs that a peer has not taken. Nothing else goes through tungstenite's own buffer.
const PONG_BYTES: usize = 1024;

pub(super) enum Heard {
    Text(Utf8Bytes),
    Binary,
    /// A ping or a pong.
    Control,
}

pub(super) struct Socket {
    /// Empty only while it is being rebuilt.
    stream: Option<WebSocketStream<Tracked>>,
    /// Tungstenite holds no whole frame, so only new bytes can give it one.
    is_drained: bool,
    pub(super) out: Outbound,
}

impl Socket {
    /// `early` is what was read along with the upgrade.
    pub(super) fn new(tcp: TcpStream, early: &[u8]) -> Self {
        let mut frames = Frames::default();
        frames.pass(early);
        let tracked = Tracked { tcp, frames, allowance: Some(limits::STRANGER_BYTES) };
        Self { stream: Some(websocket(tracked, early.to_vec())), is_drained: false, out: Outbound::default() }
    }

    /// Lifts the limit on what a socket may send before its hello is accepted.
    pub(super) fn trust(&mut self) {
        self.stream().get_mut().allowance = None;
    }

    /// Safe to cancel.
    pub(super) async fn next(&mut self) -> Result<Heard, End> {
        let heard = poll_fn(|context| {
            // Every delivery comes by here, and tungstenite would clear its whole buffer only to find nothing to read.
            if self.is_drained && self.stream().get_ref().tcp.poll_read_ready(context).is_pending() {
                return Poll::Pending;
            }
            let mut heard = self.stream().poll_next_unpin(context);
            // Tungstenite never shrinks its buffer, so it is replaced whenever it has grown and holds nothing.
            if heard.is_pending() && self.stream().get_ref().frames.are_over_and_were_large() {
                ready!(self.stream().poll_flush_unpin(context)).ok();
                let tracked = self.stream.take().expect("a socket has a stream").into_inner();
                self.stream = Some(websocket(Tracked { frames: Frames::default(), ..tracked }, Vec::new()));
                heard = self.stream().poll_next_unpin(context);
            }
            self.is_drained = heard.is_pending();
            heard
        });
        match heard.await {
            Some(Ok(Message::Text(text))) => Ok(Heard::Text(text)),
            Some(Ok(Message::Binary(_))) => Ok(Heard::Binary),
            // After a close frame, the next read answers it and ends the stream.
            Some(Ok(_)) => Ok(Heard::Control),
            Some(Err(Error::Capacity(_))) => Err(End::Close(close::TOO_LARGE, "A draft may have 2 MiB at most.")),
            Some(Err(Error::Utf8(_))) => Err(End::Close(1007, "A text frame holds UTF-8.")),
            Some(Err(Error::Io(error))) if error.kind() == io::ErrorKind::QuotaExceeded => Err(UNAUTHORIZED),
            Some(Err(_)) | None => Err(End::Gone),
        }
    }

    /// Writes some of what is queued. Safe to cancel.
    pub(super) async fn write_some(&mut self) -> Result<(), End> {
        let stream = self.stream.as_mut().expect("a socket has a stream");
        // A pong that is half written must be finished first. Nothing is read until the queue is empty, so no new one
        // can come between two halves of a frame.
        stream.flush().await.or(Err(End::Gone))?;
        self.out.write_some(&mut stream.get_mut().tcp).await.or(Err(End::Gone))
    }

    /// Sends a close frame and waits for the peer to hang up, since a reset could take the frame with it.
    pub(super) async fn close(&mut self, code: u16, reason: &str) -> Result<(), End> {
        self.out.close(code, reason);
        while !self.out.is_empty() {
            self.write_some().await?;
        }
        let tcp = &mut self.stream().get_mut().tcp;
        tcp.shutdown().await.or(Err(End::Gone))?;
        tokio::io::copy(tcp, &mut tokio::io::sink()).await.map(drop).or(Err(End::Gone))
    }

    fn stream(&mut self) -> &mut WebSocketStream<Tracked> {
        self.stream.as_mut().expect("a socket has a stream")
    }
}

fn websocket(tracked: Tracked, early: Vec<u8>) -> WebSocketStream<Tracked> {
    let config = WebSocketConfig::default()
        .read_buffer_size(READ_BYTES)
        .write_buffer_size(0)
        .max_write_buffer_size(PONG_BYTES)
        .max_frame_size(Some(limits::POST_BYTES))
        .max_message_size(Some(limits::POST_BYTES));
    let wrapping = WebSocketStream::from_partially_read(tracked, early, Role::Server, Some(config));
    wrapping.now_or_never().expect("with no handshake there is nothing to wait for")
}

/// Follows the boundaries of the frames that go by, which tungstenite does not tell.
#[derive(Default)]
struct Frames {
    header: [u8; 14],
    header_read: usize,
    payload_left: u64,
    in_message: bool,
    were_large: bool,
}

impl Frames {
    fn pass(&mut self, mut bytes: &[u8]) {
        loop {
            let payload = self.payload_left.min(bytes.len() as u64);
            self.payload_left -= payload;
            let Some((&byte, rest)) = bytes[payload as usize..].split_first() else { return };
            // A header that does not parse is tungstenite's to refuse.
            let Some(slot) = self.header.get_mut(self.header_read) else { return };
            (*slot, bytes) = (byte, rest);
            self.header_read += 1;
            if let Ok(Some((header, length))) = FrameHeader::parse(&mut Cursor::new(&self.header[..self.header_read])) {
                (self.header_read, self.payload_left) = (0, length);
                self.were_large |= length > READ_BYTES as u64 / 4;
                if matches!(header.opcode, OpCode::Data(_)) {
                    self.in_message = !header.is_final;
                }
            }
        }
    }

    fn are_over_and_were_large(&self) -> bool {
        self.were_large && self.header_read == 0 && self.payload_left == 0 && !self.in_message
    }
}

struct Tracked {
    tcp: TcpStream,
    frames: Frames,
    /// How much more may be read, while there is a limit.
    allowance: Option<usize>,
}

impl AsyncRead for Tracked {
    fn poll_read(mut self: Pin<&mut Self>, context: &mut Context, buffer: &mut ReadBuf) -> Poll<io::Result<()>> {
        if self.allowance == Some(0) {
            return Poll::Ready(Err(io::ErrorKind::QuotaExceeded.into()));
        }
        let before = buffer.filled().len();
        ready!(Pin::new(&mut self.tcp).poll_read(context, buffer))?;
        let read = &buffer.filled()[before..];
        self.allowance = self.allowance.map(|left| left.saturating_sub(read.len()));
        self.frames.pass(read);
        Poll::Ready(Ok(()))
    }
}

impl AsyncWrite for Tracked {
    fn poll_write(mut self: Pin<&mut Self>, context: &mut Context, bytes: &[u8]) -> Poll<io::Result<usize>> {
        Pin::new(&mut self.tcp).poll_write(context, bytes)
    }

    fn poll_flush(mut self: Pin<&mut Self>, context: &mut Context) -> Poll<io::Result<()>> {
        Pin::new(&mut self.tcp).poll_flush(context)
    }

    fn poll_shutdown(mut self: Pin<&mut Self>, context: &mut Context) -> Poll<io::Result<()>> {
        Pin::new(&mut self.tcp).poll_shutdown(context)
    }
}

#[cfg(test)]
mod tests {
    use tokio_tungstenite::tungstenite::protocol::frame::{Frame, coding::Data};

    use super::*;

    #[test]
    fn the_buffer_is_given_back_only_between_messages_however_the_bytes_arrive() {
        let mut bytes = Vec::new();
        Frame::message(vec![b'a'; 70_000], OpCode::Data(Data::Text), false).format(&mut bytes).unwrap();
        Frame::ping(vec![1, 2]).format(&mut bytes).unwrap();
        Frame::message(vec![b'b'; 300], OpCode::Data(Data::Continue), true).format(&mut bytes).unwrap();
        for size in [1, 3, 4096, bytes.len()] {
            let mut frames = Frames::default();
            for piece in bytes.chunks(size) {
                assert!(!frames.are_over_and_were_large());
                frames.pass(piece);
            }
            assert!(frames.are_over_and_were_large());
        }
    }
}
