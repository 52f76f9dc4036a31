//! `docent attach` and `docent detach`.

mod erp;
pub mod form;
mod grammar;

use std::collections::HashSet;
use std::path::Path;

use docent_engine::Engine;
use docent_engine::answer::Answer;
use docent_model::text::{bare, counted, list_up_to};
use docent_model::{Error, Json, Result};
use docent_source::{Attachment, Move};
pub use grammar::AttachCommand;
use serde_json::json;

use crate::commands::as_owner;
use crate::terminal::print;
use crate::vault::{BY_NAME, Vault};

const MOST_NAMED: usize = 40;

fn absolute(path: &Path) -> Result<String> {
    let whole = std::fs::metadata(path).and_then(|_| std::path::absolute(path));
    let whole = whole.map_err(|error| Error::invalid(format!("Cannot use {}: {error}.", path.display())))?;
    whole.to_str().map(str::to_owned).ok_or_else(|| Error::invalid("The path is not text."))
}

fn of_kind(kind: &str) -> Attachment {
    Attachment { kind: kind.to_owned(), ..Attachment::default() }
}

fn sqlite(file: &Path) -> Result<Attachment> {
    let file = absolute(file)?;
    Ok(Attachment { shown: file.clone(), target: file, ..of_kind("sqlite") })
}

fn postgres(vault: &Vault, url: &str) -> Result<Attachment> {
    Ok(Attachment { shown: without_credentials(url), target: vault.seal(url)?, ..of_kind("postgres") })
}

pub async fn run(engine: &Engine, vault: &Vault, command: AttachCommand) -> Result<()> {
    let (name, attachment, options) = match command {
        AttachCommand::Sqlite { name, file, options } => (name, sqlite(&file)?, options),
        AttachCommand::Postgres { name, url, schema: schemas, options } => {
            (name, Attachment { schemas, ..postgres(vault, &url)? }, options)
        }
        AttachCommand::Idempiere { name, url, dictionary_url, erp } => {
            let dictionary = dictionary_url.unwrap_or_default();
            let (shown, dictionary) = (without_credentials(&dictionary), vault.seal(&dictionary)?);
            (name, erp.attachment(vault, url, Attachment { dictionary, shown, ..of_kind("idempiere") })?, erp.options)
        }
        AttachCommand::Moqui { name, url, components, erp } => {
            let components = components.as_deref().map(absolute).transpose()?.unwrap_or_default();
            (name, erp.attachment(vault, Some(url), Attachment { components, ..of_kind("moqui") })?, erp.options)
        }
        AttachCommand::Link { name, holder, login } => {
            engine.link(&name, &holder, Some(login.account(vault, None)?)).await?;
            print(&format!("{holder} now works in {name} under their own account."));
            return Ok(());
        }
        AttachCommand::Unlink { name, holder } => {
            engine.link(&name, &holder, None).await?;
            print(&format!("{holder} has no account of their own in {name}."));
            return Ok(());
        }
        AttachCommand::List => return list(engine).await,
        AttachCommand::Refresh { name, renamed, dropped, dry_run } => {
            let renamed = renamed.into_iter().map(|(from, to)| Move { from, to: Some(to) });
            let moves: Vec<Move> = renamed.chain(dropped.into_iter().map(|from| Move { from, to: None })).collect();
            return engine
                .refresh(&engine.person_at_shell()?, &name, &moves, dry_run)
                .await
                .map(|change| report(&change));
        }
        AttachCommand::Detach { name } => return detach(engine, &name).await,
    };
    let change = engine
        .attach(
            &engine.person_at_shell()?,
            &name,
            Attachment { writable: options.writable, ..attachment },
            options.dry_run,
        )
        .await?;
    report(&change);
    if !options.dry_run {
        let mode = if options.writable { "writable" } else { "read-only" };
        print(&format!("{name} is attached, {mode}. Look at it: docent call render_screen '{{\"path\":\"/{name}\"}}'"));
    }
    Ok(())
}

/// Where a password holds a `/` or a `?` that is not escaped, what looks like a host is part of it.
fn without_credentials(url: &str) -> String {
    if url.starts_with(BY_NAME) {
        return url.to_owned();
    }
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
    let whole = list("effects").iter().filter(|effect| effect["object"] == "object" && effect["op"] != "update");
    let whole: HashSet<String> = whole.map(|effect| bare(&effect["id"])).collect();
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
        print("The app fits its system as it is.");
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
    print(&format!("Detached {name}. Its system is as it was."));
    Ok(())
}
