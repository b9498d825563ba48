//! One module for each command, and the exit codes that they share.

pub(crate) mod account;
pub(crate) mod backup;
pub(crate) mod check;
pub(crate) mod completions;
pub(crate) mod restore;
pub(crate) mod serve;
pub(crate) mod verify;

/// The room refused, or the run ended without approval.
pub(crate) const REFUSED: u8 = 1;
/// The command could not do its job at all.
pub(crate) const COULD_NOT_RUN: u8 = 2;
