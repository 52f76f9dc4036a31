//! Writing records, with the text index and the lists' tables in step.

use std::sync::Arc;
use std::time::Duration;

use docent_model::app::ID;
use docent_model::evolve::Reshape;
use docent_model::query::{Select, Selection};
use docent_model::{FieldId, Object, Result, Row, Type, Value};
use docent_source::{Home, Ledger, Native, Reader, Transaction};

use super::tables::{Tables, lists};
use super::tally::{COUNT, Shares, Tally};
use super::{Records, words};
use crate::database::Insert;
use crate::dialect::{ROW, Words, column, links_of};

impl Records {
    fn table(&self, name: &str) -> String {
        self.connection().dialect().table(&self.app, name)
    }

    /// The columns and their stored values, with the words where they live in the row and are wanted.
    fn columns(
        &self,
        object: &Object,
        row: &Row,
        fields: impl Iterator<Item = FieldId>,
        with_words: bool,
    ) -> (Vec<String>, Row) {
        let dialect = self.connection().dialect();
        let stored =
            fields.map(|field| (column(object, field), dialect.stored(&row[field], &object.fields[field].kind)));
        let words = match dialect.words() {
            Words::Within(column) if with_words => Some((column.to_owned(), self.words(object, row))),
            _ => None,
        };
        stored.chain(words).collect()
    }

    fn words(&self, object: &Object, row: &Row) -> Value {
        Value::Text(self.connection().dialect().words_value(&words::of(&words::folded(object, row))))
    }

    /// Sets a record's words, or removes them, where they have a table of their own.
    fn index_beside(&self, object: &Object, id: &Value, row: Option<&Row>) -> Result<()> {
        let Words::Beside(ending) = self.connection().dialect().words() else { return Ok(()) };
        let index = self.table(&format!("{}{ending}", object.name));
        let key = format!("(SELECT {ROW} FROM {} WHERE id=$1)", self.table(&object.name));
        let done = match row {
            Some(row) => {
                let sql = format!("INSERT OR REPLACE INTO {index} (rowid,words) VALUES ({key},$2)");
                self.connection().execute(&sql, &[id.clone(), self.words(object, row)])
            }
            None => {
                self.connection().execute(&format!("DELETE FROM {index} WHERE rowid={key}"), std::slice::from_ref(id))
            }
        };
        done.map(drop)
    }

    fn link(&self, object: &Object, field: FieldId, row: &Row) -> Result<()> {
        let links: Vec<Row> = row[field].ids().into_iter().map(|target| vec![row[ID].clone(), target.into()]).collect();
        self.connection().insert_all(&self.table(&links_of(object, field)), &links)
    }

    fn unlink(&self, object: &Object, field: FieldId, id: &Value) -> Result<()> {
        let sql = format!("DELETE FROM {} WHERE source=$1", self.table(&links_of(object, field)));
        self.connection().send(&sql, std::slice::from_ref(id))
    }

