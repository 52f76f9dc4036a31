//! The rows of a sheet that are left out or irregular, in words.

use docent_model::text::{counted, quote_up_to};

use super::MOST_LISTED;
use crate::read::Line;

#[derive(Default)]
pub struct Report {
    pub above: Listing,
    pub headers: Listing,
    pub totals: Listing,
    pub remarks: Listing,
    pub passed: Listing,
    pub doubtful: Listing,
    pub empty: Listing,
    pub short: Listing,
    pub swallowing: Listing,
}

/// Rows of one sort: how many, and the first of them.
#[derive(Default)]
pub struct Listing {
    count: u64,
    shown: Vec<String>,
}

impl Report {
    pub fn notes(&self, place: &str) -> Vec<String> {
        let left_out = [
            (&self.above, "above the header"),
            (&self.headers, "as more of the header"),
            (&self.totals, "as totals"),
            (&self.remarks, "as remarks below the table"),
            (&self.passed, "as headings of groups, or as asked"),
            (&self.empty, "being empty"),
        ];
        let left_out = left_out.map(|(rows, why)| rows.text().map(|rows| format!("left out {rows}, {why}")));
        let count = counted(self.short.count, "short row");
        let short = self.short.text().map(|rows| format!("the missing last cells of {count} are empty values: {rows}"));
        let swallowing = (self.swallowing.text())
            .map(|rows| format!("in {rows}, one cell holds what look like further rows, so look for a stray quote"));
        let doubtful =
            self.doubtful.text().map(|rows| format!("{rows} may be no record; to leave rows out, set skipRows"));
        left_out
            .into_iter()
            .chain([short, swallowing, doubtful])
            .flatten()
            .map(|note| format!("{place}: {note}."))
            .collect()
    }
}

impl Listing {
    pub fn add(&mut self, rows: std::ops::Range<u64>) {
        self.count += rows.end.saturating_sub(rows.start);
        self.shown.extend(rows.take(MOST_LISTED - self.shown.len()).map(|row| row.to_string()));
    }

    /// With the start of its text.
    pub fn add_line(&mut self, line: Line) {
        self.count += 1;
        let first = line.filled().next().filter(|_| self.shown.len() < MOST_LISTED);
        self.shown.extend(first.map(|(_, cell)| format!("{} ({})", line.number, quote_up_to(cell.text, 40))));
    }

    fn text(&self) -> Option<String> {
        let shown = self.shown.join(", ");
        match (self.count, self.count - self.shown.len() as u64) {
            (0, _) => None,
            (1, _) => Some(format!("row {shown}")),
            (_, 0) => Some(format!("rows {shown}")),
            (_, more) => Some(format!("rows {shown} and {more} more")),
        }
    }
}
