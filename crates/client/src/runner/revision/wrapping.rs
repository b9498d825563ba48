//! Finds a code fence or a remark that a creator has put round the work, and that is no part of it.

use std::collections::HashSet;

use super::{has_any, units};
use crate::runner::vet::words;

/// No remark is longer.
const REMARK_WORDS: usize = 120;
/// A remark that hands the work over has a word from each of these.
const HANDING_OVER: [&str; 2] = [
    "here is|here s|here are|below is|i have|i ve|hier ist|voici|aquí",
    "revis|updated|corrected|rewritten|draft|new version|überarbeitet|révis",
];
/// A remark that signs off has a word from each of these.
const SIGNING_OFF: [&str; 2] = [
    "let me know|hope this|would you like|i have |i ve ",
    "revis|further changes|more changes|other changes|edits|tweak|draft",
];

/// A text, split at its first and last fence lines.
struct Fenced<'a> {
    /// What follows the opening fence's marks, such as `markdown`.
    language: &'a str,
    inside: Vec<&'a str>,
    outside: Vec<&'a str>,
}

impl<'a> Fenced<'a> {
    fn of(text: &'a str) -> Option<Self> {
        let lines: Vec<&str> = text.lines().map(str::trim).filter(|line| !line.is_empty()).collect();
        let is_fence = |line: &&str| line.starts_with("```") || line.starts_with("~~~");
        let first = lines.iter().position(is_fence)?;
        // A fence that never closes runs to the end.
        let last = lines.iter().rposition(is_fence).filter(|&last| last > first).unwrap_or(lines.len());
        Some(Self {
            language: lines[first].trim_matches(['`', '~', ' ']),
            inside: lines[first + 1..last].into(),
            outside: lines[..first].iter().chain(lines.iter().skip(last + 1)).copied().collect(),
        })
    }
}

/// What is wrong with `new`, if it is wrapped as `old` was not. `wants_a_fence` says that one was asked for.
pub(super) fn fault(old: &str, new: &str, wants_a_fence: bool) -> Option<&'static str> {
    let first = new.trim_start().lines().next().unwrap_or_default().trim();
    let hands_over = |line: &str| line.ends_with(':') && HANDING_OVER.iter().all(|stems| has_any(&words(line), stems));
    let last = new.trim_end().lines().next_back().unwrap_or_default();
    let signs_off = |line: &str| SIGNING_OFF.iter().all(|stems| has_any(&words(line), stems));
    if is_fenced_anew(old, new, wants_a_fence) {
        Some("The text comes inside a code fence, which would be saved as a part of it.")
    } else if hands_over(first) && !old.lines().any(|line| hands_over(line.trim())) {
        Some("The text opens with a remark, which would be saved as a part of it.")
    } else if !old.is_empty() && signs_off(last) && !old.lines().any(signs_off) {
        Some("The text ends with a remark about itself, which would be saved as a part of it.")
    } else {
        None
    }
}

fn is_fenced_anew(old: &str, new: &str, wants_a_fence: bool) -> bool {
    let Some(new) = Fenced::of(new) else { return false };
    let count = |lines: &[&str]| lines.iter().flat_map(|line| units(line)).count();
    let was_there = |line: &&str| units(line).next().is_some() && old.lines().any(|other| other.trim() == *line);
    if count(&new.outside) > REMARK_WORDS || new.outside.iter().any(was_there) {
        return false;
    }
    let is_prose = ["markdown", "md"].iter().any(|name| new.language.eq_ignore_ascii_case(name));
    if old.is_empty() {
        return is_prose && !wants_a_fence && count(&new.outside) < count(&new.inside);
    }
    // How many of the words that stood outside a fence now stand in each place.
    let moved = |unfenced: &[&str], fenced: &[&str]| {
        let (unfenced, fenced) = (vocabulary(unfenced), vocabulary(fenced));
        let own = &unfenced - &fenced;
        [&new.inside, &new.outside].map(|lines| vocabulary(lines).intersection(&own).count())
    };
    match Fenced::of(old) {
        None => {
            let [inside, outside] = moved(&[old], &[]);
            let is_all = inside > outside || (inside == outside && count(&new.inside) >= count(&new.outside));
            is_all && (is_prose || !wants_a_fence)
        }
        Some(old) => {
            let [inside, outside] = moved(&old.outside, &old.inside);
            let fences = |lines: &[&str]| lines.iter().filter(|line| line.starts_with(['`', '~'])).count();
            let has_more = fences(&new.inside) > fences(&old.inside);
            let keeps_a_line = old.outside.iter().any(|line| new.inside.contains(line));
            let is_nested = new.inside.first().is_some_and(|line| line.starts_with("```")) && is_prose;
            let gained_remarks =
                old.outside.is_empty() && new.outside.iter().any(|line| has_any(&words(line), HANDING_OVER[0]));
            (has_more && (is_nested || (inside > outside && (is_prose || keeps_a_line)))) || gained_remarks
        }
    }
}

fn vocabulary<'a>(lines: &[&'a str]) -> HashSet<&'a str> {
    lines.iter().flat_map(|line| units(line)).collect()
}
