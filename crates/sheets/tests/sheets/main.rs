#![allow(clippy::unwrap_used)]

mod cells;
mod damaged;
mod existing;
mod export;
mod formats;
mod inference;
mod layout;
mod samples;
mod support;
