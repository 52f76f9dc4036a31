//! `/openapi.json`: the records, actions and files of the caller's own apps.
//!
//! Each value in a request has its plain form first, and then the looser ones that Docent also reads.

use std::collections::BTreeMap;

use axum::http::StatusCode;
use axum::response::Response;
use docent_engine::access::Rights;
use docent_engine::catalog::{Kind, Tool};
use docent_model::app::{Action, ID};
use docent_model::{App, Code, Field, FieldId, Json, JsonMap, Object, Type};
use serde_json::json;

use super::{Authenticated, reply};

pub async fn document(request: Authenticated) -> Response {
    let mut api = Api::default();
    for rights in request.caller.rights() {
        let app = &rights.view().app;
        app.objects.iter().for_each(|object| api.add_object(app, object, rights.can_write_records()));
        api.add_actions(app, &rights);
        if rights.can_write_records()
            && app.objects.iter().flat_map(|object| &object.fields).any(|field| field.kind == Type::File)
        {
            api.add_upload(app);
        }
    }
    api.add_changes();
    api.add_shared_schemas();
    let document = json!({
        "openapi": "3.1.0",
        "info": {"title": "Docent", "version": crate::VERSION, "description": "The apps that this token can use. A write commits unless dryRun is true."},
        "security": [{"token": []}],
        "paths": api.paths,
        "components": {"securitySchemes": {"token": {"type": "http", "scheme": "bearer"}}, "schemas": api.schemas},
    });
    reply::json(StatusCode::OK, &document)
}

#[derive(Default)]
struct Api {
    paths: JsonMap,
    schemas: JsonMap,
}

#[derive(Clone, Copy, PartialEq)]
enum Use {
    Read,
    Create,
    Update,
}

fn named(schema: &str) -> Json {
    json!({"$ref": format!("#/components/schemas/{schema}")})
}

fn body(schema: Json) -> Json {
    json!({"application/json": {"schema": schema}})
}

fn answer(description: &str, schema: Json) -> Json {
    json!({"description": description, "content": body(schema)})
}

fn parameter(name: &str, place: &str, schema: Json) -> Json {
    json!({"name": name, "in": place, "required": place == "path", "schema": schema})
}

fn id_parameter(name: &str) -> Json {
    parameter(name, "path", json!({"type": "string", "minLength": 1}))
}

/// With no value, a flag is true.
fn flag() -> Json {
    json!({"anyOf": [{"type": "boolean"}, {"type": "string", "pattern": "^\\s*([01]|[a-zA-Z]{2,5})?\\s*$"}]})
}

fn write_parameters() -> Vec<Json> {
    vec![parameter("dryRun", "query", flag()), parameter("Idempotency-Key", "header", json!({"type": "string"}))]
}

/// The query parameters of the tool behind a route.
fn query_parameters(tool: &str) -> Vec<Json> {
    let Some(tool) = Tool::named(tool) else { return Vec::new() };
    let schemas = tool.input_schema()["properties"].take();
    let in_query = tool.parameters.iter().filter(|known| !tool.api.path.contains(&format!("{{{}}}", known.name)));
    let described = in_query.map(|known| {
        let mut parameter = parameter(known.name, "query", schemas[known.name].clone());
        parameter["explode"] = false.into();
        if known.kind == Kind::Boolean {
            parameter["schema"] = flag();
        } else if known.name == "limit" {
            parameter["schema"] = json!({"anyOf": [{"type": "integer", "minimum": 1, "maximum": 1000}, {"const": ""}]});
        }
        parameter
    });
    described.collect()
}

