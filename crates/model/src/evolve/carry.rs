//! Carries renames into every place of a definition that names the item, and finds the places that name a deleted one.

mod automation;

use std::collections::{HashMap, HashSet};

use super::origins::Origins;
use super::{items_mut, text};
use crate::app::Member;
use crate::expr::Scope;
use crate::names::{self, Named, Notes};
use crate::{App, Field, Json, JsonMap, Object, ObjectId, Problems};

/// From an old name to its new one, or to none. Names that stay are not in it.
type Renames = HashMap<String, Option<String>>;

struct Carrier<'a> {
    old: &'a App,
    objects: Renames,
    modules: Renames,
    roles: Renames,
    app_actions: Renames,
    /// For each old object.
    members: Vec<Renames>,
    actions: Vec<Renames>,
    /// Text that is new in this change speaks of the new names already, so only this text is touched.
    old_text: HashSet<&'a str>,
    problems: &'a mut Problems,
}

/// Gives the names that are retired.
pub fn carry(
    old: &App,
    old_document: &Json,
    origins: &Origins,
    document: &mut Json,
    problems: &mut Problems,
) -> Vec<(ObjectId, Option<String>)> {
    let names = |parent: &mut Json, lists: &[&str]| -> Vec<String> {
        lists
            .iter()
            .flat_map(|list| items_mut(parent, list).map(|item| text(item, "name").to_owned()).collect::<Vec<_>>())
            .collect()
    };
    let mut modules = renames(&old.modules, origins.modules.iter().copied().zip(names(document, &["modules"])));
    // A module that is no longer declared may still be named by an object.
    modules.retain(|_, name| name.is_some());
    let objects =
        renames(&old.objects, origins.objects.iter().map(|origin| origin.from).zip(names(document, &["objects"])));
    let (mut members, mut actions) = (vec![Renames::new(); old.objects.len()], vec![Renames::new(); old.objects.len()]);
    let mut links: HashMap<(ObjectId, usize), String> = HashMap::new();
    for (object, origin) in items_mut(document, "objects").zip(&origins.objects) {
        let Some(from) = origin.from else { continue };
        let was = &old.objects[from];
        let fields = [(Some(0), "id".to_owned())]
            .into_iter()
            .chain(origin.fields.iter().copied().zip(names(object, &["relations", "properties"])));
        members[from] = renames(&was.fields, fields);
        actions[from] = renames(&was.actions, origin.actions.iter().copied().zip(names(object, &["actions"])));
        keep_implied_names(old, was, object, &origin.fields, &members[from], &mut links);
    }
    for object in &old.objects {
        for children in &object.children {
            match links.get(&(children.object, children.link)) {
                Some(name) if name.is_empty() || *name == children.name => {}
                name => _ = members[object.id].insert(children.name.clone(), name.cloned()),
            }
        }
    }

    let gone_objects =
        old.objects.iter().filter(|object| objects.contains_key(&object.name)).map(|object| (object.id, None));
    let gone_names = members.iter().zip(&actions).enumerate().flat_map(|(object, (members, actions))| {
        members.keys().chain(actions.keys()).map(move |name| (object, Some(name.clone())))
    });
    let retired: Vec<_> = gone_objects.chain(gone_names).collect();
    let app_actions = marked_renames(&old.actions, document, "actions");
    let roles = marked_renames(old.own_roles(), document, "roles");
    if !retired.is_empty() || [&modules, &app_actions, &roles].iter().any(|renames| !renames.is_empty()) {
        let mut old_text = HashSet::new();
        gather_text(old_document, &mut old_text);
        Carrier { old, objects, modules, roles, members, actions, app_actions, old_text, problems }
            .app(document, origins);
    }
    retired
}

fn renames<T: Named>(old: &[T], new: impl Iterator<Item = (Option<usize>, String)>) -> Renames {
    let mut renames: Renames = old.iter().map(|item| (item.name().to_owned(), None)).collect();
    renames.extend(new.filter_map(|(from, name)| Some((old[from?].name().to_owned(), Some(name)))));
    renames.retain(|was, is| is.as_ref() != Some(was));
    renames
}

fn marked_renames<T: Named>(old: &[T], document: &mut Json, list: &str) -> Renames {
    let origin = |item: &mut Json| {
        let was = item.get("renamedFrom").unwrap_or(&item["name"]);
        (old.iter().position(|old| *was == old.name()), text(item, "name").to_owned())
    };
    renames(old, items_mut(document, list).map(origin))
}

