//! What goes into the text index.
//!
//! Choices and defaults are left out and matched by value instead. So a change of state costs the index nothing,
//! and nor does a new property with a default, however many records there are.

use docent_model::{Field, Object, Row, Type, Value, text};

const MOST_LETTERS: usize = 64;
/// PostgreSQL's limit is 1 MiB.
const MOST_BYTES: usize = 500_000;

pub fn common(field: &Field) -> impl Iterator<Item = &str> {
    let choices = if let Type::Choice(choices) = &field.kind { &choices[..] } else { &[] };
    choices.iter().map(String::as_str).chain(field.literal_default().filter(|_| choices.is_empty()).map(Value::text))
}

pub fn shortened(word: &str) -> &str {
    let end = (word.len() > MOST_LETTERS).then(|| word.char_indices().nth(MOST_LETTERS));
    end.flatten().map_or(word, |(end, _)| &word[..end])
}

/// The texts of a record that are indexed.
pub fn texts<'a>(object: &'a Object, row: &'a Row) -> impl Iterator<Item = &'a str> {
    let is_rare = |&field: &usize| {
        !row[field].is_null() && !common(&object.fields[field]).any(|value| value == row[field].text())
    };
    object.searched().filter(is_rare).map(|field| row[field].text())
}

pub fn folded(object: &Object, row: &Row) -> String {
    text::fold(&texts(object, row).collect::<Vec<_>>().join(" "))
}

/// The words of a folded text. Repeats do no harm, so they are taken out only where room is short.
pub fn of(folded: &str) -> Vec<&str> {
    let (mut seen, mut bytes) = (std::collections::HashSet::new(), 0);
    let words = text::runs(folded).map(shortened).filter(|word| folded.len() <= MOST_BYTES || seen.insert(*word));
    let fits = |word: &&str| {
        bytes += word.len();
        bytes <= MOST_BYTES
    };
    words.take_while(fits).collect()
}
