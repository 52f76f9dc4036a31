//! The tables, keys and indexes of a native app, and the statements that take them from one shape to the next.

use docent_model::app::ID;
use docent_model::evolve::{Kept, Reshape};
use docent_model::{App, FieldId, Object, Type};

use super::tally::Tally;
use crate::dialect::{Dialect, Words, column, links_of};

pub struct Tables<'a> {
    pub dialect: &'a dyn Dialect,
    pub reshape: &'a Reshape,
}

#[derive(Clone, PartialEq)]
struct Index {
    name: String,
    fields: Vec<FieldId>,
    statement: String,
}

impl Index {
    /// Whether it serves a relation to records that may be stored later. Without it, SQLite would then search the
    /// whole table for each of those.
    fn looks_ahead(&self, object: &Object) -> bool {
        matches!(self.fields[..], [field] if object.fields[field].kind.target().is_some_and(|target| target >= object.id))
            && !self.statement.starts_with("CREATE UNIQUE")
    }
}

pub fn lists(object: &Object) -> impl Iterator<Item = FieldId> {
    (0..object.fields.len()).filter(|&field| matches!(object.fields[field].kind, Type::Relations(_)))
}

/// The keys that serve a list which is narrowed to one state, or by a page to one choice: that, and then the list's order.
fn paged<'a>(app: &'a App, object: &'a Object) -> impl Iterator<Item = Vec<FieldId>> {
    let pages = app.pages.iter().filter(|page| page.object == Some(object.id));
    let by_page = pages.flat_map(|page| {
        let fields = page.parameters.iter().filter_map(|parameter| parameter.path.local()).chain(page.board);
        fields.map(|field| (field, page.lists.first().map_or(&object.sort, |list| &list.sort)))
    });
    let narrowed = by_page.chain(object.state.map(|state| (state, &object.sort)));
    narrowed.filter(|(field, _)| matches!(object.fields[*field].kind, Type::Choice(_))).filter_map(|(field, sort)| {
        // Only the object's own order is known to be short enough for an index.
        let is_indexable = |key: &FieldId| {
            !object.fields[*key].kind.is_free_text() || object.sort.iter().any(|own| own.path.local() == Some(*key))
        };
        let order =
            sort.iter().filter(|key| key.path.local() != Some(field)).map(|key| key.path.local().filter(is_indexable));
        [Some(field)].into_iter().chain(order).collect()
    })
}

