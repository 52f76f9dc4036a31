//! Which sheets load together, and into which object.

use std::collections::{HashMap, HashSet};

use docent_model::text::{list, quote};
use docent_model::{App, Code, Error, Object, Problems, Result, names};
use indexmap::IndexMap;

use crate::naming::{self, Heading, is_same_noun};
use crate::options::{Settings, is_same};
use crate::read::{Input, Sheet};
use crate::survey::Survey;
use crate::table::{self, Part};

const MOST_SHEETS: usize = 1000;
/// Names that say nothing of what a sheet holds.
const DEFAULT_NAMES: &str = "sheet tabelle feuil hoja foglio blad planilha arkusz лист data table export records rows \
                             items results value values";

pub enum Target<'a> {
    Existing(&'a Object),
    /// With the wording that it is named after.
    New(String),
}

/// Surveys each table of the files.
pub fn tables<'a>(
    inputs: &[Input],
    app: &'a App,
    settings: &Settings,
    notes: &mut Vec<String>,
) -> Result<Vec<(Target<'a>, Survey)>> {
    let parts = parts(inputs, app, settings, notes)?;
    settings.check_columns(&table::columns(&parts).values().map(|column| column.name.as_str()).collect::<Vec<_>>())?;
    let mut signatures: HashMap<&str, HashSet<Vec<String>>> = HashMap::new();
    for part in &parts {
        signatures.entry(&part.sheet.file).or_default().insert(part.signature());
    }

    let chosen = settings.given.object.as_deref();
    let mut groups: IndexMap<_, Vec<Part>> = IndexMap::new();
    for part in &parts {
        let is_whole_file = signatures[part.sheet.file.as_str()].len() == 1;
        let names = [part.sheet.name.as_deref(), is_whole_file.then(|| part.sheet.stem())];
        let object = match chosen {
            Some(name) => names::find(name, app.objects.iter()).map_err(|error| error.at("object"))?,
            None => existing(app, names.into_iter().flatten())?,
        };
        let columns = if chosen.is_some() && object.is_none() { Vec::new() } else { part.signature() };
        groups.entry((object.map(|object| object.id), columns)).or_default().push(part.clone());
    }

    let mut tables = Vec::new();
    for ((object, _), parts) in groups {
        let survey = Survey::new(parts, settings)?;
        match (object, chosen) {
            (Some(object), _) => tables.push((Target::Existing(&app.objects[object]), survey)),
            (None, Some(name)) => {
                let fitting = fitting(app, &survey).map(|object| &object.name);
                notes.extend(
                    fitting.map(|own| format!("{} would be a new object, though its columns fit {own}.", quote(name))),
                );
                tables.push((Target::New(name.to_owned()), survey));
            }
            (None, None) if are_lookalikes(&survey) => {
                for part in survey.table.parts {
                    let survey = Survey::new(vec![part], settings)?;
                    tables.push((Target::New(wording(&survey.table.parts)), survey));
                }
            }
            (None, None) => {
                // What several files' names share may be an object's name too.
                let wording = wording(&survey.table.parts);
                let object = if survey.table.parts.len() > 1 { existing(app, [wording.as_str()])? } else { None };
                if let Some(Object { about, .. }) = fitting(app, &survey).filter(|_| object.is_none()) {
                    let (source, name) = (survey.table.source(), &about.name);
                    let message = format!(
                        "{source} is named after no object, but its columns fit {name}. Set object to {name}, or to a new name."
                    );
                    return Err(Error::new(Code::Ambiguous, message).at("object"));
                }
                tables.push((object.map_or(Target::New(wording), Target::Existing), survey));
            }
        }
    }
    Ok(tables)
}

fn existing<'a, 'n>(app: &'a App, names: impl IntoIterator<Item = &'n str>) -> Result<Option<&'a Object>> {
    // A browser saves a second download as `orders (1).csv`.
    let names = names.into_iter().flat_map(|name| [name, name.rsplit_once(" (").map_or(name, |(name, _)| name)]);
    let mut found = names.filter_map(|name| names::find(name, app.objects.iter()).transpose());
    found.next().transpose().map_err(|error| error.at("object"))
}

/// An object that has a field for every column, unless they are only the id and name that any may have.
fn fitting<'a>(app: &'a App, survey: &Survey) -> Option<&'a Object> {
    let names = || survey.columns.iter().map(|column| survey.name(*column));
    let is_telling =
        names().count() > 1 && names().any(|name| !Heading::new(name).is("id code key name title label description"));
    let fits =
        |object: &&Object| names().all(|name| crate::existing::member(name, object).is_ok_and(|found| found.is_some()));
    app.objects.iter().filter(|_| is_telling).find(fits)
}

