//! Where a write meets its caller's role.
//!
//! A write runs on the whole app, as its rules and scripts must. What the caller names is looked up in the app that
//! their role sees, and nothing is said to them of what lies outside it.

use docent_model::app::{Action, ID, Member};
use docent_model::definition::Event;
use docent_model::names::Notes;
use docent_model::query::Selection;
use docent_model::text::token;
use docent_model::view::View;
use docent_model::{Call, Code, Error, Field, Object, Result, Row, Value};

use super::Session;
use crate::access::Rights;
use crate::answer::Input;
use crate::change::Need;
use crate::screens::links;

const UNSEEN: &str = "The app's rules refuse this, because of data that your role cannot see. An admin can tell why.";

impl Session {
    pub(super) fn rights(&self) -> &Rights {
        &self.seen.access.rights
    }

    pub(super) fn view(&self) -> &View {
        self.rights().view()
    }

    /// The object as the caller sees it. They can name no other, but for the target of a relation.
    pub(super) fn seen_object(&self, object: &Object) -> Result<&Object> {
        let hidden = || {
            Error::new(
                Code::Forbidden,
                format!(
                    "Your role, {}, cannot read the records that this refers to, so it cannot set it.",
                    self.rights().role()
                ),
            )
        };
        self.view().seen(object).ok_or_else(hidden)
    }

