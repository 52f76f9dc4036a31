//! `profile_object_data`.

use std::fmt::Write;

use docent_model::expr::{Expr, Path, Reduce};
use docent_model::names::Notes;
use docent_model::query::Selection;
use docent_model::{Call, Field, FieldId, Json, Object, Result, Type, Value};
use serde_json::json;

use super::sample::{Column, Sample};
use super::{is_telling, oddities};
use crate::answer::{Answer, Lead};
use crate::catalog::Arguments;
use crate::read::Desk;

const MOST_FIELDS: usize = 40;
const MOST_COMMON: usize = 5;
const MOST_ODDITIES: usize = 10;
const MOST_LETTERS: usize = 40;

pub fn profile(desk: &Desk, object: &Object, arguments: &Arguments, notes: &mut Notes) -> Result<Answer> {
    let named = arguments.texts("fields").map(|name| object.field(name, notes).map_err(|error| error.at("fields")));
    let mut fields: Vec<FieldId> = named.collect::<Result<_>>()?;
    if fields.is_empty() {
        fields.extend(1..object.fields.len());
    }
    let rest: Vec<&str> =
        fields.drain(fields.len().min(MOST_FIELDS)..).map(|f| object.fields[f].name.as_str()).collect();
    let read: Vec<FieldId> = fields.iter().copied().filter(|&field| !object.fields[field].kind.is_json()).collect();
    let sample = Sample::take(desk, object, &read)?;

    let mut text = format!("{}.", object.counted(sample.records));
    if let Some(extent) = sample.extent() {
        _ = write!(text, " Empties, ranges and the counts of oddities are of all; the rest is from {extent}.");
    }
    text.push_str("\nfield|type|empty|distinct|range|commonest");
    let mut described = Vec::new();
    for (&id, [filled, least, most]) in fields.iter().zip(extremes(desk, object, &fields)?) {
        let (field, column) = (&object.fields[id], sample.columns.iter().find(|column| column.field == id));
        let empty =
            sample.records.saturating_sub(if let Value::Integer(filled) = filled { filled.unsigned_abs() } else { 0 });
        let (json, line) = describe(desk, field, empty, [least, most], column);
        text.push_str(&line);
        described.push(json);
    }
    let mut leads = Vec::new();
    let odd = sample.columns.iter().filter(|column| is_telling(object, column.field));
    for (label, filter) in odd.flat_map(|column| oddities::of(desk, &object.fields[column.field], column)) {
        if leads.len() < MOST_ODDITIES {
            leads.extend(Lead::of(desk, object, label, filter)?);
        }
    }
    text.push_str(if leads.is_empty() { "\nNothing looks odd." } else { "\nWorth a look:" });
    let mut onward = json!({"app": desk.app().name, "object": object.name});
    if !rest.is_empty() {
        notes.add(format!("These are the first {MOST_FIELDS} fields. The next call gives the others."));
        onward["fields"] = json!(rest);
    }
    let call = Call::new(if rest.is_empty() { "suggest_filters" } else { "profile_object_data" }, onward);
    let json = json!({"total": sample.records, "sampled": sample.extent().map(|_| sample.size), "fields": described});
    Ok(Answer::findings(json, text, ("oddities", leads), call))
}

/// For each field, over all the records: how many have a value, and the least and the greatest of a number or time.
fn extremes(desk: &Desk, object: &Object, fields: &[FieldId]) -> Result<Vec<[Value; 3]>> {
    let has_range = |field: FieldId| object.fields[field].kind.is_number() || object.fields[field].kind.is_time();
    let figures = fields.iter().flat_map(|&field| {
        let totals = [Reduce::Count, Reduce::Min, Reduce::Max].into_iter().take(if has_range(field) { 3 } else { 1 });
        totals.map(move |reduce| Expr::total(reduce, Expr::Field(Path::to(object, field))))
    });
    let mut values = desk.figures(&Selection::new(object, None), figures.chain([Expr::count()]).collect())?.into_iter();
    let mut next = |is_there: bool| is_there.then(|| values.next()).flatten().unwrap_or(Value::Null);
    Ok(fields.iter().map(|&field| [true, has_range(field), has_range(field)].map(&mut next)).collect())
}

fn describe(
    desk: &Desk,
    field: &Field,
    empty: u64,
    [least, most]: [Value; 2],
    column: Option<&Column>,
) -> (Json, String) {
    let (kind, distinct) = (desk.app().type_name(&field.kind), column.map(|column| column.values.len()));
    let commonest = column.map(|column| column.commonest(MOST_COMMON)).unwrap_or_default();
    let unused: Vec<&String> = match (&field.kind, column) {
        (Type::Choice(choices), Some(column)) => {
            choices.iter().filter(|choice| column.count_where(|value| value.text() == *choice) == 0).collect()
        }
        _ => Vec::new(),
    };
    let range = if least.is_null() { String::new() } else { format!("{least} to {most}") };
    let counts = commonest.iter().map(|(value, count)| format!("{} ×{count}", value.show(&field.kind, MOST_LETTERS)));
    let never = unused.iter().take(MOST_COMMON).map(|choice| format!("{} ×0", docent_model::text::token(choice)));
    let (name, shown) = (&field.name, distinct.map(|count| count.to_string()).unwrap_or_default());
    let line =
        format!("\n{name}|{kind}|{empty}|{shown}|{range}|{}", counts.chain(never).collect::<Vec<_>>().join(", "));
    let commonest: Vec<Json> = commonest.iter().map(|(value, count)| json!({"value": value, "count": count})).collect();
    let json = json!({
        "name": name, "type": kind, "empty": empty, "distinct": distinct, "min": least, "max": most,
        "commonest": commonest, "unused": unused,
    });
    (json, line)
}
