//! The screen tree as components define it, and what each screen is about.

use docent_model::text::list_up_to;
use heck::ToTitleCase;
use indexmap::{IndexMap, IndexSet};

use super::Components;
use crate::address;
use crate::atlas::{APPS, Atlas, Entry, ServiceCall, Transition};
use crate::element::Element;

const WEBROOT: &str = "component://webroot/screen/webroot.xml";
const WEBROOT_APPS: &str = "component://webroot/screen/webroot/apps.xml";
const FRAME: &str = "It has no content of its own, and shows what lies below its path.";
/// A screen can mount itself.
const MOST_DEPTH: usize = 10;
const MOST_SCREENS: usize = 10_000;

/// What the screens above hand down.
#[derive(Clone, Default)]
struct Inherited {
    takes: Vec<String>,
    needs: Vec<String>,
    /// The variables that are set before any transition runs.
    set: Vec<String>,
    depth: usize,
}

impl Components {
    /// Adds the screens of the applications that the server has shown, and of those that stand beside `/apps`.
    pub fn chart(&self, atlas: &mut Atlas) {
        let in_apps = self.subscreens(WEBROOT_APPS).into_iter().map(|(name, mount)| (format!("{APPS}/{name}"), mount));
        let mut mounts: Vec<_> = in_apps.filter(|(url, _)| atlas.roots.contains(url)).collect();
        for item in self.configured(WEBROOT).filter(|item| self.subscreens(item.attribute("location")).len() > 1) {
            let url = format!("/{}", item.attribute("name"));
            atlas.roots.push(url.clone());
            mounts.push((url, (item.attribute("location").to_owned(), item.get("menu-title"))));
        }
        mounts
            .into_iter()
            .for_each(|(url, (location, title))| self.add(atlas, &url, &location, title, Inherited::default()));
    }

    /// The subscreens that a `MoquiConf.xml` mounts under a screen.
    fn configured<'a>(&'a self, location: &'a str) -> impl Iterator<Item = &'a Element> {
        let facades = self.files.values().flat_map(|file| file.named("screen-facade"));
        let screens = facades
            .flat_map(|facade| facade.named("screen"))
            .filter(move |screen| screen.attribute("location") == location);
        screens
            .flat_map(|screen| screen.named("subscreens-item"))
            .filter(|item| address::is_plain(item.attribute("name")))
    }

    /// By name, each one's location and any title that it is mounted under.
    fn subscreens<'a>(&'a self, location: &'a str) -> IndexMap<&'a str, (String, Option<&'a str>)> {
        let folder = location.trim_end_matches(".xml");
        let beside = self.files.iter().filter(|(own, file)| address::parent(own) == folder && file.name == "screen");
        let mut subscreens: IndexMap<_, _> =
            beside.map(|(own, _)| (address::last(own).trim_end_matches(".xml"), (own.clone(), None))).collect();
        let declared = self
            .files
            .get(location)
            .into_iter()
            .flat_map(|file| file.named("subscreens"))
            .flat_map(|all| all.named("subscreens-item"));
        for item in declared.chain(self.configured(location)) {
            let name = item.attribute("name");
            let location = item.get("location").map_or_else(|| format!("{folder}/{name}.xml"), str::to_owned);
            subscreens.insert(name, (location, item.get("menu-title")));
        }
        subscreens.retain(|name, _| address::is_plain(name));
        subscreens
    }

