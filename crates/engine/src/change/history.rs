//! Listing changes: an app's, a user's, or one record's.

use std::cell::LazyCell;
use std::collections::{BTreeMap, HashMap};

use docent_model::app::ID;
use docent_model::definition::Event;
use docent_model::{App, Code, Error, Object, Result, Row, Type, Value};
use docent_source::{ChangeQuery, Touched};

use super::{Body, Change, Effect, Need, Renames, Status};
use crate::Engine;
use crate::access::{Access, Caller};
use crate::answer::Table;

const PAGE: usize = 40;
const MOST_WITHOUT_EXCERPTS: usize = 16;
/// A page ends here even if it is not full, where few of the changes are the caller's to see.
const MOST_LOOKED_AT: usize = 4000;

pub struct Wanted<'a> {
    pub user: Option<&'a str>,
    pub statuses: &'a [Status],
    /// Where the page before ended.
    pub before: i64,
    pub limit: usize,
}

fn empty_table() -> Table {
    let kinds = [("change", Type::Id), ("at", Type::DateTime), ("user", Type::Id), ("status", Type::Id)];
    let kinds = kinds.into_iter().chain([("app", Type::Id), ("tool", Type::Id), ("summary", Type::Text)]);
    Table { columns: kinds.map(|(name, kind)| (name.to_owned(), kind)).collect(), ..Table::default() }
}

fn row_of(change: &Change, access: &Access) -> Row {
    let texts = [&change.user, change.status.name(), &change.app, &change.body.tool].map(Value::from);
    let row = [Value::Text(change.name()), Value::DateTime(change.body.by.at)].into_iter().chain(texts);
    let undone = change.body.undoes.map(|undone| format!("Undo of {}: ", super::name_of(undone)));
    row.chain([Value::Text([undone.unwrap_or_default(), change.body.summary(access.app())].concat())]).collect()
}

impl Wanted<'_> {
    fn takes(&self, change: &Change) -> bool {
        self.statuses.contains(&change.status) && self.user.is_none_or(|user| user == change.user)
    }
}

impl Body {
    /// The records in whose history it belongs: those that it touches, and their owners.
    pub(super) fn records<'a>(&'a self, app: &'a App) -> Result<Vec<Touched<'a>>> {
        let mut records: BTreeMap<(&str, &str), Vec<&Effect>> = BTreeMap::new();
        for effect in self.effects.iter().filter(|effect| effect.is_about_record()) {
            let keys = [(effect.object.as_str(), effect.id.as_str())].into_iter().chain(effect.owner_in(app));
            keys.for_each(|key| records.entry(key).or_default().push(effect));
        }
        let is_large = records.len() > MOST_WITHOUT_EXCERPTS;
        let by_record = self.needs.iter().filter_map(|need| Some((need.record()?, need)));
        let needs: LazyCell<HashMap<_, &Need>, _> = LazyCell::new(|| by_record.collect());
        let excerpt = |effects: &[&Effect]| {
            let own = effects.iter().filter_map(|effect| needs.get(&(&*effect.object, &*effect.id)).copied().cloned());
            let (tool, by, archive) = (self.tool.clone(), self.by.clone(), self.archive.clone());
            let (needs, effects) = (own.collect(), effects.iter().copied().cloned().collect());
            let body = Body { tool, by, archive, needs, effects, undoes: self.undoes, ..Body::default() };
            serde_json::to_string(&body).map_err(Error::internal)
        };
        let touched = |((object, id), effects): ((&'a str, &'a str), Vec<&Effect>)| {
            let is_created =
                |effect: &&Effect| effect.op == Event::Create && effect.object == object && effect.id == id;
            let is_new = self.undoes.is_none() && effects.iter().any(is_created);
            Ok(Touched { object, id, is_new, excerpt: is_large.then(|| excerpt(&effects)).transpose()? })
        };
        records.into_iter().map(touched).collect()
    }
}

