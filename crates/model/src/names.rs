//! Reading a name as a model sent it: another case, other underscores, singular or plural, an alias.

use crate::text::{fold, list, list_up_to, plural, quote, token};
use crate::{Code, Error, Result};

pub trait Named {
    fn name(&self) -> &str;

    fn aliases(&self) -> impl Iterator<Item = &str> {
        std::iter::empty()
    }
}

impl<T: Named> Named for &T {
    fn name(&self) -> &str {
        T::name(self)
    }

    fn aliases(&self) -> impl Iterator<Item = &str> {
        T::aliases(self)
    }
}

impl Named for String {
    fn name(&self) -> &str {
        self
    }
}

impl Named for &str {
    fn name(&self) -> &str {
        self
    }
}

/// What a result says about how its call was read.
#[derive(Clone, Debug, Default, serde::Serialize, serde::Deserialize)]
pub struct Notes(Vec<String>);

impl Notes {
    const MOST: usize = 12;

    pub fn add(&mut self, note: String) {
        if self.0.len() > Self::MOST || self.0.contains(&note) {
            return;
        }
        self.0.push(if self.0.len() < Self::MOST { note } else { "Further notes are left out.".to_owned() });
    }

    pub fn read_as(&mut self, given: &str, meant: &str) {
        if given != meant {
            self.add(format!("Read {} as {}.", quote(given), token(meant)));
        }
    }

    pub fn append(&mut self, other: Notes) {
        other.0.into_iter().for_each(|note| self.add(note));
    }
}

impl std::ops::Deref for Notes {
    type Target = Vec<String>;

    fn deref(&self) -> &Vec<String> {
        &self.0
    }
}

/// What is left of a name without case, accents and separators.
pub fn key(name: &str) -> String {
    let mut key = fold(name);
    key.retain(|c| !matches!(c, '_' | '-') && !c.is_whitespace());
    key
}

/// The item that `given` means, if any. A closer reading wins; two equally close ones are an error.
pub fn find<T: Named>(given: &str, items: impl Iterator<Item = T> + Clone) -> Result<Option<T>> {
    if let Some(exact) = items.clone().find(|item| item.name() == given) {
        return Ok(Some(exact));
    }
    let wanted = key(given);
    let wanted_plural = plural(&wanted);
    let same = |name: &str| key(name) == wanted;
    let inflected = |name: &str| {
        let name = key(name);
        name == wanted_plural || plural(&name) == wanted
    };
    let readings: [&dyn Fn(&T) -> bool; 3] = [&|item| same(item.name()), &|item| item.aliases().any(same), &|item| {
        inflected(item.name()) || item.aliases().any(inflected)
    }];
    for reading in readings {
        let mut found: Vec<T> = items.clone().filter(reading).collect();
        if found.len() > 1 {
            let message = format!("{} could mean: {}. Send one.", quote(given), list(found.iter().map(T::name)));
            return Err(Error::new(Code::Ambiguous, message));
        }
        if let Some(item) = found.pop() {
            return Ok(Some(item));
        }
    }
    Ok(None)
}

/// As [`find`], but a miss is an error and a loose reading is noted. `what` is like `field of order`.
pub fn pick<T: Named>(what: &str, given: &str, items: impl Iterator<Item = T> + Clone, notes: &mut Notes) -> Result<T> {
    let item = find(given, items.clone())?.ok_or_else(|| unknown(what, given, items))?;
    notes.read_as(given, item.name());
    Ok(item)
}

const MOST_SUGGESTIBLE: usize = 2000;

/// The error for a name that fits nothing, with the nearest names and the valid ones.
pub fn unknown<T: Named>(what: &str, given: &str, items: impl Iterator<Item = T>) -> Error {
    let items: Vec<T> = items.collect();
    let hint = match nearest(given, &items) {
        near if near.is_empty() => String::new(),
        near => format!(" Did you mean {}?", near.join(" or ")),
    };
    let valid = list_up_to(items.iter().map(|item| token(item.name())), 40);
    let mut error = Error::invalid(format!("{} is not a known {what}.{hint} Valid: {valid}.", quote(given)));
    let is_suggestible = hint.is_empty() && given.len() < 100 && items.len() <= MOST_SUGGESTIBLE;
    error.unknown =
        is_suggestible.then(|| (given.to_owned(), items.iter().map(|item| item.name().to_owned()).collect()));
    error
}

/// The [`likeness`] from which a name is worth suggesting.
pub const ALIKE: f64 = 0.55;

/// From 0 to 1.
pub fn likeness(a: &str, b: &str) -> f64 {
    let [a, b] = [a, b].map(|name| key(&name.chars().take(64).collect::<String>()));
    let nested = a.len().min(b.len()) > 2 && (a.contains(&b) || b.contains(&a));
    strsim::normalized_damerau_levenshtein(&a, &b).max(if nested { 0.6 } else { 0.0 })
}

/// Up to three names that look like `given`, the closest first.
pub fn nearest<'a, T: Named>(given: &str, items: &'a [T]) -> Vec<&'a str> {
    let likeness = |name: &str| likeness(given, name);
    let mut scored: Vec<(f64, &str)> = (items.iter())
        .map(|item| (item.aliases().map(likeness).fold(likeness(item.name()), f64::max), item.name()))
        .filter(|(score, _)| *score >= ALIKE)
        .collect();
    scored.sort_by(|a, b| b.0.total_cmp(&a.0));
    let best = scored.first().map_or(0.0, |(score, _)| *score);
    scored.into_iter().take_while(|(score, _)| *score > best - 0.1).take(3).map(|(_, name)| name).collect()
}
