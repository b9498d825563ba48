//! One criterion's result, from a list item or a table's row.

use super::{
    header::opens_with_result,
    headline::after_fail,
    label::without_sign,
    line::{is_space, trim, undressed, unmarked},
    words::{is_colon, is_nothing, result, split_field, word},
};
use crate::message::Scored;

/// `Coverage: PASS — the reason`. None when it holds no plain PASS or FAIL.
pub(super) fn read(text: &str) -> Option<Scored> {
    let signless = without_sign(text);
    let crossed = text[..text.len() - signless.len()].contains('❌');
    let text = undressed(signless);
    let (mut rest, mut after_colon) = (&*text, false);
    // A name may hold a separator or two of its own.
    for _ in 0..8 {
        let (field, separator, after) = split_field(rest)?;
        let is_another_word = rest.len() < text.len() && after_colon && !field.contains(char::is_lowercase);
        if is_another_word || (after_colon && !is_colon(separator) && separator != ',') {
            return None;
        }
        if opens_with_result(after) && separator != ',' {
            let (pass, reason) = result_and_reason(after).filter(|(pass, _)| !(crossed && *pass))?;
            return scored(&text[..text.len() - rest.len() + field.len()], pass, reason);
        }
        (rest, after_colon) = (after, after_colon || is_colon(separator));
    }
    None
}

fn scored(name: &str, pass: bool, reason: String) -> Option<Scored> {
    let name = without_sign(name).trim_matches(|c| is_space(c) || matches!(c, '*' | '`'));
    let name = [('[', ']'), ('_', '_')]
        .iter()
        .find_map(|&(open, close)| name.strip_prefix(open)?.strip_suffix(close))
        .unwrap_or(name);
    let name = trim(name).to_owned();
    (!name.is_empty()).then(|| Scored { name, pass, reason: Some(reason).filter(|reason| !is_nothing(reason)) })
}

fn result_and_reason(text: &str) -> Option<(bool, String)> {
    if let Some(pass) = result(text) {
        return Some((pass, String::new()));
    }
    let text = unmarked(text);
    if let Some(reason) = after_fail(&text).filter(|reason| reason.starts_with('(')) {
        return Some((false, reason.to_owned()));
    }
    let (at, mark) = text.char_indices().find(|(_, c)| "—–-:：.。·".contains(*c))?;
    let reason = &text[at + mark.len_utf8()..];
    let stands_apart =
        !matches!(mark, '-' | '.') || reason.is_empty() || reason.starts_with([' ', '\u{a0}', '\t', '-', '*']);
    let reason = if mark == '-' { reason.trim_start_matches('-') } else { reason };
    // In `✅ **PASS:** reason` the emphasis closes after the mark.
    let reason = trim(if text[..at].matches("**").count() % 2 == 1 { reason.trim_start_matches('*') } else { reason });
    let pass = result(&text[..at])
        .filter(|&pass| stands_apart && result(reason) != Some(!pass) && !reason.starts_with(".."))?;
    Some((pass, reason.to_owned()))
}

pub(super) fn cells(row: &str) -> Vec<String> {
    let row = row.replace("\\|", "\0");
    row.trim_matches('|').split('|').map(|cell| trim(cell).replace('\0', "|")).collect()
}

/// The `|---|---|` under a table's heading.
pub(super) fn is_ruling_row(row: &str) -> bool {
    row.contains('|') && row.contains('-') && row.chars().all(|c| is_space(c) || "|-:".contains(c))
}

/// A row with a name and exactly one result. Its other cells are the reason.
pub(super) fn from_row(row: &str) -> Option<Scored> {
    let cells = cells(row);
    let is_numbering = |cell: &&String| word(cell).chars().all(|c| c.is_ascii_digit());
    let mut cells = cells.iter().skip_while(is_numbering);
    let name = cells.next()?;
    let (mut pass, mut reason) = (None, Vec::new());
    for cell in cells.filter(|cell| !cell.is_empty()) {
        match (pass, result_and_reason(cell)) {
            (None, Some((word, more))) => {
                pass = Some(word);
                reason.extend(Some(more).filter(|more| !more.is_empty()));
            }
            (Some(_), Some((_, more))) if more.is_empty() => return None,
            _ => reason.push(cell.clone()),
        }
    }
    scored(name, pass?, reason.join(" — "))
}
