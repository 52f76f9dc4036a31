//! Where a query on attached tables differs. Their ids are text that is worked out from their keys, so whatever should
//! use an index is put to the keys' own columns.

use docent_model::Value;
use docent_model::app::ID;
use docent_model::expr::{Expr, Path};

use super::{Compiler, Place};
use crate::attached::{Column, Mapping, Slot, split_id};

fn raw(alias: usize, column: &Column) -> String {
    column.sql(&format!("t{alias}."))
}

impl Compiler<'_> {
    pub(super) fn same_keys(&self, a: Place, b: Place) -> Option<String> {
        let mapping = self.mapping?;
        let slot = |(_, object, field): Place| &mapping.objects[object].slots[field];
        let (ours, theirs) = match (slot(a), slot(b)) {
            (Slot::Key(_), Slot::Link(link)) => (&link.targets, &link.columns),
            (Slot::Link(link), Slot::Key(_)) => (&link.columns, &link.targets),
            (ours, theirs) => (ours.key_columns()?, theirs.key_columns()?),
        };
        let pairs = ours.iter().zip(theirs).map(|(ours, theirs)| format!("{}={}", raw(a.0, ours), raw(b.0, theirs)));
        Some(pairs.collect::<Vec<_>>().join(" AND "))
    }

    /// The test that `item` is one of `values`, after one that follows from it and that an index can serve.
    pub(super) fn with_seek(&mut self, test: String, item: &Expr, values: &[Value]) -> String {
        let (Some(mapping), Expr::Field(path)) = (self.mapping, item) else { return test };
        let (alias, object, field) = self.reach(path);
        let (columns, keys): (&[Column], Vec<Vec<String>>) = match &mapping.objects[object].slots[field] {
            _ if self.can_fail || !path.kind.is_text() => return test,
            Slot::Column(column) => {
                (std::slice::from_ref(column), values.iter().map(|v| vec![v.text().into()]).collect())
            }
            slot => match slot.key_columns() {
                Some(columns) => (columns, values.iter().filter_map(|id| split_id(id.text(), columns.len())).collect()),
                None => return test,
            },
        };
        let (names, rows) = self.seekable(mapping, alias, columns, &keys);
        match (names.is_empty(), &rows[..]) {
            (true, _) => test,
            (_, []) => format!("(FALSE AND {test})"),
            (_, [only]) => format!("(({names})={only} AND {test})"),
            _ => format!("(({names}) IN ({}) AND {test})", rows.join(",")),
        }
    }

    /// Those of the columns that an index can find, and their values in each key that they could hold.
    fn seekable(
        &mut self,
        mapping: &Mapping,
        alias: usize,
        columns: &[Column],
        keys: &[Vec<String>],
    ) -> (String, Vec<String>) {
        let names: Vec<String> = columns.iter().filter(|column| column.is_seekable()).map(|c| raw(alias, c)).collect();
        let mut rows = Vec::new();
        for key in keys.iter().filter(|_| !names.is_empty()) {
            let parts = || columns.iter().zip(key).filter(|(column, _)| column.is_seekable());
            if let Some(values) = parts().map(|(column, part)| column.parse(part)).collect::<Option<Vec<Value>>>() {
                let bound =
                    parts().zip(values).map(|((column, _), value)| mapping.bind(column, value, &mut self.parameters));
                rows.push(format!("({})", bound.collect::<Vec<_>>().join(",")));
            }
        }
        (names.join(","), rows)
    }

    pub(super) fn is_never_null(&self, path: &Path) -> bool {
        let slot = self.mapping.zip(path.local()).map(|(mapping, field)| &mapping.objects[self.root].slots[field]);
        match slot {
            Some(Slot::Key(_)) => true,
            Some(Slot::Column(column)) => column.required && !column.has_blanks(),
            _ => false,
        }
    }

    /// The parts of the queried table's key, as they are ordered.
    pub(super) fn key_parts(&self) -> Option<Vec<String>> {
        let mapping = self.mapping?;
        let columns = mapping.objects[self.root].slots[ID].key_columns()?;
        Some(columns.iter().map(|column| mapping.comparable(column, raw(0, column))).collect())
    }

    /// The condition that the record's key comes before or after the one in that id.
    pub(super) fn past_key(&mut self, operator: &str, id: &str) -> String {
        let bound = self.mapping.and_then(|mapping| mapping.bind_id(self.root, id, &mut self.parameters));
        let test = |(parts, bound): (Vec<String>, Vec<String>)| {
            format!("({}){operator}({})", parts.join(","), bound.join(","))
        };
        self.key_parts().zip(bound).map_or_else(|| "FALSE".to_owned(), test)
    }
}
