//! Records as a spreadsheet, written so that importing it gives the same values.

mod csv;
mod xlsx;

use std::io::{BufWriter, Write};
use std::str::FromStr;

use docent_model::names::{self, Notes};
use docent_model::{Code, Error, Result, Type, Value};
use jiff::Timestamp;
use jiff::civil::DateTime;
use jiff::tz::TimeZone;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    Csv,
    Xlsx,
}

impl Format {
    /// By the name's extension.
    pub fn of_file(name: &str) -> Option<Self> {
        name.rsplit_once('.')?.1.parse().ok()
    }

    pub fn extension(self) -> &'static str {
        match self {
            Format::Csv => "csv",
            Format::Xlsx => "xlsx",
        }
    }

    pub fn media_type(self) -> &'static str {
        match self {
            Format::Csv => "text/csv; charset=utf-8",
            Format::Xlsx => "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
        }
    }
}

impl FromStr for Format {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        let name = names::pick("format", name, ["csv", "xlsx"].into_iter(), &mut Notes::default())?;
        Ok(if name == "csv" { Format::Csv } else { Format::Xlsx })
    }
}

/// CSV reaches `out` as it is written. An xlsx file grows in a temporary file, and reaches `out` at the end.
pub struct Writer<W: Write + Send> {
    out: BufWriter<W>,
    book: Option<Box<xlsx::Book>>,
    zone: TimeZone,
}

impl<W: Write + Send> Writer<W> {
    pub fn new(format: Format, out: W, title: &str, columns: &[(String, Type)], zone: &TimeZone) -> Result<Self> {
        let mut out = BufWriter::with_capacity(1 << 16, out);
        let book = match format {
            Format::Csv => csv::header(&mut out, columns).map(|()| None).map_err(unwritable)?,
            Format::Xlsx => Some(Box::new(xlsx::Book::new(title, columns)?)),
        };
        Ok(Self { out, book, zone: zone.clone() })
    }

    pub fn row(&mut self, values: &[Value]) -> Result<()> {
        match &mut self.book {
            Some(book) => book.row(values, &self.zone),
            None => csv::row(&mut self.out, values, &self.zone).map_err(unwritable),
        }
    }

    pub fn finish(mut self) -> Result<()> {
        if let Some(book) = self.book {
            book.save(&mut self.out)?;
        }
        self.out.flush().map_err(unwritable)
    }
}

fn unwritable(cause: impl std::fmt::Display) -> Error {
    Error::new(Code::Unavailable, format!("The export cannot be written: {cause}."))
}

/// The time on the app's clocks, unless they show it twice.
fn local(instant: Timestamp, zone: &TimeZone) -> Option<DateTime> {
    let local = zone.to_datetime(instant);
    (local.year() > 0 && !zone.to_ambiguous_timestamp(local).is_ambiguous()).then_some(local)
}
