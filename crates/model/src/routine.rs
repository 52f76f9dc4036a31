//! Work that an app does unasked. A job, a workflow and a watcher are each a routine: a trigger, a user and steps.
//!
//! A step keeps its expressions as text. They are bound as it runs, to the app as its user's role sees it, so that it
//! can read nothing that is hidden from that user.

use std::time::Duration;

use croner::Cron;
use indexmap::IndexMap;
use jiff::Timestamp;
use jiff::tz::TimeZone;

use crate::app::About;
use crate::definition::{Event, Policy};
use crate::expr::{Expr, Scope};
use crate::names::{self, Notes};
use crate::text::quote;
use crate::{App, Error, Field, ObjectId, Problems, Result};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    Job,
    Workflow,
    Watcher,
}

#[derive(Debug)]
pub struct Routine {
    pub about: About,
    pub kind: Kind,
    pub is_enabled: bool,
    pub trigger: Trigger,
    /// Each run is about one of its records.
    pub object: Option<ObjectId>,
    /// As it was written, and as it is bound to the whole app.
    pub when: Option<(String, Expr)>,
    /// The store's owner, where none is named.
    pub user: Option<String>,
    pub policy: Policy,
    pub budget: Budget,
    pub steps: Vec<Step>,
}

#[derive(Debug)]
pub enum Trigger {
    ByHand,
    Schedule(Box<Schedule>),
    Events(Vec<Event>),
    /// A record comes to meet the condition.
    Meeting,
}

#[derive(Debug)]
pub struct Schedule {
    pub pattern: String,
    cron: Cron,
}

/// For each time that the agent is woken, and how often it may be.
#[derive(Clone, Copy, Debug)]
pub struct Budget {
    pub steps: u32,
    pub tokens: u32,
    pub time: Duration,
    pub runs_per_day: u32,
}

#[derive(Debug)]
pub struct Step {
    pub only_if: Option<String>,
    pub deed: Deed,
}

/// From the name of a field or a parameter to an expression.
pub type Assignments = IndexMap<String, String>;

#[derive(Debug)]
pub enum Deed {
    Action {
        name: String,
        is_on_record: bool,
        parameters: Assignments,
    },
    Create {
        object: String,
        set: Assignments,
    },
    Update(Assignments),
    Delete,
    Notify {
        text: String,
        to: Option<String>,
        role: Option<String>,
    },
    /// It ends after that time or, before then, once the condition holds.
    Wait {
        time: Duration,
        until: Option<String>,
    },
    Approval {
        question: String,
        role: Option<String>,
    },
    Agent(String),
    Stop(String),
}

/// Records that someone should look at, and what to do with the first of them.
#[derive(Debug)]
pub struct Suggestion {
    pub about: About,
    pub object: ObjectId,
    pub when: String,
    pub sort: Vec<String>,
    pub action: Option<String>,
}

impl std::fmt::Display for Step {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        let each = |all: &Assignments| all.iter().map(|(name, value)| format!(" {name}={value}")).collect::<String>();
        let of =
            |word: &str, own: &Option<String>| own.as_ref().map(|own| format!(" {word} {own}")).unwrap_or_default();
        let deed = match &self.deed {
            Deed::Action { name, parameters, .. } => format!("action {name}{}", each(parameters)),
            Deed::Create { object, set } => format!("create {object}{}", each(set)),
            Deed::Update(set) => format!("set{}", each(set)),
            Deed::Delete => "delete".to_owned(),
            Deed::Notify { text, to, role } => format!("notify{}{}: {text}", of("user", to), of("role", role)),
            Deed::Wait { time, until } => format!("wait {time:?}{}", of("or until", until)),
            Deed::Approval { question, role } => format!("approval{}: {question}", of("by", role)),
            Deed::Agent(instruction) => format!("agent: {instruction}"),
            Deed::Stop(reason) => format!("stop: {reason}"),
        };
        write!(out, "{deed}{}", self.only_if.as_ref().map(|own| format!(" (if {own})")).unwrap_or_default())
    }
}

impl Kind {
    pub const ALL: [Self; 3] = [Self::Job, Self::Workflow, Self::Watcher];

    pub fn name(self) -> &'static str {
        ["job", "workflow", "watcher"][self as usize]
    }

    /// The key of a definition that lists these.
    pub fn list(self) -> &'static str {
        ["jobs", "workflows", "watchers"][self as usize]
    }
}

impl App {
    pub fn routine(&self, name: &str) -> Option<&Routine> {
        self.routines.iter().find(|routine| routine.name == name)
    }
}

impl Routine {
    pub fn wakes_agent(&self) -> bool {
        self.steps.iter().any(|step| matches!(step.deed, Deed::Agent(_)))
    }

    /// The kinds of its steps. A run can go on under a new definition only while these stay the same.
    pub fn outline(&self) -> String {
        self.steps.iter().map(|step| step.deed.name()).collect::<Vec<_>>().join(", ")
    }
}

impl Deed {
    pub fn name(&self) -> &'static str {
        match self {
            Deed::Action { .. } => "action",
            Deed::Create { .. } => "create",
            Deed::Update(_) => "set",
            Deed::Delete => "delete",
            Deed::Notify { .. } => "notify",
            Deed::Wait { .. } => "wait",
            Deed::Approval { .. } => "approval",
            Deed::Agent(_) => "agent",
            Deed::Stop(_) => "stop",
        }
    }
}

impl Schedule {
    pub fn parse(pattern: &str) -> Result<Self> {
        let invalid = |why: String| {
            let example = "Give a cron pattern, like \"0 8 * * MON-FRI\" or @daily.";
            Error::invalid(format!("{} is no schedule: {}. {example}", quote(pattern), why.trim_end_matches('.')))
        };
        let cron = pattern.parse::<Cron>().map_err(|error| invalid(error.to_string()))?;
        Ok(Self { pattern: pattern.to_owned(), cron })
    }

    /// Its first time after that one, if it has any left.
    pub fn after(&self, time: Timestamp, zone: &TimeZone) -> Option<Timestamp> {
        let start = jiff::ZonedDateTime::new(Timestamp::from_second(time.as_second()).ok()?, zone.clone());
        self.cron.find_next_occurrence(&start, false).ok().map(|next| next.timestamp())
    }
}

/// Each assignment's field or parameter, and its expression.
pub fn bind<'a>(scope: Scope, targets: &'a [Field], given: &Assignments) -> Result<Vec<(&'a Field, Expr)>> {
    let mut problems = Problems::default();
    let bound = given.iter().filter_map(|(name, source)| {
        let target = names::pick("name here", name, targets.iter(), &mut Notes::default());
        let bound = target.and_then(|field| Ok((field, crate::compile::value(scope, source, &field.kind)?)));
        problems.keep(name, bound)
    });
    let bound = bound.collect();
    problems.finish(Ok(bound))
}

/// The text with each `{field}` or `{relation.field}` replaced. Any other brace stays as it is.
pub fn fill(template: &str, mut value: impl FnMut(&str) -> Result<String>) -> Result<String> {
    let is_path = |name: &str| {
        name.starts_with(char::is_alphabetic) && name.chars().all(|c| c.is_alphanumeric() || matches!(c, '_' | '.'))
    };
    let mut parts = template.split('{');
    let first = parts.next().unwrap_or_default().to_owned();
    parts.try_fold(first, |text, part| match part.split_once('}').filter(|(name, _)| is_path(name)) {
        Some((name, rest)) => Ok(text + &value(name)? + rest),
        None => Ok(text + "{" + part),
    })
}