    /// The record as the caller sees it, if they do.
    pub(super) fn seen_record<'a>(&'a self, object: &Object, row: &Row) -> Result<Option<(&'a Object, Row)>> {
        let Some(seen) = self.view().seen(object) else { return Ok(None) };
        let row = if self.view().is_whole() { Some(row.clone()) } else { self.seen.get(seen, row[ID].text())? };
        Ok(row.map(|row| (seen, row)))
    }

    /// By its id, or by a label that only one of the records in the caller's sight has.
    pub(super) fn find_in_sight(&self, object: &Object, given: &str, notes: &mut Notes) -> Result<Row> {
        let row = self.seen.find(self.seen_object(object)?, given, notes)?;
        if self.view().is_whole() { Ok(row) } else { self.current(object, row[ID].text()) }
    }

    pub(super) fn member_in_sight<'a>(&self, object: &'a Object, name: &str, notes: &mut Notes) -> Result<Member<'a>> {
        use docent_model::names::Named;
        let name = if self.view().is_whole() {
            name
        } else {
            &self.seen_object(object)?.member(name, notes)?.name().to_owned()
        };
        object.member(name, notes)
    }

    pub(super) fn seen_field(&self, object: &Object, field: &Field) -> Option<&Field> {
        self.view().seen(object)?.fields.iter().find(|seen| seen.name == field.name)
    }

    pub(super) fn permit_setting(&self, object: &Object, field: &Field) -> Result<()> {
        if self.view().is_whole() || self.seen_field(object, field).is_some_and(|seen| !seen.read_only) {
            return Ok(());
        }
        Err(Error::new(Code::Forbidden, format!("This is read-only for your role, {}.", self.rights().role())))
    }

    pub(super) fn may_run(&self, object: &Object, action: &Action) -> bool {
        self.view().seen(object).is_some_and(|seen| self.rights().permit_action(Some(seen), action).is_ok())
    }

    /// The error for leaving a field or parameter out.
    pub(super) fn missing(&self, field: &Field) -> Error {
        let mut input = Input::of(self.app(), field);
        if field.kind.target().is_some_and(|target| self.view().seen(&self.app().objects[target]).is_none()) {
            input.kind = "text".to_owned();
        }
        input.missing()
    }

    /// `Order ORD-1`, and the call that opens it if that is open to the caller.
    pub(super) fn mention(&self, object: &Object, row: &Row) -> Result<(String, Option<Call>)> {
        let id = row[ID].text();
        Ok(match self.seen_record(object, row)? {
            Some((seen, row)) => (
                format!("{} {}", seen.title, seen.mention(&row)),
                Some(links::open(links::record(self.seen.app(), seen, id))),
            ),
            None if self.state.lock().needs.iter().any(|need| need.is_about(&object.name, id)) => {
                (format!("{} {}", object.title, token(id)), None)
            }
            None => ("A record that your role cannot see".to_owned(), None),
        })
    }

    /// `why` is the app's own wording, and holds no data.
    pub(super) fn refusal(&self, code: Code, object: &Object, row: &Row, why: &str) -> Error {
        let refusal = |(record, open): (String, Option<Call>)| {
            open.into_iter().fold(Error::new(code, format!("{record}: {why}")), Error::then)
        };
        self.mention(object, row).map_or_else(|error| error, refusal)
    }

    /// An error about a value that the caller did not send, which may quote that value.
    pub(super) fn about_field(&self, object: &Object, field: &Field, error: Error) -> Error {
        let is_in_sight = || {
            self.seen_field(object, field).is_some()
                && self.view().seen(object).is_some_and(|seen| self.view().grant(seen).rows.is_none())
        };
        match self.view().is_whole() || error.is_fatal() || is_in_sight() {
            true => error.at(&field.name),
            false => Error::new(Code::Refused, UNSEEN),
        }
    }

    /// The caller sent none of what a script writes, so for them it is the app's own rules that refuse.
    pub fn blame(&self, mut error: Error, doing: &str) -> Error {
        if matches!(error.code, Code::Invalid | Code::NotFound | Code::Ambiguous) {
            error.message = format!("The app's script could not {doing}: {}", error.message);
            return self.withhold(error.with_code(Code::Refused));
        }
        if !self.view().is_whole() {
            error.problems.clear();
        }
        error
    }

    /// For an error that may hold anything that a script has read.
    pub fn withhold(&self, error: Error) -> Error {
        if self.view().is_whole() { error } else { Error::new(error.code, UNSEEN) }
    }

    /// Why the action cannot run. Which records stand in its way is told only as far as the caller sees them.
    pub(super) fn obstacles(
        &self,
        action: &Action,
        record: Option<(&Object, &Row)>,
        given: &[(String, Value)],
    ) -> Result<Vec<String>> {
        let subject = self.desk.subject(record).with(given);
        let obstacles = subject.obstacles(action)?;
        if self.view().is_whole() || obstacles.is_empty() {
            return Ok(obstacles);
        }
        let seen = record.map(|(object, row)| self.seen_record(object, row)).transpose()?.flatten();
        let actions = seen.as_ref().map_or(&self.seen.app().actions, |(object, _)| &object.actions);
        if let Some(action) =
            actions.iter().find(|seen_action| seen_action.name == action.name && seen.is_some() == record.is_some())
        {
            let told =
                self.seen.subject(seen.as_ref().map(|(object, row)| (*object, row))).with(given).obstacles(action)?;
            if !told.is_empty() {
                return Ok(told);
            }
        }
        let guards = action.guards.iter().filter(|guard| obstacles.iter().any(|told| told.starts_with(&guard.reason)));
        let reasons: Vec<String> = guards.map(|guard| guard.reason.clone()).collect();
        Ok(if reasons.is_empty() { vec!["Its state does not allow that.".to_owned()] } else { reasons })
    }

    /// What keeps the record from being deleted, if anything does.
    pub(super) fn referrers(&self, object: &Object, row: &Row) -> Result<Option<String>> {
        match self.desk.referrers(object, row)? {
            Some(_) if !self.view().is_whole() => {
                let told =
                    self.seen_record(object, row)?.map(|(seen, row)| self.seen.referrers(seen, &row)).transpose()?;
                Ok(told.flatten().or(Some("It is still used by records that your role cannot see.".to_owned())))
            }
            referrers => Ok(referrers),
        }
    }

    /// A delete that reaches another record needs the right to do as much to that record.
    pub(super) fn permit_cascade(&self, event: Event, object: &Object, row: &Row, link: &Field) -> Result<()> {
        let Some((seen, _)) = self.seen_record(object, row)? else {
            return Err(Error::new(Code::Forbidden, "This would also change records that your role cannot see."));
        };
        if !self.view().grant(seen).writes.contains(&event) {
            let (role, records) = (self.rights().role(), seen.plural.to_lowercase());
            return Err(Error::new(
                Code::Forbidden,
                format!("This would also {} {records}, which your role, {role}, cannot.", event.name()),
            ));
        }
        if event == Event::Update && !link.read_only { self.permit_setting(object, link) } else { Ok(()) }
    }

    pub(super) fn need(&self, verb: &str, record: Option<(&Object, &str)>, fields: Vec<String>) {
        let (object, id) = record.map(|(object, id)| (object.name.clone(), id.to_owned())).unzip();
        self.state.lock().needs.push(Need { verb: verb.to_owned(), object, id, fields });
    }

    /// Every record that the caller has written must be within their reach, if it exists.
    pub(super) fn check_reach(&self, needs: &[Need]) -> Result<()> {
        for need in needs.iter().filter(|_| !self.view().is_whole()) {
            let seen = self.seen.app().objects.iter().find(|object| Some(&object.name) == need.object.as_ref());
            let Some(((seen, id), rows)) =
                seen.zip(need.id.as_ref()).zip(seen.and_then(|seen| self.view().grant(seen).rows.as_ref()))
            else {
                continue;
            };
            let record = Selection::by(self.view().behind(seen), ID, id);
            if self.desk.count(&record.clone().and(rows.filled(&self.desk.subject(None))?))?
                < self.desk.count(&record)?
            {
                let (noun, role) = (seen.noun(), self.rights().role());
                let message = format!(
                    "The {noun} {} would lie outside the records that your role, {role}, may reach.",
                    token(id)
                );
                return Err(Error::new(Code::Forbidden, message));
            }
        }
        Ok(())
    }
}
