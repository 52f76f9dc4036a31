//! Importing spreadsheets.

use std::sync::Arc;

use docent_model::text::{list, quote};
use docent_model::{Call, Code, Error, Json, Problems, Result};
use docent_sheets::{Content, Input, Options};
use serde_json::json;

use super::{APP, DRY_RUN, KEY, OBJECT};
use crate::access::{Access, Power};
use crate::build::editing::list_mut;
use crate::build::{Blueprint, MayDrop};
use crate::catalog::{Api, Arguments, Kind, Parameter, Step, Tool};
use crate::change::{Plan, Proposal};
use crate::context::Context;
use crate::import::Import;
use crate::write::MOST_RECORDS;

const MOST_UPLOADS: usize = 100;

pub const TOOLS: &[Tool] = &[Tool {
    name: "import_records",
    title: "Import a spreadsheet",
    description: "Import CSV, TSV, xlsx, xls or JSON as one change: into existing objects by key, or as new ones.",
    power: Power::Write,
    destructive: true,
    api: Api::new("POST", "/api/v1/imports/{app}"),
    parameters: &[
        APP,
        Parameter::optional("files", Kind::Texts).or(&["fileId", "fileIds"]).about("Ids of uploaded files"),
        Parameter::optional("text", Kind::Text).or(&["csv", "content"]).about("Or the rows themselves, with a header"),
        OBJECT.about("By default the one that each file is named after"),
        Parameter::optional("key", Kind::Texts).about("The columns that identify a record, or none"),
        Parameter::optional("map", Kind::Texts).about("Like [\"Column=field\"]"),
        Parameter::optional("skip", Kind::Texts).about("Columns to leave out"),
        Parameter::optional("skipRows", Kind::Texts).about("Rows to leave out, by number"),
        Parameter::optional("types", Kind::Texts).about("Like [\"Column=text\"]"),
        Parameter::optional("dates", Kind::Text).about("day-first or month-first"),
        Parameter::optional("decimal", Kind::Text).about("point or comma"),
        Parameter::optional("sheet", Kind::Text),
        Parameter::optional("header", Kind::Integer).about("Its row number; 0 for none"),
        Parameter::optional("encoding", Kind::Text),
        Parameter::optional("timeZone", Kind::Text).about("For a new app. UTC by default"),
        DRY_RUN,
        KEY,
    ],
    handler: |context, arguments| {
        let read_docs = Call::new("read_docs", json!({"topic": "spreadsheets"}));
        tokio::task::block_in_place(|| import_records(context, arguments)).map_err(|error| error.then(read_docs))
    },
}];

fn import_records(context: &mut Context, arguments: Arguments) -> Result<Step> {
    let access = context.caller.access_or_new(context.engine, arguments.required("app"), &mut context.notes);
    let access = access.map_err(|error| error.at("app"))?;
    access.rights.permit_writing_records()?;
    let (is_new, zone) = (access.app().version == 0, arguments.text("timeZone"));
    if zone.is_some() && !is_new {
        return Err(Error::invalid("The app has its time zone, which update_app changes.").at("timeZone"));
    }
    let mut document = if is_new {
        Json::Object(Call::new("", json!({"name": access.app().name, "timeZone": zone})).arguments)
    } else {
        access.installed.document()?
    };
    let empty = is_new.then(|| Blueprint::new(context, &access, document.clone(), MayDrop::NOTHING)).transpose()?;
    let app = empty.as_ref().map_or(access.app(), |empty| &empty.installed.app);
    let plan = docent_sheets::Plan::new(&inputs(context, &access, &arguments)?, app, &options(&arguments)?)?;
    permit(&access, &plan)?;
    let import = Import::new(plan, context.caller.files.clone());
    let mut plan = Plan::Import(Arc::clone(&import));
    if !import.plan.objects.is_empty() {
        list_mut(&mut document, "objects").extend(import.plan.objects.iter().cloned());
        let mut blueprint = Blueprint::new(context, &access, document, MayDrop::NOTHING)?;
        blueprint.import = Some(import);
        plan = Plan::Both(Box::new(plan), Box::new(blueprint));
    }
    if is_new {
        context.notes.add(format!("The app {} is new, and its time zone is {}.", app.name, zone.unwrap_or("UTC")));
    }
    Proposal::new(access, "import_records", arguments, plan).map(Step::Write)
}

