//! Downloads packages, and checks each against its listed hash.

use std::fs::File;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::Duration;

use futures_util::{StreamExt, TryStreamExt, stream};
use indicatif::{ProgressBar, ProgressStyle};
use reqwest::{Client, StatusCode};
use sha2::{Digest, Sha256};

use super::{Failure, Package};

const CONNECT_PATIENCE: Duration = Duration::from_secs(10);
const READ_PATIENCE: Duration = Duration::from_secs(60);
const AT_ONCE: usize = 6;
const RETRIES: usize = 2;
const RETRY_PAUSE: Duration = Duration::from_millis(300);

/// Saves the packages in `folder`, and returns their files in the same order.
pub(super) async fn all(channel: &str, packages: &[Package], folder: &Path) -> Result<Vec<PathBuf>, Failure> {
    // This fails only when the process has chosen its cryptography already.
    #[allow(deprecated, reason = "aws-lc adds post-quantum key exchange, and two minutes to the build")]
    let _ = rustls::crypto::ring::default_provider().install_default();
    let client = Client::builder()
        .user_agent(concat!("critroom/", env!("CARGO_PKG_VERSION")))
        .connect_timeout(CONNECT_PATIENCE)
        .read_timeout(READ_PATIENCE)
        .no_gzip()
        .build()?;
    let bar = ProgressBar::new(packages.iter().map(|package| package.bytes).sum())
        .with_style(ProgressStyle::with_template("{bar:30} {bytes} of {total_bytes}")?);
    let downloads = Downloads { client, channel, folder, bar };
    stream::iter(packages).map(|package| downloads.retried(package)).buffered(AT_ONCE).try_collect().await
}

/// Whether the channel answered that it has no such package.
pub(super) fn is_withdrawn(failure: &Failure) -> bool {
    failure.downcast_ref().and_then(reqwest::Error::status) == Some(StatusCode::NOT_FOUND)
}

struct Downloads<'a> {
    client: Client,
    channel: &'a str,
    folder: &'a Path,
    bar: ProgressBar,
}

impl Downloads<'_> {
    async fn retried(&self, package: &Package) -> Result<PathBuf, Failure> {
        for _ in 0..RETRIES {
            let mut received = 0;
            match self.save(package, &mut received).await {
                Err(failure) if failure.is::<reqwest::Error>() => self.bar.dec(received),
                outcome => return outcome,
            }
            tokio::time::sleep(RETRY_PAUSE).await;
        }
        self.save(package, &mut 0).await
    }

    async fn save(&self, package: &Package, received: &mut u64) -> Result<PathBuf, Failure> {
        let url = format!("{}/{}", self.channel, package.file);
        let mut response = self.client.get(url).send().await?.error_for_status()?;
        let path = self.folder.join(package.file.replace('/', "-"));
        let (mut file, mut hash) = (File::create(&path)?, Sha256::new());
        // An answer that is longer than the package fails the check, so the rest of it need not fill the disk.
        while *received <= package.bytes
            && let Some(chunk) = response.chunk().await?
        {
            file.write_all(&chunk)?;
            hash.update(&chunk);
            *received += chunk.len() as u64;
            self.bar.inc(chunk.len() as u64);
        }
        if hex::encode(hash.finalize()) != package.sha256 {
            return Err(format!("{} does not have the hash that is listed for it", package.file).into());
        }
        Ok(path)
    }
}
