//! Takes the labels off a fix: the criterion it is about, the critic who asks for it, and the words of a verdict.

use std::{collections::BTreeSet, ops::Range};

use unicode_normalization::char::is_combining_mark;

use crate::{message::Finding, name::gist};

/// A label is at most this long, so looking for one costs the same whatever follows it.
const LABEL_BYTES: usize = 400;
const LABEL_WORDS: usize = 40;

/// What a label may have besides names, numbers and single letters.
const FILLERS: &str = "about and blocker change criteria criterion failed failing fails finding fix for high ii iii \
    improvement issue item iv ix low major medium minor nit no on per point re regarding required rubric step the \
    under vi vii viii";
const SEPARATORS: &str = ":：—–→⇒|=>";
const CLOSERS: &str = ")]）】";
const DRESS: &str = "*_`\"'“”‘’«»「」";

/// What stands for a fix that says nothing but the name of a hidden criterion.
const SEALED: &str = "A change was asked for in words that are sealed. Ask the convener with DISPUTE.";

/// The gists of the names that a label is made of.
pub(super) struct Labels {
    criteria: BTreeSet<String>,
    all: BTreeSet<String>,
    hidden: bool,
}

impl Labels {
    pub(super) fn new<'a>(
        criteria: impl Iterator<Item = &'a str>,
        critics: impl Iterator<Item = &'a str>,
        hidden: bool,
    ) -> Self {
        let criteria: BTreeSet<_> = criteria.map(gist).collect();
        let all = critics.chain(["PASS", "FAIL"]).map(gist).chain(criteria.iter().cloned()).collect();
        Self { criteria, all, hidden }
    }

    /// None for a fix that is only a critic's name or a verdict's word.
    pub(super) fn directive(&self, finding: &Finding) -> Option<String> {
        let whole = finding.text.trim();
        let text = match self.without_labels(whole) {
            text if !text.is_empty() => text,
            _ if !self.names_a_criterion(whole) => return None,
            _ if self.hidden => SEALED.into(),
            _ => whole.into(),
        };
        let place = finding.location.as_deref().map(|place| self.place(place)).filter(|place| !place.is_empty());
        Some(place.map(|place| format!("[{place}] ")).unwrap_or_default() + &text)
    }

    fn place(&self, location: &str) -> String {
        let parts = location.split_inclusive([',', ';']).filter(|part| !self.without_labels(part).is_empty());
        let place = self.without_labels(&parts.collect::<String>());
        place.trim_matches([',', ';', ' ']).to_owned()
    }

    fn names_a_criterion(&self, text: &str) -> bool {
        let words = words(text);
        (0..words.len()).any(|at| name_length(&self.criteria, text, &words[at..]).is_some())
    }

    fn without_labels(&self, mut text: &str) -> String {
        while let Some(rest) = self.after_label(text, true) {
            text = rest;
        }
        if !self.hidden {
            return text.to_owned();
        }
        // Several fixes may have run together, each with its label. Code is left as it is.
        let mut in_code = false;
        let lines = text.split('\n').map(|line| {
            in_code ^= line.trim_start().starts_with("```");
            if in_code { line.to_owned() } else { self.without_inner_labels(line) }
        });
        lines.collect::<Vec<_>>().join("\n")
    }

    fn without_inner_labels(&self, mut rest: &str) -> String {
        let (mut kept, mut begins) = (String::new(), true);
        while let Some(c) = rest.chars().next() {
            let may_open = (begins && !c.is_whitespace()) || "([（【".contains(c);
            if let Some(after) = may_open.then(|| self.after_label(rest, false)).flatten() {
                rest = after;
                continue;
            }
            kept.push(c);
            rest = &rest[c.len_utf8()..];
            let ends_a_phrase = ".;-•".contains(c) || SEPARATORS.contains(c) || CLOSERS.contains(c);
            begins = (ends_a_phrase && rest.starts_with(' ')) || "。；".contains(c) || (begins && c.is_whitespace());
        }
        kept.trim_end().to_owned()
    }

    /// What follows the label that `text` opens with. One that `leads` its fix may have a number or other words before
    /// its name, and may be all there is.
    fn after_label<'a>(&self, text: &'a str, leads: bool) -> Option<&'a str> {
        let words = words(text);
        let (mut at, mut named, mut before_a_remark) = (0, false, None);
        while at < words.len() {
            let length = name_length(if leads { &self.all } else { &self.criteria }, text, &words[at..]);
            if length.is_none() && !((leads || named) && is_filler(&text[words[at].clone()])) {
                break;
            }
            (at, named) = (at + length.unwrap_or(1), named || length.is_some());
            if !named {
                continue;
            }
            let (label, rest) = text.split_at(words[at - 1].end);
            if let Some(rest) = self.after_end(label, rest, leads) {
                return Some(rest);
            }
            let remark = rest.trim_start_matches(|c| c == ' ' || DRESS.contains(c));
            let is_closed = |remark: &&str| remark[..remark.floor_char_boundary(LABEL_BYTES)].contains("):");
            before_a_remark =
                before_a_remark.or(Some(remark).filter(|remark| remark.starts_with('(')).filter(is_closed));
        }
        before_a_remark
    }

    /// What follows the marks that end a label, if `rest` opens with them.
    fn after_end<'a>(&self, label: &str, rest: &'a str, leads: bool) -> Option<&'a str> {
        let is_dressed = label.contains(|c| DRESS.contains(c));
        let is_bracketed = label.contains(['(', '[', '（', '【']);
        let is_attached =
            |c| ":：.+#?!".contains(c) || (is_bracketed && CLOSERS.contains(c)) || (is_dressed && DRESS.contains(c));
        let after = rest.trim_start_matches(is_attached);
        let marks = &rest[..rest.len() - after.len()];
        let next = after.trim_start_matches(|c: char| c.is_whitespace() || SEPARATORS.contains(c));
        let next = ["- ", "-- ", "-> "].iter().find_map(|dash| next.strip_prefix(dash)).unwrap_or(next).trim_start();
        let is_separated = marks.contains([':', '：']) || !after[..after.len() - next.len()].trim().is_empty();
        let stands_out = marks.contains(['*', '_', '`']) || (self.hidden && marks.contains('.'));
        let is_set_off = leads && ((stands_out && after.starts_with(' ')) || after.starts_with('\n'));
        let is_all =
            leads && !next[..next.floor_char_boundary(LABEL_BYTES)].contains(char::is_alphanumeric) && next.len() < 8;
        // In `Rigour::new` and `Load.speed` the name is a part of something else.
        let is_code = marks.contains("::") || (marks.ends_with('.') && next.len() == after.len() && !is_all);
        let ends = is_separated || is_set_off || marks.contains(|c| CLOSERS.contains(c));
        if is_all && !is_separated { Some("") } else { (ends && !is_code).then_some(next) }
    }
}

