//! How the way into an attached system is kept: by the name of a variable, or sealed with a key that is not in the store.

use std::io::{ErrorKind, Write};
use std::path::PathBuf;
use std::sync::Arc;

use aws_lc_rs::aead::{AES_256_GCM, Aad, NONCE_LEN, Nonce, RandomizedNonceKey};
use aws_lc_rs::digest::{SHA256, digest};
use base64::prelude::{BASE64_STANDARD, Engine};
use docent_model::{Code, Error, Result};
use docent_source::Reveal;

use crate::store::data_folder;

pub const BY_NAME: &str = "env:";
pub const SEALED: &str = "sealed:";
const KEY: &str = "DOCENT_SECRET_KEY";
const KEY_FILE: &str = "secret.key";
const FEWEST_KEY_BYTES: usize = 32;

#[derive(Clone)]
pub struct Vault {
    data: Option<PathBuf>,
}

fn unavailable(message: String) -> Error {
    Error::new(Code::Unavailable, message)
}

impl Vault {
    /// `data` is the data folder, if one was named.
    pub fn new(data: Option<PathBuf>) -> Self {
        Self { data }
    }

    /// The name of a variable is no secret, and nor is nothing.
    pub fn seal(&self, secret: &str) -> Result<String> {
        if secret.is_empty() || secret.starts_with(BY_NAME) {
            return Ok(secret.to_owned());
        }
        let (key, mut sealed) = (self.key(true)?, secret.as_bytes().to_vec());
        let nonce = key.seal_in_place_append_tag(Aad::empty(), &mut sealed).map_err(Error::internal)?;
        Ok(format!("{SEALED}{}", BASE64_STANDARD.encode([nonce.as_ref(), &sealed[..]].concat())))
    }

    pub fn revealer(&self) -> Reveal {
        let vault = self.clone();
        Arc::new(move |target| vault.reveal(target))
    }

    fn reveal(&self, target: &str) -> Result<String> {
        if let Some(name) = target.strip_prefix(BY_NAME) {
            return std::env::var(name)
                .map_err(|_| unavailable(format!("Its credentials are read from {name}, which is not set.")));
        }
        let Some(sealed) = target.strip_prefix(SEALED) else { return Ok(target.to_owned()) };
        let (key, mut bytes) = (self.key(false)?, BASE64_STANDARD.decode(sealed).map_err(Error::internal)?);
        let open = |(nonce, rest): (&mut [u8; NONCE_LEN], &mut [u8])| {
            String::from_utf8(key.open_in_place(Nonce::from(&*nonce), Aad::empty(), rest).ok()?.to_vec()).ok()
        };
        let wrong = || {
            unavailable(format!(
                "Its credentials were sealed with another key. Set {KEY} to that one, or attach it again."
            ))
        };
        bytes.split_first_chunk_mut().and_then(open).ok_or_else(wrong)
    }

    fn key(&self, may_make: bool) -> Result<RandomizedNonceKey> {
        let text = match std::env::var(KEY).ok().filter(|key| !key.is_empty()) {
            Some(key) => key,
            None => self.key_file(may_make)?,
        };
        if text.trim().len() < FEWEST_KEY_BYTES {
            return Err(unavailable(format!("{KEY} must be at least {FEWEST_KEY_BYTES} random characters.")));
        }
        RandomizedNonceKey::new(&AES_256_GCM, digest(&SHA256, text.trim().as_bytes()).as_ref()).map_err(Error::internal)
    }

    fn key_file(&self, may_make: bool) -> Result<String> {
        let folder = data_folder(self.data.clone())?;
        let file = folder.join(KEY_FILE);
        let make = || {
            let mut random = [0; FEWEST_KEY_BYTES];
            aws_lc_rs::rand::fill(&mut random).map_err(std::io::Error::other)?;
            // It is for its owner alone, and appears only once it is whole.
            let mut partial = tempfile::NamedTempFile::new_in(&folder)?;
            writeln!(partial, "{}", BASE64_STANDARD.encode(random))?;
            partial.as_file().sync_all()?;
            _ = partial.persist_noclobber(&file);
            std::fs::read_to_string(&file)
        };
        let text = std::fs::read_to_string(&file)
            .or_else(|error| if may_make && error.kind() == ErrorKind::NotFound { make() } else { Err(error) });
        text.map_err(|error| {
            unavailable(format!("The key in {KEY_FILE} cannot be read ({error}). Set {KEY}, or attach it again."))
        })
    }
}
