//! Where the built-in agent's conversations are kept. What is in one is the agent's own business.

use std::time::Duration;

use docent_model::names::Notes;
use docent_model::text::quote;
use docent_model::{Code, Error, Json, Result};
use serde::{Deserialize, Serialize};

use crate::Engine;
use crate::access::Caller;
use crate::signin::secrets::{self, Kind};

const CONVERSATION: Kind = Kind("conversation", Duration::from_secs(30 * 24 * 3600));

#[derive(Serialize, Deserialize)]
struct Kept {
    /// Each app that it may hold records of, with the role that they were read in.
    roles: Vec<(String, String)>,
    content: Json,
}

impl Caller {
    /// The proper name of an app that the caller may use.
    pub fn app_named(&self, name: &str) -> Result<String> {
        self.access(name, &mut Notes::default())
            .map(|access| access.app().name.clone())
            .map_err(|error| error.at("app"))
    }

    pub fn only_app(&self) -> Option<String> {
        self.apps().next().filter(|_| self.apps().count() == 1).map(|access| access.app().name.clone())
    }

    fn roles(&self) -> Vec<(String, String)> {
        self.apps().map(|access| (access.app().name.clone(), access.rights.role().to_owned())).collect()
    }
}

impl Engine {
    pub fn new_conversation(&self) -> Result<String> {
        Ok(format!("cnv_{}", &secrets::digest(&secrets::random_secret()?)[..24]))
    }

    /// Another user's looks like one that does not exist, and so does one that was held with rights that the caller lacks.
    pub fn conversation(&self, caller: &Caller, id: &str) -> Result<Json> {
        let (found, roles) = (self.store.read(|books| CONVERSATION.find::<Kept>(books, id))?, caller.roles());
        let own =
            found.filter(|(user, kept)| user == caller.user() && kept.roles.iter().all(|role| roles.contains(role)));
        let unknown = || {
            Error::new(Code::NotFound, format!("You have no conversation {}. Leave this out to start one.", quote(id)))
        };
        own.map(|(_, kept)| kept.content).ok_or_else(|| unknown().at("conversation"))
    }

    pub async fn keep_conversation(&self, caller: &Caller, id: &str, content: Json) -> Result<()> {
        let (user, id, kept) = (caller.user().to_owned(), id.to_owned(), Kept { roles: caller.roles(), content });
        self.store.write(move |ledger| CONVERSATION.put(ledger, &id, &user, &kept)).await
    }
}
