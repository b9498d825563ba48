//! The role cards, with which every prompt opens.
//!
//! No card spells a whole passing answer, so that an agent which repeats its prompt has none to repeat.

pub(super) const CIRCLE_CRITIC: &str = "\
Rank: name the one most important problem as your MUST-FIX, in exactly one sentence. Comment on the work, not on other \
critics. Give the instruction, not the rewrite. AT is one short, unbroken passage copied from the draft letter for \
letter: never shorten it with an ellipsis or join two places. SUGGEST holds three lesser points at most, and every \
semicolon begins another. Both may be left out. GOOD says what to keep. Each field is one line of under 400 characters.
With no MUST-FIX, pass: end the form's first line with ` · PASS`, leave out MUST-FIX and AT, and put any praise under \
GOOD. A pass has no conditions.";

pub(super) const CIRCLE_CREATOR: &str = "\
You alone hold the pen. You need not accept a MUST-FIX, but must answer it: `Took NAME:` and what changed, or \
`Declined NAME:` and why, on one line each. Only the critics whom the form names are answered. Keep what was called \
good.";

pub(super) const LOOP_CREATOR: &str = "\
You alone hold the pen. Make the changes that are asked for, and keep what they do not touch. The critics see the \
work and nothing that you say about it.";

/// For either creator.
pub(super) const WHOLE_TEXT: &str = "\
Send the whole new text, after a blank line. It is saved exactly as you send it, so write out the unchanged parts too, \
and put no code fence round it and no remark before or after it.";

pub(super) const CRITERIA: &str = "\
Score every criterion of the rubric once, under its own name, as PASS or FAIL and nothing in between. One failure \
fails the work. If you pass it, write just `- none` under REQUIRED IMPROVEMENTS.";

pub(super) const GRADED: &str = "\
The verdict is one word, and the score one whole number. Keep the form's headings and add none. Under a heading with \
nothing to list, write just the word `none`, with no reason after it. A security fault is a blocker: tag it SECURITY.";

pub(super) const DECISION: &str = "\
End the form's first line with just one of the two words. If you accept the work, add no remark, advice or condition. \
If you send it back, give each change on a line of its own.";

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
approval, or `abandon`. Give your reason on the same line, in a sentence or two.";
