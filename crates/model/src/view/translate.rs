//! Putting paths and expressions of one app into the terms of another, where it has all that they name.

use super::sight::Sight;
use crate::expr::{Expr, Path};
use crate::query::{Metric, Sort};
use crate::{App, Error, FieldId, ObjectId, Type};

/// The other app's id for each object and field.
#[derive(Default)]
pub struct Ids {
    pub objects: Vec<Option<ObjectId>>,
    pub fields: Vec<Vec<Option<FieldId>>>,
}

impl Ids {
    /// From the whole app to what is in sight, and back.
    pub fn both_ways(sight: &Sight) -> (Self, Self) {
        let (mut inward, mut outward) = (Self::default(), Self::default());
        for (object, fields) in sight.fields.iter().enumerate() {
            let seen: Vec<FieldId> = (0..fields.len()).filter(|&field| fields[field]).collect();
            inward.objects.push((!seen.is_empty()).then_some(outward.objects.len()));
            inward.fields.push((0..fields.len()).map(|field| seen.binary_search(&field).ok()).collect());
            if !seen.is_empty() {
                outward.objects.push(Some(object));
                outward.fields.push(seen.into_iter().map(Some).collect());
            }
        }
        (inward, outward)
    }

    pub fn field(&self, object: ObjectId, field: FieldId) -> Option<FieldId> {
        *self.fields[object].get(field)?
    }

    pub fn has(&self, object: ObjectId, field: FieldId) -> bool {
        self.field(object, field).is_some()
    }

    /// A relation to an object that is not there is left with its bare id.
    pub fn kind(&self, kind: &Type) -> Type {
        match kind {
            Type::Relation(object) => self.objects[*object].map_or(Type::Id, Type::Relation),
            Type::Relations(object) => self.objects[*object].map_or(Type::Json, Type::Relations),
            other => other.clone(),
        }
    }
}

pub struct Translator<'a> {
    ids: &'a Ids,
    into: &'a App,
    /// The other app's objects that have been named so far.
    pub reached: Vec<ObjectId>,
}

impl<'a> Translator<'a> {
    pub fn new(ids: &'a Ids, into: &'a App) -> Self {
        Self { ids, into, reached: Vec::new() }
    }

    pub fn reach(&mut self, object: ObjectId) {
        if !self.reached.contains(&object) {
            self.reached.push(object);
        }
    }

    fn step(&mut self, (object, field): (ObjectId, FieldId)) -> Option<(ObjectId, FieldId)> {
        self.ids.objects[object].zip(self.ids.field(object, field)).inspect(|(object, _)| self.reach(*object))
    }

    pub fn path(&mut self, path: &Path) -> Option<Path> {
        let steps: Vec<_> = path.steps.iter().map(|step| self.step(*step)).collect::<Option<_>>()?;
        let last = steps.last().map(|&(object, field)| self.into.objects[object].fields[field].kind.clone());
        Some(Path { scope: path.scope, kind: last.unwrap_or_else(|| self.ids.kind(&path.kind)), steps })
    }

    pub fn sort(&mut self, sort: &Sort) -> Option<Sort> {
        Some(Sort { path: self.path(&sort.path)?, descending: sort.descending })
    }

    pub fn metric(&self, object: ObjectId, metric: Metric) -> Option<Metric> {
        match metric {
            Metric::Count => Some(Metric::Count),
            Metric::Sum(field) => self.ids.field(object, field).map(Metric::Sum),
            Metric::Min(field) => self.ids.field(object, field).map(Metric::Min),
            Metric::Max(field) => self.ids.field(object, field).map(Metric::Max),
        }
    }

    pub fn expr(&mut self, expr: &Expr) -> Option<Expr> {
        let (mut translated, lacking) = (expr.clone(), || Error::internal("the other app lacks it"));
        let done = translated.rewrite(&mut |part| {
            if let Some(path) = part.path_mut() {
                *path = self.path(path).ok_or_else(lacking)?;
            }
            match part {
                Expr::Any { object, link, .. } | Expr::Over { object, link, .. } => {
                    (*object, *link) = self.step((*object, *link)).ok_or_else(lacking)?
                }
                Expr::Call(_, _, kind) => *kind = self.ids.kind(kind),
                _ => {}
            }
            Ok(())
        });
        done.ok().map(|()| translated)
    }
}
