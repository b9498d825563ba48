//! Checks entries against their hashes and each other as they arrive.

use std::collections::HashMap;

use critroom_engine::{Digest, Entry, Seq};

use crate::Error;

pub struct Chain {
    head: Seq,
    /// Unknown until the first entry, when reading starts in the middle of a record.
    hash: Option<Digest>,
    /// What each seal must turn out to hide.
    sealed: HashMap<Seq, Digest>,
}

impl Chain {
    pub fn after(head: Seq) -> Self {
        Self { head, hash: (head == Seq(0)).then(Digest::default), sealed: HashMap::new() }
    }

    pub fn head(&self) -> Seq {
        self.head
    }

    pub fn extend(&mut self, entry: &Entry) -> Result<(), Error> {
        let broken = |why| Err(Error::Broken { seq: entry.seq, why });
        if entry.seq != self.head.next() {
            return broken("it is out of order");
        }
        if self.hash.is_some_and(|hash| hash != entry.prev) {
            return broken("it does not follow the entry before it");
        }
        require_whole(entry)?;
        for revealed in &entry.reveals {
            require_whole(revealed)?;
            if self.sealed.remove(&revealed.seq).is_some_and(|hash| hash != revealed.hash) {
                return broken("it reveals something other than what was sealed");
            }
        }
        if entry.sealed {
            self.sealed.insert(entry.seq, entry.hash);
        }
        (self.head, self.hash) = (entry.seq, Some(entry.hash));
        Ok(())
    }
}

fn require_whole(entry: &Entry) -> Result<(), Error> {
    let claimed = entry.data.as_ref().and_then(|data| data["sha256"].as_str()?.parse().ok());
    let has_content = entry.text.is_some() || entry.data.is_some();
    let why = if entry.envelope_hash() != entry.hash {
        "its hash is not that of its envelope"
    } else if (has_content || !entry.sealed) && entry.content_digest() != Some(entry.digest) {
        "its digest is not that of its content"
    } else if entry.kind == "draft" && entry.body.as_ref().map(Digest::of) != claimed {
        "its draft is not the one that was hashed"
    } else {
        return Ok(());
    };
    Err(Error::Broken { seq: entry.seq, why })
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn draft(seq: u64, prev: Digest, body: &str) -> Entry {
        let zeros = Digest::default();
        let mut entry: Entry = serde_json::from_value(json!({
            "v": 1, "room": "r", "seq": seq, "at": "2026-01-01T00:00:00.000Z", "run": 1, "author": "Bo",
            "kind": "draft", "prev": prev, "digest": zeros, "hash": zeros,
            "id": "i", "text": "DRAFT 1", "data": {"sha256": Digest::of(body)}, "body": body,
        }))
        .unwrap();
        entry.digest = entry.content_digest().unwrap();
        entry.hash = entry.envelope_hash();
        entry
    }

    #[test]
    fn any_change_to_an_entry_breaks_the_chain() {
        let first = draft(1, Digest::default(), "one");
        let second = draft(2, first.hash, "two");
        let follows = |entry: Entry| {
            let mut chain = Chain::after(Seq(0));
            chain.extend(&first).unwrap();
            chain.extend(&entry).is_ok()
        };
        assert!(follows(second.clone()));
        assert!(follows(second.to_sealed()));
        assert!(!follows(Entry { body: Some("other".into()), ..second.clone() }));
        assert!(!follows(Entry { text: Some("other".into()), ..second.clone() }));
        assert!(!follows(Entry { author: None, ..second }));
        assert!(!follows(draft(2, Digest::default(), "two")));
        assert!(!follows(draft(3, first.hash, "two")));
    }

    #[test]
    fn a_seal_lifts_only_to_what_it_hid() {
        let first = draft(1, Digest::default(), "one");
        for (revealed, holds) in [(first.clone(), true), (draft(1, Digest::default(), "swapped"), false)] {
            let mut chain = Chain::after(Seq(0));
            chain.extend(&first.to_sealed()).unwrap();
            assert_eq!(chain.extend(&Entry { reveals: vec![revealed], ..draft(2, first.hash, "two") }).is_ok(), holds);
        }
    }
}
