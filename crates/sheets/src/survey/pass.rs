//! Going through one sheet: records are profiled, and titles, totals and remarks are left out.

use docent_model::Result;

use super::profile::Profile;
use super::report::Report;
use super::shapes::{
    are_alike, has_figures, is_called_total, is_signs, may_close, mentions_total, starts_like_remark, swallows_rows,
};
use crate::cell::Mark;
use crate::read::{KeptLine, Line};
use crate::table::{Part, Table};

/// The most rows below a table that can be told from its records.
const MOST_HELD: usize = 100;

pub struct Pass<'a> {
    index: usize,
    part: &'a Part,
    columns: &'a [usize],
    profiles: &'a mut [Profile],
    /// Each column's sums before this part, and at its last subtotal.
    sums: [Vec<[f64; 2]>; 2],
    /// A row of one cell at the start of the part or after a subtotal, which may head a group.
    lone: Option<u64>,
    /// Those that a subtotal has since shown to be headings. They have been counted as records.
    pub headings: Vec<u64>,
    width: usize,
    /// Rows that are remarks or totals if no record follows, and whether an empty row stands before each.
    held: Vec<(KeptLine, bool)>,
    pub rows: u64,
    pub has_long_rows: bool,
    pub left_out: Vec<u64>,
    pub report: Report,
}

fn sums(profiles: &[Profile]) -> Vec<[f64; 2]> {
    profiles.iter().map(|profile| profile.extents.map(|extent| extent.sum)).collect()
}

impl<'a> Pass<'a> {
    pub fn new(index: usize, part: &'a Part, columns: &'a [usize], profiles: &'a mut [Profile]) -> Self {
        let sums = [sums(profiles), sums(profiles)];
        let (lone, headings, held, rows, has_long_rows, left_out, report) = Default::default();
        let width = part.named_width();
        Self {
            index,
            part,
            columns,
            profiles,
            sums,
            lone,
            headings,
            width,
            held,
            rows,
            has_long_rows,
            left_out,
            report,
        }
    }

