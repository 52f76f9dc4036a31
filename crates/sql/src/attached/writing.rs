//! Writing rows of an attached database, and saying what a rehearsal cannot take back.

use std::time::Duration;

use docent_model::app::ID;
use docent_model::definition::Event;
use docent_model::text::{list_up_to, quote, quote_up_to, token};
use docent_model::{Code, Error, FieldId, Object, Result, Row, Type, Value};
use docent_source::{Caveat, Home, Outcome, Outside, Transaction};

use super::layout::{Column, Filled, Form, identifier, qualified};
use super::mapping::{Mapped, Mapping, Slot};
use super::source::Rows;

/// The columns that a statement sets.
struct Assignments<'a> {
    mapping: &'a Mapping,
    /// Each with its value, unless a subquery looks that up, and its SQL.
    set: Vec<(&'a Column, Option<Value>, String)>,
    parameters: Vec<Value>,
}

impl<'a> Assignments<'a> {
    fn new(mapping: &'a Mapping) -> Self {
        Self { mapping, set: Vec::new(), parameters: Vec::new() }
    }

    /// Fields can share a column, as the relations of a table with a tenant's id do.
    fn put(&mut self, column: &'a Column, value: Value) -> Result<()> {
        match self.set.iter().position(|(known, ..)| known.name == column.name) {
            Some(_) if value.is_null() => return Ok(()),
            Some(index) if self.set[index].1 == Some(Value::Null) => _ = self.set.remove(index),
            Some(index) if self.set[index].1.as_ref().is_none_or(|known| known.to_string() == value.to_string()) => {
                return Ok(());
            }
            Some(_) => return Err(Error::invalid(format!("The values given disagree on {}.", token(&column.name)))),
            None => {}
        }
        let sql = match &value {
            Value::Null => "NULL".to_owned(),
            value => self.mapping.bind(column, self.mapping.driver.written(column, value), &mut self.parameters),
        };
        self.set.push((column, Some(value), sql));
        Ok(())
    }

    fn field(&mut self, object: &Object, field: FieldId, value: &Value) -> Result<()> {
        let mapping = self.mapping;
        let parts = |object| {
            mapping
                .parse_id(object, value.text())
                .ok_or_else(|| Error::invalid(format!("{} does not fit the table's key.", quote(value.text()))))
        };
        let done = match &mapping.objects[object.id].slots[field] {
            Slot::Column(column) if !column.is_writable() => Ok(()),
            Slot::Column(column) => self.put(column, value.clone()),
            Slot::Key(_) => parts(object.id)
                .and_then(|parts| parts.into_iter().try_for_each(|(column, part)| self.put(column, part))),
            // One null is enough to end a composite reference, and its other columns may be needed.
            Slot::Link(link) if value.is_null() => {
                let has_choice = link.columns.iter().any(|column| !column.required);
                link.columns
                    .iter()
                    .filter(|column| !(has_choice && column.required))
                    .try_for_each(|column| self.put(column, Value::Null))
            }
            Slot::Link(link) if link.holds_key => parts(link.target).and_then(|parts| {
                link.columns.iter().zip(parts).try_for_each(|(column, (_, part))| self.put(column, part))
            }),
            Slot::Link(link) => {
                for (column, target) in link.columns.iter().zip(&link.targets) {
                    if self.set.iter().all(|(known, ..)| known.name != column.name) {
                        let (from, has_id) = (
                            &mapping.objects[link.target].from,
                            mapping.has_id("k.", link.target, value.text(), &mut self.parameters),
                        );
                        self.set.push((
                            column,
                            None,
                            format!("(SELECT {} FROM {from} k WHERE {has_id})", target.sql("k.")),
                        ));
                    }
                }
                Ok(())
            }
        };
        done.map_err(|error| error.at(&object.fields[field].name))
    }
}

impl Rows {
    fn mapped(&self, object: &Object) -> &Mapped {
        &self.tables.mapping.objects[object.id]
    }

    fn note(&self, is_final: bool, text: String) {
        let (caveat, caveats) = (Caveat { text, is_final }, &mut self.progress.lock().caveats);
        caveats.extend((!caveats.contains(&caveat)).then_some(caveat));
    }

