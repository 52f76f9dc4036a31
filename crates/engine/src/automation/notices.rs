//! Notifications: sending one, reading an inbox, and claims.

use std::time::Duration;

use docent_model::names::Notes;
use docent_model::text::{quote, token};
use docent_model::{Code, Error, Json, JsonMap, Result};
use docent_source::{Books, Ledger, Notification, NotificationQuery, Party};
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::Office;
use super::run::now;
use crate::Engine;
use crate::access::{Access, Caller};
use crate::change::Change;

pub const KIND: &str = "notification";
pub const OPEN: &str = "open";
pub const CLAIMED: &str = "claimed";
pub const DONE: &str = "done";
pub const WITHDRAWN: &str = "withdrawn";
/// For one user, for one role, or for everyone.
const MOST_OPEN: u64 = 1000;
const MOST_STREAMED: usize = 100;
/// Who sends what Docent has to say itself. No user has that name.
const DOCENT: &str = "";

#[derive(Clone, Default)]
pub struct Message {
    /// With both empty, it is for everyone in the app.
    pub user: String,
    pub role: String,
    pub content: Content,
}

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Content {
    pub text: String,
    /// An object and an id.
    pub about: Option<(String, String)>,
    /// How many claims there have been. The last is the one that counts.
    claims: i64,
    claimer: Option<String>,
}

pub struct Notice {
    pub stored: Notification,
    pub content: Content,
}

pub struct Claim {
    /// With none, the oldest that is open.
    pub notification: Option<i64>,
    /// The number of the claim that the caller holds.
    pub held: Option<i64>,
    pub status: &'static str,
    pub time: Duration,
}

pub fn name_of(id: i64) -> String {
    format!("ntf_{id}")
}

fn unknown(name: &str) -> Error {
    Error::new(Code::NotFound, format!("There is no notification {} for you.", quote(name))).at("notification")
}

pub fn parse_id(name: &str) -> Result<i64> {
    let id = name.trim().to_lowercase().trim_start_matches("ntf_").parse().ok();
    id.filter(|id| (0..i64::MAX).contains(id)).ok_or_else(|| unknown(name))
}

/// All that is not over yet, the oldest first.
pub fn open<'a>(app: &'a str, party: Party<'a>) -> NotificationQuery<'a> {
    NotificationQuery { app, party, statuses: &[OPEN], is_claimed: None, ids: 0..i64::MAX, is_oldest_first: true }
}

pub fn inbox(access: &Access) -> NotificationQuery<'_> {
    open(&access.app().name, Party::Reader { user: &access.identity.user, role: access.rights.role() })
}

impl Content {
    pub fn new(text: &str, about: Option<(String, String)>) -> Self {
        Self { text: text.to_owned(), about, ..Self::default() }
    }

    pub fn subject(&self) -> Option<String> {
        self.about.as_ref().map(|(object, id)| format!("{object} {id}"))
    }
}

pub fn addressee(user: &str, role: &str) -> String {
    [user, role, "everyone"].into_iter().find(|name| !name.is_empty()).unwrap_or_default().to_owned()
}

impl Notice {
    pub fn find(books: &dyn Books, query: &NotificationQuery, most: usize) -> Result<Vec<Self>> {
        let load = |stored: Notification| {
            Ok(Self { content: serde_json::from_str(&stored.body).map_err(Error::internal)?, stored })
        };
        books.notifications(query, most)?.into_iter().map(load).collect()
    }

    pub fn oldest_open(books: &dyn Books, access: &Access) -> Result<Option<Self>> {
        Ok(Self::find(books, &NotificationQuery { is_claimed: Some(false), ..inbox(access) }, 1)?.pop())
    }

