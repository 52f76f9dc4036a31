//! The first pass over a table: which rows are records, and what their columns hold.

use docent_model::text::{counted, fold, list_up_to, quote};
use docent_model::{Code, Error, Result};

use crate::cell::{Cell, Mark};
use crate::naming::Heading;
use crate::options::Settings;
use crate::profile::Profile;
use crate::read::{KeptLine, Line, MOST_COLUMNS};
use crate::table::{Part, Table};

const TOTALS: &[&str] =
    &["total", "totals", "grand total", "subtotal", "sub-total", "sum", "summe", "gesamt", "totaal", "totale"];
const REMARKS: &[&str] = &["note:", "notes:", "source:", "sources:", "quelle:", "* ", "** ", "# ", "©"];
/// The most rows below a table that can be told from its records.
const MOST_HELD: usize = 100;
const MOST_LISTED: usize = 10;

pub struct Survey {
    pub table: Table,
    pub rows: u64,
    pub profiles: Vec<Profile>,
    /// The columns to load.
    pub columns: Vec<usize>,
    /// A row has cells beyond the header.
    pub has_long_rows: bool,
    pub notes: Vec<String>,
}

impl Survey {
    pub fn new(mut table: Table, settings: &Settings) -> Result<Self> {
        let mut profiles: Vec<Profile> = table.columns.iter().map(|_| Profile::default()).collect();
        let mut columns: Vec<usize> =
            (0..profiles.len()).filter(|c| !settings.skips(&table.columns[*c].name)).collect();
        check_width(&table, columns.iter().filter(|column| table.columns[**column].is_named).count())?;
        for &column in &columns {
            let name = &table.columns[column].name;
            let is_chosen = !settings.given.key.is_empty() && Heading::new(name).is_among(&settings.given.key);
            if is_chosen || settings.field_of(name).is_some() || Heading::new(name).may_be_key(column) {
                profiles[column].hashes = Some(Vec::new());
            }
        }
        let (mut rows, mut has_long_rows, mut notes) = (0, false, Vec::new());
        for index in 0..table.parts.len() {
            let mut pass = Pass::new(index, &table.parts[index], &columns, &mut profiles);
            pass.run()?;
            notes.extend(pass.notes());
            (rows, has_long_rows) = (rows + pass.rows, has_long_rows || pass.has_long_rows);
            let mut left_out = pass.left_out;
            left_out.sort_unstable();
            table.parts[index].left_out = left_out;
        }
        profiles.iter_mut().filter_map(|profile| profile.hashes.as_mut()).for_each(|hashes| hashes.sort_unstable());

        let mut leave_out = |why: &str, columns: Vec<usize>| {
            let names = list_up_to(columns.iter().map(|column| quote(&table.columns[*column].name)), MOST_LISTED);
            notes.extend((!columns.is_empty()).then(|| format!("{}: left out {names}, {why}.", table.source())));
        };
        leave_out("as asked", (0..profiles.len()).filter(|c| columns.binary_search(c).is_err()).collect());
        let is_blank = |c: &mut usize| !table.columns[*c].is_named && profiles[*c].longest == 0;
        leave_out("having no name and no values", columns.extract_if(.., is_blank).collect());
        check_width(&table, columns.len())?;
        if columns.is_empty() {
            return Err(Error::invalid(format!("No column of {} is left to import.", table.source())).at("skip"));
        }
        Ok(Self { table, rows, profiles, columns, has_long_rows, notes })
    }

    pub fn name(&self, column: usize) -> &str {
        &self.table.columns[column].name
    }

    /// Reports something about a column.
    pub fn note(&mut self, column: usize, what: &str) {
        self.notes.push(format!("{}, column {}: {what}.", self.table.source(), quote(self.name(column))));
    }
}

fn check_width(table: &Table, columns: usize) -> Result<()> {
    if columns <= MOST_COLUMNS {
        return Ok(());
    }
    let message = format!("{} has {columns} columns, and the limit is {MOST_COLUMNS}.", table.source());
    Err(Error::new(Code::TooLarge, message))
}

/// Rows of one sort, and the first of them in words.
#[derive(Default)]
struct Listing {
    count: u64,
    shown: Vec<String>,
}

