//! Whom the room waits on, and how the convener moves it on: NUDGE and CLOSE.

use super::{
    State,
    decide::Posting,
    rounds::no_open_round,
    run::{Reply, Stage},
    wording::list,
};
use crate::{
    Code, Event, Name, Refusal, Role,
    event::Nudged,
    message::{Close, Nudge},
};

impl State {
    pub(super) fn waiting_on(&self) -> Vec<Name> {
        let members = &self.run.members;
        match &self.run.stage {
            Stage::Gathering | Stage::Revising => {
                let mut creators = members.names_of(Role::Creator);
                creators.retain(|creator| self.play.awaits_draft_from(&self.run, creator));
                creators
            }
            Stage::Checking { .. } => members.names_of(Role::Checker),
            Stage::Critiquing(round) => round.awaited(),
            Stage::Escalated(_) | Stage::Bridging => members.names_of(Role::Convener),
            Stage::Done(_) => Vec::new(),
        }
    }

    /// Whether `name` is among [`State::waiting_on`], without going through the whole room for each reader.
    pub(super) fn awaits(&self, name: &Name) -> bool {
        let members = &self.run.members;
        match &self.run.stage {
            Stage::Gathering | Stage::Revising => {
                members.is(name, Role::Creator) && self.play.awaits_draft_from(&self.run, name)
            }
            Stage::Checking { .. } => members.is(name, Role::Checker),
            Stage::Critiquing(round) => round.reply_of(name) == Some(Reply::Awaited),
            Stage::Escalated(_) | Stage::Bridging => members.is(name, Role::Convener),
            Stage::Done(_) => false,
        }
    }

    /// Those awaited who have not been nudged in this wait.
    pub(super) fn stragglers(&self) -> Vec<Name> {
        let mut awaited = self.waiting_on();
        awaited.retain(|name| !self.run.wait.nudged.contains(name));
        awaited
    }

    pub(super) fn nudge(&self, nudge: &Nudge, post: &Posting<'_>) -> Result<Event, Refusal> {
        self.run.require_may_keep_time(post.author, "NUDGE")?;
        post.require_present_wait()?;
        let mut names = self.waiting_on();
        if let Some(spelling) = &nudge.name {
            let name = &self.run.members.named(spelling.as_str())?.name;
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
        self.run.require_may_keep_time(post.author, "CLOSE")?;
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
}
