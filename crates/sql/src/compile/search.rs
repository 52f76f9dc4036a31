//! `search`: each word is looked for in the text index, and among the common values that the index leaves out.

use docent_model::expr::{Expr, Path};
use docent_model::query::Selection;
use docent_model::{Type, Value};

use super::Compiler;
use crate::dialect::Words;
use crate::native::words;

/// A shorter prefix is likely to be common, so that the first records in order already hold a page of it.
const TELLING_BYTES: usize = 4;

pub fn is_telling(records: &Selection) -> bool {
    records.search.iter().any(|word| word.len() >= TELLING_BYTES)
}

impl Compiler<'_> {
    /// A sort key that is the same for all, and that no index has. Without it PostgreSQL, which can only guess how rare a
    /// prefix is, may read the whole table in order where the text index would find a few records at once.
    pub(super) fn search_first(&self, records: &Selection) -> Option<String> {
        let Words::Within(words) = self.dialect.words() else { return None };
        (is_telling(records) && self.mapping.is_none()).then(|| format!("t0.{words} IS NULL,"))
    }

    pub(super) fn search(&mut self, records: &Selection) -> Vec<String> {
        let object = &self.app.objects[records.object];
        if self.mapping.is_some() {
            let tests = records.search.iter().map(|word| Expr::has_word(object, object.searched(), word));
            return tests.map(|test| self.condition(&test)).collect();
        }
        let (mut conditions, mut indexed) = (Vec::new(), Vec::new());
        for word in records.search.iter().map(|word| words::shortened(word).to_owned()) {
            let mut ways = Vec::new();
            for field in object.searched() {
                let begins = |value: &&str| docent_model::text::words(value).iter().any(|own| own.starts_with(&word));
                let values: Vec<Value> = words::common(&object.fields[field]).filter(begins).map(Value::from).collect();
                ways.extend((!values.is_empty()).then(|| self.one_of(&Expr::Field(Path::to(object, field)), &values)));
            }
            if ways.is_empty() {
                indexed.push(word);
            } else {
                ways.push(self.in_index(records, &[word], None));
                conditions.push(format!("({})", ways.join(" OR ")));
            }
        }
        let enough = self.enough_matches.filter(|_| conditions.is_empty());
        conditions.extend((!indexed.is_empty()).then(|| self.in_index(records, &indexed, enough)));
        conditions
    }

    fn in_index(&mut self, records: &Selection, words: &[String], enough: Option<usize>) -> String {
        self.bind(&Value::Text(self.dialect.search_pattern(words)), &Type::Text);
        self.dialect.search(self.app, &self.app.objects[records.object], self.parameters.len(), enough)
    }
}
