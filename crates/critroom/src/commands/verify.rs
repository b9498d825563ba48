//! `critroom verify`: checks an exported record with no server, and says exactly how far the check went.

use std::{
    fs::File,
    io::{self, BufReader, Read},
    path::{Path, PathBuf},
    process::ExitCode,
};

use anyhow::Context;
use critroom_engine::Digest;
use critroom_reports::verify::{self, Ending, Fault, Report};
use encoding_rs_io::DecodeReaderBytesBuilder;
use serde::Serialize;

use super::REFUSED;
use crate::{terminal, text_file};

/// Check an exported record: its hashes, and that the rules give its rounds and ending
///
/// It needs no server. It exits 1 if the record is at fault, or if --draft is not a run's approved result.
#[derive(clap::Args)]
pub(crate) struct Args {
    /// A JSON Lines export, or - for stdin
    file: PathBuf,
    /// A hash from an ack or a DONE, which must be in the chain
    #[arg(long, value_name = "HASH", value_parser = |hash: &str| hash.trim().to_lowercase().parse::<Digest>())]
    head: Option<Digest>,
    /// Also say whether this file is exactly the resulting draft, and whether that was approved
    #[arg(long, value_name = "FILE")]
    draft: Option<PathBuf>,
    /// Print the report as JSON
    #[arg(long)]
    json: bool,
}

#[derive(Serialize)]
struct Outcome {
    ok: bool,
    /// False when anything is at fault or sealed.
    fully_checked: bool,
    /// Whether `--draft` is exactly a run's result, and whether that run approved it.
    draft_matches: Option<bool>,
    draft_approved: Option<bool>,
    #[serde(flatten)]
    report: Report,
}

pub(crate) fn run(args: Args) -> anyhow::Result<ExitCode> {
    let hashes = args.draft.as_deref().map(hashes_of).transpose()?.unwrap_or_default();
    let cannot_read = || format!("cannot read {}", args.file.display());
    let source: Box<dyn Read> = match args.file.as_os_str() == "-" {
        true => Box::new(io::stdin()),
        false => Box::new(File::open(&args.file).with_context(cannot_read)?),
    };
    // PowerShell saves redirected output as UTF-16.
    let decoded = DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(source);
    let report =
        verify::record(BufReader::with_capacity(64 * 1024, decoded), args.head, &hashes).with_context(cannot_read)?;

    let result =
        report.draft_of.as_ref().filter(|ending| hashes.iter().take(2).any(|&hash| ending.end.sha256 == Some(hash)));
    let draft_matches = args.draft.as_ref().map(|_| result.is_some());
    let draft_approved = draft_matches.map(|_| report.is_sound() && result.is_some_and(|ending| ending.end.approved));
    let ok = report.is_sound() && draft_approved != Some(false);
    let outcome =
        Outcome { ok, fully_checked: report.is_sound() && report.sealed == 0, draft_matches, draft_approved, report };
    if args.json {
        terminal::json(&outcome);
    } else {
        lines(&outcome)
            .into_iter()
            .chain([("Result", conclusion(&outcome).into())])
            .for_each(|(label, text)| terminal::out(format_args!("{label:<8}{}", text.replace('\n', " "))));
    }
    Ok(if ok { ExitCode::SUCCESS } else { ExitCode::from(REFUSED) })
}

/// The two hashes of the file's text, without and with a byte-order mark. Then those that it would have with other
/// line ends, which tell a near miss.
fn hashes_of(path: &Path) -> anyhow::Result<Vec<Digest>> {
    let text = text_file::read(Some(path))?;
    let unix = text.replace("\r\n", "\n");
    let bare = unix.trim_end_matches('\n');
    let near = [unix.clone(), bare.to_owned(), format!("{bare}\n")];
    let near = near.iter().flat_map(|text| [Digest::of(text), Digest::of(text.replace('\n', "\r\n"))]);
    Ok([Digest::of(&text), Digest::of(format!("\u{feff}{text}"))].into_iter().chain(near).collect())
}

fn at(Fault { line, entry, cause }: &Fault) -> String {
    match entry {
        Some(seq) => format!("at entry {seq} (line {line}): {cause}."),
        None => format!("at line {line}: {cause}."),
    }
}

