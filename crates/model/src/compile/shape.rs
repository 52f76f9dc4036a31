//! Objects, their fields and the relations between them.

use super::{about, check_names, each, module_of};
use crate::app::{Children, ID, IdFormat, MOST_FILE_BYTES};
use crate::definition::{self, OnDelete};
use crate::expr::{Expr, Path};
use crate::names::{self, Named, Notes};
use crate::query::Sort;
use crate::text::{plural, quote};
use crate::{App, Error, Field, Json, Object, Problems, Result, Type, Value};

/// As an `inverse`, it leaves it to the attached system to guard the relation.
const NO_INVERSE: &str = "none";
const MOST_FIELDS: usize = 500;
const MOST_INDEXED_LETTERS: usize = 500;
const MOST_SCALE: u32 = 12;
const DEFAULT_COLUMNS: usize = 8;
const TYPES: &[&str] = &[
    "text",
    "integer",
    "decimal",
    "number",
    "float",
    "boolean",
    "date",
    "datetime",
    "localtime",
    "choice",
    "email",
    "url",
    "json",
    "file",
];

pub fn add_objects(app: &mut App, written: &definition::App, problems: &mut Problems) {
    for (id, object) in written.objects.iter().enumerate() {
        let about = about(&object.name, &object.title, &object.description, &object.aliases);
        let plural = object.plural.clone().unwrap_or_else(|| plural(&about.title));
        let module = module_of(&app.modules, object.module.as_ref());
        let (read_only, table) = (object.read_only, object.table.clone());
        app.objects.push(Object { id, about, plural, module, read_only, table, ..Object::default() });
    }
    for (id, object) in written.objects.iter().enumerate() {
        add_fields(app, id, object, problems);
    }
    for (id, object) in written.objects.iter().enumerate() {
        let place = format!("objects.{}", object.name);
        let members: Vec<String> = app.objects[id].members().map(|member| member.name().to_owned()).collect();
        check_names(&place, &members, problems);
        add_keys(&mut app.objects[id], object, &place, problems);
        check_ownership(app, id, &place, problems);
    }
    for (id, written) in written.objects.iter().enumerate() {
        let (object, place) = (&app.objects[id], format!("objects.{}", written.name));
        let columns = match written.columns.as_slice() {
            [] => default_columns(app, object),
            names => {
                each(&format!("{place}.columns"), names, problems, |name, notes| Path::parse(app, object, name, notes))
            }
        };
        let sort = each(&format!("{place}.sort"), &written.sort, problems, |name, notes| {
            Sort::parse(app, object, name, notes)
        });
        let object = &mut app.objects[id];
        (object.columns, object.sort) = (columns, sort);
        if object.table.is_none() {
            limit_indexed_text(object, &place, problems);
        }
    }
}

fn add_fields(app: &mut App, id: usize, written: &definition::Object, problems: &mut Problems) {
    let place = |name: &str| format!("objects.{}.{name}", written.name);
    let id_about = about("id", &None, "", &[format!("{}_id", written.name)]);
    let mut fields = vec![Field { required: true, ..Field::new(id_about, Type::Id) }];
    for relation in &written.relations {
        let place = place(&format!("relations.{}", relation.name));
        let target = app.object(&relation.to, &mut Notes::default()).map(|object| object.id);
        let target = problems.keep(&format!("{place}.to"), target).unwrap_or(id);
        let required = relation.required || relation.owner;
        let usual = if relation.many && !required { OnDelete::Clear } else { OnDelete::Restrict };
        let on_delete = if relation.owner { OnDelete::Cascade } else { relation.on_delete.unwrap_or(usual) };
        let has_default = !relation.default.is_null() || relation.default_from.is_some();
        if relation.many && (relation.owner || relation.unique || has_default || on_delete == OnDelete::Cascade) {
            problems.add(&place, "A relation with many has no owner, unique, default or cascade.");
        }
        if relation.on_delete.is_some_and(|asked| asked != on_delete) || required && on_delete == OnDelete::Clear {
            problems.add(
                &place,
                "This onDelete cannot hold: lines go with their owner, and a required relation cannot be cleared.",
            );
        }
        if relation.owner && app.objects[id].owner.replace(fields.len()).is_some() {
            problems.add(&place, "An object can have only one owner.");
        }
        let is_first_link = || !app.objects[target].children.iter().any(|children| children.object == id);
        let name = relation.inverse.clone().unwrap_or_else(|| match plural(&written.name) {
            name if is_first_link() => name,
            name => format!("{name}_by_{}", relation.name),
        });
        if name != NO_INVERSE {
            let (link, owned) = (fields.len(), relation.owner);
            app.objects[target].children.push(Children { name, object: id, link, owned, on_delete });
        } else if relation.owner || written.table.is_none() {
            problems.add(&place, "Only a relation of an attached app can have no inverse, and not one to an owner.");
        }

        let mut about = about(&relation.name, &relation.title, &relation.description, &relation.aliases);
        about.aliases.push(format!("{}_id", relation.name));
        let kind = if relation.many { Type::Relations(target) } else { Type::Relation(target) };
        let mut field = Field {
            required,
            read_only: relation.read_only,
            column: relation.column.clone(),
            ..Field::new(about, kind)
        };
        field.default =
            literal(app, &field.kind, &relation.default, &format!("{place}.default"), problems).map(Expr::Literal);
        if relation.many {
            field.default = Some(Expr::Literal(Value::of_ids([])));
        }
        fields.push(field);
    }
    for property in &written.properties {
        let place = place(&format!("properties.{}", property.name));
        let field = field(app, property, &place, problems);
        if property.list || matches!(field.kind, Type::Relation(_)) {
            problems.add(&place, "A property holds one plain value. Link to other records under relations.");
        }
        fields.push(field);
    }
    if fields.len() > MOST_FIELDS {
        problems.add(&place("properties"), format!("An object can have at most {MOST_FIELDS} fields."));
    }
    app.objects[id].fields = fields;
}

