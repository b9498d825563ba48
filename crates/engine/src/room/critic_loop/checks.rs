//! EVIDENCE: a checker posts every check of a draft, before any critic is asked.

use super::CriticLoop;
use crate::{
    Code, Event, Refusal, Role,
    message::Evidence,
    name::fold,
    room::{
        decide::Posting,
        rounds::no_open_round,
        run::{Run, Stage},
        wording::list,
    },
};

impl CriticLoop {
    pub(in crate::room) fn evidence(
        &self,
        run: &Run,
        evidence: Evidence,
        post: &Posting<'_>,
    ) -> Result<Event, Refusal> {
        run.require_role(post.author, &[Role::Checker], "EVIDENCE")?;
        run.require_running()?;
        let round = run.open_round().ok_or_else(no_open_round)?;
        round.require_draft(evidence.draft)?;
        post.require_present_wait()?;
        let checks = &self.settings.evidence;
        let check = checks.iter().find(|name| fold(name) == fold(&evidence.check)).ok_or_else(|| {
            Refusal::new(Code::UnknownCheck, format!("This loop has no check \"{:.60}\".", evidence.check))
                .hint(format!("Its checks are: {}", list(checks)))
                .field("check")
        })?;
        if !matches!(&run.stage, Stage::Checking { due, .. } if due.contains(check)) {
            let message = format!("The check {check} is in for draft {}, and cannot be changed.", round.draft);
            return Err(Refusal::new(Code::AlreadyPosted, message).field("check"));
        }
        Ok(Event::Evidence(Evidence { check: check.clone(), ..evidence }))
    }
}
