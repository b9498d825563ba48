//! Invites, and the seats that were taken with them.

use critroom_engine::{Digest, Name, Seq};
use uuid::Uuid;

use super::{
    Commit, Fate, Store,
    append::{appending, lost_a_race},
    number, seq,
};
use crate::refused::Result;

/// An invite as it stands, spent or not.
pub(crate) struct OpenInvite {
    pub(crate) room: Uuid,
    pub(crate) maker: Name,
    pub(crate) role: String,
    pub(crate) usable: bool,
    /// The `joined` entry of an earlier redemption with the key that was asked about.
    pub(crate) redeemed_at: Option<Seq>,
}

#[derive(Clone, Copy)]
pub(crate) struct InviteUse {
    pub(crate) code: Digest,
    pub(crate) key: Option<Uuid>,
}

impl Store {
    pub(crate) async fn add_invite(
        &self,
        code: Digest,
        (room, maker): (Uuid, &Name),
        role: &str,
        uses: u32,
        life_s: u32,
    ) -> Result<()> {
        let query = sqlx::query("INSERT INTO invites VALUES ($1, $2, $3, $4, $5, now() + make_interval(secs => $6))");
        let query = query.bind(code.0).bind(room).bind(maker.as_str()).bind(role);
        self.ask(query.bind(i64::from(uses)).bind(f64::from(life_s)).execute(&self.pool)).await.map(drop)
    }

    pub(crate) async fn invite(&self, asked: InviteUse) -> Result<Option<OpenInvite>> {
        let query = sqlx::query_as(
            "SELECT room, maker, role, uses_left > 0 AND expires_at > now(),
                 (SELECT seq FROM redemptions WHERE code = $1 AND key = $2)
             FROM invites WHERE code = $1",
        );
        let row: Option<(Uuid, String, String, bool, Option<i64>)> =
            self.ask(query.bind(asked.code.0).bind(asked.key).fetch_optional(&self.pool)).await?;
        Ok(row.map(|(room, maker, role, usable, redeemed_at)| {
            let maker = maker.as_str().into();
            OpenInvite { room, maker, role, usable, redeemed_at: redeemed_at.map(seq) }
        }))
    }

    /// Commits a `joined` entry together with the use of its invite. Nothing is stored if no use is left.
    pub(crate) async fn redeem(&self, used: InviteUse, joined: &Commit) -> Option<Fate> {
        let statement = appending!(
            "WITH spent AS (UPDATE invites SET uses_left = uses_left - 1
                            WHERE code = $16 AND uses_left > 0 AND expires_at > now() RETURNING code),
             kept AS (INSERT INTO redemptions SELECT code, $17, $18 FROM spent WHERE $17::uuid IS NOT NULL
                      ON CONFLICT DO NOTHING)",
            "FROM spent"
        );
        let query = self.append(statement, &[joined]).bind(used.code.0).bind(used.key).bind(number(joined.rows[0].seq));
        let redeeming = async {
            match query.fetch_all(&self.pool).await {
                Err(error) if lost_a_race(&error) => Ok(Some(Fate::Conflict)),
                spent => Ok(spent?.pop().map(|_| Fate::Committed)),
            }
        };
        self.ask(redeeming).await.unwrap_or(Some(Fate::Unknown))
    }
}
