//! Renders and checks critroom records.

pub mod prompt;
