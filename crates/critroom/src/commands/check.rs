//! `critroom check`: how one message is understood, with no server.

use std::{path::PathBuf, process::ExitCode};

use critroom_engine::{Code, Refusal, read, wire::ErrorBody};

use super::REFUSED;
use crate::{terminal, text_file};

/// Read one message and print, as JSON, how it is understood
///
/// It needs no server, and applies only the rules that need no room. It exits 1 if the message would be refused.
#[derive(clap::Args)]
pub(crate) struct Args {
    /// The message [default: stdin]
    file: Option<PathBuf>,
    /// Changes nothing: the output is always JSON
    #[arg(long, hide = true)]
    json: bool,
}

pub(crate) fn run(args: Args) -> anyhow::Result<ExitCode> {
    let reading = match text_file::read(args.file.as_deref()) {
        Ok(text) => read::text(&text),
        Err(error) if error.is::<std::io::Error>() => return Err(error),
        // It was read, and a room would refuse it too.
        Err(error) => {
            let code = if error.is::<text_file::TooLarge>() { Code::TooLarge } else { Code::BadText };
            Err(Refusal::new(code, error.to_string()))
        }
    };
    match reading {
        Ok(reading) => terminal::json(&reading.understood()),
        Err(error) => {
            terminal::json(&ErrorBody { error });
            return Ok(ExitCode::from(REFUSED));
        }
    }
    Ok(ExitCode::SUCCESS)
}
