//! Fetching, against a channel on loopback that serves one small package.

use std::fs;
use std::io::{Cursor, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use axum::Router;
use axum::http::StatusCode;
use axum::routing::get;
use bzip2::write::BzEncoder;
use ruzstd::encoding::{CompressionLevel, compress_to_vec};
use serde_json::json;
use sha2::{Digest, Sha256};
use tokio::net::TcpListener;

use super::{Package, Pins, fetch_into};

const FILE: &str = "noarch/postgresql-18.0-0.conda";
const SOLVER: &str = "noarch/micromamba-2.0-0.tar.bz2";

/// Where the package says that it was built, which is a long path so that any real one fits in its place.
fn placeholder() -> String {
    "/placeholder".repeat(20)
}

fn tarball(files: &[(&str, String)], links: &[(&str, &str)]) -> Vec<u8> {
    let mut tarball = tar::Builder::new(Vec::new());
    let mut header = tar::Header::new_gnu();
    header.set_mode(0o577);
    for (name, text) in files {
        header.set_size(text.len() as u64);
        tarball.append_data(&mut header, name, text.as_bytes()).unwrap();
    }
    header.set_entry_type(tar::EntryType::Symlink);
    header.set_size(0);
    for (name, target) in links {
        tarball.append_link(&mut header, name, target).unwrap();
    }
    tarball.into_inner().unwrap()
}

fn package(program: &str) -> Vec<u8> {
    let built_in = placeholder();
    let paths = json!({"paths": [
        {"_path": "bin/postgres"},
        {"_path": "lib/libpq.so.5", "prefix_placeholder": built_in, "file_mode": "binary"},
        {"_path": "lib/libpq.pc", "prefix_placeholder": built_in, "file_mode": "text"},
    ]});
    let files = [
        ("bin/postgres", program.to_owned()),
        ("lib/libpq.so.5", format!("code\0-L{built_in}/lib:{built_in}/etc\0code")),
        ("lib/libpq.pc", format!("prefix={built_in}\n")),
    ];
    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, bytes) in [
        ("info-postgresql.tar.zst", tarball(&[("info/paths.json", paths.to_string())], &[])),
        ("pkg-postgresql.tar.zst", tarball(&files, &[("lib/libpq.so", "libpq.so.5")])),
    ] {
        archive.start_file(name, zip::write::SimpleFileOptions::default()).unwrap();
        archive.write_all(&compress_to_vec(&*bytes, CompressionLevel::Uncompressed)).unwrap();
    }
    archive.finish().unwrap().into_inner()
}

/// A micromamba that chooses the package of "the program" for Postgres 18, and has no other.
fn solver() -> Vec<u8> {
    let Package { bytes, sha256, .. } = pinned(FILE, &package("the program"));
    let (subdir, name) = FILE.split_once('/').unwrap();
    let chosen = json!({"actions": {"LINK": [{"subdir": subdir, "fn": name, "size": bytes, "sha256": sha256}]}});
    let none = json!({"solver_problems": ["unsupported request"]});
    let script = format!("#!/bin/sh\ncase $* in *postgresql=18*) echo '{chosen}';; *) echo '{none}'; exit 1;; esac");
    let files = [("bin/micromamba", script), ("info/paths.json", json!({"paths": []}).to_string())];
    let mut archive = BzEncoder::new(Vec::new(), bzip2::Compression::fast());
    archive.write_all(&tarball(&files, &[])).unwrap();
    archive.finish().unwrap()
}

fn pinned(file: &str, archive: &[u8]) -> Package {
    Package { file: file.into(), bytes: archive.len() as u64, sha256: hex::encode(Sha256::digest(archive)) }
}

fn pins() -> Pins {
    Pins { major: 18, postgres: vec![pinned(FILE, &package("the program"))], solver: Vec::new() }
}

/// A channel that is busy when it is first asked, and then sends `sent`.
async fn channel(sent: Vec<u8>) -> String {
    let asked = Arc::new(AtomicBool::new(false));
    let answer = async move || asked.swap(true, Ordering::Relaxed).then_some(sent).ok_or(StatusCode::BAD_GATEWAY);
    let routes = Router::new()
        .route(&format!("/channel/{FILE}"), get(answer))
        .route(&format!("/channel/{SOLVER}"), get(async || solver()));
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let url = format!("http://{}/channel", listener.local_addr().unwrap());
    tokio::spawn(async { axum::serve(listener, routes).await });
    url
}

fn contents(shelf: &Path) -> Vec<String> {
    let mut names: Vec<_> =
        fs::read_dir(shelf).unwrap().map(|e| e.unwrap().file_name().into_string().unwrap()).collect();
    names.sort();
    names
}

async fn failure_from(channel: &str) -> String {
    let shelf = tempfile::tempdir().unwrap();
    let cause = fetch_into(shelf.path(), channel, pins()).await.unwrap_err();
    assert_eq!(contents(shelf.path()), ["lock"], "after: {cause}");
    cause
}

