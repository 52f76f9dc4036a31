//! A page's forms, and the actions that they amount to.

use docent_model::naming::Taken;
use docent_model::{Json, JsonMap, Type};
use docent_source::site::{Case, Choice, Deed, Slot};
use heck::{ToLowerCamelCase, ToTitleCase};
use indexmap::IndexMap;
use serde_json::json;

use super::controls::{self, is_button, is_input, literal_of};
use crate::address;
use crate::element::Element;
use crate::submit::Route;

/// What a form sends that says nothing of its record.
const PLUMBING: [&str; 6] =
    ["moquiFormName", "lastUpdatedStamp", "pageIndex", "orderByField", "_isMulti", "moquiSessionToken"];
const EDITING: [&str; 6] = ["update", "edit", "set", "store", "save", "change"];

const PLAIN_BUTTONS: [&str; 9] = ["Add", "Create", "Delete", "Edit", "Remove", "Save", "Set", "Submit", "Update"];

pub struct Form<'a> {
    pub element: &'a Element,
    /// None where they could not be read.
    pub values: Option<JsonMap>,
    pub inputs: Vec<&'a Element>,
    pub buttons: Vec<&'a Element>,
    pub dialog: Option<&'a Element>,
    /// The list from which its rows are ticked.
    ticking: Option<&'a Element>,
}

pub fn is_form(element: &Element) -> bool {
    matches!(&*element.name, "m-form" | "m-form-link")
}

pub fn values(form: &Element) -> Option<JsonMap> {
    let mut values = match form.has(":fields-initial") {
        true => literal_of(form, ":fields-initial").as_object()?.clone(),
        false => JsonMap::new(),
    };
    let hidden = form.named("input").filter(|input| input.attribute("type") == "hidden");
    values.extend(hidden.map(|input| (input.attribute("name").to_owned(), input.attribute("value").into())));
    Some(values)
}

/// Each form with its inputs and buttons, some of which stand elsewhere on the page and name it.
pub fn find(root: &Element) -> Vec<Form<'_>> {
    #[derive(Clone, Copy, Default)]
    struct Around<'a> {
        form: Option<usize>,
        dialog: Option<&'a Element>,
        ticking: Option<&'a Element>,
    }
    fn walk<'a>(
        element: &'a Element,
        mut around: Around<'a>,
        forms: &mut Vec<Form<'a>>,
        strays: &mut Vec<&'a Element>,
    ) {
        if is_form(element) {
            let (dialog, ticking) = (around.dialog, around.ticking.filter(|_| element.has(":parentcheckboxset")));
            around.form = Some(forms.len());
            forms.push(Form {
                element,
                values: values(element),
                inputs: Vec::new(),
                buttons: Vec::new(),
                dialog,
                ticking,
            });
        }
        around.dialog = Some(element).filter(|element| element.name == "m-container-dialog").or(around.dialog);
        around.ticking = Some(element).filter(|element| element.has("checkbox-parameter")).or(around.ticking);
        // A link's button has no name, and its form follows the screen.
        let is_of_link = element.has("form") && !element.has("name");
        match around.form.and_then(|index| forms.get_mut(index)) {
            Some(form) if is_input(element) => form.inputs.push(element),
            Some(form) if is_button(element) && !is_of_link => form.buttons.push(element),
            _ if element.has("form") && (is_input(element) || is_button(element)) => strays.push(element),
            _ => {}
        }
        element.children.iter().for_each(|child| walk(child, around, forms, strays));
    }
    let (mut forms, mut strays) = (Vec::new(), Vec::new());
    walk(root, Around::default(), &mut forms, &mut strays);
    for stray in strays {
        for form in forms.iter_mut().filter(|form| form.element.get("id") == stray.get("form")) {
            if is_button(stray) { &mut form.buttons } else { &mut form.inputs }.push(stray);
        }
    }
    forms
}

/// `price_3` of a form that holds a whole list is `price` in row 3.
pub fn without_index(name: &str) -> (&str, Option<usize>) {
    name.rsplit_once('_').and_then(|(name, index)| Some((name, Some(index.parse().ok()?)))).unwrap_or((name, None))
}

