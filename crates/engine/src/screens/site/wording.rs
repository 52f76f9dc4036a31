//! A system's own texts and fields, made fit to print beside guidance.

use docent_model::text::{bare, quote_up_to, token};
use docent_model::{Json, JsonMap, Type};
use docent_source::site::{Choice, Sheet, Slot, Way};
use indexmap::IndexSet;

use crate::answer::{Control, Input, Table};
use crate::tools::jobs::cell;

const MOST_LETTERS: usize = 60;
const MOST_CHOICES: usize = 8;

/// One line that cannot pass for a call, a quotation or a new section.
pub fn label(text: &str) -> String {
    let is_plain = |c: char| c.is_alphanumeric() || "-&/,.'()#%+?".contains(c);
    let line = text.split(|c| !is_plain(c)).filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" ");
    match line.char_indices().nth(MOST_LETTERS) {
        Some((end, _)) => format!("{}…", &line[..end]),
        None => line,
    }
}

pub fn name(text: &str) -> String {
    text.chars().filter(|c| c.is_alphanumeric() || "_.".contains(*c)).take(MOST_LETTERS).collect()
}

pub fn data(text: &str) -> String {
    quote_up_to(text, MOST_LETTERS)
}

pub fn way(way: &Way) -> String {
    if way.is_menu { label(&way.label) } else { data(&way.label) }
}

fn plain(value: &Json) -> String {
    value.as_array().map_or_else(|| bare(value), |items| items.iter().map(bare).collect::<Vec<_>>().join(","))
}

/// `orderId 55400, orderPartSeqId 01`.
pub fn values(values: &JsonMap) -> String {
    values.iter().map(|(key, value)| format!("{} {}", name(key), token(&plain(value)))).collect::<Vec<_>>().join(", ")
}

/// A screen can look the same for a record that does not exist as for one that has nothing on it.
pub fn doubt(sheet: &Sheet) -> Option<String> {
    let is_blank = sheet.has_no_rows() && sheet.facts.is_empty() && sheet.view.is_empty() && !sheet.subject.is_empty();
    let advice = "Check that this is a record's id, and not the code under which lists show it.";
    is_blank.then(|| format!("The screen shows nothing for {}. {advice}", values(&sheet.subject)))
}

/// With a column for each name under which some row has a value.
pub fn table<'a>(rows: impl Iterator<Item = &'a JsonMap> + Clone) -> Table {
    let filled = rows.clone().flatten().filter(|(_, value)| !value.is_null() && *value != "");
    let names: IndexSet<&String> = filled.map(|(name, _)| name).collect();
    Table {
        columns: names.iter().map(|own| (name(own), Type::Text)).collect(),
        rows: rows.map(|row| names.iter().map(|name| cell(row.get(*name))).collect()).collect(),
        ..Table::default()
    }
}

/// `A "First", B "Second" and 3 more`.
pub fn choices(choices: &[Choice], most: usize) -> String {
    let one = |choice: &Choice| match choice.label == choice.value {
        true => token(&choice.value).into_owned(),
        false => format!("{} {}", token(&choice.value), data(&choice.label)),
    };
    docent_model::text::list_up_to(choices.iter().map(one), most)
}

/// Its name and type alone.
pub fn brief(slot: &Slot) -> Input {
    let kind = match &slot.kind {
        _ if slot.lookup.is_some() => "id or name",
        _ if !slot.choices.is_empty() => "choice",
        Type::LocalTime => "datetime",
        kind => kind.name(),
    };
    Input {
        name: name(&slot.name),
        kind: kind.to_owned(),
        required: slot.is_needed(),
        list: slot.is_list,
        control: Control {
            title: slot.label.clone(),
            target: None,
            value: slot.value.clone(),
            options: slot.choices.iter().map(|choice| (choice.value.clone(), choice.label.clone())).collect(),
        },
        ..Input::default()
    }
}

/// `present` is what its value is called: `now` or `default`.
pub fn in_full(slot: &Slot, present: &str) -> Input {
    let details = [
        slot.has_value().then(|| format!("{present} {}", data(&plain(&slot.value)))),
        (!slot.choices.is_empty()).then(|| choices(&slot.choices, MOST_CHOICES)),
    ];
    Input { description: details.into_iter().flatten().collect::<Vec<_>>().join("; "), ..brief(slot) }
}
