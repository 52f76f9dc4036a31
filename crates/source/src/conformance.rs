//! What every source must do, checked on whatever records it holds. Each answer is worked out again from the plain rows.

use std::cmp::Ordering;
use std::collections::{BTreeMap, HashMap};
use std::fmt::Debug;
use std::sync::Arc;

use docent_model::app::ID;
use docent_model::expr::{Comparison, Expr, Function, Path, Reduce, Values};
use docent_model::query::{Aggregate, Columns, Select, Selection, Sort};
use docent_model::text::words;
use docent_model::{App, Code, Error, FieldId, Object, Result, Row, Type, Value};
use jiff::tz::TimeZone;

use crate::{Reader, Source, Transaction};

/// Fails on the first wrong answer. Gives how many were right. Its writes are all rolled back.
/// With `only` empty, it tries every object.
pub async fn check(source: Arc<dyn Source>, only: &[&str]) -> Result<usize> {
    let (app, mut checked) = (Arc::clone(source.app()), 0);
    for object in app.objects.iter().filter(|object| only.is_empty() || only.contains(&object.name.as_str())) {
        checked += source.read(|reader| Exam::new(&app, object, &**reader)?.reads())?;
        if source.capabilities().writable && !object.read_only {
            let (app, object) = (Arc::clone(&app), object.id);
            checked += source
                .write(move |transaction| Exam::new(&app, &app.objects[object], &*transaction)?.writes(&*transaction))
                .await?;
        }
    }
    Ok(checked)
}

struct Exam<'a> {
    app: &'a App,
    object: &'a Object,
    reader: &'a dyn Reader,
    rows: Vec<Row>,
    checked: std::cell::Cell<usize>,
}

struct Local<'a>(&'a App, &'a Row);

impl Values for Local<'_> {
    fn field(&self, path: &Path) -> Result<Value> {
        Ok(self.1[path.steps[0].1].clone())
    }

    fn variable(&self, _: &str, _: &Path) -> Result<Value> {
        Ok(Value::Null)
    }

    fn zone(&self) -> &TimeZone {
        &self.0.zone
    }
}

/// In several pages, so that the cursor is tried too.
fn paged(reader: &dyn Reader, mut select: Select) -> Result<Vec<Row>> {
    let mut rows = Vec::new();
    loop {
        let page = reader.select(&Select { limit: 2 + rows.len() * 2, ..select.clone() })?;
        rows.extend(page.rows);
        select.cursor = page.next;
        if select.cursor.is_none() {
            return Ok(rows);
        }
    }
}

fn ids<'a>(rows: impl IntoIterator<Item = &'a Row>) -> Vec<&'a str> {
    let mut ids: Vec<&str> = rows.into_iter().map(|row| row[ID].text()).collect();
    ids.sort_unstable();
    ids
}

impl<'a> Exam<'a> {
    fn new(app: &'a App, object: &'a Object, reader: &'a dyn Reader) -> Result<Self> {
        let rows = paged(reader, Select::records(Selection::new(object, None), 0))?;
        Ok(Self { app, object, reader, rows, checked: Default::default() })
    }

    fn expect<T: PartialEq + Debug>(&self, what: impl Debug, found: T, right: T) -> Result<()> {
        self.checked.set(self.checked.get() + 1);
        let told = || {
            format!(
                "{}, {what:?}: {:.300} should be {:.300}",
                self.object.name,
                format!("{found:?}"),
                format!("{right:?}")
            )
        };
        if found == right { Ok(()) } else { Err(Error::internal(told())) }
    }

    fn path(&self, field: FieldId) -> Path {
        Path::to(self.object, field)
    }

    fn fetch(&self, records: Selection, fields: Vec<Path>, sort: Vec<Sort>) -> Result<Vec<Row>> {
        let columns = Columns::These([self.path(ID)].into_iter().chain(fields).collect());
        paged(self.reader, Select { columns, sort, ..Select::records(records, 0) })
    }

    fn every(&self) -> Selection {
        Selection::new(self.object, None)
    }

