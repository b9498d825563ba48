//! Whether a change note, or the request that it answers, accounts for the loss of most of a text.

use super::{has_any, units};
use crate::runner::vet::words;

/// How words begin that ask for, or own to, a shorter text.
const SHORTEN: &str = "shorte|condens|abridg|halv|trimm|trim |prun|summaris|summariz|concise|too long|too wordy|\
    cut down|cut back|pare |pared|kürz|gekürzt|raccourc|abrég|acort|resumi|encurt|accorci|сократ|сокращ";
const SHORTEN_UNSPACED: [&str; 6] = ["缩短", "精简", "删减", "短縮", "短く", "줄였"];
/// Things so small that a text is hardly shorter when they are.
const SMALL: &str = "sentence|title|head|line |phrase|word |name|intro|opening|subject|label|caption|space|whitespace|\
    time|step |satz|titel|titre|título";
/// Phrases that say how little is left.
const WHAT_IS_LEFT: &str = "to one |to a single|to two |to three |to a summary|to its |to the essentials|down to |\
    with one |with a single|with a summary|with a link|kept only|keep only|left only|leave only|from scratch|\
    separate file|separate doc|its own file|its own doc";
const REMOVE: &str = "cut|remov|delet|drop|strip|struck|omit|reduc|collaps|out |entfern|gestrichen|streich|gelöscht|\
    supprim|elimin|удал";
/// What a removal has to be of.
const BULK: &str = "section|chapter|appendi|paragraphs|table|list|half|most|everything|all |rest |whole|entire|\
    abschnitt|kapitel|secci|раздел";
/// Words at which the thing removed has been named, and its place follows.
const PLACE: [&str; 9] = ["in", "from", "at", "under", "after", "before", "because", "since", "which"];

/// "Removed a typo from the table" and "shortened the title" do not. "Removed the table" does, as does removing
/// something by a word that headed or filled `old` and is gone from `new`.
pub(super) fn accounts_for_a_cut(reason: &str, old: &str, new: &str) -> bool {
    let has_gone = |word: &str| {
        let stem: String = word.chars().take(4).collect();
        let uses = |text: &str| units(text).filter(|unit| unit.to_lowercase().starts_with(&stem)).count();
        let heads = || old.lines().any(|line| line.starts_with('#') && uses(line) > 0);
        stem.chars().count() == 4 && uses(new) == 0 && (uses(old) >= 3 || heads())
    };
    reason.split([',', ';', '.', ':']).any(|clause| {
        let said = words(clause);
        let all: Vec<&str> = said.split_whitespace().collect();
        let is = |word: &str, stems| has_any(&format!(" {word} "), stems);
        let mut removed = (0..all.len())
            .filter(|&at| is(all[at], REMOVE) && (all[at] != "out" || has_any(&said, "left|leave|took|take")))
            .flat_map(|at| all[at + 1..].iter().take(6).take_while(|word| !PLACE.contains(word)));
        let shortens = has_any(&said, SHORTEN) || SHORTEN_UNSPACED.iter().any(|word| clause.contains(word));
        (shortens && !has_any(&said, SMALL))
            || has_any(&said, WHAT_IS_LEFT)
            || removed.any(|word| is(word, BULK) || has_gone(word))
            || said.contains(" cut it ")
    })
}
