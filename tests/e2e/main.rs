//! End-to-end tests: the real binary, on real Postgres, through real sockets.

mod account;
mod agents;
mod backup;
mod faults;
mod harness;
#[path = "../rules/notation.rs"]
mod notation;
mod offline;
mod play;
mod scenarios;
mod serve;
mod stored;
mod wire;
