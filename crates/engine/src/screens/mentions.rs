//! The records that some words of a request name.

use docent_model::app::ID;
use docent_model::query::Selection;
use docent_model::text::{quote, words};
use docent_model::{Call, Code, Object, Result, Row};
use serde_json::json;

use super::links;
use crate::answer::Screen;
use crate::read::Desk;

const MOST_WORDS: usize = 16;
/// Only among so many words is a name looked for that takes up just some of them.
pub const MOST_SPLIT: usize = 6;
/// Among more matches than this, no attempt is made to single one out.
const MOST_COMPARED: usize = 50;

pub struct Mention {
    pub search: String,
    pub count: u64,
    /// Set where the words can mean only one record.
    pub only: Option<Row>,
}

impl Mention {
    /// One of the words as an id, or else all of them as a search, or else the longest run of them that names something.
    pub fn find(desk: &Desk, object: &Object, given: &[&str]) -> Result<Option<Self>> {
        desk.if_in_reach(Self::look_for(desk, object, given))
    }

    /// For a search that would otherwise pass for one that found nothing.
    pub fn find_if_up(desk: &Desk, object: &Object, given: &[&str]) -> Result<Option<Self>> {
        match Self::look_for(desk, object, given) {
            Err(error) if error.code == Code::Unavailable => Err(error),
            found => desk.if_in_reach(found),
        }
    }

    fn look_for(desk: &Desk, object: &Object, given: &[&str]) -> Result<Option<Self>> {
        let ids = given.iter().filter(|word| word.contains(|c: char| c.is_ascii_digit())).take(MOST_WORDS);
        for id in ids.flat_map(|word| [(*word).to_owned(), word.to_uppercase()]) {
            if let Some(row) = desk.get(object, &id)? {
                return Ok(Some(Self { search: id, count: 1, only: Some(row) }));
            }
        }
        if let Some(found) = Self::search(desk, object, given)? {
            return Ok(Some(found));
        }
        // The other words are then about something else, so a part counts only as whole words of a label.
        let given = &given[..given.len().min(MOST_SPLIT)];
        for part in (1..given.len()).rev().flat_map(|length| given.windows(length)) {
            let wanted = words(&part.join(" "));
            let is_labelled =
                |row: &Row| wanted.iter().all(|word| word.len() > 2 && words(row[object.label].text()).contains(word));
            if desk
                .rows(Selection::new(object, None).searching(&part.join(" ")), MOST_COMPARED)?
                .iter()
                .any(is_labelled)
            {
                return Self::search(desk, object, part);
            }
        }
        Ok(None)
    }

    fn search(desk: &Desk, object: &Object, given: &[&str]) -> Result<Option<Self>> {
        let search = given.join(" ");
        let records = Selection { search: words(&search), spelling: search.clone(), ..Selection::new(object, None) };
        if !(1..=MOST_WORDS).contains(&records.search.len()) {
            return Ok(None);
        }
        let mut rows = desk.rows(records.clone(), MOST_COMPARED)?;
        let is_all = rows.len() < MOST_COMPARED;
        let count = if is_all { rows.len() as u64 } else { desk.count(&records)? };
        rows.retain(|row| count == 1 || is_all && words(row[object.label].text()) == records.search);
        let only = rows.pop().filter(|_| rows.is_empty());
        Ok((count > 0).then_some(Self { search, count, only }))
    }

    pub fn link(&self, desk: &Desk, object: &Object, list: &str, screen: &mut Screen) {
        if let Some(row) = &self.only {
            let path = links::record(desk.app(), object, row[ID].text());
            screen.link(format!("{} {}", object.title, object.mention(row)), links::open(path));
        }
        if self.count > 1 {
            let call = Call::new("render_screen", json!({"path": list, "parameters": {"search": self.search}}));
            screen.link(format!("{} with {}", object.counted(self.count), quote(&self.search)), call);
        }
    }
}
