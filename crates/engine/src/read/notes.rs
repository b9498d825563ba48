//! What is noted while a message is read: its warnings, and the words that are no part of it.

use super::{
    doubt,
    line::{Line, trim, without_escapes},
    words::excerpt,
};
use crate::{Message, Reading, Warning, WarningCode};

#[derive(Clone, Default)]
pub(super) struct Notes {
    warnings: Vec<Warning>,
    /// Each passage, and where it starts in what was sent.
    left_out: Vec<(usize, String)>,
    /// What must be harmless if the message is a pass.
    weighed: Vec<String>,
}

impl Notes {
    pub(super) fn warn(&mut self, code: WarningCode, message: impl Into<String>) {
        self.warnings.push(Warning::new(code, message));
    }

    /// Leaves out a passage that is known not to bear on a pass.
    pub(super) fn excuse(&mut self, at: usize, text: &str) {
        let text = without_escapes(text);
        self.left_out.extend(Some(trim(&text)).filter(|text| !text.is_empty()).map(|text| (at, text.to_owned())));
    }

    pub(super) fn weigh(&mut self, text: &str) {
        self.weighed.push(text.to_owned());
    }

    pub(super) fn leave_out_at(&mut self, at: usize, text: &str) {
        self.excuse(at, text);
        self.weigh(text);
    }

    /// Leaves out a passage that comes after all those whose place is known.
    pub(super) fn leave_out(&mut self, text: &str) {
        self.leave_out_at(usize::MAX, text);
    }

    pub(super) fn leave_out_line(&mut self, line: &Line) {
        if !line.is_gap() && line.fence().is_none_or(|_| line.text.contains(' ')) {
            self.leave_out_at(line.start, &line.text);
        }
    }

    pub(super) fn leave_out_lines(&mut self, lines: &[Line]) {
        lines.iter().for_each(|line| self.leave_out_line(line));
    }

    /// Forgets the passages that start at `end` or later.
    pub(super) fn keep_before(&mut self, end: usize) {
        self.left_out.retain(|(at, _)| *at < end);
    }

    /// The reading of `message`, whose lines were `said`.
    pub(super) fn on(mut self, message: Message, body: Option<&str>, said: &[Line]) -> Reading {
        self.left_out.sort_by_key(|(at, _)| *at);
        if let Some(first) = self.left_out.first().map(|(_, first)| excerpt(first)) {
            let count = self.left_out.len();
            let more = if count > 1 { format!(", and {} more", count - 1) } else { String::new() };
            self.warn(WarningCode::IgnoredText, format!("Left out, as no part of the form: \"{first}\"{more}."));
        }
        Reading {
            body: body.map(str::to_owned),
            warnings: self.warnings,
            left_out: self.left_out.into_iter().map(|(_, text)| text).collect(),
            doubt: doubt::about(&message, &self.weighed, said),
            ..message.into()
        }
    }
}
