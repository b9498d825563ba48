//! Finds the Postgres programs of the right version on this machine.

use std::path::{Path, PathBuf};
use std::process::Command;

use crate::error::Error;

/// The oldest major version that critroom's SQL runs on.
pub(crate) const OLDEST: u32 = 14;
/// The major version of a new database where none is installed.
const FETCHED: u32 = 18;
/// Folders that hold one installation in each sub-folder with this prefix: Debian's, Red Hat's and Homebrew's.
const SHELVES: [(&str, &str); 6] = [
    ("/usr/lib/postgresql", ""),
    ("/usr", "pgsql-"),
    ("/opt/homebrew/opt", "postgresql"),
    ("/usr/local/opt", "postgresql"),
    ("/home/linuxbrew/.linuxbrew/opt", "postgresql"),
    ("/Applications/Postgres.app/Contents/Versions", ""),
];

/// One installation of Postgres.
#[derive(Debug)]
pub struct Programs {
    dir: PathBuf,
    major: u32,
}

impl Programs {
    /// The programs that run a database of version `major`, or a new one.
    pub(crate) async fn for_server(bin: Option<&Path>, major: Option<u32>) -> Result<Self, Error> {
        if let Some(bin) = bin {
            let programs = Self::named(bin, "postgres")?;
            return match major {
                Some(needed) if needed != programs.major => {
                    Err(Error::WrongVersion { bin: programs.dir, found: programs.major, needed })
                }
                _ => Ok(programs),
            };
        }
        match installed("postgres").find(|found| major.is_none_or(|major| major == found.major)) {
            Some(programs) => Ok(programs),
            None => Self::fetched(major.unwrap_or(FETCHED), "postgres").await,
        }
    }

    /// The `pg_dump` and `pg_restore` of a server's own `major` version. Older ones refuse it, and newer ones write
    /// what it cannot read back.
    pub async fn for_backups(bin: Option<&Path>, major: u32) -> Result<Self, Error> {
        if let Some(bin) = bin {
            return Self::named(bin, "pg_dump");
        }
        match installed("pg_dump").find(|found| found.major == major) {
            Some(programs) => Ok(programs),
            None => Self::fetched(major, "pg_dump").await,
        }
    }

    /// Where one of the programs is.
    pub fn path(&self, program: &str) -> PathBuf {
        self.dir.join(program)
    }

    pub(crate) fn dir(&self) -> &Path {
        &self.dir
    }

    fn named(bin: &Path, program: &'static str) -> Result<Self, Error> {
        Self::holding(bin, program).ok_or_else(|| Error::NotThere(bin.to_owned(), program))
    }

    fn holding(dir: &Path, program: &str) -> Option<Self> {
        let dir = dir.canonicalize().ok()?;
        let output = Command::new(dir.join(program)).arg("--version").current_dir("/").output().ok()?;
        let major = major_of(&String::from_utf8_lossy(&output.stdout))?;
        (major >= OLDEST).then_some(Self { dir, major })
    }

    #[cfg(feature = "fetch")]
    async fn fetched(major: u32, program: &str) -> Result<Self, Error> {
        let failed = |cause| Error::Fetch { major, cause };
        let prefix = crate::fetch::once(major).await.map_err(failed)?;
        Self::holding(&prefix.join("bin"), program)
            .ok_or_else(|| failed(format!("the copy in {} does not run (remove it to fetch anew)", prefix.display())))
    }

    #[cfg(not(feature = "fetch"))]
    async fn fetched(major: u32, _program: &str) -> Result<Self, Error> {
        Err(Error::NotInstalled(major))
    }
}

/// The installations that have `program`: those on `PATH`, then the others, newest first.
fn installed(program: &str) -> impl Iterator<Item = Programs> {
    let on_path = which::which_all(program).into_iter().flatten().filter_map(|path| Some(path.parent()?.to_owned()));
    let mut shelved: Vec<PathBuf> = SHELVES
        .into_iter()
        .flat_map(|(shelf, prefix)| {
            let folders = std::fs::read_dir(shelf).into_iter().flatten().flatten();
            folders.filter(move |folder| folder.file_name().to_string_lossy().starts_with(prefix))
        })
        .map(|folder| folder.path().join("bin"))
        .collect();
    shelved.sort_by(|a, b| b.cmp(a));
    // Debian's /usr/bin holds a wrapper that picks a version anew at each call.
    let is_wrapper =
        move |dir: &PathBuf| dir.join(program).canonicalize().is_ok_and(|real| real.ends_with("pg_wrapper"));
    on_path.filter(move |dir| !is_wrapper(dir)).chain(shelved).filter_map(move |dir| Programs::holding(&dir, program))
}

/// Reads the answer to `--version`, such as `postgres (PostgreSQL) 15.4 (Debian 15.4-1)`.
fn major_of(version: &str) -> Option<u32> {
    version.split_once(") ")?.1.split(|c: char| !c.is_ascii_digit()).next()?.parse().ok()
}

#[cfg(test)]
mod tests {
    use super::major_of;

    #[test]
    fn the_major_version_is_read_from_releases_and_previews() {
        assert_eq!(major_of("postgres (PostgreSQL) 15.18 (Debian 15.18-0+deb12u1)\n"), Some(15));
        assert_eq!(major_of("pg_dump (PostgreSQL) 19beta1\n"), Some(19));
        assert_eq!(major_of("command not found"), None);
    }
}
