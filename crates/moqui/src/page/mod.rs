//! Reads the Vue template that Moqui renders for one screen. What is not understood is passed over, and loses nothing else.

mod controls;
mod forms;
mod lists;
pub mod literal;

use docent_model::JsonMap;
use docent_model::naming::Taken;
use docent_source::site::{Sheet, Slot, Way};
use forms::Form;
use lists::Lists;
pub use lists::paginate;

use crate::address;
use crate::element::Element;

const MOST_PASSAGE_BYTES: usize = 300;

#[derive(Default)]
pub struct Page {
    /// Its ways' paths are still Moqui's URLs.
    pub sheet: Sheet,
    /// Every parameter that its search forms send.
    pub searched: Vec<String>,
    /// The lists whose rows a browser would fetch afterwards.
    pub deferred: Vec<String>,
    /// How many forms' values could not be read.
    pub unread: usize,
}

/// The pieces of a page, as they are met.
#[derive(Default)]
struct Reading {
    lists: Lists,
    passages: Vec<String>,
    ways: Vec<Way>,
    deferred: Vec<String>,
}

impl Page {
    pub fn read(template: &str, url: &str) -> Self {
        let root = Element::of_template(template);
        let (forms, mut reading) = (forms::find(&root), Reading::default());
        reading.walk(&root, &JsonMap::new(), Setting::Open);
        let Reading { lists, passages, mut ways, deferred } = reading;

        let mut page =
            Self { deferred, unread: forms.iter().filter(|form| form.values.is_none()).count(), ..Self::default() };

        for form in &forms {
            let Some(values) = &form.values else { continue };
            match (&*form.element.name, form.buttons.first()) {
                ("m-form-link", _) if !form.inputs.is_empty() && form.url() == url => page.add_filters(form, values),
                ("m-form-link", Some(button)) if form.url() != url => {
                    let filled = values.clone().into_iter().filter(|(_, value)| form.inputs.is_empty() && value != "");
                    ways.extend(way_to(&address::join(form.url(), &filled.collect()), Form::button_text(button)));
                }
                _ => {}
            }
            let is_of_list = lists.rows.contains_key(form.element.attribute("id")) || values.contains_key("pageIndex");
            if form.dialog.is_none() && !is_of_list && values.contains_key("moquiFormName") {
                page.add_facts(form, values);
            }
        }
        let passages = passages.into_iter().filter(|passage| !passage.is_empty()).enumerate();
        page.sheet.facts.extend(passages.map(|(index, passage)| (format!("text{}", index + 1), passage.into())));
        ways.extend(lists.ways);
        let (mut grids, mut names) = (lists.grids, Taken::default());
        grids.iter_mut().for_each(|grid| grid.name = names.claim(&grid.name));
        page.sheet = Sheet { deeds: forms::deeds(&forms, url, &lists.rows), grids, ways, ..page.sheet };
        page
    }

    fn add_filters(&mut self, form: &Form, values: &JsonMap) {
        self.searched.extend(values.keys().cloned());
        for slot in controls::slots(&form.inputs, values, false) {
            if !self.sheet.filters.iter().any(|known| known.name == slot.name) {
                let choices = if slot.lookup.is_some() { Vec::new() } else { slot.choices };
                self.sheet.filters.push(Slot { is_required: false, choices, ..slot });
            }
        }
    }

    /// What a form shows of its record. A form that makes one shows only defaults in its inputs.
    fn add_facts(&mut self, form: &Form, values: &JsonMap) {
        let is_shown = |element: &Element| element.has("v-model") && (form.is_edit() || !controls::is_input(element));
        for element in form.element.outermost(&|element| is_shown(element) || element.name == "m-container-dialog") {
            let (name, text) = (controls::name(element).trim_end_matches("_display"), controls::text(element, values));
            if !text.is_empty() && !name.is_empty() && !controls::is_file_or_password(element) {
                self.sheet.facts.entry(name).or_insert(text.into());
            }
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Setting {
    Open,
    InForm,
    InDialog,
}

impl Reading {
    fn walk(&mut self, element: &Element, values: &JsonMap, setting: Setting) {
        let inside = |this: &mut Self, values: &JsonMap, setting| {
            element.children.iter().for_each(|child| this.walk(child, values, setting))
        };
        match &*element.name {
            _ if lists::is_list(element) => self.lists.add(element, values, setting == Setting::InDialog),
            "m-form-list" => self.deferred.push(element.attribute("name").to_owned()),
            "m-link" | "m-dynamic-dialog" | "m-dynamic-container" => {
                self.ways.extend(way(element));
                if setting == Setting::Open && !element.descendants().any(|inner| inner.name == "q-btn") {
                    self.say(&controls::text(element, values));
                }
            }
            "m-container-dialog" => inside(self, values, Setting::InDialog),
            "m-form" | "m-form-link" => {
                let own = forms::values(element).unwrap_or_default();
                inside(self, &own, if setting == Setting::Open { Setting::InForm } else { setting });
            }
            "m-container-box" => {
                self.passages.push(String::new());
                let (start, title) = (self.passages.len() - 1, element.attribute("title"));
                inside(self, values, setting);
                if let Some(first) = self.passages.get_mut(start).filter(|first| !first.is_empty() && !title.is_empty())
                {
                    *first = format!("{title}: {first}");
                }
                self.passages.push(String::new());
            }
            "q-tooltip" | "m-script" | "script" | "style" | "q-btn" | "a" => {}
            "" | "m-editable" if setting == Setting::Open => self.say(&controls::text(element, values)),
            _ => inside(self, values, setting),
        }
    }

    fn say(&mut self, words: &str) {
        match self.passages.last_mut() {
            _ if words.is_empty() => {}
            Some(last) if last.is_empty() => last.push_str(words),
            Some(last) if last.len() + words.len() < MOST_PASSAGE_BYTES => last.extend([" · ", words]),
            _ => self.passages.push(words.to_owned()),
        }
    }
}

/// A link, or a dialog that is a screen of its own.
fn way(element: &Element) -> Option<Way> {
    match &*element.name {
        "m-link" => way_to(element.attribute("href"), controls::text(element, &JsonMap::new())),
        "m-dynamic-dialog" | "m-dynamic-container" => {
            way_to(element.attribute("url"), element.attribute("button-text").to_owned())
        }
        _ => None,
    }
}

/// None for a download.
fn way_to(url: &str, label: String) -> Option<Way> {
    let mut parameters = address::split(url).1;
    if parameters.contains_key("renderMode") {
        return None;
    }
    parameters.retain(|name, _| !address::is_reserved(name));
    Some(Way { label, path: url.split('?').next()?.to_owned(), parameters, ..Way::default() })
}
