//! A loop's own settings: what each preset fills in, and what makes a rubric, a check or a part usable.

use std::collections::HashSet;

use serde_json::{Map, Value};

use super::{
    Budget, Criterion, Form, Gate, Guidance, OnLimit, Part, Preset, States, Vote,
    resolve::{Given, bad_setting, require_line},
    shipped_rubrics,
};
use crate::{
    Message, Refusal, limits,
    name::{fold, gist},
    read,
};

pub(super) const NAMES: [&str; 15] = [
    "preset",
    "form",
    "vote",
    "hide_rubric",
    "on_limit",
    "min_score",
    "min_sources",
    "rubric",
    "lenses",
    "states",
    "evidence",
    "sensitive",
    "budget",
    "bridge",
    "parts",
];
/// Past three rounds, a loop is more often stuck than converging.
pub(crate) const DEFAULT_LOOP_ROUNDS: u32 = 3;
const DEFAULT_MIN_SCORE: u32 = 85;
/// The check that `sensitive` adds, and whose failure cannot be waved through.
pub(crate) const SECURITY_CHECK: &str = "security";
/// The name of a criterion, a check, a part or a state fits in a header.
const NAME_CHARS: usize = 80;

pub(super) fn default_rounds(preset: Preset) -> Option<u32> {
    (preset != Preset::Decision).then_some(DEFAULT_LOOP_ROUNDS)
}

/// Drops from `values` what followed from a kept setting that `given` changes.
pub(super) fn forget_derived(kept: &Gate, given: &Map<String, Value>, values: &mut Map<String, Value>) {
    if given.get("preset").is_some_and(|preset| Some(preset) != values.get("preset")) {
        values.retain(|key, _| !["form", "vote", "hide_rubric", "on_limit", "max_rounds"].contains(&key.as_str()));
    }
    if let Some(Value::Array(checks)) =
        values.get_mut("evidence").filter(|_| kept.sensitive && given.contains_key("sensitive"))
    {
        checks.pop_if(|check| check == SECURITY_CHECK);
    }
}

