//! Seeded random play: members who mostly answer their turn, and sometimes do anything else.

use critroom_engine::{
    Name,
    message::Usage,
    settings::{Form, LoopSettings},
    wire::{Action, Post, Turn},
};
use rand::{RngExt, SeedableRng, rngs::StdRng, seq::IndexedRandom};
use serde_json::{Value, json};

use crate::{
    notation::member,
    table::{Table, loop_settings},
};

/// A circle, then each preset of the loop.
pub const KINDS: [&str; 5] = ["circle", "rubric", "panel", "evidence", "decision"];
/// Every answer's private words begin with this, and so does everything in a rubric.
pub const MARK: &str = "zq";

pub struct Player {
    pub table: Table,
    rng: StdRng,
    words: u32,
}

impl Player {
    pub fn new(kind: &str, seed: u64) -> Self {
        let mut rng = StdRng::seed_from_u64(seed);
        let mut cast =
            "Ada=convener, Bo=creator+agent, Cy=critic+agent, Di=critic+agent, Ev=critic+agent, Ob=observer".to_owned();
        let mut settings = json!({"blind": rng.random_bool(0.6), "turn_timeout_s": 60, "creator_timeout_s": 600});
        if kind != "circle" {
            settings["preset"] = kind.into();
            settings["bridge"] = if rng.random_bool(0.2) { "convener" } else { "server" }.into();
            settings["min_sources"] = (if rng.random_bool(0.2) { 2 } else { 0 }).into();
            settings["budget"] = if rng.random_bool(0.2) { json!({"tokens": 600}) } else { Value::Null };
        }
        if matches!(kind, "rubric" | "panel" | "evidence") {
            settings["rubric"] = json!([
                {"name": "zqTruth", "asks": "zqClaims hold", "blocker": true},
                {"name": "zqUse", "asks": "zqIt can be acted on"},
            ]);
            settings["vote"] = if rng.random_bool(0.5) { "all" } else { "majority" }.into();
        }
        if kind == "evidence" {
            cast += ", Ci=checker+agent";
            settings["evidence"] = json!(["tests"]);
            settings["sensitive"] = rng.random_bool(0.5).into();
        }
        if kind == "rubric" && rng.random_bool(0.5) {
            cast += ", Wu=creator+agent";
            settings["parts"] =
                json!([{"name": "facts", "creator": "Bo"}, {"name": "advice", "creator": "Wu", "after": ["facts"]}]);
            settings["rubric"][1]["part"] = "advice".into();
        }
        Self { table: Table::try_with(&cast, settings).unwrap(), rng, words: 0 }
    }

    /// One thing happens, or is refused.
    pub fn step(&mut self) {
        match self.rng.random_range(0..100) {
            0..72 if self.answer_a_turn() => {}
            72..75 => self.table.pass(40_000),
            75 => _ = self.table.add(&member(&format!("New{}=critic", self.table.entries.len()))),
            76 => _ = self.table.change(json!({"max_rounds": self.rng.random_range(1..6)})),
            _ => self.do_anything(),
        }
    }

    /// Somebody who is awaited answers in the proper form. False if nobody is awaited.
    pub fn answer_a_turn(&mut self) -> bool {
        let Some(who) = self.table.room.waiting_on().choose(&mut self.rng).cloned() else { return false };
        let turn = self.table.room.turn(&who, self.table.awake_since);
        let text = Some(self.answer(&who, &turn));
        let post = Post { text, about: Some(turn.about), usage: Some(Usage { tokens: 100 }), ..Post::default() };
        if let Err(refusal) = self.table.send(who.as_str(), &post) {
            let allowed = ["no_critics", "security_veto", "unchanged_draft"];
            assert!(allowed.contains(&refusal.code.to_string().as_str()), "{who}> {post:?}\n{refusal:?}");
        }
        true
    }

    /// The room as it would be after one more answer of this member's. The player's own room stays as it is.
    pub fn after_an_answer_by(&mut self, who: &Name) -> Table {
        let (mut table, turn) = (self.table.clone(), self.table.room.turn(who, self.table.awake_since));
        table.post(who.as_str(), &self.answer(who, &turn)).unwrap();
        table
    }

