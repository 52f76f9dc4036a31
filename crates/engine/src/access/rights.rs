//! Roles, write policies, and the rights that follow from them.

use std::str::FromStr;

use docent_model::app::Action;
use docent_model::definition::Event;
use docent_model::names::{self, Notes};
use docent_model::{Code, Error, Object, Result};
use docent_source::Capabilities;

macro_rules! words {
    ($(#[$doc:meta])* $name:ident $what:literal { $($(#[$variant_doc:meta])* $variant:ident $word:literal),* }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
        pub enum $name { $($(#[$variant_doc])* $variant),* }

        impl names::Named for $name {
            fn name(&self) -> &str {
                match self { $(Self::$variant => $word),* }
            }
        }

        impl FromStr for $name {
            type Err = Error;

            fn from_str(word: &str) -> Result<Self> {
                names::pick($what, word, [$(Self::$variant),*].into_iter(), &mut Notes::default())
            }
        }
    };
}

words! {
    /// Each role can do all that the one before it can.
    Role "role" { Viewer "viewer", Operator "operator", Admin "admin" }
}

words! {
    /// What becomes of a commit.
    Policy "write policy" {
        /// It is refused.
        Read "read",
        /// It waits for a person.
        Ask "ask",
        /// It waits for a person if it is risky.
        Confirm "confirm",
        /// It goes through.
        Auto "auto"
    }
}

/// The most that a tool does, or that a caller may.
#[derive(Clone, Copy, PartialEq, PartialOrd, Eq, Ord)]
pub enum Power {
    Read,
    Write,
    Build,
}

/// What one caller may do in one app. Every role may read all of it.
#[derive(Clone, Copy)]
pub struct Rights {
    pub role: Role,
    /// Why nothing may be written, if that is so.
    ban: Option<&'static str>,
}

impl Rights {
    pub(super) fn new(role: Role, policy: Policy, source: Capabilities) -> Self {
        let bans = [
            (role == Role::Viewer, "Your role, viewer, can read but not write."),
            (policy == Policy::Read, "This connection's write policy is read, so it cannot write."),
            (!source.writable, "This app is read-only."),
        ];
        Self { role, ban: bans.into_iter().find_map(|(applies, why)| applies.then_some(why)) }
    }

    pub fn can_write(&self) -> bool {
        self.ban.is_none()
    }

    pub fn is_admin(&self) -> bool {
        self.role == Role::Admin
    }

    pub fn power(&self) -> Power {
        match (self.can_write(), self.is_admin()) {
            (false, _) => Power::Read,
            (true, false) => Power::Write,
            (true, true) => Power::Build,
        }
    }

    pub fn permit_building(&self) -> Result<()> {
        self.permit_writing()?;
        if self.is_admin() {
            Ok(())
        } else {
            Err(Error::new(Code::Forbidden, "Only an admin of the app can change its definition."))
        }
    }

    pub fn permit_writing(&self) -> Result<()> {
        self.ban.map_or(Ok(()), |why| Err(Error::new(Code::Forbidden, why)))
    }

    pub fn permit(&self, event: Event, object: &Object) -> Result<()> {
        self.permit_writing()?;
        if object.read_only {
            let message = format!("Only the app's own actions can {} {}.", event.name(), object.plural.to_lowercase());
            return Err(Error::new(Code::Refused, message));
        }
        Ok(())
    }

    pub fn permit_action(&self, action: &Action) -> Result<()> {
        if action.internal {
            return Err(Error::new(Code::Refused, format!("Only the app's own scripts can run {}.", action.name)));
        }
        if action.read_only { Ok(()) } else { self.permit_writing() }
    }
}