    /// The one with that id, if the query's party has it and it has one of these statuses.
    pub fn get(books: &dyn Books, query: NotificationQuery, id: i64, statuses: &[&'static str]) -> Result<Self> {
        let found = Self::find(books, &NotificationQuery { ids: id..id + 1, statuses, ..query }, 1)?.pop();
        found.ok_or_else(|| unknown(&name_of(id)))
    }

    pub(super) fn save(&mut self, ledger: &dyn Ledger) -> Result<()> {
        self.stored.body = json!(self.content).to_string();
        ledger.put_notification(&self.stored)
    }

    pub fn name(&self) -> String {
        name_of(self.stored.id)
    }

    pub fn status(&self) -> &str {
        let is_claimed = self.stored.status == OPEN && self.stored.claimed_until > Some(now());
        if is_claimed { CLAIMED } else { &self.stored.status }
    }

    pub fn describe(&self) -> JsonMap {
        let Notification { sender, user, role, sent, claimed_until, .. } = &self.stored;
        let (object, record) = self.content.about.clone().unzip();
        super::jobs::keys(json!({
            "id": self.name(), "status": self.status(), "sent": sent,
            "from": Some(sender).filter(|sender| *sender != DOCENT), "to": addressee(user, role),
            "text": self.content.text, "object": object, "record": record,
            "by": self.content.claimer.as_ref().filter(|_| self.status() != OPEN),
            "until": claimed_until.filter(|_| self.status() == CLAIMED),
        }))
    }

    /// Gives the number of the caller's claim.
    pub(super) fn claim(&mut self, user: &str, claim: &Claim) -> Result<i64> {
        let is_held = claim.held == Some(self.content.claims) && self.content.claimer.as_deref() == Some(user);
        let (name, other) = (self.name(), token(self.content.claimer.as_deref().unwrap_or("Docent")).into_owned());
        let conflict = |why: String| Err(Error::new(Code::Conflict, why));
        match self.status() {
            DONE if !(is_held && claim.status == DONE) => {
                return conflict(format!("{name} has been done, by {other}."));
            }
            _ if is_held => {}
            _ if claim.held.is_some() => {
                return conflict(format!(
                    "That is not your claim on {name} any longer. Leave its work, or claim it anew."
                ));
            }
            CLAIMED => {
                let until = self.stored.claimed_until.unwrap_or_default();
                return conflict(format!(
                    "{name} is claimed by {other} until {until}. Its holder must give the claim."
                ));
            }
            _ => self.content.claims += 1,
        }
        self.content.claimer = (claim.status != OPEN).then(|| user.to_owned());
        self.stored.claimed_until = (claim.status == CLAIMED).then(|| crate::after(claim.time));
        self.stored.status = if claim.status == DONE { DONE } else { OPEN }.to_owned();
        Ok(self.content.claims)
    }
}

impl Office<'_> {
    pub(super) fn send(&self, sender: &str, Message { user, role, content }: Message) -> Result<Notice> {
        if self.ledger.count_notifications(&open(self.app, Party::Address { user: &user, role: &role }))? >= MOST_OPEN {
            let name = addressee(&user, &role);
            let message = format!("{MOST_OPEN} notifications for {} are open. Some must be done first.", token(&name));
            return Err(Error::new(Code::Refused, message));
        }
        let stored = Notification {
            id: self.ledger.new_id("notifications")?,
            app: self.app.to_owned(),
            sender: sender.to_owned(),
            user,
            role,
            sent: now(),
            status: OPEN.to_owned(),
            claimed_until: None,
            body: String::new(),
        };
        let mut notice = Notice { stored, content };
        notice.save(self.ledger)?;
        self.announce("notification", || notice.describe().into()).map(|()| notice)
    }

    /// Tells those who can decide on a run's change, unless their inbox is full. Gives the notification's id.
    pub(super) fn ask_to_decide(&self, routine: &str, change: &Change) -> Result<Option<i64>> {
        let question = change.body.arguments.get("question").and_then(|own| own.as_str()).unwrap_or_default();
        let text = format!("{} from {routine} waits for a person's decision. {question}", change.name());
        let content = Content::new(text.trim_end(), None);
        let message = match change.body.holds.first() {
            Some(hold) => Message { role: hold.role.clone(), content, ..Message::default() },
            None => Message { user: change.user.clone(), content, ..Message::default() },
        };
        match self.send(DOCENT, message) {
            Err(error) if error.code == Code::Refused => Ok(None),
            sent => sent.map(|notice| Some(notice.stored.id)),
        }
    }

    pub(super) fn close_own_notice(&self, id: i64) -> Result<()> {
        let query = NotificationQuery { ids: id..id + 1, ..open(self.app, Party::Sender(DOCENT)) };
        Notice::find(self.ledger, &query, 1)?.into_iter().try_for_each(|mut notice| {
            DONE.clone_into(&mut notice.stored.status);
            notice.save(self.ledger)
        })
    }
}

impl Engine {
    /// The next of the caller's notifications that are not over, each with its id.
    pub fn notifications_after(&self, caller: &Caller, app: &str, last: Option<&str>) -> Result<Vec<(String, Json)>> {
        let access = caller.access(app, &mut Notes::default())?;
        let first = last.map(parse_id).transpose()?.map_or(0, |last| last + 1);
        let query = NotificationQuery { ids: first..i64::MAX, ..inbox(&access) };
        let notices = self.store.read(|books| Notice::find(books, &query, MOST_STREAMED))?;
        Ok(notices.iter().map(|notice| (notice.name(), notice.describe().into())).collect())
    }
}
