//! VERDICT in its criteria and graded forms, and the rules that hold for every verdict.

use super::{
    Notes, criterion, finding,
    headline::{after_fail, headline, said, skip_template, tie},
    label::Value,
    line::Line,
    score,
    section::{self, Section},
    tag,
    topic::Topic,
    words::{excerpt, filled, is_nothing, mentions},
};
use crate::{
    Code, Message, Refusal, Rules, WarningCode,
    message::{Finding, Scored, Severity, Verdict},
    settings::Form,
    spell,
};

/// Words after which `None` no longer means none.
const QUALIFYING: [&str; 15] = [
    "apart", "assuming", "besides", "but", "except", "however", "if", "long", "once", "other", "pending", "provided",
    "unless", "until", "wait",
];

pub(super) fn ambiguous(message: impl Into<String>) -> Refusal {
    Refusal::new(Code::AmbiguousVerdict, message)
        .hint("Write one line, VERDICT: PASS or VERDICT: FAIL, with nothing after the word.")
        .field("pass")
}

pub(super) fn no_score(message: impl Into<String>) -> Refusal {
    Refusal::new(Code::MissingScore, message).hint("Give one number from 0 to 100, as in: ## Score: 88").field("score")
}

pub(super) fn read(lines: &[Line], notes: &mut Notes) -> Result<Message, Refusal> {
    let sorted = |fails, notes: &mut Notes| {
        let mut sections = section::sort(lines, fails, notes);
        let tied = tie(lines, &mut sections)?;
        skip_template(lines, &mut sections, notes);
        Ok::<_, Refusal>((headline(&sections)?, tied, sections))
    };
    // The word is read strictly. Once it is known to be FAIL, the rest is read again more generously.
    let (pass, ..) = sorted(false, &mut Notes::default())?;
    let (_, (draft, critic), sections) = sorted(!pass, notes)?;
    let all = |topic| sections.iter().filter(move |section| section.topic == topic);
    let has = |topic| all(topic).next().is_some();
    let values = |topic| Value { pieces: all(topic).flat_map(|section| section.value.pieces.clone()).collect() };

    let criteria = criteria(lines, &sections, pass, notes)?;
    let findings = findings(lines, &sections, &criteria, pass, notes)?;
    let has_ranks = sections.iter().any(|section| matches!(section.topic, Topic::Findings(_)));
    let graded = match (criteria.is_empty(), has(Topic::Score)) {
        (true, true) => true,
        (true, false) => {
            ((has_ranks && pass) || has(Topic::Evidence)) && !has(Topic::Criteria) && !has(Topic::Improvements)
        }
        (false, scored) => scored && (has_ranks || has(Topic::Evidence)),
    };
    let mut score = None;
    for section in all(Topic::Score) {
        let (at, written) = (lines[section.at].start, said(section));
        if !graded {
            leave_out_score(at, written, notes);
            continue;
        }
        let read = score::with_remark(written).filter(|(read, _)| score.is_none_or(|earlier| earlier == *read));
        let (read, remark) =
            read.ok_or_else(|| no_score(format!("\"{}\" is not one usable score.", excerpt(written))))?;
        notes.leave_out_at(at, &remark);
        score = Some(read);
    }
    let verdict = Verdict {
        draft,
        critic,
        form: if graded { Form::Graded } else { Form::Criteria },
        pass: Some(pass),
        state: None,
        score,
        criteria,
        findings,
        evidence: values(Topic::Evidence).joined(),
        sources: values(Topic::Sources).items().map(str::to_owned).collect(),
    };
    Ok(finish(verdict, notes))
}

/// Leaves out the score of a form that has none. A low one speaks against a pass.
pub(super) fn leave_out_score(at: usize, written: &str, notes: &mut Notes) {
    let text = format!("score: {written}");
    let high =
        score::with_remark(written).filter(|(score, _)| u32::from(*score) >= Rules::CURRENT.defaults().min_score);
    notes.excuse(at, &text);
    notes.weigh(high.as_ref().map_or(&text, |(_, remark)| remark));
}

