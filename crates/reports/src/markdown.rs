//! A draft's Markdown as HTML that is safe to put in a page, and that loads nothing.

use std::{
    collections::{HashMap, HashSet},
    sync::LazyLock,
};

use ammonia::{Builder, UrlRelative};
use maud::html;
use pulldown_cmark::{Alignment, CodeBlockKind, Event, Options, Parser, Tag, TagEnd, html::push_html};

/// A chunk ends at the first block boundary past this much source, so that a page can lay one out in a frame.
const CHUNK_BYTES: usize = 16 * 1024;
/// Deeper nesting is flattened: nobody can read it, and an HTML parser's time grows with its square.
const DEPTH: usize = 32;
/// Short rows are padded to their table's width, so a few kilobytes can ask for millions of cells.
const CELLS: usize = 400_000;
/// Past this many elements a browser stalls, so the rest is shown as plain text.
const ELEMENTS: usize = 500_000;

const BLOCKS: [&str; 15] =
    ["p", "h1", "h2", "h3", "h4", "h5", "h6", "ul", "ol", "blockquote", "pre", "table", "th", "td", "li"];
const OTHER_TAGS: [&str; 11] = ["a", "br", "code", "del", "em", "hr", "span", "strong", "tbody", "thead", "tr"];

static SANITISER: LazyLock<Builder> = LazyLock::new(|| {
    let attributes =
        [("a", "href"), ("a", "title"), ("ol", "start"), ("span", "data-src"), ("th", "align"), ("td", "align")];
    let mut sanitiser = Builder::empty();
    sanitiser
        .tags(BLOCKS.into_iter().chain(OTHER_TAGS).collect())
        .generic_attributes(HashSet::new())
        .tag_attributes(HashMap::new())
        .url_schemes(HashSet::from(["http", "https", "mailto"]))
        .url_relative(UrlRelative::Deny)
        .link_rel(Some("noopener noreferrer"))
        .add_allowed_classes("span", ["remote-image"]);
    for (tag, attribute) in attributes {
        sanitiser.add_tag_attributes(tag, [attribute]);
    }
    // A list takes its direction from its text only if its items have none of their own.
    for tag in BLOCKS.into_iter().filter(|&tag| tag != "li") {
        sanitiser.set_tag_attribute_value(tag, "dir", "auto");
    }
    sanitiser
});

/// One string for each run of top-level blocks. Raw HTML is shown as text, and an image is a `span.remote-image`
/// that holds its address in `data-src`.
pub fn render(text: &str) -> Vec<String> {
    let text = text.trim_start_matches('\u{feff}');
    let mut options = Options::ENABLE_STRIKETHROUGH | Options::ENABLE_TASKLISTS;
    options.set(Options::ENABLE_TABLES, cells_at_most(text) <= CELLS);
    options.set(Options::ENABLE_YAML_STYLE_METADATA_BLOCKS, text.starts_with("---"));

    let (mut chunks, mut events, mut tamer) = (Vec::new(), Vec::new(), Tamer::default());
    let (mut start, mut elements) = (0, 0);
    for (event, source) in Parser::new_ext(text, options).into_offset_iter() {
        elements += usize::from(!matches!(event, Event::End(_) | Event::Text(_) | Event::SoftBreak));
        if elements > ELEMENTS {
            chunks.extend(as_plain_text(&text[start..]));
            return chunks;
        }
        events.extend(tamer.tame(event));
        if tamer.depth == 0 && source.end >= start + CHUNK_BYTES {
            chunks.push(sanitised(&mut events));
            start = source.end;
        }
    }
    if !events.is_empty() {
        chunks.push(sanitised(&mut events));
    }
    chunks
}

fn sanitised(events: &mut Vec<Event>) -> String {
    let mut html = String::new();
    push_html(&mut html, events.drain(..));
    SANITISER.clean(&html).to_string()
}

