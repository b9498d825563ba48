//! What a question asks for, and the words of a passage that answer it.

use std::{collections::BTreeSet, ops::Range};

use super::{
    Piece,
    words::{Word, quoted, words},
};

/// Words that make a question and are not what it asks about.
const FILLERS: &str = "a about above after again against all am an and any anybody anyone anything anywhere are aren't \
    as at be because been before being below between both but by can can't could did didn't do does doesn't doing don't \
    down during each ever few for from further had has have having he her here hers herself him himself his how i if in \
    into is isn't it its itself just me more most my myself no nor not now of off on once only or other our ours \
    ourselves out over own please same she should so some somebody someone something somewhere such than that the their \
    theirs them themselves then there these they this those through to too under until up very was wasn't we were what \
    when where which while who whom why will with won't would you your yours yourself yourselves";
/// So few words are keywords and no sentence, so one in lower case may be a name too.
const KEYWORDS: usize = 3;
/// What joins the parts of a path, a dotted name or a compound.
const JOINERS: &str = "./\\-‐‑_:@";
const FRAGMENTS: usize = 2;
const FRAGMENT_WORDS: usize = 30;
const WORDS_BEFORE_A_MATCH: usize = 8;

pub(super) struct Question {
    /// Each is one stem, or stems that must follow one another.
    terms: BTreeSet<Vec<String>>,
    /// The fillers that may be a member's name, such as Will.
    names: BTreeSet<String>,
    /// Whether it has nothing but fillers, which are then its terms.
    pub(super) is_bare: bool,
}

impl Question {
    pub(super) fn new(text: &str) -> Self {
        let all: Vec<Word> = words(text).collect();
        let is_filler = |word: &Word| {
            let plain = word.plain();
            FILLERS.split(' ').any(|filler| filler == plain)
        };
        let joined = |left: &Word, right: &Word| {
            let between = &text[left.range.end..right.range.start];
            left.is_unspaced() == right.is_unspaced() && between.chars().all(|c| JOINERS.contains(c))
        };
        let phrase = |words: &[Word]| words.iter().map(Word::stem).collect::<Vec<_>>();
        let mut terms = BTreeSet::new();
        for run in all.chunk_by(joined) {
            match run {
                [word] => terms.extend((!is_filler(word)).then(|| phrase(run))),
                // Nothing tells where these words end, so each two characters stand for one.
                [first, ..] if first.is_unspaced() => terms.extend(run.windows(2).map(phrase)),
                _ => {
                    let says_something = |word: &&Word| !is_filler(word) && word.text.contains(char::is_alphabetic);
                    terms.extend(run.iter().filter(says_something).map(|word| vec![word.stem()]));
                    terms.insert(phrase(run));
                }
            }
        }
        let is_bare = terms.is_empty();
        if is_bare {
            terms.extend(all.chunks(1).map(phrase));
        }
        terms.retain(|term| !term.contains(&String::new()));
        let may_be_name = |word: &&Word| all.len() <= KEYWORDS || word.text.starts_with(char::is_uppercase);
        let names = all.iter().filter(may_be_name).filter(|word| is_filler(word)).map(Word::as_name).collect();
        Self { terms, names, is_bare }
    }

    /// A text search query for each term.
    pub(super) fn terms(&self) -> Vec<String> {
        let query = |term: &Vec<String>| term.iter().map(|stem| quoted(stem)).collect::<Vec<_>>().join(" <-> ");
        self.terms.iter().map(query).collect()
    }

    /// A text search query for each word that may be a name.
    pub(super) fn names(&self) -> Vec<String> {
        self.names.iter().map(|name| quoted(name)).collect()
    }

