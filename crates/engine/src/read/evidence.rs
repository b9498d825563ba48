//! EVIDENCE: one check's result, and its detail.

use super::{
    header::Header,
    line::{Line, is_line_break, is_space, trim, undressed, without_escapes},
    words::{excerpt, fields, filled, last_field, result},
};
use crate::{Code, Message, Refusal, message::Evidence};

const FORM: &str = "Write EVIDENCE · draft 1 · tests · PASS, or the same with FAIL, and any detail on the lines below.";

pub(super) fn read(header: &Header, mut below: &[Line], text: &str) -> Result<Message, Refusal> {
    let rest = header.rest.as_str();
    let (mut check, last) = last_field(rest);
    let mut pass = result(last.trim_end_matches([':', '：']));
    if check.is_empty() && pass.is_none() {
        let next = below.iter().position(|line| !line.is_blank());
        if let Some((at, word)) = next.and_then(|at| Some((at, result(&undressed(&below[at].text))?))) {
            (check, pass, below) = (last.trim_end_matches([':', '：']), Some(word), &below[at + 1..]);
        }
    }
    if check.is_empty() {
        return Err(Refusal::new(Code::BadForm, "The header needs the check's name and its result.")
            .hint(FORM)
            .field("check"));
    }
    // A check may be called `lint:css`, but with `tests · PASS | FAIL` nothing was chosen.
    let is_one_name =
        !check.contains(['·', '•', '・', '|']) && fields(check).into_iter().all(|field| result(field).is_none());
    let Some(pass) = pass.filter(|_| is_one_name) else {
        return Err(Refusal::new(
            Code::AmbiguousVerdict,
            format!("\"{}\" does not end in a plain PASS or FAIL.", excerpt(rest)),
        )
        .hint(FORM)
        .field("pass"));
    };
    let check = check.trim_matches(|c| is_space(c) || matches!(c, '*' | '`')).to_owned();
    let detail = below.first().zip(below.last()).and_then(|(first, last)| detail(&text[first.start..last.end]));
    Ok(Message::Evidence(Evidence { draft: header.draft, check, pass, detail }))
}

/// A program's output as it would be shown: its lines and their indentation, with no colours.
pub(super) fn detail(output: &str) -> Option<String> {
    let output = output.replace("\r\n", "\n");
    let shown: Vec<_> = output.split(is_line_break).map(without_escapes).collect();
    let first = shown.iter().position(|line| !trim(line).is_empty())?;
    Some(shown[first..].join("\n").trim_end_matches(is_space).to_owned())
}

pub(super) fn vet(evidence: &Evidence) -> Result<(), Refusal> {
    filled(&evidence.check, "check")?;
    evidence
        .detail
        .iter()
        .filter(|detail| detail.contains(' ') || *detail == "<detail>")
        .try_for_each(|detail| filled(detail, "detail"))
}
