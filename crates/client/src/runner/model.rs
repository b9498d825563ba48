//! An agent that is a model behind an OpenAI-compatible chat endpoint.

use std::time::Duration;

use critroom_engine::wire::Turn;
use serde_json::json;
use url::Url;

use super::{Agent, Answer, Attempt, Failure, Pause, Question, agent::ANSWER_BYTES, completion::Completion, context};
use crate::{
    api::{http_for, retry_after},
    error::root_cause,
};

/// The pause after an endpoint could not be reached.
const PAUSE: Duration = Duration::from_secs(1);

pub struct Model {
    name: String,
    url: Url,
    key: Option<String>,
}

impl Model {
    /// `endpoint` is the API's base, the whole address of its `chat/completions`, or a host alone, which means `/v1`.
    pub fn new(name: String, endpoint: Url, key: Option<String>) -> Self {
        let mut url = endpoint;
        let base = url.path().trim_end_matches('/').trim_end_matches("/chat/completions");
        let base = if url.path() == "/" { "/v1" } else { base };
        url.set_path(&format!("{base}/chat/completions"));
        Self { name, url, key }
    }

    async fn complete(&self, prompt: &str) -> Result<Completion, Failure> {
        let lost = |error: reqwest::Error| Failure {
            pause: Pause::Asked(PAUSE),
            ..Failure::new("the endpoint could not be reached").saying(&root_cause(&error))
        };
        let body = json!({ "model": self.name, "messages": [{ "role": "user", "content": prompt }], "stream": false });
        let mut request = http_for(&self.url).post(self.url.clone()).json(&body);
        if let Some(key) = &self.key {
            request = request.bearer_auth(key);
        }
        let mut response = request.send().await.map_err(lost)?;
        let in_ms = response.headers().get("retry-after-ms").and_then(|value| value.to_str().ok()?.parse().ok());
        let (status, asked_for) = (response.status(), in_ms.map(Duration::from_millis).or(retry_after(&response)));
        let mut body = Vec::new();
        while let Some(chunk) = response.chunk().await.map_err(lost)? {
            body.extend(chunk);
            // JSON may spend six bytes on a character.
            if body.len() > 6 * ANSWER_BYTES {
                return Err(Failure::new("the endpoint's answer had no end"));
            }
        }
        Ok(Completion::new(status, asked_for, String::from_utf8_lossy(&body).into_owned()))
    }
}

impl Agent for Model {
    async fn answer(&self, _: &Turn, question: &Question) -> Attempt {
        let completion = match self.complete(&question.text).await {
            Ok(completion) => completion,
            Err(failure) => return Err(failure).into(),
        };
        let answer = completion.text(self.key.as_deref()).and_then(|text| {
            let Some(read) = context::cut_to(&completion.json["usage"], &question.text) else {
                return Ok(Answer::Text(text));
            };
            let sent = question.text.len();
            let advice = format!("it read {read} tokens of {sent} bytes. Give the model a larger context.");
            Err(Failure::new("the endpoint cut the prompt short").explained_by(&advice))
        });
        Attempt { answer, tokens: completion.tokens() }
    }
}

#[cfg(test)]
mod tests {
    use super::Model;

    #[test]
    fn an_endpoint_may_be_a_host_a_base_or_the_whole_address() {
        for given in ["http://h", "http://h/v1", "http://h/v1/", "http://h/v1/chat/completions"] {
            let model = Model::new("m".into(), given.parse().unwrap(), None);
            assert_eq!(model.url.as_str(), "http://h/v1/chat/completions");
        }
    }
}
