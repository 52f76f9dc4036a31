//! The changes that write no record: notifications and claims, questions for a person, starting and stopping runs.

use docent_model::routine::Routine;
use docent_model::text::{quote, quote_up_to, token};
use docent_model::{App, Call, Code, Error, Json, Result};
use docent_source::{Foreseen, Party};
use serde_json::json;

use super::jobs::keys;
use super::notices::{self, CLAIMED, Claim, Content, DONE, KIND, Message, Notice, OPEN, WITHDRAWN};
use super::office::{MOST_OPEN, Office};
use super::run::{self, Run, Status};
use crate::access::Access;
use crate::answer::Link;
use crate::change::{Body, Change, Effect, Hold, Undo};
use crate::screens::links;

pub const APPROVAL: &str = "approval";

pub enum Chore {
    Notify(Message),
    /// Gives a notification that `sender` has sent that status: open, or withdrawn.
    Recall {
        id: i64,
        sender: String,
        status: &'static str,
    },
    Claim(Claim),
    /// With a role, it needs a second person who has that.
    Ask {
        question: Content,
        role: Option<String>,
    },
    Run {
        routine: String,
        record: Option<String>,
    },
    Stop {
        routine: String,
        run: Option<String>,
    },
    Reload,
}

fn effect(kind: &str, id: String, before: Option<Json>, after: Json) -> Effect {
    let mut after = keys(after);
    after.retain(|_, value| !value.is_null());
    Foreseen { kind: kind.to_owned(), id, before: before.map(keys), after }.into()
}

fn moved(kind: &str, id: String, from: &str, to: &str) -> Effect {
    effect(kind, id, Some(json!({"status": from})), json!({"status": to}))
}

fn routine<'a>(app: &'a App, name: &str) -> Result<&'a Routine> {
    app.routine(name).ok_or_else(|| Error::internal("a chore names no routine"))
}

impl Chore {
    /// What takes the change back, if it has sent or withdrawn a notification.
    pub fn reversing(body: &Body) -> Option<Self> {
        let effect = body.effects.first().filter(|effect| effect.is_errand && effect.object == KIND)?;
        let was_withdrawn = effect.after.as_ref()?.get("status").is_some_and(|status| status == WITHDRAWN);
        let id = notices::parse_id(body.output["notification"].as_str()?).ok()?;
        let (sender, status) = (body.output["from"].as_str()?.to_owned(), if was_withdrawn { OPEN } else { WITHDRAWN });
        Some(Chore::Recall { id, sender, status })
    }

