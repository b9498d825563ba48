//! Whether each seal in a reader's copy of a record stands where the rules make one.
//!
//! Sealing an entry changes no hash. If any entry could be sealed, whoever holds an export could hide what they liked,
//! and it would pass for a record that is merely not fully checked.

use super::{
    State,
    run::{Reply, Stage},
};
use crate::{Entry, EntryKind, Seq};

#[derive(Debug, Default)]
pub(super) struct SealCheck {
    /// The kind of the last entry, unless it was sealed.
    previous: Option<EntryKind>,
    /// The sealed answers that the end of the open round makes everybody's.
    blind: Vec<Seq>,
}

impl SealCheck {
    /// Looks at an entry that `state` is about to fold in.
    pub(super) fn before(&mut self, entry: &Entry, state: &State) -> Result<(), String> {
        let previous = std::mem::replace(&mut self.previous, (!entry.sealed).then(|| entry.kind.clone()));
        if !entry.sealed {
            return Ok(());
        }
        let (run, hidden) = (&state.run, state.play.hides_rubric());
        let follows = |kind| entry.author.is_none() && previous == Some(kind);
        let is_awaited = match (&run.stage, &entry.author) {
            (Stage::Critiquing(round), Some(critic)) => round.reply_of(critic) == Some(Reply::Awaited),
            _ => false,
        };
        let stands = match &entry.kind {
            EntryKind::Rubric => {
                hidden && (follows(EntryKind::Convened) || (follows(EntryKind::Settings) && run.end().is_some()))
            }
            EntryKind::Tally => hidden && follows(EntryKind::RoundClosed),
            kind => *kind == state.play.answer_kind() && is_awaited && (hidden || run.settings.blind),
        };
        if !stands {
            return Err(format!("it is sealed, and the rules seal no \"{}\" entry here", entry.kind));
        }
        self.blind.extend((!hidden).then_some(entry.seq));
        Ok(())
    }

    /// Looks at an entry that `state` has just folded in.
    pub(super) fn after(&mut self, entry: &Entry, state: &State) -> Result<(), String> {
        if state.run.open_round().is_some() {
            return Ok(());
        }
        match self.blind.drain(..).find(|&seq| entry.reveals.iter().all(|revealed| revealed.seq != seq)) {
            Some(seq) => Err(format!("it ends the blind round, and yet entry {seq} of that round is sealed")),
            None => Ok(()),
        }
    }
}
