//! `docent attach` and `docent detach`.

use docent_engine::answer::Answer;
use docent_engine::{Attachment, Engine};
use docent_model::text::{bare, counted, list_up_to};
use docent_model::{Error, Json, Result};
use serde_json::json;

use crate::cli::AttachCommand;
use crate::commands::{as_owner, print};
use crate::vault::{BY_NAME, Vault};

const MOST_NAMED: usize = 40;

pub async fn run(engine: &Engine, vault: &Vault, command: AttachCommand) -> Result<()> {
    let (name, attachment, options) = match command {
        AttachCommand::Sqlite { name, file, options } => {
            let path = std::fs::metadata(&file)
                .and_then(|_| std::path::absolute(&file))
                .map_err(|error| Error::invalid(format!("Cannot use {}: {error}.", file.display())))?;
            let target = path.to_str().ok_or_else(|| Error::invalid("The file's path is not text."))?.to_owned();
            (
                name,
                Attachment { kind: "sqlite".to_owned(), shown: target.clone(), target, ..Attachment::default() },
                options,
            )
        }
        AttachCommand::Postgres { name, url, schema: schemas, options } => {
            let (target, shown) = if url.starts_with(BY_NAME) {
                (url.clone(), url)
            } else {
                (vault.seal(&url)?, without_credentials(&url))
            };
            (name, Attachment { kind: "postgres".to_owned(), target, shown, schemas, ..Attachment::default() }, options)
        }
        AttachCommand::List => return list(engine).await,
        AttachCommand::Refresh { name, dry_run } => {
            return engine.refresh(&name, dry_run).await.map(|change| report(&change));
        }
        AttachCommand::Detach { name } => return detach(engine, &name).await,
    };
    let change = engine.attach(&name, Attachment { writable: options.writable, ..attachment }, options.dry_run).await?;
    report(&change);
    if !options.dry_run {
        let mode = if options.writable { "writable" } else { "read-only" };
        print(&format!("{name} is attached, {mode}. Look at it: docent call render_screen '{{\"path\":\"/{name}\"}}'"));
    }
    Ok(())
}

/// Where a password holds a `/` or a `?` that is not escaped, what looks like a host is part of it.
fn without_credentials(url: &str) -> String {
    let place = url.split_once("://").map_or("", |(_, rest)| rest);
    let (before_query, query) = place.split_once('?').unwrap_or((place, ""));
    format!(
        "postgres://{}",
        if query.contains('@') { "…" } else { before_query.rsplit('@').next().unwrap_or_default() }
    )
}

fn report(change: &Answer) {
    let change = json!(change);
    let list = |key: &str| change[key].as_array().map_or(&[][..], Vec::as_slice);
    let whole: Vec<&Json> =
        list("effects").iter().filter(|effect| effect["object"] == "object" && effect["op"] != "update").collect();
    let whole: std::collections::HashSet<String> = whole.iter().map(|effect| bare(&effect["id"])).collect();
    let is_told = |effect: &&Json| {
        let is_part = bare(&effect["id"]).split_once('.').is_some_and(|(object, _)| whole.contains(object));
        !is_part && effect["object"] != "app"
    };
    for (op, heading) in [("create", "New"), ("update", "Changed"), ("delete", "Gone")] {
        let names: Vec<String> = list("effects")
            .iter()
            .filter(|effect| effect["op"] == op)
            .filter(is_told)
            .map(|e| bare(&e["id"]))
            .collect();
        if !names.is_empty() {
            print(&format!("{heading}: {}.", list_up_to(names, MOST_NAMED)));
        }
    }
    if list("effects").is_empty() {
        print("The app fits its database as it is.");
    }
    list("notes").iter().for_each(|note| print(&bare(note)));
    if change["status"] == "preview" {
        print("Nothing was saved.");
    }
}

async fn list(engine: &Engine) -> Result<()> {
    for (name, objects, Attachment { kind, shown, writable, .. }) in engine.attached()? {
        let status = json!(as_owner(engine, "get_backend_status", json!({"app": name})).await?)["apps"][0].take();
        let (mode, objects) = (if writable { "writable" } else { "read-only" }, counted(objects as u64, "object"));
        print(&format!("{name}\t{kind}\t{shown}\t{mode}\t{objects}\t{}", bare(&status["status"])));
        status["notes"].as_array().into_iter().flatten().for_each(|note| print(&format!("  {}", bare(note))));
    }
    Ok(())
}

pub async fn detach(engine: &Engine, name: &str) -> Result<()> {
    let name = engine.attached_name(name)?;
    as_owner(engine, "delete_app", json!({"app": name, "dryRun": false})).await?;
    print(&format!("Detached {name}. Its database is as it was."));
    Ok(())
}
