//! Finds a line that stands in for text which a revision has left out.
//!
//! Words alone cannot tell, since "the rest is unchanged" may be a sentence of the work. So a line counts only if it
//! is new and text has gone where it stands. The more it looks like a placeholder, the less need have gone, and one
//! that is set off as an aside needs no word that is known here.

use std::{
    collections::HashMap,
    time::{Duration, Instant},
};

use similar::{Algorithm, DiffTag, capture_diff_slices_deadline};

use super::{has_any, units};
use crate::runner::vet::words;

/// Past this, a diff is coarser and still correct.
const DIFF_TIME: Duration = Duration::from_millis(500);
/// No placeholder is longer.
const MOST_WORDS: usize = 40;
/// How many words make a passage, whose loss no rewording explains.
const PASSAGE: usize = 15;

/// How words begin that say text is not shown.
const OMITTED: &str = "unchanged|unmodified|unaltered|untouched|no change|no further change|no other change|\
    not changed|without change|the same|same as|as before|as above|as is |as it was|as they were|as in draft|as in the|\
    as previously|identical|omit|elided|snip|truncat|brevity|not shown|not repeated|continue|goes here|go here|\
    existing|see draft|see previous|see original|and so on|unverändert|wie zuvor|wie bisher|wie gehabt|ausgelassen|\
    bleibt gleich|inchang|identique|omis|sans change|sin cambio|igual|inalterad|sem altera|invariat|ongewijzigd|\
    oförändra|uændre|uendre|bez zmian|beze změn|değişme|без изменен|без змін|не измен|опущен";
const OMITTED_UNSPACED: [&str; 14] = [
    "不变",
    "不變",
    "省略",
    "同上",
    "未改",
    "未修改",
    "保持原",
    "変更なし",
    "以下略",
    "中略",
    "同じ",
    "同様",
    "생략",
    "동일",
];
/// How words begin that speak of the remainder of something.
const THE_REST: &str = "rest |remaining|remainder|everything else|all else|other|übrig|restlich|reste |resto |restant|\
    demás|остальн";
const THE_REST_UNSPACED: [&str; 5] = ["其余", "其餘", "以下", "残り", "나머지"];
/// How words begin that speak of the document itself.
const THE_TEXT: &str =
    "section|chapter|paragraph|document|draft|text |content|code |file |lines |abschnitt|dokument|secci";

const BRACKETS: [(&str, &str); 9] =
    [("[", "]"), ("(", ")"), ("<", ">"), ("{", "}"), ("（", "）"), ("【", "】"), ("«", "»"), ("/*", "*/"), ("⟨", "⟩")];
const COMMENTS: [&str; 7] = ["//", "--", "%", ";", "'", "REM ", ".. "];
const ELLIPSES: [&str; 5] = ["...", "…", "⋯", "⋮", ". . ."];

/// How much a line looks like a placeholder.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Look {
    Not,
    Faintly,
    Much,
    Plainly,
}

impl Look {
    fn of(line: &str) -> Self {
        let (said, length) = (words(line), units(line).count());
        if length > MOST_WORDS {
            return Self::Not;
        }
        let the_rest = has_any(&said, THE_REST) || THE_REST_UNSPACED.iter().any(|word| line.contains(word));
        let the_text = has_any(&said, THE_TEXT);
        let (omitted, ellipsis) = (says_omitted(line), has_ellipsis(line));
        // A heading begins as a comment does, and brackets within a line are common, so these need another sign.
        let holds_an_aside = [("#", "\n"), ("//", "\n")].iter().chain(&BRACKETS).any(|(open, close)| {
            let mut asides = line.split(open).skip(1).filter_map(|rest| rest.split(close).next());
            asides.any(|aside| says_omitted(aside) || has_ellipsis(aside))
        });
        let aside = holds_an_aside || (length > 0 && is_an_aside(line));
        if !aside && !ellipsis {
            return match omitted {
                true if the_rest && (the_text || length <= 6) => Self::Much,
                true => Self::Faintly,
                false => Self::Not,
            };
        }
        let of_the_text = (the_rest || the_text) && (omitted || ellipsis);
        match [aside, ellipsis, omitted, of_the_text].into_iter().filter(|sign| *sign).count() {
            1 if length > 0 => Self::Faintly,
            1 | 2 => Self::Much,
            _ => Self::Plainly,
        }
    }
}

