//! Taking one step of a run: working out its call from the record, as its user sees that, and sending it.

use std::time::Duration;

use docent_model::app::ID;
use docent_model::expr::{Path, Scope, Values};
use docent_model::names::{self, Notes};
use docent_model::query::{Columns, Select};
use docent_model::routine::{self, Assignments, Deed, Routine, Step};
use docent_model::text::{json_line, quote_up_to, token};
use docent_model::{App, Call, Code, Error, Field, Json, JsonMap, Object, Result, Row};
use jiff::Timestamp;
use serde_json::json;

use super::run::{Run, Status, now};
use super::triggers::{bare_row, laid_over};
use super::worker::Worker;
use crate::access::Caller;
use crate::answer::Answer;
use crate::catalog::Agent;
use crate::change::{self, parse_id, reload};
use crate::delegate::Assignment;
use crate::read::{Desk, ListPlan, RecordPlan};
use crate::{Interface, Request};

const MOST_RECORDS: usize = 1000;
/// The delegate keeps to its time itself. This much later it is cut off.
const GRACE: Duration = Duration::from_secs(10);

/// Each text is a line for the run's log.
pub(super) enum Progress {
    Next(String),
    /// The same step, from its start.
    Anew(String),
    Postponed(Duration),
    Retry(Duration, String),
    Pause {
        deadline: Timestamp,
        is_watching: bool,
    },
    Await(Vec<i64>),
    /// It is to be one run for each of these records.
    Spread(Vec<String>),
    End(Status, String),
}

enum Order {
    Send(Call),
    Delegate(Assignment),
    Nothing(Progress),
}

/// What a step's expressions are about.
struct Scene<'a> {
    desk: &'a Desk,
    record: Option<(&'a Object, Row)>,
}

impl Worker {
    pub(super) async fn take_step(&self, run: &Run) -> Result<Progress> {
        let (engine, directory) = (&*self.engine, self.engine.directory()?);
        let found = directory.app(&run.app).and_then(|app| Some((app, app.routine(&run.routine)?)));
        let (app, routine) = found.ok_or_else(|| Error::transient("Its definition changed just now."))?;
        if routine.outline() != run.state.outline {
            return Ok(Progress::End(Status::Stopped, "Its steps were changed while it was under way.".to_owned()));
        }
        let Some(step) = routine.steps.get(run.state.step) else {
            return Ok(Progress::End(Status::Done, run.state.log.last().cloned().unwrap_or_default()));
        };
        if !run.state.current.awaited.is_empty() {
            return self.outcome(app, step, run.state.current.awaited.clone());
        }
        let user = routine.user.as_deref().unwrap_or(&directory.owner);
        let caller = engine.unattended(user, &run.app, routine.policy.name().parse()?, run.as_cause())?;
        let key = format!("{}.{}", run.state.nonce, run.state.step);
        // A server may have stopped between the step's commit and its note of that.
        if let Some(earlier) = engine.store.read(|books| books.change_by_key(user, &key))? {
            return self.outcome(app, step, vec![earlier.id]);
        }
        let no_role = |_| Error::new(Code::Forbidden, format!("It runs as {}, who has no role here.", token(user)));
        let access = caller.access(&run.app, &mut Notes::default()).map_err(no_role)?;
        let object = routine.object.map(|object| app.objects[object].name.as_str());
        match access.read(|desk| prepare(desk, (routine, object), step, run))? {
            Order::Nothing(progress) => Ok(progress),
            Order::Delegate(assignment) => self.delegate(&caller, (app, step), run, assignment).await,
            Order::Send(Call { tool, mut arguments }) => {
                arguments.extend([("app".to_owned(), json!(run.app)), ("idempotencyKey".to_owned(), json!(key))]);
                let (agent, interface) = (Agent::everything(), Interface::Automation);
                let request = Request { tool, arguments: arguments.into(), dry_run: Some(false), agent, interface };
                match engine.execute(&caller, request).await? {
                    Answer::Change(receipt) => self.outcome(app, step, vec![receipt.id()]),
                    answer => Ok(Progress::Next(format!("Output: {}", json_line(&json!(answer)["output"])))),
                }
            }
        }
    }

