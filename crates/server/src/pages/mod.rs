//! The pages for people: signing in, deciding on changes, and their own account. They need no script.

pub mod account;
pub mod approvals;
pub mod layout;
mod provider;
mod signin;
mod visit;

use std::sync::Arc;

use axum::Router;

use axum::routing::{get, post};
pub use provider::Provider;
pub use visit::{SignedIn, Visit};

use crate::http::Server;

pub const HOME: &str = "/ui";
const INBOX: &str = "/approvals";

pub fn routes() -> Router<Arc<Server>> {
    crate::console::routes()
        .route("/sign-in", get(signin::form).post(signin::with_password))
        .route("/sign-in/link/{secret}", get(signin::with_link))
        .route("/sign-in/provider", get(provider::start))
        .route(provider::CALLBACK, get(provider::finish))
        .route("/sign-out", post(signin::out))
        .route("/invitations/{secret}", get(signin::invitation).post(signin::accept))
        .route(INBOX, get(approvals::inbox))
        .route("/console/waiting", get(approvals::waiting))
        .route("/approvals/{change}", get(approvals::show).post(approvals::decide))
        .route("/account", get(account::show))
        .route("/account/password", post(account::set_password))
        .route("/account/revoke", post(account::revoke))
}
