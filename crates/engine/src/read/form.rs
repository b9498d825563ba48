//! Which form a text is: sets aside what is no part of the message, finds the header, and hands over.

use super::{
    Notes, critique, decision, draft, evidence,
    header::{self, Header, Opens},
    line::{Fence, Line, is_space, lines, trim, undressed, without_escapes},
    orders, too_large, verdict,
    words::is_word,
};
use crate::{Code, Message, Reading, Refusal, limits, message::Chat};

const REASONING: [(&str, &str); 2] = [("<think>", "</think>"), ("<thinking>", "</thinking>")];

/// The shape of a text. The rules on what it says come afterwards.
pub(super) fn parse(sent: &str) -> Result<Reading, Refusal> {
    let mut notes = Notes::default();
    let oversize = sent.len() > limits::MESSAGE_BYTES;
    let Spoken { text, as_chat } =
        set_aside_reasoning(sent, &mut notes).map_err(|why| if oversize { too_large() } else { why })?;
    let mut lines: Vec<Line> = lines(head(text)).collect();
    let first = first_line(&lines);
    let order = first.and_then(|at| orders::opening(&lines[at]));
    let broken = first.filter(|&at| Header::of(&lines[at..]).is_none()).and_then(|at| header::broken(&lines[at]));
    let found = if order.is_some() || broken.is_some() { None } else { find_header(&lines) };

    if let Some((at, _)) = &found
        && inside_reasoning(&lines[..*at])
    {
        return Err(unclosed_reasoning());
    }
    if let Some((at, Some(header @ Header { opens: Opens::Draft, .. }))) = &found {
        notes.leave_out_lines(&lines[..*at]);
        let (draft, body) = draft::read(header, &lines[*at], Fence::left_open(&lines[..*at]), text, &mut notes);
        if sent.len() - body.map_or(0, str::len) > limits::MESSAGE_BYTES {
            return Err(too_large());
        }
        return Ok(notes.on(Message::Draft(draft), body));
    }
    if oversize {
        return Err(too_large());
    }
    if let Some(refusal) = broken {
        return Err(refusal);
    }
    let Some(at) = found.as_ref().map(|(at, _)| *at).or(first.filter(|_| order.is_some())) else {
        return chat(&lines, as_chat, as_chat.len() == text.len(), notes);
    };

    let closed_at = unfence(&mut lines, at);
    let (above, below) = (&lines[..at], &lines[at + 1..]);
    let (inside, after) = lines[at + 1..].split_at(closed_at.map_or(below.len(), |closer| closer - at - 1));
    let message = match (order, found.and_then(|(_, header)| header)) {
        (Some(order), _) => {
            notes.leave_out_lines(after);
            order.read(inside, &mut notes)?
        }
        (None, None) => verdict::read(&lines, &mut notes)?,
        (None, Some(header)) => match header.opens {
            Opens::Verdict => verdict::read(&lines, &mut notes)?,
            Opens::Critique => critique::read(&header, above, below, &mut notes)?,
            opens => {
                notes.leave_out_lines(above);
                notes.leave_out_lines(after);
                decision::require_one(opens, below)?;
                match opens {
                    Opens::Decision => decision::read(&header, inside, &mut notes)?,
                    Opens::Evidence => evidence::read(&header, inside, text)?,
                    Opens::Changes => orders::changes(&header, inside, &mut notes),
                    _ => draft::read_final(&header, inside, &mut notes)?,
                }
            }
        },
    };
    Ok(notes.on(message, None))
}

/// As much of a text as can stand before a draft's body, and a little more, so that one which overruns is seen to.
fn head(text: &str) -> &str {
    &text[..text.floor_char_boundary(limits::MESSAGE_BYTES + 8)]
}

fn first_line(lines: &[Line]) -> Option<usize> {
    lines.iter().position(|line| !line.is_blank() && line.fence().is_none())
}

/// The first header. A verdict line is one too, though it names no draft.
fn find_header(lines: &[Line]) -> Option<(usize, Option<Header>)> {
    (0..lines.len()).find_map(|at| match Header::of(&lines[at..]) {
        Some(header) => Some((at, Some(header))),
        None => header::verdict_line(&lines[at].text).map(|_| (at, None)),
    })
}

