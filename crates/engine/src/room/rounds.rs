//! What both patterns' rounds share: who is awaited, one answer each, nudges and closing.

use super::{
    State,
    decide::Posting,
    run::{Reply, Round, Stage},
    wording::list,
};
use crate::{
    Code, DraftNumber, Event, Name, Refusal, Role,
    event::{Nudged, RoundClosed},
    message::{Close, Nudge, Reason},
};

impl Round {
    pub(super) fn require_draft(&self, named: DraftNumber) -> Result<(), Refusal> {
        if named == self.draft {
            return Ok(());
        }
        let message = format!("Draft {} is under review, and this names draft {named}.", self.draft);
        Err(Refusal::new(Code::StaleDraft, message).field("draft"))
    }

    pub(super) fn require_awaited(&self, critic: &Name) -> Result<(), Refusal> {
        match self.reply_of(critic) {
            Some(Reply::Awaited) => Ok(()),
            None | Some(Reply::Dropped) => Err(Refusal::new(
                Code::NotInRound,
                format!("You are not on the roster of round {}. You join at the next draft.", self.number),
            )),
            Some(_) => Err(Refusal::new(
                Code::AlreadyPosted,
                format!("You have answered round {}, and an answer cannot be changed.", self.number),
            )),
        }
    }
}

impl State {
    pub(super) fn waiting_on(&self) -> Vec<Name> {
        match &self.run.stage {
            Stage::Gathering | Stage::Revising => {
                let mut creators = self.members.names_of(Role::Creator);
                creators.retain(|creator| !self.has_parts() || !self.parts_awaited_from(creator).is_empty());
                creators
            }
            Stage::Checking(_) => self.members.names_of(Role::Checker),
            Stage::Critiquing(round) => round.awaited(),
            Stage::Escalated(_) | Stage::Bridging => self.members.names_of(Role::Convener),
            Stage::Done(_) => Vec::new(),
        }
    }

    /// Whether `name` is among [`State::waiting_on`], without going through the whole room for each reader.
    pub(super) fn awaits(&self, name: &Name) -> bool {
        match &self.run.stage {
            Stage::Gathering | Stage::Revising => {
                self.members.is(name, Role::Creator) && (!self.has_parts() || !self.parts_awaited_from(name).is_empty())
            }
            Stage::Checking(_) => self.members.is(name, Role::Checker),
            Stage::Critiquing(round) => round.reply_of(name) == Some(&Reply::Awaited),
            Stage::Escalated(_) | Stage::Bridging => self.members.is(name, Role::Convener),
            Stage::Done(_) => false,
        }
    }

    /// The round that `critic` answers with `form`.
    pub(super) fn round_for_critic(&self, critic: &Name, form: &str) -> Result<&Round, Refusal> {
        self.require_role(critic, &[Role::Critic], form)?;
        self.require_running()?;
        match &self.run.stage {
            Stage::Critiquing(round) => Ok(round),
            Stage::Checking(_) => {
                Err(Refusal::new(Code::NoOpenRound, "Critics are asked once the checks have passed."))
            }
            _ => Err(no_open_round()),
        }
    }

    pub(super) fn abstain(&self, reason: Reason, post: &Posting<'_>) -> Result<Event, Refusal> {
        let round = self.round_for_critic(post.author, "ABSTAIN")?;
        post.require_present_wait()?;
        round.require_awaited(post.author)?;
        Ok(Event::Abstain(reason))
    }

    pub(super) fn require_may_keep_time(&self, author: &Name, form: &str) -> Result<(), Refusal> {
        self.require_role(author, &[Role::Convener], form)?;
        self.require_running()
    }

    /// Those awaited who have not been nudged in this wait.
    pub(super) fn stragglers(&self) -> Vec<Name> {
        let mut awaited = self.waiting_on();
        awaited.retain(|name| !self.run.wait.nudged.contains(name));
        awaited
    }

    pub(super) fn nudge(&self, nudge: &Nudge, post: &Posting<'_>) -> Result<Event, Refusal> {
        self.require_may_keep_time(post.author, "NUDGE")?;
        post.require_present_wait()?;
        let mut names = self.waiting_on();
        if let Some(spelling) = &nudge.name {
            let name = &self.members.named(spelling.as_str())?.name;
            if !names.contains(name) {
                return Err(Refusal::new(Code::NotAwaited, format!("The room is not waiting on {name}.")).field("name"));
            }
            names = vec![name.clone()];
        }
        if names.is_empty() {
            return Err(Refusal::new(Code::NotAwaited, "The room is not waiting on anybody who is in it."));
        }
        let asked = list(&names);
        names.retain(|name| !self.run.wait.nudged.contains(name));
        if names.is_empty() {
            let next = self.run.open_round().map_or("STOP".into(), |round| format!("CLOSE · round {}", round.number));
            return Err(Refusal::new(Code::AlreadyNudged, format!("Already nudged in this wait: {asked}."))
                .hint(format!("Give them time, or go on without them: {next}")));
        }
        Ok(Event::Nudge(Nudged { names }))
    }

    pub(super) fn close(&self, close: &Close, post: &Posting<'_>) -> Result<Event, Refusal> {
        self.require_may_keep_time(post.author, "CLOSE")?;
        let round = self.run.open_round().ok_or_else(no_open_round)?;
        if let Some(named) = close.round.filter(|&named| named != round.number) {
            return Err(Refusal::new(Code::NoOpenRound, format!("Round {} is open, not round {named}.", round.number))
                .hint(format!("CLOSE · round {}", round.number)));
        }
        post.require_present_wait()?;
        let stragglers = self.stragglers();
        if !stragglers.is_empty() {
            return Err(Refusal::new(Code::NudgeFirst, format!("Not nudged yet: {}.", list(&stragglers)))
                .hint("Post NUDGE, give them time, and then close the round."));
        }
        Ok(Event::Close(Close { round: Some(round.number) }))
    }

    pub(super) fn round_is_complete(&self) -> bool {
        match &self.run.stage {
            Stage::Checking(_) => self.checks_due().is_empty(),
            Stage::Critiquing(round) => round.places.iter().all(|place| place.reply != Reply::Awaited),
            _ => false,
        }
    }

    /// The open round's close. Whoever it still awaits is absent.
    pub(super) fn round_closed(&self) -> Option<Event> {
        let round = self.run.open_round()?;
        let absent = match self.run.stage {
            Stage::Checking(_) if self.round_is_complete() => Vec::new(),
            Stage::Checking(_) => self.waiting_on(),
            _ => round.critics_who(|reply| matches!(reply, Reply::Awaited | Reply::Abstained)),
        };
        Some(Event::RoundClosed(RoundClosed {
            round: round.number,
            draft: round.draft,
            absent,
            dropped: round.dropped(),
        }))
    }
}

pub(super) fn no_open_round() -> Refusal {
    Refusal::new(Code::NoOpenRound, "No round is open.")
}
