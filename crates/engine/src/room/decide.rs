//! Deciding on a post: which rule judges it, and what the server writes after it.

use super::{Act, Bodies, Decision, Room, State, apply::Origin, run::Stage};
use crate::{
    Code, Event, Message, Name, Pattern, Reading, Refusal, Role, Seq, Timestamp, Warning, WarningCode,
    event::{EndReason, Escalated, Escalation},
    message::{Chat, Usage},
    settings::Floor,
};

/// A post on its way through the rules.
pub(super) struct Posting<'a> {
    pub author: &'a Name,
    pub body: Option<&'a str>,
    pub bodies: &'a Bodies,
    pub warnings: Vec<Warning>,
    about: Option<Seq>,
    wait: Seq,
}

impl Posting<'_> {
    /// A post that says which wait it answers must answer the present one. This ranks with the draft's number: after
    /// the role and the phase, and before the rest.
    pub(super) fn require_present_wait(&self) -> Result<(), Refusal> {
        match self.about {
            Some(about) if about != self.wait => Err(Refusal::new(
                Code::StaleDraft,
                format!("This answers the wait that began at entry {about}, and the room has moved on from it."),
            )),
            _ => Ok(()),
        }
    }
}

impl Room {
    /// The drafts' entries whose bodies [`Room::decide`] needs for this post.
    pub fn bodies_needed(&self, reading: &Reading) -> Vec<Seq> {
        match &reading.message {
            Message::Critique(critique) => self.state.quoted_draft(critique).into_iter().collect(),
            Message::Draft(_) => self.state.run.progress.bodies_for_last_part(),
            _ => Vec::new(),
        }
    }

    pub fn decide(
        &self,
        author: &Name,
        reading: Reading,
        bodies: &Bodies,
        now: Timestamp,
    ) -> Result<Decision, Refusal> {
        let Reading { message, body, warnings, about, usage } = reading;
        if self.member(author).is_none() {
            return Err(Refusal::new(Code::Unauthorized, "You are not a member of this room.")
                .hint("Ask its convener for a new link."));
        }
        if matches!(message, Message::Done(_)) && self.end().is_some() {
            return Ok(Decision { duplicate_of: self.done, ..Decision::default() });
        }
        let mut post =
            Posting { author, body: body.as_deref(), bodies, warnings, about, wait: self.state.run.wait.about };
        let events =
            self.state.judge(message, &mut post).and_then(|events| post.require_present_wait().map(|()| events));
        let events = events.map_err(|refusal| self.with_next_step(author, refusal))?;
        let warnings = post.warnings;
        let mut decision = self.follow_through(Some(author), events, usage, now);
        decision.acts[0].body = body;
        Ok(Decision { warnings, ..decision })
    }

    /// The acts for `events`, the first of which is `author`'s, and for all that the rules make of them.
    pub(super) fn follow_through(
        &self,
        author: Option<&Name>,
        events: Vec<Event>,
        usage: Option<Usage>,
        now: Timestamp,
    ) -> Decision {
        let mut events = events.into_iter();
        let (mut author, mut usage, mut next) = (author, usage, events.next());
        if let Some(event) = next.take_if(|event| matches!(event, Event::Chat(_))) {
            let act = Act { author: author.cloned(), text: self.state.word(&event), event, body: None, usage };
            return Decision { acts: vec![act], ..Decision::default() };
        }
        let (mut state, mut seq, at) = (self.state.clone(), self.head, self.not_before_head(now));
        let mut acts = Vec::new();
        state.run.spend(usage);
        while let Some(event) = next {
            seq = seq.next();
            state.apply(&event, Origin { seq, at, author });
            next = events.next().or_else(|| state.consequence(&event, at));
            let text = state.word(&event);
            acts.push(Act { author: author.take().cloned(), event, text, body: None, usage: usage.take() });
        }
        Decision { acts, ..Decision::default() }
    }
}

