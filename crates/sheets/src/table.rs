//! Sheets that load together, under one list of columns.

use std::collections::HashSet;
use std::sync::Arc;

use docent_model::text::quote;
use docent_model::{Code, Error, Result, names};
use indexmap::{IndexMap, IndexSet};

use crate::cell::Cell;
use crate::options::Settings;
use crate::read::{Header, Line, Sheet};

const MOST_COLUMNS: usize = 499;
/// A row's handle is its part's index above its number.
const ROW_BITS: u32 = 40;

#[derive(Clone)]
pub struct Part {
    pub sheet: Arc<Sheet>,
    pub header: Header,
    /// The position of each of the table's columns.
    positions: Vec<Option<usize>>,
    /// The rows below the header that are no records, in order.
    pub left_out: Vec<u64>,
}

pub struct Column {
    pub name: String,
    /// Its name is from the file, and not like `Column 3`.
    pub is_named: bool,
}

pub struct Table {
    pub parts: Vec<Part>,
    pub columns: Vec<Column>,
}

impl Part {
    pub fn new(sheet: Sheet, header: Header) -> Self {
        Self { sheet: Arc::new(sheet), header, positions: Vec::new(), left_out: Vec::new() }
    }

    pub fn leave_out(&mut self, rows: &[u64]) {
        self.left_out.extend(rows);
        self.left_out.sort_unstable();
    }

    /// The same for parts with the same columns, in whatever order and spelling.
    pub fn signature(&self) -> Vec<String> {
        let named = self.header.names.iter().filter(|name| !name.is_empty() || self.header.row == 0);
        let mut keys: Vec<String> = named.map(|name| names::key(name)).collect();
        keys.sort();
        keys
    }

    /// How many cells a row has, up to the last named column.
    pub fn named_width(&self) -> usize {
        self.header.names.iter().rposition(|name| !name.is_empty()).map_or(0, |last| last + 1)
    }

    #[inline]
    pub fn cell<'a>(&self, line: Line<'a>, column: usize) -> Cell<'a> {
        self.positions[column].map_or(Cell::EMPTY, |at| line.cell(at))
    }

    /// The first cell that is beyond every column.
    #[inline]
    pub fn overflow<'a>(&self, line: Line<'a>) -> Option<Cell<'a>> {
        (self.header.names.len()..line.width()).map(|at| line.cell(at)).find(|cell| !cell.is_empty())
    }

    /// Each with a name of its own: a repeated one gets a number.
    fn columns(&self) -> impl Iterator<Item = Column> {
        let mut taken = HashSet::new();
        (1..).zip(&self.header.names).map(move |(number, name)| {
            let is_named = !name.is_empty();
            let mut name = if is_named { name.clone() } else { format!("Column {number}") };
            while !taken.insert(names::key(&name)) {
                name = format!("{name} ({number})");
            }
            Column { name, is_named }
        })
    }
}

/// The columns of all the parts, by the keys of their names.
pub fn columns(parts: &[Part]) -> IndexMap<String, Column> {
    let mut columns = IndexMap::new();
    for column in parts.iter().flat_map(Part::columns) {
        columns.entry(names::key(&column.name)).or_insert(column);
    }
    columns
}

impl Table {
    pub fn new(parts: Vec<Part>, settings: &Settings) -> Result<Self> {
        let (keys, columns): (IndexSet<String>, Vec<Column>) = columns(&parts).into_iter().unzip();
        let mut table = Self { parts, columns };
        // It comes first, since each part takes room for every column.
        table.check_width(table.columns.iter().filter(|own| own.is_named && !settings.skips(&own.name)).count())?;
        for part in &mut table.parts {
            let mut positions = vec![None; keys.len()];
            for (at, column) in part.columns().enumerate() {
                if let Some(index) = keys.get_index_of(&names::key(&column.name)) {
                    positions[index] = Some(at);
                }
            }
            part.positions = positions;
        }
        Ok(table)
    }

    pub fn check_width(&self, columns: usize) -> Result<()> {
        if columns <= MOST_COLUMNS {
            return Ok(());
        }
        let message = format!("{} has {columns} columns, and the limit is {MOST_COLUMNS}.", self.source());
        Err(Error::new(Code::TooLarge, message))
    }

    pub fn handle(part: usize, row: u64) -> u64 {
        (part as u64) << ROW_BITS | row
    }

    /// Streams the records, each with its handle.
    pub fn each(&self, mut visit: impl FnMut(u64, &Part, Line) -> Result<()>) -> Result<()> {
        for (index, part) in self.parts.iter().enumerate() {
            part.sheet.each(&mut |line| {
                let is_record = line.number > part.header.row
                    && line.filled().next().is_some()
                    && part.left_out.binary_search(&line.number).is_err();
                if is_record {
                    visit(Self::handle(index, line.number), part, line)?;
                }
                Ok(true)
            })?;
        }
        Ok(())
    }

    /// `orders.csv row 17`, and with a column `orders.csv row 17, column "Ship date"`.
    pub fn place(&self, handle: u64, column: Option<usize>) -> String {
        let sheet = self.parts.get((handle >> ROW_BITS) as usize).map(|part| part.sheet.place()).unwrap_or_default();
        let column = column.map(|column| format!(", column {}", quote(&self.columns[column].name)));
        format!("{sheet} row {}{}", handle & ((1 << ROW_BITS) - 1), column.unwrap_or_default())
    }

    /// `row 17`, with its sheet where there are several.
    pub fn row(&self, handle: u64) -> String {
        if self.parts.len() > 1 { self.place(handle, None) } else { format!("row {handle}") }
    }

    /// Its first sheet, standing for all.
    pub fn source(&self) -> String {
        let first = self.parts.first().map(|part| part.sheet.place()).unwrap_or_default();
        if self.parts.len() > 1 { format!("{first} and {} more", self.parts.len() - 1) } else { first }
    }
}