/// Blanks a fence round the whole form, and says where it closed.
fn unfence(lines: &mut [Line], header: usize) -> Option<usize> {
    let closer = Fence::left_open(&lines[..header])?.closer(lines[header..].iter().cloned());
    let closed_at = closer.and_then(|closer| lines.iter().position(|line| line.start == closer.start));
    let opened_at = lines[..header].iter().rposition(|line| line.fence().is_some());
    for at in opened_at.into_iter().chain(closed_at) {
        lines[at].text = "".into();
    }
    closed_at
}

fn chat(lines: &[Line], text: &str, as_read: bool, notes: Notes) -> Result<Reading, Refusal> {
    if lines.iter().any(|line| critique::is_must_fix_line(&line.text) || is_word(&undressed(&line.text), "pass")) {
        return Err(Refusal::new(
            Code::MissingHeader,
            "This looks like a critique, but no header says which draft it is about.",
        )
        .hint("Begin with the header, as in: CRITIQUE · draft 1 · PASS"));
    }
    let text = without_escapes(text).trim_start_matches('\u{feff}').to_owned();
    let notes = if as_read { notes } else { Notes::default() };
    Ok(notes.on(Message::Chat(Chat { text }), None))
}

struct Spoken<'a> {
    text: &'a str,
    /// Chat keeps what stands before a stray `</think>`, since it may only be talking about the tag.
    as_chat: &'a str,
}

fn set_aside_reasoning<'a>(sent: &'a str, notes: &mut Notes) -> Result<Spoken<'a>, Refusal> {
    let mut text = sent;
    while let Some((inside, closer)) = leading_opener(text) {
        let end = find_tag(inside, closer).ok_or_else(unclosed_reasoning)?;
        notes.leave_out(&inside[..end]);
        text = inside[end + closer.len()..].trim_start_matches(is_space);
    }
    let as_chat = text;
    if text.len() == sent.len()
        && let Some(end) = stray_closer(text).filter(|_| !opens_with_draft(text))
    {
        notes.leave_out(&text[..end]);
        text = &text[end..];
    }
    Ok(Spoken { text, as_chat })
}

/// What follows an opener that only spaces and escape codes stand before, and the tag that closes it.
fn leading_opener(text: &str) -> Option<(&str, &'static str)> {
    let (before, _) = text.split_once('<')?;
    let tag = &text[before.len()..];
    let (opener, closer) = REASONING.iter().find(|(opener, _)| opens_with(tag, opener))?;
    trim(&without_escapes(before)).is_empty().then(|| (&tag[opener.len()..], *closer))
}

/// The end of the first closing tag, if it has no opener and is not being quoted in backticks.
fn stray_closer(text: &str) -> Option<usize> {
    REASONING.iter().find_map(|(opener, closer)| {
        let at = find_tag(text, closer)?;
        find_tag(&text[..at], opener).is_none().then_some(at + closer.len())
    })
}

fn opens_with(text: &str, tag: &str) -> bool {
    text.get(..tag.len()).is_some_and(|start| start.eq_ignore_ascii_case(tag))
}

fn find_tag(text: &str, tag: &str) -> Option<usize> {
    let quoted = |at: usize| text[..at].ends_with('`') && text[at + tag.len()..].starts_with('`');
    text.match_indices('<').map(|(at, _)| at).find(|&at| opens_with(&text[at..], tag) && !quoted(at))
}

fn opens_with_draft(text: &str) -> bool {
    let first = lines(head(text)).find(|line| !line.is_blank() && line.fence().is_none());
    Header::of(first.as_slice()).is_some_and(|header| header.opens == Opens::Draft)
}

/// A header inside reasoning that began after some preamble is only being thought about.
fn inside_reasoning(above: &[Line]) -> bool {
    REASONING.iter().any(|(opener, closer)| {
        let last =
            above.iter().rev().find(|line| opens_with(&line.text, opener) || find_tag(&line.text, closer).is_some());
        last.is_some_and(|line| find_tag(&line.text, closer).is_none())
    })
}

fn unclosed_reasoning() -> Refusal {
    Refusal::new(Code::BadForm, "The reasoning block never closes, so the answer may have been cut off.")
        .hint("End the reasoning with </think> and put the answer after it, or send the answer alone.")
}
