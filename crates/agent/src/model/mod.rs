//! Asking a model, in either provider's protocol. Every answer is streamed.

mod anthropic;
mod copied;
mod openai;
mod written;

use std::sync::OnceLock;
use std::time::Duration;

use docent_model::text::{quote, quote_up_to};
use docent_model::{Code, Error, Json, Result};
use eventsource_stream::Eventsource;
use futures_util::StreamExt;
use reqwest::{Client, RequestBuilder, Response};
use serde::{Deserialize, Serialize};

use crate::report::{Event, Listener};

const RETRIES: u32 = 3;
const FIRST_PAUSE: Duration = Duration::from_millis(500);
/// A provider that asks for a longer pause is not waited for.
const MOST_PAUSE: Duration = Duration::from_secs(60);
const MOST_OUTPUT_TOKENS: u32 = 8192;
/// For a server that passes over that limit. Each token comes in an event of its own.
const MOST_STREAM_BYTES: usize = 16 << 20;

#[derive(Clone, Serialize, Deserialize)]
pub enum Message {
    User(String),
    Assistant { text: String, calls: Vec<ToolCall> },
    Result { id: String, text: String, is_error: bool },
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct ToolCall {
    pub id: String,
    pub name: String,
    /// Text, where it was no JSON.
    pub arguments: Json,
}

pub struct Offer {
    pub name: String,
    pub description: String,
    pub schema: Json,
}

pub struct Prompt<'a> {
    pub system: &'a str,
    pub messages: &'a [Message],
    pub tools: &'a [Offer],
}

pub struct Reply {
    pub text: String,
    pub calls: Vec<ToolCall>,
    pub usage: Usage,
}

#[derive(Clone, Copy, Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Usage {
    pub model_calls: u32,
    pub input_tokens: u64,
    pub output_tokens: u64,
}

/// A reply as far as it has come.
#[derive(Default)]
struct Draft {
    text: String,
    /// Each with its place in the stream, and its arguments as text.
    calls: Vec<(u64, ToolCall, String)>,
    usage: Usage,
    is_whole: bool,
}

struct Protocol {
    url: fn(Option<&str>) -> String,
    authorize: fn(RequestBuilder, Option<&str>) -> RequestBuilder,
    body: fn(&str, &Prompt) -> Json,
    /// Takes one event's data.
    read: fn(&mut Draft, &Json),
}

struct Failure {
    error: Error,
    /// With how long the provider has asked to wait, if it has.
    retry: Option<Option<Duration>>,
}

pub struct Model {
    protocol: &'static Protocol,
    name: String,
    url: String,
    key: Option<String>,
    client: OnceLock<reqwest::Result<Client>>,
}

impl Message {
    /// All of it, calls too.
    pub fn text(&self) -> String {
        match self {
            Message::User(text) | Message::Result { text, .. } => text.clone(),
            Message::Assistant { text, calls } => {
                calls.iter().fold(text.clone(), |text, call| format!("{text} {} {}", call.name, call.arguments))
            }
        }
    }
}

impl ToolCall {
    /// Its name and arguments as a provider takes them back. Neither takes what is malformed.
    fn well_formed(&self) -> (String, Json) {
        let name: String =
            self.name.chars().filter(|own| own.is_ascii_alphanumeric() || "_-".contains(*own)).take(64).collect();
        let arguments = Some(self.arguments.clone()).filter(Json::is_object).unwrap_or_else(|| serde_json::json!({}));
        (if name.is_empty() { "unknown".to_owned() } else { name }, arguments)
    }
}

impl Prompt<'_> {
    /// About how many tokens it is.
    pub fn size(&self) -> u64 {
        let tools = self.tools.iter().map(|tool| tool.description.len() + tool.schema.to_string().len());
        (tools.chain(self.messages.iter().map(|message| message.text().len())).sum::<usize>() + self.system.len())
            as u64
            / 4
    }
}

