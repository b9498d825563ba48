//! What the demo's scripted members say: a notice with known faults, and the fix for each.

use critroom_engine::{DraftNumber, event::End, wire::LedgerItem};

pub(super) const BRIEF: &str = "This notice goes to the whole company. After one reading, everyone should know what is \
                                happening and what they must do. All the other members of this room are scripts.";

pub(super) const WELCOME: &str = "Welcome. Everyone here but you is a script, me too. You are a critic: read the draft, \
                                  and name the ONE thing that most needs fixing, in one sentence, and one thing to \
                                  keep. The creator must answer you. If nothing must change, pass.";

const NOTICE: &str = "\
# The office is moving

We are thrilled to leverage an exciting new paradigm of collaborative space.

We move to the new building soon. It is fairly near the station.

Desks should be dealt with beforehand. Anything left behind will be thrown away.

Questions can be sent to the relevant person.
";

struct Fault {
    line: &'static str,
    /// Beginnings of the words that a critic might use for it.
    cues: &'static [&'static str],
    mended: &'static str,
    note: &'static str,
}

const FAULTS: [Fault; 6] = [
    Fault {
        line: "We move to the new building soon.",
        cues: &["when", "date", "day", "soon", "time", "deadline", "schedule"],
        mended: "We move to the new building on Monday 3 May.",
        note: "gave the date of the move.",
    },
    Fault {
        line: "It is fairly near the station.",
        cues: &["where", "address", "locat", "station", "near", "direction", "map", "street"],
        mended: "It is at 12 Mill Lane, a five-minute walk from the station.",
        note: "gave the address.",
    },
    Fault {
        line: "Desks should be dealt with beforehand.",
        cues: &["desk", "dealt", "pack", "action", "instruct", "passive", "beforehand", "prepar", "step"],
        mended: "Pack your desk into the crate beside it by 17:00 on the Friday before.",
        note: "said what to do with a desk, and by when.",
    },
    Fault {
        line: "Anything left behind will be thrown away.",
        cues: &["throw", "left", "harsh", "threat", "rude", "bin", "belonging", "lost"],
        mended: "Reception will keep anything left behind for a month.",
        note: "what is left behind is now kept for a month.",
    },
    Fault {
        line: "Questions can be sent to the relevant person.",
        cues: &["who", "contact", "person", "question", "relevant", "email", "name"],
        mended: "Send your questions to Maria in Facilities.",
        note: "named whom to ask.",
    },
    Fault {
        line: "We are thrilled to leverage an exciting new paradigm of collaborative space.",
        cues: &["jargon", "buzz", "leverage", "paradigm", "thrill", "open", "intro", "first", "fluff", "why", "tone"],
        mended: "We have outgrown this office, so we are moving to a larger one.",
        note: "replaced the opening with the reason for the move.",
    },
];

pub(super) fn critique(draft: DraftNumber) -> String {
    match draft.0 {
        1 => "CRITIQUE · draft 1\nMUST-FIX: Say when the move is.\nAT: \"soon\"\nGOOD: It is short.".into(),
        _ => format!("CRITIQUE · draft {draft} · PASS\nGOOD: The date is there now."),
    }
}

/// The next draft, which answers every item that is owed an answer.
pub(super) fn draft(number: DraftNumber, ledger: &[LedgerItem], owed: &[String]) -> String {
    let (mut text, mut note) = (NOTICE.to_owned(), String::new());
    for round in ledger.chunk_by(|a, b| a.round == b.round) {
        let reviewed = text.clone();
        for item in round {
            let fault = fault_meant(item, &reviewed);
            if let Some(fault) = fault {
                text = text.replace(fault.line, fault.mended);
            }
            if owed.contains(&item.id) {
                note += &match fault {
                    Some(fault) => format!("Took {}: {}\n", item.critic, fault.note),
                    None => format!("Declined {}: {}\n", item.critic, excuse(item, &text)),
                };
            }
        }
    }
    format!("DRAFT {number}: office move notice\n{note}\n{text}")
}

/// The fault in `text` that a MUST-FIX quotes, or else the one that it has most words for.
fn fault_meant(item: &LedgerItem, text: &str) -> Option<&'static Fault> {
    let said = item.must_fix.to_lowercase();
    let fit = |fault: &Fault| {
        let quoted = item.at.as_ref().is_some_and(|at| fault.line.contains(at.trim()) || at.contains(fault.line));
        let words = said.split(|c: char| !c.is_alphanumeric());
        (quoted, words.filter(|word| fault.cues.iter().any(|cue| word.starts_with(cue))).count())
    };
    FAULTS.iter().filter(|fault| text.contains(fault.line) && fit(fault) > (false, 0)).max_by_key(|fault| fit(fault))
}

/// It names the round, since a point that is repeated must get a new reason.
fn excuse(item: &LedgerItem, text: &str) -> String {
    let offer = match FAULTS.iter().rfind(|fault| text.contains(fault.line)) {
        Some(fault) => format!("Point me at a sentence, such as \"{}\"", fault.line),
        None => "I have made every change that I know.".into(),
    };
    format!("I am only a script, and have no fix for your point of round {}. {offer}", item.round)
}

/// What the host says of a round that has just closed, given the newcomer's part in it.
pub(super) fn remark(newcomer_had_must_fix: bool, newcomer_was_absent: bool) -> &'static str {
    match (newcomer_had_must_fix, newcomer_was_absent) {
        (true, _) => {
            "The round is closed, and your MUST-FIX is in the ledger. The creator may take it or decline it, but must answer. Then judge the new draft."
        }
        (_, true) => {
            "You sat that round out. Absence is never a pass, so the work cannot be approved until you give one."
        }
        _ => {
            "You passed, but another critic has a MUST-FIX. The work is approved only when every critic passes the same draft, so you will be asked again."
        }
    }
}

pub(super) fn farewell(end: &End) -> String {
    let result = match end.approved {
        true => "Every critic passed the same draft, so it is approved.",
        false => "The run ended without every critic passing, so the work is not approved, and the record says so.",
    };
    format!("{result} That is the whole pattern. To hold a circle of your own, run `critroom serve`.")
}
