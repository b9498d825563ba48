//! Fetches conda-forge's Postgres, once for each user, where none is installed.

#[cfg(test)]
mod tests;

use std::error::Error;
use std::fs::{self, DirBuilder};
use std::io::Write;
use std::os::unix::fs::DirBuilderExt;
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::thread::JoinHandle;
use std::time::Duration;

use indicatif::{ProgressBar, ProgressStyle};
use rattler::install::{Installer, Reporter, Transaction};
use rattler::package_cache::PackageCache;
use rattler_conda_types::{Channel, ChannelConfig, MatchSpec, ParseStrictness, PrefixRecord, RepoDataRecord, Subdir};
use rattler_repodata_gateway::Gateway;
use rattler_solve::{SolverImpl, SolverTask, resolvo};
use rattler_virtual_packages::{VirtualPackageOverrides, VirtualPackages};
use tempfile::TempDir;
use tokio::runtime::Runtime;
use tokio::sync::oneshot;

use crate::cluster::{lock_within, open_private};

type Failure = Box<dyn Error + Send + Sync>;

const CHANNEL: &str = "conda-forge";
const STAGING: &str = "fetching-";
const CONNECT_PATIENCE: Duration = Duration::from_secs(10);
const READ_PATIENCE: Duration = Duration::from_secs(60);
const WIND_DOWN_PATIENCE: Duration = Duration::from_secs(10);

/// The folder of Postgres `major`, or why there is none.
pub(crate) async fn once(major: u32) -> Result<PathBuf, String> {
    // Root's own cache is closed to the user who will run these programs.
    let cache = if nix::unistd::geteuid().is_root() { Some("/var/cache".into()) } else { dirs::cache_dir() };
    let shelf = cache.ok_or("there is no home folder to fetch it into")?.join("critroom");
    fetch_into(&shelf, CHANNEL, major).await
}

async fn fetch_into(shelf: &Path, channel: &str, major: u32) -> Result<PathBuf, String> {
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
    let (outcome, told) = oneshot::channel();
    let (place, channel) = (prefix.clone(), channel.to_owned());
    let _cleaned_up = Joined(Some(std::thread::spawn(move || {
        install_while_wanted(&place, &channel, major, outcome);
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
fn install_while_wanted(prefix: &Path, channel: &str, major: u32, mut outcome: oneshot::Sender<Result<(), String>>) {
    let mut attempt = || {
        let (staging, runtime) = (side_folder(prefix)?, Runtime::new()?);
        let installed = runtime.block_on(async {
            tokio::select! {
                installed = install(staging.path(), prefix, channel, major) => installed,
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
async fn install(staging: &Path, prefix: &Path, channel: &str, major: u32) -> Result<(), Failure> {
    let _ = writeln!(std::io::stderr(), "Fetching Postgres {major} from {CHANNEL} into {}, once.", prefix.display());
    let bar = ProgressBar::new_spinner().with_message("Reading the list of packages");
    bar.enable_steady_tick(Duration::from_millis(120));

    let client = reqwest::Client::builder()
        .user_agent(concat!("critroom/", env!("CARGO_PKG_VERSION")))
        .connect_timeout(CONNECT_PATIENCE)
        .read_timeout(READ_PATIENCE)
        .no_gzip()
        .build()?;
    let packages = solve(&client, staging, channel, major).await?;
    // The installer checks each download against its listed hash, but only where one is listed.
    if let Some(bare) = packages.iter().find(|package| package.package_record.sha256.is_none()) {
        return Err(format!("{} comes with no SHA-256 to check", bare.package_record.name.as_normalized()).into());
    }
    bar.set_style(ProgressStyle::with_template("{bar:30} {bytes} of {total_bytes}")?);
    bar.set_length(packages.iter().filter_map(|package| package.package_record.size).sum());

    let built = staging.join("prefix");
    Installer::new()
        .with_download_client(client)
        .with_package_cache(PackageCache::new(staging.join("packages")))
        .with_alternative_target_prefix(prefix)
        .with_execute_link_scripts(false)
        .with_reporter(Progress { bar, downloads: Mutex::default() })
        .install(&built, packages)
        .await?;
    Ok(crate::durable::rename(&built, prefix)?)
}

/// Postgres and the libraries it needs, for this machine.
async fn solve(
    client: &reqwest::Client,
    staging: &Path,
    channel: &str,
    major: u32,
) -> Result<Vec<RepoDataRecord>, Failure> {
    let channel = Channel::from_str(channel, &ChannelConfig::default_with_root_dir(staging.to_owned()))?;
    let platform = Subdir::current().ok_or("there are no builds for this kind of machine")?;
    let spec = MatchSpec::from_str(&format!("postgresql {major}.*"), ParseStrictness::Lenient)?;
    let gateway = Gateway::builder().with_client(client.clone()).with_cache_dir(staging.join("index")).finish();
    let index = gateway.query([channel], [platform, Subdir::NoArch], [spec.clone()]).recursive(true).await?;
    let machine = VirtualPackages::detect(&VirtualPackageOverrides::default(), None)?;
    let task = SolverTask {
        specs: vec![spec],
        virtual_packages: machine.into_generic_virtual_packages().collect(),
        ..SolverTask::from_iter(&index.repodata)
    };
    Ok(resolvo::Solver.solve(task)?.records)
}

fn innermost(failure: &(dyn Error + 'static)) -> String {
    let cause = std::iter::successors(Some(failure), |&error| error.source()).last().unwrap_or(failure);
    cause.to_string().split_whitespace().collect::<Vec<_>>().join(" ")
}

/// Shows the bytes of all downloads as one bar.
struct Progress {
    bar: ProgressBar,
    downloads: Mutex<Vec<u64>>,
}

impl Reporter for Progress {
    fn on_download_start(&self, _: usize) -> usize {
        let mut downloads = self.downloads.lock().expect("nothing panics under this lock");
        downloads.push(0);
        downloads.len() - 1
    }

    fn on_download_progress(&self, download: usize, bytes: u64, _: Option<u64>) {
        let mut downloads = self.downloads.lock().expect("nothing panics under this lock");
        downloads[download] = bytes;
        self.bar.set_position(downloads.iter().sum());
    }

    fn on_transaction_start(&self, _: &Transaction<PrefixRecord, RepoDataRecord>) {}
    fn on_transaction_operation_start(&self, _: usize) {}
    fn on_populate_cache_start(&self, _: usize, _: &RepoDataRecord) -> usize {
        0
    }
    fn on_validate_start(&self, _: usize) -> usize {
        0
    }
    fn on_validate_complete(&self, _: usize) {}
    fn on_download_completed(&self, _: usize) {}
    fn on_populate_cache_complete(&self, _: usize) {}
    fn on_unlink_start(&self, _: usize, _: &PrefixRecord) -> usize {
        0
    }
    fn on_unlink_complete(&self, _: usize) {}
    fn on_link_start(&self, _: usize, _: &RepoDataRecord) -> usize {
        0
    }
    fn on_link_complete(&self, _: usize) {}
    fn on_transaction_operation_complete(&self, _: usize) {}
    fn on_transaction_complete(&self) {}
    fn on_post_link_start(&self, _: &str, _: &str) -> usize {
        0
    }
    fn on_post_link_complete(&self, _: usize, _: bool) {}
    fn on_pre_unlink_start(&self, _: &str, _: &str) -> usize {
        0
    }
    fn on_pre_unlink_complete(&self, _: usize, _: bool) {}
}
