//! `critroom watch`: follows a room's transcript.

use std::{process::ExitCode, time::Duration};

use critroom_client::{Feed, Update};
use critroom_engine::{Entry, EntryKind, Seq, wire::Action};

use crate::{
    access::SeatArgs,
    output::{Output, indented},
    terminal,
};

/// Print a room's transcript, checking its hashes, and follow it until the run is over
#[derive(clap::Args)]
pub(crate) struct Args {
    /// Begin after this entry
    #[arg(long, value_name = "SEQ", default_value_t = 0)]
    after: u64,
    /// Stay for the room's later runs
    #[arg(long)]
    stay: bool,
    #[command(flatten)]
    output: Output,
    #[command(flatten)]
    seat: SeatArgs,
}

pub(crate) async fn run(args: Args) -> anyhow::Result<ExitCode> {
    args.output.finish(watch(&args).await)
}

async fn watch(args: &Args) -> anyhow::Result<ExitCode> {
    let seat = args.seat.seat()?;
    let view = seat.glance().await?;
    let (mut seen, mut over) = (Seq(args.after), view.turn.action == Action::None);
    anyhow::ensure!(seen <= view.head, "--after {seen} is past the record, which ends at entry {}.", view.head);
    let mut feed = Feed::open(seat.with_patience(Duration::MAX), seen);
    while args.stay || !over || seen < view.head {
        match feed.next().await? {
            Update::Entry(entry) => {
                seen = entry.seq;
                over |= entry.kind == EntryKind::Done && seen > view.head;
                let is_read =
                    if args.output.json { terminal::raw(terminal::json_line(&entry).as_bytes()) } else { show(&entry) };
                if !is_read {
                    break;
                }
            }
            Update::Lost(cause) => terminal::err(format_args!("Reconnecting: {cause}.")),
            Update::Turn(_) => {}
        }
    }
    Ok(ExitCode::SUCCESS)
}

/// Returns false once nobody reads the output.
fn show(entry: &Entry) -> bool {
    let author = entry.author.as_ref().map_or("the server", |name| name.as_str());
    let heading = console::style(format!("#{}  {}  {author}", entry.seq, entry.at)).bold();
    let mut text = indented(entry.text.as_deref().unwrap_or(&format!("(a sealed {})", entry.kind)), "    ");
    if let Some(body) = &entry.body {
        text += &format!("\n{}", indented(body, "    | "));
    }
    if let (EntryKind::Done, Some(data)) = (&entry.kind, &entry.data) {
        text += if data["approved"] == true { "\nThe run was approved." } else { "\nThe run was not approved." };
    }
    terminal::raw(format!("{heading}\n{}\n\n", terminal::harmless(&text)).as_bytes()) && entry.reveals.iter().all(show)
}