impl State {
    fn judge(&self, message: Message, post: &mut Posting<'_>) -> Result<Vec<Event>, Refusal> {
        let event = match message {
            Message::Convened(convene) => return self.convene_again(convene, post),
            Message::Chat(chat) => self.chat(chat, post),
            Message::Draft(draft) => self.draft(draft, post),
            Message::Critique(critique) => self.critique(critique, post),
            Message::Final(call) => self.call_final(call, post),
            Message::Abstain(reason) => self.abstain(reason, post),
            Message::Nudge(nudge) => self.nudge(&nudge, post),
            Message::Close(close) => self.close(&close, post),
            Message::Stop(reason) => self.require_may_keep_time(post.author, "STOP").map(|()| Event::Stop(reason)),
            Message::Done(done) => self.done(done, post),
            Message::Joining(joining) => self.joining(joining, post),
            Message::Cast(cast) => self.cast(&cast, post),
            Message::Leaving(leaving) => self.leaving(leaving, post),
            Message::Removed(remove) => self.remove(remove, post),
            Message::Verdict(verdict) => self.verdict(verdict, post),
            Message::Evidence(evidence) => self.evidence(evidence, post),
            Message::ChangeRequest(changes) => self.bridge(changes, post),
            Message::Ruling(ruling) => {
                self.require_may_rule(post.author, ruling.ruling).map(|()| Event::Ruling(ruling))
            }
            Message::Dispute(dispute) => self.require_may_dispute(post.author).map(|()| Event::Dispute(dispute)),
        };
        event.map(|event| vec![event])
    }

    /// The entry that the server writes next, now that `last` has been applied.
    fn consequence(&self, last: &Event, now: Timestamp) -> Option<Event> {
        match last {
            Event::Close(_) => self.round_closed(),
            Event::Stop(_) => Some(self.ending(EndReason::Stop)),
            Event::RoundClosed(_) if self.gate().is_some() => self.tally().map(Event::Tally),
            Event::RoundClosed(_) => self.circle_ending(),
            Event::Tally(tally) => self.after_tally(tally, now),
            Event::Dispute(_) => Some(Event::Escalated(Escalated { escalation: Escalation::Dispute })),
            Event::Ruling(ruling) => self.after_ruling(ruling.ruling),
            _ if self.round_is_complete() => self.round_closed(),
            _ => None,
        }
    }

    fn chat(&self, chat: Chat, post: &mut Posting<'_>) -> Result<Event, Refusal> {
        self.require_floor(post.author)?;
        if self.awaits(post.author) {
            let message = "This was read as chat. It is still your turn.";
            post.warnings.push(Warning::new(WarningCode::ReadAsChat, message));
        }
        Ok(Event::Chat(chat))
    }

    pub(super) fn require_floor(&self, author: &Name) -> Result<(), Refusal> {
        let between_work = matches!(self.run.stage, Stage::Gathering | Stage::Done(_));
        if between_work || self.settings.chat == Floor::Always || self.members.is(author, Role::Convener) {
            return Ok(());
        }
        Err(Refusal::new(
            Code::FloorClosed,
            "This was read as chat, and only the convener may chat while the work is on.",
        ))
    }

    /// `what` belongs to whoever holds one of `roles`.
    pub(super) fn require_role(&self, author: &Name, roles: &[Role], what: &str) -> Result<(), Refusal> {
        if roles.iter().any(|&role| self.members.is(author, role)) {
            return Ok(());
        }
        let owners: Vec<_> = roles.iter().map(|role| format!("a {role}")).collect();
        Err(Refusal::new(Code::NotYourRole, format!("{what} is for {}, and you are not one.", owners.join(" or "))))
    }

    pub(super) fn require_pattern(&self, pattern: Pattern, form: &str) -> Result<(), Refusal> {
        if self.pattern == pattern {
            return Ok(());
        }
        Err(self.wrong_pattern(form))
    }

    pub(super) fn wrong_pattern(&self, form: &str) -> Refusal {
        Refusal::new(Code::WrongPattern, format!("This run is a {}, which has no {form}.", self.pattern))
    }

    pub(super) fn require_running(&self) -> Result<(), Refusal> {
        match self.run.end() {
            Some(_) => Err(Refusal::new(Code::RunOver, "This run is over.")),
            None => Ok(()),
        }
    }
}
