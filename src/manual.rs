//! The pages of the manual that a model can read through `read_docs`, and as MCP resources and prompts.

use docent_engine::Topic;

/// One example call for each tool, on the demo.
pub const EXAMPLES: &str = include_str!("../examples/shop/calls.json");

macro_rules! topics {
    ($($name:literal: $summary:literal),* $(,)?) => {
        &[$(Topic { name: $name, summary: $summary, text: include_str!(concat!("../docs/", $name, ".md")) }),*]
    };
}

pub const TOPICS: &[Topic] = topics! {
    "guide": "How to operate an app, in one page",
    "screens": "Paths, narratives, parameters, forms and search by intent",
    "queries": "Filters, search, sorting, fields and paging",
    "records": "Values, lines, actions, batches and files",
    "insight": "Totals, profiles and suggested filters",
    "spreadsheets": "Importing and exporting CSV, xlsx and JSON",
    "changes": "Previews, commits, staleness, retries, approval, undo and history",
    "access": "Roles, permissions, memberships and approval rules",
    "apps": "The format of an app definition",
    "building": "Creating an app, and reshaping one that holds data",
    "scripts": "What an action's or a hook's script can do",
    "agent": "The built-in agent, memory and search by meaning",
    "automation": "Jobs, workflows, watchers, suggestions, notifications and webhooks",
    "idempiere": "What an attached iDempiere's windows, documents and processes become",
    "moqui": "What an attached Moqui's screens become",
    "tools": "Every tool and agent",
    "errors": "Every error code",
};
