//! The rules of a DRAFT that both patterns share.

use super::{State, decide::Posting, run::Stage};
use crate::{Code, Digest, Event, Refusal, Role, event::Drafted, message::Draft, settings::Preset};

impl State {
    pub(super) fn draft(&self, mut draft: Draft, post: &Posting<'_>) -> Result<Event, Refusal> {
        self.require_role(post.author, &[Role::Creator], "DRAFT")?;
        self.name_part(&mut draft, post)?;
        self.require_running()?;
        self.require_drafting()?;
        let next = self.run.last_draft().next();
        if draft.draft != next {
            post.require_present_wait()?;
            let message = format!("The next draft is {next}, and this one is numbered {}.", draft.draft);
            return Err(Refusal::new(Code::WrongDraftNumber, message).field("draft"));
        }
        post.require_present_wait()?;
        self.require_critics()?;

        let sha256 = post.body.map(Digest::of);
        let named = self.resolve_answers(&mut draft.answers)?;
        let (settled, whole) = match self.gate() {
            None => (self.settle_note(&draft.answers, named, sha256)?, None),
            Some(_) => (Vec::new(), self.require_new_throw(&draft, sha256, post)?),
        };
        Ok(Event::Draft(Drafted { said: draft, sha256, settled, whole }))
    }

    fn require_drafting(&self) -> Result<(), Refusal> {
        match &self.run.stage {
            Stage::Checking(round) | Stage::Critiquing(round) => {
                Err(Refusal::new(Code::RoundOpen, format!("Round {} is still open.", round.number)))
            }
            Stage::Escalated(_) => Err(Refusal::new(Code::Escalated, "The run is waiting for the convener's ruling.")),
            Stage::Bridging => Err(Refusal::new(Code::RoundOpen, "The convener is still writing the change request.")),
            _ => Ok(()),
        }
    }

    fn require_critics(&self) -> Result<(), Refusal> {
        let checks_alone =
            self.gate().is_some_and(|gate| gate.preset == Preset::Evidence && gate.guidance.rubric.is_empty());
        if checks_alone || self.members.holding(Role::Critic).next().is_some() {
            return Ok(());
        }
        Err(Refusal::new(Code::NoCritics, "There is no critic in the room to answer a draft.")
            .hint("Ask the convener to invite or cast a critic, then send the draft again."))
    }
}
