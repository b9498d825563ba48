//! Members' names: which are allowed, and when two are the same.

use std::{fmt, sync::Arc};

use serde::{Deserialize, Serialize};
use unicode_normalization::{UnicodeNormalization, char::is_combining_mark};
use unicode_security::{GeneralSecurityProfile, general_security_profile::IdentifierType, skeleton};
use utoipa::ToSchema;

use crate::{Code, Refusal, limits};

/// Words that a form could mistake for something other than a name.
const RESERVED: [&str; 4] = ["room", "server", "pass", "none"];

/// A member's name, spelled as it was given. `==` compares spellings; a room finds its members more generously.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, ToSchema)]
#[schema(value_type = String)]
pub struct Name(Arc<str>);

impl Name {
    /// The name that a new member may take, in composed Unicode form.
    pub fn parse(text: &str) -> Result<Self, Refusal> {
        let refuse = |why: String| {
            Err(Refusal::new(Code::BadName, why)
                .hint("Use 1 to 40 letters, digits, inner spaces and - _ . ' as in: Tech Lead")
                .field("name"))
        };
        let name: String = text.nfc().take(limits::NAME_CHARS + 1).collect();
        if name.is_empty() || name.chars().count() > limits::NAME_CHARS {
            return refuse(format!("A name has 1 to {} characters.", limits::NAME_CHARS));
        }
        if let Some(odd) = name.chars().find(|&c| !belongs_in_a_name(c)) {
            return refuse(format!("A name cannot hold {odd:?}."));
        }
        if name.trim() != name || name.contains("  ") {
            return refuse("A name has single spaces, and only inside it.".into());
        }
        if !name.chars().any(char::is_alphanumeric) || name.split(' ').any(|word| word == "-") {
            return refuse("A name needs a letter or a digit, and a dash cannot stand alone in it.".into());
        }
        if RESERVED.contains(&fold(&name).as_str()) {
            return refuse(format!("\"{name}\" has a meaning of its own in a room, so it cannot be a name."));
        }
        Ok(Self(name.into()))
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }
}

fn belongs_in_a_name(c: char) -> bool {
    let invisible = c.identifier_type() == Some(IdentifierType::Default_Ignorable);
    !invisible && (c.is_alphanumeric() || is_combining_mark(c) || " -_.'’".contains(c))
}

/// A name as somebody spelled it, which may be nobody's.
impl From<&str> for Name {
    fn from(spelling: &str) -> Self {
        Self(spelling.into())
    }
}

impl fmt::Display for Name {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

/// `text` with letter case and Unicode form set aside.
pub(crate) fn fold(text: &str) -> String {
    if text.is_ascii() {
        return text.to_ascii_lowercase();
    }
    caseless::default_case_fold_str(&text.nfkc().collect::<String>()).nfkc().collect()
}

/// `text` with letter case, spacing and punctuation set aside, to match the name of a criterion or a source. Text with no
/// letter or digit is its own gist.
pub(crate) fn gist(text: &str) -> String {
    let words: String = fold(text).chars().filter(|&c| c.is_alphanumeric() || is_combining_mark(c)).collect();
    if words.is_empty() { text.trim().to_owned() } else { words }
}

/// `text` with letter case, spacing and its closing stop set aside, to tell whether somebody said it before. Other
/// punctuation may be the whole point, as between `1.5` and `15`, and in code everything may be.
pub(crate) fn wording(text: &str) -> String {
    if text.contains('\n') {
        return text.to_owned();
    }
    // Unlike `fold`, this keeps `10²` apart from `102`.
    let plain = |prose: &str| caseless::default_case_fold_str(&prose.nfc().collect::<String>()).replace('’', "'");
    let parts = text.split('`').enumerate().map(|(at, part)| if at % 2 == 0 { plain(part) } else { part.to_owned() });
    let spaced = parts.collect::<Vec<_>>().join("`").split_whitespace().collect::<Vec<_>>().join(" ");
    let said = spaced.trim_end_matches(['.', '!', '。']);
    if said.ends_with(' ') { spaced } else { said.to_owned() }
}

/// How a name looks. Look-alikes depend on letter case (`I` resembles `l`, while `i` does not resemble `L`), so there
/// are three readings, and two names are the same when any one of them agrees.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Likeness([Box<str>; 3]);

impl Likeness {
    pub(crate) fn of(name: &str) -> Self {
        let shape = |text: &str| skeleton(text).collect::<String>();
        let latinised: String =
            name.nfkc().map(|c| if c.is_ascii() { c.to_string() } else { shape(&c.to_string()) }).collect();
        Self([shape(name), shape(&fold(name)), shape(&fold(&latinised))].map(String::into_boxed_str))
    }

    pub(crate) fn resembles(&self, other: &Self) -> bool {
        self.0.iter().zip(&other.0).any(|(mine, theirs)| mine == theirs)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn same(a: &str, b: &str) -> bool {
        Likeness::of(a).resembles(&Likeness::of(b))
    }

    #[test]
    fn case_form_and_look_alikes_make_no_new_name() {
        for (a, b) in [
            ("Cy", "CY"),
            ("Cy", "\u{421}y"),
            ("Zoë", "Zoe\u{308}"),
            ("Al", "AI"),
            ("Bo", "ВО"),
            ("Di", "Ｄｉ"),
            ("O'Neil", "O’Neil"),
        ] {
            assert!(same(a, b), "{a} and {b}");
        }
    }

    #[test]
    fn names_that_read_differently_are_different() {
        for (a, b) in [("Critic I", "Critic L"), ("c1", "c11"), ("Zoë", "Zoe"), ("李雷", "李蕾")] {
            assert!(!same(a, b), "{a} and {b}");
        }
    }

    #[test]
    fn a_name_may_be_in_any_script_but_holds_nothing_invisible() {
        for good in ["Ольга", "李雷", "हिन्दी", "O'Neil", "O’Neil", "gpt-5.1", "Tech Lead"] {
            assert_eq!(Name::parse(good).unwrap().as_str(), good);
        }
        for bad in
            ["", " Cy", "Cy · PASS", "PASS", "Cy\u{200d}", "Cy\u{3164}", "Cy\u{fe0f}", "a - b", "...", &"x".repeat(41)]
        {
            assert_eq!(Name::parse(bad).unwrap_err().code, Code::BadName, "{bad:?}");
        }
    }
}
