//! Why a change waits for a person, who may decide on it, and their decision.

use docent_model::definition::Event;
use docent_model::role::ADMIN;
use docent_model::text::{quote, token};
use docent_model::{Code, Error, Result};
use docent_source::Ledger;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::flow::{Found, reload};
use super::{ACTS_AT_ONCE, Body, Change, Status, Undo, parse_id};
use crate::Engine;
use crate::access::{Access, Caller, Policy, members};
use crate::answer::{Answer, Receipt};
use crate::context::Origin;
use crate::directory::Installed;
use crate::read::Desk;
use crate::signin::Person;

/// Under the `confirm` policy, a change to more records than this waits for a person.
const MOST_UNASKED: usize = 25;
const MOST_COMMENT_BYTES: usize = 1000;

/// One of an app's approval rules, met by one record.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Hold {
    pub role: String,
    pub reason: String,
    pub object: String,
    pub id: String,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Decision {
    pub user: String,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub comment: String,
}

/// The person on whose word a change is being committed.
pub struct Approver {
    pub origin: Origin,
    pub access: Access,
    pub decision: Decision,
}

impl Body {
    /// Why it must wait for a person, if it must, as words that follow "because".
    pub fn reason_to_wait(&self, installed: &Installed, policy: Policy) -> Option<String> {
        if !self.holds.is_empty() {
            let mut rules: Vec<String> = Vec::new();
            for Hold { role, reason, .. } in &self.holds {
                let rule = format!(
                    "the app's rule needs a second person, with the role {role} ({})",
                    reason.trim_end_matches('.')
                );
                rules.extend((!rules.contains(&rule)).then_some(rule));
            }
            return Some(rules.join(" and "));
        }
        match policy {
            _ if self.tool == "request_approval" => Some("it asks for their decision".to_owned()),
            _ if self.tool == ACTS_AT_ONCE => None,
            Policy::Auto => None,
            Policy::Confirm => self.risk(installed),
            Policy::Ask | Policy::Read => {
                self.risk(installed).or(Some("every write from this connection does".to_owned()))
            }
        }
    }

    fn risk(&self, installed: &Installed) -> Option<String> {
        let (app, is_attached) = (&*installed.app, installed.attachment.is_some());
        let schema = || self.effects.iter().filter(|effect| effect.is_schema);
        let is_about_access = |effect: &super::Effect| {
            matches!(effect.object.as_str(), "role" | "permission" | members::KIND)
                || effect.op == Event::Update && effect.names().any(|key| key == "approvals")
        };
        let shows_more = |effect: &super::Effect| {
            let is_mapped =
                effect.op == Event::Create || effect.names().any(|key| matches!(&**key, "table" | "column"));
            is_mapped
                && effect.op != Event::Delete
                && matches!(effect.object.as_str(), "object" | "property" | "relation")
        };
        let records = self.effects.iter().filter(|effect| !effect.is_schema && !effect.is_derived(app)).count();
        Some(if self.loses_data() {
            "it deletes or alters stored data".to_owned()
        } else if self.tool != "create_app" && schema().any(is_about_access) {
            "it changes who may do what".to_owned()
        } else if is_attached && schema().any(shows_more) {
            "it shows more of an attached database".to_owned()
        } else if schema().any(|effect| effect.op == Event::Delete) {
            "it deletes part of the app".to_owned()
        } else if schema().any(|effect| crate::automation::entrusts(&self.tool, effect)) {
            "it sets up work that runs with nobody at hand".to_owned()
        } else if self.is_unrehearsed {
            "it writes to an ERP".to_owned()
        } else if self.undo == Undo::None {
            "it cannot be undone".to_owned()
        } else if records > MOST_UNASKED || self.overflow.is_some() {
            format!("it touches more than {MOST_UNASKED} records")
        } else {
            return None;
        })
    }

    /// Why the desk's caller may not approve what `proposer` has asked for.
    pub(super) fn bar_to_approving(&self, proposer: &str, desk: &Desk) -> Result<Option<String>> {
        let (rights, is_own) = (&desk.access.rights, *desk.access.identity.user == *proposer);
        if is_own {
            let why = "You proposed this, so the app's rule needs another person to approve it.";
            return Ok((!self.holds.is_empty()).then(|| why.to_owned()));
        }
        if rights.is_admin() {
            return Ok(None);
        }
        for hold in &self.holds {
            let effect = self.effects.iter().find(|effect| effect.object == hold.object && effect.id == hold.id);
            let is_in_sight = match (desk.app().objects.iter().find(|object| object.name == hold.object), effect) {
                (Some(object), Some(effect)) => self.has_in_sight(desk, object, effect)?,
                (Some(object), None) => desk.get(object, &hold.id)?.is_some(),
                (None, _) => hold.object.is_empty(),
            };
            if hold.role != rights.role() || !is_in_sight {
                return Ok(Some(format!("It needs someone with the role {} who can see its records.", hold.role)));
            }
        }
        Ok(self.holds.is_empty().then(|| format!("Only {} or an {ADMIN} can decide on this.", token(proposer))))
    }
}

