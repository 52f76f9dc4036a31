//! What a user wants kept in mind about an app. Nobody else can read it, and these tools act at once.

use docent_model::text::{counted, quote};
use docent_model::{Call, Code, Error, Result, Type, Value, names};
use docent_source::{Ledger, Memory};
use jiff::Timestamp;
use serde_json::json;

use super::APP;
use crate::access::{Access, Policy, Power};
use crate::answer::{Answer, List, Table};
use crate::catalog::{Api, Arguments, Kind, Parameter, Step, Tool};
use crate::context::Context;
use crate::screens::links;
use crate::signin::secrets;

const KINDS: [&str; 4] = ["note", "preference", "decision", SUMMARY];
/// The oldest of these makes room for a new memory.
const SUMMARY: &str = "summary";
const MOST_MEMORIES: usize = 500;
const MOST_LETTERS: usize = 2000;
const PAGE: usize = 20;

pub const TOOLS: &[Tool] = &[
    Tool {
        name: "remember",
        title: "Remember something",
        description: "Keep a preference or a decision of the user's for later conversations.",
        power: Power::Write,
        destructive: false,
        api: Api::new("POST", "/api/v1/memory/{app}"),
        parameters: &[
            APP,
            Parameter::optional("text", Kind::Text).or(&["memory", "content"]).needed(),
            Parameter::optional("kind", Kind::Text).about("note, preference, decision or summary"),
        ],
        handler: remember,
    },
    Tool {
        name: "recall",
        title: "Recall memories",
        description: "What has been remembered for this user: the latest, or what fits a query.",
        power: Power::Read,
        destructive: false,
        api: Api::new("GET", "/api/v1/memory/{app}"),
        parameters: &[APP, Parameter::optional("query", Kind::Text), Parameter::optional("cursor", Kind::Integer)],
        handler: recall,
    },
    Tool {
        name: "forget",
        title: "Forget a memory",
        description: "Delete one memory for good or, with the id \"all\", every one.",
        power: Power::Write,
        destructive: true,
        api: Api::new("DELETE", "/api/v1/memory/{app}/{id}"),
        parameters: &[APP, super::ID.needed()],
        handler: forget,
    },
];

fn own(context: &mut Context, arguments: &Arguments) -> Result<(Access, Vec<Memory>)> {
    let access = context.access(arguments)?;
    let memories = context.engine.store.read(|books| books.memories(context.caller.user(), &access.app().name))?;
    Ok((access, memories))
}

/// A viewer has a memory too.
fn permit(access: &Access) -> Result<()> {
    if access.identity.policy == Policy::Read { access.rights.permit_writing() } else { Ok(()) }
}

/// Each is said as it is done, or as it would be.
fn keeping(
    access: &Access,
    id: &str,
    [done, held]: [String; 2],
    work: impl FnOnce(&dyn Ledger) -> Result<()> + Send + 'static,
) -> Step {
    let answer = |text: String, is_saved: bool| {
        Answer::document(
            json!({"id": id, "saved": is_saved}),
            text,
            Call::new("recall", json!({"app": access.app().name})),
        )
    };
    Step::Keep { work: Box::new(work), done: Box::new(answer(done, true)), held: Box::new(answer(held, false)) }
}

fn remember(context: &mut Context, arguments: Arguments) -> Result<Step> {
    let (access, memories) = own(context, &arguments)?;
    permit(&access)?;
    let kind = names::pick("kind", arguments.text("kind").unwrap_or(KINDS[0]), KINDS.into_iter(), &mut context.notes);
    let text = secrets::redacted(arguments.required("text").trim().replace('\0', ""));
    if text.chars().count() > MOST_LETTERS {
        return Err(
            Error::new(Code::TooLarge, format!("A memory can be at most {MOST_LETTERS} characters.")).at("text")
        );
    }
    // The same words are one memory.
    let id = format!("mem_{}", &secrets::digest(&text)[..10]);
    let is_full = memories.len() >= MOST_MEMORIES && memories.iter().all(|memory| memory.id != id);
    let full =
        || Error::new(Code::TooLarge, format!("You can keep {MOST_MEMORIES} memories in an app. Forget one first."));
    let oldest =
        is_full.then(|| memories.into_iter().rfind(|memory| memory.kind == SUMMARY).ok_or_else(full)).transpose()?;
    let (user, app, at) =
        (context.caller.user().to_owned(), access.app().name.clone(), crate::after(Default::default()));
    let memory = Memory { id: id.clone(), kind: kind.map_err(|error| error.at("kind"))?.to_owned(), at, text };
    let told = [format!("Remembered as {id}."), "Not remembered, since dryRun is true.".to_owned()];
    Ok(keeping(&access, &id, told, move |ledger| {
        oldest.iter().try_for_each(|oldest| ledger.remove_memory(&user, &app, &oldest.id))?;
        ledger.put_memory(&user, &app, &memory)
    }))
}

fn recall(context: &mut Context, mut arguments: Arguments) -> Result<Step> {
    let (access, memories) = own(context, &arguments)?;
    let texts: Vec<String> = memories.iter().map(|memory| memory.text.clone()).collect();
    let order =
        arguments.text("query").map_or_else(|| (0..texts.len()).collect(), |query| context.engine.rank(&texts, query));
    let skip = usize::try_from(arguments.integer("cursor").unwrap_or(0)).unwrap_or(0).min(order.len());
    let row = |&index: &usize| {
        let Memory { id, kind, at, text } = &memories[index];
        let at = Timestamp::from_second(at.as_second()).unwrap_or(*at);
        vec![id.as_str().into(), kind.as_str().into(), Value::DateTime(at), text.as_str().into()]
    };
    let columns = [("id", Type::Id), ("kind", Type::Id), ("at", Type::DateTime), ("text", Type::Text)];
    let table = Table {
        columns: columns.map(|(name, kind)| (name.to_owned(), kind)).into(),
        rows: order.iter().skip(skip).take(PAGE).map(row).collect(),
        offset: skip as u64,
        next: (order.len() > skip + PAGE).then(|| (skip + PAGE).to_string()),
        total: Some(order.len() as u64),
        is_uncut: true,
        ..Table::default()
    };
    arguments.0.insert("cursor".to_owned(), (skip + PAGE).into());
    let call = if table.next.is_some() {
        ("More", Call::new("recall", arguments.0.into()))
    } else {
        ("Next", links::open(links::app(access.app())))
    };
    Ok(Step::Answer(Answer::List(List::titled("Memories", table, call))))
}

fn forget(context: &mut Context, arguments: Arguments) -> Result<Step> {
    let ((access, mut memories), id) = (own(context, &arguments)?, arguments.required("id"));
    permit(&access)?;
    memories.retain(|memory| id == "all" || memory.id == id);
    let (user, app) = (context.caller.user().to_owned(), access.app().name.clone());
    if memories.is_empty() && id != "all" {
        let error = Error::new(Code::NotFound, format!("You have no memory {}.", quote(id)));
        return Err(error.at("id").then(Call::new("recall", json!({"app": app}))));
    }
    let keys = memories
        .iter()
        .filter_map(|memory| Some(context.engine.meaning.as_ref()?.key(&memory.text)))
        .collect::<Vec<_>>();
    let told = [
        format!("Forgot {}.", counted(memories.len() as u64, "memory")),
        "Not forgotten, since dryRun is true.".to_owned(),
    ];
    Ok(keeping(&access, id, told, move |ledger| {
        keys.iter().try_for_each(|key| ledger.remove_vector(key))?;
        memories.iter().try_for_each(|memory| ledger.remove_memory(&user, &app, &memory.id))
    }))
}
