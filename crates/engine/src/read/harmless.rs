//! Whether a line is known to say nothing against a pass: a tool's own line, a pleasantry, or plain praise.
//!
//! A line is harmless only if it has one of a few shapes, made of known words. So an objection needs no recognising,
//! in whatever words or language it comes.

use std::sync::LazyLock;

use regex::Regex;

use super::{
    line::{is_space, item, trim},
    vocabulary::{
        ANNOUNCED, CLAUSAL, COPULAS, DEGREES, DETERMINERS, DOUBTS, JUDGMENTS, LOGGED, NAMED, OFFERED, ORDERS, PLAIN,
        PRAISE, PROGRESS, SETTINGS, SUMMING, SWITCHED, SWITCHES, WORKS, Words,
    },
};

/// How many words of its own a shape leaves free, to name a tool or what is praised.
const FREE_WORDS: usize = 3;

pub(super) fn pattern(source: &str) -> Regex {
    Regex::new(&source.replace(r"\b", r"(?-u:\b)")).expect("the pattern is valid")
}

/// Set phrases that are praise as a whole, although their words would not be.
static IDIOMS: LazyLock<Regex> = LazyLock::new(|| {
    let rank = "(?:(?:further|other|more|remaining|blocking|major|minor|critical|significant|security|factual) )*";
    let faults = "(?:blocker|issue|problem|concern|finding|change|fix|fixe|error|objection|fault|improvement)s?";
    let found = "(?: (?:are|is|were|was))?(?: (?:found|needed|required|remain|identified|noted))?";
    pattern(&format!(
        r"\b(?:(?:there (?:are|is)|i (?:found|see|have)|found) )?(?:no {rank}{faults}(?: or {rank}{faults})?{found}|nothing (?:else |more |further )?(?:to (?:fix|change|add)|blocks|is missing))\b|\bnone (?:required|needed|found)\b|\bin (?:summary|short|conclusion|full|good shape|the (?:required|requested) form(?:at)?)\b|\bready (?:to|for) (?:publish|merge|send|use|publication|release)\b|\bthank you\b|\bas (?:you )?requested\b|\bwell done\b|\bto the point\b|\beasy to (?:read|follow|understand|use)\b|^after (?:a )?(?:careful(?:ly)? )?review(?:ing)?\b|^let me (?:review|read|check)\b|^based on\b"
    ))
});
static OFFER: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"^(?:please |just )?(?:let me know|feel free|(?:i'm |i am )?(?:happy|glad) to|would you like)\b")
});
/// The critic speaks of their own judgment, and not of one that the work holds.
static OWN: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"\b(?:my|i|(?:review|verdict|critique|assessment|evaluation|feedback) (?:of|on|for))\b"));
static COUNT: LazyLock<Regex> = LazyLock::new(|| pattern(r"\b(draft|round|version|all|was) [0-9]+\b"));
static STAMP: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"[0-9]{2}:[0-9]{2}:[0-9]{2}|^[^a-z]*(?:info|debug|trace)\b|^(?:[^ ]+ ){1,5}\(?v?[0-9]+\.[0-9]+(?:\.[0-9]|[^ ]*(?:$| [^a-z]))|\bv[0-9]+\b|^[=*#─━═│-]{3}.*[=*#─━═│-]{3}$",
    )
});
/// A count of tokens on a line by itself, the warnings of a tool's runtime, and a template's unfilled criterion.
static NOISE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"^[0-9]{1,3}(?:,[0-9]{3})+$|^[0-9]{3,}$|^\[[a-z ]+\]: pass \| fail — \[[a-z ]+\]$|^\(node:[0-9]+\) .*warning: |^\(use `node --trace-[^`]*` to show where the warning was created\)$",
    )
});

/// Whether every line of `text` may be left out of a pass.
pub fn is_harmless(text: &str) -> bool {
    super::line::lines(text).filter(|line| line.fence().is_none_or(|_| line.text.contains(' '))).all(|line| {
        let text = item(&line.text).unwrap_or(&line.text);
        text.chars().all(|c| c.is_alphanumeric() || is_harmless_sign(c)) && (is_praise(text) || is_a_tools(text))
    })
}

/// Whether one of the words objects, limits or sets a condition.
pub(super) fn has_a_doubt(text: &str) -> bool {
    let text = text.to_lowercase().replace('’', "'");
    text.contains("n't") || text.split(|c: char| !c.is_alphanumeric()).any(|word| DOUBTS.has(word))
}

fn is_harmless_sign(c: char) -> bool {
    c.is_ascii()
        || is_space(c)
        || matches!(c, '\u{2500}'..='\u{25ff}' | '\u{2800}'..='\u{28ff}')
        || "’–—…·•→›»❯©®™✓✔✅✨✦✻⏺👍👏🎉🙂😊🚀🤖\u{fe0f}".contains(c)
}

fn words(text: &str) -> Vec<&str> {
    let words = text.split(|c: char| !c.is_alphanumeric() && !"'/".contains(c));
    words.filter(|word| word.contains(char::is_alphanumeric)).collect()
}

fn is_known(word: &str) -> bool {
    [&PLAIN, &PRAISE, &DEGREES, &COPULAS, &SUMMING, &JUDGMENTS, &WORKS].iter().any(|list| list.has(word))
}

fn is_praise(line: &str) -> bool {
    let line = line.to_lowercase().replace('’', "'").replace(['*', '_', '`'], "");
    let line = trim(line.trim_start_matches(['#', '>']));
    let is_taken_back = ["~~", "[ ]", "\"", ":("].iter().any(|mark| line.contains(mark));
    !is_taken_back && line.split_inclusive(['.', '!', '?', ';']).map(trim).all(is_kind_sentence)
}

