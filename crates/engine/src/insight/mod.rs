//! Figures about records: totals by group, a profile of each field, and filters worth trying.

mod oddities;
mod profile;
mod sample;
mod suggest;
mod totals;

use docent_model::app::ID;
use docent_model::expr::{Scope, text_literal};
use docent_model::names::{self, Notes};
use docent_model::query::Selection;
use docent_model::{App, Call, Code, FieldId, Json, Object, Result, Type, Value};
pub use profile::profile;
use serde_json::json;
pub use suggest::suggest;
pub use totals::TotalsPlan;

use crate::answer::Lead;
use crate::read::Desk;

/// The field that says whether a record is a draft, posted or cancelled.
fn status_of(object: &Object) -> Option<FieldId> {
    object.state.or_else(|| {
        object.fields.iter().position(|field| match (&field.kind, names::key(&field.name)) {
            (Type::Choice(_), name) if name == "state" || name == "stage" => true,
            (kind, name) => name.ends_with("status") && (kind.is_text() || *kind == Type::Integer),
        })
    })
}

/// Arguments for `aggregate_records` that make sense for the object, and follow `words` as far as they name anything.
pub fn example(app: &App, object: &Object, words: &[String]) -> Json {
    let phrases: Vec<String> = words.windows(2).map(<[String]>::concat).chain(words.iter().cloned()).collect();
    let is_named =
        |name: &str| phrases.iter().any(|word| names::find(word, [name].into_iter()).is_ok_and(|n| n.is_some()));
    let fields = || object.fields.iter().skip(1);
    let numbers = || fields().filter(|field| field.kind.is_number());
    let is_additive =
        |name: &str| ["total", "amount", "value", "quantity"].iter().any(|word| name.to_lowercase().contains(word));
    let number =
        numbers().find(|field| is_named(&field.name)).or_else(|| numbers().find(|field| is_additive(&field.name)));
    let total = if is_named("average") { "avg" } else { "sum" };
    let metrics = ["count".to_owned()].into_iter().chain(number.map(|field| format!("{total}({})", field.name)));

    let period =
        ["day", "week", "month", "quarter", "year"].into_iter().find(|p| words.iter().any(|w| w.starts_with(p)));
    let by_time =
        period.zip(fields().find(|field| field.kind.is_time())).map(|(p, field)| format!("{p}({})", field.name));
    let related = fields()
        .filter_map(|field| Some((field, &app.objects[field.kind.target()?])))
        .filter(|(f, _)| !f.kind.is_json());
    let paths = fields().filter(|field| field.kind.is_text()).map(|field| (field.name.clone(), field));
    let beyond = related
        .flat_map(|(via, other)| other.fields.iter().skip(1).map(move |f| (format!("{}.{}", via.name, f.name), f)));
    let named = paths.chain(beyond.filter(|(_, field)| field.kind.is_text())).find(|(_, field)| is_named(&field.name));
    let usual = || status_of(object).map(|field| object.fields[field].name.clone());
    let key = by_time.or(named.map(|(path, _)| path)).or_else(usual);
    let mut example = json!({"metrics": metrics.collect::<Vec<_>>()});
    key.into_iter().for_each(|key| example["groupBy"] = json!([key]));
    example
}

/// For "best customers" or "sales by category": the money lies in records that lead to the object, and it is their group.
pub fn sales_example<'a>(app: &'a App, object: &'a Object, words: &[String]) -> Option<(&'a Object, Json)> {
    let money = |object: &Object| {
        let named = |parts: &[&str]| {
            let numbers = || object.fields.iter().filter(|field| field.kind.is_number());
            parts
                .iter()
                .find_map(|part| numbers().find(|field| names::key(&field.name).ends_with(part)))
                .map(|field| &field.name)
        };
        let product = || Some(format!("{} * {}", named(&["unitprice", "price"])?, named(&["quantity", "qty"])?));
        named(&["grandtotal", "total", "amount"]).cloned().or_else(product)
    };
    if !words
        .iter()
        .any(|word| ["best", "top", "biggest", "largest", "sales", "revenue", "turnover"].contains(&word.as_str()))
        || money(object).is_some()
    {
        return None;
    }
    let below = |(above, path): (&'a Object, String)| {
        above.children.iter().take(20).map(move |list| {
            let child = &app.objects[list.object];
            (child, format!("{}.{path}", child.fields[list.link].name).trim_end_matches('.').to_owned())
        })
    };
    let near = below((object, String::new()));
    let (holder, path, amount) =
        near.clone().chain(near.flat_map(below)).find_map(|(holder, path)| Some((holder, path, money(holder)?)))?;
    Some((holder, json!({"metrics": [format!("sum({amount})")], "groupBy": [path], "limit": 10})))
}

/// A value as a filter spells it.
fn literal(value: &Value) -> String {
    match value {
        value if value.kind().is_text() || value.kind().is_time() => text_literal(&value.to_string()),
        other => other.to_string(),
    }
}

impl Lead {
    /// The filter is read and run as a caller's would be, so its count is exact and its call works.
    fn of(desk: &Desk, object: &Object, label: String, filter: String) -> Result<Option<Self>> {
        let Ok(condition) = Scope::of(desk.app(), object).condition(&filter, &mut Notes::default()) else {
            return Ok(None);
        };
        let count = match desk.count(&Selection::new(object, condition.filled(&desk.subject(None))?)) {
            Err(error) if error.code == Code::Invalid => return Ok(None),
            count => count?,
        };
        let call = Call::new("list_records", json!({"app": desk.app().name, "object": object.name, "filter": filter}));
        Ok((count > 0).then_some(Self { label, filter, count, call }))
    }
}

/// Whether its values tell anything, as those of a key or a document do not.
fn is_telling(object: &Object, field: FieldId) -> bool {
    field != ID && !object.fields[field].kind.is_json()
}
