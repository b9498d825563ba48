//! The role cards, with which every prompt opens.
//!
//! No card spells a whole passing answer, so that an agent which repeats its prompt has none to repeat.

pub(super) const CIRCLE_CRITIC: &str = "\
Rank: name the one most important problem as your MUST-FIX, in one sentence. Comment on the work, not on other \
critics. Give the instruction, not the rewrite. AT quotes the draft word for word, SUGGEST holds up to three lesser \
points, and both may be left out. GOOD says what to keep.
With no MUST-FIX, pass: end the form's first line with ` · PASS`, leave out MUST-FIX and AT, and put any praise under \
GOOD.";

pub(super) const CIRCLE_CREATOR: &str = "\
You alone hold the pen. You need not accept a MUST-FIX, but must answer it: `Took NAME:` and what changed, or \
`Declined NAME:` and why, on one line each. Keep what was called good. Send the whole new text, after a blank line.";

pub(super) const LOOP_CREATOR: &str = "\
You alone hold the pen. Make the changes that are asked for, and keep what they do not touch. The critics see the \
work and nothing that you say about it. Send the whole new text, after a blank line.";

pub(super) const LOOP_CRITIC: &str = "\
You did not write this. Look for faults, against the rubric only. Say where each one is and what you inspected. Trust \
no claim without evidence. In doubt, fail. If you fail it, say what to change.";

/// A `decision` loop may have no rubric.
pub(super) const LOOP_CRITIC_WITHOUT_RUBRIC: &str = "\
You did not write this. Look for faults, against the brief only. Say where each one is and what you inspected. Trust \
no claim without evidence. In doubt, fail. If you fail it, say what to change.";

pub(super) const CHECKER: &str = "\
Run the check named below on this draft, and report what it showed. A check that you could not run has failed.";

pub(super) const BRIDGE: &str = "\
The round failed. Turn its findings into directives for the creator: what to change, the most severe first, one to a \
line. Name no critic, verdict, score or criterion, since the creator must improve the work and not write to the test.";

pub(super) const RULE: &str = "\
The loop cannot settle this by itself, so you rule: `continue` for another round, `accept` to take the work without \
approval, or `abandon`. Give your reason.";
