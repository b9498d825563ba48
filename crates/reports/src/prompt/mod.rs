//! One turn's prompt, made from nothing but what its member may see.

mod cards;
mod fence;

use std::time::Duration;

use critroom_engine::{
    DraftNumber, Entry, Message, Pattern, Seq,
    event::{Escalation, Status},
    settings::{Form, Gate},
    spell,
    wire::{Action, DraftView, LedgerItem, RoundCard, View},
};
use fence::Sections;
use similar::TextDiff;

/// How far back a round's passes are looked for. Its MUST-FIXes are found through the ledger, however much was said.
const LOOK_BACK: u64 = 1000;
/// Past this, a diff is coarser and still correct.
const DIFF_TIME: Duration = Duration::from_millis(500);

/// The entries that [`build`] wants, with their bodies and as this member may see them.
pub fn entries_needed(view: &View) -> Vec<Seq> {
    let turn = &view.turn;
    let of = |draft: Option<&DraftView>| draft.map(|draft| draft.entries.clone()).unwrap_or_default();
    let mut needed = match (turn.action, view.pattern) {
        (Action::Wait | Action::None, _) => Vec::new(),
        (Action::Critique, Pattern::CritiqueCircle) => [of(under_review(view)), of(before_review(view))].concat(),
        (Action::Draft, Pattern::CritiqueCircle) => {
            let last_draft = view.drafts.last().and_then(|draft| draft.entries.last()).unwrap_or(&view.head);
            let since = (last_draft.0.max(view.head.0.saturating_sub(LOOK_BACK)) + 1..=view.head.0).map(Seq);
            since.chain(last_round(view).map(|item| item.seq)).chain(of(turn.reviewed.as_ref())).collect()
        }
        (Action::Draft, Pattern::CriticLoop) => match turn.parts.first() {
            Some(part) => part.after.iter().copied().chain(part.previous).collect(),
            None => of(turn.reviewed.as_ref()),
        },
        _ => of(under_review(view)),
    };
    needed.sort_unstable();
    needed.dedup();
    needed
}

/// The prompt for this member's turn, or None when the room is not waiting on them.
pub fn build(view: &View, entries: &[Entry]) -> Option<String> {
    let mut prompt = Prompt { view, entries, sections: Sections::default() };
    prompt.brief();
    let (role, card) = match (view.turn.action, &view.settings.gate) {
        (Action::Wait | Action::None, _) => return None,
        (Action::Draft, None) => ("the creator", prompt.circle_creator()),
        (_, None) => ("a critic", prompt.circle_critic()),
        (Action::Draft, Some(gate)) => ("a creator", prompt.loop_creator(gate)),
        (Action::Critique, Some(gate)) => ("a critic", prompt.loop_critic(gate)),
        (Action::Evidence, Some(_)) => ("a checker", prompt.checker()),
        (Action::Bridge, Some(_)) => ("the convener", prompt.bridge()),
        (Action::Rule, Some(_)) => ("the convener", prompt.ruling()),
    };
    let pattern = view.pattern.to_string().replace('-', " ");
    let card = format!("You are {}, {role} in a {pattern} (room {}).\n{card}", view.you.name, view.id);
    Some(prompt.sections.lay_out(&card, view.turn.template.as_deref().unwrap_or_default()))
}

fn numbered(view: &View, number: DraftNumber) -> Option<&DraftView> {
    view.drafts.iter().find(|draft| draft.draft == number)
}

fn under_review(view: &View) -> Option<&DraftView> {
    numbered(view, view.under_review.unwrap_or(view.draft))
}

fn before_review(view: &View) -> Option<&DraftView> {
    numbered(view, DraftNumber(under_review(view)?.draft.0.checked_sub(1)?))
}

fn last_round(view: &View) -> impl Iterator<Item = &LedgerItem> {
    view.ledger.iter().filter(|item| item.round == view.round)
}

fn lines(items: impl IntoIterator<Item = String>) -> String {
    items.into_iter().collect::<Vec<_>>().join("\n")
}

fn fate(item: &LedgerItem) -> String {
    let status = match item.status {
        Status::Unanswered => "not answered",
        Status::Taken => "taken",
        Status::Declined => "declined",
        Status::Noted => "answered together with others",
    };
    let answer = item.answer.as_ref().map(|answer| format!(": {answer}")).unwrap_or_default();
    format!("- {}, on draft {}: {}\n  It was {status}{answer}", item.id, item.draft, item.must_fix)
}

/// A prompt in the making. Each role's method adds its sections and gives its card.
struct Prompt<'a> {
    view: &'a View,
    entries: &'a [Entry],
    sections: Sections,
}

