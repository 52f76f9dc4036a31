//! Values, and tables of them.

use docent_engine::answer::{Record, Table};
use docent_model::app::ID;
use docent_model::expr::Path;
use docent_model::names::Notes;
use docent_model::{App, Call, Json, Object, Row, Type, Value};
use maud::{Markup, html};

use crate::console::address;
use crate::console::parts::{badge, icon, title_of};
use crate::pages::layout::time;

/// How many characters of a text a table shows.
const MOST_IN_CELL: usize = 120;

#[derive(Clone, Copy, Default)]
pub struct Grid<'a> {
    pub app: Option<&'a App>,
    /// What its rows are records of.
    pub object: Option<&'a Object>,
    pub openers: &'a [Option<Call>],
    /// For a column: the address that sorts by it, and its `aria-sort` if it does so now.
    pub sorting: Option<&'a Sorting<'a>>,
    pub is_selectable: bool,
    /// What can be done to the record with that id.
    pub actions: Option<&'a dyn Fn(&str) -> Markup>,
}

pub type Sorting<'a> = dyn Fn(&str) -> (String, Option<&'static str>) + 'a;

/// A column, and the one after it where that only holds its records' labels.
#[derive(Clone, Copy)]
pub struct Column<'a> {
    pub name: &'a str,
    pub kind: &'a Type,
    pub index: usize,
    pub label: Option<usize>,
}

impl<'a> Grid<'a> {
    pub fn of(app: Option<&'a App>, object: Option<&'a Object>) -> Self {
        Self { app, object, ..Self::default() }
    }

