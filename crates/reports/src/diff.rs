//! What changed between two texts, word by word, in bounded time.

use std::{
    collections::HashMap,
    time::{Duration, Instant},
};

use serde::Serialize;
use similar::{
    Algorithm, DiffTag, DiffableStr,
    algorithms::{Capture, Replace, diff_slices_deadline},
};
use utoipa::ToSchema;

/// After this long, what is left is marked in whole passages. The spans are still true, only coarser.
const PATIENCE: Duration = Duration::from_secs(1);
/// Longer texts are matched by lines first. That is quicker, though worse at text that was wrapped anew.
const BY_WORDS_BYTES: usize = 64 * 1024;
/// Past this many spans only long passages are matched, which bounds the answer and the page that shows it.
const FINE_SPANS: usize = 20_000;
const PASSAGE_BYTES: usize = 200;
/// A short word or a stop between two longer changes is in both texts by chance.
const CHANCE_BYTES: usize = 6;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Op {
    Same,
    Added,
    Removed,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, ToSchema)]
pub struct Span {
    pub op: Op,
    pub text: String,
}

/// The spans that are not `Added` spell `from`, and those that are not `Removed` spell `to`. Chinese and Japanese,
/// which have no spaces, are compared by the character.
pub fn words(from: &str, to: &str) -> Vec<Span> {
    let deadline = Instant::now() + PATIENCE;
    let mut spans = Spans::default();
    let mut by_words = |from: &str, to: &str, spans: &mut Spans| {
        if Instant::now() > deadline {
            return spans.change(from, to);
        }
        align(&from.tokenize_unicode_words(), &to.tokenize_unicode_words(), deadline, spans, |from, to, spans| {
            spans.change(from, to)
        });
    };
    if from.len().max(to.len()) <= BY_WORDS_BYTES {
        by_words(from, to, &mut spans);
    } else {
        align(&from.tokenize_lines(), &to.tokenize_lines(), deadline, &mut spans, &mut by_words);
    }
    spans.finish()
}

fn align(
    from: &[&str],
    to: &[&str],
    deadline: Instant,
    spans: &mut Spans,
    mut changed: impl FnMut(&str, &str, &mut Spans),
) {
    // Numbers compare in constant time, however long the lines they stand for.
    let mut numbers = HashMap::new();
    let [old, new] = [from, to].map(|tokens| {
        let number = |token| {
            let next = numbers.len();
            *numbers.entry(token).or_insert(next)
        };
        tokens.iter().map(number).collect::<Vec<usize>>()
    });
    let mut ops = Replace::new(Capture::new());
    let Ok(()) = diff_slices_deadline(Algorithm::Myers, &mut ops, &old, &new, Some(deadline));
    for op in ops.into_inner().into_ops() {
        match op.as_tag_tuple() {
            (DiffTag::Equal, old, _) => spans.same(&from[old].concat()),
            (_, old, new) => changed(&from[old].concat(), &to[new].concat(), spans),
        }
    }
}

/// Gathers neighbouring changes into one removal and one addition, so that a rewritten phrase reads as a phrase.
#[derive(Default)]
struct Spans {
    done: Vec<Span>,
    removed: String,
    added: String,
    /// What has been the same since that change.
    same: String,
}

impl Spans {
    fn same(&mut self, text: &str) {
        self.same.push_str(text);
    }

    fn change(&mut self, removed: &str, added: &str) {
        let around = self.removed.len().max(self.added.len()) + removed.len().max(added.len());
        let is_chance =
            self.same.trim().len() <= CHANCE_BYTES && !self.same.contains('\n') && around >= 3 * self.same.len();
        let is_slight = is_chance
            || self.same.trim_matches([' ', '\t']).is_empty()
            || (self.done.len() > FINE_SPANS && self.same.len() < PASSAGE_BYTES);
        if !is_slight || (self.removed.is_empty() && self.added.is_empty()) {
            self.flush();
        }
        self.removed.extend([&self.same, removed]);
        self.added.extend([&self.same, added]);
        self.same.clear();
    }

    fn flush(&mut self) {
        for (op, text) in [(Op::Removed, &mut self.removed), (Op::Added, &mut self.added), (Op::Same, &mut self.same)] {
            if !text.is_empty() {
                self.done.push(Span { op, text: std::mem::take(text) });
            }
        }
    }

    fn finish(mut self) -> Vec<Span> {
        self.flush();
        self.done
    }
}

#[cfg(test)]
mod tests {
    use proptest::{prelude::*, test_runner::RngSeed};

    use super::*;

    fn marked(from: &str, to: &str) -> String {
        let mark = |Span { op, text }| match op {
            Op::Same => text,
            Op::Added => format!("{{{text}}}"),
            Op::Removed => format!("[{text}]"),
        };
        words(from, to).into_iter().map(mark).collect()
    }

    fn without(spans: &[Span], op: Op) -> String {
        spans.iter().filter(|span| span.op != op).map(|span| span.text.as_str()).collect()
    }

    #[test]
    fn a_rewritten_phrase_is_one_change() {
        assert_eq!(
            marked("Bake for an hour, then cool.", "Bake for ten minutes, then cool."),
            "Bake for [an hour]{ten minutes}, then cool."
        );
    }

    #[test]
    fn a_word_that_matches_by_chance_does_not_split_a_change() {
        assert_eq!(
            marked("Delete the cluster.", "Redirect the traffic."),
            "[Delete the cluster]{Redirect the traffic}."
        );
        assert_eq!(marked("Step 1 of 3.", "Step 2 of 4."), "Step [1]{2} of [3]{4}.");
    }

    #[test]
    fn text_without_spaces_is_compared_by_the_character() {
        assert_eq!(marked("缺少回滚步骤。", "增加回滚步骤。"), "[缺少]{增加}回滚步骤。");
    }

    #[test]
    fn a_long_text_is_still_marked_by_the_word() {
        let from: String = (0..4000).map(|line| format!("This is line {line} of many.\n")).collect();
        let changes: Vec<_> = words(&from, &from.replace("line 2500 of", "line 2500 among"))
            .into_iter()
            .filter(|span| span.op != Op::Same)
            .collect();
        assert_eq!(
            changes,
            [Span { op: Op::Removed, text: "of".into() }, Span { op: Op::Added, text: "among".into() }]
        );
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn the_spans_spell_both_texts(from in "[ab é李.\r\n]{0,60}", to in "[ab é李.\r\n]{0,60}") {
            let spans = words(&from, &to);
            prop_assert_eq!((without(&spans, Op::Added), without(&spans, Op::Removed)), (from, to));
        }
    }
}
