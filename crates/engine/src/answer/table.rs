//! Records as JSON objects, and as text with one header.

use std::fmt::Write;

use docent_model::{Row, Type, Value};
use serde::ser::{Serialize, SerializeMap, Serializer};

/// How many characters of one value the text shows.
const IN_TABLE: usize = 160;
const IN_RECORD: usize = 2000;
/// Asking for one field alone is the way to read a long text.
const ALONE: usize = 50_000;
const MOST_LINES_SHOWN: usize = 100;

pub type Columns = Vec<(String, Type)>;

#[derive(Default)]
pub struct Table {
    pub columns: Columns,
    pub rows: Vec<Row>,
    pub offset: u64,
    pub next: Option<String>,
    pub total: Option<u64>,
    /// Whether its total can be asked for.
    pub can_count: bool,
    /// Its texts are the point of it, so they are shown as in a record.
    pub is_uncut: bool,
}

pub struct Record {
    pub columns: Columns,
    pub row: Row,
    pub lines: Vec<(String, Table)>,
}

struct Keyed<'a>(&'a Columns, &'a Row);

impl Serialize for Keyed<'_> {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        out.collect_map(self.0.iter().map(|(name, _)| name).zip(self.1))
    }
}

struct Rows<'a>(&'a Table);

impl Serialize for Rows<'_> {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        out.collect_seq(self.0.rows.iter().map(|row| Keyed(&self.0.columns, row)))
    }
}

fn keep_where<T>(items: &mut Vec<T>, marks: &[bool]) {
    let mut marks = marks.iter();
    items.retain(|_| marks.next() == Some(&true));
}

impl Table {
    pub(super) fn add_to<M: SerializeMap>(&self, key: &str, map: &mut M) -> Result<(), M::Error> {
        map.serialize_entry(key, &Rows(self))?;
        map.serialize_entry("next", &self.next)?;
        self.total.map_or(Ok(()), |total| map.serialize_entry("total", &total))
    }

    pub fn remove_columns(&mut self, names: &[&str]) {
        while let Some(index) = self.columns.iter().position(|(name, _)| names.contains(&name.as_str())) {
            self.columns.remove(index);
            self.rows.iter_mut().for_each(|row| _ = row.remove(index));
        }
    }

    /// For an object so wide that most of its fields are never filled.
    pub fn remove_empty_columns(&mut self) {
        let is_filled: Vec<bool> =
            (0..self.columns.len()).map(|index| self.rows.iter().any(|row| !row[index].is_null())).collect();
        if !self.rows.is_empty() {
            keep_where(&mut self.columns, &is_filled);
            self.rows.iter_mut().for_each(|row| keep_where(row, &is_filled));
        }
    }

    /// Keeps the first rows, and says how many there were.
    pub fn cut_to(&mut self, most: usize) {
        if self.rows.len() > most {
            self.total.get_or_insert(self.rows.len() as u64);
            self.next = Some(String::new());
            self.rows.truncate(most);
        }
    }

    /// Which records these are: `1–20 of 60`.
    pub fn range(&self) -> String {
        let (first, last) = (self.offset + 1, self.offset + self.rows.len() as u64);
        match (self.total, &self.next) {
            _ if self.rows.is_empty() && self.offset > 0 => "no more".to_owned(),
            _ if self.rows.is_empty() => "none".to_owned(),
            (_, None) if first == 1 => format!("all {last}"),
            (Some(total), _) => format!("{first}–{last} of {total}"),
            (None, None) => format!("{first}–{last}, the last"),
            (None, Some(_)) if !self.can_count => format!("{}, and more follow", self.rows.len()),
            (None, Some(_)) => format!("{first}–{last} of more (count:true gives the total)"),
        }
    }

    pub(super) fn text(&self, title: &str) -> String {
        let mut text = String::with_capacity(128 + 96 * self.rows.len());
        _ = write!(text, "{title}: {}", self.range());
        self.write_rows(&mut text, self.rows.len());
        text
    }

    fn write_rows(&self, text: &mut String, most: usize) {
        if self.rows.is_empty() {
            return;
        }
        for (index, (name, _)) in self.columns.iter().enumerate() {
            text.extend([if index == 0 { "\n" } else { "|" }, name]);
        }
        for row in self.rows.iter().take(most) {
            for (index, (value, (_, kind))) in row.iter().zip(&self.columns).enumerate() {
                text.push(if index == 0 { '\n' } else { '|' });
                if !value.is_null() {
                    value.write(text, kind, if self.is_uncut { IN_RECORD } else { IN_TABLE });
                }
            }
        }
    }
}

impl Record {
    pub fn remove_empty_columns(&mut self) {
        let is_filled: Vec<bool> = self.row.iter().map(|value| !value.is_null()).collect();
        keep_where(&mut self.columns, &is_filled);
        keep_where(&mut self.row, &is_filled);
        self.lines.iter_mut().for_each(|(_, lines)| lines.remove_empty_columns());
    }

    pub(super) fn text(&self) -> String {
        let most = if self.columns.len() == 1 { ALONE } else { IN_RECORD };
        let mut text = String::with_capacity(512);
        let mut is_cut = false;
        for ((name, kind), value) in self.columns.iter().zip(&self.row) {
            text.extend([if text.is_empty() { "" } else { "\n" }, name, ": "]);
            value.write(&mut text, kind, most);
            is_cut |= matches!(value, Value::Text(long) if long.chars().nth(most).is_some());
        }
        if is_cut && most < ALONE {
            text.push_str("\nTo read a long text, ask for that field alone in fields.");
        }
        for (name, table) in &self.lines {
            _ = write!(text, "{}{name}: {}", if text.is_empty() { "" } else { "\n" }, table.range());
            table.write_rows(&mut text, MOST_LINES_SHOWN);
            if let Some(hidden @ 1..) = table.rows.len().checked_sub(MOST_LINES_SHOWN) {
                _ = write!(text, "\n… and {hidden} more. List the lines' own object to page through them.");
            }
        }
        text
    }
}

impl Serialize for Record {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        let mut map = out.serialize_map(None)?;
        self.columns.iter().zip(&self.row).try_for_each(|((name, _), value)| map.serialize_entry(name, value))?;
        self.lines.iter().try_for_each(|(name, table)| map.serialize_entry(name, &Rows(table)))?;
        map.end()
    }
}
