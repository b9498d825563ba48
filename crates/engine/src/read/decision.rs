//! DECISION: one of a room's two words, and instructions.

use super::{
    Notes, finding,
    header::{Header, Opens, verdict_line},
    label::{Label, Value},
    line::{Line, is_space, item, undressed},
    prose::{begins_anew, second_sentence},
    verdict::{self, ambiguous},
    words::{self, excerpt, fields, filled, is_placeholder, keyword, mentions, skip_dress, word},
};
use crate::{
    Code, Message, Refusal,
    message::{Severity, Verdict},
    settings::{Form, States},
};

const FORM: &str = "Write DECISION · draft 1 · your name · good, or the same with weak and the instructions below it.";

/// What one of the default words means. A room may have two others.
pub(super) fn meaning(state: &str) -> Option<bool> {
    let States { pass, fail } = States::default();
    if state.eq_ignore_ascii_case(&pass) { Some(true) } else { state.eq_ignore_ascii_case(&fail).then_some(false) }
}

/// A second judgment in one message may contradict the first, and must not pass as its detail.
pub(super) fn require_one(opens: Opens, below: &[Line]) -> Result<(), Refusal> {
    let again = Header::any(opens, below);
    match opens {
        Opens::Decision if again || below.iter().any(|line| verdict_line(&line.text).is_some()) => {
            Err(ambiguous("The message holds more than one decision.").hint(FORM))
        }
        Opens::Evidence if again => {
            Err(Refusal::new(Code::BadForm, "The message has two EVIDENCE headers.").hint("Post each check by itself."))
        }
        _ => Ok(()),
    }
}

/// Whether a remark says of itself that the draft may go without it.
fn is_optional(text: &str) -> bool {
    const OPENINGS: [&str; 10] = [
        "optional",
        "optionally",
        "nit",
        "minor",
        "suggestion",
        "consider",
        "maybe",
        "perhaps",
        "you could",
        "you might",
    ];
    OPENINGS.iter().any(|opening| keyword(skip_dress(text), opening).is_some()) && second_sentence(text).is_none()
}

pub(super) fn read(header: &Header, mut below: &[Line], notes: &mut Notes) -> Result<Message, Refusal> {
    let mut said: Vec<String> = fields(&header.rest).into_iter().map(str::to_owned).collect();
    if let Some(at) = below.iter().position(|line| !line.is_gap()) {
        let next = undressed(&below[at].text);
        if meaning(word(&next)).is_some() || said.is_empty() {
            said.extend(fields(&next).into_iter().map(str::to_owned));
            below = &below[at + 1..];
        }
    }
    let unclear = || ambiguous(format!("\"{}\" is not one plain decision.", excerpt(&said.join(" · ")))).hint(FORM);
    let (critic, state) = match &said[..] {
        [state] => (None, word(state)),
        [name, state] if meaning(word(name)).is_none() => {
            filled(name, "critic")?;
            (Some(words::name(name, "critic", FORM).map_err(|_| unclear())?), word(state))
        }
        [] => return Err(ambiguous("The header has no decision in it.").hint(FORM)),
        _ => return Err(unclear()),
    };
    if is_placeholder(state) || (mentions(state, "good") && mentions(state, "weak")) {
        return Err(unclear());
    }

    let (mut instructions, mut sources) = (Value::default(), None::<Value>);
    let (mut at, mut after_gap, mut optional) = (0, true, false);
    while let Some(line) = below.get(at) {
        let code = if sources.is_none() { instructions.take_code(&below[at..]) } else { 0 };
        let label = Label::of(&line.text).filter(|label| label.name == "sources" && !label.listed);
        // Nothing marks where a decision ends, so what follows it may be anything, a second thought too.
        let text = item(&line.text).unwrap_or(&line.text);
        let is_a_source =
            sources.as_ref().is_some_and(|list| list.is_blank() || text != line.text || !text.contains(' '));
        if !line.is_gap() && label.is_none() && !is_a_source {
            let runs_on = !after_gap && text == line.text && (code > 0 || !begins_anew(text));
            optional = is_optional(text) || (optional && runs_on);
            below[at..at + code.max(1)].iter().filter(|_| !optional).for_each(|line| notes.weigh(&line.text));
        }
        if code > 0 || line.is_gap() || line.fence().is_some() {
            // The code is in, and the others say nothing.
        } else if let Some(label) = label {
            sources.get_or_insert_default().pieces.extend(Value::new(&label.value).pieces);
        } else if !sources.as_mut().unwrap_or(&mut instructions).take(line, after_gap) {
            instructions.begin(line);
        }
        (at, after_gap) = (at + code.max(1), line.is_gap());
    }
    let state = state.replace(is_space, " ");
    let pass = meaning(&state);
    let verdict = Verdict {
        draft: Some(header.draft),
        critic,
        form: Form::Decision,
        pass,
        state: Some(state),
        score: None,
        criteria: Vec::new(),
        findings: instructions.items().map(|text| finding::read(text, Severity::Major, &[])).collect(),
        evidence: None,
        sources: sources.unwrap_or_default().items().map(str::to_owned).collect(),
    };
    Ok(verdict::finish(verdict, notes))
}