fn criteria(lines: &[Line], sections: &[Section], pass: bool, notes: &mut Notes) -> Result<Vec<Scored>, Refusal> {
    let mut criteria: Vec<Scored> = Vec::new();
    for section in sections.iter().filter(|section| matches!(section.topic, Topic::Criteria | Topic::Table)) {
        let mut margin = None;
        for piece in section.value.pieces.iter().filter(|piece| !is_nothing(&piece.text)) {
            let read = if section.topic == Topic::Table { criterion::from_row } else { criterion::read };
            let is_prose =
                section.topic == Topic::Criteria && !piece.listed && !piece.text.trim_end_matches(':').contains(':');
            match (read(&piece.text), criteria.last_mut()) {
                (Some(scored), _) => {
                    margin = Some(piece.indent);
                    criteria.push(scored);
                }
                (None, Some(above))
                    if margin.is_some_and(|margin| piece.indent > margin) && !piece.text.contains("FAIL") =>
                {
                    let reason = above.reason.get_or_insert_default();
                    reason.extend([if reason.is_empty() { "" } else { " " }, &piece.text]);
                }
                (None, _) if is_prose && !(pass && mentions(&piece.text, "fail")) => {
                    notes.leave_out_at(lines[section.at].start, &piece.text)
                }
                (None, _) => {
                    return Err(ambiguous(format!(
                        "The criterion \"{}\" is neither a plain PASS nor a plain FAIL.",
                        excerpt(&piece.text)
                    ))
                    .hint("Score each criterion like this: - Coverage: PASS — the reason")
                    .field("criteria"));
                }
            }
        }
    }
    Ok(criteria)
}

fn findings(
    lines: &[Line],
    sections: &[Section],
    criteria: &[Scored],
    pass: bool,
    notes: &mut Notes,
) -> Result<Vec<Finding>, Refusal> {
    let mut findings = Vec::new();
    for section in sections {
        let at = lines[section.at].start;
        let severity = match section.topic {
            Topic::Findings(severity) => severity,
            Topic::Improvements | Topic::Unranked => Severity::Major,
            Topic::Security | Topic::Tagged => Severity::Blocker,
            Topic::Verdict => {
                match after_fail(said(section)).unwrap_or_default() {
                    tail if tag::blocks(tail) => findings.push(finding::read(tail, Severity::Blocker, criteria)),
                    tail => notes.leave_out_at(at, tail),
                }
                continue;
            }
            _ => continue,
        };
        for text in section.value.items().filter(|text| !finding::is_none(text)) {
            let ranked = tag::rank(text).filter(|_| section.topic == Topic::Unranked);
            let (severity, text) = ranked.unwrap_or((severity, text));
            let mut finding = finding::read(text, severity, criteria);
            finding.security |= section.topic == Topic::Security;
            // `None found` and `None, it is done` are remarks, while `None values crash it` is a finding.
            let first_clause = text.split(['.', ',', ';', '—', '–']).next().unwrap_or(text);
            let is_a_remark = finding::is_hedged_none(text) && first_clause.split_whitespace().count() <= 2;
            let is_optional =
                || severity != Severity::Blocker && (mentions(text, "optional") || mentions(text, "optionally"));
            let is_qualified = || QUALIFYING.iter().any(|word| mentions(text, word)) && !is_optional();
            if severity == Severity::Blocker
                && finding::is_hedged_none(text)
                && (pass || !is_a_remark || is_qualified() || tag::blocks(text))
            {
                return Err(ambiguous(format!("\"{}\" may or may not be a blocker.", excerpt(text)))
                    .hint("Under Blockers write only None, or list the blockers. Put remarks under Evidence checked.")
                    .field("findings"));
            } else if !is_a_remark || tag::blocks(text) {
                findings.push(finding);
            } else if is_qualified() {
                notes.leave_out_at(at, text);
            } else {
                // Any words at all could have stood in this section of a pass.
                notes.excuse(at, text);
            }
        }
    }
    Ok(findings)
}

