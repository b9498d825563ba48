//! Reads `packages.txt`, the list of packages and hashes that `pin.py` writes.

use std::env::consts::{ARCH, OS};

use super::Package;

const LIST: &str = include_str!("packages.txt");

/// What the list has for one version of Postgres on one kind of machine. Either part may be empty.
pub(super) struct Pins {
    pub(super) major: u32,
    /// Postgres and the libraries that it needs.
    pub(super) postgres: Vec<Package>,
    pub(super) solver: Vec<Package>,
}

impl Pins {
    pub(super) fn here(major: u32) -> Self {
        let system = if OS == "macos" { "osx" } else { OS };
        let processor = match (OS, ARCH) {
            (_, "x86_64") => "64",
            ("macos", "aarch64") => "arm64",
            (_, "powerpc64") if cfg!(target_endian = "little") => "ppc64le",
            _ => ARCH,
        };
        Self::on(&format!("{system}-{processor}"), major)
    }

    /// `platform` is conda's name for a kind of machine.
    pub(super) fn on(platform: &str, major: u32) -> Self {
        Self { major, postgres: listed(platform, &major.to_string()), solver: listed(platform, "solver") }
    }
}

fn listed(platform: &str, purpose: &str) -> Vec<Package> {
    let package = |line: &str| {
        let fields: Vec<_> = line.split(' ').collect();
        let [machine, purposes, file, bytes, sha256] = fields[..] else { panic!("a pinned package has five fields") };
        let bytes = bytes.parse().expect("a pinned size is a number");
        let is_needed = machine == platform && purposes.split(',').any(|listed| listed == purpose);
        is_needed.then(|| Package { file: file.into(), bytes, sha256: sha256.into() })
    };
    LIST.lines().filter(|line| !line.starts_with('#')).filter_map(package).collect()
}