#[tokio::test]
async fn a_fetch_clears_what_a_killed_one_left_and_is_not_repeated() {
    let shelf = tempfile::tempdir().unwrap();
    fs::create_dir_all(shelf.path().join("fetching-killed/prefix/bin")).unwrap();
    let channel = channel(package("the program")).await;
    let (first, second) =
        tokio::join!(fetch_into(shelf.path(), &channel, pins()), fetch_into(shelf.path(), &channel, pins()));
    assert_eq!(first, second);
    assert_eq!(fs::read_to_string(first.unwrap().join("bin/postgres")).unwrap(), "the program");
    assert_eq!(contents(shelf.path()), ["lock", "postgresql-18"]);
    assert_eq!(fetch_into(shelf.path(), "no channel is asked", pins()).await, second);
}

#[tokio::test]
async fn a_package_that_differs_from_its_hash_installs_nothing() {
    let cause = failure_from(&channel(package("the upgrade")).await).await;
    assert!(cause.contains("hash"), "{cause}");
}

#[tokio::test]
async fn a_package_is_fitted_to_its_folder_and_keeps_its_links() {
    let shelf = tempfile::tempdir().unwrap();
    let prefix = fetch_into(shelf.path(), &channel(package("the program")).await, pins()).await.unwrap();
    let (read, place) = (|name| fs::read_to_string(prefix.join(name)).unwrap(), prefix.to_str().unwrap());
    assert_eq!(read("lib/libpq.pc"), format!("prefix={place}\n"));
    let padding = "\0".repeat(2 * (placeholder().len() - place.len()));
    assert_eq!(read("lib/libpq.so"), format!("code\0-L{place}/lib:{place}/etc{padding}\0code"));
    assert_eq!(fs::metadata(prefix.join("lib/libpq.so.5")).unwrap().permissions().mode() & 0o777, 0o555);
}

#[tokio::test]
async fn the_solver_chooses_where_nothing_is_pinned_or_a_pinned_package_is_gone() {
    let channel = channel(package("the program")).await;
    let solving = |major, postgres| Pins { major, postgres, solver: vec![pinned(SOLVER, &solver())] };
    for postgres in [Vec::new(), vec![pinned("noarch/withdrawn-1-0.conda", b"")]] {
        let shelf = tempfile::tempdir().unwrap();
        let prefix = fetch_into(shelf.path(), &channel, solving(18, postgres)).await.unwrap();
        assert_eq!(fs::read_to_string(prefix.join("bin/postgres")).unwrap(), "the program");
        assert_eq!(contents(&prefix.join("bin")), ["postgres"]);
    }
    let shelf = tempfile::tempdir().unwrap();
    let cause = fetch_into(shelf.path(), &channel, solving(99, Vec::new())).await.unwrap_err();
    assert!(cause.contains("no build"), "{cause}");
    assert_eq!(contents(shelf.path()), ["lock"]);
}

#[test]
fn the_list_pins_a_solver_for_each_usual_machine_and_one_postgres_of_each_version() {
    for platform in ["linux-64", "linux-aarch64", "osx-64", "osx-arm64"] {
        assert_eq!(Pins::on(platform, 18).solver.len(), 1, "{platform}");
    }
    for major in crate::programs::OLDEST..=18 {
        let servers = Pins::on("linux-64", major).postgres.into_iter().filter(|pin| pin.file.contains("/postgresql-"));
        let servers: Vec<_> = servers.map(|pin| pin.file).collect();
        assert!(matches!(&servers[..], [file] if file.contains(&format!("-{major}."))), "{servers:?}");
    }
}

#[tokio::test]
async fn a_download_cut_short_installs_nothing() {
    let archive = package("the program");
    failure_from(&channel(archive[..archive.len() / 2].to_vec()).await).await;
}

#[tokio::test]
async fn a_channel_that_does_not_answer_installs_nothing() {
    // Bound and not listening, so that the port is ours and refuses.
    let closed = tokio::net::TcpSocket::new_v4().unwrap();
    closed.bind("127.0.0.1:0".parse().unwrap()).unwrap();
    let cause = failure_from(&format!("http://{}/channel", closed.local_addr().unwrap())).await;
    assert!(cause.contains("refused"), "{cause}");
}

#[tokio::test]
async fn an_interrupted_fetch_leaves_nothing_behind() {
    let shelf = tempfile::tempdir().unwrap();
    let silent = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let channel = format!("http://{}/channel", silent.local_addr().unwrap());
    let _asked = tokio::select! {
        outcome = fetch_into(shelf.path(), &channel, pins()) => panic!("{outcome:?}"),
        asked = silent.accept() => asked,
    };
    assert_eq!(contents(shelf.path()), ["lock"]);
}
