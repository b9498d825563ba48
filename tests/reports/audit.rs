//! What the audit says of items, rounds and seats.

use critroom_reports::Audit;
use serde_json::{Value, json};

use crate::{
    notation::{matches, member},
    played,
    table::Table,
};

fn assert_audit(table: &Table, who: &str, wanted: Value) {
    let audit = json!(Audit::of(&table.view(who), table.entries_for(who).into_iter().map(Ok)).unwrap());
    assert!(matches(&audit, &wanted), "{audit:#}");
}

#[test]
fn every_run_keeps_its_must_fixes_with_their_answers_and_who_was_missing() {
    let mut table = played(
        "Ada=convener, Bo=creator, Cy=critic, Di=critic, Ev=critic",
        json!({}),
        &[
            ("Bo", "DRAFT 1\nOne."),
            ("Cy", "CRITIQUE · draft 1\nMUST-FIX: No price.\nGOOD: Short."),
            ("Di", "ABSTAIN"),
            ("Ada", "REMOVE · Ev · went quiet"),
            ("Bo", "DRAFT 2\nDeclined Cy: it is free.\n\nTwo."),
            ("Di", "CRITIQUE · draft 2 · PASS"),
            ("Ada", "STOP"),
            ("Ada", "CONVENED"),
        ],
    );
    // A member who came after a run can audit it too.
    table.add(&member("Fay=observer")).unwrap();
    assert_audit(
        &table,
        "Fay",
        json!({"runs": [
            {
                "items": [{"id": "r1/Cy", "status": "declined", "answer": "it is free.", "open": true, "diff": {"from": 1, "to": 2}}],
                "rounds": [
                    {"round": 1, "closed": true, "objected": ["Cy"], "absent": ["Di"], "dropped": ["Ev"], "raised": 1, "declined": 1},
                    {"round": 2, "draft": 2, "closed": false, "passed": ["Di"], "raised": 0},
                ],
                "end": {"reason": "stop"},
            },
            {"run": 2, "items": [], "rounds": [], "end": null, "end_hash": null},
        ]}),
    );
}

#[test]
fn a_seat_tells_how_it_was_got_and_what_became_of_it() {
    let mut table = played("Ada=convener, Bo=observer", json!({}), &[("Ada", "CAST · creator · Bo")]);
    table.commit(table.room.admit(None, &member("Cy=critic"), table.now).unwrap());
    table.commit(table.room.reissue(&"Ada".into(), "Cy", table.now).unwrap());
    table.post("Ada", "REMOVE · Cy · lost the link").unwrap();
    assert_audit(
        &table,
        "Bo",
        json!({"members": [
            {"name": "Ada", "via": "account", "account": "ada"},
            {"name": "Bo", "via": "issued", "roles": ["creator"], "joined": 1},
            {"name": "Cy", "via": "invite", "joined": 3, "reissued": [4], "removed": {"seq": 5, "reason": "lost the link"}},
        ]}),
    );
}

#[test]
fn a_blind_answer_counts_only_for_its_author() {
    let table = played(
        "Ada=convener, Bo=creator, Cy=critic, Di=critic",
        json!({"blind": true}),
        &[("Bo", "DRAFT 1: plan"), ("Cy", "CRITIQUE · draft 1\nMUST-FIX: No price.\nGOOD: Short.")],
    );
    assert_audit(&table, "Cy", json!({"sealed": 0, "runs": [{"items": [{"id": "r1/Cy"}]}]}));
    let unknown = json!({"sealed": ["Cy"], "objected": [], "raised": 0});
    assert_audit(&table, "Ada", json!({"sealed": 1, "runs": [{"items": [], "rounds": [unknown]}]}));
}

#[test]
fn a_finding_is_open_until_a_later_draft_is_judged() {
    let table = played(
        "Ada=convener, Bo=creator, Cy=critic",
        json!({"preset": "decision"}),
        &[
            ("Bo", "DRAFT 1\nOne."),
            ("Cy", "DECISION · draft 1 · weak\n[top] Add a date."),
            ("Bo", "DRAFT 2\nTwo."),
            ("Cy", "DECISION · draft 2 · weak\nAdd a price."),
        ],
    );
    assert_audit(
        &table,
        "Bo",
        json!({"runs": [{"items": [
            {"id": "r1/Cy/1", "severity": "major", "at": "top", "open": false, "diff": {"from": 1, "to": 2}},
            {"id": "r2/Cy/1", "text": "Add a price.", "open": true, "diff": null},
        ]}]}),
    );
}
