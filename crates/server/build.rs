//! Lists the migrations to embed, and rebuilds the crate when a file is added to the folders that it embeds.

use std::{env, fs, io, path::Path};

fn main() -> io::Result<()> {
    println!("cargo::rerun-if-changed=migrations");
    // A debug build reads the web client from disk.
    if env::var("PROFILE").is_ok_and(|profile| profile == "release") {
        println!("cargo::rerun-if-changed=web");
    }
    let mut names = Vec::new();
    for file in fs::read_dir("migrations")? {
        names.extend(file?.file_name().to_str().and_then(|name| name.strip_suffix(".sql")).map(str::to_owned));
    }
    names.sort();
    let rows: String = names.iter().map(|name| migration(name)).collect();
    let out = env::var_os("OUT_DIR").expect("Cargo names a folder for the output");
    fs::write(Path::new(&out).join("migrations.rs"), format!("&[{rows}]"))
}

/// The version, description and SQL of the migration with this name, as a Rust tuple.
fn migration(name: &str) -> String {
    let numbered = name.split_once('_').and_then(|(version, words)| Some((version.parse::<i64>().ok()?, words)));
    let (version, words) = numbered.expect("a migration is named like 0001_record.sql");
    let sql = format!(r#"include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/migrations/{name}.sql"))"#);
    format!("({version}, {:?}, {sql}),", words.replace('_', " "))
}
