//! Docent's printed calls, in the terms of the `idempiere` agent's tools.

use docent_model::expr::text_literal;
use docent_model::{Call, Json};
use percent_encoding::percent_decode_str;
use serde_json::json;

use super::TOOLS;

/// The same tools under other names, whose arguments are renamed as in [`ARGUMENTS`].
const RENAMED: [(&str, &str); 12] = [
    ("list_records", "searchRecords"),
    ("get_record", "getRecord"),
    ("create_record", "createRecord"),
    ("update_record", "updateRecord"),
    ("delete_record", "deleteRecord"),
    ("list_jobs", "listServerJobs"),
    ("get_job", "getServerJob"),
    ("get_job_logs", "getServerJobLogs"),
    ("set_job_enabled", "toggleServerJob"),
    ("run_job", "runServerJob"),
    ("reload_jobs", "reloadServerJobs"),
    ("get_backend_status", "getBackendStatus"),
];
const ARGUMENTS: [(&str, &str); 3] = [("object", "model"), ("data", "jsonData"), ("job", "jobId")];
const DOCUMENT_ACTIONS: [&str; 9] =
    ["complete", "prepare", "void", "close", "reactivate", "reverse", "reverse_accrual", "approve", "reject"];

/// Gives none where no tool of the agent does the same.
pub fn phrase(call: &Call) -> Option<Call> {
    let (given, text) = (Json::Object(call.arguments.clone()), |name: &str| call.arguments.get(name)?.as_str());
    if let Some((_, tool)) = RENAMED.iter().find(|(own, _)| *own == call.tool) {
        let renamed = |name: &String| {
            ARGUMENTS.iter().find(|(own, _)| own == name).map_or(name.clone(), |(_, other)| (*other).to_owned())
        };
        return Some(Call {
            tool,
            arguments: call.arguments.iter().map(|(name, value)| (renamed(name), value.clone())).collect(),
        });
    }
    let path: Vec<_> = text("path")
        .unwrap_or_default()
        .split('/')
        .skip(1)
        .map(|part| percent_decode_str(part).decode_utf8_lossy())
        .collect();
    let on_record = |app: &str, model: &str, id: &str, action: Option<&str>| match action {
        None => Some(Call::new("getRecord", json!({"app": app, "model": model, "id": id}))),
        Some(action) => DOCUMENT_ACTIONS.contains(&action).then(|| {
            Call::new("updateRecord", json!({"app": app, "model": model, "id": id, "jsonData": {"doc-action": action}}))
        }),
    };
    match (call.tool, &path[..]) {
        (tool, _) if TOOLS.iter().any(|own| own.name == tool) => Some(call.clone()),
        ("describe_app", _) => {
            let (filter, fields) = (
                format!("AD_Table_ID.TableName eq {}", text_literal(text("object")?)),
                ["ColumnName", "Name", "AD_Reference_ID.Name", "IsMandatory"],
            );
            Some(Call::new(
                "searchRecords",
                json!({"app": given["app"], "model": "AD_Column", "filter": filter, "fields": fields}),
            ))
        }
        ("run_action", _) if text("object").is_some() => {
            on_record(text("app")?, text("object")?, text("id")?, text("action"))
        }
        ("run_action", _) => Some(Call::new(
            "runProcess",
            json!({"app": given["app"], "processId": given["action"], "parametersJson": given["parameters"]}),
        )),
        ("render_screen", [app, module, model, id]) if module == "Tables" => on_record(app, model, id, text("action")),
        ("render_screen", [app, model, id]) if model == "AD_PInstance" => on_record(app, model, id, None),
        ("render_screen", [app, module, model]) if module == "Tables" && text("action").is_none() => Some(Call::new(
            "searchRecords",
            json!({"app": app, "model": model, "filter": given["parameters"]["filter"], "limit": 10}),
        )),
        _ => None,
    }
}
