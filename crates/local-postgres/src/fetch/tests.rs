//! Fetching, against a channel on loopback that serves one small package.

use std::fs;
use std::path::Path;

use axum::Router;
use axum::routing::get;
use rattler_conda_types::Subdir;
use rattler_conda_types::compression_level::CompressionLevel;
use serde_json::{Value, json};
use sha2::{Digest, Sha256};
use tokio::net::TcpListener;

use super::fetch_into;

const FILE: &str = "postgresql-18.0-0.tar.bz2";

fn index() -> Value {
    json!({"name": "postgresql", "version": "18.0", "build": "0", "build_number": 0, "depends": []})
}

fn package(program: &str) -> Vec<u8> {
    let tree = tempfile::tempdir().unwrap();
    let paths = json!({"paths_version": 1, "paths": [{"_path": "bin/postgres", "path_type": "hardlink"}]});
    let files = [
        ("bin/postgres", program.to_owned()),
        ("info/index.json", index().to_string()),
        ("info/paths.json", paths.to_string()),
    ];
    let files = files.map(|(name, text)| {
        let path = tree.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, text).unwrap();
        path
    });
    let mut archive = Vec::new();
    rattler_package_streaming::write::write_tar_bz2_package(
        &mut archive,
        tree.path(),
        &files,
        CompressionLevel::Default,
        None,
        None,
    )
    .unwrap();
    archive
}

/// A channel that lists the hash of `listed`, and sends `sent`.
async fn channel(listed: Option<&[u8]>, sent: Vec<u8>) -> String {
    let mut record = index();
    record["sha256"] = json!(listed.map(|package| hex::encode(Sha256::digest(package))));
    let list = |packages: Value| get(async move || json!({"packages": packages}).to_string());
    let routes = Router::new()
        .route(&format!("/channel/{}/repodata.json", Subdir::current().unwrap()), list(json!({})))
        .route("/channel/noarch/repodata.json", list(json!({FILE: record})))
        .route(&format!("/channel/noarch/{FILE}"), get(async move || sent));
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
    let cause = fetch_into(shelf.path(), channel, 18).await.unwrap_err();
    assert_eq!(contents(shelf.path()), ["lock"], "after: {cause}");
    cause
}

#[tokio::test]
async fn a_fetch_clears_what_a_killed_one_left_and_is_not_repeated() {
    let shelf = tempfile::tempdir().unwrap();
    fs::create_dir_all(shelf.path().join("fetching-killed/prefix/bin")).unwrap();
    let archive = package("the program");
    let channel = channel(Some(&archive), archive.clone()).await;
    let (first, second) = tokio::join!(fetch_into(shelf.path(), &channel, 18), fetch_into(shelf.path(), &channel, 18));
    assert_eq!(first, second);
    assert_eq!(fs::read_to_string(first.unwrap().join("bin/postgres")).unwrap(), "the program");
    assert_eq!(contents(shelf.path()), ["lock", "postgresql-18"]);
    assert_eq!(fetch_into(shelf.path(), "no channel is asked", 18).await, second);
}

#[tokio::test]
async fn a_package_that_differs_from_its_hash_installs_nothing() {
    let cause = failure_from(&channel(Some(&package("the program")), package("another program")).await).await;
    assert!(cause.contains("hash"), "{cause}");
}

#[tokio::test]
async fn a_package_with_no_hash_installs_nothing() {
    let cause = failure_from(&channel(None, package("the program")).await).await;
    assert!(cause.contains("no SHA-256"), "{cause}");
}

#[tokio::test]
async fn a_download_cut_short_installs_nothing() {
    let archive = package("the program");
    failure_from(&channel(Some(&archive), archive[..archive.len() / 2].to_vec()).await).await;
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
        outcome = fetch_into(shelf.path(), &channel, 18) => panic!("{outcome:?}"),
        asked = silent.accept() => asked,
    };
    assert_eq!(contents(shelf.path()), ["lock"]);
}
