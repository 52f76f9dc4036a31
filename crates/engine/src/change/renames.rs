//! The names that an app's objects and fields have had, so that an old change can be read in today's terms.
//!
//! What is deleted is renamed to something that no definition can use, and an undo renames it back.

use std::collections::HashMap;
use std::ops::Range;

use docent_model::{Error, JsonMap, Result};
use docent_source::Books;
use serde::{Deserialize, Serialize};

use super::Body;

type Names = HashMap<String, String>;

/// What one change to a definition did.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Renaming {
    pub objects: Names,
    /// By the old name of their object.
    pub fields: HashMap<String, Names>,
    /// Set to the change's id where it made a new app, which has no claim on the past of an earlier one of that name.
    pub founds: Option<i64>,
}

impl Renaming {
    pub fn is_empty(&self) -> bool {
        self.objects.is_empty() && self.fields.is_empty() && self.founds.is_none()
    }
}

/// Each with the audit entry of its change, the oldest first.
#[derive(Default)]
pub struct Renames(Vec<(i64, Renaming)>);

impl Renames {
    pub fn of(books: &dyn Books, app: &str) -> Result<Self> {
        let read = |(entry, body): (i64, String)| Ok((entry, serde_json::from_str(&body).map_err(Error::internal)?));
        books.renames(app)?.into_iter().map(read).collect::<Result<_>>().map(Self)
    }

    /// Whether the change was made to an earlier app of this name.
    pub fn is_of_earlier_app(&self, change: i64) -> bool {
        self.0.iter().any(|(_, renaming)| renaming.founds.is_some_and(|founding| change < founding))
    }

    /// Puts today's names into a change that was committed with that audit entry.
    pub fn update(&self, entry: i64, body: &mut Body) {
        for (_, Renaming { objects, fields, .. }) in self.0.iter().filter(|(later, _)| *later > entry) {
            let rename =
                |name: &mut String, names: &Names| names.get(name).inspect(|new| name.clone_from(new)).map(drop);
            for effect in body.effects.iter_mut().filter(|effect| !effect.is_schema) {
                if let Some(names) = fields.get(&effect.object) {
                    for values in [&mut effect.before, &mut effect.after].into_iter().flatten() {
                        let renamed = |(name, value)| (names.get(&name).cloned().unwrap_or(name), value);
                        *values = std::mem::take(values).into_iter().map(renamed).collect::<JsonMap>();
                    }
                    effect.increments.iter_mut().for_each(|name| _ = rename(name, names));
                }
                rename(&mut effect.object, objects);
            }
            for need in &mut body.needs {
                let Some(object) = &mut need.object else { continue };
                fields.get(object).inspect(|names| need.fields.iter_mut().for_each(|name| _ = rename(name, names)));
                rename(object, objects);
            }
            let compensated = body.compensations.iter_mut().filter_map(|compensation| compensation.object.as_mut());
            let held = body.holds.iter_mut().map(|hold| &mut hold.object);
            compensated.chain(held).for_each(|object| _ = rename(object, objects));
        }
    }

    /// The names that an object has had, each with the audit entries from that time, the latest first.
    pub fn spans(&self, object: &str) -> Vec<(String, Range<i64>)> {
        let (mut spans, mut name, mut until) = (Vec::new(), object, i64::MAX);
        for (entry, Renaming { objects, .. }) in self.0.iter().rev() {
            let former = objects.iter().find(|(_, new)| *new == name).map(|(old, _)| old.as_str());
            if former.is_some() || objects.contains_key(name) {
                spans.push((name.to_owned(), *entry..until));
                // With no former name, it is another object that went by this one before.
                let Some(former) = former else { return spans };
                (name, until) = (former, *entry);
            }
        }
        spans.push((name.to_owned(), 0..until));
        spans
    }
}