    fn answer(&mut self, who: &Name, turn: &Turn) -> String {
        let draft = turn.draft.unwrap();
        match (turn.action, loop_settings(&self.table.room.settings())) {
            (Action::Draft, _) => {
                let part = turn.parts.first().map(|part| format!(" · {}", part.name)).unwrap_or_default();
                let note = turn
                    .owed
                    .iter()
                    .map(|id| format!("\n{} {id}: {}", self.pick(&["Took", "Declined"]), self.fresh("why")));
                format!("DRAFT {draft}{part}{}\n\nText {}", note.collect::<String>(), self.rng.random_range(0..12))
            }
            (Action::Critique, _) if self.rng.random_bool(0.05) => "ABSTAIN".into(),
            (Action::Critique, None) if self.rng.random_bool(0.65) => {
                format!("CRITIQUE · draft {draft} · PASS\nGOOD: {}", self.fresh(MARK))
            }
            (Action::Critique, None) => {
                format!(
                    "CRITIQUE · draft {draft}\nMUST-FIX: No {}.\nGOOD: {}",
                    self.pick(&["date", "price"]),
                    self.fresh(MARK)
                )
            }
            (Action::Critique, Some(settings)) => self.verdict(who, turn, settings),
            (Action::Evidence, _) => format!("EVIDENCE · draft {draft} · {} · {}", turn.checks[0], self.word(0.85)),
            (Action::Bridge, _) => format!("CHANGES · draft {draft}\n- Try again."),
            _ => format!("RULING · {}", self.pick(&["continue", "continue", "accept · fine", "abandon · enough"])),
        }
    }

    fn verdict(&mut self, who: &Name, turn: &Turn, settings: &LoopSettings) -> String {
        let (draft, word, secret) = (turn.draft.unwrap(), self.word(0.85), self.fresh(MARK));
        let fix = self.pick(&["Add a date.", "Add a price.", "Cut the end.", "Say who.", "SECURITY: hide the key."]);
        let source = self.pick(&["the report", "the log"]);
        match settings.form {
            Form::Criteria => format!(
                "VERDICT · draft {draft} · {who}\nVERDICT: {word}\nCRITERION SCORES:\n- zqTruth: {} — {secret}\n- zqUse: {} — seen\n\
                 REQUIRED IMPROVEMENTS:\n- zqUse: {fix}\nSOURCES:\n- {source}",
                self.word(0.95),
                self.word(0.9)
            ),
            Form::Graded => format!(
                "VERDICT · draft {draft} · {who}\n## Verdict: {word}\n## Score: {}\n## {}\n1. [top] {fix}\n\
                 ## Evidence checked\n{secret}\nSOURCES:\n- {source}",
                self.rng.random_range(82..100),
                self.pick(&["Blockers", "Major", "Major", "Major", "Minor", "Minor", "Minor"])
            ),
            Form::Decision if word == "PASS" => format!("DECISION · draft {draft} · {who} · good"),
            Form::Decision => format!("DECISION · draft {draft} · {who} · weak\n{fix}"),
        }
    }

    /// Any member posts any form about anybody, the convener more often than the rest.
    fn do_anything(&mut self) {
        let names: Vec<_> = self.table.room.members().map(|member| member.name.to_string()).collect();
        let [other, anybody] = [(); 2].map(|()| names.choose(&mut self.rng).unwrap().clone());
        let who = if self.rng.random_bool(0.4) { self.table.convener().to_string() } else { anybody };
        let (view, role) = (self.table.view(&who), self.pick(&["critic", "critic", "creator", "convener", "checker"]));
        let draft = self.rng.random_range(1..=view.draft.0 + 1);
        let rare = match self.rng.random_range(0..8) {
            0 => "STOP".into(),
            1 => format!("DONE\noutcome: {}", self.pick(&["completed", "abandoned"])),
            2 => format!("REMOVE · {other}"),
            3 | 4 => format!("LEAVING · {role} · {who}"),
            _ => "Hello.".into(),
        };
        let texts = [
            rare,
            "CONVENED".into(),
            "NUDGE".into(),
            format!("CLOSE · round {}", view.round.0.max(1)),
            format!("CAST · {role} · {other}"),
            format!("FINAL · draft {draft}"),
            format!("CRITIQUE · draft {draft} · PASS"),
            "DISPUTE · which one?".into(),
        ];
        let text = texts.choose(&mut self.rng).unwrap();
        _ = self.table.post(&who, text);
    }

    fn pick(&mut self, choices: &[&'static str]) -> &'static str {
        choices.choose(&mut self.rng).unwrap()
    }

    fn word(&mut self, chance_of_pass: f64) -> &'static str {
        if self.rng.random_bool(chance_of_pass) { "PASS" } else { "FAIL" }
    }

    /// A word that nobody has used.
    fn fresh(&mut self, prefix: &str) -> String {
        self.words += 1;
        format!("{prefix}{}x", self.words)
    }
}
