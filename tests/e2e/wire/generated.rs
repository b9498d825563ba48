//! The files that are made from the API's Rust types are up to date, so that a change to the API shows in a diff.
//!
//! `UPDATE=1 cargo test --test e2e generated` writes them again.

use std::{env, fs, path::Path};

use super::typescript;
use crate::harness::Server;

#[tokio::test]
async fn the_snapshots_of_the_api_and_the_page_s_types_are_up_to_date() {
    let server = Server::start().await;
    let mut openapi = server.get("/openapi.json", "").await.json();
    let mut frames = server.get("/frames.schema.json", "").await.json();
    let types = typescript::declarations(&openapi, &frames);
    openapi.sort_all_objects();
    frames.sort_all_objects();
    for (file, made) in [
        ("tests/api/openapi.json", format!("{openapi:#}\n")),
        ("tests/api/frames.schema.json", format!("{frames:#}\n")),
        ("web/wire.d.ts", types),
    ] {
        let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..").join(file);
        if env::var_os("UPDATE").is_some() {
            fs::write(&path, &made).unwrap();
        }
        let is_current = fs::read_to_string(path).is_ok_and(|kept| kept == made);
        assert!(is_current, "{file} is stale. Run `UPDATE=1 cargo test --test e2e generated`, and read the diff.");
    }
}
