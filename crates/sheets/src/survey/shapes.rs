//! What a row looks like by itself, apart from the rows around it.

use docent_model::text::fold;

use crate::cell::{Cell, Kind, Mark};
use crate::read::Line;

const TOTALS: &[&str] =
    &["total", "totals", "grand total", "subtotal", "sub-total", "sum", "summe", "gesamt", "totaal", "totale"];
const REMARKS: &[&str] = &["note:", "notes:", "source:", "sources:", "quelle:", "* ", "** ", "# ", "©"];

/// Whether it may be a remark or a total. `first` is its first filled cell.
#[inline]
pub fn may_close(line: Line, first: Cell) -> bool {
    line.filled().nth(1).is_none()
        || starts_like_remark(first) && line.filled().count() <= 3
        || starts_with_any(first, TOTALS)
        || ends_like_total(first)
        || line.cell(0).is_empty() && line.filled().all(|(_, cell)| cell.is_figure())
}

pub fn starts_like_remark(cell: Cell) -> bool {
    starts_with_any(cell, REMARKS)
}

pub fn is_called_total(line: Line) -> bool {
    line.filled().next().is_some_and(|(_, cell)| TOTALS.contains(&fold(cell.text).trim_end_matches([':', ' '])))
}

/// Like `Total Paint` or `Tools subtotal`. That may be a record's name too.
pub fn mentions_total(line: Line) -> bool {
    line.filled().next().is_some_and(|(_, cell)| starts_with_any(cell, TOTALS) || ends_like_total(cell))
}

#[inline]
fn ends_like_total(cell: Cell) -> bool {
    let text = cell.text.trim_end_matches(':');
    let has = |end: &&str| {
        text.len().checked_sub(end.len()).and_then(|at| text.get(at..)).is_some_and(|own| own.eq_ignore_ascii_case(end))
    };
    ["total", "summe", "gesamt"].iter().any(has)
}

/// Whether the same cells of the two are filled.
pub fn are_alike(a: Line, b: Line) -> bool {
    a.filled().map(|(at, _)| at).eq(b.filled().map(|(at, _)| at))
}

/// Whether nothing but numbers follows its first cell.
pub fn has_figures(line: Line) -> bool {
    let is_number = |cell: Cell| Mark::BOTH.iter().any(|mark| cell.number(*mark).is_some());
    line.filled().skip(1).all(|(_, cell)| is_number(cell) || cell.is_void() || cell.is_placeholder())
        && line.filled().any(|(_, cell)| is_number(cell))
}

/// Whether it is only signs, as a ruled line or a row of units is.
pub fn is_signs(line: Line) -> bool {
    line.filled().all(|(_, cell)| cell.kind == Kind::Written && !cell.text.contains(char::is_alphanumeric))
}

/// Whether a cell holds whole rows, as one does between two stray quotes.
#[inline]
pub fn swallows_rows(line: Line, separator: char, width: usize) -> bool {
    let holds_rows = |cell: Cell| cell.text.contains('\n') && cell.text.matches(separator).count() + 1 >= width;
    line.is_multiline() && line.filled().any(|(_, cell)| holds_rows(cell))
}

#[inline]
fn starts_with_any(cell: Cell, starts: &[&str]) -> bool {
    let has = |start: &&str| cell.text.get(..start.len()).is_some_and(|text| text.eq_ignore_ascii_case(start));
    !cell.text.starts_with(|c: char| c.is_ascii_digit()) && starts.iter().any(has)
}
