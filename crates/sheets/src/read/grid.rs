//! Rows of cells: one borrowed, or many held compactly.

use docent_model::Result;

use super::{MOST_CELLS_IN_ROW, Visit};
use crate::cell::{Cell, Kind};

/// For all the sheets of a file.
const MOST_BYTES: usize = 1 << 30;

#[derive(Clone, Copy)]
pub struct Span {
    pub start: u32,
    pub end: u32,
    pub kind: Kind,
}

#[derive(Clone, Copy)]
pub struct Line<'a> {
    /// The row's number in a spreadsheet program.
    pub number: u64,
    pub(super) text: &'a str,
    pub(super) spans: &'a [Span],
}

impl<'a> Line<'a> {
    pub fn width(self) -> usize {
        self.spans.len()
    }

    #[inline]
    pub fn cell(self, at: usize) -> Cell<'a> {
        let cell = |span: &Span| Some(Cell::new(self.text.get(span.start as usize..span.end as usize)?, span.kind));
        self.spans.get(at).and_then(cell).unwrap_or(Cell::EMPTY)
    }

    /// Whether a cell holds a line end.
    pub fn is_multiline(self) -> bool {
        self.text.contains('\n')
    }

    /// The cells that are not empty, with their positions.
    pub fn filled(self) -> impl Iterator<Item = (usize, Cell<'a>)> + Clone {
        (0..self.width()).map(move |at| (at, self.cell(at))).filter(|(_, cell)| !cell.is_empty())
    }

    pub fn keep(self) -> KeptLine {
        let mut text = String::new();
        let copy = |span: &Span| {
            let start = text.len() as u32;
            text.push_str(self.text.get(span.start as usize..span.end as usize).unwrap_or_default());
            Span { start, end: text.len() as u32, kind: span.kind }
        };
        let spans = self.spans.iter().map(copy).collect();
        KeptLine { number: self.number, text, spans }
    }
}

pub struct KeptLine {
    number: u64,
    text: String,
    spans: Vec<Span>,
}

impl KeptLine {
    pub fn line(&self) -> Line<'_> {
        Line { number: self.number, text: &self.text, spans: &self.spans }
    }
}

/// Holds only the cells that are filled, so that a stray one far away costs nothing.
#[derive(Default)]
pub struct Grid {
    text: String,
    /// Row, column and text.
    cells: Vec<(u32, u16, Span)>,
    pub width: usize,
    /// The memory that it and the sheets before it take.
    pub bytes: usize,
}

impl Grid {
    pub fn after(bytes: usize) -> Self {
        Self { bytes, ..Self::default() }
    }

    /// Fails with what is too large.
    pub fn add(&mut self, row: u32, column: usize, text: &str, kind: Kind) -> Result<(), &'static str> {
        if column >= MOST_CELLS_IN_ROW {
            return Err("has too many columns");
        }
        self.bytes += text.len() + size_of::<(u32, u16, Span)>();
        if self.bytes > MOST_BYTES {
            return Err("holds more than 1 GiB of cells");
        }
        let start = self.text.len() as u32;
        self.text.push_str(text);
        self.cells.push((row, column as u16, Span { start, end: self.text.len() as u32, kind }));
        self.width = self.width.max(column + 1);
        Ok(())
    }

    /// Puts the rows in order, which a workbook need not have done.
    pub fn sorted(mut self) -> Self {
        if !self.cells.is_sorted_by_key(|(row, ..)| *row) {
            self.cells.sort_by_key(|(row, ..)| *row);
        }
        self
    }

    pub fn each(&self, visit: Visit) -> Result<()> {
        let mut spans = Vec::new();
        for cells in self.cells.chunk_by(|a, b| a.0 == b.0) {
            let width = cells.iter().map(|(_, column, _)| usize::from(*column) + 1).max().unwrap_or_default();
            spans.clear();
            spans.resize(width, Span { start: 0, end: 0, kind: Kind::Empty });
            cells.iter().for_each(|(_, column, span)| spans[usize::from(*column)] = *span);
            if !visit(Line { number: u64::from(cells[0].0) + 1, text: &self.text, spans: &spans })? {
                break;
            }
        }
        Ok(())
    }
}
