//! Excel workbooks.

use std::borrow::Cow;
use std::io::{self, Cursor, Read};
use std::panic::{AssertUnwindSafe, catch_unwind};

use calamine::{Data, DataRef, ExcelDateTime, Reader, SheetType, SheetVisible, Sheets, Xls, Xlsx};
use docent_model::Result;

use super::{Grid, Input, Rows, Sheet};
use crate::cell::{Kind, is_digits};

const MOST_UNZIPPED_BYTES: u64 = 1 << 30;
const ZIP: &[u8] = b"PK\x03\x04";
const COMPOUND_FILE: &[u8] = b"\xd0\xcf\x11\xe0";

type Book<'a> = Sheets<Cursor<&'a [u8]>>;

pub fn is_one(start: &[u8]) -> bool {
    start.starts_with(ZIP) || start.starts_with(COMPOUND_FILE)
}

pub fn sheets(input: &Input) -> Result<Vec<Sheet>> {
    let mut bytes = Vec::new();
    input.open()?.read_to_end(&mut bytes).map_err(|cause| input.unreadable(cause))?;
    // The library trusts some of a damaged file's offsets.
    catch_unwind(AssertUnwindSafe(|| read(input, &bytes))).unwrap_or_else(|_| Err(input.fault("is damaged")))
}

fn read(input: &Input, bytes: &[u8]) -> Result<Vec<Sheet>> {
    let refuse = |cause: calamine::Error| {
        let mut error = input.unreadable(cause);
        error.message.push_str(" Save it as xlsx or CSV, without a password.");
        error
    };
    let mut book: Book = if bytes.starts_with(ZIP) {
        check_unzipped_size(input, bytes)?;
        Sheets::Xlsx(Xlsx::new(Cursor::new(bytes)).map_err(|cause| refuse(cause.into()))?)
    } else {
        Sheets::Xls(Xls::new(Cursor::new(bytes)).map_err(|cause| refuse(cause.into()))?)
    };
    let listed = book.sheets_metadata().to_vec();
    let worksheets = listed.into_iter().filter(|sheet| sheet.typ == SheetType::WorkSheet);
    let mut held = 0;
    let sheet = |sheet: calamine::Sheet| {
        let grid = cells(input, &mut book, &sheet.name, Grid::after(held))?;
        held = grid.bytes;
        let rows = Rows::Cells(grid.sorted());
        Ok(Sheet { is_hidden: sheet.visible != SheetVisible::Visible, ..input.sheet(Some(sheet.name), rows) })
    };
    worksheets.map(sheet).collect()
}

/// Unpacks each part, since the size that it declares may be wrong.
fn check_unzipped_size(input: &Input, bytes: &[u8]) -> Result<()> {
    let mut archive = zip::ZipArchive::new(Cursor::new(bytes)).map_err(|cause| input.unreadable(cause))?;
    let mut left = MOST_UNZIPPED_BYTES;
    for index in 0..archive.len() {
        let part = archive.by_index(index).map_err(|cause| input.unreadable(cause))?;
        let size = match part.size() {
            declared if declared > left => declared,
            _ => io::copy(&mut part.take(left + 1), &mut io::sink()).map_err(|cause| input.unreadable(cause))?,
        };
        left = left.checked_sub(size).ok_or_else(|| input.too_large("is larger than 1 GiB when unzipped"))?;
    }
    Ok(())
}

fn cells(input: &Input, book: &mut Book, name: &str, mut grid: Grid) -> Result<Grid> {
    let mut add = |(row, column): (u32, u32), data: Data, format: &str| match spell(&data, format) {
        (_, Kind::Empty) => Ok(()),
        (text, kind) => grid.add(row, column as usize, &text, kind).map_err(|what| input.too_large(what)),
    };
    if let Sheets::Xlsx(book) = book {
        let mut cells = book.worksheet_cells_reader(name).map_err(|cause| input.unreadable(cause))?;
        while let Some((cell, style)) = cells.next_cell_with_style_id().map_err(|cause| input.unreadable(cause))? {
            if *cell.get_value() != DataRef::Empty {
                let format = cells.styles().get(style).and_then(|style| style.number_format.as_ref());
                add(cell.get_position(), cell.get_value().clone().into(), format.map_or("", |f| &f.format_code))?;
            }
        }
    } else {
        let range = book.worksheet_range(name).map_err(|cause| input.unreadable(cause))?;
        let (top, left) = range.start().unwrap_or_default();
        for (row, column, data) in range.used_cells() {
            add((top + row as u32, left + column as u32), data.clone(), "")?;
        }
    }
    Ok(grid)
}

fn spell<'a>(data: &'a Data, format: &str) -> (Cow<'a, str>, Kind) {
    match data {
        Data::Empty => ("".into(), Kind::Empty),
        Data::String(text) if text.is_empty() => ("".into(), Kind::Empty),
        // A cell cannot hold empty text, so an export writes one apostrophe more.
        Data::String(text) if format == "@" && text.bytes().all(|byte| byte == b'\'') => {
            (text[1..].into(), Kind::Literal)
        }
        Data::String(text) if format == "@" => (text.into(), Kind::Literal),
        Data::String(text) | Data::DateTimeIso(text) | Data::DurationIso(text) => (text.into(), Kind::Written),
        Data::Int(number) => (number.to_string().into(), Kind::Number),
        Data::Float(number) => match digits(*number) {
            // A format like 00000 shows a postcode's zeros.
            digits if is_digits(&digits) && digits.len() < format.len() && format.bytes().all(|byte| byte == b'0') => {
                (format!("{digits:0>width$}", width = format.len()).into(), Kind::Written)
            }
            digits => (digits.into(), Kind::Number),
        },
        Data::Bool(value) => (value.to_string().into(), Kind::Written),
        Data::DateTime(moment) => (time(moment).into(), Kind::Written),
        Data::Error(error) => (error.to_string().into(), Kind::Error),
    }
}

/// The 15 digits that Excel shows, or all of a whole number that a float holds exactly.
fn digits(number: f64) -> String {
    let is_exact = number.fract() == 0.0 && number.abs() <= (1_u64 << 53) as f64;
    let shortest = number.to_string();
    if is_exact || shortest.len() <= 15 {
        return shortest;
    }
    let rounded: f64 = format!("{number:.14e}").parse().unwrap_or(number);
    if (1e-20..1e21).contains(&rounded.abs()) { rounded.to_string() } else { format!("{rounded:e}") }
}

fn time(moment: &ExcelDateTime) -> String {
    let days = moment.as_f64();
    if moment.is_duration() || days < 1.0 {
        let (sign, seconds) = (if days < 0.0 { "-" } else { "" }, (days.abs() * 86_400.0).round() as u64);
        return format!("{sign}{:02}:{:02}:{:02}", seconds / 3600, seconds / 60 % 60, seconds % 60);
    }
    let (year, month, day, hour, minute, second, milli) = moment.to_ymd_hms_milli();
    let date = format!("{year:04}-{month:02}-{day:02}");
    match (hour, minute, second, milli) {
        (0, 0, 0, 0) => date,
        (.., 0) => format!("{date} {hour:02}:{minute:02}:{second:02}"),
        _ => format!("{date} {hour:02}:{minute:02}:{second:02}.{milli:03}"),
    }
}
