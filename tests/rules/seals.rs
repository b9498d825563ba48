//! Seals over time: who loses sight of what, and the texts that are kept beside the record.

use critroom_engine::{Name, Seq};
use serde_json::json;

use crate::table::{Table, loop_settings, replay};

fn hidden() -> Table {
    let rubric = json!([{"name": "Rigour", "asks": "Sums agree"}]);
    Table::try_with("Ada=convener, Bo=creator, Cy=critic, Di=critic", json!({"preset": "rubric", "rubric": rubric}))
        .unwrap()
}

#[test]
fn a_critic_who_leaves_sees_nothing_new_and_as_creator_nothing_at_all() {
    let mut table = hidden();
    table.post("Di", "LEAVING · critic · Di").unwrap();
    table.post("Bo", "DRAFT 1: menu").unwrap();
    table
        .post("Cy", "VERDICT: FAIL\nCRITERION SCORES:\n- Rigour: FAIL — careless\nREQUIRED IMPROVEMENTS:\n- Redo it.")
        .unwrap();
    assert!(!table.known_to("Di").contains("careless"));
    table.post("Bo", "LEAVING · creator · Bo").unwrap();
    table.post("Ada", "CAST · creator · Di").unwrap();
    assert!(!table.known_to("Di").contains("Rigour"));
}

#[test]
fn changing_settings_never_shows_a_hidden_rubric() {
    let mut table = hidden();
    table.change(json!({"max_rounds": 4})).unwrap();
    assert!(loop_settings(&table.view("Cy").settings).is_some_and(|own| own.guidance.rubric.len() == 1));
    table.post("Ada", "STOP").unwrap();
    table.change(json!({"rubric": [{"name": "Zeal", "asks": "Keen"}]})).unwrap();
    table.post("Ada", "CONVENED").unwrap();
    assert!(table.known_to("Cy").contains("Zeal"));
    assert!(!table.known_to("Bo").contains("Zeal") && !table.known_to("Bo").contains("Rigour"));
    replay(&table.entries).unwrap();
}

#[test]
fn what_was_sent_or_refused_in_a_blind_round_is_sealed_with_it() {
    let mut table = Table::try_with("Ada=convener, Bo=creator, Cy=critic, Di=critic", json!({"blind": true})).unwrap();
    table.post("Bo", "DRAFT 1: plan").unwrap();
    table.post("Cy", "critique draft 1, pass").unwrap();
    let (cy, seq) = (Name::from("Cy"), Seq(3));
    let readers = |table: &Table| {
        ["Ada", "Bo", "Cy"].map(|reader| {
            let sent = table.room.may_see_as_sent(&reader.into(), &cy, seq);
            assert_eq!(sent, table.room.may_see_refused(&reader.into(), &cy, Seq(2)));
            sent
        })
    };
    assert_eq!(readers(&table), [false, false, true]);
    table.post("Di", "ABSTAIN").unwrap();
    assert_eq!(readers(&table), [true, false, true]);
}
