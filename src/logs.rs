//! What the process writes to standard error.

use clap::{Args, ValueEnum};
use tracing_subscriber::filter::{LevelFilter, Targets};
use tracing_subscriber::prelude::*;

#[derive(Args, Clone, Copy)]
#[command(next_help_heading = "Output")]
pub struct LogOptions {
    /// How warnings and errors are written to standard error
    #[arg(long, global = true, env = "DOCENT_LOG_FORMAT", value_name = "FORMAT", default_value = "text")]
    log_format: Format,
    /// Write a line for every HTTP request, and not only for those that fail with 5xx
    #[arg(long, global = true, env = "DOCENT_LOG_REQUESTS", value_parser = clap::builder::FalseyValueParser::new())]
    log_requests: bool,
}

#[derive(Clone, Copy, ValueEnum)]
enum Format {
    Text,
    Json,
}

impl LogOptions {
    pub fn start(self) {
        let requests = if self.log_requests { LevelFilter::DEBUG } else { LevelFilter::INFO };
        let levels = Targets::new().with_default(LevelFilter::WARN).with_target("docent", LevelFilter::INFO);
        let lines = tracing_subscriber::fmt::layer().with_writer(std::io::stderr);
        let lines = match self.log_format {
            Format::Text => lines.boxed(),
            Format::Json => lines.json().flatten_event(true).with_span_list(false).boxed(),
        };
        tracing_subscriber::registry().with(lines).with(levels.with_target(docent_server::REQUESTS, requests)).init();
    }

    /// For the error that ends the process.
    pub fn report(self, error: &docent_model::Error) {
        match self.log_format {
            Format::Text => eprintln!("{error}"),
            Format::Json => tracing::error!(code = error.code.name(), "{}", error.message),
        }
    }
}
