//! Values, app definitions, queries and errors. Nothing here does I/O.

pub mod app;
mod compile;
pub mod definition;
pub mod error;
pub mod evolve;
pub mod expr;
mod input;
pub mod names;
pub mod naming;
pub mod query;
pub mod role;
pub mod routine;
pub mod text;
mod value;
pub mod view;

pub use app::{App, Field, FieldId, Object, ObjectId};
pub use error::{Call, Code, Error, Problems, Result};
pub use input::{expected, is_deeper, read_boolean, read_duration, read_text, unstring};
pub use value::{Row, Type, Value};

pub type Json = serde_json::Value;
pub type JsonMap = serde_json::Map<String, Json>;
