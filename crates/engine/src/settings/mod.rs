//! A run's pattern and settings, as the record and the view hold them.

mod gate;
mod resolve;
mod rubrics;

use std::{collections::BTreeMap, fmt};

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

pub(crate) use self::{
    gate::{DEFAULT_LOOP_ROUNDS, PART_ENDS, SECURITY_CHECK, missing_rubric},
    resolve::{bad_setting, breaks_a_line, require_text},
};
pub use rubrics::shipped_rubrics;

use crate::{Code, Name, Refusal};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Pattern {
    #[default]
    CritiqueCircle,
    CriticLoop,
}

impl Pattern {
    /// The pattern of this name, with or without its ` v1`.
    pub fn parse(text: &str) -> Result<Self, Refusal> {
        let name = text.trim().to_ascii_lowercase();
        match name.strip_suffix(" v1").unwrap_or(&name) {
            "critique-circle" => Ok(Self::CritiqueCircle),
            "critic-loop" => Ok(Self::CriticLoop),
            _ => Err(Refusal::new(Code::UnknownPattern, format!("There is no pattern \"{:.60}\".", text.trim()))
                .hint("The patterns are critique-circle v1 and critic-loop v1.")
                .field("pattern")),
        }
    }
}

impl fmt::Display for Pattern {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct Settings {
    /// Null only for a `decision` loop, which has no limit while every critic is human.
    pub max_rounds: Option<u32>,
    pub turn_timeout_s: Option<u32>,
    pub creator_timeout_s: Option<u32>,
    pub blind: bool,
    pub chat: Floor,
    pub brief: Option<String>,
    pub artifact: Option<String>,
    pub inputs: Option<String>,
    pub overrides: Option<String>,
    pub record: Option<String>,
    /// A critic loop's own settings.
    #[serde(flatten)]
    pub gate: Option<Gate>,
}

/// When members other than the convener may chat.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Floor {
    #[default]
    Between,
    Always,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct Gate {
    pub preset: Preset,
    pub form: Form,
    pub vote: Vote,
    pub hide_rubric: bool,
    pub on_limit: OnLimit,
    pub min_score: u8,
    pub min_sources: u32,
    pub states: States,
    /// The checks that every draft must pass, `security` among them when the work is sensitive.
    pub evidence: Vec<String>,
    pub sensitive: bool,
    pub budget: Option<Budget>,
    pub bridge: Bridge,
    pub parts: Vec<Part>,
    #[serde(flatten)]
    pub guidance: Guidance,
}

/// What critics are told and `hide_rubric` hides. Where it is hidden, its keys are absent.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct Guidance {
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub rubric: Vec<Criterion>,
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    #[schema(value_type = BTreeMap<String, String>)]
    pub lenses: BTreeMap<Name, String>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Preset {
    #[default]
    Rubric,
    Panel,
    Evidence,
    Decision,
}

/// The form of a verdict.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Form {
    Criteria,
    Graded,
    Decision,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Vote {
    All,
    Majority,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum OnLimit {
    Escalate,
    End,
}

/// Who turns a failed round's findings into directives.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Bridge {
    #[default]
    Server,
    Convener,
}

/// The two words of a decision.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct States {
    pub pass: String,
    pub fail: String,
}

impl Default for States {
    fn default() -> Self {
        Self { pass: "good".into(), fail: "weak".into() }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Budget {
    #[serde(default)]
    pub tokens: Option<u32>,
    #[serde(default)]
    pub seconds: Option<u32>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Criterion {
    pub name: String,
    pub asks: String,
    /// Failing it is a blocker.
    #[serde(default)]
    pub blocker: bool,
    /// The part to redo when it fails.
    #[serde(default)]
    pub part: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Part {
    pub name: String,
    pub creator: Name,
    /// The parts that must be in before this one is awaited.
    #[serde(default)]
    pub after: Vec<String>,
}
