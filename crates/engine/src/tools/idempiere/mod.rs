//! The tools of the `idempiere` agent: names that iDempiere's users know, each standing for one of Docent's own.

mod payload;
mod phrasing;

use docent_model::app::Action;
use docent_model::expr::text_literal;
use docent_model::names::{self, Named, Notes};
use docent_model::text::{list, quote};
use docent_model::{App, Call, Code, Error, Json, Object, Result};
pub use phrasing::phrase;
use serde_json::json;

use super::{APP, DRY_RUN, KEY, jobs, records};
use crate::access::{Access, Power};
use crate::catalog::{Api, Arguments, Kind, Parameter, Step, Tool};
use crate::context::Context;

const SEARCH_LIMIT: i64 = 100;
const LIST_LIMIT: i64 = 50;

const ERP: Parameter = Parameter { required: false, ..APP };
const MODEL: Parameter =
    Parameter::optional("model", Kind::Text).or(&["object", "table"]).about("Like C_Order").needed();
const ID: Parameter = super::ID.needed();
const DATA: Parameter = Parameter::optional("jsonData", Kind::Object).or(&["data"]).needed();
const NAME: Parameter = Parameter::optional("filter", Kind::Text).or(&["pattern"]).about("Part of a name");
const PROCESS: Parameter = Parameter::optional("processId", Kind::Text).about("Its slug, search key or id").needed();
const JOB: Parameter = Parameter::optional("jobId", Kind::Text).or(&["job"]).needed();

type Handler = fn(&mut Context, Arguments) -> Result<Step>;

const fn tool(
    name: &'static str,
    description: &'static str,
    power: Power,
    parameters: &'static [Parameter],
    handler: Handler,
) -> Tool {
    let (api, destructive) = (Api::new("POST", "/api/agent/execute"), matches!(power, Power::Write | Power::Build));
    Tool { name, title: name, description, power, destructive, api, parameters, handler }
}

const fn status(name: &'static str, description: &'static str) -> Tool {
    tool(name, description, Power::Read, &[ERP], |context, given| {
        Erp::of(context, given)?.run("get_backend_status", json!({}))
    })
}

