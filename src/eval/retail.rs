//! tau2-bench's retail tasks: the same model plays the customer, and serves them once through Docent and once with plain tools.

use std::path::Path;

use docent_agent::Ask;
use docent_agent::model::{Message, Offer, Prompt, Reply};
use docent_engine::Engine;
use docent_model::text::bare;
use docent_model::{Error, Json, JsonMap, Result};
use serde_json::json;

use super::{Bench, HEADING, Tally, Trial, previews};
use crate::commands::as_owner;
use crate::store;
use crate::terminal::print;

const APP: &str = "retail";
const MOST_TURNS: usize = 20;
const MOST_STEPS: usize = 16;
const GREETING: &str = "Hello. How can I help you today?";
const CUSTOMER: &str = "You are a customer writing to a shop's service desk, one short message at a time. Tell only what is asked, \
    and invent nothing. When you are shown changes that you agree with, start your message with CONFIRM. When all is done, \
    or nothing more can be, write only STOP. Your situation:";

fn read(folder: &Path, name: &str) -> Result<String> {
    std::fs::read_to_string(folder.join(name))
        .map_err(|error| Error::invalid(format!("Cannot read {name} in {}: {error}.", folder.display())))
}

fn items(list: &Json) -> &[Json] {
    list.as_array().map_or(&[], Vec::as_slice)
}

async fn run_action(engine: &Engine, action: &str, parameters: Json) -> Result<Json> {
    let arguments = json!({"app": APP, "action": action, "parameters": parameters, "dryRun": false});
    Ok(json!(as_owner(engine, "run_action", arguments).await?)["output"].take())
}

/// `12` and `12.0` are the same amount.
fn in_cents(json: &Json) -> Json {
    match json {
        Json::Number(number) => json!((number.as_f64().unwrap_or_default() * 100.0).round() as i64),
        Json::Array(list) => list.iter().map(in_cents).collect(),
        Json::Object(map) => map.iter().map(|(key, value)| (key.clone(), in_cents(value))).collect(),
        other => other.clone(),
    }
}

/// Every order and user must be as expected or, where nothing is expected, as it was.
async fn is_right(engine: &Engine, start: &Json, expected: &Json) -> Result<bool> {
    for (kind, key) in [("order", "orders"), ("user", "users")] {
        for (id, was) in start[key].as_object().into_iter().flatten() {
            let found = run_action(engine, &format!("get_{kind}_details"), json!({format!("{kind}_id"): id})).await?;
            if in_cents(&found) != in_cents(expected[key].get(id).unwrap_or(was)) {
                return Ok(false);
            }
        }
    }
    Ok(true)
}

/// Each action as a tool of its own, which saves at once.
async fn plain_tools(engine: &Engine) -> Result<Vec<Offer>> {
    let tool = |action: &Json| {
        let parameter = |own: &Json| {
            let mut schema = json!({"type": "string", "description": own.get("description").unwrap_or(&own["name"])});
            own.get("choices").into_iter().for_each(|choices| schema["enum"] = choices.clone());
            (bare(&own["name"]), if own["list"] == true { json!({"type": "array", "items": schema}) } else { schema })
        };
        let parameters = items(&action["parameters"]);
        let required: Vec<&Json> =
            parameters.iter().filter(|own| own["required"] == true).map(|own| &own["name"]).collect();
        let schema = json!({"type": "object", "properties": parameters.iter().map(parameter).collect::<JsonMap>(), "required": required});
        Offer {
            name: bare(&action["name"]),
            description: format!("{}. {}", bare(&action["label"]), bare(&action["description"])),
            schema,
        }
    };
    Ok(items(&json!(as_owner(engine, "describe_app", json!({"app": APP})).await?)["actions"])
        .iter()
        .map(tool)
        .collect())
}

enum Desk {
    /// With the previews that wait for the customer's word.
    Docent(Vec<String>),
    Plain(Vec<Offer>, Vec<Message>),
}

