//! The tags that rank a finding, such as `[BLOCKER]` and `SECURITY:`, wherever they stand in a line.

use std::sync::LazyLock;

use regex::Regex;

use super::{
    harmless::pattern,
    label::{Label, without_sign},
    line::{heading, is_mark, is_space, item},
    topic::topic,
    words::{SHORT, is_colon, is_nothing, keyword, result, skip_dress},
};
use crate::message::Severity;

const BLOCKING: &str = "blockers?|blocking|critical|fatal|severe|show-?stopper|deal-?breaker|must[-_ ]?fix|p0";

/// A tag stands in brackets, emphasis or a table's cell, after `severity`, in capitals beside a mark, or before a colon at the start.
fn tag_pattern(words: &str, in_an_aside: &str) -> Regex {
    let (any, capitals) = (format!("(?i-u:{words})"), words.to_uppercase());
    let more = "(?:[A-Za-z0-9]+ ?[,/|:] ?)?";
    pattern(&format!(
        r"(?<firm>[\[【]{more}{any}(?: ?[,/|:][^\]\n]{{0,40}})?[\]】](?:[^(]|$))|\({more}(?:{in_an_aside})\)|(?i-u:severity|priority)[*_` ]*[:=][*_` ]*{any}\b|\b(?:{capitals})(?: [A-Z]+)?[*_`]*(?:[:：!]| ?[—–|]| - )|\*(?:{capitals})\*|\| ?\**(?:{in_an_aside})\** ?\|"
    ))
}

static BLOCKER: LazyLock<Regex> = LazyLock::new(|| tag_pattern(BLOCKING, &format!("(?i-u:{BLOCKING})")));
static SECURITY: LazyLock<Regex> = LazyLock::new(|| tag_pattern("security", "SECURITY"));
static RANK: LazyLock<Regex> = LazyLock::new(|| {
    let rank = format!(
        "(?i-u:(?:severity: ?)?(?:(?<blocker>{BLOCKING})|(?<major>major|high|important|medium|p1|p2)|(?<minor>minor|low|suggestion|p3)|nit|nitpick))"
    );
    pattern(&format!(
        r"^[*_`]*(?<open>[\[(])?{rank}(?<close>[\])]|[*_`]*(?:[:：]| [—–-] )|\*\*)[*_`]*(?:[:：]| [—–-] )?"
    ))
});

/// Whether what follows a label says that there is no such finding, or scores a criterion of that name.
fn is_cleared(rest: &str) -> bool {
    let rest = rest.trim_start_matches(|c| is_space(c) || is_mark(c) || is_colon(c));
    let first = rest[..rest.floor_char_boundary(SHORT)].split(['—', '–', '|', '-', ':']).next().unwrap_or_default();
    super::finding::is_none(rest) || first.trim() == "0" || result(first) == Some(true)
}

fn holds(tag: &Regex, text: &str) -> bool {
    let is_a_heading = || Label::of(text).is_some_and(|label| label.value.is_empty() && topic(&label).is_some());
    tag.captures_iter(text).any(|found| match skip_dress(&text[found.get_match().end()..]) {
        _ if found.name("firm").is_some() => true,
        "" | ":" => !is_a_heading(),
        rest => !is_cleared(rest),
    })
}

/// `text` without the heading marks, bullets and signs before its first word.
pub(super) fn unlisted(mut text: &str) -> &str {
    text = heading(text).map_or(text, |(_, title)| title);
    for _nesting in 0..3 {
        text = without_sign(text.trim_start_matches('>'));
        text = item(text)
            .or_else(|| text.strip_prefix(['+', '–', '—']).filter(|rest| rest.starts_with(' ')))
            .unwrap_or(text);
    }
    without_sign(text)
}

/// The rank that `text` opens with, and what follows it.
pub(super) fn rank(text: &str) -> Option<(Severity, &str)> {
    let text = unlisted(text);
    let found = RANK.captures(text)?;
    let rest = text[found.get_match().end()..].trim_start_matches(is_space);
    let ranks = [("blocker", Severity::Blocker), ("major", Severity::Major), ("minor", Severity::Minor)];
    let severity = ranks.iter().find(|(name, _)| found.name(name).is_some()).map_or(Severity::Nit, |rank| rank.1);
    let bracketed = found.name("open").is_some();
    let is_a_link = bracketed && text[found.get_match().end()..].starts_with('(');
    (bracketed == found["close"].starts_with([']', ')']) && !is_a_link && !is_nothing(rest)).then_some((severity, rest))
}

pub(super) fn holds_blocker(text: &str) -> bool {
    holds(&BLOCKER, text) || rank(text).is_some_and(|(rank, rest)| rank == Severity::Blocker && !is_cleared(rest))
}

pub(super) fn holds_security(text: &str) -> bool {
    holds(&SECURITY, text)
}

/// Whether the text has a tag that no pass can carry.
pub(super) fn blocks(text: &str) -> bool {
    holds_blocker(text) || holds_security(text)
}

/// What follows the SECURITY tag that `text` opens with. Where a criterion is called Security, that word before a colon
/// is the criterion's label, and only capitals or brackets make it the tag.
pub(super) fn after_security(text: &str, is_a_criterion: bool) -> Option<&str> {
    const KINDS: [&str; 7] = ["issue", "risk", "fault", "flaw", "hole", "bug", "vulnerability"];
    let text = unlisted(text);
    let bare = text.trim_start_matches(is_mark);
    let inner = bare.strip_prefix(['[', '(']);
    let rest = keyword(inner.unwrap_or(bare), "security")?;
    let is_closed = |rest: &str| {
        let after = rest.trim_start_matches(is_mark);
        after.trim_start_matches(' ').starts_with(|c| is_colon(c) || "—–".contains(c)) || after.starts_with(" - ")
    };
    let kind = KINDS.iter().find_map(|kind| keyword(rest.strip_prefix(' ')?, kind)).filter(|rest| is_closed(rest));
    let rest = match inner {
        Some(_) => rest.strip_prefix([']', ')']).filter(|rest| !rest.starts_with('('))?,
        None => kind.or_else(|| {
            let after = rest.trim_start_matches(is_mark);
            let shouted = bare.starts_with("SECURITY");
            let stands_alone = after.is_empty() || after.starts_with(is_space);
            let is_labelled =
                is_closed(rest) || (bare.len() < text.len() && after.len() < rest.len() && rest.starts_with('*'));
            ((shouted && stands_alone) || (is_labelled && (shouted || !is_a_criterion))).then_some(rest)
        })?,
    };
    Some(super::finding::after_closing(rest, bare.len() < text.len()))
}
