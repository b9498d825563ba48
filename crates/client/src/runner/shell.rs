//! An agent that is a shell command: the prompt on its stdin, the answer on its stdout.

use std::{
    env, io,
    os::unix::process::ExitStatusExt,
    pin::pin,
    process::{ExitStatus, Stdio},
    time::Duration,
};

use critroom_engine::wire::Turn;
use nix::sys::signal::Signal;
use tokio::{
    io::{AsyncRead, AsyncReadExt, AsyncWriteExt},
    process::Command,
    time::timeout,
};

use super::{Agent, Answer, Attempt, Failure, agent::ANSWER_BYTES, group::Group};

/// How long after a command's exit its output may still arrive, through a filter that it left running.
const LINGER: Duration = Duration::from_millis(250);
/// How much is kept of output whose end is all that matters.
const TAIL_BYTES: usize = 8 * 1024;

pub struct Shell {
    line: String,
    secrets: Vec<String>,
}

/// Which part of a command's stdout is wanted.
#[derive(Clone, Copy, PartialEq)]
pub enum Keep {
    /// All of it, as an answer. Too much is a failure.
    Whole,
    /// Only its end, as a log.
    Tail,
}

pub struct Finished {
    pub status: ExitStatus,
    pub stdout: Vec<u8>,
    /// Only its end.
    pub stderr: Vec<u8>,
}

impl Shell {
    /// No variable that holds one of `secrets` reaches the command, whatever its name.
    pub fn new(line: impl Into<String>, secrets: &[&str]) -> Self {
        let secrets = secrets.iter().filter(|secret| !secret.is_empty()).map(|&secret| secret.into()).collect();
        Self { line: line.into(), secrets }
    }

    /// `sh -c`, without this product's variables.
    pub fn command(&self) -> Command {
        let mut command = Command::new("/bin/sh");
        command.arg("-c").arg(&self.line);
        for (name, value) in env::vars_os() {
            let (text, value) = (name.to_string_lossy(), value.to_string_lossy());
            let ours = text.starts_with("CRITROOM_") || text == "DATABASE_URL";
            if ours || self.secrets.iter().any(|secret| value.contains(secret)) {
                command.env_remove(&name);
            }
        }
        command
    }

    pub fn command_for(&self, turn: &Turn) -> Command {
        let mut command = self.command();
        let action = serde_json::to_value(turn.action).unwrap_or_default();
        command.env("CRITROOM_ACTION", action.as_str().unwrap_or_default());
        command.envs(turn.draft.map(|draft| ("CRITROOM_DRAFT", draft.to_string())));
        command
    }

    /// Runs a command to its end, and then ends whatever it has left running. Dropping the future ends them all.
    pub async fn run(mut command: Command, input: &str, keep: Keep) -> Result<Finished, Failure> {
        let could_not = |error: io::Error| Failure::new("the command could not be run").saying(&error.to_string());
        let mut group = Group::new().map_err(could_not)?;
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut child = group.spawn(&mut command).map_err(could_not)?;
        let (Some(mut to), Some(from), Some(errors)) = (child.stdin.take(), child.stdout.take(), child.stderr.take())
        else {
            unreachable!("all three are piped");
        };
        let (mut stdout, mut stderr) = (Vec::new(), Vec::new());
        let status = {
            let mut write = pin!(async move {
                // A command need not read its input.
                let _ = to.write_all(input.as_bytes()).await;
                drop(to);
                std::future::pending::<()>().await;
            });
            let mut read = pin!(async {
                tokio::try_join!(collect(from, &mut stdout, keep), collect(errors, &mut stderr, Keep::Tail))
            });
            let mut closed = false;
            let status = loop {
                tokio::select! {
                    status = child.wait() => break status.map_err(could_not)?,
                    result = &mut read, if !closed => closed = result.map(|_| true)?,
                    () = &mut write => {}
                }
            };
            if !closed && let Ok(result) = timeout(LINGER, &mut read).await {
                closed = result.map(|_| true)?;
            }
            group.running = !closed;
            drop(group);
            if !closed && let Ok(result) = timeout(LINGER, &mut read).await {
                result?;
            }
            status
        };
        Ok(Finished { status, stdout, stderr })
    }

    async fn ask(&self, turn: &Turn, prompt: &str) -> Result<String, Failure> {
        let Finished { status, stdout, stderr } = Self::run(self.command_for(turn), prompt, Keep::Whole).await?;
        let silent = stdout.trim_ascii().is_empty();
        let last_words = String::from_utf8_lossy(if stderr.is_empty() { &stdout } else { &stderr }).into_owned();
        if !status.success() {
            return Err(Failure::new(format!("the command {}", ending(status))).saying(&last_words));
        }
        if silent {
            return Err(Failure::new("the command printed nothing").saying(&last_words));
        }
        String::from_utf8(stdout).map_err(|_| Failure::new("the command printed something other than UTF-8"))
    }
}

impl Agent for Shell {
    async fn answer(&self, turn: &Turn, prompt: &str) -> Attempt {
        self.ask(turn, prompt).await.map(Answer::Text).into()
    }
}

/// How a command ended, to follow its name in a sentence.
pub fn ending(status: ExitStatus) -> String {
    match (status.code(), status.signal().and_then(|signal| Signal::try_from(signal).ok())) {
        (Some(code), _) => format!("exited with status {code}"),
        (None, Some(signal)) => format!("was ended by {signal}"),
        (None, None) => "was ended by a signal".into(),
    }
}

async fn collect(mut pipe: impl AsyncRead + Unpin, kept: &mut Vec<u8>, keep: Keep) -> Result<(), Failure> {
    loop {
        kept.reserve(TAIL_BYTES);
        let read = pipe.read_buf(kept).await;
        if read.map_err(|error| Failure::new("its output could not be read").saying(&error.to_string()))? == 0 {
            return Ok(());
        }
        match keep {
            Keep::Whole if kept.len() > ANSWER_BYTES => {
                return Err(Failure::new(format!("the command printed more than {} MiB", ANSWER_BYTES >> 20)));
            }
            Keep::Whole => {}
            Keep::Tail => drop(kept.drain(..kept.len().saturating_sub(TAIL_BYTES))),
        }
    }
}
