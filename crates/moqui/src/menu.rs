//! The screen tree, as `menuData` tells it. Asking for a menu runs no transition, whatever the path.

use std::sync::Arc;

use docent_model::{Code, Error, Json, JsonMap, Result};

use crate::session::Session;
use crate::{address, reply};

/// The way down to one screen, with the screens beside each step.
#[derive(Clone)]
pub struct Menu {
    pub levels: Vec<Level>,
    /// Where the path leads, once default subscreens have been followed.
    pub url: String,
    pub title: String,
}

#[derive(Clone)]
pub struct Level {
    pub url: String,
    pub title: String,
    pub items: Vec<Item>,
}

#[derive(Clone)]
pub struct Item {
    pub url: String,
    pub title: String,
    /// Those of the parameters asked with that it declares.
    pub takes: Vec<String>,
    pub is_shown: bool,
}

impl Menu {
    /// Its entry in the menu above. A transition has none, and nor has a screen that lacks a required parameter.
    ///
    /// A GET runs a transition as readily as it renders a screen, so only what has an entry is ever fetched.
    pub fn entry(&self) -> Option<&Item> {
        self.beside().iter().find(|item| item.url == self.url)
    }

    pub fn beside(&self) -> &[Item] {
        self.levels.last().map_or(&[], |level| &level.items)
    }

    pub fn under(&self, url: &str) -> &[Item] {
        self.levels.iter().find(|level| level.url == url).map_or(&[], |level| &level.items)
    }

    fn read(json: &Json) -> Option<Self> {
        let text = |json: &Json| json.as_str().unwrap_or_default().to_owned();
        let item = |item: &Json| Item {
            url: text(&item["path"]),
            title: text(&item["title"]),
            takes: address::split(&text(&item["pathWithParams"])).1.keys().cloned().collect(),
            is_shown: item["menuInclude"] == true && item["disableLink"] != true,
        };
        let level = |level: &Json| Level {
            url: text(&level["path"]),
            title: text(&level["title"]),
            items: level["subscreens"].as_array().into_iter().flatten().map(item).collect(),
        };
        let (leaf, above) = json.as_array()?.split_last()?;
        let is_whole = leaf["extraPathList"].as_array().is_none_or(Vec::is_empty);
        is_whole.then(|| Self {
            levels: above.iter().map(level).collect(),
            url: text(&leaf["path"]),
            title: text(&leaf["title"]),
        })
    }
}

impl Session {
    /// None where there is no such path. Only the parameters' names are sent, so that no record's data is cached.
    pub fn find_menu(&self, url: &str, parameters: &JsonMap) -> Result<Arc<Option<Menu>>> {
        let is_sent = |name: &&String| address::is_plain(name) && !name.starts_with('_') && !address::is_reserved(name);
        let mut names: JsonMap =
            parameters.keys().filter(is_sent).take(100).map(|name| (name.clone(), "0".into())).collect();
        names.sort_keys();
        self.menus.get_or(&address::join(url, &names), || match self.get_alone(&format!("/menuData{url}"), &names)? {
            response if response.status == 404 => Ok(None),
            response => Ok(Menu::read(&reply::successful(response)?.json())),
        })
    }

    pub fn menu(&self, url: &str, parameters: &JsonMap) -> Result<Menu> {
        let gone = || Error::new(Code::NotFound, format!("Moqui has no screen {url}."));
        Option::clone(&*self.find_menu(url, parameters)?).ok_or_else(gone)
    }
}
