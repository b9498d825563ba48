//! The critique circle's own forms, CRITIQUE and FINAL, and what a closed round means in it.

mod ledger;
mod note;
mod quote;

pub(super) use ledger::Ledger;

use super::{
    State,
    decide::Posting,
    run::{Reply, Stage},
};
use crate::{
    Code, DraftNumber, Event, Name, Pattern, Refusal, Role, Seq,
    event::{Critiqued, EndReason, FinalCalled},
    message::{Critique, Final, Stance},
    wire::LedgerItem,
};

/// FINAL comes only after the critics have seen their first MUST-FIXes answered.
const ROUNDS_BEFORE_FINAL: usize = 2;

impl State {
    pub(super) fn critique(&self, critique: Critique, post: &Posting<'_>) -> Result<Event, Refusal> {
        self.require_pattern(Pattern::CritiqueCircle, "CRITIQUE")?;
        let round = self.round_for_critic(post.author, "CRITIQUE")?;
        round.require_draft(critique.draft)?;
        post.require_present_wait()?;
        round.require_awaited(post.author)?;
        self.members.require_own_name(post.author, critique.critic.as_ref())?;

        let mut repeated = false;
        if let Stance::MustFix { text, at, .. } = &critique.stance {
            if let (Some(at), Some(entry)) = (at, self.quoted_draft(&critique)) {
                quote::require_in(post.bodies.get(&entry).map_or("", |body| body), at, round.draft)?;
            }
            repeated = self.run.ledger.repeats(post.author, round.number, text);
        }
        Ok(Event::Critique(Critiqued { said: Critique { critic: Some(post.author.clone()), ..critique }, repeated }))
    }

    /// The entry whose body this critique's AT must quote.
    pub(super) fn quoted_draft(&self, critique: &Critique) -> Option<Seq> {
        let Stance::MustFix { at: Some(_), .. } = critique.stance else { return None };
        let draft = self.run.draft(self.run.open_round()?.draft)?;
        draft.sha256.and(draft.entries.first().copied())
    }

    pub(super) fn require_may_call_final(&self, author: &Name, draft: DraftNumber) -> Result<(), Refusal> {
        self.require_pattern(Pattern::CritiqueCircle, "FINAL")?;
        self.require_role(author, &[Role::Creator], "FINAL")?;
        self.require_running()?;
        if self.run.closed.len() < ROUNDS_BEFORE_FINAL {
            let message = format!("FINAL needs two closed rounds, and this run has {}.", self.run.closed.len());
            return Err(Refusal::new(Code::TooEarly, message));
        }
        let open = self.run.open_round();
        if let Some(round) = open.filter(|round| round.objection) {
            return Err(Refusal::new(
                Code::RoundOpen,
                format!("Round {} is an objection round already.", round.number),
            ));
        }
        let last = self.run.last_draft();
        let refusal = match open {
            _ if self.run.draft(draft).is_none() => {
                Refusal::new(Code::UnknownDraft, format!("There is no draft {draft}."))
            }
            Some(round) if round.draft != draft => {
                Refusal::new(Code::RoundOpen, format!("While its round is open, FINAL can only name draft {last}."))
            }
            _ => return Ok(()),
        };
        Err(refusal.hint(format!("FINAL · draft {last}")).field("draft"))
    }

    pub(super) fn call_final(&self, mut call: Final, post: &Posting<'_>) -> Result<Event, Refusal> {
        self.require_may_call_final(post.author, call.draft)?;
        post.require_present_wait()?;
        let settled = self.resolve_answers(&mut call.answers)?;
        Ok(Event::Final(FinalCalled { said: call, settled }))
    }

    /// The end, if any, that the round just closed brings.
    pub(super) fn circle_ending(&self) -> Option<Event> {
        let round = self.run.last_closed()?;
        let (roster, passed) = (round.roster(), round.critics_who(|reply| matches!(reply, Reply::Passed(_))));
        let reason = if round.objection && round.critics_who(|reply| *reply == Reply::MustFix).is_empty() {
            EndReason::Final
        } else if !roster.is_empty() && passed == roster {
            EndReason::AllPass
        } else if self.round_limit().is_some_and(|limit| round.number.0 >= limit) {
            EndReason::RoundLimit
        } else {
            return None;
        };
        Some(self.ending(reason))
    }

    /// The MUST-FIXes that the next change note must answer: those of the round just closed.
    pub(super) fn owed(&self) -> impl Iterator<Item = &LedgerItem> {
        let round = self.run.last_closed().filter(|_| self.run.stage == Stage::Revising).map(|round| round.number);
        self.run.ledger.items().filter(move |item| Some(item.round) == round)
    }
}