    /// Each row comes with 1, or with -1 to take it out of the tally.
    fn count<'r>(&self, tally: &Tally, rows: impl IntoIterator<Item = (&'r Row, i64)>) -> Result<()> {
        let shares = rows.into_iter().map(|(row, sign)| tally.share(self.connection().dialect(), row, sign));
        match self.uncounted.lock().as_mut().map(|objects| objects.entry(tally.object.id).or_default()) {
            Some(groups) => *groups = std::mem::take(groups).and(shares),
            None => tally.add(self.connection(), &self.app, Shares::default().and(shares))?,
        }
        Ok(())
    }

    pub(super) fn catch_up(&self) -> Result<()> {
        let mut waiting = self.uncounted.lock().as_mut().map(std::mem::take).unwrap_or_default().into_iter();
        waiting.try_for_each(|(id, groups)| Tally::of(&self.app.objects[id]).add(self.connection(), &self.app, groups))
    }

    /// With `positions`, the rows take those places in the order of creation. Otherwise they come last.
    fn add(&self, object: &Object, rows: &[Row], positions: Option<Vec<Value>>) -> Result<()> {
        let (connection, table) = (self.connection(), self.table(&object.name));
        let dialect = connection.dialect();
        let positions = match (dialect.words(), positions) {
            // The text index must be told each record's position.
            (Words::Beside(_), None) => {
                let (sql, count) = (format!("SELECT max({ROW}) FROM {table}"), rows.len() as i64);
                let last = connection.advance(&table, &sql, &[], |last| last + count)?;
                Some((last - count + 1..=last).map(Value::Integer).collect())
            }
            (_, positions) => positions,
        };
        let within = if let Words::Within(column) = dialect.words() { Some(column) } else { None };
        let extra = within.into_iter().chain(positions.as_ref().map(|_| ROW)).map(str::to_owned);
        let columns: Vec<String> = (0..object.fields.len()).map(|field| column(object, field)).chain(extra).collect();
        let stored = |(index, row): (usize, &Row)| {
            let mut values = Vec::with_capacity(columns.len());
            values.extend(row.iter().zip(&object.fields).map(|(value, field)| dialect.stored(value, &field.kind)));
            values.extend(within.map(|_| self.words(object, row)));
            values.extend(positions.as_ref().map(|positions| positions[index].clone()));
            values
        };
        let insert = Insert { columns: format!("({})", columns.join(",")), ..Insert::to(table) };
        connection.insert_later(insert, rows.iter().enumerate().map(stored).collect())?;
        if let (Words::Beside(ending), Some(positions)) = (dialect.words(), positions) {
            let index = Insert::to(self.table(&[&object.name, ending].concat()));
            let words = rows.iter().zip(positions).map(|(row, at)| vec![at, self.words(object, row)]);
            connection.insert_later(Insert { columns: "(rowid,words)".to_owned(), ..index }, words.collect())?;
        }
        self.count(&Tally::of(object), rows.iter().map(|row| (row, 1)))?;
        lists(object).try_for_each(|field| rows.iter().try_for_each(|row| self.link(object, field, row)))
    }

    fn rewrite(&self, object: &Object, row: &Row, fields: &[FieldId], with_words: bool) -> Result<()> {
        let dialect = self.connection().dialect();
        let (columns, mut values) = self.columns(object, row, fields.iter().copied(), with_words);
        let pairs: Vec<String> = columns
            .iter()
            .zip(1..)
            .map(|(column, number)| format!("{column}={}", dialect.placeholder(number)))
            .collect();
        if !pairs.is_empty() {
            values.push(row[ID].clone());
            let sql = format!(
                "UPDATE {} SET {} WHERE id={}",
                self.table(&object.name),
                pairs.join(","),
                dialect.placeholder(values.len())
            );
            self.connection().send(&sql, &values)?;
        }
        if with_words {
            self.index_beside(object, &row[ID], Some(row))?;
        }
        let mut changed = lists(object).filter(|field| fields.contains(field));
        changed.try_for_each(|field| self.unlink(object, field, &row[ID]).and_then(|()| self.link(object, field, row)))
    }

    fn counter(&self, name: &str) -> Value {
        Value::Text(format!("{}.{name}", self.app.name))
    }

    /// A counter is named after its object, or after its object and field. `to` is `None` to forget them.
    fn move_counters(&self, from: &str, to: Option<&str>) -> Result<()> {
        let owned = "substr(name||'.',1,length($1)+1)=$1||'.'";
        let done = match to {
            Some(to) => {
                let sql = format!(
                    "UPDATE docent_counters SET name=substr($1,1,0)||$2||substr(name,length($1)+1) WHERE {owned}"
                );
                self.connection().execute(&sql, &[self.counter(from), self.counter(to)])
            }
            None => {
                self.connection().execute(&format!("DELETE FROM docent_counters WHERE {owned}"), &[self.counter(from)])
            }
        };
        done.map(drop)
    }

    fn carry_counters(&self, tables: &Tables) -> Result<()> {
        let mut moves = Vec::new();
        for (new, kept) in
            self.app.objects.iter().zip(&tables.reshape.objects).filter_map(|(new, kept)| Some((new, kept.as_ref()?)))
        {
            let old = &tables.reshape.old.objects[kept.from];
            for (was, field) in old.fields.iter().enumerate().filter(|(_, field)| field.numbering.is_some()) {
                let now = kept
                    .fields
                    .iter()
                    .position(|from| *from == Some(was))
                    .map(|now| format!("{}.{}", old.name, new.fields[now].name));
                moves.push((format!("{}.{}", old.name, field.name), now));
            }
        }
        let objects = tables.dropped().map(|old| (old.name.clone(), None));
        for moves in [
            moves,
            objects.chain(tables.renamed().map(|(old, new)| (old.name.clone(), Some(new.name.clone())))).collect(),
        ] {
            for (index, (from, to)) in moves.iter().enumerate() {
                self.move_counters(from, to.as_ref().map(|_| format!("${index}")).as_deref())?;
            }
            moves
                .iter()
                .enumerate()
                .try_for_each(|(index, (_, to))| self.move_counters(&format!("${index}"), to.as_deref()))?;
        }
        Ok(())
    }
}

impl Transaction for Records {
    fn insert(&self, object: &Object, row: &Row, _: &[FieldId]) -> Result<String> {
        self.add(object, std::slice::from_ref(row), None).map(|()| row[ID].text().to_owned())
    }

    fn update(&self, object: &Object, before: &Row, after: &Row) -> Result<()> {
        let changed: Vec<FieldId> = (1..after.len()).filter(|&field| before[field] != after[field]).collect();
        let tally = Tally::of(object);
        if tally.fields().any(|field| changed.contains(&field)) {
            self.count(&tally, [(before, -1), (after, 1)])?;
        }
        self.rewrite(object, after, &changed, !words::texts(object, before).eq(words::texts(object, after)))
    }

