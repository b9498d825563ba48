//! A verdict's headline: its word, and the header that ties it to a draft.

use super::{
    Notes,
    header::Header,
    label::{Value, without_sign},
    line::Line,
    section::Section,
    topic::Topic,
    verdict::ambiguous,
    words::{self, excerpt, fields, is_placeholder, keyword, mentions, result, skip_dress},
};
use crate::{Code, DraftNumber, Name, Refusal};

/// `PASS | FAIL`, `[PASS or FAIL]` or `<word>`.
fn is_template(word: &str) -> bool {
    let mut words = word.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
    let only_the_choice = words.all(|word| ["pass", "fail", "or"].iter().any(|known| word.eq_ignore_ascii_case(known)));
    is_placeholder(word)
        || (only_the_choice && mentions(word, "pass") && mentions(word, "fail") && word.contains(['|', '/', 'o', 'O']))
}

pub(super) fn said(section: &Section) -> &str {
    section.value.pieces.first().map_or("", |piece| &piece.text)
}

/// The words after a plain FAIL, as in `FAIL (threshold: 85)`. None for `FAIL?` and `FAIL → PASS`.
pub(super) fn after_fail(text: &str) -> Option<&str> {
    let text = skip_dress(without_sign(skip_dress(text)));
    let tail = keyword(text, "fail").or_else(|| keyword(text, "failed"))?;
    let runs_on = tail.strip_prefix('-').unwrap_or(tail).starts_with(char::is_alphanumeric);
    let tail = tail.trim_start_matches(|c: char| c.is_whitespace() || "*_`.。!,;:—–-❌✖✗\u{fe0f}".contains(c));
    let is_a_choice = mentions(tail, "pass")
        && tail.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).count() <= 2;
    (!runs_on && !is_a_choice && !tail.starts_with('?')).then_some(tail)
}

/// The draft and critic that a header names. A header that carries the word too becomes a verdict line.
pub(super) fn tie(lines: &[Line], sections: &mut [Section]) -> Result<(Option<DraftNumber>, Option<Name>), Refusal> {
    const FORM: &str =
        "The first line is VERDICT · draft 1 · your name, and VERDICT: PASS or VERDICT: FAIL follows it.";
    let mut tied = None;
    for section in sections.iter_mut().filter(|section| section.topic == Topic::Header) {
        let Some(header) = Header::of(&lines[section.at..]) else { continue };
        let fields = fields(&header.rest);
        let (name, word) = match fields.split_first() {
            Some((name, word)) if !(name.contains("PASS") || name.contains("FAIL") || result(name).is_some()) => {
                (Some(name), word)
            }
            _ => (None, &fields[..]),
        };
        let this = (Some(header.draft), name.map(|name| words::name(name, "critic", FORM)).transpose()?);
        if *tied.get_or_insert_with(|| this.clone()) != this {
            return Err(Refusal::new(Code::BadForm, "The message has two different VERDICT headers.")
                .hint(FORM)
                .field("draft"));
        }
        let below = Some(said(section)).filter(|below| !below.is_empty() && word != [*below]);
        let word = word.iter().copied().chain(below).collect::<Vec<_>>().join(" | ");
        if !word.is_empty() {
            (section.topic, section.value) = (Topic::Verdict, Value::new(&word));
        }
    }
    Ok(tied.unwrap_or_default())
}

/// Drops a template that was echoed before the real verdict.
pub(super) fn skip_template(lines: &[Line], sections: &mut Vec<Section>, notes: &mut Notes) {
    let is_word =
        |section: &Section, unfilled| section.topic == Topic::Verdict && is_template(said(section)) == unfilled;
    let Some(real) = sections.iter().position(|section| is_word(section, false)) else { return };
    let Some(echo) = sections[..real].iter().position(|section| is_word(section, true)) else { return };
    // Sections in between are the template's own only if they have blanks too. Otherwise they may hold a real blocker.
    let has_blank = |text: &str| {
        (text.contains('<') && text.contains('>'))
            || (text.contains('[') && text.ends_with(']'))
            || text.contains("PASS | FAIL")
    };
    let is_echoed = sections[echo..real].iter().any(|section| {
        section.topic != Topic::Verdict && section.value.pieces.iter().any(|piece| has_blank(&piece.text))
    });
    for section in sections.extract_if(echo..real, |section| is_echoed || section.topic == Topic::Verdict) {
        for text in section.value.pieces.iter().map(|piece| &piece.text) {
            let is_unfilled =
                is_placeholder(text) || ["PASS | FAIL", "PASS or FAIL"].iter().any(|choice| text.contains(choice));
            notes.excuse(lines[section.at].start, text);
            if !is_unfilled && !is_template(text) {
                notes.weigh(text);
            }
        }
    }
}

pub(super) fn headline(sections: &[Section]) -> Result<bool, Refusal> {
    let words = sections.iter().filter(|section| section.topic == Topic::Verdict).map(said);
    let mut pass = None;
    // A title such as `# Verdict` may stand above the verdict line.
    for word in words.filter(|word| !word.is_empty()) {
        let this = result(word)
            .or_else(|| after_fail(word).map(|_| false))
            .ok_or_else(|| ambiguous(format!("\"{}\" is neither a plain PASS nor a plain FAIL.", excerpt(word))))?;
        if *pass.get_or_insert(this) != this {
            return Err(ambiguous("One verdict line says PASS and another says FAIL."));
        }
    }
    pass.ok_or_else(|| ambiguous("The verdict says neither PASS nor FAIL."))
}
