//! A Moqui screen as a sheet: its page, with the menus around it and the types that its components gave.

use std::sync::Arc;

use docent_model::names::{self, Notes};
use docent_model::text::{counted, list_up_to, quote, token};
use docent_model::{Code, Error, Json, JsonMap, Problems, Result, Type};
use docent_source::site::{Address, Case, Choice, Sheet, Slot, Way};
use heck::ToTitleCase;
use serde_json::json;

use crate::atlas::{self, APPS, Atlas};
use crate::menu::{Item, Menu};
use crate::page::Page;
use crate::session::Session;
use crate::submit::Route;
use crate::{address, api, reply};

const PAGING: [&str; 2] = ["pageIndex", "orderByField"];

/// A Moqui, under one account.
#[derive(Clone, Copy)]
pub struct Moqui<'a> {
    pub session: &'a Session,
    pub atlas: &'a Atlas,
}

/// With no saved search in force, which would narrow a list without a word.
fn query(parameters: &JsonMap) -> JsonMap {
    parameters.clone().into_iter().chain([("formListFindId".to_owned(), "_clear".into())]).collect()
}

impl Session {
    /// Only a screen that the menu vouches for is fetched.
    pub fn page(&self, menu: &Menu, parameters: &JsonMap) -> Result<Page> {
        let entry = menu.entry().ok_or_else(|| Error::invalid(format!("{} needs a parameter.", menu.url)))?;
        let response = reply::successful(self.get(&format!("{}.qvt", entry.url), &query(parameters))?)?;
        let mut page = Page::read(&String::from_utf8_lossy(&response.body), &entry.url);
        if let Some(url) = reply::redirection(&response) {
            let (label, parameters) = ("Where Moqui leads on to".to_owned(), address::split(url).1);
            page.sheet.ways.push(Way { label, is_menu: true, path: url.to_owned(), parameters, ..Way::default() });
        }
        for name in page.deferred.iter().filter(|name| address::is_plain(name)) {
            let rows = reply::successful(self.get(&format!("{}/actions/{name}", entry.url), &query(parameters))?)?;
            page.sheet.grids.push(api::paged_grid(name, &rows));
        }
        let lines = page.sheet.grids.iter_mut().flat_map(|grid| &mut grid.lines).filter_map(|line| line.way.as_mut());
        page.sheet.ways.iter_mut().chain(lines).for_each(|way| way.path = self.own_path(&way.path));
        Ok(page)
    }

    /// The variables that a screen's own actions set, through the read-only transition that each screen has.
    pub fn variables(&self, menu: &Menu, parameters: &JsonMap) -> Result<Json> {
        Ok(reply::successful(self.get(&format!("{}/actions", menu.url), &query(parameters))?)?.json())
    }
}

