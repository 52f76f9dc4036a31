//! What can be done on a screen, and what each such task takes.

use docent_model::app::{Action, ID, Operation, PageAction};
use docent_model::definition::Event;
use docent_model::names::{self, Named, Notes};
use docent_model::{FieldId, JsonMap, Object, Result};

use super::place::{Place, Spot};
use crate::access::{Access, Power};
use crate::answer::{Control, Input};
use crate::catalog::Tool;
use crate::tools::{access, building, notifications, routines};

const WRITES: [(Event, &[&str]); 3] =
    [(Event::Create, &["new", "add"]), (Event::Update, &["edit", "change", "set"]), (Event::Delete, &["remove"])];

/// The tools that a screen offers, beside those that its own actions stand for.
const ROOT_TOOLS: &[&str] = &["read_docs", "list_apps", "get_change", "undo_change", "list_calls", "create_app"];
const APP_TOOLS: &[&str] = &["describe_app", "apply_batch", "list_changes", "import_records"];
/// An app whose system draws its own screens has no objects to describe or fill.
const SITE_TOOLS: &[&str] = &["list_changes"];
const JOB_TOOLS: &[&str] = &["list_jobs", "set_job_enabled", "run_job", "reload_jobs"];
const ONE_JOB_TOOLS: &[&str] = &["run_job", "set_job_enabled", "stop_job", "get_job_logs"];

#[derive(Clone)]
pub struct Task {
    pub name: String,
    pub label: String,
    pub description: String,
    aliases: Vec<String>,
    pub inputs: Vec<Input>,
    pub runs: Runs,
    /// The input that names the record, where the screen does not.
    pub id_input: Option<String>,
    /// The only fields that it takes, where a page has narrowed it.
    pub fields: Vec<FieldId>,
    pub is_permitted: bool,
}

#[derive(Clone, Copy)]
pub enum Runs {
    Object(Operation),
    /// An index into the app's own actions.
    App(usize),
    Tool(&'static Tool),
}

impl Named for Task {
    fn name(&self) -> &str {
        &self.name
    }

    fn aliases(&self) -> impl Iterator<Item = &str> {
        self.aliases.iter().map(String::as_str)
    }
}

pub fn is_task_name(object: &Object, name: &str) -> bool {
    let writes = WRITES.iter().flat_map(|(event, aliases)| aliases.iter().copied().chain([event.name()]));
    let tools = Tool::all().map(|tool| tool.name);
    let is_found = |found: Result<bool>| found.unwrap_or(true);
    is_found(names::find(name, writes.chain(tools)).map(|found| found.is_some()))
        || is_found(names::find(name, object.actions.iter()).map(|found| found.is_some()))
}

impl Place {
    /// The screen's own actions, whether or not the caller may run them.
    pub fn tasks(&self) -> Vec<Task> {
        let tools =
            |names: &'static [&str]| names.iter().filter_map(|name| Tool::named(name)).map(|tool| self.tool_task(tool));
        let Place::In(access, spot) = self else { return tools(ROOT_TOOLS).collect() };
        match (spot, self.object()) {
            (Spot::Module(module), _) => app_actions(access, |action| action.module == Some(*module)).collect(),
            (Spot::App, _) => app_actions(access, |action| action.module.is_none())
                .chain(tools(if access.installed.source.site().is_some() { SITE_TOOLS } else { APP_TOOLS }))
                .chain(tools(JOB_TOOLS).filter(|task| {
                    access.installed.source.jobs().is_some_and(|jobs| task.name != "reload_jobs" || jobs.can_reload())
                }))
                .collect(),
            (Spot::Design, _) => building::TOOLS
                .iter()
                .filter(|tool| tool.name != "create_app")
                .map(|tool| self.tool_task(tool))
                .collect(),
            (Spot::Access, _) => access::TOOLS.iter().map(|tool| self.tool_task(tool)).collect(),
            (Spot::Inbox, _) => notifications::TOOLS.iter().map(|tool| self.tool_task(tool)).collect(),
            (Spot::Jobs, _) => routines::TOOLS.iter().map(|tool| self.tool_task(tool)).collect(),
            (Spot::Job(_), _) => tools(ONE_JOB_TOOLS).collect(),
            (Spot::Page(page), Some(object)) => {
                access.app().pages[*page].actions.iter().map(|action| Task::of_page(access, object, action)).collect()
            }
            (Spot::Record(..), Some(object)) => {
                object.operations().skip(1).map(|(_, runs)| Task::of_object(access, object, runs)).collect()
            }
            (_, Some(object)) => object
                .operations()
                .map(|(_, runs)| Task::of_object(access, object, runs).naming_record(object, "id"))
                .collect(),
            (_, None) => Vec::new(),
        }
    }

