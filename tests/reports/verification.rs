//! Every honest record verifies, no edited one does, and a file that is no record is told why.

use critroom_engine::{Digest, Seq};
use critroom_reports::{
    export::Format,
    verify::{self, Report},
};
use rand::{RngExt, SeedableRng, rngs::StdRng, seq::IndexedRandom};
use serde_json::{Value, json};

use crate::{exported, played, random_rooms, table::Table};

fn report(file: impl AsRef<[u8]>, head: Option<Digest>) -> Report {
    verify::record(file.as_ref(), head, &[]).unwrap()
}

fn file(entries: &[Value]) -> String {
    entries.iter().map(|entry| format!("{entry}\n")).collect()
}

fn values(table: &Table) -> Vec<Value> {
    table.entries.iter().map(|entry| json!(entry)).collect()
}

fn finished() -> Table {
    played(
        "Ada=convener, Bo=creator, Cy=critic",
        json!({}),
        &[("Bo", "DRAFT 1\nGröße"), ("Cy", "CRITIQUE · draft 1 · PASS")],
    )
}

#[test]
fn every_member_s_export_of_random_play_verifies_and_owns_up_to_its_seals() {
    let (mut whole, mut partial) = (0, 0);
    for table in random_rooms(4, 60) {
        for member in table.room.members().take(3).map(|member| member.name.as_str()) {
            let report = report(exported(&table, member, Format::Jsonl), Some(table.room.head_hash()));
            assert!(report.is_sound(), "{report:?}");
            assert_eq!(
                report.sealed_from,
                table.entries_for(member).iter().find(|entry| entry.sealed).map(|entry| entry.seq)
            );
            *if report.sealed == 0 { &mut whole } else { &mut partial } += 1;
        }
    }
    assert!(whole > 10 && partial > 5, "{whole} whole and {partial} with seals");
}

/// The JSON pointer of every value that holds no others.
fn leaves(value: &Value, pointer: String) -> Vec<String> {
    let inner: Vec<String> = match value {
        Value::Object(fields) => {
            fields.iter().flat_map(|(key, field)| leaves(field, format!("{pointer}/{key}"))).collect()
        }
        Value::Array(items) => {
            items.iter().enumerate().flat_map(|(at, item)| leaves(item, format!("{pointer}/{at}"))).collect()
        }
        _ => Vec::new(),
    };
    if inner.is_empty() { vec![pointer] } else { inner }
}

/// The least change that leaves a value of the same shape, so that it is the hashes which must notice.
fn nudged(value: &Value) -> Value {
    match value {
        Value::Bool(set) => json!(!set),
        Value::Number(number) => json!(number.as_u64().unwrap() + 1),
        Value::String(text) => match text.rfind(|c: char| c.is_ascii_digit()) {
            Some(at) => json!(format!("{}{}{}", &text[..at], u8::from(text[at..].starts_with('0')), &text[at + 1..])),
            None => json!(format!("{text}x")),
        },
        Value::Array(_) => json!(["x"]),
        _ => json!("x"),
    }
}

#[test]
fn changing_any_one_hashed_field_fails_at_that_line() {
    let mut rng = StdRng::seed_from_u64(1);
    for table in random_rooms(2, 25) {
        let entries = values(&table);
        let drafts: Vec<usize> = (0..entries.len()).filter(|&at| entries[at]["body"].is_string()).collect();
        for at in
            [rng.random_range(0..entries.len()), rng.random_range(1..entries.len()), *drafts.choose(&mut rng).unwrap()]
        {
            let before = file(&entries[..at]);
            for pointer in leaves(&entries[at], String::new()) {
                let mut edited = entries[at].clone();
                let field = edited.pointer_mut(&pointer).unwrap();
                *field = nudged(field);
                let report = report(format!("{before}{edited}\n"), None);
                let line = report.chain.as_ref().or(report.unreadable.as_ref()).map(|fault| fault.line);
                assert!(line == Some(at as u64 + 1) && !report.is_sound(), "{pointer} of {edited}: {report:?}");
            }
        }
    }
}

#[test]
fn a_rehashed_record_has_a_whole_chain_and_broken_rules() {
    let mut table =
        played("Ada=convener, Bo=creator, Cy=critic", json!({}), &[("Bo", "DRAFT 1: plan"), ("Ada", "STOP")]);
    let anchor = table.room.head_hash();
    let done = table.entries.last_mut().unwrap();
    done.data.as_mut().unwrap()["approved"] = json!(true);
    done.digest = done.content_digest().unwrap();
    done.hash = done.envelope_hash();
    let report = report(file(&values(&table)), Some(anchor));
    assert_eq!((report.chain, report.rules.unwrap().entry, report.anchored_at), (None, Some(Seq(4)), None));
}

#[test]
fn what_no_hash_covers_cannot_be_slipped_in() {
    let table = finished();
    let edits: [fn(&mut [Value]); 4] = [
        |entries| entries[2]["body"] = json!("A note that nobody wrote."),
        |entries| entries[2]["sealed"] = json!(true),
        |entries| entries[1]["body"] = Value::Null,
        |entries| ["id", "text", "data"].into_iter().for_each(|key| entries[2][key] = Value::Null),
    ];
    for edit in edits {
        let mut entries = values(&table);
        edit(&mut entries);
        assert!(!report(file(&entries), None).is_sound(), "{}", file(&entries));
    }
    let twice = file(&values(&table)).replace(r#""approved":"#, r#""approved":false,"approved":"#);
    assert!(report(twice, None).unreadable.unwrap().cause.contains("twice"));
}

#[test]
fn a_file_that_has_been_through_an_editor_still_verifies() {
    let reordered = values(&finished()).into_iter().map(|entry| {
        let fields = entry.as_object().unwrap().iter().rev().map(|(key, value)| format!("{key:?} : {value}"));
        format!(" {{ {} }}\t", fields.collect::<Vec<_>>().join(", ").replace('ö', "\\u00f6"))
    });
    let report = report(format!("\u{feff}\r\n{}", reordered.collect::<Vec<_>>().join("\r\n\r\n")), None);
    assert!(report.is_sound() && report.ending.unwrap().end.approved);
}

#[test]
fn a_file_that_is_no_record_is_named_with_its_line() {
    let table = finished();
    let whole = file(&values(&table));
    let mut later = values(&table);
    later[1] = json!({"v": 2, "shape": "another"});
    let latin1: Vec<u8> = whole.chars().map(|c| c as u8).collect();
    for (bytes, line, cause) in [
        (whole[..whole.len() - 20].into(), 5, "cut off"),
        (file(&later).into(), 2, "format v2"),
        (Vec::new(), 1, "no entries"),
        (latin1, 1, "not UTF-8"),
        (json!(table.entries).to_string().into(), 1, "JSON array"),
        (format!("{:#}", json!(table.entries[0])).into(), 1, "several lines"),
        (b"\n{\"v\": 1}".into(), 2, "missing field"),
        (exported(&table, "Ada", Format::Txt).into(), 1, "txt export"),
        (exported(&table, "Ada", Format::Md).into(), 1, "Markdown"),
        (exported(&table, "Ada", Format::Html).into(), 1, "HTML"),
        (exported(&table, "Ada", Format::Csv).into(), 1, "csv export"),
    ] {
        let fault = report(bytes, None).unreadable.unwrap();
        assert!(fault.line == line && fault.cause.contains(cause), "{cause}: {fault:?}");
    }
    let cut_between_lines = report(file(&values(&table)[..3]), None).rules.unwrap();
    assert!(cut_between_lines.cause.contains("stops before"), "{cut_between_lines:?}");
}
