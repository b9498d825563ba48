//! Keeps the line breaks that a writer meant. Markdown would run a poem, or a word processor's paragraphs, into one.

use critroom_engine::markdown::{INDENT, Placed, indent_of, is_inline};
use pulldown_cmark::{Event, Tag, TagEnd};

/// Text is seldom wrapped to fewer columns, and verse seldom has more.
const NARROWEST_WRAP: usize = 56;
/// Verse begins its lines with capitals, so before one a line must be this wide to have been wrapped.
const USUAL_WRAP: usize = 70;
/// A line longer than this is a paragraph.
const WIDEST_WRAP: usize = 130;

/// The events with each soft break settled: it stays one only where the text was wrapped to a width.
pub(super) fn as_written<'a>(
    source: &'a str,
    events: impl Iterator<Item = Placed<'a>>,
) -> impl Iterator<Item = Placed<'a>> {
    let (mut events, mut depth) = (events.peekable(), 0);
    let runs = std::iter::from_fn(move || {
        let mut run = vec![events.next()?];
        depth += depth_change(&run[0].0);
        run.extend(std::iter::from_fn(|| events.next_if(|(event, _)| is_in_a_line(event))));
        Some(settled(source, run, depth == 1))
    });
    runs.flatten()
}

fn depth_change(event: &Event) -> i32 {
    i32::from(matches!(event, Event::Start(_))) - i32::from(matches!(event, Event::End(_)))
}

fn is_in_a_line(event: &Event) -> bool {
    match event {
        Event::Start(tag) => is_inline(tag.to_end()),
        Event::End(tag) => is_inline(*tag),
        _ => *event != Event::Rule,
    }
}

/// A line break in the source.
struct Break<'a> {
    line: &'a str,
    /// From the start of the next line to the end of the text.
    rest: &'a str,
}

impl<'a> Break<'a> {
    fn at(source: &'a str, (event, place): &Placed) -> Option<Self> {
        let line = || source[..place.start].rsplit(['\n', '\r']).next().unwrap_or_default();
        (*event == Event::SoftBreak).then(|| Self { line: line(), rest: &source[place.end..] })
    }

    fn next_word(&self) -> &str {
        self.rest.trim_start_matches([' ', '\t', '>']).split(char::is_whitespace).next().unwrap_or_default()
    }

    /// How wide the line would be with the next word on it.
    fn reach(&self) -> usize {
        self.line.chars().count() + 1 + self.next_word().chars().count()
    }

    fn is_after_a_paragraph(&self) -> bool {
        self.line.chars().count() > WIDEST_WRAP && !self.looks_wrapped()
    }

    /// Whether it ends a full line in the middle of a sentence.
    fn looks_wrapped(&self) -> bool {
        if self.next_word().chars().find(|c| c.is_alphanumeric()).is_some_and(char::is_lowercase) {
            return self.reach() >= NARROWEST_WRAP && !self.line.ends_with(['.', '!', '?']);
        }
        let is_full = self.reach() >= USUAL_WRAP && self.line.chars().count() <= WIDEST_WRAP;
        is_full && self.line.ends_with(|c: char| c.is_alphanumeric() || c == ',')
    }
}

/// `run` is the start or the end of a block, and the lines that follow it.
fn settled<'a>(source: &'a str, run: Vec<Placed<'a>>, is_outermost: bool) -> Vec<Placed<'a>> {
    let breaks: Vec<Break> = run.iter().filter_map(|placed| Break::at(source, placed)).collect();
    let Some((first, last)) = breaks.first().zip(breaks.last()) else { return run };
    let is_wrapped = 3 * breaks.iter().filter(|each| each.looks_wrapped()).count() >= breaks.len()
        && !breaks.iter().any(Break::is_after_a_paragraph);
    let mut lines = breaks.iter().map(|each| each.line).chain(last.rest.split(['\n', '\r']).next());
    let is_paragraph = run[0].0 == Event::Start(Tag::Paragraph);
    let has_paragraphs = is_paragraph && !is_wrapped && lines.any(|line| line.chars().count() > WIDEST_WRAP);
    // In wrapped text, only a line that stops well short was ended on purpose.
    let is_meant = |each: &Break| match is_wrapped {
        true => 4 * each.reach() < 3 * NARROWEST_WRAP,
        false => !(has_paragraphs && each.looks_wrapped()),
    };
    let margin = indent_of(first.line);

    let (mut settled, mut depth) = (Vec::new(), 0);
    for placed in run {
        depth += depth_change(&placed.0);
        let Some(kept) = Break::at(source, &placed).filter(is_meant) else {
            settled.push(placed);
            continue;
        };
        let mut add = |event| settled.push((event, placed.1.clone()));
        if has_paragraphs && depth == 1 {
            add(Event::End(TagEnd::Paragraph));
            add(Event::Start(Tag::Paragraph));
        } else {
            add(Event::HardBreak);
        }
        let indent = indent_of(kept.rest).saturating_sub(margin);
        if is_outermost && is_paragraph && indent > 0 {
            add(Event::Text(INDENT.to_string().repeat(indent).into()));
        }
    }
    settled
}
