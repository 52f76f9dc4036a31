//! Tells from a screen how an action went. Moqui has no idempotency key, and no record of a request to ask after.

use docent_model::text::hex;
use docent_model::{Json, JsonMap, Result};
use docent_source::site::{Address, Case, Deed, Sheet, Submission};
use docent_source::{Aftermath, Outcome, Reply};
use jiff::{SignedDuration, Timestamp};
use rust_decimal::Decimal;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use crate::address;
use crate::screens::Moqui;
use crate::submit::Route;

/// After this long, a row that is new or a button that is gone may well be someone else's doing.
const TELLING_TIME: SignedDuration = SignedDuration::from_mins(5);

#[derive(Serialize, Deserialize)]
pub struct Ticket {
    path: String,
    place: String,
    subject: JsonMap,
    view: JsonMap,
    url: String,
    identity: JsonMap,
    sign: Sign,
    at: Timestamp,
}

/// What the screen will show if the action has been saved.
#[derive(Serialize, Deserialize)]
enum Sign {
    Values {
        before: JsonMap,
        after: JsonMap,
    },
    /// It no longer offers the action under a label that begins with that word. One transition can have several meanings.
    Gone(String),
    /// One more row has these values than the so many that had them.
    Row(JsonMap, usize),
}

/// The values that say which record a case is about.
pub fn identity(deed: &Deed, case: &Case) -> JsonMap {
    let is_id = |name: &str| {
        name.ends_with("Id") && !["EnumId", "UomId", "TypeId", "statusId"].iter().any(|end| name.ends_with(end))
    };
    let keys = deed.keys();
    let is_told = |(name, value): &(String, Json)| *value != "" && (is_id(name) || keys.contains(&name.as_str()));
    case.fixed.clone().into_iter().filter(is_told).collect()
}

/// What a case holds in the slots that `values` are for.
pub fn present(case: &Case, values: &JsonMap) -> JsonMap {
    let slots = case.slots.iter().filter(|slot| values.contains_key(&slot.name));
    slots.map(|slot| (slot.name.clone(), slot.value.clone())).collect()
}

/// Whether it is a button that takes the screen's own record a step on.
pub fn is_step(submission: &Submission) -> bool {
    let case = submission.case();
    !submission.sheet.subject.is_empty() && case.shown.is_empty() && case.slots.iter().all(|slot| slot.is_extra)
}

/// The path and the parameters that show the sheet again.
pub fn screen_of(sheet: &Sheet) -> (String, JsonMap) {
    (sheet.path.clone(), sheet.subject.clone().into_iter().chain(sheet.view.clone()).collect())
}

pub fn digest(sheet: &Sheet) -> String {
    let lines = sheet.grids.iter().filter(|grid| !grid.is_aside).flat_map(|grid| &grid.lines);
    hex(&Sha256::digest(Json::from_iter(lines.map(|line| line.cells.clone())).to_string())[..6])
}

/// Whether a screen that shows `shown` holds `value`. It groups digits, and leaves out seconds.
fn holds(shown: &Json, value: &Json) -> bool {
    let [shown, value] = [shown, value].map(|json| address::text(json).trim().to_owned());
    let number = |text: &str| text.replace(',', "").parse::<Decimal>().ok();
    let time =
        |text: &str| text.parse::<jiff::civil::DateTime>().ok().map(|time| (time.date(), time.hour(), time.minute()));
    shown == value
        || number(&shown).is_some_and(|own| Some(own) == number(&value))
        || time(&shown).is_some_and(|own| Some(own) == time(&value))
}

fn has_all(shown: &JsonMap, values: &JsonMap) -> bool {
    values.iter().all(|(name, value)| shown.get(name).is_some_and(|own| holds(own, value)))
}

/// How many rows have those values, by their cells or by the forms in them.
fn rows_with(sheet: &Sheet, values: &JsonMap) -> usize {
    let in_form =
        |case: &&Case| has_all(&case.fixed.clone().into_iter().chain(present(case, values)).collect(), values);
    let edited = sheet.deeds.iter().filter(|deed| deed.is_edit).map(|deed| deed.cases.iter().filter(in_form).count());
    let listed = sheet.grids.iter().map(|grid| grid.lines.iter().filter(|line| has_all(&line.cells, values)).count());
    edited.chain(listed).max().filter(|_| !values.is_empty()).unwrap_or_default()
}