/// Writes out the names that followed from an old name, so that they outlive it. Notes each kept relation's `inverse`.
fn keep_implied_names(
    old: &App,
    was: &Object,
    object: &mut Json,
    fields: &[Option<usize>],
    members: &Renames,
    links: &mut HashMap<(ObjectId, usize), String>,
) {
    let is_renamed = object.get("renamedFrom").is_some();
    if object.get("label").is_none()
        && matches!(members.get("name"), Some(Some(_)))
        && was.fields[was.label].name == "name"
    {
        object["label"] = members["name"].clone().into();
    }
    for (relation, from) in items_mut(object, "relations").zip(fields) {
        let Some((link, target)) = from.and_then(|link| Some((link, was.fields[link].kind.target()?))) else {
            continue;
        };
        let children =
            old.objects[target].children.iter().find(|children| (children.object, children.link) == (was.id, link));
        if relation.get("inverse").is_none() && (is_renamed || relation.get("renamedFrom").is_some()) {
            relation["inverse"] = children.map(|children| children.name.as_str()).into();
        }
        links.insert((was.id, link), text(relation, "inverse").to_owned());
    }
}

fn gather_text<'a>(json: &'a Json, found: &mut HashSet<&'a str>) {
    match json {
        Json::String(text) => _ = found.insert(text),
        Json::Array(items) => items.iter().for_each(|item| gather_text(item, found)),
        Json::Object(map) => map.iter().for_each(|(key, item)| {
            found.insert(key);
            gather_text(item, found);
        }),
        _ => {}
    }
}

impl<'a> Carrier<'a> {
    fn app(&mut self, document: &mut Json, origins: &Origins) {
        for (object, origin) in items_mut(document, "objects").zip(&origins.objects) {
            if let Some(from) = origin.from {
                self.object(object, &self.old.objects[from], &origin.actions);
            }
        }
        for action in items_mut(document, "actions") {
            let name = action.get("renamedFrom").unwrap_or(&action["name"]);
            let parameters =
                self.old.actions.iter().find(|was| *name == was.name).map_or(&[][..], |was| &was.parameters);
            self.action(action, None, parameters, "");
            self.module(action);
        }
        items_mut(document, "modules").for_each(|module| self.module(module));
        items_mut(document, "pages").for_each(|page| self.page(page));
        self.automation(document);
        for role in items_mut(document, "roles") {
            let place = format!("roles.{}.permissions", text(role, "name"));
            if let Some(Json::Array(permissions)) = role.get_mut("permissions") {
                permissions.retain_mut(|permission| self.permission(permission, &place));
            }
        }
    }

    /// Whether its object stays.
    fn permission(&mut self, permission: &mut Json, place: &str) -> bool {
        let name = self.old_text(permission.get_mut("object"));
        let object = name.and_then(|name| self.old.object(name, &mut Notes::default()).ok());
        if let Some(Json::Array(actions)) = permission.get_mut("actions") {
            actions.retain_mut(|action| self.action_name(action, object));
        }
        let Some(object) = object else { return true };
        match self.objects.get(&object.name) {
            Some(None) => return false,
            Some(Some(renamed)) => {
                permission["renamedFrom"] = permission["object"].take();
                permission["object"] = renamed.as_str().into();
            }
            None => {}
        }
        ["hidden", "readOnly", "shown"].into_iter().for_each(|key| _ = self.names(permission.get_mut(key), object));
        self.expression(permission.get_mut("rows"), Scope::of(self.old, object), &format!("{place}.{}", object.name));
        true
    }

    /// Whether the action stays.
    fn action_name(&self, name: &mut Json, object: Option<&Object>) -> bool {
        let (actions, renames) = match object {
            Some(object) => (&object.actions, &self.actions[object.id]),
            None => (&self.old.actions, &self.app_actions),
        };
        let Some(name) = self.old_text(Some(name)) else { return true };
        match names::find(name, actions.iter()).ok().flatten().and_then(|action| renames.get(&action.name)) {
            Some(renamed) => renamed.as_ref().map(|renamed| name.clone_from(renamed)).is_some(),
            None => true,
        }
    }

