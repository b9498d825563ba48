//! The fold: what each recorded event does to the state. Nothing here judges, and nothing here can fail.

use std::{mem, sync::Arc};

use super::{
    State,
    gate::Progress,
    run::{Place, Reply, Round, Run, Stage, Wait},
};
use crate::{
    DraftNumber, Event, Name, Role, Seq, Timestamp, Via,
    event::{Convened, Critiqued, Drafted, FinalCalled, SettingsChanged},
    message::{Rule, Stance},
    settings::Bridge,
    wire::DraftView,
};

/// Where in the record an event stands.
#[derive(Clone, Copy)]
pub(super) struct Origin<'a> {
    pub seq: Seq,
    pub at: Timestamp,
    pub author: Option<&'a Name>,
}

impl State {
    pub(super) fn apply(&mut self, event: &Event, origin: Origin<'_>) {
        match event {
            Event::Chat(_) | Event::Close(_) | Event::Stop(_) | Event::Dispute(_) => {}
            Event::Convened(convened) => self.begin_run(convened, origin),
            Event::Rubric(guidance) => {
                if let Some(gate) = &mut Arc::make_mut(&mut self.settings).gate {
                    gate.guidance = guidance.clone();
                }
            }
            Event::Settings(change) => self.take_settings(change, origin),
            Event::Joined(member) => {
                self.members.add(member.clone(), origin.seq);
                member.roles.iter().for_each(|&role| self.give_role(&member.name, role, origin));
            }
            Event::Joining(joining) => {
                if let Some(author) = origin.author {
                    self.members.update(author, |seat| seat.asks_for = joining.role.filter(|&r| !seat.member.is(r)));
                }
            }
            Event::Cast(cast) => self.give_role(&cast.name, cast.role, origin),
            Event::Leaving(leaving) => origin.author.into_iter().for_each(|name| self.take_role(name, leaving.role)),
            Event::Removed(removed) => {
                self.take_role(&removed.name, Role::Critic);
                self.members.update(&removed.name, |seat| seat.removed = true);
            }
            Event::Reissued(reissued) => self.members.update(&reissued.name, |seat| {
                seat.issued = origin.seq;
                if origin.author != Some(&reissued.name) {
                    seat.member.via = Via::Issued;
                }
            }),
            Event::Draft(drafted) => self.take_draft(drafted, origin),
            Event::Critique(critiqued) => self.take_critique(critiqued, origin),
            Event::Final(called) => self.take_final(called, origin),
            Event::Abstain(_) => self.run.reply(origin.author, Reply::Abstained),
            Event::Verdict(verdict) => {
                self.run.reply(origin.author, Reply::Verdict(origin.seq, Arc::new(verdict.clone())))
            }
            Event::Evidence(evidence) => {
                let wanted = self.gate().map_or(0, |gate| gate.evidence.len());
                let Stage::Checking(round) = &mut self.run.stage else { return };
                round.checks.push(Arc::new(evidence.clone()));
                if round.checks.len() == wanted && round.checks.iter().all(|check| check.pass) {
                    let round = mem::take(round);
                    self.run.enter(Stage::Critiquing(round), origin);
                }
            }
            Event::Nudge(nudged) => self.run.wait.nudged.extend(nudged.names.iter().cloned()),
            Event::RoundClosed(closed) => {
                self.run.enter(Stage::Revising, origin);
                self.run.amend_closed(|round| round.absent.clone_from(&closed.absent));
            }
            Event::Tally(tally) => {
                self.run.amend_closed(|round| round.tally = Some((origin.seq, tally.clone())));
                self.go_on(origin);
            }
            Event::Escalated(escalated) => {
                self.run.amend_closed(|round| round.escalation = Some(escalated.escalation));
                self.run.enter(Stage::Escalated(escalated.escalation), origin);
            }
            Event::Ruling(ruling) => {
                self.run.amend_closed(|round| round.ruling = Some(ruling.clone()));
                if ruling.ruling == Rule::Continue {
                    let next = self.run.next_round_to_close().0;
                    if self.round_limit().is_some_and(|limit| limit < next) {
                        self.run.progress.raised_limit = Some(next);
                    }
                    self.go_on(origin);
                }
            }
            Event::ChangeRequest(request) => {
                self.run.amend_closed(|round| round.directives = Some(request.directives.clone()));
                self.run.progress.due.clone_from(&request.parts);
                self.run.enter(Stage::Revising, origin);
            }
            Event::Done(end) => {
                self.run.enter(Stage::Done(end.clone()), origin);
                self.run.creators.clear();
            }
        }
    }

    fn begin_run(&mut self, convened: &Convened, origin: Origin<'_>) {
        if self.run.number == 0 {
            convened.members.iter().for_each(|member| self.members.add(member.clone(), origin.seq));
        }
        self.title = convened.title.as_str().into();
        self.pattern = convened.pattern;
        self.settings = Arc::new((*convened.settings).clone());
        self.run = Run {
            number: self.run.number + 1,
            creators: self.members.names_of(Role::Creator),
            progress: Progress::at_start(self.gate()),
            ..Run::default()
        };
        self.run.enter(Stage::Gathering, origin);
    }

