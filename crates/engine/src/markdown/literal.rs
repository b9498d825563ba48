//! Keeps Markdown from misreading what was not written as Markdown: indented prose, and formulas.

use std::{iter::repeat_n, ops::Range, sync::LazyLock};

use pulldown_cmark::{CodeBlockKind, Event, LinkType, Options, Parser, Tag};
use regex::Regex;

/// Stands for one column of an indent. Neither Markdown nor HTML takes it for a space.
pub const INDENT: char = '\u{2002}';
const DEEPEST_INDENT: usize = 16;
/// What a formula may hold that Markdown would act on.
const MARKUP: &str = r"\*_~[]<&#+-=";

/// TeX between `$$`, `$`, `\(` or `\[` and its closer, or a product such as `2*3*4`. Each ends at the next opener of its
/// kind, so time is linear.
static FORMULA: LazyLock<Regex> = LazyLock::new(|| {
    let kinds = [
        r"\$\$[^$`]+\$\$",
        r"\$[^$`\n]+\$",
        r"\\\((?:[^\\`\n]|\\[^()\n])+\\\)",
        r"\\\[(?:[^\\`]|\\[^\[\]])+\\\]",
        r"[0-9](?:\*{1,2}[0-9]+(?:\.[0-9]+)?)+",
    ];
    Regex::new(&kinds.join("|")).expect("the pattern is valid")
});

/// What a line of code or of aligned columns has, and a line of prose or verse seldom does.
static CODE_SIGN: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"[{}=<>|\\]|[A-Za-z0-9][(\[_][A-Za-z0-9)'\x22]|\(\)|::|//|[^ ] {3}| --?[a-z]|^[$#@] |^[a-z_]+:( |$)|(^| )\.?/[a-z]")
        .expect("the pattern is valid")
});

/// The columns of white space that a line begins with.
pub fn indent_of(line: &str) -> usize {
    let widths = line.bytes().map_while(|byte| [(b' ', 1), (b'\t', 4)].into_iter().find(|(space, _)| *space == byte));
    widths.map(|(_, width)| width).sum::<usize>().min(DEEPEST_INDENT)
}

pub(super) fn protected(text: &str, options: Options) -> String {
    let (mut protected, mut copied, mut depth) = (String::with_capacity(text.len()), 0, 0);
    for (event, mut place) in Parser::new_ext(text, options).into_offset_iter() {
        depth += i32::from(matches!(event, Event::Start(_))) - i32::from(matches!(event, Event::End(_)));
        let is_indented = depth == 1 && event == Event::Start(Tag::CodeBlock(CodeBlockKind::Indented));
        let is_verbatim = matches!(
            event,
            Event::Code(_)
                | Event::InlineHtml(_)
                | Event::Start(
                    Tag::CodeBlock(_)
                        | Tag::HtmlBlock
                        | Tag::MetadataBlock(_)
                        | Tag::Link { link_type: LinkType::Autolink, .. }
                )
        );
        if is_indented {
            place.start = text[..place.start].trim_end_matches([' ', '\t']).len();
        }
        if !is_verbatim || place.start < copied {
            continue;
        }
        escape_formulas(&text[copied..place.start], &mut protected);
        let block = &text[place.clone()];
        if is_indented && !is_code(block, &text[..place.start]) {
            escape_formulas(&as_paragraphs(block), &mut protected);
        } else if event == Event::Start(Tag::HtmlBlock)
            && block.lines().next().is_some_and(|line| super::is_br(line.trim()))
        {
            // Alone on its line, the tag would make raw HTML of the whole paragraph.
            escape_formulas(&format!("{INDENT}{block}"), &mut protected);
        } else {
            protected.push_str(block);
        }
        copied = place.end;
    }
    escape_formulas(&text[copied..], &mut protected);
    protected
}

fn is_code(block: &str, before: &str) -> bool {
    let lines: Vec<&str> = block.lines().map(str::trim).filter(|line| !line.is_empty()).collect();
    let is_sentence =
        |line: &str| line.trim_end_matches(['"', '”', '’', '\'', '*', '_']).ends_with(['.', '!', '?', '…', '。']);
    let signs = lines.iter().filter(|line| !is_sentence(line) && CODE_SIGN.is_match(line)).count();
    let is_command =
        before.trim_end().ends_with(':') && !lines.iter().any(|line| is_sentence(line) || line.ends_with(','));
    is_command || 3 * signs >= lines.len()
}

/// Only the indent of a paragraph's first line makes it code.
fn as_paragraphs(block: &str) -> String {
    let (mut paragraphs, mut opens) = (String::new(), true);
    for line in block.split_inclusive('\n') {
        let is_blank = line.trim().is_empty();
        if opens && !is_blank {
            paragraphs.extend(repeat_n(INDENT, indent_of(line)));
            paragraphs.push_str(line.trim_ascii_start());
        } else {
            paragraphs.push_str(line);
        }
        opens = is_blank;
    }
    paragraphs
}

fn escape_formulas(text: &str, escaped: &mut String) {
    let (mut copied, mut from) = (0, 0);
    while let Some(found) = FORMULA.find_at(text, from) {
        if !is_formula(text, found.range()) {
            // The last `$` of two prices may still open a formula.
            from = found.end() - 1;
            continue;
        }
        escaped.push_str(&text[copied..found.start()]);
        for c in found.as_str().chars() {
            escaped.extend(MARKUP.contains(c).then_some('\\').into_iter().chain([c]));
        }
        (copied, from) = (found.end(), found.end());
    }
    escaped.push_str(&text[copied..]);
}

/// Tells a formula from two prices, two shell variables or a pair of escaped brackets.
fn is_formula(text: &str, place: Range<usize>) -> bool {
    let (before, found, after) = (&text[..place.start], &text[place.clone()], &text[place.end..]);
    if before.ends_with('\\') || found.lines().any(|line| line.trim().is_empty()) {
        return false;
    }
    let inner = found.trim_matches('$');
    match found.len() - inner.len() {
        0 if !found.starts_with('\\') => true,
        0 => found[2..found.len() - 2].contains(['\\', '_', '^', '=']),
        2 => {
            let touches_a_word = |c: char| c.is_ascii_alphanumeric();
            let is_dressed_price = inner.starts_with(|c: char| c.is_ascii_digit()) && inner.contains("**");
            !(is_dressed_price
                || inner.starts_with([' ', '*', '_', ')', ']'])
                || inner.ends_with(' ')
                || before.ends_with(touches_a_word)
                || after.starts_with(touches_a_word))
        }
        _ => !inner.starts_with(['*', '_']),
    }
}
