//! `critroom completions`: a shell's completion script.

use std::process::ExitCode;

use clap::CommandFactory;

use crate::{Cli, terminal};

/// Print a shell's completion script
#[derive(clap::Args)]
#[command(after_help = "Example:\n  source <(critroom completions bash)")]
pub(crate) struct Args {
    shell: clap_complete::Shell,
}

pub(crate) fn run(args: Args) -> anyhow::Result<ExitCode> {
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut Cli::command(), "critroom", &mut script);
    terminal::raw(&script);
    Ok(ExitCode::SUCCESS)
}
