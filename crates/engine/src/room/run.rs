//! One run's state: its stage, its drafts and its rounds.

use std::sync::Arc;

use super::{circle::Ledger, gate::Progress};
use crate::{
    DraftNumber, Name, RoundNumber, Seq, Timestamp,
    event::{End, Escalation, Tally},
    message::{Evidence, Ruling, Usage, Verdict},
    wire::{DraftView, Phase},
};

#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Run {
    pub number: u32,
    pub stage: Stage,
    pub wait: Wait,
    pub drafts: Vec<Arc<DraftView>>,
    /// The rounds that are over, a round that the run's end cut short among them.
    pub closed: Vec<Arc<Round>>,
    /// Whoever has been a creator in this run.
    pub creators: Vec<Name>,
    /// When DRAFT 1, or the first part of it, was posted.
    pub started: Option<Timestamp>,
    pub tokens: u64,
    /// A circle's own.
    pub ledger: Ledger,
    /// A loop's own.
    pub progress: Progress,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub(super) enum Stage {
    #[default]
    Gathering,
    Checking(Round),
    Critiquing(Round),
    Escalated(Escalation),
    Bridging,
    Revising,
    Done(End),
}

/// The stretch for which the room waits on the same thing. Nudges and deadlines belong to it.
#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Wait {
    pub about: Seq,
    pub since: Timestamp,
    pub nudged: Vec<Name>,
    /// When its timeout or its creator last changed, after which at least half the time is left.
    pub renewed: Option<Timestamp>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Round {
    pub number: RoundNumber,
    pub draft: DraftNumber,
    pub objection: bool,
    /// The critics whom the round began with, and what each has done.
    pub places: Vec<Place>,
    pub checks: Vec<Arc<Evidence>>,
    /// The rest is filled in from the round's close on.
    pub absent: Vec<Name>,
    pub tally: Option<(Seq, Tally)>,
    pub escalation: Option<Escalation>,
    pub ruling: Option<Ruling>,
    pub directives: Option<Vec<String>>,
}

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Place {
    pub critic: Name,
    pub reply: Reply,
}

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Reply {
    Awaited,
    Passed(Seq),
    MustFix,
    Verdict(Seq, Arc<Verdict>),
    Abstained,
    Dropped,
}

impl Round {
    pub(super) fn reply_of(&self, critic: &Name) -> Option<&Reply> {
        self.places.iter().find(|place| place.critic == *critic).map(|place| &place.reply)
    }

    pub(super) fn critics_who(&self, test: impl Fn(&Reply) -> bool) -> Vec<Name> {
        self.places.iter().filter(|place| test(&place.reply)).map(|place| place.critic.clone()).collect()
    }

    pub(super) fn roster(&self) -> Vec<Name> {
        self.critics_who(|reply| *reply != Reply::Dropped)
    }

    pub(super) fn awaited(&self) -> Vec<Name> {
        self.critics_who(|reply| *reply == Reply::Awaited)
    }

    pub(super) fn dropped(&self) -> Vec<Name> {
        self.critics_who(|reply| *reply == Reply::Dropped)
    }

    pub(super) fn verdicts(&self) -> impl Iterator<Item = (Seq, &Verdict)> {
        self.places.iter().filter_map(|place| match &place.reply {
            Reply::Verdict(seq, verdict) => Some((*seq, verdict.as_ref())),
            _ => None,
        })
    }
}

impl Run {
    pub(super) fn phase(&self) -> Phase {
        match self.stage {
            Stage::Gathering => Phase::Gathering,
            Stage::Checking(_) => Phase::Checking,
            Stage::Critiquing(_) => Phase::Critiquing,
            Stage::Escalated(_) => Phase::Escalated,
            Stage::Bridging => Phase::Bridging,
            Stage::Revising => Phase::Revising,
            Stage::Done(_) => Phase::Done,
        }
    }

    pub(super) fn end(&self) -> Option<&End> {
        match &self.stage {
            Stage::Done(end) => Some(end),
            _ => None,
        }
    }

    pub(super) fn open_round(&self) -> Option<&Round> {
        match &self.stage {
            Stage::Checking(round) | Stage::Critiquing(round) => Some(round),
            _ => None,
        }
    }

    pub(super) fn last_closed(&self) -> Option<&Round> {
        self.closed.last().map(Arc::as_ref)
    }

    /// The last round opened.
    pub(super) fn last_round(&self) -> Option<&Round> {
        self.open_round().or(self.last_closed())
    }

    /// Every round, the open one too.
    pub(super) fn rounds(&self) -> impl Iterator<Item = &Round> {
        self.closed.iter().map(Arc::as_ref).chain(self.open_round())
    }

    pub(super) fn next_round_to_close(&self) -> RoundNumber {
        self.last_closed().map_or(RoundNumber(0), |round| round.number).next()
    }

    /// The last draft posted, 0 at first.
    pub(super) fn last_draft(&self) -> DraftNumber {
        self.drafts.last().map_or(DraftNumber(0), |draft| draft.draft)
    }

    pub(super) fn draft(&self, number: DraftNumber) -> Option<&DraftView> {
        self.drafts.get(number.0.checked_sub(1)? as usize).map(Arc::as_ref)
    }

    pub(super) fn spend(&mut self, usage: Option<Usage>) {
        self.tokens = self.tokens.saturating_add(usage.map_or(0, |usage| usage.tokens.into()));
    }
}
