//! `docent import` and `docent export`.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::Args;
use docent_engine::access::Policy;
use docent_engine::answer::Answer;
use docent_engine::{Engine, Format, Interface};
use docent_model::naming::snake;
use docent_model::text::counted;
use docent_model::{Error, Json, Result};
use indicatif::{ProgressBar, ProgressStyle};
use serde_json::json;

use crate::cli::word;
use crate::commands::as_caller;
use crate::terminal::{agrees, print};

#[derive(Args)]
pub struct ImportOptions {
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    /// It is created if there is none
    #[arg(long)]
    app: String,
    /// Put every row into this object [default: the one that each file or sheet is named after]
    #[arg(long, value_name = "NAME")]
    object: Option<String>,
    /// Do not ask before saving
    #[arg(long, short, conflicts_with = "dry_run")]
    yes: bool,
    /// Only show the plan
    #[arg(long)]
    dry_run: bool,
    /// The columns that identify a record, or none
    #[arg(long, value_name = "COLUMN", value_delimiter = ',')]
    key: Vec<String>,
    /// The field that a column goes into
    #[arg(long, value_name = "COLUMN=FIELD")]
    map: Vec<String>,
    /// A column to leave out
    #[arg(long, value_name = "COLUMN")]
    skip: Vec<String>,
    /// Rows to leave out, by number
    #[arg(long, value_name = "ROW", value_delimiter = ',')]
    skip_rows: Vec<u64>,
    /// The type of a new object's column
    #[arg(long, alias = "type", value_name = "COLUMN=TYPE")]
    types: Vec<String>,
    /// How 01/02/2026 is read: day-first or month-first
    #[arg(long, value_name = "ORDER")]
    dates: Option<String>,
    /// The decimal mark: point or comma
    #[arg(long, value_name = "MARK")]
    decimal: Option<String>,
    /// Only this sheet
    #[arg(long, value_name = "NAME")]
    sheet: Option<String>,
    /// The header's row number, or 0 if there is none
    #[arg(long, value_name = "ROW")]
    header: Option<u32>,
    /// Such as utf-8 or windows-1252 [default: detected]
    #[arg(long, value_name = "NAME")]
    encoding: Option<String>,
    /// For a new app, like Europe/Berlin [default: UTC]
    #[arg(long, value_name = "ZONE")]
    time_zone: Option<String>,
}

#[derive(Args)]
pub struct ExportOptions {
    app: String,
    object: String,
    /// A file that ends in .csv or .xlsx, or - for standard output
    #[arg(long, short, value_name = "FILE")]
    output: PathBuf,
    /// csv or xlsx [default: as the file's name says]
    #[arg(long, value_parser = word::<Format>)]
    format: Option<Format>,
    /// Like "status eq 'placed' and total gt 100"
    #[arg(long)]
    filter: Option<String>,
    /// Words in any text field
    #[arg(long, value_name = "WORDS")]
    search: Option<String>,
    /// Like -total,id
    #[arg(long, value_name = "FIELDS", allow_hyphen_values = true)]
    sort: Option<String>,
    /// Like id,customer.name [default: all]
    #[arg(long)]
    fields: Option<String>,
}

pub async fn import(engine: &Engine, options: ImportOptions) -> Result<ExitCode> {
    let ImportOptions { app, object, key, map, skip, types, dates, decimal, sheet, header, encoding, .. } = &options;
    let style = ProgressStyle::with_template("{wide_bar} {human_pos}/{human_len} rows").map_err(Error::internal)?;
    let bar = ProgressBar::no_length().with_style(style);
    let shown = bar.clone();
    let progress = move |done, all| {
        shown.set_length(all);
        shown.set_position(done);
    };
    let (caller, files) =
        engine.offer_files(&engine.owner(Policy::Auto)?, app, options.files.clone(), progress).await?;
    let arguments = json!({
        "app": app, "files": files, "object": object, "key": key, "map": map, "skip": skip, "types": types, "dates": dates,
        "decimal": decimal, "sheet": sheet, "header": header, "encoding": encoding,
        "skipRows": options.skip_rows, "timeZone": options.time_zone, "dryRun": !options.yes,
    });
    let run = async |tool, given| {
        bar.reset();
        let answer = as_caller(engine, &caller, tool, given).await;
        bar.finish_and_clear();
        match answer.map_err(|error| naming_flags(error, &arguments))? {
            Answer::Change(receipt) => Ok::<_, Error>(receipt),
            _ => Err(Error::internal("an import gave no change")),
        }
    };
    let mut change = run("import_records", arguments.clone()).await?;
    print(change.effects_text().trim_start());
    change.notes().iter().for_each(|note| print(note));
    if !options.yes {
        if options.dry_run || !agrees("Import?") {
            print(if options.dry_run {
                "Nothing was saved."
            } else {
                "Nothing was saved. To save, answer y or add --yes."
            });
            return Ok(if options.dry_run { ExitCode::SUCCESS } else { ExitCode::FAILURE });
        }
        change = run("commit_change", json!({"change": change.name()})).await?;
    }
    print(&match (change.name(), change.is_committed()) {
        (name, true) => format!(
            "Saved as {name}. To take it back: docent call undo_change '{{\"change\":\"{name}\",\"dryRun\":false}}'"
        ),
        (name, false) => {
            format!("Not saved yet: {name} waits, because {}.", json!(change)["reason"].as_str().unwrap_or("it must"))
        }
    });
    Ok(ExitCode::SUCCESS)
}

/// The error as a person at a shell can act on it.
fn naming_flags(mut error: Error, arguments: &Json) -> Error {
    for problem in error.problems.iter_mut().filter(|problem| arguments.get(&problem.field).is_some()) {
        (problem.field, problem.is_worded) = (format!("--{}", snake(&problem.field, "").replace('_', "-")), true);
    }
    error.next.clear();
    error
}

pub async fn export(engine: &Engine, options: ExportOptions) -> Result<()> {
    let ExportOptions { app, object, output, format, filter, search, sort, fields } = options;
    let is_piped = output == Path::new("-");
    let format = format.or(Format::of_file(&output.to_string_lossy())).or(is_piped.then_some(Format::Csv));
    let format = format.ok_or_else(|| Error::invalid("End the file's name in .csv or .xlsx, or give --format."))?;
    let mut arguments =
        json!({"format": format.extension(), "filter": filter, "search": search, "sort": sort, "fields": fields});
    let flags = arguments.clone();
    (arguments["app"], arguments["object"]) = (app.into(), object.into());
    let export = engine.export(&engine.owner(Policy::Auto)?, Interface::Cli, arguments).await;
    let mut export = export.map_err(|error| naming_flags(error, &flags))?;
    export.notes.iter().for_each(|note| eprintln!("{note}"));
    let mut copy = || {
        let mut out: Box<dyn Write> =
            if is_piped { Box::new(std::io::stdout()) } else { Box::new(std::fs::File::create(&output)?) };
        std::io::copy(&mut export.file, &mut out).and_then(|_| out.flush())
    };
    copy().map_err(|error| Error::invalid(format!("Cannot write {}: {error}.", output.display())))?;
    if !is_piped {
        print(&format!("Wrote {} to {}.", counted(export.records, "record"), output.display()));
    }
    Ok(())
}
