//! Search over an account's rooms. The index is extended when somebody searches, and never by a post.

use std::{
    collections::{HashMap, hash_map},
    sync::Arc,
};

use critroom_engine::{Entry, EntryKind, Event, Name, Room, Seq, Timestamp};
use serde::Serialize;
use utoipa::ToSchema;
use uuid::Uuid;

use crate::{
    limits::{MOST_PAGE_ENTRIES, PAGE_ENTRIES, SEARCH_HITS},
    node::Node,
    refused::{Refused, Result},
    room::Seat,
    tokens::Claims,
};

/// Postgres cannot hold the words of a large draft in one vector, and is slow to quote from a long text.
const PASSAGE_BYTES: usize = 4096;
/// How much text one statement indexes, well within the database's patience.
const BATCH_BYTES: usize = 256 * 1024;
const MATCHES_AT_ONCE: usize = 500;
/// They bracket a matching word in a snippet, and are kept out of passages.
const MARKS: [char; 2] = ['\u{1}', '\u{2}'];
/// Stands for `<` in a passage, since Postgres would skip whatever looks like a tag.
const LESS_THAN: char = '\u{3}';
/// Words that make a question and are not what it asks about, beyond Postgres's own stop words.
const FILLERS: [&str; 10] =
    ["something", "anything", "someone", "somebody", "anyone", "anybody", "somewhere", "anywhere", "ever", "please"];

#[derive(Serialize, ToSchema)]
pub(crate) struct Hit {
    room: String,
    title: String,
    seq: Seq,
    run: u32,
    #[schema(inline)]
    kind: EntryKind,
    author: Option<Name>,
    at: Timestamp,
    snippet: Vec<Piece>,
}

#[derive(Debug, PartialEq, Serialize, ToSchema)]
pub(crate) struct Piece {
    text: String,
    r#match: bool,
}

pub(crate) async fn search(node: &Arc<Node>, account: &str, claims: &Claims, question: &str) -> Result<Vec<Hit>> {
    let _place = node.searching.acquire().await;
    for (room, covered, head) in node.store.unsearchable(account).await? {
        index(node, room, covered, head).await?;
    }
    let mut stems = node.store.stems(&without_fillers(question)).await?;
    if stems.is_empty() {
        stems = node.store.stems(question).await?;
    }
    let mut seats: HashMap<Uuid, Option<Seat>> = HashMap::new();
    let (mut hits, mut skip, mut holds_all) = (Vec::new(), 0, false);
    while !stems.is_empty() {
        let matches = node.store.matches(account, &stems, skip, MATCHES_AT_ONCE).await?;
        for found in &matches {
            // Entries with only some of the words are offered when no visible entry has them all.
            let is_whole = found.words == stems.len() as i64;
            if hits.len() == SEARCH_HITS || holds_all && !is_whole {
                return Ok(hits);
            }
            let seat = match seats.entry(found.room) {
                hash_map::Entry::Occupied(known) => known.into_mut(),
                hash_map::Entry::Vacant(new) => new.insert(Seat::of_maker(node, found.room, claims).await?),
            };
            let Some(title) = seat.as_ref().and_then(|seat| title_if_visible(seat, found.seq)) else { continue };
            let Some((stored, headline)) = node.store.headline(found, &stems, MARKS).await? else { continue };
            let Entry { room, seq, run, kind, author, at, .. } = stored.entry()?;
            hits.push(Hit { room, title, seq, run, kind, author, at, snippet: pieces(&headline) });
            holds_all |= is_whole;
        }
        if matches.len() < MATCHES_AT_ONCE {
            break;
        }
        skip += MATCHES_AT_ONCE;
    }
    Ok(hits)
}

fn title_if_visible(seat: &Seat, seq: Seq) -> Option<String> {
    let room = &seat.state().ok()?.room;
    (seq <= room.head() && room.may_see(seat.name(), seq)).then(|| room.title().to_owned())
}