    /// The parts of a passage that hold the most terms, with those marked. With none in it, it is the beginning.
    pub(super) fn snippet(&self, passage: &str) -> Vec<Piece> {
        let all: Vec<Word> = words(passage).collect();
        let stems: Vec<Vec<String>> = all.iter().map(Word::stems).collect();
        let stands_at = |term: &[String], at: usize| {
            stems.len() - at >= term.len() && term.iter().zip(&stems[at..]).all(|(stem, stems)| stems.contains(stem))
        };
        let matches: Vec<Match> = (0..all.len())
            .flat_map(|at| self.terms.iter().filter(move |term| stands_at(term, at)).map(move |term| (term, at)))
            .collect();
        let mut marked = vec![false; all.len()];
        matches.iter().for_each(|(term, at)| marked[*at..at + term.len()].fill(true));

        let mut pieces: Vec<Piece> = Vec::new();
        let mut add = |text: &str, r#match| match pieces.last_mut() {
            _ if text.is_empty() => {}
            Some(last) if last.r#match == r#match => last.text.push_str(text),
            _ => pieces.push(Piece { text: text.into(), r#match }),
        };
        let mut shown_to = 0;
        for at in fragments(matches, all.len()).into_iter().flatten().collect::<BTreeSet<_>>() {
            match at.checked_sub(1) {
                None => add(passage[..all[0].range.start].trim_start(), false),
                Some(before) if at == shown_to => add(&passage[all[before].range.end..all[at].range.start], false),
                Some(_) => add(if shown_to == 0 { "… " } else { " … " }, false),
            }
            add(all[at].text, marked[at]);
            shown_to = at + 1;
        }
        let end = all.last().map_or(0, |last| last.range.end);
        add(if shown_to == all.len() { passage[end..].trim_end() } else { " …" }, false);
        pieces
    }
}

/// A term, and the word of a passage at which it begins.
type Match<'a> = (&'a Vec<String>, usize);

/// Which of a passage's words to show. Each fragment has the most terms that no earlier one has.
fn fragments(mut matches: Vec<Match>, words: usize) -> Vec<Range<usize>> {
    let around = |at: usize| {
        let start = at.saturating_sub(WORDS_BEFORE_A_MATCH).min(words.saturating_sub(FRAGMENT_WORDS));
        start..words.min(start + FRAGMENT_WORDS)
    };
    let mut fragments = Vec::new();
    while fragments.len() < FRAGMENTS {
        let terms_in = |fragment: &Range<usize>| {
            let from = matches.partition_point(|(_, at)| *at < fragment.start);
            matches[from..]
                .iter()
                .take_while(|(_, at)| *at < fragment.end)
                .map(|(term, _)| *term)
                .collect::<BTreeSet<_>>()
        };
        let Some(best) = matches.iter().rev().map(|(_, at)| around(*at)).max_by_key(|each| terms_in(each).len()) else {
            break;
        };
        let shown = terms_in(&best);
        matches.retain(|(term, _)| !shown.contains(term));
        fragments.push(best);
    }
    if fragments.is_empty() { vec![around(0)] } else { fragments }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn snippet(question: &str, passage: &str) -> String {
        let mark = |Piece { text, r#match }| if r#match { format!("[{text}]") } else { text };
        Question::new(question).snippet(passage).into_iter().map(mark).collect()
    }

    #[test]
    fn a_snippet_marks_the_words_as_they_were_written() {
        assert_eq!(
            snippet("cafe strasse", "(The Café, Hauptstraße or Straße.)"),
            "(The [Café], Hauptstraße or [Straße].)"
        );
        assert_eq!(snippet("预算", "预先提交预算报告。"), "预先提交[预算]报告。");
        assert_eq!(snippet("don", "I don't, Don’s does."), "I don't, [Don’s] does.");
        assert_eq!(snippet("1.2", "1 of 3, 2 of v. 1.2"), "1 of 3, 2 of v. [1].[2]");
    }

    #[test]
    fn a_snippet_shows_terms_that_lie_far_apart() {
        let shown = snippet("kiln glaze", &format!("{0}kiln {0}glazes {0}", "clay ".repeat(100)));
        assert!(shown.starts_with("… clay") && shown.contains("[kiln]") && shown.contains("[glazes]"), "{shown}");
        assert_eq!(shown.matches("clay").count(), FRAGMENTS * (FRAGMENT_WORDS - 1));
    }
}
