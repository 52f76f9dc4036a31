//! Files. A file's id follows from its name and content, so uploading it twice stores it once.

use std::time::Duration;

use docent_model::app::MOST_FILE_BYTES;
use docent_model::names::Notes;
use docent_model::text::{hex, quote};
use docent_model::{Code, Error, Json, Result, Type, Value};
use docent_source::{File, Ledger};
use serde_json::json;
use sha2::{Digest, Sha256};

use crate::access::{Access, Caller};
use crate::context::Origin;
use crate::{Engine, Interface};

/// How long an upload waits for a record to take it up.
const UPLOAD_TIME: Duration = Duration::from_secs(8 * 24 * 3600);
const UNTYPED: &str = "application/octet-stream";

pub struct Download {
    pub name: String,
    pub media_type: String,
    pub content: Vec<u8>,
}

pub(crate) fn add(
    ledger: &dyn Ledger,
    app: &str,
    name: &str,
    media_type: Option<&str>,
    content: &[u8],
) -> Result<File> {
    let name = name.rsplit(['/', '\\']).next().unwrap_or_default().trim();
    let media_type = media_type.unwrap_or(UNTYPED).trim();
    if content.len() > MOST_FILE_BYTES {
        return Err(Error::new(Code::TooLarge, format!("A file can be at most {} MiB.", MOST_FILE_BYTES >> 20)));
    }
    if !(1..=255).contains(&name.len()) || name.contains(char::is_control) {
        return Err(Error::invalid("A file needs a name: one line of at most 255 bytes.").at("name"));
    }
    if media_type.len() > 127
        || !media_type.contains('/')
        || !media_type.bytes().all(|byte| matches!(byte, b' '..=b'~'))
    {
        return Err(
            Error::invalid(format!("{} is not a media type like application/pdf.", quote(media_type))).at("type")
        );
    }
    let digest = Sha256::new_with_prefix(format!("{name}\0{media_type}\0")).chain_update(content).finalize();
    let file = File {
        id: format!("file_{}", hex(&digest[..16])),
        name: name.into(),
        media_type: media_type.into(),
        size: content.len() as i64,
    };
    ledger.add_file(app, &file, content, crate::after(UPLOAD_TIME)).map(|()| file)
}

/// The id of a file that an ERP has given to that user. Nobody else's download of it can match this.
fn output_id(user: &str, name: &str, content: &[u8]) -> String {
    format!(
        "output_{}",
        hex(&Sha256::new_with_prefix(format!("{user}\0{name}\0")).chain_update(content).finalize()[..16])
    )
}

/// Keeps reports and the like for their user to download, and notes where.
pub(crate) fn keep_outputs(
    ledger: &dyn Ledger,
    (app, user): (&str, &str),
    files: Vec<(String, Vec<u8>)>,
    notes: &mut Notes,
) -> Result<()> {
    for (name, content) in files {
        let (id, size) = (output_id(user, &name, &content), content.len() as i64);
        notes.add(format!(
            "Download {} ({size} bytes) over HTTP, within 8 days: GET /api/v1/files/{app}/{id}",
            quote(&name)
        ));
        ledger.add_file(
            app,
            &File { id, name, media_type: UNTYPED.to_owned(), size },
            &content,
            crate::after(UPLOAD_TIME),
        )?;
    }
    Ok(())
}

/// A file as a record holds it.
pub(crate) fn describe(file: &File) -> Json {
    json!({"id": file.id, "name": file.name, "type": file.media_type, "size": file.size})
}

impl Engine {
    /// Stores a file, and gives the value that a write can set a `file` property to. An import takes its id.
    pub async fn upload(
        &self,
        caller: &Caller,
        app: &str,
        name: String,
        media_type: Option<String>,
        content: Vec<u8>,
    ) -> Result<Json> {
        caller.count_call()?;
        let access = caller.access_or_new(self, app, &mut Notes::default())?;
        access.rights.permit_writing()?;
        let origin = Origin::of_command(caller, Interface::Rest, "upload_file");
        let store = move |ledger: &dyn Ledger| {
            let file = describe(&add(ledger, &access.app().name, &name, media_type.as_deref(), &content)?);
            ledger.log(&[origin.entry("uploaded", None, file.to_string())]).map(|()| file)
        };
        self.store.write(store).await
    }

    /// Keeps the files that a read has given. It blocks.
    pub(crate) fn keep_for(&self, access: &Access, files: Vec<(String, Vec<u8>)>) -> Result<Notes> {
        if files.is_empty() {
            return Ok(Notes::default());
        }
        let (app, user, mut notes) = (access.app().name.clone(), access.identity.user.clone(), Notes::default());
        let keeping =
            self.store.write(move |ledger| keep_outputs(ledger, (&app, &user), files, &mut notes).map(|()| notes));
        tokio::task::block_in_place(|| tokio::runtime::Handle::current().block_on(keeping))
    }

    pub fn download_output(&self, caller: &Caller, [app, id]: [&str; 2]) -> Result<Download> {
        caller.count_call()?;
        let access = caller.access(app, &mut Notes::default())?;
        let file = self.store.read(|books| books.file(&access.app().name, id))?;
        let missing = || Error::new(Code::NotFound, format!("No file {} is kept for you.", quote(id)));
        let (name, content) =
            file.filter(|(name, content)| output_id(caller.user(), name, content) == id).ok_or_else(missing)?;
        let detail = json!({"app": app, "id": id}).to_string();
        self.activity.log(Origin::of_command(caller, Interface::Rest, "download_file").entry("read", None, detail));
        Ok(Download { name, media_type: UNTYPED.to_owned(), content })
    }

    /// Any other file is reached only through a record that holds it, and so only with the right to read that record.
    pub fn download(&self, caller: &Caller, [app, object, id, field]: [&str; 4]) -> Result<Download> {
        caller.count_call()?;
        let notes = &mut Notes::default();
        let access = caller.access(app, notes)?;
        let holder = access.app().object(object, notes)?;
        let index = holder.field(field, notes).map_err(Error::or_not_found)?;
        let missing =
            || Error::new(Code::NotFound, format!("{} holds no file in this record.", holder.fields[index].name));
        let file = match access.read(|desk| desk.find(holder, id, notes))?.swap_remove(index) {
            Value::Json(file) if holder.fields[index].kind == Type::File => file,
            _ => return Err(missing()),
        };
        let text = |key: &str| file[key].as_str().unwrap_or_default().to_owned();
        let (_, content) = self.store.read(|books| books.file(&access.app().name, &text("id")))?.ok_or_else(missing)?;
        let detail = json!({"app": app, "object": object, "id": id, "field": field}).to_string();
        self.activity.log(Origin::of_command(caller, Interface::Rest, "download_file").entry("read", None, detail));
        Ok(Download { name: text("name"), media_type: text("type"), content })
    }
}
