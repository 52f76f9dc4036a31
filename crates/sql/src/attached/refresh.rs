//! Bringing a definition from one layout to the next, with all that an admin has laid over it.
//!
//! What each layout would give by itself is compared, and only the difference is carried into the definition.

use std::collections::HashSet;

use docent_model::Json;
use serde_json::json;

use super::define::{Definer, behind, items};
use super::layout::{Layout, Table};
use super::moves;

const LISTS: [&str; 2] = ["relations", "properties"];
/// These follow the database even where an admin has set them.
const TYPE_KEYS: [&str; 4] = ["type", "scale", "choices", "to"];

fn find<'a>(items: &'a [Json], like: &Json) -> Option<&'a Json> {
    items.iter().find(|item| behind(item) == behind(like))
}

/// The definition for `new`, and the columns that it leaves out as secrets.
pub fn follow(old: &Layout, new: &Layout, document: &Json) -> (Json, Vec<String>) {
    let current = items(document, "objects");
    let shown: HashSet<&str> = current.iter().map(behind).collect();
    let left_out: HashSet<String> =
        old.tables.iter().map(Table::id).filter(|table| !shown.contains(table.as_str())).collect();
    let mut definer = Definer::new(new, document, &left_out);
    let (before, after) = (Definer::new(old, document, &left_out).objects(), definer.objects());

    let kept = current.iter().filter_map(|object| {
        let (table, now) = new.table(behind(object)).zip(find(&after, object))?;
        Some(merged(object, find(&before, object).unwrap_or(now), now, table, &after))
    });
    let objects: Vec<Json> =
        kept.chain(after.iter().filter(|object| !shown.contains(behind(object))).cloned()).collect();
    let mut document = document.clone();
    if let Some(pages) = document.get_mut("pages").and_then(Json::as_array_mut) {
        let is_gone =
            |name: &Json| current.iter().any(|o| o["name"] == *name) && !objects.iter().any(|o| o["name"] == *name);
        pages.retain(|page| !is_gone(&page["object"]));
    }
    if let Some(zone) = new.zone.as_ref().filter(|_| old.tables.is_empty() && document.get("timeZone").is_none()) {
        document["timeZone"] = zone.as_str().into();
    }
    document["objects"] = objects.into();
    (document, definer.secrets)
}

fn merged(object: &Json, before: &Json, after: &Json, table: &Table, objects: &[Json]) -> Json {
    let mut result = with_changes(object, before, after, &["relations", "properties", "module"]);
    let has = |object: &Json, field: &Json| LISTS.iter().any(|list| find(items(object, list), field).is_some());
    for list in LISTS {
        let kept = items(object, list).iter().filter_map(|field| {
            match (find(items(before, list), field), find(items(after, list), field)) {
                (Some(was), Some(is)) => Some(with_changes(field, was, is, &["inverse"])),
                (Some(_), None) => None,
                // An admin has added it.
                (None, _) => {
                    let has_columns = table.column(behind(field)).is_some()
                        || behind(field).split(',').all(|name| table.column(name.trim()).is_some());
                    let has_target =
                        field.get("to").is_none_or(|to| objects.iter().any(|object| object["name"] == *to));
                    (has_columns && has_target).then(|| field.clone())
                }
            }
        });
        let mut fields: Vec<Json> = kept.collect();
        // A column that an admin has left out stays out.
        let is_wanted =
            |field: &&Json| find(items(before, list), field).is_none() && (has(object, field) || !has(before, field));
        let added: Vec<&Json> =
            items(after, list).iter().filter(is_wanted).filter(|field| find(&fields, field).is_none()).collect();
        fields.extend(added.into_iter().cloned());
        result[list] = fields.into();
    }
    let names: Vec<Json> =
        LISTS.iter().flat_map(|list| items(&result, list)).map(|field| field["name"].clone()).collect();
    let is_whole = |key: &&Json| key.as_array().is_some_and(|key| key.iter().all(|name| names.contains(name)));
    result["unique"] = items(&result, "unique").iter().filter(is_whole).cloned().collect();
    result
}

/// The item, with each key that has changed from `before` to `after` and that it has not changed itself.
fn with_changes(item: &Json, before: &Json, after: &Json, passed_over: &[&str]) -> Json {
    let mut result = item.as_object().cloned().unwrap_or_default();
    let is_retyped = TYPE_KEYS.iter().any(|key| before[key] != after[key]);
    for key in [before, after].into_iter().filter_map(Json::as_object).flat_map(|keys| keys.keys()) {
        let follows =
            before[key] != after[key] && item[key] == before[key] || is_retyped && TYPE_KEYS.contains(&key.as_str());
        if follows && !passed_over.contains(&key.as_str()) {
            match after.get(key) {
                Some(value) => result.insert(key.clone(), value.clone()),
                None => result.shift_remove(key),
            };
        }
    }
    json!(result)
}

/// As much of `new` as can be taken with nobody watching: the tables that have lost or retyped a column, where no admin
/// has had a say in their objects.
pub fn without_a_person(old: &Layout, new: &Layout, document: &Json) -> Layout {
    let generated = Definer::new(old, document, &HashSet::new()).objects();
    let is_untouched = |table: &Table| {
        let object = items(document, "objects").iter().find(|object| behind(object) == table.id());
        object.is_some_and(|object| {
            let is_as_made = find(&generated, object)
                .is_some_and(|made| LISTS.iter().all(|list| items(made, list) == items(object, list)));
            is_as_made && !moves::has_rules(document, object) && moves::doubts(table, old, new, document).is_empty()
        })
    };
    let taken = |table: &Table| {
        let fits = |now: &Table| {
            table
                .columns
                .iter()
                .all(|was| now.column(&was.name).is_some_and(|is| (&is.kind, is.form) == (&was.kind, was.form)))
        };
        new.table(&table.id()).filter(|now| !fits(now) && is_untouched(table)).unwrap_or(table).clone()
    };
    Layout { tables: old.tables.iter().map(taken).collect(), ..old.clone() }
}
