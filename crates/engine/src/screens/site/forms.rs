//! A sheet's action as an offer, as a form, and as the question of which row it is for.

use docent_model::text::{counted, quote_up_to};
use docent_model::{Call, Json, JsonMap, Result, Type, names};
use docent_source::site::{Case, Deed, Sheet, Slot};
use serde_json::json;

use super::portions::{Part, Portion};
use super::{Depth, VIEW, Visit, filling, links, open, sheets, wording};
use crate::answer::{Form, Input, Offer, Screen, Table};

const MOST_FIELDS_OFFERED: usize = 5;
const MOST_FIELDS_DETAILED: usize = 10;
/// Each is a request.
const MOST_LOOKUPS: usize = 4;

pub fn blank(slot: &Slot) -> (String, Json) {
    (slot.name.clone(), format!("<{}>", slot.name).into())
}

pub fn keys_of(deed: &Deed, case: &Case) -> JsonMap {
    deed.keys().into_iter().filter_map(|key| Some((key.to_owned(), case.fixed.get(key)?.clone()))).collect()
}

/// `known`, with what leads back to the sheet.
fn parameters(sheet: &Sheet, known: JsonMap) -> JsonMap {
    let view = (!sheet.view.is_empty()).then(|| (VIEW.to_owned(), sheet.view.clone().into()));
    sheet.subject.clone().into_iter().chain(known).chain(view).collect()
}

pub fn previewing(visit: &Visit, sheet: &Sheet, deed: &Deed, known: JsonMap) -> Call {
    let parameters = Some(parameters(sheet, known)).filter(|parameters| !parameters.is_empty());
    Call::new("render_screen", json!({"path": visit.path(), "action": deed.name, "parameters": parameters}))
}

pub fn opening(visit: &Visit, sheet: &Sheet, deed: &Deed, known: JsonMap) -> Call {
    open(links::form(&visit.path(), &deed.name), parameters(sheet, known))
}

/// The slots that a caller is first told of, those that are needed before the others.
fn asked(case: &Case) -> Vec<&Slot> {
    let mut slots: Vec<&Slot> = case.slots.iter().filter(|slot| !slot.is_extra || slot.is_needed()).collect();
    slots.sort_by_key(|slot| !slot.is_needed());
    slots
}

/// The slot that an action is named after, as the price is in "update price".
fn namesake<'a>(deed: &Deed, slots: &[&'a Slot]) -> Option<&'a Slot> {
    slots.iter().copied().find(|slot| names::key(&deed.name).ends_with(&names::key(&slot.name)))
}

/// The call to fill in. Where nothing is needed, one field shows how a value is given.
fn to_fill_in(visit: &Visit, sheet: &Sheet, deed: &Deed, case: &Case, mut known: JsonMap) -> Call {
    let slots = asked(case);
    let is_given = |slot: &&Slot| known.contains_key(&slot.name);
    let mut blanks: Vec<&Slot> = slots.iter().copied().filter(|slot| slot.is_needed() && !is_given(slot)).collect();
    if blanks.is_empty() && !slots.iter().any(is_given) {
        blanks.extend(namesake(deed, &slots).or(slots.first().copied()));
    }
    known.extend(blanks.into_iter().map(blank));
    previewing(visit, sheet, deed, known)
}

fn present(deed: &Deed) -> &'static str {
    if deed.is_edit { "now" } else { "default" }
}

/// Its call previews where there is nothing to choose or fill in, and otherwise opens the form.
pub fn add_offer(visit: &Visit, sheet: &Sheet, deed: &Deed, depth: Depth, screen: &mut Screen) {
    let Some(case) = deed.cases.first() else { return };
    let mut slots = asked(case);
    if let Some(first) = namesake(deed, &slots) {
        slots.sort_by_key(|slot| slot.name != first.name);
    }
    let most = match depth {
        Depth::Uncut => slots.len(),
        Depth::Details => MOST_FIELDS_DETAILED,
        _ => MOST_FIELDS_OFFERED,
    };
    let label = match slots.len().saturating_sub(most) {
        0 => wording::label(&deed.label),
        more => format!("{}, with {} in its form", wording::label(&deed.label), counted(more as u64, "more field")),
    };
    let keys = deed.keys().into_iter().map(|key| Slot { is_required: true, ..Slot::new(key, Type::Text) });
    let keys: Vec<Input> = keys.map(|key| wording::brief(&key)).collect();
    let inputs = |each: &dyn Fn(&Slot) -> Input| {
        keys.iter().cloned().chain(slots.iter().take(most).map(|slot| each(slot))).collect()
    };
    let call = match (deed.cases.len(), slots.len()) {
        (1, 0) => previewing(visit, sheet, deed, JsonMap::new()),
        _ => opening(visit, sheet, deed, JsonMap::new()),
    };
    if depth == Depth::Details && !slots.is_empty() {
        let fields = inputs(&|slot| wording::in_full(slot, present(deed)));
        screen.forms.push(Form { name: deed.name.clone(), fields, call: call.clone() });
    }
    screen.ui_narrative.actions.push(Offer {
        name: deed.name.clone(),
        label,
        parameters: inputs(&wording::brief),
        call,
    });
}

