//! Tables and columns that have been renamed. A database cannot tell that from one going and another coming.

use docent_model::text::{list_up_to, quote, token};
use docent_model::{Code, Error, Json, Problems, Result, names};
use docent_source::Move;

use super::define::{behind, items};
use super::layout::{Layout, Table};

/// Puts the new names into the layout and the definition from before, so that all that was laid over them stays.
pub fn apply(moves: &[Move], old: &mut Layout, new: &Layout, document: &mut Json) -> Result<()> {
    for Move { from, to } in moves {
        let Some(to) = to else { continue };
        let column = || {
            from.rsplit_once('.')
                .filter(|(table, column)| old.table(table).is_some_and(|own| own.column(column).is_some()))
        };
        let absent = |name: &str| {
            Error::invalid(format!(
                "There is no table or column {}. Use the database's names, like bills or users.email.",
                quote(name)
            ))
        };
        match (old.table(from).map(Table::address), column()) {
            (Some(was), _) => {
                let is = new.table(to).ok_or_else(|| absent(to))?.address();
                for table in &mut old.tables {
                    table.references.iter_mut().filter(|own| own.table == was).for_each(|own| own.table = is.clone());
                    if table.address() == was {
                        (table.schema, table.name) = is.clone();
                    }
                }
                list_mut(document, "objects")
                    .filter(|object| behind(object) == from)
                    .for_each(|object| object["table"] = to.as_str().into());
            }
            (None, Some((table, was))) => {
                let is = to.strip_prefix(table).and_then(|rest| rest.strip_prefix('.')).unwrap_or(to);
                let address =
                    new.table(table).filter(|own| own.column(is).is_some()).ok_or_else(|| absent(to))?.address();
                rename_column(old, &address, was, is);
                for object in list_mut(document, "objects").filter(|object| behind(object) == table) {
                    for list in ["relations", "properties"] {
                        for field in list_mut(object, list) {
                            let columns: Vec<&str> =
                                behind(field).split(',').map(|own| if own == was { is } else { own }).collect();
                            field["column"] = columns.join(",").into();
                        }
                    }
                }
            }
            (None, None) => return Err(absent(from)),
        }
    }
    Ok(())
}

fn list_mut<'a>(parent: &'a mut Json, key: &str) -> impl Iterator<Item = &'a mut Json> {
    parent.get_mut(key).and_then(Json::as_array_mut).into_iter().flatten()
}

fn rename_column(layout: &mut Layout, address: &(Option<String>, String), was: &str, is: &str) {
    for table in &mut layout.tables {
        let is_own = table.address() == *address;
        let mut names: Vec<&mut String> = Vec::new();
        for reference in &mut table.references {
            names.extend(reference.others.iter_mut().filter(|_| reference.table == *address));
            names.extend(reference.columns.iter_mut().filter(|_| is_own));
        }
        let own = table.columns.iter_mut().map(|column| &mut column.name).chain(table.keys.iter_mut().flatten());
        names
            .into_iter()
            .chain(own.filter(|_| is_own))
            .filter(|name| *name == was)
            .for_each(|name| is.clone_into(name));
    }
}

/// Whether any role has a permission for the object.
pub fn has_rules(document: &Json, object: &Json) -> bool {
    let mut permissions = items(document, "roles").iter().flat_map(|role| items(role, "permissions"));
    let own = [&object["name"], &object["title"]].into_iter().chain(items(object, "aliases")).filter_map(Json::as_str);
    permissions.any(|permission| {
        !matches!(names::find(permission["object"].as_str().unwrap_or_default(), own.clone()), Ok(None))
    })
}

/// What of the table has gone, though it was hidden or had rules, each with the newcomers that it may have become.
pub fn doubts(table: &Table, old: &Layout, new: &Layout, document: &Json) -> Vec<(String, Vec<String>)> {
    let object = items(document, "objects").iter().find(|object| behind(object) == table.id());
    let is_open = |column: &str| {
        let fields =
            object.into_iter().flat_map(|object| items(object, "relations").iter().chain(items(object, "properties")));
        let is_id = table.key().is_some_and(|key| key.iter().any(|part| part.name == column));
        let is_shown = fields.flat_map(|field| behind(field).split(',')).any(|own| own == column);
        (is_id || is_shown) && object.is_some_and(|object| !has_rules(document, object))
    };
    let mut doubts: Vec<(String, Vec<String>)> = match new.table(&table.id()) {
        None if table.columns.iter().all(|column| is_open(&column.name) || object.is_some() && column.is_secret()) => {
            Vec::new()
        }
        None => vec![(table.id(), new.tables.iter().map(Table::id).filter(|id| old.table(id).is_none()).collect())],
        Some(now) => {
            let come = now
                .columns
                .iter()
                .filter(|column| object.is_some() && table.column(&column.name).is_none() && !column.is_secret());
            let come: Vec<String> = come.map(|column| column.name.clone()).collect();
            let gone =
                table.columns.iter().filter(|column| now.column(&column.name).is_none() && !is_open(&column.name));
            gone.map(|column| (format!("{}.{}", table.id(), column.name), come.clone())).collect()
        }
    };
    doubts.retain(|(_, come)| !come.is_empty());
    doubts
}

/// Refuses a refresh that could show, under a new name, what was kept from someone under the old one.
pub fn check(moves: &[Move], old: &Layout, new: &Layout, document: &Json) -> Result<()> {
    let mut problems = Problems::default();
    for (gone, come) in old.tables.iter().flat_map(|table| doubts(table, old, new, document)) {
        if moves.iter().all(|told| told.from != gone) {
            let (gone, come) = (token(&gone), list_up_to(come.iter().map(|name| token(name)), 10));
            let message = format!(
                "{gone} is gone, and was hidden or had access rules. It may have become one of: {come}. \
                 Refresh with --renamed {gone}=NEW, or with --dropped {gone}."
            );
            problems.push(Error::new(Code::Conflict, message));
        }
    }
    problems.check()
}
