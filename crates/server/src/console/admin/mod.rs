//! The pages on which apps, people and sources are looked after.

pub mod access;
pub mod audit;
pub mod builder;
pub mod connect;
mod diagram;
pub mod import;
pub mod inbox;
pub mod items;
pub mod jobs;
pub mod memory;
pub mod sources;
pub mod users;
