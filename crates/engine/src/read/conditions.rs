//! Evaluating an app's expressions on a record, and what its guards, locks and relations allow.
//!
//! Screens and writes both ask here, so a screen offers exactly what a write would accept.

use docent_model::app::{Action, Children, ID};
use docent_model::definition::OnDelete;
use docent_model::expr::{Expr, Path, Values};
use docent_model::query::{Columns, Select, Selection};
use docent_model::text::list_up_to;
use docent_model::{Error, Object, Result, Row, Type, Value};
use jiff::tz::TimeZone;

use super::Desk;

/// A record, which need not be stored yet, and an action's arguments.
#[derive(Clone, Copy)]
pub struct Subject<'a> {
    desk: &'a Desk,
    record: Option<(&'a Object, &'a Row)>,
    arguments: &'a [(String, Value)],
}

impl Desk {
    pub fn on<'a>(&'a self, object: &'a Object, row: &'a Row) -> Subject<'a> {
        self.subject(Some((object, row)))
    }

    pub fn subject<'a>(&'a self, record: Option<(&'a Object, &'a Row)>) -> Subject<'a> {
        Subject { desk: self, record, arguments: &[] }
    }

    /// Why a caller cannot change `member` of the record or, with none named, delete it.
    pub fn lock_on(&self, object: &Object, row: &Row, member: Option<&str>) -> Result<Option<String>> {
        let covers =
            |fields: &[String]| member.is_none_or(|member| fields.is_empty() || fields.iter().any(|f| f == member));
        let mut numbers =
            object.fields.iter().zip(row).filter(|(field, number)| field.numbering.is_some() && !number.is_null());
        if let Some((field, _)) = numbers.next().filter(|_| member.is_none()) {
            return Ok(Some(format!("It has a {}, and deleting it would leave a gap.", field.title.to_lowercase())));
        }
        for lock in object.locks.iter().filter(|lock| covers(&lock.fields)) {
            if self.on(object, row).holds(&lock.when)? {
                return Ok(Some(lock.reason.clone()));
            }
        }
        Ok(None)
    }

    /// The lock that a line comes under through the records that own it.
    pub fn lock_above(&self, object: &Object, row: &Row) -> Result<Option<String>> {
        let Some((owner, parent)) = self.owner_of(object, row)? else { return Ok(None) };
        let lines = owner.lines().find(|lines| lines.object == object.id).map(|lines| lines.name.as_str());
        match self.lock_on(owner, &parent, lines)? {
            None => self.lock_above(owner, &parent),
            lock => Ok(lock),
        }
    }

    pub fn owner_of(&self, object: &Object, row: &Row) -> Result<Option<(&Object, Row)>> {
        let Some((link, Type::Relation(owner))) = object.owner.map(|link| (link, &object.fields[link].kind)) else {
            return Ok(None);
        };
        let owner = &self.app().objects[*owner];
        Ok(self.get(owner, row[link].text())?.map(|parent| (owner, parent)))
    }

    /// The records that keep this one from being deleted.
    pub fn referrers(&self, object: &Object, row: &Row) -> Result<Option<String>> {
        let mut referrers = Vec::new();
        // An ERP has rules of its own for what goes with a record.
        let is_guarded = |children: &&Children| children.on_delete == OnDelete::Restrict && !self.access.is_erp();
        for children in object.children.iter().filter(is_guarded) {
            let child = &self.app().objects[children.object];
            let mut records = Selection::by(child, children.link, row[ID].text());
            if child.id == object.id {
                records = records.and(Expr::equals(object, ID, row[ID].clone()).negated());
            }
            if let count @ 1.. = self.count(&records)? {
                let some: Vec<String> = self.rows(records, 2)?.iter().map(|row| child.mention(row)).collect();
                referrers.push(format!(
                    "{} ({}{})",
                    child.counted(count),
                    some.join(", "),
                    if count > 2 { ", …" } else { "" }
                ));
            }
        }
        Ok((!referrers.is_empty()).then(|| format!("It is still used by {}.", list_up_to(referrers, 5))))
    }
}

impl<'a> Subject<'a> {
    pub fn with(self, arguments: &'a [(String, Value)]) -> Self {
        Self { arguments, ..self }
    }

    /// A condition on child records is left to the source, so the record must be stored.
    pub fn holds(&self, condition: &Expr) -> Result<bool> {
        match self.record.filter(|_| condition.reads_children()) {
            Some((object, row)) => {
                Ok(self.desk.count(&Selection::by(object, ID, row[ID].text()).and(condition.filled(self)?))? > 0)
            }
            None => Ok(condition.eval(self)?.is_true()),
        }
    }

    /// Whether a rule with this condition applies. One that has none always does.
    pub fn meets(&self, when: &Option<Expr>) -> Result<bool> {
        when.as_ref().map_or(Ok(true), |when| self.holds(when))
    }

    /// Why the action cannot run. Without arguments, the guards that read them are passed over.
    pub fn obstacles(&self, action: &Action) -> Result<Vec<String>> {
        if let Some((object, row)) = self.record
            && let Some(state) = object.state
            && !action.from.is_empty()
            && !action.from.iter().any(|from| from == row[state].text())
        {
            return Ok(vec![format!(
                "It needs {} {}, not {}.",
                object.fields[state].name,
                action.from.join(" or "),
                row[state]
            )]);
        }
        let mut reasons = Vec::new();
        for guard in action.guards.iter().filter(|guard| !self.arguments.is_empty() || !action.reads_parameters(guard))
        {
            if !self.holds(&guard.check)? {
                reasons.push(format!(
                    "{}{}",
                    guard.reason,
                    self.culprits(self.desk, &guard.check)?.unwrap_or_default()
                ));
            }
        }
        Ok(reasons)
    }

    /// Reads on from the record that `start` names.
    fn follow(&self, start: &Value, steps: &[(usize, usize)], kind: &Type) -> Result<Value> {
        let Some(&(object, _)) = steps.first().filter(|_| !start.is_null()) else { return Ok(start.clone()) };
        let from = Selection::by(&self.desk.app().objects[object], ID, start.text());
        let columns = Columns::These(vec![Path { scope: 0, steps: steps.to_vec(), kind: kind.clone() }]);
        let mut page = self.desk.select(&Select { columns, ..Select::records(from, 1) })?;
        Ok(page.rows.pop().and_then(|mut row| row.pop()).unwrap_or(Value::Null))
    }
}

impl Values for Subject<'_> {
    fn field(&self, path: &Path) -> Result<Value> {
        let (_, row) = self.record.ok_or_else(|| Error::internal("a field was read without a record"))?;
        self.follow(&row[path.steps[0].1], &path.steps[1..], &path.kind)
    }

    fn variable(&self, name: &str, path: &Path) -> Result<Value> {
        let desk = self.desk;
        if let Some((_, value)) = self.arguments.iter().find(|(given, _)| given == name) {
            return self.follow(value, &path.steps, &path.kind);
        }
        Ok(match name {
            "now()" => Value::DateTime(desk.time()),
            "today()" => Value::Date(desk.today()),
            "user" => (*desk.access.identity.user).into(),
            _ => Value::Null,
        })
    }

    fn zone(&self) -> &TimeZone {
        &self.desk.app().zone
    }
}
