//! The path of each screen, and the call that opens one.

use docent_model::app::Page;
use docent_model::{App, Call, Object, ObjectId, names};
use heck::ToUpperCamelCase;
use percent_encoding::{AsciiSet, CONTROLS, utf8_percent_encode};
use serde_json::json;

use super::place::Spot;

const IN_ID: &AsciiSet =
    &CONTROLS.add(b'/').add(b'%').add(b' ').add(b'"').add(b'\\').add(b'?').add(b'(').add(b')').add(b'{').add(b'}');

pub fn open(path: String) -> Call {
    Call::new("render_screen", json!({"path": path}))
}

pub fn app(app: &App) -> String {
    format!("/{}", app.name)
}

/// No item's name can start with an underscore.
pub const DESIGN: &str = "_design";

pub fn design(app: &App) -> String {
    format!("/{}/{DESIGN}", app.name)
}

pub const ACCESS: &str = "_access";

pub fn access(app: &App) -> String {
    format!("/{}/{ACCESS}", app.name)
}

pub const INBOX: &str = "_inbox";

pub fn inbox(app: &App) -> String {
    format!("/{}/{INBOX}", app.name)
}

pub const JOBS: &str = "_jobs";

pub fn jobs(app: &App) -> String {
    format!("/{}/{JOBS}", app.name)
}

pub fn job(app: &App, name: &str) -> String {
    format!("{}/{name}", jobs(app))
}

pub fn module(app: &App, module: Option<usize>) -> String {
    module.map_or_else(|| self::app(app), |module| format!("/{}/{}", app.name, app.modules[module].name))
}

/// An object named like its module shares that module's screen.
pub fn heads_module(app: &App, object: &Object) -> bool {
    object.module.is_some_and(|module| names::key(&app.modules[module].name) == names::key(&object.name))
}

pub fn list(app: &App, object: &Object) -> String {
    match module(app, object.module) {
        module if heads_module(app, object) => module,
        module => format!("{module}/{}", object.name.to_upper_camel_case()),
    }
}

/// An object's list or, with none, the app.
pub fn home(app: &App, object: Option<ObjectId>) -> String {
    object.map_or_else(|| self::app(app), |object| list(app, &app.objects[object]))
}

pub fn page(app: &App, page: &Page) -> String {
    let object = page.object.map(|object| &app.objects[object]).filter(|object| object.module == page.module);
    let parent = object.map_or_else(|| module(app, page.module), |object| list(app, object));
    format!("{parent}/{}", page.name)
}

/// An id that would read as a page's or an action's name has its first letter escaped.
pub fn record(app: &App, object: &Object, id: &str) -> String {
    let escaped = utf8_percent_encode(id, IN_ID).to_string();
    match escaped.as_bytes().first() {
        Some(first) if !escaped.contains('%') && Spot::is_name_under(app, object, id) => {
            format!("{}/%{first:02X}{}", list(app, object), &escaped[1..])
        }
        _ => format!("{}/{escaped}", list(app, object)),
    }
}

/// The HTTP path of the file that a record holds.
pub fn download(app: &App, object: &Object, id: &str, field: &str) -> String {
    const IN_URL: &AsciiSet = &IN_ID.add(b'#');
    format!("/api/v1/data/{}/{}/{}/{field}", app.name, object.name, utf8_percent_encode(id, IN_URL))
}

pub fn form(screen: &str, action: &str) -> String {
    format!("{}/{action}", screen.trim_end_matches('/'))
}