    fn take_settings(&mut self, change: &SettingsChanged, origin: Origin<'_>) {
        let timeout = self.timeout_s();
        let mut settings = (*change.settings).clone();
        // The entry leaves a hidden rubric out. A `rubric` entry follows wherever it can have changed.
        if let (Some(new), Some(old)) = (&mut settings.gate, self.gate())
            && new.hide_rubric
        {
            new.guidance = old.guidance.clone();
        }
        self.settings = Arc::new(settings);
        if self.timeout_s() != timeout {
            self.run.wait.renewed = Some(origin.at);
        }
        if change.changed.iter().any(|key| key == "max_rounds") {
            self.run.progress.raised_limit = None;
        }
    }

    fn give_role(&mut self, name: &Name, role: Role, origin: Origin<'_>) {
        match role {
            Role::Convener => self.members.names_of(role).iter().for_each(|old| self.take_role(old, role)),
            Role::Creator if self.run.end().is_none() => {
                self.run.creators.push(name.clone());
                if self.run.open_round().is_none() {
                    self.run.wait.renewed = Some(origin.at);
                }
            }
            _ => {}
        }
        self.members.update(name, |seat| {
            seat.member.roles.push(role);
            seat.member.roles.sort();
            seat.member.roles.dedup();
            seat.asks_for = None;
        });
    }

    fn take_role(&mut self, name: &Name, role: Role) {
        self.members.update(name, |seat| seat.member.roles.retain(|&held| held != role));
        if role == Role::Critic {
            self.run.reply(Some(name), Reply::Dropped);
        }
    }

    fn take_draft(&mut self, drafted: &Drafted, origin: Origin<'_>) {
        let number = drafted.said.draft;
        if self.run.started.is_none() {
            self.run.started = Some(origin.at);
            self.run.wait.since = origin.at;
        }
        self.run.ledger.settle(&drafted.settled, origin.seq, Some(number));
        let draft = match &drafted.said.part {
            None => {
                let label = drafted.said.label.clone();
                DraftView { draft: number, label, entries: vec![origin.seq], sha256: drafted.sha256 }
            }
            Some(part) => {
                self.run.progress.take_part(part, origin.seq, drafted.sha256.is_some());
                if !self.run.progress.due.is_empty() {
                    return;
                }
                DraftView { draft: number, label: None, entries: self.run.progress.entries(), sha256: drafted.whole }
            }
        };
        self.run.drafts.push(Arc::new(draft));
        let round = self.run.new_round(number, self.members.names_of(Role::Critic));
        let checks_first = self.gate().is_some_and(|gate| !gate.evidence.is_empty());
        self.run.enter(if checks_first { Stage::Checking(round) } else { Stage::Critiquing(round) }, origin);
    }

    fn take_critique(&mut self, critiqued: &Critiqued, origin: Origin<'_>) {
        let (Some(author), Some(round)) = (origin.author, self.run.open_round().map(|round| round.number)) else {
            return;
        };
        self.run.ledger.take_critique(critiqued, author, round, origin.seq);
        let reply = match critiqued.said.stance {
            Stance::Pass { .. } => Reply::Passed(origin.seq),
            Stance::MustFix { .. } => Reply::MustFix,
        };
        self.run.reply(origin.author, reply);
    }

    fn take_final(&mut self, called: &FinalCalled, origin: Origin<'_>) {
        self.run.ledger.settle(&called.settled, origin.seq, None);
        if let Stage::Critiquing(round) = &mut self.run.stage {
            round.objection = true;
            return;
        }
        let mut roster = self.run.last_closed().map(Round::roster).unwrap_or_default();
        roster.retain(|critic| self.members.is(critic, Role::Critic));
        let round = Round { objection: true, ..self.run.new_round(called.said.draft, roster) };
        self.run.enter(Stage::Critiquing(round), origin);
    }

    /// A loop's failed round goes on to its change request, unless a later entry of the same commit says otherwise.
    fn go_on(&mut self, origin: Origin<'_>) {
        let by_hand = self.gate().is_some_and(|gate| gate.bridge == Bridge::Convener);
        self.run.enter(if by_hand { Stage::Bridging } else { Stage::Revising }, origin);
    }
}

impl Run {
    /// Begins a new wait. A round that was open is over.
    fn enter(&mut self, stage: Stage, origin: Origin<'_>) {
        let goes_on = matches!(stage, Stage::Critiquing(_));
        if let Stage::Checking(round) | Stage::Critiquing(round) = mem::replace(&mut self.stage, stage)
            && !goes_on
        {
            self.closed.push(Arc::new(round));
        }
        self.wait = Wait { about: origin.seq, since: origin.at, ..Wait::default() };
    }

    fn new_round(&self, draft: DraftNumber, roster: Vec<Name>) -> Round {
        let places = roster.into_iter().map(|critic| Place { critic, reply: Reply::Awaited }).collect();
        Round { number: self.next_round_to_close(), draft, places, ..Round::default() }
    }

    /// Records what became of a critic whom the open round awaits.
    fn reply(&mut self, critic: Option<&Name>, reply: Reply) {
        if let Stage::Checking(round) | Stage::Critiquing(round) = &mut self.stage
            && let Some(place) = round.places.iter_mut().find(|place| Some(&place.critic) == critic)
            && place.reply == Reply::Awaited
        {
            place.reply = reply;
        }
    }

    fn amend_closed(&mut self, change: impl FnOnce(&mut Round)) {
        if let Some(round) = self.closed.last_mut() {
            change(Arc::make_mut(round));
        }
    }
}
