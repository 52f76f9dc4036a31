//! Finding the record that a caller means: by its id, or by a label that only it has.

use docent_model::app::ID;
use docent_model::expr::{Comparison, Expr, Function, Path};
use docent_model::names::{self, Notes};
use docent_model::query::{Select, Selection};
use docent_model::text::{fold, list_up_to, quote, words};
use docent_model::{Call, Code, Error, FieldId, Object, Result, Row, Type, Value};
use serde_json::json;

use super::Desk;
use crate::screens::links;

const MOST_SUGGESTED: usize = 5;
const MOST_COMPARED: usize = 100;
const MOST_WORDS: usize = 16;

pub(super) fn folded_equals(path: Path, text: &str) -> Expr {
    let folded = Expr::Call(Function::Fold, vec![Expr::Field(path)], Type::Text);
    Expr::compare(Comparison::Eq, folded, Expr::Literal(Value::Text(fold(text))))
}

/// The records with words that begin as the text's first words do, as far as that many letters.
pub(super) fn beginning_like(object: &Object, text: &str, letters: usize) -> Option<Selection> {
    let search: Vec<String> =
        words(text).iter().take(MOST_WORDS).map(|word| word.chars().take(letters).collect()).collect();
    (!search.is_empty()).then(|| Selection { search, ..Selection::new(object, None) })
}

impl Desk {
    pub fn get(&self, object: &Object, id: &str) -> Result<Option<Row>> {
        Ok(self.rows(Selection::by(object, ID, id), 1)?.pop())
    }

    pub fn rows(&self, records: Selection, most: usize) -> Result<Vec<Row>> {
        Ok(self.select(&Select::records(records, most))?.rows)
    }

    /// Every one of the records. More than `most` is an error, never a part of them.
    pub fn all(&self, select: Select) -> Result<Vec<Row>> {
        let page = self.select(&select)?;
        if page.next.is_some() {
            let records = self.app().objects[select.from.object].counted(select.limit as u64);
            return Err(Error::new(
                Code::TooLarge,
                format!("This reaches more than {records}. Do it in smaller steps."),
            ));
        }
        Ok(page.rows)
    }

    pub fn find(&self, object: &Object, given: &str, notes: &mut Notes) -> Result<Row> {
        if let Some(row) = self.identify(object, given, notes)? {
            return Ok(row);
        }
        Err(Error::new(Code::NotFound, self.missing(object, given)?).then(links::open(links::list(self.app(), object))))
    }

    fn missing(&self, object: &Object, given: &str) -> Result<String> {
        let known_by =
            if object.label == ID { "id".to_owned() } else { format!("id or {}", object.fields[object.label].name) };
        let nearest = match &self.if_in_reach(self.similar(object, given))?[..] {
            [] => String::new(),
            rows => format!(" Nearest: {}.", list_up_to(rows.iter().map(|row| object.mention(row)), MOST_SUGGESTED)),
        };
        Ok(format!("No {} has the {known_by} {}.{nearest}", object.noun(), quote(given)))
    }

    /// The record with that id, or else the only one with that id or label in any case.
    pub fn identify(&self, object: &Object, given: &str, notes: &mut Notes) -> Result<Option<Row>> {
        if let Some(row) = self.get(object, given)? {
            return Ok(Some(row));
        }
        let is_given = |field: FieldId| folded_equals(Path::to(object, field), given.trim());
        let named = Selection::new(object, Expr::Or(vec![is_given(ID), is_given(object.label)])).searching(given);
        let mut rows = self.rows(named.clone(), MOST_SUGGESTED)?;
        if rows.len() > 1 {
            let (count, some) = (object.counted(self.count(&named)?), rows.iter().map(|row| object.mention(row)));
            let message =
                format!("{} fits {count}, such as {}. Send an id.", quote(given), list_up_to(some, MOST_SUGGESTED));
            let arguments =
                json!({"path": links::list(self.app(), object), "parameters": {"search": named.search.join(" ")}});
            return Err(Error::new(Code::Ambiguous, message).then(Call::new("render_screen", arguments)));
        }
        rows.iter().for_each(|row| notes.read_as(given, row[ID].text()));
        Ok(rows.pop())
    }

    /// The record with that running number or, among those whose words begin like the given ones, the closest.
    fn similar(&self, object: &Object, given: &str) -> Result<Vec<Row>> {
        let number = given.rsplit(|c: char| !c.is_ascii_digit()).next().and_then(|digits| digits.parse().ok());
        if let Some(row) = number.map(|number| self.get(object, &object.id_format.id(number))).transpose()?.flatten() {
            return Ok(vec![row]);
        }
        let mut rows = Vec::new();
        for records in [3, 1].into_iter().filter_map(|letters| beginning_like(object, given, letters)) {
            if rows.is_empty() {
                rows = self.rows(records, MOST_COMPARED)?;
            }
        }
        let likeness =
            |row: &Row| names::likeness(given, row[ID].text()).max(names::likeness(given, row[object.label].text()));
        let mut scored: Vec<(f64, Row)> =
            rows.into_iter().map(|row| (likeness(&row), row)).filter(|(score, _)| *score >= names::ALIKE).collect();
        scored.sort_by(|a, b| b.0.total_cmp(&a.0));
        Ok(scored.into_iter().take(MOST_SUGGESTED).map(|(_, row)| row).collect())
    }

    /// Lets a filter name a related record by its label, which would otherwise match nothing in silence.
    pub fn resolve_labels(&self, filter: &mut Expr, notes: &mut Notes) -> Result<()> {
        filter.rewrite(&mut |part| {
            let (path, values) = match part {
                Expr::Compare(Comparison::Eq | Comparison::Ne, subject, other) => match (&**subject, &mut **other) {
                    (Expr::Field(path), Expr::Literal(value)) => (path, std::slice::from_mut(value)),
                    _ => return Ok(()),
                },
                Expr::In(subject, values) => match &**subject {
                    Expr::Field(path) => (path, &mut values[..]),
                    _ => return Ok(()),
                },
                Expr::Holds(path, id) => match &mut **id {
                    Expr::Literal(value) => (&*path, std::slice::from_mut(value)),
                    _ => return Ok(()),
                },
                _ => return Ok(()),
            };
            let Some(object) = path.identifies().map(|object| &self.app().objects[object]) else { return Ok(()) };
            for value in values.iter_mut().filter(|value| !value.is_null()) {
                match self.identify(object, value.text(), notes)? {
                    Some(mut row) => *value = row.swap_remove(ID),
                    None => notes.add(self.missing(object, value.text())?),
                }
            }
            Ok(())
        })
    }
}
