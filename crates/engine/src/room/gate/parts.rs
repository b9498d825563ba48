//! A loop's drafts: work split into parts, and no second throw for a text that failed.

use super::{PartText, Progress};
use crate::{
    Code, Digest, Name, Refusal, Role, Seq,
    event::Shortfall,
    message::Draft,
    name::fold,
    room::{State, decide::Posting, wording::list},
    settings::{Gate, PART_ENDS, Part},
    wire::PartView,
};

impl Progress {
    pub(in crate::room) fn at_start(gate: Option<&Gate>) -> Self {
        let due: Vec<_> = gate.iter().flat_map(|gate| &gate.parts).map(|part| part.name.clone()).collect();
        let parts =
            due.iter().map(|name| PartText { name: name.as_str().into(), entry: None, inline: false }).collect();
        Self { due, parts, raised_limit: None }
    }

    pub(in crate::room) fn take_part(&mut self, name: &str, entry: Seq, inline: bool) {
        self.due.retain(|due| due != name);
        if let Some(part) = self.parts.iter_mut().find(|part| *part.name == *name) {
            (part.entry, part.inline) = (Some(entry), inline);
        }
    }

    /// The entries of the parts as they stand, in the declared order.
    pub(in crate::room) fn entries(&self) -> Vec<Seq> {
        self.parts.iter().filter_map(|part| part.entry).collect()
    }

    /// The part that completes a draft records the hash of the whole, for which it needs the others.
    pub(in crate::room) fn bodies_for_last_part(&self) -> Vec<Seq> {
        let [last] = &self.due[..] else { return Vec::new() };
        self.parts.iter().filter(|part| part.inline && *part.name != **last).filter_map(|part| part.entry).collect()
    }

    fn entry_of(&self, name: &str) -> Option<Seq> {
        self.parts.iter().find(|part| *part.name == *name)?.entry
    }
}

impl State {
    fn parts(&self) -> &[Part] {
        self.gate().map_or(&[], |gate| &gate.parts)
    }

    pub(in crate::room) fn has_parts(&self) -> bool {
        !self.parts().is_empty()
    }

    /// A part is its creator's, and any creator's once its own is gone.
    fn may_write(&self, creator: &Name, part: &Part) -> bool {
        part.creator == *creator || !self.members.is(&part.creator, Role::Creator)
    }