impl Listing {
    fn add(&mut self, row: u64, text: Option<&str>) {
        self.count += 1;
        if self.shown.len() < MOST_LISTED {
            let text = text.map(|text| format!(" ({})", docent_model::text::quote_up_to(text, 40)));
            self.shown.push(format!("{row}{}", text.unwrap_or_default()));
        }
    }

    fn add_line(&mut self, line: Line) {
        self.add(line.number, line.filled().next().map(|(_, cell)| cell.text));
    }

    fn text(&self) -> String {
        let more = self.count - self.shown.len() as u64;
        let more = if more > 0 { format!(" and {more} more") } else { String::new() };
        format!("{} {}{more}", if self.count == 1 { "row" } else { "rows" }, self.shown.join(", "))
    }
}

/// One part's share of the survey.
struct Pass<'a> {
    index: usize,
    part: &'a Part,
    columns: &'a [usize],
    profiles: &'a mut [Profile],
    /// Each column's sums before this part.
    sums: Vec<[f64; 2]>,
    named_width: usize,
    rows: u64,
    has_long_rows: bool,
    left_out: Vec<u64>,
    /// Rows that are remarks or totals if no record follows, and whether an empty row stands before each.
    held: Vec<(KeptLine, bool)>,
    above: Listing,
    empty: Listing,
    repeats: Listing,
    totals: Listing,
    remarks: Listing,
    short: Listing,
}

impl<'a> Pass<'a> {
    fn new(index: usize, part: &'a Part, columns: &'a [usize], profiles: &'a mut [Profile]) -> Self {
        let sums = profiles.iter().map(|profile| profile.extents.map(|extent| extent.sum)).collect();
        let (rows, has_long_rows, left_out, held, above, empty, repeats, totals, remarks, short) = Default::default();
        let named_width = part.named_width();
        Self {
            index,
            part,
            columns,
            profiles,
            sums,
            named_width,
            rows,
            has_long_rows,
            left_out,
            held,
            above,
            empty,
            repeats,
            totals,
            remarks,
            short,
        }
    }

    fn run(&mut self) -> Result<()> {
        let part = self.part;
        let (mut last, mut end) = (part.header.row, 0);
        let names = || part.header.names.iter().enumerate().filter(|(_, name)| !name.is_empty());
        let (is_sheet, is_broad) = (!part.sheet.is_records(), names().count() > 1);
        part.sheet.each(&mut |line| {
            end = line.number;
            let Some((_, first)) = line.filled().next() else { return Ok(true) };
            if line.number <= part.header.row {
                if line.number < part.header.row {
                    self.above.add_line(line);
                }
                return Ok(true);
            }
            let follows_gap = self.pass_empty(last, line.number);
            last = line.number;
            if is_sheet && is_broad && names().all(|(at, name)| line.cell(at).text == name) {
                self.repeats.add(line.number, None);
                self.left_out.push(line.number);
            } else if is_sheet && is_broad && may_close(line, first) {
                if self.held.len() >= MOST_HELD {
                    self.release();
                }
                self.held.push((line.keep(), follows_gap));
            } else {
                self.release();
                self.add(line);
            }
            Ok(true)
        })?;
        self.pass_empty(last, end + 1);
        self.close();
        Ok(())
    }

    /// Counts the rows between two, and says whether there are any.
    fn pass_empty(&mut self, after: u64, before: u64) -> bool {
        let shown = before.min(after + 1 + MOST_LISTED as u64);
        (after + 1..shown).for_each(|row| self.empty.add(row, None));
        self.empty.count += before - shown;
        before > after + 1
    }

    #[inline]
    fn add(&mut self, line: Line) {
        let handle = Table::handle(self.index, line.number);
        for &column in self.columns {
            self.profiles[column].add(handle, self.part.cell(line, column));
        }
        if line.width() < self.named_width && self.part.sheet.is_delimited() {
            self.short.add(line.number, None);
        }
        self.has_long_rows |= self.part.overflow(line).is_some();
        self.rows += 1;
    }

    /// A record follows the held rows, so they are records too, but for subtotals.
    #[inline]
    fn release(&mut self) {
        for (kept, _) in std::mem::take(&mut self.held) {
            let line = kept.line();
            let has_gaps = (2..self.named_width).contains(&line.filled().count());
            if is_called_total(line) && (has_gaps || self.adds_up(line)) && has_figures(line) {
                self.totals.add_line(line);
                self.left_out.push(line.number);
            } else {
                self.add(line);
            }
        }
    }

