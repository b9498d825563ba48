//! Fetches conda-forge's Postgres, once for each user, where none is installed.

mod download;
mod pinned;
mod solver;
#[cfg(test)]
mod tests;
mod unpack;

use std::error::Error;
use std::fs::{self, DirBuilder};
use std::io::Write;
use std::os::unix::fs::DirBuilderExt;
use std::path::{Path, PathBuf};
use std::thread::JoinHandle;
use std::time::Duration;

use tempfile::TempDir;
use tokio::runtime::Runtime;
use tokio::sync::oneshot;

use self::pinned::Pins;
use crate::cluster::{lock_within, open_private};

type Failure = Box<dyn Error + Send + Sync>;

const CHANNEL: &str = "https://conda.anaconda.org/conda-forge";
const STAGING: &str = "fetching-";
const WIND_DOWN_PATIENCE: Duration = Duration::from_secs(10);

/// One file of the channel.
struct Package {
    /// Its path in the channel.
    file: String,
    bytes: u64,
    sha256: String,
}

/// The folder of Postgres `major`, or why there is none.
pub(crate) async fn once(major: u32) -> Result<PathBuf, String> {
    // Root's own cache is closed to the user who will run these programs.
    let cache = if nix::unistd::geteuid().is_root() { Some("/var/cache".into()) } else { dirs::cache_dir() };
    let shelf = cache.ok_or("there is no home folder to fetch it into")?.join("critroom");
    fetch_into(&shelf, CHANNEL, Pins::here(major)).await
}

async fn fetch_into(shelf: &Path, channel: &str, pins: Pins) -> Result<PathBuf, String> {
    let major = pins.major;
    let prefix = shelf.join(format!("postgresql-{major}"));
    if prefix.exists() {
        return Ok(prefix);
    }
    let unwritable = |cause| format!("{} cannot be written ({cause})", shelf.display());
    DirBuilder::new().recursive(true).mode(0o755).create(shelf).map_err(unwritable)?;
    let lock = open_private(&shelf.join("lock")).map_err(unwritable)?;
    while !lock_within(&lock, Duration::ZERO).map_err(unwritable)? {
        tokio::time::sleep(Duration::from_millis(100)).await;
    }
    if prefix.exists() {
        return Ok(prefix);
    }
    let _ = writeln!(std::io::stderr(), "Fetching Postgres {major} from conda-forge into {}, once.", prefix.display());
    let (outcome, told) = oneshot::channel();
    let (place, channel) = (prefix.clone(), channel.to_owned());
    let _cleaned_up = Joined(Some(std::thread::spawn(move || {
        install_while_wanted(&place, &channel, &pins, outcome);
        drop(lock);
    })));
    // Moved here so that it is dropped first, which tells the thread to give up before it is waited for.
    let told = told;
    told.await.unwrap_or_else(|_| Err("it ended unexpectedly".into())).map(|()| prefix)
}

/// Waits for its thread when dropped.
struct Joined(Option<JoinHandle<()>>);

impl Drop for Joined {
    fn drop(&mut self) {
        let _ = self.0.take().map(JoinHandle::join);
    }
}

/// The downloads get a runtime of their own, because ending it is the only way to know that none is still writing when
/// the side folder is removed.
fn install_while_wanted(prefix: &Path, channel: &str, pins: &Pins, mut outcome: oneshot::Sender<Result<(), String>>) {
    let mut attempt = || {
        let (staging, runtime) = (side_folder(prefix)?, Runtime::new()?);
        let installed = runtime.block_on(async {
            tokio::select! {
                installed = install(staging.path(), prefix, channel, pins) => installed,
                () = outcome.closed() => Err("interrupted".into()),
            }
        });
        runtime.shutdown_timeout(WIND_DOWN_PATIENCE);
        installed
    };
    let result = attempt().map_err(|failure: Failure| innermost(&*failure));
    if let Err(Err(_)) = outcome.send(result) {
        let _ =
            writeln!(std::io::stderr(), "\nThe fetch was interrupted and installed nothing. Run the command again.");
    }
}

/// A new side folder, in place of any that a killed fetch left.
fn side_folder(prefix: &Path) -> std::io::Result<TempDir> {
    let shelf = prefix.parent().unwrap_or(prefix);
    for left in fs::read_dir(shelf)?.flatten().filter(|left| left.file_name().to_string_lossy().starts_with(STAGING)) {
        fs::remove_dir_all(left.path())?;
    }
    tempfile::Builder::new().prefix(STAGING).tempdir_in(shelf)
}

/// Builds the installation in `staging` and renames it, so that `prefix` is either whole or missing.
async fn install(staging: &Path, prefix: &Path, channel: &str, pins: &Pins) -> Result<(), Failure> {
    let built = staging.join("prefix");
    for archive in archives(staging, channel, pins).await? {
        unpack(archive, &built, prefix).await?;
    }
    Ok(crate::durable::rename(&built, prefix)?)
}

/// Downloads the pinned packages. Where there are none, or the channel has withdrawn one, the solver chooses others.
async fn archives(staging: &Path, channel: &str, pins: &Pins) -> Result<Vec<PathBuf>, Failure> {
    if !pins.postgres.is_empty() {
        match download::all(channel, &pins.postgres, staging).await {
            Err(failure) if download::is_withdrawn(&failure) => {}
            outcome => return outcome,
        }
    }
    download::all(channel, &solver::packages(staging, channel, pins).await?, staging).await
}

async fn unpack(archive: PathBuf, built: &Path, prefix: &Path) -> Result<(), Failure> {
    let (built, prefix) = (built.to_owned(), prefix.to_owned());
    tokio::task::spawn_blocking(move || unpack::package(&archive, &built, &prefix)).await?
}

fn innermost(failure: &(dyn Error + 'static)) -> String {
    let cause = std::iter::successors(Some(failure), |&error| error.source()).last().unwrap_or(failure);
    cause.to_string().split_whitespace().collect::<Vec<_>>().join(" ")
}
