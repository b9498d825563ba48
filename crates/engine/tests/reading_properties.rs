//! Seeded properties of the reader, on messages that are built from the forms' own pieces.

use critroom_engine::{Code, Message, limits, read, spell, wire::Post};
use proptest::{collection::vec, prelude::*, sample::select, test_runner::RngSeed};
use serde_json::{Value, json};

const HEADERS: &[&str] = &[
    "CRITIQUE · draft 1 · Cy",
    "CRITIQUE · draft 1 · Cy · PASS",
    "DRAFT 1",
    "DRAFT 2: plan",
    "FINAL · draft 2",
    "VERDICT: PASS",
    "## Verdict: FAIL",
    "DECISION · draft 1 · Cy · weak",
    "EVIDENCE · draft 1 · tests · FAIL",
    "CHANGES · draft 1",
    "DONE",
    "STOP",
    "JOINING · critic",
    "",
];

/// Whole lines, then what lines are made of.
const PIECES: &[&str] = &[
    "\nMUST-FIX: No date.",
    "\nGOOD: Short.",
    "\nSUGGEST: ",
    "\nAT: ",
    "\nTook Cy: it",
    "\nDeclined: ",
    "\nChange note",
    "\n## Score: 90",
    "\n## Blockers\n1. It leaks",
    "\n## Evidence checked\nRead it.",
    "\nCRITERION SCORES:\n- Use: PASS",
    "\nREQUIRED IMPROVEMENTS:\n- Redo",
    "\nSOURCES:",
    "\noutcome: abandoned",
    "\n",
    "\n\n",
    "\r\n",
    "\n- ",
    "\n1. ",
    "\n```",
    "\n| a | PASS |",
    " ",
    " · ",
    ": ",
    "; ",
    ". ",
    " - ",
    "Â·",
    "**",
    "_",
    "`",
    "\"",
    "'",
    "(",
    ")",
    "[",
    "]",
    "<",
    ">",
    "#",
    "PASS",
    "FAIL",
    "none",
    "SECURITY",
    "word",
    "Word",
    "é",
    "李。",
    "２",
    "✅",
    "\u{1b}[1m",
    "\u{1b}",
    "\u{feff}",
    "<think>",
    "</think>",
];

fn sent() -> impl Strategy<Value = String> {
    (select(HEADERS), vec(select(PIECES), 0..12)).prop_map(|(header, pieces)| header.to_owned() + &pieces.concat())
}

/// What a form's field may hold: any pieces, on one line.
fn awkward() -> impl Strategy<Value = String> {
    vec(select(PIECES), 1..4).prop_map(|pieces| pieces.concat().replace(['\r', '\n'], ""))
}

fn ordinary() -> impl Strategy<Value = String> {
    let words = [
        "the", "a; b", "(see 2)", "`x;y`", "**bold**", "\"so\"", "it's", "e.g.", "note:", "→", "-", "·", "[1]", "李",
        "5\"", "pass",
    ];
    vec(select(words.to_vec()), 1..6).prop_map(|words| format!("Fix {}", words.join(" ")))
}

fn structured<S: Strategy<Value = String>>(field: impl Fn() -> S) -> impl Strategy<Value = Value> {
    (0..6, vec(field(), 5)).prop_map(|(form, texts)| {
        let [a, b, c, d, e] = &texts[..] else { unreachable!() };
        let findings = json!([{"severity": "major", "text": a}, {"severity": "nit", "location": "top", "text": b}]);
        let (kind, data) = match form {
            0 => ("critique", json!({"draft": 1, "must_fix": a, "at": b, "suggest": [c, d], "good": e})),
            1 => ("draft", json!({"draft": 2, "label": a, "answers": [{"to": "Cy", "took": true, "text": b}, {"took": false, "text": c}]})),
            2 => ("verdict", json!({"pass": false, "criteria": [{"name": "Use", "pass": false, "reason": c}], "findings": findings, "sources": [d]})),
            3 => ("verdict", json!({"pass": false, "score": 70, "findings": findings, "evidence": c})),
            4 => ("verdict", json!({"draft": 1, "state": "weak", "findings": [{"text": a}], "sources": [b]})),
            _ => ("change_request", json!({"draft": 1, "directives": [a, b]})),
        };
        json!({"kind": kind, "data": data})
    })
}

fn read_back(message: &Message) -> Message {
    let body = if matches!(message, Message::Draft(_)) { "\n\nText." } else { "" };
    read::text(&(spell::message(message) + body)).unwrap().message
}

fn config() -> ProptestConfig {
    ProptestConfig { cases: 3000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() }
}

proptest! {
    #![proptest_config(config())]

    #[test]
    fn any_text_is_read_or_refused_with_a_hint(header in select(HEADERS), text in any::<String>(), line in any::<String>()) {
        let read = read::text(&format!("{header}{text}\n{line}"));
        prop_assert!(read.err().is_none_or(|refusal| refusal.hint.is_some()));
    }

    #[test]
    fn canonical_text_reads_back_to_the_same_data(sent in sent()) {
        // The optional fields of JOINING and LEAVING are told apart only once a room has filled the name in.
        if let Ok(reading) = read::text(&sent) && !matches!(reading.message, Message::Chat(_) | Message::Joining(_) | Message::Leaving(_)) {
            prop_assert_eq!(read_back(&reading.message), reading.message);
        }
    }

    #[test]
    fn no_structured_post_is_spelled_as_another(post in structured(awkward)) {
        if let Ok(reading) = read::post(&serde_json::from_value::<Post>(post).unwrap()) {
            prop_assert_eq!(read_back(&reading.message), reading.message);
        }
    }

    #[test]
    fn ordinary_words_are_accepted_in_every_field(post in structured(ordinary)) {
        let reading = read::post(&serde_json::from_value::<Post>(post).unwrap());
        prop_assert!(reading.is_ok(), "{reading:?}");
    }

    #[test]
    fn nothing_passes_that_does_not_say_so(pieces in vec(select(PIECES), 0..12), header in select(HEADERS)) {
        let sent = (header.to_owned() + &pieces.concat()).replace("PASS", "FAIL").replace("none", "one");
        if let Ok(reading) = read::text(&sent) {
            prop_assert_ne!(&reading.understood().data["pass"], true);
        }
    }

    #[test]
    fn a_body_is_kept_byte_for_byte(pieces in vec(select(PIECES), 0..12), number in 1..3) {
        let body = format!("Text{}", pieces.concat()).replace("Change note", "Note");
        prop_assert_eq!(read::text(&format!("DRAFT {number}\n{body}")).unwrap().body, Some(body));
    }
}

#[test]
fn a_message_and_a_body_each_have_their_own_limit() {
    let code = |sent: String| read::text(&sent).err().map(|refusal| refusal.code);
    let (message, body) = ("x".repeat(limits::MESSAGE_BYTES), "é".repeat(limits::BODY_BYTES / 2));
    assert_eq!(code(message.clone()), None);
    assert_eq!(code(format!("DRAFT 2: plan\nTook Cy: it\n\n{body}")), None);
    for sent in [
        format!("{message}x"),
        format!("DRAFT 1\n{body}x"),
        format!("DRAFT 1: {message}\nText"),
        format!("STOP · {message}"),
    ] {
        assert_eq!(code(sent), Some(Code::TooLarge));
    }
}