fn value(field: &Field, purpose: Use) -> Json {
    let mut schema = match (&field.kind, purpose) {
        (Type::Json, _) => return json!({"description": field.description}),
        (Type::Choice(choices), _) => json!({"type": "string", "enum": **choices}),
        (Type::Relations(_), _) => json!({"type": "array", "items": {"type": "string"}}),
        (Type::File, Use::Read) => json!({"type": "object", "required": ["id", "name", "type", "size"]}),
        (Type::File, _) => {
            json!({"type": ["string", "object"], "description": "An upload's id, {name, text} or {name, base64}."})
        }
        (Type::Integer, _) => {
            json!({"type": ["integer", "string"], "pattern": "^-?[0-9]+$", "description": "Text past 2^53."})
        }
        (Type::Decimal(_), Use::Read) => json!({"type": "string", "pattern": "^-?[0-9]+(\\.[0-9]+)?$"}),
        (Type::Decimal(_), _) => json!({"type": ["string", "number"], "pattern": "^-?[0-9]+(\\.[0-9]+)?$"}),
        (Type::Float, _) => json!({"type": "number"}),
        (Type::Boolean, _) => json!({"type": "boolean"}),
        (Type::Date, _) => json!({"type": "string", "format": "date"}),
        (Type::DateTime, _) => json!({"type": "string", "format": "date-time"}),
        (Type::Email, Use::Create | Use::Update) => json!({"type": "string", "format": "email"}),
        (Type::Url, Use::Create | Use::Update) => json!({"type": "string", "format": "uri"}),
        _ => json!({"type": "string"}),
    };
    if field.required && schema["type"] == "string" {
        schema["minLength"] = 1.into();
    } else if !field.required {
        let kinds = schema["type"].as_array().cloned().unwrap_or_else(|| vec![schema["type"].clone()]);
        schema["type"] = kinds.into_iter().chain(["null".into()]).collect();
        schema.get_mut("enum").and_then(Json::as_array_mut).into_iter().for_each(|choices| choices.push(Json::Null));
    }
    let limits = [("minimum", &field.min), ("maximum", &field.max)]
        .map(|(key, limit)| (key, limit.to_string().parse::<serde_json::Number>().ok().map(Json::from)));
    let extras = [
        ("maxLength", field.max_length.map(Json::from)),
        ("description", Some(&field.description).filter(|text| !text.is_empty()).map(|text| text.as_str().into())),
    ];
    for (key, extra) in limits.into_iter().chain(extras) {
        extra.into_iter().for_each(|extra| schema[key] = extra);
    }
    let is_list = field.list || matches!(field.kind, Type::Relations(_));
    let schema = if field.list { json!({"type": "array", "items": or_loose(schema, false)}) } else { schema };
    if purpose == Use::Read { schema } else { or_loose(schema, is_list || field.kind.target().is_some()) }
}

fn or_loose(plain: Json, is_structured: bool) -> Json {
    json!({"anyOf": [plain, named(if is_structured { "LooseReference" } else { "LooseValue" })]})
}

/// `link` is a line's relation to the owner that it comes with.
fn record(app: &App, object: &Object, purpose: Use, link: Option<FieldId>) -> Json {
    let is_shown = |&field: &FieldId| {
        link != Some(field)
            && (purpose == Use::Read
                || object.is_writable(field)
                || field == ID && (purpose == Use::Create || link.is_some()))
    };
    let fields = (0..object.fields.len()).filter(is_shown);
    let mut properties: JsonMap = fields
        .clone()
        .map(|field| (object.fields[field].name.clone(), value(&object.fields[field], purpose)))
        .collect();
    for lines in object.lines() {
        properties.insert(
            lines.name.clone(),
            json!({"type": ["array", "null"], "items": record(app, &app.objects[lines.object], purpose, Some(lines.link))}),
        );
    }
    if purpose == Use::Update && link.is_some() {
        properties.insert("_delete".to_owned(), or_loose(json!({"type": "boolean"}), false));
    }
    // A reply can be narrowed with `fields`, so nothing in it is certain.
    let needed = fields.filter(|&field| {
        purpose == Use::Create && if field == ID { object.needs_id } else { object.fields[field].is_needed() }
    });
    let required: Vec<&str> = needed.map(|field| object.fields[field].name.as_str()).collect();
    json!({"type": "object", "properties": properties, "required": required, "additionalProperties": purpose == Use::Read})
}

impl Api {
    fn add(
        &mut self,
        (method, path): (&str, &str),
        (tag, name): (&str, &str),
        parameters: Vec<Json>,
        takes: Option<Json>,
        mut answers: Json,
    ) {
        let mut statuses: Vec<u16> = Code::ALL.iter().map(|code| code.http_status()).collect();
        statuses.dedup();
        statuses.into_iter().for_each(|status| answers[status.to_string()] = answer("An error", named("Error")));
        let mut operation = json!({"tags": [tag], "operationId": format!("{tag}_{name}"), "parameters": parameters, "responses": answers});
        takes.into_iter().for_each(|content| {
            operation["requestBody"] = json!({"required": path.contains("/data/"), "content": content})
        });
        self.paths.entry(path).or_insert_with(|| json!({}))[method] = operation;
    }

