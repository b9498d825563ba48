//! A welcomed socket. It pulls entries from its room at its own pace, so a slow one delays nobody and misses nothing.

use std::{pin::pin, task::Poll, time::Duration};

use critroom_engine::{
    Code, Seq,
    wire::{ClientFrame, ServerFrame, Turn, close},
};
use serde::Deserialize;
use tokio::{
    sync::watch,
    time::{Instant, sleep_until, timeout},
};

use super::{
    End, RESTARTING,
    answers::Answers,
    inbound::{Heard, Socket},
    outbound::Outbound,
};
use crate::{
    limits,
    refused::{Refused, Result},
    room::{Attendance, Cursor, Seat},
};

const TOO_SLOW: End = End::Close(close::TOO_SLOW, "You read too slowly: reconnect with `after`.");
const SIGNED_OUT: End = End::Close(close::UNAUTHORIZED, "This token has been signed out.");
const RETRY_AFTER: Duration = Duration::from_millis(500);
/// A view lists every member, so the larger the room, the further apart they are sent.
const VIEW_GAP_PER_MEMBER: Duration = Duration::from_millis(2);

pub(super) struct Session {
    seat: Seat,
    attendance: Attendance,
    changed: watch::Receiver<()>,
    cursor: Cursor,
    /// The moment that the socket is being brought up to.
    goal: Option<Goal>,
    turn: Turn,
    /// The room's counts, as last acted on.
    turns: u64,
    sign_outs: u64,
    views: Option<Views>,
    answers: Answers,
    last_heard: Instant,
    next_ping: Instant,
    /// When to try again what could not be sent yet.
    retry_at: Option<Instant>,
}

/// A head, and the frames that follow the entries up to it.
struct Goal {
    head: Seq,
    then: Vec<ServerFrame>,
}

struct Views {
    /// The head, the count of turns and the version of presence that the last view showed.
    shown: (Seq, u64, u64),
    not_before: Instant,
}

impl Session {
    pub(super) fn welcome(
        seat: Seat,
        attendance: Attendance,
        after: Seq,
        views: bool,
        out: &mut Outbound,
    ) -> Result<Self, End> {
        let (changed, now) = (seat.live.subscribe(), Instant::now());
        let state = seat.state()?;
        let view = seat.view_of(&state)?;
        let (turn, turns, sign_outs) = (view.turn.clone(), state.turns, state.sign_outs);
        let views = views.then(|| Views { shown: (view.head, turns, state.presence.version), not_before: now });
        drop(state);
        out.frame(&ServerFrame::Welcome { room: Box::new(view) });
        Ok(Self {
            seat,
            attendance,
            changed,
            cursor: Cursor::after(after),
            goal: None,
            turn,
            turns,
            sign_outs,
            views,
            answers: Answers::default(),
            last_heard: now,
            next_ping: now + limits::PING_EVERY,
            retry_at: None,
        })
    }

    pub(super) async fn run(&mut self, socket: &mut Socket) -> End {
        let Err(end) = self.converse(socket).await;
        if matches!(end, End::Close(code, _) if code != close::TOO_SLOW) {
            while !self.answers.is_empty() {
                socket.out.frame(&self.answers.next(&self.seat).await);
            }
        }
        end
    }

    async fn converse(&mut self, socket: &mut Socket) -> Result<std::convert::Infallible, End> {
        let mut alarm = pin!(sleep_until(self.next_ping));
        loop {
            self.changed.mark_unchanged();
            if self.seat.node.stopping.is_cancelled() {
                return Err(RESTARTING);
            }
            self.bring_up_to_date(&mut socket.out).await?;
            while let Some(frame) = self.answers.ready(&self.seat) {
                socket.out.frame(&frame);
            }
            self.flush(socket).await?;

            let wake_at = self.retry_at.map_or(self.next_ping, |retry_at| retry_at.min(self.next_ping));
            if alarm.deadline() != wake_at {
                alarm.as_mut().reset(wake_at);
            }
            let is_behind = self.goal.is_some() && self.retry_at.is_none();
            tokio::select! {
                biased;
                () = &mut alarm => Box::pin(self.keep_alive(&mut socket.out)).await?,
                heard = socket.next(), if self.answers.have_room() => {
                    Box::pin(self.hear(heard?, &mut socket.out)).await?;
                }
                frame = self.answers.next(&self.seat) => socket.out.frame(&frame),
                () = std::future::ready(()), if is_behind => {}
                _ = self.changed.changed(), if self.goal.is_none() => {}
            }
        }
    }