    fn reads(self) -> Result<usize> {
        let count = self.reader.aggregate(&Aggregate::whole(self.every(), vec![Expr::count()]))?.rows.concat();
        self.expect("count", count, vec![Value::Integer(self.rows.len() as i64)])?;
        self.expect("ids differ", ids(&self.rows).windows(2).find(|pair| pair[0] == pair[1]), None)?;
        self.expect(
            "an unknown id",
            self.fetch(Selection::by(self.object, ID, "no~such'id"), vec![], vec![])?,
            vec![],
        )?;
        // What a type cannot hold, such as an endless date, comes as text, and only the source can order it.
        let has_order = |&field: &FieldId| {
            let kind = &self.object.fields[field].kind;
            !kind.is_json() && self.rows.iter().all(|row| row[field].kind().is_like(kind))
        };
        for field in (0..self.object.fields.len()).filter(has_order) {
            self.filters(field)?;
            self.sorts(field)?;
            self.groups(field)?;
            self.relation(field)?;
        }
        self.search().map(|()| self.checked.get())
    }

    /// A value from the middle of those that the field has.
    fn typical(&self, field: FieldId) -> Option<&Value> {
        let values: Vec<&Value> = self.rows.iter().map(|row| &row[field]).filter(|value| !value.is_null()).collect();
        values.get(values.len() / 2).copied()
    }

    fn filters(&self, field: FieldId) -> Result<()> {
        let (kind, own) = (&self.object.fields[field].kind, || Expr::Field(self.path(field)));
        let mut filters = vec![Expr::is_empty(self.path(field))];
        if let Some(value) = self.typical(field) {
            // How ids are ordered is the source's own business.
            let ways = [Comparison::Eq, Comparison::Ne, Comparison::Lt, Comparison::Ge];
            let ways = ways.into_iter().take(if self.path(field).identifies().is_some() { 2 } else { 4 });
            filters.extend(ways.map(|way| Expr::compare(way, own(), Expr::Literal(value.clone()))));
            filters.push(Expr::In(Box::new(own()), vec![value.clone(), value.clone()]).negated());
            let part =
                Expr::Literal(Value::Text(value.text().chars().skip(1).take(3).collect::<String>().to_uppercase()));
            filters.extend(kind.is_text().then(|| Expr::Call(Function::Contains, vec![own(), part], Type::Boolean)));
        }
        for filter in filters {
            let meets = |row: &&Row| filter.eval(&Local(self.app, row)).is_ok_and(|value| value.is_true());
            let found = self.fetch(Selection::new(self.object, filter.clone()), vec![], vec![])?;
            self.expect(&filter, ids(&found), ids(self.rows.iter().filter(meets)))?;
        }
        Ok(())
    }

    fn sorts(&self, field: FieldId) -> Result<()> {
        let (kind, path) = (&self.object.fields[field].kind, self.path(field));
        let order = |a: &Value, b: &Value| match (a, b) {
            (Value::Text(a), Value::Text(b)) if kind.is_free_text() => {
                a.to_ascii_lowercase().cmp(&b.to_ascii_lowercase())
            }
            (Value::Text(_), Value::Text(_)) if path.identifies().is_some() => Ordering::Equal,
            _ => a.compare(b).unwrap_or(b.is_null().cmp(&a.is_null())),
        };
        for descending in [false, true] {
            let sort = Sort { path: path.clone(), descending };
            let found = self.fetch(self.every(), vec![path.clone()], vec![sort.clone()])?;
            let wrong = if descending { Ordering::Less } else { Ordering::Greater };
            self.expect(&sort, found.windows(2).find(|pair| order(&pair[0][1], &pair[1][1]) == wrong), None)?;
            self.expect(&sort, ids(&found), ids(&self.rows))?;
        }
        Ok(())
    }

