//! Learns a Moqui's screens when it is attached: from its components where they are given, and else by visiting them.

use std::collections::{HashSet, VecDeque};
use std::path::Path;
use std::time::{Duration, Instant};

use docent_model::text::{counted, list};
use docent_model::{Code, Error, JsonMap, Result, names};
use heck::ToSnakeCase;

use crate::atlas::{self, APPS, Atlas, Entry};
use crate::components::Components;
use crate::menu::Menu;
use crate::session::Session;
use crate::submit::Route;
use crate::{address, api};

const MOST_TIME: Duration = Duration::from_secs(90);
const MOST_VISITS: usize = 1000;

/// Gives the atlas, and what to tell of it.
pub fn survey(session: &Session, app: &str, folder: &str) -> Result<(Atlas, Vec<String>)> {
    let (mut atlas, mut notes) = (Atlas::default(), Vec::new());
    let apps = session.menu(APPS, &JsonMap::new())?;
    atlas.roots.extend(apps.under(APPS).iter().filter(|item| item.is_shown).map(|item| item.url.clone()));
    if atlas.roots.is_empty() {
        return Err(Error::new(Code::Forbidden, "Moqui shows this account no application."));
    }
    let mut apis: Vec<String> = api::STOCK.map(str::to_owned).into();
    if !folder.is_empty() {
        let components = Components::read(Path::new(folder))?;
        components.chart(&mut atlas);
        apis.extend(components.apis.iter().cloned());
        notes.push(components.coverage().to_string());
        notes.extend(components.unread.iter().take(5).map(|file| format!("Left out: {file}")));
    }
    let uncharted = atlas.roots.iter().filter(|root| !atlas.screens.contains_key(*root) && !atlas::is_for_admins(root));
    let ahead = uncharted.map(|root| (root.clone(), JsonMap::new())).collect();
    if let Some(why) = (Tour { session, atlas: &mut atlas, ahead, seen: HashSet::new() }).run() {
        notes.push(format!("Not every screen was visited, so search will miss some. {why}"));
    }
    choose_main(&mut atlas, app);
    for name in apis {
        let Ok(api) = session.api(&name) else { continue };
        let mut operations = Vec::new();
        for (path, resource) in &api.resources {
            operations.extend(resource.reading.iter().map(|reading| (path.clone(), None, reading.summary.clone())));
            operations
                .extend(resource.writes.iter().map(|write| (path.clone(), Some(write.name()), write.summary.clone())));
        }
        atlas.apis.extend((!operations.is_empty()).then_some((name, operations)));
    }
    let (screens, roots) =
        (counted(atlas.screens.len() as u64, "screen"), list(atlas.roots.iter().map(|root| address::last(root))));
    notes.insert(
        0,
        format!("Found {screens} in the applications {roots}, and the service APIs {}.", list(atlas.apis.keys())),
    );
    Ok((atlas, notes))
}

/// Puts first the application that the app is named after or, failing that, the largest. A storefront comes after any.
fn choose_main(atlas: &mut Atlas, app: &str) {
    let (app, mut roots) = (names::key(app), std::mem::take(&mut atlas.roots));
    roots.sort_by_cached_key(|root| {
        let (name, alias) =
            (address::last(root).to_snake_case(), atlas.screens.get(root).map(|entry| names::key(&entry.alias)));
        let is_namesake = app.starts_with(name.split('_').next().unwrap_or_default())
            || alias.is_some_and(|alias| alias.starts_with(&app));
        let size = atlas.screens.keys().filter(|url| address::below(root, url).is_some()).count();
        (atlas::is_for_admins(root), address::below(APPS, root).is_none(), !is_namesake, std::cmp::Reverse(size))
    });
    atlas.roots = roots;
}

/// A visit to each screen that a menu or a link leads to. A list's first row leads to the screens that need a record.
struct Tour<'a> {
    session: &'a Session,
    atlas: &'a mut Atlas,
    ahead: VecDeque<(String, JsonMap)>,
    seen: HashSet<String>,
}

impl Tour<'_> {
    /// Gives why it ended early, if it did.
    fn run(mut self) -> Option<String> {
        let started = Instant::now();
        while let Some((url, parameters)) = self.ahead.pop_front() {
            if started.elapsed() > MOST_TIME || self.seen.len() > MOST_VISITS {
                return Some(format!(
                    "A survey ends after {MOST_TIME:?} or {MOST_VISITS} screens. --components has no such limit."
                ));
            }
            // A screen that fails or is forbidden costs only itself.
            if let Err(error) = self.visit(&url, &parameters)
                && matches!(error.code, Code::RateLimited | Code::Unavailable)
            {
                return Some(error.message.clone());
            }
        }
        None
    }

    fn visit(&mut self, url: &str, parameters: &JsonMap) -> Result<()> {
        if self.seen.contains(url) {
            return Ok(());
        }
        let menu = self.session.menu(url, parameters)?;
        let Some(takes) = menu.entry().map(|entry| entry.takes.clone()) else { return Ok(()) };
        let is_new = self.seen.insert(menu.url.clone());
        self.seen.insert(url.to_owned());
        if !is_new {
            return Ok(());
        }
        for level in menu.levels.iter().filter(|level| level.url != APPS) {
            let folder = Entry { title: level.title.clone(), is_folder: true, ..Entry::default() };
            self.atlas.screens.entry(level.url.clone()).or_insert(folder);
            for item in &level.items {
                let taken = parameters.clone().into_iter().filter(|(name, _)| item.takes.contains(name));
                self.ahead.push_back((item.url.clone(), taken.collect()));
            }
        }
        let needs = self.needs(&menu, &takes, parameters)?;
        let entry = Entry { title: menu.title.clone(), takes, needs, ..Entry::default() };
        self.atlas.screens.insert(menu.url.clone(), entry);
        self.read(&menu, parameters)
    }

    /// The parameters without which the menu leaves the screen out.
    fn needs(&self, menu: &Menu, takes: &[String], parameters: &JsonMap) -> Result<Vec<String>> {
        let mut needs = Vec::new();
        for name in takes {
            let others = parameters.clone().into_iter().filter(|(own, _)| own != name).collect();
            needs.extend(self.session.menu(&menu.url, &others)?.entry().is_none().then(|| name.clone()));
        }
        Ok(needs)
    }

    fn read(&mut self, menu: &Menu, parameters: &JsonMap) -> Result<()> {
        let sheet = self.session.page(menu, parameters)?.sheet;
        let entry = self.atlas.screens.entry(menu.url.clone()).or_default();
        entry.words = sheet.filters.iter().map(|slot| slot.name.clone()).collect();
        for case in sheet.deeds.iter().filter_map(|deed| deed.cases.first()) {
            let route = Route::of(case);
            let words = &mut entry.transitions.entry(address::last(&route.url).to_owned()).or_default().words;
            words.extend(route.plumbing.get("moquiFormName").map(address::text));
        }
        let of_rows = sheet.grids.into_iter().filter_map(|grid| grid.lines.into_iter().find_map(|line| line.way));
        for way in of_rows.chain(sheet.ways) {
            let is_toured = self.atlas.roots.iter().any(|root| address::below(root, &way.path).is_some());
            if is_toured
                && !atlas::is_for_admins(&way.path)
                && !self.atlas.screens.contains_key(&way.path)
                && address::is_plain_path(&way.path)
            {
                self.ahead.push_back((way.path, way.parameters));
            }
        }
        Ok(())
    }
}
