//! Rooms as wholes: making, listing, archiving and deleting them, and when each next needs looking at.

use std::time::Duration;

use critroom_engine::{Seq, Timestamp, wire::RoomSummary};
use uuid::Uuid;

use super::{
    Commit, Fate, Store,
    append::{appending, lost_a_race},
    number, seq, unavailable, within,
};
use crate::refused::Result;

/// A long record takes longer to delete than any other query may.
const DELETION_PATIENCE: Duration = Duration::from_secs(60);

impl Store {
    pub(crate) async fn add_room(&self, account: &str, first: &Commit) -> Result<()> {
        let statement =
            appending!("WITH made AS (INSERT INTO rooms (id, account) VALUES ($16, $17) RETURNING id)", "FROM made");
        self.ask(self.append(statement, &[first]).bind(first.room).bind(account).execute(&self.pool)).await.map(drop)
    }

    /// An account's rooms, each with its summary if the one that is kept is up to date.
    pub(crate) async fn rooms_of(&self, account: &str, archived: bool) -> Result<Vec<(Uuid, Option<RoomSummary>)>> {
        let query = sqlx::query_as(
            "SELECT id, CASE summary_at WHEN (SELECT max(seq) FROM entries WHERE room = id) THEN summary END
             FROM rooms WHERE account = $1 AND archived = $2",
        );
        let rows: Vec<(Uuid, Option<String>)> =
            self.ask(query.bind(account).bind(archived).fetch_all(&self.pool)).await?;
        // One that another release wrote in another shape is made afresh.
        Ok(rows.into_iter().map(|(id, json)| (id, json.and_then(|json| serde_json::from_str(&json).ok()))).collect())
    }

    pub(crate) async fn keep_summary(&self, room: Uuid, head: Seq, summary: &RoomSummary) -> Result<()> {
        let json = serde_json::to_string(summary).expect("a summary is plain data");
        let query = sqlx::query("UPDATE rooms SET summary = $3, summary_at = $2 WHERE id = $1");
        self.ask(query.bind(room).bind(number(head)).bind(json).execute(&self.pool)).await.map(drop)
    }

    pub(crate) async fn set_archived(&self, room: Uuid, archived: bool) -> Result<()> {
        let query = sqlx::query("UPDATE rooms SET archived = $2 WHERE id = $1");
        self.ask(query.bind(room).bind(archived).execute(&self.pool)).await.map(drop)
    }

    /// Deletes a room whose record still ends at `head`.
    pub(crate) async fn delete_room(&self, room: Uuid, head: Seq) -> Result<Fate> {
        let mut connection = self.ask(self.pool.acquire()).await?;
        let deleting = sqlx::query("SELECT delete_room($1, $2)").bind(room).bind(number(head));
        match within(DELETION_PATIENCE, deleting.execute(&mut *connection)).await {
            Ok(_) => Ok(Fate::Committed),
            Err(error) if lost_a_race(&error) => Ok(Fate::Conflict),
            Err(error) => Err(unavailable(error)),
        }
    }

    /// Rooms that are due to be looked at, each with the entry that said so. No other node gets them for a while.
    pub(crate) async fn claim_due_rooms(&self, count: usize) -> Result<Vec<(Uuid, Seq)>> {
        let query = sqlx::query_as(
            "UPDATE deadlines SET due_at = now() + interval '5 seconds' WHERE room = ANY (ARRAY(
                 SELECT room FROM deadlines WHERE due_at <= now() ORDER BY due_at LIMIT $1 FOR UPDATE SKIP LOCKED
             )) RETURNING room, seq",
        );
        let rows: Vec<(Uuid, i64)> = self.ask(query.bind(count as i64).fetch_all(&self.pool)).await?;
        Ok(rows.into_iter().map(|(room, number)| (room, seq(number))).collect())
    }

    /// Says when a claimed room is next due, if ever, unless a later entry has spoken since.
    pub(crate) async fn set_due(&self, room: Uuid, claimed: Seq, due: Option<Timestamp>) -> Result<()> {
        let query = sqlx::query(
            "WITH never AS (DELETE FROM deadlines WHERE room = $1 AND seq = $2 AND $3::bigint IS NULL)
             UPDATE deadlines SET due_at = to_timestamp($3 / 1000.0) WHERE room = $1 AND seq = $2 AND $3 IS NOT NULL",
        );
        let query = query.bind(room).bind(number(claimed)).bind(due.map(Timestamp::millis));
        self.ask(query.execute(&self.pool)).await.map(drop)
    }
}