    fn add_object(&mut self, app: &App, object: &Object, can_write: bool) {
        let (tag, name) = (app.name.as_str(), format!("{}.{}", app.name, object.name));
        let all = format!("/api/v1/data/{}/{}", app.name, object.name);
        let (one, called) = (format!("{all}/{{id}}"), |verb: &str| format!("{verb}_{}", object.name));
        self.schemas.insert(name.clone(), record(app, object, Use::Read, None));
        let records = json!({"type": "array", "items": named(&name)});
        let page = json!({"type": "object", "required": ["records", "next"], "properties": {"records": records, "next": {"type": ["string", "null"]}, "total": {"type": "integer"}}});
        self.add(
            ("get", &all),
            (tag, &called("list")),
            query_parameters("list_records"),
            None,
            json!({"200": answer("A page", page)}),
        );
        let by_id = |others: Vec<Json>| [id_parameter("id")].into_iter().chain(others).collect();
        self.add(
            ("get", &one),
            (tag, &called("get")),
            by_id(query_parameters("get_record")),
            None,
            json!({"200": answer("The record", named(&name))}),
        );
        for field in object.fields.iter().filter(|field| field.kind == Type::File) {
            let file = json!({"200": {"description": "The file", "content": {"*/*": {}}}});
            self.add(
                ("get", &format!("{one}/{}", field.name)),
                (tag, &format!("download_{}_{}", object.name, field.name)),
                by_id(Vec::new()),
                None,
                file,
            );
        }
        if can_write && object.read_only {
            for (method, path, verb) in
                [("post", &all, "create"), ("patch", &one, "update"), ("delete", &one, "delete")]
            {
                let parameters = if path == &one { by_id(Vec::new()) } else { Vec::new() };
                self.add((method, path), (tag, &called(verb)), parameters, None, json!({}));
                self.paths[path][method]["summary"] =
                    "Always refused: only the app's own actions write these records".into();
            }
        } else if can_write {
            let (preview, waiting) = (
                answer("The preview", named("Change")),
                answer("The change, which waits for a person", named("Change")),
            );
            let takes = |purpose| Some(body(record(app, object, purpose, None)));
            let created = json!({"201": answer("The new record", named(&name)), "200": preview, "202": waiting});
            self.add(("post", &all), (tag, &called("create")), write_parameters(), takes(Use::Create), created);
            let changed = json!({"200": answer("The record, or the preview", json!({"anyOf": [named("Change"), named(&name)]})), "202": waiting});
            self.add(("patch", &one), (tag, &called("update")), by_id(write_parameters()), takes(Use::Update), changed);
            let deleted = json!({"204": {"description": "Deleted"}, "200": preview, "202": waiting});
            self.add(("delete", &one), (tag, &called("delete")), by_id(write_parameters()), None, deleted);
        }
    }

    /// Actions of one name share a route, and `object` tells them apart.
    fn add_actions(&mut self, app: &App, rights: &Rights) {
        let on_objects =
            app.objects.iter().flat_map(|object| object.actions.iter().map(move |action| (Some(object), action)));
        let all = app.actions.iter().map(|action| (None, action)).chain(on_objects);
        let takes = |object: Option<&Object>, action: &Action| {
            let parameters: JsonMap =
                action.parameters.iter().map(|field| (field.name.clone(), value(field, Use::Create))).collect();
            let needed: Vec<&str> =
                action.parameters.iter().filter(|field| field.is_needed()).map(|field| field.name.as_str()).collect();
            let required: Vec<&str> =
                object.iter().map(|_| "id").chain((!needed.is_empty()).then_some("parameters")).collect();
            let mut properties = json!({"parameters": {"type": ["object", "null"], "properties": parameters, "required": needed, "additionalProperties": false}});
            if let Some(object) = object {
                (properties["object"], properties["id"]) =
                    (or_loose(json!({"enum": [object.name]}), false), or_loose(json!({"type": "string"}), false));
            }
            json!({"type": ["object", "null"], "title": action.title, "properties": properties, "required": required, "additionalProperties": false})
        };
        let mut by_name: BTreeMap<&str, Vec<Json>> = BTreeMap::new();
        for (object, action) in all.filter(|(object, action)| rights.permit_action(*object, action).is_ok()) {
            by_name.entry(&action.name).or_default().push(takes(object, action));
        }
        for (name, ways) in by_name {
            let done = json!({"anyOf": [named("Change"), {"type": "object", "required": ["output"]}]});
            let answers = json!({"200": answer("The change, or a read-only action's output", done), "202": answer("The change, which waits for a person", named("Change"))});
            let path = format!("/api/v1/actions/{}/{name}", app.name);
            self.add(
                ("post", &path),
                (&app.name, &format!("run_{name}")),
                write_parameters(),
                Some(body(json!({"anyOf": ways}))),
                answers,
            );
        }
    }

