//! The difference between two definitions, item by item.

use indexmap::IndexMap;

use super::items_mut;
use crate::definition::Event;
use crate::{Json, JsonMap};

/// Each kind of item, with the key of its list.
const IN_APP: [(&str, &str); 9] = [
    ("module", "modules"),
    ("object", "objects"),
    ("action", "actions"),
    ("page", "pages"),
    ("role", "roles"),
    ("job", "jobs"),
    ("workflow", "workflows"),
    ("watcher", "watchers"),
    ("suggestion", "suggestions"),
];
const IN_ROLE: [(&str, &str); 1] = [("permission", "permissions")];
const IN_OBJECT: [(&str, &str); 3] = [("relation", "relations"), ("property", "properties"), ("action", "actions")];

/// An update holds the keys that differ.
pub struct Edit {
    pub op: Event,
    pub kind: &'static str,
    /// Such as `lead.value`.
    pub id: String,
    pub former_id: String,
    pub before: Option<JsonMap>,
    pub after: Option<JsonMap>,
}

struct Item {
    kind: &'static str,
    id: String,
    former_id: String,
    /// Without the lists of the items inside it.
    keys: JsonMap,
}

/// Takes the keys that speak only of this step out of `new`. Either is null for an app that does not exist.
pub fn between(old: &Json, new: &mut Json) -> Vec<Edit> {
    let mut old: IndexMap<_, _> =
        items(&mut old.clone()).into_iter().map(|item| ((item.kind, item.id), Some(item.keys))).collect();
    let new = items(new);
    let mut befores: Vec<Option<JsonMap>> = vec![None; new.len()];
    for renamed_first in [true, false] {
        for (item, before) in
            new.iter().zip(&mut befores).filter(|(item, _)| (item.id != item.former_id) == renamed_first)
        {
            *before = old.get_mut(&(item.kind, item.former_id.clone())).and_then(Option::take);
        }
    }
    let changed = |(item, before): (Item, Option<JsonMap>)| {
        let Item { kind, id, former_id, keys } = item;
        let Some(before) = before else {
            return Some(Edit { op: Event::Create, kind, id, former_id, before: None, after: Some(keys) });
        };
        let differing = keys.keys().chain(before.keys()).filter(|key| before.get(*key) != keys.get(*key));
        let side = |of: &JsonMap| -> JsonMap {
            differing.clone().map(|key| (key.clone(), of.get(key).cloned().unwrap_or_default())).collect()
        };
        (before != keys).then(|| Edit {
            op: Event::Update,
            kind,
            id,
            former_id,
            before: Some(side(&before)),
            after: Some(side(&keys)),
        })
    };
    let deleted = old.into_iter().filter_map(|((kind, id), before)| {
        Some(Edit { op: Event::Delete, kind, former_id: id.clone(), id, before: Some(before?), after: None })
    });
    deleted.chain(new.into_iter().zip(befores).filter_map(changed)).collect()
}

/// The definition from before these edits, with `renamedFrom` on the items that they renamed.
pub fn leading_back(old: &Json, edits: &[Edit]) -> Json {
    fn mark(item: &mut Json, kind: &str, parent: &str, edits: &[Edit]) {
        let id = format!("{parent}{}", name_of(item));
        let edit = edits.iter().find(|edit| edit.op == Event::Update && edit.kind == kind && edit.former_id == id);
        let name = edit.and_then(|edit| edit.id.rsplit('.').next()).filter(|name| *name != name_of(item));
        name.into_iter().for_each(|name| item["renamedFrom"] = name.into());
        let prefix = if kind == "app" { String::new() } else { format!("{id}.") };
        for (kind, list) in lists_in(kind) {
            items_mut(item, list).for_each(|inner| mark(inner, kind, &prefix, edits));
        }
    }
    let mut document = old.clone();
    mark(&mut document, "app", "", edits);
    document
}

/// A permission goes by its object. A page's metric, which has a label, goes by nothing.
pub fn name_of(item: &Json) -> &str {
    item["name"].as_str().or(item["object"].as_str().filter(|_| item.get("label").is_none())).unwrap_or_default()
}

fn lists_in(kind: &str) -> &'static [(&'static str, &'static str)] {
    match kind {
        "app" => &IN_APP,
        "object" => &IN_OBJECT,
        "role" => &IN_ROLE,
        _ => &[],
    }
}

fn items(document: &mut Json) -> Vec<Item> {
    let mut found = Vec::new();
    if document.is_object() {
        visit(document, "app", ("", ""), &mut found);
    }
    found
}

fn visit(item: &mut Json, kind: &'static str, (parent, former_parent): (&str, &str), found: &mut Vec<Item>) {
    let id = format!("{parent}{}", name_of(item));
    let former_id = format!("{former_parent}{}", item["renamedFrom"].as_str().unwrap_or(name_of(item)));
    let prefixes = if kind == "app" { Default::default() } else { (format!("{id}."), format!("{former_id}.")) };
    let lists = lists_in(kind);
    let Some(keys) = item.as_object_mut() else { return };
    keys.retain(|key, value| {
        !matches!(key.as_str(), "seed" | "renamedFrom" | "migrate")
            && !value.as_array().is_some_and(|list| list.is_empty() && key != "default")
    });
    let own = keys.iter().filter(|(key, _)| !lists.iter().any(|(_, list)| list == key));
    found.push(Item { kind, id, former_id, keys: own.map(|(key, value)| (key.clone(), value.clone())).collect() });
    for (kind, list) in lists {
        items_mut(item, list).for_each(|inner| visit(inner, kind, (&prefixes.0, &prefixes.1), found));
    }
}
