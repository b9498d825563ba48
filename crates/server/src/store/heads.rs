//! Asks where rooms' records end, many rooms in one query, so that no read is stale and none costs a query of its own.

use std::{collections::HashMap, sync::Arc};

use critroom_engine::Seq;
use tokio::sync::{mpsc, oneshot};
use uuid::Uuid;

use super::{Link, Store, nodes::ALIVE_S, seq};
use crate::refused::{Refused, Result};

const CHECKS_AT_ONCE: usize = 1000;

/// What the database knew of a room at some moment after it was asked.
pub(crate) struct Latest {
    /// Zero for a room that does not exist.
    pub(crate) head: Seq,
    /// Who is connected to other nodes, as the JSON that each of them wrote.
    pub(crate) elsewhere: Vec<String>,
}

pub(crate) struct HeadCheck {
    room: Uuid,
    answer: oneshot::Sender<Arc<Latest>>,
}

impl HeadCheck {
    pub(crate) async fn send(checker: &mpsc::UnboundedSender<Self>, room: Uuid) -> Result<Arc<Latest>> {
        let (answer, answered) = oneshot::channel();
        let _ = checker.send(Self { room, answer });
        answered.await.map_err(|_| Refused::unavailable())
    }
}

impl Store {
    pub(crate) async fn check_heads(&self, mut queue: mpsc::UnboundedReceiver<HeadCheck>) {
        let mut link = Link::default();
        let mut checks = Vec::new();
        while queue.recv_many(&mut checks, CHECKS_AT_ONCE).await > 0 {
            let mut rooms: Vec<Uuid> = checks.iter().map(|check| check.room).collect();
            rooms.sort_unstable();
            rooms.dedup();
            let Ok(found) = self.ask(self.latest(&mut link, rooms)).await else {
                // Those who came meanwhile have waited long enough too.
                checks.clear();
                while queue.try_recv().is_ok() {}
                continue;
            };
            for HeadCheck { room, answer } in checks.drain(..) {
                if let Some(latest) = found.get(&room) {
                    let _ = answer.send(latest.clone());
                }
            }
        }
    }

    async fn latest(&self, link: &mut Link, rooms: Vec<Uuid>) -> sqlx::Result<HashMap<Uuid, Arc<Latest>>> {
        let query = || {
            sqlx::query_as(
                "SELECT asked, coalesce((SELECT seq FROM entries WHERE room = asked ORDER BY seq DESC LIMIT 1), 0),
                 ARRAY(SELECT members FROM presence JOIN nodes ON nodes.id = node
                       WHERE room = asked AND node <> $2 AND seen_at > now() - make_interval(secs => $3) ORDER BY node)
             FROM unnest($1::uuid[]) AS asked",
            )
            .bind(&rooms)
            .bind(self.node)
            .bind(ALIVE_S)
        };
        let rows: Vec<(Uuid, i64, Vec<String>)> = link.fetch(self, query).await?;
        let latest = |(room, head, elsewhere)| (room, Arc::new(Latest { head: seq(head), elsewhere }));
        Ok(rows.into_iter().map(latest).collect())
    }
}