pub(super) fn resolve(given: &Given) -> Result<Gate, Refusal> {
    let preset = given.get("preset", r#""rubric", "panel", "evidence" or "decision""#)?.unwrap_or_default();
    let (form, vote, on_limit) = match preset {
        Preset::Rubric | Preset::Evidence => (Form::Criteria, Vote::All, OnLimit::Escalate),
        Preset::Panel => (Form::Graded, Vote::Majority, OnLimit::Escalate),
        Preset::Decision => (Form::Decision, Vote::All, OnLimit::End),
    };
    let sensitive = given.get("sensitive", "true or false")?.unwrap_or(false);
    let parts = parts(given)?;
    let gate = Gate {
        preset,
        form: given.get("form", r#""criteria", "graded" or "decision""#)?.unwrap_or(form),
        vote: given.get("vote", r#""all" or "majority""#)?.unwrap_or(vote),
        hide_rubric: given.get("hide_rubric", "true or false")?.unwrap_or(preset == Preset::Rubric),
        on_limit: given.get("on_limit", r#""escalate" or "end""#)?.unwrap_or(on_limit),
        min_score: given.number("min_score", 0..=100)?.unwrap_or(DEFAULT_MIN_SCORE) as u8,
        min_sources: given.number("min_sources", 0..=limits::LIST_ITEMS as u32)?.unwrap_or(0),
        states: states(given)?,
        evidence: checks(given, sensitive)?,
        sensitive,
        budget: budget(given)?,
        bridge: given.get("bridge", r#""server" or "convener""#)?.unwrap_or_default(),
        guidance: Guidance {
            rubric: rubric(given, &parts)?,
            lenses: given.get("lenses", r#"each critic's lens: {"Cy": "Look at the sums"}"#)?.unwrap_or_default(),
        },
        parts,
    };
    gate.guidance.lenses.values().try_for_each(|lens| require_line("lenses", lens))?;
    match preset {
        Preset::Evidence if gate.evidence.is_empty() => {
            Err(bad_setting("evidence", "The evidence preset needs checks.")
                .hint(r#"List them: "evidence": ["tests", "links"]"#))
        }
        Preset::Evidence => Ok(gate),
        _ if gate.form != Form::Decision && gate.guidance.rubric.is_empty() => Err(missing_rubric()),
        _ => Ok(gate),
    }
}

pub(crate) fn missing_rubric() -> Refusal {
    bad_setting("rubric", "Critics need a rubric, and the server never invents one.").hint(rubric_shape())
}

fn rubric_shape() -> String {
    let shipped: Vec<_> = shipped_rubrics().keys().copied().collect();
    format!(
        r#"Give a list such as [{{"name": "Accuracy", "asks": "Every figure is right"}}], or one of: {}."#,
        shipped.join(", ")
    )
}

fn rubric(given: &Given, parts: &[Part]) -> Result<Vec<Criterion>, Refusal> {
    if let Some(Value::String(name)) = given.raw("rubric") {
        let shipped = shipped_rubrics().get(fold(name).as_str()).cloned();
        return shipped
            .ok_or_else(|| bad_setting("rubric", format!("No rubric is called \"{name:.60}\".")).hint(rubric_shape()));
    }
    let rubric = given.get::<Vec<Criterion>>("rubric", "").map_err(|refusal| refusal.hint(rubric_shape()))?;
    let mut rubric = rubric.unwrap_or_default();
    require_names("rubric", rubric.iter().map(|criterion| &criterion.name), reads_as_criterion)?;
    for criterion in &mut rubric {
        require_line("rubric", &criterion.asks)?;
        criterion.part = criterion.part.as_deref().map(|part| part_named("rubric", parts, part)).transpose()?;
    }
    Ok(rubric)
}

fn parts(given: &Given) -> Result<Vec<Part>, Refusal> {
    let shape = r#"a list such as [{"name": "facts", "creator": "Bo"}, {"name": "advice", "creator": "Wu", "after": ["facts"]}]"#;
    let declared: Vec<Part> = given.get("parts", shape)?.unwrap_or_default();
    require_names("parts", declared.iter().map(|part| &part.name), |name| !name.contains(PART_ENDS))?;
    let mut parts = declared.clone();
    for name in parts.iter_mut().flat_map(|part| &mut part.after) {
        *name = part_named("parts", &declared, name)?;
    }
    let mut ordered = HashSet::new();
    while let Some(ready) =
        parts.iter().find(|part| !ordered.contains(&part.name) && part.after.iter().all(|name| ordered.contains(name)))
    {
        ordered.insert(&ready.name);
    }
    match parts.iter().find(|part| !ordered.contains(&part.name)) {
        Some(Part { name, .. }) => {
            Err(bad_setting("parts", format!("The part {name} could never begin: the after lists form a cycle."))
                .hint("Take a name out of one after list, so that some part comes first."))
        }
        None => Ok(parts),
    }
}

fn part_named(key: &str, parts: &[Part], spelling: &str) -> Result<String, Refusal> {
    let part = parts.iter().find(|part| fold(&part.name) == fold(spelling)).map(|part| part.name.clone());
    part.ok_or_else(|| {
        bad_setting(key, format!("There is no part \"{spelling:.60}\"."))
            .hint("Name a part that the parts setting lists.")
    })
}

fn checks(given: &Given, sensitive: bool) -> Result<Vec<String>, Refusal> {
    let mut checks: Vec<String> = given.get("evidence", r#"a list of checks: ["tests", "links"]"#)?.unwrap_or_default();
    if sensitive && checks.iter().all(|check| fold(check) != SECURITY_CHECK) {
        checks.push(SECURITY_CHECK.into());
    }
    require_names("evidence", checks.iter(), reads_as_check)?;
    Ok(checks)
}

fn states(given: &Given) -> Result<States, Refusal> {
    let usual = States::default();
    let Some(states) =
        given.get::<States>("states", r#"two words: {"pass": "approved", "fail": "changes requested"}"#)?
    else {
        return Ok(usual);
    };
    require_names("states", [&states.pass, &states.fail].into_iter(), reads_as_state)?;
    if fold(&states.pass) == usual.fail || fold(&states.fail) == usual.pass {
        return Err(bad_setting("states", "\"weak\" cannot mean a pass, nor \"good\" a fail.")
            .hint("Swap them, or choose other words."));
    }
    Ok(states)
}

fn budget(given: &Given) -> Result<Option<Budget>, Refusal> {
    let shape = r#"tokens, seconds or both, each 1 or more: {"tokens": 200000}"#;
    match given.get("budget", shape)? {
        Some(
            Budget { tokens: Some(0), .. } | Budget { seconds: Some(0), .. } | Budget { tokens: None, seconds: None },
        ) => Err(bad_setting("budget", "This budget allows nothing.").hint(format!("Give {shape}."))),
        budget => Ok(budget),
    }
}

/// What sets a part's name off from the rest of a draft's label.
pub(crate) const PART_ENDS: [char; 4] = [':', '·', '|', ','];

fn reads_as_criterion(name: &str) -> bool {
    let read =
        read::text(&format!("VERDICT: PASS\nCRITERION SCORES:\n- {name}: PASS — why")).map(|reading| reading.message);
    matches!(read, Ok(Message::Verdict(verdict)) if verdict.criteria.iter().map(|scored| gist(&scored.name)).eq([gist(name)]))
}

fn reads_as_check(name: &str) -> bool {
    let read = read::text(&format!("EVIDENCE · draft 1 · {name} · PASS")).map(|reading| reading.message);
    matches!(read, Ok(Message::Evidence(evidence)) if evidence.check == name)
}

fn reads_as_state(word: &str) -> bool {
    let read = read::text(&format!("DECISION · draft 1 · Cy · {word}\nChange it.")).map(|reading| reading.message);
    matches!(read, Ok(Message::Verdict(verdict)) if verdict.state.as_deref() == Some(word))
}

/// Names that a form can spell: short, all different, and such that the form `reads` them back.
fn require_names<'a>(
    key: &str,
    names: impl ExactSizeIterator<Item = &'a String>,
    reads: fn(&str) -> bool,
) -> Result<(), Refusal> {
    if names.len() > limits::LIST_ITEMS {
        return Err(bad_setting(key, format!("{key} has {} items.", names.len()))
            .hint(format!("Keep it to {}.", limits::LIST_ITEMS)));
    }
    let mut seen = HashSet::new();
    for name in names {
        require_line(key, name)?;
        let plain = name.trim() == name && name.contains(char::is_alphanumeric) && !name.starts_with('<');
        if !plain || name.chars().count() > NAME_CHARS || !reads(name) {
            return Err(bad_setting(key, format!("\"{name:.100}\" cannot be a name in {key}.")).hint(format!(
                "Use plain words of up to {NAME_CHARS} characters in all, with no separator such as · | : or ,"
            )));
        }
        if !seen.insert(gist(name)) {
            return Err(bad_setting(key, format!("{key} has \"{name}\" twice.")).hint("Give each its own name."));
        }
    }
    Ok(())
}