/// A property, or an action's parameter, without its expressions.
pub fn field(app: &App, written: &definition::Property, place: &str, problems: &mut Problems) -> Field {
    let kind = problems.keep(&format!("{place}.type"), kind(app, written)).unwrap_or(Type::Text);
    let mut value = |key: &str, json: &Json| literal(app, &kind, json, &format!("{place}.{key}"), problems);
    let field = Field {
        required: written.required,
        read_only: written.read_only || written.number_format.is_some(),
        list: written.list,
        column: written.column.clone(),
        min: value("min", &written.min).unwrap_or(Value::Null),
        max: value("max", &written.max).unwrap_or(Value::Null),
        max_length: written.max_length.map(|most| most as usize),
        max_size: written.max_size.map_or(MOST_FILE_BYTES, |most| most as usize),
        default: value("default", &written.default).map(Expr::Literal),
        ..Field::new(about(&written.name, &written.title, &written.description, &written.aliases), kind.clone())
    };
    let misplaced = [
        ("scale", written.scale.is_some() && !matches!(kind, Type::Decimal(Some(_)))),
        ("choices", !written.choices.is_empty() && !matches!(kind, Type::Choice(_))),
        ("min or max", !(written.min.is_null() && written.max.is_null() || kind.is_number() || kind.is_time())),
        ("maxSize", written.max_size.is_some() && kind != Type::File),
        ("default", !written.default.is_null() && kind == Type::File),
        ("numberFormat", written.number_format.is_some() && kind != Type::Text),
        ("maxLength", written.max_length.is_some() && !kind.is_free_text()),
    ];
    for (key, _) in misplaced.iter().filter(|(_, is_misplaced)| *is_misplaced) {
        problems.add(place, format!("A {} has no {key}.", kind.name()));
    }
    if field.max_size > MOST_FILE_BYTES {
        problems.add(place, format!("maxSize can be at most {MOST_FILE_BYTES} bytes."));
    }
    if let Some(default) = field.literal_default() {
        problems.keep(&format!("{place}.default"), field.check(default));
    }
    field
}

fn literal(app: &App, kind: &Type, json: &Json, place: &str, problems: &mut Problems) -> Option<Value> {
    problems.keep(place, kind.read(json, &app.zone, &mut Notes::default())).filter(|value| !value.is_null())
}

fn kind(app: &App, written: &definition::Property) -> Result<Type> {
    let implied = if written.choices.is_empty() { "text" } else { "choice" };
    let name = written.r#type.as_deref().unwrap_or(implied);
    Ok(match names::key(name).as_str() {
        "text" | "string" => Type::Text,
        "integer" | "int" => Type::Integer,
        "decimal" if written.scale > Some(MOST_SCALE) => {
            return Err(Error::invalid(format!("A decimal's scale can be at most {MOST_SCALE}.")));
        }
        "decimal" => Type::Decimal(Some(written.scale.unwrap_or(2))),
        "number" => Type::Decimal(None),
        "localtime" => Type::LocalTime,
        "float" => Type::Float,
        "boolean" | "bool" => Type::Boolean,
        "date" => Type::Date,
        "datetime" | "timestamp" => Type::DateTime,
        "choice" | "enum" => {
            let distinct: std::collections::HashSet<&str> =
                written.choices.iter().map(|choice| choice.trim()).collect();
            if distinct.is_empty() || distinct.len() < written.choices.len() || distinct.contains("") {
                return Err(Error::invalid("A choice needs choices, all different and none empty."));
            }
            Type::Choice(written.choices.as_slice().into())
        }
        "email" => Type::Email,
        "url" => Type::Url,
        "json" => Type::Json,
        "file" => Type::File,
        _ => match names::find(name, app.objects.iter())? {
            Some(object) => Type::Relation(object.id),
            None => return Err(names::unknown("type", name, TYPES.iter().copied())),
        },
    })
}

