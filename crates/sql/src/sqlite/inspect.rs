//! Reading a SQLite database's schema, and as much of its data as it takes to tell its columns' types.

use std::time::Duration;

use docent_model::Result;
use docent_model::definition::{Event, OnDelete};
use docent_model::text::{quote_up_to, token};
use docent_model::{Code, Error, Type};
use rusqlite::{Connection, Row};

use super::connection::{Handle, NO_LIMIT};
use super::format::APPLICATION_ID;
use super::loose::Guess;
use crate::attached::{Column, Filled, Form, JSON_SAMPLE, Layout, Look, Reference, Table, identifier};

const SAMPLE: i64 = 100_000;
/// A view is a query, and may be a slow one.
const VIEW_SAMPLE: (i64, Duration) = (1000, Duration::from_secs(2));

fn all<T>(
    connection: &Connection,
    sql: &str,
    name: &str,
    read: impl FnMut(&Row) -> rusqlite::Result<T>,
) -> rusqlite::Result<Vec<T>> {
    connection.prepare_cached(sql)?.query_map([name], read)?.collect()
}

pub fn layout(handle: &Handle, look: Look) -> Result<Layout> {
    if handle
        .with(NO_LIMIT, |connection| connection.query_row("PRAGMA application_id", [], |row| row.get::<_, i64>(0)))?
        == APPLICATION_ID
    {
        return Err(Error::invalid("This is a Docent store. Open it with --data, or restore it."));
    }
    let sql = "SELECT name,type,wr FROM pragma_table_list WHERE schema=?1 AND type<>'shadow' AND name NOT GLOB 'sqlite_*' ORDER BY name";
    let found: Vec<(String, String, bool)> =
        handle.with(NO_LIMIT, |connection| all(connection, sql, "main", |row| row.try_into()))?;
    let sql = "SELECT tbl_name,sql FROM sqlite_schema WHERE type=?1";
    let triggers: Vec<(String, String)> =
        handle.with(NO_LIMIT, |connection| all(connection, sql, "trigger", |row| row.try_into()))?;

    let mut layout = Layout::default();
    for (name, kind, is_clustered) in found {
        let own = triggers.iter().filter(|(table, _)| table.eq_ignore_ascii_case(&name));
        let mut table = Table {
            is_view: kind != "table",
            triggers: own.filter_map(|(_, sql)| event_of(sql)).collect(),
            name,
            ..Table::default()
        };
        match fill(handle, &mut table, kind == "view", is_clustered, look) {
            Ok(()) => layout.tables.push(table),
            Err(error) => {
                let why = error.mismatch.clone().ok_or_else(|| error.clone())?.1;
                layout.unread.push(format!(
                    "{}, which SQLite cannot read: {}.",
                    token(&table.name),
                    quote_up_to(&why, 200)
                ));
            }
        }
    }
    resolve_references(&mut layout);
    Ok(layout)
}

fn fill(handle: &Handle, table: &mut Table, is_query: bool, is_clustered: bool, look: Look) -> Result<()> {
    let mut guesses = handle.with(NO_LIMIT, |connection| describe(connection, table, is_clustered))?;
    let (rows, time) = match look {
        Look::Schema => (0, NO_LIMIT),
        _ if is_query => VIEW_SAMPLE,
        Look::Some => (SAMPLE, NO_LIMIT),
        Look::All => (i64::MAX, NO_LIMIT),
    };
    let names: Vec<String> = table.columns.iter().map(|column| column.sql("")).collect();
    let sampled = handle.with(time, |connection| {
        let mut statement =
            connection.prepare(&format!("SELECT {} FROM {} LIMIT {rows}", names.join(","), identifier(&table.name)))?;
        let mut rows = statement.query([])?;
        for number in 0.. {
            let Some(row) = rows.next()? else { break };
            for (index, (guess, column)) in guesses.iter_mut().zip(&mut table.columns).enumerate() {
                guess.see(row.get_ref(index)?);
                row.get_ref(index)?
                    .as_str()
                    .into_iter()
                    .filter(|_| number < JSON_SAMPLE)
                    .for_each(|text| column.see(text));
            }
        }
        Ok(())
    });
    sampled.or_else(|error| if error.code == Code::Timeout { Ok(()) } else { Err(error) })?;
    table.columns.iter_mut().zip(guesses).for_each(|(column, guess)| (column.kind, column.form) = guess.settle());
    let free = ["rowid", "_rowid_", "oid"]
        .into_iter()
        .find(|name| !table.columns.iter().any(|column| column.name.eq_ignore_ascii_case(name)));
    table.locator =
        free.filter(|_| !is_query && !is_clustered).map(|name| Column::new(name, Type::Integer, Form::Plain));
    Ok(())
}

