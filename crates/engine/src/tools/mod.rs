//! The tools, one file for each family.

pub mod access;
#[macro_use]
pub mod building;
mod changes;
mod discovery;
pub mod idempiere;
mod insight;
pub mod jobs;
mod memory;
pub mod notifications;
pub mod records;
pub mod routines;
mod screens;
mod spreadsheets;
pub mod writes;

use crate::catalog::{Kind, Parameter, Tool};

pub const FAMILIES: &[(&str, &[Tool])] = &[
    ("Screens", screens::TOOLS),
    ("Discovery", discovery::TOOLS),
    ("Reading records", records::TOOLS),
    ("Writing records", writes::TOOLS),
    ("Changes", changes::TOOLS),
    ("Insight", insight::TOOLS),
    ("Spreadsheets", spreadsheets::TOOLS),
    ("Memory", memory::TOOLS),
    ("Building", building::TOOLS),
    ("Access", access::TOOLS),
    ("Automation", routines::TOOLS),
    ("Jobs", jobs::TOOLS),
    ("Notifications", notifications::TOOLS),
];

const APP: Parameter = Parameter::optional("app", Kind::Text).or(&["appId", "appName"]).needed();
const OBJECT: Parameter = Parameter::optional("object", Kind::Text).or(&["objectName", "entity", "table", "model"]);
const ID: Parameter = Parameter::optional("id", Kind::Text).or(&["recordId"]);
const DRY_RUN: Parameter = Parameter::optional("dryRun", Kind::Boolean).about("false saves at once");
const KEY: Parameter = Parameter::optional("idempotencyKey", Kind::Text);
