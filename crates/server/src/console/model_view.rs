//! "What the model sees": a screen's exact text and size, and a place to try any tool.

use docent_engine::answer::{Answer, Input};
use docent_engine::catalog::Agent;
use docent_engine::weight;
use docent_model::text::json_line;
use docent_model::{Json, Result};
use maud::{Markup, html};
use serde_json::json;

use super::controls::{Controls, input};
use super::order::{Order, Reply};
use super::parts::{copyable, text};
use super::{Page, Seat};

pub async fn page(seat: &Seat) -> Result<Page> {
    let given = Json::Object(seat.parameters());
    let mut arguments = json!({"path": given["path"].as_str().unwrap_or("/")});
    if given["parameters"].as_object().is_some_and(|parameters| !parameters.is_empty()) {
        arguments["parameters"] = given["parameters"].clone();
    }
    let answer = seat.try_as_model("render_screen", arguments.clone()).await;
    let tools = Agent::everything().tools(seat.caller.reach()).map(|tool| tool.name.to_owned()).collect();
    let inputs =
        [Input { choices: tools, required: true, ..input("tool", "choice", "") }, input("arguments", "object", "")];
    let content = html! {
        p { code { "render_screen " (json_line(&arguments)) } }
        (as_text(answer))
        h3 { "Try a tool" }
        p.quiet { "It runs with your rights. A write is only previewed." }
        form data-order=(Order::new("try_tool", json!({}))) {
            (Controls::default().fields(&inputs, &json!({}), &json!({"tool": "render_screen", "arguments": arguments})))
            button { "Run" }
        }
    };
    Ok(Page::new("What the model sees", "", content).narrow())
}

pub async fn try_tool(seat: &Seat, given: &Json) -> Reply {
    let tool = text(&given["tool"]);
    Reply::dialog(&tool, as_text(seat.try_as_model(&tool, given["arguments"].clone()).await), None)
}

fn as_text(answer: Result<Answer>) -> Markup {
    let text = answer.map_or_else(|error| error.to_string(), |answer| answer.text());
    html! {
        p.quiet { data value=(text.len()) { (text.len()) } " bytes, about " (weight(&text)) " tokens" }
        (copyable("the text", &text))
    }
}
