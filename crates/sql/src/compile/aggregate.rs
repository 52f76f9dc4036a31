//! Groups and their totals. An inner query gives each record's keys and summands, and an outer one reduces them.

use docent_model::expr::{Expr, Reduce};
use docent_model::query::Aggregate;
use docent_model::{Result, Type};

use super::{Compiler, Schema, Statement, order};
use crate::dialect::Term;
use crate::native::tally::{COUNT, Tally};

/// The inner query's columns.
#[derive(Default)]
pub(super) struct Inner {
    columns: Vec<String>,
    keys: usize,
    /// It reads the object's tally in place of its records.
    is_tallied: bool,
}

impl Inner {
    fn add(&mut self, Term { sql, kind }: Term) -> Term {
        let number = self.columns.iter().position(|known| *known == sql).unwrap_or(self.columns.len());
        self.columns.extend((number == self.columns.len()).then_some(sql));
        Term { sql: format!("c{number}"), kind }
    }
}

/// Each group's keys, then its figures and, where there are keys, how many groups there are.
pub fn aggregate(schema: Schema, query: &Aggregate) -> Result<Statement> {
    let mut compiler = Compiler::new(schema, &query.from);
    let tally = schema.mapping.is_none().then(|| Tally::of(&schema.app.objects[query.from.object]));
    if let Some(tally) = tally.filter(|tally| tally.answers(query)) {
        let table = tally.table(schema.dialect, schema.app);
        compiler.scopes[0].sql = format!(" FROM (SELECT * FROM {table} WHERE {COUNT}<>'0') t0");
        compiler.inner.is_tallied = true;
    }
    let mut terms: Vec<Term> = Vec::new();
    for key in &query.keys {
        let key = compiler.value(key);
        terms.push(compiler.inner.add(key));
    }
    compiler.inner.keys = compiler.inner.columns.len();
    terms.extend(query.figures.iter().map(|figure| compiler.value(figure)));

    let mut tail = ") t".to_owned();
    if !query.keys.is_empty() {
        let keys: Vec<&str> = terms[..query.keys.len()].iter().map(|key| key.sql.as_str()).collect();
        let ties = (0..keys.len()).map(|key| (key, false));
        let sorted = query.sort.iter().copied().chain(ties).map(|(index, descending)| {
            [compiler.sortable(terms[index].sql.clone(), &terms[index].kind), order::direction(descending).into()]
                .concat()
        });
        let (keys, order) = (keys.join(","), sorted.collect::<Vec<_>>().join(","));
        tail = format!("{tail} GROUP BY {keys} ORDER BY {order},{keys} LIMIT {} OFFSET {}", query.limit, query.offset);
        terms.push(Term { sql: "count(*) OVER ()".to_owned(), kind: Type::Integer });
    }
    let inner = compiler.inner.columns.iter().enumerate().map(|(number, sql)| format!(",{sql} AS c{number}"));
    let (outer, kinds): (Vec<String>, _) = terms.into_iter().map(|term| (term.sql, term.kind)).unzip();
    let sql = format!("SELECT {} FROM (SELECT 1{}", outer.join(","), inner.collect::<String>());
    let conditions = compiler.conditions(&query.from);
    compiler.finish(sql, &conditions, &tail, kinds)
}

impl Compiler<'_> {
    /// A second argument is the id of the record that the value belongs to, which counts only once in a group.
    pub(super) fn total(&mut self, reduce: Reduce, arguments: &[Expr]) -> String {
        if let (Reduce::Count, Expr::Literal(value)) = (reduce, &arguments[0]) {
            if self.inner.is_tallied && !value.is_null() {
                let counts = self.inner.add(Term { sql: ["t0.", COUNT].concat(), kind: Type::Integer });
                return self.dialect.sum(&counts.sql, &counts.kind);
            }
            return if value.is_null() { "count(NULL)" } else { "count(*)" }.to_owned();
        }
        let outer = std::mem::take(&mut self.can_fail);
        let ordinal = self.ordinal(&arguments[0]).filter(|_| matches!(reduce, Reduce::Min | Reduce::Max));
        let (is_ordinal, mut of) = (ordinal.is_some(), ordinal.unwrap_or_else(|| self.value(&arguments[0])));
        if let Some(id) = arguments.get(1).map(|id| self.value(id).sql) {
            let group = [&self.inner.columns[..self.inner.keys], &[id]].concat().join(",");
            of.sql = format!("CASE WHEN row_number() OVER (PARTITION BY {group})=1 THEN {} END", of.sql);
        }
        self.can_fail = outer;
        // A total over children has a subquery to itself.
        let Term { sql, kind } = if self.scopes.len() == 1 { self.inner.add(of) } else { of };
        match reduce {
            Reduce::Count => format!("count({sql})"),
            Reduce::Distinct => format!("count(DISTINCT {sql})"),
            Reduce::Sum => self.dialect.sum(&sql, &kind),
            _ if is_ordinal => format!("CAST({reduce:?}({sql}) AS TEXT)"),
            Reduce::Min | Reduce::Max => format!("{reduce:?}({})", self.dialect.numerical(&sql, &kind)),
        }
    }
}