impl Change {
    /// Whether the desk's caller may reject it, which whoever may approve it can, and its proposer.
    pub(super) fn is_open_to(&self, desk: &Desk) -> Result<bool> {
        Ok(self.is_by(desk) || self.body.bar_to_approving(&self.user, desk)?.is_none())
    }

    fn check_waiting(&self) -> Result<()> {
        let message = format!("{} waits for no decision: its status is {}.", self.name(), self.status.name());
        if self.status == Status::AwaitingApproval { Ok(()) } else { Err(Error::new(Code::Conflict, message)) }
    }
}

impl Engine {
    /// The changes that wait, and that the person has proposed or may decide on.
    pub fn waiting(&self, person: &Person) -> Result<Vec<Box<Receipt>>> {
        let open = self.store.read(|books| books.open_changes(Status::AwaitingApproval.name()))?;
        let shown = open.iter().map(|change| self.show_change(&person.caller, change.id, 0));
        shown
            .filter(|shown| {
                !shown.as_ref().is_err_and(|error| matches!(error.code, Code::NotFound | Code::Unavailable))
            })
            .collect()
    }

    /// Resolves once the change no longer waits, whichever process has decided on it.
    pub async fn decided(&self, caller: &Caller, name: &str) -> Result<()> {
        while self.find_change(caller, parse_id(name)?)?.whole.status == Status::AwaitingApproval {
            tokio::time::sleep(std::time::Duration::from_millis(250)).await;
        }
        Ok(())
    }

    /// A change and, if the person may not approve it, why not.
    pub fn review(&self, person: &Person, name: &str) -> Result<(Box<Receipt>, Option<String>)> {
        let id = parse_id(name)?;
        let Found { whole, access, .. } = self.find_change(&person.caller, id)?;
        let bar = access.read(|desk| whole.body.bar_to_approving(&whole.user, desk))?;
        let lapsed = self.acting_as(&whole.user, whole.body.by.token.as_deref()).err();
        let bar = bar.or(lapsed.map(|error| format!("{} So this can only be rejected.", error.message)));
        let mut receipt = self.show_change(&person.caller, id, 0)?;
        access.read(|desk| receipt.add_context(desk))?;
        Ok((receipt, bar))
    }

    /// Commits the change, with its proposer's rights as they are now.
    pub async fn approve(&self, person: &Person, name: &str, comment: &str) -> Result<Answer> {
        let (origin, id) = (person.origin("approve"), parse_id(name)?);
        let approval = async {
            let (change, access, decision) = self.before_deciding(person, id, comment)?;
            let proposer = self.acting_as(&change.user, change.body.by.token.as_deref())?;
            let proposed = change.body.by.origin(&proposer, &change.body.tool);
            let approver = Approver { origin: origin.clone(), access, decision };
            self.commit_as(&proposer, &proposed, change, Some(approver)).await
        };
        if let Err(error) = approval.await {
            self.activity.log(origin.entry(error.code.name(), Some(id), "{}".to_owned()));
            // What is new about a stale change is told in its proposer's terms, which may not be the approver's.
            let stale =
                "Nothing was saved: the data has changed since this was proposed. Its proposer can send it again.";
            let message = if error.code == Code::Stale { stale.to_owned() } else { error.message.clone() };
            let mut told = Error::new(error.code, message);
            told.problems = error.problems.clone();
            return Err(told);
        }
        self.after_deciding(person, id)
    }

    pub async fn reject(&self, person: &Person, name: &str, comment: &str) -> Result<Answer> {
        let (origin, id) = (person.origin("reject"), parse_id(name)?);
        let (_, _, decision) = self.before_deciding(person, id, comment)?;
        let reject = move |ledger: &dyn Ledger| {
            let mut change = reload(ledger, id)?;
            change.check_waiting()?;
            origin.audit(
                ledger,
                Status::Rejected.name(),
                Some(id),
                json!({"comment": decision.comment}).to_string(),
            )?;
            change.body.cause.iter().try_for_each(|cause| cause.nudge(ledger))?;
            (change.status, change.body.decision) = (Status::Rejected, Some(decision));
            ledger.save_change(&change.stored()?)
        };
        self.store.write(reject).await?;
        self.after_deciding(person, id)
    }

    /// Only those who may decide on a waiting change can see it at all.
    fn before_deciding(&self, person: &Person, id: i64, comment: &str) -> Result<(Change, Access, Decision)> {
        if comment.len() > MOST_COMMENT_BYTES || comment.contains('\0') {
            let message = format!("The comment {} is not text of at most {MOST_COMMENT_BYTES} bytes.", quote(comment));
            return Err(Error::invalid(message));
        }
        let Found { whole: change, access, .. } = self.find_change(&person.caller, id)?;
        change.check_waiting()?;
        Ok((change, access, Decision { user: person.caller.user().to_owned(), comment: comment.trim().to_owned() }))
    }

    fn after_deciding(&self, person: &Person, id: i64) -> Result<Answer> {
        let caller = self.acting_as(person.caller.user(), None)?;
        // The change may have taken away the person's own way to it.
        let shown = self.show_change(&caller, id, 0).map(Answer::Change);
        shown.or_else(|_| Ok(Answer::document(json!({}), "Done.".to_owned(), crate::screens::links::open("/".into()))))
    }
}
