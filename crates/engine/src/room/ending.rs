//! Ending a run before its pattern does: a member's DONE, a STOP, or the creator's deadline. None is an approval.

use super::{State, decide::Posting};
use crate::{
    Code, Event, Name, Refusal, Role,
    event::{End, EndReason},
    message::{Done, Outcome},
};

impl State {
    pub(super) fn ending(&self, reason: EndReason) -> Event {
        Event::Done(self.play.end(&self.run, reason))
    }

    /// Why a member's DONE with this outcome would end the run.
    pub(super) fn require_may_end(&self, author: &Name, outcome: Outcome) -> Result<EndReason, Refusal> {
        let run = &self.run;
        run.require_role(author, &[Role::Convener, Role::Creator], "DONE")?;
        run.require_running()?;
        match outcome {
            Outcome::Abandoned => Ok(EndReason::Abandoned),
            Outcome::Switched => Ok(EndReason::Switched),
            Outcome::Completed if self.play.may_complete(run) && run.members.is(author, Role::Convener) => {
                Ok(EndReason::Ruling)
            }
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
        Ok(Event::Done(End { result, record, next, ..self.play.end(&self.run, reason) }))
    }
}
