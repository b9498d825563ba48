//! Sorts a verdict's lines into sections, and tells a section's label from an item that resembles one.

use super::{
    Notes, criterion, finding,
    harmless::has_a_doubt,
    header::{Header, Opens, opens_with_result, verdict_line},
    label::{Label, Style, Value, is_a_caption},
    line::{Fence, GUTTER, Line, heading, item, trim, undressed},
    prose::{begins_anew, tells_of_inspecting},
    tag,
    topic::{BLOCKERS, Topic, says_more, topic, topic_of_a_fail},
    words::{digit, keyword, mentions, result, skip_dress},
};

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

struct Sorter<'n> {
    sections: Vec<Section>,
    notes: &'n mut Notes,
    /// The verdict is known to fail, so no pass is at stake.
    fails: bool,
    after_gap: bool,
    /// Prose has ended the last section, so the lines that continue that prose are not the section's.
    in_prose: bool,
}

pub(super) fn sort(lines: &[Line], fails: bool, notes: &mut Notes) -> Vec<Section> {
    let mut sorter = Sorter { sections: Vec::new(), notes, fails, after_gap: true, in_prose: false };
    let (mut at, mut fence) = (0, None::<Fence>);
    while let Some(line) = lines.get(at) {
        let code = if fence.is_none() { sorter.code(&lines[at..]) } else { 0 };
        if code > 0 {
            (at, sorter.after_gap) = (at + code, false);
            continue;
        }
        let rows = if fence.is_none() { table_length(&lines[at..]) } else { 0 };
        if fence.is_some_and(|fence| fence.pairs_with(line)) {
            (fence, sorter.after_gap) = (None, true);
        } else if fence.is_none() && line.fence().is_some() {
            fence = line.fence();
            sorter.notes.leave_out_line(line);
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

    /// Gives the code that `lines` open with to the finding above it, and says how many lines that was.
    fn code(&mut self, lines: &[Line]) -> usize {
        let is_open = !self.in_prose || lines[0].text.starts_with(GUTTER);
        let section = self.sections.last_mut().filter(|section| section.topic.holds_findings() && is_open);
        // What follows `None` is no part of a finding, and may be a section that a fence would hide.
        let section = section.filter(|it| it.value.pieces.last().is_some_and(|last| !finding::is_none(&last.text)));
        let count = section.map_or(0, |section| section.value.take_code(lines));
        let names_blockers = |line: &&Line| {
            Label::of(line.text.trim_start_matches([GUTTER, ' '])).is_some_and(|label| topic(&label) == Some(BLOCKERS))
        };
        lines[..count].iter().filter(names_blockers).for_each(|line| self.notes.weigh(&line.text));
        count
    }

    /// Leaves a line out, unless its tag makes it a blocker wherever it stands.
    fn stray(&mut self, at: usize, line: &Line) {
        let is_a_fault = |rest: &str| !rest.is_empty() && ["no", "none"].iter().all(|no| keyword(rest, no).is_none());
        let is_security =
            || tag::after_security(&line.text, false).is_some_and(|rest| is_a_fault(rest) && !super::is_harmless(rest));
        if tag::blocks(&line.text) || (self.fails && is_security()) {
            self.open(Topic::Tagged, "", at, &Line { text: "".into(), ..*line });
            let text = format!("- {}", tag::unlisted(line.text.trim_matches('|')));
            self.sections
                .last_mut()
                .into_iter()
                .for_each(|it| it.value.begin(&Line { text: text.as_str().into(), ..*line }));
        } else {
            self.notes.leave_out_line(line);
        }
    }

    fn open(&mut self, topic: Topic, value: &str, at: usize, line: &Line) {
        let label = Label::of(&line.text);
        if label.as_ref().is_some_and(|label| topic == BLOCKERS && says_more(label)) {
            self.notes.weigh(&line.text);
        }
        label.iter().filter(|label| !is_a_caption(&label.remark)).for_each(|label| self.notes.weigh(&label.remark));
        let style = label.map_or(Style::Plain, |label| label.style);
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
        let is_content = matches!(current, Topic::Evidence | Topic::Sources) || current.holds_findings();
        let is_of_tests =
            self.fails && has_results && !names_criteria && self.is_of_tests(&rows[..skipped], body.clone());
        if !is_of_tests
            && (current == Topic::Criteria
                || names_criteria
                || (has_results && !matches!(current, Topic::Evidence | BLOCKERS)))
        {
            self.open(Topic::Table, "", at, &rows[0]);
        } else if !is_content || current == Topic::Tagged || (is_of_tests && current != Topic::Evidence) {
            return rows.iter().for_each(|row| self.stray(at, row));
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

    /// Whether a table of results shows what was run, and scores no criteria.
    fn is_of_tests<'a>(&self, heading: &[Line], mut body: impl Iterator<Item = &'a Line<'a>>) -> bool {
        const RUN: [&str; 10] = ["test", "tests", "suite", "check", "checks", "command", "step", "job", "case", "file"];
        let is_awaited = self.sections.last().is_some_and(|it| it.topic == Topic::Criteria && it.value.is_blank());
        let is_scored =
            self.sections.iter().rev().take(20).any(|it| matches!(it.topic, Topic::Score | Topic::Criteria));
        let names_tests = heading.iter().any(|row| RUN.iter().any(|word| mentions(&row.text, word)));
        !is_awaited && (is_scored || names_tests || body.any(|row| criterion::from_row(&row.text).is_none()))
    }

    fn line(&mut self, at: usize, lines: &[Line], fenced: bool) {
        let line = &lines[0];
        let text = item(&line.text).unwrap_or(&line.text);
        let label = Label::of(&line.text);
        let is_a_subheading = self.current().holds_findings() && self.is_under_the_heading(line);
        let generous = |label| topic_of_a_fail(label).filter(|_| self.fails && !is_a_subheading);
        let known = label.as_ref().and_then(|label| topic(label).or_else(|| generous(label)));
        if self.current() == Topic::Tagged && !self.continues_the_finding(line) {
            self.open(Topic::Unknown, "", at, &Line { text: "".into(), ..*line });
        }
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
            self.open(Topic::Unknown, "", at, line);
            return self.stray(at, line);
        }
        let is_a_title = label.is_some_and(|label| {
            topic_of_a_fail(&label).is_some() || (label.value.is_empty() && label.colon && has_a_doubt(&label.name))
        });
        if (is_a_title && current == Topic::Evidence) || self.runs_on(line) {
            self.notes.weigh(&line.text);
        }
        if !self.content(line, is_code) {
            self.stray(at, line);
        }
    }

    /// Whether a line joins the item above it only for want of a blank line between them.
    fn runs_on(&self, line: &Line) -> bool {
        let section = self.sections.last().filter(|section| section.topic != Topic::Evidence);
        let above = section.and_then(|section| section.value.pieces.last());
        let is_an_item =
            above.is_some_and(|it| (it.listed || self.current() == Topic::Criteria) && line.indent <= it.indent);
        let is_a_link = self.current() == Topic::Sources && !line.text.contains(' ');
        is_an_item && !is_a_link && item(&line.text).is_none() && begins_anew(&line.text)
    }

    fn is_under_the_heading(&self, line: &Line) -> bool {
        let level = heading(&line.text).map_or(usize::MAX, |(level, _)| level);
        self.sections.last().is_some_and(|section| matches!(section.style, Style::Heading(own) if level > own))
    }

    fn continues_the_finding(&self, line: &Line) -> bool {
        let above = self.sections.last().and_then(|section| section.value.pieces.last());
        let runs_on = !self.after_gap && tag::unlisted(&line.text) == line.text && !tag::blocks(&line.text);
        item(&line.text).is_none() && (runs_on || above.is_some_and(|piece| line.indent > piece.indent))
    }

    /// Whether a line that names no known section ends the present one, and is not a part of it.
    fn opens_unknown(&self, line: &Line, label: Option<&Label>) -> bool {
        let Some(section) = self.sections.last() else { return false };
        let awaits_word =
            matches!(section.topic, Topic::Header | Topic::Verdict | Topic::Score) && section.value.is_blank();
        if awaits_word && label.is_none_or(|label| !label.colon) {
            return false;
        }
        if heading(&line.text).is_some() {
            let has_subheadings = section.topic.holds_findings()
                || (section.topic == Topic::Evidence && (self.fails || section.value.is_blank()));
            return !(has_subheadings && self.is_under_the_heading(line));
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
            _ if is_tagged(line) => false,
            BLOCKERS if section.value.is_blank() => label.value.is_empty() && label.style == section.style,
            _ if section.value.is_blank() => label.style == section.style && stands_out,
            BLOCKERS | Topic::Evidence if matches!(section.style, Style::Heading(_)) => false,
            _ => self.after_gap || (stands_out && !matches!(section.style, Style::Heading(_))),
        }
    }

    /// Gives a line to the present section, if that takes it.
    fn content(&mut self, line: &Line, is_code: bool) -> bool {
        let Some(Section { topic, value, .. }) = self.sections.last_mut() else { return false };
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
            _ if !topic.holds_findings() && tag::blocks(&line.text) && !value.is_blank() && is_tagged(line) => false,
            _ if is_code => {
                value.extend(&line.text);
                true
            }
            _ if subheading.is_some() || (is_listed && (self.after_gap || self.in_prose)) => {
                value.begin(subheading.as_ref().unwrap_or(line));
                true
            }
            Topic::Evidence if self.after_gap && !self.in_prose && tells_of_inspecting(&line.text) => {
                value.begin(line);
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
            _ if is_tagged(line) && !is_listed && topic.holds_findings() => {
                value.begin(line);
                true
            }
            _ if !is_listed && value.pieces.last().is_some_and(|last| finding::is_none(&last.text)) => false,
            _ => !self.in_prose && value.take(line, self.after_gap),
        };
        self.in_prose = !taken;
        taken
    }
}

/// Whether a line opens with a tag, and so begins a finding even without a bullet.
fn is_tagged(line: &Line) -> bool {
    tag::after_security(&line.text, false).is_some() || tag::rank(&line.text).is_some()
}
