//! `docent app`, and the demo. Both go through the same tools as any other caller.

use std::path::{Path, PathBuf};

use docent_engine::Engine;
use docent_engine::answer::Answer;
use docent_model::{Code, Error, Json, Result, definition};
use serde_json::json;

use crate::commands::as_owner;

pub const DEMO: &str = include_str!("../examples/shop/app.yaml");
const DEMO_NAME: &str = "shop";

/// What a file that leaves one of these keys out means by that.
const WHOLE: [&str; 4] = ["modules", "objects", "actions", "pages"];

fn read(file: &Path) -> Result<Json> {
    let text = std::fs::read_to_string(file)
        .map_err(|error| Error::invalid(format!("Cannot read {}: {error}.", file.display())))?;
    definition::parse_document(&text)
}

pub async fn export(engine: &Engine, app: &str) -> Result<Json> {
    Ok(json!(as_owner(engine, "get_app", json!({"app": app})).await?)["definition"].take())
}

/// Creates the app or, where it exists, brings it to this definition.
pub async fn install(
    engine: &Engine,
    path: PathBuf,
    seed: Option<PathBuf>,
    drop_data: Vec<String>,
    dry_run: bool,
) -> Result<Answer> {
    let file = if path.is_dir() { path.join("app.yaml") } else { path };
    let Json::Object(mut document) = read(&file)? else {
        return Err(Error::invalid(format!("{} holds no definition, which starts like `name: crm`.", file.display())));
    };
    document.extend(seed.map(|seed| read(&seed)).transpose()?.map(|seed| ("seed".to_owned(), seed)));
    let name = document.get("name").cloned().unwrap_or_default();
    let Some(installed) =
        export(engine, name.as_str().unwrap_or("?")).await.ok().filter(|installed| installed["name"] == name)
    else {
        return as_owner(engine, "create_app", json!({"definition": document, "dryRun": dry_run})).await;
    };
    let is_left_out = |key: &&String| {
        !WHOLE.contains(&key.as_str())
            // They are often made with the Access tools, and leaving them out must not end anyone's access.
            && *key != "roles"
            && !document.keys().any(|given| docent_model::names::key(given) == docent_model::names::key(key))
    };
    let unset: Vec<&String> =
        installed.as_object().into_iter().flat_map(|keys| keys.keys()).filter(is_left_out).collect();
    let mut arguments = json!({"app": name, "unset": unset, "dropData": drop_data, "dryRun": dry_run});
    WHOLE.iter().for_each(|key| _ = document.entry(*key).or_insert(json!([])));
    arguments["definition"] = document.into();
    as_owner(engine, "update_app", arguments).await
}

pub async fn install_demo(engine: &Engine) -> Result<()> {
    if engine.has_app(DEMO_NAME)? {
        return Ok(());
    }
    match as_owner(engine, "create_app", json!({"definition": definition::parse_document(DEMO)?, "dryRun": false}))
        .await
    {
        // Another process has got there first.
        Err(error) if error.code == Code::Conflict => Ok(()),
        installed => installed.map(drop),
    }
}
