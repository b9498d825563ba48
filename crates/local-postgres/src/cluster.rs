//! The files of a private Postgres: the lock on its data directory, its first making, and its log.

use std::fs::{self, DirBuilder, File, OpenOptions, Permissions, TryLockError};
use std::io;
use std::os::unix::fs::{DirBuilderExt, OpenOptionsExt, PermissionsExt};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use nix::unistd::geteuid;

use crate::durable;
use crate::error::{Error, at};
use crate::owner::Owner;
use crate::programs::Programs;
use crate::socket::ROLE;

const PGDATA: &str = "postgres";
/// A server that was just told to stop still holds the lock for a moment.
const LOCK_PATIENCE: Duration = Duration::from_secs(1);
/// A log past this size is set aside at the next start, in place of the one before.
const LOG_BYTES: u64 = 1 << 20;
pub(crate) const POLL: Duration = Duration::from_millis(10);

/// Whether `data_dir` holds a private Postgres, running or not.
pub fn exists(data_dir: &Path) -> bool {
    pgdata(data_dir).exists()
}

/// Makes the data directory if it is missing, closed to other users.
pub fn create_data_dir(data_dir: &Path) -> Result<(), Error> {
    // Under root, the user who runs Postgres has to pass through it.
    let mode = if geteuid().is_root() { 0o711 } else { 0o700 };
    DirBuilder::new().recursive(true).mode(mode).create(data_dir).map_err(at(data_dir))
}

pub(crate) fn pgdata(data_dir: &Path) -> PathBuf {
    data_dir.join(PGDATA)
}

/// Opens a file that only this user can read, to lock or append to.
pub(crate) fn open_private(path: &Path) -> io::Result<File> {
    OpenOptions::new().create(true).append(true).mode(0o600).open(path)
}

/// Tries to lock `file` until `patience` runs out, and says whether it did.
pub(crate) fn lock_within(file: &File, patience: Duration) -> io::Result<bool> {
    let began = Instant::now();
    loop {
        match file.try_lock() {
            Ok(()) => return Ok(true),
            Err(TryLockError::Error(error)) => return Err(error),
            Err(TryLockError::WouldBlock) if began.elapsed() >= patience => return Ok(false),
            Err(TryLockError::WouldBlock) => std::thread::sleep(POLL),
        }
    }
}

/// A data directory that this process alone may use.
pub(crate) struct Cluster {
    dir: PathBuf,
    pub(crate) owner: Owner,
    _lock: File,
}

impl Cluster {
    pub(crate) fn lock(data_dir: &Path) -> Result<Self, Error> {
        create_data_dir(data_dir)?;
        let dir = data_dir.canonicalize().map_err(at(data_dir))?;
        let path = dir.join("lock");
        let lock = open_private(&path).map_err(at(&path))?;
        if !lock_within(&lock, LOCK_PATIENCE).map_err(at(&path))? {
            return Err(Error::InUse(dir));
        }
        Ok(Self { owner: Owner::of(&pgdata(&dir))?, dir, _lock: lock })
    }

    pub(crate) fn pgdata(&self) -> PathBuf {
        pgdata(&self.dir)
    }

    /// The file that every process of a running Postgres holds locked.
    pub(crate) fn running_lock(&self) -> PathBuf {
        self.dir.join("postgres.lock")
    }

    /// The major version that made the data, if there is any.
    pub(crate) fn major(&self) -> Result<Option<u32>, Error> {
        if !exists(&self.dir) {
            return Ok(None);
        }
        let path = self.pgdata().join("PG_VERSION");
        match fs::read_to_string(&path) {
            Err(cause) if cause.kind() == io::ErrorKind::PermissionDenied => Err(Error::Files { path, cause }),
            text => text.ok().and_then(|text| text.trim().parse().ok()).map(Some).ok_or(Error::Damaged(self.pgdata())),
        }
    }

    /// Makes the database if there is none, and gives it the owner and mode that Postgres insists on.
    pub(crate) fn prepare(&self, programs: &Programs) -> Result<(), Error> {
        self.owner.require_reach(programs.dir())?;
        if !exists(&self.dir) {
            self.initdb(programs)?;
        }
        let pgdata = self.pgdata();
        self.owner.take(&pgdata).map_err(at(&pgdata))?;
        fs::set_permissions(&pgdata, Permissions::from_mode(0o700)).map_err(at(&pgdata))
    }

    /// Works in a side folder, so that an interruption never leaves something that looks like a database.
    fn initdb(&self, programs: &Programs) -> Result<(), Error> {
        let prefix = format!("{PGDATA}.new");
        for entry in fs::read_dir(&self.dir).map_err(at(&self.dir))?.flatten() {
            if entry.file_name().to_string_lossy().starts_with(&prefix) {
                let _ = fs::remove_dir_all(entry.path());
            }
        }
        // A name of its own, since the `initdb` of a server that was killed may still be writing.
        let side = tempfile::Builder::new().prefix(&prefix).tempdir_in(&self.dir).map_err(at(&self.dir))?;
        self.owner.take(side.path()).map_err(at(side.path()))?;
        let way = self.owner.way_to(side.path())?;
        // C.UTF-8 knows the letter case of every script, but not every system has it.
        for letters in ["C.UTF-8", "C"] {
            let mut initdb = self.owner.command(&programs.path("initdb"));
            initdb.args(["--auth=trust", "--encoding=UTF8", "--locale=C", "--lc-ctype", letters, "--username", ROLE]);
            let status = initdb.args(["--no-sync", "-D"]).arg(way.path()).stderr(self.log()?).status();
            if status.map_err(|cause| self.failure_to_run("initdb", &cause))?.success() {
                return durable::rename(side.path(), &self.pgdata()).map_err(at(&self.dir));
            }
        }
        Err(self.failure())
    }

    fn log_path(&self) -> PathBuf {
        self.dir.join("postgres.log")
    }

    pub(crate) fn log(&self) -> Result<File, Error> {
        let path = self.log_path();
        if fs::metadata(&path).is_ok_and(|log| log.len() > LOG_BYTES) {
            fs::rename(&path, path.with_extension("log.old")).map_err(at(&path))?;
        }
        open_private(&path).map_err(at(&path))
    }

    /// The error for a program that gave up, in the words of its last complaint.
    pub(crate) fn failure(&self) -> Error {
        let log = fs::read(self.log_path()).unwrap_or_default();
        let log = String::from_utf8_lossy(&log);
        let complaint = log.lines().rev().take(20).find_map(|line| {
            ["FATAL:", "PANIC:", "error:"].iter().find_map(|level| line.split_once(level)).map(|(_, rest)| rest)
        });
        let cause = complaint.or(log.lines().next_back()).unwrap_or("it gave no reason");
        Error::Failed { cause: cause.trim().to_owned(), log: self.log_path() }
    }

    pub(crate) fn failure_to_run(&self, program: &str, cause: &io::Error) -> Error {
        Error::Failed { cause: format!("cannot run `{program}`: {cause}"), log: self.log_path() }
    }
}
