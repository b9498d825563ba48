//! What only version 1 of the rules does. Stored records depend on every word of it, so it never changes.
//!
//! Nothing here bears on a new run.

pub(crate) mod directives;
pub(crate) mod quote;

use crate::rules::Defaults;

pub(crate) const DEFAULTS: Defaults = Defaults { circle_rounds: 5, loop_rounds: 3, min_score: 85 };

pub(crate) const SETTINGS: [&str; 25] = [
    "max_rounds",
    "turn_timeout_s",
    "creator_timeout_s",
    "blind",
    "chat",
    "brief",
    "artifact",
    "inputs",
    "overrides",
    "record",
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
