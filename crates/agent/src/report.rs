//! What a request has come to, and the events on its way there.

use docent_model::Json;
use serde::Serialize;
use serde_json::json;

use crate::model::Usage;

#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Report {
    pub reply: String,
    pub conversation: String,
    /// Each `{tool, arguments, outcome}`.
    pub steps: Vec<Json>,
    /// Each as its tool gave it, with its `text`.
    pub changes: Vec<Json>,
    /// Each `{kind, tool, arguments, result}`, straight from a tool.
    pub cards: Vec<Json>,
    pub ui_actions: Vec<Json>,
    pub usage: Usage,
    /// What ended it early: `steps`, `tokens`, `time` or `error`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub stopped: Option<&'static str>,
}

pub enum Event<'a> {
    Text(&'a str),
    /// The text since the last step is void: its stream broke, or it was a call.
    Reset,
    Step(&'a Json),
    Card(&'a Json),
    UiAction(&'a Json),
}

pub type Listener<'a> = &'a (dyn Fn(Event) + Send + Sync);

impl Event<'_> {
    /// Its name in a stream, and its data.
    pub fn parts(&self) -> (&'static str, Json) {
        match *self {
            Event::Text(text) => ("text", json!({"text": text})),
            Event::Reset => ("reset", json!({})),
            Event::Step(step) => ("step", step.clone()),
            Event::Card(card) => ("card", card.clone()),
            Event::UiAction(action) => ("uiAction", action.clone()),
        }
    }
}