    /// Gives the id of the row that it wrote. A failure leaves the transaction fit for more.
    fn write(&self, object: &Object, event: Event, sql: &str, parameters: &[Value]) -> Result<String> {
        if self.mapped(object).table.triggers.contains(&event) {
            let text = format!("A trigger runs on each {} of {}.", event.name(), object.plural.to_lowercase());
            self.note(true, format!("{text} What it does elsewhere is not shown here, so this cannot be undone."));
        }
        let sql = format!("{sql} RETURNING {}", self.tables.mapping.read("", object.id, ID));
        self.on(|connection| {
            connection.send("SAVEPOINT step", &[])?;
            let written =
                connection.row(&sql, parameters, &[Type::Id]).map_err(|error| self.in_own_terms(object, error));
            if written.as_ref().is_err_and(|error| !error.is_fatal()) {
                connection.execute("ROLLBACK TO step", &[])?;
            }
            let skipped = || {
                Error::new(Code::Refused, "A trigger or a row policy of the database has kept this from being written.")
            };
            let id = written?.ok_or_else(skipped)?[0].text().to_owned();
            connection.send("RELEASE step", &[]).map(|()| id)
        })
    }

    /// Names a field for the column that a driver has named, and spells out a rule that it has.
    fn in_own_terms(&self, object: &Object, mut error: Error) -> Error {
        let mapped = self.mapped(object);
        let rule = error.reason.take().and_then(|name| mapped.table.rules.iter().find(|(own, _)| *own == name));
        if let Some((name, text)) = rule {
            error.message = format!("{} Its rule {} is {}.", error.message, token(name), quote_up_to(text, 300));
        }
        let field_of =
            |name: &str| mapped.slots.iter().rposition(|slot| slot.columns().iter().any(|column| column.name == name));
        let named = std::mem::take(&mut error.problems).pop().map(|problem| problem.field);
        let words: Vec<&str> =
            rule.map_or(&error.message, |(_, text)| text).split(|c: char| !c.is_alphanumeric() && c != '_').collect();
        let is_check = error.code == Code::Refused || rule.is_some();
        let field = match &named {
            Some(column) => field_of(column),
            None => words.iter().filter(|_| is_check).find_map(|word| field_of(word)),
        };
        match (field, named) {
            (Some(field), _) => error.at(&object.fields[field].name),
            (None, Some(_)) => Error::new(
                Code::Refused,
                "The database needs a value in a column that this app hides. An admin can show it.",
            ),
            (None, None) => error,
        }
    }

    fn add(&self, object: &Object, row: &Row, given: impl Fn(FieldId) -> bool, overriding: &str) -> Result<String> {
        let mut values = Assignments::new(&self.tables.mapping);
        let mut fields = (0..object.fields.len()).filter(|&field| !row[field].is_null() || field != ID && given(field));
        fields.try_for_each(|field| values.field(object, field, &row[field]))?;
        let (names, sql): (Vec<String>, Vec<&str>) =
            values.set.iter().map(|(column, _, sql)| (column.sql(""), sql.as_str())).unzip();
        let rest = if names.is_empty() {
            "DEFAULT VALUES".to_owned()
        } else {
            format!("({}) {overriding} VALUES ({})", names.join(","), sql.join(","))
        };
        let is_drawn = |column: &Column| column.filled == Filled::BySequence && !names.contains(&column.sql(""));
        if self.mapped(object).table.columns.iter().any(is_drawn) {
            self.note(
                false,
                "A sequence numbers this record. A preview uses one of its numbers up, so the saved one differs."
                    .to_owned(),
            );
        }
        self.write(
            object,
            Event::Create,
            &format!("INSERT INTO {} {rest}", self.mapped(object).from),
            &values.parameters,
        )
    }

    /// Whether the row with that id, as `t`, meets the condition.
    fn is_so(&self, object: &Object, id: &str, condition: &str) -> Result<bool> {
        let (mut parameters, from) = (Vec::new(), &self.mapped(object).from);
        let has_id = self.tables.mapping.has_id("t.", object.id, id, &mut parameters);
        self.on(|connection| {
            connection.number(&format!("SELECT count(*) FROM {from} t WHERE {has_id} AND ({condition})"), &parameters)
        })
        .map(|count| count > 0)
    }

