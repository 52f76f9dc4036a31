//! The one error that every layer returns: a stable code, each problem, and the calls that lead on.

use std::fmt;

use serde::Serialize;

use crate::{Json, JsonMap};

pub type Result<T, E = Error> = std::result::Result<T, E>;

macro_rules! codes {
    ($($variant:ident $name:literal $status:literal $meaning:literal)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
        #[serde(rename_all = "snake_case")]
        pub enum Code { $(#[doc = $meaning] $variant),* }

        impl Code {
            pub const ALL: &[Code] = &[$(Code::$variant),*];

            pub fn name(self) -> &'static str {
                match self { $(Code::$variant => $name),* }
            }

            pub fn http_status(self) -> u16 {
                match self { $(Code::$variant => $status),* }
            }

            pub fn meaning(self) -> &'static str {
                match self { $(Code::$variant => $meaning),* }
            }
        }
    };
}

codes! {
    Invalid "invalid" 400 "An argument, name, value or filter is wrong or missing. `problems` lists each one."
    Ambiguous "ambiguous" 400 "A name or label fits several things. The message lists them; send one."
    Unauthenticated "unauthenticated" 401 "The bearer token is missing, unknown, expired or meant for another address."
    Forbidden "forbidden" 403 "The caller's role, the token's policy or the Host or Origin check does not allow it."
    NotFound "not_found" 404 "No such app, object, action, screen, record, change or route is visible to the caller."
    UnknownTool "unknown_tool" 404 "No tool has that name."
    MethodNotAllowed "method_not_allowed" 405 "The route exists, but not for that HTTP method."
    Timeout "timeout" 408 "A query, script or change passed its time limit. Nothing was written."
    Conflict "conflict" 409 "A unique value or idempotency key is taken, other records still refer to the record, or later work stands in the way of an undo."
    DataLoss "data_loss" 409 "A change to an app would lose or alter stored values. The message says which, and how to go on."
    Stale "stale" 409 "The data moved after the preview. Nothing was written; `preview` holds a fresh one."
    Rejected "rejected" 409 "A person rejected the change."
    Expired "expired" 410 "The change was not committed or approved in time, and `next` previews it again; or the time to undo it is over."
    TooLarge "too_large" 413 "The request or the change passes a size or nesting limit."
    Refused "refused" 422 "One of the app's own rules said no: a guard, a lock, a validation or a script."
    ScriptFailed "script_failed" 422 "One of the app's scripts has a fault. Nothing was written."
    RateLimited "rate_limited" 429 "Too many calls or tries. Nothing was done; `retryAfter` gives the seconds to wait."
    Internal "internal" 500 "A fault in Docent. Nothing was written."
    Unavailable "unavailable" 503 "The store is busy, full, unreadable or from a newer release; or an attached system is down or has changed."
}

/// A tool call that can be sent as it stands.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Call {
    pub tool: &'static str,
    pub arguments: JsonMap,
}

impl Call {
    /// Leaves out the arguments that are null.
    pub fn new(tool: &'static str, arguments: Json) -> Self {
        let Json::Object(mut arguments) = arguments else { return Self { tool, arguments: JsonMap::new() } };
        arguments.retain(|_, value| !value.is_null());
        Self { tool, arguments }
    }
}

impl fmt::Display for Call {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", self.tool, crate::text::json_line(&self.arguments))
    }
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Problem {
    pub field: String,
    pub message: String,
    /// `field` is Docent's own wording, as of a place in a file, and so needs no quotes.
    #[serde(skip)]
    pub is_worded: bool,
    /// As in [`Details::unknown`].
    #[serde(skip)]
    pub unknown: Option<(String, Vec<String>)>,
}

/// Boxed, so that a `Result` stays as small as its success.
#[derive(Clone, Debug, Serialize)]
pub struct Error(Box<Details>);

#[derive(Clone, Debug, Serialize)]
pub struct Details {
    pub code: Code,
    pub message: String,
    pub problems: Vec<Problem>,
    pub next: Vec<Call>,
    /// The fresh preview that comes with [`Code::Stale`].
    #[serde(skip_serializing_if = "Option::is_none")]
    pub preview: Option<Json>,
    /// The app's own code for a refusal, where its script gave one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
    /// In seconds, with [`Code::RateLimited`].
    #[serde(rename = "retryAfter", skip_serializing_if = "Option::is_none")]
    pub retry_after: Option<u64>,
    /// Nothing was done, and the same call is likely to work if it is planned afresh.
    #[serde(skip)]
    pub is_transient: bool,
    /// An attached app whose database no longer fits its definition, and what that database said. Only an admin is told.
    #[serde(skip)]
    pub mismatch: Option<(String, String)>,
    /// A name that is spelt like none of the valid ones, with those.
    #[serde(skip)]
    pub unknown: Option<(String, Vec<String>)>,
}

impl Error {
    pub fn new(code: Code, message: impl Into<String>) -> Self {
        let message = message.into();
        Self(Box::new(Details {
            code,
            message,
            problems: Vec::new(),
            next: Vec::new(),
            preview: None,
            reason: None,
            retry_after: None,
            is_transient: false,
            mismatch: None,
            unknown: None,
        }))
    }

