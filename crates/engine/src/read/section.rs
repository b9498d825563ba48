//! Sorts a verdict's lines into sections, and tells a section's label from an item that resembles one.

use super::{
    Notes, criterion, finding,
    header::{Header, Opens, opens_with_result, verdict_line},
    label::{Label, Style, Value},
    line::{Fence, Line, heading, item, trim, undressed},
    words::{digit, keyword, mentions, result, skip_dress},
};
use crate::message::Severity;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Topic {
    /// `VERDICT · draft 2 · Cy`.
    Header,
    Verdict,
    Score,
    Criteria,
    /// The rows of a table of criteria.
    Table,
    Improvements,
    Findings(Severity),
    Evidence,
    Sources,
    Unknown,
}

const BLOCKERS: Topic = Topic::Findings(Severity::Blocker);

#[derive(Debug)]
pub(super) struct Section {
    pub(super) topic: Topic,
    pub(super) value: Value,
    /// Its label's line.
    pub(super) at: usize,
    style: Style,
    /// The indentation of a label that has a bullet.
    listed_at: Option<usize>,
}

fn topic(label: &Label) -> Option<Topic> {
    const FILLERS: [&str; 17] = [
        "and",
        "checked",
        "cited",
        "concerns",
        "consulted",
        "findings",
        "fixes",
        "inspected",
        "issue",
        "issues",
        "items",
        "nit",
        "nitpicks",
        "nits",
        "problems",
        "reviewed",
        "used",
    ];
    const BLOCKING: [&str; 13] = [
        "blocker",
        "blockers",
        "blocking",
        "must fix",
        "must fixes",
        "mustfix",
        "critical",
        "fatal",
        "severe",
        "deal breakers",
        "dealbreakers",
        "showstopper",
        "showstoppers",
    ];
    let name = label.name.as_str();
    let (first, others) = name.split_once(' ').unwrap_or((name, ""));
    if BLOCKING.iter().any(|word| keyword(name, word).is_some()) {
        let is_sentence = label.style == Style::Plain && !label.colon && name.split(' ').count() > 2;
        return (!is_sentence).then_some(BLOCKERS);
    }
    Some(match name {
        "final verdict" | "overall verdict" | "revised verdict" | "my verdict" => Topic::Verdict,
        "score" | "overall score" | "final score" | "total score" => Topic::Score,
        "criterion scores" | "criterion score" | "criteria scores" | "criterion results" | "criteria" => {
            Topic::Criteria
        }
        "required improvements" | "required improvement" | "required changes" | "required fixes" | "improvements" => {
            Topic::Improvements
        }
        _ if !others.split_terminator(' ').all(|word| FILLERS.contains(&word)) => return None,
        _ => match first {
            "major" | "majors" => Topic::Findings(Severity::Major),
            "minor" | "minors" => Topic::Findings(Severity::Minor),
            "nit" | "nits" | "nitpicks" => Topic::Findings(Severity::Nit),
            "evidence" => Topic::Evidence,
            "sources" | "source" => Topic::Sources,
            _ => return None,
        },
    })
}

/// Whether a line could be taken for anything but prose, so that it cannot be spelled on a line by itself.
pub(crate) fn stands_as_prose(text: &str) -> bool {
    let is_label =
        Label::of(text).is_some_and(|label| label.style != Style::Plain || label.colon || topic(&label).is_some());
    let is_keyword = ["verdict", "decision", "score"].iter().any(|word| keyword(text, word).is_some());
    text.starts_with(char::is_alphanumeric) && item(text).is_none() && !is_label && !is_keyword
}

struct Sorter<'n> {
    sections: Vec<Section>,
    notes: &'n mut Notes,
    after_gap: bool,
    /// Prose has ended the last section, so the lines that continue that prose are not the section's.
    in_prose: bool,
}

pub(super) fn sort(lines: &[Line], notes: &mut Notes) -> Vec<Section> {
    let mut sorter = Sorter { sections: Vec::new(), notes, after_gap: true, in_prose: false };
    let (mut at, mut fence) = (0, None::<Fence>);
    while let Some(line) = lines.get(at) {
        let rows = if fence.is_none() { table_length(&lines[at..]) } else { 0 };
        if fence.is_some_and(|fence| fence.pairs_with(line)) {
            fence = None;
        } else if fence.is_none() && line.fence().is_some() {
            fence = line.fence();
        } else if line.is_gap() {
            sorter.after_gap = true;
        } else if rows > 0 {
            sorter.table(at, &lines[at..at + rows]);
        } else {
            sorter.line(at, &lines[at..], fence.is_some());
            sorter.after_gap = false;
        }
        at += rows.max(1);
    }
    sorter.sections
}

