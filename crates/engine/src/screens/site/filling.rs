//! Checks what a caller gives an action: which row it is for, and each value. All problems come at once.

use docent_model::names::{self, Notes};
use docent_model::text::{bare, fold, list, list_up_to, quote, token};
use docent_model::{Code, Error, Json, JsonMap, Problems, Result, Type, Value, read_text, unstring};
use docent_source::site::{Case, Choice, Deed, Sheet, Slot};

use super::{Visit, wording};

const MOST_CHOICES_NAMED: usize = 20;
const MOST_EXAMPLES: usize = 5;

pub fn find_deed(sheet: &Sheet, action: &str, notes: &mut Notes) -> Result<usize> {
    if let Some(needs) = &sheet.needs {
        let mut problems = Problems::default();
        needs.iter().for_each(|name| problems.add(name, "This is required: it says which record the screen is for."));
        problems.check()?;
        return Err(Error::invalid("This screen needs a parameter that says which record it is for.").at("parameters"));
    }
    // "update" is enough where only one action begins so.
    let mut begun = sheet.deeds.iter().filter(|deed| names::key(&deed.name).starts_with(&names::key(action)));
    let only = begun.next().filter(|_| begun.next().is_none() && action.len() > 2);
    // No other is suggested: the nearest name to an action that is over is often its opposite.
    let unknown = || match wording::doubt(sheet) {
        Some(doubt) => Error::new(Code::NotFound, format!("{doubt} So it does not offer {}.", quote(action))),
        None => {
            let offered = list_up_to(sheet.deeds.iter().map(|deed| &deed.name), MOST_CHOICES_NAMED);
            let message = format!("This screen does not offer {} now. Open it for its state. It offers", quote(action));
            Error::invalid(format!("{message}: {offered}.")).at("action")
        }
    };
    let deed = names::find(action, sheet.deeds.iter())?.or(only).ok_or_else(unknown)?;
    notes.read_as(action, &deed.name);
    wording::doubt(sheet).into_iter().for_each(|doubt| notes.add(doubt));
    Ok(sheet.deeds.iter().position(|own| own.name == deed.name).unwrap_or_default())
}

/// A sheet's view, with an id for each name that a filter was given.
pub fn with_ids(visit: &Visit, sheet: &Sheet, notes: &mut Notes) -> Result<JsonMap> {
    let mut view = sheet.view.clone();
    for slot in sheet.filters.iter().filter(|slot| slot.lookup.is_some()) {
        let Some(given) = view.get(&slot.name).map(bare).filter(|given| !given.is_empty()) else { continue };
        let id = |name: &str| look_up(visit, slot, name.trim(), &view, notes).map_err(|error| error.at(&slot.name));
        let ids: Vec<String> = given.split(|c| c == ',' && slot.is_list).map(id).collect::<Result<_>>()?;
        view.insert(slot.name.clone(), ids.join(",").into());
    }
    Ok(view)
}

/// The cases that fit what is given, and the given values that are for slots, under those slots' names.
pub fn narrow(sheet: &Sheet, deed: &Deed, given: &JsonMap) -> Result<(Vec<usize>, JsonMap)> {
    let mut problems = Problems::default();
    let sorted = sort_out(sheet, deed, given, &mut Notes::default(), &mut problems);
    problems.finish(Ok(sorted))
}