    /// Queues one page of what the socket lacks, and after the last page the turn and the view.
    async fn bring_up_to_date(&mut self, out: &mut Outbound) -> Result<(), End> {
        let sign_outs = self.seat.state()?.sign_outs;
        if std::mem::replace(&mut self.sign_outs, sign_outs) != sign_outs && self.seat.is_signed_out().await {
            return Err(SIGNED_OUT);
        }
        let goal = match self.goal.take() {
            Some(goal) => {
                // The room may have moved on since this goal was set.
                self.changed.mark_changed();
                goal
            }
            None => self.next_goal()?,
        };
        if self.cursor.at() < goal.head {
            match self.cursor.page(&self.seat, goal.head, limits::SOCKET_PAGE_BYTES).await {
                Ok(page) => out.entries(page),
                // The socket stays open while the database is away. A seat that has lapsed is noticed next time.
                Err(_) => self.retry_at = Some(Instant::now() + RETRY_AFTER),
            }
        }
        if self.cursor.at() < goal.head {
            self.goal = Some(goal);
        } else {
            goal.then.iter().for_each(|frame| out.frame(frame));
        }
        Ok(())
    }

    fn next_goal(&mut self) -> Result<Goal, End> {
        let state = self.seat.state()?;
        let mut goal = Goal { head: state.room.head(), then: Vec::new() };
        if std::mem::replace(&mut self.turns, state.turns) != state.turns {
            let turn = self.seat.turn_of(&state);
            if turn != self.turn {
                self.turn = turn.clone();
                goal.then.push(ServerFrame::Turn { turn: Box::new(turn) });
            }
        }
        let moment = (goal.head, state.turns, state.presence.version);
        if let Some(views) = self.views.as_mut().filter(|views| views.shown != moment) {
            let now = Instant::now();
            if now < views.not_before {
                self.retry_at = Some(views.not_before);
            } else {
                let view = self.seat.view_of(&state)?;
                *views = Views { shown: moment, not_before: now + VIEW_GAP_PER_MEMBER * view.members.len() as u32 };
                goal.then.push(ServerFrame::View { room: Box::new(view) });
            }
        }
        Ok(goal)
    }

    async fn hear(&mut self, heard: Heard, out: &mut Outbound) -> Result<(), End> {
        #[derive(Deserialize)]
        struct Keyed {
            key: String,
        }
        self.last_heard = Instant::now();
        let misplaced = |message| Refused::new(Code::BadRequest, message, r#"Send {"type": "post", "text": "…"}."#);
        let text = match heard {
            Heard::Control => return Ok(()),
            Heard::Binary => {
                self.answers.refuse(None, misplaced("Frames are JSON text, and this one is binary."));
                return Ok(());
            }
            Heard::Text(text) => text,
        };
        match serde_json::from_str(&text) {
            Ok(ClientFrame::Post(post)) => {
                let key = post.key.clone();
                let answer = self.seat.post(post).await;
                self.answers.expect(key, text.len(), answer);
            }
            Ok(ClientFrame::Working { working }) => {
                let about = self.seat.turn_of(&*self.seat.state()?).about;
                self.attendance.work_on(working.then_some(about));
            }
            Ok(ClientFrame::Ping) => out.frame(&ServerFrame::Pong),
            Ok(ClientFrame::Hello { .. }) => {
                self.answers.refuse(None, misplaced("This socket has already said hello."))
            }
            Err(error) => {
                let key = serde_json::from_str(&text).ok().map(|Keyed { key }| key);
                self.answers.refuse(key, Refused::unreadable("frame", &error));
            }
        }
        Ok(())
    }

    async fn flush(&mut self, socket: &mut Socket) -> Result<(), End> {
        while !socket.out.is_empty() {
            let mut writing = pin!(socket.write_some());
            if let Poll::Ready(written) = futures_util::poll!(writing.as_mut()) {
                written?;
                continue;
            }
            let passed = || self.seat.live.state().tail.passed;
            let before = passed();
            Box::pin(timeout(limits::STALL, writing)).await.or(Err(TOO_SLOW))??;
            if passed() - before > limits::STALL_BYTES {
                return Err(TOO_SLOW);
            }
            // Its pongs are not read meanwhile, but a dead peer would have made no room.
            self.last_heard = Instant::now();
        }
        Ok(())
    }

    async fn keep_alive(&mut self, out: &mut Outbound) -> Result<(), End> {
        let now = Instant::now();
        self.retry_at.take_if(|retry_at| *retry_at <= now);
        if now < self.next_ping {
            return Ok(());
        }
        if now - self.last_heard > limits::SILENCE {
            return Err(End::Close(close::TOO_SLOW, "Pings have gone unanswered: reconnect with `after`."));
        }
        // In case the hint of it was lost.
        if self.seat.is_signed_out().await {
            return Err(SIGNED_OUT);
        }
        self.next_ping = now + limits::PING_EVERY;
        out.ping();
        Ok(())
    }
}
