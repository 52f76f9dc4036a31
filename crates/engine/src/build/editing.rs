//! Edits to a definition's document: one item added, changed or removed.

use docent_model::names::{self, Notes};
use docent_model::{Error, Json, JsonMap, Result};
use serde_json::json;

/// The keys that suit only some types, and those of which a field has at most one.
const TYPED_KEYS: [&str; 7] = ["scale", "choices", "min", "max", "maxLength", "maxSize", "numberFormat"];
const SOURCES: [&str; 5] = ["default", "defaultFrom", "formula", "rollup", "numberFormat"];
/// What a property keeps on becoming a relation, and the other way round.
const SHARED_KEYS: [&str; 7] = ["name", "column", "title", "description", "aliases", "required", "readOnly"];
const INNER_LISTS: [&str; 3] = ["relations", "properties", "actions"];

fn name_of(item: &Json) -> &str {
    item.get("name").unwrap_or(item).as_str().unwrap_or_default()
}

pub fn list_mut<'a>(parent: &'a mut Json, list: &str) -> &'a mut Vec<Json> {
    if !parent[list].is_array() {
        parent[list] = json!([]);
    }
    match &mut parent[list] {
        Json::Array(items) => items,
        _ => unreachable!("it was just made a list"),
    }
}

/// Only case and underscores may differ: a plural or an alias could be meant as a new item's name.
fn position(items: &[Json], name: &str) -> Option<usize> {
    let wanted = names::key(name);
    items.iter().position(|item| names::key(name_of(item)) == wanted)
}

pub fn object_mut<'a>(document: &'a mut Json, name: &str) -> Result<&'a mut Json> {
    let objects = list_mut(document, "objects");
    position(objects, name)
        .map(|index| &mut objects[index])
        .ok_or_else(|| Error::internal("an object is not in its definition"))
}

/// Lays `keys` over the item, whatever their spelling.
pub fn merge(item: &mut Json, keys: JsonMap, unset: &[&str]) -> Result<()> {
    let Some(own) = item.as_object_mut() else { return Ok(()) };
    for key in unset {
        let known = own.keys().find(|own| names::key(own) == names::key(key)).filter(|own| *own != "name").cloned();
        own.shift_remove(&known.ok_or_else(|| {
            names::unknown("key that is set", key, own.keys().filter(|own| *own != "name")).at("unset")
        })?);
    }
    for (key, value) in keys {
        let key = own.keys().find(|own| names::key(own) == names::key(&key)).cloned().unwrap_or(key);
        own.insert(key, value);
    }
    Ok(())
}

/// Adds the item, or changes the keys that are given. An object's own items are upserted in turn.
pub fn upsert(parent: &mut Json, list: &str, mut keys: JsonMap, unset: &[&str], notes: &mut Notes) -> Result<()> {
    let text = |key: &str| {
        keys.iter().find(|(given, _)| names::key(given) == key).and_then(|(_, value)| value.as_str()).map(str::to_owned)
    };
    let (name, former) = (text("name").unwrap_or_default(), text("renamedfrom"));
    let find =
        |items: &[Json]| former.as_ref().and_then(|former| position(items, former)).or_else(|| position(items, &name));

    let other = match list {
        "properties" => parent.get_mut("relations"),
        "relations" => parent.get_mut("properties"),
        _ => None,
    };
    let mut fresh = other
        .and_then(Json::as_array_mut)
        .and_then(|items| Some(items.remove(find(items)?)))
        .unwrap_or_else(|| json!({"name": name}));
    fresh.as_object_mut().into_iter().for_each(|own| own.retain(|key, _| SHARED_KEYS.contains(&key.as_str())));
    let items = list_mut(parent, list);
    let index = find(items).unwrap_or(items.len());
    items.extend((index == items.len()).then_some(fresh));
    let item = &mut items[index];
    if former.is_none() {
        notes.read_as(&name, name_of(item));
        keys.retain(|key, _| names::key(key) != "name");
    }

    let is_retyped = keys.get("type").is_some_and(|kind| item.get("type").is_some_and(|was| was != kind));
    let has_source = SOURCES.iter().any(|key| keys.contains_key(*key));
    let is_outdated = |key: &str| is_retyped && TYPED_KEYS.contains(&key) || has_source && SOURCES.contains(&key);
    let is_field = matches!(list, "properties" | "relations");
    item.as_object_mut().into_iter().for_each(|own| {
        own.retain(|key, _| !is_field || !is_outdated(key) || keys.contains_key(key) || unset.contains(&key.as_str()))
    });

    let inner: Vec<_> = INNER_LISTS
        .iter()
        .filter(|_| list == "objects")
        .filter_map(|inner| Some((inner, keys.shift_remove(*inner)?)))
        .collect();
    merge(item, keys, unset)?;
    for (inner, given) in inner {
        for keys in given.as_array().into_iter().flatten().filter_map(Json::as_object) {
            upsert(item, inner, keys.clone(), &[], notes)?;
        }
    }
    Ok(())
}

/// Gives the item's name as it was spelt.
pub fn remove(parent: &mut Json, list: &str, kind: &str, name: &str) -> Result<String> {
    let items = list_mut(parent, list);
    let index = position(items, name)
        .ok_or_else(|| names::unknown(kind, name, items.iter().map(name_of)).or_not_found().at("name"))?;
    Ok(name_of(&items.remove(index)).to_owned())
}

/// Declares the modules that only an object or a page names, so that each can be edited as an item.
pub fn declare_modules<'a>(document: &mut Json, modules: impl Iterator<Item = &'a str>) {
    let declared = list_mut(document, "modules");
    for name in modules {
        declared.extend(position(declared, name).is_none().then(|| json!({"name": name})));
    }
}

/// What was in a deleted module moves up to the app.
pub fn leave_module(document: &mut Json, module: &str) {
    for list in ["modules", "objects", "actions", "pages"] {
        for item in list_mut(document, list).iter_mut().filter_map(Json::as_object_mut) {
            item.retain(|key, value| {
                key != "module" || names::key(value.as_str().unwrap_or_default()) != names::key(module)
            });
        }
    }
}

/// A deleted object's own pages go with it.
pub fn remove_pages(document: &mut Json, pages: &[&str]) {
    list_mut(document, "pages").retain(|page| !pages.contains(&name_of(page)));
}