    fn add_upload(&mut self, app: &App) {
        let name = json!({"name": "name", "in": "query", "required": true, "schema": {"type": "string", "minLength": 1, "maxLength": 255}});
        let content = json!({"application/octet-stream": {"schema": {"type": "string", "format": "binary"}}});
        let stored = json!({"201": answer("The value for a file property", json!({"type": "object", "required": ["id", "name", "type", "size"]}))});
        self.add(
            ("post", &format!("/api/v1/files/{}", app.name)),
            (&app.name, "upload"),
            vec![name],
            Some(content),
            stored,
        );
    }

    fn add_changes(&mut self) {
        let change = || answer("The change", named("Change"));
        self.add(
            ("get", "/api/v1/changes/{change}"),
            ("_changes", "get"),
            vec![id_parameter("change")],
            None,
            json!({"200": change()}),
        );
        self.add(
            ("post", "/api/v1/changes/{change}/commit"),
            ("_changes", "commit"),
            vec![id_parameter("change")],
            None,
            json!({"200": change(), "202": change()}),
        );
    }

    fn add_shared_schemas(&mut self) {
        let loose = "Read if it spells a valid value, such as a number as text; null or empty text for none.";
        self.schemas
            .insert("LooseValue".to_owned(), json!({"type": ["string", "number", "null"], "description": loose}));
        let loose = "Read if it names valid records: a label, {id}, one item for a list, or {add, remove}.";
        self.schemas.insert(
            "LooseReference".to_owned(),
            json!({"type": ["string", "number", "null", "object", "array"], "description": loose}),
        );
        let list_of = |keys: &[&str]| json!({"type": "array", "items": {"type": "object", "required": keys}});
        let (calls, codes) =
            (list_of(&["tool", "arguments"]), Code::ALL.iter().map(|code| code.name()).collect::<Vec<_>>());
        let details = json!({"code": {"enum": codes}, "message": {"type": "string"}, "problems": list_of(&["field", "message"]), "next": calls});
        let error =
            json!({"type": "object", "required": ["code", "message", "problems", "next"], "properties": details});
        self.schemas.insert(
            "Error".to_owned(),
            json!({"type": "object", "required": ["error"], "properties": {"error": error}}),
        );
        let (text, time) = (json!({"type": "string"}), json!({"type": "string", "format": "date-time"}));
        let by = json!({"token": {"type": ["string", "null"]}, "agent": text, "interface": text, "at": time});
        let change = json!({
            "change": text,
            "status": {"enum": ["preview", "awaiting_approval", "committed", "rejected", "expired", "outcome_unknown", "undone"]},
            "summary": text,
            "effects": list_of(&["op", "object", "id", "before", "after"]),
            "output": {},
            "request": {"type": ["object", "null"]},
            "rehearsed": {"type": "boolean"},
            "undo": {"enum": ["restore", "compensate", "none"]},
            "undoUntil": time,
            "undoes": text,
            "app": text,
            "tool": text,
            "user": text,
            "by": {"type": "object", "properties": by},
            "reason": {"type": "string", "description": "Why it waits for a person."},
            "approvalUrl": {"type": "string", "format": "uri", "description": "Where a person decides on it."},
            "decision": {"type": "object", "required": ["user"], "properties": {"user": text, "comment": text}},
            "expires": time,
            "data": list_of(&["object", "message"]),
            "notes": {"type": "array", "items": text},
            "next": calls,
        });
        let required = ["change", "status", "summary", "effects", "undo", "app", "tool", "user", "by", "next"];
        self.schemas.insert("Change".to_owned(), json!({"type": "object", "required": required, "properties": change}));
    }
}
