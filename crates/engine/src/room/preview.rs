//! What a post would become, told without anything that is sealed from its author.

use super::{Bodies, Room};
use crate::{Message, Name, Reading, Refusal, Timestamp, wire::Understood};

impl Room {
    /// The entry that the post would become, or None for a DONE that would add nothing. What would follow from it is left
    /// out, since that can depend on what is sealed.
    pub fn preview(
        &self,
        author: &Name,
        reading: Reading,
        bodies: &Bodies,
        now: Timestamp,
    ) -> Result<Option<Understood>, Refusal> {
        let done = matches!(reading.message, Message::Done(_)).then(|| reading.clone());
        let mut decision = self.decide(author, reading, bodies, now)?;
        // The server words a DONE from the whole run, and every other entry from what its author said.
        if let Some(done) = done.filter(|_| decision.duplicate_of.is_none()) {
            decision = self.as_known_to(author).decide(author, done, bodies, now)?;
        }
        Ok(decision.acts.into_iter().next().map(|act| {
            let (kind, data) = act.kind_and_data();
            Understood { kind, data, text: act.text, body: act.body, warnings: decision.warnings }
        }))
    }

    /// The present run, less all that came from entries which `reader` may not see.
    fn as_known_to(&self, reader: &Name) -> Self {
        let (mut state, sees) = (self.state.clone(), |seq| self.may_see(reader, seq));
        state.run.forget_sealed(sees);
        state.play.forget_sealed(sees);
        Self { head: self.head, updated_at: self.updated_at, state, ..Self::new(self.id()) }
    }
}
