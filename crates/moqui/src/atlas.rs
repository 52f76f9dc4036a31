//! What was learnt of a Moqui when it was attached. It holds names and types, and no record's data.

use docent_model::Type;
use docent_source::site::Signpost;
use heck::ToTitleCase;
use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use crate::{address, api};

pub const APPS: &str = "/apps";
/// The framework's own applications, which can run any service and edit any record.
const FOR_ADMINS: [&str; 2] = ["/apps/system", "/apps/tools"];

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Atlas {
    /// The URL of each application. The first one's name is left out of paths.
    pub roots: Vec<String>,
    /// By URL.
    pub screens: IndexMap<String, Entry>,
    /// The in-parameters of each service that a transition calls.
    pub services: IndexMap<String, Vec<Parameter>>,
    /// For each REST API, the path, action and summary of each operation.
    pub apis: IndexMap<String, Vec<(String, Option<String>, String)>>,
}

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Entry {
    pub title: String,
    /// Its file's name, where it is mounted under another.
    pub alias: String,
    pub description: String,
    /// It only leads to others.
    pub is_folder: bool,
    pub takes: Vec<String>,
    pub needs: Vec<String>,
    /// Its fields' names, for search.
    pub words: Vec<String>,
    pub transitions: IndexMap<String, Transition>,
}

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Transition {
    /// The names of its forms, for search.
    pub words: Vec<String>,
    pub calls: Vec<ServiceCall>,
    /// It does nothing but its one call, so what that requires, it does.
    pub is_direct: bool,
}

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct ServiceCall {
    pub service: String,
    /// Whether all that is posted is handed on.
    pub takes_all: bool,
    /// For a parameter that is set apart from that, the posted one that it comes from, if any does.
    pub mapped: IndexMap<String, Option<String>>,
    /// Moqui makes it up from an entity's definition.
    pub is_implicit: bool,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Parameter {
    pub name: String,
    pub kind: Type,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_required: bool,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_list: bool,
}

pub fn is_for_admins(url: &str) -> bool {
    FOR_ADMINS.iter().any(|root| url == *root || address::below(root, url).is_some())
}

impl Atlas {
    /// The URL of the application whose name is left out of paths.
    pub fn main(&self) -> &str {
        self.roots.first().map_or(APPS, String::as_str)
    }

    /// Docent's path for a URL.
    pub fn path_of(&self, url: &str) -> String {
        let is_root = |name: &str| name == &APPS[1..] || self.roots.iter().any(|root| address::last(root) == name);
        match self.roots.first().and_then(|first| address::below(first, url)) {
            Some(rest) if !is_root(rest.split('/').next().unwrap_or_default()) => rest,
            _ => address::below(APPS, url).unwrap_or(url.trim_start_matches('/')),
        }
        .to_owned()
    }

    pub fn transition(&self, url: &str) -> Option<&Transition> {
        self.screens.get(address::parent(url))?.transitions.get(address::last(url))
    }

    /// What a transition takes, under the names by which it is posted.
    pub fn parameters(&self, transition: &Transition) -> Vec<Parameter> {
        let of_call = |call: &ServiceCall| {
            let posted = |parameter: &Parameter| {
                let own = || call.takes_all.then(|| parameter.name.clone());
                let name = call.mapped.get(&parameter.name).map_or_else(own, Clone::clone)?;
                Some(Parameter {
                    name,
                    is_required: parameter.is_required && transition.is_direct,
                    ..parameter.clone()
                })
            };
            self.services.get(&call.service).into_iter().flatten().filter_map(posted).collect::<Vec<_>>()
        };
        transition.calls.iter().flat_map(of_call).collect()
    }

    pub fn signposts(&self) -> Vec<Signpost> {
        let mut signposts = Vec::new();
        for (url, entry) in self.screens.iter().filter(|(_, entry)| !entry.is_folder) {
            let screen = Signpost {
                path: self.path_of(url),
                title: title(url, &entry.title),
                words: format!("{} {}", entry.words.join(" "), entry.description),
                needs: entry.needs.clone(),
                is_minor: self.roots.first().is_none_or(|first| address::below(first, url).is_none()),
                is_for_admins: is_for_admins(url),
                action: None,
            };
            signposts.extend(entry.transitions.iter().map(|(name, transition)| Signpost {
                action: Some(name.clone()),
                title: name.to_title_case(),
                words: transition.words.join(" "),
                ..screen.clone()
            }));
            signposts.push(screen);
        }
        for (name, operations) in &self.apis {
            signposts.extend(operations.iter().map(|(path, action, summary)| Signpost {
                path: format!("{}/{name}/{path}", api::ROOT),
                action: action.clone(),
                title: format!("{} (API)", summary.to_title_case()),
                is_minor: true,
                is_for_admins: api::is_for_admins(name),
                ..Signpost::default()
            }));
        }
        signposts
    }
}

/// A menu's title can be as bare as "Detail", where the screen's name is "Order Detail".
pub fn title(url: &str, in_menu: &str) -> String {
    let name = address::last(url).to_title_case();
    if in_menu.is_empty() || in_menu.contains("${") || name.contains(in_menu) { name } else { in_menu.to_owned() }
}
