//! Reading a write's data: every name, value and line is checked before anything is stored.

use docent_model::app::{Children, Derived, ID, Member};
use docent_model::definition::Event;
use docent_model::names;
use docent_model::query::Selection;
use docent_model::text::{list, list_up_to, quote, token};
use docent_model::{
    Call, Code, Error, Field, FieldId, Json, JsonMap, Object, Problems, Result, Row, Value, expected, read_boolean,
    read_text, unstring,
};
use serde_json::json;

use super::{Hand, Session};

/// How a line in an update asks to be removed. All but the first give way to a field of that name.
const REMOVE_KEYS: [&str; 5] = ["_delete", "_remove", "_destroy", "delete", "remove"];

#[derive(Default)]
pub struct Draft<'a> {
    /// The id of the record to update.
    pub existing: Option<String>,
    pub values: Vec<(FieldId, Value)>,
    pub lines: Vec<Line<'a>>,
}

pub struct Line<'a> {
    /// Where it stands in the call, such as `lines[2]`.
    pub place: String,
    pub of: &'a Children,
    pub draft: Draft<'a>,
    pub is_removed: bool,
}

/// The record that data is meant for.
#[derive(Clone, Copy)]
pub enum Target<'r> {
    New,
    Existing(&'r Row),
    /// It was not found, but its data is still checked.
    Unknown,
}

impl<'r> Target<'r> {
    fn row(self) -> Option<&'r Row> {
        if let Target::Existing(row) = self { Some(row) } else { None }
    }
}

struct Reading<'a, 'r> {
    session: &'a Session,
    object: &'a Object,
    target: Target<'r>,
    hand: Hand,
    /// For a line, its link to the owner that it is written with.
    link: Option<FieldId>,
    draft: Draft<'a>,
    /// The fields that were given, readable or not.
    given: Vec<FieldId>,
    problems: Problems,
}

impl Session {
    pub(super) fn draft<'a>(
        &'a self,
        object: &'a Object,
        target: Target,
        data: &JsonMap,
        hand: Hand,
        link: Option<FieldId>,
    ) -> Result<Draft<'a>> {
        let existing = target.row().map(|row| row[ID].text().to_owned());
        let draft = Draft { existing, ..Draft::default() };
        let mut reading = Reading {
            session: self,
            object,
            target,
            hand,
            link,
            draft,
            given: Vec::new(),
            problems: Problems::default(),
        };
        for (name, json) in data {
            if reading.problems.is_enough() {
                break;
            }
            match self.noting(hand, |notes| {
                if hand == Hand::Caller {
                    self.member_in_sight(object, name, notes)
                } else {
                    object.member(name, notes)
                }
            }) {
                Ok(Member::Field(field, _)) => reading.field(field, json),
                Ok(Member::Children(children)) => reading.lines(children, json),
                Err(error) => reading.problems.push(error.at(name)),
            }
        }
        reading.finish()
    }
}

