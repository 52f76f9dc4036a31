//! Whether a commit would do what its preview showed.
//!
//! It must touch the same records and set the same values, from the same values. Increments compare by their amount.
//! Roll-ups, generated ids and numbers, and the clock may differ.

use std::collections::HashMap;

use docent_model::app::Derived;
use docent_model::definition::Event;
use docent_model::text::json_line;
use docent_model::{App, Json, JsonMap, Type};
use jiff::Timestamp;
use jiff::civil::{Date, DateTime};
use rust_decimal::Decimal;

use super::{Body, Effect};

/// The first way in which `fresh` departs from `shown`, if there is one.
pub fn difference(app: &App, shown: &Body, fresh: &Body) -> Option<String> {
    let losses = |body: &'_ Body| {
        body.data
            .iter()
            .filter(|impact| impact.lost > 0)
            .map(|impact| (impact.name(), impact.digest.clone()))
            .collect::<Vec<_>>()
    };
    if losses(shown) != losses(fresh) {
        return Some("It would delete or alter other values than it showed.".to_owned());
    }
    if let Some((was, is)) = shown.import.as_ref().zip(fresh.import.as_ref()).filter(|(was, is)| was != is) {
        return Some(match was.counts == is.counts {
            true => "Its files, or the records that they change, are no longer as they were.".to_owned(),
            false => format!("It showed: {}. Now it would be: {}.", was.summary(), is.summary()),
        });
    }
    if let Some((was, _)) = shown.subjects.iter().zip(&fresh.subjects).find(|(was, is)| was.digest != is.digest) {
        return Some(format!("It was for {}, which has changed.", was.shown));
    }
    let mut ids = HashMap::new();
    let generated = |body: &'_ Body| -> Vec<(String, String)> {
        body.effects.iter().filter(|e| e.id_was_generated).map(|e| (e.object.clone(), e.id.clone())).collect()
    };
    for (old, new) in generated(shown).into_iter().zip(generated(fresh)).filter(|(old, new)| old.0 == new.0) {
        ids.insert(old, new.1);
    }
    for ((object, old), (_, new)) in numbers(app, shown).into_iter().zip(numbers(app, fresh)) {
        ids.insert((format!("{object} number"), old), new);
    }
    let comparison = Comparison { app, ids, clocks: shown.clock.zip(fresh.clock) };

    let mut unmatched: HashMap<(&str, &str), &Effect> =
        fresh.effects.iter().map(|e| ((&*e.object, &*e.id), e)).collect();
    for old in &shown.effects {
        match unmatched.remove(&(old.object.as_str(), comparison.id_now(&old.object, &old.id))) {
            Some(new) if comparison.same(old, new) => {}
            Some(new) => return Some(format!("It showed: {}. Now it would be: {}.", old.line(app), new.line(app))),
            None if comparison.compared(old).next().is_none() && old.op == Event::Update => {}
            None => return Some(format!("It showed: {}. That would no longer happen.", old.line(app))),
        }
    }
    let mut added = fresh.effects.iter().filter(|new| unmatched.contains_key(&(new.object.as_str(), new.id.as_str())));
    let added = added.find(|new| new.op != Event::Update || comparison.compared(new).next().is_some());
    added.map(|new| format!("Now it would also: {}.", new.line(app)))
}

/// The document numbers that a change gives out, each with its object.
fn numbers<'a>(app: &App, body: &'a Body) -> Vec<(&'a str, String)> {
    let given = |effect: &'a Effect| {
        let numbered =
            effect.names().filter(|name| effect.field(app, name).is_some_and(|field| field.numbering.is_some()));
        numbered
            .filter_map(|name| Some((effect.object.as_str(), side(&effect.after, name).as_str()?.to_owned())))
            .collect::<Vec<_>>()
    };
    body.effects.iter().flat_map(given).collect()
}

struct Comparison<'a> {
    app: &'a App,
    /// From an object and an id that the preview generated, to the id that the commit generated.
    ids: HashMap<(String, String), String>,
    clocks: Option<(Timestamp, Timestamp)>,
}

fn side<'a>(values: &'a Option<JsonMap>, name: &str) -> &'a Json {
    values.as_ref().and_then(|values| values.get(name)).unwrap_or(&Json::Null)
}

