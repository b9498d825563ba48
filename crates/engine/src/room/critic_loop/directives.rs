//! The change request: a failed round's fixes, with nothing of who judged or by what rubric.

use std::collections::HashSet;

use super::{CriticLoop, Judged};
use crate::{
    Event,
    event::{ChangeRequest, Shortfall},
    message::Finding,
    name::gist,
    room::run::{Round, Run},
    settings::{Bridge, LoopSettings},
};

/// A label is at most this long, so looking for one costs the same whatever follows it.
const LABEL_BYTES: usize = 400;

impl CriticLoop {
    /// The server's change request for the round just failed, unless the convener writes it.
    pub(super) fn change_request(&self, run: &Run) -> Option<Event> {
        let (round, judged) = self.last_closed(run).filter(|_| self.settings.bridge == Bridge::Server)?;
        let directives = directives(&self.settings, round, judged);
        let parts = self.parts_to_redo(run, judged);
        Some(Event::ChangeRequest(ChangeRequest { draft: round.draft, directives, parts, chosen: false }))
    }
}

fn directives(settings: &LoopSettings, round: &Round, judged: &Judged) -> Vec<String> {
    let checks =
        settings.evidence.iter().filter_map(|name| match judged.checks.iter().find(|posted| posted.check == *name) {
            None => Some(format!("The check {name} was not reported.")),
            Some(posted) if posted.pass => None,
            Some(posted) => Some(match &posted.detail {
                Some(detail) => {
                    format!("The check {name} failed: {}", detail.split_whitespace().collect::<Vec<_>>().join(" "))
                }
                None => format!("The check {name} failed."),
            }),
        });

    let criteria = settings.guidance.rubric.iter().map(|criterion| criterion.name.as_str());
    let critics = round.places.iter().map(|place| place.critic.as_str());
    let labels = Labels(criteria.chain(critics).chain(["PASS", "FAIL"]).map(gist).collect());
    let mut findings: Vec<_> = judged.findings().collect();
    findings.sort_by_key(|finding| finding.severity);
    let mut seen = HashSet::new();
    let fixes = findings
        .into_iter()
        .map(|finding| labels.directive(finding))
        .filter(|fix| !fix.is_empty() && seen.insert(gist(fix)));
    let mut directives: Vec<_> = checks.chain(fixes).collect();

    if let Some(tally) = judged.tally().filter(|tally| !tally.critics_failed_it()) {
        let short = |shortfall| tally.shortfalls.contains(&shortfall);
        if short(Shortfall::MissingVerdict) {
            directives.push("A verdict was missing, so the round could not pass. The draft may be sent again.".into());
        }
        if short(Shortfall::Sources) {
            let wanted = settings.min_sources;
            directives.push(format!(
                "The round needed {wanted} different sources and had {}. Give the work more to rest on.",
                tally.sources
            ));
        }
    }
    if directives.is_empty() {
        directives.push("The round failed with no fix that can be passed on. Ask the convener with DISPUTE.".into());
    }
    directives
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

#[cfg(test)]
mod tests {
    use super::*;
    use crate::message::Severity;

    fn directive(location: Option<&str>, text: &str) -> String {
        let labels = Labels(["Rigour", "Load speed", "Cy", "FAIL"].into_iter().map(gist).collect());
        labels.directive(&Finding {
            severity: Severity::Major,
            security: false,
            location: location.map(Into::into),
            text: text.into(),
        })
    }

    #[test]
    fn a_leading_label_is_taken_off_however_it_is_dressed() {
        let labels = [
            "Rigour:",
            "rigour —",
            "Rigour -",
            "**Rigour**:",
            "**Rigour:**",
            "**Rigour**",
            "[Rigour]",
            "(Rigour)",
            "For rigour:",
            "Rigour (FAIL):",
            "Rigour: FAIL —",
            "Rigour, Load speed:",
            "Cy:",
        ];
        for label in labels {
            assert_eq!(directive(None, &format!("{label} Redo the totals.")), "Redo the totals.", "{label}");
        }
        assert_eq!(directive(Some("Rigour"), "Redo the totals."), "Redo the totals.");
    }

    #[test]
    fn a_fix_keeps_its_place_and_its_own_words() {
        assert_eq!(
            directive(Some("footer"), "dead link → point it at the shop"),
            "[footer] dead link → point it at the shop"
        );
        assert_eq!(directive(None, "Totals: redo them."), "Totals: redo them.");
    }
}
