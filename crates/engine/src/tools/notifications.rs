//! Notifications between people and agents, claims on them, and asking a person to decide.

use std::time::Duration;

use docent_model::app::ID as ID_FIELD;
use docent_model::names;
use docent_model::text::quote;
use docent_model::{Call, Code, Error, Result};
use docent_source::{NotificationQuery, Party};
use serde_json::json;

use super::{APP, DRY_RUN, ID, KEY, OBJECT, changes, jobs, records};
use crate::access::{Access, Policy, Power};
use crate::answer::{Answer, Table};
use crate::automation::Chore;
use crate::automation::notices::{self, CLAIMED, Claim, Content, DONE, Message, Notice, OPEN};
use crate::catalog::{Api, Arguments, Kind, Parameter, Step, Tool};
use crate::change::{Plan, Proposal};
use crate::context::Context;
use crate::screens::links;
use crate::signin::users;

const MOST_TEXT_BYTES: usize = 4000;
const USUAL_CLAIM_SECONDS: i64 = 300;
const MOST_CLAIM_SECONDS: i64 = 24 * 3600;

const NOTIFICATION: Parameter = Parameter::optional("notification", Kind::Text).or(&["id", "notificationId"]);
const ROLE: Parameter = Parameter::optional("role", Kind::Text);
const STATUS: Parameter = Parameter::optional("status", Kind::Text);
const ABOUT: Parameter = OBJECT.about("With id, the record that it is about");

pub const TOOLS: &[Tool] = &[
    Tool {
        name: "notify",
        title: "Send a notification",
        description: "Preview sending a message or a task to a user, to a role, or to everyone in an app.",
        power: Power::Write,
        destructive: false,
        api: Api::new("POST", "/api/v1/notifications/{app}"),
        parameters: &[
            APP,
            Parameter::optional("text", Kind::Text).or(&["message", "body"]).needed(),
            Parameter::optional("user", Kind::Text).or(&["to"]),
            ROLE,
            ABOUT,
            ID,
            DRY_RUN,
            KEY,
        ],
        handler: notify,
    },
    Tool {
        name: "list_notifications",
        title: "List notifications",
        description: "Your inbox in an app, the newest first.",
        power: Power::Read,
        destructive: false,
        api: Api::new("GET", "/api/v1/notifications/{app}"),
        parameters: &[
            APP,
            STATUS.about("open, claimed, done or all. By default all that are not done"),
            Parameter::optional("sent", Kind::Boolean).about("Those that you have sent instead"),
            NOTIFICATION.about("Just this one, in full"),
            changes::PAGING[0],
            changes::PAGING[1],
        ],
        handler: list_notifications,
    },
    Tool {
        name: "claim_notification",
        title: "Claim a notification",
        description: "Take a notification for a time, so that nobody else works on it; or finish it. It acts at once.",
        power: Power::Write,
        destructive: false,
        api: Api::new("POST", "/api/v1/notifications/{app}/claims"),
        parameters: &[
            APP,
            NOTIFICATION.about("By default the oldest that is open"),
            STATUS.about("claimed (default), done, or open to give it back"),
            Parameter::optional("claim", Kind::Integer).about("The claim that you hold on it"),
            Parameter::optional("seconds", Kind::Integer).about("How long the claim lasts. Default 300"),
            Parameter::optional("dryRun", Kind::Boolean).about("true only previews"),
            KEY,
        ],
        handler: claim_notification,
    },
    Tool {
        name: "request_approval",
        title: "Ask a person to approve",
        description: "Preview asking a person for a yes or no. Its commit waits for them, and get_change gives the answer.",
        power: Power::Write,
        destructive: false,
        api: Api::new("POST", "/api/v1/approvals/{app}"),
        parameters: &[
            APP,
            Parameter::optional("question", Kind::Text).or(&["text"]).needed(),
            ROLE.about("It then needs another user, who has this role"),
            ABOUT,
            ID,
            DRY_RUN,
            KEY,
        ],
        handler: |context, arguments| {
            let (access, question, role) = compose(context, &arguments, "question")?;
            let plan = Plan::Chore(Chore::Ask { question, role });
            Proposal::new(access, "request_approval", arguments, plan).map(Step::Write)
        },
    },
];

/// The text under `key` with the record that it is about, and the role that it is for.
fn compose(context: &mut Context, arguments: &Arguments, key: &str) -> Result<(Access, Content, Option<String>)> {
    let (access, text) = (context.access(arguments)?, arguments.required(key).trim());
    access.rights.permit_writing()?;
    if text.len() > MOST_TEXT_BYTES || text.contains('\0') {
        return Err(Error::invalid(format!("This is text of at most {MOST_TEXT_BYTES} bytes.")).at(key));
    }
    let role = arguments.text("role").map(|name| access.installed.app.role(name, &mut context.notes)).transpose();
    let role = role.map_err(|error| error.at("role"))?.map(|role| role.name.clone());
    let about = match (arguments.has("object"), arguments.text("id")) {
        (true, Some(id)) => {
            let object = records::object(context, &access, arguments)?;
            let row = access.read(|desk| desk.find(object, id, &mut context.notes)).map_err(|error| error.at("id"))?;
            Some((object.name.clone(), row[ID_FIELD].text().to_owned()))
        }
        (false, None) => None,
        _ => return Err(Error::invalid("Give both object and id, or neither.").at("id")),
    };
    Ok((access, Content::new(text, about), role))
}