    fn object(&mut self, object: &mut Json, was: &'a Object, actions: &[Option<usize>]) {
        let (place, scope) = (format!("objects.{}.", text(object, "name")), Scope::of(self.old, was));
        self.module(object);
        ["label", "state"].into_iter().for_each(|key| self.name(object.get_mut(key), was, &format!("{place}{key}")));
        ["columns", "sort"].into_iter().for_each(|key| _ = self.names(object.get_mut(key), was));
        for key in ["unique", "indexes"] {
            if let Some(Json::Array(keys)) = object.get_mut(key) {
                keys.retain_mut(|fields| self.names(Some(fields), was));
            }
        }
        for (list, key) in [("validations", "check"), ("locks", "when"), ("hooks", "when"), ("approvals", "when")] {
            for (index, item) in items_mut(object, list).enumerate() {
                let place = format!("{place}{list}[{index}]");
                self.expression(item.get_mut(key), scope, &place);
                items_mut(item, "fields").for_each(|field| self.name(Some(field), was, &place));
                items_mut(item, "on").for_each(|action| _ = self.action_name(action, Some(was)));
                self.role(item);
            }
        }
        for list in ["relations", "properties"] {
            for field in items_mut(object, list) {
                let place = format!("{place}{list}.{}", text(field, "name"));
                self.object_name(field.get_mut("to"), &place);
                ["defaultFrom", "formula", "numberWhen"]
                    .into_iter()
                    .for_each(|key| self.expression(field.get_mut(key), scope, &place));
                let list = crate::compile::split_metric(text(field, "rollup")).1.split('.').next().unwrap_or_default();
                if let Some(children) = was.children.iter().find(|children| children.name == list) {
                    self.expression(
                        field.get_mut("filter"),
                        Scope::of(self.old, &self.old.objects[children.object]),
                        &place,
                    );
                }
                self.name(field.get_mut("rollup"), was, &place);
            }
        }
        for (action, from) in items_mut(object, "actions").zip(actions) {
            self.action(action, Some(was), from.map_or(&[], |from| &was.actions[from].parameters), &place);
        }
    }

    fn action(&mut self, action: &mut Json, object: Option<&'a Object>, parameters: &'a [Field], place: &str) {
        let place = format!("{place}actions.{}", text(action, "name"));
        let scope = Scope { app: self.old, object, parameters, given: None };
        for parameter in items_mut(action, "parameters") {
            if parameters.iter().any(|was| was.name == text(parameter, "name") && was.kind.target().is_some()) {
                self.object_name(parameter.get_mut("type"), &place);
            }
            self.expression(parameter.get_mut("defaultFrom"), scope, &place);
        }
        action.get_mut("undo").into_iter().for_each(|other| _ = self.action_name(other, object));
        items_mut(action, "guards").for_each(|guard| self.expression(guard.get_mut("check"), scope, &place));
        self.assignments(action, object, scope, &place);
    }

    fn role(&self, item: &mut Json) {
        let role = self.old.role(text(item, "role"), &mut Notes::default());
        if let Some(Some(renamed)) = role.ok().and_then(|role| self.roles.get(&role.name)) {
            item["role"] = renamed.as_str().into();
        }
    }

    /// The item's `set`, whose keys are fields of `object`.
    fn assignments(&mut self, item: &mut Json, object: Option<&Object>, scope: Scope, place: &str) {
        if let Some((Json::Object(set), object)) = item.get_mut("set").zip(object) {
            let carried = std::mem::take(set).into_iter().map(|(name, mut value)| {
                let mut name = Json::from(name);
                self.name(Some(&mut name), object, place);
                self.expression(Some(&mut value), scope, place);
                (name.as_str().unwrap_or_default().to_owned(), value)
            });
            *set = carried.collect::<JsonMap>();
        }
    }

    fn page(&mut self, page: &mut Json) {
        let place = format!("pages.{}", text(page, "name"));
        self.module(page);
        let own = self.listing(page, None, &place);
        for key in ["lists", "metrics"] {
            items_mut(page, key).for_each(|list| _ = self.listing(list, own, &place));
        }
        let Some(object) = own else { return };
        self.name(page.get_mut("groupBy"), object, &place);
        for parameter in items_mut(page, "parameters").filter(|parameter| parameter["match"] != "search") {
            let mut field = parameter.get("field").unwrap_or(&parameter["name"]).clone();
            self.name(Some(&mut field), object, &place);
            if field != parameter["name"] || parameter.get("field").is_some() {
                parameter["field"] = field;
            }
        }
        for action in items_mut(page, "actions") {
            items_mut(action, "fields").for_each(|field| self.name(Some(field), object, &place));
            let runs = action.get("run").unwrap_or(&action["name"]).as_str().unwrap_or_default();
            if let Some(Some(renamed)) = self.actions[object.id].get(runs) {
                action["run"] = renamed.as_str().into();
            }
        }
    }

