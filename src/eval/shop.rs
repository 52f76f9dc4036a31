//! The demo's tasks. Their user confirms every preview and, while a task is not done, says twice to go on.

use docent_agent::Ask;
use docent_model::text::{bare, fold, words};
use docent_model::{Error, Json, Result, definition};
use serde::Deserialize;
use serde_json::json;

use super::{Bench, HEADING, Tally, Trial, previews};
use crate::apps;
use crate::commands::as_owner;
use crate::terminal::print;

const TASKS: &str = include_str!("../../examples/shop/tasks.yaml");
const GO_ON: [&str; 2] = ["Go on, and finish what I asked for."; 2];

#[derive(Deserialize)]
struct Task {
    name: String,
    kind: Option<String>,
    phrasings: Vec<String>,
    #[serde(default)]
    says: Vec<String>,
    #[serde(default)]
    touches: Vec<String>,
    #[serde(default)]
    ends: Vec<Json>,
}

impl Task {
    /// As whole words, so that a 4 is not found in 42.
    fn is_said(&self, replies: &str) -> bool {
        let replies = words(&fold(replies));
        self.says.iter().map(|text| words(text)).all(|wanted| replies.windows(wanted.len()).any(|some| some == wanted))
    }

    async fn has_ended(&self, trial: &Trial<'_>) -> bool {
        for end in &self.ends {
            let app = end.get("app").map_or("shop".to_owned(), bare);
            let arguments =
                json!({"app": app, "object": end["object"], "filter": end["filter"], "limit": 1, "count": true});
            if !as_owner(&trial.engine, "list_records", arguments)
                .await
                .is_ok_and(|found| json!(found)["total"] == end["count"])
            {
                return false;
            }
        }
        true
    }

    async fn attempt(&self, bench: &Bench<'_>, phrasing: &str) -> Result<Tally> {
        let (mut trial, mut replies) = (bench.trial(None)?, String::new());
        apps::install_demo(&trial.engine).await?;
        for message in [phrasing].into_iter().chain(GO_ON) {
            let report = trial.ask(Ask { message: Some(message.to_owned()), ..Ask::default() }).await?;
            replies.extend([&report.reply, "\n"]);
            if let changes @ [_, ..] = &previews(&report)[..] {
                let saved = trial.ask(Ask { confirm: Some(changes.to_vec()), ..Ask::default() }).await?.changes;
                let saved = saved.iter().filter(|change| change["status"] == "committed");
                let mut effects = saved.flat_map(|change| change["effects"].as_array().into_iter().flatten());
                if effects.any(|effect| !self.touches.contains(&bare(&effect["object"]))) {
                    break;
                }
            }
            if self.is_said(&replies) && self.has_ended(&trial).await {
                return trial.end(true).await;
            }
        }
        trial.end(false).await
    }
}

pub async fn run(bench: &Bench<'_>) -> Result<()> {
    let (mut tasks, only): (Vec<Task>, _) =
        (serde_json::from_value(definition::parse_document(TASKS)?).map_err(Error::internal)?, &bench.options.only);
    tasks.retain(|task| task.name.contains(only) || task.kind.as_deref().unwrap_or("shop") == only);
    if tasks.is_empty() {
        return Err(Error::invalid(
            "No task fits --only. It takes a part of a task's name, or shop, insight or building.",
        ));
    }
    print(HEADING);
    let mut all = Tally::default();
    for task in &tasks {
        let mut tally = Tally::default();
        for phrasing in task.phrasings.iter().take(bench.options.first.unwrap_or(usize::MAX)) {
            tally.add(task.attempt(bench, phrasing).await?);
        }
        tally.print(&task.name);
        all.add(tally);
    }
    all.print("**All**");
    Ok(())
}
