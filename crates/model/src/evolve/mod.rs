//! From an app's definition to its next: which items are the same, what a rename carries into, and what differs.

mod carry;
mod edits;
mod origins;
mod reverse;

use std::sync::Arc;

pub use edits::{Edit, between as edits_between, leading_back};
use indexmap::IndexMap;
pub use reverse::{follow, reverse};

use crate::definition::{self, Migrate};
use crate::{App, FieldId, Json, ObjectId, Problems, Type};

pub struct Evolution {
    pub app: App,
    /// What is stored: without `seed`, `renamedFrom` and `migrate`, which speak only of this one step.
    pub document: Json,
    pub seed: IndexMap<String, Vec<Json>>,
    /// For each of the app's objects.
    pub objects: Vec<Lineage>,
    pub edits: Vec<Edit>,
    /// Names that are gone or changed, and that a script may still use: an object's, or one of its member's.
    pub retired: Vec<(ObjectId, Option<String>)>,
}

/// Where an object and each of its fields come from.
#[derive(Clone, Default)]
pub struct Lineage {
    pub from: Option<ObjectId>,
    pub fields: Vec<(Option<FieldId>, Migrate)>,
}

/// What a source must do to its tables.
pub struct Reshape {
    pub old: Arc<App>,
    pub new: Arc<App>,
    /// For each new object, the old one whose records it keeps.
    pub objects: Vec<Option<Kept>>,
}

pub struct Kept {
    pub from: ObjectId,
    /// For each new field, the old one whose stored values it takes over. Any other starts as its literal default,
    /// if it is among `defaulted`, or else as null.
    pub fields: Vec<Option<FieldId>>,
    pub defaulted: Vec<FieldId>,
    /// The fields that are written record by record, during which they need not be unique.
    pub rewritten: Vec<FieldId>,
}

impl Evolution {
    /// The result can be used only where no problem was added.
    pub fn plan(old: &App, old_document: &Json, mut document: Json, problems: &mut Problems) -> Self {
        definition::App::read(&mut document, problems);
        let origins = origins::Origins::find(old, &mut document, problems);
        let retired = carry::carry(old, old_document, &origins, &mut document, problems);
        Self { retired, ..Self::of(old_document, document, &origins, problems) }
    }

    /// Back to a definition that the app has had, every part of which speaks of the right names already.
    pub fn restore(old: &App, old_document: &Json, mut document: Json, problems: &mut Problems) -> Self {
        let origins = origins::Origins::find(old, &mut document, problems);
        Self::of(old_document, document, &origins, problems)
    }

    fn of(old_document: &Json, mut document: Json, origins: &origins::Origins, problems: &mut Problems) -> Self {
        // Its shape has been reported on.
        let mut written = definition::App::read(&mut document, &mut Problems::default());
        let app = written.compile(problems);
        let lineage = |(object, origin): (&definition::Object, &origins::ObjectOrigin)| {
            let migrations =
                object.relations.iter().map(|r| &r.migrate).chain(object.properties.iter().map(|p| &p.migrate));
            let id = (origin.from.map(|_| crate::app::ID), Migrate::default());
            Lineage {
                from: origin.from,
                fields: [id].into_iter().chain(origin.fields.iter().copied().zip(migrations.cloned())).collect(),
            }
        };
        let objects = written.objects.iter().zip(&origins.objects).map(lineage).collect();
        let edits = edits::between(old_document, &mut document);
        Self { app, document, seed: std::mem::take(&mut written.seed), objects, edits, retired: Vec::new() }
    }

    /// Whether two types, one old and one new, mean the same.
    pub fn is_same_type(objects: &[Lineage], old: &Type, new: &Type) -> bool {
        match (old, new) {
            (Type::Relation(old), Type::Relation(new)) | (Type::Relations(old), Type::Relations(new)) => {
                objects[*new].from == Some(*old)
            }
            (Type::Choice(old), Type::Choice(new)) => old.iter().all(|choice| new.contains(choice)),
            _ => old == new,
        }
    }
}

/// The items under `key`, of which there may be none.
fn items_mut<'a>(parent: &'a mut Json, key: &str) -> impl Iterator<Item = &'a mut Json> + use<'a> {
    parent.get_mut(key).and_then(Json::as_array_mut).into_iter().flatten()
}

fn text<'a>(item: &'a Json, key: &str) -> &'a str {
    item[key].as_str().unwrap_or_default()
}
