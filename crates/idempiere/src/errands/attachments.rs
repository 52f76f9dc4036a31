//! The files that are attached to a record.

use base64::prelude::{BASE64_STANDARD, Engine};
use docent_model::text::{hex, list, quote};
use docent_model::{Code, Error, JsonMap, Result};
use docent_remote::Method;
use docent_source::{Foreseen, Reply};
use serde_json::json;
use sha2::{Digest, Sha256};

use super::{Call, unknown};
use crate::backend::{refusal, segment};
use crate::source::Exchange;
use crate::write::{Proof, Request};

impl Call<'_> {
    fn attachments_path(&self) -> Result<String> {
        let (bound, id) = self.record.ok_or_else(|| unknown("attachments"))?;
        Ok(format!("/models/{}/{}/attachments", bound.table.name.to_ascii_lowercase(), segment(id)))
    }

    /// Some names would be read as another route.
    fn file_name(&self) -> Result<&str> {
        let name = self.text("name").filter(|name| !name.trim_matches(['.', ' ']).is_empty() && *name != "zip");
        let name = name.filter(|name| !name.contains(['/', '\\']) && !name.contains(char::is_control));
        name.ok_or_else(|| Error::invalid("This is a file's name, like note.txt.").at("name"))
    }

    fn foreseen(&self, what: &str, after: JsonMap) -> Foreseen {
        let id = self.record.map(|(bound, id)| format!("{}.{id}", bound.object.name)).unwrap_or_default();
        Foreseen { kind: what.to_owned(), id, before: None, after }
    }
}

impl Exchange {
    pub fn attachment_names(&self, path: &str) -> Result<Vec<String>> {
        let listed = self.session()?.get(path)?;
        Ok(listed["attachments"]
            .as_array()
            .into_iter()
            .flatten()
            .filter_map(|file| file["name"].as_str().map(str::to_owned))
            .collect())
    }

    fn path_of_file(&self, call: &Call) -> Result<String> {
        let (path, name) = (call.attachments_path()?, call.file_name()?);
        let names = self.attachment_names(&path)?;
        let absent = || {
            Error::new(Code::NotFound, format!("Its files are: {}.", list(names.iter().map(|name| quote(name)))))
                .at("name")
        };
        names.iter().any(|own| own == name).then(|| format!("{path}/{}", segment(name))).ok_or_else(absent)
    }

    pub(super) fn attachments(&self, call: &Call) -> Result<Reply> {
        let Some(name) = call.text("name") else {
            return Ok(Reply { output: self.attachment_names(&call.attachments_path()?)?.into(), ..Reply::default() });
        };
        match self.session()?.ask(Method::GET, &self.path_of_file(call)?, None)? {
            response if response.status == 200 => {
                let output = json!({"name": name, "bytes": response.body.len()});
                Ok(Reply { output, files: vec![(name.to_owned(), response.body)], notes: Vec::new() })
            }
            response => Err(refusal(&response, false)),
        }
    }

    pub(super) fn attaching(&self, call: &Call) -> Result<(Foreseen, Request)> {
        let (path, name) = (call.attachments_path()?, call.file_name()?.to_owned());
        let content = match (call.text("text"), call.text("base64")) {
            (Some(text), None) if !text.is_empty() => text.as_bytes().to_vec(),
            (None, Some(encoded)) if !encoded.trim().is_empty() => BASE64_STANDARD
                .decode(encoded.trim())
                .map_err(|_| Error::invalid("This is not base 64.").at("base64"))?,
            _ => return Err(Error::invalid("Give the file's content as either text or base64.")),
        };
        if self.attachment_names(&path)?.contains(&name) {
            return Err(Error::new(
                Code::Conflict,
                "It has a file of that name. Choose another, or run detach_file first.",
            )
            .at("name"));
        }
        let after = [
            ("name", json!(name)),
            ("bytes", json!(content.len())),
            ("sha256", json!(hex(&Sha256::digest(&content)[..8]))),
        ];
        let foreseen =
            call.foreseen("attach_file", after.into_iter().map(|(key, value)| (key.to_owned(), value)).collect());
        let body = json!({"name": name, "data": BASE64_STANDARD.encode(content)});
        Ok((
            foreseen,
            Request::new(Method::POST, path.clone(), Some(body), Proof::Attachment { path, name, is_there: true }),
        ))
    }

    pub(super) fn detaching(&self, call: &Call) -> Result<(Foreseen, Request)> {
        let proof =
            Proof::Attachment { path: call.attachments_path()?, name: call.file_name()?.to_owned(), is_there: false };
        Ok((
            call.foreseen("detach_file", call.arguments.clone()),
            Request::new(Method::DELETE, self.path_of_file(call)?, None, proof),
        ))
    }
}
