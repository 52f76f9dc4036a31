//! The effects of a change that has too many to hold. They are kept in parts, for as long as it can be undone.

use docent_model::{Code, Error, Json, Result};
use docent_source::{Books, Ledger};
use indexmap::IndexMap;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::{Body, Effect, Renames};

#[derive(Clone, Serialize, Deserialize)]
pub struct Overflow {
    archive: String,
    pub parts: i64,
    pub until: Timestamp,
    /// How many effects there are.
    pub records: u64,
}

/// Effects that can be taken back together, once those of the later parts have been.
#[derive(Default, Serialize, Deserialize)]
pub struct Part {
    pub effects: Vec<Effect>,
    pub fresh: Option<Fresh>,
}

/// Records that were created in bulk. A fingerprint stands for each one's values.
#[derive(Serialize, Deserialize)]
pub struct Fresh {
    /// Its `after` leads from each stored field's name to the name that it had then.
    pub model: Effect,
    /// By id.
    pub fingerprints: IndexMap<String, String>,
}

/// A committed change's overflow, and what it takes to read that in today's names.
pub struct Overflowed {
    pub overflow: Overflow,
    pub renames: Renames,
    pub entry: i64,
}

impl Overflow {
    pub fn new(until: Timestamp) -> Result<Self> {
        Ok(Self { archive: crate::build::Archive::new_id()?, parts: 0, until, records: 0 })
    }

    pub fn add(&mut self, ledger: &dyn Ledger, part: &Part) -> Result<()> {
        self.records += (part.effects.len() + part.fresh.as_ref().map_or(0, |fresh| fresh.fingerprints.len())) as u64;
        self.parts += 1;
        ledger.archive(
            &self.archive,
            self.parts - 1,
            &serde_json::to_string(part).map_err(Error::internal)?,
            self.until,
        )
    }
}

impl Fresh {
    pub fn of<'a>(object: &str, fields: impl Iterator<Item = &'a str>) -> Self {
        let after = Some(fields.map(|name| (name.to_owned(), Json::from(name))).collect());
        Self { model: Effect { object: object.to_owned(), after, ..Effect::default() }, fingerprints: IndexMap::new() }
    }
}

impl Overflowed {
    pub fn part(&self, books: &dyn Books, number: i64) -> Result<Part> {
        let expired = || Error::new(Code::Expired, "What it replaced is no longer kept.");
        let text = books.archived(&self.overflow.archive, number)?.ok_or_else(expired)?;
        let Part { mut effects, mut fresh } = serde_json::from_str(&text).map_err(Error::internal)?;
        effects.extend(fresh.as_ref().map(|fresh| fresh.model.clone()));
        let mut body = Body { effects, ..Body::default() };
        self.renames.update(self.entry, &mut body);
        fresh.iter_mut().for_each(|fresh| fresh.model = body.effects.pop().unwrap_or_default());
        Ok(Part { effects: body.effects, fresh })
    }
}