    pub fn carry_out(&self, office: &Office, access: &Access) -> Result<Body> {
        let (ledger, app, user) = (office.ledger, &*access.installed.app, &*access.identity.user);
        let mut body = Body::default();
        match self {
            Chore::Notify(message) => {
                let notice = office.send(user, message.clone())?;
                let told = json!({"text": message.content.text, "about": message.content.subject()});
                body.effects.push(effect(KIND, notices::addressee(&message.user, &message.role), None, told));
                body.output = json!({"notification": notice.name(), "from": user});
            }
            Chore::Recall { id, sender, status } => {
                let sent = notices::open(office.app, Party::Sender(sender));
                let mut notice = Notice::get(ledger, sent, *id, &[OPEN, DONE, WITHDRAWN])?;
                if matches!(notice.status(), CLAIMED | DONE) {
                    return Err(Error::new(
                        Code::Conflict,
                        format!("{} is {} already.", notice.name(), notice.status()),
                    ));
                }
                body.effects.push(moved(KIND, notice.name(), notice.status(), status));
                body.output = json!({"notification": notice.name(), "from": sender});
                notice.stored.status = (*status).to_owned();
                notice.save(ledger)?;
            }
            Chore::Claim(claim) => return take(office, access, claim),
            Chore::Ask { question, role } => {
                let asked = json!({"question": question.text, "about": question.subject()});
                body.effects.push(effect(APPROVAL, role.clone().unwrap_or_else(|| user.to_owned()), None, asked));
                let (object, id) = question.about.clone().unwrap_or_default();
                let reason = quote_up_to(&question.text, 500);
                body.holds.extend(role.clone().map(|role| Hold { role, reason, object, id }));
                body.undo = Undo::None;
            }
            Chore::Run { routine: name, record } => {
                let (routine, run) = (routine(app, name)?, Run::new(office.app, name, format!("run_job, by {user}")));
                let mut runs = office.start(routine, run, vec![(record.clone().unwrap_or_default(), None)])?;
                let run = runs.pop().ok_or_else(|| Error::internal("a run by hand was not logged"))?;
                if run.status == Status::Skipped {
                    return Err(Error::new(Code::Refused, run.state.log.concat()));
                }
                let user = routine.user.clone().map_or_else(|| ledger.owner(), Ok)?;
                let terms = json!({"record": record, "user": user, "policy": routine.policy.name()});
                body.effects.push(effect(routine.kind.name(), name.clone(), None, terms));
                body.notes.add("A running server takes it up at once, and its log tells how it ends.".to_owned());
                (body.output, body.undo) = (json!({"job": name, "run": run.name()}), Undo::None);
            }
            Chore::Stop { routine, run: only } => {
                let mut open = Run::find(ledger, &run::query(office.app, routine, run::OPEN), MOST_OPEN as usize)?;
                open.retain(|run| only.as_ref().is_none_or(|only| only.trim() == run.name()));
                if let Some(only) = only.as_ref().filter(|_| open.is_empty()) {
                    let message = format!("{routine} has no unfinished run {}.", quote(only));
                    let logs = Call::new("get_job_logs", json!({"app": office.app, "job": routine}));
                    return Err(Error::new(Code::NotFound, message).at("run").then(logs));
                }
                // Runs come and go by the moment, so naming each of them would leave most previews stale.
                if !open.is_empty() {
                    let (what, id) = only.as_ref().map_or(("job", routine), |run| ("run", run));
                    body.effects.push(moved(what, id.clone(), "under way", Status::Stopped.name()));
                    body.undo = Undo::None;
                }
                body.output = json!({"job": routine, "stopped": open.len()});
                for mut run in open {
                    office.end(&mut run, Status::Stopped, format!("Stopped by {}.", token(user)))?;
                    run.save(ledger)?;
                }
            }
            Chore::Reload => {
                super::definition::set_schedules(ledger, app)?;
                body.notes.add("This app's jobs follow its definition as soon as that changes.".to_owned());
            }
        }
        Ok(body)
    }
}

fn take(office: &Office, access: &Access, claim: &Claim) -> Result<Body> {
    let (user, mut body) = (&*access.identity.user, Body { undo: Undo::None, ..Body::default() });
    let found = match claim.notification {
        Some(id) => Some(Notice::get(office.ledger, notices::inbox(access), id, &[OPEN, DONE])?),
        None => Notice::oldest_open(office.ledger, access)?,
    };
    let mut notice = found.ok_or_else(|| Error::transient("Another has just claimed the last one."))?;
    // A role that cannot write still deals with what was sent to its user alone.
    if notice.stored.user != user {
        access.rights.permit_writing()?;
    }
    let was = notice.status().to_owned();
    let list = Call::new("list_notifications", json!({"app": office.app}));
    let number = notice.claim(user, claim).map_err(|error| error.then(list))?;
    notice.save(office.ledger)?;
    body.effects.push(moved(KIND, notice.name(), &was, claim.status));
    if claim.status == CLAIMED {
        let mut told = notice.describe();
        told.retain(|key, value| {
            !value.is_null() && matches!(key.as_str(), "from" | "text" | "object" | "record" | "until")
        });
        body.output = keys(json!({"notification": notice.name(), "claim": number})).into_iter().chain(told).collect();
    }
    Ok(body)
}

/// Where such a change leads, if it is one.
pub fn onward(app: &App, change: &Change) -> Option<Link> {
    let output = &change.body.output;
    let (label, call) = match change.body.tool.as_str() {
        "claim_notification" if output["claim"].is_number() => {
            let done = json!({"app": app.name, "notification": output["notification"], "claim": output["claim"], "status": DONE});
            ("When its work is done", Call::new("claim_notification", done))
        }
        "notify" | "claim_notification" => ("Inbox", links::open(links::inbox(app))),
        "run_job" | "stop_job" => {
            ("Its log", links::open(links::job(app, &app.routine(output["job"].as_str()?)?.name)))
        }
        _ => return None,
    };
    Some(Link { label: label.to_owned(), call })
}