pub const TOOLS: &[Tool] = &[
    tool("listModels", "Tables whose name matches.", Power::Read, &[NAME, ERP], |context, given| {
        Erp::of(context, given)?.list_named("AD_Table", &["TableName", "Name"], &["IsView"])
    }),
    tool(
        "searchRecords",
        "A table's records by OData filter.",
        Power::Read,
        &[
            MODEL,
            records::QUERY[0].about("Like: IsCustomer eq true and contains(Name,'farm')"),
            records::QUERY[4].about("Default 100"),
            records::QUERY[5],
            records::QUERY[3].about("Like [\"id\",\"C_BPartner_ID.Name\"]"),
            records::QUERY[2].about("Like [\"-GrandTotal\"]"),
            ERP,
        ],
        |context, given| {
            let [model, filter, cursor, fields, sort] =
                ["model", "filter", "cursor", "fields", "sort"].map(|name| json!(given.0.get(name)));
            let limit = given.integer("limit");
            let erp = Erp::of(context, given)?;
            let limit = limit.unwrap_or(SEARCH_LIMIT.min(erp.access.identity.limits.most_rows() as i64));
            erp.run("list_records", json!({"object": model, "filter": filter, "limit": limit, "cursor": cursor, "fields": fields, "sort": sort}))
        },
    ),
    tool("getRecord", "One record with its lines.", Power::Read, &[MODEL, ID, ERP], |context, given| {
        Erp::of(context, given)?.on_record("get_record")
    }),
    Tool {
        destructive: false,
        ..tool(
            "createRecord",
            "Preview a new record. Nest lines under their table's name; doc-action runs one.",
            Power::Write,
            &[MODEL, DATA, ERP, DRY_RUN, KEY],
            |context, given| Erp::of(context, given)?.write(),
        )
    },
    tool(
        "updateRecord",
        "Preview a change to the columns in jsonData. {\"doc-action\":\"CO\"} completes a document.",
        Power::Write,
        &[MODEL, ID, DATA, ERP, DRY_RUN, KEY],
        |context, given| Erp::of(context, given)?.write(),
    ),
    tool(
        "deleteRecord",
        "Preview deleting a record.",
        Power::Write,
        &[MODEL, ID, ERP, DRY_RUN, KEY],
        |context, given| Erp::of(context, given)?.on_record("delete_record"),
    ),
    tool(
        "listProcessesRest",
        "Processes and reports whose name matches.",
        Power::Read,
        &[NAME, ERP],
        |context, given| Erp::of(context, given)?.list_named("AD_Process", &["Value", "Name"], &["IsReport"]),
    ),
    tool("getProcessInfo", "A process and its parameters.", Power::Read, &[PROCESS, ERP], |context, given| {
        let erp = Erp::of(context, given)?;
        let known = process(erp.access.app(), erp.given.required("processId"), None)
            .ok()
            .and_then(|(_, action)| action.call.as_ref()?.strip_prefix("process:").map(str::to_owned));
        let id = known.unwrap_or_else(|| erp.given.required("processId").to_owned());
        let parameters = ["ColumnName", "Name", "AD_Reference_ID.Name", "IsMandatory", "IsRange", "DefaultValue"];
        let parameters = parameters.map(|name| format!("AD_Process_Para.{name}"));
        let fields = ["id", "Value", "Name", "Description", "IsReport"].map(str::to_owned);
        erp.run(
            "get_record",
            json!({"object": "AD_Process", "id": id, "fields": ([&fields[..], &parameters].concat())}),
        )
    }),
    tool(
        "runProcess",
        "Preview running a process. A report runs at once.",
        Power::Write,
        &[PROCESS, Parameter::optional("parametersJson", Kind::Object).or(&["parameters"]), ERP, DRY_RUN, KEY],
        |context, given| Erp::of(context, given)?.run_process(),
    ),
    tool(
        "listWindows",
        "Windows whose name matches.",
        Power::Read,
        &[Parameter { name: "pattern", ..NAME.or(&["filter"]) }, ERP],
        |context, given| Erp::of(context, given)?.list_named("AD_Window", &["Name"], &["Description"]),
    ),
    tool(
        "getWindowTabs",
        "A window's tabs and their tables.",
        Power::Read,
        &[Parameter::optional("windowId", Kind::Text).about("Its slug, name or id").needed(), ERP],
        |context, given| {
            let erp = Erp::of(context, given)?;
            let named = erp.given.required("windowId");
            let page = names::find(named, erp.access.app().pages.iter()).ok().flatten();
            let id = page
                .and_then(|page| page.aliases.iter().find(|alias| alias.parse::<u32>().is_ok()))
                .map_or(named, String::as_str);
            let (filter, fields) = (
                format!("AD_Window_ID eq {} and IsActive", text_literal(id)),
                ["id", "Name", "TabLevel", "AD_Table_ID.TableName", "IsReadOnly"],
            );
            erp.run(
                "list_records",
                json!({"object": "AD_Tab", "filter": filter, "fields": fields, "sort": ["SeqNo"], "limit": LIST_LIMIT}),
            )
        },
    ),
    tool("listServerJobs", "Background jobs.", Power::Review, &[records::QUERY[5], ERP], |context, given| {
        Erp::of(context, given)?.on_job("list_jobs")
    }),
    tool("getServerJob", "One job.", Power::Review, &[JOB, ERP], |context, given| {
        Erp::of(context, given)?.on_job("get_job")
    }),
    tool("getServerJobLogs", "A job's runs.", Power::Review, &[JOB, records::QUERY[5], ERP], |context, given| {
        Erp::of(context, given)?.on_job("get_job_logs")
    }),
    tool(
        "toggleServerJob",
        "Preview setting a job's state. A repeat changes nothing.",
        Power::Build,
        &[JOB, Parameter::optional("enabled", Kind::Boolean).needed(), ERP, DRY_RUN, KEY],
        |context, given| Erp::of(context, given)?.on_job("set_job_enabled"),
    ),
    tool(
        "toggleServerJobState",
        "Preview flipping a job's state.",
        Power::Build,
        &[JOB, ERP, DRY_RUN, KEY],
        |context, given| {
            let mut erp = Erp::of(context, given)?;
            let (_, job) = jobs::ask(erp.context, &erp.given, |jobs| jobs.get(erp.given.required("jobId")))?;
            erp.given.0.insert("enabled".to_owned(), job.get("enabled").is_none_or(|enabled| enabled != true).into());
            erp.on_job("set_job_enabled")
        },
    ),
    tool("runServerJob", "Preview running a job now.", Power::Build, &[JOB, ERP, DRY_RUN, KEY], |context, given| {
        Erp::of(context, given)?.on_job("run_job")
    }),
    tool("reloadServerJobs", "Preview reloading all jobs.", Power::Build, &[ERP, DRY_RUN, KEY], |context, given| {
        Erp::of(context, given)?.on_job("reload_jobs")
    }),
    status("getBackendStatus", "Which of the two backends answer, and what each enables."),
    status("checkAvailability", "Whether iDempiere can be reached."),
    status("checkHealth", "The server's health."),
];

/// A call on the iDempiere that it names, or on the only one.
struct Erp<'a, 'c> {
    context: &'a mut Context<'c>,
    access: Access,
    given: Arguments,
}

impl<'a, 'c> Erp<'a, 'c> {
    fn of(context: &'a mut Context<'c>, mut given: Arguments) -> Result<Self> {
        let is_one = |access: &Access| access.installed.source.capabilities().kind == "idempiere";
        let named = given.has("app").then(|| context.access(&given)).transpose()?;
        let all: Vec<Access> = context.caller.apps().filter(is_one).collect();
        let access = match (named.filter(is_one), &all[..]) {
            (Some(access), _) => access,
            (None, [only]) if !given.has("app") => only.clone(),
            (None, []) => {
                let message = "No iDempiere is open to you. An owner can attach one with `docent attach idempiere`.";
                return Err(Error::new(Code::NotFound, message));
            }
            _ => {
                return Err(
                    Error::invalid(format!("Name one of: {}.", list(all.iter().map(|own| &own.app().name)))).at("app")
                );
            }
        };
        given.0.insert("app".to_owned(), access.app().name.as_str().into());
        Ok(Self { context, access, given })
    }