fn describe(connection: &Connection, table: &mut Table, is_clustered: bool) -> rusqlite::Result<Vec<Guess>> {
    let sql =
        "SELECT name,type,\"notnull\",dflt_value IS NOT NULL,pk,hidden FROM pragma_table_xinfo(?1) WHERE hidden<>1";
    let found: Vec<(String, String, bool, bool, i64, i64)> = all(connection, sql, &table.name, |row| row.try_into())?;
    let mut key: Vec<_> = found.iter().filter(|column| column.4 > 0).collect();
    key.sort_by_key(|column| column.4);
    for (name, declared, required, has_default, place, hidden) in &found {
        let is_row_number = *place > 0 && key.len() == 1 && !is_clustered && declared.eq_ignore_ascii_case("integer");
        let filled = match () {
            () if *hidden > 1 => Filled::Always,
            () if *has_default || is_row_number => Filled::ByDefault,
            () => Filled::Never,
        };
        table.columns.push(Column {
            required: *required || *place > 0,
            filled,
            ..Column::new(name, Type::Text, Form::Plain)
        });
    }
    table.keys.extend((!key.is_empty()).then(|| key.iter().map(|column| column.0.clone()).collect()));
    let sql = "SELECT name FROM pragma_index_list(?1) WHERE \"unique\" AND NOT partial AND origin<>'pk' ORDER BY name";
    for index in all(connection, sql, &table.name, |row| row.get::<_, String>(0))? {
        let columns =
            all(connection, "SELECT name FROM pragma_index_info(?1) ORDER BY seqno", &index, |row| row.get(0))?;
        table.keys.extend(columns.into_iter().collect::<Option<Vec<String>>>());
    }
    let sql = "SELECT id,\"table\",\"from\",\"to\",on_delete FROM pragma_foreign_key_list(?1) ORDER BY id DESC,seq";
    let parts: Vec<(i64, String, String, Option<String>, String)> =
        all(connection, sql, &table.name, |row| row.try_into())?;
    for parts in parts.chunk_by(|a, b| a.0 == b.0) {
        let on_delete = match parts[0].4.as_str() {
            "CASCADE" => OnDelete::Cascade,
            "SET NULL" | "SET DEFAULT" => OnDelete::Clear,
            _ => OnDelete::Restrict,
        };
        let (columns, others) = (
            parts.iter().map(|part| part.2.clone()).collect(),
            parts.iter().filter_map(|part| part.3.clone()).collect(),
        );
        table.references.push(Reference { columns, table: (None, parts[0].1.clone()), others, on_delete });
    }
    Ok(found.iter().map(|column| Guess::new(&column.1)).collect())
}

fn event_of(trigger: &str) -> Option<Event> {
    let events = [("insert", Event::Create), ("update", Event::Update), ("delete", Event::Delete)];
    trigger
        .split_whitespace()
        .find_map(|word| events.iter().find(|(own, _)| own.eq_ignore_ascii_case(word)))
        .map(|(_, event)| *event)
}

/// A reference may spell its table and columns in any case, and leave out a primary key.
fn resolve_references(layout: &mut Layout) {
    for index in 0..layout.tables.len() {
        let from = layout.tables[index].address();
        for mut reference in std::mem::take(&mut layout.tables[index].references) {
            let Some(target) =
                layout.tables.iter_mut().find(|table| table.name.eq_ignore_ascii_case(&reference.table.1))
            else {
                continue;
            };
            let spelt = |name: &String| {
                Some(target.columns.iter().find(|column| column.name.eq_ignore_ascii_case(name))?.name.clone())
            };
            let others = if reference.others.is_empty() {
                target.keys.first().cloned()
            } else {
                reference.others.iter().map(spelt).collect()
            };
            let Some(others) = others.filter(|others| others.len() == reference.columns.len()) else { continue };
            (reference.table, reference.others) = (target.address(), others.clone());
            let back = Reference {
                columns: others,
                table: from.clone(),
                others: reference.columns.clone(),
                on_delete: reference.on_delete,
            };
            target.cascades.extend((back.on_delete != OnDelete::Restrict).then_some(back));
            layout.tables[index].references.push(reference);
        }
    }
}
