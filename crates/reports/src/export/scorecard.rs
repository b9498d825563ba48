//! A loop's scorecard and quality summary, as parts of the review log.

use critroom_engine::{
    event::{Counts, Shortfall, Tally},
    message::{Finding, Ruling, Severity},
    settings::{Form, LoopSettings, Vote},
    spell,
    wire::{Referral, RoundCard, Scorecard},
};

use super::{Block, count, list, summary::section, word};
use crate::audit::{AuditRound, AuditRun};

pub(super) fn blocks(run: &AuditRun, settings: &LoopSettings, card: &Scorecard) -> Vec<Block> {
    let mut facts = vec![("The bar", bar(settings))];
    facts.extend(
        (!card.left_failing.is_empty())
            .then(|| ("Left failing", format!("{}, with a failing verdict standing", list(&card.left_failing)))),
    );
    let mut scorecard = vec![Block::Facts(None, facts)];
    if !settings.guidance.rubric.is_empty() {
        let rows = settings.guidance.rubric.iter().map(|criterion| {
            vec![criterion.name.clone(), criterion.asks.clone(), if criterion.blocker { "yes" } else { "no" }.into()]
        });
        scorecard.push(Block::Table(vec!["Criterion", "Asks", "Blocker"], rows.collect()));
    } else if settings.hide_rubric {
        scorecard.push(Block::Paragraph("The rubric is hidden from this reader.".into()));
    }
    scorecard.extend(card.rounds.iter().zip(&run.rounds).map(|(card, audited)| round(card, audited)));

    let remaining: Vec<_> = card.remaining.iter().map(finding).collect();
    let closed = run.rounds.iter().filter(|round| round.closed).count();
    let mut quality = vec![Block::Paragraph(format!(
        "{} closed, over {}.",
        count(closed as u64, "round"),
        count(run.drafts.len() as u64, "draft")
    ))];
    if !card.criteria.is_empty() {
        let rows = card.criteria.iter().map(|scored| {
            vec![scored.name.clone(), result(scored.pass).into(), scored.reason.clone().unwrap_or_default()]
        });
        quality.push(Block::Table(vec!["Criterion", "Last result", "Reason"], rows.collect()));
    }
    let remaining = if remaining.is_empty() { Vec::new() } else { vec![Block::Facts(None, remaining)] };
    [("Scorecard", scorecard), ("Remaining findings", remaining), ("Quality summary", quality)]
        .into_iter()
        .flat_map(|(heading, blocks)| section(heading, blocks))
        .collect()
}

fn result(pass: bool) -> &'static str {
    if pass { "PASS" } else { "FAIL" }
}

fn bar(settings: &LoopSettings) -> String {
    let mut bar = vec![match settings.vote {
        Vote::All => "every critic passes".to_owned(),
        Vote::Majority => "every critic answers and more than half pass".to_owned(),
    }];
    bar.extend((settings.form == Form::Graded).then(|| format!("a pass needs a score of {}", settings.min_score)));
    bar.push("no blocker".into());
    bar.extend((settings.min_sources > 0).then(|| format!("at least {}", count(settings.min_sources, "source"))));
    bar.extend((!settings.evidence.is_empty()).then(|| format!("these checks pass: {}", list(&settings.evidence))));
    bar.join("; ")
}

fn finding(finding: &Finding) -> (&'static str, String) {
    let severity = match finding.severity {
        Severity::Blocker => "Blocker",
        Severity::Major => "Major",
        Severity::Minor => "Minor",
        Severity::Nit => "Nit",
    };
    (severity, spell::finding(finding))
}

fn round(card: &RoundCard, audited: &AuditRound) -> Block {
    let outcome = match &card.tally {
        Some(tally) => result(tally.passed),
        None if audited.closed => "tally sealed",
        None => "not closed",
    };
    let mut facts: Vec<_> = card.tally.iter().flat_map(tally).collect();
    for check in &card.checks {
        let detail = check.detail.as_ref().map(|detail| format!(" — {detail}")).unwrap_or_default();
        facts.push(("Check", format!("{}: {}{detail}", check.check, result(check.pass))));
    }
    for verdict in &card.verdicts {
        let score = verdict.score.map(|score| format!(", score {score}")).unwrap_or_default();
        facts.push(("Vote", format!("{}: {}{score}", list(&verdict.critic), result(verdict.passed()))));
        facts.extend(verdict.findings.iter().map(finding));
    }
    let missing = [("Sealed", &audited.sealed), ("Absent", &audited.absent), ("Dropped", &audited.dropped)];
    facts.extend(missing.into_iter().filter(|(_, names)| !names.is_empty()).map(|(label, names)| (label, list(names))));
    for Referral { escalation, disputed_by, reason, ruling } in &card.referrals {
        facts.push(match disputed_by.as_ref().zip(reason.as_ref()) {
            Some((member, reason)) => ("Disputed", format!("by {member}: {reason}")),
            None => ("Escalated", word(escalation)),
        });
        let said = |said: &Ruling| said.reason.iter().fold(word(said.ruling), |rule, why| format!("{rule}: {why}"));
        facts.extend(ruling.as_ref().map(|ruling| ("Ruling", said(ruling))));
    }
    Block::Facts(Some(format!("Round {} · draft {} · {outcome}", card.round, card.draft)), facts)
}

fn tally(tally: &Tally) -> Vec<(&'static str, String)> {
    let shortfall = |shortfall: &Shortfall| match shortfall {
        Shortfall::FailedCheck => "a check failed",
        Shortfall::MissingCheck => "a check is missing",
        Shortfall::MissingVerdict => "a verdict is missing",
        Shortfall::Vote => "too few critics passed",
        Shortfall::Blocker => "a blocker was raised",
        Shortfall::Sources => "too few sources",
    };
    let Counts { blocker, major, minor, nit } = tally.findings;
    let mut facts = Vec::new();
    facts.extend((!tally.shortfalls.is_empty()).then(|| ("Why", list(tally.shortfalls.iter().map(shortfall)))));
    facts.extend(tally.score.map(|score| ("Median score", score.to_string())));
    facts.push(("Passes", format!("{} of {}", tally.passes, count(tally.critics, "critic"))));
    facts.extend(
        (tally.sources > 0)
            .then(|| ("Sources", format!("{}; independent witnesses: {}", tally.sources, tally.witnesses))),
    );
    facts.push((
        "Findings",
        format!("{}, {major} major, {minor} minor, {}", count(blocker, "blocker"), count(nit, "nit")),
    ));
    facts
}
