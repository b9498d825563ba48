//! Runs `pg_dump` and `pg_restore`.

use std::{path::Path, process::Stdio};

use anyhow::{Context, bail};
use tokio::process::{Child, Command};
use url::Url;

/// Points a program at a database. The password goes in the environment, since other users can read arguments.
pub(super) fn connect(command: &mut Command, url: &Url) {
    let (url, password) = split_password(url);
    command.args(["--no-password", "--dbname", url.as_str()]).envs(password.map(|word| ("PGPASSWORD", word)));
}

fn split_password(url: &Url) -> (Url, Option<String>) {
    let decode = |text: &str| percent_encoding::percent_decode_str(text).decode_utf8_lossy().into_owned();
    let (secret, rest): (Vec<_>, Vec<_>) =
        url.query().into_iter().flat_map(|query| query.split('&')).partition(|pair| pair.starts_with("password="));
    let password = secret.last().and_then(|pair| pair.strip_prefix("password=")).or(url.password()).map(decode);
    let mut bare = url.clone();
    let _ = bare.set_password(None);
    bare.set_query(Some(rest.join("&").as_str()).filter(|query| !query.is_empty()));
    (bare, password)
}

pub(super) fn start(command: &mut Command) -> anyhow::Result<Child> {
    let program = Path::new(command.as_std().get_program()).display().to_string();
    command.stderr(Stdio::piped()).kill_on_drop(true).spawn().with_context(|| format!("cannot run {program}"))
}

/// Waits for a program's end, and gives what it printed or the first line of its complaint.
pub(super) async fn finish(running: Child) -> anyhow::Result<String> {
    let output = running.wait_with_output().await?;
    if !output.status.success() {
        match String::from_utf8_lossy(&output.stderr).lines().next() {
            Some(complaint) => bail!("{complaint}"),
            None => bail!("a Postgres program ended with {}", output.status),
        }
    }
    Ok(String::from_utf8_lossy(&output.stdout).into_owned())
}

#[cfg(test)]
mod tests {
    use super::split_password;

    #[test]
    fn a_password_leaves_the_url_wherever_it_stood() {
        for (given, bare, password) in [
            ("postgres://ada:a%40b+c@db/crit", "postgres://ada@db/crit", Some("a@b+c")),
            ("postgres://db/crit?password=x&sslmode=require", "postgres://db/crit?sslmode=require", Some("x")),
            ("postgres:///crit?host=/run/postgresql", "postgres:///crit?host=/run/postgresql", None),
        ] {
            let (url, found) = split_password(&given.parse().unwrap());
            assert_eq!((url.as_str(), found.as_deref()), (bare, password));
        }
    }
}
