//! Puts the records and the numbers that a request gives into the call of one of its hits.

use docent_model::app::{Children, ID, Operation};
use docent_model::definition::Event;
use docent_model::{Error, Field, Json, JsonMap, Object, Result, Row, Type, naming};
use rust_decimal::Decimal;
use serde_json::json;

use super::mentions::{MOST_SPLIT, Mention};
use super::numbers::{only, spelt_out};
use super::request::{Intent, Verb};
use super::tasks::{Runs, Task};
use crate::answer::Input;
use crate::read::Desk;
use crate::retrieval::stems;

/// The records that some words single out, one for each relation.
#[derive(Default)]
pub struct Related {
    /// By the relation's name.
    pub ids: JsonMap,
    naming: Vec<String>,
}

fn naming_of(object: &Object, row: &Row) -> Vec<String> {
    stems(&format!("{} {}", row[ID].text(), row[object.label].text()))
}

/// A word that is no plural keeps its case, since it may be an id.
fn singular(word: &str) -> String {
    let lower = word.to_lowercase();
    Some(naming::singular(&lower)).filter(|one| *one != lower).unwrap_or_else(|| word.to_owned())
}

fn is_number(input: &Input) -> bool {
    !input.list && matches!(input.kind.as_str(), "decimal" | "integer" | "float")
}

/// The number as that input takes it, if it does.
fn typed(input: &Input, number: Decimal) -> Option<Json> {
    match input.kind.as_str() {
        "integer" => i64::try_from(number).ok().filter(|_| number.is_integer()).map(Json::from),
        _ => is_number(input).then(|| number.to_string().into()),
    }
}

impl Related {
    pub fn find(desk: &Desk, object: &Object, words: &[&str]) -> Result<Self> {
        let mut related = Self::default();
        let relations = desk.telling_relations(object).filter(|(field, _)| matches!(field.kind, Type::Relation(_)));
        for (field, target) in relations {
            if let Some(row) = Mention::find(desk, target, words)?.and_then(|mention| mention.only) {
                related.ids.insert(field.name.clone(), row[ID].to_json());
                related.naming.extend(naming_of(target, &row));
            }
        }
        Ok(related)
    }

    /// The words that are left when each word of these records' names is taken out once.
    fn leave<'w>(&self, words: &[&'w str]) -> Vec<&'w str> {
        let mut unspent: Vec<&String> = self.naming.iter().collect();
        let mut spend = |stem: &String| unspent.iter().position(|own| *own == stem).map(|at| unspent.remove(at));
        words.iter().copied().filter(|word| !stems(word).iter().all(|stem| spend(stem).is_some())).collect()
    }
}

/// For "five of the red widget": the name of the task's lines, and one line of that many of the record.
pub fn line(
    desk: &Desk,
    (object, task): (&Object, &Task),
    intent: &Intent,
    (rest, head): (&[&str], &Related),
) -> Result<Option<(String, Json)>> {
    let with_input =
        |lines: &'_ Children| Some((lines.object, task.inputs.iter().find(|input| input.name == lines.name)?));
    let is_one_thing = intent.numbers.may_count_one_thing();
    let Some((child, lines)) = object.lines().find_map(with_input).filter(|_| is_one_thing) else { return Ok(None) };
    let singulars: Vec<String> = head.leave(rest).into_iter().map(singular).collect();
    let (child, rest): (_, Vec<&str>) = (&desk.app().objects[child], singulars.iter().map(String::as_str).collect());
    let find = |words: &[&str]| {
        let mut found = Related::find(desk, child, words)?;
        found.ids.retain(|name, _| lines.fields.iter().any(|field| field.name == *name));
        Ok::<_, Error>(found)
    };
    let mut line = find(&rest)?;
    let missing = only(lines.fields.iter().filter(|field| field.required && !line.ids.contains_key(&field.name)));
    let Some(amount) = missing.filter(|_| !line.ids.is_empty()) else { return Ok(None) };
    // "5 of product P-1" names the record by its relation first.
    let record: Vec<String> = line.ids.keys().flat_map(|name| stems(name)).chain(line.naming.clone()).collect();
    let count = intent.numbers.count(amount, &[&head.naming[..], &line.naming].concat(), &record);
    let Some(count) = count.and_then(|count| typed(amount, count)) else { return Ok(None) };
    // Commas may part a list of things, of which one line would be only a part.
    let mut others = line.leave(&rest);
    others.retain(|word| intent.numbers.has_comma && spelt_out(&word.to_lowercase()).is_none());
    for others in others.chunks(MOST_SPLIT) {
        if !find(others)?.ids.is_empty() {
            return Ok(None);
        }
    }
    line.ids.insert(amount.name.clone(), count);
    Ok(Some((lines.name.clone(), json!([line.ids]))))
}

/// The one value that the request gives a task on that record, under the name of its input.
pub fn value(task: &Task, intent: &Intent, object: &Object, row: &Row) -> Option<(String, Json)> {
    let (numbers, naming) = (&intent.numbers, naming_of(object, row));
    let input = only(task.values()).or_else(|| only(task.values().filter(|input| numbers.mentions(input))))?;
    let is_rival = |field: &Field| field.kind.is_number() && field.name != input.name && numbers.mentions(field);
    let number = match task.runs {
        // A page's one field is not meant where the request speaks of another.
        Runs::Object(Operation::Write(Event::Update)) if object.fields.iter().any(is_rival) => None,
        Runs::Object(Operation::Write(Event::Update)) => {
            numbers.new_value(input, &naming, intent.verbs.iter().any(|verb| *verb != Verb::Find))
        }
        // Only a whole number says how many. Any other, such as a rate, must be given by its name.
        _ => numbers.count(input, &naming, if input.kind == "integer" { &naming } else { &[] }),
    };
    Some((input.name.clone(), typed(input, number?)?))
}
