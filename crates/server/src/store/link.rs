//! A connection that one busy task keeps to itself, which spares it the pool's round trips.

use std::time::{Duration, Instant};

use critroom_engine::Timestamp;
use sqlx::{Connection, Executor, PgConnection};

use super::{Columns, SESSION, Select, Store, is_cut_off, ping};

/// A connection that has rested this long may have gone silent, and is tried before it is used.
const RESTED: Duration = Duration::from_millis(1500);

#[derive(Default)]
pub(crate) struct Link {
    held: Option<Held>,
    /// Beyond those of every session.
    settings: Option<&'static str>,
    /// Whether the last `fetch` found its connection closed.
    pub(super) was_cut_off: bool,
}

struct Held {
    connection: PgConnection,
    used: Instant,
    awake_since: Timestamp,
}

impl Link {
    pub(super) fn with(settings: &'static str) -> Self {
        Self { settings: Some(settings), ..Self::default() }
    }

    /// Runs a query that is safe to run twice, as it is when Postgres turns out to have closed the connection.
    pub(super) async fn fetch<'q, R: Columns>(
        &mut self,
        store: &Store,
        query: impl Fn() -> Select<'q, R>,
    ) -> sqlx::Result<Vec<R>> {
        let mut connection = self.take(store).await?;
        let mut answer = query().fetch_all(&mut connection).await;
        self.was_cut_off = answer.as_ref().is_err_and(is_cut_off);
        if self.was_cut_off {
            connection = self.connect(store).await?;
            answer = query().fetch_all(&mut connection).await;
        }
        let rows = answer?;
        self.put_back(store, connection);
        Ok(rows)
    }

    /// The connection, for `put_back` to return. One that is dropped in the middle of a query is not used again.
    pub(super) async fn take(&mut self, store: &Store) -> sqlx::Result<PgConnection> {
        if let Some(Held { mut connection, used, awake_since }) = self.held.take()
            && awake_since == store.health.awake_since()
            && (used.elapsed() < RESTED || ping(&mut connection).await.is_ok())
        {
            return Ok(connection);
        }
        self.connect(store).await
    }

    pub(super) async fn connect(&self, store: &Store) -> sqlx::Result<PgConnection> {
        let mut connection = PgConnection::connect_with(&*store.pool.connect_options()).await?;
        connection.execute(SESSION).await?;
        if let Some(settings) = self.settings {
            connection.execute(settings).await?;
        }
        Ok(connection)
    }

    pub(super) fn put_back(&mut self, store: &Store, connection: PgConnection) {
        self.held = Some(Held { connection, used: Instant::now(), awake_since: store.health.awake_since() });
    }
}
