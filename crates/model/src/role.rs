//! An app's roles, with what each is permitted, and its rules on who must approve.

use crate::app::About;
use crate::definition::Event;
use crate::expr::Expr;
use crate::{FieldId, ObjectId};

pub const VIEWER: &str = "viewer";
pub const OPERATOR: &str = "operator";
pub const ADMIN: &str = "admin";
/// As a permission's object, every object that has none of its own. Among its actions, every action.
pub const EVERY: &str = "*";

#[derive(Debug)]
pub struct Role {
    pub about: About,
    pub permissions: Vec<Permission>,
    /// It holds for every other object, and for the app's own actions.
    pub otherwise: Permission,
}

#[derive(Clone, Debug, Default)]
pub struct Permission {
    pub object: Option<ObjectId>,
    pub reads: bool,
    pub writes: Vec<Event>,
    pub actions: Actions,
    pub rows: Option<Expr>,
    /// Fields and lists, by name.
    pub hidden: Vec<String>,
    pub read_only: Vec<String>,
    /// Derived fields that stay in sight though their inputs do not.
    pub shown: Vec<FieldId>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub enum Actions {
    #[default]
    None,
    Named(Vec<String>),
    Every,
    /// What a built-in role has unasked. A read-only action could tell what the role hides, so it may not be among them.
    Usual,
}

/// A write that meets it waits for a second person.
#[derive(Debug)]
pub struct Approval {
    /// Operations and actions, by name; any write, where empty.
    pub on: Vec<String>,
    pub when: Option<Expr>,
    /// Beside an admin, who always may approve.
    pub role: String,
    pub reason: String,
}
