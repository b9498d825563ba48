//! `critroom account`, beside a running server.

use std::fs::{self, File};

use serde_json::json;
use tokio::process::Command;

use crate::harness::{PASSWORD, Server, answer, complaint, critroom, scratch};

fn account(server: &Server, arguments: &[&str], stdin: impl AsRef<[u8]>) -> Command {
    let typed = tempfile::NamedTempFile::new().unwrap();
    fs::write(&typed, stdin).unwrap();
    let mut command = critroom();
    command.arg("account").args(arguments).stdin(File::open(&typed).unwrap());
    command.env("DATABASE_URL", &server.database_url).env("CRITROOM_DATA_DIR", server.data_dir());
    command
}

#[tokio::test]
async fn the_operator_adds_an_account_and_a_reset_signs_it_out() {
    let server = Server::with(&[]).await;
    let log_in = async |password: &str| server.post("/login", "", json!({"name": "Ada", "password": password})).await;
    answer(&mut account(&server, &["add", "Ada"], format!("\u{feff}{PASSWORD}\r\n"))).await;
    let token = log_in(PASSWORD).await.expect(200).string("token");
    assert!(complaint(&mut account(&server, &["add", "ada"], PASSWORD), 1).await.contains("already"));

    answer(&mut account(&server, &["reset-password", "Ada"], " spaces are kept ")).await;
    server.get("/me", &token).await.expect(401);
    log_in(PASSWORD).await.expect(401);
    log_in(" spaces are kept ").await.expect(200);

    let link = answer(&mut account(&server, &["link", "Ada"], "")).await;
    let code = link.trim_end().strip_prefix(&format!("{}/#signin=", server.url)).unwrap();
    let token = server.post("/login/link", "", json!({"code": code})).await.expect(200).string("token");
    assert_eq!(server.get("/me", &token).await.string("account"), "Ada");
}

#[tokio::test]
async fn a_mistake_changes_nothing_and_is_named() {
    let server = Server::with(&[]).await;
    assert!(complaint(&mut account(&server, &["add", "Ada"], ""), 2).await.contains("No password"));
    assert!(complaint(&mut account(&server, &["add", "Ada"], "short"), 1).await.contains("at least"));
    assert!(complaint(&mut account(&server, &["reset-password", "Ada"], PASSWORD), 1).await.contains("no account"));

    let forgot_the_url = complaint(account(&server, &["link"], "").env_remove("DATABASE_URL"), 2).await;
    assert!(forgot_the_url.contains("--database-url") && !server.data_dir().join("postgres").exists());
    let nowhere = scratch();
    let said = complaint(critroom().args(["account", "link", "--data-dir"]).arg(nowhere.path()), 2).await;
    assert!(said.contains("critroom serve"), "{said}");
}

#[tokio::test]
async fn new_says_when_the_writer_can_read_the_hidden_rubric() {
    let server = Server::start().await;
    for (creator, is_told) in [("Ada", true), ("Bo", false)] {
        let mut new = critroom();
        new.args(["new", "Menu", "--convener", "Ada", "--creator", creator, "--set", "rubric=copy", "--data-dir"]);
        let output = new.arg(server.data_dir()).output().await.unwrap();
        let said = String::from_utf8(output.stderr).unwrap();
        assert_eq!((output.status.success(), said.contains("can read the hidden rubric")), (true, is_told), "{said}");
    }
}
