//! An Excel workbook of one sheet, in constant memory.

use std::io::Write;

use docent_model::text::quote;
use docent_model::{Code, Error, Result, Type, Value};
use jiff::civil::{DateTime, date};
use jiff::tz::TimeZone;
use rust_xlsxwriter::{Format, Workbook, XlsxError};

use super::unwritable;
use crate::cell::{Mark, Number};

const MOST_ROWS: u32 = 1 << 20;
const MOST_LETTERS: usize = 32_767;
const MOST_DIGITS: i32 = 15;

pub struct Book {
    workbook: Workbook,
    /// Each column's name, and the format of its numbers or dates.
    columns: Vec<(String, Format)>,
    text: Format,
    rows: u32,
}

impl Book {
    pub fn new(title: &str, columns: &[(String, Type)]) -> Result<Self> {
        let mut workbook = Workbook::new();
        let sheet = workbook.add_worksheet_with_constant_memory().map_err(unwritable)?;
        let name: String = title.chars().filter(|c| !c.is_control() && !r"[]:*?/\'".contains(*c)).take(31).collect();
        // A name that Excel refuses leaves the sheet as Sheet1.
        _ = sheet.set_name(name);
        sheet.set_freeze_panes(1, 0).map_err(unwritable)?;
        let bold = Format::new().set_bold().set_num_format("@");
        for (at, (name, kind)) in (0..).zip(columns) {
            let width = if kind.is_number() || *kind == Type::Date { 12 } else { 20 };
            sheet.set_column_width(at, (name.chars().count() as u32 + 2).clamp(width, 60)).map_err(unwritable)?;
            sheet.write_string_with_format(0, at, name, &bold).map_err(unwritable)?;
        }
        let columns = columns.iter().map(|(name, kind)| (name.clone(), format(kind))).collect();
        Ok(Self { workbook, columns, text: Format::new().set_num_format("@"), rows: 1 })
    }

    pub fn row(&mut self, values: &[Value], zone: &TimeZone) -> Result<()> {
        let too_large = |what: String| Error::new(Code::TooLarge, format!("{what}. Export as CSV."));
        if self.rows >= MOST_ROWS {
            return Err(too_large("An xlsx sheet holds at most 1,048,576 rows, its header included".to_owned()));
        }
        let (row, sheet) = (self.rows, self.workbook.worksheet_from_index(0).map_err(unwritable)?);
        for ((at, value), (name, format)) in (0..).zip(values).zip(&self.columns) {
            let written: Result<_, XlsxError> = match (value, number(value, zone)) {
                (Value::Null, _) => continue,
                (Value::Boolean(value), _) => sheet.write_boolean(row, at, *value),
                (_, Some(number)) => sheet.write_number_with_format(row, at, number, format),
                (_, None) => {
                    let mut text = value.to_string();
                    // A cell cannot hold empty text, so an import takes one apostrophe away.
                    if text.bytes().all(|byte| byte == b'\'') {
                        text.push('\'');
                    }
                    if text.len() > MOST_LETTERS && text.encode_utf16().count() > MOST_LETTERS {
                        let place = format!("Row {}, column {}", row + 1, quote(name));
                        return Err(too_large(format!("{place} has more than the 32,767 characters of an xlsx cell")));
                    }
                    sheet.write_string_with_format(row, at, text, &self.text)
                }
            };
            written.map_err(unwritable)?;
        }
        self.rows += 1;
        Ok(())
    }

    pub fn save(mut self, out: impl Write + Send) -> Result<()> {
        self.workbook.save_to_writer(out).map_err(unwritable)
    }
}

fn format(kind: &Type) -> Format {
    Format::new().set_num_format(match kind {
        Type::Integer | Type::Decimal(Some(0)) => "0".to_owned(),
        Type::Decimal(Some(scale)) => format!("0.{}", "0".repeat(*scale as usize)),
        Type::Date => "yyyy-mm-dd".to_owned(),
        Type::DateTime | Type::LocalTime => "yyyy-mm-dd hh:mm:ss".to_owned(),
        _ => "General".to_owned(),
    })
}

/// The value as one of Excel's numbers, where that loses nothing.
fn number(value: &Value, zone: &TimeZone) -> Option<f64> {
    match value {
        Value::Integer(_) | Value::Decimal(_) | Value::Float(_) => {
            let number = Number::parse(&value.to_string(), Mark::Point)?;
            let whole = if let Value::Float(_) = value { 0 } else { number.digits() - number.scale };
            value.to_float().filter(|_| number.trimmed().digits().max(whole) <= MOST_DIGITS)
        }
        Value::Date(date) => serial((*date).into()),
        Value::LocalTime(local) => serial(*local),
        Value::DateTime(instant) => serial(super::local(*instant, zone)?),
        _ => None,
    }
}

/// Excel counts milliseconds at best, and is a day out before March 1900.
fn serial(moment: DateTime) -> Option<f64> {
    let is_held = moment.date() >= date(1900, 3, 1) && moment.subsec_nanosecond() % 1_000_000 == 0;
    is_held.then(|| moment.duration_since(date(1899, 12, 30).into()).as_millis() as f64 / 86_400_000.0)
}
