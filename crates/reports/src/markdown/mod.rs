//! A draft's Markdown as HTML that is safe to put in a page, and that loads nothing.

mod lines;

use std::{
    collections::{HashMap, HashSet},
    sync::LazyLock,
};

use ammonia::{Builder, UrlRelative};
use critroom_engine::markdown::Markdown;
use maud::html;
use pulldown_cmark::{Alignment, CodeBlockKind, Event, Tag, TagEnd, html::push_html};

/// A chunk ends at the first block boundary past this much source, so that a page can lay one out in a frame.
const CHUNK_BYTES: usize = 16 * 1024;
/// Deeper nesting is flattened: nobody can read it, and an HTML parser's time grows with its square.
const DEPTH: usize = 32;
/// Past this many elements a browser stalls, so the rest is shown as plain text.
const ELEMENTS: usize = 500_000;

const BLOCKS: [&str; 16] =
    ["p", "h1", "h2", "h3", "h4", "h5", "h6", "ul", "ol", "blockquote", "pre", "table", "th", "td", "li", "div"];
const OTHER_TAGS: [&str; 12] = ["a", "br", "code", "del", "em", "hr", "span", "strong", "sup", "tbody", "thead", "tr"];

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
        .add_allowed_classes("span", ["remote-image"])
        .add_allowed_classes("div", ["footnote"]);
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
    let markdown = Markdown::new(text);
    let (mut chunks, mut events, mut tamer) = (Vec::new(), Vec::new(), Tamer::default());
    let (mut start, mut elements) = (0, 0);
    for (event, source) in lines::as_written(markdown.source(), markdown.events()) {
        elements += usize::from(!matches!(event, Event::End(_) | Event::Text(_) | Event::SoftBreak));
        if elements > ELEMENTS {
            chunks.extend(as_plain_text(&markdown.source()[start..]));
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
            Tag::FootnoteDefinition(_) => return Event::InlineHtml(r#"<div class="footnote">"#.into()),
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
            TagEnd::FootnoteDefinition => Event::InlineHtml("</div>\n".into()),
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

    /// The HTML without what every block has.
    fn bare(text: &str) -> String {
        whole(text).replace(r#" dir="auto""#, "").replace("<br>\n", "<br>").replace("</p>\n", "</p>")
    }

    #[test]
    fn verse_keeps_its_lines_and_their_indents() {
        assert_eq!(
            bare("The tide goes out,\r\n  *the boats*\r\nlie down."),
            "<p>The tide goes out,<br>\u{2002}\u{2002}<em>the boats</em><br>lie down.</p>"
        );
        assert!(bare("> Ada Lovelace\n> 12 Mill Lane").contains("Ada Lovelace<br>12 Mill Lane"));
    }

    #[test]
    fn text_that_was_wrapped_to_a_width_flows() {
        let wrapped = "The ferry leaves the north pier at seven and calls at both\nislands before it turns for home. Tickets are sold on\nboard, and bicycles travel free if there is room for them.\nAsk.";
        assert_eq!(bare(wrapped), format!("<p>{wrapped}</p>"));
        assert!(
            !bare("The ferry leaves the north pier at seven, and in fair weather it calls at\nSkye.").contains("<br>")
        );
        assert!(!bare(&format!("- {}", wrapped.replace('\n', "\n  "))).contains("<br>"));
    }

    #[test]
    fn a_word_processor_s_lines_are_paragraphs_even_when_indented() {
        let long = "It rained all day, and nobody came to the door. ".repeat(4) + "*Nobody.*";
        for indent in ["", "\t", "    "] {
            let html = bare(&format!("{indent}{long}\n{indent}“Who is it?”\n{indent}{long}"));
            assert_eq!((html.matches("<p>").count(), html.matches("<em>").count()), (3, 2), "{html}");
        }
        assert!(render(&format!("{long}\n").repeat(500)).len() > 3);
    }

    #[test]
    fn indented_code_stays_code() {
        for text in [
            "    let x = 1;\n    run(x);",
            "Run:\n\n    make install",
            "Ask:\n\n    SELECT name\n    FROM users;",
            "\tdef f(x):\n\t\treturn x",
        ] {
            assert!(bare(text).contains("<pre>"), "{text}");
        }
    }

    #[test]
    fn notes_stay_in_sight() {
        let html = bare(
            "Dry.[^a] Dug.[2] See [it].\n\n[2]: Ibid.\n[it]: https://example.org\n\n[^a]: Register.\n\n[^b]: Spare.",
        );
        assert!(
            html.contains("Dry.<sup>[a]</sup>") && html.contains(r#"<div class="footnote"><sup>[a]</sup>"#),
            "{html}"
        );
        assert!(["Register.", "Spare.", "<p>[2]: Ibid.</p>"].iter().all(|note| html.contains(note)), "{html}");
        assert!(!html.contains("[it]:"), "{html}");
    }

    #[test]
    fn a_formula_is_shown_as_written_and_a_price_is_none() {
        for formula in [
            r"$\hat{p}_{a} * \{b\}_{1} * c$",
            "2*3*4.5*6",
            r"$$a^* \\ b^*$$",
            r"\(x_{1} + {y}_{2}\)",
            r"\[\sum_{i} {a}_{i}\]",
        ] {
            assert_eq!(bare(&format!("So {formula} holds.")), format!("<p>So {formula} holds.</p>"));
        }
        assert_eq!(bare("$$\na\n- b\n=\n$$"), "<p>$$<br>a<br>- b<br>=<br>$$</p>");
        assert_eq!(
            bare("**$5** or **$10**, *5$* or *6$*"),
            "<p><strong>$5</strong> or <strong>$10</strong>, <em>5$</em> or <em>6$</em></p>"
        );
        assert_eq!(bare(r"`$a_b$` \[1\]"), "<p><code>$a_b$</code> [1]</p>");
    }

    #[test]
    fn a_bare_br_breaks_the_line() {
        assert!(bare("| a |\n|---|\n| weed<br>water<BR />rest |").contains("weed<br>water<br>rest"));
        assert!(!bare("One.\n\n<br>\n\nTwo.").contains("&lt;"));
        assert!(bare("a<br onclick=x>b `<br>`").matches("&lt;br").count() == 2);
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
        let html = whole(&table).replace("<br>", "");
        assert!(html.len() < 2 * table.len());
    }
}