    fn run(self, tool: &'static str, arguments: Json) -> Result<Step> {
        let mut arguments = Call::new(tool, arguments).arguments;
        arguments.shift_insert(0, "app".to_owned(), self.access.app().name.as_str().into());
        arguments.extend(self.given.0.get(KEY.name).map(|key| (KEY.name.to_owned(), key.clone())));
        Tool::named(tool).ok_or_else(|| Error::internal("a renaming names no tool"))?.run_with(self.context, arguments)
    }

    fn on_record(self, tool: &'static str) -> Result<Step> {
        let arguments = json!({"object": self.given.text("model"), "id": self.given.text("id")});
        self.run(tool, arguments)
    }

    fn on_job(self, tool: &'static str) -> Result<Step> {
        let given = &self.given;
        let arguments =
            json!({"job": given.text("jobId"), "enabled": given.boolean("enabled"), "cursor": given.text("cursor")});
        self.run(tool, arguments)
    }

    /// It takes a part of a name, with `%` or `*` for any text, or a whole filter.
    fn list_named(self, table: &str, names: &[&str], more: &[&str]) -> Result<Step> {
        let given = self.given.text("filter").or(self.given.text("pattern")).unwrap_or_default();
        let is_filter =
            [" eq ", " neq ", " ne ", "contains(", "startswith(", "endswith("].iter().any(|sign| given.contains(sign));
        let has = |part: &str| {
            names.iter().map(|name| format!("contains({name},{})", text_literal(part))).collect::<Vec<_>>().join(" or ")
        };
        let parts = given.split(['%', '*']).map(str::trim).filter(|part| !part.is_empty());
        let tests: Vec<String> = if is_filter { vec![given.to_owned()] } else { parts.map(has).collect() };
        let filter = tests.iter().fold("IsActive".to_owned(), |all, test| format!("{all} and ({test})"));
        let fields = [&["id"], names, more].concat();
        self.run(
            "list_records",
            json!({"object": table, "filter": filter, "fields": fields, "sort": [names[0]], "limit": LIST_LIMIT}),
        )
    }

    fn run_process(self) -> Result<Step> {
        let mut parameters = self.given.object("parametersJson");
        let (model, id) = (parameters.shift_remove("model-name"), parameters.shift_remove("record-id"));
        let model = model
            .as_ref()
            .and_then(Json::as_str)
            .map(|name| self.access.app().object(name, &mut Notes::default()))
            .transpose()?;
        let (object, action) =
            process(self.access.app(), self.given.required("processId"), id.as_ref().map(|_| model))?;
        if let Some(format) = parameters.shift_remove("report-type") {
            parameters.insert("format".to_owned(), format);
        }
        if let Some(object) = object.filter(|_| id.is_none()) {
            return Err(Error::invalid(format!("It runs on one {}. Give its id as record-id.", object.name))
                .at("parametersJson"));
        }
        parameters.values_mut().for_each(payload::unwrap);
        let arguments = json!({"action": action.name, "object": object.map(|object| &object.name), "id": id, "parameters": parameters});
        self.run("run_action", arguments)
    }
}

/// With the object whose button it is. `on` is set where it is to run on a record, whose object may be known too.
fn process<'a>(app: &'a App, given: &str, on: Option<Option<&Object>>) -> Result<(Option<&'a Object>, &'a Action)> {
    let objects = app.objects.iter().filter(|object| on.flatten().is_none_or(|meant| meant.id == object.id));
    let buttons = objects.flat_map(|object| object.actions.iter().map(move |action| (Some(object), action)));
    let all = app.actions.iter().filter(|_| on.is_none()).map(|action| (None, action)).chain(buttons);
    let all = all.filter(|(_, action)| action.call.as_ref().is_some_and(|call| call.starts_with("process:")));
    let is_meant = |name: &str| names::key(name) == names::key(given);
    let exact = all.clone().find(|(_, action)| action.aliases.iter().any(|alias| alias == given));
    let found =
        exact.or_else(|| all.clone().find(|(_, action)| is_meant(&action.name) || action.aliases().any(is_meant)));
    found.ok_or_else(|| {
        let near = names::nearest(given, &all.map(|(_, action)| action).collect::<Vec<_>>()).join(" or ");
        let hint = if near.is_empty() { String::new() } else { format!(" Did you mean {near}?") };
        let error = Error::new(Code::NotFound, format!("No process that Docent can run is {}.{hint}", quote(given)));
        error.at("processId").then(Call::new("listProcessesRest", json!({"app": app.name})))
    })
}
