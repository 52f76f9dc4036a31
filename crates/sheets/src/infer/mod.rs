//! Working out new objects: their keys, then the relations between them, then each other column's type.

mod define;
mod keys;
mod kinds;
mod relations;

use docent_model::naming::{Taken, line, singular, snake};
use docent_model::{App, Json, Result, Type, names};

pub use define::id_origin;

use crate::cell::Reader;
use crate::check::Ids;
use crate::load::{Feed, Load};
use crate::naming::Heading;
use crate::options::Settings;
use crate::plan::Step;
use crate::survey::Survey;

#[derive(Default)]
pub struct NewObjects {
    pub definitions: Vec<Json>,
    pub steps: Vec<Step>,
    pub notes: Vec<String>,
    pub ids: Ids,
}

/// A new object, as far as it is known.
struct Draft {
    name: String,
    /// What it is named after.
    wording: String,
    survey: Survey,
    /// The column that becomes `id`.
    id: Option<usize>,
    /// The columns of any other key.
    unique: Vec<usize>,
    /// The columns that refer to another draft, or to this one.
    links: Vec<Link>,
}

struct Link {
    column: usize,
    target: usize,
    /// Every value is one of the target's ids.
    is_sound: bool,
    /// Its dashes and the like are no ids of the target, and so mean no record.
    drops_placeholders: bool,
}

impl Draft {
    fn heading(&self, column: usize) -> Heading {
        Heading::new(self.survey.name(column))
    }

    fn link(&self, column: usize) -> Option<&Link> {
        self.links.iter().find(|link| link.column == column)
    }

    /// How the column is read, and whether every cell is known to fit.
    fn feed(&mut self, column: usize, names: &[String], app: &App, settings: &Settings) -> Result<(Feed, bool)> {
        let (profile, rows) = (&self.survey.profiles[column], self.survey.rows);
        let of_ids = |kind| Reader { tidies_ids: true, ..Reader::new(kind) };
        let (feed, is_sound) = if self.id == Some(column) {
            let is_sound = profile.distinct_ids() == rows && profile.longest <= 200 && !profile.has_control;
            (Feed::new(column, of_ids(Type::Id), None, None), is_sound)
        } else if let Some(link) = self.link(column) {
            let reader = Reader { drops_placeholders: link.drops_placeholders, ..of_ids(Type::Relation(link.target)) };
            (Feed::new(column, reader, Some(&names[link.target]), None), link.is_sound)
        } else {
            let (reader, why) = kinds::reader(&mut self.survey, column, settings)?;
            let is_sound = settings.type_of(self.survey.name(column)).is_none()
                && kinds::is_sound(&self.survey.profiles[column], &reader, &app.zone);
            (Feed::new(column, reader, None, why), is_sound)
        };
        self.survey.note_reading(column, &feed.reader);
        Ok((feed, is_sound))
    }
}

/// Takes each table with the wording that it is to be named after.
pub fn objects(tables: Vec<(String, Survey)>, app: &App, settings: &Settings) -> Result<NewObjects> {
    let mut taken = Taken::default();
    app.objects.iter().for_each(|object| _ = taken.claim(&object.name));
    let draft = |(wording, survey): (String, Survey)| {
        let name = taken.claim(&object_name(&wording, app, settings));
        Draft { name, wording: line(&wording), survey, id: None, unique: Vec::new(), links: Vec::new() }
    };
    let mut drafts: Vec<Draft> = tables.into_iter().map(draft).collect();
    let names: Vec<String> = drafts.iter().map(|draft| draft.name.clone()).collect();
    drafts.iter_mut().try_for_each(|draft| keys::find(draft, &names, settings))?;
    relations::find(&mut drafts, settings)?;

    let mut plans = Vec::new();
    for draft in &mut drafts {
        let columns = draft.survey.columns.clone();
        let feeds = columns.into_iter().map(|column| draft.feed(column, &names, app, settings));
        let (feeds, sound): (Vec<Feed>, Vec<bool>) = feeds.collect::<Result<_>>()?;
        plans.push((feeds, sound.iter().all(|is_sound| *is_sound)));
    }
    let feeds: Vec<&[Feed]> = plans.iter().map(|(feeds, _)| feeds.as_slice()).collect();
    let defined = define::all(&drafts, &feeds, settings)?;

    let mut new = NewObjects::default();
    for (index, ((mut draft, (feeds, is_sound)), (fields, definition))) in
        drafts.into_iter().zip(plans).zip(defined).enumerate()
    {
        let key = draft.id.iter().chain(&draft.unique).filter_map(|key| feeds.iter().position(|f| f.column == *key));
        let key = key.map(|at| fields[at].clone()).collect();
        new.ids.extend(draft.id.and_then(|id| draft.survey.profiles[id].hashes.take()).map(|ids| (index, ids)));
        let Survey { table, rows, notes, has_long_rows, .. } = draft.survey;
        new.steps.push(Step {
            load: Load {
                object: draft.name,
                is_new: true,
                fields,
                key,
                rows,
                table,
                feeds,
                zone: app.zone.clone(),
                has_bad_cells: false,
                failed: Default::default(),
            },
            targets: draft.links.iter().map(|link| names[link.target].clone()).collect(),
            is_sound: is_sound && !has_long_rows && draft.unique.is_empty(),
        });
        new.definitions.push(definition);
        new.notes.extend(notes);
    }
    Ok(new)
}

fn object_name(wording: &str, app: &App, settings: &Settings) -> String {
    let name = match settings.given.object {
        Some(_) => snake(wording, "table"),
        // A name cannot start with a year or a number, and is better without it.
        None => singular(&snake(wording.trim_start_matches(|c: char| !c.is_alphabetic()), "table")),
    };
    let name = if name.is_empty() { "record".to_owned() } else { name };
    // An existing object must keep answering to its aliases.
    match names::find(&name, app.objects.iter()) {
        Ok(None) => name,
        _ => format!("{name}_import"),
    }
}
