//! A line that names a field, and the lines that make up the field's value.

use super::{
    line::{Line, heading, is_mark, is_space, item, trim, unmarked},
    words::{after_separator, is_colon, is_nothing},
};

/// Longer than any label, so that a sentence is given up on early.
const NAME_BYTES: usize = 60;

/// How a label stands out from prose.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Style {
    Heading(usize),
    Emphasis,
    Capitals,
    Plain,
}

#[derive(Debug)]
pub(super) struct Label {
    /// In lower case, with single spaces for its punctuation and without its remark in brackets.
    pub(super) name: String,
    pub(super) remark: String,
    pub(super) value: String,
    pub(super) style: Style,
    pub(super) listed: bool,
    pub(super) colon: bool,
}

impl Label {
    /// Any line of a label's shape. Which names count is for each form to say.
    pub(super) fn of(text: &str) -> Option<Self> {
        let (level, text) = heading(text).map_or((None, text), |(level, title)| (Some(level), title));
        let listed = level.is_none() && item(text).is_some();
        let dressed = without_sign(item(text).unwrap_or(text));
        let bare = unmarked(dressed);
        let text = without_sign(item(&bare).unwrap_or(&bare));

        let (name, rest) = text.split_at(name_length(text)?);
        let style = match level {
            Some(level) => Style::Heading(level),
            None if dressed.starts_with(is_mark) => Style::Emphasis,
            None if name.contains(char::is_uppercase) && !name.contains(char::is_lowercase) => Style::Capitals,
            None => Style::Plain,
        };
        let (remark, rest) = rest.split_at(rest.len() - after_remark(rest).len());
        let after_colon = rest.trim_start_matches(|c| is_space(c) || is_mark(c)).strip_prefix(is_colon);
        let value = match after_colon {
            Some(value) => value,
            None if trim(rest).is_empty() && (style != Style::Plain || name.starts_with(char::is_uppercase)) => "",
            None if level.is_some() => after_separator(rest).unwrap_or(rest),
            None if style == Style::Plain || rest.starts_with(',') => return None,
            None => after_separator(rest)?,
        };
        let words = name.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
        let name = words.collect::<Vec<_>>().join(" ").to_lowercase();
        Some(Self {
            name,
            remark: trim(remark).to_owned(),
            value: trim(value).to_owned(),
            style,
            listed,
            colon: after_colon.is_some(),
        })
    }
}

/// Whether a label's remark only says what the field is for, as templates do, or counts its items.
pub(super) fn is_a_caption(remark: &str) -> bool {
    const CAPTIONS: [&str; 16] = [
        "",
        "if any",
        "if fail",
        "only if fail",
        "must fix",
        "must fix to ship",
        "must fix before shipping",
        "should fix",
        "nice to have",
        "non blocking",
        "optional",
        "out of",
        "to",
        "up to",
        "up to three",
        "one sentence",
    ];
    let words = remark.split(|c: char| !c.is_alphabetic()).filter(|word| !word.is_empty());
    CAPTIONS.contains(&words.collect::<Vec<_>>().join(" ").to_lowercase().as_str())
}

/// Models like to set a sign such as 🔴 or ✅ before a label.
pub(super) fn without_sign(text: &str) -> &str {
    text.trim_start_matches(|c| {
        is_space(c) || matches!(c, '\u{2600}'..='\u{27bf}' | '\u{fe0f}' | '\u{1f300}'..='\u{1faff}')
    })
}

fn name_length(text: &str) -> Option<usize> {
    let belongs = |at: usize, c: char| match c {
        '-' | '‐' | '‑' | '–' => !text[..at].ends_with(is_space),
        _ => c.is_alphanumeric() || is_space(c) || is_mark(c) || "/&#'’".contains(c),
    };
    let end = text.char_indices().find(|&(at, c)| at > NAME_BYTES || !belongs(at, c)).map_or(text.len(), |(at, _)| at);
    (end <= NAME_BYTES && text.starts_with(char::is_alphabetic)).then(|| text[..end].trim_end_matches(is_space).len())
}

/// What follows a remark in brackets, if there is one.
pub(super) fn after_remark(text: &str) -> &str {
    let remark = text.trim_start_matches(is_space).strip_prefix(['(', '[', '（']);
    remark
        .and_then(|remark| remark.split_once([')', ']', '）']))
        .map_or(text, |(_, rest)| rest.trim_start_matches(is_mark))
}

/// A list item, or a paragraph, with the lines that continue it.
#[derive(Clone, Debug)]
pub(super) struct Piece {
    pub(super) text: String,
    pub(super) listed: bool,
    pub(super) indent: usize,
}

/// All that a field holds.
#[derive(Clone, Debug, Default)]
pub(super) struct Value {
    pub(super) pieces: Vec<Piece>,
}

impl Value {
    /// A value that begins with what stands on its label's line.
    pub(super) fn new(inline: &str) -> Self {
        let piece = (!inline.is_empty()).then(|| Piece { text: inline.to_owned(), listed: false, indent: 0 });
        Self { pieces: piece.into_iter().collect() }
    }

    pub(super) fn is_blank(&self) -> bool {
        self.pieces.is_empty()
    }

    /// Takes in the next line, unless a gap has set it off as something else.
    pub(super) fn take(&mut self, line: &Line, after_gap: bool) -> bool {
        match (item(&line.text), self.pieces.last_mut()) {
            (_, None) => self.begin(line),
            (Some(_), Some(last)) if last.listed || !after_gap => {
                // `SUGGEST: - one` and then `- two`: the list began on the label's line.
                if let Some(first) = item(&last.text).filter(|first| !last.listed && !first.is_empty()) {
                    (last.text, last.listed) = (first.to_owned(), true);
                }
                self.begin(line);
            }
            (None, Some(last)) if !after_gap || (last.listed && line.indent > last.indent) => self.extend(&line.text),
            _ => return false,
        }
        true
    }

    pub(super) fn begin(&mut self, line: &Line) {
        let listed = item(&line.text).filter(|text| !text.is_empty() || line.text != "-");
        let text = listed.unwrap_or(&line.text).to_owned();
        self.pieces.push(Piece { text, listed: item(&line.text).is_some(), indent: line.indent });
    }

    /// Continues the last piece after one space.
    pub(super) fn extend(&mut self, text: &str) {
        match self.pieces.last_mut() {
            Some(last) if last.text.is_empty() => last.text.push_str(text),
            Some(last) if last.text.ends_with("\n```") => last.text.extend(["\n", text]),
            Some(last) => last.text.extend([" ", text]),
            None => *self = Self::new(text),
        }
    }

    /// The pieces that say something.
    pub(super) fn items(&self) -> impl Iterator<Item = &str> {
        self.pieces.iter().map(|piece| piece.text.as_str()).filter(|text| !is_nothing(text))
    }

    /// The value as one line, unless it is empty.
    pub(super) fn joined(&self) -> Option<String> {
        let mut line = String::new();
        for text in self.items() {
            if !line.is_empty() {
                line.push_str(if line.ends_with([':', ';', '.', '!', '?', '。']) { " " } else { "; " });
            }
            line.push_str(text);
        }
        (!line.is_empty()).then_some(line)
    }
}