fn says_omitted(text: &str) -> bool {
    has_any(&words(text), OMITTED) || OMITTED_UNSPACED.iter().any(|word| text.contains(word))
}

/// Whether `text` opens with an ellipsis, or trails off in one.
fn has_ellipsis(text: &str) -> bool {
    let is_edge = |side: &str| !side.contains(char::is_alphanumeric);
    ELLIPSES.iter().any(|dots| text.match_indices(dots).any(|(at, _)| is_edge(&text[..at]) || is_edge(&text[at..])))
}

/// Whether brackets, a comment or italics set the whole line off from the work.
fn is_an_aside(line: &str) -> bool {
    let plain = line.trim_start_matches(['-', '>', '|', ' ']).trim_end_matches(['|', ' ']);
    let bare = plain.trim_matches(['*', '_', '`', ' ']).trim_end_matches([',', '.']);
    let is_bracketed = |(open, close): &(&str, &str)| {
        let inside = bare.strip_prefix(open).and_then(|rest| rest.strip_suffix(close));
        inside.is_some_and(|inside| !inside.trim_end_matches(close).contains(close) && !inside.contains(['"', '=']))
    };
    let is_italic = |mark: char| {
        plain.strip_prefix(mark).is_some_and(|rest| !rest.starts_with([mark, ' ']) && rest.ends_with(mark))
    };
    let is_a_tag = bare.starts_with('<') && !bare.contains(' ');
    (BRACKETS.iter().any(is_bracketed) && !is_a_tag)
        || ['*', '_'].into_iter().any(is_italic)
        || COMMENTS.iter().any(|opener| line.starts_with(opener))
}

/// The first placeholder in `new`. A creator who `means_to_cut` is believed about a line that only may be one.
pub(super) fn find<'a>(old: &str, new: &'a str, means_to_cut: bool) -> Option<&'a str> {
    let (old, new) = (lines(old), lines(new));
    let (had, has) = (tally(old.iter().copied()), tally(new.iter().copied()));
    let ops = capture_diff_slices_deadline(Algorithm::Myers, &old, &new, Some(Instant::now() + DIFF_TIME));
    ops.iter().filter(|op| op.tag() == DiffTag::Replace).find_map(|op| {
        let (gone, come) = (&old[op.old_range()], &new[op.new_range()]);
        // A line that was like a placeholder before may be reworded.
        let work = gone.iter().filter(|line| Look::of(line) < Look::Much);
        let (before, after) =
            (tally(work.flat_map(|line| units(line))), tally(come.iter().flat_map(|line| units(line))));
        let lost: usize = before.iter().map(|(word, count)| count.saturating_sub(*after.get(word).unwrap_or(&0))).sum();
        let shrunk = before.values().sum::<usize>().saturating_sub(after.values().sum());
        let mut added = come.iter().copied().filter(|line| has.get(line) > had.get(line));
        added.find(|line| {
            let length = units(line).count();
            let stands_alone = come.len() <= 3 || come.last() == Some(line);
            match Look::of(line) {
                Look::Not => false,
                Look::Faintly => !means_to_cut && stands_alone && shrunk >= PASSAGE.max(2 * length),
                Look::Much if stands_alone => shrunk > length.max(3) || (length <= 3 && lost >= PASSAGE),
                Look::Much => shrunk >= PASSAGE,
                Look::Plainly => lost > 2 && 2 * lost > length,
            }
        })
    })
}

fn lines(text: &str) -> Vec<&str> {
    text.lines().map(str::trim).filter(|line| !line.is_empty()).collect()
}

fn tally<'a>(items: impl Iterator<Item = &'a str>) -> HashMap<&'a str, usize> {
    let mut counts = HashMap::new();
    items.for_each(|item| *counts.entry(item).or_default() += 1);
    counts
}
