//! Matching a table's columns to the fields of an object that exists.

use docent_model::app::{ID, IdFormat, Member};
use docent_model::names::{self, Notes};
use docent_model::naming::snake;
use docent_model::text::{list, quote};
use docent_model::{App, Error, FieldId, Object, Problems, Result, Type};

use crate::infer::id_origin;
use crate::load::{Feed, Load};
use crate::options::{Settings, is_same};
use crate::survey::Survey;

pub fn load(mut survey: Survey, object: &Object, app: &App, settings: &Settings) -> Result<(Load, Vec<String>)> {
    let matched = match_columns(&mut survey, object, settings)?;
    let key = key(&survey, &matched, object, settings).map_err(|error| error.at("key"))?;
    let mut feeds = Vec::new();
    for &(column, field) in &matched {
        let kind = &object.fields[field].kind;
        let (mut reader, why) = survey.reader(column, kind.clone(), settings)?;
        let target = kind.target().map(|target| &app.objects[target]);
        reader.tidies_ids = target.unwrap_or(object).id_format == IdFormat { digits: 1, ..IdFormat::default() };

        survey.note_reading(column, &reader);
        feeds.push(Feed::new(column, reader, target.map(|target| target.name.as_str()), why));
    }
    let name = |field: &FieldId| object.fields[*field].name.clone();
    let load = Load {
        object: object.name.clone(),
        is_new: false,
        fields: matched.iter().map(|(_, field)| name(field)).collect(),
        key: key.iter().map(name).collect(),
        rows: survey.rows,
        table: survey.table,
        feeds,
        zone: app.zone.clone(),
        has_bad_cells: false,
        failed: Default::default(),
    };
    Ok((load, survey.notes))
}

/// Each column to load, with its field.
fn match_columns(survey: &mut Survey, object: &Object, settings: &Settings) -> Result<Vec<(usize, FieldId)>> {
    let (mut matched, mut problems) = (Vec::<(usize, FieldId)>::new(), Problems::default());
    for column in survey.columns.clone() {
        let (name, source) = (survey.name(column), survey.table.source());
        let is_related = |(relation, _): (&str, &str)| {
            object
                .field(relation, &mut Notes::default())
                .is_ok_and(|field| object.fields[field].kind.target().is_some())
        };
        if settings.field_of(name).is_none()
            && name.split_once('.').is_some_and(is_related)
            && matches!(member(name, object), Ok(None))
        {
            survey.note(column, "ignored, since it belongs to a related record");
            continue;
        }
        let member = match settings.field_of(name) {
            Some(field) => object.member(field, &mut Notes::default()),
            None => member(name, object).and_then(|member| member.ok_or_else(|| unmatched(name, &source, object))),
        };
        if settings.type_of(name).is_some() {
            let note = format!("types does not apply, since {} exists", object.name);
            survey.note(column, &note);
        }
        match problems.keep("map", member) {
            Some(Member::Field(_, field)) if field.derived.is_some() => {
                survey.note(column, &format!("ignored, since {} is computed", field.name));
            }
            Some(Member::Field(_, field)) if field.kind == Type::File => {
                survey.note(column, &format!("ignored, since {} holds files", field.name));
            }
            Some(Member::Field(id, field)) => match matched.iter().find(|(_, other)| *other == id) {
                Some((other, _)) => {
                    let [a, b] = [*other, column].map(|column| quote(survey.name(column)));
                    let advice = "Name one in skip, or give it another field in map.";
                    problems.add("map", format!("{a} and {b} of {source} both mean {}. {advice}", field.name));
                }
                None => matched.push((column, id)),
            },
            Some(Member::Children(_)) => problems.push(unmatched(survey.name(column), &source, object).at("map")),
            None => {}
        }
    }
    if matched.is_empty() && problems.is_empty() {
        problems.add("map", format!("No column of {} sets a field of {}.", survey.table.source(), object.name));
    }
    problems.finish(Ok(matched))
}

pub fn member<'a>(column: &str, object: &'a Object) -> Result<Option<Member<'a>>> {
    let fields = || object.members().filter(|member| matches!(member, Member::Field(..)));
    if names::key(&object.description).contains(&names::key(&id_origin(column))) {
        return Ok(fields().next());
    }
    // A title is the wording of the column that a field came from, which may be another field's name.
    let titled: Vec<Member> = fields().filter(|m| matches!(m, Member::Field(_, f) if f.title == column)).collect();
    match titled[..] {
        [only] if !object.fields.iter().any(|field| field.name == column) => Ok(Some(only)),
        _ => names::find(column, fields())?.map_or_else(|| names::find(&snake(column, "n"), fields()), |m| Ok(Some(m))),
    }
}

fn unmatched(column: &str, source: &str, object: &Object) -> Error {
    let hint = match names::nearest(column, &object.fields) {
        near if near.is_empty() => format!("Its fields are {}.", list(object.fields.iter().map(|field| &field.name))),
        near => format!("Did you mean {}?", near.join(" or ")),
    };
    let (name, pair) = (quote(column), quote(&format!("{column}=field")));
    let advice = format!("Set map to {pair}, or name the column in skip.");
    Error::invalid(format!("Column {name} of {source} fits no field of {}. {hint} {advice}", object.name))
}

fn key(survey: &Survey, matched: &[(usize, FieldId)], object: &Object, settings: &Settings) -> Result<Vec<FieldId>> {
    let is_loaded = |field: &FieldId| matched.iter().any(|(_, other)| other == field);
    let given = |name: &String| {
        let column = matched.iter().find(|(column, _)| is_same(survey.name(*column), name));
        let field = column.map_or_else(|| object.field(name, &mut Notes::default()), |(_, field)| Ok(*field))?;
        let missing = || format!("No column of {} holds {}.", survey.table.source(), object.fields[field].name);
        Some(field).filter(is_loaded).ok_or_else(|| Error::invalid(missing()))
    };
    match settings.given.key.as_slice() {
        _ if settings.wants_no_key() => Ok(Vec::new()),
        [] if is_loaded(&ID) => Ok(vec![ID]),
        [] => Ok(object.unique.iter().find(|key| key.iter().all(is_loaded)).cloned().unwrap_or_default()),
        names => names.iter().map(given).collect(),
    }
}