impl Ticket {
    pub fn of(submission: &Submission) -> Self {
        let (sheet, deed, case, values) = (&submission.sheet, submission.deed(), submission.case(), &submission.values);
        let sign = match values.is_empty() {
            _ if deed.is_edit => Sign::Values { before: present(case, values), after: values.clone() },
            true => Sign::Gone(deed.label.split(' ').next().unwrap_or_default().to_owned()),
            false => Sign::Row(values.clone(), rows_with(sheet, values)),
        };
        let (Route { screen: place, url, .. }, mut identity) = (Route::of(case), identity(deed, case));
        identity.shift_remove(Route::ROW);
        let (path, subject, view) = (sheet.path.clone(), sheet.subject.clone(), sheet.view.clone());
        Self { path, place, subject, view, url, identity, sign, at: Timestamp::now() }
    }

    /// The cases on a later sheet that are the one that was sent.
    fn cases<'a>(&self, sheet: &'a Sheet) -> Vec<(&'a Deed, &'a Case)> {
        let all = sheet.deeds.iter().flat_map(|deed| deed.cases.iter().map(move |case| (deed, case)));
        all.filter(|(_, case)| Route::of(case).url == self.url && has_all(&case.fixed, &self.identity)).collect()
    }

    fn edited(&self, sheet: &Sheet, values: &JsonMap) -> Option<JsonMap> {
        let shown =
            self.cases(sheet).into_iter().filter(|(deed, _)| deed.is_edit).map(|(_, case)| present(case, values));
        Some(shown.collect::<Vec<_>>()).filter(|all| all.len() == 1)?.pop()
    }

    fn judge(&self, sheet: &Sheet) -> Outcome {
        let is_recent = Timestamp::now().duration_since(self.at) < TELLING_TIME;
        let is_whole = sheet.needs.is_none() && sheet.grids.iter().all(|grid| grid.next.is_none());
        match &self.sign {
            Sign::Values { before, after } => match self.edited(sheet, after) {
                Some(now) if has_all(&now, after) => Outcome::Saved,
                Some(now) if has_all(&now, before) && before.values().any(|value| !value.is_null()) => {
                    Outcome::NotSaved
                }
                _ => Outcome::Unknown,
            },
            Sign::Gone(label)
                if is_recent
                    && is_whole
                    && !self.cases(sheet).iter().any(|(deed, _)| deed.label.starts_with(label)) =>
            {
                Outcome::Saved
            }
            Sign::Row(values, count) if is_recent && rows_with(sheet, values) == count + 1 => Outcome::Saved,
            _ => Outcome::Unknown,
        }
    }
}

impl Moqui<'_> {
    pub fn read_again(&self, ticket: &Ticket) -> Result<Sheet> {
        let (path, place, subject) = (ticket.path.clone(), ticket.place.clone(), ticket.subject.clone());
        self.sheet(&Address { path, place, subject, ..Address::default() }, &ticket.view, &mut Default::default())
    }

    pub fn read_back(&self, ticket: &Ticket) -> Result<(Outcome, Aftermath)> {
        let sheet = self.read_again(ticket)?;
        let seen = match &ticket.sign {
            Sign::Values { .. } => "shows the new values",
            Sign::Gone(_) => "no longer offers the action",
            Sign::Row(..) => "has one more row with these values",
        };
        let notes = vec![format!("Moqui's answer was lost. It counts as saved because the screen {seen}.")];
        let screen = Some(screen_of(&sheet));
        Ok((ticket.judge(&sheet), Aftermath { reply: Reply { notes, ..Reply::default() }, screen, ids: Vec::new() }))
    }
}

/// What a sheet shows after an action that it did not show before.
pub fn news(submission: &Submission, now: &Sheet) -> JsonMap {
    let (before, mut news) = (&submission.sheet, JsonMap::new());
    if submission.deed().is_edit {
        news.extend(Ticket::of(submission).edited(now, &submission.values).unwrap_or_default());
    }
    for grid in now.grids.iter().filter(|grid| !grid.is_aside) {
        let old = before.grids.iter().filter(|old| old.name == grid.name).flat_map(|old| &old.lines);
        let new: Vec<_> = grid.lines.iter().filter(|line| !old.clone().any(|old| old.cells == line.cells)).collect();
        news.extend(
            (!new.is_empty()).then(|| (grid.name.clone(), new.iter().map(|line| line.cells.clone()).collect())),
        );
    }
    let changed = now.facts.clone().into_iter().filter(|(_, value)| !before.facts.values().any(|old| old == value));
    changed.for_each(|(name, value)| _ = news.entry(name).or_insert(value));
    news
}
