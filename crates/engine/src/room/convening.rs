//! Opening a room, beginning a run, and changing settings.

use std::sync::Arc;

use serde_json::{Map, Value};

use super::{Decision, Room, State, decide::Posting};
use crate::{
    Code, Event, Member, Name, Pattern, Refusal, Role, Seq, Settings, Timestamp, Via,
    event::{Convened, RULES_VERSION, SettingsChanged},
    limits,
    message::Convene,
    settings::{self, Form, bad_setting},
    wire::NewRoom,
};

/// The settings that may change during a run. The others would change the rules under those playing by them.
pub(super) const CHANGE_DURING_A_RUN: [&str; 5] =
    ["max_rounds", "turn_timeout_s", "creator_timeout_s", "chat", "brief"];

impl Room {
    /// The first entries of a room that `account` convenes.
    pub fn open(&self, new: &NewRoom, account: &str, now: Timestamp) -> Result<Decision, Refusal> {
        settings::require_text("title", &new.title)?;
        if new.title.chars().count() > limits::TITLE_CHARS || new.title.chars().any(settings::breaks_a_line) {
            let message = format!("A title is one line of up to {} characters.", limits::TITLE_CHARS);
            return Err(Refusal::new(Code::BadRequest, message).hint("Put the rest in the brief.").field("title"));
        }
        if new.members.iter().filter(|member| member.roles.contains(&Role::Convener)).count() != 1 {
            return Err(Refusal::new(Code::BadRequest, "Exactly one member is the convener, and that one is you.")
                .hint(r#"Give one member "roles": ["convener"]."#)
                .field("members"));
        }
        let pattern = new.pattern.as_deref().map_or(Ok(Pattern::default()), Pattern::parse)?;
        let settings = Settings::resolve(pattern, None, &new.settings)?;

        let mut state =
            State { title: new.title.trim().into(), pattern, settings: Arc::new(settings.clone()), ..State::default() };
        for new in &new.members {
            let mut member = state.new_member(new, Via::Issued)?;
            if member.is(Role::Convener) {
                member = Member { via: Via::Account, account: Some(account.to_owned()), ..member };
            }
            state.members.add(member, Seq(1));
        }
        let settings = state.fit_to_cast(settings, None)?;
        Ok(self.follow_through(None, state.convened(pattern, settings), None, now))
    }

    pub fn change_settings(&self, by: &Name, given: &Map<String, Value>, now: Timestamp) -> Result<Decision, Refusal> {
        self.require_convener(by)?;
        let state = &self.state;
        if given.is_empty() {
            return Err(
                bad_setting("settings", "No setting was given.").hint(r#"Send those to change: {"max_rounds": 8}"#)
            );
        }
        let running = state.run.end().is_none();
        let settings = Settings::resolve(state.pattern, Some(&state.settings), given)?;
        if running {
            state.require_changeable_now(given, &settings)?;
        }
        let (settings, hidden) = state.fit_to_cast(settings, Some(&state.settings))?.split_hidden();
        let mut changed: Vec<_> = given.keys().cloned().collect();
        changed.sort();
        let mut events = vec![Event::Settings(SettingsChanged { changed, settings: Box::new(settings) })];
        events.extend(hidden.filter(|_| !running).map(Event::Rubric));
        Ok(self.follow_through(Some(by), events, None, now))
    }
}

impl State {
    pub(super) fn require_may_convene(&self, author: &Name) -> Result<(), Refusal> {
        self.require_role(author, &[Role::Convener], "CONVENED")?;
        match self.run.end() {
            Some(_) => Ok(()),
            None => Err(Refusal::new(Code::RunOpen, "A room holds one run at a time, and this one has not ended.")
                .hint("Let it finish, or end it with STOP.")),
        }
    }

    pub(super) fn convene_again(&self, convene: Convene, post: &Posting<'_>) -> Result<Vec<Event>, Refusal> {
        self.require_may_convene(post.author)?;
        let pattern = convene.pattern.unwrap_or(self.pattern);
        let kept = (pattern == self.pattern).then_some(self.settings.as_ref());
        let settings = self.fit_to_cast(Settings::resolve(pattern, kept, &convene.settings)?, kept)?;
        Ok(self.convened(pattern, settings))
    }

    fn convened(&self, pattern: Pattern, settings: Settings) -> Vec<Event> {
        let (settings, hidden) = settings.split_hidden();
        let convened = Convened {
            pattern,
            rules: RULES_VERSION,
            title: self.title.to_string(),
            members: self.members.present().map(|seat| seat.member.clone()).collect(),
            settings: Box::new(settings),
        };
        [Event::Convened(convened)].into_iter().chain(hidden.map(Event::Rubric)).collect()
    }

    fn require_changeable_now(&self, given: &Map<String, Value>, settings: &Settings) -> Result<(), Refusal> {
        if let Some(fixed) = given.keys().find(|key| !CHANGE_DURING_A_RUN.contains(&key.as_str())) {
            return Err(bad_setting(fixed, format!("{fixed} cannot change during a run."))
                .hint(format!("These can: {}.", CHANGE_DURING_A_RUN.join(", "))));
        }
        let next = self.run.next_round_to_close().0;
        if given.contains_key("max_rounds") && settings.max_rounds.is_some_and(|limit| limit < next) {
            return Err(bad_setting("max_rounds", format!("Round {next} is the next to close."))
                .hint(format!("Set max_rounds to {next} or more, or end the run with STOP.")));
        }
        Ok(())
    }

    /// Checks settings against the cast, and spells the members whom they name as those members do. What `before`
    /// already had stands, although its members may have gone since.
    fn fit_to_cast(&self, mut settings: Settings, before: Option<&Settings>) -> Result<Settings, Refusal> {
        let creators = self.members.holding(Role::Creator).count();
        if creators > 1 && settings.gate.as_ref().is_none_or(|gate| gate.parts.is_empty()) {
            return Err(Refusal::new(
                Code::SeatTaken,
                format!("There are {creators} creators, and a run without parts has one."),
            )
            .hint("All but one can post LEAVING · creator"));
        }
        let Some(gate) = &mut settings.gate else { return Ok(settings) };
        let before = before.and_then(|settings| settings.gate.as_ref());
        if gate.form != Form::Decision
            && gate.guidance.rubric.is_empty()
            && self.members.holding(Role::Critic).next().is_some()
        {
            return Err(settings::missing_rubric());
        }
        if before.is_none_or(|before| before.parts != gate.parts) {
            for part in &mut gate.parts {
                // A later run may name any member, since more creators can be cast only once there are parts.
                let creator = self.members.named(part.creator.as_str()).ok();
                let creator =
                    creator.filter(|member| member.is(Role::Creator) || self.run.number > 0).ok_or_else(|| {
                        bad_setting(
                            "parts",
                            format!("The part {} has no creator: {:.60} is not one here.", part.name, part.creator),
                        )
                        .hint("Name a member who has the role creator.")
                    })?;
                part.creator = creator.name.clone();
            }
        }
        if before.is_none_or(|before| before.guidance.lenses != gate.guidance.lenses) {
            let lenses = std::mem::take(&mut gate.guidance.lenses).into_iter().map(|(critic, lens)| {
                let critic = self.members.named(critic.as_str());
                critic
                    .map(|critic| (critic.name.clone(), lens))
                    .map_err(|refusal| Refusal { code: Code::BadSettings, ..refusal }.field("lenses"))
            });
            gate.guidance.lenses = lenses.collect::<Result<_, _>>()?;
        }
        Ok(settings)
    }
}
