//! Whether a post costs more, or a room opens more slowly, as rooms, history and the store grow.

use std::{slice, time::Instant};

use anyhow::Result;

use super::{ACKS, COST, MEMBERS, ROOMS, Stretch, fill, percentile};
use crate::{
    Bench,
    figures::Figures,
    load::{Arrival, Load, Play},
    peers::{Peer, Room, Server},
};

pub(crate) const BASE: &str = "200 new rooms";
pub(crate) const MANY_ROOMS: &str = "2,000 new rooms";
pub(crate) const LONG_HISTORY: &str = "200 rooms of 5,000 entries each";
pub(crate) const FULL_STORE: &str = "200 new rooms beside a million entries";
pub(crate) const SHORT_RECORD: &str = "1,000 entries";
pub(crate) const LONG_RECORD: &str = "10,000 entries";
pub(crate) const OPENING: &str = "ms to the welcome";

/// Rooms of each length that are opened in a turn.
const OPENED: usize = 5;

pub(super) async fn run(bench: &Bench, figures: &mut Figures) -> Result<()> {
    eprintln!("Posting a million entries");
    let mut full = Server::start(bench, Peer::Critroom).await?;
    let mut old = full.make_rooms(ROOMS, MEMBERS).await?;
    let mut short = full.make_rooms(OPENED, MEMBERS).await?;
    let mut long = full.make_rooms(OPENED, MEMBERS).await?;
    tokio::try_join!(fill(&full, &mut old, 5_000), fill(&full, &mut short, 1_000), fill(&full, &mut long, 10_000))?;
    // The tables are vacuumed now, or autovacuum would do it during the turns, at the cost of whichever case was being measured.
    full.vacuum()?;

    for turn in 0..bench.turns {
        eprintln!("Turn {} of {}", turn + 1, bench.turns);
        for (case, rooms) in [(BASE, ROOMS), (MANY_ROOMS, 10 * ROOMS)] {
            let empty = Server::start(bench, Peer::Critroom).await?;
            figures.add("scale", case, &cost(&empty, &mut empty.make_rooms(rooms, MEMBERS).await?).await?);
        }
        figures.add("scale", LONG_HISTORY, &cost(&full, &mut old).await?);
        figures.add("scale", FULL_STORE, &cost(&full, &mut full.make_rooms(ROOMS, MEMBERS).await?).await?);
        full.restart().await?;
        figures.add("opening", SHORT_RECORD, &[(OPENING, opening(&full, &short).await?)]);
        figures.add("opening", LONG_RECORD, &[(OPENING, opening(&full, &long).await?)]);
    }
    Ok(())
}

async fn cost(server: &Server<'_>, rooms: &mut [Room]) -> Result<[(&'static str, f64); 2]> {
    let stretch = Stretch::measure(server, rooms, Play::Chat).await?;
    Ok([(ACKS, stretch.posts_a_second()), (COST, stretch.server + stretch.postgres)])
}

/// The median time that a member waits to be welcomed to a room which the server does not have in memory.
async fn opening(server: &Server<'_>, rooms: &[Room]) -> Result<f64> {
    let mut times = Vec::new();
    for room in rooms {
        let began = Instant::now();
        Load::start(server, slice::from_ref(room), Arrival { members: 1, ..Arrival::default() }, Play::Idle).await?;
        times.push(began.elapsed());
    }
    times.sort();
    Ok(percentile(&times, 50))
}