    /// No record follows the held rows.
    fn close(&mut self) {
        let mut has_ended = false;
        for (kept, follows_gap) in std::mem::take(&mut self.held) {
            let line = kept.line();
            if self.rows > 0 && has_figures(line) && (is_called_total(line) || self.adds_up(line)) {
                self.totals.add_line(line);
            } else if self.rows > 0 && self.is_remark(line, has_ended, follows_gap) {
                self.remarks.add_line(line);
            } else {
                self.add(line);
                continue;
            }
            self.left_out.push(line.number);
            has_ended = true;
        }
    }

    /// Whether most of its numbers are the sums of those above them.
    fn adds_up(&self, line: Line) -> bool {
        let is_sum = |&column: &usize| {
            let is_in = |mark: Mark| {
                let sum = self.profiles[column].extents[mark as usize].sum - self.sums[column][mark as usize];
                let number = self.part.cell(line, column).number(mark).filter(|number| number.units != 0);
                number.map(|number| (number.roughly() - sum).abs() < 0.006 + sum.abs() * 1e-9)
            };
            Mark::BOTH.into_iter().filter_map(is_in).max()
        };
        let sums: Vec<bool> = self.columns.iter().filter_map(is_sum).collect();
        self.rows > 2 && sums.iter().filter(|is_sum| **is_sum).count() * 2 > sums.len()
    }

    fn is_remark(&self, line: Line, has_ended: bool, follows_gap: bool) -> bool {
        let mut cells = self.columns.iter().map(|c| (&self.profiles[*c], self.part.cell(line, *c)));
        let Some((profile, cell)) = cells.find(|(_, cell)| !cell.is_empty()) else { return false };
        let words = cell.text.split_whitespace().count();
        let is_among_figures = profile.is_nearly_all(profile.numbers.count() + profile.dates.count());
        let is_prose =
            words > 1 && (follows_gap || is_among_figures) || words > 3 && cell.text.len() > profile.longest * 2;
        let is_alone = line.filled().count() == 1 && !cell.is_figure();
        starts_with_any(cell, REMARKS) || is_alone && (has_ended || is_prose || cell.text.starts_with('*'))
    }

    fn notes(&self) -> Vec<String> {
        let place = self.part.sheet.place();
        let left_out = [
            (&self.above, "above the header"),
            (&self.repeats, "where the header is repeated"),
            (&self.totals, "as totals"),
            (&self.remarks, "as remarks below the table"),
            (&self.empty, "being empty"),
        ];
        let left_out = left_out.into_iter().filter(|(rows, _)| rows.count > 0);
        let short = (self.short.count > 0).then(|| {
            let count = counted(self.short.count, "short row");
            format!("{place}: the missing last cells of {count} are empty values: {}.", self.short.text())
        });
        left_out.map(|(rows, why)| format!("{place}: left out {}, {why}.", rows.text())).chain(short).collect()
    }
}

/// Whether it is shaped like a remark or a total.
#[inline]
fn may_close(line: Line, first: Cell) -> bool {
    line.filled().nth(1).is_none()
        || starts_with_any(first, REMARKS) && line.filled().count() <= 3
        || starts_with_any(first, TOTALS)
        || line.cell(0).is_empty() && line.filled().all(|(_, cell)| cell.is_figure())
}

#[inline]
fn starts_with_any(cell: Cell, starts: &[&str]) -> bool {
    let has = |start: &&str| cell.text.get(..start.len()).is_some_and(|text| text.eq_ignore_ascii_case(start));
    !cell.text.starts_with(|c: char| c.is_ascii_digit()) && starts.iter().any(has)
}

fn is_called_total(line: Line) -> bool {
    line.filled().next().is_some_and(|(_, cell)| TOTALS.contains(&fold(cell.text).trim_end_matches([':', ' '])))
}

/// Whether nothing but numbers follows its first cell.
fn has_figures(line: Line) -> bool {
    let is_number = |cell: Cell| Mark::BOTH.iter().any(|mark| cell.number(*mark).is_some());
    line.filled().skip(1).all(|(_, cell)| is_number(cell) || cell.is_void() || cell.is_placeholder())
        && line.filled().any(|(_, cell)| is_number(cell))
}
