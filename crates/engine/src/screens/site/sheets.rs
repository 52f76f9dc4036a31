//! A sheet as a screen: its narrative, values, lists, actions and links.

use std::ops::Range;

use docent_model::text::{bare, counted, list, list_up_to};
use docent_model::{Call, JsonMap, Result, Type, Value};
use docent_source::site::{Grid, Sheet, Slot, Way};

use super::portions::{Part, Portion, weight};
use super::{Depth, Visit, forms, links, open, whole_path, wording};
use crate::answer::{Form, Listing, Offer, Record, Screen, Table};
use crate::tools::jobs::cell;

const MOST_ROWS_LINKED: usize = 3;
const MOST_FILTERS_NAMED: usize = 8;
const MOST_ACTIONS_NAMED: usize = 30;
const MOST_FACT_LETTERS: usize = 400;
const MOST_ROW_WEIGHT: usize = 600;

pub fn screen(visit: &Visit, sheet: &Sheet, depth: Depth, portion: &Portion) -> Result<Screen> {
    let (rights, has_data) = (&visit.access.rights, depth != Depth::Outline);
    let ban = rights.permit_site_actions().err().filter(|_| !sheet.deeds.is_empty());
    let deeds = if ban.is_some() { &[] } else { &sheet.deeds[..] };
    let ways: Vec<&Way> = sheet.ways.iter().filter(|way| rights.is_admin() || !way.is_for_admins).collect();
    let again: JsonMap = sheet.subject.clone().into_iter().chain(sheet.view.clone()).collect();

    let mut parts = Vec::new();
    if has_data {
        parts.push(Part::new("values", sheet.facts.len(), 6, |items, screen| add_facts(sheet, items, screen)));
        for grid in sheet.grids.iter().filter(|grid| !grid.lines.is_empty()) {
            let (share, again) = (if sheet.grids.len() == 1 { 12 } else { 5 }, &again);
            let part = Part::new(&wording::name(&grid.name), grid.lines.len(), share, move |items, screen| {
                add_lines(visit, grid, items, again, depth, screen);
            });
            parts.push(if grid.is_aside { part.at_most(0) } else { part });
        }
    }
    let filters = Part::new("filters", sheet.filters.len(), 3, |items, screen| {
        let fields = sheet.filters[items].iter().map(|slot| wording::in_full(slot, "now")).collect();
        screen.forms.push(Form { name: "find".to_owned(), fields, call: finding(visit, sheet).call });
    });
    // Where the offer to find names them all, nothing is cut.
    if depth == Depth::Details || sheet.filters.len() > MOST_FILTERS_NAMED {
        parts.push(if depth == Depth::Details { filters } else { filters.at_most(0) });
    }
    parts.push(Part::new("actions", deeds.len(), 11, |items, screen| {
        if let others @ [_, ..] = &deeds[items.end..] {
            let names = list_up_to(others.iter().map(|deed| wording::name(&deed.name)), MOST_ACTIONS_NAMED);
            screen.note(format!("Further actions: {names}."));
        }
        deeds[items].iter().for_each(|deed| forms::add_offer(visit, sheet, deed, depth, screen));
    }));
    parts.push(Part::new("links", ways.len(), 7, |items, screen| {
        ways[items].iter().for_each(|way| add_way(visit, way, screen));
    }));

    let head = || {
        let description = docent_model::naming::line(&sheet.description);
        let mut screen =
            Screen::new(visit.path(), &wording::label(&sheet.title), &description, &state(sheet, has_data));
        sheet.notes.iter().cloned().chain(wording::doubt(sheet)).for_each(|note| screen.note(note));
        ban.iter().for_each(|ban| screen.note(format!("Its actions are left out. {}", ban.message)));
        if !sheet.filters.is_empty() || sheet.needs.as_ref().is_some_and(|needs| !needs.is_empty()) {
            screen.ui_narrative.actions.push(finding(visit, sheet));
        }
        if ways.is_empty() {
            screen.link(&visit.access.app().title, links::open(links::app(visit.access.app())));
        }
        screen
    };
    portion.fit(head, &parts, &again)
}

/// What the screen holds now, in well under 80 words.
fn state(sheet: &Sheet, has_data: bool) -> String {
    if let Some(needs) = &sheet.needs {
        let needs = if needs.is_empty() {
            "a record".to_owned()
        } else {
            list_up_to(needs.iter().map(|own| wording::name(own)), 5)
        };
        return format!("It shows nothing without {needs}. Find the record first, and open this screen from there.");
    }
    let few = |values: JsonMap| {
        let short = |(_, value): &(String, _)| bare(value).split_whitespace().count() <= 3;
        let (count, named) = (values.len(), values.into_iter().filter(short).take(3).collect::<JsonMap>());
        match count - named.len() {
            0 => wording::values(&named),
            _ if named.is_empty() => counted(count as u64, "value"),
            more => format!("{} and {more} more", wording::values(&named)),
        }
    };
    let mut sentences = Vec::new();
    if !sheet.subject.is_empty() {
        sentences.push(format!("This is for {}.", few(sheet.subject.clone())));
    }
    let status = sheet.facts.iter().find(|(name, _)| has_data && matches!(name.as_str(), "status" | "statusId"));
    if let Some((_, status)) = status.filter(|(_, status)| bare(status).split_whitespace().count() <= 5) {
        sentences.push(format!("Its status is {}.", wording::data(&bare(status))));
    }
    let grids = sheet.grids.iter().filter(|grid| !grid.is_aside);
    let size = |grid: &Grid| {
        let rows = counted(grid.total.unwrap_or(grid.lines.len() as u64), "row");
        let more = if grid.total.is_none() && grid.next.is_some() { " or more" } else { "" };
        if has_data { format!("{} ({rows}{more})", wording::name(&grid.name)) } else { wording::name(&grid.name) }
    };
    if grids.clone().next().is_some() {
        sentences.push(format!("It lists {}.", list_up_to(grids.map(size), 4)));
    }
    let in_force = sheet.filters.iter().filter(|slot| slot.has_value());
    let in_force: JsonMap = in_force.map(|slot| (slot.name.clone(), slot.value.clone())).collect();
    if !in_force.is_empty() {
        sentences.push(format!("It is narrowed by {}.", few(in_force)));
    }
    let (actions, links) = (counted(sheet.deeds.len() as u64, "action"), counted(sheet.ways.len() as u64, "link"));
    sentences.push(format!("It has {actions} and {links}."));
    sentences.join(" ")
}

