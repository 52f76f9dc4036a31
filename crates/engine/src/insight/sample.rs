//! The values that an object's fields hold: all of them or, of many records, those at each end.

use std::cmp::Ordering;

use docent_model::app::ID;
use docent_model::expr::Path;
use docent_model::query::{Columns, Select, Selection, Sort};
use docent_model::{FieldId, Object, Result, Value};

use crate::read::Desk;

const MOST_RECORDS: usize = 10_000;

pub struct Sample {
    /// How many records there are, and how many of them were read.
    pub records: u64,
    pub size: usize,
    pub columns: Vec<Column>,
}

pub struct Column {
    pub field: FieldId,
    /// Each value but null, in their order, with how often it occurs.
    pub values: Vec<(Value, usize)>,
    pub filled: usize,
}

impl Sample {
    pub fn take(desk: &Desk, object: &Object, fields: &[FieldId]) -> Result<Self> {
        let every = Selection::new(object, None);
        let records = desk.count(&every)?;
        let columns = Columns::These(fields.iter().map(|&field| Path::to(object, field)).collect());
        let ends: &[bool] = if records > MOST_RECORDS as u64 { &[false, true] } else { &[false] };
        let mut values = vec![Vec::new(); fields.len()];
        let mut size = 0;
        for &descending in ends {
            let sort = vec![Sort { path: Path::to(object, ID), descending }];
            let select =
                Select { columns: columns.clone(), sort, ..Select::records(every.clone(), MOST_RECORDS / ends.len()) };
            for row in desk.select(&select)?.rows {
                size += 1;
                values
                    .iter_mut()
                    .zip(row)
                    .filter(|(_, value)| !value.is_null())
                    .for_each(|(all, value)| all.push(value));
            }
        }
        let columns = fields.iter().zip(values).map(|(&field, values)| Column::of(field, values)).collect();
        Ok(Self { records, size, columns })
    }

    pub fn is_whole(&self) -> bool {
        self.size as u64 >= self.records
    }

    /// Which records were read, if not all.
    pub fn extent(&self) -> Option<String> {
        (!self.is_whole()).then(|| format!("a sample of {}: the first and the last {} by id", self.size, self.size / 2))
    }
}

impl Column {
    fn of(field: FieldId, mut all: Vec<Value>) -> Self {
        all.sort_by(|a, b| a.compare(b).unwrap_or(Ordering::Equal));
        let values = all.chunk_by(|a, b| a == b).map(|same| (same[0].clone(), same.len())).collect();
        Self { field, values, filled: all.len() }
    }

    /// The values that occur more than once, the most frequent first.
    pub fn commonest(&self, most: usize) -> Vec<&(Value, usize)> {
        let mut repeated: Vec<_> = self.values.iter().filter(|(_, count)| *count > 1).collect();
        repeated.sort_by_key(|(_, count)| std::cmp::Reverse(*count));
        repeated.truncate(most);
        repeated
    }

    /// The value below which that many in a hundred lie.
    pub fn percentile(&self, percent: usize) -> Option<&Value> {
        let mut left = self.filled * percent / 100;
        let is_reached = |count: usize| left.checked_sub(count).map(|rest| left = rest).is_none();
        let index = self.values.iter().map(|(_, count)| *count).position(is_reached);
        self.values.get(index?).map(|(value, _)| value)
    }

    pub fn count_where(&self, test: impl Fn(&Value) -> bool) -> usize {
        self.values.iter().filter(|(value, _)| test(value)).map(|(_, count)| count).sum()
    }
}
