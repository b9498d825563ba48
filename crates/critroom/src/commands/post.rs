//! `critroom post`: posts one message.

use std::{path::PathBuf, process::ExitCode};

use critroom_client::{Error, new_key};
use critroom_engine::{Code, Seq, wire::Post};

use crate::{access::SeatArgs, output::Output, terminal, text_file};

/// Post a message, and print the ack, or the refusal with its hint
#[derive(clap::Args)]
#[command(after_help = "Example:\n  echo 'CRITIQUE · draft 1 · PASS' | critroom post --about 2")]
pub(crate) struct Args {
    /// The message [default: stdin]
    file: Option<PathBuf>,
    /// The turn that this answers, as `wait` gave it. If the room has moved on, the post is refused
    #[arg(long, value_name = "SEQ")]
    about: Option<u64>,
    /// Makes it safe to run this command again: the same key and text are recorded once
    #[arg(long)]
    key: Option<String>,
    #[command(flatten)]
    output: Output,
    #[command(flatten)]
    seat: SeatArgs,
}

pub(crate) async fn run(args: Args) -> anyhow::Result<ExitCode> {
    args.output.finish(post(&args).await)
}

async fn post(args: &Args) -> anyhow::Result<ExitCode> {
    let seat = args.seat.seat()?;
    let text = text_file::read(args.file.as_deref())?;
    let key = args.key.clone().unwrap_or_else(new_key);
    let post = Post { key: Some(key.clone()), text: Some(text), about: args.about.map(Seq), ..Post::default() };
    let ack = seat.post(post).await.inspect_err(|error| {
        if matches!(error, Error::Unreachable { .. }) || error.code().is_some_and(Code::is_the_servers) {
            terminal::err(format_args!("There was no ack. Post it again with --key {key}, and it cannot count twice."));
        }
    })?;
    let again = if ack.duplicate { " already" } else { "" };
    args.output.print(&ack, format_args!("Posted{again} as entry {}, with the hash {}", ack.seq, ack.hash));
    for warning in ack.warnings.iter().filter(|_| !args.output.json) {
        terminal::err(format_args!("Warning ({}): {}", warning.code, warning.message));
    }
    Ok(ExitCode::SUCCESS)
}
