//! How a failed round's fixes and checks become directives.

use std::collections::HashSet;

use crate::{message::Finding, name::gist};

/// A label is at most this long, so looking for one costs the same whatever follows it.
const LABEL_BYTES: usize = 400;

pub(crate) fn failed_check(name: &str, detail: &str) -> String {
    format!("The check {name} failed: {}", detail.split_whitespace().collect::<Vec<_>>().join(" "))
}

/// `names` are those of the criteria and the critics.
pub(crate) fn fixes<'a>(findings: &[&Finding], names: impl Iterator<Item = &'a str>) -> Vec<String> {
    let labels = Labels(names.chain(["PASS", "FAIL"]).map(gist).collect());
    let mut seen = HashSet::new();
    let fixes = findings.iter().map(|finding| labels.directive(finding));
    fixes.filter(|fix| !fix.is_empty() && seen.insert(gist(fix))).collect()
}

/// The gists of what a directive must not open with: criteria, critics and verdict words.
struct Labels(HashSet<String>);

impl Labels {
    fn directive(&self, finding: &Finding) -> String {
        let mut text = finding.text.trim();
        while let Some(rest) = self.after_label(text) {
            text = rest;
        }
        match finding.location.as_deref().filter(|location| !self.is_label(location)) {
            _ if self.is_label(text) => String::new(),
            Some(location) => format!("[{location}] {text}"),
            None => text.to_owned(),
        }
    }

    /// `Rigour`, `**Rigour**`, `For rigour`, `Rigour (FAIL)` or `Breadth, Rigour`.
    fn is_label(&self, text: &str) -> bool {
        let known = |text: &str| {
            let text = gist(text);
            let bare = ["for", "on", "criterion"].iter().filter_map(|lead| text.strip_prefix(lead));
            bare.chain([text.as_str()]).any(|name| self.0.contains(name))
        };
        let head = text.split_once(" (").map_or(text, |(head, _)| head);
        known(text) || known(head) || text.split([',', '/', '&']).flat_map(|some| some.split(" and ")).all(known)
    }

    /// What follows the label that `text` opens with. A label ends at a separator or where its decoration does.
    fn after_label<'a>(&self, text: &'a str) -> Option<&'a str> {
        let opening = &text[..text.floor_char_boundary(LABEL_BYTES)];
        let ends = opening.char_indices().filter(|&(at, c)| match c {
            ':' | '：' | '—' | '–' | '→' | ']' | ')' => true,
            '-' => text[..at].ends_with(' '),
            '*' | '_' | '`' => text.starts_with(c) && text[at + 1..].starts_with(' '),
            _ => false,
        });
        let end = ends.map(|(at, c)| at + c.len_utf8()).find(|&end| self.is_label(&text[..end]))?;
        let rest = &text[end..];
        let rest = if text.starts_with(['*', '_', '`']) { rest.trim_start_matches(['*', '_', '`']) } else { rest };
        let rest = rest.trim_start_matches(|c: char| c.is_whitespace() || ":：—–→".contains(c));
        Some(rest.strip_prefix("- ").unwrap_or(rest))
    }
}
