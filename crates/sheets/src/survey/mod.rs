//! The first pass over a table: which rows are records, and what their columns hold.

mod notation;
mod pass;
pub mod profile;
mod report;
mod shapes;

use docent_model::naming::singular;
use docent_model::text::{list_up_to, quote};
use docent_model::{Error, Result, names};

use pass::Pass;
use profile::Profile;

use crate::naming::Heading;
use crate::options::Settings;
use crate::table::{Part, Table};

const MOST_LISTED: usize = 10;
/// Each level of headings above a group costs a pass, and a longer run of one-cell rows is records.
const MOST_HEADING_LEVELS: usize = 3;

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
    pub fn new(parts: Vec<Part>, settings: &Settings) -> Result<Self> {
        Self::of(Table::new(parts, settings)?, settings, MOST_HEADING_LEVELS)
    }

    /// A heading is known as one only after it has been profiled, so leaving it out means starting again.
    fn of(mut table: Table, settings: &Settings, heading_levels: usize) -> Result<Self> {
        let mut profiles: Vec<Profile> = table.columns.iter().map(|_| Profile::default()).collect();
        let mut columns: Vec<usize> =
            (0..profiles.len()).filter(|c| !settings.skips(&table.columns[*c].name)).collect();
        for &column in columns.iter().filter(|column| may_be_key(&table, **column, settings)) {
            profiles[column].hashes = Some(Vec::new());
        }
        let (mut rows, mut has_long_rows, mut notes, mut headings) = (0, false, Vec::new(), Vec::new());
        let asked = table.parts.clone();
        for index in 0..table.parts.len() {
            let mut pass = Pass::new(index, &table.parts[index], &columns, &mut profiles);
            pass.run()?;
            notes.extend(pass.report.notes(&table.parts[index].sheet.place()));
            if !pass.headings.is_empty() {
                headings.push((index, std::mem::take(&mut pass.headings)));
            }
            (rows, has_long_rows) = (rows + pass.rows, has_long_rows || pass.has_long_rows);
            let mut left_out = pass.left_out;
            left_out.sort_unstable();
            table.parts[index].left_out = left_out;
        }
        if !headings.is_empty() && heading_levels > 0 {
            table.parts = asked;
            headings.into_iter().for_each(|(index, rows)| table.parts[index].leave_out(&rows));
            return Self::of(table, settings, heading_levels - 1);
        }
        profiles.iter_mut().filter_map(|profile| profile.hashes.as_mut()).for_each(|hashes| hashes.sort_unstable());

        let mut leave_out = |why: &str, columns: Vec<usize>| {
            let names = list_up_to(columns.iter().map(|column| quote(&table.columns[*column].name)), MOST_LISTED);
            notes.extend((!columns.is_empty()).then(|| format!("{}: left out {names}, {why}.", table.source())));
        };
        leave_out("as asked", (0..profiles.len()).filter(|c| columns.binary_search(c).is_err()).collect());
        let is_blank = |c: &mut usize| !table.columns[*c].is_named && profiles[*c].longest == 0;
        leave_out("having no name and no values", columns.extract_if(.., is_blank).collect());
        table.check_width(columns.len())?;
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

/// Whether it is worth the memory to find out if the column's values repeat.
fn may_be_key(table: &Table, column: usize, settings: &Settings) -> bool {
    let name = &table.columns[column].name;
    let heading = Heading::new(name);
    let sheets = table.parts.iter().flat_map(|part| [part.sheet.name.as_deref(), Some(part.sheet.stem())]);
    let mut nouns = sheets.chain([settings.given.object.as_deref()]).flatten().map(|noun| singular(&names::key(noun)));
    heading.is_among(&settings.given.key)
        || settings.field_of(name).is_some()
        || heading.identified().is_some_and(|stem| column < 4 || nouns.any(|noun| noun.contains(&names::key(&stem))))
}
