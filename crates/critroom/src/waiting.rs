//! How the commands that stay a while are timed and interrupted.

use std::{io, time::Duration};

use tokio::signal::unix::{Signal, SignalKind, signal};

/// A clap value parser for a number of seconds.
pub(crate) fn seconds(text: &str) -> Result<Duration, &'static str> {
    let seconds = text.strip_suffix('s').unwrap_or(text).parse::<f64>().ok();
    seconds.and_then(|seconds| Duration::try_from_secs_f64(seconds).ok()).ok_or("give a number of seconds, such as 90")
}

/// Ctrl-C and SIGTERM, from the moment that this is made.
pub(crate) struct Interrupts([Signal; 2]);

impl Interrupts {
    pub(crate) fn catch() -> io::Result<Self> {
        Ok(Self([signal(SignalKind::interrupt())?, signal(SignalKind::terminate())?]))
    }

    pub(crate) async fn next(&mut self) {
        let [interrupt, terminate] = &mut self.0;
        tokio::select! {
            _ = interrupt.recv() => {}
            _ = terminate.recv() => {}
        }
    }
}
