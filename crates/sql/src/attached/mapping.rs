//! Which table and columns stand behind each object and field. A definition can narrow the layout, but never widen it.

use std::sync::Arc;

use docent_model::app::ID;
use docent_model::definition::OnDelete;
use docent_model::text::{list_up_to, quote, token};
use docent_model::{App, Error, Field, FieldId, Object, ObjectId, Problems, Result, Type, Value};

use super::layout::{Column, Filled, Form, Layout, Table, qualified};
use super::{Driver, define};
use crate::dialect::Dialect;

/// What stands between the parts of a composite key in an id.
const JOINT: &str = "~";

pub struct Mapping {
    pub driver: Arc<dyn Driver>,
    pub dialect: &'static dyn Dialect,
    pub objects: Vec<Mapped>,
}

pub struct Mapped {
    pub table: Table,
    /// What a query reads it from.
    pub from: String,
    /// For each field.
    pub slots: Vec<Slot>,
}

pub enum Slot {
    Key(Vec<Column>),
    Column(Column),
    Link(Link),
}

pub struct Link {
    pub columns: Vec<Column>,
    pub target: ObjectId,
    /// The target's columns that those hold. Where they are its key, they are in its order.
    pub targets: Vec<Column>,
    pub holds_key: bool,
}

impl Slot {
    /// The columns that its id is made of.
    pub fn key_columns(&self) -> Option<&Vec<Column>> {
        match self {
            Slot::Key(columns) | Slot::Link(Link { columns, holds_key: true, .. }) => Some(columns),
            _ => None,
        }
    }

    pub fn columns(&self) -> &[Column] {
        match self {
            Slot::Key(columns) | Slot::Link(Link { columns, .. }) => columns,
            Slot::Column(column) => std::slice::from_ref(column),
        }
    }
}

pub fn split_id(id: &str, count: usize) -> Option<Vec<String>> {
    if count == 1 {
        return Some(vec![id.to_owned()]);
    }
    let parts: Vec<String> = id.split(JOINT).map(|part| part.replace("%7E", JOINT).replace("%25", "%")).collect();
    (parts.len() == count).then_some(parts)
}

impl Mapping {
    pub fn new(driver: Arc<dyn Driver>, layout: &Layout, app: &mut App, problems: &mut Problems) -> Self {
        let mut tables: Vec<Table> = Vec::new();
        for object in &mut app.objects {
            let name = object.table.get_or_insert_with(|| object.about.name.clone());
            let missing =
                || Error::invalid(format!("The database has no table {}, and Docent adds none to it.", quote(name)));
            let table =
                problems.keep(&format!("objects.{}", object.about.name), layout.table(name).ok_or_else(missing));
            tables.push(table.cloned().unwrap_or_default());
        }
        let keys: Vec<Vec<Column>> = tables.iter().map(identity).collect();
        let mut slots = Vec::new();
        for (object, table) in app.objects.iter_mut().zip(&tables) {
            hold_object(object, table);
            let mut own = vec![Slot::Key(keys[object.id].clone())];
            for field in object.fields.iter_mut().skip(1).filter(|_| !table.name.is_empty()) {
                let place = format!("objects.{}.{}", object.about.name, field.name);
                own.extend(problems.keep(&place, slot(field, table, |target| (&tables[target], &keys[target]))));
            }
            slots.push(own);
        }
        let is_whole = problems.is_empty();
        for children in app.objects.iter().flat_map(|object| &object.children).filter(|_| is_whole) {
            let is_fixed = slots[children.object][children.link].columns().iter().all(|column| column.required);
            if children.on_delete == OnDelete::Clear && is_fixed {
                problems.add(
                    &format!("objects.{}", app.objects[children.object].name),
                    "A NOT NULL column cannot be cleared.",
                );
            }
        }
        let mut mapping = Self { dialect: driver.dialect(layout), driver, objects: Vec::new() };
        mapping.objects = tables.into_iter().zip(slots).map(|(table, slots)| mapping.mapped(table, slots)).collect();
        mapping
    }

    /// Rows that have neither a key nor a locator are numbered in the order of what is shown of them.
    fn mapped(&self, table: Table, slots: Vec<Slot>) -> Mapped {
        let mut from = qualified(&table.address());
        if table.key().is_none() && table.locator.is_none() {
            let shown = slots.iter().skip(1).flat_map(Slot::columns).filter(|column| !column.kind.is_json());
            let order: Vec<String> = shown.map(|column| self.driver.read(column, column.sql("v."))).collect();
            let order = if order.is_empty() { String::new() } else { format!("ORDER BY {}", order.join(",")) };
            from = format!("(SELECT v.*,row_number() OVER ({order}) AS \"$row\" FROM {from} v)");
        }
        Mapped { table, from, slots }
    }

    /// A field's value, in the form that a native column would have. `prefix` is like `t0.`.
    pub fn read(&self, prefix: &str, object: ObjectId, field: FieldId) -> String {
        match &self.objects[object].slots[field] {
            Slot::Column(column) => self.driver.read(column, column.sql(prefix)),
            Slot::Link(link) if !link.holds_key => {
                let pairs =
                    link.targets.iter().zip(&link.columns).map(|(a, b)| format!("{}={}", a.sql("k."), b.sql(prefix)));
                let (id, from) = (self.read("k.", link.target, ID), &self.objects[link.target].from);
                format!("(SELECT {id} FROM {from} k WHERE {})", pairs.collect::<Vec<_>>().join(" AND "))
            }
            slot => {
                let part = |column: &Column| match self.as_text(column, column.sql(prefix)) {
                    text if slot.columns().len() == 1 || column.kind == Type::Integer => text,
                    text => format!("replace(replace({text},'%','%25'),'{JOINT}','%7E')"),
                };
                format!("({})", slot.columns().iter().map(part).collect::<Vec<_>>().join(&format!("||'{JOINT}'||")))
            }
        }
    }

