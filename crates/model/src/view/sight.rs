//! What a role's permissions come to, for each object and field.

use std::borrow::Cow;

use crate::app::{Action, Children, Derived};
use crate::definition::Event;
use crate::expr::{Expr, Path};
use crate::role::{Actions, Permission, Role};
use crate::{App, FieldId, Object, ObjectId, Type, Value};

/// What a role may do with one object.
#[derive(Clone, Debug, Default)]
pub struct Grant {
    pub reads: bool,
    pub writes: Vec<Event>,
    pub actions: Vec<String>,
    /// The records within its reach, in the whole app's terms. A line is within reach only if its owner is.
    pub rows: Option<Expr>,
    pub has_own_rows: bool,
    /// These are lines with no permission of their own, so whoever creates their owner may create them with it.
    pub goes_with_owner: bool,
}

impl Grant {
    pub fn readable(&self) -> Option<Cow<'_, Expr>> {
        if self.reads {
            self.rows.as_ref().map(Cow::Borrowed)
        } else {
            Some(Cow::Owned(Expr::Literal(Value::Boolean(false))))
        }
    }

    fn is_seen(&self) -> bool {
        self.reads || self.goes_with_owner || !self.writes.is_empty()
    }
}

pub struct Sight<'a> {
    pub app: &'a App,
    permissions: Vec<Option<&'a Permission>>,
    pub grants: Vec<Grant>,
    pub actions: Vec<String>,
    /// For each object, whether each of its fields is in sight. A hidden object has none.
    pub fields: Vec<Vec<bool>>,
}

impl<'a> Sight<'a> {
    pub fn of(app: &'a App, role: &'a Role) -> Self {
        let mut permissions = vec![None; app.objects.len()];
        role.permissions.iter().for_each(|own| own.object.into_iter().for_each(|id| permissions[id] = Some(own)));
        let mut sight = Self { app, permissions, grants: Vec::new(), actions: Vec::new(), fields: Vec::new() };
        sight.grants = app.objects.iter().map(|object| sight.grant(object, &role.otherwise)).collect();
        sight.fields = app.objects.iter().map(|object| sight.stored_fields(object)).collect();
        for &(object, field) in &app.derived {
            if sight.has(object, field) && !sight.permissions[object].is_some_and(|own| own.shown.contains(&field)) {
                sight.fields[object][field] = sight.has_inputs(&app.objects[object], field);
            }
        }
        let hides_nothing = !sight.hides();
        let runnable = |actions: &[Action], permission: &Permission| {
            let is_open = |action: &&Action| match &permission.actions {
                Actions::None => false,
                Actions::Named(names) => names.contains(&action.name),
                Actions::Every => true,
                Actions::Usual if action.read_only => hides_nothing,
                Actions::Usual => !permission.writes.is_empty(),
            };
            actions.iter().filter(is_open).map(|action| action.name.clone()).collect()
        };
        sight.actions = runnable(&app.actions, &role.otherwise);
        for (object, grant) in app.objects.iter().zip(&mut sight.grants).filter(|(_, grant)| grant.reads) {
            grant.actions = runnable(&object.actions, sight.permissions[object.id].unwrap_or(&role.otherwise));
        }
        sight
    }

