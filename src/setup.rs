//! What the console's first page offers of this program: its demo, its settings for MCP hosts, and what it can attach.

use std::sync::Arc;

use docent_model::{Json, JsonMap, Result};
use docent_server::{Setup, System};
use docent_source::Attachment;
use serde_json::json;

use crate::store::Location;
use crate::vault::Vault;
use crate::{apps, attach};

pub struct Installation {
    pub location: Location,
    vault: Vault,
}

impl Installation {
    pub fn new(location: &Location, vault: &Vault) -> Arc<Self> {
        Arc::new(Self { location: location.clone(), vault: vault.clone() })
    }
}

pub fn program() -> String {
    std::env::current_exe().map_or("docent".to_owned(), |path| path.display().to_string())
}

impl Setup for Installation {
    fn demo(&self) -> &'static str {
        apps::DEMO
    }

    fn stdio_settings(&self) -> Json {
        let settings = match &self.location {
            Location::Folder(folder) => {
                json!({"command": program(), "args": ["mcp", "--data", folder.display().to_string()]})
            }
            Location::Postgres => json!({"command": program(), "args": ["mcp"], "env": {"DOCENT_DATABASE_URL": "URL"}}),
        };
        json!({"mcpServers": {"docent": settings}})
    }

    fn systems(&self) -> &'static [System] {
        attach::form::SYSTEMS
    }

    fn attachment(&self, kind: &str, values: &JsonMap) -> Result<Attachment> {
        attach::form::attachment(&self.vault, kind, values)
    }
}
