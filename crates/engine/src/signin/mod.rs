//! Users, and the ways in which a person or an MCP host comes to act as one.

mod address;
pub mod oauth;
mod passwords;
pub(crate) mod secrets;
mod sessions;
pub(crate) mod users;
mod views;

pub(crate) use passwords::Doorway;
pub use passwords::LEAST_PASSWORD_LETTERS;
pub use secrets::{digest, random_secret};
pub use sessions::{Person, SESSION_TIME};
pub use users::{Account, UserEdit};
pub use views::SavedView;