fn sort_out(
    sheet: &Sheet,
    deed: &Deed,
    given: &JsonMap,
    notes: &mut Notes,
    problems: &mut Problems,
) -> (Vec<usize>, JsonMap) {
    let (mut cases, mut rest): (Vec<usize>, _) = ((0..deed.cases.len()).collect(), Vec::new());
    for (name, value) in given {
        let is_subject = sheet.subject.contains_key(name);
        let fixed =
            deed.cases.iter().flat_map(|case| case.fixed.keys()).find(|key| names::key(key) == names::key(name));
        let Some(key) = fixed else {
            rest.push((name, value, is_subject));
            continue;
        };
        let is_it = |own: Option<&Json>| own.is_some_and(|own| fold(&bare(own)) == fold(bare(value).trim()));
        let fits = |index: &usize| is_it(deed.cases[*index].fixed.get(key)) || is_it(deed.cases[*index].shown.get(key));
        if cases.iter().any(fits) {
            cases.retain(fits);
        } else if !is_subject {
            let valid = cases.iter().filter_map(|index| deed.cases[*index].fixed.get(key));
            let valid: indexmap::IndexSet<String> = valid.map(|own| token(&bare(own)).into_owned()).collect();
            problems.add(
                name,
                format!("The screen sets this, and has no row with {}. It has: {}.", quote(&bare(value)), list(valid)),
            );
        }
    }
    let slots = cases.first().map_or(&[][..], |index| &deed.cases[*index].slots);
    let mut values = JsonMap::new();
    for (name, value, is_subject) in rest {
        let slot = match slots.iter().find(|slot| slot.name == *name) {
            Some(slot) if is_subject && deed.is_edit && slot.has_value() => None,
            None if is_subject => None,
            _ => problems.keep(name, names::pick(&format!("parameter of {}", deed.name), name, slots.iter(), notes)),
        };
        if slot.is_some_and(|slot| values.insert(slot.name.clone(), value.clone()).is_some()) {
            problems.add(name, "This is given twice, under two names.");
        }
    }
    (cases, values)
}

/// What the form would hold with those values in it.
pub fn standing(case: &Case, given: &JsonMap) -> JsonMap {
    let held = case.slots.iter().filter(|slot| slot.has_value()).map(|slot| (slot.name.clone(), slot.value.clone()));
    case.fixed.clone().into_iter().chain(held).chain(given.clone()).collect()
}

/// As [`narrow`], with each value read as its slot's type, and none missing.
pub fn fill(
    visit: &Visit,
    sheet: &Sheet,
    deed: &Deed,
    given: &JsonMap,
    notes: &mut Notes,
) -> Result<(Vec<usize>, JsonMap)> {
    let mut problems = Problems::default();
    let (cases, mut values) = sort_out(sheet, deed, given, notes, &mut problems);
    let is_blank = values.is_empty();
    let case =
        cases.first().map(|index| &deed.cases[*index]).ok_or_else(|| Error::internal("an action has no case"))?;
    for slot in &case.slots {
        let read = values.get(&slot.name).map(|value| read(visit, slot, value, &standing(case, &values), notes));
        let is_missing = match read.map(|read| problems.keep(&slot.name, read)) {
            Some(Some(value)) => {
                let is_cleared = value.is_null() || value == "";
                values.insert(slot.name.clone(), value);
                is_cleared && slot.is_required
            }
            Some(None) => false,
            None => slot.is_needed() && cases.len() == 1,
        };
        if !is_missing {
            continue;
        }
        let found = visit.site()?.look_up(slot, "", &standing(case, &values)).unwrap_or_default();
        match if found.is_empty() { &slot.choices[..] } else { &found[..] } {
            [only] if !deed.is_edit && !values.contains_key(&slot.name) => {
                notes.add(format!(
                    "{} is {}, the only choice.",
                    token(&slot.name),
                    wording::choices(std::slice::from_ref(only), 1)
                ));
                values.insert(slot.name.clone(), only.value.as_str().into());
            }
            [] => problems.add(&slot.name, format!("This is required ({}).", wording::brief(slot).kind)),
            // A search gives only its first page.
            some if slot.lookup.is_some() => {
                let examples = wording::choices(&some[..some.len().min(MOST_EXAMPLES)], MOST_EXAMPLES);
                problems.add(&slot.name, format!("This is required (an id or a name, such as {examples})."));
            }
            choices => problems
                .add(&slot.name, format!("This is required ({}).", wording::choices(choices, MOST_CHOICES_NAMED))),
        }
    }
    let fields: Vec<&Slot> = case.slots.iter().filter(|slot| !slot.is_extra).collect();
    // The system may well take an empty form, and make an empty record of it.
    if problems.is_empty()
        && is_blank
        && cases.len() == 1
        && fields.iter().any(|slot| deed.is_edit || !slot.has_value())
    {
        let names = list_up_to(fields.iter().map(|slot| token(&slot.name)), MOST_CHOICES_NAMED);
        problems.add("parameters", format!("Give a value for at least one of: {names}."));
    }
    problems.finish(Ok((cases, values)))
}