impl Moqui<'_> {
    pub fn entrances(&self) -> Result<Vec<Way>> {
        let (apps, main) = (self.session.menu(APPS, &JsonMap::new())?, self.atlas.main());
        let others = apps.under(APPS).iter().filter(|item| item.is_shown && item.url != main);
        let items = self.main_menu()?.into_iter().chain(others.cloned());
        let mut ways: Vec<Way> = items.map(|item| self.menu_way(&item.title, &item.url, JsonMap::new())).collect();
        ways.extend((!self.atlas.apis.is_empty()).then(api::entrance));
        Ok(ways)
    }

    /// What this account may open in the main application.
    ///
    /// Moqui refuses a menu to an account that may not see its default screen, so the screens below are tried too.
    pub fn main_menu(&self) -> Result<Vec<Item>> {
        let main = self.atlas.main();
        let below = self.atlas.screens.keys().filter(|url| address::parent(url) == main).map(String::as_str);
        for url in [main].into_iter().chain(below) {
            match self.session.menu(url, &JsonMap::new()) {
                Ok(menu) if menu.url == main => return Ok(menu.entry().cloned().into_iter().collect()),
                Ok(menu) => {
                    let is_open = |item: &&Item| item.is_shown || url == main && item.url == menu.url;
                    return Ok(menu.under(main).iter().filter(is_open).cloned().collect());
                }
                Err(error) if matches!(error.code, Code::Forbidden | Code::NotFound) => {}
                Err(error) => return Err(error),
            }
        }
        Ok(Vec::new())
    }

    fn menu_way(&self, title: &str, url: &str, parameters: JsonMap) -> Way {
        let (path, is_for_admins) = (self.atlas.path_of(url), atlas::is_for_admins(url));
        Way { label: title.to_owned(), is_menu: true, is_for_admins, path, parameters }
    }

    pub fn sheet(&self, address: &Address, view: &JsonMap, notes: &mut Notes) -> Result<Sheet> {
        if address.path.starts_with(api::ROOT) {
            self.api_sheet(address, view, notes)
        } else {
            self.screen_sheet(address, view, notes)
        }
    }

    fn screen_sheet(&self, address: &Address, view: &JsonMap, notes: &mut Notes) -> Result<Sheet> {
        let (menu, subject) = (self.session.menu(&address.place, &address.subject)?, &address.subject);
        let entry = self.atlas.screens.get(&menu.url);
        let mut sheet = match menu.entry() {
            Some(_) => self.rendered(&menu, subject, view, notes)?,
            None => {
                let needs = entry.iter().flat_map(|entry| &entry.needs).filter(|name| !subject.contains_key(*name));
                Sheet { needs: Some(needs.cloned().collect()), ..Sheet::default() }
            }
        };
        let tabs = menu.beside().iter().filter(|item| item.is_shown && item.url != menu.url).map(|item| {
            let taken = subject.clone().into_iter().filter(|(name, _)| item.takes.contains(name));
            self.menu_way(&item.title, &item.url, taken.collect())
        });
        // The nearest one leads to where a record of this kind is found, unless that is here.
        let is_here =
            |url: &str| subject.is_empty() && self.session.menu(url, subject).is_ok_and(|own| own.url == menu.url);
        let above = menu
            .levels
            .iter()
            .skip(1)
            .rev()
            .take(2)
            .enumerate()
            .filter(|(index, level)| *index > 0 || !is_here(&level.url));
        sheet
            .ways
            .splice(0..0, above.map(|(_, level)| self.menu_way(&level.title, &level.url, JsonMap::new())).chain(tabs));
        let beside = self
            .atlas
            .screens
            .iter()
            .filter(|(url, own)| address::parent(url) == address::parent(&menu.url) && !own.needs.is_empty());
        let hidden: Vec<&str> = beside.map(|(url, _)| address::last(url)).collect();
        if subject.is_empty() && sheet.needs.is_none() && !hidden.is_empty() {
            sheet.notes.push(format!("Beside it, each for one record: {}.", list_up_to(hidden, 12)));
        }
        let description = entry.map(|entry| entry.description.clone()).unwrap_or_default();
        Ok(Sheet {
            path: address.path.clone(),
            title: atlas::title(&menu.url, &menu.title),
            description,
            subject: subject.clone(),
            ..sheet
        })
    }

    fn rendered(&self, menu: &Menu, subject: &JsonMap, view: &JsonMap, notes: &mut Notes) -> Result<Sheet> {
        let (view, companions) = self.read_view(menu, subject, view, notes)?;
        let parameters = companions.into_iter().chain(view.clone()).chain(subject.clone()).collect();
        let page = self.session.page(menu, &parameters)?;
        self.keep_filters(menu, &page);
        let (mut sheet, mut instead) = (Sheet { view, ..page.sheet }, None);
        if page.unread > 0 {
            sheet
                .notes
                .push(format!("Left out: {} whose values could not be read.", counted(page.unread as u64, "form")));
        }
        // A template tells of no messages, so a search that could not run would look like one that found nothing.
        if !sheet.filters.is_empty() && sheet.has_no_rows() {
            let messages = reply::messages(&self.session.variables(menu, &parameters).unwrap_or_default());
            if !messages.is_empty() {
                sheet.notes.extend(
                    messages.into_iter().chain(["So the empty list may not mean that there are none.".to_owned()]),
                );
                instead = (!self.atlas.apis.is_empty()).then(api::entrance);
            }
        }
        sheet.ways = instead.into_iter().chain(sheet.ways.into_iter().filter_map(|way| self.follow(way))).collect();
        for line in sheet.grids.iter_mut().flat_map(|grid| &mut grid.lines) {
            line.way = line.way.take().and_then(|way| self.follow(way));
        }
        for deed in &mut sheet.deeds {
            deed.cases.iter_mut().for_each(|case| self.add_types(case, deed.is_edit));
        }
        Ok(sheet)
    }

    /// A page's link in Docent's terms, unless it leads to a transition or a file.
    fn follow(&self, way: Way) -> Option<Way> {
        let (url, name) = (&way.path, address::last(&way.path));
        let is_screen = name.starts_with(char::is_uppercase) || self.atlas.screens.contains_key(url);
        if !is_screen || !address::is_plain_path(url) {
            return None;
        }
        way.parameters.keys().for_each(|parameter| _ = self.session.linked.put(&format!("{url}?{parameter}"), ()));
        let label = if way.label.is_empty() { name.to_title_case() } else { way.label };
        Some(Way { is_menu: way.is_menu, ..self.menu_way(&label, url, way.parameters) })
    }

    fn keep_filters(&self, menu: &Menu, page: &Page) -> Arc<(Vec<Slot>, Vec<String>)> {
        let blank = page.sheet.filters.iter().map(|slot| Slot { value: Json::Null, lookup: None, ..slot.clone() });
        self.session.filters.put(&menu.url, (blank.collect(), page.searched.clone()))
    }

    /// The view under its proper names, and what must go with it. Moqui would ignore a wrong name, and list everything.
    fn read_view(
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

    /// Gives a form's fields the types of the service that it calls, and adds what else that takes.
    fn add_types(&self, case: &mut Case, is_edit: bool) {
        let mut route = Route::of(case);
        let Some(transition) = self.atlas.transition(&route.url) else { return };
        for parameter in self.atlas.parameters(transition) {
            let is_sent = case.fixed.contains_key(&parameter.name) || route.plumbing.contains_key(&parameter.name);
            let can_be_given = parameter.kind != Type::Json && !parameter.name.to_lowercase().contains("password");
            match case.slots.iter_mut().find(|slot| slot.name == parameter.name) {
                Some(slot) => {
                    slot.is_required |= parameter.is_required;
                    if !matches!(parameter.kind, Type::Text | Type::Json) && slot.choices.is_empty() {
                        slot.kind = parameter.kind;
                    }
                }
                None if transition.is_direct && !is_sent && can_be_given && !address::is_reserved(&parameter.name) => {
                    let (is_required, is_list) = (parameter.is_required, parameter.is_list);
                    case.slots.push(Slot {
                        is_required,
                        is_list,
                        is_extra: true,
                        ..Slot::new(&parameter.name, parameter.kind)
                    });
                }
                None => {}
            }
        }
        route.is_implicit = transition.is_direct && transition.calls.iter().all(|call| call.is_implicit);
        route.sends_only_changes = route.is_implicit && is_edit;
        case.route = json!(route);
    }

    pub fn look_up(&self, slot: &Slot, words: &str, values: &JsonMap) -> Result<Vec<Choice>> {
        let Some(lookup) = &slot.lookup else { return Ok(Vec::new()) };
        let mut parameters = lookup["parameters"].as_object().cloned().unwrap_or_default();
        for (parameter, field) in lookup["dependsOn"].as_object().into_iter().flatten() {
            parameters.extend(values.get(&address::text(field)).map(|value| (parameter.clone(), value.clone())));
        }
        match lookup["leastLetters"].as_u64() {
            Some(least) if (words.chars().count() as u64) < least => return Ok(Vec::new()),
            Some(_) => _ = parameters.insert("term".to_owned(), words.into()),
            None => {}
        }
        let url = self.session.own_path(&address::text(&lookup["url"]));
        if !url.starts_with('/') {
            return Err(Error::new(Code::NotFound, "The screen names no place for this field's options."));
        }
        let answer = reply::successful(self.session.ask(&url, &parameters)?)?.json();
        let choice = |option: &Json| {
            let [value, label] = ["value", "label"].map(|key| address::text(&option[address::text(&lookup[key])]));
            Choice { value: if value.is_empty() { label.clone() } else { value }, label }
        };
        let options = answer.get("options").unwrap_or(&answer).as_array().into_iter().flatten();
        Ok(options.map(choice).filter(|choice| !choice.value.is_empty()).collect())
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
