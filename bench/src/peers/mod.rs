//! The servers that Docent is set against. Each has its own copy of the data.

mod dbhub;
mod pocketbase;
pub mod tables;
mod toolbox;

use std::path::Path;

pub use dbhub::DbHub;
use pocketbase::PocketBase;
use tables::Tables;
pub use toolbox::Toolbox;

use crate::Result;
use crate::data::Data;
use crate::load::Probe;
use crate::process::Server;
use crate::scenarios::Question;

pub trait Peer {
    fn name(&self) -> &'static str;

    fn serve(&self) -> Result<Server>;

    /// Nothing, where it has no such operation.
    fn probe(&self, question: &Question) -> Option<Probe>;
}

/// `programs` is where `bench/run` has installed them. PocketBase runs only on SQLite.
pub fn fill(programs: &Path, tables: impl Fn(&str) -> Result<Tables>, data: &Data) -> Result<Vec<Box<dyn Peer>>> {
    let first = tables("toolbox")?;
    let mut peers: Vec<Box<dyn Peer>> =
        vec![Box::new(Toolbox::new(programs, first.clone())?), Box::new(DbHub::new(programs, tables("dbhub")?))];
    if first.database_url.is_empty() {
        peers.push(Box::new(PocketBase::fill(programs, &first.file.with_file_name("pocketbase"), data)?));
    }
    Ok(peers)
}