impl Comparison<'_> {
    fn id_now<'i>(&'i self, object: &str, id: &'i str) -> &'i str {
        self.ids.get(&(object.to_owned(), id.to_owned())).map_or(id, String::as_str)
    }

    fn compared<'e>(&self, effect: &'e Effect) -> impl Iterator<Item = &'e String> {
        effect.names().filter(move |name| match effect.field(self.app, name).and_then(|field| field.derived.as_ref()) {
            Some(Derived::Rollup { .. }) => false,
            Some(Derived::Formula { rolls_up, .. }) => !rolls_up && effect.increments.is_empty(),
            None => true,
        })
    }

    fn same(&self, old: &Effect, new: &Effect) -> bool {
        let same_field = |name: &String| {
            if old.increments.contains(name) && new.increments.contains(name) {
                return amount(old, name).is_some_and(|shown| amount(new, name) == Some(shown));
            }
            let kind = new.field(self.app, name).map_or(&Type::Text, |field| &field.kind);
            side(&old.before, name) == side(&new.before, name)
                && self.same_value(kind, side(&old.after, name), side(&new.after, name))
        };
        let is_asked = |name: &&String| !old.unasked.contains(name) && !new.unasked.contains(name);
        old.op == new.op && self.compared(old).chain(self.compared(new)).filter(is_asked).all(same_field)
    }

    fn same_value(&self, kind: &Type, old: &Json, new: &Json) -> bool {
        match (kind, old.as_str().zip(new.as_str())) {
            (Type::Relation(object), Some((old, new))) => self.id_now(&self.app.objects[*object].name, old) == new,
            _ if old == new => true,
            (kind, Some((old, new))) if kind.is_time() => self.moved_with_clock(old, new).unwrap_or(false),
            (kind, _) if kind.is_free_text() || kind.is_json() => self.as_of_now(&json_line(old)) == json_line(new),
            _ => false,
        }
    }

    /// Whether a time lies as far from the commit as the previewed one lay from the preview.
    fn moved_with_clock(&self, old: &str, new: &str) -> Option<bool> {
        let (then, now) = self.clocks?;
        if let (Ok(old), Ok(new)) = (old.parse::<Timestamp>(), new.parse::<Timestamp>()) {
            return Some(new.duration_since(old) == now.duration_since(then));
        }
        if let (true, Ok(old), Ok(new)) = (old.contains('T'), old.parse::<DateTime>(), new.parse::<DateTime>()) {
            return Some(new.duration_since(old) == now.duration_since(then));
        }
        let (old, new) = (old.parse::<Date>().ok()?, new.parse::<Date>().ok()?);
        Some(new.duration_since(old) == self.day_of(now).duration_since(self.day_of(then)))
    }

    fn day_of(&self, instant: Timestamp) -> Date {
        self.app.zone.to_datetime(instant).date()
    }

    /// Text from the preview, with the ids and times in it as the commit has them.
    fn as_of_now(&self, text: &str) -> String {
        let ids = self.ids.iter().map(|((_, old), new)| (old.clone(), new.clone()));
        let times = self.clocks.into_iter().flat_map(|(then, now)| {
            [(then.to_string(), now.to_string()), (self.day_of(then).to_string(), self.day_of(now).to_string())]
        });
        let mut swaps: Vec<(String, String)> = ids.chain(times).filter(|(old, _)| text.contains(old)).collect();
        swaps.sort_by_key(|(old, _)| std::cmp::Reverse(old.len()));
        let (mut moved, mut rest) = (String::new(), text);
        while let Some(first) = rest.chars().next() {
            match swaps.iter().find(|(old, _)| rest.starts_with(old)) {
                Some((old, new)) => (moved.push_str(new), rest = &rest[old.len()..]),
                None => (moved.push(first), rest = &rest[first.len_utf8()..]),
            };
        }
        moved
    }
}

fn amount(effect: &Effect, name: &str) -> Option<Decimal> {
    let number = |json: &Json| match json {
        Json::Null => Some(Decimal::ZERO),
        other => docent_model::read_text(other).ok()?.parse::<Decimal>().ok(),
    };
    number(side(&effect.after, name))?.checked_sub(number(side(&effect.before, name))?)
}
