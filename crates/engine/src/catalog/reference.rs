//! The reference pages that are generated from the catalog.

use std::fmt::Write;

use docent_model::{Code, Json};

use super::{Agent, Reach, Tool};
use crate::access::Power;
use crate::tools::FAMILIES;

/// `examples` holds arguments by the name of their tool.
pub fn tools(examples: &Json) -> String {
    let mut page = "# Tools\n\nGenerated from the catalog. The examples are for the demo.\n".to_owned();
    page.push_str("\n## Agents\n\n| Agent | What it is for | Tools |\n|---|---|---|\n");
    for agent in Agent::all() {
        let names: Vec<String> =
            agent.tools(Reach::ALL).map(|tool| format!("`{}`", agent.name_of(tool.name))).collect();
        let names = if names.len() == Tool::all().count() { "all".to_owned() } else { names.join(", ") };
        _ = writeln!(page, "| `{}` | {} | {names} |", agent.id, agent.description);
    }
    for (family, tools) in FAMILIES {
        _ = writeln!(page, "\n## {family}");
        tools.iter().for_each(|tool| add_tool(&mut page, tool, &examples[tool.name]));
    }
    page
}

fn add_tool(page: &mut String, tool: &Tool, example: &Json) {
    let effect = match tool.power {
        Power::Read => "Read-only",
        Power::Review => "Read-only, and needs an admin",
        Power::Write => "Writes",
        Power::Build => "Needs an admin",
    };
    _ = writeln!(
        page,
        "\n### {}\n\n{}\n\n{effect}. REST: `{} {}`",
        tool.name, tool.description, tool.api.method, tool.api.path
    );
    if !tool.parameters.is_empty() {
        page.push_str("\n| Argument | Type | Also read from | Notes |\n|---|---|---|---|\n");
    }
    for parameter in tool.parameters {
        let required = if parameter.required { ", required" } else { "" };
        let aliases: Vec<String> = parameter.aliases.iter().map(|alias| format!("`{alias}`")).collect();
        let (name, kind, notes) = (parameter.name, parameter.kind.name(), parameter.description.replace('|', "\\|"));
        _ = writeln!(page, "| `{name}` | {kind}{required} | {} | {notes} |", aliases.join(", "));
    }
    _ = writeln!(page, "\n```json\n{example}\n```");
}

pub fn errors() -> String {
    let mut page = "# Errors\n\nGenerated from the catalog. An error is `{code, message, problems: [{field, message}], next: \
                    [{tool, arguments}]}`. `problems` holds every fault that was found, up to 50, and `next` holds calls that \
                    lead on. Over MCP an error is a result with `isError: true`; over HTTP it is `{error}` with this status.\n\n\
                    | Code | HTTP | Meaning |\n|---|---|---|\n"
        .to_owned();
    Code::ALL
        .iter()
        .for_each(|code| _ = writeln!(page, "| `{}` | {} | {} |", code.name(), code.http_status(), code.meaning()));
    page
}
