//! What an ERP does itself, beside keeping records: its operations, its jobs, and the state of its ways in.

use docent_model::{Json, JsonMap, ObjectId, Result};

use crate::site::Submission;

#[derive(Clone)]
pub enum Errand {
    /// The operation that an action names in `call`.
    Call {
        name: String,
        record: Option<(ObjectId, String)>,
        arguments: JsonMap,
    },
    /// With no state given, it takes the other one.
    SetJob {
        id: String,
        enabled: Option<bool>,
    },
    RunJob {
        id: String,
    },
    ReloadJobs,
    /// An action of one of the system's own screens.
    Submit(Submission),
}

/// What an errand is going to do, as its preview shows it. A commit is stale if that has changed.
#[derive(Clone, Default)]
pub struct Foreseen {
    /// Such as `job` or `process`.
    pub kind: String,
    pub id: String,
    /// The values that it replaces. With none, it runs something.
    pub before: Option<JsonMap>,
    pub after: JsonMap,
}

#[derive(Clone, Default)]
pub struct Reply {
    pub output: Json,
    /// Each a name and its content. They are kept for download, and out of a model's way.
    pub files: Vec<(String, Vec<u8>)>,
    pub notes: Vec<String>,
}

#[derive(Clone, Default)]
pub struct Aftermath {
    pub reply: Reply,
    /// The id that each new record was given, after its object and the id that stood in for it.
    pub ids: Vec<(ObjectId, String, String)>,
    /// The path below the app, and the parameters, of the screen that shows the result.
    pub screen: Option<(String, JsonMap)>,
}

/// The work that a system does by itself. Its texts are shown as data.
pub trait Jobs {
    /// Each has `id`, `name` and `enabled`, and then whatever else there is to tell in brief.
    fn list(&self) -> Result<Vec<JsonMap>>;

    /// The same keys, and more.
    fn get(&self, id: &str) -> Result<JsonMap>;

    /// Whether a change to their settings waits for a reload.
    fn can_reload(&self) -> bool {
        false
    }

    /// The latest first. Each has `at`, `failed` and `summary`.
    fn logs(&self, id: &str) -> Result<Vec<JsonMap>>;
}

pub struct Backend {
    pub name: &'static str,
    /// `up`, `down` or `absent`.
    pub status: &'static str,
    /// What it enables and, unless it is up, what to do about that.
    pub detail: String,
}

pub struct Finding {
    pub assumption: String,
    /// With what was seen.
    pub outcome: Result<String>,
}