fn add_keys(object: &mut Object, written: &definition::Object, place: &str, problems: &mut Problems) {
    let mut keys = |key: &str, lists: &[Vec<String>]| -> Vec<Vec<usize>> {
        let place = format!("{place}.{key}");
        let lists = lists.iter().map(|names| each(&place, names, problems, |name, notes| object.field(name, notes)));
        lists.filter(|fields| !fields.is_empty()).collect()
    };
    let (mut unique, mut indexes) = (keys("unique", &written.unique), keys("indexes", &written.indexes));
    let relations = written.relations.iter().map(|relation| (relation.unique, !relation.many));
    let flags = relations.chain(
        written.properties.iter().map(|property| (property.unique || property.number_format.is_some(), property.index)),
    );
    for (field, (is_unique, is_indexed)) in (1..).zip(flags) {
        if is_unique {
            unique.push(vec![field]);
        } else if is_indexed {
            indexes.push(vec![field]);
        }
    }
    for &field in unique.iter().chain(&indexes).flatten() {
        if object.fields[field].kind.is_json() {
            problems.add(place, format!("{} cannot be unique or indexed.", object.fields[field].name));
        }
    }
    let label = match &written.label {
        Some(name) => problems.keep(&format!("{place}.label"), object.field(name, &mut Notes::default())),
        None => object.fields.iter().position(|field| field.name == "name" && field.kind.is_free_text()),
    };
    if label.is_some_and(|label| !object.searched().any(|field| field == label)) {
        problems.add(&format!("{place}.label"), "A label is a text property. A formula with concat can make one.");
    }
    let format = written.id_format.clone().unwrap_or_else(|| format!("{}_{{000000}}", written.name));
    object.id_format = problems.keep(&format!("{place}.idFormat"), id_format(&format)).unwrap_or_default();
    (object.unique, object.indexes, object.label) = (unique, indexes, label.unwrap_or(ID));
}

pub fn id_format(format: &str) -> Result<IdFormat> {
    let parts = format.find("{0").and_then(|at| Some((&format[..at], format[at + 1..].split_once('}')?)));
    match parts {
        Some((prefix, (zeros, suffix))) if (1..=12).contains(&zeros.len()) && zeros.bytes().all(|b| b == b'0') => {
            let format =
                IdFormat { prefix: prefix.trim_start().into(), digits: zeros.len(), suffix: suffix.trim_end().into() };
            Type::Id.fit(Value::Text(format.id(u64::from(u32::MAX)))).map(|_| format)
        }
        _ => Err(Error::invalid(format!("{} needs a running number, as in ORD-{{0000}}.", quote(format)))),
    }
}

/// PostgreSQL cannot index long text, and both stores must take the same values.
fn limit_indexed_text(object: &mut Object, place: &str, problems: &mut Problems) {
    let sorted: Vec<usize> = object.sort.iter().filter_map(|key| key.path.local()).collect();
    for &field in object.unique.iter().chain(&object.indexes).chain([&sorted]).flatten() {
        let field = &mut object.fields[field];
        if field.kind.is_free_text() && *field.max_length.get_or_insert(MOST_INDEXED_LETTERS) > MOST_INDEXED_LETTERS {
            let rule = format!("its maxLength can be at most {MOST_INDEXED_LETTERS}");
            problems.add(place, format!("{} is unique, indexed or sorted by, so {rule}.", field.name));
        }
    }
}

fn check_ownership(app: &App, id: usize, place: &str, problems: &mut Problems) {
    let owner_of = |object: &usize| match app.objects[*object].fields[app.objects[*object].owner?].kind {
        Type::Relation(owner) => Some(owner),
        _ => None,
    };
    if std::iter::successors(Some(id), owner_of).nth(5).is_some() {
        problems.add(place, "Lines can nest at most 4 deep, and cannot own their owner.");
    }
}

/// The id and label, then a few fields, with a relation shown by its label. Of many, free text gives way to the rest.
fn default_columns(app: &App, object: &Object) -> Vec<Path> {
    let mut fields: Vec<usize> =
        (0..object.fields.len()).filter(|&field| !object.fields[field].kind.is_json()).collect();
    let is_first = |field: usize| field == ID || field == object.label;
    fields.sort_by_key(|&field| (!is_first(field), object.fields[field].kind.is_free_text()));
    fields.truncate(DEFAULT_COLUMNS);
    fields.sort_by_key(|&field| (!is_first(field), field));
    fields.into_iter().map(|field| Path::to(object, field)).map(|path| path.label(app).unwrap_or(path)).collect()
}
