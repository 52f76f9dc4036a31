//! Finding the row that names the columns, below any title.

use docent_model::naming;
use docent_model::text::quote;
use docent_model::{Code, Error, Result};

use super::{KeptLine, Line, Rows, Sheet};
use crate::cell::{Cell, Mark};

const SAMPLE_ROWS: usize = 100;

#[derive(Clone)]
pub struct Header {
    /// 0 where there is none.
    pub row: u64,
    /// By position, and empty where a column has no name.
    pub names: Vec<String>,
}

impl Sheet {
    /// `None` where the sheet is empty.
    pub fn header(&self, given: Option<usize>) -> Result<Option<Header>> {
        if let Rows::Records(keys, _) = &self.rows {
            return Ok((!keys.is_empty())
                .then(|| Header { row: 0, names: keys.iter().map(|key| naming::line(key)).collect() }));
        }
        let (mut kept, mut is_empty) = (Vec::new(), true);
        self.each(&mut |line| {
            if line.filled().next().is_some() {
                is_empty = false;
                kept.extend((line.number >= given.unwrap_or_default() as u64).then(|| line.keep()));
            }
            Ok(kept.len() < SAMPLE_ROWS)
        })?;
        if is_empty {
            return Ok(None);
        }
        let lines: Vec<Line> = kept.iter().map(KeptLine::line).collect();
        let line = match given {
            None => Some(self.find_header(&lines)?),
            Some(0) => None,
            Some(row) => Some(*lines.first().filter(|line| line.number == row as u64).ok_or_else(|| {
                Error::invalid(format!("Row {row} of {} is empty, so it is no header.", self.place())).at("header")
            })?),
        };
        let width = match &self.rows {
            Rows::Cells(grid) => grid.width,
            _ => line.map_or_else(|| lines.iter().map(|line| line.width()).max().unwrap_or_default(), Line::width),
        };
        let name = |at| naming::line(line.map_or("", |line| line.cell(at).text));
        Ok(Some(Header { row: line.map_or(0, |line| line.number), names: (0..width).map(name).collect() }))
    }

    fn find_header<'a>(&self, lines: &[Line<'a>]) -> Result<Line<'a>> {
        let count = |line: &Line| line.filled().count();
        let is_words = |line: &Line| line.filled().all(|(_, cell)| !cell.is_figure());
        // A title is one cell, and a table's rows have more.
        let broad: Vec<Line> = lines.iter().copied().filter(|line| count(line) > 1).collect();
        let is_table = broad.len() > 1 || broad.first().is_some_and(is_words) && lines.len() <= 2;
        let rows = if is_table { &broad } else { lines };
        let width = rows.iter().map(|line| line.width()).max().unwrap_or_default();
        let is_used = |at: &usize| rows.iter().filter(|line| !line.cell(*at).is_empty()).count() * 2 > rows.len();
        let used: Vec<usize> = (0..width).filter(is_used).collect();
        let gaps = |line: &Line| used.iter().filter(|at| line.cell(**at).is_empty()).count();

        // The first row that spans the table is the header, or else the first record below a header with gaps.
        let full = (0..rows.len()).min_by_key(|at| gaps(&rows[*at])).unwrap_or_default();
        let is_partial = |line: &Line| is_words(line) && gaps(line) <= used.len() / 2;
        let at = match full.checked_sub(1).map(|above| rows[above]) {
            _ if !is_words(&rows[full]) => rows[..full].iter().rposition(is_partial).unwrap_or(full),
            Some(above) if is_partial(&above) && !stands_out(rows[full], &rows[full + 1..]) => match gaps(&above) {
                few if few <= used.len() / 4 => full - 1,
                _ if above.number + 1 < rows[full].number => full,
                _ => return Err(self.ask(&format!("row {} or the next could be the header", above.number))),
            },
            _ => full,
        };
        // Another header after an empty row makes what is above it a title, or a table of its own.
        let is_rival = |later: &usize| {
            let row = rows[*later];
            let is_repeat = row.filled().all(|(column, cell)| cell.text == rows[at].cell(column).text);
            let follows_gap = lines.iter().all(|line| line.number + 1 != row.number);
            follows_gap && !is_repeat && is_words(&row) && gaps(&row) == 0 && stands_out(row, &rows[later + 1..])
        };
        let at = match (at + 1..rows.len()).find(is_rival) {
            Some(rival) if rival == at + 1 => rival,
            Some(rival) => {
                let [first, second] = [at, rival].map(|at| rows[at].number);
                return Err(self.ask(&format!(
                    "rows {first} and {second} both look like headers, and a sheet can hold one table"
                )));
            }
            None => at,
        };
        let (line, below) = (rows[at], &rows[at + 1..]);
        // `,Price`: a header whose first column has no name.
        let corner = lines.iter().find(|above| above.number + 1 == line.number && above.cell(0).is_empty());
        let corner = corner.filter(|corner| used.len() == 2 && gaps(corner) == 1 && !is_words(&line));
        match line.filled().find(|(_, cell)| cell.is_figure()) {
            Some((_, figure)) if !stands_out(line, below) && !names_periods(line, below) => {
                let doubt = format!("row {} holds {}, so it may be a record", line.number, quote(figure.text));
                corner.copied().ok_or_else(|| self.ask(&doubt))
            }
            _ => Ok(line),
        }
    }

    fn ask(&self, doubt: &str) -> Error {
        let advice = "Set header to the header's row number, or to 0 if there is none.";
        Error::new(Code::Ambiguous, format!("{}: {doubt}. {advice}", self.place())).at("header")
    }
}

/// Whether it has a word above a column of numbers or dates.
fn stands_out(line: Line, below: &[Line]) -> bool {
    line.filled().any(|(at, cell)| {
        let cells = || below.iter().map(|line| line.cell(at)).filter(|cell| !cell.is_void() && !cell.is_placeholder());
        let is_word = !(cell.is_figure() || cell.is_void() || cell.is_placeholder());
        is_word && cells().filter(|cell| cell.is_figure()).count() * 10 > cells().count() * 9
    })
}

/// Whether its figures are years or dates, as those below them are not.
fn names_periods(line: Line, below: &[Line]) -> bool {
    let is_year =
        |cell: Cell| cell.number(Mark::Point).is_some_and(|n| n.scale == 0 && (1900..2100).contains(&n.units));
    let is_period = |cell: Cell| is_year(cell) || cell.moment().is_some();
    let mut figures = line.filled().filter(|(_, cell)| cell.is_figure());
    figures.all(|(at, cell)| {
        is_period(cell) && below.iter().filter(|line| is_period(line.cell(at))).count() * 2 <= below.len()
    })
}
