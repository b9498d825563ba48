//! What each release stored, under `tests/stored`.

use std::{
    fs::{self, File},
    io::{BufRead, BufReader},
    path::{Path, PathBuf},
};

use critroom_engine::{Entry, Seq};
use flate2::read::GzDecoder;

/// The folder of each release.
pub fn releases() -> Vec<PathBuf> {
    let shelf = Path::new(env!("CARGO_MANIFEST_DIR")).join("../stored");
    assert!(shelf.join("0.1.0").is_dir());
    let all = fs::read_dir(shelf).unwrap().map(|entry| entry.unwrap().path());
    all.filter(|path| path.join("database.pgdump").is_file()).collect()
}

/// The records that a release's binary wrote, each as a `jsonl` export.
pub fn records(release: &Path) -> Vec<String> {
    let mut records: Vec<String> = Vec::new();
    for line in BufReader::new(GzDecoder::new(File::open(release.join("records.jsonl.gz")).unwrap())).lines() {
        let line = line.unwrap() + "\n";
        match records.last_mut() {
            Some(record) if entry(&line).seq > Seq(1) => *record += &line,
            _ => records.push(line),
        }
    }
    records
}

pub fn entry(line: &str) -> Entry {
    serde_json::from_str(line).unwrap()
}