    /// One of the screen's actions. A page also takes its object's, and any screen takes any tool's name.
    pub fn task(&self, name: &str, notes: &mut Notes) -> Result<Task> {
        let own = self.tasks();
        let inherited = match (self, self.object()) {
            (Place::In(access, Spot::Page(_)), Some(object)) => {
                Place::In(access.clone(), Spot::List(object.id)).tasks()
            }
            (Place::In(access, Spot::App), _) => app_actions(access, |action| action.module.is_some()).collect(),
            _ => Vec::new(),
        };
        let found = names::find(name, own.iter())?
            .map_or_else(|| names::find(name, inherited.iter()), |task| Ok(Some(task)))?;
        let is_action = |tool: &&Tool| !tool.name.contains("screen") && tool.name != "commit_change";
        let task = match found {
            Some(task) => task.clone(),
            None => match names::find(name, Tool::all().filter(is_action))? {
                Some(tool) => self.tool_task(tool),
                None => {
                    let permitted =
                        own.iter().chain(inherited.iter().filter(|_| own.is_empty())).filter(|task| task.is_permitted);
                    return Err(names::unknown(&format!("action of {}", self.path()), name, permitted));
                }
            },
        };
        notes.read_as(name, &task.name);
        Ok(task)
    }

    /// The arguments that a tool gets from where it is run.
    pub fn implied(&self, tool: &Tool) -> JsonMap {
        let id = if let Place::In(_, Spot::Record(_, id)) = self { Some(id) } else { None };
        let known = [
            ("app", self.access().map(|access| &access.app().name)),
            ("object", self.object().map(|object| &object.name)),
            ("id", id),
            ("job", if let Place::In(_, Spot::Job(name)) = self { Some(name) } else { None }),
        ];
        // An app is deleted only by a call that names it.
        let is_taken =
            |name: &str| tool.name != "delete_app" && tool.parameters.iter().any(|parameter| parameter.name == name);
        known
            .into_iter()
            .filter(|(name, _)| is_taken(name))
            .filter_map(|(name, value)| Some((name.to_owned(), value?.as_str().into())))
            .collect()
    }

    fn tool_task(&self, tool: &'static Tool) -> Task {
        let implied = self.implied(tool);
        let open = tool
            .parameters
            .iter()
            .filter(|parameter| !implied.contains_key(parameter.name) && parameter.name != "dryRun");
        let is_permitted = match self {
            Place::In(access, _) if tool.power == Power::Write && !tool.name.ends_with("_change") => {
                access.rights.can_write_records()
            }
            Place::In(access, _) if tool.power == Power::Build && JOB_TOOLS.contains(&tool.name) => {
                access.rights.can_write_records() && access.rights.is_admin()
            }
            Place::In(access, _) => access.rights.power().covers(tool.power),
            Place::Root(can_create_apps) if tool.name == "create_app" => *can_create_apps,
            Place::Root(_) => true,
        };
        Task {
            inputs: open.map(Input::from).collect(),
            ..Task::new(tool.name, tool.title, tool.description, Runs::Tool(tool), is_permitted)
        }
    }
}

fn app_actions(access: &Access, is_wanted: impl Fn(&Action) -> bool) -> impl Iterator<Item = Task> {
    let wanted = access.app().actions.iter().enumerate().filter(move |(_, action)| is_wanted(action));
    wanted.map(|(index, action)| Task::of_action(access, None, action, Runs::App(index)))
}

/// What a create or update takes: the writable fields, then the lines.
fn inputs(access: &Access, object: &Object, event: Event, link: Option<FieldId>) -> Vec<Input> {
    let (app, rights) = (access.app(), &access.rights);
    let is_open = |&field: &FieldId| {
        object.is_writable(field) && link != Some(field) || field == ID && object.needs_id && event == Event::Create
    };
    let input = |field: FieldId| {
        let input = Input::of(app, &object.fields[field]);
        Input { required: input.required && event == Event::Create, ..input }
    };
    let is_written = |lines: &Object| match event {
        Event::Create => rights.permit_new_line(lines).is_ok(),
        _ => Event::ALL.into_iter().any(|event| rights.permit(event, lines).is_ok()),
    };
    let lines = object.lines().filter(|lines| is_written(&app.objects[lines.object])).map(|lines| {
        let mut fields = inputs(access, &app.objects[lines.object], event, Some(lines.link));
        if event == Event::Update {
            let optional = |name: &str, kind: &str, description: &str| Input {
                name: name.into(),
                kind: kind.into(),
                description: description.into(),
                ..Input::default()
            };
            fields.insert(0, optional("id", "text", "the line to change; without it a line is added"));
            fields.push(optional("_delete", "boolean", "true removes the line"));
        }
        Input {
            name: lines.name.clone(),
            kind: app.objects[lines.object].name.clone(),
            list: true,
            fields,
            ..Input::default()
        }
    });
    let mut fields: Vec<FieldId> = (0..object.fields.len()).filter(is_open).collect();
    // An ERP's form is cut short, so what its lists show comes first, and then relations and properties by turns.
    if access.is_erp() {
        let relations = object.fields.iter().filter(|field| field.kind.target().is_some()).count();
        let is_listed = |field: FieldId| object.columns.iter().any(|path| path.steps[0].1 == field);
        fields.sort_by_key(|&field| (!is_listed(field), if field > relations { field - relations } else { field }));
    }
    fields.into_iter().map(input).chain(lines).collect()
}

impl Task {
    fn new(name: &str, label: &str, description: &str, runs: Runs, is_permitted: bool) -> Self {
        let (name, label, description) = (name.to_owned(), label.to_owned(), description.to_owned());
        Self {
            name,
            label,
            description,
            aliases: Vec::new(),
            inputs: Vec::new(),
            runs,
            id_input: None,
            fields: Vec::new(),
            is_permitted,
        }
    }

