//! The way in to a private Postgres: its unix socket, under a path short and plain enough for a URL.

use std::fs::File;
use std::os::fd::AsRawFd;
use std::os::unix::fs::symlink;
use std::os::unix::net::UnixStream;
use std::path::{Path, PathBuf};

use tempfile::TempDir;

use crate::cluster;
use crate::error::{Error, at};

pub(crate) const ROLE: &str = "critroom";
pub(crate) const PORT: &str = "5432";
pub(crate) const SOCKET_NAME: &str = ".s.PGSQL.5432";
/// A socket's whole path ends at 103 bytes on macOS and 107 on Linux.
const LONGEST_FOLDER: usize = 100 - SOCKET_NAME.len();

/// The socket of a private Postgres. Its path and URL hold until this is dropped.
#[derive(Debug)]
pub struct Socket {
    folder: String,
    _descriptor: Option<File>,
    _link: Option<TempDir>,
}

impl Socket {
    /// The socket of the Postgres that another process is running in `data_dir`, if one is.
    pub fn of_running(data_dir: &Path) -> Option<Self> {
        let socket = Self::at(&cluster::pgdata(data_dir).canonicalize().ok()?).ok()?;
        UnixStream::connect(socket.path()).ok().map(|_| socket)
    }

    pub(crate) fn at(pgdata: &Path) -> Result<Self, Error> {
        let plain = |byte: u8| byte.is_ascii_alphanumeric() || b"/._-".contains(&byte);
        if let Some(folder) = pgdata.to_str().filter(|path| path.len() <= LONGEST_FOLDER && path.bytes().all(plain)) {
            return Ok(Self { folder: folder.to_owned(), _descriptor: None, _link: None });
        }
        // Better than a link where it exists: nothing is left behind, and no sweeping of /tmp can take it away.
        let descriptor = File::open(pgdata).map_err(at(pgdata))?;
        let folder = format!("/proc/{}/fd/{}", std::process::id(), descriptor.as_raw_fd());
        if Path::new(&folder).is_dir() {
            return Ok(Self { folder, _descriptor: Some(descriptor), _link: None });
        }
        let tmp = Path::new("/tmp");
        let link = tempfile::Builder::new().prefix("critroom-").tempdir_in(tmp).map_err(at(tmp))?;
        let folder = link.path().join("postgres");
        symlink(pgdata, &folder).map_err(at(&folder))?;
        Ok(Self { folder: folder.display().to_string(), _descriptor: None, _link: Some(link) })
    }

    pub(crate) fn path(&self) -> PathBuf {
        Path::new(&self.folder).join(SOCKET_NAME)
    }

    /// The database's URL. It leaves nothing for `PG*` variables to fill in.
    pub fn url(&self) -> String {
        format!("postgres:///postgres?host={}&port={PORT}&user={ROLE}&sslmode=disable", self.folder)
    }
}
