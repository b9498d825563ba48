//! `critroom login`: keeps an account's token for the other commands.

use std::{
    io::{self, IsTerminal},
    process::ExitCode,
};

use anyhow::{Context, bail};
use console::Term;
use critroom_client::{Api, Link};
use critroom_engine::wire::Credentials;
use serde_json::json;

use crate::{access::Login, local::DataDir, output::Output};

/// Sign in to a server, so that `new`, `rooms` and --room use it instead of the one on this machine
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  critroom login https://crit.example.org\n  \
                        critroom login https://crit.example.org --name ada < password.txt")]
pub(crate) struct Args {
    /// The server's address, or a sign-in link, which needs no password
    #[arg(required_unless_present = "forget")]
    url: Option<String>,
    /// The account's name. The password is asked for, or read from stdin
    #[arg(long)]
    name: Option<String>,
    /// Sign out, and go back to the server on this machine
    #[arg(long, conflicts_with_all = ["url", "name"])]
    forget: bool,
    #[command(flatten)]
    data_dir: DataDir,
    #[command(flatten)]
    output: Output,
}

pub(crate) async fn run(args: Args) -> anyhow::Result<ExitCode> {
    args.output.finish(match &args.url {
        Some(url) => log_in(&args, url).await,
        None => forget(&args).await,
    })
}

async fn log_in(args: &Args, url: &str) -> anyhow::Result<ExitCode> {
    let link = Link::parse(url).ok().context("give the server's whole address, such as https://crit.example.org")?;
    let server = Api::new(link.base.clone(), None);
    let token = match link.sign_in() {
        Some(code) => server.log_in_by_link(&code).await?.token,
        None => server.log_in(&credentials(args.name.clone())?).await?.token,
    };
    let account = server.with_token(&token).me().await?.account.unwrap_or_default();
    Login { url: link.base.clone(), token }.write(&args.data_dir.path()?)?;
    let said = format!("Signed in to {} as {account}.", link.base);
    args.output.print(&json!({ "url": link.base, "account": account }), said);
    Ok(ExitCode::SUCCESS)
}

fn credentials(name: Option<String>) -> anyhow::Result<Credentials> {
    if !io::stdin().is_terminal() {
        let Some(name) = name else { bail!("give --name, and the password on stdin.") };
        let password = crate::text_file::password()?;
        return Ok(Credentials { name, password });
    }
    let term = Term::stderr();
    let name = name.map_or_else(|| term.write_str("Name: ").and_then(|()| term.read_line()), Ok)?;
    term.write_str("Password: ")?;
    Ok(Credentials { name, password: term.read_secure_line()? })
}

async fn forget(args: &Args) -> anyhow::Result<ExitCode> {
    let dir = args.data_dir.path()?;
    let mut ended = false;
    if let Ok(Some(Login { url, token })) = Login::read(&dir) {
        ended = Api::new(url, Some(token)).log_out().await.is_ok();
    }
    let said = match std::fs::remove_file(Login::path(&dir)) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => "There was no login to forget.",
        Err(error) => return Err(error).context("cannot remove the login"),
        Ok(()) if ended => "Signed out.",
        Ok(()) => "The login is forgotten here, but its server could not be told to end it.",
    };
    args.output.print(&json!({ "signed_out": ended }), said);
    Ok(ExitCode::SUCCESS)
}
