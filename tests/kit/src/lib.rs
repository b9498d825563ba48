//! What critroom's tests share.
//!
//! [`table`] and [`player`] play rooms on the engine alone, with a clock that jumps. With the feature `server`,
//! `harness` runs the real binary, and `play` keeps rooms busy on it.

pub mod frozen;
#[cfg(feature = "server")]
pub mod harness;
pub mod notation;
#[cfg(feature = "server")]
pub mod play;
pub mod player;
pub mod table;
