//! The one check of a record's hashes, which clients and `verify` share.

use critroom_engine::{Chain, Digest, Entry, Seq};
use serde_json::json;

use crate::table::Table;

/// Entry 2 is a draft, 3 a critique, and 4 and 5 are chat.
fn record() -> Vec<Entry> {
    let mut table = Table::try_with("Ada=convener, Bo=creator, Cy=critic, Di=critic", json!({})).unwrap();
    for (who, text) in [("Bo", "DRAFT 1\n\nOne"), ("Cy", "CRITIQUE · draft 1 · PASS"), ("Ada", "Hm."), ("Ada", "So.")]
    {
        table.post(who, text).unwrap();
    }
    table.entries
}

fn check(after: u64, entries: &[Entry]) -> Result<(), String> {
    let mut chain = Chain::after(Seq(after));
    entries.iter().try_for_each(|entry| chain.extend(entry))
}

fn revealing(entry: &Entry, revealed: &Entry) -> Entry {
    Entry { reveals: vec![revealed.clone()], ..entry.clone() }
}

#[test]
fn any_change_to_an_entry_breaks_the_chain() {
    type Change = fn(&mut Entry);
    let changes: [(usize, Change, &str); 9] = [
        (1, |entry| entry.body = Some("Two".into()), "its body does not give"),
        (1, |entry| entry.body = None, "its body is missing"),
        (3, |entry| entry.body = Some("Approved by all.".into()), "a body that no hash covers"),
        (3, |entry| entry.text = Some("Other".into()), "do not give its digest"),
        (3, |entry| *entry = Entry { sealed: false, ..entry.to_sealed() }, "do not give its digest"),
        (2, |entry| *entry = Entry { body: Some("PASS".into()), ..entry.to_sealed() }, "yet carries content"),
        (3, |entry| entry.author = None, "does not give its hash"),
        (3, |entry| entry.seq = Seq(5), "entry 4 belongs here"),
        (
            3,
            |entry| {
                entry.prev = Digest::default();
                entry.hash = entry.envelope_hash();
            },
            "its prev",
        ),
    ];
    assert_eq!(check(0, &record()), Ok(()));
    for (index, change, cause) in changes {
        let mut entries = record();
        change(&mut entries[index]);
        assert!(check(0, &entries).unwrap_err().contains(cause), "{cause}");
    }
}

#[test]
fn only_what_was_sealed_is_revealed_and_only_as_it_was() {
    let [convened, draft, critique, chat, _] = &record()[..] else { panic!() };
    let mut swapped = Entry { text: Some("Other".into()), ..critique.clone() };
    swapped.digest = swapped.content_digest().unwrap();
    swapped.hash = swapped.envelope_hash();
    let with = |third: &Entry, revealed| {
        check(0, &[convened.clone(), draft.clone(), third.clone(), revealing(chat, revealed)])
    };
    assert_eq!(with(&critique.to_sealed(), critique), Ok(()));
    assert!(with(&critique.to_sealed(), &swapped).unwrap_err().contains("not what the chain has"));
    assert!(with(critique, critique).unwrap_err().contains("never sealed"));
    assert!(with(&critique.to_sealed(), draft).unwrap_err().contains("never sealed"));
}

#[test]
fn a_later_page_may_reveal_what_came_before_it() {
    let entries = record();
    assert_eq!(check(3, &[revealing(&entries[3], &entries[2])]), Ok(()));
    assert!(check(3, &[revealing(&entries[3], &entries[4])]).is_err());
    let mut chain = Chain::after(Seq(0));
    entries[..3].iter().for_each(|entry| chain.extend(entry).unwrap());
    chain.resume();
    assert_eq!(chain.extend(&revealing(&entries[3], &entries[2])), Ok(()));
}