    fn grant(&self, object: &Object, otherwise: &Permission) -> Grant {
        let own = self.permissions[object.id];
        let Permission { reads, writes, rows, .. } = own.unwrap_or(otherwise).clone();
        let grant = Grant { reads, writes, has_own_rows: rows.is_some(), rows, ..Grant::default() };
        let Some((link, owner)) = object.owner.and_then(|link| Some((link, object.fields[link].kind.target()?))) else {
            return grant;
        };
        let (owner, above) = (&self.app.objects[owner], self.grant(&self.app.objects[owner], otherwise));
        let lines = owner.lines().find(|lines| lines.object == object.id);
        if own.is_none() && (!above.is_seen() || lines.is_some_and(|lines| self.is_hidden(owner, &lines.name))) {
            return Grant::default();
        }
        let rows = above.rows.map(|rows| rows.through((object.id, link))).into_iter().chain(grant.rows.clone());
        let rows = rows.reduce(|above, own| Expr::And(vec![above, own]));
        let is_open = !lines.is_some_and(|lines| self.is_read_only(owner, &lines.name));
        if own.is_some() {
            return Grant { rows, writes: if is_open { grant.writes } else { Vec::new() }, ..grant };
        }
        let writes = match is_open && above.writes.contains(&Event::Update) {
            true => Event::ALL.into(),
            false => Vec::new(),
        };
        let goes_with_owner = is_open && (above.goes_with_owner || above.writes.contains(&Event::Create));
        Grant { reads: above.reads, writes, rows, goes_with_owner, ..grant }
    }

    fn stored_fields(&self, object: &Object) -> Vec<bool> {
        let is_seen = |field: &crate::Field| match field.kind {
            _ if self.is_hidden(object, &field.name) => false,
            Type::Relations(target) => self.grants[target].is_seen(),
            _ => true,
        };
        object.fields.iter().filter(|_| self.grants[object.id].is_seen()).map(is_seen).collect()
    }

    pub fn has(&self, object: ObjectId, field: FieldId) -> bool {
        self.fields[object].get(field) == Some(&true)
    }

    pub fn is_hidden(&self, object: &Object, member: &str) -> bool {
        self.permissions[object.id].is_some_and(|own| own.hidden.iter().any(|name| name == member))
    }

    pub fn is_read_only(&self, object: &Object, member: &str) -> bool {
        self.permissions[object.id].is_some_and(|own| own.read_only.iter().any(|name| name == member))
    }

    fn hides(&self) -> bool {
        self.fields.iter().flatten().any(|is_seen| !is_seen)
            || self.grants.iter().any(|grant| grant.readable().is_some())
            || self.permissions.iter().flatten().any(|own| !own.hidden.is_empty())
    }

    pub fn is_narrowed(&self) -> bool {
        self.hides() || self.permissions.iter().flatten().any(|own| !own.read_only.is_empty())
    }

    fn has_inputs(&self, object: &Object, field: FieldId) -> bool {
        match &object.fields[field].derived {
            Some(Derived::Formula { expr, .. }) => self.can_judge(expr),
            Some(derived @ Derived::Rollup { children, .. }) => {
                let Children { name, object: child, link, .. } = &object.children[*children];
                !self.is_hidden(object, name)
                    && self.has_every_child(*child, *link)
                    && derived.inputs(object).into_iter().all(|(object, field)| self.has(object, field))
            }
            None => true,
        }
    }

    /// Whether the role sees all that the expression reads, on any record that it sees.
    pub fn can_judge(&self, expr: &Expr) -> bool {
        !expr.has(|part| match part {
            Expr::Field(path) | Expr::Variable(_, path) | Expr::Holds(path, _) => !self.can_follow(path),
            Expr::Any { parent, object, link, .. } => {
                !(self.can_follow(parent) && self.has(*object, *link) && self.has_every_child(*object, *link))
            }
            _ => false,
        })
    }

    fn can_follow(&self, path: &Path) -> bool {
        let leads_into_sight = |pair: &[(ObjectId, FieldId)]| {
            let ((from, link), to) = (pair[0], &self.grants[pair[1].0]);
            to.readable().is_none() || to.reads && self.app.objects[from].owner == Some(link)
        };
        path.steps.iter().all(|&(object, field)| self.has(object, field)) && path.steps.windows(2).all(leads_into_sight)
    }

    fn has_every_child(&self, child: ObjectId, link: FieldId) -> bool {
        let grant = &self.grants[child];
        grant.readable().is_none() || grant.reads && self.app.objects[child].owner == Some(link) && !grant.has_own_rows
    }
}
