//! The menu as modules, with a page for each window and an action for each process.

use std::collections::{HashMap, HashSet};

use docent_model::Json;
use docent_model::naming::{self, Taken};
use docent_model::text::list_up_to;
use heck::ToUpperCamelCase;
use serde_json::json;

use super::actions;
use super::clause::Clause;
use crate::dictionary::{Dictionary, Entry, Wording, slug};

const PAGE: usize = 10;
const MOST_TABS_NAMED: usize = 8;

pub struct Menu<'a> {
    dictionary: &'a Dictionary,
    pub modules: Vec<Json>,
    pub pages: Vec<Json>,
    pub actions: Vec<Json>,
    screen_names: Taken,
    action_names: Taken,
    /// What the menu has twice stands where it is first met.
    windows: HashSet<i64>,
    processes: HashSet<i64>,
}

impl<'a> Menu<'a> {
    pub fn of(dictionary: &'a Dictionary, screen_names: Taken) -> Self {
        let (modules, pages, actions, mut action_names, windows, processes) = <(_, _, _, Taken, _, _)>::default();
        for name in ["create", "update", "delete", "workflow_activities", "decide_activity"] {
            action_names.claim(name);
        }
        let mut menu = Self { dictionary, modules, pages, actions, screen_names, action_names, windows, processes };
        // A window keeps its own name where a folder has it too.
        let names: HashMap<i64, String> =
            dictionary.windows.iter().map(|(id, own)| (*id, menu.name(&own.wording, "Window"))).collect();
        menu.add(&dictionary.menu, None, &names);
        let buttons: HashSet<&i64> = dictionary.tables.values().flat_map(|table| &table.buttons).collect();
        let processes = dictionary.processes.keys().filter(|id| !buttons.contains(id)).map(|id| Entry::Process(*id));
        let rest = dictionary.windows.keys().map(|id| Entry::Window(*id)).chain(processes).collect();
        let wording =
            Wording { title: "Other".to_owned(), help: "Windows and processes that are not in the menu.".to_owned() };
        menu.add(&[Entry::Folder(wording, rest)], None, &names);
        menu
    }

    fn name(&mut self, wording: &Wording, kind: &str) -> String {
        let name = naming::snake(&wording.title, kind).to_upper_camel_case();
        let name = if name.is_empty() || self.screen_names.has(&name) { format!("{name}{kind}") } else { name };
        self.screen_names.claim(&name)
    }

    fn add(&mut self, entries: &[Entry], module: Option<&str>, names: &HashMap<i64, String>) {
        for entry in entries {
            match entry {
                Entry::Folder(wording, inner) => {
                    let (name, before) = (self.name(wording, "Menu"), self.pages.len() + self.actions.len());
                    self.modules.push(
                        json!({"name": name, "title": wording.title, "description": wording.sentence(), "module": module}),
                    );
                    self.add(inner, Some(&name), names);
                    if before == self.pages.len() + self.actions.len() {
                        self.modules.pop();
                    }
                }
                Entry::Window(id) => {
                    if let Some(name) = names.get(id).filter(|_| self.windows.insert(*id)) {
                        self.pages.push(self.page(*id, name, module));
                    }
                }
                Entry::Process(id) => {
                    if let Some(process) = self.dictionary.processes.get(id).filter(|_| self.processes.insert(*id)) {
                        let mut action = actions::process(self.dictionary, *id, process, &mut self.action_names);
                        action["module"] = module.into();
                        self.actions.push(action);
                    }
                }
            }
        }
    }

    fn page(&self, id: i64, name: &str, module: Option<&str>) -> Json {
        let window = &self.dictionary.windows[&id];
        let (first, clause) = (&window.tabs[0], Clause::of(self.dictionary, &window.tabs[0]));
        let tabs = list_up_to(window.tabs.iter().map(|tab| format!("{} ({})", tab.title, tab.table)), MOST_TABS_NAMED);
        let wider = if clause.is_whole { "" } else { " iDempiere's own window shows only some of these records." };
        let takes_new = !first.is_read_only && !self.dictionary.tables[&first.table].keys.is_empty();
        json!({
            "name": name, "title": window.wording.title, "description": format!("{}{wider} Tabs: {tabs}.", window.wording.sentence()).trim(),
            "aliases": [slug(&window.wording.title), id.to_string()],
            "object": first.table, "module": module, "filter": clause.filter(), "limit": PAGE,
            "actions": Vec::from_iter(takes_new.then(|| json!({"name": "create", "label": format!("New {}", window.wording.title.to_lowercase())}))),
        })
    }
}
