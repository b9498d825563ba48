//! The load generator: one websocket for each member, on one thread, the same for every server.
//!
//! Each member checks that it hears every entry of its room once and in order.

use std::{
    cell::{Cell, RefCell},
    collections::VecDeque,
    rc::Rc,
    time::{Duration, Instant},
};

use anyhow::{Context, Result, ensure};
use futures_util::{StreamExt, stream};
use tokio::{
    sync::Notify,
    task::JoinSet,
    time::{sleep, timeout, timeout_at},
};
use uuid::Uuid;

use crate::{
    peers::{Dialect, Heard, Room, Server},
    script::{self, Turn},
    socket::Socket,
};

/// How far a room's chat may run ahead of its slowest member, so that no server is credited with a backlog.
const UNDELIVERED_POSTS: usize = 16;
/// Longer than any wait for a server that works.
const PATIENCE: Duration = Duration::from_secs(120);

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

/// How members arrive.
#[derive(Clone, Copy)]
pub(crate) struct Arrival {
    /// How many of each room's members.
    pub(crate) members: usize,
    /// How many of the room's last entries each has yet to read.
    pub(crate) behind: u64,
    pub(crate) at_once: usize,
}

impl Default for Arrival {
    fn default() -> Self {
        Self { members: usize::MAX, behind: 0, at_once: 64 }
    }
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
struct Shared {
    tally: RefCell<Tally>,
    stopping: Cell<bool>,
}

/// What the members of one room know between them.
#[derive(Default)]
struct Progress {
    /// The last entry that each has heard.
    heard: RefCell<Vec<u64>>,
    acked: Cell<u64>,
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
    /// The room's last entry, if every post is answered and every member has heard everything.
    fn settled_head(&self) -> Option<u64> {
        let heard = self.heard.borrow();
        let head = heard[0];
        (self.unanswered.get() == 0 && head >= self.acked.get() && heard.iter().all(|&seq| seq == head)).then_some(head)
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

struct Member {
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
    async fn join(server: &Server<'_>, of: &Room, seat: usize, room: Rc<Progress>, shared: Rc<Shared>) -> Result<Self> {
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

    async fn play(mut self, play: Play) -> Result<()> {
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

/// The members of some rooms, connected and at play. Dropping it closes their sockets.
pub(crate) struct Load {
    members: JoinSet<Result<()>>,
    rooms: Vec<Rc<Progress>>,
    shared: Rc<Shared>,
}

impl Load {
    /// Returns when every member is connected and caught up.
    pub(crate) async fn start(server: &Server<'_>, rooms: &[Room], arrival: Arrival, play: Play) -> Result<Self> {
        let (load, refusals) = Self::start_with_whoever_gets_in(server, rooms, arrival, play).await;
        refusals.into_iter().next().map_or(Ok(load), Err)
    }

    /// The same, with the reason for each member who did not get that far.
    pub(crate) async fn start_with_whoever_gets_in(
        server: &Server<'_>,
        rooms: &[Room],
        arrival: Arrival,
        play: Play,
    ) -> (Self, Vec<anyhow::Error>) {
        let mut load = Self { members: JoinSet::new(), rooms: Vec::new(), shared: Rc::default() };
        let mut joins = Vec::new();
        for room in rooms {
            let members = arrival.members.min(room.seats.len());
            let heard = vec![room.head - arrival.behind; members].into();
            let progress = Rc::new(Progress { heard, acked: room.head.into(), ..Progress::default() });
            joins.extend(
                (0..members).map(|seat| Member::join(server, room, seat, progress.clone(), load.shared.clone())),
            );
            load.rooms.push(progress);
        }
        let deadline = tokio::time::Instant::now() + PATIENCE;
        let joins = stream::iter(joins).map(async |join| timeout_at(deadline, join).await.context("never let in")?);
        let mut refusals = Vec::new();
        for joined in joins.buffer_unordered(arrival.at_once).collect::<Vec<_>>().await {
            match joined {
                Ok(member) => drop(load.members.spawn_local(member.play(play))),
                Err(refusal) => refusals.push(refusal),
            }
        }
        (load, refusals)
    }

    /// Plays on for so long, and gives what happened meanwhile.
    pub(crate) async fn run_for(&mut self, time: Duration) -> Result<Tally> {
        self.shared.tally.take();
        // A member's task ends only when it fails.
        if let Ok(Some(ended)) = timeout(time, self.members.join_next()).await {
            ended??;
        }
        Ok(self.shared.tally.take())
    }

    /// Plays on until every room has so many entries.
    pub(crate) async fn run_up_to(&mut self, head: u64) -> Result<()> {
        let mut last_ack = Instant::now();
        while self.rooms.iter().any(|room| room.acked.get() < head) {
            if !self.run_for(Duration::from_millis(50)).await?.to_ack.is_empty() {
                last_ack = Instant::now();
            }
            ensure!(last_ack.elapsed() < PATIENCE, "the server stopped answering");
        }
        Ok(())
    }

    /// Stops posting. Fails unless every post is acknowledged, reaches every member, and is in the store.
    pub(crate) async fn finish(mut self, server: &Server<'_>, rooms: &mut [Room]) -> Result<()> {
        self.shared.stopping.set(true);
        let began = Instant::now();
        // A commit may hold entries of the server's own after the acknowledged one, so wait for silence as well.
        while self.run_for(Duration::from_millis(100)).await?.deliveries > 0
            || self.rooms.iter().any(|room| room.settled_head().is_none())
        {
            ensure!(began.elapsed() < PATIENCE, "a post was never acknowledged, or never reached every member");
        }
        for (room, progress) in rooms.iter_mut().zip(&self.rooms) {
            room.head = progress.heard.borrow()[0];
        }
        self.members.shutdown().await;
        server.require_stored(rooms).await
    }
}
