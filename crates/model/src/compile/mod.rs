//! Checks a definition and resolves its names, reporting every problem with its place.
//!
//! The shape of the data comes first, since rules, actions and pages are all bound to it.

mod automation;
mod derived;
mod pages;
mod roles;
mod rules;
mod shape;

pub(crate) use derived::{split_metric, value};
pub(crate) use roles::built_in as built_in_roles;

use heck::ToTitleCase;
use jiff::tz::{TimeZone, TimeZoneDatabase};

use crate::app::{About, Module, Script};
use crate::names::{self, Notes};
use crate::text::quote;
use crate::{App, Error, Problems, Result, definition};

impl definition::App {
    /// Gives as much of the app as could be made. It can be used only where no problem was added.
    pub fn compile(&self, problems: &mut Problems) -> App {
        let zone = self.time_zone.as_ref().and_then(|name| {
            let unknown = |_| Error::invalid(format!("{} is not a time zone like Europe/Berlin.", quote(name)));
            problems.keep("timeZone", TimeZoneDatabase::bundled().get(name).map_err(unknown))
        });
        let mut app = App {
            about: about(&self.name, &self.title, &self.description, &[]),
            zone: zone.unwrap_or(TimeZone::UTC),
            functions: self.functions.clone().map(|source| Script { place: "functions".to_owned(), source }),
            modules: self.modules(problems),
            ..App::absent("")
        };
        check_names("name", [&self.name], problems);
        check_names("modules", app.modules.iter().map(|module| &module.name), problems);
        check_names("objects", self.objects.iter().map(|object| &object.name), problems);
        shape::add_objects(&mut app, self, problems);
        derived::add_derived(&mut app, self, problems);
        rules::add_rules(&mut app, self, problems);
        pages::add_pages(&mut app, self, problems);
        roles::add_roles(&mut app, self, problems);
        automation::add_automation(&mut app, self, problems);
        for object in self.seed.keys() {
            problems.keep("seed", app.object(object, &mut Notes::default()));
        }
        app
    }

    /// The declared modules, then those that only an object or page names.
    fn modules(&self, problems: &mut Problems) -> Vec<Module> {
        let mut modules = Vec::new();
        for module in &self.modules {
            let parent = module_of(&modules, module.module.as_ref());
            if module.module.is_some() && parent.is_none() {
                problems
                    .add(&format!("modules.{}.module", module.name), "Name a module that is listed before this one.");
            }
            modules.push(Module { about: about(&module.name, &module.title, &module.description, &[]), parent });
        }
        let used = self.objects.iter().map(|object| &object.module).chain(self.pages.iter().map(|page| &page.module));
        for name in used.chain(self.actions.iter().map(|action| &action.module)).flatten() {
            if module_of(&modules, Some(name)).is_none() {
                modules.push(Module { about: about(name, &None, "", &[]), parent: None });
            }
        }
        modules
    }
}

fn module_of(modules: &[Module], name: Option<&String>) -> Option<usize> {
    let name = names::key(name?);
    modules.iter().position(|module| names::key(&module.name) == name)
}

fn about(name: &str, title: &Option<String>, description: &str, aliases: &[String]) -> About {
    let sentence_case = |(index, c): (usize, char)| if index == 0 { c } else { c.to_ascii_lowercase() };
    let title = title.clone().unwrap_or_else(|| name.to_title_case().char_indices().map(sentence_case).collect());
    About { name: name.to_owned(), title, description: description.trim().to_owned(), aliases: aliases.to_vec() }
}

/// Names must differ by more than case or underscores.
fn check_names<'a>(place: &str, names: impl IntoIterator<Item = &'a String>, problems: &mut Problems) {
    let mut seen = std::collections::HashSet::new();
    for name in names {
        if name.is_empty() {
            problems.add(place, "A name is missing.");
        } else if !crate::naming::is_plain(name) {
            let rule = "a name is a letter, then up to 58 letters, digits or underscores";
            let like = Some(crate::naming::snake(name, "the")).filter(|plain| !plain.is_empty());
            let like = like.map(|plain| format!(", like {plain}")).unwrap_or_default();
            problems.add(place, format!("{} cannot be a name: {rule}{like}.", quote(name)));
        } else if !seen.insert(names::key(name)) {
            problems.add(
                place,
                format!("The name {name} is used twice, or differs from another only in case or underscores."),
            );
        }
    }
}

/// Resolves each of a list of names, keeping the problems.
fn each<T>(
    place: &str,
    names: &[String],
    problems: &mut Problems,
    read: impl Fn(&str, &mut Notes) -> Result<T>,
) -> Vec<T> {
    names.iter().filter_map(|name| problems.keep(place, read(name, &mut Notes::default()))).collect()
}
