//! The lines of code or of a log under a finding or directive, which keep their line breaks.

use super::{
    label::Value,
    line::{GUTTER, Line, is_line_break, is_space, item, trim, without_escapes},
};

/// How much further in than its item a line must stand to be code without a fence.
const INDENT: usize = 4;

impl Value {
    /// Adds the code that `lines` open with to the last piece, and says how many lines it has.
    pub(super) fn take_code(&mut self, lines: &[Line]) -> usize {
        let (Some(last), Some(first)) = (self.pieces.last_mut(), lines.first()) else { return 0 };
        let is_inside = |line: &&Line| line.is_blank() || line.indent >= last.indent + INDENT;
        let (count, has_gutter) = if first.text.starts_with(GUTTER) {
            (lines.iter().take_while(|line| line.text.starts_with(GUTTER)).count(), true)
        } else if let Some(fence) = first.fence() {
            (lines[1..].iter().position(|line| fence.pairs_with(line)).map_or(lines.len(), |at| at + 2), false)
        } else if last.text.ends_with(':') && !first.is_blank() && item(&first.text).is_none() {
            let block = &lines[..lines.iter().take_while(is_inside).count()];
            (block.iter().rposition(|line| !line.is_blank()).map_or(0, |at| at + 1), false)
        } else {
            return 0;
        };
        let code = &lines[..count];
        if code.iter().all(|line| line.is_blank() || line.fence().is_some()) {
            return count;
        }
        for line in code {
            let shown = without_escapes(line.raw);
            let text = if has_gutter {
                let text = &line.text[GUTTER.len_utf8()..];
                text.strip_prefix(' ').unwrap_or(text)
            } else {
                let margin = shown.chars().take(first.indent.min(line.indent)).map(char::len_utf8).sum();
                &shown[margin..]
            };
            last.text.extend(["\n", text.trim_end_matches(is_space)]);
        }
        last.text.truncate(last.text.trim_end_matches(is_space).len());
        if last.text.starts_with(is_space) {
            last.text = trim(&last.text).to_owned();
        }
        count
    }
}

/// A text of several lines as a finding or directive holds it: with plain line ends, and no spaces before them.
pub(crate) fn tidy_code(text: &str) -> String {
    let text = text.replace("\r\n", "\n");
    let lines = text.split(is_line_break).map(|line| without_escapes(line).trim_end_matches(is_space).to_owned());
    trim(&lines.collect::<Vec<_>>().join("\n")).to_owned()
}
