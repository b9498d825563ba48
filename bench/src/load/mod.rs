//! The load generator: a websocket for each member, all on one thread, the same for every server.

mod member;

use std::{
    rc::Rc,
    time::{Duration, Instant},
};

use anyhow::{Context, Result, ensure};
use futures_util::{StreamExt, stream};
use tokio::{
    task::JoinSet,
    time::{timeout, timeout_at},
};

use self::member::{Member, Progress, Shared};
pub(crate) use self::member::{Play, Tally};
use crate::peers::{Room, Server};

/// Longer than any wait for a server that works.
const PATIENCE: Duration = Duration::from_secs(120);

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
            let progress = Rc::new(Progress::new(members, room.head, arrival.behind));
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
            || !self.rooms.iter().all(|room| room.is_settled())
        {
            ensure!(began.elapsed() < PATIENCE, "a post was never acknowledged, or never reached every member");
        }
        for (room, progress) in rooms.iter_mut().zip(&self.rooms) {
            room.head = progress.head();
        }
        self.members.shutdown().await;
        server.require_stored(rooms).await
    }
}