fn is_kind_sentence(sentence: &str) -> bool {
    if OFFER.is_match(sentence) {
        return words(sentence).iter().all(|word| OFFERED.has(word) || is_known(word));
    }
    let all = words(sentence);
    let judges = all.iter().any(|word| JUDGMENTS.has(word) || *word == "pass");
    if sentence.ends_with(':') && !judges && !all.iter().any(|word| ANNOUNCED.has(word)) {
        return false;
    }
    let presents = sentence.ends_with(':') || judges;
    if sentence.ends_with('?') || (presents && all.iter().any(|word| WORKS.has(word)) && !OWN.is_match(sentence)) {
        return false;
    }
    let sentence = IDIOMS.replace_all(sentence, "fine");
    let sentence = COUNT.replace_all(&sentence, "$1").replace(": pass", " is pass").replace(" - ", ",");
    let mut in_a_list = false;
    sentence.split([',', ':', '(', ')', '—', '–', '|']).flat_map(|part| part.split(" and ")).all(|clause| {
        let clause = words(clause);
        let named = clause.iter().filter(|word| !DETERMINERS.has(word)).count();
        let goes_on = in_a_list && named <= 1 && only_names(&clause);
        in_a_list = goes_on || sums_up(&clause);
        in_a_list || is_pleasantry(&clause) || praises(&clause)
    })
}

fn is_pleasantry(clause: &[&str]) -> bool {
    let clause = clause.strip_prefix(&["please"]).unwrap_or(clause);
    let is_an_order =
        matches!(clause, [verb, next, ..] if ORDERS.has(verb) && (DETERMINERS.has(next) || *next == "to"));
    let denies = clause.len() > 1 && clause.contains(&"none");
    let quotes = clause.contains(&"reads") && !clause.iter().any(|word| PRAISE.has(word));
    !is_an_order && !denies && !quotes && clause.iter().all(|word| is_known(word))
}

/// Whether these words do no more than name something.
fn only_names(words: &[&str]) -> bool {
    words.iter().filter(|word| !is_known(word)).count() <= FREE_WORDS
        && !words.iter().any(|word| CLAUSAL.has(word) || has_a_doubt(word) || word.contains(char::is_numeric))
}

/// `The rollback steps are very clear`.
fn praises(clause: &[&str]) -> bool {
    clause.iter().position(|word| COPULAS.has(word)).is_some_and(|at| {
        let said = &clause[at + 1..];
        only_names(&clause[..at])
            && (at <= 2 || DETERMINERS.has(clause[0]))
            && said.iter().any(|word| PRAISE.has(word))
            && said.iter().all(|word| PRAISE.has(word) || DEGREES.has(word))
    })
}

/// `It covers the rollback`, `I have read the price list` or `My review of the menu`.
fn sums_up(clause: &[&str]) -> bool {
    let turns = |at: &usize| {
        SUMMING.has(clause[*at])
            || (*at > 0 && JUDGMENTS.has(clause[at - 1]) && ["of", "on", "for"].contains(&clause[*at]))
    };
    (0..clause.len()).find(turns).is_some_and(|at| is_pleasantry(&clause[..at]) && only_names(&clause[at + 1..]))
}

/// A banner, one of its settings, or a line of a log.
fn is_a_tools(line: &str) -> bool {
    let lower = line.to_lowercase();
    if NOISE.is_match(&lower) {
        return true;
    }
    if let Some((key, value)) = lower.split_once([':', '='])
        && !words(key).is_empty()
        && words(key).iter().all(|word| SETTINGS.has(word))
    {
        let value = trim(value).trim_matches('"');
        let is_one_of = |settings: &Words| words(key).iter().any(|word| settings.has(word));
        let is_a_switch = is_one_of(&SWITCHED) && SWITCHES.has(value.split(" [").next().unwrap_or(value));
        let is_a_path = value.starts_with(['/', '~']) && !value.contains(' ');
        let free = if is_one_of(&NAMED) { 2 } else { 0 };
        if is_a_switch
            || is_a_path
            || (!has_a_doubt(value) && free_words(value).count() <= free && !has_a_clause(value))
        {
            return true;
        }
    }
    let is_stamped = STAMP.is_match(&lower);
    let reports = words(&lower).iter().any(|word| PROGRESS.has(word));
    let is_a_name = |word: &str| word.starts_with(|c: char| c.is_ascii_uppercase());
    !has_a_doubt(line)
        && free_words(line).count() <= FREE_WORDS
        && free_words(line).all(|word| word.is_ascii() && !CLAUSAL.has(&word.to_lowercase()))
        && ((is_stamped && (reports || free_words(line).skip(1).all(is_a_name)))
            || (reports && free_words(line).all(is_a_name)))
}

fn has_a_clause(text: &str) -> bool {
    words(text).iter().any(|word| CLAUSAL.has(word) || !word.is_ascii())
}

/// The words of a tool's line that are neither a tool's usual ones nor a number, path or identifier.
fn free_words(line: &str) -> impl Iterator<Item = &str> {
    let tokens = line.split(is_space).map(|token| token.trim_matches(|c: char| !c.is_alphanumeric()));
    let spoken =
        tokens.filter(|token| !token.is_ascii() || !token.contains(|c: char| c.is_ascii_digit() || "/.@".contains(c)));
    spoken.flat_map(words).filter(|word| {
        let word = word.to_lowercase();
        ![&PROGRESS, &LOGGED, &SETTINGS].iter().any(|list| list.has(&word))
    })
}
