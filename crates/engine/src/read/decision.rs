//! DECISION: one of a room's two words, and instructions.

use super::{
    Notes, finding,
    header::{Header, Opens, verdict_line},
    label::{Label, Value},
    line::{Line, is_space, undressed},
    verdict::{self, ambiguous},
    words::{self, excerpt, fields, filled, is_placeholder, mentions, word},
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
    let mut after_gap = true;
    for line in below.iter().filter(|line| line.fence().is_none()) {
        let label = Label::of(&line.text).filter(|label| label.name == "sources" && !label.listed);
        if let Some(label) = label {
            sources.get_or_insert_default().pieces.extend(Value::new(&label.value).pieces);
        } else if !line.is_gap() && !sources.as_mut().unwrap_or(&mut instructions).take(line, after_gap) {
            instructions.begin(line);
        }
        after_gap = line.is_gap();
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
        findings: instructions.items().map(|text| finding::read(text, Severity::Major)).collect(),
        evidence: None,
        sources: sources.unwrap_or_default().items().map(str::to_owned).collect(),
    };
    Ok(verdict::finish(verdict, notes))
}
