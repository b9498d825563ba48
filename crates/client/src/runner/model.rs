//! An agent that is a model behind an OpenAI-compatible chat endpoint.

use std::time::Duration;

use critroom_engine::wire::Turn;
use reqwest::StatusCode;
use serde_json::{Value, json};
use url::Url;

use super::{Agent, Answer, Attempt, Failure, agent::ANSWER_BYTES};
use crate::{
    api::{http_for, retry_after},
    error::root_cause,
};

/// The pause after an endpoint has failed without saying how long to wait.
const PAUSE: Duration = Duration::from_secs(1);
/// The reasons for stopping that mean a whole answer, in the spellings of the usual servers. Some give none.
const WHOLE: [&str; 6] = ["", "stop", "eos", "eos_token", "end_turn", "stop_sequence"];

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

    async fn complete(&self, prompt: &str) -> Result<Value, Failure> {
        let lost = |error: reqwest::Error| Failure {
            pause: PAUSE,
            ..Failure::new("the endpoint could not be reached").saying(&root_cause(&error))
        };
        let body = json!({ "model": self.name, "messages": [{ "role": "user", "content": prompt }], "stream": false });
        let mut request = http_for(&self.url).post(self.url.clone()).json(&body);
        if let Some(key) = &self.key {
            request = request.bearer_auth(key);
        }
        let mut response = request.send().await.map_err(lost)?;
        let (status, asked_for) = (response.status(), retry_after(&response));
        let mut body = Vec::new();
        while let Some(chunk) = response.chunk().await.map_err(lost)? {
            body.extend(chunk);
            // JSON may spend six bytes on a character.
            if body.len() > 6 * ANSWER_BYTES {
                return Err(Failure::new("the endpoint's answer had no end"));
            }
        }
        let json: Value = serde_json::from_slice(&body).unwrap_or_default();
        if status.is_success() && json["choices"][0].is_object() {
            return Ok(json);
        }
        let cause = match status.is_success() {
            true => "the endpoint's answer was not a chat completion".into(),
            false => format!("the endpoint answered {status}"),
        };
        let said = json["error"]["message"].as_str().map_or_else(|| String::from_utf8_lossy(&body), Into::into);
        let said = self.key.as_ref().map_or_else(|| said.to_string(), |key| said.replace(key, "<key>"));
        let busy = status == StatusCode::TOO_MANY_REQUESTS || status.is_server_error();
        let pause = asked_for.unwrap_or(if busy { PAUSE } else { Duration::ZERO });
        Err(Failure { pause, ..Failure::new(cause).saying(&said) })
    }
}

impl Agent for Model {
    async fn answer(&self, _: &Turn, prompt: &str) -> Attempt {
        match self.complete(prompt).await {
            Ok(completion) => Attempt {
                answer: text(&completion["choices"][0]).map(Answer::Text),
                tokens: tokens(&completion["usage"]),
            },
            Err(failure) => Err(failure).into(),
        }
    }
}

fn text(choice: &Value) -> Result<String, Failure> {
    let reason = choice["finish_reason"].as_str().unwrap_or_default().to_ascii_lowercase();
    if matches!(reason.as_str(), "length" | "max_tokens") {
        return Err(Failure::new("the model stopped at its token limit"));
    }
    if !WHOLE.contains(&reason.as_str()) {
        return Err(Failure::new("the model's answer was cut off").saying(&reason));
    }
    let text = match &choice["message"]["content"] {
        Value::Array(parts) => {
            parts.iter().filter(|part| part["type"] == "text").filter_map(|part| part["text"].as_str()).collect()
        }
        content => content.as_str().unwrap_or_default().to_owned(),
    };
    if text.trim().is_empty() { Err(Failure::new("the model's answer was empty")) } else { Ok(text) }
}

fn tokens(usage: &Value) -> Option<u32> {
    let summed = || Some(usage["prompt_tokens"].as_u64()?.saturating_add(usage["completion_tokens"].as_u64()?));
    usage["total_tokens"].as_u64().or_else(summed).map(|tokens| tokens.try_into().unwrap_or(u32::MAX))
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
