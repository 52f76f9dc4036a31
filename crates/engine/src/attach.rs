//! Attaching an outside system, and following it as it changes. No tool comes here: only a person gives an address.

use std::sync::Arc;
use std::time::Instant;

use docent_model::names::Notes;
use docent_model::text::quote_up_to;
use docent_model::{Code, Error, Json, Result};
use docent_source::{Account, Attachment, Care, Connector, Finding, Move, Survey};
use serde_json::json;
use tokio::task::block_in_place;

use crate::Engine;
use crate::access::{Access, Caller, Policy};
use crate::answer::Answer;
use crate::build::Blueprint;
use crate::catalog::Arguments;
use crate::change::{Desire, Plan, Proposal};
use crate::context::{Context, Origin};
use crate::signin::Person;

/// Looking at a database unasked takes at most one part in this many of the time.
const MENDING_SHARE: u32 = 10;

impl Engine {
    pub(crate) fn connector(&self, kind: &str) -> Result<&Arc<dyn Connector>> {
        let unknown = || Error::new(Code::Unavailable, format!("This Docent cannot attach {kind}. Upgrade it."));
        self.settings.connectors.iter().find(|connector| connector.kind() == kind).ok_or_else(unknown)
    }

    /// Each attached app's name, its number of objects, and its attachment.
    pub fn attached(&self) -> Result<Vec<(String, usize, Attachment)>> {
        let directory = self.directory()?;
        let apps = directory.apps.iter();
        Ok(apps
            .filter_map(|own| Some((own.app.name.clone(), own.app.objects.len(), own.attachment.clone()?)))
            .collect())
    }

    /// Makes an app of the system or, where that app is attached already, ties it to this one and keeps its overlay.
    pub async fn attach(&self, person: &Person, name: &str, attachment: Attachment, dry_run: bool) -> Result<Answer> {
        let owner = person.as_owner()?;
        let access = match owner.access_even_if_absent(self, name) {
            Some(access) if access.installed.attachment.as_ref().is_some_and(|own| own.kind == attachment.kind) => {
                access
            }
            _ => owner.access_to_new(self, name).map_err(|_| {
                Error::new(Code::Conflict, format!("An app named {name} exists already. Choose another name."))
            })?,
        };
        let Attachment { layout, mut linked, target, .. } = access.installed.attachment.clone().unwrap_or_default();
        // A password is for the server that it was given for.
        linked.retain(|_, _| target == attachment.target);
        self.follow(person, access, Attachment { layout, linked, ..attachment }, Care::Attended(&[]), dry_run).await
    }

    /// Gives a user an account of their own in an ERP or, with none, takes it away.
    pub async fn link(&self, name: &str, user: &str, account: Option<Account>) -> Result<()> {
        let owner = self.person_at_shell()?;
        let (access, mut attachment) = attached(&owner.caller, name)?;
        if !access.is_erp() || account.is_some() && self.store.read(|books| books.user(user))?.is_none() {
            return Err(Error::invalid("An account links a user of Docent to an attached ERP. Check both names."));
        }
        let is_linking = account.is_some();
        match account {
            Some(account) => attachment.linked.insert(user.to_owned(), account),
            None => attachment.linked.remove(user),
        };
        let (mut context, document) = (Context::new(self, &owner.caller), access.installed.document()?);
        let blueprint =
            Blueprint::attaching(&mut context, &access, Survey { attachment, document, notes: Vec::new() })?;
        if is_linking {
            blueprint.installed.source_for(user)?.status()?;
        }
        let (tool, arguments) =
            (if is_linking { "link_account" } else { "unlink_account" }, json!({"app": name, "user": user}));
        self.save(&mut context, access, (owner.origin(tool), arguments), blueprint, Desire::Commit).await.map(drop)
    }

    /// Tries each thing that Docent takes for granted of an app's system.
    pub fn examine(&self, name: &str) -> Result<Vec<Finding>> {
        Ok(self.owner(Policy::Read)?.access(name, &mut Notes::default())?.installed.source.examine())
    }

    /// Brings an attached app into line with its system.
    pub async fn refresh(&self, person: &Person, name: &str, moves: &[Move], dry_run: bool) -> Result<Answer> {
        let (access, attachment) = attached(person.as_owner()?, name)?;
        self.follow(person, access, attachment, Care::Attended(moves), dry_run).await
    }

    /// The proper name of an attached app.
    pub fn attached_name(&self, name: &str) -> Result<String> {
        attached(&self.owner(Policy::Auto)?, name).map(|(access, _)| access.app().name.clone())
    }

    async fn follow(
        &self,
        owner: &Person,
        access: Access,
        attachment: Attachment,
        care: Care<'_>,
        dry_run: bool,
    ) -> Result<Answer> {
        let (name, mut context) = (access.app().name.clone(), Context::new(self, &owner.caller));
        let document =
            Some(access.installed.document()?).filter(Json::is_object).unwrap_or_else(|| json!({"name": name}));
        let survey = block_in_place(|| self.connector(&attachment.kind)?.survey(&attachment, &document, care))?;
        if care == Care::Unattended && survey.attachment == attachment {
            return Err(Error::new(Code::Conflict, "Only a person can refresh it."));
        }
        survey.notes.iter().for_each(|note| context.notes.add(note.clone()));
        let blueprint = Blueprint::attaching(&mut context, &access, survey)?;
        let tool = if care == Care::Unattended { "follow_source" } else { "attach_source" };
        let arguments =
            json!({"app": name, "kind": attachment.kind, "target": attachment.shown, "writable": attachment.writable});
        self.save(
            &mut context,
            access,
            (owner.origin(tool), arguments),
            blueprint,
            if dry_run { Desire::Preview } else { Desire::Commit },
        )
        .await
    }

    async fn save(
        &self,
        context: &mut Context<'_>,
        access: Access,
        (origin, arguments): (Origin, Json),
        blueprint: Blueprint,
        desire: Desire,
    ) -> Result<Answer> {
        let arguments = Arguments(arguments.as_object().cloned().unwrap_or_default());
        let proposal = Proposal::new(access, origin.tool, arguments, Plan::Schema(Box::new(blueprint)))?;

        self.propose(context, &origin, *proposal, desire).await
    }

    /// After an error that says that a database no longer fits its app: whether the app has now followed it.
    pub(crate) async fn mend(&self, caller: &Caller, error: &mut Error) -> bool {
        let Some((name, detail)) = error.mismatch.take() else { return false };
        if caller.access(&name, &mut Notes::default()).is_ok_and(|access| access.rights.is_admin()) {
            error.message = format!("{} It says: {}.", error.message, quote_up_to(&detail, 300));
        }
        let started = Instant::now();
        {
            let mut next = self.next_mending.lock();
            if next.get(&name).is_some_and(|next| started < *next) {
                return false;
            }
            next.insert(name.clone(), started + std::time::Duration::from_secs(60));
        }
        let following = async {
            let owner = self.person_at_shell()?;
            let (access, attachment) = attached(&owner.caller, &name)?;
            self.follow(&owner, access, attachment, Care::Unattended, false).await
        };
        let has_followed = following.await.is_ok();
        self.next_mending
            .lock()
            .insert(name, started + started.elapsed() * if has_followed { 0 } else { MENDING_SHARE });
        has_followed
    }
}

fn attached(owner: &Caller, name: &str) -> Result<(Access, Attachment)> {
    let access = owner.access(name, &mut Notes::default())?;
    let native =
        || Error::invalid(format!("{} is not attached: its records are in Docent's own store.", access.app().name));
    access.installed.attachment.clone().ok_or_else(native).map(|attachment| (access.clone(), attachment))
}