impl Usage {
    pub fn tokens(self) -> u64 {
        self.input_tokens.saturating_add(self.output_tokens)
    }

    pub fn add(&mut self, other: Usage) {
        self.model_calls += other.model_calls;
        self.input_tokens = self.input_tokens.saturating_add(other.input_tokens);
        self.output_tokens = self.output_tokens.saturating_add(other.output_tokens);
    }
}

impl Draft {
    fn start_call(&mut self, place: u64, id: &Json, name: &Json) {
        let [id, name] = [id, name].map(|text| text.as_str().unwrap_or_default().to_owned());
        self.calls.push((place, ToolCall { id, name, arguments: Json::Null }, String::new()));
    }

    fn add_arguments(&mut self, place: u64, part: &Json) {
        if let Some((.., arguments)) =
            self.calls.iter_mut().rfind(|(own, ..)| *own == place).filter(|_| !part.is_null())
        {
            arguments.push_str(&docent_model::text::bare(part));
        }
    }

    fn finish(self, prompt: &Prompt, listener: Listener) -> Reply {
        let read = |(_, call, arguments): (u64, ToolCall, String)| ToolCall {
            arguments: written::arguments(&arguments),
            ..call
        };
        let (mut text, mut calls) =
            (written::without_thoughts(&self.text), self.calls.into_iter().map(read).collect::<Vec<_>>());
        if calls.is_empty() && !prompt.tools.is_empty() {
            (text, calls) = written::calls(&text, prompt.tools);
        }
        if text != self.text.trim() {
            listener(Event::Reset);
            listener(Event::Text(&text));
        }
        for (index, call) in calls.iter_mut().enumerate().filter(|(_, call)| call.id.is_empty()) {
            call.id = format!("call_{}_{index}", prompt.messages.len());
        }
        // Some local servers count nothing.
        let estimate = Usage { model_calls: 1, input_tokens: prompt.size(), output_tokens: self.text.len() as u64 / 4 };
        Reply {
            text,
            calls,
            usage: if self.usage.tokens() == 0 { estimate } else { Usage { model_calls: 1, ..self.usage } },
        }
    }
}

impl Model {
    /// `name` is `openai:NAME` or `anthropic:NAME`.
    pub fn new(name: &str, url: Option<&str>, key: Option<&str>) -> Result<Self> {
        let (protocol, name) = match name.split_once(':').filter(|(_, name)| !name.is_empty()) {
            Some(("openai", name)) => (&openai::PROTOCOL, name),
            Some(("anthropic", name)) => (&anthropic::PROTOCOL, name),
            _ => {
                return Err(Error::invalid(format!(
                    "DOCENT_MODEL is openai:NAME or anthropic:NAME, not {}.",
                    quote(name)
                )));
            }
        };
        let url = (protocol.url)(url.map(|url| url.trim_end_matches('/')));
        if !reqwest::Url::parse(&url).is_ok_and(|url| matches!(url.scheme(), "http" | "https")) {
            return Err(Error::invalid("DOCENT_MODEL_URL is like http://127.0.0.1:11434/v1."));
        }
        Ok(Self { protocol, name: name.to_owned(), url, key: key.map(str::to_owned), client: OnceLock::new() })
    }

    pub async fn complete(&self, prompt: &Prompt<'_>, listener: Listener<'_>) -> Result<Reply> {
        let body = (self.protocol.body)(&self.name, prompt).to_string();
        let mut failures = 0;
        loop {
            let mut draft = Draft::default();
            let Err(Failure { error, retry }) = self.attempt(&body, &mut draft, listener).await else {
                return Ok(draft.finish(prompt, listener));
            };
            if !draft.text.is_empty() {
                listener(Event::Reset);
            }
            match retry.map(|asked| asked.unwrap_or(FIRST_PAUSE * (1 << failures))) {
                Some(pause) if pause > MOST_PAUSE => return Err(Error::later(&error.message, pause)),
                Some(pause) if failures < RETRIES => tokio::time::sleep(pause).await,
                _ => return Err(error),
            }
            failures += 1;
        }
    }

