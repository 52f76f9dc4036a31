//! Files as sheets: numbered rows of cells, whatever the format.

mod delimited;
mod grid;
mod header;
mod json;
mod separator;
mod workbook;

use std::fmt::Display;
use std::fs::File;
use std::io::{Cursor, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use docent_model::text::{quote, token};
use docent_model::{Code, Error, Result};

use delimited::Delimited;
use grid::Grid;
pub use grid::{KeptLine, Line};
pub use header::Header;

use crate::options::Settings;

/// Leaves room for empty columns around a table.
const MOST_CELLS_IN_ROW: usize = 1 << 14;
const MOST_STREAMED_BYTES: u64 = 4 << 30;
/// For the formats that are held in memory.
const MOST_HELD_BYTES: u64 = 128 << 20;

#[derive(Clone, Debug)]
pub struct Input {
    /// The file's name. Its format goes by its content.
    pub name: String,
    pub content: Content,
}

#[derive(Clone, Debug)]
pub enum Content {
    /// A regular file, since it is read more than once.
    File(PathBuf),
    Bytes(Arc<[u8]>),
}

pub struct Sheet {
    pub file: String,
    /// A worksheet's name, or the key of a list in JSON.
    pub name: Option<String>,
    pub is_hidden: bool,
    rows: Rows,
}

enum Rows {
    Delimited(Delimited),
    Cells(Grid),
    /// Its columns are the records' keys, and its rows count from 1.
    Records(Vec<String>, Grid),
}

/// Takes a row, and says whether to go on.
pub type Visit<'a> = &'a mut dyn FnMut(Line) -> Result<bool>;

impl Input {
    pub(crate) fn sheets(&self, settings: &Settings) -> Result<Vec<Sheet>> {
        self.check_size(MOST_STREAMED_BYTES)?;
        let mut start = Vec::new();
        self.open()?.take(8).read_to_end(&mut start).map_err(|cause| self.unreadable(cause))?;
        if workbook::is_one(&start) {
            self.check_size(MOST_HELD_BYTES)?;
            return workbook::sheets(self);
        }
        let encoding = settings.encoding.map_or_else(|| delimited::encoding(self), Ok)?;
        match json::sheets(self, encoding)? {
            Some(sheets) => Ok(sheets),
            None => Ok(vec![self.sheet(None, Rows::Delimited(Delimited::new(self, encoding)?))]),
        }
    }

    fn sheet(&self, name: Option<String>, rows: Rows) -> Sheet {
        Sheet { file: self.name.clone(), name, is_hidden: false, rows }
    }

    fn open(&self) -> Result<Box<dyn Read>> {
        Ok(match &self.content {
            Content::File(path) => Box::new(File::open(path).map_err(|cause| self.unreadable(cause))?),
            Content::Bytes(bytes) => Box::new(Cursor::new(bytes.clone())),
        })
    }

    fn check_size(&self, most: u64) -> Result<()> {
        let size = match &self.content {
            Content::Bytes(bytes) => bytes.len() as u64,
            Content::File(path) => match path.metadata().map_err(|cause| self.unreadable(cause))? {
                file if file.is_file() => file.len(),
                _ => return Err(self.fault("is not a regular file")),
            },
        };
        if size > most { Err(self.too_large(&format!("is larger than {} MiB", most >> 20))) } else { Ok(()) }
    }

    fn fault(&self, what: &str) -> Error {
        Error::invalid(format!("{} {what}.", token(&self.name)))
    }

    fn too_large(&self, what: &str) -> Error {
        self.fault(&format!("{what}. Split it")).with_code(Code::TooLarge)
    }

    /// A library's message may repeat the file's text.
    fn unreadable(&self, cause: impl Display) -> Error {
        self.fault(&format!("cannot be read: {}", quote(&cause.to_string())))
    }
}

impl Sheet {
    pub fn each(&self, visit: Visit) -> Result<()> {
        match &self.rows {
            Rows::Delimited(text) => text.each(visit),
            Rows::Cells(grid) | Rows::Records(_, grid) => grid.each(visit),
        }
    }

    /// `orders.csv`, or `book.xlsx sheet Orders`.
    pub fn place(&self) -> String {
        let sheet = self.name.as_ref().map(|name| format!(" sheet {}", token(name)));
        format!("{}{}", token(&self.file), sheet.unwrap_or_default())
    }

    /// The file's name without its folder and extension.
    pub fn stem(&self) -> &str {
        Path::new(&self.file).file_stem().and_then(|stem| stem.to_str()).unwrap_or_default()
    }

    pub fn separator(&self) -> Option<char> {
        if let Rows::Delimited(text) = &self.rows { text.separator.map(char::from) } else { None }
    }

    /// Whether its rows are JSON records, among which no title or total stands.
    pub fn is_records(&self) -> bool {
        matches!(self.rows, Rows::Records(..))
    }

    /// Whether its format implies that decimals follow a point.
    pub fn implies_points(&self) -> bool {
        self.is_records() || self.separator() == Some(',')
    }

    /// What was detected, where that is other than UTF-8 with commas.
    pub fn dialect(&self) -> Option<String> {
        if let Rows::Delimited(text) = &self.rows { text.dialect() } else { None }
    }
}
