//! The names of criteria, checks, parts and a decision's two words, all of which members must be able to write in a form.

use std::collections::HashSet;

use serde_json::{Map, Value};

use crate::{
    Message, Refusal, limits,
    name::gist,
    read,
    settings::resolve::{bad_setting, require_line},
};

/// Such a name fits in a header.
const NAME_CHARS: usize = 80;
/// What sets a part's name off from the rest of a draft's label.
pub(crate) const PART_ENDS: [char; 4] = [':', '·', '|', ','];

/// The names among these `given` settings read back from their forms. A replay does not ask this, since the reader of a
/// later release may take one of them for a label.
pub(crate) fn require_readable_names(given: &Map<String, Value>) -> Result<(), Refusal> {
    let items = |key| given.get(key).and_then(Value::as_array).into_iter().flatten();
    let words = given.get("states").and_then(Value::as_object).into_iter().flat_map(Map::values);
    let criteria = items("rubric").map(|criterion| &criterion["name"]);
    require_read("rubric", criteria, reads_as_criterion)?;
    require_read("states", words, reads_as_state)?;
    require_read("evidence", items("evidence"), reads_as_check)
}

fn require_read<'a>(key: &str, names: impl Iterator<Item = &'a Value>, reads: fn(&str) -> bool) -> Result<(), Refusal> {
    names.filter_map(Value::as_str).find(|name| !reads(name)).map_or(Ok(()), |name| Err(unfit_name(key, name)))
}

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

/// The names are short, plain and all different.
pub(super) fn require_names<'a>(key: &str, names: impl ExactSizeIterator<Item = &'a String>) -> Result<(), Refusal> {
    if names.len() > limits::LIST_ITEMS {
        return Err(bad_setting(key, format!("{key} has {} items.", names.len()))
            .hint(format!("Keep it to {}.", limits::LIST_ITEMS)));
    }
    let mut seen = HashSet::new();
    for name in names {
        require_line(key, name)?;
        let plain = name.trim() == name && name.contains(char::is_alphanumeric) && !name.starts_with('<');
        if !plain || name.chars().count() > NAME_CHARS {
            return Err(unfit_name(key, name));
        }
        if !seen.insert(gist(name)) {
            return Err(bad_setting(key, format!("{key} has \"{name}\" twice.")).hint("Give each its own name."));
        }
    }
    Ok(())
}

pub(super) fn unfit_name(key: &str, name: &str) -> Refusal {
    bad_setting(key, format!("\"{name:.100}\" cannot be a name in {key}."))
        .hint(format!("Use plain words of up to {NAME_CHARS} characters in all, with no separator such as · | : or ,"))
}
