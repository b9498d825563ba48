//! A loop's scorecard, made only of what its reader may see.

use std::collections::{BTreeMap, HashSet};

use super::tally::finding_key;
use crate::{
    Role, Seq,
    message::Scored,
    room::{State, run::Round},
    wire::{RoundCard, Scorecard},
};

impl State {
    pub(in crate::room) fn scorecard(&self, sees: impl Fn(Seq) -> bool) -> Option<Scorecard> {
        self.gate()?;
        let rounds: Vec<_> = self.run.rounds().map(|round| card(round, &sees)).collect();
        let judged = rounds.iter().rfind(|card| card.tally.is_some() && !card.verdicts.is_empty());
        let verdicts = || judged.into_iter().flat_map(|card| &card.verdicts);

        let mut criteria: Vec<Scored> = Vec::new();
        for scored in verdicts().flat_map(|verdict| &verdict.criteria) {
            match criteria.iter_mut().find(|known| known.name == scored.name) {
                Some(known) if known.pass && !scored.pass => *known = scored.clone(),
                Some(_) => {}
                None => criteria.push(scored.clone()),
            }
        }
        let mut remaining: Vec<_> = verdicts().flat_map(|verdict| verdict.findings.iter().cloned()).collect();
        remaining.sort_by_key(|finding| finding.severity);
        let mut seen = HashSet::new();
        remaining.retain(|finding| seen.insert(finding_key(finding)));

        let every_verdict = rounds.iter().flat_map(|card| &card.verdicts);
        let standing: BTreeMap<_, _> =
            every_verdict.filter_map(|verdict| Some((verdict.critic.as_ref()?, verdict.passed()))).collect();
        let gone = standing.into_iter().filter(|&(critic, passed)| !passed && !self.members.is(critic, Role::Critic));
        let left_failing = gone.map(|(critic, _)| critic.clone()).collect();
        Some(Scorecard { rounds, criteria, remaining, left_failing, ship: self.run.end().map(|end| end.approved) })
    }
}

fn card(round: &Round, sees: impl Fn(Seq) -> bool) -> RoundCard {
    RoundCard {
        round: round.number,
        draft: round.draft,
        checks: round.checks.iter().map(|check| (**check).clone()).collect(),
        verdicts: round.verdicts().filter(|&(seq, _)| sees(seq)).map(|(_, verdict)| verdict.clone()).collect(),
        absent: round.absent.clone(),
        dropped: round.dropped(),
        tally: round.tally.as_ref().filter(|(seq, _)| sees(*seq)).map(|(_, tally)| tally.clone()),
        escalation: round.escalation,
        ruling: round.ruling.clone(),
        directives: round.directives.clone().unwrap_or_default(),
    }
}