/// Where the first words of `text` stand.
fn words(text: &str) -> Vec<Range<usize>> {
    let opening = &text[..text.floor_char_boundary(LABEL_BYTES)];
    let mut start = 0;
    let words = opening.split_inclusive(|c: char| !c.is_alphanumeric() && !is_combining_mark(c)).map(|piece| {
        let word = piece.trim_end_matches(|c: char| !c.is_alphanumeric() && !is_combining_mark(c));
        start += piece.len();
        start - piece.len()..start - piece.len() + word.len()
    });
    words.filter(|word| !word.is_empty()).take(LABEL_WORDS).collect()
}

/// How many of these words of `text` make the longest of `names` that they open with.
fn name_length(names: &BTreeSet<String>, text: &str, words: &[Range<usize>]) -> Option<usize> {
    let (mut said, mut longest) = (String::new(), None);
    for (word, count) in words.iter().zip(1..) {
        said += &gist(&text[word.clone()]);
        match names.range(said.clone()..).next() {
            Some(name) if *name == said => longest = Some(count),
            Some(name) if name.starts_with(&said) => {}
            _ => break,
        }
    }
    longest
}

fn is_filler(word: &str) -> bool {
    word.chars().filter(|c| !c.is_numeric()).count() <= 1
        || FILLERS.split_whitespace().any(|filler| filler.eq_ignore_ascii_case(word))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::message::Severity;

    fn directive(hidden: bool, location: Option<&str>, text: &str) -> Option<String> {
        let labels = Labels::new(["Rigour", "Load speed", "C++"].into_iter(), ["Cy"].into_iter(), hidden);
        let location = location.map(Into::into);
        labels.directive(&Finding { severity: Severity::Major, security: false, location, text: text.into() })
    }

    #[test]
    fn a_leading_label_is_taken_off_however_it_is_numbered_or_dressed() {
        let numbers = [
            "", "1. ", "12) ", "(a) ", "iv. ", "#2 ", "2.1 ", "- ", "• ", "> ", "### ", "[ ] ", "❌ ", "① ", "Fix 3: ",
            "[Major] ",
        ];
        let labels = "Rigour:|rigour —|Rigour -|**Rigour**:|**Rigour:**|**Rigour**|[Rigour]|(Rigour)|For rigour:|\
            Rigour (FAIL):|Rigour: FAIL —|Rigour, Load speed:|Cy:|“Rigour”:|Rigour criterion:|Criterion 2 (Rigour):|\
            Re: load-speed ->|C++:";
        for (number, label) in numbers.iter().flat_map(|number| labels.split('|').map(move |label| (number, label))) {
            for hidden in [true, false] {
                let fix = directive(hidden, None, &format!("{number}{label} Redo the totals."));
                assert_eq!(fix.as_deref(), Some("Redo the totals."), "{number}{label}");
            }
        }
    }

    #[test]
    fn a_hidden_criterion_is_no_label_further_in_either() {
        for (location, text, wanted) in [
            (Some("Rigour"), "Redo it.", "Redo it."),
            (Some("line 4, Rigour"), "Redo it.", "[line 4] Redo it."),
            (None, "Rigour. Redo it.", "Redo it."),
            (None, "Redo it (Rigour)", "Redo it"),
            (None, "Rigour (the totals): redo them", "(the totals): redo them"),
            (None, "Rigour: redo it. Load speed: trim it.", "redo it. trim it."),
            (None, "Redo it:\n2. Rigour: twice\n```\nrigour: 2\n```", "Redo it:\n2. twice\n```\nrigour: 2\n```"),
        ] {
            assert_eq!(directive(true, location, text).as_deref(), Some(wanted));
        }
    }

    #[test]
    fn a_fix_keeps_its_place_and_its_own_words() {
        assert_eq!(directive(true, Some("footer"), "dead link → the shop").unwrap(), "[footer] dead link → the shop");
        for text in ["Totals: redo them.", "1. Redo it.", "-5 is wrong", "Rigour matters here", "Rigour::new panics"] {
            assert_eq!(directive(true, None, text).unwrap(), text);
        }
        assert_eq!(directive(true, None, "Rigour: -5 is wrong").unwrap(), "-5 is wrong");
    }

    #[test]
    fn a_fix_that_is_a_criterion_s_name_is_not_lost() {
        assert_eq!(directive(false, None, "Load speed.").unwrap(), "Load speed.");
        assert_eq!(directive(true, Some("hero"), "Load speed.").unwrap(), format!("[hero] {SEALED}"));
        assert_eq!(directive(true, None, "FAIL"), None);
    }
}
