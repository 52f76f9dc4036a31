//! The parameters that narrow, sort and page a screen's lists.

use std::sync::Arc;

use docent_model::names::{self, Notes};
use docent_model::text::{list_up_to, quote, token};
use docent_model::{Json, JsonMap, Problems, Result};
use docent_source::site::Slot;

use crate::address;
use crate::menu::Menu;
use crate::page::Page;
use crate::screens::Moqui;

const PAGING: [&str; 2] = ["pageIndex", "orderByField"];

impl Moqui<'_> {
    pub fn keep_filters(&self, menu: &Menu, page: &Page) -> Arc<(Vec<Slot>, Vec<String>)> {
        let blank = page.sheet.filters.iter().map(|slot| Slot { value: Json::Null, lookup: None, ..slot.clone() });
        self.session.filters.put(&menu.url, (blank.collect(), page.searched.clone()))
    }

    /// The view under its proper names, and what must go with it. Moqui would ignore a wrong name, and list everything.
    pub fn read_view(
        &self,
        menu: &Menu,
        subject: &JsonMap,
        view: &JsonMap,
        notes: &mut Notes,
    ) -> Result<(JsonMap, JsonMap)> {
        let (mut read, mut companions, mut problems) = (JsonMap::new(), JsonMap::new(), Problems::default());
        if view.is_empty() {
            return Ok((read, companions));
        }
        let known = match self.session.filters.get(&menu.url) {
            Some(known) => known,
            None => self.keep_filters(menu, &self.session.page(menu, subject)?),
        };
        let (filters, searched) = &*known;
        for (name, value) in view {
            let is_linked = || self.session.linked.get(&format!("{}?{name}", menu.url)).is_some();
            let slot = match filters.iter().find(|slot| slot.name == *name) {
                _ if address::is_reserved(name) || value.is_object() => {
                    problems.add(name, "Docent does not pass this on. To page, follow the screen's own links.");
                    continue;
                }
                None if name == "pageIndex" && address::text(value).parse::<u32>().is_err() => {
                    problems.add(name, "This is a page's number, from 0 up.");
                    continue;
                }
                None if PAGING.contains(&&**name) || searched.contains(name) || is_linked() => None,
                None if filters.is_empty() => {
                    notes.add(format!("The screen does not declare {}, and may ignore it.", token(name)));
                    None
                }
                None => problems.keep(name, names::pick("parameter of this screen", name, filters.iter(), notes)),
                exact => exact,
            };
            let Some(slot) = slot else {
                read.insert(name.clone(), value.clone());
                continue;
            };
            read.insert(slot.name.clone(), filter_value(slot, value, notes).into());
            if searched.contains(&format!("{}_op", slot.name)) {
                companions.insert(format!("{}_op", slot.name), if slot.is_list { "in" } else { "contains" }.into());
            }
            if searched.contains(&format!("{}_ic", slot.name)) {
                companions.insert(format!("{}_ic", slot.name), "Y".into());
            }
        }
        problems.finish(Ok((read, companions)))
    }
}

/// With a choice's id in place of its label.
fn filter_value(slot: &Slot, value: &Json, notes: &mut Notes) -> String {
    let text = address::text(value);
    if slot.kind.is_time() {
        return text.replacen('T', " ", 1);
    }
    if slot.choices.is_empty() || text.is_empty() {
        return text;
    }
    let one = |given: &str| match names::find(given, slot.choices.iter()) {
        Ok(Some(choice)) => choice.value.clone(),
        _ => {
            let valid = list_up_to(slot.choices.iter().map(|choice| token(&choice.value)), 12);
            notes.add(format!("{} is none of the choices for {}: {valid}.", quote(given), token(&slot.name)));
            given.to_owned()
        }
    };
    text.split(|c| c == ',' && slot.is_list).map(str::trim).map(one).collect::<Vec<_>>().join(",")
}
