//! The built-in agent, against a scripted server that speaks both providers' protocols.

mod asking;
mod commands;
mod memory;
mod providers;
mod retrieval;

use crate::support::*;

const PROVIDERS: [&str; 2] = ["openai", "anthropic"];

pub struct Scripted {
    pub model: StandIn,
    pub docent: Docent,
}

impl std::ops::Deref for Scripted {
    type Target = Client;

    fn deref(&self) -> &Client {
        &self.docent
    }
}

impl Scripted {
    pub fn shop(provider: &str) -> Self {
        Self::shop_with(provider, &[])
    }

    pub fn shop_with(provider: &str, settings: &[(&str, &str)]) -> Self {
        Self::on(Store::new(), "shop", provider, settings)
    }

    pub fn on(mut store: Store, app: &str, provider: &str, settings: &[(&str, &str)]) -> Self {
        let model = StandIn::start("model", &[]);
        store.set(&[
            ("DOCENT_MODEL", &format!("{provider}:any")),
            ("DOCENT_MODEL_URL", &model.url),
            ("DOCENT_MODEL_KEY", "standin-key"),
        ]);
        store.set(settings);
        Self { model, docent: Docent::on(store, app, if app == "shop" { &["--demo"] } else { &[] }) }
    }

    pub fn script(&self, turns: impl IntoIterator<Item = Json>) {
        self.model.control("POST", "script", turns.into_iter().collect());
    }

    /// What the model has been sent since this was last asked.
    pub fn prompts(&self) -> Vec<Json> {
        items(&self.model.control("GET", "requests", Json::Null)).to_vec()
    }

    #[track_caller]
    fn ask(&self, body: Json, turns: impl IntoIterator<Item = Json>) -> Json {
        self.script(turns);
        let reply = self.post("/api/fastapp-agent", &body);
        assert_eq!(reply.status, 200, "{}", reply.body);
        reply.json()
    }

    /// Each event's name and data.
    fn stream(&self, body: Json, turns: impl IntoIterator<Item = Json>) -> Vec<(String, Json)> {
        self.script(turns);
        let reply = self.send("POST", "/api/fastapp-agent", &[("accept", "text/event-stream")], &body.to_string());
        let event = |text: &str| {
            let (name, data) = text.strip_prefix("event: ")?.split_once("\ndata: ")?;
            Some((name.to_owned(), data.parse().unwrap()))
        };
        reply.body.split("\n\n").filter_map(event).collect()
    }

    fn price(&self) -> Json {
        self.record("product", "PROD-002")["price"].take()
    }
}

pub fn calling(name: &str, arguments: Json) -> Json {
    json!({"calls": [{"name": name, "arguments": arguments}]})
}

pub fn saying(text: &str) -> Json {
    json!({"text": text})
}

fn repricing(price: &str) -> Json {
    json!({"app": "shop", "object": "product", "id": "PROD-002", "data": {"price": price}})
}

fn offered(prompt: &Json) -> Vec<&str> {
    let tools = prompt["tools"].as_array().into_iter().flatten();
    tools.map(|tool| text(tool.get("name").unwrap_or(&tool["function"]["name"]))).collect()
}

fn system(prompt: &Json) -> &str {
    text(prompt.get("system").unwrap_or(&prompt["messages"][0]["content"]))
}