fn inputs(context: &Context, access: &Access, arguments: &Arguments) -> Result<Vec<Input>> {
    if let Some(local) = &context.caller.files {
        let input = |path: &std::path::PathBuf| Input {
            name: path.file_name().unwrap_or(path.as_os_str()).to_string_lossy().into_owned(),
            content: Content::File(path.clone()),
        };
        return Ok(local.paths.iter().map(input).collect());
    }
    let (app, mut inputs, mut problems) = (&access.app().name, Vec::new(), Problems::default());
    if arguments.list("files").len() > MOST_UPLOADS {
        return Err(Error::new(Code::TooLarge, format!("One import takes at most {MOST_UPLOADS} uploads.")).at("files"));
    }
    let way_on = format!("Upload it with POST /api/v1/files/{app}?name=NAME, or send its rows as text.");
    for id in arguments.texts("files") {
        match context.engine.store.read(|books| books.file(app, id))? {
            Some((name, content)) => inputs.push(Input { name, content: Content::Bytes(content.into()) }),
            None => problems.add("files", format!("No uploaded file has the id {}. {way_on}", quote(id))),
        }
    }
    match (arguments.text("text"), arguments.text("object")) {
        (Some(text), Some(_)) => {
            inputs.push(Input { name: "text".to_owned(), content: Content::Bytes(text.as_bytes().into()) })
        }
        (Some(_), None) => problems.add("object", "Name the object that these rows go into."),
        (None, _) if arguments.list("files").is_empty() => {
            problems.add("files", format!("A file is required. {way_on}"))
        }
        (None, _) => {}
    }
    problems.finish(Ok(inputs))
}

fn options(arguments: &Arguments) -> Result<Options> {
    let text = |name| arguments.text(name).map(str::to_owned);
    let texts = |name| arguments.texts(name).map(str::to_owned).collect();
    let header = arguments.integer("header").map(usize::try_from).transpose();
    let rows = arguments.texts("skipRows").map(str::parse).collect::<Result<_, _>>();
    Ok(Options {
        object: text("object"),
        sheet: text("sheet"),
        dates: text("dates"),
        decimal: text("decimal"),
        header: header.map_err(|_| Error::invalid("A row's number is 1 or more.").at("header"))?,
        encoding: text("encoding"),
        key: texts("key"),
        skip: texts("skip"),
        skip_rows: rows.map_err(|_| Error::invalid("Expected the numbers of rows.").at("skipRows"))?,
        map: texts("map"),
        types: texts("types"),
    })
}

/// What can be told before any row is written. Each row then needs the right to create or to update.
fn permit(access: &Access, plan: &docent_sheets::Plan) -> Result<()> {
    let (is_attached, is_admin) = (access.installed.attachment.is_some(), access.rights.is_admin());
    if let Some(new) = plan.loads.iter().find(|load| load.is_new).filter(|_| is_attached || !is_admin) {
        let why = if is_attached { "an attached app gets no new ones" } else { "only an admin can add one" };
        let objects = list(access.app().objects.iter().map(|object| &object.name));
        let message = format!("There is no object {}, and {why}. Name one of these: {objects}.", new.object);
        return Err(Error::new(Code::Forbidden, message).at("object"));
    }
    let usual = (is_attached || !is_admin).then_some(MOST_RECORDS as u64);
    let rows: u64 = plan.loads.iter().map(|load| load.rows).sum();
    match access.identity.limits.batch.map(u64::from).or(usual).filter(|most| rows > *most) {
        Some(most) => {
            let message = format!("These are {rows} rows, and this import can have at most {most}. Split the file.");
            Err(Error::new(Code::TooLarge, message))
        }
        None => Ok(()),
    }
}