impl<'a> Prompt<'a> {
    fn circle_critic(&mut self) -> &'static str {
        let view = self.view;
        if view.objection {
            self.sections.say("The creator has called this draft final. A MUST-FIX now is an objection to that.");
        }
        if let Some(draft) = under_review(view) {
            self.sections.fence("THE DRAFT'S LABEL", draft.label.as_deref().unwrap_or_default());
            self.sections.fence(format!("DRAFT {}", draft.draft), self.text(&draft.entries));
            if let Some(before) = before_review(view).filter(|before| before.sha256.and(draft.sha256).is_some()) {
                self.diff(before, draft);
            }
        }
        let own = view.ledger.iter().filter(|item| item.critic == view.you.name);
        self.sections.fence("WHAT BECAME OF YOUR EARLIER POINTS", lines(own.map(fate)));
        cards::CIRCLE_CRITIC
    }

    fn circle_creator(&mut self) -> &'static str {
        let view = self.view;
        self.reviewed();
        self.sections.fence("THE CRITIQUES", self.last_critiques().join("\n\n"));
        let earlier = view.ledger.iter().filter(|item| item.round != view.round && item.status != Status::Taken);
        self.sections.fence("EARLIER POINTS THAT YOU DID NOT TAKE", lines(earlier.map(fate)));
        for item in last_round(view).filter(|item| item.repeated) {
            self.sections.say(format!("{} has repeated a point. To decline it again, give a new reason.", item.critic));
        }
        if view.turn.reviewed.is_some() && view.turn.owed.is_empty() {
            self.sections
                .say("No MUST-FIX is owed an answer, but not every critic passed. The text may stay the same.");
        }
        if !view.can.r#final.is_empty() {
            self.sections.say(
                "If you will change nothing more, you may instead answer `FINAL · draft <number>`, with a \
                 `Declined NAME:` line for each point that you leave.",
            );
        }
        cards::CIRCLE_CREATOR
    }

    fn loop_creator(&mut self, gate: &Gate) -> &'static str {
        let turn = &self.view.turn;
        // A creator who is also the convener has a hidden rubric in their view.
        if !gate.hide_rubric {
            self.rubric(gate);
        }
        self.sections.fence("THE CHECKS THAT EVERY DRAFT MUST PASS", gate.evidence.join("\n"));
        if let Some(part) = turn.parts.first() {
            self.sections.say("The work is written in parts. Write only the part that the form names.");
            self.sections.fence("THE PARTS THAT YOURS COMES AFTER", self.text(&part.after));
            self.sections.fence("YOUR PART AS IT WAS REVIEWED", self.text(part.previous.as_slice()));
        } else {
            self.reviewed();
        }
        self.sections.fence("THE CHANGES ASKED FOR", lines(turn.directives.iter().map(|fix| format!("- {fix}"))));
        if self.view.can.dispute {
            self.sections.say("If a requirement is wrong, you may instead answer `DISPUTE · <which, and why>`.");
        }
        cards::LOOP_CREATOR
    }

    fn loop_critic(&mut self, gate: &Gate) -> &'static str {
        self.rubric(gate);
        self.sections.fence("YOUR LENS", self.view.turn.lens.as_deref().unwrap_or_default());
        self.checks();
        self.work();
        match gate.form {
            Form::Criteria => {
                self.sections.say("Score every criterion of the rubric once. One failure fails the work.")
            }
            Form::Graded => self.sections.say(format!(
                "A pass needs a score of {} or more out of 100, and no blocker. Tag a security fault SECURITY.",
                gate.min_score
            )),
            Form::Decision => {
                let words = format!("To accept it: {}\nTo send it back: {}", gate.states.pass, gate.states.fail);
                self.sections.fence("THE TWO WORDS TO CHOOSE FROM", words);
            }
        }
        if gate.min_sources > 0 {
            self.sections.say("End with `SOURCES:` and one `- ` line for each source that your judgment rests on.");
        }
        if gate.guidance.rubric.is_empty() { cards::LOOP_CRITIC_WITHOUT_RUBRIC } else { cards::LOOP_CRITIC }
    }

    fn checker(&mut self) -> &'static str {
        self.sections.fence("THE CHECK TO RUN", self.view.turn.checks.first().cloned().unwrap_or_default());
        self.work();
        cards::CHECKER
    }

    fn bridge(&mut self) -> &'static str {
        self.work();
        self.checks();
        let verdicts = self.round().into_iter().flat_map(|round| &round.verdicts);
        let verdicts: Vec<_> = verdicts.map(|verdict| spell::message(&Message::Verdict(verdict.clone()))).collect();
        self.sections.fence("THE FINDINGS", verdicts.join("\n\n"));
        if self.round().is_some_and(|round| !round.absent.is_empty() || !round.dropped.is_empty()) {
            self.sections.say("A member did not answer, which is enough to fail a round.");
        }
        cards::BRIDGE
    }

    fn ruling(&mut self) -> &'static str {
        self.bridge();
        self.sections.say(match self.view.escalation {
            Some(Escalation::Security) => "A security fault was found, so the work cannot be accepted as it is.",
            Some(Escalation::RoundLimit) => "The last round allowed has failed.",
            Some(Escalation::Budget) => "The budget is spent.",
            Some(Escalation::Stuck) => "One criterion has failed in two rounds running.",
            Some(Escalation::NothingNew) => "The round raised nothing that had not been raised before.",
            Some(Escalation::Dispute) | None => "A member disputes a requirement.",
        });
        cards::RULE
    }

    fn brief(&mut self) {
        let settings = &self.view.settings;
        let given = [("Artifact: ", &settings.artifact), ("Inputs: ", &settings.inputs), ("", &settings.brief)];
        let given = given.into_iter().filter_map(|(label, text)| Some(format!("{label}{}", text.as_ref()?)));
        self.sections.fence("THE BRIEF", lines([format!("Title: {}", self.view.title)].into_iter().chain(given)));
    }

    fn rubric(&mut self, gate: &Gate) {
        let criteria = gate.guidance.rubric.iter().map(|criterion| {
            let weight = if criterion.blocker { " (Failing this is a blocker.)" } else { "" };
            format!("- {}: {}{weight}", criterion.name, criterion.asks)
        });
        self.sections.fence("THE RUBRIC", lines(criteria));
    }

    fn round(&self) -> Option<&'a RoundCard> {
        self.view.scorecard.as_ref()?.rounds.last()
    }

    fn checks(&mut self) {
        let results = self.round().into_iter().flat_map(|round| &round.checks).map(|evidence| {
            let detail: String =
                evidence.detail.iter().flat_map(|text| text.lines()).flat_map(|l| ["\n  ", l]).collect();
            format!("- {}: {}{detail}", evidence.check, if evidence.pass { "passed" } else { "failed" })
        });
        self.sections.fence("THE CHECKS' RESULTS", lines(results));
    }

    /// A loop's draft. Its label is the creator's own account, and is given only when it is all there is.
    fn work(&mut self) {
        if let Some(draft) = under_review(self.view) {
            self.text_or_label(draft);
        }
    }

    fn reviewed(&mut self) {
        match &self.view.turn.reviewed {
            Some(draft) => self.text_or_label(draft),
            None => self.sections.say("There is no draft yet. Write the first from the brief."),
        }
    }

    fn text_or_label(&mut self, draft: &DraftView) {
        let text = if draft.sha256.is_some() { Some(self.text(&draft.entries)) } else { draft.label.clone() };
        self.sections.fence(format!("DRAFT {}", draft.draft), text.unwrap_or_default());
    }

    fn diff(&mut self, before: &DraftView, draft: &DraftView) {
        if before.sha256 == draft.sha256 {
            return self.sections.say(format!("Its text is the same as that of draft {}.", before.draft));
        }
        let (old, new) = (self.text(&before.entries), self.text(&draft.entries));
        let diff = TextDiff::configure().timeout(DIFF_TIME).diff_lines(old.as_str(), new.as_str());
        let diff = diff.unified_diff().context_radius(1).missing_newline_hint(false).to_string();
        self.sections.fence(format!("THE DIFF FROM DRAFT {}", before.draft), diff);
    }

    fn text(&self, parts: &[Seq]) -> String {
        let body = |seq: &Seq| self.entries.iter().find(|entry| entry.seq == *seq)?.body.as_deref();
        parts.iter().filter_map(body).collect::<Vec<_>>().join("\n\n")
    }

    /// Those of the round just closed. Objection rounds can put several rounds after one draft.
    fn last_critiques(&self) -> Vec<&'a str> {
        let closes = self.entries.iter().filter(|entry| entry.kind == "round_closed");
        let mut closes: Vec<Seq> = closes.map(|entry| entry.seq).collect();
        closes.sort_unstable();
        let began = closes.iter().rev().nth(1).copied().unwrap_or_default();
        let critiques = self.entries.iter().filter(|entry| entry.kind == "critique" && entry.seq > began);
        critiques.filter_map(|entry| entry.text.as_deref()).collect()
    }
}
