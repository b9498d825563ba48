//! `critroom backup` and `restore`.

use std::{fs, os::unix::fs::PermissionsExt, path::Path};

use critroom_local_postgres::Postgres;
use tokio::process::Command;

use crate::{
    harness::{OPEN, Server, answer, complaint, critroom, scratch},
    play::{Doors, Play},
};

fn run(command: &str, file: &Path, data_dir: &Path) -> Command {
    let mut run = critroom();
    run.arg(command).arg(file).arg("--data-dir").arg(data_dir);
    run
}

#[tokio::test(flavor = "multi_thread")]
async fn a_backup_under_load_restores_to_records_that_verify() {
    let (mut server, dir) = (Server::with_private_postgres().await, scratch());
    let (file, restored) = (dir.path().join("rooms.backup"), dir.path().join("restored"));
    let mut play = Play::begin(&Doors::new([server.url.clone()]), &server.token).await;
    play.goes_on("the start").await;
    let before_the_backup = play.acknowledged();
    answer(&mut run("backup", &file, &server.data_dir())).await;
    play.goes_on("the backup").await;
    let originals = play.end().await;
    assert_eq!(fs::metadata(&file).unwrap().permissions().mode() & 0o777, 0o600);

    // A damaged backup restores nothing, and so leaves room for a whole one.
    let (cut, whole) = (dir.path().join("cut.backup"), fs::read(&file).unwrap());
    fs::write(&cut, &whole[..whole.len() - 2000]).unwrap();
    assert!(complaint(&mut run("restore", &cut, &restored), 2).await.contains("Nothing was restored"));
    answer(&mut run("restore", &file, &restored)).await;

    let postgres = Postgres::start(&restored, None).await.unwrap();
    let copy = Server::on(&postgres.url(), OPEN).await;
    let copies = play.check(&Doors::new([copy.url.clone()]), &before_the_backup).await;
    for (copy, original) in copies.iter().zip(&originals) {
        assert!(copy.len() < original.len() && copy.iter().zip(original).all(|(a, b)| a["hash"] == b["hash"]));
    }

    assert!(complaint(&mut run("restore", &file, &server.data_dir()), 2).await.contains("in use"));
    server.stop().await;
    assert!(complaint(&mut run("restore", &file, &server.data_dir()), 2).await.contains("never overwrites"));

    // With no server running, and over the earlier backup.
    answer(&mut run("backup", &file, &server.data_dir())).await;
    assert!(fs::read(&file).unwrap().len() > whole.len());
}

#[tokio::test]
async fn a_file_that_is_no_backup_is_neither_restored_nor_overwritten() {
    let dir = scratch();
    let (notes, data) = (dir.path().join("notes.md"), dir.path().join("data"));
    fs::write(&notes, "# Notes").unwrap();
    assert!(complaint(&mut run("restore", &notes, &data), 2).await.contains("is no backup"));
    assert!(complaint(&mut run("backup", &notes, &data), 2).await.contains("left alone"));
    assert!(complaint(&mut run("restore", &dir.path().join("missing"), &data), 2).await.contains("Cannot read"));
    assert!(complaint(&mut run("backup", &dir.path().join("new"), &data), 2).await.contains("no database"));
    assert_eq!(fs::read_to_string(&notes).unwrap(), "# Notes");
    assert_eq!(fs::read_dir(dir.path()).unwrap().count(), 1);
}