/// The offer to narrow the screen, or to give it the record that it needs.
fn finding(visit: &Visit, sheet: &Sheet) -> Offer {
    let needed = sheet.needs.iter().flatten().map(|name| Slot { is_required: true, ..Slot::new(name, Type::Text) });
    let slots: Vec<Slot> = needed.chain(sheet.filters.iter().take(MOST_FILTERS_NAMED).cloned()).collect();
    let example = slots.iter().position(|slot| slot.choices.is_empty()).unwrap_or_default();
    let blank = slots.iter().enumerate().filter(|(index, slot)| *index == example || slot.is_required);
    let parameters = sheet.subject.clone().into_iter().chain(blank.map(|(_, slot)| forms::blank(slot))).collect();
    let (name, label) = if sheet.needs.is_some() { ("open", "Open it") } else { ("find", "Find") };
    let (name, label) = (name.to_owned(), label.to_owned());
    Offer { name, label, parameters: slots.iter().map(wording::brief).collect(), call: open(visit.path(), parameters) }
}

fn add_facts(sheet: &Sheet, items: Range<usize>, screen: &mut Screen) {
    let fact = |(name, value)| {
        let value = match cell(Some(value)) {
            Value::Text(text) if let Some((end, _)) = text.char_indices().nth(MOST_FACT_LETTERS) => {
                Value::Text(format!("{}…(+{} characters)", &text[..end], text[end..].chars().count()))
            }
            value => value,
        };
        ((wording::name(String::as_str(name)), Type::Text), value)
    };
    let (columns, row) = sheet.facts.iter().skip(items.start).take(items.len()).map(fact).unzip();
    screen.record = Some(Record { columns, row, lines: Vec::new() });
}

fn add_lines(visit: &Visit, grid: &Grid, items: Range<usize>, again: &JsonMap, depth: Depth, screen: &mut Screen) {
    let (name, lines, is_last) = (wording::name(&grid.name), &grid.lines[items.clone()], items.end == grid.lines.len());
    let end = grid.offset + items.end as u64;
    let mut table = Table {
        offset: grid.offset + items.start as u64,
        next: (!is_last || grid.next.is_some()).then(|| end.to_string()),
        total: grid.total.or(grid.next.is_none().then_some(grid.offset + grid.lines.len() as u64)),
        ..wording::table(lines.iter().map(|line| &line.cells))
    };
    let is_cut = depth != Depth::Uncut;
    if is_cut {
        narrow(&mut table, screen);
    }
    let openers = lines.iter().map(|line| line.way.as_ref().map(|way| opening(visit, way))).collect();
    screen.lists.push(Listing { name: name.clone(), title: name.clone(), table, openers });
    let ways = lines.iter().filter_map(|line| line.way.as_ref()).filter(|_| is_cut);
    ways.clone().take(MOST_ROWS_LINKED).for_each(|way| add_way(visit, way, screen));
    if let Some(way) = ways.clone().nth(MOST_ROWS_LINKED) {
        let keys = list(way.parameters.keys().map(|key| wording::name(key)));
        screen.note(format!("Any row of {name} opens as its first do, with its own {keys}."));
    }
    if let Some(next) = grid.next.clone().filter(|_| is_last) {
        screen
            .link(format!("Next page of {name}"), open(visit.path(), again.clone().into_iter().chain(next).collect()));
    }
}

/// Leaves out the last columns where even one row would be too much.
pub fn narrow(table: &mut Table, screen: &mut Screen) {
    let mut sum = 0;
    let is_beyond = |(index, (name, kind)): &(usize, &(String, Type))| {
        sum += weight(name) + table.rows.first().map_or(0, |row| weight(&row[*index].show(kind, 160)));
        sum > MOST_ROW_WEIGHT
    };
    let beyond: Vec<String> =
        table.columns.iter().enumerate().filter(is_beyond).map(|(_, (name, _))| name.clone()).collect();
    if !beyond.is_empty() {
        screen.note(format!("These columns are left out for their size: {}.", list_up_to(&beyond, 20)));
        table.remove_columns(&beyond.iter().map(String::as_str).collect::<Vec<_>>());
    }
}

fn add_way(visit: &Visit, way: &Way, screen: &mut Screen) {
    screen.link(wording::way(way), opening(visit, way));
}

fn opening(visit: &Visit, way: &Way) -> Call {
    open(whole_path(&visit.access, &way.path), way.parameters.clone())
}