    fn groups(&self, field: FieldId) -> Result<()> {
        let (own, kind) = (Expr::Field(self.path(field)), &self.object.fields[field].kind);
        let query = Aggregate {
            keys: vec![own.clone()],
            limit: self.rows.len() + 1,
            ..Aggregate::whole(self.every(), vec![Expr::count()])
        };
        let mut counts = BTreeMap::new();
        self.rows.iter().for_each(|row| *counts.entry(format!("{:?}", row[field])).or_insert(0) += 1);
        let found = self
            .reader
            .aggregate(&query)?
            .rows
            .into_iter()
            .map(|group| (format!("{:?}", group[0]), group[1].to_string()));
        self.expect(
            &own,
            found.collect(),
            counts.into_iter().map(|(key, count)| (key, count.to_string())).collect::<BTreeMap<_, _>>(),
        )?;
        if kind.is_number() {
            let exact =
                if *kind == Type::Float { Expr::Call(Function::Exact, vec![own], Type::Decimal(None)) } else { own };
            let sum = self
                .reader
                .aggregate(&Aggregate::whole(self.every(), vec![Expr::total(Reduce::Sum, exact.clone())]))?
                .rows
                .concat();
            self.expect(
                exact,
                sum[0].to_decimal(),
                Some(self.rows.iter().filter_map(|row| row[field].to_decimal()).sum()),
            )?;
        }
        Ok(())
    }

    fn relation(&self, field: FieldId) -> Result<()> {
        let Type::Relation(target) = self.object.fields[field].kind else { return Ok(()) };
        let (target, mut beyond) = (&self.app.objects[target], self.path(field));
        let (last, others) =
            (target.fields.len() - 1, paged(self.reader, Select::records(Selection::new(target, None), 0))?);
        let values: HashMap<&str, &Value> = others.iter().map(|row| (row[ID].text(), &row[last])).collect();
        beyond.steps.push((target.id, last));
        beyond.kind = target.fields[last].kind.clone();
        let right = |row: &Row| {
            vec![row[ID].clone(), values.get(row[field].text()).map_or(Value::Null, |value| (*value).clone())]
        };
        self.expect(
            &beyond,
            self.fetch(self.every(), vec![beyond.clone()], vec![])?,
            self.rows.iter().map(right).collect(),
        )?;

        let condition = Box::new(Expr::Literal(Value::Boolean(true)));
        let any = Expr::Any { parent: Path::to(target, ID), object: self.object.id, link: field, condition };
        let mut named: Vec<&str> =
            self.rows.iter().map(|row| row[field].text()).filter(|id| values.contains_key(id)).collect();
        named.sort_unstable();
        named.dedup();
        self.expect(&any, ids(&paged(self.reader, Select::records(Selection::new(target, any.clone()), 0))?), named)
    }

    fn search(&self) -> Result<()> {
        let Some(word) = self.typical(self.object.label).and_then(|label| words(label.text()).pop()) else {
            return Ok(());
        };
        let start: String = word.chars().take(3).collect();
        let has = Expr::has_word(self.object, self.object.searched(), &start);
        let found = self.fetch(Selection { search: vec![start], ..self.every() }, vec![], vec![])?;
        let meets = |row: &&Row| has.eval(&Local(self.app, row)).is_ok_and(|value| value.is_true());
        self.expect(word, ids(&found), ids(self.rows.iter().filter(meets)))
    }

    fn writes(self, transaction: &dyn Transaction) -> Result<usize> {
        let (object, Some(row)) = (self.object, self.rows.last()) else { return Ok(0) };
        let stored = || paged(self.reader, Select::records(Selection::by(object, ID, row[ID].text()), 0));
        let is_free = |&field: &FieldId| {
            let own = &object.fields[field];
            own.kind == Type::Text
                && object.is_writable(field)
                && !own.required
                && !object.unique.iter().flatten().any(|key| *key == field)
        };
        if let Some(field) = (1..row.len()).find(is_free) {
            let mut edited = row.clone();
            edited[field] = "'".into();
            match transaction.update(object, row, &edited) {
                // A type that Docent does not know is text too, but takes only its own spellings.
                Err(error) if error.code == Code::Invalid => {
                    self.expect("a refused update", stored()?, vec![row.clone()])?
                }
                done => done.and_then(|()| self.expect("an update", &stored()?[0][field], &edited[field]))?,
            }
            transaction.discard()?;
        }
        if object.children.is_empty() {
            let position = transaction.delete(object, row[ID].text())?;
            self.expect("a delete", stored()?, vec![])?;
            transaction.reinstate(object, &[row.iter().cloned().chain([Value::Integer(position)]).collect()])?;
            self.expect("putting it back", stored()?, vec![row.clone()])?;
        }
        transaction.discard()?;
        self.expect("a discard", &Self::new(self.app, object, self.reader)?.rows, &self.rows)
            .map(|()| self.checked.get())
    }
}
