//! Sets a model's reasoning aside, under whichever tags it comes.

use std::{borrow::Cow, ops::Range, sync::LazyLock};

use regex::Regex;

use super::{
    Notes, doubt,
    form::head,
    harmless::pattern,
    header::{self, Header, Opens},
    line::{Fence, GUTTER, is_line_break, lines, trim},
    orders,
};
use crate::{Code, Refusal};

/// A tag in any brackets, or one of the phrases that stand for a tag.
static TAG: LazyLock<Regex> = LazyLock::new(|| {
    pattern(concat!(
        r"(?<begins><\|channel\|>analysis<\|message\|>|(?m:^)Thinking\.\.\.(?mR:$))",
        r"|(?<ends>(?:<\|end\|><\|start\|>assistant)?<\|channel\|>final<\|message\|>|\.\.\.done thinking\.)",
        r"|(?<bracket><<|\[\[|\{\{|[<\[{◁【⟨«＜])[|｜]?(?<slash>/)?(?<name>[A-Za-z][A-Za-z0-9_:▁-]{0,40}(?: [A-Z]{2,12})?)",
        r"(?: [a-z]+=[^<>\n]{0,80})?[|｜]?(?:>>|\]\]|\}\}|[>\]}▷】⟩»＞])",
    ))
});

const THINKING: [&str; 3] = ["think", "thought", "reasoning"];
const MUSING: [&str; 6] = ["reflect", "scratch", "analysis", "monolog", "deliberat", "planning"];
const WRAPPERS: [&str; 8] = ["answer", "final", "finalanswer", "output", "response", "result", "review", "solution"];

struct Tag {
    at: Range<usize>,
    /// Its letters in lower case, without a word such as `begin` or `end`.
    name: String,
    closes: bool,
    /// Square brackets also hold a finding's place or a log's source.
    may_be_a_place: bool,
}

impl Tag {
    fn is_thinking(&self) -> bool {
        THINKING.iter().any(|stem| self.name.contains(stem))
    }

    fn is_reasoning(&self) -> bool {
        self.is_thinking() || MUSING.iter().any(|stem| self.name.contains(stem))
    }
}

/// Every tag that is not being quoted in backticks.
fn tags(text: &str) -> Vec<Tag> {
    let tags = TAG.captures_iter(text).map(|found| {
        let written = found.name("name").map_or("thinking", |name| name.as_str());
        let name = written.to_lowercase().replace(|c: char| !c.is_ascii_alphabetic(), "");
        let bare = |words: &[&str]| words.iter().find_map(|word| name.strip_prefix(word).or(name.strip_suffix(word)));
        let ended = bare(&["endof", "end"]);
        let closes = found.name("slash").or(found.name("ends")).is_some() || ended.is_some();
        let name = ended.or(bare(&["beginof", "begin", "startof", "start"])).unwrap_or(&name).to_owned();
        let is_square = found.name("bracket").is_some_and(|bracket| bracket.as_str() == "[");
        let may_be_a_place = found.name("begins").is_some() || (is_square && !closes && !written.starts_with("THINK"));
        Tag { at: found.get_match().range(), name, closes, may_be_a_place }
    });
    tags.filter(|tag| !(text[..tag.at.start].ends_with('`') && text[tag.at.end..].starts_with('`'))).collect()
}

/// Whether a line holds a tag of reasoning, which may set second thoughts off from the words before it.
pub(super) fn holds_a_tag(text: &str) -> bool {
    tags(text).iter().any(|tag| tag.is_reasoning() && !tag.may_be_a_place)
}

/// For each tag, the one that closes it.
fn closers(tags: &[Tag]) -> Vec<Option<usize>> {
    let mut open = std::collections::HashMap::<&str, Vec<usize>>::new();
    let mut closers = vec![None; tags.len()];
    for (index, tag) in tags.iter().enumerate() {
        let unclosed = open.entry(&tag.name).or_default();
        if !tag.closes {
            unclosed.push(index);
        } else if let Some(opener) = unclosed.pop() {
            closers[opener] = Some(index);
        }
    }
    closers
}

pub(super) struct Spoken<'a> {
    /// What was sent, with blanks in place of the reasoning, so that all else stays where it was.
    pub(super) text: Cow<'a, str>,
    /// Chat loses only the reasoning that it opens with, since it may be talking about the tags.
    pub(super) as_chat: &'a str,
}

/// What has been seen of the text outside the reasoning.
#[derive(Default)]
struct Seen {
    words: bool,
    header: bool,
    /// The rest is a draft's body, a check's log or an order, in which a tag is only text.
    verbatim: bool,
    fence: Option<Fence>,
    /// The present line has words, and whether it is quoted or code.
    line: Option<bool>,
}

impl Seen {
    fn take(&mut self, text: &str) {
        for line in lines(text) {
            if self.line.is_none() && !line.is_blank() {
                let header = Header::of(std::slice::from_ref(&line));
                let is_a_log = |header: &Header| header.opens == Opens::Evidence && !header.rest.contains("PASS");
                let opens_verbatim = header.as_ref().is_some_and(|it| it.opens == Opens::Draft || is_a_log(it));
                self.verbatim |= (opens_verbatim && !self.header) || (!self.words && orders::opening(&line).is_some());
                self.header |= header.is_some() || header::verdict_line(&line.text).is_some();
                self.words |= line.fence().is_none();
                self.line = Some(line.text.starts_with(['>', GUTTER]));
                self.fence = match self.fence {
                    None => line.fence(),
                    open => open.filter(|fence| !fence.pairs_with(&line)),
                };
            }
            if text[..line.end].ends_with(is_line_break) {
                self.line = None;
            }
        }
    }
}