    fn of_action(access: &Access, object: Option<&Object>, action: &Action, runs: Runs) -> Self {
        Self {
            aliases: action.aliases().map(str::to_owned).collect(),
            inputs: action.parameters.iter().map(|parameter| Input::of(access.app(), parameter)).collect(),
            ..Self::new(
                &action.name,
                &action.title,
                &action.description,
                runs,
                access.rights.permit_action(object, action).is_ok(),
            )
        }
    }

    fn of_object(access: &Access, object: &Object, operation: Operation) -> Self {
        let event = match operation {
            Operation::Action(index) => {
                return Self::of_action(access, Some(object), &object.actions[index], Runs::Object(operation));
            }
            Operation::Write(event) => event,
        };
        let (verb, inputs) = match event {
            Event::Create => ("New", inputs(access, object, event, None)),
            Event::Update => ("Edit", inputs(access, object, event, None)),
            Event::Delete => ("Delete", Vec::new()),
        };
        let aliases = WRITES
            .iter()
            .filter(|(of, _)| *of == event)
            .flat_map(|(_, aliases)| aliases.iter().map(|&alias| alias.to_owned()));
        let (label, is_permitted) = (format!("{verb} {}", object.noun()), access.rights.permit(event, object).is_ok());
        Self {
            aliases: aliases.collect(),
            inputs,
            ..Self::new(event.name(), &label, "", Runs::Object(operation), is_permitted)
        }
    }

    fn of_page(access: &Access, object: &Object, action: &PageAction) -> Self {
        let mut task = Self::of_object(access, object, action.runs);
        if !action.fields.is_empty() {
            let is_alone = action.fields.len() == 1;
            let input = |&field: &FieldId| {
                let input = Input::of(access.app(), &object.fields[field]);
                Input {
                    required: is_alone || input.required && action.runs == Operation::Write(Event::Create),
                    ..input
                }
            };
            task.inputs = action.fields.iter().map(input).collect();
        }
        task.is_permitted &= action.fields.iter().all(|&field| object.is_writable(field));
        (task.name, task.label, task.fields) = (action.name.clone(), action.title.clone(), action.fields.clone());
        task.naming_record(object, &action.id)
    }

    fn naming_record(mut self, object: &Object, name: &str) -> Self {
        if !matches!(self.runs, Runs::Object(Operation::Write(Event::Create))) {
            let aliases = ["id".to_owned(), object.name.clone(), format!("{}_id", object.name)].into();
            self.inputs.insert(
                0,
                Input {
                    name: name.into(),
                    kind: object.name.clone(),
                    required: true,
                    aliases,
                    control: Control { target: Some(object.id), ..Control::default() },
                    ..Input::default()
                },
            );
            self.id_input = Some(name.to_owned());
        }
        self
    }

    pub fn action<'a>(&self, place: &'a Place) -> Option<&'a Action> {
        match self.runs {
            Runs::Object(Operation::Action(index)) => place.object()?.actions.get(index),
            Runs::App(index) => place.access()?.app().actions.get(index),
            _ => None,
        }
    }

    pub fn works_on_record(&self) -> bool {
        matches!(self.runs, Runs::Object(operation) if operation != Operation::Write(Event::Create))
    }

    /// The inputs other than the one that names the record.
    pub fn values(&self) -> impl Iterator<Item = &Input> {
        self.inputs.iter().skip(usize::from(self.id_input.is_some()))
    }
}
