//! Gathers what was left out of the answers, which the record does not hold.

use std::{
    collections::BTreeMap,
    sync::{Mutex, PoisonError},
};

use critroom_client::{Error, SeatApi, runner::Progress};
use critroom_engine::{DraftNumber, Entry, Name, Seq, read, wire::Action};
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

    /// A person's answers pass through no runner, so they are read again as they were sent.
    pub(super) async fn add_people(
        &self,
        convener: &SeatApi,
        people: &[Name],
        record: &BTreeMap<Seq, Entry>,
    ) -> Result<(), Error> {
        let (mut after, mut more) = (Seq(0), !people.is_empty());
        while more {
            let page = convener.sent(after).await?;
            more = page.more;
            for sent in page.sent {
                after = sent.seq;
                let Some(entry) = record.get(&sent.seq).filter(|entry| entry.kind.is_answer()) else { continue };
                let passages = read::text(&sent.text).map(|reading| reading.left_out).unwrap_or_default();
                if let Some(name) = entry.author.as_ref().filter(|name| people.contains(name) && !passages.is_empty()) {
                    let draft = entry.data.as_ref().and_then(|data| serde_json::from_value(data["draft"].clone()).ok());
                    let (name, action) = (name.to_string(), Action::Critique);
                    let left_out = LeftOut { name, action, draft, passages, about: sent.seq, posted: true };
                    self.0.lock().unwrap_or_else(PoisonError::into_inner).push(left_out);
                }
            }
        }
        Ok(())
    }

    /// In the order of the turns, and not in the order that the commands finished.
    pub(super) fn take(&self) -> Vec<LeftOut> {
        let mut all = std::mem::take(&mut *self.0.lock().unwrap_or_else(PoisonError::into_inner));
        all.sort_by(|a, b| (a.about, &a.name).cmp(&(b.about, &b.name)));
        all
    }
}