    fn delete(&self, object: &Object, id: &str) -> Result<i64> {
        let id = Value::from(id);
        self.index_beside(object, &id, None)?;
        lists(object).try_for_each(|field| self.unlink(object, field, &id))?;
        let tally = Tally::of(object);
        let columns: String = tally.fields().flat_map(|field| [",".to_owned(), column(object, field)]).collect();
        let kinds: Vec<Type> =
            [Type::Integer].into_iter().chain(tally.fields().map(|field| object.fields[field].kind.clone())).collect();
        let sql = format!("DELETE FROM {} WHERE id=$1 RETURNING {ROW}{columns}", self.table(&object.name));
        let Some(gone) = self.ledger.0.row(&sql, &[id], &kinds)? else { return Ok(0) };
        let mut row = vec![Value::Null; object.fields.len()];
        tally.fields().zip(&gone[1..]).for_each(|(field, value)| row[field] = value.clone());
        self.count(&tally, [(&row, -1)]).map(|()| crate::ledger::integer(&gone[0]))
    }

    fn reinstate(&self, object: &Object, rows: &[Row]) -> Result<()> {
        let (table, width) = (self.table(&object.name), object.fields.len());
        let (Some(first), Some(last)) = (rows.first(), rows.last()) else { return Ok(()) };
        let taken = format!("SELECT count(*) FROM {table} WHERE {ROW}>=$1 AND {ROW}<=$2");
        if self.connection().number(&taken, &[first[width].clone(), last[width].clone()])? > 0 {
            return self.insert_all(object, rows);
        }
        self.connection().forget();
        self.add(object, rows, Some(rows.iter().map(|row| row[width].clone()).collect()))?;
        self.connection().dialect().after_placing(&table).map_or(Ok(()), |sql| self.connection().send(&sql, &[]))
    }

    fn limit_queries(&self, time: Duration) -> Result<()> {
        self.connection().limit_queries(time)
    }

    fn discard(&self) -> Result<()> {
        self.connection().discard()
    }

    fn home(&self) -> Home<'_> {
        Home::Store(self)
    }
}

impl Native for Records {
    fn ledger(&self) -> &dyn Ledger {
        &self.ledger
    }

    fn insert_all(&self, object: &Object, rows: &[Row]) -> Result<()> {
        self.add(object, rows, None)
    }

    fn next_number(&self, counter: &str) -> Result<u64> {
        self.ledger.next_number(self.counter(counter).text().to_owned()).map(i64::unsigned_abs)
    }

    fn skip_to(&self, counter: &str, number: u64) -> Result<()> {
        let sql = "INSERT INTO docent_counters VALUES ($1,$2) \
                   ON CONFLICT (name) DO UPDATE SET last=excluded.last WHERE docent_counters.last<excluded.last";
        self.connection().forget();
        self.connection().send(sql, &[self.counter(counter), Value::Integer(number.cast_signed())])
    }

    fn give_back(&self, counter: &str, number: u64) -> Result<bool> {
        let sql = "UPDATE docent_counters SET last=last-1 WHERE name=$1 AND last=$2";
        self.connection().forget();
        Ok(self.connection().execute(sql, &[self.counter(counter), Value::Integer(number.cast_signed())])? > 0)
    }

    fn reshape(&self, reshape: &Reshape) -> Result<Arc<dyn Transaction>> {
        let (tables, reshaped) = (
            Tables { dialect: self.connection().dialect(), reshape },
            Records::new(Arc::clone(&self.ledger.0), Arc::clone(&reshape.new)),
        );
        let mut tallies = Vec::new();
        for (new, (old, kept)) in tables.new_tallies().filter_map(|(new, old)| Some((new, old?))) {
            tallies.push((new.carried(self.connection(), (&reshape.old, &old), kept)?, new));
        }
        self.connection().alter(&tables.statements())?;
        *reshaped.uncounted.lock() = Some(Default::default());
        for (groups, tally) in tallies {
            let every = Select::records(Selection::new(tally.object, None), 0);
            match groups {
                Some(groups) => tally.add(self.connection(), &reshape.new, Shares::default().and(groups))?,
                None => {
                    reshaped.each_page(every, &mut |rows| reshaped.count(&tally, rows.iter().map(|row| (row, 1))))?
                }
            }
        }
        reshaped.carry_counters(&tables)?;
        Ok(reshaped)
    }

    fn finish_reshape(&self, reshape: &Reshape) -> Result<()> {
        let tables = Tables { dialect: self.connection().dialect(), reshape };
        for object in tables.outdated() {
            let lists: Vec<FieldId> = lists(object).collect();
            let every = Select::records(Selection::new(object, None), 0);
            self.each_page(every, &mut |rows| rows.iter().try_for_each(|row| self.rewrite(object, row, &lists, true)))?;
        }
        self.catch_up()?;
        *self.uncounted.lock() = None;
        // Text that has become a choice leaves an empty group for each value that it had.
        let kept = tables.new_tallies().filter(|(_, old)| old.is_some());
        let emptied = kept
            .map(|(tally, _)| format!("DELETE FROM {} WHERE {COUNT}='0'", tally.table(tables.dialect, &reshape.new)));
        self.connection().alter(&emptied.chain(tables.new_indexes()).collect::<Vec<_>>())
    }
}