impl Desk {
    async fn answer(&mut self, trial: &mut Trial<'_>, policy: &str, message: String) -> Result<String> {
        let (tools, messages) = match self {
            Desk::Plain(tools, messages) => (tools, messages),
            Desk::Docent(waiting) => {
                let confirm = message.starts_with("CONFIRM").then(|| waiting.clone());
                let ask = Ask {
                    message: Some(message),
                    app: Some(APP.to_owned()),
                    confirm,
                    briefing: policy.to_owned(),
                    ..Ask::default()
                };
                let report = trial.ask(ask).await?;
                *waiting = previews(&report);
                return Ok(report
                    .changes
                    .iter()
                    .fold(report.reply.clone(), |reply, change| format!("{reply}\n{}", bare(&change["summary"]))));
            }
        };
        messages.push(Message::User(message));
        for _ in 0..MOST_STEPS {
            let Reply { text, calls, usage } =
                trial.bench.assistant.model()?.complete(&Prompt { system: policy, messages, tools }, &|_| {}).await?;
            trial.tally.usage.add(usage);
            trial.tally.tool_calls += calls.len();
            messages.push(Message::Assistant { text: text.clone(), calls: calls.clone() });
            if calls.is_empty() {
                return Ok(text);
            }
            for call in calls {
                let outcome = run_action(&trial.engine, &call.name, call.arguments).await;
                let (is_error, text) =
                    (outcome.is_err(), outcome.map_or_else(|error| error.message.clone(), |output| bare(&output)));
                messages.push(Message::Result { id: call.id, text, is_error });
            }
        }
        Ok(String::new())
    }

    /// The customer's tokens are not counted.
    async fn serve(mut self, trial: &mut Trial<'_>, policy: &str, task: &Json) -> Result<()> {
        let (system, mut heard) =
            (format!("{CUSTOMER} {}", task["instruction"]), vec![Message::User(GREETING.to_owned())]);
        for _ in 0..MOST_TURNS {
            let said = trial
                .bench
                .assistant
                .model()?
                .complete(&Prompt { system: &system, messages: &heard, tools: &[] }, &|_| {})
                .await?
                .text;
            if said.is_empty() || said.trim_matches(|own: char| !own.is_alphanumeric()) == "STOP" {
                break;
            }
            let reply = self.answer(trial, policy, said.clone()).await?;
            heard.extend([
                Message::Assistant { text: said, calls: Vec::new() },
                Message::User(format!("Desk: {reply}")),
            ]);
        }
        Ok(())
    }
}

pub async fn run(bench: &Bench<'_>, folder: &Path) -> Result<()> {
    let json = |name: &str| {
        read(folder, name)?.parse::<Json>().map_err(|error| Error::invalid(format!("{name} is no JSON: {error}.")))
    };
    let (start, tasks, expected, policy) =
        (json("db.json")?, json("tasks.json")?, json("expected.json")?, read(folder, "policy.md")?);
    let scratch = tempfile::tempdir().map_err(Error::internal)?;
    let template = scratch.path().join("template.db");
    store::open(bench.store)?.0.back_up(&template).await?;
    let fresh = bench.trial(Some(&template))?;
    if !fresh.engine.has_app(APP)? || !is_right(&fresh.engine, &start, &Json::Null).await? {
        return Err(Error::invalid(
            "This store has no retail app as db.json has it. Run examples/retail/install on a new store first.",
        ));
    }
    fresh.end(true).await?;
    print(HEADING);
    let mut tallies = [("Docent", Tally::default()), ("Plain tools", Tally::default())];
    for task in items(&tasks).iter().take(bench.options.first.unwrap_or(usize::MAX)) {
        for (index, (name, all)) in tallies.iter_mut().enumerate() {
            let mut trial = bench.trial(Some(&template))?;
            let desk = if index == 0 {
                Desk::Docent(Vec::new())
            } else {
                Desk::Plain(plain_tools(&trial.engine).await?, Vec::new())
            };
            desk.serve(&mut trial, &policy, task).await?;
            let has_passed = is_right(&trial.engine, &start, &expected[bare(&task["id"])]).await?;
            let tally = trial.end(has_passed).await?;
            tally.print(&format!("{}, {name}", bare(&task["id"])));
            all.add(tally);
        }
    }
    tallies.iter().for_each(|(name, all)| all.print(&format!("**{name}**")));
    Ok(())
}
