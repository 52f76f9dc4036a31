//! Black-box tests. Each starts the real binary on a store of its own, and calls it as a user would.

#![expect(clippy::unwrap_used, reason = "a test should stop at its first surprise")]

mod access;
mod actions;
mod approval;
mod assistant;
mod attach;
mod attach_postgres;
mod audit;
mod automation;
mod backup;
mod building;
mod changes;
mod cli;
mod console;
mod crashes;
mod crawl;
mod definitions;
mod docs;
mod export;
mod features;
mod filters;
mod idempiere;
mod import;
mod injection;
mod insight;
mod limits;
mod mcp;
mod migrations;
mod moqui;
mod noninterference;
mod oauth;
mod properties;
mod records;
mod replicas;
mod rest;
mod retail;
mod roles;
mod samples;
mod screens;
mod signin;
mod support;
mod tasks;
mod tokens;
mod undo;
mod values;