    pub fn columns<'c>(&self, all: &'c [(String, Type)]) -> Vec<Column<'c>> {
        let mut columns: Vec<Column> = Vec::new();
        for (index, (name, kind)) in all.iter().enumerate() {
            let is_label_of = |relation: &&mut Column| {
                let target = relation.kind.target().zip(self.app).and_then(|(target, app)| app.objects.get(target));
                target.is_some_and(|target| *name == format!("{}.{}", relation.name, target.fields[target.label].name))
            };
            match columns.last_mut().filter(is_label_of) {
                Some(relation) => relation.label = Some(index),
                None => columns.push(Column { name, kind, index, label: None }),
            }
        }
        columns
    }

    /// `Customer` for `customer.name`, and `Customer city` for `customer.city`.
    pub fn title(&self, name: &str) -> String {
        let path = self
            .app
            .zip(self.object)
            .and_then(|(app, object)| Some((app, Path::parse(app, object, name, &mut Notes::default()).ok()?)));
        let Some((app, Path { steps, .. })) = path else { return title_of(name) };
        let is_telling =
            |(index, (object, field)): &(usize, &(usize, usize))| *index == 0 || app.objects[*object].label != *field;
        let titles = steps.iter().enumerate().filter(is_telling).map(|(index, (object, field))| {
            let title = &app.objects[*object].fields[*field].title;
            if index == 0 { title.clone() } else { title.to_lowercase() }
        });
        titles.collect::<Vec<_>>().join(" ")
    }

    pub fn id<'r>(&self, columns: &[(String, Type)], row: &'r Row) -> Option<&'r str> {
        let name = &self.object?.fields[ID].name;
        columns.iter().position(|(column, _)| column == name).map(|index| row[index].text())
    }

    pub fn table(&self, label: &str, table: &Table) -> Markup {
        let columns = self.columns(&table.columns);
        html! {
            div.scroll role="region" aria-label=(label) tabindex="0" {
                table.grid {
                    thead { tr {
                        @if self.is_selectable { th.tick { input type="checkbox" data-select-all aria-label="Select all"; } }
                        @for column in &columns { (self.heading(column)) }
                        @if self.actions.is_some() { th { span.unseen { "Actions" } } }
                    } }
                    tbody { @for (index, row) in table.rows.iter().enumerate() { (self.row(&columns, table, index, row)) } }
                }
            }
        }
    }

    fn heading(&self, column: &Column) -> Markup {
        let sorting = self.sorting.filter(|_| !column.kind.is_json()).map(|sorting| sorting(column.name));
        html! {
            th.number[column.kind.is_number()] scope="col" aria-sort=[sorting.as_ref().and_then(|(_, order)| *order)] {
                @match &sorting {
                    Some((href, _)) => a href=(href) { (self.title(column.name)) },
                    None => (self.title(column.name)),
                }
            }
        }
    }

    fn row(&self, columns: &[Column], table: &Table, index: usize, row: &Row) -> Markup {
        let id = self.id(&table.columns, row);
        let own = self.app.zip(self.object).zip(id).map(|((app, object), id)| address::record(app, object, id));
        let href =
            own.or_else(|| self.openers.get(index)?.as_ref().map(|call| address::of_call(call.tool, &call.arguments)));
        let is_plain = |column: &&Column| matches!(column.kind, Type::Id | Type::Text) && !row[column.index].is_null();
        let opener = columns.iter().find(is_plain).map(|column| column.index);
        html! {
            tr {
                @if self.is_selectable {
                    td.tick { input type="checkbox" data-select=[id] aria-label={ "Select " (id.unwrap_or_default()) }; }
                }
                @for column in columns {
                    td.number[column.kind.is_number()] {
                        @match href.as_ref().filter(|_| opener == Some(column.index)) {
                            Some(href) => a.opener href=(href) { (cut(&row[column.index].to_string(), MOST_IN_CELL)) },
                            None => (self.value(column, row, id, MOST_IN_CELL)),
                        }
                    }
                }
                @if let Some((actions, id)) = self.actions.zip(id) { td.actions { (actions(id)) } }
            }
        }
    }

    /// One record's values, each under its title.
    pub fn values(&self, record: &Record) -> Markup {
        let id = self.id(&record.columns, &record.row);
        html! {
            dl.values {
                @for column in self.columns(&record.columns) {
                    @let value = &record.row[column.index];
                    div.long[value.text().len() > 60 || *column.kind == Type::Json] {
                        dt { (self.title(column.name)) }
                        dd { @if value.is_null() { span.quiet { "–" } } @else { (self.value(&column, &record.row, id, usize::MAX)) } }
                    }
                }
            }
        }
    }

    /// `id` is that of the record that holds it.
    pub fn value(&self, column: &Column, row: &Row, id: Option<&str>, most: usize) -> Markup {
        let value = &row[column.index];
        let target = column.kind.target().zip(self.app).and_then(|(target, app)| Some((app, app.objects.get(target)?)));
        html! {
            @match (value, column.kind) {
                (Value::Null, _) => {},
                _ if target.is_some() => {
                    @for (index, ((app, target), id)) in target.iter().cycle().zip(value.ids()).enumerate() {
                        @let label = column.label.map(|label| &row[label]).filter(|label| !label.is_null());
                        @if index > 0 { ", " }
                        a href=(address::record(app, target, id)) { (label.map_or(id.to_owned(), Value::to_string)) }
                    }
                },
                (Value::Json(file), Type::File) => (self.file(file, id, column.name)),
                (Value::Boolean(true), _) => span.yes role="img" aria-label="Yes" { (icon("check")) },
                (Value::Boolean(false), _) => span.quiet { "No" },
                (Value::Integer(_) | Value::Decimal(_) | Value::Float(_), _) => (number(value)),
                (Value::DateTime(_), _) => (time(&value.to_string())),
                (Value::Date(_) | Value::LocalTime(_), _) => time datetime=(value) { (value) },
                (Value::Json(json), _) => code { (cut(&json.to_string(), most)) },
                (Value::Text(word), Type::Choice(_)) => (badge(word)),
                (Value::Text(word), _) if matches!(column.name, "status" | "outcome") && word.len() < 30 => (badge(word)),
                (Value::Text(name), Type::Id) if column.name == "change" => a.opener href=(address::change(name)) { (name) },
                (Value::Text(instant), _) if self.object.is_none() && is_instant(instant) => (time(instant)),
                (Value::Text(email), Type::Email) => a href={ "mailto:" (email) } { (email) },
                (Value::Text(url), Type::Url) if url.starts_with("https://") || url.starts_with("http://") => {
                    a href=(url) rel="noreferrer" target="_blank" { (cut(url, most)) }
                },
                (Value::Text(text), _) => (cut(text, most)),
            }
        }
    }

    fn file(&self, file: &Json, id: Option<&str>, field: &str) -> Markup {
        let name = file["name"].as_str().unwrap_or_default();
        html! {
            @match self.app.zip(self.object).zip(id).filter(|_| !field.contains('.')) {
                Some(((app, object), id)) => {
                    a href={ "/console/files/" (app.name) "/" (object.name) "/" (address::segment(id)) "/" (field) } download { (name) }
                },
                None => (name),
            }
        }
    }
}

/// The script writes it as the person's locale does.
pub fn number(value: &impl std::fmt::Display) -> Markup {
    html! { data value=(value) { (value) } }
}

/// A tool that lists something other than records may give a time as text.
fn is_instant(text: &str) -> bool {
    text.ends_with('Z')
        && matches!(text.as_bytes(), [b'0'..=b'9', _, _, _, b'-', _, _, b'-', _, _, b'T', ..])
        && !text.contains(' ')
}

fn cut(text: &str, most: usize) -> String {
    text.char_indices().nth(most).map_or_else(|| text.to_owned(), |(end, _)| format!("{}…", &text[..end]))
}
