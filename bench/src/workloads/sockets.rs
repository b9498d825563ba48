//! Five thousand sockets in a thousand rooms: what they weigh, and how soon they are back after a restart.

use std::time::{Duration, Instant};

use anyhow::Result;

use super::{MEMBERS, MEMORY, REFUSED, fill};
use crate::{
    Bench,
    figures::Figures,
    load::{Arrival, Load, Play},
    peers::{Peer, Server},
};

const ROOMS: usize = 1000;
const SOCKETS: usize = ROOMS * MEMBERS;
/// Entries that each client missed while it was away.
const MISSED: u64 = 10;

pub(super) async fn idle(bench: &Bench, peers: &[Peer], figures: &mut Figures) -> Result<()> {
    for &peer in peers.iter().filter(|&&peer| peer != Peer::SocketioBatching) {
        let mut server = Server::start(bench, peer).await?;
        let mut rooms = server.make_rooms(ROOMS, MEMBERS).await?;
        // The rooms' state belongs in the figure, so it must not be in the baseline.
        server.restart().await?;
        let before = server.process.resident_kib()?;
        let mut load = Load::start(&server, &rooms, Arrival::default(), Play::Idle).await?;
        load.run_for(Duration::from_secs(1)).await?;
        let after = server.process.resident_kib()?;
        load.finish(&server, &mut rooms).await?;
        figures.add(
            "idle",
            peer.name(),
            &[(MEMORY, (after - before) / SOCKETS as f64), ("MiB in all", after / 1024.0)],
        );
    }
    Ok(())
}

pub(super) async fn reconnect(bench: &Bench, figures: &mut Figures) -> Result<()> {
    let mut server = Server::start(bench, Peer::Critroom).await?;
    let mut rooms = server.make_rooms(ROOMS, MEMBERS).await?;
    fill(&server, &mut rooms, 2 * MISSED).await?;
    let connected = Load::start(&server, &rooms, Arrival::default(), Play::Idle).await?;
    server.restart().await?;
    drop(connected);
    // Lets the old sockets' tasks end, and so free their descriptors.
    tokio::time::sleep(Duration::from_millis(200)).await;

    let began = Instant::now();
    let all_at_once = Arrival { behind: MISSED, at_once: SOCKETS, ..Arrival::default() };
    let (load, refusals) = Load::start_with_whoever_gets_in(&server, &rooms, all_at_once, Play::Idle).await;
    let seconds = began.elapsed().as_secs_f64();
    figures.add("reconnect", Peer::Critroom.name(), &[("seconds", seconds), (REFUSED, refusals.len() as f64)]);
    match refusals.first() {
        Some(refusal) => eprintln!("The first to be refused: {refusal:#}"),
        None => load.finish(&server, &mut rooms).await?,
    }
    Ok(())
}
