//! How a circle ends, and the only place where it is approved.

use super::Circle;
use crate::{
    Event,
    event::{End, EndReason, Status},
    room::{
        pattern::DoneWords,
        run::{Reply, Run, Stage},
        wording::joined,
    },
};

impl Circle {
    /// The end that a round brings when it has just closed: `final`, `all_pass` or `round_limit`.
    pub(in crate::room) fn consequence(&self, run: &Run, last: &Event) -> Option<Event> {
        let round = run.last_closed().filter(|_| matches!(last, Event::RoundClosed(_)))?;
        let (roster, passed) = (round.roster(), round.critics_who(|reply| matches!(reply, Reply::Passed(_))));
        let reason = if self.is_objection_round(round)
            && round.critics_who(|reply| matches!(reply, Reply::Objected(_))).is_empty()
        {
            EndReason::Final
        } else if !roster.is_empty() && passed == roster {
            EndReason::AllPass
        } else if run.settings.max_rounds.is_some_and(|limit| round.number.0 >= limit) {
            EndReason::RoundLimit
        } else {
            return None;
        };
        Some(Event::Done(self.end(run, reason)))
    }

    /// A run is approved only if everyone whom its last round began with passed, and no item is open.
    pub(in crate::room) fn end(&self, run: &Run, reason: EndReason) -> End {
        let end = run.unapproved_end(reason);
        let items = self.ledger.as_seen(run, end.draft, |_| true);
        let open: Vec<_> = items.into_iter().filter(|item| item.open).map(|item| item.id).collect();
        let everyone_passed = run.last_closed().is_some_and(|round| {
            !round.places.is_empty() && round.places.iter().all(|place| matches!(place.reply, Reply::Passed(_)))
        });
        let approved = matches!(reason, EndReason::AllPass | EndReason::Final) && everyone_passed && open.is_empty();
        End { approved, open, ..end }
    }

    /// Whether an objection round has sent the run back to revising.
    pub(in crate::room) fn was_objected_to(&self, run: &Run) -> bool {
        run.stage == Stage::Revising && run.last_closed().is_some_and(|round| self.is_objection_round(round))
    }

    pub(in crate::room) fn word_done(&self, run: &Run, end: &End) -> DoneWords {
        let items = self.ledger.as_seen(run, end.draft, |_| true);
        let declined = items.iter().filter(|item| item.status == Status::Declined).count();
        let open = items.iter().filter(|item| item.open).map(|item| format!("{}: {}", item.id, item.must_fix));
        DoneWords {
            after_result: "",
            after_record: format!(", {declined} MUST-FIX declined"),
            open: joined(&open.collect::<Vec<_>>(), "; "),
        }
    }
}