    /// A page, or one of its lists or metrics. Gives the old object that it shows.
    fn listing(&mut self, item: &mut Json, inherited: Option<&'a Object>, place: &str) -> Option<&'a Object> {
        let object =
            if item.get("object").is_some() { self.object_name(item.get_mut("object"), place) } else { inherited }?;
        ["fields", "sort"].into_iter().for_each(|key| _ = self.names(item.get_mut(key), object));
        self.expression(item.get_mut("filter"), Scope::of(self.old, object), place);
        if text(item, "value").contains('(') {
            self.name(item.get_mut("value"), object, place);
        }
        Some(object)
    }

    fn old_text<'j>(&self, json: Option<&'j mut Json>) -> Option<&'j mut String> {
        match json? {
            Json::String(text) if self.old_text.contains(text.as_str()) => Some(text),
            _ => None,
        }
    }

    fn module(&self, item: &mut Json) {
        let renamed = self.modules.iter().find(|(was, _)| names::key(was) == names::key(text(item, "module")));
        if let Some((_, name)) = renamed {
            item["module"] = name.clone().into();
        }
    }

    fn object_name(&mut self, json: Option<&mut Json>, place: &str) -> Option<&'a Object> {
        let name = self.old_text(json)?;
        let object = self.old.object(name, &mut Notes::default()).ok()?;
        match self.objects.get(&object.name) {
            Some(Some(renamed)) => name.clone_from(renamed),
            Some(None) => self.still_used(&object.name, place),
            None => {}
        }
        Some(object)
    }

    fn still_used(&mut self, name: &str, place: &str) {
        self.problems.add(place, format!("This uses {name}, which would be deleted. Change or delete it first."));
    }

    /// A dotted name with each step renamed, or the step that is deleted.
    fn path(&self, start: &Object, dotted: &str) -> Result<String, String> {
        let mut object = Some(start);
        let step = |part: &str| {
            let (name, separator) = part.split_at(part.trim_end_matches(['.', '/']).len());
            let Some((owner, member)) =
                object.and_then(|owner| Some((owner, owner.member(name, &mut Notes::default()).ok()?)))
            else {
                object = None;
                return Ok(part.to_owned());
            };
            let next = match member {
                Member::Field(_, field) => field.kind.target(),
                Member::Children(children) => Some(children.object),
            };
            object = next.map(|next| &self.old.objects[next]);
            match self.members[owner.id].get(member.name()) {
                Some(Some(renamed)) => Ok(format!("{renamed}{separator}")),
                Some(None) => Err(format!("{}.{}", owner.name, member.name())),
                None => Ok(part.to_owned()),
            }
        };
        dotted.split_inclusive(['.', '/']).map(step).collect()
    }

    /// Renames the one dotted name in `-total`, `total desc` or `sum(lines.amount)`.
    fn within(&self, text: &mut String, object: &Object) -> Result<(), String> {
        let start = text.find('(').map_or(0, |bracket| bracket + 1);
        let start = start + text[start..].find(|c: char| c.is_alphabetic()).unwrap_or_default();
        let end = text[start..].find([' ', ')', ':']).map_or(text.len(), |length| start + length);
        self.path(object, &text[start..end]).map(|renamed| text.replace_range(start..end, &renamed))
    }

    fn name(&mut self, json: Option<&mut Json>, object: &Object, place: &str) {
        if let Some(Err(deleted)) = self.old_text(json).map(|text| self.within(text, object)) {
            self.still_used(&deleted, place);
        }
    }

    /// A list from which deleted names simply drop out. Gives whether all of them stayed.
    fn names(&self, json: Option<&mut Json>, object: &Object) -> bool {
        let Some(Json::Array(names)) = json else { return true };
        let count = names.len();
        names.retain_mut(|name| self.old_text(Some(name)).is_none_or(|text| self.within(text, object).is_ok()));
        names.len() == count
    }

    fn expression(&mut self, json: Option<&mut Json>, scope: Scope, place: &str) {
        let Some(source) = self.old_text(json) else { return };
        for mention in scope.mentions(source).into_iter().rev() {
            match self.path(&self.old.objects[mention.object], &source[mention.bytes.clone()]) {
                Ok(renamed) => source.replace_range(mention.bytes, &renamed),
                Err(deleted) => self.still_used(&deleted, place),
            }
        }
    }
}
