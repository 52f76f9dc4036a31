//! Judging the state that a write leaves, and telling what it has done.

use docent_model::app::ID;
use docent_model::definition::Event;
use docent_model::role::Approval;
use docent_model::{Code, Error, FieldId, Json, Object, Problems, Result, Row};
use indexmap::IndexMap;

use super::{Key, Session, State};
use crate::change::{Body, Effect, Hold, Undo};

#[derive(Default)]
pub struct Touched {
    pub before: Option<Row>,
    pub after: Option<Row>,
    /// Whether its validations must run though its own fields may be unchanged.
    pub lines_changed: bool,
    pub id_was_generated: bool,
    pub incremented: Vec<FieldId>,
    pub assigned: Vec<FieldId>,
    /// The fields to which an attached database gave values of its own.
    pub unasked: Vec<FieldId>,
    pub actions: Vec<String>,
    /// Where it stood in the order of creation, once it has been deleted.
    pub position: Option<i64>,
}

impl Session {
    /// What has been done so far, if the app's rules and the caller's reach allow it. `operations` counts the calls.
    pub(super) fn conclude(&self, output: Json, operations: usize) -> Result<Body> {
        let needs = self.state.lock().needs.clone();
        self.check_reach(&needs)?;
        let touched = std::mem::take(&mut self.state.lock().touched);
        self.validate(&touched)?;
        touched
            .iter()
            .try_for_each(|((object, _), touched)| self.hold_written(&self.app().objects[*object], touched))?;
        self.note_caveats();
        let State { notes, subjects, holds, compensations, is_final, errands, .. } =
            std::mem::take(&mut *self.state.lock());
        let effects = touched.into_iter().enumerate().filter_map(|(index, ((object, id), touched))| {
            let object = &self.app().objects[object];
            let row = (index == 0 && operations > 0 && object.table.is_none()).then(|| touched.after.clone()).flatten();
            Some(Effect { row, ..touched.effect(object, id)? })
        });
        // Records cannot be put back around a compensation, which may well depend on them.
        let (undo, compensations) = match compensations.len() {
            0 if !is_final => (Undo::Restore, Vec::new()),
            count if !is_final && count == operations => (Undo::Compensate, compensations),
            _ => (Undo::None, Vec::new()),
        };
        let (effects, clock) = (effects.chain(errands).collect(), self.desk.clock.get().copied());
        Ok(Body { effects, output, notes, subjects, needs, holds, undo, compensations, clock, ..Body::default() })
    }

    /// Validations judge the final state, so the order of writes within a change does not matter.
    fn validate(&self, touched: &IndexMap<Key, Touched>) -> Result<()> {
        let mut problems = Problems::default();
        for ((object, _), touched) in touched {
            if let Some(row) = touched.to_validate().filter(|_| !problems.is_enough()) {
                self.faults(&self.app().objects[*object], row)?.into_iter().for_each(|fault| problems.push(fault));
            }
        }
        problems.check()
    }

    pub(super) fn faults(&self, object: &Object, row: &Row) -> Result<Vec<Error>> {
        let mut faults = Vec::new();
        let refuse =
            |why: &str| Ok::<_, Error>(Error::new(Code::Refused, format!("{}: {why}", self.mention(object, row)?.0)));
        for (field, value) in object.fields.iter().zip(row).filter(|(field, _)| field.derived.is_some()) {
            if let Err(error) = field.check(value) {
                faults.push(self.about_field(object, field, refuse(&error.message)?));
            }
        }
        for rule in &object.validations {
            if !self.desk.on(object, row).holds(&rule.check)? {
                faults.push(refuse(&rule.reason)?);
            }
        }
        Ok(faults)
    }

    /// A record whose totals merely follow others meets only the rules that read those totals.
    fn hold_written(&self, object: &Object, touched: &Touched) -> Result<()> {
        let Some(row) = touched.after.as_ref().filter(|_| !object.approvals.is_empty()) else { return Ok(()) };
        touched.actions.iter().try_for_each(|action| self.hold(object, row, action, |_| true))?;
        let Some(before) = &touched.before else { return self.hold(object, row, Event::Create.name(), |_| true) };
        let changed: Vec<FieldId> = (0..row.len()).filter(|&field| before[field] != row[field]).collect();
        let is_written = touched.lines_changed || changed.iter().any(|&field| object.fields[field].derived.is_none());
        self.hold(object, row, Event::Update.name(), |rule| {
            let mut read = rule.when.iter().flat_map(|when| when.paths()).flat_map(|path| &path.steps);
            is_written || read.any(|(of, field)| *of == object.id && changed.contains(field))
        })
    }

    /// Notes each of the object's approval rules that this operation or action meets on this record.
    pub(super) fn hold(
        &self,
        object: &Object,
        row: &Row,
        verb: &str,
        applies: impl Fn(&Approval) -> bool,
    ) -> Result<()> {
        let rules = object.approvals.iter().filter(|rule| rule.on.is_empty() || rule.on.iter().any(|on| on == verb));
        for rule in rules.filter(|rule| applies(rule)) {
            if self.desk.on(object, row).meets(&rule.when)? {
                let (role, reason) = (rule.role.clone(), rule.reason.clone());
                let hold = Hold { role, reason, object: object.name.clone(), id: row[ID].text().to_owned() };
                let holds = &mut self.state.lock().holds;
                holds.extend((holds.last() != Some(&hold)).then_some(hold));
            }
        }
        Ok(())
    }
}

impl Touched {
    pub fn to_validate(&self) -> Option<&Row> {
        self.after.as_ref().filter(|_| self.lines_changed || self.before != self.after)
    }

    fn effect(self, object: &Object, id: String) -> Option<Effect> {
        let (before, after) = (self.before.as_ref(), self.after.as_ref());
        let op = match (before, after) {
            _ if before == after => return None,
            (None, _) => Event::Create,
            (_, None) => Event::Delete,
            _ => Event::Update,
        };
        let value =
            |row: Option<&'_ Row>, field: FieldId| row.map(|row| row[field].clone()).filter(|value| !value.is_null());
        let changed: Vec<FieldId> = (1..object.fields.len()).filter(|&f| value(before, f) != value(after, f)).collect();
        let values = |row: &Row| changed.iter().map(|&f| (object.fields[f].name.clone(), row[f].to_json())).collect();
        let is_increment = |field: &&FieldId| {
            op == Event::Update && self.incremented.contains(field) && !self.assigned.contains(field)
        };
        Some(Effect {
            op,
            object: object.name.clone(),
            id,
            before: before.map(values),
            after: after.map(values),
            label: value(before.or(after), object.label).filter(|_| object.label != ID).map(|label| label.to_string()),
            owner: object.owner.and_then(|link| value(after.or(before), link)).map(|owner| owner.text().to_owned()),
            position: self.position,
            id_was_generated: self.id_was_generated,
            increments: changed.iter().filter(is_increment).map(|&field| object.fields[field].name.clone()).collect(),
            unasked: self.unasked.iter().map(|&field| object.fields[field].name.clone()).collect(),
            ..Effect::default()
        })
    }
}
