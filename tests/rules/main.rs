//! The engine's rules, played with no server and a clock that jumps.

mod manual;
mod notation;
mod play;
mod properties;
mod record;
mod scenarios;
mod seals;
mod settings;
mod table;
mod time;
