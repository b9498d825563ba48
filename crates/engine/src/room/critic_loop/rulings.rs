//! What goes to the convener and what comes back: DISPUTE, RULING, and the bridge's CHANGES.

use super::CriticLoop;
use crate::{
    Code, Event, Name, Refusal, Role,
    event::ChangeRequest,
    message::{Changes, Dispute, Rule, Ruling},
    room::{
        decide::Posting,
        run::{Run, Stage},
    },
};

impl CriticLoop {
    pub(in crate::room) fn dispute(&self, run: &Run, dispute: Dispute, post: &Posting<'_>) -> Result<Event, Refusal> {
        require_may_dispute(run, post.author).map(|()| Event::Dispute(dispute))
    }

    pub(in crate::room) fn rule(&self, run: &Run, ruling: Ruling, post: &Posting<'_>) -> Result<Event, Refusal> {
        self.require_may_rule(run, post.author, ruling.ruling).map(|()| Event::Ruling(ruling))
    }

    pub(super) fn require_may_rule(&self, run: &Run, author: &Name, rule: Rule) -> Result<(), Refusal> {
        run.require_role(author, &[Role::Convener], "RULING")?;
        if !matches!(run.stage, Stage::Escalated(_)) {
            return Err(Refusal::new(
                Code::NotEscalated,
                "Nothing has been escalated, so there is nothing to rule on.",
            ));
        }
        if rule == Rule::Accept && self.security_veto_stands(run) {
            return Err(Refusal::new(
                Code::SecurityVeto,
                "A security fault stands until a whole later round finds none.",
            )
            .hint("RULING · continue, or RULING · abandon · <why>")
            .field("ruling"));
        }
        Ok(())
    }

    /// Whether a round raised a security fault, and no round since had every check and verdict in without one.
    fn security_veto_stands(&self, run: &Run) -> bool {
        let telling = self.closed(run).rev().find_map(|(round, judged)| {
            let security = judged.tally()?.security;
            let whole =
                judged.checks.len() == self.settings.evidence.len() && judged.verdicts.len() == round.places.len();
            (security || whole).then_some(security)
        });
        telling.unwrap_or(false)
    }

    pub(in crate::room) fn bridge(&self, run: &Run, changes: Changes, post: &Posting<'_>) -> Result<Event, Refusal> {
        let Changes { draft, directives, parts } = changes;
        run.require_may_keep_time(post.author, "CHANGES")?;
        let (round, judged) = match (&run.stage, self.last_closed(run)) {
            (Stage::Bridging, Some(last)) => last,
            (Stage::Escalated(_), _) => return Err(Refusal::new(Code::Escalated, "The run needs your ruling first.")),
            _ => return Err(Refusal::new(Code::NotAwaited, "The room is not waiting for a change request.")),
        };
        round.require_draft(draft)?;
        let chosen = !parts.is_empty();
        let parts = if chosen { self.chosen_parts(run, &parts)? } else { self.parts_to_redo(run, judged) };
        Ok(Event::ChangeRequest(ChangeRequest { draft, directives, parts, chosen }))
    }
}

pub(super) fn require_may_dispute(run: &Run, author: &Name) -> Result<(), Refusal> {
    run.require_role(author, &[Role::Creator, Role::Critic], "DISPUTE")?;
    run.require_running()?;
    match run.stage {
        Stage::Revising => Ok(()),
        Stage::Escalated(_) => Err(Refusal::new(Code::Escalated, "The run is with the convener already.")),
        Stage::Gathering => Err(Refusal::new(Code::TooEarly, "There is no change request to dispute yet.")),
        _ => Err(Refusal::new(Code::RoundOpen, "A dispute comes after the round's change request.")),
    }
}
