//! The tables, keys and indexes of a native app.

use docent_model::app::ID;
use docent_model::{App, FieldId, Object, Type};

use crate::dialect::{Dialect, ROW, column};

pub fn create(dialect: &dyn Dialect, app: &App) -> Vec<String> {
    let object = |object: &Object| {
        let table = dialect.table(app, object);
        let columns: String = (0..object.fields.len()).map(|field| definition(dialect, app, object, field)).collect();
        let create = format!("CREATE TABLE {table} ({ROW} {}{columns})", dialect.row_column());
        [create].into_iter().chain(indexes(dialect, app, object)).chain(dialect.create_search(&table))
    };
    app.objects.iter().flat_map(object).collect()
}

fn definition(dialect: &dyn Dialect, app: &App, object: &Object, id: FieldId) -> String {
    let field = &object.fields[id];
    let constraint = match field.kind {
        Type::Id => " UNIQUE".to_owned(),
        // Deferred, so that records which refer to each other can be deleted.
        Type::Relation(target) => {
            format!(" REFERENCES {}(\"id\") DEFERRABLE INITIALLY DEFERRED", dialect.table(app, &app.objects[target]))
        }
        _ => String::new(),
    };
    let presence = if field.required { " NOT NULL" } else { "" };
    format!(", {} {}{presence}{constraint}", column(object, id), dialect.column_type(&field.kind))
}

fn indexes(dialect: &dyn Dialect, app: &App, object: &Object) -> Vec<String> {
    let declared = || object.unique.iter().chain(&object.indexes);
    let unique = object.unique.iter().map(|fields| ("unique", fields.clone()));
    let plain = object.indexes.iter().map(|fields| ("index", fields.clone()));
    let sort: Option<Vec<FieldId>> = object.sort.iter().map(|sort| sort.path.local()).collect();
    let single = declared().filter(|fields| fields.len() == 1).cloned();
    let sorted = (sort.filter(|fields| !matches!(fields[..], [] | [ID])).into_iter())
        .chain(single.filter(|fields| object.fields[fields[0]].kind.is_free_text()))
        .map(|fields| {
            (if fields.iter().any(|&f| object.fields[f].kind.is_free_text()) { "sorted" } else { "index" }, fields)
        });

    let mut all: Vec<(&str, Vec<FieldId>)> = unique.chain(plain).chain(sorted).collect();
    all.sort();
    all.dedup();
    let statement = |(purpose, fields): (&str, Vec<FieldId>)| {
        let key = |&field: &FieldId| match column(object, field) {
            text if purpose == "sorted" && object.fields[field].kind.is_free_text() => dialect.alphabetical(&text),
            other => other,
        };
        let names: Vec<&str> = fields.iter().map(|&field| object.fields[field].name.as_str()).collect();
        let name = dialect.index(app, object, &format!("{purpose}({})", names.join(",")));
        let keys: Vec<String> = fields.iter().map(key).collect();
        let unique = if purpose == "unique" { "UNIQUE " } else { "" };
        format!("CREATE {unique}INDEX {name} ON {} ({})", dialect.table(app, object), keys.join(","))
    };
    all.into_iter().map(statement).collect()
}