/// The sheets that hold a table.
fn parts(inputs: &[Input], app: &App, settings: &Settings, notes: &mut Vec<String>) -> Result<Vec<Part>> {
    let (mut parts, mut problems, mut unwanted) = (Vec::new(), Problems::default(), Vec::new());
    let wanted = settings.given.sheet.as_deref();
    let mut is_found = false;
    for input in inputs {
        let mut sheets = problems.keep("", input.sheets(settings)).unwrap_or_default();
        if let Some(wanted) = wanted {
            let is_other = |sheet: &mut Sheet| sheet.name.as_ref().is_some_and(|name| !is_same(name, wanted));
            unwanted.extend(sheets.extract_if(.., is_other).filter_map(|sheet| sheet.name));
            is_found |= sheets.iter().any(|sheet| sheet.name.is_some());
        }
        if parts.len() + sheets.len() > MOST_SHEETS {
            let message = format!("An import takes at most {MOST_SHEETS} files and sheets.");
            return Err(Error::new(Code::TooLarge, message));
        }
        let mut leave_out = |sheet: &Sheet, why: &str| notes.push(format!("{}: left out, {why}.", sheet.place()));
        let mut own = Vec::new();
        for sheet in sheets {
            if sheet.is_hidden && wanted.is_none() {
                leave_out(&sheet, "being hidden; set sheet to import it");
                continue;
            }
            match problems.keep("", sheet.header(settings.given.header)) {
                Some(Some(header)) => own.push(Part::new(sheet, header)),
                Some(None) => leave_out(&sheet, "being empty"),
                None => {}
            }
        }
        let is_narrow = |part: &Part| part.signature().len() == 1 && !part.sheet.is_records();
        let is_object = |part: &Part| existing(app, part.sheet.name.as_deref()).is_ok_and(|object| object.is_some());
        if !own.iter().all(is_narrow) {
            for part in own.extract_if(.., |part| is_narrow(part) && !is_object(part)) {
                leave_out(&part.sheet, "having one column like a page of notes; set sheet to import it");
            }
        }
        parts.append(&mut own);
    }
    problems.check()?;
    parts.iter_mut().for_each(|part| part.leave_out(&settings.given.skip_rows));
    match wanted {
        Some(wanted) if !is_found => {
            Err(naming::unknown("sheet", wanted, &unwanted.iter().map(String::as_str).collect::<Vec<_>>()).at("sheet"))
        }
        _ if inputs.is_empty() => Err(Error::invalid("There is no file to import.")),
        _ if parts.is_empty() => {
            Err(Error::invalid(format!("Found no rows in {}.", list(inputs.iter().map(|input| quote(&input.name))))))
        }
        _ => Ok(parts),
    }
}

/// Whether sheets such as `colors` and `sizes` merely share the columns `id` and `name`.
fn are_lookalikes(survey: &Survey) -> bool {
    let parts = &survey.table.parts;
    let repeats = |&column: &usize| {
        Heading::new(survey.name(column)).is("id code key") && survey.profiles[column].distinct_ids() < survey.rows
    };
    let is_apart = |a: &Part, b: &Part| !is_same_noun(first_word(own_name(&a.sheet)), first_word(own_name(&b.sheet)));
    parts.len() > 1
        && survey.columns.iter().any(repeats)
        && parts.iter().enumerate().all(|(at, a)| parts[..at].iter().all(|b| is_apart(a, b)))
}

fn first_word(name: &str) -> &str {
    name.split(|c: char| !c.is_alphabetic()).find(|word| !word.is_empty()).unwrap_or_default()
}

/// The sheet's name, or its file's where that says more.
fn own_name(sheet: &Sheet) -> &str {
    let says_more = |name: &&str| {
        let word = first_word(name);
        let is_only_word = name.matches(char::is_alphabetic).count() == word.chars().count();
        !(word.is_empty() || is_only_word && Heading::new(word).is(DEFAULT_NAMES))
    };
    sheet.name.as_deref().filter(says_more).unwrap_or(sheet.stem())
}

/// The words that the parts' names start with, or else the first file's name.
fn wording(parts: &[Part]) -> String {
    let [first, others @ ..] = parts else { return String::new() };
    let name = own_name(&first.sheet);
    if others.iter().all(|part| own_name(&part.sheet) == name) {
        return name.to_owned();
    }
    let headings: Vec<Heading> = parts.iter().map(|part| Heading::new(own_name(&part.sheet))).collect();
    let is_shared = |(at, word): &(usize, &String)| headings.iter().all(|other| other.words().get(*at) == Some(word));
    let shared: Vec<&str> = headings[0].words().iter().enumerate().take_while(is_shared).map(|(_, w)| &**w).collect();
    Some(shared.join(" ")).filter(|shared| !first_word(shared).is_empty()).unwrap_or(first.sheet.stem().to_owned())
}
