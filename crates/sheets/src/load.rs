//! One table on its way into one object.

use std::collections::HashSet;
use std::sync::mpsc;

use docent_model::text::{counted, list, list_up_to, quote};
use docent_model::{Error, Result, Row};
use jiff::tz::TimeZone;

use crate::cell::Reader;
use crate::table::Table;

const MOST_LISTED_COLUMNS: usize = 100;
const PAGE_BYTES: usize = 256 << 10;
const PAGES_AHEAD: usize = 16;

pub struct Load {
    pub object: String,
    pub is_new: bool,
    pub fields: Vec<String>,
    /// The fields that identify a record. Without any, every row is a new record.
    pub key: Vec<String>,
    pub rows: u64,
    pub(crate) table: Table,
    /// One for each of `fields`.
    pub(crate) feeds: Vec<Feed>,
    pub(crate) zone: TimeZone,
    pub(crate) has_bad_cells: bool,
    /// For an existing object, the handle and index of each value whose cell is an error such as `#N/A`.
    pub failed: HashSet<(u64, usize)>,
}

/// Where a field's values come from.
pub(crate) struct Feed {
    pub column: usize,
    pub reader: Reader,
    /// Its type and notation, as the plan says them.
    pub wording: String,
}

impl Feed {
    pub fn new(column: usize, reader: Reader, target: Option<&str>, why: Option<String>) -> Self {
        let kind = match (&reader.kind, target) {
            (_, Some(target)) => format!("relation to {target}"),
            (docent_model::Type::Decimal(Some(scale)), _) => format!("decimal({scale})"),
            (docent_model::Type::Choice(choices), _) => {
                format!("choice of {}", list_up_to(choices.iter().map(|choice| quote(choice)), 12))
            }
            (kind, _) => kind.name().to_owned(),
        };
        Self { column, reader, wording: why.map_or_else(|| kind.clone(), |why| format!("{kind}, {why}")) }
    }
}

impl Load {
    /// Streams the rows again, each with a handle for [`Load::place`] and one value for each of `fields`.
    ///
    /// It passes over those that cannot be read, which are in the plan's `bad`.
    pub fn each(&self, take: &mut dyn FnMut(u64, Row) -> Result<()>) -> Result<()> {
        // Another thread reads ahead, since whoever takes the rows has much to do with each.
        let (sender, pages) = mpsc::sync_channel(PAGES_AHEAD);
        let read = move || {
            let (mut page, mut bytes) = (Vec::new(), 0);
            self.read(&mut |handle, row| {
                bytes += row.iter().map(|value| size_of_val(value) + value.text().len()).sum::<usize>();
                page.push((handle, row));
                if bytes < PAGE_BYTES {
                    return Ok(());
                }
                bytes = 0;
                sender.send(std::mem::take(&mut page)).map_err(Error::internal)
            })?;
            sender.send(page).map_err(Error::internal)
        };
        std::thread::scope(|scope| {
            let reading = scope.spawn(read);
            pages.into_iter().flatten().try_for_each(|(handle, row)| take(handle, row))?;
            reading.join().unwrap_or_else(|_| Err(Error::internal("a reader panicked")))
        })
    }

    fn read(&self, take: &mut dyn FnMut(u64, Row) -> Result<()>) -> Result<()> {
        let (mut rows, mut unread) = (0, 0);
        self.table.each(|handle, part, line| {
            rows += 1;
            let mut row = Vec::with_capacity(self.feeds.len());
            let values = self.feeds.iter().map(|feed| feed.reader.read(part.cell(line, feed.column), &self.zone));
            row.extend(values.map_while(Result::ok));
            if row.len() < self.feeds.len() || part.overflow(line).is_some() {
                unread += 1;
                return Ok(());
            }
            take(handle, row)
        })?;
        if rows != self.rows || unread > 0 && !self.has_bad_cells {
            return Err(Error::invalid(format!("{} changed while it was being imported.", self.table.source())));
        }
        Ok(())
    }

    /// `orders.csv row 17, column "Ship date"`, with the row's number in a spreadsheet program.
    pub fn place(&self, row: u64, field: Option<&str>) -> String {
        let feed = self.fields.iter().position(|name| Some(name.as_str()) == field);
        self.table.place(row, feed.map(|feed| self.feeds[feed].column))
    }

    pub(crate) fn lines(&self) -> Vec<String> {
        let sheets = self.table.parts.iter().map(|part| match part.sheet.dialect() {
            Some(dialect) => format!("{} ({dialect})", part.sheet.place()),
            None => part.sheet.place(),
        });
        let sheets = match self.table.parts.len() {
            1 => list(sheets),
            count => format!("{count} sheets as one table ({})", list_up_to(sheets, 12)),
        };
        let key = match self.key.as_slice() {
            [] => "no key, so each row is a new record".to_owned(),
            key => format!("key {}", key.join(" + ")),
        };
        let (rows, age) = (counted(self.rows, "row"), if self.is_new { "new" } else { "existing" });
        let mut lines = vec![format!("{sheets}: {rows} into the {age} object {}; {key}.", self.object)];
        for (field, feed) in self.fields.iter().zip(&self.feeds).take(MOST_LISTED_COLUMNS) {
            lines.push(format!("  {} → {field}: {}", quote(&self.table.columns[feed.column].name), feed.wording));
        }
        if self.fields.len() > MOST_LISTED_COLUMNS {
            lines.push(format!("  and {} more columns", self.fields.len() - MOST_LISTED_COLUMNS));
        }
        lines
    }
}
