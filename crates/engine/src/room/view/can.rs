//! What a member may do now, asked of the very rules that would judge it.

use crate::{
    Member, Role,
    message::{Outcome, Rule},
    room::{State, convening::CHANGE_DURING_A_RUN},
    settings::Settings,
    wire::{Can, CanWith},
};

impl State {
    pub(super) fn can(&self, you: &Member) -> Can {
        let name = &you.name;
        let mut vacant = vec![Role::Creator, Role::Critic];
        vacant.extend(self.gate().filter(|gate| !gate.evidence.is_empty()).map(|_| Role::Checker));
        vacant.retain(|&role| self.require_vacancy(role).is_ok());
        let open_to = |member: &Member| -> Vec<Role> {
            vacant.iter().copied().filter(|&role| !member.is(role) && self.require_fit(member, role).is_ok()).collect()
        };
        let drafts =
            self.run.drafts.iter().map(|draft| draft.draft).filter(|_| you.is(Role::Creator) && self.gate().is_none());
        let anybody = Can {
            chat: self.require_floor(name).is_ok(),
            abstain: self.round_for_critic(name, "ABSTAIN").is_ok_and(|round| round.require_awaited(name).is_ok()),
            r#final: drafts.filter(|&draft| self.require_may_call_final(name, draft).is_ok()).collect(),
            dispute: self.require_may_dispute(name).is_ok(),
            abandon: self.require_may_end(name, Outcome::Abandoned).is_ok(),
            join: open_to(you),
            leave: you.roles.iter().copied().filter(|&role| role != Role::Convener).collect(),
            ..Can::default()
        };
        if !you.is(Role::Convener) {
            return anybody;
        }

        let with = |member: &Member| {
            let other = member.name != *name;
            let cast = open_to(member).into_iter().chain(other.then_some(Role::Convener)).collect();
            CanWith { name: member.name.clone(), cast, remove: other, reissue: true }
        };
        let running = self.run.end().is_none();
        let stragglers = self.stragglers();
        let settings = if running { CHANGE_DURING_A_RUN.to_vec() } else { Settings::names(self.pattern) };
        Can {
            close: self.run.open_round().is_some() && stragglers.is_empty(),
            // A convener who is awaited in a round must be nudged like anybody else before it can be closed.
            nudge: stragglers.into_iter().filter(|late| late != name || self.run.open_round().is_some()).collect(),
            stop: running,
            complete: self.require_may_end(name, Outcome::Completed).is_ok(),
            rule: [Rule::Continue, Rule::Accept, Rule::Abandon]
                .into_iter()
                .filter(|&rule| self.require_may_rule(name, rule).is_ok())
                .collect(),
            convene: !running,
            admit: self.require_space().is_ok().then(|| vacant.clone()),
            members: self.members.present().map(|seat| with(&seat.member)).collect(),
            join: Vec::new(),
            settings: settings.into_iter().map(Into::into).collect(),
            ..anybody
        }
    }
}
