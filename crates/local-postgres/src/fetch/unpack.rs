//! Unpacks a conda package, and writes its final folder into the files that name the one where it was built.

use std::fs::{self, File};
use std::io::{BufReader, Read};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::process::Command;

use bzip2::read::MultiBzDecoder;
use memchr::memmem;
use ruzstd::decoding::StreamingDecoder;
use serde::Deserialize;
use zip::ZipArchive;

use super::Failure;

/// How a 64-bit macOS program or library begins.
const MACH_O: [u8; 4] = [0xcf, 0xfa, 0xed, 0xfe];

/// A package's `info/paths.json`.
#[derive(Deserialize)]
struct Listing {
    paths: Vec<Listed>,
}

#[derive(Deserialize)]
struct Listed {
    #[serde(rename = "_path")]
    path: PathBuf,
    prefix_placeholder: Option<String>,
    file_mode: Option<String>,
}

/// Adds the files of `archive` to `built`, so that they work once that folder is renamed to `prefix`.
pub(super) fn package(archive: &Path, built: &Path, prefix: &Path) -> Result<(), Failure> {
    extract(archive, built)?;
    let info = built.join("info");
    let Listing { paths } = serde_json::from_slice(&fs::read(info.join("paths.json"))?)?;
    fs::remove_dir_all(info)?;
    for Listed { path, prefix_placeholder, file_mode } in paths {
        let Some(placeholder) = prefix_placeholder else { continue };
        let (path, from, to) = (built.join(path), placeholder.as_bytes(), prefix.as_os_str().as_bytes());
        let before = fs::read(&path)?;
        let after = match file_mode.as_deref() {
            Some("binary") => replace_in_place(before, from, to).ok_or("the cache folder's path is too long")?,
            _ => replace(&before, from, to),
        };
        rewrite(&path, &after)?;
    }
    Ok(())
}

/// A `.conda` file is a zip that holds tarballs, and an older package is a `.tar.bz2`.
fn extract(archive: &Path, built: &Path) -> Result<(), Failure> {
    let file = BufReader::new(File::open(archive)?);
    if archive.extension().is_some_and(|extension| extension == "bz2") {
        return untar(&mut MultiBzDecoder::new(file), built);
    }
    let mut conda = ZipArchive::new(file)?;
    for index in 0..conda.len() {
        let part = conda.by_index(index)?;
        if part.name_raw().ends_with(b".tar.zst") {
            untar(&mut StreamingDecoder::new(part)?, built)?;
        }
    }
    Ok(())
}

fn untar(tarball: &mut dyn Read, built: &Path) -> Result<(), Failure> {
    let mut tarball = tar::Archive::new(tarball);
    // The packages let the group write, and only the owner may change what critroom runs.
    tarball.set_mask(0o022);
    Ok(tarball.unpack(built)?)
}

fn replace(bytes: &[u8], from: &[u8], to: &[u8]) -> Vec<u8> {
    let (mut replaced, mut done) = (Vec::new(), 0);
    for start in memmem::find_iter(bytes, from) {
        replaced.extend_from_slice(&bytes[done..start]);
        replaced.extend_from_slice(to);
        done = start + from.len();
    }
    replaced.extend_from_slice(&bytes[done..]);
    replaced
}

/// Nothing in a program may move, so each C string is padded to its old length. There is none if `to` does not fit.
fn replace_in_place(mut bytes: Vec<u8>, from: &[u8], to: &[u8]) -> Option<Vec<u8>> {
    let mut done = 0;
    while let Some(found) = memmem::find(&bytes[done..], from) {
        let start = done + found;
        done = memchr::memchr(0, &bytes[start..]).map_or(bytes.len(), |length| start + length);
        let replaced = replace(&bytes[start..done], from, to);
        let (string, padding) = bytes[start..done].split_at_mut_checked(replaced.len())?;
        string.copy_from_slice(&replaced);
        padding.fill(0);
    }
    Some(bytes)
}

fn rewrite(path: &Path, bytes: &[u8]) -> Result<(), Failure> {
    // The file may be read-only, so it is made anew.
    let permissions = fs::metadata(path)?.permissions();
    fs::remove_file(path)?;
    fs::write(path, bytes)?;
    // On Apple's own processors, macOS kills a program that has changed since it was signed.
    if cfg!(all(target_os = "macos", target_arch = "aarch64")) && bytes.starts_with(&MACH_O) {
        let signed = Command::new("/usr/bin/codesign").args(["--force", "--sign", "-"]).arg(path).output()?;
        if !signed.status.success() {
            return Err(format!("codesign failed: {}", String::from_utf8_lossy(&signed.stderr)).into());
        }
    }
    Ok(fs::set_permissions(path, permissions)?)
}
