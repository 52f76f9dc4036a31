//! The definitions of new objects.

use docent_model::naming::{Taken, snake};
use docent_model::text::{plural, quote};
use docent_model::{Error, Json, Result, Type, names};
use heck::ToTitleCase;
use serde_json::json;

use super::Draft;
use crate::load::Feed;
use crate::naming::is_same_noun;
use crate::options::{Settings, is_same};

/// An id takes no aliases, so this sentence in its object's description lets a later import match the column.
pub fn id_origin(column: &str) -> String {
    format!("Its ids come from the column {}.", quote(column))
}

/// Each draft's field names, one for each feed, and its definition.
pub fn all(drafts: &[Draft], feeds: &[&[Feed]], settings: &Settings) -> Result<Vec<(Vec<String>, Json)>> {
    let mut taken: Vec<Taken> = drafts.iter().map(|_| Taken::default()).collect();
    let names = drafts.iter().zip(&mut taken).map(|(draft, taken)| field_names(draft, taken, settings));
    let names: Vec<Vec<String>> = names.collect::<Result<_>>()?;
    let define = |((draft, feeds), names): ((&Draft, &&[Feed]), Vec<String>)| {
        let mut object = object(draft, feeds, &names);
        for (feed, name) in feeds.iter().zip(&names).filter(|(feed, _)| feed.reader.kind != Type::Id) {
            let (column, kind) = (draft.survey.name(feed.column), &feed.reader.kind);
            let mut field = json!({"name": name, "title": column});
            if let Type::Relation(target) = *kind {
                // The title names the other record, and the column is still matched by its alias.
                if name.len() < snake(column, "n").len() {
                    field = json!({"name": name, "aliases": [column]});
                }
                let list = plural(&draft.name);
                let list = if taken[target].has(&list) { snake(&format!("{list}_by_{name}"), "n") } else { list };
                (field["to"], field["inverse"]) = (json!(drafts[target].name), json!(taken[target].claim(&list)));
            } else {
                field["type"] = json!(kind.name());
            }
            match kind {
                Type::Decimal(scale) => field["scale"] = json!(scale),
                Type::Choice(choices) => field["choices"] = json!(choices),
                _ => {}
            }
            if draft.unique.contains(&feed.column) {
                field["required"] = json!(true);
            }
            match &mut object[if kind.target().is_some() { "relations" } else { "properties" }] {
                Json::Array(fields) => fields.push(field),
                none => *none = json!([field]),
            }
        }
        (names, object)
    };
    let has_json_key = |(draft, feeds): &(&Draft, &&[Feed])| {
        feeds.iter().any(|feed| feed.reader.kind.is_json() && draft.unique.contains(&feed.column))
    };
    if drafts.iter().zip(feeds).any(|pair| has_json_key(&pair)) {
        return Err(Error::invalid("A column of JSON cannot be part of a key.").at("key"));
    }
    Ok(drafts.iter().zip(feeds).zip(names).map(define).collect())
}

/// All of the definition but its fields.
fn object(draft: &Draft, feeds: &[Feed], names: &[String]) -> Json {
    let mut object = json!({"name": draft.name});
    if !matches!(names::find(&draft.wording, [&draft.name].into_iter()), Ok(Some(_))) && !draft.wording.is_empty() {
        // So that the same file finds the object again.
        object["aliases"] = json!([draft.wording]);
        if snake(&draft.wording, "n").is_empty() {
            object["title"] = json!(draft.wording.to_title_case());
        }
    }
    if let Some(id) = draft.id {
        let column = draft.survey.name(id);
        if !is_same(column, "id") && !is_same(column, &format!("{}_id", draft.name)) {
            object["description"] = json!(id_origin(column));
        }
        if let Some(format) = id_format(draft.survey.profiles[id].sampled_ids()) {
            object["idFormat"] = json!(format);
        }
    }
    let name_of = |column: &usize| feeds.iter().position(|feed| feed.column == *column).map(|at| &names[at]);
    if let Some(label) = label(draft, feeds) {
        object["label"] = json!(name_of(&label));
    }
    if !draft.unique.is_empty() {
        object["unique"] = json!([draft.unique.iter().map(name_of).collect::<Vec<_>>()]);
    }
    object
}

fn field_names(draft: &Draft, taken: &mut Taken, settings: &Settings) -> Result<Vec<String>> {
    taken.claim("id");
    let columns = &draft.survey.columns;
    let plain: Vec<String> = columns.iter().map(|column| snake(draft.survey.name(*column), "n")).collect();
    let name = |(&column, own): (&usize, &String)| {
        let stem = draft.link(column).and(draft.heading(column).identified()).map(|stem| snake(&stem, "n"));
        let stem = stem.filter(|stem| !stem.is_empty() && !plain.iter().any(|other| is_same(other, stem)));
        let name = match settings.field_of(draft.survey.name(column)) {
            _ if draft.id == Some(column) => return Ok("id".to_owned()),
            Some(given) if snake(given, "n").is_empty() || taken.has(&snake(given, "n")) => {
                return Err(
                    Error::invalid(format!("{} is taken, or cannot be a field's name.", quote(given))).at("map")
                );
            }
            Some(given) => snake(given, "n"),
            None if own.is_empty() => format!("column_{}", column + 1),
            None if is_same(own, "id") => "source_id".to_owned(),
            None => stem.unwrap_or_else(|| own.clone()),
        };
        Ok(taken.claim(&name))
    };
    columns.iter().zip(&plain).map(name).collect()
}

/// The text column that best names a record.
fn label(draft: &Draft, feeds: &[Feed]) -> Option<usize> {
    let rank = |feed: &Feed| {
        let (heading, profile) = (draft.heading(feed.column), &draft.survey.profiles[feed.column]);
        let (last, stem) = heading.words().split_last()?;
        let is_own = stem.is_empty() || is_same_noun(&stem.join("_"), &draft.name);
        let is_varied = profile.variety() > 0.8 && profile.values * 10 >= draft.survey.rows * 9;
        let rank = match last.as_str() {
            "name" if is_own => 0,
            _ if !is_varied => return None,
            "name" if heading.has("company full display") => 1,
            "title" | "subject" | "label" if is_own => 2,
            "name" if heading.has("last family") => 3,
            _ if last.ends_with("name") || heading.is("nom nombre nome naam") => 4,
            "description" if is_own && profile.longest <= 80 => 5,
            _ if feed.reader.kind == Type::Email => 6,
            _ => return None,
        };
        Some((rank, feed.column))
    };
    feeds.iter().filter(|feed| feed.reader.kind.is_free_text()).filter_map(rank).min().map(|(_, column)| column)
}

/// The format of ids that are one prefix and a number, so that new records continue the series.
fn id_format<'a>(ids: impl Iterator<Item = &'a str>) -> Option<String> {
    let split = |id: &'a str| id.split_at(id.trim_end_matches(|c: char| c.is_ascii_digit()).len());
    let parts: Vec<(&str, &str)> = ids.map(split).collect();
    let prefix = parts.first()?.0;
    let is_series = parts.iter().all(|(start, number)| *start == prefix && (1..=12).contains(&number.len()));
    let padded = parts.iter().map(|(_, number)| number).filter(|number| number.starts_with('0'));
    let zeros = "0".repeat(padded.map(|number| number.len()).min().unwrap_or(1));
    let is_plain = prefix.len() <= 40 && !prefix.contains(|c: char| c == '{' || c.is_control());
    (is_series && is_plain).then(|| format!("{prefix}{{{zeros}}}"))
}
