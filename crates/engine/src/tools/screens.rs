//! The three screen tools.

use docent_model::Result;

use crate::access::Power;
use crate::catalog::{Api, Arguments, Kind, Parameter, Step, Tool};
use crate::context::Context;
use crate::screens::{self, Depth};

const PATH: Parameter = Parameter::optional("path", Kind::Text).or(&["screen", "screenPath"]);

pub const TOOLS: &[Tool] = &[
    Tool {
        name: "browse_screens",
        title: "Browse screens",
        description: "Start here. Say what you want to do in query, or list the screens at path.",
        power: Power::Read,
        destructive: false,
        api: Api::new("GET", "/api/v1/screens"),
        parameters: &[PATH, Parameter::optional("query", Kind::Text).or(&["q", "search", "intent"])],
        handler: browse,
    },
    Tool {
        name: "get_screen_details",
        title: "Get a screen's details",
        description: "A screen with all its form fields.",
        power: Power::Read,
        destructive: false,
        api: Api::new("GET", "/api/v1/screens/details"),
        parameters: &[PATH.needed()],
        handler: |context, arguments| {
            screens::show(context, arguments.required("path"), Default::default(), Depth::Details)
        },
    },
    Tool {
        name: "render_screen",
        title: "Render a screen",
        description: "Show a screen's data, or preview one of its actions.",
        power: Power::Read,
        destructive: false,
        api: Api::new("POST", "/api/v1/screens/render"),
        parameters: &[
            PATH.needed(),
            Parameter::optional("parameters", Kind::Object).or(&["params", "arguments", "data"]),
            Parameter::optional("action", Kind::Text),
        ],
        handler: render,
    },
];

fn browse(context: &mut Context, arguments: Arguments) -> Result<Step> {
    let path = arguments.text("path").unwrap_or("/");
    match arguments.text("query") {
        Some(query) => screens::search(context, path, query),
        None => screens::show(context, path, Default::default(), Depth::Outline),
    }
}

fn render(context: &mut Context, arguments: Arguments) -> Result<Step> {
    let (path, parameters) = (arguments.required("path"), arguments.object("parameters"));
    match arguments.text("action") {
        Some(action) => screens::act(context, path, action, parameters),
        None if context.is_for_person => screens::show(context, path, parameters, Depth::Uncut),
        None => screens::show(context, path, parameters, Depth::Data),
    }
}
