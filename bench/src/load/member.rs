//! One member on one socket, who plays their part and checks that they hear every entry once and in order.

use std::{
    cell::{Cell, RefCell},
    collections::VecDeque,
    rc::Rc,
    time::{Duration, Instant},
};

use anyhow::{Context, Result, ensure};
use tokio::{sync::Notify, time::sleep};
use uuid::Uuid;

use crate::{
    peers::{Dialect, Heard, Room, Server},
    script::{self, Turn},
    socket::Socket,
};

/// How far a room's chat may run ahead of its slowest member, so that no server is credited with a backlog.
const UNDELIVERED_POSTS: usize = 16;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Play {
    Idle,
    /// The first member of each room posts, ack by ack.
    Chat,
    /// The same, until the room has so many entries.
    ChatUpTo(u64),
    /// The first member posts, waits until everyone has heard it, and pauses.
    ChatEvery(Duration),
    /// Everyone answers their turn, and the convener opens a new run when one ends.
    Circles,
}

/// What happened in a stretch of time.
#[derive(Default)]
pub(crate) struct Tally {
    /// From each post to its ack.
    pub(crate) to_ack: Vec<Duration>,
    /// From each chat post to the last of its deliveries.
    pub(crate) to_last_delivery: Vec<Duration>,
    pub(crate) deliveries: u64,
}

#[derive(Default)]
pub(super) struct Shared {
    pub(super) tally: RefCell<Tally>,
    pub(super) stopping: Cell<bool>,
}

/// What the members of one room know between them.
#[derive(Default)]
pub(super) struct Progress {
    /// The last entry that each has heard.
    heard: RefCell<Vec<u64>>,
    pub(super) acked: Cell<u64>,
    unanswered: Cell<usize>,
    undelivered: RefCell<VecDeque<Undelivered>>,
    delivered: Notify,
}

struct Undelivered {
    seq: u64,
    sent: Instant,
    members_left: usize,
}

impl Progress {
    /// For so many members, who are each `behind` entries short of `head`.
    pub(super) fn new(members: usize, head: u64, behind: u64) -> Self {
        Self { heard: vec![head - behind; members].into(), acked: head.into(), ..Self::default() }
    }

    /// The last entry of a room that is settled.
    pub(super) fn head(&self) -> u64 {
        self.heard.borrow()[0]
    }

    /// Whether every post is answered, and every member has heard everything.
    pub(super) fn is_settled(&self) -> bool {
        let heard = self.heard.borrow();
        self.unanswered.get() == 0 && heard.iter().all(|&seq| seq == heard[0] && seq >= self.acked.get())
    }

    /// Notes a delivery. If it was a chat post's last, gives the time since that was sent.
    fn deliver(&self, seat: usize, seq: u64) -> Result<Option<Duration>> {
        let last = std::mem::replace(&mut self.heard.borrow_mut()[seat], seq);
        ensure!(seq == last + 1, "a member heard entry {seq} after entry {last}");
        let mut undelivered = self.undelivered.borrow_mut();
        if let Some(post) = undelivered.iter_mut().find(|post| post.seq == seq) {
            post.members_left -= 1;
        }
        Ok(undelivered.pop_front_if(|post| post.members_left == 0).map(|post| post.sent.elapsed()))
    }
}

pub(super) struct Member {
    socket: Socket,
    dialect: Box<dyn Dialect>,
    seat: usize,
    room: Rc<Progress>,
    shared: Rc<Shared>,
    welcomed: bool,
    turn: Turn,
    /// When the post that awaits its ack was sent.
    sent: Option<Instant>,
    heard: Vec<Heard>,
}

impl Member {
    /// Connects, and returns once the member has the whole record. Nothing is tried twice.
    pub(super) async fn join(
        server: &Server<'_>,
        of: &Room,
        seat: usize,
        room: Rc<Progress>,
        shared: Rc<Shared>,
    ) -> Result<Self> {
        let dialect = server.dialect(of, seat, room.heard.borrow()[seat]);
        let mut socket = Socket::connect(server.address, &dialect.path()).await?;
        if let Some(hello) = dialect.hello() {
            socket.send(hello).await?;
        }
        let (turn, heard) = (Turn::Wait, Vec::new());
        let mut member = Self { socket, dialect, seat, room, shared, welcomed: false, turn, sent: None, heard };
        while !member.welcomed || member.room.heard.borrow()[seat] < of.head {
            member.listen().await?;
        }
        Ok(member)
    }

