//! `POST /embeddings`. A failure is not tried again, since the search can go on by words.

use std::sync::OnceLock;
use std::time::Duration;

use docent_model::{Code, Error, Result};
use docent_source::Embedder;
use reqwest::Client;
use serde::Deserialize;
use serde_json::json;

const TIME: Duration = Duration::from_secs(20);
/// A text's start says what it is about, and small models take little more.
const MOST_BYTES: usize = 1200;

pub struct Endpoint {
    name: String,
    model: String,
    url: String,
    key: Option<String>,
    client: OnceLock<reqwest::Result<Client>>,
}

#[derive(Deserialize)]
struct Answer {
    data: Vec<Item>,
}

#[derive(Deserialize)]
struct Item {
    index: usize,
    embedding: Vec<f32>,
}

fn failed(why: impl std::fmt::Display) -> Error {
    Error::new(Code::Unavailable, format!("The embedding endpoint failed: {why}."))
}

impl Endpoint {
    pub fn new(model: &str, url: Option<&str>, key: Option<&str>) -> Self {
        let url = format!("{}/embeddings", url.unwrap_or("https://api.openai.com/v1").trim_end_matches('/'));
        Self {
            name: format!("openai:{model}"),
            model: model.to_owned(),
            url,
            key: key.map(str::to_owned),
            client: OnceLock::new(),
        }
    }
}

impl Embedder for Endpoint {
    fn name(&self) -> &str {
        &self.name
    }

    fn embed(&self, texts: &[&str]) -> Result<Vec<Vec<f32>>> {
        let build = || Client::builder().timeout(TIME).redirect(reqwest::redirect::Policy::none()).build();
        let client = self.client.get_or_init(build).as_ref().map_err(failed)?;
        // An empty input is an error there.
        let input: Vec<&str> = texts
            .iter()
            .map(|text| if text.is_empty() { " " } else { &text[..text.floor_char_boundary(MOST_BYTES)] })
            .collect();
        let body = json!({"model": self.model, "input": input, "encoding_format": "float"});
        let mut request = client.post(&self.url).header("content-type", "application/json").body(body.to_string());
        if let Some(key) = &self.key {
            request = request.bearer_auth(key);
        }
        let exchange = async { request.send().await?.error_for_status()?.bytes().await };
        let answer =
            tokio::runtime::Handle::current().block_on(exchange).map_err(|error| failed(error.without_url()))?;
        let mut items = serde_json::from_slice::<Answer>(&answer).map_err(failed)?.data;
        items.sort_by_key(|item| item.index);
        Ok(items.into_iter().map(|item| item.embedding).collect())
    }
}
