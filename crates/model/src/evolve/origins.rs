//! Which item of the old definition each item of the new one is.

use super::{items_mut, text};
use crate::names::{self, Named};
use crate::routine::Kind;
use crate::{App, FieldId, Json, ObjectId, Problems};

pub struct Origins {
    pub modules: Vec<Option<usize>>,
    pub objects: Vec<ObjectOrigin>,
}

pub struct ObjectOrigin {
    pub from: Option<ObjectId>,
    /// For the relations, then the properties.
    pub fields: Vec<Option<FieldId>>,
    pub actions: Vec<Option<usize>>,
}

impl Origins {
    /// Leaves `renamedFrom` on exactly the items whose names have changed, with the old name as it was spelt.
    pub fn find(old: &App, document: &mut Json, problems: &mut Problems) -> Self {
        let modules = pair(document, &["modules"], &old.modules, "", problems);
        pair(document, &["actions"], &old.actions, "", problems);
        pair(document, &["pages"], &old.pages, "", problems);
        pair(document, &["roles"], old.own_roles(), "", problems);
        pair(document, &["suggestions"], &old.suggestions, "", problems);
        for kind in Kind::ALL {
            let routines: Vec<_> = old.routines.iter().filter(|routine| routine.kind == kind).collect();
            pair(document, &[kind.list()], &routines, "", problems);
        }
        let objects = pair(document, &["objects"], &old.objects, "", problems);
        let origin = |(object, from): (&mut Json, Option<ObjectId>)| {
            let (fields, actions) =
                from.map(|from| (&old.objects[from].fields[1..], &old.objects[from].actions[..])).unwrap_or_default();
            let place = format!("objects.{}.", text(object, "name"));
            let fields = pair(object, &["relations", "properties"], fields, &place, problems);
            let fields = fields.into_iter().map(|field| field.map(|index| index + 1)).collect();
            ObjectOrigin { from, fields, actions: pair(object, &["actions"], actions, &place, problems) }
        };
        Self { modules, objects: items_mut(document, "objects").zip(objects).map(origin).collect() }
    }
}

/// For each item under `lists`, its index among `old`.
fn pair<T: Named>(
    parent: &mut Json,
    lists: &[&str],
    old: &[T],
    place: &str,
    problems: &mut Problems,
) -> Vec<Option<usize>> {
    let keys: Vec<String> = old.iter().map(|item| names::key(item.name())).collect();
    let index_of = |name: &str| Some(names::key(name)).and_then(|wanted| keys.iter().position(|key| *key == wanted));
    let mut wishes = Vec::new();
    for list in lists {
        wishes.extend(
            items_mut(parent, list)
                .map(|item| (list, text(item, "name").to_owned(), text(item, "renamedFrom").to_owned())),
        );
    }
    // A rename has the first claim, so that another item can take the old name at once.
    let mut claims: Vec<Option<usize>> = wishes.iter().map(|(.., from)| index_of(from)).collect();
    for (position, (list, name, from)) in wishes.iter().enumerate() {
        let at = format!("{place}{list}.{name}.renamedFrom");
        match claims[position] {
            Some(claim) if claims[..position].contains(&Some(claim)) => {
                problems.add(&at, format!("{from} is renamed twice."))
            }
            Some(_) => {}
            None => {
                claims[position] = index_of(name).filter(|index| !claims.contains(&Some(*index)));
                // A rename that has been made already, or that belongs to an app's past, does no harm.
                if claims[position].is_none() && !from.is_empty() && !old.is_empty() {
                    problems.push(names::unknown("name here", from, old.iter()).at(&at));
                }
            }
        }
    }
    let mut origins = claims.iter();
    for list in lists {
        for (item, claim) in items_mut(parent, list).zip(&mut origins) {
            match claim.map(|index| old[index].name()).filter(|was| *was != text(item, "name")) {
                Some(was) => item["renamedFrom"] = was.into(),
                None => _ = item.as_object_mut().map(|keys| keys.shift_remove("renamedFrom")),
            }
        }
    }
    claims
}
