//! What a page does not tell of its forms' fields: their services' types, and the options that a browser would fetch.

use docent_model::{Code, Error, Json, JsonMap, Result, Type};
use docent_source::site::{Case, Choice, Slot};
use serde_json::json;

use crate::screens::Moqui;
use crate::submit::Route;
use crate::{address, reply};

impl Moqui<'_> {
    /// Gives a form's fields the types of the service that it calls, and adds what else that takes.
    pub fn add_types(&self, case: &mut Case, is_edit: bool) {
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
