//! The critic loop's own forms and state: evidence, rulings, disputes and the bridge.

mod directives;
mod parts;
mod scorecard;
mod tally;
mod verdict;

use std::sync::Arc;

use super::{State, decide::Posting, rounds::no_open_round, run::Stage, wording::list};
use crate::{
    Code, Event, Kind, Name, Refusal, Role, Seq,
    event::{ChangeRequest, EndReason},
    message::{Changes, Evidence, Rule},
    name::fold,
    settings::{DEFAULT_LOOP_ROUNDS, Gate},
};

/// What a loop keeps beside its rounds.
#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Progress {
    /// The parts that the next draft still lacks.
    pub due: Vec<String>,
    /// Every part, in the declared order.
    parts: Vec<PartText>,
    /// The round limit, once a ruling has raised it.
    pub raised_limit: Option<u32>,
}

#[derive(Clone, Debug, PartialEq)]
struct PartText {
    name: Arc<str>,
    /// The entry that holds the part as it stands.
    entry: Option<Seq>,
    inline: bool,
}

impl State {
    /// The last round of this run. A person's decisions have no limit unless one was set, and an agent's always do.
    pub(super) fn round_limit(&self) -> Option<u32> {
        let agent_judges = || {
            let judged = |name| self.run.last_round().is_some_and(|round| round.reply_of(name).is_some());
            let mut members = self.members.present().map(|seat| &seat.member);
            members.any(|member| member.kind == Kind::Agent && (member.is(Role::Critic) || judged(&member.name)))
        };
        let limit = self.settings.max_rounds.or_else(|| agent_judges().then_some(DEFAULT_LOOP_ROUNDS))?;
        Some(limit.max(self.run.progress.raised_limit.unwrap_or(0)))
    }

    fn require_gate(&self, form: &str) -> Result<&Gate, Refusal> {
        self.gate().ok_or_else(|| self.wrong_pattern(form))
    }

    /// The checks that the open round still lacks.
    pub(super) fn checks_due(&self) -> Vec<String> {
        let (Some(gate), Stage::Checking(round)) = (self.gate(), &self.run.stage) else { return Vec::new() };
        gate.evidence.iter().filter(|&name| round.checks.iter().all(|posted| posted.check != *name)).cloned().collect()
    }

    pub(super) fn evidence(&self, evidence: Evidence, post: &Posting<'_>) -> Result<Event, Refusal> {
        let gate = self.require_gate("EVIDENCE")?;
        self.require_role(post.author, &[Role::Checker], "EVIDENCE")?;
        self.require_running()?;
        let round = self.run.open_round().ok_or_else(no_open_round)?;
        round.require_draft(evidence.draft)?;
        post.require_present_wait()?;
        let check = gate.evidence.iter().find(|name| fold(name) == fold(&evidence.check)).ok_or_else(|| {
            Refusal::new(Code::UnknownCheck, format!("This loop has no check \"{:.60}\".", evidence.check))
                .hint(format!("Its checks are: {}", list(&gate.evidence)))
                .field("check")
        })?;
        if !self.checks_due().contains(check) {
            let message = format!("The check {check} is in for draft {}, and cannot be changed.", round.draft);
            return Err(Refusal::new(Code::AlreadyPosted, message).field("check"));
        }
        Ok(Event::Evidence(Evidence { check: check.clone(), ..evidence }))
    }

    pub(super) fn bridge(&self, Changes { draft, directives }: Changes, post: &Posting<'_>) -> Result<Event, Refusal> {
        self.require_gate("CHANGES")?;
        self.require_may_keep_time(post.author, "CHANGES")?;
        let round = match (&self.run.stage, self.run.last_closed()) {
            (Stage::Bridging, Some(round)) => round,
            (Stage::Escalated(_), _) => return Err(Refusal::new(Code::Escalated, "The run needs your ruling first.")),
            _ => return Err(Refusal::new(Code::NotAwaited, "The room is not waiting for a change request.")),
        };
        round.require_draft(draft)?;
        Ok(Event::ChangeRequest(ChangeRequest { draft, directives, parts: self.parts_to_redo() }))
    }

    pub(super) fn require_may_dispute(&self, author: &Name) -> Result<(), Refusal> {
        self.require_gate("DISPUTE")?;
        self.require_role(author, &[Role::Creator, Role::Critic], "DISPUTE")?;
        self.require_running()?;
        match self.run.stage {
            Stage::Revising => Ok(()),
            Stage::Escalated(_) => Err(Refusal::new(Code::Escalated, "The run is with the convener already.")),
            Stage::Gathering => Err(Refusal::new(Code::TooEarly, "There is no change request to dispute yet.")),
            _ => Err(Refusal::new(Code::RoundOpen, "A dispute comes after the round's change request.")),
        }
    }

    pub(super) fn require_may_rule(&self, author: &Name, rule: Rule) -> Result<(), Refusal> {
        let gate = self.require_gate("RULING")?;
        self.require_role(author, &[Role::Convener], "RULING")?;
        if !matches!(self.run.stage, Stage::Escalated(_)) {
            return Err(Refusal::new(
                Code::NotEscalated,
                "Nothing has been escalated, so there is nothing to rule on.",
            ));
        }
        if rule == Rule::Accept && self.security_stands(gate) {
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
    fn security_stands(&self, gate: &Gate) -> bool {
        let telling = self.run.closed.iter().rev().find_map(|round| {
            let security = round.tally.as_ref()?.1.security;
            let whole = round.checks.len() == gate.evidence.len() && round.verdicts().count() == round.places.len();
            (security || whole).then_some(security)
        });
        telling.unwrap_or(false)
    }

    pub(super) fn after_ruling(&self, rule: Rule) -> Option<Event> {
        match rule {
            Rule::Continue => self.change_request(),
            Rule::Accept | Rule::Abandon => Some(self.ending(EndReason::Ruling)),
        }
    }
}
