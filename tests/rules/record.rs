//! The record's hashes, and what a replay makes of a forged one.

use critroom_engine::{Digest, Entry};
use serde_json::{Value, json};

use crate::{
    player::{KINDS, Player},
    table::{Table, replay},
};

fn finished() -> Table {
    let mut table = Table::try_with("Ada=convener, Bo=creator, Cy=critic, Ольга=critic", json!({})).unwrap();
    table.post("Bo", "DRAFT 1\nFirst words").unwrap();
    table.post("Cy", "CRITIQUE · draft 1\nMUST-FIX: No \"sum\" \\ 🥧.\nGOOD: Short.").unwrap();
    table.post("Ольга", "CRITIQUE · draft 1 · PASS").unwrap();
    table.post("Ada", "Tabs\tand \u{7f} and \u{2028} and \u{1} too.").unwrap();
    table.post("Ada", "STOP").unwrap();
    table
}

#[test]
fn hashes_are_those_of_the_canonical_json() {
    for entry in finished().entries {
        let whole = json!(entry);
        let hash_of = |keys: &[&str]| {
            let object: Value = keys.iter().map(|&key| (key, whole[key].clone())).collect();
            Digest::of(serde_json_canonicalizer::to_vec(&object).unwrap())
        };
        assert_eq!(entry.hash, hash_of(&["v", "room", "seq", "at", "run", "author", "kind", "prev", "digest"]));
        assert_eq!(entry.digest, hash_of(&["id", "text", "data"]));
    }
}

#[test]
fn a_forged_record_is_at_fault_where_it_was_forged() {
    type Forgery = fn(&mut Vec<Entry>);
    let forgeries: [(&str, Forgery); 8] = [
        ("entry 8", |entries| entries[7].data.as_mut().unwrap()["approved"] = true.into()),
        ("entry 5", |entries| _ = entries.remove(3)),
        ("entry 3", |entries| entries[2].text = Some("CRITIQUE · draft 1 · Cy · PASS".into())),
        ("entry 3", |entries| entries[2].author = Some("Bo".into())),
        ("entry 3", |entries| entries[2] = entries[2].to_sealed()),
        ("entry 2", |entries| entries[1].body = Some("Other words".into())),
        ("entry 6", |entries| entries[5].run = 2),
        ("the record stops before the done", |entries| _ = entries.pop()),
    ];
    for (fault, forge) in forgeries {
        let mut entries = finished().entries;
        forge(&mut entries);
        let found = replay(&entries).unwrap_err();
        assert!(found.starts_with(fault), "wanted {fault}, got {found}");
    }
}

#[test]
fn no_entry_can_be_hidden_behind_a_seal_that_the_rules_do_not_make() {
    for (kind, seed) in KINDS.into_iter().flat_map(|kind| (0..2).map(move |seed| (kind, seed))) {
        let mut player = Player::new(kind, seed);
        (0..30).for_each(|_| player.step());
        let table = &player.table;
        // The observer's copy has every seal that the rules make, so any further one is false.
        let Some(observer) = table.room.members().find(|member| member.name.as_str() == "Ob") else { continue };
        let shown = table.entries_for(observer.name.as_str());
        for (index, entry) in shown.iter().enumerate().filter(|(_, entry)| !table.room.is_secret(entry.seq)) {
            let mut forged = shown.clone();
            forged[index] = entry.to_sealed();
            assert!(replay(&forged).is_err(), "{kind}, seed {seed}: entry {} ({})", entry.seq, entry.kind);
        }
    }
}

#[test]
fn a_copy_that_was_saved_as_it_came_holds_the_answers_that_a_round_s_end_revealed() {
    let mut table = Table::try_with("Ada=convener, Bo=creator, Cy=critic", json!({"blind": true})).unwrap();
    table.post("Bo", "DRAFT 1: plan").unwrap();
    table.post("Cy", "CRITIQUE · draft 1 · PASS").unwrap();
    let mut copy = table.entries.clone();
    copy[2] = copy[2].to_sealed();
    assert!(replay(&copy).unwrap_err().contains("entry 3 of that round is sealed"));
    copy[3].reveals.push(table.entries[2].clone());
    assert!(replay(&copy).is_ok());
}
