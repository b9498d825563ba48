//! Asks micromamba, which is itself pinned and is not kept, for the packages of a Postgres that is not pinned.

use std::path::Path;
use std::process::Stdio;

use serde::Deserialize;
use tokio::process::Command;

use super::{Failure, Package, Pins, download, unpack};

const NO_BUILD: &str = "there is no build of it for this kind of machine";

/// What `micromamba create --json` prints.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Answer {
    actions: Option<Actions>,
    solver_problems: Vec<String>,
    log_history: Vec<Logged>,
}

#[derive(Deserialize)]
struct Actions {
    #[serde(rename = "LINK")]
    chosen: Vec<Chosen>,
}

#[derive(Deserialize)]
struct Chosen {
    subdir: String,
    #[serde(rename = "fn")]
    name: String,
    size: u64,
    /// A package with no hash fails the check like one with a wrong hash.
    #[serde(default)]
    sha256: String,
}

#[derive(Deserialize)]
struct Logged {
    message: String,
}

pub(super) async fn packages(staging: &Path, channel: &str, pins: &Pins) -> Result<Vec<Package>, Failure> {
    let home = staging.join("solver");
    let archive = download::all(channel, &pins.solver, staging).await?.pop().ok_or(NO_BUILD)?;
    unpack(archive, &home, &home).await?;

    let mut solve = Command::new(home.join("bin/micromamba"));
    solve.args(["create", "--dry-run", "--json", "--yes", "--name", "postgres"]);
    solve.args(["--override-channels", "--channel", channel]).arg(format!("postgresql={}", pins.major));
    // It must neither follow this user's conda settings nor leave anything outside the side folder.
    solve.args(["--no-rc", "--no-env", "--root-prefix"]).arg(&home).env("HOME", &home).env("XDG_CACHE_HOME", &home);
    if let Some(certificates) = std::env::var_os("SSL_CERT_FILE") {
        solve.arg("--ssl-verify").arg(certificates);
    }
    let output = solve.stdin(Stdio::null()).kill_on_drop(true).output().await?;

    let mut answer: Answer = serde_json::from_slice(&output.stdout).unwrap_or_default();
    let Some(Actions { chosen }) = answer.actions else {
        let said = answer.log_history.pop().map_or(String::from_utf8_lossy(&output.stderr), |last| last.message.into());
        let is_unsolvable = !answer.solver_problems.is_empty();
        return Err(if is_unsolvable { NO_BUILD.into() } else { format!("micromamba failed: {said}").into() });
    };
    let package =
        |Chosen { subdir, name, size, sha256 }| Package { file: format!("{subdir}/{name}"), bytes: size, sha256 };
    Ok(chosen.into_iter().map(package).collect())
}