    /// The parts that this one comes after and that are not in yet.
    fn lacking_for<'a>(&self, part: &'a Part) -> Vec<&'a String> {
        part.after.iter().filter(|name| self.run.progress.due.contains(name)).collect()
    }

    pub(in crate::room) fn parts_awaited_from(&self, creator: &Name) -> Vec<PartView> {
        let progress = &self.run.progress;
        let due = self.parts().iter().filter(|part| progress.due.contains(&part.name));
        let awaited = due.filter(|part| self.may_write(creator, part) && self.lacking_for(part).is_empty());
        let view = |part: &Part| PartView {
            name: part.name.clone(),
            previous: progress.entry_of(&part.name),
            after: part.after.iter().filter_map(|name| progress.entry_of(name)).collect(),
        };
        awaited.map(view).collect()
    }

    /// Fills in the draft's part, which a typed header has at the front of its label.
    pub(in crate::room) fn name_part(&self, draft: &mut Draft, post: &Posting<'_>) -> Result<(), Refusal> {
        if !self.has_parts() {
            return match draft.part {
                None => Ok(()),
                Some(_) => Err(Refusal::new(Code::BadForm, "This run has no parts.").field("part")),
            };
        }
        if draft.part.is_none() {
            let label = draft.label.take().unwrap_or_default();
            let (part, rest) = label.split_once(PART_ENDS).unwrap_or((&label, ""));
            draft.part = Some(part.trim().to_owned());
            draft.label = Some(rest.trim().to_owned()).filter(|rest| !rest.is_empty());
        }
        let named = fold(draft.part.as_deref().unwrap_or_default());
        let part = self.parts().iter().find(|part| fold(&part.name) == named).ok_or_else(|| {
            let names: Vec<_> = self.parts().iter().map(|part| &part.name).collect();
            Refusal::new(
                Code::BadForm,
                format!("A draft's header names its part, and the parts are: {}.", list(&names)),
            )
            .field("part")
        })?;
        if draft.label.is_none() && post.body.is_none() {
            return Err(Refusal::new(Code::EmptyDraft, format!("The part {} has no text.", part.name)).field("body"));
        }
        if !self.may_write(post.author, part) {
            return Err(
                Refusal::new(Code::NotYourRole, format!("The part {} is {}'s.", part.name, part.creator)).field("part")
            );
        }
        draft.part = Some(part.name.clone());
        Ok(())
    }

    /// A loop's draft is awaited and is not a text that critics have failed. Gives the hash of the whole, for a part
    /// that completes it.
    pub(in crate::room) fn require_new_throw(
        &self,
        draft: &Draft,
        sha256: Option<Digest>,
        post: &Posting<'_>,
    ) -> Result<Option<Digest>, Refusal> {
        let Some(part) = self.parts().iter().find(|part| Some(&part.name) == draft.part.as_ref()) else {
            return self.require_not_failed(sha256).map(|()| None);
        };
        self.require_part_awaited(part)?;
        let progress = &self.run.progress;
        if progress.due.len() > 1 {
            return Ok(None);
        }
        let texts = progress.parts.iter().filter_map(|text| match *text.name == *part.name {
            true => post.body,
            false => post.bodies.get(&text.entry?).filter(|_| text.inline).map(|body| &**body),
        });
        let texts: Vec<_> = texts.collect();
        let whole = (!texts.is_empty()).then(|| Digest::of(texts.join("\n\n")));
        // What a link points at may have changed.
        self.require_not_failed(whole.filter(|_| texts.len() == progress.parts.len()))?;
        Ok(whole)
    }

    fn require_part_awaited(&self, part: &Part) -> Result<(), Refusal> {
        let (name, progress) = (&part.name, &self.run.progress);
        let lacking = self.lacking_for(part);
        let carried_over = || {
            self.run
                .drafts
                .last()
                .zip(progress.entry_of(name))
                .is_some_and(|(last, entry)| last.entries.contains(&entry))
        };
        let refusal = match progress.due.contains(name) {
            true if lacking.is_empty() => return Ok(()),
            true => Refusal::new(Code::PartNotReady, format!("The part {name} comes after {}.", list(&lacking))),
            false if carried_over() => {
                Refusal::new(Code::NotAwaited, format!("The part {name} did not fail, and carries over."))
            }
            false => Refusal::new(Code::AlreadyPosted, format!("The part {name} is in for this draft.")),
        };
        Err(refusal.field("part"))
    }

    fn require_not_failed(&self, text: Option<Digest>) -> Result<(), Refusal> {
        let since_ruling = self.run.closed.iter().rev().take_while(|round| round.ruling.is_none());
        let mut failed = since_ruling.filter(|round| {
            round.tally.as_ref().is_some_and(|(_, tally)| {
                tally.shortfalls.contains(&Shortfall::Blocker)
                    || (tally.fails > 0 && tally.shortfalls.contains(&Shortfall::Vote))
            })
        });
        match failed
            .find(|round| text.is_some() && self.run.draft(round.draft).is_some_and(|draft| draft.sha256 == text))
        {
            None => Ok(()),
            Some(round) => Err(Refusal::new(
                Code::UnchangedDraft,
                format!("This is the very text of draft {}, which failed.", round.draft),
            )
            .hint(
                "Change it as the directives ask, or take it to the convener: DISPUTE · <the requirement in question>",
            )
            .field("body")),
        }
    }

    /// The parts that the round just failed sends back: those its failed criteria name, or else all.
    pub(super) fn parts_to_redo(&self) -> Vec<String> {
        let Some((gate, round)) = self.gate().zip(self.run.last_closed()) else { return Vec::new() };
        if round.directives.is_some() {
            // After a dispute, the parts that came in meanwhile stay in.
            return self.run.progress.due.clone();
        }
        let failed = round.tally.iter().flat_map(|(_, tally)| &tally.failed_criteria);
        let named: Option<Vec<_>> = failed
            .map(|name| gate.guidance.rubric.iter().find(|criterion| criterion.name == *name)?.part.as_ref())
            .collect();
        let named = named.filter(|named| !named.is_empty());
        gate.parts
            .iter()
            .map(|part| part.name.clone())
            .filter(|name| named.as_ref().is_none_or(|named| named.contains(&name)))
            .collect()
    }
}
