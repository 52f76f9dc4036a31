//! Committing a change, and looking at one.

use docent_model::Result;

use crate::access::Power;
use crate::catalog::{Api, Arguments, Kind, Parameter, Step, Tool};
use crate::change::parse_id;
use crate::context::Context;

const CHANGE: Parameter = Parameter::optional("change", Kind::Text).or(&["changeId", "id"]).needed();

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
];

fn get_change(context: &mut Context, arguments: Arguments) -> Result<Step> {
    let skip = usize::try_from(arguments.integer("skip").unwrap_or(0));
    let skip = skip.map_err(|_| docent_model::Error::invalid("This cannot be negative.").at("skip"))?;
    context.engine.show_change(context.caller, parse_id(arguments.required("change"))?, skip).map(Step::Answer)
}
