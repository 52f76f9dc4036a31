//! The pass that finds every bad cell, before anything is written.

use std::collections::{HashMap, HashSet};

use docent_model::error::Problem;
use docent_model::text::{counted, quote};
use docent_model::{Error, Result, Type, Value};

use crate::cell::Kind;
use crate::load::{Feed, Load};
use crate::plan::Step;
use crate::survey::profile::hash;

const MOST_LISTED: usize = 1000;
const MOST_KEY_LETTERS: usize = 500;

/// The sorted hashes of each new object's ids.
pub type Ids = HashMap<usize, Vec<u64>>;

#[derive(Clone, Default)]
pub struct BadCells {
    /// By load and row.
    listed: Vec<((usize, u64), Problem)>,
    count: u64,
    /// The loads that have any.
    spoilt: HashSet<usize>,
}

impl BadCells {
    /// `order` is the index of a load and the handle of a row, and `problem` gives a place and a message.
    pub fn add(&mut self, order: (usize, u64), problem: impl FnOnce() -> (String, String)) {
        self.count += 1;
        self.spoilt.insert(order.0);
        // Repeated keys are found last but may stand first, so the list is cut only once it is sorted.
        if self.is_listed(order) {
            let (field, message) = problem();
            let at = self.listed.partition_point(|(other, _)| *other <= order);
            self.listed.insert(at, (order, Problem { field, message, is_worded: true, unknown: None }));
            self.listed.truncate(MOST_LISTED);
        }
    }

    /// Whether a fault in that row would be among those that are listed.
    pub fn is_listed(&self, order: (usize, u64)) -> bool {
        self.listed.len() < MOST_LISTED || order < self.listed[MOST_LISTED - 1].0
    }

    pub fn is_empty(&self) -> bool {
        self.count == 0
    }

    pub fn has_any_in(&self, load: usize) -> bool {
        self.spoilt.contains(&load)
    }

    pub fn check(&self) -> Result<()> {
        let message = match self.count {
            0 => return Ok(()),
            count if count < MOST_LISTED as u64 => format!("{}; nothing was imported.", counted(count, "bad cell")),
            count => format!("At least {count} bad cells; nothing was imported. These are the first {MOST_LISTED}."),
        };
        let mut error = Error::invalid(message);
        error.problems = self.listed.iter().map(|(_, problem)| problem.clone()).collect();
        Err(error)
    }
}

/// Checks the loads. A new object's relation has its target's index in `ids`.
pub fn check(steps: &mut [Step], ids: &Ids) -> Result<BadCells> {
    let mut bad = BadCells::default();
    let mut keys: HashMap<String, Vec<(u64, u64, usize)>> = HashMap::new();
    for (index, Step { load, .. }) in steps.iter_mut().enumerate().filter(|(_, step)| !step.is_sound) {
        load.failed = check_rows(index, load, ids, keys.entry(load.object.clone()).or_default(), &mut bad)?;
    }
    for keys in keys.values_mut() {
        keys.sort_unstable_by_key(|&(key, row, index)| (key, index, row));
        for same in keys.chunk_by(|a, b| a.0 == b.0) {
            let (_, first_row, first_index) = same[0];
            for &(_, row, index) in &same[1..] {
                bad.add((index, row), || {
                    let (load, first) = (&steps[index].load, steps[first_index].load.place(first_row, None));
                    let advice = "Set key to the columns that identify a record, or to none.";
                    (load.place(row, Some(&load.key[0])), format!("It repeats the key of {first}. {advice}"))
                });
            }
        }
    }
    Ok(bad)
}

/// Gives the load's failed cells.
fn check_rows(
    index: usize,
    load: &Load,
    ids: &Ids,
    keys: &mut Vec<(u64, u64, usize)>,
    bad: &mut BadCells,
) -> Result<HashSet<(u64, usize)>> {
    let mut failed = HashSet::new();
    let in_key: Vec<bool> = load.fields.iter().map(|field| load.key.contains(field)).collect();
    let names: Vec<u64> = load.fields.iter().map(hash).collect();
    load.table.each(|row, part, line| {
        if let Some(cell) = part.overflow(line) {
            let advice = "A value that holds the separator needs quotes around it.";
            let message = || format!("{} stands beyond the header's last column. {advice}", quote(cell.text));
            bad.add((index, row), || (load.place(row, None), message()));
            return Ok(());
        }
        let mut key = (!load.key.is_empty()).then_some(0_u64);
        for (at, feed) in load.feeds.iter().enumerate() {
            let cell = part.cell(line, feed.column);
            failed.extend((cell.kind == Kind::Error && !load.is_new).then_some((row, at)));
            let value = feed.reader.read(cell, &load.zone);
            let value = if load.is_new { check_new(load, feed, value, in_key[at], ids) } else { value };
            if in_key[at] {
                // A sum, so that the order of columns does not matter.
                let part =
                    value.as_ref().ok().filter(|value| !value.is_null()).map(|v| hash((names[at], v.to_string())));
                key = key.zip(part).map(|(key, part)| key.wrapping_add(part));
            }
            if let Err(error) = value {
                bad.add((index, row), || (load.table.place(row, Some(feed.column)), error.message.clone()));
            }
        }
        keys.extend(key.map(|key| (key, row, index)));
        Ok(())
    })?;
    Ok(failed)
}

/// What the engine would check, were the object not filled in bulk.
fn check_new(load: &Load, feed: &Feed, value: Result<Value>, is_key: bool, ids: &Ids) -> Result<Value> {
    let kind = &feed.reader.kind;
    let as_text = |fault: &str| {
        let pair = quote(&format!("{}=text", load.table.columns[feed.column].name));
        Error::invalid(format!("{fault} To keep the column as it is written, set types to {pair}."))
    };
    let value =
        value.map_err(|error| if matches!(kind, Type::Text | Type::Id) { error } else { as_text(&error.message) })?;
    let is_blank = value.is_null() || kind.is_text() && value.text().trim().is_empty();
    let is_unknown = |target| ids.get(target).is_none_or(|ids| ids.binary_search(&hash(value.text())).is_err());
    match kind {
        _ if is_key && is_blank => Err(Error::invalid("A key cannot be empty. Set key to other columns, or to none.")),
        _ if is_key && value.text().chars().count() > MOST_KEY_LETTERS => {
            Err(Error::invalid(format!("A key can be at most {MOST_KEY_LETTERS} characters long.")))
        }
        Type::Relation(target) if !is_blank && is_unknown(target) => {
            Err(as_text(&format!("No row has the id {}, which this {} needs.", quote(value.text()), feed.wording)))
        }
        _ => Ok(value),
    }
}
