//! Puts a finished folder in its place, so that even after a power cut it is either whole or missing.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

/// A disk serves many waiting syncs with one flush. One at a time, a new database's thousand files take seconds.
const SYNCS_AT_ONCE: usize = 32;

pub(crate) fn rename(finished: &Path, place: &Path) -> io::Result<()> {
    let mut paths = Vec::new();
    list(finished.to_owned(), &mut paths)?;
    std::thread::scope(|scope| {
        let shares = paths.chunks(paths.len().div_ceil(SYNCS_AT_ONCE));
        let syncing: Vec<_> =
            shares.map(|share| scope.spawn(|| share.iter().try_for_each(|path| sync(path)))).collect();
        syncing.into_iter().try_for_each(|thread| thread.join().expect("syncing does not panic"))
    })?;
    fs::rename(finished, place)?;
    place.parent().map_or(Ok(()), sync)
}

fn list(path: PathBuf, paths: &mut Vec<PathBuf>) -> io::Result<()> {
    let kind = fs::symlink_metadata(&path)?.file_type();
    if kind.is_dir() {
        fs::read_dir(&path)?.try_for_each(|entry| list(entry?.path(), paths))?;
    }
    if kind.is_dir() || kind.is_file() {
        paths.push(path);
    }
    Ok(())
}

fn sync(path: &Path) -> io::Result<()> {
    File::open(path)?.sync_all()
}
