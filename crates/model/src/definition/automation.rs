//! Jobs, workflows, watchers and suggestions as they are written. `docs/automation.md` describes each key.

use indexmap::IndexMap;

use super::Event;
use super::read::{self, Read};
use crate::{Json, Problems};

written! {
    pub struct Routine {
        pub name: String,
        pub renamed_from: Option<String>,
        pub title: Option<String>,
        pub description: String,
        pub enabled: Option<bool>,
        pub schedule: Option<String>,
        pub object: Option<String>,
        pub on: Vec<Event>,
        pub when: Option<String>,
        pub user: Option<String>,
        pub policy: Policy,
        pub budget: Budget,
        pub action: Option<String>,
        pub parameters: IndexMap<String, String>,
        pub create: Option<String>,
        pub set: IndexMap<String, String>,
        pub notify: Option<String>,
        pub to: Option<String>,
        pub role: Option<String>,
        pub steps: Vec<Step>,
        pub instruction: Option<String>,
    }

    pub struct Step {
        pub r#if: Option<String>,
        pub action: Option<String>,
        pub parameters: IndexMap<String, String>,
        pub create: Option<String>,
        pub set: IndexMap<String, String>,
        pub notify: Option<String>,
        pub to: Option<String>,
        pub role: Option<String>,
        pub wait: Option<String>,
        pub until: Option<String>,
        pub approval: Option<String>,
        pub agent: Option<String>,
        pub stop: Option<String>,
    }

    pub struct Budget {
        pub steps: Option<u32>,
        pub tokens: Option<u32>,
        pub seconds: Option<u32>,
        pub runs_per_day: Option<u32>,
    }

    pub struct Suggestion {
        pub name: String,
        pub renamed_from: Option<String>,
        pub title: Option<String>,
        pub description: String,
        pub object: String,
        pub when: String,
        pub sort: Vec<String>,
        pub action: Option<String>,
    }
}

words! {
    pub enum Policy {
        Read "read",
        Ask "ask",
        #[default]
        Confirm "confirm",
        Auto "auto",
    }
}
