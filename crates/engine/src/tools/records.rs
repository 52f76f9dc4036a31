//! Reading records.

use docent_model::app::ID as ID_FIELD;
use docent_model::expr::Path;
use docent_model::names::Notes;
use docent_model::{Call, Error, Json, Object, Result};
use serde_json::json;

use super::{APP, ID, OBJECT};
use crate::access::{Access, Power};
use crate::answer::{Answer, List};
use crate::catalog::{Api, Arguments, Kind, Parameter, Step, Tool};
use crate::context::Context;
use crate::read::{Answering, Desk, ListPlan, Reading, RecordPlan};
use crate::screens::links;

const FIELDS: Parameter = Parameter::optional("fields", Kind::Texts).or(&["select", "$select", "columns"]);

/// What narrows, orders and pages a list, here and on every list screen.
pub const QUERY: [Parameter; 7] = [
    Parameter::optional("filter", Kind::Text)
        .or(&["where", "$filter"])
        .about("Like: status eq 'placed' and (total gt 100 or contains(customer.name,'ada'))"),
    Parameter::optional("search", Kind::Text).or(&["query", "q", "$search"]).about("Words in any text field"),
    Parameter::optional("sort", Kind::Texts).or(&["orderBy", "$orderby", "sortBy"]).about("Like [\"-total\"]"),
    FIELDS.about("Like [\"id\",\"customer.name\"]"),
    Parameter::optional("limit", Kind::Integer).or(&["top", "$top", "pageSize"]).about("Default 20, at most 1000"),
    Parameter::optional("cursor", Kind::Text).or(&["next"]),
    Parameter::optional("count", Kind::Boolean).or(&["$count"]).about("Add the total"),
];

pub const TOOLS: &[Tool] = &[
    Tool {
        name: "list_records",
        title: "List records",
        description: "Filter, search, sort and page an object's records.",
        power: Power::Read,
        destructive: false,
        api: Api::new("GET", "/api/v1/data/{app}/{object}"),
        parameters: &[APP, OBJECT.needed(), QUERY[0], QUERY[1], QUERY[2], QUERY[3], QUERY[4], QUERY[5], QUERY[6]],
        handler: |context, arguments| {
            on_object(context, arguments, |_, given| given.boolean("count") != Some(true), list_records)
        },
    },
    Tool {
        name: "get_record",
        title: "Get a record",
        description: "One record with its lines, by id or exact name.",
        power: Power::Read,
        destructive: false,
        api: Api::new("GET", "/api/v1/data/{app}/{object}/{id}"),
        parameters: &[APP, OBJECT.needed(), ID.needed(), FIELDS],
        handler: |context, arguments| {
            on_object(context, arguments, |object, _| object.lines().next().is_none(), get_record)
        },
    },
];

/// The object that the `object` argument names.
pub fn object<'a>(context: &mut Context, access: &'a Access, arguments: &Arguments) -> Result<&'a Object> {
    let app = access.app();
    let lead_on = |error: Error| error.at("object").then(Call::new("describe_app", json!({"app": app.name})));
    app.object(arguments.required("object"), &mut context.notes).map_err(lead_on)
}

/// Makes sure that an error about an object leads to its fields.
pub fn with_description(error: Error, access: &Access, object: &Object) -> Error {
    if !error.next.is_empty() {
        return error;
    }
    error.then(Call::new("describe_app", json!({"app": access.app().name, "object": object.name})))
}

/// Reads the object that the arguments name. `is_brief` says whether one query is likely to do.
pub fn on_object(
    context: &mut Context,
    arguments: Arguments,
    is_brief: fn(&Object, &Arguments) -> bool,
    answer: Answering,
) -> Result<Step> {
    let access = context.access(&arguments)?;
    let object = self::object(context, &access, &arguments)?;
    access.rights.permit_reading(object)?;
    Ok(Step::Read(Reading { object: object.id, is_brief: is_brief(object, &arguments), access, arguments, answer }))
}

fn list_records(desk: &Desk, object: &Object, arguments: &Arguments, notes: &mut Notes) -> Result<Answer> {
    let (access, app) = (&desk.access, desk.app());
    let every_field = (0..object.fields.len()).map(|field| Path::to(object, field)).collect();
    let mut table = ListPlan::new(object, every_field, Vec::new()).with(access, arguments, notes)?.run(desk, notes)?;
    if access.is_erp() && !arguments.has("fields") {
        table.remove_empty_columns();
    }

    let id_column = table.columns.iter().position(|(name, _)| *name == object.fields[ID_FIELD].name);
    let call = match (&table.next, table.rows.first().zip(id_column)) {
        (Some(next), _) => {
            let mut arguments = arguments.0.clone();
            arguments.insert("cursor".to_owned(), next.as_str().into());
            ("More", Call::new("list_records", Json::Object(arguments)))
        }
        (None, Some((row, id))) => ("Open", links::open(links::record(app, object, row[id].text()))),
        (None, None) => ("See all", links::open(links::list(app, object))),
    };
    Ok(Answer::List(List::new(object, table, call)))
}

fn get_record(desk: &Desk, object: &Object, arguments: &Arguments, notes: &mut Notes) -> Result<Answer> {
    let plan =
        RecordPlan::new(desk.app(), object, arguments.texts("fields"), notes).map_err(|error| error.at("fields"))?;
    let row = desk.find(object, arguments.required("id"), notes).map_err(|error| error.at("id"))?;
    let open = links::open(links::record(desk.app(), object, row[ID_FIELD].text()));
    let mut record = plan.run(desk, row)?;
    if desk.access.is_erp() && !arguments.has("fields") {
        record.remove_empty_columns();
    }
    Ok(Answer::record(record, open))
}
