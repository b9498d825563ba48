//! The transcript as plain text. Only the export's own lines begin at the margin, so no text can pose as an entry.

use std::io::{self, Write};

use critroom_engine::{Entry, wire::View};

use super::{byline, one_line, shown_lines};

pub(super) fn write(
    view: &View,
    entries: impl Iterator<Item = io::Result<Entry>>,
    out: &mut impl Write,
) -> io::Result<()> {
    writeln!(out, "Transcript: {}\nRoom {}, as {} may see it.", one_line(&view.title), view.id, view.you.name)?;
    let mut last = None;
    for entry in entries {
        let entry = entry?;
        writeln!(out, "\n{}", byline(&entry))?;
        // A body has a mark of its own, so that it cannot pose as a line of the change note either.
        for (margin, text) in [("    ", &entry.text), ("  | ", &entry.body)] {
            text.iter().flat_map(|text| shown_lines(text)).try_for_each(|line| writeln!(out, "{margin}{line}"))?;
        }
        last = Some((entry.seq, entry.hash));
    }
    last.into_iter().try_for_each(|(seq, hash)| writeln!(out, "\nHash of entry {seq}: {hash}"))
}