impl Form<'_> {
    pub fn url(&self) -> &str {
        self.element.attribute("action")
    }

    /// Whether it can be sent to a transition. A list's rows are forms even where it has none.
    pub fn is_action(&self, screen: &str) -> bool {
        let can_be_sent = !self.buttons.is_empty() || self.inputs.iter().any(|input| input.has(":submit-on-select"));
        self.element.name == "m-form" && can_be_sent && address::is_plain_path(self.url()) && self.url() != screen
    }

    pub fn is_edit(&self) -> bool {
        let is_stamped = self.values.as_ref().is_some_and(|values| values.contains_key("lastUpdatedStamp"));
        let verb = address::last(self.url()).split(char::is_uppercase).next().unwrap_or_default();
        !self.inputs.is_empty() && (EDITING.contains(&verb) || is_stamped && !matches!(verb, "create" | "add"))
    }

    /// The name that its rows and repeats share. A link's form has none.
    fn family(&self) -> &str {
        self.values.as_ref().and_then(|values| values.get("moquiFormName")?.as_str()).unwrap_or_default()
    }

    pub fn button_text(button: &Element) -> String {
        let inner = button.children.iter().map(|child| controls::text(child, &JsonMap::new()));
        [button.attribute("label").to_owned()].into_iter().chain(inner).collect::<Vec<_>>().join(" ").trim().to_owned()
    }

    /// A button that says only "Update" or "X" tells less than its transition's name.
    fn label(&self) -> String {
        let of_dialog =
            self.dialog.filter(|_| !self.inputs.is_empty()).map(|dialog| dialog.attribute("button-text").to_owned());
        let texts = of_dialog.into_iter().chain(self.buttons.iter().take(1).map(|button| Self::button_text(button)));
        let title = address::last(self.url()).to_title_case();
        let is_telling =
            |text: &String| text.len() > 2 && !title.contains(text) && !PLAIN_BUTTONS.contains(&text.as_str());
        texts.map(|text| text.trim_matches(['-', ' ']).to_owned()).find(is_telling).unwrap_or(title)
    }

    /// Its question, and the warnings in the dialog around it.
    fn remark(&self) -> String {
        let question = |button: &&Element| {
            let question = button.attribute("onclick").strip_prefix("return confirm('")?;
            Some(question.trim_end_matches([';', ')']).strip_suffix('\'')?.replace("\\'", "'"))
        };
        let is_label = |element: &Element| element.has("v-pre") && element.has_class("text-inline");
        let beside = self
            .dialog
            .into_iter()
            .flat_map(|dialog| dialog.outermost(&|e| is_label(e) || is_form(e) || e.has_class("q-table")));
        let labels = beside.filter(|element| is_label(element)).map(|label| controls::text(label, &JsonMap::new()));
        labels.chain(self.buttons.iter().find_map(question)).collect::<Vec<_>>().join(" ")
    }

    /// One case or, where it holds a whole list, one for each row.
    fn cases(&self, screen: &str, rows: &IndexMap<String, JsonMap>) -> Vec<Case> {
        let (Some(values), id) = (&self.values, self.element.attribute("id")) else { return Vec::new() };
        let slots = controls::slots(&self.inputs, values, !self.is_edit());
        let route = Route { screen: screen.to_owned(), url: self.url().to_owned(), ..Route::default() };
        let shown = |id: &str| rows.get(id).cloned().unwrap_or_default();
        if !values.contains_key("_isMulti") || !slots.iter().any(|slot| without_index(&slot.name).1.is_some()) {
            return vec![self.case(values.clone(), slots, shown(id), route)];
        }
        let of_row = |row: usize| {
            let own = |name: &str| {
                Some(without_index(name)).filter(|(_, index)| *index == Some(row)).map(|(name, _)| name.to_owned())
            };
            let in_row: JsonMap = values.iter().filter_map(|(name, value)| Some((own(name)?, value.clone()))).collect();
            let slots = slots.iter().filter_map(|slot| Some(Slot { name: own(&slot.name)?, ..slot.clone() })).collect();
            let route = Route { numbered: in_row.keys().cloned().collect(), ..route.clone() };
            let shared = values.clone().into_iter().filter(|(name, _)| without_index(name).1.is_none());
            (!in_row.is_empty())
                .then(|| self.case(shared.chain(in_row).collect(), slots, shown(&format!("{id}_{row}")), route))
        };
        (0..).map_while(of_row).collect()
    }

    fn case(&self, values: JsonMap, mut slots: Vec<Slot>, shown: JsonMap, mut route: Route) -> Case {
        let choice = |value: String, label: String| Choice { value, label };
        if let Some(list) = self.ticking {
            let (name, ids) = (list.attribute("checkbox-parameter"), literal_of(list, ":checkbox-values"));
            let choices =
                ids.as_array().into_iter().flatten().map(|id| choice(address::text(id), address::text(id))).collect();
            slots.insert(0, Slot { is_required: true, is_list: true, choices, ..Slot::new(name, Type::Text) });
            route.ticked = Some((name.to_owned(), list.attribute(":checkbox-list-mode") == "true"));
        }
        let named = self
            .buttons
            .iter()
            .filter_map(|button| Some(choice(button.get("name")?.to_owned(), Self::button_text(button))));
        match named.collect::<Vec<_>>() {
            choices if choices.len() > 1 => {
                slots.push(Slot { is_required: true, choices, ..Slot::new(Route::BUTTON, Type::Text) })
            }
            only => route.plumbing.extend(only.into_iter().map(|button| (button.value.clone(), button.value.into()))),
        }
        let mut fixed = JsonMap::new();
        for (name, value) in values.into_iter().filter(|(name, _)| !slots.iter().any(|slot| slot.name == *name)) {
            let is_companion = name.strip_suffix("_op").is_some_and(|name| slots.iter().any(|slot| slot.name == name));
            match name.as_str() {
                _ if name.ends_with("_display") || is_companion || value.is_null() => None,
                _ if PLUMBING.contains(&&*name) || address::is_reserved(&name) => route.plumbing.insert(name, value),
                _ => fixed.insert(name, value),
            };
        }
        route.plumbing.retain(|name, _| name == "moquiFormName" || !address::is_reserved(name));
        route.lacks_inputs = self.inputs.iter().any(|input| controls::is_file_or_password(input));
        Case { slots, fixed, shown, route: json!(route) }
    }
}