    /// The engine has dealt with every row that the app shows to refer to this one. No other may go with it unseen.
    fn check_before_deleting(&self, object: &Object, id: &str) -> Result<()> {
        let Mapped { table, slots, .. } = self.mapped(object);
        for reference in &table.cascades {
            let pairs = reference
                .others
                .iter()
                .zip(&reference.columns)
                .map(|(other, own)| format!("r.{}=t.{}", identifier(other), identifier(own)));
            let itself = slots[ID]
                .columns()
                .iter()
                .filter(|_| reference.table == table.address())
                .map(|key| format!("{}={}", key.sql("r."), key.sql("t.")));
            let but_itself = Some(itself.collect::<Vec<_>>().join(" AND "))
                .filter(|same| !same.is_empty())
                .map(|same| format!("NOT ({same})"));
            let tests = pairs.chain(but_itself).collect::<Vec<_>>().join(" AND ");
            if self.is_so(
                object,
                id,
                &format!("EXISTS(SELECT 1 FROM {} r WHERE {tests})", qualified(&reference.table)),
            )? {
                return Err(Error::new(
                    Code::Conflict,
                    "Deleting it would also change rows that this app does not show.",
                ));
            }
        }
        let is_kept = |column: &&Column| {
            let is_shown = slots.iter().any(|slot| {
                slot.columns().contains(column) && (column.form != Form::Bytes || slot.key_columns().is_some())
            });
            is_shown || column.filled == Filled::Always
        };
        let unseen: Vec<String> = table
            .columns
            .iter()
            .filter(|column| !is_kept(column))
            .map(|column| format!("{} IS NOT NULL", column.sql("t.")))
            .collect();
        if !unseen.is_empty() && self.is_so(object, id, &unseen.join(" OR "))? {
            self.note(
                true,
                format!("A deleted {} holds hidden or binary values, which Docent cannot put back.", object.noun()),
            );
        }
        Ok(())
    }
}

impl Transaction for Rows {
    fn insert(&self, object: &Object, row: &Row, given: &[FieldId]) -> Result<String> {
        self.add(object, row, |field| given.contains(&field), "")
    }

    fn update(&self, object: &Object, before: &Row, after: &Row) -> Result<()> {
        let (mut values, id) = (Assignments::new(&self.tables.mapping), before[ID].text());
        let changed = (1..after.len()).filter(|&field| before[field] != after[field]);
        changed.clone().try_for_each(|field| values.field(object, field, &after[field]))?;
        let (from, key) = (&self.mapped(object).from, self.tables.mapping.parse_id(object.id, id).unwrap_or_default());
        let is_moved = |(column, value, _): &(&Column, Option<Value>, String)| {
            key.iter().any(|(part, held)| {
                part.name == column.name && value.as_ref().is_none_or(|value| value.to_string() != held.to_string())
            })
        };
        if values.set.iter().any(is_moved) {
            let names = list_up_to(key.iter().map(|(part, _)| token(&part.name)), 8);
            return Err(Error::new(
                Code::Refused,
                format!("The id is made of {names}, and cannot change. Delete the record, and create another."),
            ));
        }
        if values.set.is_empty() {
            return Ok(());
        }
        let set: Vec<String> = values.set.iter().map(|(column, _, sql)| format!("{}={sql}", column.sql(""))).collect();
        let has_id = self.tables.mapping.has_id("", object.id, id, &mut values.parameters);
        self.write(
            object,
            Event::Update,
            &format!("UPDATE {from} SET {} WHERE {has_id}", set.join(",")),
            &values.parameters,
        )
        .map(drop)
    }

    /// Its rows have no order of creation, so this gives them the order in which they can come back.
    fn delete(&self, object: &Object, id: &str) -> Result<i64> {
        self.check_before_deleting(object, id)?;
        let mut parameters = Vec::new();
        let has_id = self.tables.mapping.has_id("", object.id, id, &mut parameters);
        self.write(
            object,
            Event::Delete,
            &format!("DELETE FROM {} WHERE {has_id}", self.mapped(object).from),
            &parameters,
        )?;
        let mut progress = self.progress.lock();
        progress.deleted += 1;
        Ok(-progress.deleted)
    }

    fn reinstate(&self, object: &Object, rows: &[Row]) -> Result<()> {
        rows.iter()
            .try_for_each(|row| self.add(object, row, |_| true, self.tables.mapping.driver.overriding()).map(drop))
    }

    fn limit_queries(&self, time: Duration) -> Result<()> {
        self.on(|connection| connection.limit_queries(time))
    }

    fn discard(&self) -> Result<()> {
        *self.progress.lock() = Default::default();
        self.on(|connection| connection.discard())
    }

    fn home(&self) -> Home<'_> {
        Home::Outside(self)
    }
}

impl Outside for Rows {
    fn caveats(&self) -> Vec<Caveat> {
        self.progress.lock().caveats.clone()
    }

    fn prepare(&self) -> Result<String> {
        self.on(|connection| self.tables.mapping.driver.prepare(connection))
    }

    fn commit(&self) -> Result<Outcome> {
        self.on(|connection| self.tables.mapping.driver.commit(connection))
    }

    fn outcome_of(&self, ticket: &str) -> Result<Option<Outcome>> {
        self.on(|connection| self.tables.mapping.driver.outcome_of(connection, ticket))
    }
}
