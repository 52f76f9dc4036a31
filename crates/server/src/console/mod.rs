//! The console: the screens that a model sees, drawn for a person, and the pages on which Docent is administered.
//!
//! Pages are drawn here, and a little script brings them to life. Whatever a form or a button does is an
//! [`order::Order`], which goes to one route and from there to the executor.

pub mod address;
mod admin;
pub mod assets;
mod chores;
mod conflict;
mod controls;
mod copilot;
mod files;
mod finding;
mod home;
mod model_view;
pub mod order;
pub mod parts;
mod seat;
mod setup;
mod shell;
pub mod views;

use std::sync::Arc;

use axum::Router;
use axum::routing::{get, post};
pub use seat::Seat;
pub use setup::{Setup, System};
pub use shell::Page;

use crate::http::Server;

/// Serves what an `async fn(&Seat) -> Result<Page>` draws.
macro_rules! page {
    ($draw:path) => {
        get(|seat: Seat| async move { seat.show($draw(&seat).await) })
    };
}

pub fn routes() -> Router<Arc<Server>> {
    Router::new()
        .route("/assets/{version}/{name}", get(assets::serve))
        .route("/ui", page!(home::page))
        .route("/ui/", page!(home::page))
        .route("/ui/{*path}", page!(views::page))
        .route("/console/orders", post(order::carry_out))
        .route("/console/answers/{tool}", page!(views::answer::page))
        .route("/console/insights/{app}/{object}", page!(views::charts::insights))
        .route("/console/lists", get(finding::list))
        .route("/console/options", get(finding::options))
        .route("/console/palette", get(finding::palette))
        .route("/console/copilot", post(copilot::ask))
        .route("/console/memory", page!(admin::memory::page))
        .route("/console/model", page!(model_view::page))
        .route("/console/uploads/{app}", post(files::upload))
        .route("/console/files/{app}/{id}", get(files::output))
        .route("/console/files/{app}/{object}/{id}/{field}", get(files::download))
        .route("/console/exports/{app}/{object}", get(files::export))
        .route("/console/new", page!(admin::builder::new_app))
        .route("/console/import", page!(admin::import::page))
        .route("/console/sources", page!(admin::sources::page))
        .route("/console/users", page!(admin::users::page))
        .route("/console/connect", page!(admin::connect::page))
        .route("/console/jobs", page!(admin::jobs::page))
        .route("/console/changes", page!(admin::audit::changes))
        .route("/console/audit", page!(admin::audit::trail))
}
