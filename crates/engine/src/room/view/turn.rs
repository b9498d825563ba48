//! A member's turn, the template that answers it, and the hints made from both.

use crate::{
    Code, DraftNumber, Name, Refusal, Role, Timestamp,
    room::{
        Room, State,
        run::{Round, Stage},
        wording::list,
    },
    settings::{Form, Gate, Preset},
    wire::{Action, Turn},
};

/// What `panel` deals out, in the roster's order, to critics who were given no lens.
const PANEL_LENSES: [&str; 3] = [
    "Correctness: is every claim true, and does the work do all that was asked of it?",
    "Craft: is it clear, well made and right for those who will use it?",
    "Risk: what could go wrong, leak or cause harm once it ships?",
];

impl Room {
    pub fn turn(&self, reader: &Name, awake_since: Timestamp) -> Turn {
        let (state, run) = (&self.state, &self.state.run);
        let idle = Turn {
            action: if run.end().is_some() { Action::None } else { Action::Wait },
            draft: None,
            about: run.wait.about,
            deadline: state.alarms(awake_since).map(|(_, end)| end),
            template: None,
            owed: Vec::new(),
            directives: Vec::new(),
            reviewed: None,
            parts: Vec::new(),
            checks: Vec::new(),
            lens: None,
        };
        if !state.awaits(reader) {
            return idle;
        }
        let last = run.last_draft();
        let ask = |action, draft, template: String| Turn {
            action,
            draft: Some(draft),
            template: Some(template),
            ..idle.clone()
        };
        match &run.stage {
            Stage::Gathering | Stage::Revising => {
                let parts = state.parts_awaited_from(reader);
                let template = state.draft_template(last.next(), parts.first().map(|part| part.name.as_str()));
                Turn {
                    owed: state.owed().map(|item| item.id.clone()).collect(),
                    directives: run.last_closed().and_then(|round| round.directives.clone()).unwrap_or_default(),
                    reviewed: run.last_closed().and_then(|round| run.draft(round.draft)).cloned(),
                    parts,
                    ..ask(Action::Draft, last.next(), template)
                }
            }
            Stage::Checking(round) => {
                let checks = state.checks_due();
                let check = checks.first().map_or("<check>", String::as_str);
                let template =
                    format!("EVIDENCE · draft {} · {check} · <PASS or FAIL>\n<what the check showed>", round.draft);
                Turn { checks, ..ask(Action::Evidence, round.draft, template) }
            }
            Stage::Critiquing(round) => match state.gate() {
                None => ask(Action::Critique, round.draft, critique_template(round.draft, reader)),
                Some(gate) => Turn {
                    lens: lens(gate, round, reader),
                    ..ask(Action::Critique, round.draft, verdict_template(gate, round.draft, reader))
                },
            },
            Stage::Escalated(_) => ask(Action::Rule, last, "RULING · <continue, accept or abandon> · <why>".into()),
            Stage::Bridging => ask(Action::Bridge, last, format!("CHANGES · draft {last}\n- <one thing to change>")),
            Stage::Done(_) => idle,
        }
    }

    /// Adds this member's own template to the hint of a refusal that was made with no room.
    pub fn advise(&self, author: &Name, refusal: Refusal) -> Refusal {
        let about_the_form =
            !matches!(refusal.code, Code::BadRequest | Code::TooLarge | Code::BadText | Code::UnknownPattern);
        match refusal.hint.as_deref() {
            Some(hint) if about_the_form && self.state.awaits(author) => {
                let hint = format!("{hint}\n\n{}", self.next_step(author));
                refusal.hint(hint)
            }
            _ => self.with_next_step(author, refusal),
        }
    }

    /// A refusal with nothing more particular to say tells the member what the room wants from them now.
    pub(in crate::room) fn with_next_step(&self, author: &Name, refusal: Refusal) -> Refusal {
        match refusal.hint {
            Some(_) => refusal,
            None => refusal.hint(self.next_step(author)),
        }
    }