    async fn delegate(
        &self,
        caller: &Caller,
        (app, step): (&App, &Step),
        run: &Run,
        assignment: Assignment,
    ) -> Result<Progress> {
        let fail = |why: &str| Ok(Progress::End(Status::Failed, why.to_owned()));
        let Some(delegate) = &self.engine.settings.delegate else {
            return fail("This needs a model, and none is set. Set DOCENT_MODEL for the server, and start it again.");
        };
        // A model may well do the same again, and no key would tell.
        if run.state.current.has_written {
            return fail("The agent was cut off after it had saved something, and so was not woken again.");
        }
        let Ok(_turn) = self.thinking.try_acquire() else { return Ok(Progress::Postponed(Duration::from_secs(1))) };
        let work = tokio::time::timeout(assignment.time + GRACE, delegate.work(&self.engine, caller, assignment));
        let report = match work.await {
            Ok(Ok(report)) => report,
            Ok(Err(error)) => return fail(&format!("The agent failed: {}", error.message)),
            Err(_) => return fail("The agent ran out of time."),
        };
        let mut changes = Vec::new();
        for name in &report.changes {
            let change = self.engine.store.read(|books| reload(books, parse_id(name)?))?;
            // A preview that went stale was the agent's own to deal with.
            changes.extend(change.body.replaced_by.is_none().then_some(change.id));
        }
        let line = format!("The agent said: {}", report.reply);
        let noted = line.clone();
        self.amend(run, move |_, run| {
            run.state.tokens += report.tokens;
            run.note(noted);
            Ok(())
        })
        .await?;
        Ok(match self.outcome(app, step, changes)? {
            Progress::Next(_) => Progress::Next(line),
            other => other,
        })
    }

    /// What follows from the step's changes, as they stand now.
    fn outcome(&self, app: &App, step: &Step, ids: Vec<i64>) -> Result<Progress> {
        use change::Status::{AwaitingApproval, Committed, Expired, Rejected, Undone};
        let changes =
            self.engine.store.read(|books| ids.iter().map(|id| reload(books, *id)).collect::<Result<Vec<_>>>())?;
        if changes.iter().any(|change| change.status == AwaitingApproval) {
            return Ok(Progress::Await(ids));
        }
        let mut saved = Vec::new();
        for change in changes {
            let decision = change.body.decision.as_ref().map(|decision| match decision.comment.as_str() {
                "" => format!(" by {}", token(&decision.user)),
                comment => format!(" by {} ({})", token(&decision.user), quote_up_to(comment, 300)),
            });
            let name = change.name();
            match change.status {
                Rejected => {
                    return Ok(Progress::End(
                        Status::Stopped,
                        format!("{name} was rejected{}.", decision.unwrap_or_default()),
                    ));
                }
                Expired if change.body.replaced_by.is_some() && !matches!(step.deed, Deed::Agent(_)) => {
                    return Ok(Progress::Anew(format!("The data changed while {name} waited.")));
                }
                Expired => return Ok(Progress::End(Status::Failed, format!("{name} was not approved in time."))),
                Committed | Undone => {
                    let approved = decision.map(|by| format!(", approved{by}")).unwrap_or_default();
                    saved.push(format!("Saved {name}{approved}: {}", change.body.summary(app)));
                }
                _ => {}
            }
        }
        Ok(Progress::Next(saved.join("\n")))
    }
}

/// `desk` has the rights of the run's user.
fn prepare(desk: &Desk, (routine, object): (&Routine, Option<&str>), step: &Step, run: &Run) -> Result<Order> {
    let end = |status, why: &str| Ok(Order::Nothing(Progress::End(status, why.to_owned())));
    let mut scene = Scene { desk, record: None };
    let (when, has_begun) = (routine.when.as_ref().map(|(source, _)| source), run.state.current.deadline.is_some());
    let is_new = run.state.step == 0 && !has_begun;
    if let Some(object) = object.map(|name| desk.app().object(name, &mut Notes::default())).transpose()? {
        desk.access.rights.permit_reading(object)?;
        if run.record.is_empty() {
            return matching(desk, object, when).map(|ids| Order::Nothing(Progress::Spread(ids)));
        }
        let row = match &run.state.gone {
            // Whether it was within a filter's reach can no longer be told.
            Some(_) if desk.access.rights.view().grant(object).rows.is_some() => None,
            Some(values) => Some(laid_over(bare_row(object, &run.record), Some(values), desk.app(), object)),
            None => desk.get(object, &run.record)?,
        };
        let Some(row) = row else {
            let status = if is_new { Status::Skipped } else { Status::Stopped };
            return end(status, "Its record is gone, or out of its user's sight.");
        };
        scene.record = Some((object, row));
    }
    if is_new && run.state.is_conditional && !scene.holds(when)? {
        return end(Status::Skipped, "Its record no longer meets the condition.");
    }
    if !has_begun && !scene.holds(step.only_if.as_ref())? {
        return Ok(Order::Nothing(Progress::Next(format!("Step {} was passed over.", run.state.step + 1))));
    }
    scene.order(routine, &step.deed, run)
}

fn matching(desk: &Desk, object: &Object, when: Option<&String>) -> Result<Vec<String>> {
    let (mut plan, notes) = (ListPlan::new(object, Vec::new(), Vec::new()), &mut Notes::default());
    plan.conditions.extend(when.map(|when| Scope::of(desk.app(), object).condition(when, notes)).transpose()?);
    let records = Select::records(plan.selection(desk, notes)?, MOST_RECORDS);
    let rows = desk.all(Select { columns: Columns::These(vec![Path::to(object, ID)]), ..records })?;
    Ok(rows.iter().map(|row| row[0].text().to_owned()).collect())
}