fn table_length(lines: &[Line]) -> usize {
    let is_ruled = lines.get(1).is_some_and(|line| criterion::is_ruling_row(&line.text));
    lines.iter().take_while(|line| line.text.starts_with('|') || (is_ruled && line.text.contains('|'))).count()
}

impl Sorter<'_> {
    fn current(&self) -> Topic {
        self.sections.last().map_or(Topic::Unknown, |section| section.topic)
    }

    fn open(&mut self, topic: Topic, value: &str, at: usize, line: &Line) {
        let style = Label::of(&line.text).map_or(Style::Plain, |label| label.style);
        let listed_at = item(&line.text).map(|_| line.indent);
        self.sections.push(Section { topic, value: Value::new(value), at, style, listed_at });
        self.in_prose = false;
    }

    fn table(&mut self, at: usize, rows: &[Line]) {
        let has_heading = rows.get(1).is_some_and(|row| criterion::is_ruling_row(&row.text));
        let skipped = usize::from(has_heading && criterion::from_row(&rows[0].text).is_none());
        let body = rows[skipped..].iter().filter(|row| !criterion::is_ruling_row(&row.text));
        let has_results =
            body.clone().any(|row| criterion::cells(&row.text).iter().any(|cell| opens_with_result(cell)));
        let names_criteria = skipped == 1 && ["criterion", "criteria"].iter().any(|word| mentions(&rows[0].text, word));
        let current = self.current();
        let is_content = matches!(current, Topic::Evidence | Topic::Sources | Topic::Findings(_) | Topic::Improvements);
        if current == Topic::Criteria
            || names_criteria
            || (has_results && !matches!(current, Topic::Evidence | BLOCKERS))
        {
            self.open(Topic::Table, "", at, &rows[0]);
        } else if !is_content {
            return self.notes.leave_out_lines(rows);
        }
        let Some(section) = self.sections.last_mut() else { return };
        for row in body {
            let text = if section.topic == Topic::Table {
                row.text.to_string()
            } else {
                criterion::cells(&row.text).join(" — ")
            };
            section.value.begin(&Line { text: text.into(), ..*row });
        }
        self.after_gap = true;
    }

    fn line(&mut self, at: usize, lines: &[Line], fenced: bool) {
        let line = &lines[0];
        let text = item(&line.text).unwrap_or(&line.text);
        let label = Label::of(&line.text);
        let known = label.as_ref().and_then(topic);
        let current = self.current();
        let in_criteria = matches!(current, Topic::Criteria | Topic::Table);
        let in_a_list = !matches!(current, Topic::Header | Topic::Verdict | Topic::Score | Topic::Unknown);
        let is_item = item(&line.text).is_some()
            && in_a_list
            && self.sections.last().is_some_and(|section| section.listed_at.is_none_or(|indent| line.indent > indent));

        if Header::of(lines).is_some_and(|header| header.opens == Opens::Verdict) {
            return self.open(Topic::Header, "", at, line);
        }
        let restated = label.as_ref().filter(|_| known == Some(Topic::Verdict)).map(|label| label.value.clone());
        if let Some(word) =
            verdict_line(&line.text).or(restated).filter(|word| !is_item || (!in_criteria && result(word).is_some()))
        {
            return self.open(Topic::Verdict, &word, at, line);
        }
        // A criterion may be called Sources or Critical thinking, and needs no bullet.
        let may_score = in_criteria || (!in_a_list && (current != Topic::Unknown || self.sections.is_empty()));
        if may_score && criterion::read(text).is_some() {
            if current != Topic::Criteria {
                self.open(Topic::Criteria, "", at, &Line { text: "".into(), ..*line });
            }
            self.in_prose = false;
            return self.sections.last_mut().into_iter().for_each(|section| section.value.begin(line));
        }
        // Code and indented lines are part of the finding that they follow, but nothing may hide a blocker.
        let is_code = fenced && in_a_list;
        let above = self.sections.last().and_then(|section| section.value.pieces.last());
        let is_nested = above.is_some_and(|piece| piece.listed && line.indent > piece.indent);
        if let Some((label, topic)) = label.as_ref().zip(known) {
            let names_blockers =
                matches!(label.name.as_str(), "blocker" | "blockers") && current != BLOCKERS && !in_criteria;
            if !(is_item || is_code || is_nested) || names_blockers {
                return self.open(topic, &label.value, at, line);
            }
        }
        let bare = undressed(&line.text);
        if let Some(score) = keyword(&bare, "score").filter(|rest| {
            (!in_a_list || heading(&line.text).is_some()) && skip_dress(rest).starts_with(|c| digit(c).is_some())
        }) {
            return self.open(Topic::Score, trim(score), at, line);
        }
        if !is_code && !is_nested && self.opens_unknown(line, label.as_ref()) {
            self.notes.leave_out(&line.text);
            return self.open(Topic::Unknown, "", at, line);
        }
        self.content(line, is_code);
    }

    /// Whether a line that names no known section ends the present one, and is not a part of it.
    fn opens_unknown(&self, line: &Line, label: Option<&Label>) -> bool {
        let Some(section) = self.sections.last() else { return false };
        let awaits_word =
            matches!(section.topic, Topic::Header | Topic::Verdict | Topic::Score) && section.value.is_blank();
        if awaits_word && label.is_none_or(|label| !label.colon) {
            return false;
        }
        if let Some((level, _)) = heading(&line.text) {
            let has_subheadings = matches!(section.topic, Topic::Findings(_) | Topic::Improvements | Topic::Evidence);
            return !(has_subheadings && matches!(section.style, Style::Heading(own) if level > own));
        }
        let Some(label) = label.filter(|label| !label.listed && (label.colon || label.style == Style::Emphasis)) else {
            return false;
        };
        let stands_out = label.style != Style::Plain || label.value.is_empty();
        match section.topic {
            Topic::Verdict => {
                stands_out || self.after_gap || result(&section.value.joined().unwrap_or_default()) != Some(true)
            }
            Topic::Header | Topic::Score | Topic::Unknown => true,
            _ if finding::after_tag(&line.text).is_some() => false,
            BLOCKERS if section.value.is_blank() => label.value.is_empty() && label.style == section.style,
            _ if section.value.is_blank() => label.style == section.style && stands_out,
            BLOCKERS | Topic::Evidence if matches!(section.style, Style::Heading(_)) => false,
            _ => self.after_gap || (stands_out && !matches!(section.style, Style::Heading(_))),
        }
    }

    fn content(&mut self, line: &Line, is_code: bool) {
        let Some(Section { topic, value, .. }) = self.sections.last_mut() else {
            return self.notes.leave_out(&line.text);
        };
        let subheading = heading(&line.text).map(|(_, title)| Line { text: title.to_owned().into(), ..*line });
        let is_listed = item(&line.text).is_some();
        let taken = match *topic {
            Topic::Unknown | Topic::Table => false,
            Topic::Header | Topic::Verdict | Topic::Score if value.is_blank() => {
                let word = undressed(item(&line.text).unwrap_or(&line.text));
                let is_word = *topic != Topic::Header || opens_with_result(&word);
                is_word.then(|| value.extend(&word)).is_some()
            }
            // What runs on from a PASS may be a condition, and the other word right under a verdict contradicts it.
            Topic::Header | Topic::Verdict => {
                let passes = result(&value.pieces[0].text) == Some(true);
                let word = result(&undressed(&line.text));
                let qualifies = word.map_or(passes && !self.after_gap && !self.in_prose, |word| word != passes);
                qualifies.then(|| value.extend(&line.text)).is_some()
            }
            Topic::Score => false,
            _ if is_code => {
                value.extend(&line.text);
                true
            }
            _ if subheading.is_some() || (is_listed && (self.after_gap || self.in_prose)) => {
                value.begin(subheading.as_ref().unwrap_or(line));
                true
            }
            Topic::Sources if !line.text.contains(' ') && line.text.contains("://") => {
                value.begin(line);
                true
            }
            BLOCKERS if value.pieces.last().is_some_and(|last| !is_listed && finding::is_none(&last.text)) => {
                value.extend(&line.text);
                true
            }
            _ if finding::after_tag(&line.text).is_some() => {
                value.begin(line);
                true
            }
            _ => !self.in_prose && value.take(line, self.after_gap),
        };
        self.in_prose = !taken;
        if !taken {
            self.notes.leave_out(&line.text);
        }
    }
}