    pub fn invalid(message: impl Into<String>) -> Self {
        Self::new(Code::Invalid, message)
    }

    pub fn internal(cause: impl fmt::Display) -> Self {
        Self::new(Code::Internal, format!("Docent failed: {cause}"))
    }

    pub fn transient(message: &str) -> Self {
        let mut error = Self::new(Code::Unavailable, format!("{message} Try again."));
        error.is_transient = true;
        error
    }

    pub fn later(why: &str, wait: std::time::Duration) -> Self {
        let seconds = wait.as_secs() + 1;
        let mut error =
            Self::new(Code::RateLimited, format!("{why} Try again in {}.", crate::text::counted(seconds, "second")));
        error.retry_after = Some(seconds);
        error
    }

    /// Pins the error to a place in the input. An error that has places already gets them nested under it.
    pub fn at(mut self, place: &str) -> Self {
        if self.problems.is_empty() {
            let (message, unknown) = (self.message.clone(), self.unknown.take());
            self.problems.push(Problem { field: place.to_owned(), message, is_worded: false, unknown });
        } else {
            for problem in &mut self.problems {
                problem.field = nest(place, &problem.field);
            }
        }
        self
    }

    pub fn then(mut self, call: Call) -> Self {
        if !self.next.contains(&call) {
            self.next.push(call);
        }
        self
    }

    pub fn with_code(mut self, code: Code) -> Self {
        self.code = code;
        self
    }

    /// For a name that says where to look rather than what to do there.
    pub fn or_not_found(self) -> Self {
        if self.code == Code::Invalid { self.with_code(Code::NotFound) } else { self }
    }

    /// Whether the work had to stop, as opposed to the input being at fault.
    pub fn is_fatal(&self) -> bool {
        matches!(self.code, Code::Timeout | Code::Internal | Code::Unavailable | Code::TooLarge | Code::RateLimited)
    }
}

fn nest(outer: &str, inner: &str) -> String {
    let joint = if outer.is_empty() || inner.is_empty() || inner.starts_with('[') { "" } else { "." };
    format!("{outer}{joint}{inner}")
}

impl std::ops::Deref for Error {
    type Target = Details;

    fn deref(&self) -> &Details {
        &self.0
    }
}

impl std::ops::DerefMut for Error {
    fn deref_mut(&mut self) -> &mut Details {
        &mut self.0
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Error ({}): ", self.code.name())?;
        match self.problems.as_slice() {
            [only] if only.message == self.message => write!(f, "{only}")?,
            problems => {
                f.write_str(&self.message)?;
                problems.iter().try_for_each(|problem| write!(f, "\n- {problem}"))?;
            }
        }
        self.next.iter().try_for_each(|call| write!(f, "\nNext: {call}"))
    }
}

impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.field.as_str() {
            "" => f.write_str(&self.message),
            place if self.is_worded => write!(f, "{place}: {}", self.message),
            field => write!(f, "{}: {}", crate::text::token(field), self.message),
        }
    }
}

impl std::error::Error for Error {}

/// Gathers errors, so that a caller hears of all of them at once.
#[derive(Clone, Debug, Default)]
pub struct Problems(Vec<Error>);

impl Problems {
    const MOST_LISTED: usize = 50;
    const MOST_CALLS: usize = 4;

    pub fn push(&mut self, error: Error) {
        self.0.push(error);
    }

    pub fn add(&mut self, place: &str, message: impl Into<String>) {
        self.push(Error::invalid(message).at(place));
    }

    /// The value, or `None` with its error kept under `place`.
    pub fn keep<T>(&mut self, place: &str, result: Result<T>) -> Option<T> {
        result.map_err(|error| self.push(error.at(place))).ok()
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn append(&mut self, mut other: Problems) {
        self.0.append(&mut other.0);
    }

    /// Whether looking for more is wasted work.
    pub fn is_enough(&self) -> bool {
        self.0.len() > Self::MOST_LISTED || self.0.last().is_some_and(Error::is_fatal)
    }

    /// Fails with everything gathered so far.
    pub fn check(&mut self) -> Result<()> {
        let mut errors = std::mem::take(&mut self.0);
        if let Some(fatal) = errors.iter().position(Error::is_fatal) {
            return Err(errors.swap_remove(fatal));
        }
        if errors.len() < 2 {
            return errors.pop().map_or(Ok(()), Err);
        }
        let code = if errors.iter().all(|error| error.code == errors[0].code) { errors[0].code } else { Code::Invalid };
        let mut all = Error::new(code, "");
        for error in errors {
            let error = error.at("");
            all = error.next.iter().cloned().fold(all, Error::then);
            all.problems.extend(error.0.problems);
        }
        all.message = match all.problems.len() {
            count @ ..=Self::MOST_LISTED => format!("{count} problems; nothing was done."),
            _ => format!("More than {0} problems; nothing was done. These are the first {0}.", Self::MOST_LISTED),
        };
        all.problems.truncate(Self::MOST_LISTED);
        all.next.truncate(Self::MOST_CALLS);
        Err(all)
    }

    /// `result`, unless it or anything before it failed.
    pub fn finish<T>(mut self, result: Result<T>) -> Result<T> {
        if let Err(error) = &result {
            self.push(error.clone());
        }
        self.check().and(result)
    }
}
