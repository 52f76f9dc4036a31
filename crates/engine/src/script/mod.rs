//! Rhai scripts: compiled once, and run with limits and no way out but the app's own records.

mod api;
mod check;
mod values;

use std::collections::{HashMap, HashSet};
use std::sync::{Arc, LazyLock};
use std::time::Instant;

use docent_model::app::{Member, Script};
use docent_model::names::Named;
use docent_model::text::bare;
use docent_model::text::json_line;
use docent_model::{App, Code, Error, Field, Json, JsonMap, Object, Problems, Result, Row, Value};
use parking_lot::Mutex;
use rhai::packages::{Package, StandardPackage};
use rhai::{AST, Dynamic, Engine, EvalAltResult, Module, Scope};

use crate::read::Desk;
use crate::write::Session;

const VARIABLES: [&str; 4] = ["record", "old", "params", "user"];

static LIBRARY: LazyLock<[Arc<Module>; 2]> =
    LazyLock::new(|| [StandardPackage::new().as_shared_module(), api::module().into()]);

static FUNCTIONS: LazyLock<HashSet<String>> = LazyLock::new(|| {
    let mut engine = engine();
    LIBRARY.iter().for_each(|module| _ = engine.register_global_module(Arc::clone(module)));
    engine.collect_fn_metadata(None, |function| Some(function.metadata.name.to_string()), true).into_iter().collect()
});

/// An engine costs little without its library, so each run has its own.
fn engine() -> Engine {
    let mut engine = Engine::new_raw();
    engine
        .set_strict_variables(true)
        .set_fail_on_invalid_map_property(true)
        .set_optimization_level(rhai::OptimizationLevel::None)
        .set_max_call_levels(32)
        .set_max_expr_depths(64, 64)
        .set_max_variables(256)
        .set_max_string_size(8 << 20)
        .set_max_array_size(200_000)
        .set_max_map_size(500_000)
        .disable_symbol("eval");
    engine
}

/// An app's compiled scripts, by their place.
pub struct Scripts(HashMap<String, AST>);

impl Scripts {
    pub fn compile(app: &App, problems: &mut Problems) -> Self {
        let (engine, mut scope) = (engine(), Scope::new());
        VARIABLES.into_iter().for_each(|name| _ = scope.push(name, ()));
        let lists = app.objects.iter().flat_map(|object| &object.children).map(|children| children.name.as_str());
        let members = app.objects.iter().flat_map(|object| &object.fields).map(Named::name).chain(lists).collect();
        let (mut scripts, mut shared) = (HashMap::new(), AST::empty());
        for (script, object, action) in app.scripts() {
            let ast =
                engine.compile_with_scope(&scope, &script.source).map_err(|error| Error::invalid(format!("{error}.")));
            if let Some(ast) = problems.keep(&script.place, ast) {
                let checker = check::Checker { app, functions: &FUNCTIONS, members: &members, shared: &shared };
                problems.keep(&script.place, checker.check(&ast, &script.source, object, action).check());
                // The app's own functions come first.
                if app.functions.as_ref().is_some_and(|functions| functions.place == script.place) {
                    if !ast.statements().is_empty() {
                        problems.add(&script.place, "This can hold only functions: fn name(a, b) { … }");
                    }
                    shared = ast.clone_functions_only();
                }
                scripts.insert(script.place.clone(), shared.merge(&ast));
            }
        }
        Self(scripts)
    }
}

/// What a script starts with.
pub struct Run<'a> {
    pub record: Option<(&'a Object, &'a Row)>,
    pub old: Option<&'a Row>,
    /// Whether assigning to `record` is a write.
    pub can_edit: bool,
    pub arguments: Option<&'a [(&'a Field, Vec<Value>)]>,
}

/// What a script's functions work on.
#[derive(Clone)]
struct Host {
    session: Arc<Session>,
    /// A function's error ends the run, even where the script would catch it: its work may be half done.
    failure: Arc<Mutex<Option<Error>>>,
}

/// A script's value.
#[derive(Default)]
pub struct Output {
    /// A script's, which may hold records.
    value: Option<Dynamic>,
    json: Json,
}

impl Output {
    /// A script's last statement is its value even where its author meant none, so records are held to the role.
    pub fn told_to(self, desk: &Desk) -> Result<Json> {
        match self.value.filter(|_| !desk.access.rights.view().is_whole()) {
            Some(value) => values::to_json(&values::in_sight(desk, value)?.unwrap_or_default()),
            None => Ok(self.json),
        }
    }

