//! What has been said so far. It is stored, so a later release must still read it.

use docent_engine::Engine;
use docent_engine::access::Caller;
use docent_model::{Error, Result};
use serde::{Deserialize, Serialize};

use crate::Ask;
use crate::model::Message;

/// About 4,000 tokens, which leaves a small model room to work.
const MOST_BYTES: usize = 16_000;
const MOST_BYTES_IN_TRANSCRIPT: usize = 1500;

#[derive(Default, Serialize, Deserialize)]
pub struct Conversation {
    pub app: Option<String>,
    /// Of what came before `messages`.
    pub summary: String,
    pub messages: Vec<Message>,
}

impl Conversation {
    /// With its id. A new one is about the app that is named or that the view is in, and otherwise about any.
    pub fn open(engine: &Engine, caller: &Caller, ask: &Ask) -> Result<(String, Self)> {
        let viewed = ask.view.as_ref().and_then(|view| view.path.as_deref()?.split('/').find(|part| !part.is_empty()));
        let app = ask.app.as_deref().or(viewed).map(|name| caller.app_named(name)).transpose()?;
        let Some(id) = ask.conversation.as_ref().filter(|id| !id.is_empty()) else {
            return Ok((engine.new_conversation()?, Self { app, ..Self::default() }));
        };
        let own: Self = serde_json::from_value(engine.conversation(caller, id)?).map_err(Error::internal)?;
        match &own.app {
            Some(its) if ask.app.is_some() && app != own.app => {
                Err(Error::invalid(format!("This conversation is about {its}. Leave it out to start one here."))
                    .at("conversation"))
            }
            _ => Ok((id.clone(), own)),
        }
    }

    /// Where it has grown long, how many messages should give way to a summary. The latest exchange stays if it is short.
    pub fn overflow(&self) -> Option<usize> {
        let size = |messages: &[Message]| messages.iter().map(|message| message.text().len()).sum::<usize>();
        let last = self.messages.iter().rposition(|message| matches!(message, Message::User(_)))?;
        let is_short = last > 0 && size(&self.messages[last..]) < MOST_BYTES / 2;
        (size(&self.messages) > MOST_BYTES).then_some(if is_short { last } else { self.messages.len() })
    }
}

pub fn transcript(messages: &[Message]) -> String {
    let line = |message: &Message| {
        let who = match message {
            Message::User(_) => "User",
            Message::Assistant { .. } => "Assistant",
            Message::Result { .. } => "Tool",
        };
        let text = message.text();
        format!("{who}: {}", &text[..text.floor_char_boundary(MOST_BYTES_IN_TRANSCRIPT)])
    };
    messages.iter().map(line).collect::<Vec<_>>().join("\n")
}
