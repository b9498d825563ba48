//! A websocket that remembers every frame it was sent.

use futures_util::{SinkExt, StreamExt};
use serde_json::{Value, json};
use tokio::{net::TcpStream, time::timeout};
use tokio_tungstenite::{MaybeTlsStream, WebSocketStream, connect_async_with_config, tungstenite::Message};

use super::PATIENCE;

pub struct Socket {
    pub stream: WebSocketStream<MaybeTlsStream<TcpStream>>,
    pub frames: Vec<Value>,
}

impl Socket {
    pub(super) async fn connect(url: &str) -> Self {
        Self { stream: connect_async_with_config(url, None, true).await.unwrap().0, frames: Vec::new() }
    }

    pub async fn send(&mut self, frame: Value) {
        self.stream.send(Message::text(frame.to_string())).await.unwrap();
    }

    /// The next frame, or the close code.
    async fn read(&mut self) -> Result<&Value, u16> {
        loop {
            match timeout(PATIENCE, self.stream.next()).await.expect("no frame came").unwrap().unwrap() {
                Message::Text(text) => self.frames.push(serde_json::from_str(&text).unwrap()),
                Message::Close(frame) => return Err(frame.unwrap().code.into()),
                _ => continue,
            }
            return Ok(self.frames.last().unwrap());
        }
    }

    /// Reads on to the next frame of a type, or of any of several, as in `ack|refused`.
    pub async fn next(&mut self, types: &str) -> Value {
        loop {
            let frame = self.read().await.unwrap_or_else(|code| panic!("closed with {code} before any {types}"));
            if types.split('|').any(|wanted| frame["type"] == wanted) {
                return frame.clone();
            }
        }
    }

    /// Posts under a new key, and gives the `ack` or `refused` frame.
    pub async fn post(&mut self, text: &str) -> Value {
        let key = uuid::Uuid::new_v4().to_string();
        self.send(json!({"type": "post", "key": key, "text": text})).await;
        let answer = self.next("ack|refused").await;
        assert_eq!(answer["key"], key);
        answer
    }

    /// The entries that it has been sent, once they have reached this one.
    pub async fn entries_up_to(&mut self, seq: u64) -> Vec<Value> {
        let mut last = self.entries().last().map_or(0, |entry| entry["seq"].as_u64().unwrap());
        while last < seq {
            last = self.next("entry").await["entry"]["seq"].as_u64().unwrap();
        }
        self.entries()
    }

    pub fn entries(&self) -> Vec<Value> {
        self.frames.iter().filter(|frame| frame["type"] == "entry").map(|frame| frame["entry"].clone()).collect()
    }

    /// Reads on until the server closes the socket.
    pub async fn close_code(&mut self) -> u16 {
        loop {
            if let Err(code) = self.read().await {
                return code;
            }
        }
    }
}