    fn next_step(&self, member: &Name) -> String {
        let (state, turn) = (&self.state, self.turn(member, Timestamp::default()));
        let waiting_on = state.waiting_on();
        match (turn.template, turn.draft) {
            (Some(template), Some(draft)) if turn.action == Action::Critique && state.gate().is_none() => {
                format!(
                    "It is your turn. Send:\n{template}\n\nOr, with no MUST-FIX, only this line: CRITIQUE · draft {draft} · {member} · PASS"
                )
            }
            (Some(template), _) => format!("It is your turn. Send:\n{template}"),
            _ if turn.action == Action::None && state.members.is(member, Role::Convener) => {
                "Begin another run with CONVENED.".into()
            }
            _ if turn.action == Action::None => "Anyone may chat now, and the convener can begin another run.".into(),
            _ if waiting_on.is_empty() => {
                "Nothing is needed from you now. The room is waiting for the convener to CAST.".into()
            }
            _ => format!("Nothing is needed from you now. The room is waiting on {}.", list(&waiting_on)),
        }
    }
}

impl State {
    fn draft_template(&self, draft: DraftNumber, part: Option<&str>) -> String {
        let note: String = self.owed().map(|item| format!("\nTook {}: <what changed>", item.critic)).collect();
        match part {
            Some(part) => format!("DRAFT {draft} · {part}\n\n<text>"),
            None => format!("DRAFT {draft}: <label>{note}\n\n<text>"),
        }
    }
}

/// No template holds a ready-made pass, so that echoing one can never be taken for it.
fn critique_template(draft: DraftNumber, critic: &Name) -> String {
    format!(
        "CRITIQUE · draft {draft} · {critic}\n\
         MUST-FIX: <the most important problem, in one sentence>\n\
         AT: \"<optional: a few of the draft's own words>\"\n\
         SUGGEST: <optional: up to three, separated by semicolons>\n\
         GOOD: <what to keep>"
    )
}

fn verdict_template(gate: &Gate, draft: DraftNumber, critic: &Name) -> String {
    let sources = if gate.min_sources > 0 { "\n- <a source that your judgment rests on>" } else { "" };
    let under = |heading: &str| if sources.is_empty() { String::new() } else { format!("\n{heading}{sources}") };
    match gate.form {
        Form::Criteria => {
            let criteria =
                gate.guidance.rubric.iter().map(|criterion| format!("\n- {}: <PASS or FAIL> — <why>", criterion.name));
            format!(
                "VERDICT · draft {draft} · {critic}\nVERDICT: <PASS or FAIL>\nCRITERION SCORES:{}\n\
                 REQUIRED IMPROVEMENTS:\n- <one thing to change, or none>{}",
                criteria.collect::<String>(),
                under("SOURCES:")
            )
        }
        Form::Graded => format!(
            "VERDICT · draft {draft} · {critic}\n## Verdict: <PASS or FAIL>\n## Score: <0 to 100>\n\
             ## Blockers\n1. <[where] the fault → its fix, or none>\n## Major\n1. <[where] the fault → its fix, or none>\n\
             ## Minor / Nits\n1. <[where] the fault → its fix, or none>\n## Evidence checked\n<what you inspected>{}",
            under("SOURCES:")
        ),
        Form::Decision => {
            let (pass, fail) = (&gate.states.pass, &gate.states.fail);
            format!(
                "DECISION · draft {draft} · {critic} · <{pass} or {fail}>\n<only for {fail}: what to change>{}",
                under("SOURCES:")
            )
        }
    }
}

fn lens(gate: &Gate, round: &Round, critic: &Name) -> Option<String> {
    let lenses = &gate.guidance.lenses;
    lenses.get(critic).cloned().or_else(|| {
        let mut without = round.places.iter().filter(|place| !lenses.contains_key(&place.critic));
        let place = without.position(|place| place.critic == *critic).filter(|_| gate.preset == Preset::Panel)?;
        Some(PANEL_LENSES[place % PANEL_LENSES.len()].to_owned())
    })
}
