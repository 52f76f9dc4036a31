//! Rows that wait until their table is next used or the group commits, so that many jobs share one statement.

use docent_model::{Result, Row, Value};
use indexmap::IndexMap;
use indexmap::map::Entry;

use crate::database::{Connection, Insert, OnRepeat};

const MOST_AT_ONCE: usize = 64;
const MOST_FOR_A_JOB: usize = 4096;

type Batch = (Insert, Vec<Row>);

#[derive(Default)]
pub struct Held {
    /// Of the jobs that have ended.
    earlier: Vec<Batch>,
    /// Those of them that were written during the running job, and are unwritten again if that is taken back.
    written: Vec<Batch>,
    own: Vec<Batch>,
}

fn add(batches: &mut Vec<Batch>, (insert, mut rows): Batch) {
    match batches.iter_mut().find(|(own, _)| *own == insert) {
        Some((_, own)) => own.append(&mut rows),
        None => batches.push((insert, rows)),
    }
}

/// PostgreSQL lets a statement reach a row only once.
fn write(connection: &dyn Connection, (insert, rows): &Batch) -> Result<()> {
    if insert.on_repeat.is_none() || rows.len() == 1 {
        return insert.run(connection, rows);
    }
    let mut merged: IndexMap<String, Row> = IndexMap::new();
    for row in rows {
        match (merged.entry(row[0].to_string()), &insert.on_repeat) {
            (Entry::Occupied(mut first), Some(OnRepeat::Add(_))) => {
                for pair in first.get_mut().iter_mut().zip(row) {
                    if let (Value::Decimal(sum), Value::Decimal(amount)) = pair {
                        *sum += amount;
                    }
                }
            }
            (entry, _) => _ = entry.insert_entry(row.clone()),
        }
    }
    insert.run(connection, &merged.into_values().collect::<Vec<_>>())
}

impl Held {
    pub fn has_room_for(&self, rows: &[Row]) -> bool {
        rows.len() <= MOST_AT_ONCE && self.own.iter().map(|(_, rows)| rows.len()).sum::<usize>() < MOST_FOR_A_JOB
    }

    pub fn hold(&mut self, insert: Insert, rows: Vec<Row>) {
        add(&mut self.own, (insert, rows));
    }

    pub fn has(&self, is_due: impl Fn(&str) -> bool) -> bool {
        self.earlier.iter().chain(&self.own).any(|(insert, _)| is_due(&insert.table))
    }

    /// Writes the rows of the tables that are due, in the order in which they came.
    pub fn write(&mut self, connection: &dyn Connection, is_due: impl Fn(&str) -> bool) -> Result<()> {
        let first = self.written.len();
        self.written.extend(self.earlier.extract_if(.., |(insert, _)| is_due(&insert.table)));
        self.written[first..].iter().try_for_each(|batch| write(connection, batch))?;
        self.write_own(connection, is_due)
    }

    pub fn write_own(&mut self, connection: &dyn Connection, is_due: impl Fn(&str) -> bool) -> Result<()> {
        self.own.extract_if(.., |(insert, _)| is_due(&insert.table)).try_for_each(|batch| write(connection, &batch))
    }

    pub fn keep_job(&mut self) {
        self.written.clear();
        self.own.drain(..).for_each(|batch| add(&mut self.earlier, batch));
    }

    pub fn discard_job(&mut self) {
        self.own.clear();
        self.earlier.append(&mut self.written);
    }
}