fn as_plain_text(mut text: &str) -> impl Iterator<Item = String> {
    std::iter::from_fn(move || {
        let most = text.floor_char_boundary(CHUNK_BYTES);
        let end = text[..most].rfind('\n').filter(|_| most < text.len()).map_or(most, |line| line + 1);
        let chunk;
        (chunk, text) = text.split_at(end);
        (!chunk.is_empty()).then(|| html! { pre dir="auto" { code { (chunk) } } }.into_string())
    })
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

/// Rewrites the events that would load something, be taken for markup, or need an inline style.
#[derive(Default)]
struct Tamer {
    depth: usize,
    alignments: Vec<Alignment>,
    column: usize,
    cell: &'static str,
}

impl Tamer {
    fn tame<'a>(&mut self, event: Event<'a>) -> Option<Event<'a>> {
        match event {
            Event::Start(tag) => {
                self.depth += 1;
                (self.depth <= DEPTH).then(|| self.start(tag))
            }
            Event::End(tag) => {
                self.depth -= 1;
                Some(if self.depth < DEPTH { self.end(tag) } else { Event::Text(" ".into()) })
            }
            Event::Html(raw) | Event::InlineHtml(raw) => Some(Event::Text(raw)),
            Event::TaskListMarker(done) => Some(Event::Text(if done { "☑ " } else { "☐ " }.into())),
            other => Some(other),
        }
    }

    fn start<'a>(&mut self, tag: Tag<'a>) -> Event<'a> {
        match &tag {
            Tag::HtmlBlock | Tag::MetadataBlock(_) => return Event::Start(Tag::CodeBlock(CodeBlockKind::Indented)),
            Tag::Image { dest_url, .. } => {
                let address = Some(&**dest_url)
                    .filter(|url| url.get(..8).is_some_and(|scheme| scheme.eq_ignore_ascii_case("https://")));
                let span = html! { span class="remote-image" data-src=[address] {} }.into_string();
                return Event::InlineHtml(span.trim_end_matches("</span>").to_owned().into());
            }
            Tag::Table(alignments) => self.alignments.clone_from(alignments),
            Tag::TableHead => (self.cell, self.column) = ("th", 0),
            Tag::TableRow => (self.cell, self.column) = ("td", 0),
            Tag::TableCell => {
                let align = match self.alignments.get(self.column) {
                    Some(Alignment::Center) => r#" align="center""#,
                    Some(Alignment::Right) => r#" align="right""#,
                    _ => "",
                };
                self.column += 1;
                return Event::InlineHtml(format!("<{}{align}>", self.cell).into());
            }
            _ => {}
        }
        Event::Start(tag)
    }

    fn end(&self, tag: TagEnd) -> Event<'static> {
        match tag {
            TagEnd::HtmlBlock | TagEnd::MetadataBlock(_) => Event::End(TagEnd::CodeBlock),
            TagEnd::Image => Event::InlineHtml("</span>".into()),
            TagEnd::TableCell => Event::InlineHtml(format!("</{}>", self.cell).into()),
            other => Event::End(other),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn whole(text: &str) -> String {
        render(text).concat()
    }

    #[test]
    fn raw_html_is_shown_as_text() {
        let html = whole("<script>alert(1)</script>\n\nA <img src=x onerror=alert(1)> tag.");
        assert!(html.contains("&lt;script&gt;alert(1)") && html.contains("&lt;img src=x"), "{html}");
        assert!(!html.contains("<script") && !html.contains("<img"), "{html}");
    }

    #[test]
    fn only_web_and_mail_links_keep_their_address() {
        assert_eq!(
            whole("[a](https://example.org/?a=1&b=2)"),
            "<p dir=\"auto\"><a href=\"https://example.org/?a=1&amp;b=2\" rel=\"noopener noreferrer\">a</a></p>\n"
        );
        for address in
            ["javascript:alert(1)", "JaVaScRiPt&#58;alert(1)", "data:text/html,x", "/api/v1/rooms", "#seat=x"]
        {
            assert!(!whole(&format!("[a]({address})")).contains("href"), "{address}");
        }
    }

    #[test]
    fn an_image_loads_nothing() {
        let html = whole("![a *cat*](<https://example.org/a\"b.png>) ![local](cat.png)");
        assert!(
            html.contains(
                r#"<span class="remote-image" data-src="https://example.org/a&quot;b.png">a <em>cat</em></span>"#
            ),
            "{html}"
        );
        assert!(html.contains(r#"<span class="remote-image">local</span>"#), "{html}");
    }

    #[test]
    fn a_table_is_aligned_without_inline_styles() {
        let html = whole("| a | b |\n|---|--:|\n| 1 | 2 |");
        assert!(html.contains(r#"<td align="right" dir="auto">2</td>"#) && !html.contains("style"), "{html}");
    }

    #[test]
    fn front_matter_and_ticked_tasks_stay_in_sight() {
        let html = whole("---\ntitle: Guide\n---\n- [x] done");
        assert!(html.contains("<code>title: Guide") && html.contains("☑ done"), "{html}");
    }

    #[test]
    fn a_long_text_comes_in_chunks_of_whole_blocks_that_share_their_links() {
        let chunks = render(&("A [link] here.\n\n".repeat(5000) + "[link]: https://example.org"));
        assert!(chunks.len() > 3);
        assert!(chunks.iter().all(|chunk| chunk.starts_with("<p") && chunk.ends_with("</p>\n")));
        assert_eq!(chunks.concat().matches("href=").count(), 5000);
    }

    #[test]
    fn deep_nesting_is_flattened_and_keeps_its_words() {
        let html = whole(&(">".repeat(5000) + " bottom"));
        assert!(html.contains("bottom") && html.matches("<blockquote").count() == DEPTH, "{html}");
    }

    #[test]
    fn a_table_cannot_ask_for_far_more_cells_than_it_has_text() {
        let table = format!("{}|\n{}|\n{}", "|a".repeat(900), "|-".repeat(900), "|x\n".repeat(900));
        assert!(whole(&table).len() < 2 * table.len());
    }
}
