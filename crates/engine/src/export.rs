//! A filtered list as a spreadsheet.
//!
//! It is read from one snapshot into a temporary file, so a slow client holds no snapshot and a failure is no half a file.

use std::fs::File;
use std::io::Seek;

use docent_model::expr::Path;
use docent_model::query::{Columns, Select};
use docent_model::{Code, Error, Json, Result, Type};
use docent_sheets::{Format, Writer};
use serde_json::json;

use crate::access::Caller;
use crate::catalog::{Api, Arguments, Kind, Parameter, Tool};
use crate::context::{Context, Origin};
use crate::read::ListPlan;
use crate::tools::records::{self, QUERY};
use crate::{Engine, Interface};

pub struct Export {
    /// Such as `order.csv`.
    pub name: String,
    pub format: Format,
    pub records: u64,
    /// How the call was read.
    pub notes: Vec<String>,
    pub file: File,
}

impl Export {
    /// It is in no catalog, since no tool's answer can hold a file.
    pub const TOOL: &Tool = &Tool {
        name: "export_records",
        api: Api::new("GET", "/api/v1/exports/{app}/{object}"),
        parameters: &[
            records::TOOLS[0].parameters[0],
            records::TOOLS[0].parameters[1],
            QUERY[0],
            QUERY[1],
            QUERY[2],
            QUERY[3],
            Parameter::optional("format", Kind::Text).about("csv or xlsx"),
        ],
        ..records::TOOLS[0]
    };
}

impl Engine {
    pub async fn export(&self, caller: &Caller, interface: Interface, arguments: Json) -> Result<Export> {
        caller.count_call()?;
        let (asked, _turn) = (arguments.clone(), caller.identity.meter.running.acquire().await);
        let export = tokio::task::block_in_place(|| write(&mut Context::new(self, caller), arguments));
        let outcome = export.as_ref().map_or_else(|error| error.code.name(), |_| "read");
        let detail = json!({"arguments": asked, "records": export.as_ref().map(|export| export.records).ok()});
        let origin = Origin::of_command(caller, interface, Export::TOOL.name);
        self.activity.log(origin.entry(outcome, None, crate::executor::logged(detail.to_string())));
        export
    }
}

fn write(context: &mut Context, arguments: Json) -> Result<Export> {
    let arguments = Arguments::read(Export::TOOL, arguments, context)?;
    context.problems.check()?;
    let format: Format =
        arguments.text("format").unwrap_or("csv").parse().map_err(|error: Error| error.at("format"))?;
    let access = context.access(&arguments)?;
    let (app, object) = (access.app(), records::object(context, &access, &arguments)?);
    access.rights.permit_reading(object)?;
    let every_field = (0..object.fields.len()).map(|field| Path::to(object, field)).collect();
    let plan = ListPlan::new(object, every_field, Vec::new()).with(&access, &arguments, &mut context.notes)?;
    let columns: Vec<(String, Type)> = plan.columns.iter().map(|path| (path.name(app), path.kind.clone())).collect();
    let unwritable = |error| Error::new(Code::Unavailable, format!("The export cannot be written: {error}."));
    access.read(|desk| {
        desk.go_on_at_length();
        let from = plan.selection(desk, &mut context.notes)?;
        if let Some(most) = access.identity.limits.rows
            && desk.count(&from)? > u64::from(most)
        {
            return Err(Error::new(
                Code::TooLarge,
                format!("This token can export at most {most} records. Narrow the filter."),
            ));
        }
        let (mut file, mut records) = (tempfile::tempfile().map_err(unwritable)?, 0);
        let mut writer = Writer::new(format, &file, &object.plural, &columns, &app.zone)?;
        let select = Select {
            columns: Columns::These(plan.columns.clone()),
            sort: plan.sort.clone(),
            ..Select::records(from, 0)
        };
        desk.each(select, |row| writer.row(&row).map(|()| records += 1))?;
        writer.finish()?;
        file.rewind().map_err(unwritable)?;
        let name = format!("{}.{}", object.name, format.extension());
        Ok(Export { name, format, records, notes: context.notes.to_vec(), file })
    })
}