pub(super) fn set_aside<'a>(sent: &'a str, notes: &mut Notes) -> Result<Spoken<'a>, Refusal> {
    let tags = tags(head(sent));
    let closers = closers(&tags);
    let last_header = if tags.is_empty() { None } else { last_header(sent, &tags) };
    let is_answered_after = |at: usize| last_header.is_some_and(|header| header >= at);
    let mut is_paired = vec![false; tags.len()];
    closers.iter().flatten().for_each(|&closer| is_paired[closer] = true);

    // Each block, and whether it is known to be reasoning that came before the answer.
    let mut blocks: Vec<(Range<usize>, bool)> = Vec::new();
    let (mut seen, mut read_to, mut chat_from) = (Seen::default(), 0, 0);
    let mut wrappers = Vec::new();
    for (index, tag) in tags.iter().enumerate() {
        if tag.at.start < read_to {
            continue;
        }
        seen.take(&sent[read_to..tag.at.start]);
        read_to = tag.at.start;
        let is_quoted = seen.fence.is_some() || seen.line == Some(true);
        let end = closers[index].map(|closer| tags[closer].at.end);
        // A form may quote such a tag, as an AT does. That ends no reasoning, unless another answer follows.
        let is_text =
            seen.header && (seen.verbatim || (is_in_a_quotation(sent, tag) && !is_answered_after(tag.at.end)));
        if tag.closes && !is_paired[index] && tag.is_thinking() && !is_quoted && !is_text {
            // Some models' openers are a part of their prompts. A draft may plant such a tag too, for a critic to quote.
            let from = blocks.last().map_or(0, |(block, _)| block.end);
            let before = &sent[from..tag.at.start];
            let is_musing = !seen.header && !trim(before).ends_with(':') && !doubt::withholds(before);
            blocks.push((from..tag.at.end, is_musing));
            (seen, read_to) = (Seen::default(), tag.at.end);
            continue;
        }
        if seen.verbatim {
            break;
        }
        if WRAPPERS.contains(&tag.name.as_str()) && (is_paired[index] || (end.is_some() && !seen.header)) {
            wrappers.push(tag.at.clone());
            read_to = tag.at.end;
        }
        if tag.closes || is_quoted || (seen.header && seen.line.is_some()) || read_to > tag.at.start {
            continue;
        }
        let block = match end {
            Some(end) if tag.is_reasoning() => (tag.at.start..end, true),
            Some(end) if !seen.words && is_answered_after(end) => (tag.at.start..end, false),
            None if tag.is_reasoning() && !tag.may_be_a_place && seen.header => (tag.at.start..head(sent).len(), false),
            None if tag.is_reasoning() && !tag.may_be_a_place && (!seen.words || is_answered_after(tag.at.start)) => {
                return Err(unclosed());
            }
            _ => continue,
        };
        if !seen.words && blocks.last().is_none_or(|(last, _)| last.end == chat_from) {
            chat_from = block.0.end;
        }
        // Reasoning between two parts of an answer may take the first one back.
        blocks.push((block.0.clone(), block.1 && !seen.header));
        (seen.line, read_to) = (None, block.0.end);
    }

    let mut text = Cow::Borrowed(sent);
    for (block, is_before_the_answer) in &blocks {
        notes.excuse(block.start, &sent[block.clone()]);
        if !is_before_the_answer {
            notes.weigh(&TAG.replace_all(&sent[block.clone()], " "));
        }
    }
    for range in blocks.into_iter().map(|(block, _)| block).chain(wrappers) {
        let blanks = format!("\n{}\n", " ".repeat(range.len() - 2));
        text.to_mut().replace_range(range, &blanks);
    }
    let as_chat = if chat_from == 0 { sent } else { sent[chat_from..].trim_start() };
    Ok(Spoken { text, as_chat })
}

fn is_in_a_quotation(sent: &str, tag: &Tag) -> bool {
    let before = sent[..tag.at.start].rsplit(is_line_break).next().unwrap_or_default();
    let after = sent[tag.at.end..].split(is_line_break).next().unwrap_or_default();
    before.contains(['"', '“']) && after.contains(['"', '”'])
}

/// Where the last header starts. One may follow a tag on the same line.
fn last_header(sent: &str, tags: &[Tag]) -> Option<usize> {
    let starts = [0].into_iter().chain(tags.iter().map(|tag| tag.at.end));
    let ends = tags.iter().map(|tag| tag.at.start).chain([head(sent).len()]);
    let all = starts.zip(ends).flat_map(|(start, end)| lines(&sent[start..end]).map(move |line| (start, line)));
    let headers = all.filter(|(_, line)| {
        Header::of(std::slice::from_ref(line)).is_some() || header::verdict_line(&line.text).is_some()
    });
    headers.last().map(|(start, line)| start + line.start)
}

fn unclosed() -> Refusal {
    Refusal::new(Code::BadForm, "The reasoning block never closes, so the answer may have been cut off.")
        .hint("End the reasoning with its closing tag, such as </think>, and put the answer after it, or send the answer alone.")
}
