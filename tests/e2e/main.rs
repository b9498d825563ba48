//! End-to-end tests: the real binary, on real Postgres, through real sockets.

mod harness;
#[path = "../rules/notation.rs"]
mod notation;
mod offline;
mod scenarios;