    pub fn run(&mut self) -> Result<()> {
        let (sheet, header) = (&self.part.sheet, &self.part.header);
        let (mut last, mut end) = (header.row, 0);
        let names = || header.names.iter().enumerate().filter(|(_, name)| !name.is_empty());
        // In JSON, or in a single column, nothing sets other rows apart from records.
        let is_laid_out = !sheet.is_records() && names().count() > 1;
        sheet.each(&mut |line| {
            end = line.number;
            let Some((_, first)) = line.filled().next().filter(|_| line.number != header.row) else { return Ok(true) };
            if line.number < header.row {
                self.report.above.add_line(line);
                return Ok(true);
            }
            let (is_first, follows_gap) = (last == header.row, line.number > last + 1);
            self.report.empty.add(last + 1..line.number);
            last = line.number;
            let follows_total = || {
                let is_like =
                    |(held, _): &(KeptLine, bool)| mentions_total(held.line()) && are_alike(held.line(), line);
                self.has_gaps(line) && self.held.iter().any(is_like)
            };
            if self.part.left_out.binary_search(&line.number).is_ok() {
                self.report.passed.add_line(line);
                self.left_out.push(line.number);
            } else if is_laid_out
                && (is_first && is_signs(line) || names().all(|(at, name)| line.cell(at).text == name))
            {
                self.report.headers.add_line(line);
                self.left_out.push(line.number);
            } else if is_laid_out && (may_close(line, first) || !self.held.is_empty() && follows_total()) {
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
        self.report.empty.add(last + 1..end + 1);
        self.close();
        Ok(())
    }

    #[inline]
    fn add(&mut self, line: Line) {
        let handle = Table::handle(self.index, line.number);
        for &column in self.columns {
            self.profiles[column].add(handle, self.part.cell(line, column));
        }
        if let Some(separator) = self.part.sheet.separator() {
            if line.width() < self.width {
                self.report.short.add(line.number..line.number + 1);
            }
            if swallows_rows(line, separator, self.width) {
                self.report.swallowing.add(line.number..line.number + 1);
            }
        }
        self.has_long_rows |= self.part.overflow(line).is_some();
        self.rows += 1;
    }

    /// A record follows the held rows, so they are records too, but for subtotals.
    #[inline]
    fn release(&mut self) {
        for (kept, _) in std::mem::take(&mut self.held) {
            let line = kept.line();
            let is_total = match is_called_total(line) {
                true => self.has_gaps(line) || self.adds_up(line),
                false => mentions_total(line) && self.has_gaps(line) && self.adds_up(line),
            };
            if is_total && has_figures(line) {
                self.leave_out_total(line);
            } else {
                self.add_doubtful(line);
            }
        }
    }

    fn has_gaps(&self, line: Line) -> bool {
        (2..self.width).contains(&line.filled().count())
    }

    fn leave_out_total(&mut self, line: Line) {
        self.report.totals.add_line(line);
        self.left_out.push(line.number);
        self.sums[1] = sums(self.profiles);
        self.headings.extend(self.lone.take().filter(|_| self.width > 2));
    }

    /// A record that its reader should have a look at.
    fn add_doubtful(&mut self, line: Line) {
        let is_lone = line.filled().nth(1).is_none();
        if self.width > 2 && (is_lone || mentions_total(line) && self.has_gaps(line) && has_figures(line)) {
            self.report.doubtful.add_line(line);
        }
        if is_lone && self.sums[1] == sums(self.profiles) {
            self.lone = Some(line.number);
        }
        self.add(line);
    }

    /// No record follows the held rows.
    fn close(&mut self) {
        let mut has_ended = false;
        for (kept, follows_gap) in std::mem::take(&mut self.held) {
            let line = kept.line();
            // A number at the start of a row is its id, whatever it is the sum of.
            let is_total = match is_called_total(line) {
                true => has_figures(line) || self.adds_up(line) || line.filled().nth(1).is_none(),
                // Tax and the like follow a total.
                false
                    if self.has_gaps(line)
                        && has_figures(line)
                        && (has_ended || mentions_total(line) && self.adds_up(line)) =>
                {
                    true
                }
                false => self.rows > 2 && !line.cell(0).is_figure() && self.adds_up(line),
            };
            if self.rows > 0 && is_total {
                self.leave_out_total(line);
            } else if self.rows > 0 && self.is_remark(line, has_ended, follows_gap) {
                self.report.remarks.add_line(line);
                self.left_out.push(line.number);
            } else {
                self.add_doubtful(line);
                continue;
            }
            has_ended = true;
        }
    }

    /// Whether most of its numbers are the sums of those above them: of all, or of those since the last subtotal.
    fn adds_up(&self, line: Line) -> bool {
        self.sums.iter().any(|before| self.adds_up_since(line, before))
    }

    fn adds_up_since(&self, line: Line, before: &[[f64; 2]]) -> bool {
        let is_sum = |&column: &usize| {
            let is_in = |mark: Mark| {
                let sum = self.profiles[column].extents[mark as usize].sum - before[column][mark as usize];
                let number = self.part.cell(line, column).number(mark).filter(|number| number.units != 0);
                number.map(|number| (number.roughly() - sum).abs() < 0.006 + sum.abs() * 1e-9)
            };
            Mark::BOTH.into_iter().filter_map(is_in).max()
        };
        let sums: Vec<bool> = self.columns.iter().filter_map(is_sum).collect();
        sums.iter().filter(|is_sum| **is_sum).count() * 2 > sums.len()
    }

    fn is_remark(&self, line: Line, has_ended: bool, follows_gap: bool) -> bool {
        let mut cells = self.columns.iter().map(|c| (&self.profiles[*c], self.part.cell(line, *c)));
        let Some((profile, cell)) = cells.find(|(_, cell)| !cell.is_empty()) else { return false };
        let words = cell.text.split_whitespace().count();
        let is_among_figures = profile.is_nearly_all(profile.numbers.count() + profile.dates.count());
        let is_prose =
            words > 1 && (follows_gap || is_among_figures) || words > 3 && cell.text.len() > profile.longest * 2;
        let is_alone = line.filled().count() == 1 && !cell.is_figure();
        starts_like_remark(cell) || is_alone && (has_ended || is_prose || is_signs(line) || cell.text.starts_with('*'))
    }
}
