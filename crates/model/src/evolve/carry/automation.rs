//! Carries renames into jobs, workflows, watchers and suggestions.

use super::Carrier;
use crate::evolve::{items_mut, text};
use crate::expr::Scope;
use crate::routine::{Kind, fill};
use crate::{Json, Object, names};

impl<'a> Carrier<'a> {
    pub(super) fn automation(&mut self, document: &mut Json) {
        for list in Kind::ALL.map(Kind::list).into_iter().chain(["suggestions"]) {
            for item in items_mut(document, list) {
                let place = format!("{list}.{}", text(item, "name"));
                let object = self.object_name(item.get_mut("object"), &place);
                object.into_iter().for_each(|object| _ = self.names(item.get_mut("sort"), object));
                self.step(item, object, &place);
                items_mut(item, "steps").for_each(|step| self.step(step, object, &place));
            }
        }
    }

    /// A step, or an item that has the keys of one.
    fn step(&mut self, step: &mut Json, object: Option<&'a Object>, place: &str) {
        let scope = Scope { app: self.old, object, parameters: &[], given: None };
        ["when", "if", "until"].into_iter().for_each(|key| self.expression(step.get_mut(key), scope, place));
        for value in step.get_mut("parameters").and_then(Json::as_object_mut).into_iter().flat_map(|p| p.values_mut()) {
            self.expression(Some(value), scope, place);
        }
        let name = text(step, "action").to_owned();
        let owner = object.filter(|object| matches!(names::find(&name, object.actions.iter()), Ok(Some(_))));
        if step.get_mut("action").is_some_and(|action| !self.action_name(action, owner)) {
            self.still_used(&name, place);
        }
        let target =
            if step.get("create").is_some() { self.object_name(step.get_mut("create"), place) } else { object };
        self.assignments(step, target, scope, place);
        self.role(step);
        let Some(object) = object else { return };
        for key in ["notify", "to", "approval"] {
            let Some(template) = self.old_text(step.get_mut(key)) else { continue };
            let carried = fill(template, |path| {
                let renamed = self.path(object, path).map_err(|deleted| self.still_used(&deleted, place));
                Ok(format!("{{{}}}", renamed.as_deref().unwrap_or(path)))
            });
            carried.into_iter().for_each(|carried| *template = carried);
        }
    }
}