    fn add(&self, atlas: &mut Atlas, url: &str, location: &str, title: Option<&str>, mut above: Inherited) {
        let Some(screen) =
            self.files.get(location).filter(|_| above.depth < MOST_DEPTH && atlas.screens.len() < MOST_SCREENS)
        else {
            return;
        };
        for parameter in screen.named("parameter") {
            let (name, is_given) =
                (parameter.attribute("name").to_owned(), parameter.has("from") || parameter.has("value"));
            above.needs.extend(
                (parameter.attribute("required") == "true" && !is_given && !above.needs.contains(&name))
                    .then(|| name.clone()),
            );
            above.set.extend(is_given.then(|| name.clone()));
            above.takes.push(name);
        }
        let always = screen.named("always-actions").flat_map(Element::descendants).filter(|step| step.name == "set");
        above.set.extend(always.map(|step| step.attribute("field").to_owned()));
        let parts = self.parts(screen);
        let mut transitions = IndexMap::new();
        for element in self.transitions(screen).filter(|transition| writes(transition)) {
            let name = element.attribute("name");
            let forms =
                parts.iter().filter(|part| part.get("transition") == Some(name)).filter_map(|form| form.get("name"));
            let mut transition = Transition { words: forms.map(str::to_owned).collect(), ..transition(element) };
            for call in &mut transition.calls {
                let Some((parameters, is_implicit)) = self.parameters(&call.service) else { continue };
                let set =
                    above.set.iter().filter(|name| parameters.iter().any(|own| own.is_required && own.name == **name));
                call.mapped.extend(set.map(|name| (name.clone(), None)));
                call.is_implicit = is_implicit;
                atlas.services.insert(call.service.clone(), parameters);
            }
            transitions.insert(name.to_owned(), transition);
        }
        let searched = parts.iter().filter(|part| part.name == "field" && part.named("header-field").next().is_some());
        let entry = Entry {
            title: title.or(screen.get("default-menu-title")).unwrap_or_default().to_owned(),
            alias: address::last(location).trim_end_matches(".xml").to_owned(),
            description: self.describe(location, screen),
            is_folder: is_folder(screen),
            takes: above.takes.clone(),
            needs: above.needs.clone(),
            words: searched.map(|field| field.attribute("name").to_owned()).collect(),
            transitions,
        };
        atlas.screens.insert(url.to_owned(), entry);
        above.depth += 1;
        for (name, (location, title)) in self.subscreens(location) {
            self.add(atlas, &format!("{url}/{name}"), &location, title, above.clone());
        }
    }

    /// Its own, and those that it includes.
    fn transitions<'a>(&'a self, screen: &'a Element) -> impl Iterator<Item = &'a Element> {
        let included = screen.named("transition-include").filter_map(|include| {
            self.files
                .get(include.attribute("location"))?
                .named("transition")
                .find(|own| own.get("name") == include.get("name"))
        });
        screen.named("transition").chain(included)
    }

    /// All that is in a screen, and in the sections, forms and screens that it takes from others.
    fn parts<'a>(&'a self, screen: &'a Element) -> Vec<&'a Element> {
        let borrowed = |part: &'a Element| {
            let (location, name) = match &*part.name {
                "include-screen" => return self.files.get(part.attribute("location")),
                "section-include" => (part.attribute("location"), part.attribute("name")),
                _ => part.get("extends")?.split_once('#')?,
            };
            self.files.get(location)?.descendants().find(|own| {
                own.name.starts_with(&part.name[..part.name.floor_char_boundary(4)]) && own.get("name") == Some(name)
            })
        };
        screen.descendants().chain(screen.descendants().filter_map(borrowed).flat_map(Element::descendants)).collect()
    }

    /// One sentence on the records that a screen works with or, where it names none, on where it leads.
    pub(super) fn describe(&self, location: &str, screen: &Element) -> String {
        let sentence = |start: &str, names: Vec<&str>| {
            let names: IndexSet<String> = names
                .iter()
                .filter(|name| !name.contains('$'))
                .map(|name| name.to_title_case())
                .filter(|name| !name.is_empty())
                .collect();
            (!names.is_empty()).then(|| format!("{start} {}.", list_up_to(names, 4)))
        };
        let noun = |name: &'_ str| name.rsplit(['.', '#']).next().unwrap_or_default().to_owned();
        let parts = self.parts(screen);
        let of = |wanted: &[&str], attribute: &str| -> Vec<&str> {
            parts.iter().filter(|part| wanted.contains(&&*part.name)).filter_map(|part| part.get(attribute)).collect()
        };
        // The finds that fill drop-downs, and those of transitions, say little of the screen itself.
        let own = screen
            .named("actions")
            .flat_map(Element::descendants)
            .chain(parts.iter().filter(|part| part.name == "form-list").flat_map(|list| list.named("entity-find")));
        let named = own.filter_map(|step| step.get(if step.name == "service-call" { "name" } else { "entity-name" }));
        let called =
            screen.named("transition").flat_map(|own| own.named("service-call")).filter_map(|call| call.get("name"));
        let mut records: Vec<String> = named.chain(called).map(noun).collect();
        if records.is_empty() {
            records.extend(
                of(&["service-call"], "name")
                    .into_iter()
                    .chain(of(&["entity-find", "entity-find-one"], "entity-name"))
                    .map(noun),
            );
        }
        let below = || sentence("It leads to", self.subscreens(location).into_keys().collect());
        (below().filter(|_| is_folder(screen)))
            .or_else(|| sentence("It works with", records.iter().map(String::as_str).collect()))
            .or_else(|| sentence("It has the forms", of(&["form-single", "form-list"], "name")))
            .or_else(below)
            .or_else(|| sentence("It leads to", of(&["link"], "text")))
            .or_else(|| {
                sentence("It leads to", of(&["default-response"], "url").into_iter().map(address::last).collect())
            })
            .or_else(|| {
                sentence(
                    "It shows the template",
                    of(&["text"], "location")
                        .into_iter()
                        .filter_map(|file| address::last(file).split('.').next())
                        .collect(),
                )
            })
            .or_else(|| screen.descendants().any(|part| part.name == "subscreens-active").then(|| FRAME.to_owned()))
            .unwrap_or_default()
    }
}

