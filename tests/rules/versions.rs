//! Each run keeps the version of the rules that it began with, and a room folds in nothing that it cannot read.

use critroom_engine::{Code, Entry, Rules, Unreadable};
use serde_json::json;

use crate::table::{Table, replay};

const CAST: &str = "Ada=convener, Bo=creator, Cy=critic";

#[test]
fn a_new_run_is_played_by_today_s_rules_whatever_the_last_was() {
    let mut table = Table::try_with(CAST, json!({})).unwrap().by_rules(Rules::ONE);
    table.post("Ada", "STOP").unwrap();
    table.post("Ada", "CONVENED").unwrap();
    let rules = |entry: &Entry| entry.data.as_ref().unwrap()["rules"].clone();
    assert_eq!([&table.entries[0], &table.entries[3]].map(rules), [json!(1), json!(2)]);
    replay(&table.entries).unwrap();
}

#[test]
fn a_quote_is_judged_and_placed_by_the_rules_of_its_run() {
    let critique = |rules, at: &str| {
        let mut table = Table::try_with(CAST, json!({})).unwrap().by_rules(rules);
        table.post("Bo", "DRAFT 1\nPay in 10–15 days. She is not able. Pay now.").unwrap();
        let posted = table.post("Cy", &format!("CRITIQUE · draft 1\nMUST-FIX: Say when.\n{at}\nGOOD: Short."));
        posted.map_err(|refusal| refusal.code)?;
        replay(&table.entries).unwrap();
        let Entry { data, text, .. } = &table.entries[2];
        let occurrence = data.as_ref().unwrap().get("occurrence").cloned();
        let view = table.room.view(&"Bo".into(), Default::default()).unwrap();
        assert_eq!(json!(view.ledger[0]).get("occurrence"), occurrence.as_ref());
        Ok((text.as_ref().unwrap().lines().nth(2).unwrap().to_owned(), occurrence))
    };
    let unplaced = |quote: &str| Ok((format!("AT: \"{quote}\""), None));
    let second = Ok(("AT (occurrence 2): \"Pay\"".to_owned(), Some(json!(2))));
    for (at, by_one, today) in [
        ("AT: 10-15 days", Err(Code::QuoteNotFound), unplaced("10-15 days")),
        ("AT: is notable", unplaced("is notable"), Err(Code::QuoteNotFound)),
        ("**At (Occurrence 2):** Pay", unplaced("Pay"), second),
        ("AT (occurrence 3): Pay", unplaced("Pay"), Err(Code::QuoteNotFound)),
        ("AT (line 3): Pay", unplaced("Pay"), unplaced("Pay")),
    ] {
        assert_eq!((critique(Rules::ONE, at), critique(Rules::CURRENT, at)), (by_one, today), "{at}");
    }
}

#[test]
fn an_entry_that_cannot_be_read_changes_nothing_and_says_why() {
    type Change = fn(&mut Entry);
    fn set(entry: &mut Entry, pointer: &str, value: serde_json::Value) {
        *entry.data.as_mut().unwrap().pointer_mut(pointer).unwrap() = value;
    }
    let changes: [(Change, &str); 7] = [
        (|entry| entry.v = 2, "format v2"),
        (|entry| entry.kind = "amended".into(), "kind \"amended\""),
        (|entry| set(entry, "/rules", json!(99)), "version 99 of the rules"),
        (|entry| set(entry, "/pattern", json!("debate")), "no convened entry"),
        (|entry| entry.data.as_mut().unwrap()["settings"]["quorum"] = json!(2), "no convened entry"),
        // A loop that lacks a setting is no circle.
        (|entry| _ = entry.data.as_mut().unwrap()["settings"].as_object_mut().unwrap().remove("vote"), "no convened"),
        (|entry| *entry = entry.to_sealed(), "no convened entry"),
    ];
    let mut table = Table::try_with(CAST, json!({"preset": "decision"})).unwrap();
    table.post("Ada", "STOP").unwrap();
    let before = table.room.clone();
    table.post("Ada", "CONVENED").unwrap();
    for (change, cause) in changes {
        let (mut room, mut entry) = (before.clone(), table.entries[3].clone());
        change(&mut entry);
        let why = room.apply(&entry).unwrap_err().to_string();
        assert!(why.contains(cause) && room == before, "{why}");
    }
}

#[test]
fn an_entry_of_the_other_pattern_cannot_be_read() {
    let [mut circle, mut critic_loop] =
        [json!({}), json!({"preset": "decision"})].map(|settings| Table::try_with(CAST, settings).unwrap());
    circle.post("Bo", "DRAFT 1: plan").unwrap();
    critic_loop.post("Bo", "DRAFT 1: plan").unwrap();
    let mut room = circle.room.clone();
    critic_loop.post("Cy", "DECISION · draft 1 · Cy · good").unwrap();
    assert_eq!(room.apply(&critic_loop.entries[2]), Err(Unreadable::Data("verdict".into())));
}

#[test]
fn a_field_replays_in_either_of_its_layouts_and_in_no_other_words() {
    let mut table = Table::try_with(CAST, json!({})).unwrap();
    table.post("Bo", "DRAFT 1: plan").unwrap();
    table.post("Cy", "CRITIQUE · draft 1 · PASS\nSUGGEST: one; two").unwrap();
    for (suggestions, replays) in [("SUGGEST:\n- one\n- two", true), ("SUGGEST:\n- one; two", false)] {
        table.entries[2].text = Some(format!("CRITIQUE · draft 1 · Cy · PASS\n{suggestions}"));
        assert_eq!(replay(&table.entries).is_ok(), replays, "{suggestions}");
    }
}

#[test]
fn a_took_is_held_to_the_draft_that_was_reviewed_and_in_rules_1_to_the_last() {
    for (rules, refused, accepted) in [(Rules::CURRENT, "First", "Second"), (Rules::ONE, "Second", "First")] {
        let mut table = Table::try_with(CAST, json!({})).unwrap().by_rules(rules);
        let must_fix = |draft, what| format!("CRITIQUE · draft {draft}\nMUST-FIX: No {what}.\nGOOD: Short.");
        for (draft, critique) in [
            ("DRAFT 1\n\nFirst", must_fix(1, "date")),
            ("DRAFT 2\nTook Cy: dated.\n\nSecond", must_fix(2, "owner")),
            ("FINAL · draft 1", must_fix(1, "price")),
        ] {
            table.post("Bo", draft).unwrap();
            table.post("Cy", &critique).unwrap();
        }
        let mut send = |text| table.post("Bo", &format!("DRAFT 3\nTook Cy: priced.\n\n{text}")).map_err(|no| no.code);
        assert_eq!((send(refused), send(accepted)), (Err(Code::UnchangedDraft), Ok(Vec::new())));
    }
}
