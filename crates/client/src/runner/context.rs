//! Tells from an endpoint's count of tokens that it cut the prompt to fit the model's context.

use serde_json::Value;

/// A prompt of this size fits the smallest context in use.
const ALWAYS_FITS_BYTES: usize = 4096;
/// No context is this small, so a lower count is of something else, such as the tokens that were not cached.
const LEAST_CONTEXT: u64 = 128;
/// How far a server's own tokens move a cut prompt's count from the size of its context.
const SLACK: u64 = 8;

/// The tokens that the endpoint says it read, if they are too few to have been all of `prompt`.
pub(super) fn cut_to(usage: &Value, prompt: &str) -> Option<u64> {
    let read = tokens_read(usage).filter(|&read| read >= LEAST_CONTEXT && prompt.len() > ALWAYS_FITS_BYTES)?;
    let far_too_few = read < least_tokens(prompt) * 2 / 3;
    let fills_a_context = (10..=21).any(|power| read.abs_diff(1 << power) <= SLACK) && read < prompt.len() as u64 / 4;
    (far_too_few || fills_a_context).then_some(read)
}

fn tokens_read(usage: &Value) -> Option<u64> {
    let count = |path: &&str| usage.pointer(path)?.as_u64();
    let given = ["/prompt_tokens", "/input_tokens"].iter().find_map(count)?;
    // Anthropic counts cached tokens beside the prompt's, and most others among them, which a larger number cannot be.
    let beside = ["/cache_read_input_tokens", "/cache_creation_input_tokens"].iter().filter_map(count);
    let among = ["/prompt_tokens_details/cached_tokens", "/prompt_cache_hit_tokens", "/cached_tokens"];
    let among = among.iter().filter_map(count).filter(|&cached| cached > given).max();
    Some(given.saturating_add(beside.fold(0, u64::saturating_add).max(among.unwrap_or(0))))
}

/// Tokenisers split at spaces, so a word is at least one token. Rules and padding may cost next to nothing.
fn least_tokens(text: &str) -> u64 {
    let tokens = |word: &str| {
        let bytes: usize = word.chars().filter(|c| c.is_alphanumeric()).map(char::len_utf8).sum();
        // The longest common tokens have about twelve bytes, in any script.
        if bytes == 0 { 0 } else { (bytes as u64 / 12).max(1) }
    };
    text.split_whitespace().map(tokens).sum()
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::cut_to;

    fn is_cut(usage: &Value, line: &str) -> bool {
        cut_to(usage, &line.repeat(60_000 / line.len())).is_some()
    }

    const ENGLISH: &str = "Check that the dashboard is green before going on.\n";

    #[test]
    fn a_count_far_below_the_prompt_or_at_a_contexts_size_is_a_cut() {
        for read in [500, 2050, 4096, 6000, 8190] {
            assert!(is_cut(&json!({ "prompt_tokens": read }), ENGLISH), "{read}");
        }
        assert!(is_cut(&json!({ "prompt_tokens": 3000 }), "请在周五之前提交预算报告。"));
        let cached = json!({ "prompt_tokens": 5000, "prompt_tokens_details": { "cached_tokens": 4900 } });
        assert!(is_cut(&cached, ENGLISH));
    }

    #[test]
    fn an_endpoint_that_caches_tokenises_tightly_or_reports_nothing_is_believed() {
        for usage in [
            json!(null),
            json!({ "total_tokens": 900 }),
            json!({ "prompt_tokens": 0 }),
            json!({ "prompt_tokens": 12 }),
            json!({ "prompt_tokens": 7500 }),
            json!({ "prompt_tokens": 16_384 }),
            json!({ "prompt_tokens": 300, "cache_read_input_tokens": 12_000 }),
            json!({ "prompt_tokens": 300, "prompt_tokens_details": { "cached_tokens": 12_000 } }),
        ] {
            assert!(!is_cut(&usage, ENGLISH), "{usage}");
        }
        assert!(!is_cut(
            &json!({ "prompt_tokens": 2500 }),
            &format!("| a {} | {} |\n", " ".repeat(60), "-".repeat(60))
        ));
    }
}
