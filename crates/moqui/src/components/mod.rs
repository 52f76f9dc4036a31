//! The XML of a Moqui's components, which tells what its server does not: hidden screens, and services' parameters.

mod coverage;
mod screens;
mod services;

use std::collections::HashMap;
use std::path::Path;

pub use coverage::Coverage;
use docent_model::{Error, Result};
use indexmap::IndexMap;

use crate::element::Element;

const MOST_DEPTH: usize = 16;
const MOST_FILES: usize = 20_000;
const MOST_FILE_BYTES: u64 = 16 << 20;
/// The folders of a component that hold definitions. Its data can be gigabytes.
const DEFINING: [&str; 4] = ["screen", "template", "service", "entity"];

#[derive(Default)]
pub struct Components {
    /// By location, such as `component://name/screen/Some.xml`.
    files: IndexMap<String, Element>,
    /// Under an entity's name and its short alias, where it and each extension of it is: a file and a child of that.
    entities: HashMap<String, Vec<(usize, usize)>>,
    /// The same, under a service's whole name without its `#`.
    services: HashMap<String, (usize, usize)>,
    pub apis: Vec<String>,
    /// The files that could not be read, each with the reason.
    pub unread: Vec<String>,
}

impl Components {
    /// The folder is a component, or has components somewhere below it.
    pub fn read(folder: &Path) -> Result<Self> {
        let mut components = Self::default();
        components.search(folder, 0);
        if components.files.len() >= MOST_FILES {
            return Err(Error::invalid(format!(
                "{} has over {MOST_FILES} XML files. Name a folder further down.",
                folder.display()
            )));
        }
        if !components.files.values().any(|file| file.name == "screen") {
            return Err(Error::invalid(format!(
                "{} holds no component with screens. Name Moqui's own folder.",
                folder.display()
            )));
        }
        components.index();
        Ok(components)
    }

    fn search(&mut self, folder: &Path, depth: usize) {
        if !folder.join("component.xml").is_file()
            && !["screen", "service", "entity"].iter().any(|part| folder.join(part).is_dir())
        {
            let is_worth_it = |name: &str| depth < 4 && !matches!(name, "build" | "node_modules" | "db" | "log");
            return entries(folder)
                .iter()
                .filter(|name| is_worth_it(name))
                .for_each(|name| self.search(&folder.join(name), depth + 1));
        }
        let declared = read(&folder.join("component.xml")).ok().and_then(|file| file.get("name").map(str::to_owned));
        let name = declared.unwrap_or_else(|| folder.file_name().unwrap_or_default().to_string_lossy().into_owned());
        for part in DEFINING.into_iter().chain(["MoquiConf.xml"]) {
            self.gather(&folder.join(part), format!("component://{name}/{part}"), 0);
        }
    }

    fn gather(&mut self, path: &Path, location: String, depth: usize) {
        if depth > MOST_DEPTH || self.files.len() >= MOST_FILES {
            return;
        }
        if path.is_dir() {
            entries(path)
                .iter()
                .for_each(|name| self.gather(&path.join(name), format!("{location}/{name}"), depth + 1));
        } else if location.ends_with(".xml") && path.is_file() {
            match read(path) {
                Ok(file) => _ = self.files.insert(location, file),
                Err(error) => self.unread.push(format!("{location}: {}", error.message)),
            }
        }
    }
}

fn entries(folder: &Path) -> Vec<String> {
    let names =
        std::fs::read_dir(folder).into_iter().flatten().filter_map(|entry| entry.ok()?.file_name().into_string().ok());
    let mut names: Vec<String> = names.filter(|name| !name.starts_with('.')).collect();
    names.sort();
    names
}

fn read(path: &Path) -> Result<Element> {
    let failed = |error: std::io::Error| Error::invalid(error.to_string());
    if std::fs::metadata(path).map_err(failed)?.len() > MOST_FILE_BYTES {
        return Err(Error::invalid(format!("it is over {} MiB", MOST_FILE_BYTES >> 20)));
    }
    Element::of_xml(&std::fs::read_to_string(path).map_err(failed)?)
}
