//! One finding of a verdict: its location, its SECURITY tag and its text.

use super::{
    line::{is_mark, is_space, trim},
    words::{SHORT, is_colon, is_hedged_nothing, is_nothing, keyword, plain, skip_dress},
};
use crate::message::{Finding, Severity};

pub(super) fn read(written: &str, severity: Severity) -> Finding {
    let (mut security, mut location) = (false, None);
    let mut text = written.strip_prefix("[ ] ").map_or(written, trim);
    loop {
        if let Some(rest) = after_tag(text).filter(|rest| !rest.is_empty()) {
            (security, text) = (true, rest);
        } else if let Some((place, rest)) = bracketed(text).filter(|(_, rest)| location.is_none() && !rest.is_empty()) {
            (location, text) = (Some(place.to_owned()), rest);
        } else {
            break;
        }
    }
    let tags = ["[SECURITY]", "(SECURITY)", "*SECURITY*", "SECURITY:"];
    security |= after_tag(text).is_some() || tags.iter().any(|tag| text.contains(tag));
    Finding { severity, security, location, text: text.to_owned() }
}

/// What follows a tag or location, without the marks and the one separator that close it.
fn after_closing(rest: &str, dressed: bool) -> &str {
    let rest = if dressed { rest.trim_start_matches(is_mark) } else { rest };
    let start = rest.trim_start_matches(is_space);
    let rest = match start.strip_prefix(is_colon) {
        Some(after) if dressed => after.trim_start_matches(is_mark),
        Some(after) => after,
        None => start.strip_prefix(['-', '–', '—', '·']).filter(|after| after.starts_with(is_space)).unwrap_or(rest),
    };
    rest.trim_start_matches(is_space)
}

pub(super) fn after_tag(text: &str) -> Option<&str> {
    let bare = text.trim_start_matches(is_mark);
    let inner = bare.strip_prefix(['[', '(']);
    let rest = keyword(inner.unwrap_or(bare), "security")?;
    let rest = match inner {
        Some(_) => rest.strip_prefix([']', ')']).filter(|rest| !rest.starts_with('('))?,
        None => {
            let after = rest.trim_start_matches(is_mark);
            let shouted = bare.starts_with("SECURITY") && (after.is_empty() || after.starts_with(is_space));
            (shouted || after.starts_with(is_colon)).then_some(rest)?
        }
    };
    Some(after_closing(rest, bare.len() < text.len()))
}

/// A location in square brackets, which may hold brackets of its own. A Markdown link is no location.
fn bracketed(text: &str) -> Option<(&str, &str)> {
    let bare = text.trim_start_matches(is_mark);
    let inner = bare.strip_prefix('[')?;
    let mut depth = 1;
    let end = inner.find(|c| {
        depth += i32::from(c == '[') - i32::from(c == ']');
        depth == 0
    })?;
    let (place, rest) = (trim(&inner[..end]), &inner[end + 1..]);
    (!place.is_empty() && !rest.starts_with('(')).then(|| (place, after_closing(rest, bare.len() < text.len())))
}

/// What follows `No blockers`, `No major issues found` and their like.
fn after_denial(text: &str) -> Option<&str> {
    fn optional<'a>(text: &'a str, words: &[&str]) -> Option<&'a str> {
        words.iter().find_map(|word| keyword(skip_dress(text), word))
    }
    let rest = keyword(plain(text), "no")?;
    let ranked = optional(rest, &["blocking", "critical", "major", "minor"]).unwrap_or(rest);
    let rest = optional(ranked, &["blockers", "blocker", "issues", "findings", "nits"])?;
    Some(optional(rest, &["found"]).unwrap_or(rest))
}

/// Whether an item only says that there are no findings.
pub(super) fn is_none(text: &str) -> bool {
    text.len() <= SHORT
        && (is_nothing(text) || matches!(text, "0" | "1.") || after_denial(text).is_some_and(str::is_empty))
}

/// Whether an item says that there are none, and then goes on.
pub(super) fn is_hedged_none(text: &str) -> bool {
    let denies_blockers =
        keyword(plain(text), "no").is_some_and(|rest| keyword(skip_dress(rest), "blockers").is_some());
    let goes_on = |tail: &str| denies_blockers || !skip_dress(tail).starts_with(char::is_alphanumeric);
    !is_none(text) && (is_hedged_nothing(text) || after_denial(text).is_some_and(goes_on))
}