    pub(super) async fn play(mut self, play: Play) -> Result<()> {
        loop {
            if self.sent.is_none() && !self.shared.stopping.get() {
                match play {
                    Play::Circles => self.answer_turn().await?,
                    Play::Chat if self.seat == 0 => self.chat(UNDELIVERED_POSTS, None).await?,
                    Play::ChatUpTo(head) if self.seat == 0 && self.room.acked.get() < head => {
                        self.chat(UNDELIVERED_POSTS, None).await?;
                    }
                    Play::ChatEvery(pause) if self.seat == 0 => self.chat(1, Some(pause)).await?,
                    _ => {}
                }
            }
            self.listen().await?;
        }
    }

    async fn answer_turn(&mut self) -> Result<()> {
        match script::answer(self.seat, std::mem::replace(&mut self.turn, Turn::Wait)) {
            Some(text) => self.post(&text).await,
            None => Ok(()),
        }
    }

    /// Posts once fewer than `ahead` posts are undelivered.
    async fn chat(&mut self, ahead: usize, pause: Option<Duration>) -> Result<()> {
        let room = self.room.clone();
        if room.undelivered.borrow().len() >= ahead && room.heard.borrow()[self.seat] < room.acked.get() {
            return Ok(()); // This member is among those waited for, and must listen first.
        }
        while room.undelivered.borrow().len() >= ahead {
            room.delivered.notified().await;
        }
        if let Some(pause) = pause {
            sleep(pause).await;
        }
        if self.shared.stopping.get() {
            return Ok(());
        }
        let post =
            Undelivered { seq: room.acked.get() + 1, sent: Instant::now(), members_left: room.heard.borrow().len() };
        room.undelivered.borrow_mut().push_back(post);
        self.post(script::chat()).await
    }

    async fn post(&mut self, text: &str) -> Result<()> {
        let frame = self.dialect.post(self.room.acked.get() + 1, Uuid::new_v4(), text);
        self.room.unanswered.update(|posts| posts + 1);
        self.sent = Some(Instant::now());
        self.socket.send(frame).await
    }

    /// Takes in what comes next.
    async fn listen(&mut self) -> Result<()> {
        self.socket.receive(|frame| self.dialect.hear(frame, &mut self.heard)).await?;
        for heard in self.heard.drain(..) {
            match heard {
                Heard::Welcome => self.welcomed = true,
                Heard::Turn(turn) => self.turn = turn,
                Heard::Owed(frame) => self.socket.send(frame).await?,
                Heard::Entry(seq) => {
                    let mut tally = self.shared.tally.borrow_mut();
                    tally.deliveries += 1;
                    if let Some(time) = self.room.deliver(self.seat, seq)? {
                        tally.to_last_delivery.push(time);
                        self.room.delivered.notify_one();
                    }
                }
                Heard::Ack(seq) => {
                    let sent = self.sent.take().context("an ack for no post")?;
                    self.shared.tally.borrow_mut().to_ack.push(sent.elapsed());
                    self.room.acked.update(|acked| acked.max(seq));
                    self.room.unanswered.update(|posts| posts - 1);
                }
            }
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_skipped_or_repeated_entry_fails_the_run() {
        let room = Progress::new(2, 0, 0);
        assert!(room.deliver(0, 1).is_ok());
        assert!(room.deliver(0, 1).is_err());
        assert!(room.deliver(1, 2).is_err());
    }

    #[test]
    fn a_room_is_settled_only_when_everyone_has_heard_what_was_acknowledged() {
        let room = Progress::new(2, 0, 0);
        room.acked.set(1);
        assert!(!room.is_settled());
        room.deliver(0, 1).unwrap();
        assert!(!room.is_settled());
        room.deliver(1, 1).unwrap();
        assert!(room.is_settled());
    }
}
