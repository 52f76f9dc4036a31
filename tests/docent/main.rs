//! Black-box tests. Each starts the real binary on a store of its own, and calls it as a user would.

#![expect(clippy::unwrap_used, reason = "a test should stop at its first surprise")]

mod access;
mod actions;
mod changes;
mod cli;
mod crawl;
mod definitions;
mod docs;
mod filters;
mod limits;
mod mcp;
mod properties;
mod records;
mod rest;
mod screens;
mod support;
mod tasks;
mod tokens;
mod values;