async fn index(node: &Node, room: Uuid, mut covered: Seq, head: Seq) -> Result<()> {
    let mut ledger = Ledger { id: room, room: Room::new(&room.to_string()) };
    while covered < head {
        let page = node.store.entries(room, covered, head.min(Seq(covered.0 + MOST_PAGE_ENTRIES)), BATCH_BYTES).await?;
        let Some(last) = page.last().map(|stored| stored.seq) else { break };
        let mut all = Vec::new();
        for stored in &page {
            let entry = stored.entry()?;
            let title = entry.data.as_ref().filter(|_| entry.seq == Seq(1)).and_then(|data| data["title"].as_str());
            let answered = ledger.answered_by(node, &entry).await?;
            let text = [title, entry.text.as_deref(), answered.as_deref(), entry.body.as_deref()]
                .into_iter()
                .flatten()
                .collect::<Vec<_>>();
            all.extend(passages(&text.join("\n")).zip(0..).map(|(passage, part)| (entry.seq, part, passage)));
        }
        let (mut start, mut bytes) = (0, 0);
        for (place, (.., passage)) in all.iter().enumerate() {
            bytes += passage.len();
            if bytes > BATCH_BYTES {
                node.store.add_passages(room, &all[start..place], covered).await?;
                (start, bytes) = (place, 0);
            }
        }
        node.store.add_passages(room, &all[start..], last).await?;
        covered = last;
    }
    Ok(())
}

/// A room that is folded only as far as the entries that answer a MUST-FIX need.
struct Ledger {
    id: Uuid,
    room: Room,
}

impl Ledger {
    /// The MUST-FIXes that an entry answers. An answer seldom repeats what it is about, so it is found by these too.
    async fn answered_by(&mut self, node: &Node, entry: &Entry) -> Result<Option<String>> {
        let (settled, author) = match (entry.event(), &entry.author) {
            (Ok(Event::Draft(draft)), Some(author)) if !draft.settled.is_empty() => (draft.settled, author),
            (Ok(Event::Final(called)), Some(author)) if !called.settled.is_empty() => (called.settled, author),
            _ => return Ok(None),
        };
        while self.room.head() < entry.seq {
            let count = PAGE_ENTRIES.min(entry.seq.0 - self.room.head().0);
            let page = node.store.bare_entries(self.id, self.room.head(), count).await?;
            if page.is_empty() {
                return Ok(None);
            }
            for (stored, _) in page {
                let unreadable = |why| Refused::unreadable_record(self.id, stored.seq, &why);
                self.room.apply(&stored.entry()?).map_err(unreadable)?;
            }
        }
        let items = self.room.view(author, Timestamp::default()).map(|view| view.ledger).unwrap_or_default();
        let answered = items.iter().filter(|item| settled.iter().any(|settled| settled.id == item.id));
        let open_to_all = answered.filter(|item| !self.room.is_secret(item.seq));
        Ok(Some(open_to_all.map(|item| format!("({}: {})", item.id, item.must_fix)).collect::<Vec<_>>().join("\n")))
    }
}

/// The text in pieces that end at a line's end, or failing that between words.
fn passages(mut text: &str) -> impl Iterator<Item = String> {
    std::iter::from_fn(move || {
        let most = &text[..text.floor_char_boundary(PASSAGE_BYTES)];
        let late = |place: &usize| *place > PASSAGE_BYTES / 2 && most.len() < text.len();
        let end = most.rfind('\n').filter(late).or_else(|| most.rfind(' ').filter(late)).unwrap_or(most.len());
        let passage;
        (passage, text) = text.split_at(end);
        let plain = passage.replace([MARKS[0], MARKS[1], LESS_THAN, '\0'], " ");
        (!passage.is_empty()).then(|| plain.replace('<', LESS_THAN.encode_utf8(&mut [0; 4])))
    })
}

fn without_fillers(question: &str) -> String {
    let is_filler =
        |word: &str| FILLERS.contains(&word.trim_matches(|c: char| !c.is_alphanumeric()).to_lowercase().as_str());
    question.replace('<', " ").split_whitespace().filter(|word| !is_filler(word)).collect::<Vec<_>>().join(" ")
}

fn pieces(headline: &str) -> Vec<Piece> {
    let pieces = headline.split(MARKS).enumerate().filter(|(_, text)| !text.is_empty());
    pieces.map(|(place, text)| Piece { text: text.replace(LESS_THAN, "<"), r#match: place % 2 == 1 }).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn passages_lose_nothing_and_cut_no_word_that_they_need_not() {
        for text in ["pricing ".repeat(2000), "é".repeat(9000), "a line\n".repeat(3000)] {
            let cut: Vec<String> = passages(&text).collect();
            assert_eq!(cut.concat(), text);
            assert!(cut.iter().all(|passage| passage.len() <= PASSAGE_BYTES));
        }
        assert!(passages(&"pricing ".repeat(2000)).all(|passage| passage.trim_end().ends_with("pricing")));
    }
}
