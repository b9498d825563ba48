//! What travels between a client and the server. Readers ignore fields that they do not know.

mod frames;
mod requests;
mod view;

pub use frames::*;
pub use requests::*;
pub use view::*;
