//! Which columns identify a new object's records. A column must be named like a key, not merely be unique.

use docent_model::Result;
use docent_model::naming::snake;

use super::Draft;
use crate::naming::{self, Heading, is_same_noun};
use crate::options::{Settings, is_same};
use crate::survey::profile::hash;

/// With an id, they make a key such as employee and year.
const SUBDIVISIONS: &str = "year quarter month week period line position seq sequence";

/// `objects` are the names of all the new objects.
pub fn find(draft: &mut Draft, objects: &[String], settings: &Settings) -> Result<()> {
    let columns = draft.survey.columns.clone();
    let is_id =
        |column: &usize| settings.field_of(draft.survey.name(*column)).is_some_and(|field| is_same(field, "id"));
    if let Some(column) = columns.iter().copied().find(is_id) {
        draft.id = Some(column);
    } else if settings.wants_no_key() {
    } else if !settings.given.key.is_empty() {
        let given = settings.given.key.iter().map(|name| column_named(draft, name, settings));
        draft.unique = given.collect::<Result<_>>()?;
        draft.unique.sort_unstable();
        draft.unique.dedup();
        if let [only] = draft.unique[..]
            && draft.survey.profiles[only].can_be_id()
            && draft.heading(only).identified().is_some()
        {
            draft.id = draft.unique.pop();
        }
    } else {
        // A column that was given a field or a type of its own keeps it.
        let is_free = |column: &&usize| {
            let name = draft.survey.name(**column);
            settings.field_of(name).is_none() && settings.type_of(name).is_none_or(|kind| kind == "text")
        };
        let ranked = columns.iter().filter(is_free).filter_map(|&column| Some((rank(draft, column, objects)?, column)));
        draft.id = ranked.min().map(|(_, column)| column);
        if draft.id.is_none() {
            draft.unique = composite(draft)?;
        }
    }
    Ok(())
}

fn column_named(draft: &Draft, name: &str, settings: &Settings) -> Result<usize> {
    let names: Vec<&str> = draft.survey.columns.iter().map(|column| draft.survey.name(*column)).collect();
    let is_meant = |column: &&str| {
        is_same(column, name) || is_same(settings.field_of(column).unwrap_or(&snake(column, "n")), name)
    };
    let unknown = || naming::unknown(&format!("column of {}", draft.survey.table.source()), name, &names).at("key");
    names.iter().position(is_meant).map(|at| draft.survey.columns[at]).ok_or_else(unknown)
}

/// How likely the column is to be the id, the lowest first.
fn rank(draft: &Draft, column: usize, objects: &[String]) -> Option<u8> {
    let (heading, profile, rows) = (draft.heading(column), &draft.survey.profiles[column], draft.survey.rows);
    let (stem, distinct) = (heading.identified()?, profile.distinct_ids());
    if !profile.can_be_id() {
        return None;
    }
    let (is_own, is_unique) = (is_same_noun(&stem, &draft.name), distinct == rows);
    let is_foreign = objects.iter().any(|object| is_same_noun(&stem, object));
    // Where the name leaves no doubt, a few repeats are mistakes to report.
    if heading.is("id") && distinct * 2 > rows || is_own && heading.ends("id") && distinct * 10 >= rows * 9 {
        Some(u8::from(!heading.is("id")))
    } else if !is_unique {
        None
    } else if is_own || stem.is_empty() {
        Some(2)
    } else {
        let is_first = draft.survey.columns.first() == Some(&column);
        (is_first && !is_foreign && !heading.has("phone fax mobile zip postal post") && rows > 1).then_some(3)
    }
}

/// The first two or three columns, where each is an id or a period and only all together are unique.
fn composite(draft: &Draft) -> Result<Vec<usize>> {
    let survey = &draft.survey;
    let is_id = |heading: &Heading| heading.identified().is_some();
    let is_part = |column: &usize| {
        let (heading, profile) = (draft.heading(*column), &survey.profiles[*column]);
        (is_id(&heading) || heading.ends(SUBDIVISIONS))
            && profile.values == survey.rows
            && profile.longest <= 200
            && !profile.has_nested
    };
    let parts: Vec<usize> = survey.columns.iter().copied().take(3).take_while(is_part).collect();
    let is_link_table = parts.len() == survey.columns.len();
    let repeats = |column: &usize| survey.profiles[*column].distinct_ids() < survey.rows;
    for size in 2..=parts.len() {
        let key = &parts[..size];
        // An event has a date of its own, and the same pair may come again.
        let is_dated = || survey.columns.iter().any(|column| survey.profiles[*column].dates.count() > 0);
        let is_likely = key.iter().any(|column| is_id(&draft.heading(*column)))
            && (is_link_table || key.iter().all(repeats))
            && (key.iter().any(|column| draft.heading(*column).has(SUBDIVISIONS)) || !is_dated());
        if is_likely && is_unique(draft, key)? {
            return Ok(key.to_vec());
        }
    }
    Ok(Vec::new())
}

fn is_unique(draft: &Draft, columns: &[usize]) -> Result<bool> {
    let mut keys = Vec::new();
    draft.survey.table.each(|_, part, line| {
        keys.push(columns.iter().fold(0, |key, column| hash((key, part.cell(line, *column).id()))));
        Ok(())
    })?;
    keys.sort_unstable();
    Ok(keys.windows(2).all(|pair| pair[0] != pair[1]))
}
