//! What counts as a word in search, and which spellings are the same word. A change here needs a migration that empties
//! the index.

use std::ops::Range;

use caseless::Caseless;
use rust_stemmers::{Algorithm, Stemmer};
use unicode_normalization::{UnicodeNormalization, char::is_combining_mark};

/// Longer words match by their beginning, since Postgres refuses very long ones.
const WORD_CHARS: usize = 100;

pub(super) struct Word<'a> {
    pub(super) text: &'a str,
    pub(super) range: Range<usize>,
}

/// Runs of letters and digits. In a script that sets no space between words, each character is one.
pub(super) fn words(text: &str) -> impl Iterator<Item = Word<'_>> {
    let mut chars = text.char_indices().peekable();
    std::iter::from_fn(move || {
        let (start, first) = chars.find(|(_, c)| c.is_alphanumeric())?;
        let spaced = |c: char| c.is_alphanumeric() && !is_unspaced(c);
        let belongs = |&(at, c): &(usize, char)| {
            let is_apostrophe = matches!(c, '\'' | '’') && text[at + c.len_utf8()..].starts_with(spaced);
            is_attached(c) || (!is_unspaced(first) && (spaced(c) || is_apostrophe))
        };
        while chars.next_if(belongs).is_some() {}
        let range = start..chars.peek().map_or(text.len(), |&(at, _)| at);
        Some(Word { text: &text[range.clone()], range })
    })
}

/// Thai, Lao, Burmese, Khmer, Chinese and Japanese, and Korean, whose particles cling to their words.
fn is_unspaced(c: char) -> bool {
    matches!(c,
        '\u{e00}'..='\u{eff}' | '\u{1000}'..='\u{109f}' | '\u{1780}'..='\u{17ff}' | '\u{1100}'..='\u{11ff}'
        | '\u{3000}'..='\u{9fff}' | '\u{ac00}'..='\u{d7ff}' | '\u{f900}'..='\u{faff}' | '\u{ff66}'..='\u{ff9f}'
        | '\u{20000}'..='\u{3ffff}')
}

/// What is a part of the character before it: a mark, the rest of a Korean syllable, or a soft hyphen.
fn is_attached(c: char) -> bool {
    is_combining_mark(c) || matches!(c, '\u{1160}'..='\u{11ff}' | '\u{ff9e}' | '\u{ff9f}' | '\u{ad}')
}

/// Accents, and the vowel points that Hebrew and Arabic are mostly written without.
fn is_optional(c: char) -> bool {
    matches!(c, '\u{300}'..='\u{36f}' | '\u{591}'..='\u{5c7}' | '\u{64b}'..='\u{65f}' | '\u{fe00}'..='\u{fe0f}' | '\u{ad}')
}

impl Word<'_> {
    pub(super) fn is_unspaced(&self) -> bool {
        self.text.starts_with(is_unspaced)
    }

    /// The word without case, accents or a possessive.
    pub(super) fn plain(&self) -> String {
        let mut plain = String::new();
        for c in self.text.chars().take(WORD_CHARS).nfkd().default_case_fold().filter(|&c| !is_optional(c)) {
            match c {
                'æ' => plain.push_str("ae"),
                'œ' => plain.push_str("oe"),
                'ø' => plain.push('o'),
                'ł' => plain.push('l'),
                'đ' => plain.push('d'),
                'ı' => plain.push('i'),
                '’' => plain.push('\''),
                c => plain.push(c),
            }
        }
        plain.strip_suffix("'s").unwrap_or(&plain).chars().take(WORD_CHARS).collect()
    }

    pub(super) fn stem(&self) -> String {
        Stemmer::create(Algorithm::English).stem(&self.plain()).into_owned()
    }

    /// The stems that find this word: its own, and those of the parts of `refillRate` or `l'école`.
    pub(super) fn stems(&self) -> Vec<String> {
        let pairs = self.text.chars().zip(self.text.char_indices().skip(1));
        let begins_a_part = |(before, (_, c)): &(char, (usize, char))| {
            matches!(before, '\'' | '’') || (before.is_lowercase() && c.is_uppercase())
        };
        let cuts: Vec<usize> = pairs.take(WORD_CHARS).filter(begins_a_part).map(|(_, (at, _))| at).collect();
        let mut stems = vec![self.stem()];
        if !cuts.is_empty() {
            let bounds = [&[0], &cuts[..], &[self.text.len()]].concat();
            // What stands before an apostrophe is no word: `don't` is not Don.
            let parts =
                bounds.windows(2).map(|part| &self.text[part[0]..part[1]]).filter(|part| !part.ends_with(['\'', '’']));
            stems.extend(parts.filter(|part| part.len() > 1).flat_map(words).map(|part| part.stem()));
        }
        stems
    }

    /// What finds the entries by or about a member who has this word in their name.
    pub(super) fn as_name(&self) -> String {
        format!("@{}", self.plain())
    }
}

/// A stem as Postgres reads it in a vector or a query.
pub(super) fn quoted(stem: &str) -> String {
    format!("'{}'", stem.replace('\\', "\\\\").replace('\'', "''"))
}