    pub fn plain(json: Json) -> Self {
        Self { value: None, json }
    }
}

/// Gives the script's value, and the fields of `record` that it assigned.
pub fn run(session: &Arc<Session>, script: &Script, run: &Run) -> Result<(Output, JsonMap)> {
    let installed = Arc::clone(&session.desk.access.installed);
    let ast = installed.scripts.0.get(&script.place).ok_or_else(|| Error::internal("a script was not compiled"))?;
    let record =
        run.record.map_or(Ok(Dynamic::UNIT), |(object, row)| values::with_lines(&session.desk, object, row))?;
    let mut scope = Scope::new();
    scope.push("record", record.clone());
    scope.push_constant(
        "old",
        run.record
            .zip(run.old)
            .map_or(Dynamic::UNIT, |((object, _), old)| values::record(object, old, Default::default())),
    );
    scope.push_constant("params", values::arguments(run.arguments.unwrap_or_default()));
    scope.push_constant("user", session.desk.access.identity.user.to_string());

    let host = Host { session: Arc::clone(session), failure: Arc::default() };
    let limit = session.desk.access.identity.limits.script_time();
    let outer = *session.script_deadline.lock();
    let deadline = *session.script_deadline.lock().insert(outer.unwrap_or_else(|| Instant::now() + limit));
    let mut engine = engine();
    LIBRARY.iter().for_each(|module| _ = engine.register_global_module(Arc::clone(module)));
    engine.set_default_tag(Dynamic::from(host.clone()));
    // One step can copy megabytes, so the clock is read often.
    engine.on_progress(move |steps| (steps % 16 == 0 && Instant::now() > deadline).then_some(Dynamic::UNIT));
    let result = engine.eval_ast_with_scope::<Dynamic>(&mut scope, ast);
    *session.script_deadline.lock() = outer;

    let fault =
        |message: String| session.withhold(Error::new(Code::ScriptFailed, format!("{}: {message}", script.place)));
    if let Some(error) = host.failure.lock().take() {
        return Err(error);
    }
    let output = result.map_err(|error| match error.unwrap_inner() {
        EvalAltResult::ErrorRuntime(thrown, _) => refusal(thrown),
        EvalAltResult::ErrorTerminated(..) => {
            Error::new(Code::Timeout, format!("{} ran for over {limit:?}.", script.place))
        }
        other => fault(one_line(&other.to_string())),
    })?;
    // The first entry is the record itself, even if the script has declared another of that name.
    let edited = scope.into_iter().next().map_or(Dynamic::UNIT, |(_, value, _)| value);
    let edits = edits(run, &record, &edited).map_err(|error| fault(error.message.clone()))?;
    let json = values::to_json(&output).map_err(|error| fault(error.message.clone()))?;
    Ok((Output { value: Some(output), json }, edits))
}

/// A script throws its reason, or `#{code, message}`.
fn refusal(thrown: &Dynamic) -> Error {
    let thrown = values::to_json(thrown).unwrap_or_default();
    let text = |json: &Json| one_line(&bare(json));
    let mut error = Error::new(Code::Refused, text(thrown.get("message").unwrap_or(&thrown)));
    if let Some(code) = thrown.get("code").map(text) {
        error.message = format!("{} [{code}]", error.message);
        error.reason = Some(code);
    }
    error
}

/// A script's message may hold record text, which must not start a line of its own.
fn one_line(message: &str) -> String {
    let shown: String = message.chars().take(500).collect();
    let escaped = json_line(&shown);
    let cut = if shown.len() < message.len() { "… (cut)" } else { "" };
    if escaped.len() == shown.len() + 2 { format!("{shown}{cut}") } else { format!("{escaped}{cut}") }
}

fn edits(run: &Run, before: &Dynamic, after: &Dynamic) -> Result<JsonMap> {
    let Some((object, _)) = run.record else { return Ok(JsonMap::new()) };
    let (before, Json::Object(mut edits)) = (values::to_json(before)?, values::to_json(after)?) else {
        return Err(Error::invalid("record must stay a record."));
    };
    edits.retain(|name, value| before.get(name) != Some(value));
    let is_list = |name: &&String| matches!(object.member(name, &mut Default::default()), Ok(Member::Children(_)));
    match edits.keys().find(|name| !run.can_edit || is_list(name)) {
        Some(name) => Err(Error::invalid(format!("Assigning to record.{name} has no effect here. Call update."))),
        None => Ok(edits),
    }
}
