//! Deadlines, budgets and slow answers.

use critroom_engine::{
    Code,
    event::{EndReason, Escalation},
    message::Usage,
    wire::{Phase, Post},
};
use serde_json::{Value, json};

use crate::table::{START, Table, replay};

fn drafted(settings: Value) -> Table {
    let mut table = Table::try_with("Ada=convener, Bo=creator, Cy=critic, Di=critic", settings).unwrap();
    table.post("Bo", "DRAFT 1: plan").unwrap();
    table
}

fn last_kind(table: &Table) -> String {
    table.entries.last().unwrap().kind.to_string()
}

#[test]
fn the_server_nudges_at_half_the_time_and_closes_at_the_whole() {
    let mut table = drafted(json!({"turn_timeout_s": 60}));
    assert_eq!(table.view("Cy").turn.deadline, Some(START.plus_millis(60_000)));
    table.post("Cy", "CRITIQUE · draft 1 · PASS").unwrap();
    for (millis, kind) in [(29_999, "critique"), (1, "nudge"), (29_999, "nudge"), (1, "round_closed")] {
        table.pass(millis);
        assert_eq!(last_kind(&table), kind);
    }
    assert_eq!(table.entries.last().unwrap().data.as_ref().unwrap()["absent"], json!(["Di"]));
    assert_eq!((table.room.phase(), table.room.next_deadline(START)), (Phase::Revising, None));
}

#[test]
fn no_clock_runs_before_the_first_draft() {
    let table = Table::try_with("Ada=convener, Bo=creator", json!({"creator_timeout_s": 2})).unwrap();
    assert_eq!(table.room.next_deadline(START), None);
}

#[test]
fn after_a_restart_half_the_time_is_left() {
    let mut table = drafted(json!({"turn_timeout_s": 60}));
    table.now = START.plus_millis(3_600_000);
    table.awake_since = table.now;
    table.pass(29_999);
    assert_eq!(last_kind(&table), "draft");
    table.pass(1);
    assert_eq!(last_kind(&table), "round_closed");
    replay(&table.entries).unwrap();
}

#[test]
fn a_timeout_set_late_in_a_wait_leaves_half_of_itself() {
    let mut table = drafted(json!({}));
    table.pass(3_600_000);
    table.change(json!({"turn_timeout_s": 60, "creator_timeout_s": 10})).unwrap();
    table.pass(29_999);
    assert_eq!(last_kind(&table), "nudge");
    table.pass(10_001);
    assert_eq!(table.room.end().unwrap().reason, EndReason::Timeout);
}

#[test]
fn a_slow_answer_never_lands_on_a_later_wait() {
    let mut table = drafted(json!({}));
    let about = Some(table.view("Cy").turn.about);
    for (who, text) in [("Ada", "STOP"), ("Ada", "CONVENED"), ("Bo", "DRAFT 1: another")] {
        table.post(who, text).unwrap();
    }
    for text in ["CRITIQUE · draft 1 · PASS", "ABSTAIN"] {
        let slow = Post { text: Some(text.into()), about, ..Post::default() };
        assert_eq!(table.send("Cy", &slow).unwrap_err().code, Code::StaleDraft);
    }
}

#[test]
fn a_budget_counts_tokens_and_seconds() {
    for (budget, tokens, millis, spent) in [
        (json!({"tokens": 100}), 49, 0, false),
        (json!({"tokens": 100}), 50, 0, true),
        (json!({"seconds": 5}), 0, 4_999, false),
        (json!({"seconds": 5}), 0, 5_000, true),
    ] {
        let mut table = drafted(json!({"preset": "decision", "budget": budget}));
        table.pass(millis);
        for critic in ["Cy", "Di"] {
            let text = Some(format!("DECISION · draft 1 · {critic} · weak\nShorter."));
            table.send(critic, &Post { text, usage: Some(Usage { tokens }), ..Post::default() }).unwrap();
        }
        assert_eq!(table.view("Ada").escalation, spent.then_some(Escalation::Budget), "{budget}");
        replay(&table.entries).unwrap();
    }
}
