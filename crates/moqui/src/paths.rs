//! Reads a path below the app as one of Moqui's screens.

use docent_model::names::{self, Named, Notes};
use docent_model::{Code, Error, JsonMap, Result};
use docent_source::site::Address;
use heck::ToSnakeCase;

use crate::address;
use crate::atlas::{self, APPS};
use crate::screens::Moqui;

#[derive(Clone)]
struct Child {
    url: String,
    aliases: Vec<String>,
}

impl Named for Child {
    fn name(&self) -> &str {
        address::last(&self.url)
    }

    fn aliases(&self) -> impl Iterator<Item = &str> {
        self.aliases.iter().map(String::as_str)
    }
}

/// Whether `short` has several words, and each stands in `long` in turn, as `WareAdmin` does in `WarehouseAdmin`.
fn abbreviates(short: &str, long: &str) -> bool {
    let (short, long) = (short.to_snake_case(), names::key(long));
    let Some((first, others)) = short.split_once('_') else { return false };
    let rest = long.strip_prefix(first);
    others.split('_').fold(rest, |rest, word| Some(rest?.split_once(word)?.1)).is_some()
}

impl Moqui<'_> {
    pub fn locate_screen(&self, segments: &[&str], parameters: &mut JsonMap, notes: &mut Notes) -> Result<Address> {
        let (mut url, mut action) = (String::new(), None);
        for (index, segment) in segments.iter().enumerate() {
            let found =
                if index == 0 { self.first(segment, parameters)? } else { self.child(&url, segment, parameters)? };
            match found {
                Some(child) => url = child,
                None if index > 0
                    && index + 1 == segments.len()
                    && self.may_be_action(&url, segment, parameters)? =>
                {
                    action = Some((*segment).to_owned());
                }
                None => return Err(self.dead_end(&url, segment, parameters)),
            }
        }
        let url = self.session.menu(&url, parameters)?.url;
        let declared = self.atlas.screens.get(&url).map_or(&[][..], |entry| &entry.takes);
        for name in declared.iter().filter(|name| !parameters.contains_key(*name)).collect::<Vec<_>>() {
            let given = parameters.keys().find(|given| names::key(given) == names::key(name)).cloned();
            if let Some((given, value)) = given.and_then(|given| parameters.shift_remove_entry(&given)) {
                notes.read_as(&given, name);
                parameters.insert(name.clone(), value);
            }
        }
        let menu = self.session.menu(&url, parameters)?;
        let takes = menu.entry().map_or(declared, |entry| &entry.takes);
        let subject = address::given(takes.iter().map(String::as_str), parameters);
        Ok(Address {
            path: self.atlas.path_of(&url),
            is_for_admins: atlas::is_for_admins(&url),
            place: url,
            action,
            subject,
        })
    }

    /// An application, or a screen of one. The first application is tried before the others.
    fn first(&self, segment: &str, parameters: &JsonMap) -> Result<Option<String>> {
        let roots: Vec<Child> = self.atlas.roots.iter().map(|url| self.known(url)).collect();
        if let Some(root) =
            [APPS].into_iter().chain(roots.iter().map(|root| &*root.url)).find(|url| address::last(url) == segment)
        {
            return Ok(Some(root.to_owned()));
        }
        let main = self.atlas.main();
        if let Some(url) = self.listed(main, segment, parameters)? {
            return Ok(Some(url));
        }
        let named = names::find(segment, roots.iter())?.or(roots.iter().find(|root| abbreviates(root.name(), segment)));
        let elsewhere = || {
            let under = |root: &Child| names::find(segment, self.in_atlas(&root.url).into_iter()).ok().flatten();
            roots.iter().filter(|root| !atlas::is_for_admins(&root.url)).find_map(under)
        };
        if let Some(found) = named.cloned().or_else(elsewhere) {
            return Ok(Some(found.url));
        }
        for above in [main, APPS, ""] {
            if let Some(url) = self.unlisted(above, segment, parameters)? {
                return Ok(Some(url));
            }
        }
        Ok(None)
    }

    fn child(&self, url: &str, segment: &str, parameters: &JsonMap) -> Result<Option<String>> {
        let is_camel_case = segment.starts_with(char::is_lowercase) && segment.contains(char::is_uppercase);
        if is_camel_case && self.is_page(url, parameters)? {
            return Ok(None);
        }
        self.listed(url, segment, parameters)?
            .map_or_else(|| self.unlisted(url, segment, parameters), |url| Ok(Some(url)))
    }

    fn listed(&self, url: &str, segment: &str, parameters: &JsonMap) -> Result<Option<String>> {
        let spelt = format!("{url}/{segment}");
        if self.atlas.screens.contains_key(&spelt) {
            return Ok(Some(spelt));
        }
        Ok(names::find(segment, self.children(url, parameters)?.into_iter())?.map(|child| child.url))
    }

    /// A screen that no menu shows can still be named, if it is spelt right.
    fn unlisted(&self, url: &str, segment: &str, parameters: &JsonMap) -> Result<Option<String>> {
        let spelt = format!("{url}/{segment}");
        if !address::is_plain(segment) {
            return Ok(None);
        }
        let is_screen = match &*self.session.find_menu(&spelt, parameters)? {
            Some(menu) => menu.entry().is_some() || !url.is_empty() && !self.is_page(url, parameters)?,
            None => false,
        };
        Ok(is_screen.then_some(spelt))
    }

    /// Whether it is shown itself, and not by way of a default subscreen.
    fn is_page(&self, url: &str, parameters: &JsonMap) -> Result<bool> {
        Ok(self.session.menu(url, parameters)?.url == url)
    }

    fn may_be_action(&self, url: &str, segment: &str, parameters: &JsonMap) -> Result<bool> {
        Ok(address::is_plain(segment) && segment.starts_with(char::is_lowercase) && self.is_page(url, parameters)?)
    }

    fn known(&self, url: &str) -> Child {
        let aliases = self.atlas.screens.get(url).map(|entry| vec![entry.alias.clone(), entry.title.clone()]);
        Child { url: url.to_owned(), aliases: aliases.unwrap_or_default() }
    }

    fn in_atlas(&self, url: &str) -> Vec<Child> {
        self.atlas.screens.keys().filter(|own| address::parent(own) == url).map(|own| self.known(own)).collect()
    }

    fn children(&self, url: &str, parameters: &JsonMap) -> Result<Vec<Child>> {
        let mut children = self.in_atlas(url);
        let menu = self.session.menu(url, parameters).map(Some).or_else(|error| match error.code {
            // The account may have been given only another application.
            Code::Forbidden if url == self.atlas.main() => Ok(None),
            _ => Err(error),
        })?;
        let new =
            menu.iter().flat_map(|menu| menu.under(url)).filter(|item| !self.atlas.screens.contains_key(&item.url));
        children.extend(new.map(|item| Child { url: item.url.clone(), aliases: vec![item.title.clone()] }));
        Ok(children)
    }

    fn dead_end(&self, url: &str, segment: &str, parameters: &JsonMap) -> Error {
        let (above, what) = match (url, self.atlas.roots.first()) {
            ("", Some(main)) => (main.as_str(), "screen of this app".to_owned()),
            _ => (url, format!("screen under {}", self.atlas.path_of(url))),
        };
        let children = self.children(above, parameters).unwrap_or_default();
        names::unknown(&what, segment, children.iter()).with_code(Code::NotFound).at("path")
    }
}
