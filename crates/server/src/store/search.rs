//! The search index: passages of entries, under Postgres's text search.

use critroom_engine::Seq;
use uuid::Uuid;

use super::{Store, Stored, number, seq};
use crate::refused::Result;

/// A passage that holds some of a question's words.
pub(crate) struct Match {
    pub(crate) room: Uuid,
    pub(crate) seq: Seq,
    pub(crate) part: i32,
    /// How many of the words.
    pub(crate) words: i64,
}

impl Store {
    /// The account's rooms that have entries beyond the index, each with where the index and the record end.
    pub(crate) async fn unsearchable(&self, account: &str) -> Result<Vec<(Uuid, Seq, Seq)>> {
        let query = sqlx::query_as(
            "SELECT id, searchable_to, head
             FROM rooms, LATERAL (SELECT max(seq) AS head FROM entries WHERE room = id) AS _
             WHERE account = $1 AND searchable_to < head",
        );
        let rows: Vec<(Uuid, i64, i64)> = self.ask(query.bind(account).fetch_all(&self.pool)).await?;
        Ok(rows.into_iter().map(|(room, covered, head)| (room, seq(covered), seq(head))).collect())
    }

    /// Adds passages, each with its entry and its place in it. With them the index covers the room up to `covered`.
    pub(crate) async fn add_passages(&self, room: Uuid, passages: &[(Seq, i32, String)], covered: Seq) -> Result<()> {
        let query = sqlx::query(
            "WITH covering AS (UPDATE rooms SET searchable_to = greatest(searchable_to, $5) WHERE id = $1)
             INSERT INTO passages (room, seq, part, passage)
             SELECT $1, unnest($2::bigint[]), unnest($3::integer[]), unnest($4::text[]) FROM rooms WHERE id = $1
             ON CONFLICT DO NOTHING",
        )
        .bind(room)
        .bind(passages.iter().map(|passage| number(passage.0)).collect::<Vec<_>>())
        .bind(passages.iter().map(|passage| passage.1).collect::<Vec<_>>())
        .bind(passages.iter().map(|passage| passage.2.as_str()).collect::<Vec<_>>())
        .bind(number(covered));
        self.ask(query.execute(&self.pool)).await.map(drop)
    }

    /// The stems of a question's words, less stop words, each quoted as a text search query.
    pub(crate) async fn stems(&self, question: &str) -> Result<Vec<String>> {
        let query = sqlx::query_scalar("SELECT tsvector_to_array(to_tsvector('english', $1))");
        let stems: Vec<String> = self.ask(query.bind(question).fetch_one(&self.pool)).await?;
        Ok(stems.iter().map(|stem| format!("'{}'", stem.replace('\\', "\\\\").replace('\'', "''"))).collect())
    }

    /// Each entry's best passage, those with the most of the words first. A rank depends on its own passage alone, so
    /// what is sealed cannot move what is not.
    pub(crate) async fn matches(
        &self,
        account: &str,
        stems: &[String],
        skip: usize,
        count: usize,
    ) -> Result<Vec<Match>> {
        let query = sqlx::query_as(
            "SELECT room, seq, part, held FROM (
                 SELECT DISTINCT ON (room, seq) room, seq, part, ts_rank(words, $2::tsquery, 1) AS rank,
                     (SELECT count(*) FROM unnest($3::text[]::tsquery[]) AS stem WHERE words @@ stem) AS held
                 FROM passages WHERE words @@ $2::tsquery AND room IN (SELECT id FROM rooms WHERE account = $1)
                 ORDER BY room, seq, held DESC, rank DESC, part
             ) AS best ORDER BY held DESC, rank DESC, seq DESC, room OFFSET $4 LIMIT $5",
        );
        let query = query.bind(account).bind(stems.join(" | ")).bind(stems).bind(skip as i64).bind(count as i64);
        let rows: Vec<(Uuid, i64, i32, i64)> = self.ask(query.fetch_all(&self.pool)).await?;
        Ok(rows.into_iter().map(|(room, number, part, words)| Match { room, seq: seq(number), part, words }).collect())
    }

    /// A match's entry less its body, and the words around the match, with each matching word between `marks`.
    pub(crate) async fn headline(
        &self,
        found: &Match,
        stems: &[String],
        marks: [char; 2],
    ) -> Result<Option<(Stored, String)>> {
        let query = sqlx::query_as(
            "SELECT entry, ts_headline('english', passage, $4::tsquery, $5) FROM passages JOIN entries USING (room, seq)
             WHERE room = $1 AND seq = $2 AND part = $3",
        );
        let [start, stop] = marks;
        let options =
            format!("StartSel={start}, StopSel={stop}, MaxFragments=2, MaxWords=30, MinWords=10, ShortWord=0");
        let query = query.bind(found.room).bind(number(found.seq)).bind(found.part).bind(stems.join(" | "));
        let row: Option<(String, String)> = self.ask(query.bind(options).fetch_optional(&self.pool)).await?;
        Ok(row.map(|(json, headline)| (Stored::new(found.seq, json.into(), None), headline)))
    }
}
