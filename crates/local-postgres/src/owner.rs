//! The user who runs Postgres, which refuses to be root.

use std::fs::{self, File};
use std::io;
use std::os::unix::fs::{MetadataExt, lchown};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};

use nix::unistd::{Uid, User, geteuid};

use crate::error::{Error, at};

pub(crate) enum Owner {
    ThisUser,
    Other { name: String, uid: u32, gid: u32 },
}

impl Owner {
    /// This user or, for root, whoever owns `pgdata` already, or else `postgres` or `nobody`.
    pub(crate) fn of(pgdata: &Path) -> Result<Self, Error> {
        if !geteuid().is_root() {
            return Ok(Self::ThisUser);
        }
        let present = fs::metadata(pgdata).ok().map(|folder| Uid::from_raw(folder.uid())).filter(|uid| !uid.is_root());
        let user = present
            .and_then(|uid| User::from_uid(uid).ok()?)
            .or_else(|| ["postgres", "nobody"].into_iter().find_map(|name| User::from_name(name).ok()?))
            .ok_or(Error::NoOwner)?;
        Ok(Self::Other { name: user.name, uid: user.uid.as_raw(), gid: user.gid.as_raw() })
    }

    /// A command that runs as the owner, sees none of this process's secrets or `PG*` variables, and is out of
    /// Ctrl-C's reach, since the server needs its database while it shuts down.
    pub(crate) fn command(&self, program: &Path) -> Command {
        let mut command = Command::new(program);
        command.env_clear().env("LC_ALL", "C").current_dir("/").process_group(0);
        command.envs(["PATH", "LD_LIBRARY_PATH"].into_iter().filter_map(|name| Some((name, std::env::var_os(name)?))));
        command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null());
        if let Self::Other { uid, gid, .. } = self {
            command.uid(*uid).gid(*gid);
        }
        command
    }

    /// A shell that waits until this process ends, however it ends, and then runs `last_words`.
    pub(crate) fn mourner(&self, last_words: &str, stdout: Stdio) -> io::Result<Mourner> {
        let script = format!("trap '' HUP INT TERM; read -r _; {last_words}");
        self.command(Path::new("/bin/sh"))
            .args(["-c", &script])
            .stdin(Stdio::piped())
            .stdout(stdout)
            .spawn()
            .map(Mourner)
    }

    /// Hands a tree to the owner, unless it is theirs. Its top goes last, so that an interruption is made up for.
    pub(crate) fn take(&self, tree: &Path) -> io::Result<()> {
        let Self::Other { uid, gid, .. } = self else { return Ok(()) };
        let found = fs::symlink_metadata(tree)?;
        if found.uid() == *uid {
            return Ok(());
        }
        if found.is_dir() {
            fs::read_dir(tree)?.try_for_each(|entry| self.take(&entry?.path()))?;
        }
        lchown(tree, Some(*uid), Some(*gid))
    }

    pub(crate) fn require_reach(&self, folder: &Path) -> Result<(), Error> {
        let Self::Other { name, .. } = self else { return Ok(()) };
        let entered = self.command(Path::new("/bin/sh")).args(["-c", "cd -P \"$0\""]).arg(folder).status();
        if entered.is_ok_and(|status| status.success()) {
            Ok(())
        } else {
            Err(Error::OutOfReach { user: name.clone(), path: folder.to_owned() })
        }
    }

    /// A path by which the owner reaches their own `folder`, even when it lies in one that is closed to them, as
    /// root's home is. Linux lets them in through a descriptor that one of their processes holds, so no folder's
    /// permissions have to be loosened.
    pub(crate) fn way_to(&self, folder: &Path) -> Result<Way, Error> {
        let Err(closed) = self.require_reach(folder) else {
            return Ok(Way { path: folder.to_owned(), _holder: None });
        };
        let holder = File::open(folder).and_then(|open| self.mourner("", open.into())).map_err(at(folder))?;
        let path = PathBuf::from(format!("/proc/{}/fd/1", holder.0.id()));
        self.require_reach(&path).map_err(|_| closed)?;
        Ok(Way { path, _holder: Some(holder) })
    }
}

/// Dropping it dismisses it, with its last words unsaid.
pub(crate) struct Mourner(Child);

impl Drop for Mourner {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

pub(crate) struct Way {
    path: PathBuf,
    _holder: Option<Mourner>,
}

impl Way {
    pub(crate) fn path(&self) -> &Path {
        &self.path
    }
}