    fn as_text(&self, column: &Column, raw: String) -> String {
        let as_cast = |sql| self.driver.read(&Column::new("", Type::Text, Form::Cast), sql);
        match &column.kind {
            kind if kind.is_text() => self.driver.read(column, raw),
            Type::Integer => as_cast(self.driver.read(column, raw)),
            _ => as_cast(raw),
        }
    }

    /// A part of a key, as it is compared with what [`Self::bind_id`] gives.
    pub fn comparable(&self, column: &Column, raw: String) -> String {
        if column.is_seekable() { raw } else { self.as_text(column, raw) }
    }

    pub fn bind(&self, column: &Column, value: Value, parameters: &mut Vec<Value>) -> String {
        parameters.push(value);
        self.driver.placeholder(column, parameters.len())
    }

    /// The parts of the key in an id, unless no record could have it.
    pub fn parse_id(&self, object: ObjectId, id: &str) -> Option<Vec<(&Column, Value)>> {
        let key = self.objects[object].slots[ID].columns();
        key.iter().zip(split_id(id, key.len())?).map(|(column, part)| Some((column, column.parse(&part)?))).collect()
    }

    pub fn bind_id(&self, object: ObjectId, id: &str, parameters: &mut Vec<Value>) -> Option<Vec<String>> {
        Some(
            self.parse_id(object, id)?
                .into_iter()
                .map(|(column, value)| self.bind(column, value, parameters))
                .collect(),
        )
    }

    /// The condition that a row has that id.
    pub fn has_id(&self, prefix: &str, object: ObjectId, id: &str, parameters: &mut Vec<Value>) -> String {
        let key = self.objects[object].slots[ID].columns().iter();
        let test =
            |(column, bound): (&Column, String)| format!("{}={bound}", self.comparable(column, column.sql(prefix)));
        let bound = self.bind_id(object, id, parameters);
        bound.map_or_else(|| "FALSE".to_owned(), |bound| key.zip(bound).map(test).collect::<Vec<_>>().join(" AND "))
    }
}

fn identity(table: &Table) -> Vec<Column> {
    let unkeyed = || table.locator.clone().unwrap_or_else(|| Column::new("$row", Type::Integer, Form::Plain));
    table.key().unwrap_or_else(|| vec![unkeyed()])
}

fn hold_object(object: &mut Object, table: &Table) {
    let key = table.key();
    // A row that has no key cannot be told from the one that takes its place.
    object.read_only |= table.is_view || key.is_none();
    if let Some([only]) = key.as_deref() {
        let is_given_by_field = object.fields.iter().any(|field| field.column.as_ref() == Some(&only.name));
        object.needs_id = only.filled == Filled::Never && !is_given_by_field;
        if object.needs_id {
            object.fields[ID].about.description = format!("the table makes no {} by itself", token(&only.name));
        }
        object.fields[ID].about.aliases.extend((!is_given_by_field).then(|| only.name.clone()));
    }
}

fn slot<'a>(
    field: &mut Field,
    table: &Table,
    target: impl Fn(ObjectId) -> (&'a Table, &'a Vec<Column>),
) -> Result<Slot> {
    if field.derived.is_some() || field.numbering.is_some() || matches!(field.kind, Type::File | Type::Relations(_)) {
        return Err(Error::invalid(
            "Docent stores nothing in an attached database, so a field there is just a column.",
        ));
    }
    let given = field.column.get_or_insert_with(|| field.about.name.clone()).clone();
    let names: Vec<String> = if table.column(&given).is_some() {
        vec![given.clone()]
    } else {
        given.split(',').map(|name| name.trim().into()).collect()
    };
    let mut columns = table.columns_named(&names).ok_or_else(|| {
        let known = list_up_to(table.columns.iter().map(|column| token(&column.name)), 40);
        Error::invalid(format!(
            "{} has no column {}, and Docent adds none. Set column to one of: {known}.",
            quote(&table.name),
            quote(&given)
        ))
    })?;
    field.read_only |= !columns.iter().all(Column::is_writable) && field.kind.target().is_none();
    let Type::Relation(object) = field.kind else {
        let column = columns.swap_remove(0);
        let is_refined = column.kind.is_text() && field.kind.is_text();
        return match field.kind == column.kind || is_refined {
            true => Ok(Slot::Column(column)),
            false => Err(Error::invalid(format!("Its column needs the keys {}.", define::type_keys(&column.kind)))),
        };
    };
    let (other, key) = target(object);
    let declared = table.references.iter().find(|known| known.columns == names && known.table == other.address());
    let targets = declared.and_then(|reference| other.columns_named(&reference.others)).unwrap_or_else(|| key.clone());
    let is_alike =
        |(a, b): (&Column, &Column)| a.kind.is_like(&b.kind) && (a.form == b.form || a.kind == Type::Integer);
    if declared.is_none()
        && !(other.key().is_some() && key.len() == columns.len() && columns.iter().zip(key).all(is_alike))
    {
        return Err(Error::invalid(format!("{} cannot hold the key of {}.", quote(&given), quote(&other.name))));
    }
    let in_order: Option<Vec<Column>> =
        key.iter().map(|part| Some(columns[targets.iter().position(|t| t == part)?].clone())).collect();
    Ok(Slot::Link(match in_order.filter(|ordered| ordered.len() == columns.len()) {
        Some(columns) => Link { columns, target: object, targets: key.clone(), holds_key: true },
        None => Link { columns, target: object, targets, holds_key: false },
    }))
}