fn notify(context: &mut Context, arguments: Arguments) -> Result<Step> {
    let (access, content, role) = compose(context, &arguments, "text")?;
    let user = match arguments.text("user") {
        Some(_) if role.is_some() => return Err(Error::invalid("Give a user or a role, not both.").at("user")),
        Some(name) => member(context, &access, name)?,
        None => String::new(),
    };
    let plan = Plan::Chore(Chore::Notify(Message { user, role: role.unwrap_or_default(), content }));
    Proposal::new(access, "notify", arguments, plan).map(Step::Write)
}

/// A user of another app looks like one who does not exist.
fn member(context: &Context, access: &Access, name: &str) -> Result<String> {
    let (app, store) = (&access.app().name, &context.engine.store);
    let (user, members) = store.read(|books| Ok((users::find(books, name)?, books.memberships_in(app)?)))?;
    let user = user.filter(|user| user.is_owner || members.iter().any(|member| member.user == user.name));
    let message = || format!("{app} has no user {}. To reach all who have a role, give role instead.", quote(name));
    user.map(|user| user.name).ok_or_else(|| Error::new(Code::NotFound, message()).at("user"))
}

fn status(context: &mut Context, arguments: &Arguments, known: &[&'static str]) -> Result<Option<&'static str>> {
    let pick = |given| names::pick("status", given, known.iter().copied(), &mut context.notes);
    arguments.text("status").map(pick).transpose().map_err(|error| error.at("status"))
}

/// A page of notifications, the newest first.
pub fn page(context: &Context, query: NotificationQuery, limit: usize) -> Result<(Table, Vec<Notice>)> {
    let query = NotificationQuery { is_oldest_first: false, ..query };
    let mut notices = context.engine.store.read(|books| Notice::find(books, &query, limit + 1))?;
    let next = notices.get(limit).map(|_| notices[limit - 1].stored.id.to_string());
    notices.truncate(limit);
    Ok((Table { next, ..jobs::table(&notices.iter().map(Notice::describe).collect::<Vec<_>>()) }, notices))
}

fn list_notifications(context: &mut Context, arguments: Arguments) -> Result<Step> {
    let access = context.access(&arguments)?;
    let (mut query, inbox) = (notices::inbox(&access), links::open(links::inbox(access.app())));
    if arguments.boolean("sent") == Some(true) {
        query.party = Party::Sender(&access.identity.user);
    }
    if let Some(id) = arguments.text("notification").map(notices::parse_id).transpose()? {
        let notice = context.engine.store.read(|books| Notice::get(books, query.clone(), id, &[OPEN, DONE]))?;
        return Ok(Step::Answer(Answer::record(jobs::record(notice.describe()), inbox)));
    }
    match status(context, &arguments, &[OPEN, CLAIMED, DONE, "all"])? {
        Some(DONE) => query.statuses = &[DONE],
        Some("all") => query.statuses = &[OPEN, DONE],
        status => query.is_claimed = status.map(|status| status == CLAIMED),
    }
    let (limit, cursor) = changes::paging(context, &arguments)?;
    query.ids.end = cursor.unwrap_or(i64::MAX);
    let (table, notices) = page(context, query.clone(), limit)?;
    let is_claimable = |notice: &&Notice| {
        notice.status() == OPEN && access.rights.can_write() && !matches!(query.party, Party::Sender(_))
    };
    let claim = notices.iter().rfind(is_claimable).map(|notice| {
        (
            "To take one",
            Call::new("claim_notification", json!({"app": access.app().name, "notification": notice.name()})),
        )
    });
    Ok(changes::page("notifications", "list_notifications", arguments, table, claim.unwrap_or(("Next", inbox))))
}

fn claim_notification(context: &mut Context, arguments: Arguments) -> Result<Step> {
    let access = context.access(&arguments)?;
    if access.identity.policy == Policy::Read || !arguments.has("notification") {
        access.rights.permit_writing()?;
    }
    let status = status(context, &arguments, &[CLAIMED, DONE, OPEN])?.unwrap_or(CLAIMED);
    let notification = arguments.text("notification").map(notices::parse_id).transpose()?;
    let (held, seconds) = (arguments.integer("claim"), arguments.integer("seconds").unwrap_or(USUAL_CLAIM_SECONDS));
    if notification.is_none() && (held.is_some() || status != CLAIMED) {
        return Err(Error::invalid("This is required with claim and status.").at("notification"));
    }
    if !(1..=MOST_CLAIM_SECONDS).contains(&seconds) {
        return Err(Error::invalid(format!("A claim lasts from 1 to {MOST_CLAIM_SECONDS} seconds.")).at("seconds"));
    }
    // An agent may ask for work every few seconds, and that must not fill the audit trail.
    if notification.is_none() && context.engine.store.read(|books| Notice::oldest_open(books, &access))?.is_none() {
        let (text, inbox) = ("No notification is open to you just now.", links::open(links::inbox(access.app())));
        return Ok(Step::Answer(Answer::document(json!({"output": null}), text.to_owned(), inbox)));
    }
    let claim = Claim { notification, held, status, time: Duration::from_secs(seconds.unsigned_abs()) };
    Proposal::new(access, "claim_notification", arguments, Plan::Chore(Chore::Claim(claim))).map(Step::Write)
}
