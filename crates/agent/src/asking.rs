//! A person's request: what they confirm, then what they say.

use docent_engine::Engine;
use docent_engine::access::Caller;
use docent_engine::catalog::Agent;
use docent_model::text::quote;
use docent_model::{Code, Error, Json, JsonMap, Result, names};
use serde::Deserialize;
use serde_json::json;

use crate::conversation::Conversation;
use crate::model::Message;
use crate::report::{Listener, Report};
use crate::run::Run;
use crate::{Assistant, Budget, prompt};

const KEYS: [&str; 9] =
    ["message", "app", "conversation", "agentId", "hint", "view", "confirm", "maxSteps", "maxTokens"];
const MOST_MESSAGE_BYTES: usize = 32_000;
const MOST_HINT_LETTERS: usize = 500;
const MOST_VIEW_BYTES: usize = 4000;
const MOST_CONFIRMED: usize = 50;

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Ask {
    pub message: Option<String>,
    pub app: Option<String>,
    pub conversation: Option<String>,
    pub agent_id: Option<String>,
    /// From the client, for the model.
    pub hint: Option<String>,
    pub view: Option<View>,
    pub confirm: Option<Vec<String>>,
    /// These can only lower the server's own budget.
    pub max_steps: Option<u32>,
    pub max_tokens: Option<u64>,
    /// What a program that holds the agent wants it to know.
    #[serde(skip)]
    pub briefing: String,
    /// To measure what narratives are worth.
    #[serde(skip)]
    pub is_unguided: bool,
}

/// What the user is looking at.
#[derive(Clone, Deserialize)]
pub struct View {
    pub path: Option<String>,
    pub object: Option<String>,
    /// `filter`, `search`, `sort`, `fields`, and whatever else the client tells.
    #[serde(flatten)]
    pub rest: JsonMap,
}

impl Ask {
    pub fn read(body: Json) -> Result<Self> {
        let keys = body.as_object().ok_or_else(|| Error::invalid("The body is like {\"message\": \"…\"}."))?;
        for (key, value) in keys {
            let unknown = || names::unknown("key", key, KEYS.into_iter());
            KEYS.contains(&key.as_str()).then_some(()).ok_or_else(unknown)?;
            let fault = |error: serde_json::Error| {
                Error::invalid(format!("It cannot be read: {}.", quote(&error.to_string()))).at(key)
            };
            serde_json::from_value::<Self>(json!({key: value})).map_err(fault)?;
        }
        serde_json::from_value(body).map_err(Error::internal)
    }

    fn check(&self) -> Result<()> {
        let size = |text: &Option<String>| text.as_deref().unwrap_or_default().trim().len();
        let (confirmed, view) = (self.confirm.as_ref().map_or(0, Vec::len), self.view.as_ref());
        let view = view.map_or(0, |view| json!(view.rest).to_string().len() + size(&view.path) + size(&view.object));
        let hint = self.hint.as_deref().unwrap_or_default().chars().count();
        for (name, size, most) in [
            ("message", size(&self.message), MOST_MESSAGE_BYTES),
            ("hint", hint, MOST_HINT_LETTERS),
            ("view", view, MOST_VIEW_BYTES),
            ("confirm", confirmed, MOST_CONFIRMED),
        ] {
            if size > most {
                return Err(
                    Error::new(Code::TooLarge, format!("Its length is {size}, and can be at most {most}.")).at(name)
                );
            }
        }
        match size(&self.message) + confirmed {
            0 => Err(Error::invalid("Give a message, or changes to confirm.").at("message")),
            _ => Ok(()),
        }
    }
}

impl Assistant {
    /// Dropping the future cancels the request. It has then saved nothing but what was confirmed.
    pub async fn ask(&self, engine: &Engine, caller: &Caller, ask: Ask, listener: Listener<'_>) -> Result<Report> {
        ask.check()?;
        let message = ask.message.as_deref().map(str::trim).filter(|message| !message.is_empty());
        let model = message.map(|_| self.model()).transpose()?;
        let (id, mut conversation) = Conversation::open(engine, caller, &ask)?;
        let budget = Budget {
            steps: ask.max_steps.unwrap_or(u32::MAX).min(self.budget.steps),
            tokens: ask.max_tokens.unwrap_or(u64::MAX).min(self.budget.tokens),
            ..self.budget
        };
        let agent = Agent::named_or_everything(ask.agent_id.as_deref().unwrap_or_default());
        let mut run = Run::new(engine, caller, agent, conversation.app.clone(), budget, listener);
        (run.view, run.is_guided) = (ask.view.clone(), !ask.is_unguided);
        let mut outcomes = Vec::new();
        for change in ask.confirm.iter().flatten() {
            outcomes.push(run.confirm(change).await);
        }
        if !outcomes.is_empty() {
            run.report.reply = outcomes.join("\n");
            conversation.messages.push(Message::User(format!("I confirmed. Docent answered:\n{}", run.report.reply)));
        }
        if let Some((model, message)) = model.zip(message) {
            let context = [
                Some(ask.briefing).filter(|text| !text.is_empty()),
                prompt::view(&run).await,
                ask.hint.map(|hint| format!("The client adds: {hint}")),
            ];
            let context = context.into_iter().flatten().collect::<Vec<_>>().join("\n");
            match run.answer(model, message, &context, &mut conversation).await {
                // What has been saved or proposed must still be told.
                Err(error) if !run.report.changes.is_empty() => {
                    (run.report.reply, run.report.stopped) = (error.message.clone(), Some("error"))
                }
                ended => ended?,
            }
        }
        engine.keep_conversation(caller, &id, json!(conversation)).await?;
        Ok(Report { conversation: id, ..run.report })
    }
}
