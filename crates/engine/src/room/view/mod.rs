//! The room as one member may know it.

mod can;
mod turn;

use super::{
    Room,
    run::{Reply, Round, Stage},
};
use crate::{
    Name, Timestamp,
    settings::Guidance,
    wire::{MemberView, View, You},
};

impl Room {
    /// None for somebody who is not a member. Presence is not in the record, so nobody is `online` or `working` here.
    pub fn view(&self, reader: &Name, awake_since: Timestamp) -> Option<View> {
        let (you, state, run) = (self.member(reader)?, &self.state, &self.state.run);
        let sees = |seq| self.may_see(reader, seq);
        let mut settings = (*state.settings).clone();
        if run.end().is_none() {
            settings.max_rounds = state.round_limit();
        }
        if let Some(gate) = settings.gate.as_mut().filter(|_| !self.may_see_guidance(you)) {
            gate.guidance = Guidance::default();
        }
        let members = state.members.present().map(|seat| MemberView {
            member: seat.member.clone(),
            asks_for: seat.asks_for,
            online: false,
            working: false,
        });
        let round = run.last_round();
        let answered = |reply: &Reply| !matches!(reply, Reply::Awaited | Reply::Dropped);
        Some(View {
            id: self.id().to_owned(),
            title: self.title().to_owned(),
            pattern: state.pattern,
            settings,
            head: self.head,
            run: run.number,
            phase: run.phase(),
            draft: run.last_draft(),
            round: round.map(|round| round.number).unwrap_or_default(),
            objection: round.is_some_and(|round| round.objection),
            under_review: round.map(|round| round.draft),
            members: members.collect(),
            roster: round.map(Round::roster).unwrap_or_default(),
            posted: round.map(|round| round.critics_who(answered)).unwrap_or_default(),
            waiting_on: state.waiting_on(),
            nudged: run.wait.nudged.clone(),
            drafts: run.drafts.iter().map(|draft| (**draft).clone()).collect(),
            ledger: state.ledger(run.end().and_then(|end| end.draft), sees),
            escalation: if let Stage::Escalated(escalation) = run.stage { Some(escalation) } else { None },
            scorecard: state.scorecard(sees),
            end: run.end().cloned(),
            you: You { name: you.name.clone(), roles: you.roles.clone() },
            turn: self.turn(reader, awake_since),
            can: state.can(you),
        })
    }
}
