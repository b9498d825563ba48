//! How a draft's Markdown is read. The page is rendered from this reading and a quote is looked for in it, so whatever a
//! critic selects is a quote. The text that it gives is therefore a part of the rules.

mod literal;

use std::ops::Range;

use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};

pub use self::literal::{INDENT, indent_of};

/// Short rows are padded to their table's width, so a few kilobytes can ask for millions of cells.
const CELLS: usize = 400_000;

/// An event, and the part of `Markdown::source` that it comes from.
pub type Placed<'a> = (Event<'a>, Range<usize>);

pub struct Markdown {
    source: String,
    options: Options,
}

impl Markdown {
    pub fn new(text: &str) -> Self {
        let text = text.trim_start_matches('\u{feff}');
        let mut options = Options::ENABLE_STRIKETHROUGH | Options::ENABLE_TASKLISTS | Options::ENABLE_FOOTNOTES;
        options.set(Options::ENABLE_TABLES, cells_at_most(text) <= CELLS);
        options.set(Options::ENABLE_YAML_STYLE_METADATA_BLOCKS, text.starts_with("---"));
        Self { source: literal::protected(text, options), options }
    }

    /// The text, with what would be mistaken for markup escaped.
    pub fn source(&self) -> &str {
        &self.source
    }

    /// All that a reader sees is in `Text` and `Code` events. Raw HTML is text too, except for `<br>`.
    pub fn events(&self) -> impl Iterator<Item = Placed<'_>> {
        let (mut depth, mut read_to) = (0, 0);
        let parsed = Parser::new_ext(&self.source, self.options).into_offset_iter();
        parsed.map(Some).chain([None]).flat_map(move |placed| {
            let next = placed.as_ref().map_or(self.source.len(), |(_, place)| place.start);
            let mut events = if depth == 0 { self.notes_in(read_to.min(next)..next) } else { Vec::new() };
            if let Some((event, place)) = placed {
                depth += i32::from(matches!(event, Event::Start(_))) - i32::from(matches!(event, Event::End(_)));
                read_to = read_to.max(place.end);
                spell_out(event, |event| events.push((event, place.clone())));
            }
            events
        })
    }

    /// What the parser passes over between two blocks defines links. A line such as `[1]: Ibid.` is meant to be read.
    fn notes_in(&self, gap: Range<usize>) -> Vec<Placed<'_>> {
        let is_note = |line: &&str| line.starts_with('[') && !line.contains("://") && !line.contains("mailto:");
        let notes = self.source[gap.clone()].lines().map(str::trim).filter(is_note);
        let paragraph = |note| [Event::Start(Tag::Paragraph), Event::Text(note), Event::End(TagEnd::Paragraph)];
        notes.map(Into::into).flat_map(paragraph).map(|event| (event, gap.clone())).collect()
    }

    /// The text that a reader sees, with a space wherever a line or a block ends.
    pub(crate) fn shown(&self) -> String {
        let mut shown = String::new();
        for (event, _) in self.events() {
            match event {
                Event::Text(text) | Event::Code(text) => shown.push_str(&text),
                Event::Start(tag) if is_inline(tag.to_end()) => {}
                Event::End(tag) if is_inline(tag) => {}
                _ => shown.push(' '),
            }
        }
        shown
    }
}

pub fn is_inline(tag: TagEnd) -> bool {
    use TagEnd::{Emphasis, Image, Link, Strikethrough, Strong, Superscript};
    matches!(tag, Emphasis | Strong | Strikethrough | Superscript | Link | Image)
}

fn spell_out<'a>(event: Event<'a>, mut add: impl FnMut(Event<'a>)) {
    let footnote_mark = |label: &str| {
        [Event::Start(Tag::Superscript), Event::Text(format!("[{label}]").into()), Event::End(TagEnd::Superscript)]
    };
    match event {
        Event::InlineHtml(raw) if is_br(&raw) => add(Event::HardBreak),
        Event::Html(raw) | Event::InlineHtml(raw) => add(Event::Text(raw)),
        Event::TaskListMarker(done) => add(Event::Text(if done { "☑ " } else { "☐ " }.into())),
        Event::FootnoteReference(label) => footnote_mark(&label).into_iter().for_each(add),
        Event::Start(Tag::FootnoteDefinition(label)) => {
            let mark = footnote_mark(&label);
            add(Event::Start(Tag::FootnoteDefinition(label)));
            mark.into_iter().for_each(add);
        }
        other => add(other),
    }
}

fn is_br(tag: &str) -> bool {
    ["<br>", "<br/>", "<br />"].iter().any(|br| tag.eq_ignore_ascii_case(br))
}

/// No fewer than the cells that the text's tables would come to.
fn cells_at_most(text: &str) -> usize {
    let mut columns = 0;
    let row = |line: &str| {
        let is_ruling = line.contains('-') && line.chars().all(|c| c.is_whitespace() || "|-:>".contains(c));
        if line.trim_ascii().is_empty() {
            columns = 0;
        } else if is_ruling {
            columns = columns.max(line.matches('|').count() + 1);
        }
        columns * line.split('\r').filter(|row| !row.is_empty()).count()
    };
    text.lines().map(row).sum()
}
