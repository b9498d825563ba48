//! The messages that the README and the manual show are ones that the engine writes.

use critroom_engine::{read, spell};
use serde_json::json;

use crate::table::Table;

/// The fenced blocks of a page whose opening fence is followed by `language`.
fn blocks<'a>(page: &'a str, language: &str) -> Vec<&'a str> {
    let fenced = page.split("```").skip(1).step_by(2);
    fenced.filter_map(|block| block.strip_prefix(language)?.strip_prefix('\n')).map(str::trim_end).collect()
}

#[test]
fn the_readme_s_transcript_is_a_real_one() {
    let shown = blocks(include_str!("../../README.md"), "text")[0].replace("<room id>", "room-1");
    let shown: Vec<_> = shown.split("\n\n").collect();
    let mut table = Table::try_with("Ada=convener, Bo=creator, Cy=critic", json!({})).unwrap();
    for (who, text) in ["Bo", "Cy", "Bo", "Cy"].into_iter().zip(&shown) {
        table.post(who, text).unwrap();
    }
    let forms = table.entries.iter().filter(|entry| entry.author.is_some() || entry.kind == "done");
    assert_eq!(forms.map(|entry| entry.text.as_deref().unwrap()).collect::<Vec<_>>(), shown);
}

#[test]
fn the_manual_s_forms_are_canonical() {
    let mut forms = blocks(include_str!("../../docs/patterns.md"), "");
    forms.retain(|form| !form.starts_with("DONE"));
    assert_eq!(forms.len(), 7);
    for form in forms {
        let reading = read::text(form).unwrap();
        let body = reading.body.map(|body| format!("\n\n{body}")).unwrap_or_default();
        assert_eq!((spell::message(&reading.message) + &body, reading.warnings), (form.to_owned(), Vec::new()));
    }
}
