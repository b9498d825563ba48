//! Whether an AT quotes the draft, as version 1 of the rules judges it.

use std::sync::LazyLock;

use regex::Regex;
use unicode_normalization::UnicodeNormalization;

use crate::{Code, DraftNumber, Refusal};

/// Markdown that a reader of the rendered draft never sees, and so cannot quote: what opens a line, a link's target,
/// a table's rules and an escape.
static MARKUP: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(
        r"(?m)^(?:[ \t]*(?:[#>]+|[-+*][ \t]|[0-9]{1,9}[.)][ \t]))+|^[ \t|:=-]+\r?$|\]\([^()\n]{0,300}\)|[\[\]|\\]",
    )
    .expect("the pattern is valid")
});

pub(crate) fn require_in(body: &str, at: &str, draft: DraftNumber) -> Result<(), Refusal> {
    let quotes = |body: &str, at: &str| {
        let at = plain(at);
        !at.is_empty() && plain(body).contains(&at)
    };
    if body.contains(at) || quotes(body, at) || quotes(&MARKUP.replace_all(body, ""), &MARKUP.replace_all(at, "")) {
        return Ok(());
    }
    Err(Refusal::new(Code::QuoteNotFound, format!("The words under AT are not in draft {draft}."))
        .hint("Copy a few words from the draft exactly, or leave the AT line out.")
        .field("at"))
}

/// The text with white space, quote style and emphasis set aside.
fn plain(text: &str) -> String {
    let kept = text.nfc().filter(|&c| !c.is_whitespace() && !"*_`~".contains(c));
    kept.map(|c| if "\"‘’‚‛“”„‟«»‹›「」『』".contains(c) { '\'' } else { c }).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    const DRAFT: &str = "# Plan\n\n> It's **very**\r\n> late, see [the log](https://example.org/log).\n\n- one\n- two";

    #[test]
    fn a_quote_may_be_of_the_source_or_of_the_page() {
        for at in ["It’s very", "very late", "see the log.", "[the log]", "one two", "Plan It's"] {
            assert_eq!(require_in(DRAFT, at, DraftNumber(1)), Ok(()), "{at}");
        }
    }

    #[test]
    fn other_words_or_mere_markup_are_no_quote() {
        for at in ["very early", "late see", "~~", "|"] {
            assert_eq!(require_in(DRAFT, at, DraftNumber(1)).unwrap_err().code, Code::QuoteNotFound, "{at}");
        }
    }
}
