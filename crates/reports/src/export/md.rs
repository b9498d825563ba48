//! The review log as Markdown, in which members' text renders as the characters they wrote.

use std::io::{self, Write};

use critroom_engine::Entry;

use super::{Block, byline, one_line, shown_lines};

pub(super) fn write(
    title: &str,
    blocks: impl Iterator<Item = Block>,
    entries: impl Iterator<Item = io::Result<Entry>>,
    out: &mut impl Write,
) -> io::Result<()> {
    writeln!(out, "# Review log: {}", escaped(title))?;
    for block in blocks {
        writeln!(out)?;
        write_block(&block, out)?;
    }
    writeln!(out, "\n## Transcript\n\nThe drafts' own texts are left out.")?;
    for entry in entries {
        let entry = entry?;
        writeln!(out, "\n**{}**", escaped(&byline(&entry)))?;
        let lines = entry.text.iter().flat_map(|text| shown_lines(text)).filter(|line| !line.trim().is_empty());
        let quoted: Vec<String> = lines.map(|line| format!("> {}", escaped(&line))).collect();
        if !quoted.is_empty() {
            writeln!(out, "\n{}", quoted.join("  \n"))?;
        }
    }
    Ok(())
}

fn write_block(block: &Block, out: &mut impl Write) -> io::Result<()> {
    match block {
        Block::Heading(level, text) => writeln!(out, "{} {}", "#".repeat(*level), escaped(text)),
        Block::Paragraph(text) => writeln!(out, "{}", escaped(text)),
        Block::Facts(title, facts) => {
            title.iter().try_for_each(|title| writeln!(out, "**{}**\n", escaped(title)))?;
            facts.iter().try_for_each(|(label, text)| writeln!(out, "- {label}: {}", escaped(text)))
        }
        Block::Table(columns, rows) => {
            writeln!(out, "| {} |\n|{}", columns.join(" | "), "---|".repeat(columns.len()))?;
            let cells = |row: &[String]| row.iter().map(|cell| escaped(cell)).collect::<Vec<_>>().join(" | ");
            rows.iter().try_for_each(|row| writeln!(out, "| {} |", cells(row)))
        }
    }
}

/// One line in which nothing is markup, even at the start of a block.
fn escaped(text: &str) -> String {
    let line = one_line(text);
    let line = line.trim();
    let after_digits = line.len() - line.trim_start_matches(|c: char| c.is_ascii_digit()).len();
    let mut escaped = String::with_capacity(line.len());
    for (at, c) in line.char_indices() {
        let next = &line[at + c.len_utf8()..];
        let ends_word = next.is_empty() || next.starts_with(char::is_whitespace);
        let in_word = line[..at].ends_with(char::is_alphanumeric) && next.starts_with(char::is_alphanumeric);
        let is_markup = match c {
            '\\' | '`' | '*' | '[' | ']' | '|' | '~' | '$' => true,
            '_' => !in_word,
            '#' => ends_word || next.starts_with('#'),
            '-' | '+' | '=' | ':' => at == 0,
            '.' | ')' => at > 0 && at == after_digits && ends_word,
            _ => false,
        };
        match c {
            '<' => escaped.push_str("&lt;"),
            '>' => escaped.push_str("&gt;"),
            '&' if !ends_word => escaped.push_str("&amp;"),
            _ => escaped.extend(is_markup.then_some('\\').into_iter().chain([c])),
        }
    }
    escaped
}

#[cfg(test)]
mod tests {
    use proptest::{prelude::*, test_runner::RngSeed};
    use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};

    proptest! {
        #![proptest_config(ProptestConfig { cases: 2000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn escaped_text_renders_as_itself(text in r"[-a1 .)(#*_`<>&;!=+|~:\\\[\]]{1,12}") {
            let escaped = super::escaped(&text);
            let mut shown = String::new();
            for event in Parser::new_ext(&escaped, Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH) {
                match event {
                    Event::Text(text) => shown.push_str(&text),
                    Event::Start(Tag::Paragraph) | Event::End(TagEnd::Paragraph) => {}
                    markup => prop_assert!(false, "{escaped:?} makes {markup:?}"),
                }
            }
            prop_assert_eq!(shown, text.trim());
        }
    }
}