impl Engine {
    /// `only` is the one app that is asked about, and `object` the one object in it.
    pub(crate) fn changes(
        &self,
        caller: &Caller,
        only: Option<(&Access, Option<&Object>)>,
        wanted: &Wanted,
    ) -> Result<Table> {
        // An expired change is stored under the status that it last had.
        let open = [Status::Preview, Status::AwaitingApproval]
            .into_iter()
            .filter(|_| wanted.statuses.contains(&Status::Expired));
        let statuses: Vec<&str> = wanted.statuses.iter().copied().chain(open).map(Status::name).collect();
        let app = only.map(|(access, _)| access.app().name.as_str());
        let mut query = ChangeQuery { app, user: wanted.user, statuses: &statuses, before: wanted.before, most: PAGE };
        let (mut history, mut apps) = (empty_table(), HashMap::new());
        for _ in 0..MOST_LOOKED_AT / PAGE {
            let page = self.store.read(|books| books.changes(&query))?;
            let is_last = page.len() < PAGE;
            for stored in page {
                query.before = stored.id;
                if !apps.contains_key(&stored.app) {
                    let renames = self.store.read(|books| Renames::of(books, &stored.app))?;
                    apps.insert(stored.app.clone(), caller.access_even_if_absent(self, &stored.app).zip(Some(renames)));
                }
                let Some((access, renames)) = &apps[&stored.app] else { continue };
                let change =
                    self.store.read(|books| Change::load_up_to_date(stored.clone(), books, access, renames))?;
                let change = match access.read(|desk| change.clone().seen_by(caller, desk, renames)) {
                    Err(error)
                        if error.code == Code::Unavailable
                            && only.is_none()
                            && access.installed.attachment.is_some() =>
                    {
                        None
                    }
                    seen => seen?,
                };
                let Some(mut change) = change.filter(|change| wanted.takes(change)) else { continue };
                if let Some((_, Some(object))) = only {
                    change.body.effects.retain(|effect| !effect.is_schema && effect.object == object.name);
                    let is_imported =
                        change.body.import.as_ref().is_some_and(|own| own.counts.contains_key(&object.name));
                    if change.body.effects.is_empty() && !is_imported {
                        continue;
                    }
                }
                if history.rows.len() == wanted.limit {
                    history.next = history.rows.last().map(|row| row[0].text().replace("chg_", ""));
                    return Ok(history);
                }
                history.rows.push(row_of(&change, access));
            }
            if is_last {
                return Ok(history);
            }
        }
        history.next = Some(query.before.to_string());
        Ok(history)
    }

    /// The changes to a record and its lines, each cut down to that. A deleted record has a history too.
    pub(crate) fn history(
        &self,
        caller: &Caller,
        access: &Access,
        (object, id): (&Object, &str),
        wanted: &Wanted,
    ) -> Result<Table> {
        let (app, mut history, mut last) = (access.app(), empty_table(), 0);
        let renames = self.store.read(|books| Renames::of(books, &app.name))?;
        let is_own = |effect: &Effect| !effect.is_schema && effect.object == object.name && effect.id == id;
        let is_line = |effect: &Effect| effect.owner_in(&access.installed.app) == Some((&object.name, id));
        for (name, mut entries) in renames.spans(&object.name) {
            entries.end = entries.end.min(wanted.before);
            let most = (wanted.limit + 1).min(PAGE);
            while !entries.is_empty() {
                let page = self.store.read(|books| books.history(&app.name, (&name, id), entries.clone(), most))?;
                entries.end = page.last().filter(|_| page.len() == most).and_then(|last| last.entry).unwrap_or(0);
                for stored in page {
                    let entry = stored.entry.unwrap_or_default();
                    let mut change =
                        self.store.read(|books| Change::load_up_to_date(stored.clone(), books, access, &renames))?;
                    change.body.effects.retain(|effect| is_own(effect) || is_line(effect));
                    (change.body.import, change.body.overflow) = (None, None);
                    let change = access.read(|desk| change.clone().seen_by(caller, desk, &renames))?;
                    if let Some(change) =
                        change.filter(|change| wanted.takes(change) && !change.body.effects.is_empty())
                    {
                        if history.rows.len() == wanted.limit {
                            history.next = Some(last.to_string());
                            return Ok(history);
                        }
                        history.rows.push(row_of(&change, access));
                        last = entry;
                    }
                }
            }
        }
        Ok(history)
    }
}

impl Effect {
    fn owner_in<'a>(&'a self, app: &'a App) -> Option<(&'a str, &'a str)> {
        let (id, object) = (self.owner.as_deref()?, self.of(app)?);
        Some((&app.objects[object.fields[object.owner.unwrap_or(ID)].kind.target()?].name, id))
    }
}