pub fn screen(visit: &Visit, sheet: &Sheet, deed: &Deed, given: &JsonMap, portion: &Portion) -> Result<Screen> {
    let (cases, known) = filling::narrow(sheet, deed, given)?;
    let cases: Vec<&Case> = cases.into_iter().map(|index| &deed.cases[index]).collect();
    let head = |facts: &str| {
        let mut screen = Screen::new(links::form(&visit.path(), &deed.name), &wording::label(&deed.label), "", facts);
        if !deed.remark.is_empty() {
            screen.note(format!("The screen says: {}", quote_up_to(&deed.remark, 300)));
        }
        screen.setting.is_form = true;
        let back = sheet.subject.clone().into_iter().chain(sheet.view.clone()).collect();
        screen.link("Back", open(visit.path(), back));
        screen
    };
    let again = parameters(sheet, given.clone());
    let [case] = cases[..] else {
        let facts = format!(
            "Which one? This can be done to {}. Choose one, or ask the user.",
            counted(cases.len() as u64, "row")
        );
        return portion.fit(|| head(&facts), &[choosing(visit, sheet, deed, &cases, &known)], &again);
    };

    let known: JsonMap = keys_of(deed, case).into_iter().chain(known).collect();
    let mut slots: Vec<Slot> = asked(case).into_iter().cloned().collect();
    let values = filling::standing(case, &known);
    for slot in slots.iter_mut().filter(|slot| slot.lookup.is_some()).take(MOST_LOOKUPS) {
        // A form is of use even where its choices cannot be had.
        if let found @ [_, ..] = &visit.site()?.look_up(slot, "", &values).unwrap_or_default()[..] {
            slot.choices = found.to_vec();
        }
    }
    let extras: Vec<Slot> = case.slots.iter().filter(|slot| slot.is_extra && !slot.is_needed()).cloned().collect();
    let call = to_fill_in(visit, sheet, deed, case, known);
    let fields = |name: &str, slots: Vec<Slot>| {
        let call = call.clone();
        Part::new(name, slots.len(), 1, move |items, screen| {
            let fields = slots[items].iter().map(|slot| wording::in_full(slot, present(deed))).collect();
            screen.forms.push(Form { name: deed.name.clone(), fields, call: call.clone() });
        })
    };
    let facts = match slots.is_empty() {
        true => "Send the call below.",
        false => "Send the call below with your own value for each <name>; fields marked ? are optional.",
    };
    let needed: Vec<Input> = slots.iter().filter(|slot| slot.is_needed()).map(wording::brief).collect();
    let head = || {
        let (mut screen, name, label) = (head(facts), deed.name.clone(), wording::label(&deed.label));
        screen.ui_narrative.actions.push(Offer { name, label, parameters: needed.clone(), call: call.clone() });
        screen
    };
    portion.fit(head, &[fields("fields", slots), fields("otherFields", extras).at_most(0)], &again)
}

/// The rows, each with its own call.
fn choosing<'a>(
    visit: &'a Visit,
    sheet: &'a Sheet,
    deed: &'a Deed,
    cases: &'a [&Case],
    known: &'a JsonMap,
) -> Part<'a> {
    let keys: Vec<JsonMap> = cases.iter().map(|case| keys_of(deed, case)).collect();
    Part::new("rows", cases.len(), 1, move |items, screen| {
        let row = |index: usize| keys[index].clone().into_iter().chain(cases[index].shown.clone()).collect();
        let rows: Vec<JsonMap> = items.clone().map(row).collect();
        let (offset, next) = (items.start as u64, (items.end < cases.len()).then(|| items.end.to_string()));
        let mut table = Table { offset, next, total: Some(cases.len() as u64), ..wording::table(rows.iter()) };
        sheets::narrow(&mut table, screen);
        screen.add_list("candidates", "To choose from", table);
        for index in items {
            let values = keys[index].clone().into_iter().chain(known.clone()).collect();
            let call = match known.is_empty() && !asked(cases[index]).is_empty() {
                true => opening(visit, sheet, deed, values),
                false => to_fill_in(visit, sheet, deed, cases[index], values),
            };
            let label = format!("For {}", wording::values(&keys[index]));
            screen.ui_narrative.actions.push(Offer { name: deed.name.clone(), label, parameters: Vec::new(), call });
        }
    })
}