/// Puts a verdict's findings in order, and overrides a PASS that its own details contradict.
pub(super) fn finish(mut verdict: Verdict, notes: &mut Notes) -> Message {
    let form = verdict.form;
    verdict.findings.sort_by_key(|finding| spell::section_of(finding, form));
    if let Some(cause) = contradiction(&verdict).filter(|_| verdict.passed()) {
        verdict.pass = Some(false);
        notes.warn(WarningCode::VerdictOverridden, format!("This pass counts as a FAIL, because {cause}."));
    }
    Message::Verdict(verdict)
}

fn contradiction(verdict: &Verdict) -> Option<String> {
    let failed = verdict.criteria.iter().find(|scored| !scored.pass);
    let blocked = verdict.findings.iter().any(|finding| finding.severity == Severity::Blocker);
    failed
        .map(|scored| format!("the criterion {} failed", excerpt(&scored.name)))
        .or(blocked.then(|| "it raises a blocker".into()))
}

pub(super) fn vet(verdict: &Verdict) -> Result<(), Refusal> {
    if verdict.pass.is_none() && (verdict.form != Form::Decision || verdict.state.is_none()) {
        return Err(ambiguous("The verdict says neither PASS nor FAIL."));
    }
    if let Some(cause) = contradiction(verdict).filter(|_| verdict.passed()) {
        return Err(ambiguous(format!("The verdict is a pass, although {cause}.")));
    }
    for scored in &verdict.criteria {
        scored.reason.iter().chain([&scored.name]).try_for_each(|text| filled(text, "criteria"))?;
    }
    for Finding { location, text, .. } in &verdict.findings {
        let halves =
            text.split('→').filter(|half| half.trim().contains(' ') || text.starts_with('<') && text.ends_with('>'));
        halves
            .chain([text.as_str()])
            .chain(location.as_deref().filter(|place| place.contains(' ') || *place == "<location>"))
            .try_for_each(|text| filled(text, "findings"))?;
    }
    verdict.evidence.iter().try_for_each(|text| filled(text, "evidence"))?;
    verdict.sources.iter().try_for_each(|text| filled(text, "sources"))?;
    if verdict.score.is_some_and(|score| score > 100) || (verdict.form == Form::Graded && verdict.score.is_none()) {
        return Err(no_score("A graded verdict needs a score from 0 to 100."));
    }
    if verdict.form == Form::Graded && verdict.evidence.is_none() {
        return Err(Refusal::new(Code::MissingEvidence, "A graded verdict says what was inspected.")
            .hint("Under ## Evidence checked, say what you read, ran or opened.")
            .field("evidence"));
    }
    if verdict.pass == Some(false) && verdict.findings.is_empty() {
        let hint = match verdict.form {
            Form::Criteria => "Under REQUIRED IMPROVEMENTS:, list each change on a line that begins with -.",
            Form::Graded => "Under ## Blockers or ## Major, list each as: 1. [location] the fault → its fix",
            Form::Decision => "Write the instructions on the lines below the header.",
        };
        let cause = contradiction(verdict).map(|cause| format!(", as this does since {cause},")).unwrap_or_default();
        return Err(Refusal::new(Code::MissingFixes, format!("A verdict that fails{cause} must say what to change."))
            .hint(hint)
            .field("findings"));
    }
    if verdict.form == Form::Criteria && verdict.passed() && verdict.criteria.is_empty() {
        return Err(Refusal::new(
            Code::MissingCriterion,
            "The PASS comes with no criteria and no score, so it may have been cut off.",
        )
        .hint("Score each criterion under CRITERION SCORES:, or give ## Score and ## Evidence checked.")
        .field("criteria"));
    }
    Ok(())
}
