//! Lines, and the one place where their dress is taken off: escape codes, headings, bullets, emphasis and fences.

use std::borrow::Cow;

/// What each further line of a finding or directive begins with in its canonical text, so that it is no structure.
pub(crate) const GUTTER: char = '│';

/// One line without its escape codes and outer spaces.
#[derive(Clone, Debug)]
pub(super) struct Line<'a> {
    pub(super) text: Cow<'a, str>,
    pub(super) indent: usize,
    /// The line as it was sent.
    pub(super) raw: &'a str,
    /// Where it starts in the source, and where the next one does.
    pub(super) start: usize,
    pub(super) end: usize,
}

impl Line<'_> {
    pub(super) fn is_blank(&self) -> bool {
        self.text.is_empty()
    }

    /// Blank, or a rule such as `---`, which sets text off in the same way.
    pub(super) fn is_gap(&self) -> bool {
        let ruled = |mark| self.text.len() >= 3 && self.text.chars().all(|c| c == mark || c == ' ');
        self.is_blank() || ['-', '*', '_', '='].into_iter().any(ruled)
    }

    pub(super) fn fence(&self) -> Option<Fence> {
        let mark = self.text.chars().next().filter(|c| matches!(c, '`' | '~'))?;
        let info = self.text.trim_start_matches(mark);
        let length = self.text.len() - info.len();
        (length >= 3 && !info.contains(mark)).then_some(Fence { mark, length, bare: info.is_empty() })
    }
}

/// A line that opens or closes a code block.
#[derive(Clone, Copy, Debug)]
pub(super) struct Fence {
    mark: char,
    length: usize,
    pub(super) bare: bool,
}

impl Fence {
    /// Whether `line` could pair with this fence, which a shorter one or one of the other mark cannot.
    pub(super) fn pairs_with(self, line: &Line) -> bool {
        line.fence().is_some_and(|other| other.mark == self.mark && other.length >= self.length)
    }

    /// The fence that is still open after these lines.
    pub(super) fn left_open(lines: &[Line]) -> Option<Self> {
        lines.iter().fold(None, |open, line| match open {
            None => line.fence(),
            Some(fence) => (!fence.pairs_with(line)).then_some(fence),
        })
    }

    /// The line that closes this fence. The text inside may hold fences of its own, and those come in pairs.
    pub(super) fn closer<'a>(self, inside: impl Iterator<Item = Line<'a>>) -> Option<Line<'a>> {
        let (count, last) =
            inside.filter(|line| self.pairs_with(line)).fold((0, None), |(n, _), line| (n + 1, Some(line)));
        last.filter(|line| count % 2 == 1 && line.fence().is_some_and(|fence| fence.bare))
    }
}

pub(super) fn is_line_break(c: char) -> bool {
    matches!(c, '\n' | '\r' | '\u{b}' | '\u{c}' | '\u{85}' | '\u{2028}' | '\u{2029}')
}

/// White space, and the marks of no width that pasted text picks up.
pub(super) fn is_space(c: char) -> bool {
    c.is_whitespace() || matches!(c, '\u{feff}' | '\u{200b}' | '\u{200e}' | '\u{200f}' | '\u{2060}')
}

pub(super) fn is_mark(c: char) -> bool {
    matches!(c, '*' | '_' | '`')
}

pub(super) fn trim(text: &str) -> &str {
    text.trim_matches(is_space)
}

pub(super) fn lines(source: &str) -> impl Iterator<Item = Line<'_>> {
    let mut end = 0;
    std::iter::from_fn(move || {
        let (start, rest) = (end, &source[end..]);
        let length = rest.find(is_line_break).or((!rest.is_empty()).then_some(rest.len()))?;
        let ending = &rest[length..];
        end += length + if ending.starts_with("\r\n") { 2 } else { ending.chars().next().map_or(0, char::len_utf8) };
        let shown = without_escapes(&rest[..length]);
        let indent = shown.chars().take_while(|&c| is_space(c)).count();
        let text = match shown {
            Cow::Borrowed(text) => Cow::Borrowed(trim(text)),
            Cow::Owned(text) => Cow::Owned(trim(&text).to_owned()),
        };
        Some(Line { text, indent, raw: &rest[..length], start, end })
    })
}

