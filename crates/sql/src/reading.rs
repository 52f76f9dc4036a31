//! Running the queries that the engine asks for, on native and attached tables alike.

use docent_model::query::{Aggregate, Groups, Page, Select};
use docent_model::{Result, Row};

use crate::compile::{self, Range, Schema};
use crate::cursor::Cursor;
use crate::database::Connection;
use crate::ledger::integer;

impl Schema<'_> {
    pub fn select(self, connection: &dyn Connection, select: &Select) -> Result<Page> {
        let app = self.app;
        let cursor = select.cursor.as_ref().map(|text| Cursor::decode(app, select, text)).transpose()?;
        let offset = cursor.as_ref().map_or(0, |cursor| cursor.offset);
        // One row more than the page holds shows whether another page follows.
        let mut rows: Vec<Row> = Vec::new();
        for range in Range::following(app, select, cursor.as_ref()) {
            if rows.len() <= select.limit {
                let query = compile::select(self, select, &range, select.limit + 1 - rows.len())?;
                rows.append(&mut connection.query(&query.sql, &query.parameters, &query.kinds)?);
            }
        }
        let has_more = rows.len() > select.limit;
        rows.truncate(select.limit);
        let width = rows.first().map_or(0, |row| row.len() - select.sort.len() - 1);
        let next = rows.last().filter(|_| has_more).and_then(|last| match &last[width..] {
            [keys @ .., row] => {
                let offset = offset.saturating_add(rows.len() as u64);
                Some(Cursor { offset, row: row.clone(), keys: keys.to_vec() }.encode(app, select))
            }
            _ => None,
        });
        rows.iter_mut().for_each(|row| row.truncate(width));
        Ok(Page { rows, offset, next })
    }

    pub fn aggregate(self, connection: &dyn Connection, aggregate: &Aggregate) -> Result<Groups> {
        let query = compile::aggregate(self, aggregate)?;
        let mut rows = connection.query(&query.sql, &query.parameters, &query.kinds)?;
        let width = aggregate.keys.len() + aggregate.figures.len();
        let total = rows.first().map_or(0, |row| row.get(width).map_or(1, integer).unsigned_abs());
        rows.iter_mut().for_each(|row| row.truncate(width));
        Ok(Groups { rows, total })
    }
}
