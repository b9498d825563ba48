//! How a run ends, and the only place where an approval is made.

use super::{
    State,
    decide::Posting,
    run::{Reply, Stage},
};
use crate::{
    Code, Event, Name, Refusal, Role,
    event::{End, EndReason},
    message::{Done, Outcome, Rule},
};

impl State {
    pub(super) fn ending(&self, reason: EndReason) -> Event {
        Event::Done(self.end_for(reason))
    }

    fn end_for(&self, reason: EndReason) -> End {
        let round = self.run.last_closed();
        let draft = match reason {
            EndReason::Final | EndReason::Ruling => round.and_then(|round| self.run.draft(round.draft)),
            _ => self.run.draft(self.run.last_draft()),
        };
        let ruled_out =
            round.and_then(|round| round.ruling.as_ref()).is_some_and(|ruling| ruling.ruling == Rule::Abandon);
        let outcome = match reason {
            EndReason::Switched => Outcome::Switched,
            EndReason::Abandoned | EndReason::Timeout => Outcome::Abandoned,
            EndReason::Stop if draft.is_none() => Outcome::Abandoned,
            EndReason::RoundLimit if self.gate().is_some() => Outcome::Abandoned,
            EndReason::Ruling if ruled_out => Outcome::Abandoned,
            _ => Outcome::Completed,
        };
        let items = self.ledger(draft.map(|draft| draft.draft), |_| true);
        let open: Vec<_> = items.into_iter().filter(|item| item.open).map(|item| item.id).collect();
        let everyone_passed = round.is_some_and(|round| {
            !round.places.is_empty() && round.places.iter().all(|place| matches!(place.reply, Reply::Passed(_)))
        });
        let approved = match reason {
            EndReason::AllPass | EndReason::Final => everyone_passed && open.is_empty(),
            EndReason::Passed => true,
            _ => false,
        };
        End {
            outcome,
            reason,
            approved,
            draft: draft.map(|draft| draft.draft),
            sha256: draft.and_then(|draft| draft.sha256),
            rounds: self.run.last_round().map_or(0, |round| round.number.0),
            open,
            result: None,
            record: None,
            next: None,
        }
    }

    /// Why a member's DONE with this outcome would end the run.
    pub(super) fn require_may_end(&self, author: &Name, outcome: Outcome) -> Result<EndReason, Refusal> {
        self.require_role(author, &[Role::Convener, Role::Creator], "DONE")?;
        self.require_running()?;
        let objected = self.run.stage == Stage::Revising && self.run.last_closed().is_some_and(|round| round.objection);
        match outcome {
            Outcome::Abandoned => Ok(EndReason::Abandoned),
            Outcome::Switched => Ok(EndReason::Switched),
            Outcome::Completed if objected && self.members.is(author, Role::Convener) => Ok(EndReason::Ruling),
            Outcome::Completed => Err(Refusal::new(Code::NoEndCondition, "Nothing has happened that completes this run.")
                .hint("The server ends a run that is complete. To end it sooner, the convener posts STOP, or you post:\nDONE\noutcome: abandoned")),
        }
    }

    pub(super) fn done(
        &self,
        Done { outcome, result, record, next }: Done,
        post: &Posting<'_>,
    ) -> Result<Event, Refusal> {
        let reason = self.require_may_end(post.author, outcome)?;
        let result = result.filter(|_| outcome != Outcome::Completed);
        Ok(Event::Done(End { result, record, next, ..self.end_for(reason) }))
    }
}
