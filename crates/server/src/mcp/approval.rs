//! URL elicitation: a client that can open a link is asked to lead its user to the change that waits for them.
//!
//! The request's state is only the change's id. A retry that carries it looks the change up under the caller's own
//! rights and writes nothing, so it needs no signature and can be sent any number of times.

use std::time::Duration;

use docent_engine::answer::Answer;
use docent_engine::catalog::Agent;
use docent_engine::{Interface, Request};
use docent_model::Result;
use serde_json::json;

use super::Client;
use super::message::{Message, Outcome};

const KEY: &str = "approval";
/// Clients give a call a minute at least.
const PATIENCE: Duration = Duration::from_secs(25);

pub fn elicit(message: &Message, answer: &Answer) -> Option<Outcome> {
    let Answer::Change(receipt) = answer else { return None };
    let url = receipt.approval_url.as_ref().filter(|_| receipt.has_just_been_queued())?;
    message.meta("clientCapabilities")?.get("elicitation")?.get("url")?;
    let params = json!({"mode": "url", "url": url, "message": "A change waits for approval in Docent. Open it to see what it does."});
    let request = json!({"method": "elicitation/create", "params": params});
    Some(Outcome::InputRequired(json!({"inputRequests": {KEY: request}, "requestState": receipt.name()})))
}

impl Client<'_> {
    /// A client answers as soon as it has opened the link, so the person is given a while to decide.
    pub(super) async fn outcome_of(&self, change: &str, message: &Message, agent: &'static Agent) -> Result<Answer> {
        if message.params.get("inputResponses").is_some_and(|responses| responses[KEY]["action"] == "accept") {
            _ = tokio::time::timeout(PATIENCE, self.engine.decided(self.caller, change)).await;
        }
        let arguments = json!({"change": change});
        self.engine
            .execute(
                self.caller,
                Request { tool: "get_change", arguments, dry_run: None, agent, interface: Interface::Mcp },
            )
            .await
    }
}