fn is_folder(screen: &Element) -> bool {
    screen.named("subscreens").any(|all| all.has("default-item"))
}

/// Whether it runs something, and is no source of options or files.
fn writes(transition: &Element) -> bool {
    let calls = transition.named("service-call").next().is_some();
    let leads_on = transition.named("default-response").any(|response| response.attribute("type") != "none");
    transition.attribute("read-only") != "true" && (calls || leads_on && transition.named("actions").next().is_some())
}

pub(super) fn transition(element: &Element) -> Transition {
    let is_direct = element.named("service-call").next().is_some();
    let calls = element.descendants().filter(|step| step.name == "service-call").map(|call| {
        let given = call.get("in-map").unwrap_or(if is_direct { "context" } else { "" });
        let (rest, mut mapped) = read_in_map(given);
        mapped.extend(call.named("field-map").map(|field| (field.attribute("field-name").to_owned(), None)));
        let takes_all = rest.trim() == "true" || rest.contains("context") || rest.contains("arameters");
        ServiceCall { service: call.attribute("name").to_owned(), takes_all, mapped, is_implicit: false }
    });
    Transition { calls: calls.collect(), is_direct, words: Vec::new() }
}

/// Splits Groovy such as `context + [a:b, c:'x']` into what is outside its map, and the variable that each key comes from.
fn read_in_map(groovy: &str) -> (String, IndexMap<String, Option<String>>) {
    let (mut rest, mut entries, mut depth, mut quote) = (String::new(), Vec::<String>::new(), 0_usize, None);
    for c in groovy.chars() {
        let outer = depth;
        match c {
            _ if quote.is_some() => quote = quote.filter(|open| *open != c),
            '\'' | '"' => quote = Some(c),
            '[' | '(' | '{' => depth += 1,
            ']' | ')' | '}' => depth = depth.saturating_sub(1),
            _ => {}
        }
        match (outer, depth, entries.last_mut()) {
            (0, 1, _) => entries.push(String::new()),
            (1, 1, _) if c == ',' && quote.is_none() => entries.push(String::new()),
            (1.., 1.., Some(entry)) => entry.push(c),
            _ => rest.push(c),
        }
    }
    let is_variable = |text: &&str| {
        address::is_plain(text) && text.starts_with(char::is_alphabetic) && !matches!(*text, "true" | "false" | "null")
    };
    let entry = |entry: &String| {
        let (key, value) = entry.split_once(':')?;
        Some((
            key.trim().trim_matches(['\'', '"']).to_owned(),
            Some(value.trim()).filter(is_variable).map(str::to_owned),
        ))
    };
    (rest, entries.iter().filter_map(entry).collect())
}

#[cfg(test)]
mod tests {
    use super::{Components, Element};

    #[test]
    fn a_tag_may_have_any_name() {
        let xml = r#"<screen><abcé extends="a.xml#Base"/><form-single name="Base"/></screen>"#;
        let mut components = Components::default();
        components.files.insert("a.xml".to_owned(), Element::of_xml(xml).unwrap());
        assert_eq!(components.describe("a.xml", &components.files["a.xml"]), "It has the forms Base.");
    }
}
