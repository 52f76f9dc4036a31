//! Committing and undoing a change, and looking back at changes and calls.

use docent_model::app::ID as ID_FIELD;
use docent_model::names::{self, Notes};
use docent_model::{Call, Code, Error, Json, Result, Type, Value};
use docent_source::{Entry, EntryQuery};
use indexmap::IndexSet;
use jiff::Timestamp;
use serde_json::json;

use super::{APP, DRY_RUN, ID, KEY, OBJECT, records};
use crate::access::Power;
use crate::answer::{Answer, List, Table};
use crate::catalog::{Api, Arguments, Kind, Parameter, Step, Tool};
use crate::change::{Proposal, Status, Wanted, name_of, parse_id};
use crate::context::Context;
use crate::screens::links;

const USUAL_LIMIT: usize = 20;
const MOST_LISTED: usize = 200;
/// Beside the statuses of a change and the codes of errors.
const OUTCOMES: [&str; 6] = ["error", "read", "uploaded", "approved", "redone", "signed_in"];

const CHANGE: Parameter = Parameter::optional("change", Kind::Text).or(&["changeId", "id"]).needed();
const USER: Parameter = Parameter::optional("user", Kind::Text);
pub(super) const PAGING: [Parameter; 2] = [
    Parameter::optional("limit", Kind::Integer).about("Default 20, at most 200"),
    Parameter::optional("cursor", Kind::Text).or(&["next"]),
];

pub const TOOLS: &[Tool] = &[
    Tool {
        name: "commit_change",
        title: "Commit a change",
        description: "Save a previewed change.",
        power: Power::Write,
        destructive: true,
        api: Api::new("POST", "/api/v1/changes/{change}/commit"),
        parameters: &[CHANGE],
        handler: |_, arguments| parse_id(arguments.required("change")).map(Step::Commit),
    },
    Tool {
        name: "get_change",
        title: "Get a change",
        description: "A change's status and effects.",
        power: Power::Read,
        destructive: false,
        api: Api::new("GET", "/api/v1/changes/{change}"),
        parameters: &[CHANGE, Parameter::optional("skip", Kind::Integer).about("Effects to skip in the text")],
        handler: get_change,
    },
    Tool {
        name: "undo_change",
        title: "Undo a change",
        description: "Preview taking back a saved change, whole.",
        power: Power::Write,
        destructive: true,
        api: Api::new("POST", "/api/v1/changes/{change}/undo"),
        parameters: &[CHANGE, DRY_RUN, KEY],
        handler: |context, arguments| {
            Proposal::undoing(context, parse_id(arguments.required("change"))?, arguments).map(Step::Write)
        },
    },
    Tool {
        name: "list_changes",
        title: "List changes",
        description: "Who changed what, the newest first: everywhere, in an app or an object, or in one record.",
        power: Power::Read,
        destructive: false,
        api: Api::new("GET", "/api/v1/changes"),
        parameters: &[
            Parameter { required: false, ..APP },
            OBJECT,
            ID,
            USER,
            Parameter::optional("status", Kind::Texts).about("By default all but preview and expired"),
            PAGING[0],
            PAGING[1],
        ],
        handler: list_changes,
    },
    Tool {
        name: "list_calls",
        title: "List calls",
        description: "Who asked for what and how it ended, the newest first. Only an owner sees other connections' calls.",
        power: Power::Read,
        destructive: false,
        api: Api::new("GET", "/api/v1/calls"),
        parameters: &[
            USER,
            Parameter::optional("outcome", Kind::Text)
                .about("Such as read, committed, an error's code, or error for all of those"),
            Parameter::optional("change", Kind::Text),
            PAGING[0],
            PAGING[1],
        ],
        handler: list_calls,
    },
];

fn get_change(context: &mut Context, arguments: Arguments) -> Result<Step> {
    let skip = usize::try_from(arguments.integer("skip").unwrap_or(0));
    let skip = skip.map_err(|_| Error::invalid("This cannot be negative.").at("skip"))?;
    let mut receipt = context.engine.show_change(context.caller, parse_id(arguments.required("change"))?, skip)?;
    receipt.is_looked_up = true;
    Ok(Step::Answer(Answer::Change(receipt)))
}

/// The limit, and the number at which the page before ended.
pub(super) fn paging(context: &Context, arguments: &Arguments) -> Result<(usize, Option<i64>)> {
    let most = MOST_LISTED.min(context.caller.identity.limits.most_rows());
    let limit = arguments
        .integer("limit")
        .map_or(Ok(USUAL_LIMIT.min(most)), usize::try_from)
        .ok()
        .filter(|n| (1..=most).contains(n));
    let limit = limit.ok_or_else(|| Error::invalid(format!("A limit is between 1 and {most}.")).at("limit"))?;
    let cursor = arguments.text("cursor").map(|cursor| cursor.trim().parse()).transpose();
    Ok((limit, cursor.map_err(|_| Error::invalid("Send `next` unchanged, or leave this out.").at("cursor"))?))
}

/// A text that is compared with stored ones, which never hold a NUL.
fn compared<'a>(arguments: &'a Arguments, name: &str) -> Result<Option<&'a str>> {
    arguments
        .text(name)
        .map(|text| Type::Text.fit(text.into()).map(|_| text.trim()).map_err(|e| e.at(name)))
        .transpose()
}

