//! Who sits in a room, and what they say. Texts are already escaped for a JSON string.

use std::sync::LazyLock;

use rand::{RngExt, SeedableRng, rngs::StdRng, seq::IndexedRandom};

const CHAT_BYTES: usize = 400;
const DRAFT_BYTES: usize = 4096;
/// Every critic raises a MUST-FIX until this round, and passes in it.
const LAST_ROUND: u64 = 3;

const CONVENER: usize = 0;
const CREATOR: usize = 1;
const CRITICS: [usize; 3] = [2, 3, 4];

#[derive(Clone, Copy)]
pub(crate) enum Turn {
    Draft(u64),
    Critique(u64),
    Wait,
    RunOver,
}

pub(crate) fn name(seat: usize) -> String {
    ["Ada", "Bo", "Cy", "Di", "Ev"].get(seat).map_or_else(|| format!("Guest {seat}"), |&name| name.to_owned())
}

pub(crate) fn roles(seat: usize) -> &'static [&'static str] {
    match seat {
        CONVENER => &["convener"],
        CREATOR => &["creator"],
        _ if CRITICS.contains(&seat) => &["critic"],
        _ => &[],
    }
}

pub(crate) fn chat() -> &'static str {
    prose(CHAT_BYTES)
}

/// What the member in this seat of a circle posts on this turn, if anything.
pub(crate) fn answer(seat: usize, turn: Turn) -> Option<String> {
    match turn {
        Turn::Draft(1) => Some(format!(r"DRAFT 1: runbook.md\n\n{}", prose(DRAFT_BYTES))),
        Turn::Draft(draft) => {
            let note = CRITICS.map(|critic| format!(r"Took {}: added {}.\n", name(critic), prose(40))).concat();
            // The number in front keeps two drafts in a row from ever being the same text.
            Some(format!(r"DRAFT {draft}: runbook.md\n{note}\nv{draft} {}", prose(DRAFT_BYTES - 3)))
        }
        Turn::Critique(LAST_ROUND) => Some(format!("CRITIQUE · draft {LAST_ROUND} · PASS")),
        Turn::Critique(draft) => Some(format!(
            r"CRITIQUE · draft {draft}\nMUST-FIX: Step {draft} lacks {}.\nSUGGEST: name {}; link {}\nGOOD: The {}.",
            prose(100),
            prose(60),
            prose(60),
            prose(80),
        )),
        Turn::RunOver if seat == CONVENER => Some("CONVENED".to_owned()),
        Turn::RunOver | Turn::Wait => None,
    }
}

/// So many bytes of shuffled words, different each time, so that no store gains from compression as it would on filler.
fn prose(bytes: usize) -> &'static str {
    const WORDS: &str = "the a of to and in before after every each deploy region rollback owner dashboard alert \
        threshold checklist database migration window traffic canary minutes error budget customer notice backup restore \
        verify signal queue latency release version approve page engineer step runbook incident cache flag drain replica \
        should must may never when while until because reads writes holds waits fails returns names shows keeps stops";
    static TEXT: LazyLock<String> = LazyLock::new(|| {
        let (words, mut random): (Vec<_>, _) = (WORDS.split(' ').collect(), StdRng::seed_from_u64(1));
        (0..20_000).filter_map(|_| words.choose(&mut random).copied()).collect::<Vec<_>>().join(" ")
    });
    let start = rand::rng().random_range(0..TEXT.len() - bytes);
    &TEXT[start..start + bytes]
}
