//! The answers that a socket is owed, which go out in the order of its posts.

use std::{
    collections::VecDeque,
    future::poll_fn,
    task::{Poll, ready},
};

use critroom_engine::wire::{Ack, ServerFrame};
use futures_util::FutureExt;
use tokio::sync::oneshot::{self, error::TryRecvError};

use crate::{
    limits,
    refused::{Refused, Result},
    room::{Answer, Seat},
};

#[derive(Default)]
pub(super) struct Answers(VecDeque<Owed>);

struct Owed {
    key: Option<String>,
    /// What the post holds in memory until it is answered.
    bytes: usize,
    answer: Answer,
}

impl Answers {
    pub(super) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Whether to read another post.
    pub(super) fn have_room(&self) -> bool {
        self.0.len() < limits::POSTS_IN_FLIGHT
            && self.0.iter().map(|owed| owed.bytes).sum::<usize>() < limits::BYTES_IN_FLIGHT
    }

    pub(super) fn expect(&mut self, key: Option<String>, bytes: usize, answer: Answer) {
        self.0.push_back(Owed { key, bytes, answer });
    }

    /// The refusal takes its place behind the answers to earlier posts.
    pub(super) fn refuse(&mut self, key: Option<String>, refused: Refused) {
        let (answering, answer) = oneshot::channel();
        let _ = answering.send(Err(refused));
        let bytes = key.as_ref().map_or(0, String::len);
        self.expect(key, bytes, answer);
    }

    /// The answer to the oldest post, if it has come.
    pub(super) fn ready(&mut self, seat: &Seat) -> Option<ServerFrame> {
        match self.0.front_mut()?.answer.try_recv() {
            Err(TryRecvError::Empty) => None,
            answer => Some(self.frame(seat, answer.ok())),
        }
    }

    /// Waits for the answer to the oldest post. With no post, it never comes. Safe to cancel.
    pub(super) async fn next(&mut self, seat: &Seat) -> ServerFrame {
        poll_fn(|context| {
            let Some(oldest) = self.0.front_mut() else { return Poll::Pending };
            let answer = ready!(oldest.answer.poll_unpin(context)).ok();
            Poll::Ready(self.frame(seat, answer))
        })
        .await
    }

    fn frame(&mut self, seat: &Seat, answer: Option<Result<Ack>>) -> ServerFrame {
        let key = self.0.pop_front().and_then(|owed| owed.key);
        match seat.counted(answer) {
            Ok(ack) => ServerFrame::Ack { key, ack },
            Err(refused) => ServerFrame::Refused { key, error: *refused.refusal },
        }
    }
}