/// `rows` holds the cells of each list's row, by the id of each form that it has a button of.
pub fn deeds(forms: &[Form], screen: &str, rows: &IndexMap<String, JsonMap>) -> Vec<Deed> {
    let (mut deeds, mut taken) = (IndexMap::<_, Deed>::new(), Taken::default());
    // These save a user's searches and choose their columns.
    let is_frameworks = |form: &Form| matches!(address::last(form.url()), "formSaveFind" | "formSelectColumns");
    for form in forms.iter().filter(|form| form.is_action(screen) && !is_frameworks(form)) {
        let cases = form.cases(screen, rows);
        if cases.is_empty() {
            continue;
        }
        let (transition, family) = (address::last(form.url()), form.family());
        let is_in_row = rows.contains_key(form.element.attribute("id"));
        let kin = if family.is_empty() && !is_in_row { form.label() } else { family.to_owned() };
        let deed = deeds.entry((form.url(), kin.clone())).or_insert_with(|| {
            let own = kin.trim_end_matches("Form").to_lower_camel_case();
            let is_second = taken.has(transition) && address::is_plain(&own) && own.starts_with(char::is_lowercase);
            let (name, alias) = if is_second { (own.as_str(), "") } else { (transition, own.as_str()) };
            let (name, aliases) = (taken.claim(name), vec![alias.to_owned()]);
            Deed {
                name,
                aliases,
                label: form.label(),
                remark: form.remark(),
                is_edit: form.is_edit(),
                cases: Vec::new(),
            }
        });
        for case in cases {
            let values = |case: &Case| case.slots.iter().map(|slot| slot.value.clone()).collect::<Vec<Json>>();
            if !deed.cases.iter().any(|known| known.fixed == case.fixed && values(known) == values(&case)) {
                deed.cases.push(case);
            }
        }
    }
    deeds.into_values().map(number_if_alike).collect()
}

/// Cases that no fixed value tells apart are chosen by their place.
fn number_if_alike(mut deed: Deed) -> Deed {
    let keys = deed.keys();
    let key = |case: &Case| keys.iter().map(|key| case.fixed.get(*key).map(Json::to_string)).collect::<Vec<_>>();
    if deed.cases.iter().map(key).collect::<std::collections::HashSet<_>>().len() < deed.cases.len() {
        for (index, case) in deed.cases.iter_mut().enumerate() {
            case.fixed.insert(Route::ROW.to_owned(), (index + 1).to_string().into());
        }
    }
    deed
}