fn read(visit: &Visit, slot: &Slot, value: &Json, others: &JsonMap, notes: &mut Notes) -> Result<Json> {
    let mut one = |value: &Json| match value {
        Json::Null => Ok(Json::Null),
        _ if value == "" => Ok(value.clone()),
        _ if slot.lookup.is_some() => look_up(visit, slot, read_text(value)?.trim(), others, notes).map(Json::from),
        _ if !slot.choices.is_empty() => choose(&slot.choices, read_text(value)?.trim(), notes).map(Json::from),
        _ if slot.kind == Type::Json => Ok(unstring(value)?.into_owned()),
        _ => Ok(match slot.kind.read(value, &visit.access.app().zone, notes)? {
            typed @ (Value::Null | Value::Boolean(_)) => typed.to_json(),
            typed => bare(&typed.to_json()).into(),
        }),
    };
    if !slot.is_list || value.is_null() {
        return one(value);
    }
    match &*unstring(value)? {
        Json::Array(items) => items.iter().map(one).collect(),
        _ => one(value).map(|item| vec![item].into()),
    }
}

fn choose(choices: &[Choice], given: &str, notes: &mut Notes) -> Result<String> {
    let choice = names::find(given, choices.iter())?.ok_or_else(|| {
        let valid = wording::choices(choices, MOST_CHOICES_NAMED);
        Error::invalid(format!("{} is not a known choice. Send an id or its label: {valid}.", quote(given)))
    })?;
    notes.read_as(given, &choice.value);
    Ok(choice.value.clone())
}

/// An id, or words of the label of exactly one. What the search does not find may be an id all the same.
fn look_up(visit: &Visit, slot: &Slot, given: &str, others: &JsonMap, notes: &mut Notes) -> Result<String> {
    let found = visit.site()?.look_up(slot, given, others).or_else(|error| match error.code {
        Code::Refused | Code::Forbidden | Code::NotFound => Ok(Vec::new()),
        _ => Err(error),
    })?;
    let words = |text: &str| -> Vec<String> {
        fold(text).split_whitespace().map(|word| word.trim_matches(|c: char| !c.is_alphanumeric()).to_owned()).collect()
    };
    let has_words = |choice: &&Choice| words(given).iter().all(|word| words(&choice.label).contains(word));
    let fitting: Vec<Choice> = match found.iter().chain(&slot.choices).find(|choice| choice.value == given) {
        Some(exact) => vec![exact.clone()],
        None => found.iter().filter(has_words).cloned().collect(),
    };
    match &fitting[..] {
        [only] => {
            notes.add(format!("{} is {}.", token(&slot.name), wording::choices(&fitting, 1)));
            Ok(only.value.clone())
        }
        [] if given.contains(' ') => {
            Err(Error::invalid(format!("Nothing was found for {}. Send an id.", quote(given))))
        }
        [] => {
            notes.add(format!(
                "The screen's search did not find {} {}, so it is sent as an id.",
                token(&slot.name),
                quote(given)
            ));
            Ok(given.to_owned())
        }
        several => {
            let several = wording::choices(several, MOST_CHOICES_NAMED);
            Err(Error::new(Code::Ambiguous, format!("{} could mean: {several}. Send one.", quote(given))))
        }
    }
}
