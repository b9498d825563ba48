//! What can keep the private Postgres from starting, each as one line that says what to do.

use std::io;
use std::path::{Path, PathBuf};

use crate::programs::OLDEST;

/// Why there is no private Postgres.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    #[error("The data directory {0} is in use by another critroom. Stop that one, or choose another --data-dir.")]
    InUse(PathBuf),
    #[error("Cannot use {path}: {cause}. Check its owner and permissions, or choose another --data-dir.")]
    Files { path: PathBuf, cause: io::Error },
    #[error("{0} has no readable PG_VERSION, so it is no Postgres database. Restore a backup into a new --data-dir.")]
    Damaged(PathBuf),
    #[error(
        "{0} holds no working `{1}` of Postgres {OLDEST} or later. Give --postgres-bin the folder that does, or leave it out."
    )]
    NotThere(PathBuf, &'static str),
    #[error("The database needs Postgres {needed}, and {bin} holds {found}. Give --postgres-bin Postgres {needed}.")]
    WrongVersion { bin: PathBuf, found: u32, needed: u32 },
    #[error(
        "Postgres {0} is not installed, and this build of critroom cannot fetch it. Install it, or give --database-url."
    )]
    NotInstalled(u32),
    #[error(
        "Postgres {major} is not installed, and fetching it failed: {cause}. Try again with a working network, \
         install Postgres yourself, or give --database-url."
    )]
    Fetch { major: u32, cause: String },
    #[error(
        "Postgres will not run as root, and there is no user `postgres` or `nobody`. Run critroom as another user."
    )]
    NoOwner,
    #[error(
        "Postgres runs as the user {user}, who cannot reach {path}. Choose a place that they can, such as one under \
         /var/lib, or run critroom as an ordinary user."
    )]
    OutOfReach { user: String, path: PathBuf },
    #[error("An earlier Postgres on {0} does not stop. End the process named in its postmaster.pid, and try again.")]
    Orphan(PathBuf),
    #[error("Postgres did not start: {cause}. Its log is {log}.")]
    Failed { cause: String, log: PathBuf },
}

/// Names the path in a file system error.
pub(crate) fn at(path: &Path) -> impl FnOnce(io::Error) -> Error {
    move |cause| Error::Files { path: path.to_owned(), cause }
}