/// `text` without terminal escape codes. A terminal's own parser would also swallow tabs, and all that follows a code
/// which never ends, and those may be a member's words.
pub(super) fn without_escapes(text: &str) -> Cow<'_, str> {
    if !text.contains('\u{1b}') {
        return Cow::Borrowed(text);
    }
    let mut pieces = text.split('\u{1b}').peekable();
    let mut kept = pieces.next().unwrap_or_default().to_owned();
    while let Some(piece) = pieces.next() {
        kept.push_str(after_escape(piece, pieces.peek().is_some_and(|next| next.starts_with('\\'))));
    }
    Cow::Owned(kept)
}

/// What follows the code at the start of `piece`, which runs from one ESC to the next.
fn after_escape(piece: &str, ends_in_terminator: bool) -> &str {
    if let Some(command) = piece.strip_prefix(']') {
        let (line, _) = command.split_once(is_line_break).unwrap_or((command, ""));
        return match line.find('\u{7}') {
            Some(bell) => &command[bell + 1..],
            None if ends_in_terminator && line.len() == command.len() => "",
            None => command,
        };
    }
    let last = match piece.strip_prefix('[') {
        Some(parameters) => parameters.trim_start_matches(|c| matches!(c, ' '..='?')),
        None => piece.trim_start_matches(|c| matches!(c, '!'..='/')),
    };
    last.strip_prefix(|c| matches!(c, '0'..='~')).unwrap_or(last)
}

/// The level and text of a `#` heading.
pub(super) fn heading(text: &str) -> Option<(usize, &str)> {
    let title = text.trim_start_matches('#');
    let level = text.len() - title.len();
    let closed = title.trim_end_matches('#');
    let title = if closed.ends_with(is_space) { closed } else { title };
    (level > 1 || (level == 1 && title.starts_with(is_space))).then(|| (level, trim(title)))
}

/// The text of a list item.
pub(super) fn item(text: &str) -> Option<&str> {
    if let Some(rest) = text.strip_prefix('•') {
        return Some(trim(rest));
    }
    let after_digits = text.trim_start_matches(|c: char| c.is_ascii_digit());
    let rest = match text.len() - after_digits.len() {
        0 => text.strip_prefix(['-', '*'])?,
        1..=5 => after_digits.strip_prefix(['.', ')'])?,
        _ => return None,
    };
    (rest.starts_with(is_space) || text == "-").then(|| trim(rest))
}

/// `text` without the emphasis or backticks that it opens with. Marks further on belong to the member's own words.
pub(super) fn unmarked(text: &str) -> Cow<'_, str> {
    let mut text = Cow::Borrowed(text);
    for _nesting in 0..3 {
        let Some(mark) = text.chars().next().filter(|&c| is_mark(c)) else { break };
        let inner = text.trim_start_matches(mark);
        let run = &text[..(text.len() - inner.len()).min(3)];
        let inside_a_word = |at: usize| mark == '_' && inner[at + run.len()..].starts_with(char::is_alphanumeric);
        let joined = match inner.match_indices(run).find(|&(at, _)| !inside_a_word(at)) {
            Some((at, _)) => [&inner[..at], &inner[at + run.len()..]].concat(),
            None => inner.to_owned(),
        };
        text = Cow::Owned(trim(&joined).to_owned());
    }
    text
}

/// A line as a header is looked for in it: without its `#` and its opening emphasis.
pub(super) fn undressed(text: &str) -> Cow<'_, str> {
    unmarked(heading(text).map_or(text, |(_, title)| title))
}
