//! Write policies, and the rights that follow from a policy and a role.

use std::str::FromStr;
use std::sync::Arc;

use docent_model::app::Action;
use docent_model::definition::Event;
use docent_model::names::{self, Named, Notes};
use docent_model::role::{ADMIN, Actions};
use docent_model::view::View;
use docent_model::{Code, Error, Field, Object, Result};
use docent_source::Capabilities;

use crate::directory::Lens;

/// What becomes of a commit.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Policy {
    /// It is refused.
    Read,
    /// It waits for a person.
    Ask,
    /// It waits for a person if it is risky.
    Confirm,
    /// It goes through.
    Auto,
}

impl Policy {
    pub const ALL: [Policy; 4] = [Policy::Read, Policy::Ask, Policy::Confirm, Policy::Auto];
}

impl Named for Policy {
    fn name(&self) -> &str {
        ["read", "ask", "confirm", "auto"][*self as usize]
    }
}

impl FromStr for Policy {
    type Err = Error;

    fn from_str(word: &str) -> Result<Self> {
        names::pick("write policy", word, Self::ALL.into_iter(), &mut Notes::default())
    }
}

/// The most that a tool does, or that a caller may.
#[derive(Clone, Copy, PartialEq, PartialOrd, Eq, Ord)]
pub enum Power {
    Read,
    /// Reading what only an admin may.
    Review,
    Write,
    Build,
}

impl Power {
    pub fn covers(self, tool: Power) -> bool {
        tool <= self && (tool, self) != (Power::Review, Power::Write)
    }
}

/// What one caller may do in one app. Its objects are those of [`Self::view`].
#[derive(Clone)]
pub struct Rights {
    pub(crate) lens: Arc<Lens>,
    /// Why nothing may be written whatever the role, if that is so.
    ban: Option<&'static str>,
    /// Where its records cannot be written, an admin can still change the app.
    pub source: Capabilities,
}

const FROZEN: &str = "This app is attached read-only, so its records cannot be written.";

fn forbidden(message: impl Into<String>) -> Result<()> {
    Err(Error::new(Code::Forbidden, message))
}

impl Rights {
    pub(super) fn new(lens: Arc<Lens>, policy: Policy, source: Capabilities) -> Self {
        let bans = [
            (policy == Policy::Read, "This connection's write policy is read, so it cannot write."),
            (!source.writable && lens.view.role != ADMIN, FROZEN),
        ];
        Self { lens, source, ban: bans.into_iter().find_map(|(applies, why)| applies.then_some(why)) }
    }

    pub fn view(&self) -> &View {
        &self.lens.view
    }

    pub fn role(&self) -> &str {
        &self.view().role
    }

    pub fn can_write(&self) -> bool {
        self.ban.is_none() && self.view().writes
    }

    pub fn can_write_records(&self) -> bool {
        self.can_write() && self.source.writable
    }

    pub fn is_admin(&self) -> bool {
        self.role() == ADMIN
    }

    pub fn power(&self) -> Power {
        match (self.can_write(), self.is_admin()) {
            (false, false) => Power::Read,
            (false, true) => Power::Review,
            (true, false) => Power::Write,
            (true, true) => Power::Build,
        }
    }

    pub fn permit_reviewing(&self) -> Result<()> {
        if self.is_admin() { Ok(()) } else { forbidden("Only an admin of the app can do this.") }
    }

    pub fn permit_building(&self) -> Result<()> {
        self.permit_writing().and_then(|()| self.permit_reviewing())
    }

    pub fn permit_writing(&self) -> Result<()> {
        match self.ban {
            _ if !self.view().writes => forbidden(format!("Your role, {}, can read but not write.", self.role())),
            Some(why) => forbidden(why),
            None => Ok(()),
        }
    }

    pub fn permit_writing_records(&self) -> Result<()> {
        if self.source.writable { self.permit_writing() } else { forbidden(FROZEN) }
    }

    pub fn reads_everything(&self) -> bool {
        self.view().is_whole() && self.view().otherwise.reads
    }

    /// A system's own screens belong to no object, so they come under the permission for every object.
    pub fn permit_site(&self) -> Result<()> {
        if self.view().otherwise.reads {
            Ok(())
        } else {
            forbidden(format!("Your role, {}, cannot open this app's screens.", self.role()))
        }
    }

    pub fn permit_site_actions(&self) -> Result<()> {
        self.permit_writing_records()?;
        match self.view().otherwise.actions {
            Actions::Every | Actions::Usual => Ok(()),
            _ => forbidden(format!("Your role, {}, cannot run this app's actions.", self.role())),
        }
    }

    fn lacks(&self, verb: &str, object: &Object) -> Result<()> {
        forbidden(format!("Your role, {}, cannot {verb} {}.", self.role(), object.plural.to_lowercase()))
    }

    pub fn permit_reading(&self, object: &Object) -> Result<()> {
        if self.view().grant(object).reads { Ok(()) } else { self.lacks("read", object) }
    }

    pub fn permit(&self, event: Event, object: &Object) -> Result<()> {
        self.permit_if(self.view().grant(object).writes.contains(&event), event, object)
    }

    /// For a line that is created together with its owner.
    pub fn permit_new_line(&self, object: &Object) -> Result<()> {
        let grant = self.view().grant(object);
        self.permit_if(grant.goes_with_owner || grant.writes.contains(&Event::Create), Event::Create, object)
    }

    fn permit_if(&self, is_granted: bool, event: Event, object: &Object) -> Result<()> {
        self.permit_writing_records()?;
        if object.read_only && object.table.is_some() {
            let message = format!("{} are read-only, as a view is, and a table with no key.", object.plural);
            return Err(Error::new(Code::Refused, message));
        }
        if object.read_only {
            let message = format!("Only the app's own actions can {} {}.", event.name(), object.plural.to_lowercase());
            return Err(Error::new(Code::Refused, message));
        }
        if !is_granted {
            return self.lacks(event.name(), object);
        }
        let is_open = |needed: &Field| object.fields.iter().any(|field| field.name == needed.name && !field.read_only);
        let mut needed = self.view().behind(object).fields.iter().filter(|field| field.is_needed());
        if event == Event::Create && !self.view().is_whole() && !needed.all(is_open) {
            return self.lacks("give every required value of new", object);
        }
        Ok(())
    }

    pub fn permit_action(&self, object: Option<&Object>, action: &Action) -> Result<()> {
        if action.internal {
            return Err(Error::new(Code::Refused, format!("Only the app's own scripts can run {}.", action.name)));
        }
        if !action.read_only {
            self.permit_writing_records()?;
        }
        match self.view().actions(object).contains(&action.name) {
            true => Ok(()),
            false => forbidden(format!("Your role, {}, cannot run {}.", self.role(), action.name)),
        }
    }
}
