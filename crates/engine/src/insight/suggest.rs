//! `suggest_filters`: ideas from the definition and from a sample, each then counted over all the records.

use docent_model::{Call, FieldId, Object, Result, Type};
use serde_json::json;

use super::sample::{Column, Sample};
use super::{example, is_telling, literal, status_of};
use crate::answer::{Answer, Lead};
use crate::read::Desk;

const MOST_SUGGESTED: usize = 15;
const MOST_TRIED: usize = 30;
const MOST_FIELDS: usize = 60;
const MOST_BYTES: usize = 60;

/// A label and a filter.
type Idea = (String, String);

pub fn suggest(desk: &Desk, object: &Object) -> Result<Answer> {
    let fields: Vec<FieldId> = (0..object.fields.len()).filter(|&f| is_telling(object, f)).take(MOST_FIELDS).collect();
    let sample = Sample::take(desk, object, &fields)?;
    // Each source of ideas has its best one heard before any has its second.
    let mut ideas: Vec<(usize, Idea)> = from_definition(desk, object).into_iter().map(|idea| (0, idea)).collect();
    for column in &sample.columns {
        let is_status = status_of(object) == Some(column.field);
        let ranked = from_values(object, column, sample.size).into_iter().enumerate();
        ideas.extend(ranked.map(|(rank, idea)| (if is_status { 0 } else { rank + 1 }, idea)));
    }
    ideas.sort_by_key(|(rank, _)| *rank);

    let mut leads: Vec<Lead> = Vec::new();
    for (_, (label, filter)) in ideas.into_iter().take(MOST_TRIED) {
        if leads.len() < MOST_SUGGESTED && leads.iter().all(|lead| lead.filter != filter) {
            leads.extend(Lead::of(desk, object, label, filter)?.filter(|lead| lead.count < sample.records));
        }
    }
    let origin = sample.extent().map(|extent| format!(" The counts are of all; the ideas are from {extent}."));
    let verdict = if leads.is_empty() { " Nothing sets some of them apart." } else { "" };
    let text = format!("{}.{}{verdict}", object.counted(sample.records), origin.unwrap_or_default());
    let mut totals = json!({"app": desk.app().name, "object": object.name});
    totals
        .as_object_mut()
        .into_iter()
        .zip(example(desk.app(), object, &[]).as_object())
        .for_each(|(all, own)| all.extend(own.clone()));
    let json = json!({"total": sample.records, "sampled": sample.extent().map(|_| sample.size)});
    Ok(Answer::findings(json, text, ("filters", leads), Call::new("aggregate_records", totals)))
}

fn from_definition(desk: &Desk, object: &Object) -> Vec<Idea> {
    let pages = desk.app().pages.iter().flat_map(|page| &page.lists).filter(|list| list.object == object.id);
    let mut ideas: Vec<Idea> = pages.filter_map(|list| Some((list.title.clone(), list.filter_text.clone()?))).collect();
    let times = || object.fields.iter().filter(|field| field.kind.is_time()).map(|field| field.name.as_str());
    let is_deadline =
        |name: &&str| ["due", "required", "promised", "deadline"].iter().any(|w| name.to_lowercase().contains(w));
    for due in times().filter(is_deadline) {
        let late = times().filter(|name| !is_deadline(name));
        ideas.extend(late.map(|done| (format!("{done} is after {due}"), format!("{done} gt {due}"))));
    }
    ideas.extend(
        object.children.iter().take(3).map(|list| (format!("No {}", list.name), format!("not any({})", list.name))),
    );
    ideas
}

fn from_values(object: &Object, column: &Column, records: usize) -> Vec<Idea> {
    let (field, mut ideas) = (&object.fields[column.field], Vec::new());
    let name = &field.name;
    if column.filled < records {
        ideas.push((format!("No {name}"), format!("{name} eq null")));
    }
    let is_category = column.values.len() <= 12 || field.kind.is_text() && column.values.len() * 4 <= column.filled;
    if is_category && !field.kind.is_time() {
        let common = column.commonest(if matches!(field.kind, Type::Choice(_)) { 8 } else { 3 }).into_iter();
        let short = common.map(|(value, _)| value).filter(|value| value.text().len() <= MOST_BYTES);
        ideas.extend(
            short.map(|v| {
                (format!("{name} is {}", v.show(&field.kind, MOST_BYTES)), format!("{name} eq {}", literal(v)))
            }),
        );
    } else if let Some(high) = column.percentile(90).filter(|_| field.kind.is_number()) {
        ideas.push((format!("The highest tenth by {name}"), format!("{name} ge {high}")));
    } else if let Some((latest, _)) = column.values.last().filter(|(value, _)| value.kind().is_time()) {
        let latest = latest.to_string();
        for (period, start) in [("month", format!("{latest:.7}-01")), ("year", format!("{latest:.4}-01-01"))] {
            ideas.push((format!("The latest {period} of {name}"), format!("{name} ge {start}")));
        }
    }
    ideas
}
