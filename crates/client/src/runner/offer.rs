//! The way from what an agent wrote to a post: the answer is found, read and vetted.

use critroom_engine::{
    Code, Message, Refusal,
    message::Usage,
    read,
    wire::{Ack, Post, Turn},
};

use super::{Answer, Progress, Question, mark::Framed, revision::Reviewed, vet};
use crate::{Error, SeatApi};

/// One try's chance to post.
pub(super) struct Offer<'a> {
    pub(super) seat: &'a SeatApi,
    pub(super) turn: &'a Turn,
    /// As the room gave it.
    pub(super) prompt: &'a str,
    pub(super) question: &'a Question,
    /// What stood after the last try's marked answer.
    pub(super) followed: &'a str,
    pub(super) usage: Option<Usage>,
    pub(super) needs_body: bool,
}

impl Offer<'_> {
    /// Posts an answer, unless it is refused here or by the room.
    pub(super) async fn post(&self, answer: &Answer, report: &(impl Fn(Progress<'_>) + Sync)) -> Result<Ack, Error> {
        let Self { seat, turn, prompt, usage, .. } = *self;
        let about = Some(turn.about);
        let Framed { before, answer, after } = match answer {
            Answer::Built(post) => return seat.post(Post { about, usage, ..*post.clone() }).await,
            Answer::Text(output) => self.frame(output).map_err(Error::Refused)?,
        };
        let post = Post { text: Some(answer.into()), about, usage, ..Post::default() };
        let reading = match read::post(&post) {
            Ok(reading) => reading,
            Err(refusal) if refusal.code == Code::TooLarge => return Err(Error::Refused(refusal)),
            // The room's own refusal has a hint that is filled in for this turn.
            Err(refusal) => return Err(seat.preview(&post).await.err().unwrap_or(Error::Refused(refusal))),
        };
        vet::require_fit(&reading, answer, turn, prompt, self.needs_body).map_err(Error::Refused)?;
        vet::require_no_second_thoughts(&reading.message, after, self.followed).map_err(Error::Refused)?;
        if let (Message::Draft(draft), Some(body)) = (&reading.message, &reading.body) {
            Reviewed::fetch(seat, turn).await?.require_whole(draft, body).map_err(Error::Refused)?;
        }
        let passages = [before].into_iter().chain(reading.left_out.iter().map(String::as_str)).chain([after]);
        let has_words = |passage: &&str| passage.contains(|c: char| !c.is_whitespace() && c != '`');
        let passages: Vec<String> = passages.filter(has_words).map(|passage| passage.trim().into()).collect();
        if !passages.is_empty() {
            report(Progress::LeftOut { turn, passages: &passages });
        }
        seat.post(post).await
    }

    /// The answer in `output`, if one can be told from the prompt and from whatever else the agent said.
    pub(super) fn frame<'a>(&self, output: &'a str) -> Result<Framed<'a>, Refusal> {
        let framed = self.question.mark.frame(output, self.prompt);
        vet::require_no_echo(framed.as_ref().map_or(output, |framed| framed.answer), self.prompt)?;
        framed
    }
}
