//! The server keeps time: a nudge at half of a timeout, and the end of the wait at the whole of it.

use super::{
    Decision, Room,
    run::{Run, Stage},
};
use crate::{
    Event, Timestamp,
    event::{EndReason, Nudged},
};

impl Run {
    /// The timeout of the present wait. None runs before the first draft, or against the convener.
    pub(super) fn timeout_s(&self) -> Option<u32> {
        match self.stage {
            Stage::Checking { .. } | Stage::Critiquing(_) => self.settings.turn_timeout_s,
            Stage::Gathering | Stage::Revising => self.started.and(self.settings.creator_timeout_s),
            _ => None,
        }
    }

    /// When to nudge, and when the wait ends. Nobody could post while the server was away, so neither comes sooner than
    /// half the timeout after `awake_since`.
    pub(super) fn alarms(&self, awake_since: Timestamp) -> Option<(Timestamp, Timestamp)> {
        let half = i64::from(self.timeout_s()?) * 500;
        let wait = &self.wait;
        let nudge = wait.since.max(awake_since).plus_millis(half);
        let end = wait.since.plus_millis(half).max(awake_since).max(wait.renewed.unwrap_or_default()).plus_millis(half);
        Some((nudge, end))
    }
}

impl Room {
    /// Whether any wait of this run has a deadline.
    pub fn has_timeouts(&self) -> bool {
        let settings = &self.state.run.settings;
        settings.turn_timeout_s.or(settings.creator_timeout_s).is_some()
    }

    /// When [`Room::tick`] next has something to do. `awake_since` is when the server, or its database, came back.
    pub fn next_deadline(&self, awake_since: Timestamp) -> Option<Timestamp> {
        let (nudge, end) = self.state.run.alarms(awake_since)?;
        Some(if self.state.stragglers().is_empty() { end } else { nudge })
    }

    /// The one thing that is due first, if any is. Another may be due once it has been applied.
    pub fn tick(&self, now: Timestamp, awake_since: Timestamp) -> Option<Decision> {
        self.next_deadline(awake_since).filter(|&due| due <= now)?;
        let names = self.state.stragglers();
        let event = match names.is_empty() {
            false => Event::Nudge(Nudged { names }),
            true => self.state.run.round_closed().unwrap_or_else(|| self.state.ending(EndReason::Timeout)),
        };
        Some(self.follow_through(None, vec![event], None, now))
    }
}
