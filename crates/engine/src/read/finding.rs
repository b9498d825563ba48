//! One finding of a verdict: its location, its SECURITY tag and its text.

use super::{
    line::{is_mark, is_space, trim},
    tag,
    words::{SHORT, is_colon, is_hedged_nothing, is_nothing, keyword, plain, skip_dress},
};
use crate::message::{Finding, Scored, Severity};

/// `criteria` are those that its verdict scores, one of which may be called Security.
pub(super) fn read(written: &str, mut severity: Severity, criteria: &[Scored]) -> Finding {
    let is_a_criterion = criteria.iter().any(|scored| scored.name.eq_ignore_ascii_case("security"));
    let (mut security, mut location) = (false, None);
    let mut text = written.strip_prefix("[ ] ").map_or(written, trim);
    loop {
        if let Some(rest) = tag::after_security(text, is_a_criterion).filter(|rest| !rest.is_empty()) {
            (security, text) = (true, rest);
        } else if let Some((Severity::Blocker, rest)) = tag::rank(text) {
            (severity, text) = (Severity::Blocker, rest);
        } else if let Some((place, rest)) = bracketed(text).filter(|(_, rest)| location.is_none() && !rest.is_empty()) {
            (location, text) = (Some(place.to_owned()), rest);
        } else {
            break;
        }
    }
    let after_rank = tag::rank(text).map_or(text, |(_, rest)| rest);
    security |= tag::after_security(after_rank, is_a_criterion).is_some() || tag::holds_security(written);
    if security || tag::holds_blocker(written) {
        severity = Severity::Blocker;
    }
    Finding { severity, security, location, text: text.to_owned() }
}

/// What follows a tag or location, without the marks and the one separator that close it.
pub(super) fn after_closing(rest: &str, dressed: bool) -> &str {
    let rest = if dressed { rest.trim_start_matches(is_mark) } else { rest };
    let start = rest.trim_start_matches(is_space);
    let rest = match start.strip_prefix(is_colon) {
        Some(after) if dressed => after.trim_start_matches(is_mark),
        Some(after) => after,
        None => start.strip_prefix(['-', '–', '—', '·']).filter(|after| after.starts_with(is_space)).unwrap_or(rest),
    };
    rest.trim_start_matches(is_space)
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
    (!place.is_empty() && !place.contains('\n') && !rest.starts_with('('))
        .then(|| (place, after_closing(rest, bare.len() < text.len())))
}

/// What follows `No blockers`, `No major issues found` and their like.
fn after_denial(text: &str) -> Option<&str> {
    fn optional<'a>(text: &'a str, words: &[&str]) -> Option<&'a str> {
        words.iter().find_map(|word| keyword(skip_dress(text), word))
    }
    const FOUND: [&str; 3] = ["found", "identified", "noted"];
    if let Some(rest) = keyword(plain(text), "none") {
        return optional(rest, &FOUND);
    }
    let rest = keyword(plain(text), "no")?;
    let ranked = optional(rest, &["blocking", "critical", "major", "minor", "security"]).unwrap_or(rest);
    let rest = optional(ranked, &["blockers", "blocker", "issues", "findings", "nits"])?;
    Some(optional(rest, &FOUND).unwrap_or(rest))
}

/// Whether an item only says that there are no findings.
pub(super) fn is_none(text: &str) -> bool {
    text.len() <= SHORT
        && (says_none(text)
            || (!text.starts_with('[')
                && tag::after_security(text, false).is_some_and(|rest| !rest.is_empty() && says_none(rest))))
}

fn says_none(text: &str) -> bool {
    is_nothing(text) || matches!(text, "0" | "1.") || after_denial(text).is_some_and(str::is_empty)
}

/// Whether an item says that there are none, and then goes on.
pub(super) fn is_hedged_none(text: &str) -> bool {
    let denies_blockers =
        keyword(plain(text), "no").is_some_and(|rest| keyword(skip_dress(rest), "blockers").is_some());
    let goes_on = |tail: &str| denies_blockers || !skip_dress(tail).starts_with(char::is_alphanumeric);
    !is_none(text) && (is_hedged_nothing(text) || after_denial(text).is_some_and(goes_on))
}