/// The list ends in the call for its next page or, if it has none, in `last`.
pub(super) fn page(
    key: &'static str,
    tool: &'static str,
    mut arguments: Arguments,
    table: Table,
    last: (&'static str, Call),
) -> Step {
    let more = table.next.clone().map(|next| {
        arguments.0.insert("cursor".to_owned(), next.into());
        ("More", Call::new(tool, Json::Object(arguments.0)))
    });
    Step::Answer(Answer::List(List::keyed(key, table, more.unwrap_or(last))))
}

fn list_changes(context: &mut Context, arguments: Arguments) -> Result<Step> {
    let status =
        |name| names::pick("status", name, Status::ALL.into_iter(), &mut Notes::default()).map_err(|e| e.at("status"));
    let mut statuses: Vec<Status> = arguments.texts("status").map(status).collect::<Result<_>>()?;
    if statuses.is_empty() {
        statuses.extend(Status::ALL.into_iter().filter(|status| !matches!(status, Status::Preview | Status::Expired)));
    }
    let (limit, cursor) = paging(context, &arguments)?;
    let wanted =
        Wanted { user: compared(&arguments, "user")?, statuses: &statuses, before: cursor.unwrap_or(i64::MAX), limit };
    for (given, needed) in [("id", "object"), ("object", "app")] {
        if arguments.has(given) && !arguments.has(needed) {
            return Err(Error::invalid(format!("This is required with {given}.")).at(needed));
        }
    }
    let access = arguments.has("app").then(|| context.access(&arguments)).transpose()?;
    let object =
        access.as_ref().filter(|_| arguments.has("object")).map(|access| records::object(context, access, &arguments));
    let history = match (&access, object.transpose()?, compared(&arguments, "id")?) {
        (Some(access), Some(object), Some(given)) => {
            let row = access.read(|desk| desk.identify(object, given, &mut context.notes)).map_err(|e| e.at("id"))?;
            let id = row.as_ref().map_or(given, |row| row[ID_FIELD].text());
            context.engine.history(context.caller, access, (object, id), &wanted)?
        }
        (access, object, _) => {
            context.engine.changes(context.caller, access.as_ref().map(|access| (access, object)), &wanted)?
        }
    };
    let first = history.rows.first().map(|row| ("Open", Call::new("get_change", json!({"change": row[0]}))));
    Ok(page("changes", "list_changes", arguments, history, first.unwrap_or(("Next", links::open("/".to_owned())))))
}

fn list_calls(context: &mut Context, arguments: Arguments) -> Result<Step> {
    let (caller, (limit, cursor)) = (context.caller, paging(context, &arguments)?);
    let errors = Code::ALL.iter().map(|code| code.name());
    let known =
        OUTCOMES.into_iter().chain(Status::ALL.map(Status::name)).chain(errors.clone()).collect::<IndexSet<_>>();
    let outcome =
        arguments.text("outcome").map(|given| names::pick("outcome", given, known.iter().copied(), &mut context.notes));
    let outcomes: Vec<&str> = match outcome.transpose().map_err(|error| error.at("outcome"))? {
        Some("error") => errors.collect(),
        outcome => outcome.into_iter().collect(),
    };
    let mut query = EntryQuery {
        user: compared(&arguments, "user")?,
        token: None,
        outcomes: &outcomes,
        change: arguments.text("change").map(parse_id).transpose()?,
        before: cursor.and_then(|time| Timestamp::from_microsecond(time).ok()).unwrap_or_else(Timestamp::now),
        most: limit + 1,
    };
    if !caller.oversees() {
        if query.user.is_some_and(|user| user != caller.user()) {
            return Err(Error::new(Code::Forbidden, "Only an owner sees other users' calls.").at("user"));
        }
        // The user's other tokens may reach what this one does not.
        (query.user, query.token) = (Some(caller.user()), caller.identity.token.as_deref());
    }
    let mut entries = context.engine.store.read(|books| books.entries(&query))?;
    let next = entries.get(limit).map(|_| entries[limit - 1].at.as_microsecond().to_string());
    entries.truncate(limit);
    let row = |entry: Entry| {
        let texts = [
            Some(&*entry.user),
            entry.token.as_deref(),
            Some(&entry.agent),
            Some(&entry.interface),
            Some(&entry.tool),
            Some(&entry.outcome),
        ];
        let change = entry.change.map(name_of);
        let texts = texts.into_iter().chain([change.as_deref(), Some(&entry.detail)]);
        [Value::DateTime(entry.at)]
            .into_iter()
            .chain(texts.map(|text| text.filter(|t| !t.is_empty()).map_or(Value::Null, Value::from)))
            .collect()
    };
    let names = ["user", "token", "agent", "interface", "tool", "outcome", "change"].map(|name| (name, Type::Id));
    let columns = [("at", Type::DateTime)].into_iter().chain(names).chain([("detail", Type::Text)]);
    let columns = columns.map(|(name, kind)| (name.to_owned(), kind)).collect();
    let table = Table { columns, rows: entries.into_iter().map(row).collect(), next, ..Table::default() };
    Ok(page("entries", "list_calls", arguments, table, ("Changes", Call::new("list_changes", json!({})))))
}