impl Scene<'_> {
    fn scope(&self) -> Scope<'_> {
        Scope { app: self.desk.app(), object: self.record().map(|(object, _)| object), parameters: &[], given: None }
    }

    fn record(&self) -> Option<(&Object, &Row)> {
        self.record.as_ref().map(|(object, row)| (*object, row))
    }

    fn holds(&self, condition: Option<&String>) -> Result<bool> {
        let Some(source) = condition else { return Ok(true) };
        self.desk.subject(self.record()).holds(&self.scope().condition(source, &mut Notes::default())?)
    }

    fn values(&self, targets: &[Field], given: &Assignments) -> Result<JsonMap> {
        let value = |(field, expr): (&Field, docent_model::expr::Expr)| {
            let value = expr.eval(&self.desk.subject(self.record()))?;
            let value = if field.kind.is_number() { field.kind.fit_rounded(value)? } else { value };
            Ok((field.name.clone(), value.to_json()))
        };
        routine::bind(self.scope(), targets, given)?.into_iter().map(value).collect()
    }

    fn fill(&self, template: &str) -> Result<String> {
        routine::fill(template, |name| {
            let (object, row) = self.record().ok_or_else(|| Error::internal("a text names a field of no record"))?;
            let path = Path::parse(self.desk.app(), object, name, &mut Notes::default())?;
            let value = self.desk.on(object, row).field(&path)?;
            Ok(if value.is_null() { String::new() } else { docent_model::text::bare(&value.to_json()) })
        })
    }

    fn order(&self, routine: &Routine, deed: &Deed, run: &Run) -> Result<Order> {
        let (app, notes, own) = (self.desk.app(), &mut Notes::default(), self.record().map(|(object, _)| object));
        let stored = own.filter(|_| run.state.gone.is_none());
        let (object, id) = stored.map(|object| (&object.name, &run.record)).unzip();
        let send = |tool, arguments: Json| Order::Send(Call::new(tool, arguments));
        Ok(match deed {
            Deed::Action { name, is_on_record, parameters } => {
                let owner = own.filter(|_| *is_on_record);
                let action = names::pick("action", name, owner.map_or(&app.actions, |own| &own.actions).iter(), notes)?;
                let (object, id) = owner.map(|object| (&object.name, &run.record)).unzip();
                let parameters = self.values(&action.parameters, parameters)?;
                send("run_action", json!({"action": name, "object": object, "id": id, "parameters": parameters}))
            }
            Deed::Create { object, set } => {
                let data = self.values(&app.object(object, notes)?.fields, set)?;
                send("create_record", json!({"object": object, "data": data}))
            }
            Deed::Update(set) => {
                let data = self.values(own.map_or(&[], |object| &object.fields), set)?;
                send("update_record", json!({"object": object, "id": id, "data": data}))
            }
            Deed::Delete => send("delete_record", json!({"object": object, "id": id})),
            Deed::Notify { text, to, role } => {
                let user = to.as_deref().map(|to| self.fill(to)).transpose()?;
                if user.as_ref().is_some_and(|user| user.trim().is_empty()) {
                    return Err(Error::invalid("This names no user for this record.").at("to"));
                }
                send(
                    "notify",
                    json!({"text": self.fill(text)?, "user": user, "role": role, "object": object, "id": id}),
                )
            }
            Deed::Approval { question, role } => send(
                "request_approval",
                json!({"question": self.fill(question)?, "role": role, "object": object, "id": id}),
            ),
            Deed::Wait { time, until } => {
                let deadline = run.state.current.deadline.unwrap_or_else(|| crate::after(*time));
                Order::Nothing(if until.is_some() && self.holds(until.as_ref())? {
                    Progress::Next("What it waited for has come about.".to_owned())
                } else if deadline <= now() {
                    Progress::Next("Its time to wait is over.".to_owned())
                } else {
                    Progress::Pause { deadline, is_watching: until.is_some() }
                })
            }
            Deed::Stop(reason) => Order::Nothing(Progress::End(Status::Done, reason.clone())),
            Deed::Agent(instruction) => {
                let read =
                    |(object, row): (&Object, &Row)| RecordPlan::labelled(app, object).run(self.desk, row.clone());
                let record = self.record().map(read).transpose()?;
                Order::Delegate(Assignment {
                    app: app.name.clone(),
                    instruction: instruction.clone(),
                    facts: own.map_or(Json::Null, |object| json!({"object": object.name, "record": record})),
                    most_steps: routine.budget.steps,
                    most_tokens: routine.budget.tokens.into(),
                    time: routine.budget.time,
                })
            }
        })
    }
}
