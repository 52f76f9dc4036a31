//! The audit trail's hash chain: sealing it, and checking it.
//!
//! A write saves its entry with that entry's own digest. The digests are chained afterwards, so no write waits for the
//! chain's head.

use std::collections::VecDeque;

use docent_model::text::hex;
use docent_model::{Code, Error, Result};
use docent_source::{Books, Entry, Ledger, Store};
use serde_json::json;
use sha2::{Digest, Sha256};

use crate::Engine;

const MOST_SEALED: usize = 20_000;
const PAGE: usize = 500;

/// SHA-256, in hex, of a JSON list of the entry's columns followed by its detail.
pub fn digest(entry: &Entry) -> String {
    let Entry { at, user, token, agent, interface, tool, outcome, change, detail } = entry;
    let columns = json!([at.as_microsecond(), user, token, agent, interface, tool, outcome, change]);
    hex(&Sha256::new_with_prefix(columns.to_string()).chain_update(detail).finalize())
}

/// The chain as far as one entry.
#[derive(Clone, Default, PartialEq)]
pub struct Head {
    pub entry: i64,
    hash: String,
}

impl Head {
    fn of((entry, hash): (i64, String)) -> Self {
        Self { entry, hash }
    }

    fn then(self, entry: i64, digest: &str) -> Self {
        Self { entry, hash: hex(&Sha256::digest(format!("{}:{entry}:{digest}", self.hash))) }
    }
}

impl std::fmt::Display for Head {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}:{}", self.entry, self.hash)
    }
}

impl std::str::FromStr for Head {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let head = text.trim().split_once(':').and_then(|(entry, hash)| Some((entry.parse().ok()?, hash.to_owned())));
        head.filter(|(entry, hash)| hash.len() == 64 || *entry == 0)
            .map(Self::of)
            .ok_or_else(|| Error::invalid("A head is what an earlier check printed, like 41:9f2c…"))
    }
}

/// Chains the entries that are not chained yet, whichever process wrote them.
pub(crate) async fn seal(store: &(dyn Store + 'static)) -> Result<()> {
    fn unsealed(books: &dyn Books, most: usize) -> Result<(Head, Vec<(i64, String)>)> {
        let head = books.last_seal()?.map(Head::of).unwrap_or_default();
        books.digests_after(head.entry, most).map(|digests| (head, digests))
    }
    let extend = |ledger: &dyn Ledger| {
        let (head, digests) = unsealed(ledger, MOST_SEALED)?;
        let head = digests.iter().fold(head, |head, (entry, digest)| head.then(*entry, digest));
        if !digests.is_empty() {
            ledger.seal(head.entry, &head.hash)?;
        }
        Ok(digests.len() == MOST_SEALED)
    };
    if !store.read(|books| unsealed(books, 1))?.1.is_empty() {
        while store.write(extend).await? {}
    }
    Ok(())
}

impl Engine {
    /// Checks every entry, and gives the chain's head. A trail that has lost its end is found only by an `earlier` head.
    pub fn verify_audit(&self, earlier: Option<Head>) -> Result<Head> {
        let broken =
            |why: String| Err(Error::new(Code::Conflict, format!("The audit trail has been tampered with: {why}.")));
        // Only what was sealed before the check began is sure to be among the entries that it reads.
        let last_seal = self.store.read(|books| books.last_seal())?.map(Head::of).unwrap_or_default();
        let (mut head, mut sealed, mut seals) = (Head::default(), 0, VecDeque::new());
        loop {
            let page = self.store.read(|books| books.audit_after(head.entry, PAGE))?;
            for audited in &page {
                let id = audited.id;
                if id != head.entry + 1 {
                    return broken(format!("entry {} is missing", head.entry + 1));
                }
                if digest(&audited.entry) != audited.digest {
                    return broken(format!("entry {id} has been edited"));
                }
                head = head.then(id, &audited.digest);
                if seals.is_empty() && sealed < last_seal.entry {
                    seals =
                        self.store.read(|books| books.seals_after(sealed, PAGE))?.into_iter().map(Head::of).collect();
                }
                match seals.pop_front_if(|seal| seal.entry == id) {
                    Some(seal) if seal != head => {
                        return broken(format!("entries {} to {id} have been replaced or reordered", sealed + 1));
                    }
                    Some(_) => sealed = id,
                    None => {}
                }
                if earlier.as_ref().is_some_and(|earlier| earlier.entry == id && *earlier != head) {
                    return broken(format!("as far as entry {id}, it is not the trail that the given head came from"));
                }
            }
            if page.len() < PAGE {
                break;
            }
        }
        match last_seal.entry.max(earlier.map_or(0, |earlier| earlier.entry)) {
            reached if reached > head.entry => {
                broken(format!("it ends at entry {}, and once reached {reached}", head.entry))
            }
            _ => Ok(head),
        }
    }
}
