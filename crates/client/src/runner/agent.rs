//! What the runner asks of whatever sits in a seat.

use std::time::Duration;

use critroom_engine::wire::{Action, Post, Turn};

pub trait Agent: Send + Sync {
    /// One try at a turn. The runner drops the future when time is up or the turn has passed, and that must end all
    /// its work.
    fn answer(&self, turn: &Turn, prompt: &str) -> impl Future<Output = Attempt> + Send;

    /// Whether this agent answers such a turn. Any other is left to whoever else holds the seat.
    fn takes(&self, action: Action) -> bool {
        action.is_awaited() && action != Action::Other
    }
}

pub enum Answer {
    /// What a model or a program wrote, which is vetted before it is posted.
    Text(String),
    /// A structured post, in which no text can pass for a part of the form.
    Built(Box<Post>),
}

pub struct Attempt {
    pub answer: Result<Answer, Failure>,
    /// What it cost, whether or not it gave an answer.
    pub tokens: Option<u32>,
}

impl From<Result<Answer, Failure>> for Attempt {
    fn from(answer: Result<Answer, Failure>) -> Self {
        Self { answer, tokens: None }
    }
}

/// A try that gave nothing to post.
#[derive(Clone, Debug, Default)]
pub struct Failure {
    /// In the runner's own words, and so fit for the record.
    pub cause: String,
    /// In the agent's words, which may hold its secrets. It is shown to whoever runs the agent, and never posted.
    pub detail: Option<String>,
    /// How long to leave it before the next try.
    pub pause: Duration,
}

impl Failure {
    pub fn new(cause: impl Into<String>) -> Self {
        Self { cause: cause.into(), ..Self::default() }
    }

    /// Keeps the end of `words`, on one line.
    #[must_use]
    pub fn saying(self, words: &str) -> Self {
        let line = words.split_whitespace().collect::<Vec<_>>().join(" ");
        let end = &line[line.ceil_char_boundary(line.len().saturating_sub(300))..];
        Self { detail: (!end.is_empty()).then(|| end.into()), ..self }
    }
}

impl std::fmt::Display for Failure {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&self.cause)?;
        self.detail.iter().try_for_each(|detail| write!(f, ": {detail}"))
    }
}

/// The largest draft, with as much again for a model's reasoning.
pub(super) const ANSWER_BYTES: usize = 2 * critroom_engine::limits::BODY_BYTES;
