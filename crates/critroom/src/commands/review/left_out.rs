//! Gathers what was left out of the commands' answers, which the record does not hold.

use std::sync::{Mutex, PoisonError};

use critroom_client::runner::Progress;
use critroom_engine::{DraftNumber, Seq, wire::Action};
use serde::Serialize;

#[derive(Serialize)]
pub(super) struct LeftOut {
    pub(super) name: String,
    action: Action,
    pub(super) draft: Option<DraftNumber>,
    pub(super) passages: Vec<String>,
    #[serde(skip)]
    about: Seq,
    /// The room has acknowledged the answer. The one that ends the run may be in the record and never get that far.
    #[serde(skip)]
    posted: bool,
}

#[derive(Default)]
pub(super) struct Leavings(Mutex<Vec<LeftOut>>);

impl Leavings {
    pub(super) fn note(&self, name: &str, progress: &Progress<'_>) {
        let mut all = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        match *progress {
            Progress::LeftOut { turn, passages } => all.push(LeftOut {
                name: name.into(),
                action: turn.action,
                draft: turn.draft,
                passages: passages.into(),
                about: turn.about,
                posted: false,
            }),
            Progress::Posted(_) => all.iter_mut().filter(|one| one.name == name).for_each(|one| one.posted = true),
            Progress::Failed { .. } | Progress::Dropped => all.retain(|one| one.posted || one.name != name),
            _ => {}
        }
    }

    /// In the order of the turns, and not in the order that the commands finished.
    pub(super) fn take(&self) -> Vec<LeftOut> {
        let mut all = std::mem::take(&mut *self.0.lock().unwrap_or_else(PoisonError::into_inner));
        all.sort_by(|a, b| (a.about, &a.name).cmp(&(b.about, &b.name)));
        all
    }
}
