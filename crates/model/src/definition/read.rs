//! Reading a document into the definition's types. Keys and plain values are put into their proper form as it goes,
//! and every fault is kept with its place.

use heck::ToLowerCamelCase;
use indexmap::IndexMap;

use crate::names::{self, Notes};
use crate::{Json, JsonMap, Problems, expected, read_boolean, read_text};

pub trait Read: Default {
    /// Whether `{NAME: {…}}` can stand for a list of these.
    const IS_NAMED: bool = false;

    fn read(json: &mut Json, place: &str, problems: &mut Problems) -> Self;
}

impl Read for Json {
    fn read(json: &mut Json, _: &str, _: &mut Problems) -> Self {
        json.clone()
    }
}

impl Read for String {
    fn read(json: &mut Json, place: &str, problems: &mut Problems) -> Self {
        let text = json.as_bool().map_or_else(|| read_text(json).map(String::from), |flag| Ok(flag.to_string()));
        let text = text.and_then(|text| crate::Type::Text.fit(text.as_str().into()).map(|_| text));
        problems.keep(place, text).inspect(|text| *json = text.as_str().into()).unwrap_or_default()
    }
}

impl Read for bool {
    fn read(json: &mut Json, place: &str, problems: &mut Problems) -> Self {
        problems.keep(place, read_boolean(json)).inspect(|flag| *json = (*flag).into()).unwrap_or_default()
    }
}

impl Read for u32 {
    fn read(json: &mut Json, place: &str, problems: &mut Problems) -> Self {
        let number = read_text(json).ok().and_then(|text| text.trim().trim_end_matches(".0").parse::<u32>().ok());
        let number = problems.keep(place, number.ok_or_else(|| expected("a whole number from 0 up", json)));
        number.inspect(|number| *json = (*number).into()).unwrap_or_default()
    }
}

impl<T: Read> Read for Option<T> {
    fn read(json: &mut Json, place: &str, problems: &mut Problems) -> Self {
        Some(T::read(json, place, problems))
    }
}

impl<T: Read> Read for Vec<T> {
    fn read(json: &mut Json, place: &str, problems: &mut Problems) -> Self {
        let mut items = match json.take() {
            Json::Array(items) => items,
            Json::Object(named) if T::IS_NAMED && named.values().all(Json::is_object) => {
                let with_name = |(name, keys): (String, Json)| {
                    let keys = keys.as_object().cloned().unwrap_or_default();
                    Json::Object([("name".to_owned(), name.into())].into_iter().chain(keys).collect())
                };
                named.into_iter().map(with_name).collect()
            }
            one => vec![one],
        };
        let read =
            |(index, item): (usize, &mut Json)| match item.get("name").and_then(Json::as_str).filter(|_| T::IS_NAMED) {
                Some(name) => {
                    let place = format!("{place}.{name}");
                    T::read(item, &place, problems)
                }
                None => T::read(item, &format!("{place}[{index}]"), problems),
            };
        let read = items.iter_mut().enumerate().map(read).collect();
        *json = Json::Array(items);
        read
    }
}

impl<T: Read> Read for IndexMap<String, T> {
    fn read(json: &mut Json, place: &str, problems: &mut Problems) -> Self {
        let Some(map) = json.as_object_mut() else {
            problems.push(expected("an object", json).at(place));
            return Self::new();
        };
        map.iter_mut().map(|(key, item)| (key.clone(), T::read(item, &format!("{place}.{key}"), problems))).collect()
    }
}

/// One of a few words.
pub fn word<T: Copy + Default>(words: &[(&str, T)], json: &mut Json, place: &str, problems: &mut Problems) -> T {
    let spellings = words.iter().map(|(word, _)| *word);
    let word = read_text(json).and_then(|given| names::pick("value", &given, spellings, &mut Notes::default()));
    let word = problems.keep(place, word).inspect(|word| *json = (*word).into());
    words.iter().find(|(known, _)| Some(*known) == word).map(|(_, meaning)| *meaning).unwrap_or_default()
}

/// A field of a definition's type, as its key is written.
fn key_of(field: &str) -> String {
    field.trim_start_matches("r#").to_lower_camel_case()
}

/// Hands each key's value to `read`, with the one of `fields` that it is for. A null is as good as no key.
pub fn keys(
    fields: &[&'static str],
    json: &mut Json,
    place: &str,
    problems: &mut Problems,
    mut read: impl FnMut(&'static str, &mut Json, &str, &mut Problems),
) {
    let given = match json.take() {
        Json::Object(given) => given,
        Json::String(name) if fields[0] == "name" => JsonMap::from_iter([("name".to_owned(), name.into())]),
        other => {
            problems.push(expected("an object", &other).at(place));
            JsonMap::new()
        }
    };
    let letters = |name: &str| {
        name.trim_start_matches("r#")
            .bytes()
            .filter(u8::is_ascii_alphanumeric)
            .map(|b| b.to_ascii_lowercase())
            .collect::<Vec<_>>()
    };
    let mut proper = JsonMap::new();
    for (key, mut value) in given.into_iter().filter(|(_, value)| !value.is_null()) {
        let at = |key: &str| if place.is_empty() { key.to_owned() } else { format!("{place}.{key}") };
        let exact = fields.iter().find(|field| field.trim_start_matches("r#") == key);
        match exact.or_else(|| fields.iter().find(|field| letters(field) == letters(&key))) {
            Some(field) => {
                let key = key_of(field);
                read(field, &mut value, &at(&key), problems);
                if proper.insert(key.clone(), value).is_some() {
                    problems.add(&at(&key), "This is given twice, under different spellings.");
                }
            }
            None => problems.push(names::unknown("key", &key, fields.iter().map(|field| key_of(field))).at(&at(&key))),
        }
    }
    *json = Json::Object(proper);
}