    async fn attempt(&self, body: &str, draft: &mut Draft, listener: Listener<'_>) -> Result<(), Failure> {
        let broken = |why: String| Failure {
            error: Error::new(Code::Unavailable, format!("The model's server {why}.")),
            retry: Some(None),
        };
        // A redirect could lead the key anywhere.
        let build = || {
            Client::builder()
                .redirect(reqwest::redirect::Policy::none())
                .connect_timeout(Duration::from_secs(10))
                .build()
        };
        let client = self
            .client
            .get_or_init(build)
            .as_ref()
            .map_err(|error| Failure { error: Error::internal(error), retry: None })?;
        let request = client.post(&self.url).header("content-type", "application/json").body(body.to_owned());
        let sent = (self.protocol.authorize)(request, self.key.as_deref()).send().await;
        let response = sent.map_err(|_| broken("cannot be reached. Check DOCENT_MODEL_URL".to_owned()))?;
        if !response.status().is_success() {
            return Err(self.refusal(response).await);
        }
        let chunks =
            futures_util::stream::try_unfold((response, 0), async |(mut response, bytes): (Response, usize)| {
                let chunk = if bytes > MOST_STREAM_BYTES { None } else { response.chunk().await? };
                Ok::<_, reqwest::Error>(
                    chunk.map(|chunk| (chunk.len(), chunk)).map(|(more, chunk)| (chunk, (response, bytes + more))),
                )
            });
        let mut events = std::pin::pin!(chunks.eventsource());
        while let Some(Ok(event)) = events.next().await {
            let (data, told) = (event.data.parse::<Json>().unwrap_or_default(), draft.text.len());
            if data.get("error").is_some_and(|error| !error.is_null()) {
                return Err(broken(format!("broke off: {}", self.said(&data))));
            }
            draft.is_whole |= event.data == "[DONE]";
            (self.protocol.read)(draft, &data);
            if draft.text.len() > told {
                listener(Event::Text(&draft.text[told..]));
            }
        }
        if draft.is_whole { Ok(()) } else { Err(broken("ended its stream too early".to_owned())) }
    }

    fn said(&self, body: &Json) -> String {
        let message = body["error"]["message"].as_str().or(body["error"].as_str()).unwrap_or_default();
        quote_up_to(
            &self.key.iter().filter(|key| !key.is_empty()).fold(message.to_owned(), |text, key| text.replace(key, "…")),
            300,
        )
    }

    /// Both providers' own clients try again after a 408, a 409, a 429 or a 5xx, unless a header says otherwise.
    async fn refusal(&self, response: Response) -> Failure {
        let (status, headers) = (response.status().as_u16(), response.headers().clone());
        let header = |name: &str| headers.get(name).and_then(|value| value.to_str().ok());
        let number = |name: &str| header(name)?.trim().parse::<f64>().ok();
        let pause = number("retry-after-ms").map(|ms| ms / 1000.0).or(number("retry-after"));
        let body: Json = serde_json::from_slice(&response.bytes().await.unwrap_or_default()).unwrap_or_default();
        // No wait brings a spent quota back.
        let is_passing = matches!(status, 408 | 409 | 429 | 500..) && body["error"]["code"] != "insufficient_quota";
        let retry = header("x-should-retry").map_or(is_passing, |says| says == "true");
        let hint = match status {
            401 | 403 => " Check DOCENT_MODEL_KEY.",
            404 => " Check DOCENT_MODEL and DOCENT_MODEL_URL.",
            _ => "",
        };
        let code = if status == 429 && is_passing { Code::RateLimited } else { Code::Unavailable };
        let error = Error::new(code, format!("The model's server answered {status}: {}.{hint}", self.said(&body)));
        Failure { error, retry: retry.then(|| pause.and_then(|seconds| Duration::try_from_secs_f64(seconds).ok())) }
    }
}