fn lines(outcome: &Outcome) -> Vec<(&'static str, String)> {
    let report = &outcome.report;
    let mut lines: Vec<_> =
        report.unreadable.iter().map(|fault| ("File", format!("UNREADABLE {}", at(fault)))).collect();
    if report.entries == 0 {
        return lines;
    }
    let so_far = if report.unreadable.is_some() { " before that line" } else { "" };
    lines.push(("Room", format!("{} {:?}", report.room, report.title)));
    lines.push((
        "Chain",
        match &report.chain {
            Some(fault) => format!("BROKEN {}", at(fault)),
            None => {
                format!("whole{so_far}: entries 1 to {}, the last with the hash {}", report.entries, report.last_hash)
            }
        },
    ));
    lines.push((
        "Rules",
        match (&report.rules, report.sealed_from) {
            (Some(fault), _) => format!("BROKEN {}", at(fault)),
            (None, Some(first)) => format!(
                "NOT FULLY CHECKED: entry {first} is sealed ({} in all), so they were replayed only before it. \
             The convener's export has no seals once the round has closed.",
                report.sealed
            ),
            (None, None) => format!("kept{so_far}: replaying the members' posts gives every recorded entry"),
        },
    ));
    lines.push(("Anchor", anchor(report)));
    if report.is_sound() {
        let unchecked = if report.sealed > 0 { ", by the record's own word" } else { "" };
        let ending = report
            .ending
            .as_ref()
            .map_or_else(|| format!("run {} has not ended", report.runs), |ending| ended(ending) + unchecked);
        lines.push(("Ending", ending));
    }
    lines.extend(outcome.draft_matches.map(|matches| ("Draft", draft(report, matches))));
    lines
}

fn conclusion(outcome: &Outcome) -> &'static str {
    match outcome {
        Outcome { ok: false, report, .. } if report.is_sound() => {
            "FAILED: the record is sound, but that draft is not an approved result"
        }
        Outcome { ok: false, .. } => "FAILED",
        Outcome { fully_checked: false, .. } => "no fault found, but only partly checked",
        Outcome { .. } => "verified",
    }
}

fn anchor(report: &Report) -> String {
    match (report.head, report.anchored_at) {
        (None, _) => "unanchored: whoever holds a file can rehash it. Give --head a hash from an ack or a DONE.".into(),
        (Some(_), Some(seq)) if seq.0 == report.entries => format!("holds: entry {seq}, the last, has that hash"),
        (Some(_), Some(seq)) => format!("holds up to entry {seq}, which has that hash. What follows it is unanchored."),
        (Some(head), None) => format!(
            "NOT FOUND: {head} is not in the chain, so this is another record, or one that was cut short or rewritten."
        ),
    }
}

fn ended(Ending { run, end, .. }: &Ending) -> String {
    let word = |value: serde_json::Value| value.as_str().unwrap_or_default().to_owned();
    let (outcome, reason) = (word(serde_json::json!(end.outcome)), word(serde_json::json!(end.reason)));
    let draft = end.draft.map_or("with no draft".into(), |draft| format!("on draft {draft}"));
    format!("run {run} ended {outcome} ({reason}) {draft}, {}", if end.approved { "approved" } else { "NOT approved" })
}

fn draft(report: &Report, matches: bool) -> String {
    match (&report.draft_of, &report.ending) {
        _ if !report.is_sound() => "NOT CHECKED, since the record is at fault".into(),
        (Some(Ending { run, entry, end, .. }), _) if matches => {
            let approval = if end.approved { "was approved" } else { "was NOT approved" };
            let later = if *run < report.runs { ". A later run follows" } else { "" };
            let unanchored =
                if report.anchored_at.is_some_and(|seq| seq < *entry) { ". That DONE is past the anchor" } else { "" };
            format!("exactly the resulting draft of run {run}, which {approval}{later}{unanchored}")
        }
        (Some(Ending { run, .. }), _) => {
            format!("NOT exactly the resulting draft of run {run}, though only their line ends differ")
        }
        (None, None) => "NOT a resulting draft: the run has not ended".into(),
        (None, Some(ending)) if ending.end.sha256.is_none() => {
            "CANNOT BE COMPARED: the record holds no text of the resulting draft".into()
        }
        (None, Some(_)) => "NOT the resulting draft".into(),
    }
}
