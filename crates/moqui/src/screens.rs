//! A Moqui screen as a sheet: its page, with the menus around it and the types that its components gave.

use docent_model::names::Notes;
use docent_model::text::{counted, list_up_to};
use docent_model::{Code, Error, Json, JsonMap, Result};
use docent_source::site::{Address, Sheet, Way};
use heck::ToTitleCase;

use crate::atlas::{self, APPS, Atlas};
use crate::menu::{Item, Menu};
use crate::page::Page;
use crate::session::Session;
use crate::{address, api, reply};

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
}
