//! The calls that a small model copies from a search, dropping an argument on the way.

use docent_model::Json;
use docent_model::text::{bare, fold};

use super::ToolCall;

/// These say what is to be done, and are never examples.
const NAMING: [&str; 2] = ["path", "action"];

impl ToolCall {
    /// Where it is a part of just one printed call, the rest is put back. A search prints examples in place of the
    /// values that a request lacks, so nothing is put back unless the request states every value in it.
    pub fn complete_from(&mut self, printed: &[Json], request: &str) {
        let Some(given) = self.arguments.as_object().filter(|given| given.len() > 1) else { return };
        let is_copied = |call: &&Json| {
            call["tool"] == *self.name && given.iter().all(|(name, value)| call["arguments"][name] == *value)
        };
        let [only] = printed.iter().filter(is_copied).collect::<Vec<_>>()[..] else { return };
        let request = fold(request);
        // A number or an id stays in one piece, so that 99 is not found in 35.99.
        let words = request.split_whitespace().map(|word| word.trim_matches(|own: char| !own.is_alphanumeric()));
        let words: Vec<&str> = words.map(|word| word.trim_end_matches("'s")).collect();
        let is_grounded = |(name, value): (&String, &Json)| {
            given.contains_key(name) || NAMING.contains(&name.as_str()) || is_stated(value, &words)
        };
        if only["arguments"].as_object().is_some_and(|all| all.iter().all(is_grounded)) {
            self.arguments = only["arguments"].clone();
        }
    }
}

fn is_stated(value: &Json, words: &[&str]) -> bool {
    match value {
        Json::Array(items) => items.iter().all(|item| is_stated(item, words)),
        Json::Object(values) => values.values().all(|value| is_stated(value, words)),
        plain => {
            let text = fold(&bare(plain));
            let wanted: Vec<&str> = text.split_whitespace().collect();
            !wanted.is_empty() && words.windows(wanted.len()).any(|some| some == wanted)
        }
    }
}