impl<'a> Reading<'a, '_> {
    fn field(&mut self, id: FieldId, json: &Json) {
        let field = &self.object.fields[id];
        if self.given.contains(&id) {
            return self.problems.add(&field.name, "This is given twice, under different spellings.");
        }
        let current = self.target.row().map_or(&Value::Null, |row| &row[id]);
        let value = match self.session.value_over(field, current, json, self.hand) {
            // On a new record, null for what must have a value means "not given".
            Ok(Value::Null)
                if matches!(self.target, Target::New) && (field.required || !self.object.is_writable(id)) =>
            {
                return;
            }
            value => value,
        };
        self.given.push(id);
        let Some(value) = self.problems.keep(&field.name, value) else { return };
        let is_unchanged = match self.target {
            Target::Existing(row) => row[id] == value,
            Target::New => field.literal_default() == Some(&value),
            Target::Unknown => id == ID,
        };
        if !is_unchanged
            && self.problems.keep(&field.name, self.permit(id, &value).and_then(|()| field.check(&value))).is_some()
        {
            self.draft.values.push((id, value));
        }
    }

    fn permit(&self, id: FieldId, value: &Value) -> Result<()> {
        let (object, field) = (self.object, &self.object.fields[id]);
        let refuse = |why: &str| Err(Error::new(Code::Refused, why));
        if self.hand == Hand::Caller && object.state != Some(id) {
            self.session.permit_setting(object, field)?;
        }
        match &field.derived {
            Some(Derived::Formula { .. }) => refuse("This is computed from other fields. Set those instead."),
            Some(Derived::Rollup { children, .. }) => {
                refuse(&format!("This is computed from {}. Change those instead.", object.children[*children].name))
            }
            None if id == ID && !matches!(self.target, Target::New) => refuse("An id cannot be changed."),
            None if self.link == Some(id) => {
                refuse("A line belongs to the record that it is written with. Leave this out.")
            }
            None if object.state == Some(id) && self.hand != Hand::Seed => Err(self.point_to_transition(value)),
            None if field.numbering.is_some() && self.hand != Hand::Seed => {
                refuse("This number is given out by a counter.")
            }
            None if field.read_only && self.hand == Hand::Caller => {
                refuse("This is read-only: the app's own actions set it.")
            }
            None => self.check_lock(&field.name),
        }
    }

    fn check_lock(&self, member: &str) -> Result<()> {
        let Target::Existing(row) = self.target else { return Ok(()) };
        let lock =
            if self.hand == Hand::Caller { self.session.desk.lock_on(self.object, row, Some(member))? } else { None };
        lock.map_or(Ok(()), |reason| Err(self.opening(row, Error::new(Code::Refused, reason))))
    }

    /// The error, with the call that opens the record where the caller may.
    fn opening(&self, row: &Row, error: Error) -> Error {
        self.session.mention(self.object, row).ok().and_then(|(_, open)| open).into_iter().fold(error, Error::then)
    }

    fn point_to_transition(&self, wanted: &Value) -> Error {
        let leading = || {
            self.object.actions.iter().filter(|action| !action.internal && action.to.as_deref() == Some(wanted.text()))
        };
        let how = match list(leading().map(|action| &action.name)) {
            _ if leading().next().is_none() => format!("No action leads to {}", token(wanted.text())),
            names
                if self.hand == Hand::Caller && !leading().any(|action| self.session.may_run(self.object, action)) =>
            {
                format!("Your role cannot run {names}, which would reach {wanted}")
            }
            names => format!("Run {names} to reach {wanted}"),
        };
        let error =
            Error::new(Code::Refused, format!("Only actions move this, so that their effects happen too. {how}."));
        let Target::Existing(row) = self.target else { return error };
        let subject = self.session.desk.on(self.object, row);
        match leading().find(|action| {
            self.session.may_run(self.object, action)
                && action.parameters.is_empty()
                && subject.obstacles(action).is_ok_and(|o| o.is_empty())
        }) {
            Some(action) => {
                let (app, id) = (&self.session.app().name, row[ID].text());
                error.then(Call::new(
                    "run_action",
                    json!({"app": app, "action": action.name, "object": self.object.name, "id": id}),
                ))
            }
            None => self.opening(row, error),
        }
    }

    fn lines(&mut self, of: &'a Children, json: &Json) {
        let child = &self.session.app().objects[of.object];
        let items = unstring(json).and_then(|items| match &*items {
            _ if !of.owned => Err(Error::invalid(format!(
                "These are separate records. Write each {} with its {} set; a batch can do it all at once.",
                child.name, child.fields[of.link].name
            ))),
            Json::Array(items) => Ok(items.clone()),
            Json::Null => Ok(Vec::new()),
            other => Err(expected("a list of lines, like [{…}, {…}]", other)),
        });
        let items = self.problems.keep(&of.name, items).unwrap_or_default();
        if items.is_empty() && self.draft.existing.is_some() {
            let note =
                format!("An empty {} changes nothing. Remove a line with {{\"id\":…,\"_delete\":true}}.", of.name);
            self.session.noting(self.hand, |notes| notes.add(note));
        }
        let before = self.draft.lines.len();
        let mut named = std::collections::HashSet::new();
        for (index, item) in items.iter().enumerate() {
            if self.problems.is_enough() {
                return;
            }
            let place = format!("{}[{index}]", of.name);
            let Some((draft, is_removed)) = self.problems.keep(&place, self.line(of, child, item)) else { continue };
            if draft.existing.as_ref().is_some_and(|id| !named.insert(id.clone())) {
                self.problems.add(&place, "This line is named twice.");
            } else if is_removed || draft.existing.is_none() || !draft.values.is_empty() || !draft.lines.is_empty() {
                self.draft.lines.push(Line { place, of, draft, is_removed });
            }
        }
        if self.draft.lines.len() > before {
            let permitted = self.draft.lines[before..].iter().try_for_each(|line| self.permit_line(child, line));
            self.problems.keep(&of.name, permitted.and_then(|()| self.check_lock(&of.name)));
        }
    }

    fn permit_line(&self, child: &Object, line: &Line) -> Result<()> {
        if self.hand != Hand::Caller {
            return Ok(());
        }
        let (rights, child) = (self.session.rights(), self.session.seen_object(child)?);
        match (self.target, &line.draft.existing) {
            (Target::New, _) => rights.permit_new_line(child),
            (_, None) => rights.permit(Event::Create, child),
            _ => rights.permit(if line.is_removed { Event::Delete } else { Event::Update }, child),
        }
    }

    fn line(&self, of: &Children, child: &'a Object, item: &Json) -> Result<(Draft<'a>, bool)> {
        let mut data =
            unstring(item)?.as_object().cloned().ok_or_else(|| expected("a line, like {\"field\": …}", item))?;
        let is_field =
            |key: &&str| !key.starts_with('_') && child.fields.iter().any(|field| names::key(&field.name) == **key);
        let mut is_removed = false;
        for flag in REMOVE_KEYS.into_iter().filter(|key| !is_field(key)).filter_map(|key| data.shift_remove(key)) {
            is_removed |= !flag.is_null() && read_boolean(&flag).map_err(|error| error.at(REMOVE_KEYS[0]))?;
        }
        let id_key =
            data.keys().find(|key| matches!(child.member(key, &mut Default::default()), Ok(Member::Field(ID, _))));
        let id = id_key.map(|key| &data[key]).filter(|id| !id.is_null()).map(read_text).transpose()?;
        let row = match (self.target, &id) {
            (Target::Existing(owner), Some(id)) => Some(self.own_line(of, child, owner, id)?),
            (Target::Existing(_) | Target::New, _) if is_removed => {
                return Err(Error::invalid("Name an existing line to remove by its id."));
            }
            _ => None,
        };
        let target = match (&row, self.target) {
            (Some(row), _) => Target::Existing(row),
            (None, Target::Unknown) if id.is_some() => Target::Unknown,
            _ => Target::New,
        };
        Ok((self.session.draft(child, target, &data, self.hand, Some(of.link))?, is_removed))
    }

    fn own_line(&self, of: &Children, child: &Object, owner: &Row, id: &str) -> Result<Row> {
        let desk = if self.hand == Hand::Caller { &self.session.seen } else { &self.session.desk };
        let seen = if self.hand == Hand::Caller { self.session.seen_object(child)? } else { child };
        if let Some(line) = self.session.desk.get(child, id)?.filter(|line| line[of.link] == owner[ID])
            && (std::ptr::eq(seen, child) || desk.get(seen, id)?.is_some())
        {
            return Ok(line);
        }
        let link = seen.field(&child.fields[of.link].name, &mut Default::default())?;
        let lines = desk.rows(Selection::by(seen, link, owner[ID].text()), 1000)?;
        let ids = list_up_to(lines.iter().map(|line| token(line[ID].text())), 20);
        let message = format!("{} is not one of these lines: {ids}. A new line takes no id.", quote(id));
        Err(self.opening(owner, Error::invalid(message).at("id")))
    }

    fn finish(mut self) -> Result<Draft<'a>> {
        if let Target::New = self.target {
            let is_missing = |(id, field): &(FieldId, &Field)| {
                field.is_needed() && self.link != Some(*id) && !self.given.contains(id)
            };
            for (_, field) in
                self.object.fields.iter().enumerate().skip(usize::from(!self.object.needs_id)).filter(is_missing)
            {
                let permitted =
                    if self.hand == Hand::Caller { self.session.permit_setting(self.object, field) } else { Ok(()) };
                let lacking = || Error::new(Code::Forbidden, "Your role cannot give every required value of this.");
                self.problems.push(permitted.map_or_else(|_| lacking(), |()| self.session.missing(field)));
            }
        }
        // Where all else is right, a clash is found when the record is stored.
        if !self.problems.is_empty() {
            let mut row = self.target.row().cloned().unwrap_or_else(|| vec![Value::Null; self.object.fields.len()]);
            self.draft.values.iter().for_each(|(field, value)| row[*field] = value.clone());
            self.session.find_clashes(self.object, self.target.row(), &row, &mut self.problems)?;
        }
        self.problems.finish(Ok(self.draft))
    }
}