impl Tables<'_> {
    fn pairs(&self) -> impl Iterator<Item = (&Object, Option<(&Object, &Kept)>)> {
        let with_old = |kept| Option::as_ref(kept).map(|kept: &Kept| (&self.reshape.old.objects[kept.from], kept));
        self.reshape.new.objects.iter().zip(self.reshape.objects.iter().map(with_old))
    }

    pub fn dropped(&self) -> impl Iterator<Item = &Object> {
        self.reshape
            .old
            .objects
            .iter()
            .filter(|old| !self.reshape.objects.iter().flatten().any(|kept| kept.from == old.id))
    }

    pub fn renamed(&self) -> impl Iterator<Item = (&Object, &Object)> {
        self.pairs().filter_map(|(new, old)| Some((old?.0, new))).filter(|(old, new)| old.name != new.name)
    }

    /// The tallies that are made afresh, each with the one that it follows.
    pub fn new_tallies(&self) -> impl Iterator<Item = (Tally<'_>, Option<(Tally<'_>, &Kept)>)> {
        let tallies = self.pairs().map(|(new, old)| (Tally::of(new), old.map(|(old, kept)| (Tally::of(old), kept))));
        tallies.filter(|(new, old)| !old.as_ref().is_some_and(|(old, kept)| new.is_same(old, kept)))
    }

    /// Everything but the new indexes that can wait.
    pub fn statements(&self) -> Vec<String> {
        let (dialect, app) = (self.dialect, &*self.reshape.new);
        let [mut sql, last] = dialect.around_reshape(&self.reshape.old, app);
        self.pairs()
            .filter_map(|(new, old)| Some((new, old?)))
            .for_each(|(new, (old, kept))| self.strip(old, new, kept, &mut sql));
        for object in self.dropped().chain(self.renamed().map(|(old, _)| old)) {
            sql.extend(dialect.vocabulary(app, object).map(|[_, drop]| drop));
        }
        for object in self.dropped() {
            let tables = lists(object).map(|field| links_of(object, field)).chain(self.with_words(&object.name));
            sql.extend(tables.map(|table| dialect.drop_table(&dialect.table(app, &table))));
        }
        let replaced = self.new_tallies().filter_map(|(_, old)| Some(old?.0)).chain(self.dropped().map(Tally::of));
        sql.extend(replaced.map(|tally| dialect.drop_table(&tally.table(dialect, app))));
        sql.extend(self.new_tallies().map(|(tally, _)| tally.create(dialect, app)));
        // Through passing names, since two items may swap theirs.
        let there = self.renamed().map(|(old, new)| (old.name.clone(), format!("${}", new.id)));
        for (from, to) in there.chain(self.renamed().map(|(_, new)| (format!("${}", new.id), new.name.clone()))) {
            let rename = |(from, to): (String, String)| {
                format!("ALTER TABLE {} RENAME TO {}", dialect.table(app, &from), dialect.new_name(app, &to))
            };
            sql.extend(self.with_words(&from).zip(self.with_words(&to)).map(rename));
        }
        // Where it must, a relation's column waits for the table that it refers to. SQLite reads its whole schema for each.
        let is_plain = |object: &Object, field: FieldId| {
            dialect.can_refer_ahead() || !matches!(object.fields[field].kind, Type::Relation(_))
        };
        for (new, _) in self.pairs().filter(|(_, old)| old.is_none()) {
            let columns: Vec<String> =
                (0..new.fields.len()).filter(|&f| is_plain(new, f)).map(|f| self.column(new, f)).collect();
            sql.extend(dialect.create_table(app, new, &columns.join(",")));
        }
        for (new, old) in self.pairs() {
            if old.is_none_or(|(old, _)| old.name != new.name) {
                sql.extend(dialect.vocabulary(app, new).map(|[create, _]| create));
            }
            for field in
                (0..new.fields.len()).filter(|&f| old.map_or(!is_plain(new, f), |(_, kept)| kept.fields[f].is_none()))
            {
                let default = new.fields[field]
                    .literal_default()
                    .filter(|_| old.is_some_and(|(_, kept)| kept.defaulted.contains(&field)));
                let default = default.map(|value| {
                    format!(" DEFAULT {}", dialect.literal(&dialect.stored(value, &new.fields[field].kind)))
                });
                sql.push(format!(
                    "ALTER TABLE {} ADD {}{}",
                    dialect.table(app, &new.name),
                    self.column(new, field),
                    default.unwrap_or_default()
                ));
            }
            for links in
                lists(new).filter(|&field| !Self::keeps_links(new, old, field)).map(|field| links_of(new, field))
            {
                let (table, id) = (dialect.table(app, &links), dialect.column_type(&Type::Id));
                sql.push(format!(
                    "CREATE TABLE {table} (source {id} NOT NULL,target {id} NOT NULL,PRIMARY KEY (source,target))"
                ));
                sql.push(format!(
                    "CREATE INDEX {} ON {table} (target)",
                    dialect.new_name(app, &format!("{links}$target"))
                ));
            }
        }
        for (new, _) in self.pairs().filter(|(_, old)| old.is_none()) {
            sql.extend(
                self.indexes(app, new).into_iter().filter(|index| index.looks_ahead(new)).map(|index| index.statement),
            );
        }
        sql.extend(last);
        sql
    }

    /// Takes from a kept table what the new shape lacks, and renames the columns that stay.
    fn strip(&self, old: &Object, new: &Object, kept: &Kept, sql: &mut Vec<String>) {
        let (dialect, app) = (self.dialect, &*self.reshape.new);
        let (table, staying) = (dialect.table(app, &old.name), self.staying_indexes(old, new, kept));
        let going = self.indexes(&self.reshape.old, old).into_iter().filter(|index| !staying.contains(&index.name));
        sql.extend(going.map(|index| format!("DROP INDEX {}", dialect.table(app, &index.name))));
        let is_kept = |was: FieldId| {
            lists(new).any(|field| kept.fields[field] == Some(was) && Self::keeps_links(new, Some((old, kept)), field))
        };
        sql.extend(
            lists(old)
                .filter(|&was| !is_kept(was))
                .map(|was| dialect.drop_table(&dialect.table(app, &links_of(old, was)))),
        );
        let gone = (0..old.fields.len()).filter(|was| !kept.fields.contains(&Some(*was)));
        sql.extend(gone.map(|was| format!("ALTER TABLE {table} DROP {}", column(old, was))));

        let names = kept
            .fields
            .iter()
            .enumerate()
            .filter_map(|(field, was)| Some((column(old, (*was)?), format!("\"${field}\""), column(new, field))));
        let renamed = names.filter(|(from, _, to)| from != to);
        let steps = renamed.clone().map(|(from, via, _)| (from, via)).chain(renamed.map(|(_, via, to)| (via, to)));
        sql.extend(steps.map(|(from, to)| format!("ALTER TABLE {table} RENAME {from} TO {to}")));
    }

    fn keeps_links(new: &Object, old: Option<(&Object, &Kept)>, field: FieldId) -> bool {
        old.is_some_and(|(old, kept)| kept.fields[field].is_some_and(|was| links_of(old, was) == links_of(new, field)))
    }

    fn with_words(&self, name: &str) -> impl Iterator<Item = String> + use<> {
        let words =
            if let Words::Beside(ending) = self.dialect.words() { Some(format!("{name}{ending}")) } else { None };
        [name.to_owned()].into_iter().chain(words)
    }

    fn column(&self, object: &Object, id: FieldId) -> String {
        let (app, kind) = (&self.reshape.new, &object.fields[id].kind);
        let constraint = match kind {
            Type::Id => " NOT NULL UNIQUE".to_owned(),
            // Deferred, so that records which refer to each other can be deleted.
            Type::Relation(target) => {
                format!(
                    " REFERENCES {}(\"id\") DEFERRABLE INITIALLY DEFERRED",
                    self.dialect.table(app, &app.objects[*target].name)
                )
            }
            _ => String::new(),
        };
        format!("{} {}{constraint}", column(object, id), self.dialect.column_type(kind))
    }

    /// The names of the indexes that are the same in both shapes, over columns that are left alone.
    fn staying_indexes(&self, old: &Object, new: &Object, kept: &Kept) -> Vec<String> {
        let before = self.indexes(&self.reshape.old, old);
        let stays = |index: &Index| {
            let was: Option<Vec<FieldId>> =
                index.fields.iter().map(|f| kept.fields[*f].filter(|_| !kept.rewritten.contains(f))).collect();
            was.is_some_and(|fields| before.contains(&Index { fields, ..index.clone() }))
        };
        self.indexes(&self.reshape.new, new).into_iter().filter(stays).map(|index| index.name).collect()
    }

    pub fn new_indexes(&self) -> Vec<String> {
        let missing = |(new, old): (&Object, Option<(&Object, &Kept)>)| {
            let staying = old.map(|(old, kept)| self.staying_indexes(old, new, kept));
            let mut indexes = self.indexes(&self.reshape.new, new);
            indexes
                .retain(|index| !staying.as_ref().map_or(index.looks_ahead(new), |names| names.contains(&index.name)));
            indexes.into_iter().map(|index| index.statement)
        };
        self.pairs().flat_map(missing).collect()
    }

    /// The objects whose text index, or whose lists' tables, no longer follow from their records.
    pub fn outdated(&self) -> impl Iterator<Item = &Object> {
        let is_outdated = |new: &Object, old: &Object, kept: &Kept| {
            let is_indexed_alike = |was: FieldId| {
                let (before, now) = (
                    &old.fields[was],
                    kept.fields.iter().position(|from| *from == Some(was)).map(|field| &new.fields[field]),
                );
                match (&before.kind, now.map(|now| &now.kind)) {
                    (Type::Choice(_), None | Some(Type::Choice(_))) => true,
                    (Type::Choice(_), _) | (_, Some(Type::Choice(_))) => false,
                    _ => now.is_some_and(|now| now.literal_default() == before.literal_default()),
                }
            };
            let has_moved_links =
                |field: FieldId| kept.fields[field].is_some() && !Self::keeps_links(new, Some((old, kept)), field);
            !old.searched().all(is_indexed_alike) || lists(new).any(has_moved_links)
        };
        self.pairs()
            .filter(move |(new, old)| old.is_some_and(|(old, kept)| is_outdated(new, old, kept)))
            .map(|(new, _)| new)
    }

    fn indexes(&self, app: &App, object: &Object) -> Vec<Index> {
        let is_text = |field: &FieldId| object.fields[*field].kind.is_free_text();
        let unique = object.unique.iter().map(|fields| ("unique", fields.clone()));
        let plain = object.indexes.iter().map(|fields| ("index", fields.clone()));
        let sort: Option<Vec<FieldId>> = object.sort.iter().map(|sort| sort.path.local()).collect();
        let texts = object
            .unique
            .iter()
            .chain(&object.indexes)
            .filter(|fields| fields.len() == 1 && is_text(&fields[0]))
            .cloned();
        let sorted = sort.filter(|fields| !matches!(fields[..], [] | [ID])).into_iter().chain(texts);
        let purpose = |fields: Vec<FieldId>| (if fields.iter().any(is_text) { "sorted" } else { "index" }, fields);
        let mut all: Vec<_> = unique.chain(plain).chain(sorted.chain(paged(app, object)).map(purpose)).collect();
        all.sort();
        all.dedup();
        let index = |(purpose, fields): (&str, Vec<FieldId>)| {
            let key = |field: &FieldId| match column(object, *field) {
                text if purpose == "sorted" && is_text(field) => self.dialect.alphabetical(&text),
                other => other,
            };
            let keys: Vec<String> = fields.iter().map(key).collect();
            let (kind, keys) = if purpose == "unique" {
                ("UNIQUE INDEX", keys.join(","))
            } else {
                ("INDEX", self.dialect.index_keys(&keys))
            };
            let names: Vec<&str> = fields.iter().map(|&field| object.fields[field].name.as_str()).collect();
            let name = format!("{}${purpose}({})", object.name, names.join(","));
            let statement = format!(
                "CREATE {kind} {} ON {} ({keys})",
                self.dialect.new_name(app, &name),
                self.dialect.table(app, &object.name)
            );
            Index { name, fields, statement }
        };
        all.into_iter().map(index).collect()
    }
}
